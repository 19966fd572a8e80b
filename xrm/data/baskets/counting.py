"""Counting given itemsets in baskets, all at once. Sorted sets share their prefixes, so each costs about one AND."""

from dataclasses import dataclass
from itertools import pairwise, takewhile
from operator import eq

import numpy as np
import polars as pl

from xrm.base.lists import Bits, Ints, Lists, Rows, for_kernel, starts_of
from xrm.base.progress import progress
from xrm.base.threads import blocks, parallel_map
from xrm.compiling import intersect, kernel, signed, span

_WORD_BITS = 64

# Baskets are counted a block at a time. A short row stays in the cache, and a prefix is the sooner in no basket.
_MOST_BASKETS_AT_ONCE = 2**13
_FEWEST_BASKETS_AT_ONCE = 512
_MATRIX_BITS = 2**29  # bounds a thread's memory where the sets use very many items
_SETS_AT_ONCE = 2**19

# Sorting takes longer than counting, and is left out for sets whose own order would cost few ANDs more.
_SETS_SAMPLED = 64
_FEW_NEW_ITEMS = 3


@dataclass(frozen=True)
class SetCounter:
    """Sets, made ready for counting in any baskets. A cluster sends one such object to all its workers."""

    sets: Lists
    """The sets, with those that start alike together. A cell is an item's row in the bit matrix."""
    given_rows: Rows
    """Where each set stood among the given sets."""
    row_of_item: Ints
    """Only the items that some set uses have rows of their own. All other items share the row after those."""
    used_items: int

    @classmethod
    def of(cls, sets: pl.Series, items: int) -> "SetCounter":
        """Prepare lists of item numbers. A number past the last item is in no basket."""
        ordered = Lists.from_column(sets)
        given_rows = np.arange(ordered.height)
        if not _start_alike(ordered):
            table = ordered.as_sets().to_column().to_frame("set").with_row_index("row").sort("set")
            ordered = Lists.from_column(table["set"])
            given_rows = table["row"].to_numpy()
        is_used = np.bincount(ordered.cells, minlength=items) > 0
        used_items = int(is_used.sum())
        row_of_item = np.where(is_used, np.cumsum(is_used) - 1, used_items)
        return cls(ordered.renumbered(row_of_item), given_rows, row_of_item, used_items)

    def count(self, baskets: Lists) -> Ints:
        """Count the baskets that hold each of the given sets."""
        baskets = baskets.for_kernel()
        sets = self.sets.for_kernel()
        row_of_item = for_kernel(self.row_of_item)
        matrix_rows = self.used_items + int(sets.lengths.max(initial=0)) + 1

        def count_block(task: tuple[slice, slice]) -> Ints:
            some_baskets, some_sets = task
            return self._count_block(_window(baskets, some_baskets), _window(sets, some_sets), row_of_item, matrix_rows)

        baskets_at_once = int(np.clip(_MATRIX_BITS // matrix_rows, _FEWEST_BASKETS_AT_ONCE, _MOST_BASKETS_AT_ONCE))
        set_blocks = blocks(sets.height, _SETS_AT_ONCE)
        tasks = [(block, some_sets) for block in blocks(baskets.height, baskets_at_once) for some_sets in set_blocks]
        totals = np.zeros(sets.height, np.int64)
        with progress("Counting", len(tasks)) as advance:
            for (_, some_sets), counts in zip(tasks, parallel_map(count_block, tasks), strict=True):
                totals[some_sets] += counts
                advance(1)
        in_given_order = np.empty_like(totals)
        in_given_order[self.given_rows] = totals
        return in_given_order

    def count_among(self, baskets: Lists, group_of_set: Rows, members: Lists) -> Ints:
        """Count each set in the baskets of one group. `members` has the baskets of each group."""
        groups = group_of_set[self.given_rows]
        order = np.argsort(groups, kind="stable")
        sets = self.sets.gather(order).for_kernel()
        first_sets = starts_of(np.bincount(groups, minlength=members.height)).tolist()
        in_groups = baskets.gather(members.cells).for_kernel()
        first_baskets = members.starts.tolist()
        row_of_item = for_kernel(self.row_of_item)
        matrix_rows = self.used_items + int(sets.lengths.max(initial=0)) + 1
        baskets_at_once = int(np.clip(_MATRIX_BITS // matrix_rows, _FEWEST_BASKETS_AT_ONCE, _MOST_BASKETS_AT_ONCE))

        totals = np.zeros(sets.height, np.int64)
        for group in np.unique(groups).tolist():
            own_sets = slice(first_sets[group], first_sets[group + 1])
            for start in range(first_baskets[group], first_baskets[group + 1], baskets_at_once):
                some_baskets = slice(start, min(start + baskets_at_once, first_baskets[group + 1]))
                totals[own_sets] += self._count_block(
                    _window(in_groups, some_baskets), _window(sets, own_sets), row_of_item, matrix_rows
                )
        in_given_order = np.empty_like(totals)
        in_given_order[self.given_rows[order]] = totals
        return in_given_order

    def _count_block(self, baskets: Lists, sets: Lists, row_of_item: Ints, matrix_rows: int) -> Ints:
        bits = np.zeros((matrix_rows, (baskets.height + _WORD_BITS - 1) // _WORD_BITS), np.uint64)
        _fill(baskets, row_of_item, bits)
        return _count(sets, bits, self.used_items, baskets.height)


def _start_alike(sets: Lists) -> bool:
    """Tell from a sample whether a set mostly starts with all but a few items of the set before."""
    if sets.height <= _SETS_SAMPLED:
        return False
    rows = np.linspace(1, sets.height - 1, _SETS_SAMPLED, dtype=np.int64)
    new_items = 0
    shared_items = 0
    for row in rows:
        earlier, later = (sets.cells[start:end].tolist() for start, end in pairwise(sets.starts[row - 1 : row + 2]))
        shared = len(list(takewhile(bool, map(eq, earlier, later))))
        shared_items += shared
        new_items += len(later) - shared
    return new_items <= min(_FEW_NEW_ITEMS * _SETS_SAMPLED, shared_items)


def _window(lists: Lists, rows: slice) -> Lists:
    """Give a kernel some of the lists without copying. Unlike elsewhere, the first start need not be 0."""
    return Lists(lists.starts[rows.start : rows.stop + 1], lists.cells)


@kernel
def _fill(baskets: Lists, row_of_item: Ints, bits: Bits) -> None:
    """Set each basket's bit in the rows of its items."""
    for basket in range(len(baskets.starts) - 1):
        word = basket // _WORD_BITS
        bit = np.uint64(1) << np.uint64(basket % _WORD_BITS)
        for at in span(baskets.starts, basket):
            bits[row_of_item[baskets.cells[at]], word] |= bit


@kernel
def _count(sets: Lists, bits: Bits, used_items: int, size: int) -> Ints:
    """Count the sets in `size` baskets. A set starts from the longest prefix that it shares with the set before.

    Invariant: for each k below `known`, the row `used_items + k` has the baskets that hold the first k + 1 items of the
    set before, and `of_prefix[k + 1]` is their number. A prefix that is in no basket is not continued.
    """
    starts, rows = sets
    counts = np.empty(len(starts) - 1, np.int64)
    of_prefix = np.empty(len(bits) - used_items + 1, np.int64)
    of_prefix[0] = size
    known = 0
    previous_start = 0
    for number in range(len(counts)):
        start = starts[number]
        length = starts[number + 1] - start
        depth = 0
        while depth < min(known, length) and rows[start + depth] == rows[previous_start + depth]:
            depth += 1
        while depth < length and of_prefix[depth]:
            row = signed(rows[start + depth])
            prefix_row = used_items + depth - 1 if depth else row
            of_prefix[depth + 1] = intersect(bits, row, prefix_row, used_items + depth)
            depth += 1
        counts[number] = of_prefix[depth]
        known = depth
        previous_start = start
    return counts


def count_pairs(baskets: Lists, numbers: Ints, first: int, last: int) -> Ints:
    """Count pairs of the items that `numbers` gives a number of 0 or more. No basket may repeat an item.

    For `first` <= a < `last` and b < a, the cell [a - first, b] has the baskets that hold the items so numbered.
    """
    counts = np.zeros((last - first, last), np.int64)
    _count_pairs(baskets.for_kernel(), for_kernel(numbers), first, counts)
    return counts


@kernel
def _count_pairs(baskets: Lists, numbers: Ints, first: int, counts: Ints) -> None:
    """Add each pair of each basket to `counts`, after narrowing the basket to the items that have a column there."""
    last = counts.shape[1]
    held = np.empty(last + 1, np.int64)
    for basket in range(len(baskets.starts) - 1):
        size = 0
        for at in span(baskets.starts, basket):
            held[size] = numbers[baskets.cells[at]]
            size += 0 <= held[size] < last  # any other item is overwritten, which spares a branch
        for one in range(size):
            for other in range(one):
                high = max(held[one], held[other])
                low = min(held[one], held[other])
                if high >= first:
                    counts[np.uint64(high - first), np.uint64(low)] += 1
