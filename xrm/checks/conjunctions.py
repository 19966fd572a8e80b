"""Which queries and rules speak of the same conjunction, and which lie one atom apart.

A conjunction is known by the sum of a random 64-bit key for each of its atoms and one for its referential. Dropping an
atom is then a subtraction and a union an addition, so millions of them are compared as columns.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.lists import Mask, flattened, nested
from xrm.base.threads import blocks, parallel_map
from xrm.checks.scope import Rows, Scope
from xrm.figures.intervals import Bounds
from xrm.logic.formulas import Formula, Truth, free_variables
from xrm.logic.rewriting import conjuncts

Hashes: TypeAlias = NDArray[np.uint64]
_BLOCK = 2**13


class _HashIndex:
    """The first row that holds each hash. Hashes that lose their slot go to a smaller index of the same kind."""

    def __init__(self, hashes: Hashes, rows: Rows, missing: int, multiplier: int = 0x9E3779B97F4A7C15) -> None:
        """`hashes[missing]` is a spare cell, whose row stands for "not found"."""
        self.hashes, self.missing, self.multiplier = hashes, missing, np.uint64(multiplier)
        bits = len(rows).bit_length() + 2
        self.shift = np.uint64(64 - bits)
        self.table = np.full(2**bits, missing, dtype=np.int32)
        own = hashes[rows]
        slots = self._slots(own)
        self.table[slots[::-1]] = rows[::-1]
        winners = self.table.take(slots)
        crowded = np.flatnonzero(winners != rows)
        differs = hashes[winners[crowded]] != own[crowded]
        losers = rows[crowded[differs]]
        self.overflow = _HashIndex(hashes, losers, missing, (multiplier**2 + 2) % 2**64) if len(losers) else None
        self.has_repeats: bool = not differs.all() or bool(self.overflow and self.overflow.has_repeats)

    def _slots(self, hashes: Hashes) -> NDArray[np.int64]:
        slots = hashes * self.multiplier
        slots >>= self.shift
        return slots.view(np.int64)

    def find(self, hashes: Hashes) -> Rows:
        rows = self.table.take(self._slots(hashes)).astype(np.intp)
        others = np.flatnonzero(self.hashes.take(rows) != hashes)
        rows[others] = self.overflow.find(hashes[others]) if self.overflow and len(others) else self.missing
        return rows


class AtomSets:
    """Each query as a set of atom numbers. Equal atoms share a number, whatever their ids or the query's form."""

    def __init__(self, scope: Scope, comparable: Mask) -> None:
        lists, declared = scope.document.query_table["atoms"], scope.document.atoms
        numbers: dict[Formula, int] = {Truth(True): 0}
        renumbered = np.array([numbers.setdefault(each.atom, len(numbers)) for each in declared] + [0], dtype=np.uint32)
        cells, lengths = flattened(lists)
        atoms = cells.fill_null(len(declared)).to_numpy()
        self.comparable = comparable & lists.is_not_null().to_numpy()
        if atoms.max(initial=0) >= len(declared):
            self.comparable[np.repeat(np.arange(len(lengths)), lengths)[atoms >= len(declared)]] = False
        is_renumbered = len(numbers) <= len(declared) or bool(scope.full_form) or atoms.max(initial=0) >= len(declared)
        self.atoms: list[Formula] = [each.atom for each in declared]
        if is_renumbered or not _are_sorted(atoms, lengths):
            sets = nested(pl.Series(renumbered.take(atoms, mode="clip")), lengths)
            if scope.full_form:
                sets = sets.zip_with(lists.is_not_null(), self._full_form(scope, numbers, comparable))
            cells, lengths = flattened(sets.list.unique().list.filter(pl.element() != 0))
            atoms, self.atoms = cells.to_numpy(), list(numbers)
        self.cells, self.lengths = atoms, lengths
        self.starts = np.concatenate([[0], np.cumsum(lengths)])

    def _full_form(self, scope: Scope, numbers: dict[Formula, int], comparable: Mask) -> pl.Series:
        cells, lengths = list[int](), np.zeros(len(comparable), np.int64)
        individuals = [scope.individuals[referential] for referential in scope.query_referential.tolist()]
        for row, formula in scope.full_form.items():
            if (known := individuals[row]) is not None and (found := conjuncts(formula, known)):
                cells += [numbers.setdefault(atom, len(numbers)) for atom in found]
                lengths[row] = len(found)
        self.comparable |= comparable & (lengths > 0)
        return nested(pl.Series(cells, dtype=pl.UInt32), lengths)

    def cells_of(self, rows: slice) -> NDArray[np.intp]:
        return self.cells[self.starts[rows.start] : self.starts[rows.stop]].astype(np.intp)

    def fold(self, operation: np.ufunc, keys: Hashes) -> Hashes:
        """For each query, the keys of its atoms combined; and a spare cell."""

        def fold_block(rows: slice) -> Hashes:
            values = np.append(keys.take(self.cells_of(rows)), np.uint64(0))
            folded: Hashes = operation.reduceat(values, self.starts[rows] - self.starts[rows.start])
            folded[self.lengths[rows] == 0] = 0
            return folded

        return np.concatenate([*parallel_map(fold_block, blocks(len(self.lengths), _BLOCK)), np.zeros(1, np.uint64)])


def _are_sorted(cells: NDArray[np.uint32], lengths: NDArray[np.int64]) -> bool:
    """Whether each list rises strictly, which rules out a repeated atom."""
    rises = np.ones(len(cells) + 1, dtype=bool)
    np.greater(cells[1:], cells[:-1], out=rises[1:-1])
    rises[np.cumsum(lengths)] = True
    return bool(rises.all())


