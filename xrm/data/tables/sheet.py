"""Rows of cells, whatever held them. Layouts are built on this, so each works in every container."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import polars as pl
from polars.datatypes import DataTypeClass

from xrm.base.lists import Ints, Lists, flattened
from xrm.base.messages import quoted, suggestion
from xrm.data.tables.cells import as_text
from xrm.data.tables.stacks import stacked
from xrm.errors import Ambiguous, InputError, Offer

SAMPLE_ROWS = 2000  # enough to tell a layout by, and few enough to look at in Python
_SAMPLE_CELLS = 100_000  # so a wide frame's sample has fewer rows
_FEWEST_SAMPLE_ROWS = 50  # however wide the frame, fewer rows would show no pattern
_COLUMN_NUMBER_DIGITS = 9  # more than any column's number has; int() refuses very long texts
_NAMES_SHOWN = 12  # about a line of a message
_SAVED_INDEX = "__index_level_0__"  # pandas' name in Parquet for an index that has none
_TEXTLESS_TYPES = frozenset({pl.Object, pl.Binary})
Row: TypeAlias = list[str]


class CodedCells(NamedTuple):
    """Rows of cells, where each cell is a position among the spellings. A spelling may be listed more than once."""

    spellings: pl.Series
    rows: Lists

    @classmethod
    def of(cls, texts: pl.Series, lengths: Ints) -> "CodedCells":
        """Number cells of text, which come row after row. The last spelling is empty, and stands for null."""
        if not isinstance(texts.dtype, pl.Categorical) or texts.dtype.categories.is_global():
            texts = texts.to_frame().lazy().cast(pl.Categorical(pl.Categories.random())).collect().to_series()
        assert isinstance(texts.dtype, pl.Categorical)
        spellings = pl.concat([texts.dtype.categories.to_series(), pl.Series([""])])
        positions = texts.to_physical()
        if positions.has_nulls():
            positions = positions.fill_null(len(spellings) - 1)
        return cls(spellings, Lists.from_lengths(lengths, positions.to_numpy()))

    @classmethod
    def of_used(cls, spellings: pl.Series, rows: Lists) -> "CodedCells":
        """Blank the spellings that no cell has, since every other spelling becomes an item."""
        is_unused = np.bincount(rows.cells, minlength=len(spellings)) == 0
        return cls(spellings.clone().set(pl.Series(is_unused), ""), rows)


class Sheet(ABC):
    """The rows of one file or object, with a sample from which their layout is worked out."""

    name: str
    sample: list[Row]
    """The first rows that are not blank, trimmed, without the empty cells at their ends."""
    header: Row | None = None
    """The columns' names, once they are known. The sample does not include them."""
    labels: Sequence[str] = ()
    """The columns that were a frame's index."""
    ids: pl.DataFrame | None = None
    """The keys of baskets that came as a mapping."""
    item_names: Mapping[str, str] = {}
    """SPMF's names for item numbers."""

    @property
    def width(self) -> int:
        """The number of columns, as far as the header and the sample show."""
        return max(map(len, [self.header or [], *self.sample]))

    @property
    def names(self) -> list[str]:
        """What each column is called: its header, or else its number."""
        if self.header is None:
            return [str(n + 1) for n in range(self.width)]
        padded = self.header + [""] * (self.width - len(self.header))
        return [name or f"column {number}" for number, name in enumerate(padded, 1)]

    def find(self, column: str) -> int:
        """Give the position of a column that the user named or numbered."""
        names = self.names
        for fold in str.strip, lambda name: name.strip().casefold():
            found = [position for position, name in enumerate(names) if fold(name) == fold(column)]
            if len(found) > 1:
                raise self.error(
                    f"several columns are called {quoted(column)}; give the column's number, such as {found[0] + 1}"
                )
            if found:
                return found[0]
        if column.isdecimal() and 1 <= int(column[:_COLUMN_NUMBER_DIGITS]) <= len(names):
            return int(column) - 1
        raise self.error(f"there is no column {quoted(column)} among {listing(names)}{suggestion(column, names)}")

    def error(self, message: str, row: int | None = None) -> InputError:
        """Make an error that names the source, and the row if one is given."""
        return InputError(self._located(message, row))

    def question(self, doubt: str, *offers: Offer, row: int | None = None) -> Ambiguous:
        """Make the error that offers the options which would settle a doubt, the likeliest first."""
        return Ambiguous(self._located(doubt, row), offers)

    def _located(self, message: str, row: int | None) -> str:
        return f"{self.name}: {message}" if row is None else f"{self.name}, {self.place(row)}: {message}"

    def place(self, row: int) -> str:
        """Say where a row of `columns` stands, for a message."""
        return f"row {row + 1}"

    @abstractmethod
    def columns(self, positions: Sequence[int]) -> list[pl.Series]:
        """Give these columns, whole. Empty rows are still there."""

    def coded_cells(self) -> CodedCells | None:
        """Give all the cells that are not empty, if this sheet can number them sooner than `cells` gives them."""
        return None

    def cells(self, positions: Sequence[int] | None) -> tuple[pl.Series, Ints]:
        """Give the cells of these columns, or of all, row after row; and how many each row has."""
        columns = self.columns(range(self.width) if positions is None else positions)
        if not columns:
            raise self.error("there are no columns to take items from")
        lists = list(map(as_text, columns))
        if len(lists) == 1 and lists[0].dtype == pl.List:
            return flattened(lists[0])
        filled = (column.fill_null([]) if column.dtype == pl.List else column for column in lists)
        return flattened(pl.select(pl.concat_list(map(pl.lit, filled))).to_series())


