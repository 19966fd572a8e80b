"""Splitting large text into numbered cells, in one pass that makes no string for a cell."""

from itertools import pairwise
from typing import TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.lists import HASH_MULTIPLIER, Codes, Ints, Lists
from xrm.base.threads import parallel_map, thread_count
from xrm.compiling import kernel, signed
from xrm.data.tables.sheet import CodedCells

_Bytes: TypeAlias = NDArray[np.uint8]

_LINE_FEED = ord("\n")
_QUOTE = ord('"')
_END_OF_SPELLING = 0  # no text has this byte
_QUOTED_CELL = r'\A"(?:[^"]|"")*"\z'
_LEAST_PIECE_BYTES = 2**19  # a smaller piece is split sooner than a thread starts
_FIRST_SLOT_BITS = 16
_MORE_SLOT_BITS = 2  # a piece is split again, with a larger table, when its table fills up

# A cell's key is its bytes as a number in base 257. No byte is 0, so up to 7 bytes no two cells have one key.
_BASE = 257
_LONGEST_EXACT_KEY = 7
_MARK_OF_A_LONG_KEY = 2**63  # no exact key has this bit, so equal keys are both exact or both not


def split_lines(text: bytes, separator: str) -> CodedCells | None:
    """Give the cells of each line that are not empty. A tab counts as a space where spaces separate.

    Gives None if some cell starts with a quote, and yet does not plainly stand in quotes.
    """
    ends_cell = np.zeros(256, np.bool_)
    ends_cell[[_LINE_FEED, ord(separator)]] = True
    ends_cell[ord("\t")] |= separator == " "
    if not text.endswith(b"\n"):
        text += b"\n"
    content = np.frombuffer(text, np.uint8)
    pieces = [content[start:end] for start, end in pairwise(_cuts_between_lines(text))]
    spellings: list[str] = []
    parts = []
    for own_spellings, lines in parallel_map(lambda piece: _split_piece(piece, ends_cell), pieces):
        if spellings:
            np.add(lines.cells, len(spellings), out=lines.cells)
        parts.append(lines)
        spellings += own_spellings
    texts = pl.Series(spellings, dtype=pl.String)
    unquoted = _unquoted(texts) if b'"' in text else texts
    return None if unquoted is None else CodedCells(unquoted, Lists.concat(parts))


def _unquoted(spellings: pl.Series) -> pl.Series | None:
    """Take the quotes off the spellings that stand in quotes. Give None if any other spelling starts with a quote."""
    starts_with_quote = spellings.str.contains(r'\A\s*"')
    if not spellings.filter(starts_with_quote).str.contains(_QUOTED_CELL).all():
        return None
    inner = spellings.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"', literal=True)
    return inner.zip_with(starts_with_quote, spellings)


def _cuts_between_lines(text: bytes) -> list[int]:
    """Cut the text into a piece for each thread. A cut inside quotes leaves a cell whose quote is not closed."""
    pieces = min(thread_count(), len(text) // _LEAST_PIECE_BYTES + 1)
    cuts = {text.index(b"\n", len(text) * number // pieces) + 1 for number in range(1, pieces)}
    return sorted({0, *cuts, len(text)})


def _split_piece(text: _Bytes, ends_cell: NDArray[np.bool_]) -> tuple[list[str], Lists]:
    starts = np.empty(np.count_nonzero(text == _LINE_FEED) + 1, np.int64)
    # There is room for the worst case, since memory that is never written costs nothing.
    cells = np.empty(len(text) // 2, np.uint32)
    joined = np.empty(len(text), np.uint8)
    slot_bits = _FIRST_SLOT_BITS
    while True:
        lines, joined_bytes = _number_cells(text, ends_cell, slot_bits, starts, cells, joined)
        if lines:
            break
        slot_bits += _MORE_SLOT_BITS
    spellings = joined[:joined_bytes].tobytes().decode().split(chr(_END_OF_SPELLING))[:-1]
    return spellings, Lists(starts[: lines + 1], cells[: starts[lines]])


@kernel
def _number_cells(
    text: _Bytes,
    ends_cell: NDArray[np.bool_],
    slot_bits: int,
    starts: Ints,
    cells: Codes,
    joined: _Bytes,
) -> tuple[int, int]:
    """Fill `starts` and `cells` with the lines, and `joined` with the distinct spellings, each with an end mark.

    A cell that starts with a quote ends only outside quotes, and keeps its quotes. Gives the number of lines and the
    bytes of `joined`; or no lines if the slots are too few.

    The spellings are numbered as they first occur, and found again through a hash table with linear probing. Invariant:
    a slot holds a spelling's number plus 1, or 0 if the slot is free, and at least half of the slots are free.
    """
    slots = np.zeros(1 << slot_bits, np.uint32)
    last_slot = np.uint64(len(slots) - 1)
    shift = np.uint64(64 - slot_bits)
    # For each number that a slot can hold: the spelling's key, and where the spelling ends in `joined`.
    keys = np.empty(len(slots) // 2 + 1, np.uint64)
    ends = np.empty(len(keys), np.uint64)
    ends[0] = 0
    one = np.uint64(1)  # unsigned positions are not tested for wrapping around
    spellings = 0
    lines = 0
    cell_count = np.uint64(0)
    starts[0] = 0

    last = np.uint64(len(text) - 1)  # the last byte is a line feed
    at = np.uint64(0)
    while at <= last:
        start = at
        key = np.uint64(0)
        if text[at] == _QUOTE:
            is_in_quotes = False
            while at < last and (is_in_quotes or not ends_cell[text[at]]):
                is_in_quotes ^= text[at] == _QUOTE
                key = key * np.uint64(_BASE) + text[at]
                at += one
        while not ends_cell[text[at]]:
            key = key * np.uint64(_BASE) + text[at]
            at += one
        length = at - start

        if length:
            if length > _LONGEST_EXACT_KEY:
                key |= np.uint64(_MARK_OF_A_LONG_KEY)
            slot = (key * np.uint64(HASH_MULTIPLIER)) >> shift
            held = np.uint64(slots[slot])
            while held:
                if keys[held] == key:
                    if length <= _LONGEST_EXACT_KEY:
                        break
                    if _are_equal(joined, ends[held - one], ends[held] - one, text, start, length):
                        break
                slot = (slot + one) & last_slot
                held = np.uint64(slots[slot])
            if not held:
                spellings += 1
                if spellings == len(keys):
                    return 0, 0
                held = np.uint64(spellings)
                slots[slot] = held
                keys[held] = key
                ends[held] = _append(joined, ends[held - one], text, start, length)
            cells[cell_count] = held - one
            cell_count += one

        if text[at] == _LINE_FEED:
            lines += 1
            starts[lines] = cell_count
        at += one
    return lines, signed(ends[spellings])


@kernel
def _are_equal(
    joined: _Bytes, first: np.uint64, end: np.uint64, text: _Bytes, start: np.uint64, length: np.uint64
) -> bool:
    """Tell whether `joined[first:end]` equals the cell that has this start and length."""
    if end - first != length:
        return False
    is_equal = True
    for offset in range(length):
        is_equal &= joined[first + offset] == text[start + offset]
    return is_equal


@kernel
def _append(joined: _Bytes, end: np.uint64, text: _Bytes, start: np.uint64, length: np.uint64) -> int:
    """Copy a cell and an end mark to the end of `joined`, and give the new end."""
    for offset in range(length):
        joined[end + offset] = text[start + offset]
    joined[end + length] = _END_OF_SPELLING
    return signed(end + length) + 1
