"""Which queries and rules speak of the same conjunction, and which lie one atom apart.

A conjunction is known by the sum of a random 64-bit key for each of its atoms and one for its referential. Dropping an
atom is then a subtraction and a union an addition, so millions of them are compared as columns.
"""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from xrm.base.lists import Codes, Lists, Mask, Rows
from xrm.base.threads import blocks, parallel_map
from xrm.checks.atom_sets import QUERIES_AT_ONCE, AtomSets
from xrm.checks.hash_index import Hashes, HashIndex
from xrm.checks.scope import Scope
from xrm.logic.formulas import free_variables

_RULES_AT_ONCE = 2**16  # so that a block's temporary arrays stay in the processor's cache
_WORD_BITS = 64


class Conjunctions:
    """Numbers the conjunctions. A listed one has the row of its first query, and later numbers are unlisted unions.

    Attributes:
        none: The number that stands for no conjunction. It equals the number of queries.
        count: How many numbers there are.
        of_query: The number of each query, and then `none`.
        repeats: The queries whose conjunction an earlier query lists.
        of_rule: The number of the conjunction that each rule counts: the union of its sides.
    """

    def __init__(self, scope: Scope, sets: AtomSets, seed: int) -> None:
        self._scope = scope
        self.sets = sets
        self.none = sets.lists.height
        keys = np.random.PCG64(seed).random_raw(len(sets.atoms) + scope.nowhere + 1)
        self._atom_keys, self._referential_keys = np.split(keys, [len(sets.atoms)])
        self._hashes = sets.sums(self._atom_keys)
        self._hashes[:-1] += self._referential_keys.take(scope.query_referential)
        self._is_comparable = np.append(sets.is_comparable, False)

        self._index = HashIndex(self._hashes[:-1], sets.is_comparable)
        self.of_query = np.arange(self.none + 1)
        self.repeats: Rows = np.empty(0, np.intp)
        if self._index.has_repeats:
            comparable = np.flatnonzero(sets.is_comparable)
            self.of_query[comparable] = self._index.find(self._hashes[comparable])
            self.repeats = comparable[self.of_query[comparable] != comparable]

        self.of_rule = np.empty(len(scope.antecedent), np.intp)
        list(parallel_map(self._number_listed_unions, blocks(len(self.of_rule), _RULES_AT_ONCE)))
        self.count = self.none + 1 + self._number_unlisted_unions()

    def _number_listed_unions(self, rules: slice) -> None:
        unions, is_union = self._unions(rules)
        self.of_rule[rules] = np.where(is_union, self._index.find(unions), self.none)

    def _number_unlisted_unions(self) -> int:
        """Give a number to each union that no query lists, since rules can share one. Returns how many there are."""
        unlisted = np.flatnonzero(self.of_rule == self.none)
        if not len(unlisted):
            return 0
        unions, is_union = self._unions(unlisted)
        distinct, numbers = np.unique(unions[is_union], return_inverse=True)
        self.of_rule[unlisted[is_union]] = self.none + 1 + numbers
        return len(distinct)

    def _unions(self, rules: Rows | slice) -> tuple[Hashes, Mask]:
        """Give the hash of each rule's two sides together, and tell whether the rule counts just that conjunction."""
        left = self._scope.antecedent[rules]
        right = self._scope.consequent[rules]
        referential = self._scope.rule_referential[rules]
        if not len(left):
            return np.zeros(0, np.uint64), np.zeros(0, np.bool_)
        is_union = self._is_comparable[left] & self._is_comparable[right] & (referential != self._scope.nowhere)
        if self._existential_bits is not None:
            # A `y` on one side is not the `y` on the other, though it would be in the union.
            is_union &= (self._existential_bits[left] & self._existential_bits[right]) == 0

        unions = self._hashes[left] + self._hashes[right] - self._referential_keys[referential]
        may_overlap = np.flatnonzero(is_union & ((self._atom_bits[left] & self._atom_bits[right]) != 0))
        if len(may_overlap):
            positions, atoms = self._shared_atoms(left[may_overlap], right[may_overlap])
            np.subtract.at(unions, may_overlap[positions], self._atom_keys[atoms])
        return unions, is_union

    def _shared_atoms(self, left: Rows, right: Rows) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Find each atom that the queries `left[n]` and `right[n]` both have, as an array of n and one of atoms."""
        atom_count = len(self.sets.atoms)

        def pairs(queries: Rows) -> NDArray[np.int64]:
            sets = self.sets.lists.gather(queries)
            return sets.owners * atom_count + sets.cells

        return np.divmod(np.intersect1d(pairs(left), pairs(right), assume_unique=True), atom_count)

    @cached_property
    def _atom_bits(self) -> Hashes:
        """For each query, a bit for each of its atoms. Bits are shared past 64, which only costs a closer look."""
        bit_numbers = np.arange(len(self.sets.atoms), dtype=np.uint64) % np.uint64(_WORD_BITS)
        return self.sets.bits(np.uint64(1) << bit_numbers)

    @cached_property
    def _existential_bits(self) -> Hashes | None:
        """For each query, a bit for each of its existential variables; or None if no query has one.

        Bits are shared past 64, which only leaves out a comparison.
        """
        scope = self._scope
        variables_of_atoms = [free_variables(atom) for atom in self.sets.atoms]
        names = set[str]().union(*variables_of_atoms)
        if all(each is not None and each >= names for each in scope.individuals[:-1]):
            return None
        bit_of = {name: 1 << (number % _WORD_BITS) for number, name in enumerate(sorted(names))}

        def bits_of(groups: Iterable[Iterable[str]]) -> Hashes:
            return np.array([sum({bit_of[name] for name in group}) for group in groups], np.uint64)

        used = self.sets.bits(bits_of(variables_of_atoms))
        existential = bits_of(names.difference(individuals or ()) for individuals in scope.individuals)
        used[:-1] &= existential[scope.query_referential]
        return used

    @cached_property
    def subsets(self) -> Lists:
        """For each atom of each query, the first query that has just the query's other atoms; or `none`."""
        starts = self.sets.lists.starts
        found = np.empty(starts[-1], np.uint32)

        def search(rows: slice) -> None:
            sets = self.sets.lists.block(rows)
            hashes = np.repeat(self._hashes[rows], sets.lengths)
            hashes -= self._atom_keys.take(sets.cells)
            found[starts[rows.start] : starts[rows.stop]] = self._index.find(hashes)

        list(parallel_map(search, blocks(self.none, QUERIES_AT_ONCE)))
        return Lists(starts, found)

    def with_atoms(self, queries: Rows, atoms: Codes, referentials: np.ndarray) -> Rows:
        """Find the first query that has the atoms of `queries[n]` and also `atoms[n]`. `none` has no atoms."""
        are_single_atoms = len(atoms) > len(self._atom_keys) and (queries == self.none).all()
        if are_single_atoms and (referentials == referentials[0]).all():  # then each atom is looked up once
            return self._index.find(self._referential_keys[referentials[0]] + self._atom_keys).take(atoms)
        hashes = np.where(queries == self.none, self._referential_keys[referentials], self._hashes[queries])
        return self._index.find(hashes + self._atom_keys[atoms])
