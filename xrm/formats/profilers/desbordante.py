"""Desbordante's FDs, keys and inclusions, in the text of `to_long_string` and `to_short_string`."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import NamedTuple

import polars as pl

from xrm.base.front_end import call, option
from xrm.base.messages import counted, quoted
from xrm.formats.common.inputs import Input
from xrm.formats.common.plugins import Format
from xrm.formats.profilers.assembling import OPTIONS, Columns, Found, document_of
from xrm.formats.profilers.tables import Misread, ProfiledTable, given_tables, table_called, tidy
from xrm.model.document import Document

_COLOUR = r"\x1b\[[0-9;]*m"
_LABEL = r"^\w+: +([\[(])"  # Desbordante's own examples print `IND: ` before a result.
_SIDE = re.compile(r"\((?P<table>.+?), \[(?P<columns>.*)\]\)")
_STATED_ERROR = re.compile(r" with error threshold = (?P<error>[01](?:\.[0-9]+)?|[1-9](?:\.[0-9]+)?e-[0-9]{2})$")
_NUMBERED_FD = re.compile(r"\[ (?P<left>(?:[0-9]+ )*)\] -> (?P<right>[0-9]+)")
_NUMBERED_KEY = re.compile(r"[0-9]+(?:,[0-9]+)*")
_NUMBERED_TABLE = re.compile(r"(?:Pandas dataframe \()?(?P<number>[0-9]{1,9})\)?")
# Basket rules would have commas between their items, or figures.
_PLAIN_RESULT = re.compile(r"\[[\w ]*\]( -> [\w ]+)?|\[[0-9,]+\]|\([^()]+, \[[^\[]*\]\) -> \([^()]+, \[[^\[]*\]\).*")
_LINES_TO_RECOGNISE = 20
_PRINTED_DIGITS = 6  # significant digits, as C++ streams print a number
_USE_NUMBERS = "Print the results with to_short_string(), which numbers the columns"


class _Side(NamedTuple):
    """One printed side of an inclusion."""

    table: str
    columns: str


class _Line(NamedTuple):
    """A result whose names have not been looked up. `sides` holds an inclusion's sides, and is otherwise empty."""

    number: int
    text: str
    sides: tuple[_Side, ...] = ()
    error: float = 0.0

    @property
    def names_columns(self) -> bool:
        """Whether the line has a column's name that is no number."""
        columns = "".join(side.columns for side in self.sides) if self.sides else self.text
        return re.search(r"[^0-9 ,\[\]>-]", columns) is not None


class Desbordante(Format):
    options = OPTIONS

    def has_marked(self, source: Input) -> bool:
        # The option `table` is for profilers alone, and Metanome's files are marked.
        return bool(source.options.table) and source.is_text and not source.head.startswith("# TABLES")

    def recognises(self, source: Input) -> bool:
        first_lines = source.head.strip().split("\n")[:_LINES_TO_RECOGNISE]
        has_arrow = any(" -> " in line for line in first_lines)
        return has_arrow and all(map(_PLAIN_RESULT.fullmatch, first_lines))

    def read(self, source: Input) -> Document:
        lines = _result_lines(source)
        tables = given_tables(source.options, are_columns_named=any(line.names_columns for line in lines))
        tables = tables or _mentioned_tables(source, lines)
        results = []
        for line in lines:
            try:
                results.append(_result(line, tables))
            except Misread as cause:
                raise source.error(f"{quoted(line.text)}: {cause}", line.number) from None
        return document_of(source, results, tables, missing_in_inclusions="equal")


def _result_lines(source: Input) -> list[_Line]:
    """Give the lines that hold results. Any other line must be plain words, such as a heading."""
    text = pl.col("text").str.replace_all(_COLOUR, "").str.strip_chars().str.replace(_LABEL, "$1")
    lines = source.lines().with_columns(text).filter(pl.col("text") != "")
    addresses = "is an object's address. Print each result by itself, and not the list"
    source.refuse(lines, pl.col("text").str.contains("<desbordante.", literal=True), addresses)
    is_result = pl.col("text").str.contains(r"^\[.*\]( ->.*)?$|^\(.+, \[.*\]\) -> \(.+, \[.*\]\)")
    others = lines.filter(~is_result)
    is_suspect = pl.col("text").str.contains(r"[\[\]]|[-=]>|^\(")
    source.refuse(others, is_suspect, "is not an FD, a key or an inclusion, as Desbordante prints them")
    if others.height == lines.height > 1:
        raise source.error("no line is an FD, a key or an inclusion, as Desbordante prints them")
    source.pass_over(others, "without a result")
    return [_taken_apart(source, number, text) for number, text in lines.filter(is_result).iter_rows()]


def _taken_apart(source: Input, number: int, text: str) -> _Line:
    if text.startswith("["):
        return _Line(number, text)
    stated = _STATED_ERROR.search(text)
    left, _, right = _STATED_ERROR.sub("", text).partition("]) -> (")
    sides = []
    for side_text in f"{left}])", f"({right}":
        side = _SIDE.fullmatch(side_text)
        if side is None:
            raise source.error(f"{quoted(text)} is not an inclusion, as Desbordante prints one", number)
        sides.append(_Side(side["table"], side["columns"]))
    return _Line(number, text, tuple(sides), _unrounded(stated["error"]) if stated else 0.0)


def _unrounded(printed: str) -> float:
    """Give the highest error that would be printed so. 0.333333 is less than the third that it stands for."""
    error = Decimal(printed)
    half_of_last_digit = Decimal(5).scaleb(error.adjusted() - _PRINTED_DIGITS)  # a 5 in the next place
    return min(float(error + half_of_last_digit), 1.0)


