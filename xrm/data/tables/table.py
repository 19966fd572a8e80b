"""A file or a frame as a table of text, with null for a missing value. Relations and traces are read this way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Unpack

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.forks import needs_polars
from xrm.base.keywords import FileKeywords
from xrm.base.signatures import takes
from xrm.data.tables import clues, headers
from xrm.data.tables.cells import as_typed
from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.idle import idle_file_options, refuse_idle
from xrm.data.tables.numbers import are_formatted_numbers, as_numbers
from xrm.data.tables.opening import Opened, open_data
from xrm.data.tables.options import FileOptions
from xrm.data.tables.sheet import stripped
from xrm.errors import InputError
from xrm.model.declarations import Source


class _FilledRows:
    """A sheet's columns as trimmed text, without the empty rows. A column is trimmed when it is first needed."""

    def __init__(self, columns: list[pl.Series]) -> None:
        self._cells = columns
        self._trimmed: dict[int, pl.Series] = {}

    def column(self, position: int) -> pl.Series:
        """Give one column."""
        text = self._with_empty_rows(position)
        return text if self._is_filled is None else text.filter(self._is_filled)

    def row(self, row: int, positions: Sequence[int]) -> list[str | None]:
        """Give some cells of one row."""
        sheet_row = row if self._is_filled is None else self.sheet_rows[row]
        return [stripped(self._cells[position].slice(sheet_row, 1))[0] for position in positions]

    @cached_property
    def sheet_rows(self) -> pl.Series:
        """For each row that is left, its row in the sheet."""
        if self._is_filled is not None:
            return self._is_filled.arg_true()
        return pl.int_range(len(self._cells[0]) if self._cells else 0, dtype=pl.UInt32, eager=True)

    def _with_empty_rows(self, position: int) -> pl.Series:
        if position not in self._trimmed:
            self._trimmed[position] = stripped(self._cells[position]).alias(str(position))
        return self._trimmed[position]

    @cached_property
    def _is_filled(self) -> pl.Series | None:
        """Which rows have a value, or None if all do. As a rule, the first column that is looked at shows that."""
        is_filled = None
        for position in [*self._trimmed, *range(len(self._cells))]:
            has_value = self._with_empty_rows(position).is_not_null()
            is_filled = has_value if is_filled is None else is_filled | has_value
            if is_filled.all():
                return None
        return is_filled


