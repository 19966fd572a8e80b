"""Tables and atoms as numbers.

An atom is a row: its table, and a term for each column. A term from 0 up is fixed: first the referential's variables,
then the ranges, and then the values. OPEN is a column that the atom leaves out, and below that are the existential
variables. The search treats a range as one more value. Only a finished query has rows for comparisons.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.plugin import Atom, Constant, Variable, number_text, range_numbers, read_numbers, typed_spelling

from .columns import Column, Columns
from .language import Language

TABLE = 0
"""Where an atom's row has its table. The terms follow."""
OPEN = -1
"""The term of a column that an atom leaves out, and the table of a row that only pads a list of atoms."""
_FIRST_EXISTENTIAL = OPEN - 1
_LETTERS = "yzuvwabcd"  # for existential variables, which follow the customary x

# The row of a comparison has a variable, and then a range or another variable.
AT_LEAST = 0
BELOW = 1
DIFFERS = 2
_WIDTH_OF_COMPARISON = 3

Atoms: TypeAlias = NDArray[np.int32]
Terms: TypeAlias = Mapping[str, Variable | Constant]
"""The terms of an atom that the user wrote, by the name of their column."""


class ColumnPlace(NamedTuple):
    """A column, as its table's number and its position in an atom's row."""

    table: int
    at: int


def existential(number: int) -> int:
    """Give the term of the existential variable with this number, counted from 0."""
    return _FIRST_EXISTENTIAL - number