def _mentioned_tables(source: Input, lines: Sequence[_Line]) -> list[ProfiledTable]:
    """Take the tables from the results. Only an inclusion's long form names its tables and its columns."""
    columns_by_table: dict[str, list[str]] = defaultdict(list)
    for line in lines:
        if not line.sides or any(_NUMBERED_TABLE.fullmatch(side.table) for side in line.sides):
            advice = f"Run {call('convert', table=...)} with the file that Desbordante profiled"
            raise source.error(f"{quoted(line.text)} does not name its table. {advice}", line.number)
        for side in line.sides:
            columns_by_table[side.table] += side.columns.split(", ")
    return [ProfiledTable.mentioned(name, columns) for name, columns in columns_by_table.items()]


def _result(line: _Line, tables: Sequence[ProfiledTable]) -> Found:
    if line.sides:
        left, right = (_included_columns(side, tables) for side in line.sides)
        if len(left.positions) != len(right.positions):
            raise Misread("the two sides differ in their number of columns")
        return Found("inclusion", left, right, line.error)
    read = _dependency if "] ->" in line.text else _key
    return _in_only_fitting_table(read, line.text, tables)


def _in_only_fitting_table(
    read: Callable[[str, ProfiledTable], Found], text: str, tables: Sequence[ProfiledTable]
) -> Found:
    """Read an FD or a key, which does not name its table."""
    if len(tables) == 1:
        return read(text, tables[0])
    fitting = []
    for table in tables:
        try:
            fitting.append(read(text, table))
        except Misread:
            continue
    if len(fitting) != 1:
        fits = f"this fits {counted(len(fitting), 'table')} of those given"
        raise Misread(f"{fits}. Convert each table's FDs and keys with one {option('table')}, and merge the documents")
    return fitting[0]


def _dependency(text: str, table: ProfiledTable) -> Found:
    numbered = _NUMBERED_FD.fullmatch(text)
    if numbered:
        determinants = table.checked_positions(numbered["left"].split())
        dependents = table.checked_positions([numbered["right"]])
    else:
        left, _, right = text.removeprefix("[").partition("] ->")
        determinants = _spaced_names(left, table)
        dependents = (table.position(right),)
    return Found("fd", Columns(table, determinants), Columns(table, dependents))


def _key(text: str, table: ProfiledTable) -> Found:
    """Read a key. `print` gives a key's columns by number, and `to_long_string` by name."""
    inside = text[1:-1]
    if not inside.strip():
        raise Misread("XRM has no key without columns")
    if not _NUMBERED_KEY.fullmatch(inside):
        return Found("key", Columns(table, _spaced_names(inside, table)))
    if inside not in table.names:
        return Found("key", Columns(table, table.checked_positions(inside.split(","))))
    position = table.position(inside)
    is_other_number = inside != str(position) and inside in map(str, range(len(table.names)))
    if is_other_number:
        raise Misread("this may be a column's name or its number. Give Desbordante's objects to xrm.read instead")
    return Found("key", Columns(table, (position,)))


def _spaced_names(text: str, table: ProfiledTable) -> tuple[int, ...]:
    """Read names that stand in the table's order, with spaces between the names and perhaps inside a name."""
    if "" in table.names:
        raise Misread(f"a column of {quoted(table.symbol)} has no name, and so prints as nothing. {_USE_NUMBERS}")
    words = tidy(text).split()
    # readings[n] has the ways to read the first n words. Two ways that end in the same column show a doubt.
    readings: dict[int, list[tuple[int, ...]]] = defaultdict(list)
    readings[0].append(())
    for position, name in enumerate(table.names):
        name_words = name.split()
        for start in sorted(readings, reverse=True):
            end = start + len(name_words)
            if words[start:end] == name_words:
                readings[end] += [(*reading, position) for reading in readings[start][:2]]
    whole = readings.get(len(words), [])
    if len(whole) > 1:
        raise Misread(f"the names can be split in more than one way. {_USE_NUMBERS}")
    return whole[0] if whole else tuple(map(table.position, words))


def _included_columns(side: _Side, tables: Sequence[ProfiledTable]) -> Columns:
    numbered = _NUMBERED_TABLE.fullmatch(side.table)
    if numbered is None:
        table = table_called(side.table, tables)
        return Columns(table, _listed_names(side.columns, table))
    number = int(numbered["number"])
    if number >= len(tables):
        raise Misread(f"there is no table {number}. Repeat {option('table')} for each table, in Desbordante's order")
    table = tables[number]
    is_short_form = side.table.isdecimal()
    if is_short_form:
        return Columns(table, table.checked_positions(side.columns.split(", ")))
    return Columns(table, _listed_names(side.columns, table))


def _listed_names(text: str, table: ProfiledTable) -> tuple[int, ...]:
    """Read names in any order, with commas between the names and perhaps inside a name."""
    pieces = text.split(", ")
    readings: dict[int, list[tuple[int, ...]]] = defaultdict(list)
    readings[0].append(())
    most_pieces = 1 + max(name.count(", ") for name in table.names)
    for end in range(1, len(pieces) + 1):
        for start in range(max(end - most_pieces, 0), end):
            name = tidy(", ".join(pieces[start:end]))
            if name in table.names:
                readings[end] += [(*reading, table.position(name)) for reading in readings[start][:2]]
    whole = readings[len(pieces)]
    if len(whole) > 1:
        raise Misread(f"the names can be split in more than one way. {_USE_NUMBERS}")
    return whole[0] if whole else tuple(map(table.position, pieces))