@dataclass(frozen=True)
class Table:
    """Columns of text from a file or a frame, as `xrm.read_table` gives them.

    Attributes:
        names: The columns' names.

    Example:
        >>> "job" in xrm.read_table("examples/shop/Cust.csv").names
        True
    """

    _opened: Opened
    _options: FileOptions

    @property
    def header(self) -> tuple[str, ...] | None:
        """The columns' names, or None if the table has no header."""
        sheet = self._opened.sheet
        return None if sheet.header is None else tuple(sheet.names)

    @property
    def names(self) -> list[str]:
        """What each column is called: its header, or else its number."""
        return self._opened.sheet.names

    @property
    def width(self) -> int:
        """The number of columns."""
        return self._opened.sheet.width

    @property
    def index(self) -> list[int]:
        """The columns that were a pandas index."""
        return list(map(self.position, self._opened.sheet.labels))

    @property
    def sources(self) -> tuple[Source, ...]:
        """The files that the table was read from."""
        return self._opened.sources

    @cached_property
    @needs_polars
    def _filled(self) -> _FilledRows:
        sheet = self._opened.sheet
        columns = sheet.columns(range(sheet.width))
        if any(column.dtype.is_nested() for column in columns):
            raise sheet.error("a column holds lists, so this is not a plain table")
        return _FilledRows(columns)

    def position(self, column: str) -> int:
        """Give the position of a column that the user named or numbered."""
        return self._opened.sheet.find(column)

    @property
    def is_typed(self) -> bool:
        """Whether the container has types, and so gives no spelling of its own to a number or a date."""
        return self._opened.container not in ("text", "spmf")

    @needs_polars
    def column(self, position: int) -> pl.Series:
        """Give a column's values, each in one spelling: 3.0 is 3, and True is true, in whichever container."""
        return as_typed(self.text(position))

    @needs_polars
    def cells(self, row: int, positions: Sequence[int]) -> list[str | None]:
        """Give some cells of one row, as they are spelt."""
        return self._filled.row(row, positions)

    @needs_polars
    def joined_text(self, positions: Sequence[int]) -> pl.Series:
        """Join each row's cells in these columns with spaces, as a day is joined with a clock time."""
        pieces = [pl.lit(self.text(position)) for position in positions]
        return pl.select(pl.concat_str(pieces, separator=" ")).to_series()

    def text(self, position: int) -> pl.Series:
        """Give a column's cells as they are spelt, but a formatted number such as 2 002,5 as 2002.5."""
        sheet = self._opened.sheet
        text = self._filled.column(position)
        if isinstance(sheet, DelimitedSheet) and are_formatted_numbers(text, clues.column(sheet.sample, position)):
            numbers = as_numbers(sheet, text, sheet.names[position], self._options.decimal)
            return stripped(numbers).fill_null(text)
        return text

    @needs_polars
    def numbers(self, position: int) -> pl.Series:
        """Give the column's finite numbers, and null for any other cell."""
        sheet = self._opened.sheet
        text = self._filled.column(position)
        decimal = self._options.decimal
        plain = text.cast(pl.Float64, strict=False)
        may_group_digits = decimal == "," or (getattr(sheet, "separator", "") == ";" and not decimal)
        if plain.null_count() == text.null_count() and not may_group_digits:
            return pl.select(pl.when(plain.is_finite()).then(plain)).to_series()
        return as_numbers(sheet, text, sheet.names[position], decimal, has_codes=False)

    @property
    @needs_polars
    def follows_missing_record(self) -> NDArray[np.bool_]:
        """For each row, whether a frame had only nulls just above it. In a text file that is mere spacing."""
        is_after_hole = np.diff(self._filled.sheet_rows.to_numpy().astype(np.int64), prepend=-1) > 1
        return is_after_hole & (not isinstance(self._opened.sheet, DelimitedSheet))

    def error(self, message: str, row: int | None = None) -> InputError:
        """Make an error that names the file and, for a row of `column`, its line."""
        return self._opened.sheet.error(message, None if row is None else self._filled.sheet_rows[row])


@takes(FileOptions)
def read_table(
    data: object, options: FileOptions | None = None, expected: Sequence[str] = (), **keywords: Unpack[FileKeywords]
) -> Table:
    """Read a table as columns of text.

    The first row is the header if the row has the expected names, or differs in kind from the rows below.

    Args:
        data: A path, or a pandas, polars or Arrow frame.
        options: The reading options as one object, such as a miner. Keywords override the object.
        expected: The names of columns that the caller is looking for.

    Returns:
        The table, whose errors name the file and the line.

    Raises:
        Ambiguous: The first row could be a header or data.
        InputError: The data cannot be read as a table, or an option does not apply to the data.

    Example:
        >>> xrm.read_table("examples/shop/Cust.csv", separator=",").names[0]
        'cid'
    """
    options = replace(options or FileOptions(), **keywords)
    opened = open_table(data, options)
    refuse_idle(opened.sheet.name, options, idle_file_options(opened, options))
    return table_of(opened, options, headers.judge_table, expected)


def open_table(data: object, options: FileOptions) -> Opened:
    """Open a path or a frame, and refuse anything else."""
    opened = open_data(data.to_frame() if hasattr(data, "to_frame") else data, options)
    if opened.kind == "lists":
        raise InputError(f"a table is a path or a frame, not {type(data).__name__}")
    return opened


def table_of(
    opened: Opened, options: FileOptions, judge: headers.Judge, names: Sequence[str] = (), *, trusts_names: bool = True
) -> Table:
    """Settle the separator and the header of opened data. The other arguments are those of `settle_header`."""
    sheet = opened.sheet
    if isinstance(sheet, DelimitedSheet) and sheet.sample:
        is_called_csv = sheet.name.lower().endswith((".csv", ".csv.gz"))
        is_one_column = len(names) == 1 or len(sheet.sample[0]) == 1 or is_called_csv
        if options.separator is None and sheet.separator == " " and is_one_column:
            sheet = opened.sheet = sheet.as_one_column()
        headers.settle_header(sheet, options, judge, names, trusts_names=trusts_names)
    return Table(opened, options)