class FrameSheet(Sheet):
    """A frame, whose columns have names and types of their own."""

    def __init__(self, name: str, frame: pl.DataFrame, labels: Sequence[str] = ()) -> None:
        if _SAVED_INDEX in frame:
            if frame[_SAVED_INDEX].dtype.is_integer():  # the index only numbers the rows
                frame = frame.drop(_SAVED_INDEX)
                labels = ()
            else:
                labels = (_SAVED_INDEX,)
        self.name = name
        self.frame = frame
        self.labels = labels
        self.list_positions: set[int] = set()
        """The positions of the columns whose cells are lists."""
        for position, (column, dtype) in enumerate(zip(frame.columns, frame.dtypes, strict=True)):
            inner: pl.DataType | DataTypeClass = dtype
            if isinstance(dtype, pl.List | pl.Array):
                self.list_positions.add(position)
                inner = dtype.inner
            if inner.is_nested() or inner.base_type() in _TEXTLESS_TYPES:
                raise self.error(f"the column {quoted(column)} holds {dtype}, which cannot be read as text")
            if isinstance(inner, pl.BaseExtension):  # as pandas saves periods and intervals in Parquet
                raise self.error(f"the column {quoted(column)} holds {inner.ext_name()}; save the column as text")
        self.header = [name.strip() for name in frame.columns]
        self.sample = _sample_of(frame)

    def columns(self, positions: Sequence[int]) -> list[pl.Series]:
        return [self.frame.to_series(position) for position in positions]


def _sample_of(frame: pl.DataFrame) -> list[Row]:
    """Give a frame's first rows as text. The cells of a column of lists are left empty."""
    affordable_rows = max(_FEWEST_SAMPLE_ROWS, _SAMPLE_CELLS // max(frame.width, 1))
    head = frame.head(min(SAMPLE_ROWS, affordable_rows))
    columns = np.full((head.width, head.height), "", object)
    for stack in stacked(head.get_columns()):
        if not stack.cells.dtype.is_nested():
            texts = _as_shared_strings(as_text(stack.cells).fill_null(""))
            columns[stack.numbers] = texts.reshape(len(stack.numbers), head.height)
    return [row for row in map(trimmed, columns.T.tolist()) if row]


def _as_shared_strings(texts: pl.Series) -> np.ndarray:
    """Give the texts as Python strings, one object for each spelling, since a wide table has few spellings."""
    spellings = texts.unique()
    numbers = texts.cast(pl.Enum(spellings)).to_physical().to_numpy()
    return np.array(spellings.to_list(), object).take(numbers)


def trimmed(cells: Iterable[str]) -> Row:
    """Strip each cell, and drop the empty cells at the row's end."""
    row = list(map(str.strip, cells))
    while row and not row[-1]:
        row.pop()
    return row


def stripped(column: pl.Series) -> pl.Series:
    """Give the column as trimmed text, with null for an empty cell."""
    text = pl.first().str.strip_chars()
    return as_text(column).to_frame().lazy().select(pl.when(text != "").then(text)).collect().to_series()


def listing(names: Sequence[str], most: int = _NAMES_SHOWN) -> str:
    """Quote the first few names, for a message."""
    return ", ".join(map(quoted, names[:most])) + (", …" if len(names) > most else "")
