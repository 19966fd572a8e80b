"""Tables and atoms as numbers.

An atom is a row: its table, and a term for each column. A term from 0 up is fixed: first the referential's variables,
and then the values. OPEN is a column that the atom leaves out, and below that are the existential variables.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.plugin import Atom, Constant, Variable, typed_spelling

from .language import Column, Language

OPEN = -1
Atoms = NDArray[np.int32]


def variable(number: int) -> int:
    return -2 - number


class Coding:
    def __init__(
        self, tables: Mapping[str, pl.DataFrame], language: Language, individuals: pl.DataFrame, names: Sequence[str]
    ) -> None:
        self.tables, self.names, self.size = (
            {table: tables[table].columns for table in language.tables},
            list(names),
            individuals.height,
        )
        self.width = 1 + max(map(len, self.tables.values()), default=0)
        used = sorted({*language.constants, *(column for each in language.joins for column in each)})
        distinct = [tables[table][name].unique() for table, name in used] + [each.unique() for each in individuals]
        self.values = pl.concat(distinct).drop_nulls().unique().sort()
        self.rows = {self.place(column): self._codes(tables[column.table][column.name]) for column in used}
        self.individuals = pl.DataFrame(
            [self._codes(column).alias(str(n)) for n, column in enumerate(individuals)]
        ).with_row_index("who")
        self.kind_of = {self.place(column): kind for kind, each in enumerate(language.joins) for column in each}
        self.anchors = [language.joins.index(each) if each else None for each in language.anchors]
        self.constants = set(map(self.place, language.constants))
        self.scope_of = {
            self.place(column): self.place(scope)[1] for column, scope in language.scopes.items() if column in used
        }
        self.is_key = np.zeros((len(self.tables), self.width), np.bool_)
        for column in language.keys.intersection(used):
            self.is_key[self.place(column)] = True

    def place(self, column: Column) -> tuple[int, int]:
        return list(self.tables).index(column.table), 1 + self.tables[column.table].index(column.name)

    def _codes(self, column: pl.Series) -> pl.Series:
        return column.cast(pl.Enum(self.values)).to_physical().cast(pl.Int32) + len(self.names)

    def encoded(self, atoms: Iterable[tuple[str, Mapping[str, Variable | Constant]]], fixed: Sequence[str]) -> Atoms:
        """Atoms that the user wrote, each as its table and its terms by column."""
        rows, others = [], dict[object, int]()
        for table, terms in atoms:
            rows.append([list(self.tables).index(table), *[OPEN] * (self.width - 1)])
            for name, term in terms.items():
                if isinstance(term, Variable):
                    code = (
                        fixed.index(term.name)
                        if term.name in fixed
                        else variable(others.setdefault(term.name, len(others)))
                    )
                elif (code := self.values.index_of(typed_spelling(term.value))) is None:  # type: ignore[assignment]
                    code = 2**31 - 1 - others.setdefault((term.value,), len(others))
                else:
                    code += len(self.names)
                rows[-1][self.place(Column(table, name))[1]] = code
        return np.array(rows, np.int32).reshape(-1, self.width)

    def decoded(self, atom: Sequence[int]) -> Atom:
        table = list(self.tables)[atom[0]]

        def term(code: int, column: str) -> Variable | Constant:
            if code >= len(self.names):
                return Constant(self.values[code - len(self.names)], column)
            return Variable(self.names[code] if code >= 0 else self._letter(-2 - code), column)

        return Atom(
            table,
            tuple(
                term(code, column) for code, column in zip(atom[1:], self.tables[table], strict=False) if code != OPEN
            ),
        )

    def _letter(self, number: int) -> str:
        letters = [letter for letter in "yzuvwabcd" if letter not in self.names]
        name = letters[number] if number < len(letters) else f"y{number}"
        while name in self.names:
            name += "_"
        return name
