"""Every rule within a claim's bounds that some itemsets give.

An item that moves from the antecedent to the consequent never raises the confidence. So consequents grow one item at a
time, and only from the splits that are confident.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xrm.base.lists import Codes, Ints, Lists, Mask, Rows
from xrm.base.threads import blocks
from xrm.evaluation.completeness.budget import Budget
from xrm.evaluation.completeness.families import needed_items
from xrm.evaluation.completeness.listed import RankedBaskets
from xrm.evaluation.completeness.tables import ABSENT, Counted, KnownCounts, matrix_of
from xrm.model.bounding import Items
from xrm.model.completeness import Bounds, RuleBounds
from xrm.model.tables import ratios

_CELLS_AT_ONCE = 2**21  # of the splits that are tried together


class Rules(NamedTuple):
    """Rules, as `RankedBaskets.rules_as_sets` spells them."""

    sets: Lists
    counts: NDArray[np.int64]
    """A row for each rule, with the counts of the rule, of its antecedent and of its consequent."""


class _Splits(NamedTuple):
    """Ways to split itemsets of one length. Each field has a row for each way."""

    items: Codes
    counts: Ints
    is_moved: Mask
    """Whether each of the items is in the consequent."""
    can_move: Mask
    """Whether a longer consequent may add each of the items."""

    def take(self, rows: Rows) -> "_Splits":
        # On a matrix, `take` is several times as fast as indexing.
        return _Splits._make(field.take(rows, axis=0) for field in self)

    def cut(self, rows_at_once: int) -> list["_Splits"]:
        return [_Splits._make(field[block] for field in self) for block in blocks(len(self.counts), rows_at_once)]

    def side(self, is_in_side: Mask) -> Lists:
        return Lists.from_lengths(np.count_nonzero(is_in_side, axis=1), self.items[is_in_side])

    def grown(self) -> "_Splits":
        """Move one more item in every possible way. Items move from left to right, so no split is met twice."""
        rows, columns = np.nonzero(self.can_move)
        grown = self.take(rows)
        grown.is_moved[np.arange(len(rows)), columns] = True
        is_further_right = np.arange(self.items.shape[1]) > columns[:, np.newaxis]
        return grown._replace(can_move=grown.can_move & is_further_right)


class Splitter:
    """Splits itemsets into rules. A side is counted in the data unless its count is known."""

    def __init__(self, bounds: RuleBounds, baskets: RankedBaskets, known: KnownCounts, budget: Budget) -> None:
        self._bounds = bounds
        self._baskets = baskets
        self._items = Items(baskets.names)
        self._known = known
        self._budget = budget
        self._must_move = baskets.mask_of({*bounds.antecedent.lacks, *needed_items(bounds.consequent)})
        self._must_stay = baskets.mask_of({*bounds.consequent.lacks, *needed_items(bounds.antecedent)})

    def rules_of(self, itemsets: Counted) -> Iterator[Rules]:
        """Give each rule once, in batches. Raises PastLimit."""
        lengths = itemsets.sets.lengths
        for length in np.unique(lengths).tolist():
            sets, counts = itemsets.where(lengths == length)
            items = matrix_of(sets, length)
            is_moved = self._must_move[items]
            must_stay = self._must_stay[items]
            first = _Splits(items, counts, is_moved, ~is_moved & ~must_stay)
            yield from self._rules_from(first.take(np.flatnonzero(~(is_moved & must_stay).any(axis=1))))

    def _rules_from(self, first: _Splits) -> Iterator[Rules]:
        length = first.items.shape[1]
        most_moved = min(self._bounds.consequent.max_length or length, length - self._bounds.antecedent.min_length)
        rows_at_once = max(_CELLS_AT_ONCE // length**2, 1)  # growing multiplies the rows by up to the length
        pending = first.cut(rows_at_once)
        while pending:
            splits = pending.pop()
            moved = np.count_nonzero(splits.is_moved, axis=1)
            splits = splits.take(np.flatnonzero(moved <= most_moved))
            self._budget.try_candidates(len(splits.counts))
            antecedent_counts = self._count(splits.side(~splits.is_moved))
            confident_rows = np.flatnonzero(splits.counts / antecedent_counts >= self._bounds.minconf)
            confident = splits.take(confident_rows)
            moved = np.count_nonzero(confident.is_moved, axis=1)
            rule_rows = np.flatnonzero(moved > 0)
            yield self._within_bounds(confident.take(rule_rows), antecedent_counts[confident_rows[rule_rows]])
            grown = confident.take(np.flatnonzero(moved < most_moved)).grown()
            if len(grown.counts):
                pending += grown.cut(rows_at_once)

    def _within_bounds(self, splits: _Splits, antecedent_counts: Ints) -> Rules:
        """Hold confident splits to the other bounds."""
        antecedents = Counted(splits.side(~splits.is_moved), antecedent_counts)
        consequent_sets = splits.side(splits.is_moved)
        consequents = Counted(consequent_sets, self._count(consequent_sets))
        lifts = ratios(splits.counts, antecedents.counts, consequents.counts, self._baskets.counter.size)["lift"]
        is_claimed = lifts >= self._bounds.minlift
        is_claimed &= self._fit(self._bounds.antecedent, antecedents) & self._fit(self._bounds.consequent, consequents)
        sets = self._baskets.rules_as_sets(antecedents.where(is_claimed).sets, consequents.where(is_claimed).sets)
        return Rules(sets, np.column_stack([splits.counts, antecedents.counts, consequents.counts])[is_claimed])

    def _fit(self, bounds: Bounds, sides: Counted) -> Mask:
        is_frequent = sides.counts >= bounds.least_count(self._baskets.counter.size)
        return is_frequent & self._items.fit(bounds, sides.sets, may_be_empty=True)

    def _count(self, sets: Lists) -> Ints:
        counter = self._baskets.counter
        counts = self._known.counts_of(sets)
        counts[sets.lengths == 0] = counter.size
        rows = np.flatnonzero(counts == ABSENT)
        if len(rows):
            unknown = sets.gather(rows)
            distinct, position_of = np.unique(unknown.first_equal(), return_inverse=True)
            counts[rows] = counter.count(unknown.gather(distinct))[position_of]
        return counts
