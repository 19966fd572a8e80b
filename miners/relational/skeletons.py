"""The parts of queries: atoms linked by existential variables.

A skeleton is a part without its constants. Each frequent one is joined once, and that join gives every frequent way to
fill in the constants. Skeletons with a redundant atom are kept, since constants can make the atom matter.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, permutations, product
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

import xrm
from xrm.plugin import conjunction, parallel_map, progress

from ..thresholds import TooMany
from .coding import OPEN, Atoms, Coding, variable
from .kernels import Background, Parts, fillings, sound_parts

Skeleton = tuple[tuple[int, ...], ...]
MAX_JOINED_ROWS = 50_000_000
MAX_SKELETONS = 50_000
MAX_WORDS = 2**28


class TooLarge(Exception):
    """A limit other than that on results was met. The message says which."""


class _Filled(NamedTuple):
    atoms: Atoms
    bits: NDArray[np.uint64]
    tried: int


class PartSearch:
    def __init__(self, coding: Coding, background: Background, max_atoms: int) -> None:
        self._coding, self._background, self._max_atoms = coding, background, max_atoms
        self._projection = cache(self._project)

    def run(self, min_count: int, limit: int) -> Parts:
        coding, found, seen = self._coding, list[_Filled](), set[Skeleton]()
        level: list[Skeleton] = [
            (self._atom(table, at, who),)
            for (table, at), kind in coding.kind_of.items()
            for who, anchor in enumerate(coding.anchors)
            if anchor == kind
        ]
        words, parts = (coding.size + 63) // 64, 0
        most = min(limit, MAX_WORDS // max(words, 1))

        def fill(skeleton: Skeleton) -> _Filled | None:
            return self._filled(skeleton, min_count, most)

        for skeleton in level[:1]:  # compiled here, and not in two threads at once
            self._filled(skeleton, 1, 0, is_trial=True)
        with progress("Joining") as advance:
            while level:
                fresh = {
                    form: each for each in level if self._is_allowed(each) and (form := _canonical(each)) not in seen
                }
                seen |= fresh.keys()
                if len(seen) > MAX_SKELETONS:
                    raise TooLarge(f"the tables can be joined in over {MAX_SKELETONS:,} ways")
                level = []
                for skeleton, filled in zip(fresh.values(), parallel_map(fill, fresh.values()), strict=True):
                    advance(1)
                    if filled is not None:
                        found.append(filled)
                        level += self._refined(skeleton)
                        if filled.tried > most or (parts := parts + len(filled.atoms)) > most:
                            raise (
                                TooMany if most == limit else TooLarge(f"over {most:,} queries would not fit in memory")
                            )
        atoms = np.concatenate(
            [np.empty((0, self._max_atoms, coding.width), np.int32), *(each.atoms for each in found)]
        )
        bits = np.concatenate([np.empty((0, words), np.uint64), *(each.bits for each in found)])
        sizes = (atoms[:, :, 0] >= 0).sum(axis=1)
        order = np.argsort(sizes, kind="stable")
        return Parts(atoms[order], sizes[order], bits[order])

    def _atom(self, table: int, at: int, term: int) -> tuple[int, ...]:
        return (table, *(term if column == at else OPEN for column in range(1, self._coding.width)))

    def _is_allowed(self, skeleton: Skeleton) -> bool:
        """Two atoms that agree on a key are one row, and so one atom says the same."""
        return not any(
            first[0] == second[0]
            and any(first[at] == second[at] != OPEN for at in np.flatnonzero(self._coding.is_key[first[0]]))
            for first, second in combinations(skeleton, 2)
        )

    def _joins_whole_keys(self, skeleton: Skeleton) -> bool:
        """A variable in a later column of a composite key has one and the same beside it in the first."""
        coding, beside = self._coding, dict[int, int]()
        for atom, ((table, at), first) in product(skeleton, coding.scope_of.items()):
            if atom[0] == table and atom[at] != OPEN:
                is_counted = atom[at] >= 0 and coding.kind_of[table, first] in coding.anchors
                if is_counted and atom[first] < 0:
                    return False
                if atom[at] < 0 and (atom[first] == OPEN or beside.setdefault(atom[at], atom[first]) != atom[first]):
                    return False
        return True

    def _refined(self, skeleton: Skeleton) -> Iterator[Skeleton]:
        """With one more column tied to a variable, be it in a new atom."""
        kind_of = self._coding.kind_of
        cells = [
            (n, at, kind_of[atom[0], at])
            for n, atom in enumerate(skeleton)
            for at in range(1, len(atom))
            if (atom[0], at) in kind_of
        ]
        free = [(n, at, kind) for n, at, kind in cells if skeleton[n][at] == OPEN]
        existing = dict.fromkeys((skeleton[n][at], kind) for n, at, kind in cells if skeleton[n][at] < OPEN)
        fresh = variable(len(existing))

        def tied(term: int, *places: tuple[int, int]) -> Skeleton:
            return tuple(
                (atom[0], *(term if (n, at) in places else atom[at] for at in range(1, len(atom))))
                for n, atom in enumerate(skeleton)
            )

        for (n, at, kind), (term, own) in product(free, [*existing, *enumerate(self._coding.anchors)]):
            if kind == own:
                yield tied(term, (n, at))
        for first, second in combinations(free, 2):
            if first[2] == second[2]:
                yield tied(fresh, first[:2], second[:2])
        hooks = [(skeleton, term, kind) for term, kind in existing] + [
            (tied(fresh, (n, at)), fresh, kind) for n, at, kind in free
        ]
        for (start, term, kind), ((table, at), own) in product(
            hooks if len(skeleton) < self._max_atoms else (), kind_of.items()
        ):
            if kind == own:
                yield (*start, self._atom(table, at, term))

    def _project(self, atom: tuple[int, ...]) -> pl.DataFrame:
        """The distinct rows of an atom: a column for each variable, and one for each place that may take a constant."""
        coding, columns, tests = self._coding, dict[str, pl.Series](), [pl.lit(True)]
        for at, term in enumerate(atom[1:], 1):
            if term != OPEN:
                tests.append(
                    pl.lit(columns.setdefault(str(term), coding.rows[atom[0], at])) == coding.rows[atom[0], at]
                )
            elif (atom[0], at) in coding.constants:
                columns[f"c{at}"] = coding.rows[atom[0], at].fill_null(OPEN)
        return pl.DataFrame(columns).filter(tests).unique()

    def _joined(self, skeleton: Skeleton, min_count: int) -> pl.DataFrame | None:
        rows = self._coding.individuals
        for n, atom in enumerate(skeleton):
            own = self._projection(atom)
            own = own.rename({name: f"{n}{name}" for name in own.columns if name[0] == "c"})
            shared = [name for name in own.columns if name in rows]
            if rows.height * own.height > MAX_JOINED_ROWS:
                left, right = (each.group_by(shared).len() for each in (rows, own))
                if (
                    left.join(right, shared).select((pl.col("len").cast(pl.Int64) * pl.col("len_right")).sum()).item()
                    > MAX_JOINED_ROWS
                ):
                    atoms = xrm.format_formula(conjunction(map(self._coding.decoded, skeleton)))
                    raise TooLarge(f"joining {atoms} gives over {MAX_JOINED_ROWS:,} rows")
            rows = rows.join(own, shared)
            if rows.height < min_count:
                return None
            later = {str(term) for each in skeleton[n + 1 :] for term in each[1:]}
            if done := [name for name in rows.columns if name != "who" and "c" not in name and name not in later]:
                rows = rows.drop(done).unique() if any(name[0] == "-" for name in done) else rows.drop(done)
        return rows.sort("who")

    def _filled(self, skeleton: Skeleton, min_count: int, most: int, *, is_trial: bool = False) -> _Filled | None:
        rows = self._joined(skeleton, 0 if is_trial else min_count)
        if rows is None or (rows["who"].n_unique() < min_count and not is_trial):
            return None
        names = [name for name in rows.columns if "c" in name]
        is_whole = self._joins_whole_keys(skeleton)  # or else it is only a step on the way to one that does
        columns = [np.unique(np.append(OPEN, rows[name].to_numpy()), return_inverse=True) for name in names]
        cells = np.array([codes[1:] for _, codes in columns], np.int32).reshape(len(names), rows.height)
        chosen, bits = fillings(rows["who"].to_numpy().astype(np.int32), cells, self._coding.size, min_count, most)
        atoms = np.full((len(chosen), self._max_atoms, self._coding.width), OPEN, np.int32)
        atoms[:, : len(skeleton)] = skeleton
        for number, (name, (values, _)) in enumerate(zip(names, columns, strict=True)):
            atoms[:, int(name.partition("c")[0]), int(name.partition("c")[2])] = values[chosen[:, number]]
        # Where a skeleton is symmetric, each query has several fillings; the greatest stands for them.
        is_kept, constants = (
            sound_parts(atoms, self._background) & is_whole,
            np.maximum(atoms[:, : len(skeleton)], OPEN),
        )
        for order in _symmetries(skeleton):
            differences = (constants - constants[:, order]).reshape(len(atoms), -1)
            is_kept &= differences[np.arange(len(atoms)), (differences != 0).argmax(axis=1)] >= 0
        return _Filled(atoms[is_kept], bits[is_kept], len(chosen))


def _renumbered(skeleton: Skeleton, order: tuple[int, ...]) -> Skeleton:
    numbers: dict[int, int] = {}
    return tuple(
        tuple([numbers.setdefault(term, variable(len(numbers))) if term < OPEN else term for term in skeleton[n]])
        for n in order
    )


def _orders(skeleton: Skeleton) -> Iterator[tuple[int, ...]]:
    """The orders that sort the atoms, their existential variables apart."""
    alike: dict[tuple[int, ...], list[int]] = {}
    for n, atom in enumerate(skeleton):
        alike.setdefault(tuple([max(term, OPEN - 1) for term in atom]), []).append(n)
    return (sum(choice, ()) for choice in product(*(permutations(alike[key]) for key in sorted(alike))))


def _canonical(skeleton: Skeleton) -> Skeleton:
    return min(_renumbered(skeleton, order) for order in _orders(skeleton))


def _symmetries(skeleton: Skeleton) -> Iterator[list[int]]:
    first, *others = _orders(skeleton)
    for order in others:
        if _renumbered(skeleton, order) == _renumbered(skeleton, first):
            yield [order[first.index(n)] for n in range(len(skeleton))]
