"""The search for baskets that are in this process's memory."""

import numpy as np
from numpy.typing import DTypeLike

from xrm.plugin import Codes, Ints, Lists, Rows
from xrm.splitting import Sets

from .holders import LEFT_OUT, baskets_of, bit_matrix, count_holders, holders_of
from .job import TARGETS, Job
from .projecting import Projection, are_all_common, search
from .ranking import Ranking
from .trees import Settings, grow, laid_out

_BITS_PER_CELL = 8  # baskets are dense if a bit matrix takes fewer bits than this for each of their cells


class DepthFirstSearch:
    """Finds itemsets at any number of thresholds, in the baskets that hold all the `required` items.

    The sets have none of the `ignored` items. No frequent set has an item together with one of its `relatives`.

    Attributes:
        size: The number of baskets that are searched.
        ranking: The numbers that the sets have for their items.
    """

    def __init__(
        self, baskets: Lists, items: int, required: Codes, ignored: Codes, relatives: Lists | None = None
    ) -> None:
        self._relatives = relatives
        for item in required:
            is_holder = baskets.holds_any(np.arange(items) == item)
            baskets = baskets.gather(np.flatnonzero(is_holder))
        self._baskets = baskets.for_kernel()
        self._projection: Projection | None = None
        self.size = baskets.height
        counts = count_holders(self._baskets, items)
        counts[ignored] = 0
        self.ranking = Ranking(counts)

    def run(self, min_count: int, max_length: int | None, target: str, limit: int, cell: DTypeLike = np.uint32) -> Sets:
        """Find the sets, with items of the type `cell`. Raises TooMany as soon as there are more than `limit` sets."""
        items = self.ranking.frequent_items(min_count)
        if self._projection is None or len(self._projection.names) < items:
            self._projection = self._project(items)
        projection = self._projection

        def search_items(job: Job, first: int, last: int) -> bool:
            return search(job, projection, first, last, 0)

        settings = Settings(TARGETS[target], items, min_count, max_length or items, limit)
        if self._relatives is not None:
            ranked = self.ranking.order[:items].astype(np.intp)
            settings = settings._replace(relatives=relatives_by_rank(self._relatives, ranked, np.zeros_like(ranked)))
        branches = grow(search_items, settings)
        return laid_out(branches, cell)

    def _project(self, items: int) -> Projection:
        """Keep only this many of the most frequent items, numbered by rank."""
        all_items = len(self.ranking.order)
        all_baskets = np.arange(self.size, dtype=np.uint32)
        counts = self.ranking.counts[:items]
        if are_all_common(counts, self.size):
            bits = bit_matrix(self._baskets, all_baskets, all_items, self.ranking.order[:items].astype(np.int64))
            without_cells = Lists.from_lengths(counts, np.empty(0, np.uint32))
            return Projection(without_cells, without_cells, np.arange(items), bits)
        ranks = self.ranking.ranks()
        ranks[ranks >= items] = LEFT_OUT
        return projection_of(holders_of(self._baskets, all_baskets, all_items, ranks, counts), self.size)


def projection_of(holders: Lists, size: int, first_name: int = 0) -> Projection:
    """Prepare a search from the holders of each item, among `size` baskets. The items are named from `first_name`."""
    items = holders.height
    baskets = baskets_of(holders, size)
    numbers = np.arange(items)
    bits = np.empty((0, 0), np.uint64)
    if items * size < _BITS_PER_CELL * len(holders.cells):
        bits = bit_matrix(baskets, np.arange(size, dtype=np.uint32), items, numbers)
    return Projection(baskets, holders, numbers + first_name, bits)


def relatives_by_rank(relatives: Lists, items: Rows, groups: Rows) -> Ints:
    """Give a job's `relatives`, where rank n is the item `items[n]` in the group `groups[n]`."""
    keys = groups * relatives.height + items
    by_key = np.argsort(keys)
    own = relatives.gather(items)
    ranks = own.owners
    sought = groups[ranks] * relatives.height + own.cells
    other_ranks = by_key[np.searchsorted(keys, sought, sorter=by_key).clip(max=len(keys) - 1)]
    is_ranked = keys[other_ranks] == sought
    higher = np.maximum(ranks, other_ranks)[is_ranked]
    lower = Lists.sets_from_pairs(higher, np.minimum(ranks, other_ranks)[is_ranked], len(items))
    matrix = np.full((len(items), lower.lengths.max(initial=0)), LEFT_OUT)
    matrix[np.arange(matrix.shape[1]) < lower.lengths[:, np.newaxis]] = lower.cells
    return matrix
