"""The outer search: for each item, narrow the baskets to those that hold it and the items to those still frequent.

What is left goes into a bit matrix if it is dense, and is narrowed again if it is sparse. Items are numbered from the
most frequent, and a set grows only by items below its last. So each set is met once, after all of its subsets.
"""

import math
from typing import NamedTuple

import numpy as np

from xrm.compiling import kernel, popcount
from xrm.plugin import Codes, Ints, Lists

from .closed import search_closed
from .frequent import search_frequent
from .holders import LEFT_OUT, baskets_of, bit_matrix, holders_of, visit
from .job import CLOSED, FREQUENT, MAXIMAL, SHARED, WORD_BITS, Bits, Job, are_related, write_path

# An item that sets more than this many bits of the average word keeps the whole rows: narrowing would save few words.
_COMMON_BITS_PER_WORD = 16
# With few baskets for so many items, a scan of all the items would make the search quadratic. The items that were met
# are then listed and sorted, unless sorting has more steps.
_SCANNED_PER_BASKET = 16
_SORTING_STEPS_PER_SCANNED = 4

# Costs, in the time that intersecting one word takes.
_COST_OF_AN_INTERSECTION = 16  # besides its words
_COST_OF_A_CELL = 5.0
_CELLS_TO_REACH_A_BASKET = 8
_COST_OF_A_PROJECTION = 640.0  # besides its cells

# The rows of the scratch space of `_frequent_in_baskets`.
_TALLY = 0
_MET = 1
_KEPT = 2
_COUNTS = 3
_SCRATCH_ROWS = 4


class Projection(NamedTuple):
    """The baskets that hold a prefix, with only the items that are frequent there, numbered from 0.

    If all the items are common, the lists need no cells: the bits and the lengths of the holders are enough.
    """

    baskets: Lists
    """Each basket has its items rising."""
    holders: Lists
    """The baskets of each item."""
    names: Ints
    """Each item's number in the whole search."""
    bits: Bits
    """The holders as a bit matrix; empty unless the baskets are dense."""


def are_all_common(counts: Ints, size: int) -> bool:
    """Tell whether a search among `size` baskets would read only the bits of items with these counts."""
    words = math.ceil(size / WORD_BITS)
    return bool((counts > _COMMON_BITS_PER_WORD * words).all())


@kernel
def search(job: Job, projection: Projection, first: int, last: int, depth: int) -> bool:
    """Write the sets that continue the current prefix with an item from `first` up to `last`.

    The items that are frequent together with the new prefix are its companions. A companion below the new item is a
    candidate, which sets may grow by. A search for closed or maximal sets also needs the companions above, as rivals.

    Invariant: `job.path[:depth]` is the prefix, and between two items all of `renumbered` is LEFT_OUT.
    """
    baskets, holders, names, dense = projection
    wants_all = job.target == FREQUENT
    relatives = job.relatives
    scratch = np.zeros((_SCRATCH_ROWS, len(names) + 1), np.int64)
    renumbered = np.empty(len(names), np.int64)
    for item in range(len(names)):
        renumbered[item] = LEFT_OUT

    for item in range(first, last):
        if job.stop[0]:
            return False
        chosen = holders.cells[holders.starts[item] : holders.starts[item + 1]]
        holder_count = holders.starts[item + 1] - holders.starts[item]
        job.path[depth] = names[item]
        job.state[SHARED] = depth if wants_all else min(job.state[SHARED], depth)
        length = depth + 1
        if wants_all and not write_path(job, length, holder_count):
            return False
        if wants_all and (length == job.max_length or item == 0):
            continue

        bound = item if wants_all else len(names)
        is_common = len(dense) > 0 and holder_count > _COMMON_BITS_PER_WORD * dense.shape[1]
        if is_common:
            companions, counts = _frequent_in_bits(dense, item, bound, job.min_count)
        else:
            companions, counts = _frequent_in_baskets(baskets, chosen, bound, job.min_count, scratch)

        # A closed set takes in the companions that all its baskets hold, as in `search_closed`. The others stay.
        width = 0
        candidates = 0
        cells = 0
        is_reached_elsewhere = False
        for position in range(len(companions)):
            other = companions[position]
            count = counts[position]
            if are_related(relatives, names[item], names[other]):
                continue
            if wants_all or count < holder_count:
                companions[width] = other
                counts[width] = count
                width += 1
                candidates += other < item
                cells += count
            elif other < item:
                job.path[length] = names[other]
                length += 1
            elif other > item:
                is_reached_elsewhere = True
        if is_reached_elsewhere or length > job.max_length:
            continue
        is_result = job.target == CLOSED or (job.target == MAXIMAL and width == 0)
        if is_result and not write_path(job, length, holder_count):
            return False
        if candidates == 0 or length == job.max_length:
            continue

        companions = companions[:width]
        counts = counts[:width]
        inner_names = np.empty(width, np.int64)
        for position in range(width):
            inner_names[position] = names[companions[position]]
        bound = companions[width - 1] + 1  # from here on, no higher item matters

        if not is_common and _are_lists_cheaper(holder_count, width, candidates, cells):
            for position in range(width):
                renumbered[companions[position]] = position
            inner_holders = holders_of(baskets, chosen, bound, renumbered, counts)
            for position in range(width):
                renumbered[companions[position]] = LEFT_OUT
            inner_baskets = baskets_of(inner_holders, holder_count)
            inner = Projection(inner_baskets, inner_holders, inner_names, np.empty((0, 0), np.uint64))
            fits = search(job, inner, 0, candidates, length)
        else:
            bits = _rows_with(dense, item, companions) if is_common else bit_matrix(baskets, chosen, bound, companions)
            if wants_all:
                fits = search_frequent(job, bits, inner_names, counts, holder_count, length)
            else:
                fits = search_closed(job, bits, inner_names, counts, candidates, length)
        if not fits:
            return False
    return True


