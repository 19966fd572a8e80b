"""From another tool's results to a checked document, whose problems point into the source."""

import hashlib
import logging
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from xrm.base.front_end import call
from xrm.base.lists import Ints
from xrm.base.messages import counted, printable, quoted
from xrm.base.progress import progress
from xrm.checks import check
from xrm.checks.findings import Findings
from xrm.errors import Ambiguous, PluginError, Problem, Unrecognised, XrmError
from xrm.figures.completing import with_size
from xrm.formats.common import plugins
from xrm.formats.common.checking import checked
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Assembled, Listing, finer_columns
from xrm.formats.common.printouts import NotATable
from xrm.formats.common.questions import OpenQuestion, UnknownLayout
from xrm.formats.common.recognising import as_home_made, recognised, refuse_options_of_other_formats
from xrm.kinds import readable
from xrm.model.declarations import Provenance, Source, own_step
from xrm.model.document import Document
from xrm.model.joining import side_by_side
from xrm.model.tags import QUERY, RULE
from xrm.xml.reader import Loaded

log = logging.getLogger("xrm")

_QUERY_ID = r"'(q\d+)'"


class _Completed(Loaded):
    """Another tool's results, whose document also has the figures that follow from the stated ones."""

    state: Callable[[], Document]

    @property
    def as_stated(self) -> Document:
        return self.state()


def imported_from(source: Input, format: str | None, path: str | None = None) -> Loaded:
    """Read the source in the named format, or else in the recognised format. `path` is what the user typed."""
    source.is_named = format is not None
    try:
        name = format or recognised(source)
        refuse_options_of_other_formats(source, name, plugins.find(name, "read").options)
        try:
            return imported(source, name)
        except NotATable as misfit:
            raise misfit if source.is_named else as_home_made(source, misfit) from None
    except Ambiguous as question:
        asks_for_format = all(offer.options.keys() == {"format"} for offer in question.offers)
        if asks_for_format and not isinstance(question, OpenQuestion):  # Every command takes a format.
            raise
        given = {"format": format} | {
            name: value for name, value in vars(source.options).items() if value not in ((), None)
        }
        kind = UnknownLayout if isinstance(question, Unrecognised) else OpenQuestion
        raise kind(question.doubt, question.offers, path, given) from None


def imported(source: Input, name: str, results: Document | list[Listing] | None = None) -> Loaded:
    """Read the source in the named format, unless its results are given, and check the results."""
    with progress(f"Reading {source.name}"):
        found = _read(source, name) if results is None else results
        for note in dict.fromkeys(source.notes):
            log.info(f"{source.name}: {note}")
        for _, words in source.passed_over:
            log.warning(f"{source.name}: {words}")
        step = _conversion_step(source, name)
        if not isinstance(found, Document):
            return _of_listings(source, found, step)
        if source.options.size:
            found = with_size(found, source.options.size)
        document = replace(found, provenance=(*found.provenance, step))
        return Loaded(document, check(document).unlocated(source.name), lambda more: more.unlocated(source.name))


def _conversion_step(source: Input, format: str) -> Provenance:
    """Record where the results came from, how they were read, and how many lines were left out."""
    parameters = [("from", format)]
    for name, value in source.options.parameters():
        is_path = name in ("arff", "names", "table")
        parameters.append((f"source-{name}", printable(Path(value).name if is_path else value)))
    if source.passed_over:
        parameters.append(("lines-passed-over", str(sum(lines for lines, _ in source.passed_over))))
    files = {} if source.frame is not None else source.parts or {Path(source.name).name: source.content}
    sources = [Source(printable(name), hashlib.sha256(content).hexdigest()) for name, content in files.items()]
    return replace(own_step("convert"), sources=tuple(sources), parameters=tuple(parameters))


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
    """Check each listing, and put the listings side by side in one document."""
    problems: list[Problem] = []
    parts: list[Assembled] = []
    stated_parts: list[Document] = []
    for listing in listings:
        part, stated, findings = checked(source, listing)
        precision = part.document.referentials[0].precision
        if precision is not None and source.options.precision is None and not findings.total:
            log.info(f"{source.name}: its ratios are taken as rounded to {counted(precision, 'decimal')}")
        if not findings.total:
            _point_out_unmet(source, listing, part)
        parts.append(part)
        stated_parts.append(stated)
        problems += [replace(each, xpath="/XRM") for each in _located(source, part.findings, {})]
        if not problems:
            lines = {QUERY: part.query_lines, RULE: part.rule_lines}
            problems = _located(source, _reworded(findings, part.document), lines)

    no_lines = np.empty(0, np.int64)
    query_lines = np.concatenate([no_lines, *(part.query_lines for part in parts)])
    rule_lines = np.concatenate([no_lines, *(part.rule_lines for part in parts)])
    order = np.argsort(rule_lines, kind="stable")

    def joined(documents: list[Document]) -> Document:
        whole = side_by_side(documents)
        parameters = [*step.parameters, *_said(listings, parts)]
        if source.options.precision is None:
            parameters += finer_columns(listings, [each.referentials[0].precision for each in documents])
        recorded = replace(step, parameters=(*parameters, *_unmet(listings, parts)))
        rules = whole.rule_table[order] if len(documents) > 1 else whole.rule_table
        return replace(whole, provenance=(recorded,), rule_table=rules)

    document = joined([part.document for part in parts])
    all_lines = {QUERY: query_lines, RULE: rule_lines[order]}
    loaded = _Completed(document, problems, lambda more: _located(source, _reworded(more, document), all_lines))
    loaded.state = lambda: joined(stated_parts)
    return loaded


