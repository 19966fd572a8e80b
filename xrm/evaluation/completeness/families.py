"""The itemsets of the data that a claim speaks of: its results, or the unions of the sides of its rules."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xrm.base.lists import Ints, Lists, Mask, Rows
from xrm.evaluation.completeness.border import Border
from xrm.evaluation.completeness.budget import Budget
from xrm.evaluation.completeness.counters import Counter, LocalCounter
from xrm.evaluation.completeness.listed import Listed
from xrm.evaluation.completeness.search import propose
from xrm.evaluation.completeness.tables import ABSENT, Counted, SetTable, lists_of, matrix_of, with_items
from xrm.model.completeness import Bounds, Completeness, Target

_SIFTED_AT_ONCE = 2**18  # sifting projects the data anew, so small batches of proposals are put together first


@dataclass(frozen=True)
class SearchSpace:
    """Where a claim's itemsets are sought. The scope may hold more sets than the claim does, but never fewer."""

    target: Target
    least: int
    max_length: int
    required: frozenset[str]
    """The items that every set has."""
    excluded: frozenset[str]
    """The items that no set has."""
    supersets: Bounds
    """A superset keeps a set from being closed or maximal only if its length and `lacks` are within these bounds."""

    @classmethod
    def of(cls, claim: Completeness, size: int, items: int) -> "SearchSpace":
        """Draw the narrowest scope that the bounds plainly allow, for data with this many baskets and items."""
        least = max(claim.itemset.least_count(size), 1)
        max_length = claim.itemset.max_length or items
        required = needed_items(claim.itemset)
        excluded = frozenset(claim.itemset.lacks)
        if claim.rules is not None:
            antecedent = claim.rules.antecedent
            consequent = claim.rules.consequent
            required |= needed_items(antecedent) | needed_items(consequent)
            excluded |= frozenset(antecedent.lacks) & frozenset(consequent.lacks)
            if len(needed_items(consequent)) == consequent.max_length:  # every other item is in the antecedent
                excluded |= frozenset(antecedent.lacks) - needed_items(consequent)
            if antecedent.max_length is not None and consequent.max_length is not None:
                max_length = min(max_length, antecedent.max_length + consequent.max_length)
            if claim.target != "maximal":  # which sets are maximal depends on the threshold
                least = max(least, int(antecedent.least_count(size) * claim.rules.minconf))
        supersets = Bounds()
        if claim.among == "bounded":
            supersets = Bounds(max_length=claim.itemset.max_length, lacks=claim.itemset.lacks)
        return cls(claim.target, least, min(max_length, items), required, excluded, supersets)


def needed_items(bounds: Bounds) -> frozenset[str]:
    """Give the items that every set within the bounds has."""
    return frozenset(group[0] for group in bounds.has if len(set(group)) == 1)


class Family:
    """The sets of a scope. Only the baskets with the required items are searched, and only for the other items."""

    def __init__(self, scope: SearchSpace, listed: Listed, budget: Budget) -> None:
        self._scope = scope
        self._listed = listed
        self._budget = budget
        self._is_required = listed.baskets.mask_of(scope.required)
        self._required: list[int] = np.flatnonzero(self._is_required).tolist()
        self._room = scope.max_length - len(self._required)

    def batches(self) -> Iterator[Counted]:
        """Give every set once, with its count. Raises PastLimit."""
        scope = self._scope
        is_possible = len(self._required) == len(scope.required) and not scope.required & scope.excluded
        if not is_possible or self._room < 0 or self._counter.size < scope.least:
            return
        if scope.target == "frequent":
            yield from self._frequent_sets()
            return
        no_superset_counts = scope.supersets.max_length
        for proposals in _gathered(self._proposals()):
            yield self._sifted(proposals.where(proposals.sets.lengths != no_superset_counts))
        if no_superset_counts == scope.max_length:
            for batch in self._frequent_sets():
                yield batch.where(batch.sets.lengths == no_superset_counts)

    @cached_property
    def _counter(self) -> Counter:
        all_baskets = self._listed.baskets.counter
        return all_baskets.holding(self._required) if self._required else all_baskets

    @cached_property
    def _free_items(self) -> Rows:
        is_excluded = self._listed.baskets.mask_of(self._scope.excluded)
        return np.flatnonzero((self._counter.item_counts >= self._scope.least) & ~is_excluded & ~self._is_required)

    def _required_alone(self) -> Iterator[Counted]:
        if self._required:
            yield Counted(lists_of(np.array([self._required], np.uint32)), np.array([self._counter.size]))

    def _with_required(self, batches: Iterator[Counted]) -> Iterator[Counted]:
        for sets, counts in batches:
            yield Counted(with_items(sets, self._required), counts)

    def _known_counts(self, sets: Lists) -> Ints:
        return self._listed.known_counts.counts_of(with_items(sets, self._required))

    def _frequent_sets(self) -> Iterator[Counted]:
        yield from self._required_alone()
        if self._room:
            border = Border(self._counter, self._free_items, self._scope.least, self._known_counts, self._budget)
            yield from self._with_required(border.frequent_sets(self._room))

    def _proposals(self) -> Iterator[Counted]:
        """Give sets among which are all that meet the target."""
        if not isinstance(self._counter, LocalCounter):  # a cluster can only count lists of sets
            yield from self._not_plainly_extended(Counted.concat(list(self._frequent_sets())))
            return
        yield from self._required_alone()
        if self._room:
            is_maximal = self._scope.target == "maximal"
            yield from self._with_required(
                propose(self._counter, self._free_items, self._scope.least, self._room, self._budget, is_maximal)
            )

    def _not_plainly_extended(self, frequent: Counted) -> Iterator[Counted]:
        """Drop the sets that another of these frequent sets keeps from meeting the target."""
        table = SetTable(frequent.sets)
        is_extended = np.zeros(len(frequent.counts), np.bool_)
        lengths = frequent.sets.lengths
        for length in np.unique(lengths).tolist():
            supersets = frequent.where(lengths == length)
            matrix = matrix_of(supersets.sets, length)
            for left_out in range(length):
                rows = table.find(lists_of(np.delete(matrix, left_out, axis=1)))
                extends: Mask = rows != ABSENT
                if self._scope.target == "closed":
                    extends &= frequent.counts[rows] == supersets.counts
                is_extended[rows[extends]] = True
        yield frequent.where(~is_extended)

    @cached_property
    def _judge(self) -> Counter:
        baskets = self._listed.baskets
        hidden = self._scope.supersets.lacks
        return baskets.counter.blind_to(baskets.mask_of(hidden)) if hidden else baskets.counter

    def _sifted(self, proposals: Counted) -> Counted:
        """Keep the sets that meet the target, by its definition: no further item keeps enough of the baskets."""
        floors = proposals.counts
        if self._scope.target == "maximal":
            floors = np.full(len(floors), self._scope.least)
        return proposals.where(self._judge.best_extensions(proposals, floors).counts == 0)


def _gathered(batches: Iterator[Counted]) -> Iterator[Counted]:
    """Put small batches together."""
    waiting: list[Counted] = []
    for batch in batches:
        waiting.append(batch)
        if sum(len(each.counts) for each in waiting) >= _SIFTED_AT_ONCE:
            yield Counted.concat(waiting)
            waiting = []
    yield Counted.concat(waiting)
