"""Sets with their counts, and a hash table that finds sets among them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xrm.base.lists import Codes, Ints, Lists, Mask
from xrm.compiling import kernel, signed, span

ABSENT = -1
"""The row, or the count, of a set that a table does not have."""

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio, which spreads neighbouring numbers far apart
_HALF_WORD = np.uint64(32)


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
    owners = np.concatenate([left.owners, right.owners])
    return Lists.sets_from_pairs(owners, np.concatenate([left.cells, right.cells]), left.height)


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
        _insert_all(self._slots, self._sets)

    def find(self, sets: Lists) -> Ints:
        """Give for each set the row of the table's first equal set, or ABSENT."""
        rows = np.empty(sets.height, np.int64)
        _find_all(self._slots, self._sets, sets.for_kernel(), rows)
        return rows


class KnownCounts(SetTable):
    """Sets whose counts need not be counted again."""

    def __init__(self, known: Counted) -> None:
        super().__init__(known.sets)
        self._counts = np.append(known.counts, ABSENT)  # the row ABSENT is the last

    def counts_of(self, sets: Lists) -> Ints:
        """Give the count of each set, or ABSENT."""
        return self._counts[self.find(sets)]


@kernel
def _insert_all(slots: Ints, stored: Lists) -> None:
    for row in range(len(stored.starts) - 1):
        slot = _slot_for(slots, stored, stored, row)
        if slots[slot] == ABSENT:
            slots[slot] = row


@kernel
def _find_all(slots: Ints, stored: Lists, sought: Lists, rows: Ints) -> None:
    for row in range(len(rows)):
        rows[row] = slots[_slot_for(slots, stored, sought, row)]


@kernel
def _slot_for(slots: Ints, stored: Lists, sought: Lists, row: int) -> int:
    """Give the slot that has one of the sought sets, or else the free slot where that set belongs."""
    mixed = _MIXER
    for at in span(sought.starts, row):
        mixed = (mixed ^ np.uint64(sought.cells[at])) * _MIXER
        mixed ^= mixed >> _HALF_WORD
    last_slot = len(slots) - 1
    slot = signed(mixed) & last_slot
    start = sought.starts[row]
    length = sought.starts[row + 1] - start
    while slots[slot] != ABSENT:
        other_start = stored.starts[slots[slot]]
        if stored.starts[slots[slot] + 1] - other_start == length:
            agreeing = 0
            while agreeing < length and stored.cells[other_start + agreeing] == sought.cells[start + agreeing]:
                agreeing += 1
            if agreeing == length:
                break
        slot = (slot + 1) & last_slot
    return slot
