"""Itemsets and rules at a given threshold.

Every rule has the fixed items, which are those that a side must have. So only the baskets that hold the fixed items are
searched, and only for the other, free items. A set of free items then stands for three itemsets: with all the fixed
items, with those of the antecedent, and with those of the consequent. Without fixed items, the three are the same.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

import xrm
from xrm.plugin import Codes, Ints, Lists, SpreadBaskets
from xrm.splitting import (
    Demands,
    ItemConstraints,
    Matrices,
    Sets,
    Sides,
    Splits,
    as_column,
    as_lists,
    extended,
    find_rules,
    index_of,
    with_sides,
)

from ..sets.levels import LevelSearch
from ..sets.ranking import Ranking
from ..sets.search import DepthFirstSearch
from ..thresholds import Attempt
from .options import ItemsetOptions

_NO_ITEMS = np.empty(0, np.uint32)


class FoundRules(NamedTuple):
    """Rules, with the sets of free items that the rules refer to by row."""

    splits: Splits
    counts: Ints
    """The count of each rule."""
    side_sets: Matrices
    sides: Sides
    own_rows: Ints | None
    """Where the search's sets stand among `side_sets`; or None if the two are the same."""


class Found(NamedTuple):
    """The result of a search."""

    sets: Sets
    rules: FoundRules | None
    """None if no rules were asked for."""

    @property
    def counts(self) -> Ints:
        """The count of each result: of each rule, or of each itemset if no rules were asked for."""
        return self.sets.counts if self.rules is None else self.rules.counts


