"""The outer search: for each item, narrow the baskets to those that hold it and the items to those still frequent.

What is left goes into a bit matrix if it is dense, and is narrowed again if it is sparse. Items are numbered from the
most frequent, and a set grows only by items below its last. So each set is met once, after all of its subsets.
"""

from typing import NamedTuple

import numpy as np

from xrm.compiling import kernel, popcount, prefetch, signed, span
from xrm.plugin import Lists

from .closed import search_closed
from .frequent import search_frequent
from .job import CLOSED, FREQUENT, SHARED, Bits, Codes, Ints, Job, write_path


class Database(NamedTuple):
    baskets: Lists
    """With their items rising."""
    holders: Lists
    """The baskets of each item."""
    names: Ints
    """Each item's number in the whole search."""
    bits: Bits
    """The holders as a bit matrix; empty unless the baskets are dense."""


@kernel
def _visit(starts: Ints, cells: Codes, chosen: Codes, position: int) -> range:
    """The cells of one of the chosen baskets. Those lie far apart, so the next ones are fetched meanwhile."""
    prefetch(starts, signed(chosen[np.uint64(min(position + 16, len(chosen) - 1))]))
    prefetch(cells, starts[chosen[np.uint64(min(position + 8, len(chosen) - 1))]])
    return span(starts, chosen[position])


@kernel
def count_holders(baskets: Lists, items: int) -> Ints:
    """The baskets that hold each item, however often they list it."""
    counts, last = np.zeros(items, np.int64), np.zeros(items, np.int64)
    for basket in range(len(baskets.starts) - 1):
        for at in span(baskets.starts, basket):
            item = baskets.cells[at]
            counts[item] += last[item] <= basket
            last[item] = basket + 1
    return counts


@kernel
def holders_of(baskets: Lists, chosen: Codes, renumbered: Ints, counts: Ints) -> Lists:
    """For each item that is renumbered to 0 or more, the positions in `chosen` of the baskets that hold it."""
    starts, ends = np.empty(len(counts) + 1, np.int64), np.empty(len(counts), np.int64)
    starts[0] = 0
    for item in range(len(counts)):
        starts[item + 1], ends[item] = starts[item] + counts[item], starts[item]
    cells = np.empty(starts[-1], np.uint32)
    for position in range(len(chosen)):
        for at in _visit(baskets.starts, baskets.cells, chosen, position):
            cell = baskets.cells[at]
            item = renumbered[cell]
            if item >= 0 and (ends[item] == starts[item] or cells[ends[item] - 1] != position):
                cells[ends[item]] = position
                ends[item] += 1
    return Lists(starts, cells)


@kernel
def baskets_of(holders: Lists, size: int) -> Lists:
    """The baskets again, each with its items rising."""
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
def _frequent_in(baskets: Lists, chosen: Codes, bound: int, min_count: int, scratch: Ints) -> tuple[Ints, Ints]:
    """The items below `bound` that are frequent in the chosen baskets, rising, and their counts."""
    tally, met, kept = scratch[0], scratch[1], scratch[2]
    number_met = number_kept = 0
    for position in range(len(chosen)):
        for at in _visit(baskets.starts, baskets.cells, chosen, position):
            item = baskets.cells[at]
            if item >= bound:
                break
            met[number_met] = item
            number_met += tally[item] == 0
            tally[item] += 1
    is_few = 32 * number_met < bound  # then sorting them beats a scan, which would make the search quadratic
    for position in range(number_met if is_few else bound):
        item = met[position] if is_few else position
        if tally[item] >= min_count:
            place = number_kept
            while place and kept[place - 1] > item:
                kept[place] = kept[place - 1]
                place -= 1
            kept[place] = item
            number_kept += 1
    counts = np.empty(number_kept, np.int64)
    for position in range(number_kept):
        counts[position] = tally[kept[position]]
    for position in range(number_met):
        tally[met[position]] = 0
    return kept[:number_kept], counts


