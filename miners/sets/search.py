"""The search for baskets that are in this process's memory."""

import numpy as np
from numpy.typing import DTypeLike

from xrm.plugin import Codes, Lists
from xrm.splitting import Sets

from .holders import LEFT_OUT, baskets_of, bit_matrix, count_holders, holders_of
from .job import CLOSED, FREQUENT, MAXIMAL, Job
from .projecting import Projection, search
from .ranking import Ranking
from .trees import Settings, grow, laid_out

_TARGETS = {"frequent": FREQUENT, "closed": CLOSED, "maximal": MAXIMAL}
_BITS_PER_CELL = 8  # baskets are dense if a bit matrix takes fewer bits than this for each of their cells


class DepthFirstSearch:
    """Finds itemsets at any number of thresholds, in the baskets that hold all the `required` items.

    The sets have none of the `ignored` items.

    Attributes:
        size: The number of baskets that are searched.
        ranking: The numbers that the sets have for their items.
    """

    def __init__(self, baskets: Lists, items: int, required: Codes, ignored: Codes) -> None:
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

        branches = grow(search_items, Settings(_TARGETS[target], items, min_count, max_length or items, limit))
        return laid_out(branches, cell, is_ordered=target == "frequent")

    def _project(self, items: int) -> Projection:
        """Keep only this many of the most frequent items, numbered by rank."""
        ranks = self.ranking.ranks()
        ranks[ranks >= items] = LEFT_OUT
        all_baskets = np.arange(self.size, dtype=np.uint32)
        holders = holders_of(self._baskets, all_baskets, ranks, self.ranking.counts[:items])
        baskets = baskets_of(holders, self.size)
        names = np.arange(items)
        is_dense = items * self.size < _BITS_PER_CELL * len(holders.cells)
        bits = bit_matrix(baskets, all_baskets, items, names, items) if is_dense else np.empty((0, 0), np.uint64)
        return Projection(baskets, holders, names, bits)
