"""The validating writer. The model is checked, the very bytes are held to the XSD, and only then does the file appear.

A line in the plain spelling is proved valid by its pattern. Every other line goes through libxml2.
"""

import io
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import IO, NamedTuple

import polars as pl
from lxml import etree

from xrm.base.files import StrPath, open_output
from xrm.base.progress import progress
from xrm.base.threads import blocks, parallel_map
from xrm.checks import check
from xrm.checks.findings import FIELDS, Finding, Findings, Place
from xrm.errors import InvalidDocument
from xrm.model.document import Document
from xrm.model.schema import NAMESPACE, VERSION
from xrm.model.tables import has_values
from xrm.model.versions import lowest_version
from xrm.xml.markup import DECLARATIONS
from xrm.xml.parsing import parse
from xrm.xml.plain_formulas import FormulaProver
from xrm.xml.plain_rows import unproven_lines
from xrm.xml.refusals import explain
from xrm.xml.row_markup import INDENT, RowMarkup
from xrm.xml.spelling import QUERIES, RULES, RowSpelling
from xrm.xml.structure import ANY_CHILD, plainer, vet

_TAIL = b"</XRM>\n"
_HEAD_LINES = 2
_LINES_RENDERED = 2**15  # at once, since each call to polars has a fixed cost
_LINES_PARSED = 2**10  # at once, so that libxml2's tree stays in the processor's cache


class _Batch(NamedTuple):
    """Some children of one kind: their row numbers, and how to get their lines."""

    kind: str
    rows: Sequence[int]
    render: Callable[[], pl.Series]


def write(document: Document, path: StrPath) -> None:
    """Write a document as XRM. If the document is not valid, raise InvalidDocument and leave the path as it was."""
    with open_output(path) as file:
        _write(document, file, f"Writing {path}")


def as_bytes(document: Document) -> bytes:
    """Give the bytes that `write` would write."""
    file = io.BytesIO()
    _write(document, file, "Writing")
    return file.getvalue()


def require_valid(document: Document) -> None:
    """Run every check without writing. The XSD sees the declarations, and the rows that hold each column's extremes."""
    findings = check(document)
    if not findings.total:
        for batch in [*_declaration_batches(document), *_row_batches(document, _extremes)]:
            findings.merge(_faults(batch, batch.render(), FormulaProver()))
    _refuse_any(findings, "the document is not valid")


def _write(document: Document, file: IO[bytes], label: str) -> None:
    headline = "the document is not valid, so it was not written"
    with progress("Checking"):
        _refuse_any(check(document), headline)
    prover = FormulaProver()

    def checked_bytes(batch: _Batch) -> bytes:
        lines = batch.render()
        _refuse_any(_faults(batch, lines, prover), headline)
        content: bytes = lines.str.join("\n").cast(pl.Binary).item()
        return content

    batches = [*_declaration_batches(document), *_row_batches(document, _all_rows)]
    with progress(label, sum(len(batch.rows) for batch in batches)) as advance:
        file.write(_head(lowest_version(document)))
        for batch, content in zip(batches, parallel_map(checked_bytes, batches), strict=True):
            file.writelines([content, b"\n"])
            advance(len(batch.rows))
        file.write(_TAIL)


def _head(version: str) -> bytes:
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<XRM xmlns="{NAMESPACE}" version="{version}">\n'.encode()


def _refuse_any(findings: Findings, headline: str) -> None:
    if findings.total:
        raise InvalidDocument(findings.unlocated("document"), headline)


def _declaration_batches(document: Document) -> Iterator[_Batch]:
    def render(kind: str, declarations: Sequence[object]) -> pl.Series:
        return pl.Series([INDENT + DECLARATIONS[kind](declaration) for declaration in declarations])

    for kind, field in FIELDS.items():
        declarations = getattr(document, field)
        if declarations:
            for block in blocks(len(declarations), _LINES_RENDERED):
                yield _Batch(kind, range(block.start, block.stop), partial(render, kind, declarations[block]))


def _row_batches(
    document: Document, choose: Callable[[pl.DataFrame, RowSpelling], Sequence[Sequence[int]]]
) -> Iterator[_Batch]:
    """Give a batch for each group of rows that `choose` picks from the queries and from the rules."""
    markup = RowMarkup(document)
    for spelling, table in [(QUERIES, document.query_table), (RULES, document.rule_table)]:
        for rows in filter(None, choose(table, spelling)):
            yield _Batch(spelling.tag, rows, partial(markup.lines, spelling, table[rows]))


def _all_rows(table: pl.DataFrame, _: RowSpelling) -> list[range]:
    return [range(block.start, block.stop) for block in blocks(table.height, _LINES_RENDERED)]


def _extremes(table: pl.DataFrame, spelling: RowSpelling) -> list[list[int]]:
    """Give, as one group, the rows where a datatype would fail first."""
    rows: list[int | None] = []
    for attribute in spelling.attributes:
        column = table[attribute.column]
        if not has_values(column):
            continue
        if column.dtype == pl.String:
            rows += [column.is_null().arg_max(), column.str.len_bytes().arg_min()]
        elif column.dtype.is_numeric():
            rows += [column.arg_min(), column.arg_max(), column.is_nan().arg_max()]
    if has_values(table["measures"]):
        are_finite = table["measures"].list.eval(pl.element().struct.field("value").is_finite())
        rows.append(are_finite.list.all().arg_min())
    return [sorted({row for row in rows if row is not None})]


def _faults(batch: _Batch, lines: pl.Series, prover: FormulaProver) -> Findings:
    """Give what the XSD rejects in a batch's lines."""
    findings = Findings()
    unproven = unproven_lines(lines, prover)
    if not len(unproven):
        return findings
    texts = lines.to_list() if len(unproven) == len(lines) else lines.gather(unproven).to_list()
    for block in blocks(len(texts), _LINES_PARSED):
        for code, place, message in _parsed_faults(texts[block]):
            row = batch.rows[unproven[block][place.row]]
            findings.add(Finding(code, Place(batch.kind, row, place.path), plainer(message)))
    return findings


def _parsed_faults(lines: list[str]) -> list[Finding]:
    """Have libxml2 judge the lines. Each finding's row is a position among the lines."""
    try:
        root = parse(_head(VERSION) + "\n".join(lines).encode() + _TAIL)
    except etree.XMLSyntaxError as error:
        code, message = explain(error)
        position = max((error.lineno or 0) - _HEAD_LINES - 1, 0)
        return [Finding(code, Place(ANY_CHILD, min(position, len(lines) - 1)), message)]
    return vet(root).findings.listed
