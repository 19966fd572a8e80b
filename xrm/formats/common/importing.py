"""From another tool's results to a checked document, whose problems point into the source."""

import hashlib
import logging
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from xrm.base.messages import counted, printable, quoted
from xrm.base.progress import progress
from xrm.checks import check
from xrm.checks.findings import Findings
from xrm.errors import PluginError, Problem, Unrecognised, XrmError
from xrm.figures.completing import completed, size_does_not_apply, with_size
from xrm.figures.intervals import floats
from xrm.figures.precision import slack_for
from xrm.figures.thresholds import is_below
from xrm.formats.common import plugins
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Assembled, Listing, assemble, finer_columns, precisions
from xrm.kinds import readable
from xrm.model.declarations import Provenance, Source, Threshold, own_step
from xrm.model.document import Document
from xrm.model.joining import side_by_side
from xrm.model.tags import QUERY, RULE
from xrm.xml.reader import Loaded


class _Completed(Loaded):
    """Another tool's results, whose document also has the figures that follow from the stated ones."""

    state: Callable[[], Document]

    @property
    def as_stated(self) -> Document:
        return self.state()


def recognised(source: Input) -> str:
    readers = plugins.able_to("read")
    names = [name for name, format in readers.items() if format.has_marked(source)]
    names = names or [name for name, format in readers.items() if format.recognises(source)]
    if len(names) != 1:
        if source.is_text:
            source.lines()  # the cause may be the encoding
        doubt = f"this could be {' or '.join(names)}" if names else "this is not in a format that xrm recognises"
        raise Unrecognised(
            f"{source.name}: {doubt}. If it holds results, add --from with one of {', '.join(names or readers)}"
        )
    return names[0]


def imported(source: Input, name: str, listings: list[Listing] | None = None) -> Loaded:
    """Read the source in the named format, unless its listings are given, and check the results."""
    with progress(f"Reading {source.name}"):
        found = _read(source, name) if listings is None else listings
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
    problems: list[Problem] = []
    parts: list[Assembled] = []
    stated_parts: list[Document] = []

    def locator(query_lines: np.ndarray | None, rule_lines: np.ndarray | None, findings: Findings) -> list[Problem]:
        def line(kind: str, row: int) -> int:
            lines = query_lines if kind == QUERY else rule_lines
            return source.line_of(row if lines is None else int(lines[row])) if kind in (QUERY, RULE) else 1

        found = [
            Problem(source.name, line(at.kind, at.row), at.xpath, code, text) for code, at, text in findings.listed
        ]
        return findings.capped(sorted(found, key=lambda problem: problem.line or 0))

    for listing in listings:
        part, stated, findings = _checked(source, listing)
        stated_parts.append(stated)
        problems += [replace(each, xpath="/XRM") for each in locator(None, None, part.findings)]
        problems = problems or locator(part.query_lines, part.rule_lines, _reworded(findings, part.document))
        parts.append(part)
    kinds = ["rules"] if any(each.rules is not None for each in listings) else []
    kinds += ["queries"] * any(part.document.query_table["auxiliary"].has_nulls() for part in parts)
    said = [*(pair for each in listings for pair in each.parameters), *(("lists", kind) for kind in kinds)]
    query_lines, rule_lines = (np.concatenate([[], *(part[n] for part in parts)]).astype(np.int64) for n in (1, 2))
    order = np.argsort(rule_lines, kind="stable")

    def joined(documents: list[Document]) -> Document:
        whole = side_by_side(documents)
        finer = []
        if len(documents) == 1 and source.options.precision is None:
            finer = finer_columns(listings[0], whole.referentials[0].precision)
        recorded = replace(step, parameters=(*step.parameters, *said, *finer, *_unmet(listings, parts)))
        rules = whole.rule_table[order] if len(documents) > 1 else whole.rule_table
        return replace(whole, provenance=(recorded,), rule_table=rules)

    document = joined([part.document for part in parts])
    loaded = _Completed(
        document, problems, lambda more: locator(query_lines, rule_lines[order], _reworded(more, document))
    )
    loaded.state = lambda: joined(stated_parts)
    return loaded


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


def _checked(source: Input, listing: Listing) -> tuple[Assembled, Document, Findings]:
    """Check a listing under the first rounding that makes its figures agree, or else the coarsest that it allows.

    Returns the listing with its figures completed, the document of the stated figures alone, and the findings.
    """
    size = source.options.size
    given = source.options.precision
    if size and listing.individuals is not None:
        raise source.error(size_does_not_apply())
    if size and listing.size not in (None, size):
        raise source.error(f"it states a size of {listing.size:,}, which contradicts --size {size}")
    candidates = precisions(listing) if given is None else [given]
    coarsest = np.inf if candidates[-1] is None else candidates[-1]
    part = assemble(source, replace(listing, size=size or listing.size), float(slack_for(coarsest)))
    for precision in candidates:
        referential = replace(part.document.referentials[0], precision=precision)
        stated = replace(part.document, referentials=(referential,))
        document = completed(stated)
        findings = check(document)
        if not findings.total:
            break
    if findings.total:
        # A derived figure is not in the file, so the stated figures are blamed wherever they show the contradiction.
        of_stated = check(stated)
        return part._replace(document=document), stated, of_stated if of_stated.total else findings
    precision = document.referentials[0].precision
    if precision is not None and given is None:
        logging.getLogger("xrm").info(
            f"{source.name}: its ratios are taken as rounded to {counted(precision, 'decimal')}"
        )
    document = _with_thresholds(document, listing)
    stated = replace(stated, minsups=document.minsups, minconfs=document.minconfs)
    return part._replace(document=document), stated, findings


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
    return 0 <= value <= 1 and not any(is_below(floats(column), value).any() for column in columns)


def _unmet(listings: Iterable[Listing], parts: Iterable[Assembled]) -> list[tuple[str, str]]:
    return [
        (tag, str(getattr(listing, tag)))
        for listing, part in zip(listings, parts, strict=True)
        for tag in ("minsup", "minconf")
        if getattr(listing, tag) is not None and not getattr(part.document, f"{tag}s")
    ]
