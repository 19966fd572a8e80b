"""Joining a skeleton's tables, to learn which individuals the skeleton holds of, and with which constants."""

import math
from itertools import combinations
from typing import NamedTuple, TypeAlias

import numpy as np
import polars as pl

import xrm
from xrm.plugin import conjunction

from .arrays import TooLarge
from .coding import OPEN, TABLE, Atoms, Coding, ColumnPlace
from .skeletons import AtomRow, Skeleton

MAX_JOINED_ROWS = 50_000_000
"""The most rows of one join, which take a few GB."""
_WHO = "who"
_ROWS_WORTH_PACKING = 2**12  # fewer rows are hashed in less time than packing them takes
_MOST_PACKED_COLUMNS = 32  # numpy limits the dimensions of an index

_Pair: TypeAlias = tuple[int, int]


class Joined(NamedTuple):
    """A skeleton's matches, sorted by individual."""

    who: Atoms
    """Each match's individual."""
    places: list[tuple[int, int]]
    """The atom and the position of each place that may take a constant."""
    constants: list[Atoms]
    """For each of the `places`, each match's constant, or OPEN for a missing value."""


class Joiner:
    """Joins skeletons. A frame of matches has a column for each variable, and for each place that takes constants."""

    def __init__(self, coding: Coding) -> None:
        self._coding = coding
        values = {_variable_column(variable): values for variable, values in enumerate(coding.individuals)}
        self._individuals = pl.DataFrame(values).with_row_index(_WHO)
        self._matches_of_atom: dict[AtomRow, pl.DataFrame] = {}

    def join(self, skeleton: Skeleton, min_count: int) -> Joined | None:
        """Give a skeleton's matches, or None if fewer than `min_count` individuals have one."""
        rows = self._individuals
        places = []
        unequal = self._unequal_variables(skeleton)
        for n, atom in enumerate(skeleton):
            own_places = self._constant_places(atom)
            places += [(n, at) for at in own_places]
            own = self._matches(atom)
            if own_places:
                own = own.rename({str(at): _constant_column(n, at) for at in own_places})
            shared = [name for name in own.columns if name in rows]
            has_one_partner_at_most = shared == own.columns or self._is_found_by_key(atom, shared)
            if not has_one_partner_at_most:
                self._refuse_explosion(skeleton, rows, own, shared)
            rows = rows.join(own, shared)
            rows, unequal = _with_unequal_values(rows, unequal)
            if rows.height < min_count:
                return None
            needed = {term for later in skeleton[n + 1 :] for term in later[1:]}.union(*unequal)
            rows = _without_finished_variables(rows, skeleton[: n + 1], needed, len(self._coding.names))
        if rows[_WHO].n_unique() < min_count:
            return None
        rows = rows.sort(_WHO)
        constants = [rows[_constant_column(n, at)].to_numpy() for n, at in places]
        return Joined(rows[_WHO].to_numpy().astype(np.int32), places, constants)

    def _unequal_variables(self, skeleton: Skeleton) -> list[_Pair]:
        """List the pairs of variables that must have different values."""
        coding = self._coding
        if not coding.is_distinct:
            return []
        join_of = dict(enumerate(coding.anchors))
        for atom in skeleton:
            places = {term: ColumnPlace(atom[TABLE], at) for at, term in enumerate(atom) if term < OPEN}
            join_of |= {term: coding.join_of[place] for term, place in places.items()}
        pairs = combinations(join_of, 2)
        return [(first, second) for first, second in pairs if second < OPEN and join_of[first] == join_of[second]]

    def _constant_places(self, atom: AtomRow) -> list[int]:
        open_places = [at for at in range(1, len(atom)) if atom[at] == OPEN]
        return [at for at in open_places if (atom[TABLE], at) in self._coding.constant_cells]

    def _is_found_by_key(self, atom: AtomRow, variables: list[str]) -> bool:
        """Tell whether one of these variables stands in a key of the atom, and so picks at most one row."""
        keys = np.flatnonzero(self._coding.is_key[atom[TABLE]])
        return any(_variable_column(atom[at]) in variables for at in keys)

    def _matches(self, atom: AtomRow) -> pl.DataFrame:
        """Give one atom's distinct matches. A column of constants is named by its position."""
        if atom in self._matches_of_atom:
            return self._matches_of_atom[atom]
        columns: dict[str, pl.Series] = {}
        conditions = []
        for at, term in enumerate(atom[1:], start=1):
            if term != OPEN:
                cells = self._coding.join_cells[ColumnPlace(atom[TABLE], at)]
                first_cells = columns.setdefault(_variable_column(term), cells)
                conditions.append(cells == first_cells)  # a missing value does not even equal itself
        has_key = self._is_found_by_key(atom, list(columns))
        for at in self._constant_places(atom):
            columns[str(at)] = self._coding.constant_cells[ColumnPlace(atom[TABLE], at)]
        matches = pl.DataFrame(columns).filter(*conditions)
        self._matches_of_atom[atom] = matches if has_key else _distinct_rows(matches)
        return self._matches_of_atom[atom]

    def _refuse_explosion(self, skeleton: Skeleton, left: pl.DataFrame, right: pl.DataFrame, shared: list[str]) -> None:
        """Raise TooLarge if a join would have too many rows, without making the join."""
        if left.height * right.height <= MAX_JOINED_ROWS:
            return
        most_partners = int(np.bincount(right[shared[0]].to_numpy()).max())  # by one column, which is quick
        if left.height * most_partners <= MAX_JOINED_ROWS:
            return
        partners = left.select(shared).join(right.group_by(shared).len(), shared)["len"]
        if partners.cast(pl.Int64).sum() > MAX_JOINED_ROWS:
            atoms = xrm.format_formula(conjunction(map(self._coding.decoded, skeleton)))
            raise TooLarge(f"joining {atoms} gives over {MAX_JOINED_ROWS:,} rows")


