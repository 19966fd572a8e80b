"""The numbers that a search gives to items."""

import numpy as np

from xrm.plugin import Ints


class Ranking:
    """Items numbered from the most frequent. Equally frequent items go by name.

    Attributes:
        order: For each rank, the item's position among the baskets' items.
        counts: For each rank, the number of baskets that hold the item.
    """

    def __init__(self, counts: Ints) -> None:
        self.order = np.argsort(-counts, kind="stable").astype(np.uint32)
        self.counts = counts[self.order]

    def frequent_items(self, min_count: int) -> int:
        """Count the items that reach a threshold. These items have the first ranks."""
        return int(np.count_nonzero(self.counts >= min_count))

    def ranks(self) -> Ints:
        """Give the rank of each of the baskets' items."""
        ranks = np.empty(len(self.order), np.int64)
        ranks[self.order] = np.arange(len(self.order))
        return ranks
