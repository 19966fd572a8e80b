"""The search in many groups of baskets at once, each with a threshold of its own.

An item of one group is another item than the same item of the next group. So the sets of all the groups make up one
table, and all that follows the search is done once, however many groups there are.
"""

from typing import NamedTuple

import numpy as np

from xrm.plugin import Codes, Ints, Lists, Mask, Rows, starts_of
from xrm.splitting import Sets, distinct_pairs

from .holders import LEFT_OUT, count_holders, holders_of
from .job import TARGETS, Job
from .projecting import search
from .search import projection_of, relatives_by_rank
from .trees import Settings, grow, laid_out


class GroupSets(NamedTuple):
    """The sets that a search found. A set's cells are numbers of frequent items, one group after another."""

    sets: Sets
    items: Rows
    """For each number, the item's position among the baskets' items."""
    groups: Rows
    """For each number, the item's group."""


class GroupSearch:
    """Finds each group's itemsets, at any number of thresholds.

    Args:
        baskets: The baskets of all the groups, in any order.
        group_of_basket: Each basket's group.
        is_ignored: For each item, whether no set may have the item.
        relatives: For each item, the items that no set may have together with the item.
    """

    def __init__(self, baskets: Lists, group_of_basket: Codes, is_ignored: Mask, relatives: Lists | None) -> None:
        self._relatives = relatives
        self._first_baskets = starts_of(np.bincount(group_of_basket))
        order = np.argsort(group_of_basket, kind="stable")
        in_order = baskets.gather(order)
        groups, items, cells = distinct_pairs(np.repeat(group_of_basket[order], in_order.lengths), in_order.cells)
        self._baskets = Lists(in_order.starts, cells).for_kernel()
        self._groups = groups
        self._items = items
        self._counts = count_holders(self._baskets, len(items))
        self._counts[is_ignored[items]] = 0

    def run(self, min_counts: Ints, max_length: int | None, target: str, limit: int) -> GroupSets:
        """Find the sets. Raises TooMany as soon as all the groups together have more than `limit` sets."""
        # In each group the most frequent item comes first, and equally frequent items go by name.
        frequent = np.flatnonzero(self._counts >= min_counts[self._groups])
        ranked = frequent[np.lexsort((self._items[frequent], -self._counts[frequent], self._groups[frequent]))]
        groups = self._groups[ranked]
        items = self._items[ranked]
        numbers = np.full(len(self._items), LEFT_OUT)
        numbers[ranked] = np.arange(len(items))
        all_baskets = np.arange(self._baskets.height, dtype=np.uint32)
        holders = holders_of(self._baskets, all_baskets, len(numbers), numbers, self._counts[ranked])
        first_items = starts_of(np.bincount(groups, minlength=len(min_counts))).tolist()

        projections = {}
        for group in np.unique(groups).tolist():
            first_basket, end_of_baskets = self._first_baskets[group : group + 2].tolist()
            starts, cells = holders.block(slice(first_items[group], first_items[group + 1]))
            own_holders = Lists(starts, cells - np.uint32(first_basket))
            projections[group] = projection_of(own_holders, end_of_baskets - first_basket, first_items[group])

        def search_items(job: Job, first: int, last: int) -> bool:
            # Even an empty range calls the kernel, which is how `grow` has the kernel compiled.
            for group in dict.fromkeys(groups[first : max(last, 1)].tolist()):
                start = first_items[group]
                end = min(last, first_items[group + 1])
                own_job = job._replace(min_count=int(min_counts[group]))
                if not search(own_job, projections[group], max(first - start, 0), end - start, 0):
                    return False
            return True

        settings = Settings(TARGETS[target], len(items), 1, max_length or len(items), limit)
        if self._relatives is not None:
            settings = settings._replace(relatives=relatives_by_rank(self._relatives, items, groups))
        sets = laid_out(grow(search_items, settings), np.uint32)
        return GroupSets(sets if target == "frequent" else sets.in_order(), items, groups)