def _said(listings: list[Listing], parts: list[Assembled]) -> list[tuple[str, str]]:
    """Give the listings' own parameters, and the kinds of result that the source speaks of."""
    parameters = [pair for listing in listings for pair in listing.parameters]
    if any(listing.rules is not None for listing in listings):
        parameters.append(("lists", "rules"))
    if any(part.document.query_table["auxiliary"].has_nulls() for part in parts):
        parameters.append(("lists", "queries"))
    return parameters


def _located(source: Input, findings: Findings, lines: Mapping[str, Ints]) -> list[Problem]:
    """Point findings into the source. `lines` gives the line of each query and rule; without lines, a row is a line."""
    numbered = []
    for code, at, message in findings.listed:
        if at.kind not in (QUERY, RULE):
            numbered.append((0, Problem(source.name, 1 if source.is_text else None, at.xpath, code, message)))
            continue
        number = int(lines[at.kind][at.row]) if lines else at.row
        line = source.text_line(number)
        if line is None:
            message = f"{source.place(number)}: {message}"
        numbered.append((line or number, Problem(source.name, line, at.xpath, code, message)))
    numbered.sort(key=lambda pair: pair[0])
    return findings.capped([problem for _, problem in numbered])


def _reworded(findings: Findings, document: Document) -> Findings:
    """Fit the findings to a source, which knows neither the document's ids nor its attributes."""

    # Finding the words for a document takes as long for one query as for a thousand.
    ids = [id for finding in findings.listed for id in re.findall(_QUERY_ID, finding.message)]
    named = document.query_table.filter(pl.col("id").is_in(ids)) if ids else None
    texts = {} if named is None else dict(zip(named["id"], readable.texts(document, named), strict=True))

    def spell_query(id: re.Match[str]) -> str:
        return quoted(texts[id[1]]) if id[1] in texts else id[0]

    listed = []
    for finding in findings.listed:
        message = finding.message
        if not finding.code.startswith("missing-"):  # such a message names items, and an item may be called q1
            message = re.sub(_QUERY_ID, spell_query, message)
        if finding.code == "impossible-count" and finding.place.xpath.endswith("@support"):
            message += f". If the figures are rounded, give their decimals with {call('convert', precision=...)}"
        listed.append(finding._replace(message=message))
    return replace(findings, listed=listed)


def _point_out_unmet(source: Input, listing: Listing, part: Assembled) -> None:
    """Warn of each threshold that the source states and that the document does not claim."""
    for name, value in _unmet([listing], [part]):
        log.warning(f"{source.name} states a {name} of {value}, which some results miss, so that claim is left out")


def _unmet(listings: Iterable[Listing], parts: Iterable[Assembled]) -> list[tuple[str, str]]:
    """Give the thresholds that the source states and the document does not claim, as provenance parameters."""
    unmet = []
    for listing, part in zip(listings, parts, strict=True):
        if listing.minsup is not None and not part.document.minsups:
            unmet.append(("minsup", str(listing.minsup)))
        if listing.minconf is not None and not part.document.minconfs:
            unmet.append(("minconf", str(listing.minconf)))
    return unmet
