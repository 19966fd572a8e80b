"""The search for baskets that are spread over a cluster: level by level, as Apriori does, with the workers counting.

Counts add up over any partition of the baskets, so skew changes nothing. Sets come in the depth-first search's order.
"""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from xrm.plugin import Codes, Ints, Mask, SpreadBaskets, starts_of
from xrm.splitting import Sets, as_column, extended

from ..thresholds import TooMany
from .ranking import Ranking

_CANDIDATES_AT_ONCE = 2**21


class _Level(NamedTuple):
    """Frequent sets of one length."""

    sets: Codes
    subsets: Ints
    """Column i has the row, in the level below, of the set without its item i."""
    counts: Ints


class LevelSearch:
    """Does what `DepthFirstSearch` does, with the same arguments and attributes, for baskets on a cluster."""

    def __init__(self, baskets: SpreadBaskets, required: Codes, ignored: Codes) -> None:
        self._baskets = baskets
        self._required = required
        self.size = len(baskets)
        counts = baskets.item_counts.copy()
        if len(required):
            single_items = np.arange(len(counts), dtype=np.uint32).reshape(-1, 1)
            counts = self._count(single_items)
            self.size = int(counts[required[0]])
        counts[ignored] = 0
        self.ranking = Ranking(counts)

    def run(self, min_count: int, max_length: int | None, target: str, limit: int, cell: DTypeLike = np.uint32) -> Sets:
        """Find the sets, with items of the type `cell`. Raises TooMany past `limit` frequent sets, closed or not."""
        longest = max_length or self.ranking.frequent_items(min_count)
        if target != "frequent":
            longest += 1  # whether a set is closed shows a level up
        levels = self._frequent_levels(min_count, longest, limit)
        matrices = []
        counts = []
        for level, above in zip_longest(levels, levels[1:]):
            is_result = _are_results(level, above, target)
            matrices.append(level.sets[is_result].astype(cell))
            counts.append(level.counts[is_result])
        return Sets(matrices[:max_length], np.concatenate(counts[:max_length]))

    def _frequent_levels(self, min_count: int, longest: int, limit: int) -> list[_Level]:
        items = self.ranking.frequent_items(min_count)
        if items > limit:
            raise TooMany
        single_items = np.arange(items, dtype=np.uint32).reshape(-1, 1)
        levels = [_Level(single_items, np.zeros((items, 1), np.int64), self.ranking.counts[:items])]
        total = items
        while len(levels[-1].counts) > 1 and len(levels) < longest:
            if len(levels) == 1 and not len(self._required):
                blocks = self._pairs(items, min_count)
            else:
                blocks = self._longer(levels[-1], items, min_count)
            found = []
            for block in blocks:
                found.append(block)
                total += len(block.counts)
                if total > limit:
                    raise TooMany
            columns = [np.concatenate(parts) for parts in zip(*found, strict=True)]
            levels.append(_Level(*columns))
        return levels

    def _pairs(self, items: int, min_count: int) -> Iterator[_Level]:
        """Give the frequent pairs, a block at a time. The workers count all pairs without being sent a list."""
        for first, counts in self._baskets.count_pairs(self.ranking.order[:items]):
            high, low = np.nonzero(counts >= min_count)
            sets = np.column_stack([low, high + first])
            yield _Level(sets.astype(np.uint32), sets[:, ::-1], counts[high, low].astype(np.int64))

    def _longer(self, level: _Level, items: int, min_count: int) -> Iterator[_Level]:
        """Give the frequent sets of one more item, a block at a time."""
        for sets, subsets in _candidates(level, items):
            counts = self._count(self.ranking.order[sets])
            is_frequent = counts >= min_count
            yield _Level(sets[is_frequent], subsets[is_frequent], counts[is_frequent])

    def _count(self, sets: Codes) -> Ints:
        """Count the baskets that hold a set, given by positions among the baskets' items, and the required items."""
        if not len(sets):
            return np.zeros(0, np.int64)
        return self._baskets.count(as_column([extended(sets, self._required)]))


def _candidates(level: _Level, items: int) -> Iterator[tuple[Codes, Ints]]:
    """Give the sets of one more item whose subsets are all in the level, with the rows of those subsets.

    Sets that differ only in their lowest item are siblings. A set gains the lowest item of each earlier sibling.
    """
    parents = level.subsets[:, 0]
    rows = np.arange(len(level.counts))
    keys = parents * items + level.sets[:, 0]  # rising, so a set is found by bisection
    earlier_siblings = rows - np.searchsorted(parents, parents)
    block_of_row = np.cumsum(earlier_siblings) // _CANDIDATES_AT_ONCE
    for block in np.split(rows, np.flatnonzero(np.diff(block_of_row)) + 1):
        per_row = earlier_siblings[block]
        own = np.repeat(block, per_row)
        rows_back = np.repeat(starts_of(per_row)[1:], per_row) - np.arange(len(own))
        subsets = np.column_stack([own, own - rows_back])
        for position in range(1, level.sets.shape[1]):
            gained = level.sets[subsets[:, 1], 0]
            wanted = level.subsets[subsets[:, 0], position] * items + gained
            places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
            subsets = np.column_stack([subsets, places])[keys[places] == wanted]
        gained = level.sets[subsets[:, 1], 0]
        yield np.column_stack([gained, level.sets[subsets[:, 0]]]), subsets


def _are_results(level: _Level, above: _Level | None, target: str) -> Mask:
    """Tell which of a level's sets are of the target's kind, from the sets that have one more item."""
    is_result = np.ones(len(level.counts), np.bool_)
    if above is not None and target == "maximal":
        is_result[above.subsets] = False
    if above is not None and target == "closed":
        has_equal_count = level.counts[above.subsets] == above.counts[:, None]
        is_result[above.subsets[has_equal_count]] = False
    return is_result
