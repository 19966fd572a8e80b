"""Three forms of the same data: the items of each basket, the baskets of each item (its holders), and a bit matrix."""

import numpy as np

from xrm.compiling import kernel, prefetch, signed, span
from xrm.plugin import Codes, Ints, Lists

from .job import WORD_BITS, Bits

LEFT_OUT = -1
"""The new number of an item that is not wanted."""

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
def holders_of(baskets: Lists, chosen: Codes, renumbered: Ints, counts: Ints) -> Lists:
    """List, for each renumbered item, the positions in `chosen` of the baskets that hold the item.

    `counts` says how long each list will be, so every list is filled in place, in one pass over the baskets.
    """
    starts = np.empty(len(counts) + 1, np.int64)
    ends = np.empty(len(counts), np.int64)
    starts[0] = 0
    for item in range(len(counts)):
        ends[item] = starts[item]
        starts[item + 1] = starts[item] + counts[item]
    cells = np.empty(starts[-1], np.uint32)
    for position in range(len(chosen)):
        for at in visit(baskets.starts, baskets.cells, chosen, position):
            item = renumbered[baskets.cells[at]]
            if item == LEFT_OUT:
                continue
            is_repeat = ends[item] > starts[item] and cells[ends[item] - 1] == position
            if not is_repeat:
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
def bit_matrix(baskets: Lists, chosen: Codes, bound: int, renumbered: Ints, items: int) -> Bits:
    """Make a row for each renumbered item, with a bit for each chosen basket, and as many rows again for a search.

    A basket is read up to its first item that is not below `bound`.
    """
    words = (len(chosen) + WORD_BITS - 1) // WORD_BITS
    bits = np.zeros((2 * items + 2, words), np.uint64)
    for position in range(len(chosen)):
        word = position // WORD_BITS
        bit = np.uint64(1) << np.uint64(position % WORD_BITS)
        for at in visit(baskets.starts, baskets.cells, chosen, position):
            item = baskets.cells[at]
            if item >= bound:
                break
            bits[renumbered[item], word] |= bit  # LEFT_OUT means the last row, which is spare
    return bits