@kernel
def bit_matrix(baskets: Lists, chosen: Codes, bound: int, renumbered: Ints, items: int) -> Bits:
    bits = np.zeros((2 * items + 2, (len(chosen) + 63) // 64), np.uint64)
    for position in range(len(chosen)):
        word, bit = position // 64, np.uint64(1) << np.uint64(position % 64)
        for at in _visit(baskets.starts, baskets.cells, chosen, position):
            item = baskets.cells[at]
            if item >= bound:
                break
            bits[renumbered[item], word] |= bit  # -1 is the last row, which is spare
    return bits


@kernel
def _frequent_with(bits: Bits, item: int, bound: int, min_count: int) -> tuple[Ints, Ints]:
    """`_frequent_in` for the baskets of an item, from their bit matrix."""
    kept, counts, number_kept = np.empty(bound + 1, np.int64), np.empty(bound + 1, np.int64), 0
    for other in range(bound):
        count = 0
        for word in range(bits.shape[1]):
            count += popcount(bits[item, word] & bits[other, word])
        kept[number_kept], counts[number_kept] = other, count
        number_kept += count >= min_count
    return kept[:number_kept], counts[:number_kept]


@kernel
def _rows_with(bits: Bits, item: int, others: Ints) -> Bits:
    both = np.empty((2 * len(others) + 2, bits.shape[1]), np.uint64)
    for row in range(len(others)):
        for word in range(bits.shape[1]):
            both[row, word] = bits[item, word] & bits[others[row], word]
    return both


@kernel
def search(job: Job, database: Database, first: int, last: int, depth: int) -> bool:
    """Find the sets that continue the current prefix with an item from `first` up to `last`."""
    baskets, holders, names, dense = database
    scratch, renumbered = np.zeros((3, len(names) + 1), np.int64), np.empty(len(names), np.int64)
    for item in range(len(names)):
        renumbered[item] = -1
    for item in range(first, last):
        chosen, length = holders.cells[holders.starts[item] : holders.starts[item + 1]], depth + 1
        job.path[depth], job.state[SHARED] = (
            names[item],
            depth if job.target == FREQUENT else min(job.state[SHARED], depth),
        )
        if job.stop[0] or (job.target == FREQUENT and not write_path(job, length, len(chosen))):
            return False
        if job.target == FREQUENT and (length == job.max_length or item == 0):
            continue
        bound = item if job.target == FREQUENT else len(names)
        is_common = len(dense) > 0 and 16 * dense.shape[1] < len(chosen)  # narrowing would save few bits
        if is_common:
            kept, counts = _frequent_with(dense, item, bound, job.min_count)
        else:
            kept, counts = _frequent_in(baskets, chosen, bound, job.min_count, scratch)
        width, candidates, cells, is_reached_elsewhere = 0, 0, 0, False
        for position in range(len(kept)):
            other, count = kept[position], counts[position]
            if job.target == FREQUENT or count < len(chosen):
                kept[width], counts[width] = other, count
                width, candidates, cells = width + 1, candidates + (other < item), cells + count
            elif other < item:
                job.path[length] = names[other]
                length += 1
            elif other > item:
                is_reached_elsewhere = True
        if is_reached_elsewhere or length > job.max_length:
            continue
        is_result = job.target == CLOSED or (job.target != FREQUENT and width == 0)
        if is_result and not write_path(job, length, len(chosen)):
            return False
        if candidates == 0 or length == job.max_length:
            continue
        local_names, counts = np.empty(width, np.int64), counts[:width]
        for position in range(width):
            local_names[position], renumbered[kept[position]] = names[kept[position]], position
        # Intersecting every pair of items, against visiting every pair in every basket.
        by_bits, by_lists = candidates * width * (len(chosen) / 64 + 16), 12.0 * cells * (cells / len(chosen) + 8)
        if by_bits > by_lists + 256.0 * candidates and not is_common:
            inner = holders_of(baskets, chosen, renumbered, counts)
            narrowed = Database(baskets_of(inner, len(chosen)), inner, local_names, np.empty((0, 0), np.uint64))
            fits = search(job, narrowed, 0, candidates, length)
        else:
            bits = (
                _rows_with(dense, item, kept[:width])
                if is_common
                else bit_matrix(baskets, chosen, bound, renumbered, width)
            )
            if job.target == FREQUENT:
                fits = search_frequent(job, bits, local_names, counts, len(chosen), length)
            else:
                fits = search_closed(job, bits, local_names, counts, candidates, length)
        if not fits:
            return False
        for position in range(width):
            renumbered[kept[position]] = -1
    return True
