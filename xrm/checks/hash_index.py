"""A hash table that is built and searched a whole column at a time."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from xrm.base.lists import HASH_MULTIPLIER, Ints, Mask, Rows
from xrm.base.threads import blocks, parallel_map

Hashes: TypeAlias = NDArray[np.uint64]

_HASH_BITS = 64
_SPARE_BITS = 1  # with at least two slots for each hash, few hashes lose their slot
_LEAST_SLOT_BITS = 16  # in a small index, spare slots cost less than further indexes would
_ROWS_AT_ONCE = 2**16  # so that a block's temporary arrays stay in the processor's cache


class HashIndex:
    """Finds the first row that holds a hash. Hashes that lose their slot go to a smaller index of the same kind.

    A hash's high bits choose its slot. The slot holds the hash's other bits and then its row, so that one look at
    memory finds the row and proves the match.

    Args:
        hashes: The hash of every row. The high bits must be as good as random.
        is_indexed: For each row, whether the row can be found. By default every row can.

    Attributes:
        missing: The row that stands for "not found", which is the number of rows.
        has_repeats: Whether two indexed rows have one hash.
    """

    def __init__(self, hashes: Hashes, is_indexed: Mask | None = None) -> None:
        self._hashes = hashes
        self._is_indexed = np.ones(len(hashes), np.bool_) if is_indexed is None else is_indexed
        self.missing = len(hashes)
        self._slot_bits = max(self.missing.bit_length() + _SPARE_BITS, _LEAST_SLOT_BITS)
        self._table = np.full(2**self._slot_bits, self.missing, np.uint64)

        # Rows are written from the last to the first, so that the first row of a slot stays.
        row_blocks = blocks(self.missing, _ROWS_AT_ONCE)
        for block in reversed(row_blocks):
            self._write(self._indexed_rows(block)[::-1])

        losers, have_repeats = zip(*parallel_map(self._losers, row_blocks), strict=True)
        crowded_out = np.concatenate(losers)
        self.has_repeats: bool = any(have_repeats)
        self._overflow_rows = np.append(crowded_out, self.missing)
        self._overflow: HashIndex | None = None
        if len(crowded_out):
            self._overflow = HashIndex(_stirred(hashes[crowded_out]))
            self.has_repeats |= self._overflow.has_repeats

    def find(self, hashes: Hashes) -> Rows:
        """Give the first row that has each hash, or `missing`."""
        rows = self._rows_in_slots(hashes)
        elsewhere = np.flatnonzero(rows > self.missing)
        if self._overflow and len(elsewhere):
            positions = self._overflow.find(_stirred(hashes.take(elsewhere)))
            rows[elsewhere] = self._overflow_rows.take(positions)
        else:
            rows[elsewhere] = self.missing
        return rows.view(np.intp)

    def _indexed_rows(self, block: slice) -> Rows:
        rows: Rows = block.start + np.flatnonzero(self._is_indexed[block])
        return rows

    def _write(self, rows: Rows) -> None:
        hashes = self._hashes.take(rows)
        self._table[self._slots(hashes)] = (hashes << self._slot_bits) | rows.view(np.uint64)

    def _losers(self, block: slice) -> tuple[Rows, bool]:
        """Give the rows whose slot went to another hash, and tell whether any slot went to an earlier equal hash."""
        rows = self._indexed_rows(block)
        winners = self._rows_in_slots(self._hashes.take(rows))
        is_crowded_out = winners > self.missing
        is_repeat = ~is_crowded_out & (winners.view(np.intp) != rows)
        return rows[is_crowded_out], bool(is_repeat.any())

    def _slots(self, hashes: Hashes) -> Ints:
        return (hashes >> (_HASH_BITS - self._slot_bits)).view(np.int64)

    def _rows_in_slots(self, hashes: Hashes) -> NDArray[np.uint64]:
        """Give the row in each hash's slot. Where the slot does not hold that hash, the number is past `missing`."""
        rows = self._table.take(self._slots(hashes))
        rows ^= hashes << self._slot_bits
        return rows


def _stirred(hashes: Hashes) -> Hashes:
    """Give hashes that shared a slot other high bits. Hashes that differ still differ, as the multiplier is odd."""
    return hashes * np.uint64(HASH_MULTIPLIER)