class Conjunctions:
    """Numbers the conjunctions. One that is listed has the row of its first query, and `none` stands for no query."""

    def __init__(self, scope: Scope, sets: AtomSets, seed: int) -> None:
        self._scope, self._sets = scope, sets
        self.none = len(sets.lengths)
        keys = np.random.PCG64(seed).random_raw(len(sets.atoms) + scope.nowhere + 1)
        self._atom_keys, self._referential_keys = np.split(keys, [len(sets.atoms)])
        self._hashes = sets.fold(np.add, self._atom_keys)
        self._hashes[:-1] += self._referential_keys[scope.query_referential]
        listed = np.flatnonzero(sets.comparable)
        self._index = _HashIndex(self._hashes, listed, self.none)
        self.of_query = np.arange(self.none + 1)
        if self._index.has_repeats:
            self.of_query[listed] = self._index.find(self._hashes[listed])
        self.of_rule = np.concatenate(
            list(parallel_map(self._listed_unions, blocks(len(scope.antecedent), 8 * _BLOCK)))
        )
        # Rules can also share a union that no query lists.
        unlisted = np.flatnonzero(self.of_rule == self.none)
        unions, is_union = self._unions(unlisted)
        distinct, numbers = np.unique(unions[is_union], return_inverse=True)
        self.of_rule[unlisted[is_union]] = self.none + 1 + numbers
        self.count = self.none + 1 + len(distinct)

    def _listed_unions(self, rules: slice) -> Rows:
        unions, is_union = self._unions(rules)
        return np.where(is_union, self._index.find(unions), self.none)

    def _unions(self, rules: Rows | slice) -> tuple[Hashes, Mask]:
        """The hash of each rule's two sides together, and whether the rule counts just that conjunction."""
        scope, sets = self._scope, self._sets
        left, right, referential = scope.antecedent[rules], scope.consequent[rules], scope.rule_referential[rules]
        if not len(left):
            return np.zeros(0, np.uint64), np.zeros(0, bool)
        comparable, atom_bits, existential_bits = self._summaries
        is_union = comparable[left] & comparable[right] & (referential != scope.nowhere)
        if existential_bits is not None:
            is_union &= (existential_bits[left] & existential_bits[right]) == 0
        unions = self._hashes[left] + self._hashes[right] - self._referential_keys[referential]
        overlapping = np.flatnonzero(is_union & ((atom_bits[left] & atom_bits[right]) != 0))
        if len(overlapping):
            ours, theirs = (self._members(side[overlapping]) for side in (left, right))
            rule, atom = np.divmod(np.intersect1d(ours, theirs, assume_unique=True), len(sets.atoms))
            np.subtract.at(unions, overlapping[rule], self._atom_keys[atom])
        return unions, is_union

    def _members(self, queries: Rows) -> NDArray[np.int64]:
        """Each (position in `queries`, atom) pair as one number."""
        lengths = self._sets.lengths[queries]
        cells = np.arange(lengths.sum()) + np.repeat(
            self._sets.starts[queries] - (np.cumsum(lengths) - lengths), lengths
        )
        positions = np.repeat(np.arange(len(queries), dtype=np.int64), lengths)
        members: NDArray[np.int64] = positions * len(self._sets.atoms) + self._sets.cells[cells]
        return members

    @cached_property
    def _summaries(self) -> tuple[Mask, Hashes, Hashes | None]:
        """Per query: whether it is comparable, a bit for each of its atoms, and a bit for each existential variable.

        Bits are shared past 64. For atoms that costs a closer look; for variables, a comparison that is left out.
        """
        scope, sets = self._scope, self._sets
        one = np.uint64(1)
        atom_bits = sets.fold(np.bitwise_or, one << (np.arange(len(sets.atoms), dtype=np.uint64) % np.uint64(64)))
        variables = [free_variables(atom) for atom in sets.atoms]
        names = sorted(set[str]().union(*variables))
        if all(each is not None and each.issuperset(names) for each in scope.individuals[:-1]):
            return np.append(sets.comparable, False), atom_bits, None
        bit = {name: 1 << number % 64 for number, name in enumerate(names)}

        def bits(of: Iterable[str]) -> int:
            return sum({bit[name] for name in of})

        used = sets.fold(np.bitwise_or, np.array([bits(each) for each in variables], dtype=np.uint64))
        outside = [bits(name for name in names if name not in (each or ())) for each in scope.individuals]
        used[:-1] &= np.array(outside, dtype=np.uint64)[scope.query_referential]
        return np.append(sets.comparable, False), atom_bits, used

    def above_a_subset(self, counts: Bounds) -> tuple[Rows, Rows]:
        """The pairs of listed conjunctions where the first has one atom more and yet the greater count."""
        sets = self._sets
        lows = np.where(sets.comparable, counts.low[: self.none], np.nan)

        def search(rows: slice) -> tuple[Rows, Rows]:
            lengths = sets.lengths[rows]
            probes = np.repeat(self._hashes[rows], lengths)
            probes -= self._atom_keys.take(sets.cells_of(rows))
            subsets = self._index.find(probes)
            cells = np.flatnonzero(counts.high.take(subsets) < np.repeat(lows[rows], lengths))
            return np.searchsorted(sets.starts, sets.starts[rows.start] + cells, side="right") - 1, subsets[cells]

        supersets, subsets = zip(*parallel_map(search, blocks(self.none, _BLOCK)), strict=True)
        return np.concatenate(supersets), np.concatenate(subsets)
