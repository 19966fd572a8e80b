"""The validating writer. The model is checked, the XSD runs on the very bytes, and only then does the file appear."""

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
from xrm.model.tags import QUERY, RULE
from xrm.model.versions import lowest_version
from xrm.xml.markup import DECLARATIONS
from xrm.xml.parsing import parse
from xrm.xml.rows import RowMarkup
from xrm.xml.source import explain
from xrm.xml.structure import plainer, vet

_TAIL = b"</XRM>\n"
_ROWS_RENDERED, _ROWS_VALIDATED = 2**14, 2**10


class _Batch(NamedTuple):
    """Some children of one kind: their rows, and how to get their lines."""

    kind: str
    rows: Sequence[int]
    render: Callable[[], pl.Series]


def _head(version: str) -> bytes:
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<XRM xmlns="{NAMESPACE}" version="{version}">\n'.encode()


def write(document: Document, path: StrPath) -> None:
    with open_output(path) as file:
        _write(document, file, f"Writing {path}")


def as_bytes(document: Document) -> bytes:
    _write(document, file := io.BytesIO(), "Writing")
    return file.getvalue()


def _write(document: Document, file: IO[bytes], label: str) -> None:
    headline = "the document is not valid, so it was not written"
    with progress("Checking"):
        _refuse(check(document), headline)
    batches = [*_declarations(document), *_rows(document, lambda table: blocks(table.height, _ROWS_RENDERED))]
    with progress(label, sum(len(batch.rows) for batch in batches)) as advance:
        file.write(_head(lowest_version(document)))
        for batch, (pieces, findings) in zip(batches, parallel_map(_validated, batches), strict=True):
            _refuse(findings, headline)
            file.writelines(pieces)
            advance(len(batch.rows))
        file.write(_TAIL)


def require_valid(document: Document) -> None:
    """Run every check without writing. The XSD sees the declarations, and the rows that hold each column's extremes."""
    findings = check(document)
    if not findings.total:
        for batch in [*_declarations(document), *_rows(document, lambda table: [_extremes(table)])]:
            findings.merge(_validated(batch)[1])
    _refuse(findings, "the document is not valid")


def _extremes(table: pl.DataFrame) -> list[int]:
    """The rows where a datatype would fail first."""
    found: list[int | None] = []
    for name in {"support", "confidence", "lift", "count"}.intersection(table.columns):
        if has_values(column := table[name]):
            found += [column.arg_min(), column.arg_max(), column.is_nan().arg_max()]
    if has_values(table["id"]):
        found += [table["id"].is_null().arg_max(), table["id"].str.len_bytes().arg_min()]
    if has_values(table["measures"]):
        found.append(table["measures"].list.eval(pl.element().struct.field("value").is_finite()).list.all().arg_min())
    return sorted({row for row in found if row is not None})


def _refuse(findings: Findings, headline: str) -> None:
    if findings.total:
        raise InvalidDocument(findings.unlocated("document"), headline)


def _declarations(document: Document) -> Iterator[_Batch]:
    def render(kind: str, values: Sequence[object]) -> pl.Series:
        return pl.Series([f"  {DECLARATIONS[kind](value)}\n" for value in values])

    for kind, field in FIELDS.items():
        values = getattr(document, field)
        for rows in blocks(len(values), _ROWS_RENDERED) if values else ():
            yield _Batch(kind, range(len(values))[rows], partial(render, kind, values[rows]))


def _rows(document: Document, choose: Callable[[pl.DataFrame], Sequence[slice | list[int]]]) -> Iterator[_Batch]:
    markup = RowMarkup(document)
    for tag, table in (QUERY, document.query_table), (RULE, document.rule_table):
        for rows in choose(table):
            if numbers := range(table.height)[rows] if isinstance(rows, slice) else rows:
                yield _Batch(tag, numbers, partial(markup.lines, tag, table[rows]))


def _validated(batch: _Batch) -> tuple[list[bytes], Findings]:
    lines: list[bytes] = batch.render().cast(pl.Binary).to_list()
    pieces, findings = [], Findings()
    for rows in blocks(len(lines), _ROWS_VALIDATED):
        pieces.append(b"".join(lines[rows]))
        try:
            faults = [
                (code, at.row, at.path, text)
                for code, at, text in vet(parse(_head(VERSION) + pieces[-1] + _TAIL)).findings.listed
            ]
        except etree.XMLSyntaxError as error:
            code, message = explain(error)
            faults = [(code, min((error.lineno or 3) - 3, rows.stop - rows.start - 1), "", message)]
        findings.extend(
            Finding(code, Place(batch.kind, batch.rows[rows][row], path), plainer(text))
            for code, row, path, text in faults
        )
    return pieces, findings
