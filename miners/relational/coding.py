"""Tables and atoms as numbers.

An atom is a row: its table, and a term for each column. A term from 0 up is fixed: first the referential's variables,
and then the values. OPEN is a column that the atom leaves out, and below that are the existential variables.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.plugin import Atom, Constant, Variable, typed_spelling

from .columns import Column, Columns
from .language import Language

TABLE = 0
"""Where an atom's row has its table. The terms follow."""
OPEN = -1
"""The term of a column that an atom leaves out, and the table of a row that only pads a list of atoms."""
_FIRST_EXISTENTIAL = OPEN - 1
_LETTERS = "yzuvwabcd"  # for existential variables, which follow the customary x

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
    """

    def __init__(self, columns: Columns, language: Language, individuals: pl.DataFrame, names: Sequence[str]) -> None:
        self.tables = {table: columns.tables[table].columns for table in language.tables}
        self._table_names = list(self.tables)
        self.names = list(names)
        self.size = individuals.height
        self.width = 1 + max(map(len, self.tables.values()), default=0)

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

        # Constants are numbered in the order of their text, which the order of the results then follows.
        distinct = [columns.distinct(column).cast(pl.String) for column in language.constants]
        values = pl.concat([pl.Series(dtype=pl.String), *distinct]).unique().sort()
        self._values: list[str] = values.to_list()
        self._term_of_value = {value: term for term, value in enumerate(self._values, len(self.names))}
        codes = columns.encoded(values).to_physical()
        terms = pl.Series(self._term_of_value.values(), dtype=pl.Int32)
        self.constant_cells = {
            self._place(column): columns.coded(column).to_physical().replace_strict(codes, terms, default=OPEN)
            for column in language.constants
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
            free_term = len(self.names) + len(self._term_of_value)
            return self._term_of_value.setdefault(typed_spelling(term.value), free_term)
        if term.name in self.names:
            return self.names.index(term.name)
        return existentials.setdefault(term.name, existential(len(existentials)))

    def decoded(self, atom: Sequence[int]) -> Atom:
        """Turn a row of a query into an atom that names its columns."""
        table = self._table_names[atom[TABLE]]
        cells = zip(atom[1:], self.tables[table], strict=False)  # the row is as wide as the widest table
        return Atom(table, tuple(self._decoded_term(term, column) for term, column in cells if term != OPEN))

    def _decoded_term(self, term: int, column: str) -> Variable | Constant:
        if term >= len(self.names):
            return Constant(self._values[term - len(self.names)], column)
        if term >= 0:
            return Variable(self.names[term], column)
        return Variable(self._existential_name(_FIRST_EXISTENTIAL - term), column)

    def _existential_name(self, number: int) -> str:
        letters = [letter for letter in _LETTERS if letter not in self.names]
        name = letters[number] if number < len(letters) else f"y{number}"
        while name in self.names:
            name += "_"
        return name
