"""Kernels that count within an item's projection: the baskets that hold the item.

Items are numbered from the rarest up, so the first item of a sorted set has the set's smallest projection. In a
projection, an item is a row of bits, one for each basket.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xrm.base.lists import Bits, Codes, Ints, Lists
from xrm.compiling import kernel, popcount, prefetch, signed, span

WORD_BITS = 64
_NO_ROW = -1
_MATRIX_BITS = 2**30  # 128 MB for each thread
_HOLDERS_AHEAD = 8  # a basket is fetched in two steps, each this many baskets before the step's result is needed


class Index(NamedTuple):
    """Baskets both ways round. No list has a repeat."""

    baskets: Lists
    """For each basket, its items."""
    holders: Lists
    """For each item, the baskets that hold the item."""


class Scratch(NamedTuple):
    """A cell for each item. A kernel leaves the cells as it found them, so no projection pays for all the items."""

    tally: Ints
    row_of: Ints


def scratch_for(index: Index) -> Scratch:
    """Make the scratch space for one thread."""
    items = index.holders.height
    return Scratch(np.zeros(items, np.int64), np.full(items, _NO_ROW, np.int64))


def transposed(lists: Lists, width: int) -> Lists:
    """Give for each of `width` cell values the lists that hold the value, once each and in order."""
    lists = lists.for_kernel()
    lengths = np.zeros(width, np.int64)
    _count_holders(lists, np.full(width, _NO_ROW), lengths)
    holders = Lists.from_lengths(lengths, np.empty(lengths.sum(), np.uint32))
    _list_holders(lists, np.full(width, _NO_ROW), holders.starts.copy(), holders.cells)
    return holders


@kernel
def _count_holders(lists: Lists, last_holder: Ints, lengths: Ints) -> None:
    """Count the lists that hold each value. `last_holder` keeps a repeat within one list from counting twice."""
    for holder in range(len(lists.starts) - 1):
        for at in span(lists.starts, holder):
            value = lists.cells[at]
            if last_holder[value] != holder:
                last_holder[value] = holder
                lengths[value] += 1


@kernel
def _list_holders(lists: Lists, last_holder: Ints, next_free: Ints, holders: Codes) -> None:
    """Write each value's holders, in order, from the value's place in `next_free` onwards."""
    for holder in range(len(lists.starts) - 1):
        for at in span(lists.starts, holder):
            value = lists.cells[at]
            if last_holder[value] != holder:
                last_holder[value] = holder
                holders[next_free[value]] = holder
                next_free[value] += 1


@kernel
def _fetch_ahead(baskets: Lists, holders: Codes, holder: int) -> None:
    """Start loading the baskets of later holders. In large data, nearly every basket is a miss of the cache."""
    if holder + 2 * _HOLDERS_AHEAD < len(holders):
        prefetch(baskets.starts, signed(holders[holder + 2 * _HOLDERS_AHEAD]))
        prefetch(baskets.cells, baskets.starts[holders[holder + _HOLDERS_AHEAD]])


@kernel
def companions(index: Index, item: int, lowest: int, least: int, scratch: Scratch) -> tuple[Ints, Ints]:
    """Give the items from `lowest` up that share at least `least` baskets with an item, and how many they share."""
    tally = scratch.tally
    met = np.empty(len(tally), np.int64)
    met_count = 0
    for holder in span(index.holders.starts, item):
        _fetch_ahead(index.baskets, index.holders.cells, signed(holder))
        for at in span(index.baskets.starts, signed(index.holders.cells[holder])):
            other = index.baskets.cells[at]
            if other >= lowest:
                if tally[other] == 0:
                    met[met_count] = other
                    met_count += 1
                tally[other] += 1
    counts = np.empty(met_count, np.int64)
    kept = 0
    for position in range(met_count):
        count = tally[met[position]]
        tally[met[position]] = 0
        if count >= least:
            met[kept] = met[position]
            counts[kept] = count
            kept += 1
    return met[:kept], counts[:kept]


@kernel
def project(index: Index, item: int, others: Ints, spare_rows: int, scratch: Scratch) -> Bits:
    """Give the rows of the other items in an item's projection, and after them some empty rows."""
    row_of = scratch.row_of
    for row in range(len(others)):
        row_of[others[row]] = row
    first_holder = index.holders.starts[item]
    size = index.holders.starts[item + 1] - first_holder
    bits = np.zeros((len(others) + spare_rows, (size + WORD_BITS - 1) // WORD_BITS), np.uint64)
    for place in range(size):
        _fetch_ahead(index.baskets, index.holders.cells, first_holder + place)
        word = place // WORD_BITS
        bit = np.uint64(1) << np.uint64(place % WORD_BITS)
        for at in span(index.baskets.starts, signed(index.holders.cells[first_holder + place])):
            row = row_of[index.baskets.cells[at]]
            if row != _NO_ROW:
                bits[row, word] |= bit
    for other in others:
        row_of[other] = _NO_ROW
    return bits


@kernel
def count_shared(bits: Bits, row: int, count: int, other_bits: Bits, other_row: int, least: int) -> int:
    """Count how many of a row's `count` baskets are in another row. Gives 0 as soon as they are under `least`."""
    for word in range(bits.shape[1]):
        count -= popcount(bits[row, word] & ~other_bits[other_row, word])
        if count < least:
            return 0
    return count


@kernel
def frequent_pairs(index: Index, firsts: Ints, least: int, room: int, scratch: Scratch) -> Ints:
    """Give (first, later item, count), end to end, for the frequent pairs. Stops once there are more than `room`."""
    found = [0][:0]
    for first in firsts:
        seconds, counts = companions(index, first, first + 1, least, scratch)
        for position in range(len(seconds)):
            found.append(first)
            found.append(seconds[position])
            found.append(counts[position])
        if len(found) > 3 * room:
            break
    return np.array(found)


@kernel
def _end_of_group(sets: Lists, start: int) -> int:
    """Give the first set after `start` that begins with another item."""
    end = start + 1
    while end < len(sets.starts) - 1 and sets.cells[sets.starts[end]] == sets.cells[sets.starts[start]]:
        end += 1
    return end


@kernel
def _project_members(index: Index, sets: Lists, start: int, end: int, rows: Ints, scratch: Scratch) -> Bits:
    """Project the items of some sets that begin alike, with one spare row. `rows` receives the row of each cell."""
    row_of = scratch.row_of
    members = np.empty(len(row_of), np.int64)
    member_count = 0
    for at in range(sets.starts[start], sets.starts[end]):
        item = sets.cells[at]
        if row_of[item] == _NO_ROW:
            row_of[item] = member_count
            members[member_count] = item
            member_count += 1
        rows[at] = row_of[item]
    return project(index, members[0], members[:member_count], signed(1), scratch)


@kernel
def _select_baskets(bits: Bits, sets: Lists, number: int, rows: Ints) -> int:
    """Put the baskets of one set into the last row, and count them."""
    last = len(bits) - 1
    for word in range(bits.shape[1]):
        bits[last, word] = bits[0, word]  # the first item is in all the baskets
    for at in range(sets.starts[number] + 1, sets.starts[number + 1]):
        row = rows[at]
        for word in range(bits.shape[1]):
            bits[last, word] &= bits[row, word]
    count = 0
    for word in range(bits.shape[1]):
        count += popcount(bits[last, word])
    return count


@kernel
def count_sets(index: Index, sets: Lists, scratch: Scratch) -> Ints:
    """Count sorted sets. None is empty, and the sets that begin with one item stand together."""
    counts = np.empty(len(sets.starts) - 1, np.int64)
    rows = np.empty(len(sets.cells), np.int64)
    start = signed(0)
    while start < len(counts):
        end = _end_of_group(sets, start)
        bits = _project_members(index, sets, start, end, rows, scratch)
        for number in range(start, end):
            counts[number] = _select_baskets(bits, sets, number, rows)
        start = end
    return counts


@kernel
def extend_sets(index: Index, sets: Lists, floors: Ints, items: Ints, counts: Ints, scratch: Scratch) -> None:
    """Find for each set the further item that keeps the most baskets, if any keeps as many as the set's floor.

    The sets are as `count_sets` takes them. `items` and `counts` receive the answers, and `counts` starts at 0.
    """
    rows = np.empty(len(sets.cells), np.int64)
    is_member = np.zeros(len(scratch.tally), np.bool_)
    start = signed(0)
    while start < len(floors):
        end = _end_of_group(sets, start)
        first = signed(sets.cells[sets.starts[start]])
        members = _project_members(index, sets, start, end, rows, scratch)
        others, _ = companions(index, first, signed(0), floors[start:end].min(), scratch)
        rows_at_once = max(_MATRIX_BITS // (WORD_BITS * max(members.shape[1], 1)), 1)
        for offset in range(0, len(others), rows_at_once):
            tried = others[offset : offset + rows_at_once]
            bits = project(index, first, tried, signed(0), scratch)
            for number in range(start, end):
                count = _select_baskets(members, sets, number, rows)
                _mark(sets, number, is_member, np.True_)
                for row in range(len(tried)):
                    least = max(floors[number], counts[number] + 1)
                    if least > count:
                        break
                    if is_member[tried[row]]:
                        continue
                    shared = count_shared(members, len(members) - 1, count, bits, row, least)
                    if shared:
                        items[number] = tried[row]
                        counts[number] = shared
                _mark(sets, number, is_member, np.False_)
        start = end


@kernel
def _mark(sets: Lists, number: int, marks: NDArray[np.bool_], value: np.bool_) -> None:
    """Set the mark of each item of one set to the value."""
    for at in span(sets.starts, number):
        marks[sets.cells[at]] = value