@kernel
def _are_lists_cheaper(baskets: int, items: int, candidates: int, cells: int) -> bool:
    """Weigh intersecting every pair of items against visiting every pair in every basket."""
    by_bits = candidates * items * (baskets / WORD_BITS + _COST_OF_AN_INTERSECTION)
    by_lists = _COST_OF_A_CELL * cells * (cells / baskets + _CELLS_TO_REACH_A_BASKET)
    return by_bits > by_lists + _COST_OF_A_PROJECTION * candidates


@kernel
def _frequent_in_baskets(baskets: Lists, chosen: Codes, bound: int, min_count: int, scratch: Ints) -> tuple[Ints, Ints]:
    """Give the items below `bound` that are frequent in the chosen baskets, rising, and their counts.

    Invariant: the tally is all zeros between calls. With few baskets, the items that were met are listed, so that only
    these items need a look.
    """
    tally = scratch[_TALLY]
    met = scratch[_MET]
    kept = scratch[_KEPT]
    has_few_baskets = _SCANNED_PER_BASKET * len(chosen) < bound
    number_met = 0
    for position in range(len(chosen)):
        for at in visit(baskets.starts, baskets.cells, chosen, position):
            item = baskets.cells[at]
            if item >= bound:
                break
            if has_few_baskets:
                met[number_met] = item
                number_met += tally[item] == 0  # an item that was met before is overwritten, which spares a branch
            tally[item] += 1

    number_kept = 0
    for position in range(number_met):
        kept[number_kept] = met[position]
        number_kept += tally[met[position]] >= min_count
    if has_few_baskets and number_kept**2 < _SORTING_STEPS_PER_SCANNED * bound:
        _sort(kept, number_kept)
    else:
        number_kept = 0
        for item in range(bound):
            kept[number_kept] = item
            number_kept += tally[item] >= min_count

    counts = scratch[_COUNTS]
    for position in range(number_kept):
        counts[position] = tally[kept[position]]
    for position in range(number_met if has_few_baskets else bound):
        tally[met[position] if has_few_baskets else position] = 0
    return kept[:number_kept], counts[:number_kept]


@kernel
def _sort(items: Ints, length: int) -> None:
    """Put the first few items in rising order. This is an insertion sort."""
    for position in range(1, length):
        item = items[position]
        place = position
        while place and items[place - 1] > item:
            items[place] = items[place - 1]
            place -= 1
        items[place] = item


@kernel
def _frequent_in_bits(bits: Bits, item: int, bound: int, min_count: int) -> tuple[Ints, Ints]:
    """Give the items below `bound` that are frequent together with `item`, rising, and their counts."""
    kept = np.empty(bound + 1, np.int64)
    counts = np.empty(bound + 1, np.int64)
    number_kept = 0
    for other in range(bound):
        count = 0
        for word in range(bits.shape[1]):
            count += popcount(bits[item, word] & bits[other, word])
        kept[number_kept] = other
        counts[number_kept] = count
        number_kept += count >= min_count
    return kept[:number_kept], counts[:number_kept]


@kernel
def _rows_with(bits: Bits, item: int, others: Ints) -> Bits:
    """Intersect an item's row with each of the others' rows, and leave as many rows again for a search."""
    both = np.empty((2 * len(others) + 2, bits.shape[1]), np.uint64)
    for row in range(len(others)):
        for word in range(bits.shape[1]):
            both[row, word] = bits[item, word] & bits[others[row], word]
    return both
