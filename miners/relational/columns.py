"""A database's columns, and what their values show.

Hashing text is most of the work on a large database. So a column is hashed at most once, into a dictionary that all
columns share, and only if its first rows leave a question open. Everything else is done on the dictionary's numbers.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

import xrm
from xrm.plugin import Rows, option, quoted, suggestion

_FIRST_ROWS = 1000  # as a rule enough to show that a column has many values, and cheap beside a whole column


class Column(NamedTuple):
    """A column of a table."""

    table: str
    name: str

    def __str__(self) -> str:
        return f"{self.table}.{self.name}"


class Columns:
    """All the columns of some tables of text."""

    def __init__(self, tables: Mapping[str, pl.DataFrame]) -> None:
        self.tables = tables
        self.all = [Column(table, name) for table, frame in tables.items() for name in frame.columns]
        self._dictionary = pl.Categorical(pl.Categories.random())
        self._coded: dict[Column, pl.Series] = {}
        self._distinct: dict[Column, Rows] = {}

    def named(self, text: str) -> list[Column]:
        """Give the columns that are called this, with their table's name or without, in any letter case."""
        wanted = text.strip().casefold()
        return [column for column in self.all if wanted in (str(column).casefold(), column.name.casefold())]

    def named_by_option(self, name: str, text: str, *, tables_too: bool = False) -> list[Column]:
        """Give the columns that a value of an option names. Raise InputError if there is none."""
        found = self.named(text)
        if tables_too:
            of_exact_table = [column for column in self.all if column.table == text.strip()]
            of_like_table = [column for column in self.all if column.table.casefold() == text.strip().casefold()]
            found = of_exact_table or [*found, *of_like_table]
        if not found:
            nearest = suggestion(text, map(str, self.all))
            raise xrm.InputError(f"{option(name)}: there is no column {quoted(text)}{nearest}")
        return found

    def text(self, column: Column) -> pl.Series:
        """Give a column's cells."""
        return self.tables[column.table][column.name]

    def encoded(self, text: pl.Series) -> pl.Series:
        """Put text into the shared dictionary. The physical numbers of two such columns are equal where the text is."""
        return text.cast(self._dictionary)

    def coded(self, column: Column) -> pl.Series:
        """Give a column's cells in the shared dictionary."""
        if column not in self._coded:
            self._coded[column] = self.encoded(self.text(column))
        return self._coded[column]

    def distinct(self, column: Column) -> pl.Series:
        """Give a column's distinct values in the shared dictionary, without the missing value."""
        return pl.Series(self._distinct_numbers(column), dtype=pl.UInt32).cat.to(self._dictionary)

    def _distinct_numbers(self, column: Column) -> Rows:
        if column not in self._distinct:
            numbers = self.coded(column).to_physical().drop_nulls().to_numpy()
            is_present = np.zeros(numbers.max(initial=0) + 1, np.bool_)  # marking is far faster than hashing again
            is_present[numbers] = True
            self._distinct[column] = np.flatnonzero(is_present)
        return self._distinct[column]

    def is_key(self, column: Column) -> bool:
        """Tell whether no value of the column repeats."""
        return len(self._distinct_numbers(column)) == self.text(column).count()

    def has_few_values(self, column: Column, most: int) -> bool:
        """Tell whether the column has several values, but no more than `most`."""
        if self.text(column).head(_FIRST_ROWS).drop_nulls().n_unique() > most:
            return False
        return 1 < len(self._distinct_numbers(column)) <= most

    def shared_values(self, first: Column, second: Column) -> int:
        """Count the values that both columns have."""
        return len(np.intersect1d(self._distinct_numbers(first), self._distinct_numbers(second), assume_unique=True))
