"""From another tool's results to a checked document, whose problems point into the source."""

import hashlib
import logging
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from xrm.base.messages import counted, printable, quoted
from xrm.base.progress import progress
from xrm.checks import check
from xrm.checks.amounts import slack_of
from xrm.checks.findings import QUERY, RULE, Findings
from xrm.errors import PluginError, Problem, Unrecognised, XrmError
from xrm.figures.completing import NO_SIZE, completed, with_size
from xrm.formats.common import plugins
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Assembled, Listing, assemble, finer_columns, precisions
from xrm.model import readable
from xrm.model.declarations import Provenance, Referential, Source, Threshold, own_step
from xrm.model.document import Document
from xrm.model.joining import side_by_side
from xrm.xml.reader import Loaded


def recognised(source: Input) -> str:
    readers = plugins.able_to("read")
    names = [name for name, format in readers.items() if format.recognises(source)]
    if len(names) != 1:
        if source.is_text:
            source.lines()  # the cause may be the encoding
        doubt = f"this could be {' or '.join(names)}" if names else "this is not in a format that xrm recognises"
        raise Unrecognised(
            f"{source.name}: {doubt}. If it holds results, add --from with one of {', '.join(names or readers)}"
        )
    return names[0]


def imported(source: Input, name: str) -> Loaded:
    with progress(f"Reading {source.name}"):
        found = _read(source, name)
        given = [
            (f"source-{option}", Path(value).name if option == "arff" else value)
            for option, value in source.options.parameters()
        ]
        sources = (
            ()
            if source.frame is not None
            else (Source(printable(Path(source.name).name), hashlib.sha256(source.content).hexdigest()),)
        )
        step = replace(own_step("convert"), sources=sources, parameters=(("from", name), *given))
        if isinstance(found, Document):
            found = with_size(found, source.options.size) if source.options.size else found
            document = replace(found, provenance=(*found.provenance, step))
            return Loaded(document, check(document).unlocated(source.name), lambda more: more.unlocated(source.name))
        return _of_listings(source, found, step)


def _read(source: Input, name: str) -> Document | list[Listing]:
    format = plugins.find(name, "read")
    try:
        found = format.read(source)
        return found if isinstance(found, Document) else list(found)
    except (XrmError, MemoryError):
        raise
    except Exception as error:
        raise PluginError(f"the format {quoted(name)} failed: {type(error).__name__}: {error}") from error


def _of_listings(source: Input, listings: list[Listing], step: Provenance) -> Loaded:
    problems, parts = list[Problem](), list[Assembled]()

    def locator(query_lines: np.ndarray | None, rule_lines: np.ndarray | None, findings: Findings) -> list[Problem]:
        def line(kind: str, row: int) -> int:
            lines = query_lines if kind == QUERY else rule_lines
            return source.line_of(row if lines is None else int(lines[row])) if kind in (QUERY, RULE) else 1

        found = [
            Problem(source.name, line(at.kind, at.row), at.xpath, code, text) for code, at, text in findings.listed
        ]
        return findings.capped(sorted(found, key=lambda problem: problem.line or 0))

    for listing in listings:
        part, findings = _checked(source, listing)
        problems += [replace(each, xpath="/XRM") for each in locator(None, None, part.findings)]
        problems = problems or locator(part.query_lines, part.rule_lines, _reworded(findings, part.document))
        parts.append(part)
    kinds = ["rules"] if any(each.rules is not None for each in listings) else []
    kinds += ["queries"] * any(part.document.query_table["auxiliary"].has_nulls() for part in parts)
    said = [*(pair for each in listings for pair in each.parameters), *(("lists", kind) for kind in kinds)]
    document = side_by_side([part.document for part in parts])
    query_lines, rule_lines = (np.concatenate([[], *(part[n] for part in parts)]).astype(np.int64) for n in (1, 2))
    order = np.argsort(rule_lines, kind="stable")
    if len(parts) == 1 and source.options.precision is None:
        said += finer_columns(listings[0], document.referentials[0].precision)
    step = replace(step, parameters=(*step.parameters, *said, *_unmet(listings, parts)))
    document = replace(
        document, provenance=(step,), rule_table=document.rule_table[order] if len(parts) > 1 else document.rule_table
    )
    return Loaded(document, problems, lambda more: locator(query_lines, rule_lines[order], _reworded(more, document)))


def _reworded(findings: Findings, document: Document) -> Findings:
    """The source knows neither our ids nor our attributes."""

    def named(id: re.Match[str]) -> str:
        row = document.query_table["id"].index_of(id[1])
        return id[0] if row is None else quoted(readable.texts(document, document.query_table.slice(row, 1))[0])

    def reworded(message: str) -> str:
        return re.sub(r"'(q\d+)'", named, message).replace(
            "state the referential's precision", "convert with --precision"
        )

    return replace(findings, listed=[each._replace(message=reworded(each.message)) for each in findings.listed])


def _checked(source: Input, listing: Listing) -> tuple[Assembled, Findings]:
    """Under the first rounding that makes the figures agree, or else the coarsest that their digits allow."""
    size, stated = source.options.size, source.options.precision
    if size and listing.individuals is not None:
        raise source.error(NO_SIZE)
    if size and listing.size not in (None, size):
        raise source.error(f"it states a size of {listing.size:,}, which contradicts --size {size}")
    candidates = precisions(listing) if stated is None else [stated]
    part = assemble(
        source, replace(listing, size=size or listing.size), slack_of(Referential("", precision=candidates[-1]))
    )
    for precision in candidates:
        referential = replace(part.document.referentials[0], precision=precision)
        document = completed(replace(part.document, referentials=(referential,)))
        if not (findings := check(document)).total:
            break
    if (precision := document.referentials[0].precision) is not None and stated is None and not findings.total:
        logging.getLogger("xrm").info(
            f"{source.name}: its ratios are taken as rounded to {counted(precision, 'decimal')}"
        )
    return part._replace(document=document if findings.total else _with_thresholds(document, listing)), findings


def _with_thresholds(document: Document, listing: Listing) -> Document:
    """Tools hold a threshold to different figures, so it is claimed only if every figure meets it."""
    for tag, value in ("minsups", listing.minsup), ("minconfs", listing.minconf):
        if value is not None:
            claiming = replace(document, **{tag: (Threshold(value, "r"),)})  # type: ignore[arg-type]
            document = claiming if _meets(claiming, tag, value) else document
    return document


def _meets(document: Document, tag: str, value: float) -> bool:
    rules = document.rule_table
    columns = [rules["confidence"]] if tag == "minconfs" else [rules["support"], document.query_table["support"]]
    return 0 <= value <= 1 and all((column >= value - 1e-10).all() for column in columns)


def _unmet(listings: Iterable[Listing], parts: Iterable[Assembled]) -> list[tuple[str, str]]:
    return [
        (tag, str(getattr(listing, tag)))
        for listing, part in zip(listings, parts, strict=True)
        for tag in ("minsup", "minconf")
        if getattr(listing, tag) is not None and not getattr(part.document, f"{tag}s")
    ]