class Coding:
    """The numbers for one language and one referential.

    Attributes:
        tables: The names of each table's columns.
        names: The referential's variables.
        size: The number of individuals.
        width: The length of an atom's row.
        individuals: For each of the referential's variables, each individual's value, numbered as in `join_cells`.
        join_cells: The cells of each column that joins, as numbers that are equal where the values are; or null.
        constant_cells: The cells of each column that supplies constants, as terms; OPEN for a missing value.
        join_of: For each column that joins, the number of its join.
        anchors: For each of the referential's variables, the number of its join, if there is one.
        scope_of: For each later column of a composite key, the position of the key's first column.
        is_key: By table and position, whether no value of the column repeats.
        is_distinct: Whether each existential variable differs from the other variables of its join.
        range_terms: The terms that are ranges.
        terms_with_start: The ranges that have a lowest value.
        terms_with_end: The ranges that have an end.
    """

    def __init__(self, columns: Columns, language: Language, individuals: pl.DataFrame, names: Sequence[str]) -> None:
        self.tables = {table: columns.tables[table].columns for table in language.tables}
        self._table_names = list(self.tables)
        self.names = list(names)
        self.size = individuals.height
        self.width = max([_WIDTH_OF_COMPARISON, *(1 + len(names) for names in self.tables.values())])
        self.is_distinct = language.is_distinct

        joined = {column: number for number, join in enumerate(language.joins) for column in join}
        self.join_of = {self._place(column): number for column, number in joined.items()}
        self.join_cells = {self._place(column): columns.coded(column).to_physical() for column in joined}
        self.individuals = [columns.encoded(values).to_physical() for values in individuals]
        self.anchors = [language.joins.index(join) if join else None for join in language.anchors]
        self.scope_of = {
            self._place(column): self._place(scope).at
            for column, scope in language.scopes.items()
            if column in joined or column in language.constants
        }
        self.is_key = np.zeros((len(self.tables), self.width), np.bool_)
        for column in language.keys:
            self.is_key[self._place(column)] = True

        self.constant_cells: dict[ColumnPlace, pl.Series] = {}
        self._number_ranges(columns, language.cuts)
        self._number_values(columns, [column for column in language.constants if column not in language.cuts])

    def _number_ranges(self, columns: Columns, cuts: Mapping[Column, list[float]]) -> None:
        self._ends_of_range: dict[int, tuple[float | None, float | None]] = {}
        for column, points in cuts.items():
            first_term = len(self.names) + len(self._ends_of_range)
            self._ends_of_range |= enumerate(pairwise([None, *points, None]), first_term)
            terms = range_numbers(read_numbers(columns.text(column)), points) + first_term
            self.constant_cells[self._place(column)] = terms.fill_null(OPEN)
        self.range_terms = list(self._ends_of_range)
        self.terms_with_start = [term for term, (start, _) in self._ends_of_range.items() if start is not None]
        self.terms_with_end = [term for term, (_, end) in self._ends_of_range.items() if end is not None]

    def _number_values(self, columns: Columns, suppliers: Sequence[Column]) -> None:
        """Number the values in the order of their text, which the order of the results then follows."""
        self._first_value = len(self.names) + len(self._ends_of_range)
        distinct = [columns.distinct(column).cast(pl.String) for column in suppliers]
        values = pl.concat([pl.Series(dtype=pl.String), *distinct]).unique().sort()
        self._values: list[str] = values.to_list()
        self._term_of_value = {value: term for term, value in enumerate(self._values, self._first_value)}
        codes = columns.encoded(values).to_physical()
        terms = pl.Series(self._term_of_value.values(), dtype=pl.Int32)
        self.constant_cells |= {
            self._place(column): columns.coded(column).to_physical().replace_strict(codes, terms, default=OPEN)
            for column in suppliers
        }

    def _place(self, column: Column) -> ColumnPlace:
        return ColumnPlace(self._table_names.index(column.table), 1 + self.tables[column.table].index(column.name))

    def encoded(self, atoms: Iterable[tuple[str, Terms]]) -> Atoms:
        """Turn atoms that the user wrote into rows. Each atom is given as its table and its terms."""
        rows = []
        existentials: dict[str, int] = {}
        for table, terms in atoms:
            row = [OPEN] * self.width
            row[TABLE] = self._table_names.index(table)
            for name, term in terms.items():
                row[self._place(Column(table, name)).at] = self._encoded_term(term, existentials)
            rows.append(row)
        return np.array(rows, np.int32).reshape(-1, self.width)

    def _encoded_term(self, term: Variable | Constant, existentials: dict[str, int]) -> int:
        if isinstance(term, Constant):
            # A value that no query can have gets the next free term.
            free_term = self._first_value + len(self._term_of_value)
            return self._term_of_value.setdefault(typed_spelling(term.value), free_term)
        if term.name in self.names:
            return self.names.index(term.name)
        return existentials.setdefault(term.name, existential(len(existentials)))

    def comparison_table(self, kind: int) -> int:
        """Give the number that a comparison's row has in place of a table's."""
        return len(self.tables) + kind

    def is_comparison(self, atom: Sequence[int]) -> bool:
        """Tell whether a row of a query is a comparison, and not an atom about a table."""
        return atom[TABLE] >= len(self.tables)

    def decoded(self, atom: Sequence[int]) -> Atom:
        """Turn a row of a query into a comparison, or into an atom that names its columns."""
        if self.is_comparison(atom):
            return self._decoded_comparison(atom[TABLE] - len(self.tables), atom[TABLE + 1], atom[TABLE + 2])
        table = self._table_names[atom[TABLE]]
        cells = zip(atom[1:], self.tables[table], strict=False)  # the row is as wide as the widest table
        return Atom(table, tuple(self._decoded_term(term, column) for term, column in cells if term != OPEN))

    def _decoded_comparison(self, kind: int, left: int, right: int) -> Atom:
        variable = self._decoded_term(left)
        if kind == DIFFERS:
            return Atom("!=", (variable, self._decoded_term(right)))
        start, end = self._ends_of_range[right]
        symbol, bound = (">=", start) if kind == AT_LEAST else ("<", end)
        assert bound is not None
        return Atom(symbol, (variable, Constant(number_text(bound), is_number=True)))

    def _decoded_term(self, term: int, column: str | None = None) -> Variable | Constant:
        if term >= self._first_value:
            return Constant(self._values[term - self._first_value], column)
        if term >= 0:
            return Variable(self.names[term], column)
        return Variable(self._existential_name(_FIRST_EXISTENTIAL - term), column)

    def _existential_name(self, number: int) -> str:
        letters = [letter for letter in _LETTERS if letter not in self.names]
        name = letters[number] if number < len(letters) else f"y{number}"
        while name in self.names:
            name += "_"
        return name
