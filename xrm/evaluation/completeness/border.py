"""All frequent sets, from the sets that a document has and a count of their negative border.

The negative border is the sets that the document lacks, although all their subsets are frequent. If any frequent set
is absent, then so is a smallest one, and that set is on the border. So a border without a frequent set proves the
document complete. A frequent set that is found there joins the others, and the border moves out past that set.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from xrm.base.lists import Codes, Ints, Lists, Rows, starts_of
from xrm.evaluation.completeness.budget import Budget
from xrm.evaluation.completeness.counters import Counter
from xrm.evaluation.completeness.tables import ABSENT, Counted, SetTable, lists_of

_CELLS_AT_ONCE = 2**22  # 16 MB of candidates


@dataclass(frozen=True)
class Border:
    """Goes through the frequent sets of some items, from the shortest up."""

    counter: Counter
    items: Rows
    """The frequent items that may be used, in ascending order."""
    least: int
    known_counts: Callable[[Lists], Ints]
    """Gives the true count of each set that the document has, and ABSENT for any other set."""
    budget: Budget

    def frequent_sets(self, max_length: int) -> Iterator[Counted]:
        """Give every frequent set up to this length. The sets of one batch have one length."""
        level = self.items.astype(np.uint32).reshape(-1, 1)
        self.budget.hold_sets(len(level))
        yield Counted(lists_of(level), self.counter.item_counts[self.items])
        while len(level) > 1 and level.shape[1] < max_length:
            tallies_pairs = level.shape[1] == 1 and self.counter.tallies_pairs(self.items)
            batches = self._tallied_pairs() if tallies_pairs else self._next_level(level)
            matrices = [np.empty((0, level.shape[1] + 1), np.uint32)]
            for matrix, counts in batches:
                yield Counted(lists_of(matrix), counts)
                self.budget.hold_sets(len(matrix))
                matrices.append(matrix)
            level = np.concatenate(matrices)
            if tallies_pairs:
                level = level[np.lexsort((level[:, 1], level[:, 0]))]

    def _tallied_pairs(self) -> Iterator[tuple[Codes, Ints]]:
        """Find the frequent pairs without a list of candidates, which would have nearly every pair of items."""
        for matrix, counts in self.counter.frequent_pairs(self.items, self.least, self.budget.sets_left):
            is_usable = np.isin(matrix[:, 1], self.items)
            yield matrix[is_usable], counts[is_usable]

    def _next_level(self, level: Codes) -> Iterator[tuple[Codes, Ints]]:
        """Find the frequent sets with one more item. Both levels are in lexicographic order."""
        subsets = SetTable(lists_of(level))
        for candidates in _joined(level):
            self.budget.try_candidates(len(candidates))
            counts = self.known_counts(lists_of(candidates))
            on_border = _with_all_subsets(candidates, np.flatnonzero(counts == ABSENT), subsets)
            if len(on_border):
                counts[on_border] = self.counter.count(lists_of(candidates[on_border]))
            is_frequent = counts >= self.least
            yield candidates[is_frequent], counts[is_frequent]


def _joined(level: Codes) -> Iterator[Codes]:
    """Give, in batches, the union of every two sets that differ only in their last items."""
    rows = np.arange(len(level))
    ends_a_run = np.append((level[1:, :-1] != level[:-1, :-1]).any(axis=1), True)
    last_rows = np.flatnonzero(ends_a_run)
    partners = last_rows[np.searchsorted(last_rows, rows)] - rows  # the later rows of the same run
    unions_before = starts_of(partners)
    unions_at_once = _CELLS_AT_ONCE // (level.shape[1] + 1)
    cuts = np.searchsorted(unions_before, np.arange(unions_at_once, unions_before[-1], unions_at_once))
    for batch in np.split(rows, cuts):
        left = np.repeat(batch, partners[batch])
        if len(left):
            partner_number = np.arange(len(left)) + unions_before[batch[0]] - unions_before[left]
            yield np.column_stack([level.take(left, axis=0), level[:, -1][left + 1 + partner_number]])


def _with_all_subsets(candidates: Codes, rows: Rows, subsets: SetTable) -> Rows:
    """Keep the rows whose every subset is in the table. A candidate was made of the subsets without its last items."""
    for left_out in range(candidates.shape[1] - 2):
        smaller = np.delete(candidates.take(rows, axis=0), left_out, axis=1)
        rows = rows[subsets.find(lists_of(smaller)) != ABSENT]
    return rows
