"""The tables that a profiler looked at, under the names that the profiler prints and the names that XRM gives."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

from xrm.base.front_end import option
from xrm.base.messages import printable, quoted, suggestion
from xrm.base.unused import refuse_unused
from xrm.data.tables import headers
from xrm.data.tables.opening import Opened
from xrm.data.tables.options import FileOptions
from xrm.data.tables.sheet import listing
from xrm.data.tables.table import open_table, table_of
from xrm.errors import InputError, OptionNeeded
from xrm.formats.common.plugins import ResultOptions

# Only known endings go, since the dot in a database's `sales.orders` starts no ending.
_FILE_ENDING = re.compile(r"(?<=.)\.(?:[ctp]sv|txt|data?|tbl|parquet|xlsx|arff)(?:\.gz)?$", re.IGNORECASE)
_NUMBERED_COLUMN = re.compile(r"(?:column)?[0-9]+")


class Misread(Exception):
    """A result cannot be read, or does not fit the tables. The reader adds the result's place."""


def tidy(name: str) -> str:
    """Spell a name for XRM. Profilers keep a file's byte order mark and its spaces in the names of columns."""
    return printable(" ".join(name.replace("\ufeff", "").split()))


def symbol_of(table_name: str) -> str:
    """Name a table's predicate: `car` for data/car.csv."""
    file_name = PureWindowsPath(table_name).name  # Windows' paths take both kinds of slash.
    return tidy(_FILE_ENDING.sub("", file_name))


def is_numbered(column_name: str) -> bool:
    """Tell whether a profiler may have invented the name, for a table without a header."""
    return _NUMBERED_COLUMN.fullmatch(column_name) is not None


@dataclass(frozen=True)
class ProfiledTable:
    """A table's predicate, and what the profiler calls each of the table's columns."""

    symbol: str
    names: tuple[str, ...]
    has_header: bool = True

    @classmethod
    def named(cls, table_name: str, column_names: Iterable[str]) -> "ProfiledTable":
        """Make the table whose columns a profiler lists in order."""
        names = tuple(map(tidy, column_names))
        return cls(symbol_of(table_name), names, has_header=names != _numbers(len(names)))

    @classmethod
    def mentioned(cls, table_name: str, column_names: Iterable[str]) -> "ProfiledTable":
        """Make a table of which only the columns in the results are known."""
        names = list(dict.fromkeys(map(tidy, column_names)))
        if all(map(is_numbered, names)):  # Such columns are matched to the data by their order.
            names.sort(key=lambda name: (len(name), name))
        return cls(symbol_of(table_name), tuple(names))

    @property
    def attributes(self) -> tuple[str, ...]:
        """The columns' names that `verify` finds in the data."""
        if not self.has_header:
            return tuple(f"column{number}" for number in range(1, len(self.names) + 1))
        return tuple(name or f"column {number}" for number, name in enumerate(self.names, 1))

    def position(self, name: str) -> int:
        """Find a column by the name that the profiler printed."""
        name = tidy(name)
        for known_names in self.names, self.attributes:
            if name in known_names:
                return known_names.index(name)
        hint = suggestion(name, self.names)
        raise Misread(f"{quoted(self.symbol)} has no column {quoted(name)} among {listing(self.names)}{hint}")

    def checked_positions(self, numbers: Iterable[str]) -> tuple[int, ...]:
        """Read the numbers of columns, which start at 0."""
        known = _numbers(len(self.names))
        positions = []
        for number in numbers:
            if number not in known:
                raise Misread(f"{quoted(self.symbol)} has no column {quoted(number)}; its last is {len(known) - 1}")
            positions.append(int(number))
        return tuple(positions)


def given_tables(options: ResultOptions, *, are_columns_named: bool) -> list[ProfiledTable]:
    """Read the header of each table that the user gave. `are_columns_named` says that the results show a header."""
    if not options.table:
        refuse_unused({"header": options.header, "separator": options.separator}, f"without {option('table')}")
    judge = headers.expect_header if are_columns_named else headers.judge_table
    reading = FileOptions(separator=options.separator, header=options.header)
    tables = []
    for path in options.table:
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
            raise InputError(f"{path} is a folder. Repeat {option('table')} for each file that was profiled")
        opened = _opened(path, reading, options.encoding)
        table = table_of(opened, reading, judge)
        if not table.width:
            raise InputError(f"{path} is empty, so it names no columns")
        header = opened.sheet.header
        if header is None:
            tables.append(ProfiledTable(symbol_of(path), _numbers(table.width), has_header=False))
        else:
            unnamed_at_end = [""] * (table.width - len(header))
            tables.append(ProfiledTable(symbol_of(path), tuple(map(tidy, [*header, *unnamed_at_end]))))
    return tables


def table_called(table_name: str, tables: Sequence[ProfiledTable]) -> ProfiledTable:
    """Find the table that a result names."""
    symbol = symbol_of(table_name)
    for table in tables:
        if table.symbol == symbol:
            return table
    symbols = listing([table.symbol for table in tables])
    raise Misread(f"the table {quoted(table_name)} is not among {symbols}. Repeat {option('table')} for each table")


def _opened(path: str, reading: FileOptions, encoding: str | None) -> Opened:
    """Open a table. The encoding may be meant for the results alone, as where a shell saved them as UTF-16."""
    try:
        return open_table(path, reading)
    except OptionNeeded:
        if encoding is None:
            raise
    return open_table(path, replace(reading, encoding=encoding))


def _numbers(width: int) -> tuple[str, ...]:
    return tuple(map(str, range(width)))
