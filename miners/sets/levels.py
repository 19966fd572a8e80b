"""The search for baskets that are spread over a cluster: level by level, as Apriori does, with the workers counting.

Counts add up over any partition of the baskets, so skew changes nothing. Sets come in the depth-first search's order.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import DTypeLike

from xrm.plugin import SpreadBaskets, nested

from ..thresholds import TooMany
from .job import Codes, Ints
from .search import RankedItems, Sets

_CANDIDATES_AT_ONCE = 2**21


class _Level(NamedTuple):
    sets: Codes
    subsets: Ints
    """Column i has the row, in the level below, of the set without its item i."""
    counts: Ints


class LevelSearch(RankedItems):
    def __init__(self, baskets: "SpreadBaskets") -> None:
        super().__init__(baskets.item_counts)
        self._baskets = baskets

    def run(self, min_count: int, max_length: int | None, target: str, limit: int, cell: DTypeLike = np.uint32) -> Sets:
        """Raises TooMany past `limit` frequent sets, closed or not."""
        items = self.frequent_items(min_count)
        longest = (max_length or items) + (target != "frequent")  # whether a set is closed shows a level up
        levels = [
            _Level(np.arange(items, dtype=np.uint32)[:, None], np.zeros((items, 1), np.int64), self.counts[:items])
        ]
        while (
            (total := sum(len(level.counts) for level in levels)) <= limit
            and len(levels[-1].counts) > 1
            and len(levels) < longest
        ):
            found = []
            for block in (
                self._pairs(items, min_count) if len(levels) == 1 else self._longer(levels[-1], items, min_count)
            ):
                found.append(block)
                if (total := total + len(block.counts)) > limit:
                    raise TooMany
            levels.append(_Level(*map(np.concatenate, zip(*found, strict=True))))
        if total > limit:
            raise TooMany
        kept = [np.ones(len(level.counts), np.bool_) for level in levels]
        for is_kept, level, above in zip(kept, levels, levels[1:] if target != "frequent" else (), strict=False):
            covers = (level.counts[above.subsets] == above.counts[:, None]) | (target == "maximal")
            is_kept[above.subsets[covers]] = False
        chosen = list(zip(levels, kept, strict=True))[: max_length or None]
        return Sets(
            np.cumsum([0, 0, *(is_kept.sum() for _, is_kept in chosen)]),
            np.concatenate([level.sets[is_kept].ravel() for level, is_kept in chosen]).astype(cell),
            np.concatenate([level.counts[is_kept] for level, is_kept in chosen]),
        )

    def _pairs(self, items: int, min_count: int) -> Iterator[_Level]:
        for first, counts in self._baskets.count_pairs(self.order[:items]):
            high, low = np.nonzero(counts >= min_count)
            sets = np.column_stack([low, high + first])
            yield _Level(sets.astype(np.uint32), sets[:, ::-1], counts[high, low].astype(np.int64))

    def _longer(self, level: _Level, items: int, min_count: int) -> Iterator[_Level]:
        """A set gains the lowest item of an earlier one that is otherwise the same, if every subset is frequent."""
        parent, rows = level.subsets[:, 0], np.arange(len(level.counts))
        keys, earlier = parent * items + level.sets[:, 0], rows - np.searchsorted(parent, parent)
        for block in np.split(rows, np.flatnonzero(np.diff(np.cumsum(earlier) // _CANDIDATES_AT_ONCE)) + 1):
            own = np.repeat(block, earlier[block])
            other = own - np.repeat(np.cumsum(earlier[block]), earlier[block]) + np.arange(len(own))
            subsets = np.column_stack([own, other])
            for position in range(1, level.sets.shape[1]):
                wanted = level.subsets[subsets[:, 0], position] * items + level.sets[subsets[:, 1], 0]
                places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
                subsets = np.column_stack([subsets, places])[keys[places] == wanted]
            sets = np.column_stack([level.sets[subsets[:, 1], 0], level.sets[subsets[:, 0]]])
            counts = np.zeros(0, np.int64)
            if len(sets):
                counts = self._baskets.count(
                    nested(pl.Series(self.order[sets].ravel(), dtype=pl.UInt32), np.full(len(sets), sets.shape[1]))
                )
            is_frequent = counts >= min_count
            yield _Level(sets[is_frequent], subsets[is_frequent], counts[is_frequent])