class Finder:
    """Searches one collection of baskets, at as many thresholds as it takes to choose one."""

    def __init__(self, baskets: xrm.Baskets | SpreadBaskets, options: ItemsetOptions) -> None:
        self.baskets = baskets
        self.options = options
        self.constraints = ItemConstraints.of(options, baskets.items)
        ignored = self.constraints.fixed
        if options.target == "frequent":  # whether a set is closed depends on the useless items too
            ignored = np.concatenate([ignored, self.constraints.useless])
        self._are_fixed_related = False
        relatives = None
        if isinstance(baskets, xrm.Baskets) and baskets.hierarchy:
            relatives = baskets.hierarchy.relatives(baskets.items)
            of_fixed = _relatives_of(self.constraints.fixed, relatives)
            self._are_fixed_related = bool(np.isin(self.constraints.fixed, of_fixed).any())
            ignored = np.concatenate([ignored, of_fixed])
        self.search = _search_of(baskets, self.constraints.fixed, ignored, relatives)

    @cached_property
    def overall(self) -> Ranking:
        """All the items, ranked in all the baskets. A document numbers its atoms so."""
        if self.constraints.narrow_the_search:
            return _search_of(self.baskets, _NO_ITEMS, _NO_ITEMS).ranking
        return self.search.ranking

    @property
    def ceiling(self) -> int:
        """A count that no result exceeds. A result is no more frequent than any item that the result needs."""
        items_needed = 2 if self.options.rules else 1
        if len(self.overall.counts) < items_needed:
            return 0
        return min(int(self.overall.counts[items_needed - 1]), self.search.size)

    def attempt(self, min_count: int, budget: int, max_length: int | None = None) -> Attempt:
        """Try a threshold. Closed sets stand in for maximal sets, which do not only grow as the threshold falls."""
        target = "frequent" if self.options.target == "frequent" else "closed"
        found = self.find(min_count, budget, max_length, target)
        return Attempt(found.counts, len(found.sets) + len(found.counts))

    def find(
        self,
        min_count: int,
        limit: int,
        max_length: int | None = None,
        target: str | None = None,
        minconf: float | None = None,
    ) -> Found:
        """Search with the options, but for those given here. Raises TooMany past `limit` itemsets and rules."""
        target = target or self.options.target
        max_length = max_length or self.options.max_length
        most_free = None if max_length is None else max_length - len(self.constraints.fixed)
        is_contradictory = self.constraints.are_contradictory or self._are_fixed_related
        is_possible = not is_contradictory and (most_free is None or most_free >= 0)
        sets = Sets.none()
        if is_possible and most_free != 0:
            sets = self.search.run(min_count, most_free, target, limit)
        if target != "frequent":
            sets = sets.in_order()
        if not self.options.rules:
            return Found(sets, None)

        side_sets = sets.matrices
        own_rows = None
        if target != "frequent":
            items = self.search.ranking.frequent_items(min_count)
            side_sets, own_rows = with_sides(sets.matrices, items, self.constraints.most_moved, limit)
        sides = self._counted_sides(side_sets, sets.counts if own_rows is None else None)
        empty_set_count = self.search.size if is_possible and self._is_empty_set_a_result(min_count, target) else 0
        demands = self._demands(self.options.minconf if minconf is None else minconf)
        splits = find_rules(sets, empty_set_count, sides, demands, limit - len(sets))
        if self.constraints.has_choices:
            free_items = as_lists([*side_sets, np.empty((1, 0), np.uint32)]).renumbered(self.search.ranking.order)
            splits = splits.where(self.constraints.are_met(free_items, splits, with_fixed=False))
        counts = np.append(sets.counts, empty_set_count).take(splits.itemset)
        return Found(sets, FoundRules(splits, counts, side_sets, sides, own_rows))

    def _is_empty_set_a_result(self, min_count: int, target: str) -> bool:
        """Tell whether the fixed items alone are an itemset of the target's kind."""
        if self.search.size < min_count:
            return False
        if target == "frequent":
            return True
        spoiling_count = self.search.size if target == "closed" else min_count
        return self.search.ranking.frequent_items(spoiling_count) == 0

    def _demands(self, minconf: float) -> Demands:
        constraints = self.constraints
        return Demands(
            minconf=minconf,
            minlift=self.options.minlift or 0.0,
            size=len(self.baskets),
            fewest_staying=0 if len(constraints.in_antecedent) else 1,
            fewest_moved=0 if len(constraints.in_consequent) else 1,
            most_moved=constraints.most_moved,
            can_stay=constraints.can_stay[self.search.ranking.order],
            can_move=constraints.worth_moving[self.search.ranking.order],
        )

    def _counted_sides(self, side_sets: Matrices, searched_counts: Ints | None) -> Sides:
        """Count the sets as antecedents and as consequents. `searched_counts` are with all the fixed items."""
        constraints = self.constraints

        def counts_with(fixed: Codes, longest: int) -> Ints:
            if searched_counts is not None and len(fixed) == len(constraints.fixed):
                return np.append(searched_counts, self.search.size)
            return self._count_in_all_baskets(side_sets, fixed, longest)

        antecedent_counts = counts_with(constraints.in_antecedent, len(side_sets))
        consequent_counts = antecedent_counts
        if len(constraints.fixed):
            consequent_counts = counts_with(constraints.in_consequent, constraints.most_moved)
        return Sides(index_of(side_sets), antecedent_counts, consequent_counts)

    def _count_in_all_baskets(self, sets: Matrices, fixed: Codes, longest: int) -> Ints:
        """Count each set, and then the empty set, together with the fixed items. Sets longer than `longest` get 0."""
        items = self.search.ranking.order
        # Read backwards, each set starts as the set before does, which is the order that is counted soonest.
        asked = [extended(items.take(matrix), fixed)[:, ::-1] for matrix in sets[:longest]]
        if len(fixed):
            asked.append(fixed.reshape(1, -1))
        answers = self.baskets.count(as_column(asked)) if any(map(len, asked)) else np.empty(0, np.int64)
        counts = np.zeros(sum(map(len, sets)) + 1, np.int64)
        counted_sets = sum(map(len, sets[:longest]))
        counts[:counted_sets] = answers[:counted_sets]
        counts[-1] = answers[-1] if len(fixed) else len(self.baskets)
        return counts


def _relatives_of(items: Codes, relatives: Lists) -> Codes:
    """Give the items that stand above or below any of these items."""
    is_given = np.isin(np.arange(relatives.height), items)
    below = np.flatnonzero(relatives.holds_any(is_given)).astype(np.uint32)
    return np.concatenate([relatives.gather(items).cells, below])


def _search_of(
    baskets: xrm.Baskets | SpreadBaskets, required: Codes, ignored: Codes, relatives: Lists | None = None
) -> DepthFirstSearch | LevelSearch:
    if isinstance(baskets, xrm.Baskets):
        return DepthFirstSearch(Lists(baskets.starts, baskets.cells), len(baskets.items), required, ignored, relatives)
    return LevelSearch(baskets, required, ignored)
