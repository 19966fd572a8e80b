"""Counts from closed itemsets. A set has the count of its closure, which is its most frequent closed superset."""

from typing import NamedTuple

import numpy as np

from xrm.base.lists import Bits, Ints, Lists, Mask
from xrm.base.threads import blocks
from xrm.compiling import kernel, popcount, span
from xrm.data.baskets.counting import SetCounter

_WORD_BITS = 64
_CLOSED_SETS_AT_ONCE = 2**13  # an item's bits then take a kilobyte
_NONE = -1


class Closures(NamedTuple):
    """For each of some sets, the closed set that the set has its count from."""

    numbers: Ints
    is_sound: Mask
    """Whether every closed superset of the set holds that closed set too, as it must if no closed set is missing."""


def closures_of(sets: Lists, closed: Lists, counts: Ints, items: int) -> Closures:
    """Find the closure of each set, which must be within at least one of the closed sets."""
    # Ranked by falling count and then by length, the first closed set that holds a set is the set's closure.
    order = np.lexsort((closed.lengths, -counts))
    ranked = closed.gather(order)
    ranks = np.full(sets.height, _NONE, np.int64)
    for block in blocks(ranked.height, _CLOSED_SETS_AT_ONCE):
        holders = ranked.gather(np.arange(block.start, block.stop))
        _find_first_holders(sets.for_kernel(), _bits_of(holders, items), block.start, ranks)

    # Each superset of the closure is a superset of the set, so equal numbers of supersets mean the same supersets.
    used_ranks, place_of_rank = np.unique(ranks, return_inverse=True)
    asked = Lists.concat([sets, ranked.gather(used_ranks)])
    supersets = SetCounter.of(asked.to_column(), items).count(closed)
    of_sets, of_closures = np.split(supersets, [sets.height])
    return Closures(order[ranks], of_sets == of_closures[place_of_rank])


def _bits_of(holders: Lists, items: int) -> Bits:
    """Give a row for each item, with a bit for each list that holds the item."""
    bits = np.zeros((items, holders.height // _WORD_BITS + 1), np.uint64)
    words, places = np.divmod(holders.owners, _WORD_BITS)
    np.bitwise_or.at(bits, (holders.cells, words), np.uint64(1) << places.astype(np.uint64))
    return bits


@kernel
def _find_first_holders(sets: Lists, bits: Bits, first_rank: int, ranks: Ints) -> None:
    """Give each set that has no rank yet the rank of the first list, among those in `bits`, that holds the set."""
    for number in range(len(ranks)):
        word = 0
        while ranks[number] == _NONE and word < bits.shape[1]:
            holders = ~np.uint64(0)
            for at in span(sets.starts, number):
                holders &= bits[sets.cells[at], word]
                if not holders:
                    break
            if holders:
                below_lowest_bit = ~holders & (holders - np.uint64(1))
                ranks[number] = first_rank + word * _WORD_BITS + popcount(below_lowest_bit)
            word += 1
