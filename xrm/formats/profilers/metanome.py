"""Metanome's result files: numbered columns below a list of their names, or else a JSON object on each line."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from xrm.base.messages import quoted
from xrm.formats.common.inputs import Input
from xrm.formats.common.plugins import Format
from xrm.formats.profilers.assembling import OPTIONS, Columns, Found, document_of
from xrm.formats.profilers.tables import Misread, ProfiledTable, given_tables, is_numbered, table_called
from xrm.model.document import Document

_TABLES = "# TABLES"
_COLUMNS = "# COLUMN"
_RESULTS = "# RESULTS"
_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:# TABLES\s|\{[^\n]*"(?:columnIdentifier|tableIdentifier)")')
_NUMBERED = re.compile(r"(?P<left>[0-9,]*)(?:(?P<sign>->|\[=)(?P<right>[0-9,]+))?")
_ENTRY = re.compile(r"(?P<name>.*)\t(?P<number>[0-9]{1,9})")
_ONLY_THESE = "xrm reads Metanome's FDs, unique column combinations and inclusions"
# Conditional and relaxed results, and others that XRM cannot state, have these endings.
_OTHER_FILES = re.compile(r"_(?:stats|mds|cfd|cuccs|ods|mvds|dcs|cids|rfds|rinds|ruccs)(?:\.gz)?$")


class _Column(NamedTuple):
    table: str
    name: str


class _Line(NamedTuple):
    """A result whose columns have not been looked up."""

    number: int
    kind: Literal["fd", "key", "inclusion"]
    left: list[_Column]
    right: list[_Column]


class Metanome(Format):
    options = OPTIONS

    def has_marked(self, source: Input) -> bool:
        return _START.match(source.content) is not None

    def read(self, source: Input) -> Document:
        if _OTHER_FILES.search(source.name):
            raise source.error(f"by its name, this file holds another kind of result. {_ONLY_THESE}")
        legend = _Legend()
        lines = list(_result_lines(source, legend))
        mentioned = [column for line in lines for column in (*line.left, *line.right)]
        columns = legend.columns_in_order + mentioned
        are_columns_named = not all(is_numbered(column.name) for column in columns)
        tables = given_tables(source.options, are_columns_named=are_columns_named) or _tables_of(columns)
        results = []
        for line in lines:
            try:
                results.append(_result(line, tables))
            except Misread as cause:
                raise source.error(str(cause), line.number) from None
        # BINDER and SPIDER pass over missing values.
        return document_of(source, results, tables, missing_in_inclusions=None)


class _Legend:
    """The numbers that a file's first sections give to tables and columns."""

    def __init__(self) -> None:
        self._tables: dict[str, str] = {}
        self._columns: dict[int, _Column] = {}

    @property
    def columns_in_order(self) -> list[_Column]:
        """Metanome numbers the columns in the tables' order, but lists the columns in any order."""
        return [self._columns[number] for number in sorted(self._columns)]

    def add(self, section: str, text: str) -> None:
        entry = _ENTRY.fullmatch(text)
        if entry is None:
            raise Misread("expected a name, a tab and a number")
        if section == _TABLES:
            self._tables[entry["number"]] = entry["name"]
            return
        table_number, _, name = entry["name"].partition(".")
        if table_number not in self._tables:
            raise Misread(f"no table has the number {quoted(table_number)}")
        self._columns[int(entry["number"])] = _Column(self._tables[table_number], name)

    def columns(self, numbers: str | None) -> list[_Column]:
        """Look up a list such as `3,1`."""
        columns = []
        listed = numbers.split(",") if numbers else []
        for number in listed:
            if not _ENTRY.fullmatch(f"\t{number}") or int(number) not in self._columns:
                raise Misread(f"no column has the number {quoted(number)}")
            columns.append(self._columns[int(number)])
        return columns


def _result_lines(source: Input, legend: _Legend) -> Iterator[_Line]:
    """Read the results, and fill the legend from the sections above the results."""
    section = _RESULTS
    for number, line in enumerate(source.text.decode().split("\n"), 1):
        text = line.strip()
        try:
            if text in (_TABLES, _COLUMNS, _RESULTS):
                section = text
            elif text and section != _RESULTS:
                legend.add(section, text)
            elif text.startswith("{"):
                yield _json_line(number, text)
            elif text:
                yield _numbered_line(number, text, legend)
        except Misread as cause:
            raise source.error(f"{quoted(text)}: {cause}", number) from None
    if section != _RESULTS:
        raise source.error(f"the file ends before the line {quoted(_RESULTS)}")


def _numbered_line(number: int, text: str, legend: _Legend) -> _Line:
    parts = _NUMBERED.fullmatch(text)
    if parts is None:
        raise Misread(f"this is not a result that XRM can state. {_ONLY_THESE}")
    left = legend.columns(parts["left"])
    right = legend.columns(parts["right"])
    if parts["sign"] is None:
        return _Line(number, "key", left, right)
    return _Line(number, "fd" if parts["sign"] == "->" else "inclusion", left, right)


def _json_line(number: int, text: str) -> _Line:
    try:
        result = json.loads(text)
        # A relaxed or a conditional result is written under the type of its exact kind, with further fields.
        fields = result.keys() - {"type"}
        match result["type"]:
            case "FunctionalDependency" if fields == {"determinant", "dependant"}:
                return _Line(number, "fd", _json_columns(result["determinant"]), [_json_column(result["dependant"])])
            case "UniqueColumnCombination" if fields == {"columnCombination"}:
                return _Line(number, "key", _json_columns(result["columnCombination"]), [])
            case "InclusionDependency" if fields == {"dependant", "referenced"}:
                included = _json_columns(result["dependant"])
                return _Line(number, "inclusion", included, _json_columns(result["referenced"]))
    except (ValueError, KeyError, TypeError, RecursionError):
        raise Misread("this is not a whole result in Metanome's JSON") from None
    raise Misread(f"this is not a result that XRM can state. {_ONLY_THESE}")


def _json_columns(combination: Any) -> list[_Column]:
    return [_json_column(column) for column in combination["columnIdentifiers"]]


def _json_column(column: Any) -> _Column:
    names = column["tableIdentifier"], column["columnIdentifier"]
    if not all(isinstance(name, str) for name in names):
        raise Misread("a table or a column has no name")
    return _Column(*names)


def _tables_of(columns: Sequence[_Column]) -> list[ProfiledTable]:
    names_by_table: dict[str, list[str]] = defaultdict(list)
    for column in columns:
        names_by_table[column.table].append(column.name)
    return [ProfiledTable.mentioned(table, names) for table, names in names_by_table.items()]


def _result(line: _Line, tables: Sequence[ProfiledTable]) -> Found:
    if line.kind == "key":
        return Found("key", _located(line.left, tables))
    if line.kind == "inclusion":
        if len(line.left) != len(line.right):
            raise Misread("the two sides differ in their number of columns")
        return Found("inclusion", _located(line.left, tables), _located(line.right, tables))
    table, positions = _located([*line.left, *line.right], tables)
    determinants = len(line.left)
    return Found("fd", Columns(table, positions[:determinants]), Columns(table, positions[determinants:]))


def _located(columns: Sequence[_Column], tables: Sequence[ProfiledTable]) -> Columns:
    table_names = {column.table for column in columns}
    if len(table_names) != 1:
        raise Misread("expected columns of one table")
    table = table_called(table_names.pop(), tables)
    return Columns(table, tuple(table.position(column.name) for column in columns))
