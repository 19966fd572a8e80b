"""Counting a document's itemsets, either in all baskets or each in the baskets that hold its rarest item.

The first way takes time in proportion to the itemsets times the baskets. The second way must index the baskets first,
and pays where there are many of both and the itemsets are rare.
"""

import numpy as np
import polars as pl

from xrm.base.lists import Ints, Lists
from xrm.cluster.baskets import SpreadBaskets
from xrm.data.baskets.baskets import Baskets

# Costs are in steps of one itemset over one basket. They are rough, and only choose between ways to the same answer.
_COST_OF_INDEXING_A_CELL = 6000
_COST_OF_A_PAIR_OF_CELLS = 2500  # a basket is walked once for each of its items
_RARE_SHARE = 1 / 16  # of the baskets; commoner itemsets gain more from the prefixes that the first way shares


def count_itemsets(baskets: Baskets | SpreadBaskets, itemsets: pl.Series) -> Ints:
    """Count the baskets that hold each list of item numbers. The number past the last item is in no basket."""
    if isinstance(baskets, Baskets):
        rows = Lists(baskets.starts, baskets.cells)
        items = len(baskets.items) + 1
        if len(itemsets) * rows.height > _cost_of_index(rows):
            sets = Lists.from_column(itemsets)
            if _are_rare(sets, rows, items):
                return _count_by_rarest_item(sets, rows, items)
    return baskets.count(itemsets)


def _cost_of_index(baskets: Lists) -> float:
    pairs = np.square(baskets.lengths, dtype=np.float64).sum()
    return float(len(baskets.cells) * _COST_OF_INDEXING_A_CELL + pairs * _COST_OF_A_PAIR_OF_CELLS)


def _are_rare(sets: Lists, baskets: Lists, items: int) -> bool:
    """Tell whether most sets have a rare item."""
    is_rare = np.bincount(baskets.cells, minlength=items) < _RARE_SHARE * baskets.height
    return bool(sets.holds_any(is_rare).mean() > 1 / 2)


def _count_by_rarest_item(sets: Lists, baskets: Lists, items: int) -> Ints:
    from xrm.evaluation.completeness.counters import LocalCounter  # has kernels, which SQL can do without

    counter, order = LocalCounter.ranked(baskets, items)
    filled = np.flatnonzero(sets.lengths)
    counts = np.full(sets.height, baskets.height, np.int64)  # every basket holds the empty set
    counts[filled] = counter.count(sets.gather(filled).renumbered(np.argsort(order)).as_sets())
    return counts
