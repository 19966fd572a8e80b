"""Three forms of the same data: the items of each basket, the baskets of each item (its holders), and a bit matrix."""

import numpy as np

from xrm.compiling import kernel, prefetch, signed, span
from xrm.plugin import Codes, Ints, Lists

from .job import WORD_BITS, Bits

LEFT_OUT = -1
"""The new number of an item that is not wanted."""
_NO_BASKET = -1

# A basket's start is needed to fetch the basket's cells, so starts are fetched further ahead.
_CELLS_AHEAD = 8
_STARTS_AHEAD = 16


@kernel
def visit(starts: Ints, cells: Codes, chosen: Codes, position: int) -> range:
    """Give the places of a chosen basket's cells. Chosen baskets lie far apart, so the next are fetched meanwhile."""
    last = len(chosen) - 1
    prefetch(starts, signed(chosen[np.uint64(min(position + _STARTS_AHEAD, last))]))
    prefetch(cells, starts[chosen[np.uint64(min(position + _CELLS_AHEAD, last))]])
    return span(starts, chosen[position])


@kernel
def count_holders(baskets: Lists, items: int) -> Ints:
    """Count the baskets that hold each item, however often a basket lists the item."""
    counts = np.zeros(items, np.int64)
    counted_below = np.zeros(items, np.int64)
    for basket in range(len(baskets.starts) - 1):
        for at in span(baskets.starts, basket):
            item = baskets.cells[at]
            counts[item] += counted_below[item] <= basket
            counted_below[item] = basket + 1
    return counts


@kernel
def holders_of(baskets: Lists, chosen: Codes, bound: int, renumbered: Ints, counts: Ints) -> Lists:
    """List, for each renumbered item, the positions in `chosen` of the baskets that hold the item.

    `counts` says how long each list will be, so every list is filled in place, in one pass over the baskets. A basket
    is read up to its first item that is not below `bound`.
    """
    starts = np.empty(len(counts) + 1, np.int64)
    ends = np.empty(len(counts), np.int64)
    last_holders = np.empty(len(counts), np.int64)
    starts[0] = 0
    for item in range(len(counts)):
        last_holders[item] = _NO_BASKET
        ends[item] = starts[item]
        starts[item + 1] = starts[item] + counts[item]
    cells = np.empty(starts[-1], np.uint32)
    for position in range(len(chosen)):
        for at in visit(baskets.starts, baskets.cells, chosen, position):
            if baskets.cells[at] >= bound:
                break
            item = renumbered[baskets.cells[at]]
            if item == LEFT_OUT:
                continue
            is_repeat = last_holders[item] == position
            if not is_repeat:
                last_holders[item] = position
                cells[ends[item]] = position
                ends[item] += 1
    return Lists(starts, cells)


@kernel
def baskets_of(holders: Lists, size: int) -> Lists:
    """Turn holders into `size` baskets again, each with its items rising. This is a counting sort.

    While the cells are filled, `starts[basket + 1]` is the basket's next free place, so it ends as the basket's end.
    """
    starts = np.zeros(size + 2, np.int64)
    for basket in holders.cells:
        starts[basket + 2] += 1
    for basket in range(size):
        starts[basket + 2] += starts[basket + 1]
    cells = np.empty(len(holders.cells), np.uint32)
    for item in range(len(holders.starts) - 1):
        for at in span(holders.starts, item):
            basket = holders.cells[at]
            cells[starts[basket + 1]] = item
            starts[basket + 1] += 1
    return Lists(starts[:-1], cells)


@kernel
def bit_matrix(baskets: Lists, chosen: Codes, bound: int, items: Ints) -> Bits:
    """Make a row for each of the items, with a bit for each chosen basket, and leave as many rows again for a search.

    A basket is read up to its first item that is not below `bound`.
    """
    words = (len(chosen) + WORD_BITS - 1) // WORD_BITS
    bits = np.empty((2 * len(items) + 2, words), np.uint64)
    # Every item that is met sets its bit here, which spares a branch. Only the wanted items are cleared and read.
    word_of_item = np.empty(bound, np.uint64)
    for word in range(words):
        for item in items:
            word_of_item[item] = 0
        first = word * WORD_BITS
        for position in range(first, min(first + WORD_BITS, len(chosen))):
            bit = np.uint64(1) << np.uint64(position - first)
            for at in visit(baskets.starts, baskets.cells, chosen, position):
                if baskets.cells[at] >= bound:
                    break
                word_of_item[baskets.cells[at]] |= bit
        for row in range(len(items)):
            bits[row, word] = word_of_item[items[row]]
    return bits