def _with_unequal_values(rows: pl.DataFrame, pairs: list[_Pair]) -> tuple[pl.DataFrame, list[_Pair]]:
    """Keep the rows where each pair of variables differs, and give the pairs that have to wait for a later atom."""
    waiting = []
    for pair in pairs:
        first, second = map(_variable_column, pair)
        if first in rows and second in rows:
            rows = rows.filter(rows[first] != rows[second])
        else:
            waiting.append(pair)
    return rows, waiting


def _without_finished_variables(rows: pl.DataFrame, joined: Skeleton, needed: set[int], counted: int) -> pl.DataFrame:
    """Drop the variables that are no longer needed. The first `counted` terms are the referential's variables."""
    existentials = {term for atom in joined for term in atom[1:] if term < OPEN}
    finished_existentials = [_variable_column(term) for term in existentials - needed if _variable_column(term) in rows]
    finished_counted = [_variable_column(term) for term in range(counted) if term not in needed]
    finished = {*finished_existentials, *finished_counted}
    # Picking columns runs no query, as `drop` would, and there can be thousands of small joins.
    rows = rows[[name for name in rows.columns if name not in finished]]
    # The individual determines the referential's variables, so only an existential variable leaves equal rows behind.
    return _distinct_rows(rows) if finished_existentials else rows


def _distinct_rows(rows: pl.DataFrame) -> pl.DataFrame:
    """Drop repeated rows. Rows that fit in one number are sorted as numbers, which is far faster than hashing them."""
    if rows.height < _ROWS_WORTH_PACKING or rows.width > _MOST_PACKED_COLUMNS:
        return rows.unique()
    columns = [column.to_numpy().astype(np.int64) - OPEN for column in rows]  # from 0 up
    bounds = [int(column.max(initial=0)) + 1 for column in columns]
    if math.prod(bounds) > np.iinfo(np.intp).max:
        return rows.unique()
    keys = np.sort(np.ravel_multi_index(columns, bounds))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    distinct = [column + OPEN for column in np.unravel_index(keys, bounds)]
    return pl.DataFrame(distinct, rows.schema, orient="col")


def _variable_column(term: int) -> str:
    return f"variable {term}"


def _constant_column(atom: int, at: int) -> str:
    return f"constant {atom} {at}"
