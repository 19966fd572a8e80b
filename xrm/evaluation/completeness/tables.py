"""Sets with their counts, and a hash table that finds sets among them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xrm.base.lists import Codes, Ints, Lists, Mask
from xrm.base.threads import blocks, parallel_map
from xrm.compiling import kernel, prefetch, signed, span

ABSENT = -1
"""The row, or the count, of a set that a table does not have."""

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio, which spreads neighbouring numbers far apart
_HALF_WORD = np.uint64(32)
_ROW_BITS = 2**32 - 1
_TAG_BITS = 2**63 - 2**32  # without the sign, so that no taken slot is ABSENT
_SETS_A_TASK = 2**16  # a few milliseconds, which is worth a thread
_ROWS_AHEAD = 16  # about as many loads as a processor can have under way


class Counted(NamedTuple):
    """Sorted sets, each with the number of baskets that hold the set."""

    sets: Lists
    counts: Ints

    @classmethod
    def concat(cls, parts: Sequence["Counted"]) -> "Counted":
        """Put the parts one after another. There may be no parts."""
        nothing = cls(no_sets(), np.empty(0, np.int64))
        parts = [nothing, *parts]
        return cls(Lists.concat([part.sets for part in parts]), np.concatenate([part.counts for part in parts]))

    def where(self, is_kept: Mask) -> "Counted":
        """Keep some of the sets."""
        if is_kept.all():
            return self
        return Counted(self.sets.gather(np.flatnonzero(is_kept)), self.counts[is_kept])


def lists_of(matrix: Codes) -> Lists:
    """Make a list of each row of a matrix."""
    height, width = matrix.shape
    return Lists(np.arange(height + 1) * width, matrix.ravel())


def matrix_of(sets: Lists, length: int) -> Codes:
    """Make a row of each list. All the lists have this length."""
    return sets.cells.reshape(sets.height, length)


def no_sets() -> Lists:
    """Give no lists at all."""
    return lists_of(np.empty((0, 0), np.uint32))


def united(left: Lists, right: Lists) -> Lists:
    """Give the union of each list with the list that stands beside it, as a sorted set."""
    return left.united_with(right)


def with_items(sets: Lists, items: Sequence[int]) -> Lists:
    """Add the same items to every sorted set."""
    if not items:
        return sets
    return united(sets, lists_of(np.tile(np.array(items, np.uint32), (sets.height, 1))))


class SetTable:
    """Finds sorted sets by their items. A hash only chooses where to look; the items themselves are compared."""

    def __init__(self, sets: Lists) -> None:
        self._sets = sets.for_kernel()
        # At most half of the slots are taken, so that a free slot is always near.
        self._slots = np.full(2 ** (2 * sets.height).bit_length(), ABSENT, np.int64)
        _look_up(self._slots, self._sets, self._sets, inserts=True)

    def find(self, sets: Lists) -> Ints:
        """Give for each set the row of the table's first equal set, or ABSENT."""
        starts, cells = sets.for_kernel()

        def find_some(block: slice) -> Ints:
            some = Lists(starts[block.start : block.stop + 1], cells)
            return _look_up(self._slots, self._sets, some, inserts=False)

        return np.concatenate(list(parallel_map(find_some, blocks(sets.height, _SETS_A_TASK))))


class KnownCounts(SetTable):
    """Sets whose counts need not be counted again."""

    def __init__(self, known: Counted) -> None:
        super().__init__(known.sets)
        self._counts = np.append(known.counts, ABSENT)  # the row ABSENT is the last

    def counts_of(self, sets: Lists) -> Ints:
        """Give the count of each set, or ABSENT."""
        return self._counts[self.find(sets)]


@kernel
def _hashes(sets: Lists) -> Ints:
    """Give a hash of each set, mixed from its items in order."""
    starts, cells = sets
    hashes = np.empty(len(starts) - 1, np.int64)
    for row in range(len(hashes)):
        mixed = _MIXER
        for at in span(starts, row):
            mixed = (mixed ^ np.uint64(cells[at])) * _MIXER
            mixed ^= mixed >> _HALF_WORD
        hashes[row] = signed(mixed)
    return hashes


@kernel
def _look_up(slots: Ints, stored: Lists, sought: Lists, inserts: bool) -> Ints:
    """Give the stored row of each sought set, or ABSENT. With `inserts`, a set that is absent takes a slot.

    A slot has a row in its low bits and a part of that set's hash in its high bits, so that most other sets are told
    apart without a visit to their items.
    """
    stored_starts, stored_cells = stored
    starts, cells = sought
    hashes = _hashes(sought)
    rows = np.full(len(hashes), ABSENT, np.int64)
    last_slot = len(slots) - 1
    for row in range(len(hashes)):
        prefetch(slots, hashes[min(row + _ROWS_AHEAD, len(hashes) - 1)] & last_slot)
        slot = hashes[row] & last_slot
        tag = hashes[row] & _TAG_BITS
        length = starts[row + 1] - starts[row]
        while slots[slot] != ABSENT:
            other = slots[slot] & _ROW_BITS
            if slots[slot] & _TAG_BITS == tag and stored_starts[other + 1] - stored_starts[other] == length:
                is_equal = True
                for position in range(length):
                    is_equal &= stored_cells[stored_starts[other] + position] == cells[starts[row] + position]
                if is_equal:
                    rows[row] = other
                    break
            slot = (slot + 1) & last_slot
        if inserts and rows[row] == ABSENT:
            slots[slot] = tag | row
    return rows
