"""A hash table that is built and searched a whole column at a time."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from xrm.base.lists import HASH_MULTIPLIER, Rows

Hashes: TypeAlias = NDArray[np.uint64]

_SPARE_BITS = 2  # with at least four slots for each hash, few hashes lose their slot


class HashIndex:
    """Finds the first row that holds a hash. Hashes that lose their slot go to a smaller index of the same kind.

    Args:
        hashes: The hash of every row, and a spare cell at `missing`.
        rows: The rows to index, in rising order.
        missing: The row that stands for "not found".
    """

    def __init__(self, hashes: Hashes, rows: Rows, missing: int, multiplier: int = HASH_MULTIPLIER) -> None:
        self._hashes = hashes
        self._missing = missing
        self._multiplier = np.uint64(multiplier)
        slot_bits = len(rows).bit_length() + _SPARE_BITS
        self._shift = np.uint64(64 - slot_bits)

        own_hashes = hashes[rows]
        slots = self._slots(own_hashes)
        self._table = np.full(2**slot_bits, missing, dtype=np.int32)
        self._table[slots[::-1]] = rows[::-1]  # in reverse, so that the first row of a slot stays

        winners = self._table.take(slots)
        crowded_out = np.flatnonzero(winners != rows)
        has_other_hash = hashes[winners[crowded_out]] != own_hashes[crowded_out]
        self.has_repeats: bool = not has_other_hash.all()
        """Whether two indexed rows have one hash."""
        self._overflow: HashIndex | None = None
        if has_other_hash.any():
            another_odd_multiplier = (multiplier**2 + 2) % 2**64
            self._overflow = HashIndex(hashes, rows[crowded_out[has_other_hash]], missing, another_odd_multiplier)
            self.has_repeats |= self._overflow.has_repeats

    def _slots(self, hashes: Hashes) -> NDArray[np.int64]:
        slots = hashes * self._multiplier
        slots >>= self._shift
        return slots.view(np.int64)

    def find(self, hashes: Hashes) -> Rows:
        """Give the first row that has each hash, or `missing`."""
        rows = self._table.take(self._slots(hashes)).astype(np.intp)
        elsewhere = np.flatnonzero(self._hashes.take(rows) != hashes)
        if self._overflow and len(elsewhere):
            rows[elsewhere] = self._overflow.find(hashes[elsewhere])
        else:
            rows[elsewhere] = self._missing
        return rows
