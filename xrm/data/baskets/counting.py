"""Counting given itemsets in baskets, all at once. Sorted sets share their prefixes, so each costs about one AND."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.lists import Lists, flattened
from xrm.base.progress import progress
from xrm.base.threads import blocks, parallel_map
from xrm.compiling import intersect, kernel, signed, span

_Ints = NDArray[np.int64]
_MATRIX_BITS = 2**29


def counter_of(sets: pl.Series, items: int) -> Callable[[_Ints, NDArray[np.uint32]], _Ints]:
    """Gives, for any baskets, how many hold each list of item numbers. A number past the last item is in no basket."""
    ordered = Lists.from_column(sets).as_sets().to_column().to_frame("set").with_row_index().sort("set")
    members, lengths = flattened(ordered["set"])
    is_used = np.bincount(members.to_numpy(), minlength=items) > 0
    row_of = np.where(is_used, np.cumsum(is_used) - 1, is_used.sum())
    rows, bounds = row_of[members.to_numpy()].astype(np.uint32), np.concatenate([[0], np.cumsum(lengths)])
    return partial(_count_sorted, ordered["index"].to_numpy(), row_of, rows, bounds)


def _count_sorted(
    order: NDArray[np.uint32],
    row_of: _Ints,
    rows: NDArray[np.uint32],
    bounds: _Ints,
    starts: _Ints,
    cells: NDArray[np.uint32],
) -> _Ints:
    used, longest = int(rows.max()) + 1 if len(rows) else 0, int(np.diff(bounds).max(initial=0))
    row_of, bounds, starts = map(_writable, (row_of, bounds, starts))
    rows, cells = _writable(rows), _writable(cells)

    def count(task: tuple[slice, slice]) -> _Ints:
        baskets, chosen = task
        bits = np.zeros((used + longest + 1, (baskets.stop - baskets.start + 63) // 64), np.uint64)
        _fill(starts[baskets.start : baskets.stop + 1], cells, row_of, bits)
        return _count(bits, used, rows, bounds[chosen.start : chosen.stop + 1], baskets.stop - baskets.start)

    step = int(np.clip(_MATRIX_BITS // (used + longest + 1), 512, 2**13))
    tasks = [(baskets, chosen) for baskets in blocks(len(starts) - 1, step) for chosen in blocks(len(order), 2**19)]
    totals = np.zeros(len(order), np.int64)
    with progress("Counting", len(tasks)) as advance:
        for (_, chosen), counts in zip(tasks, parallel_map(count, tasks), strict=True):
            totals[chosen] += counts
            advance(1)
    totals[order] = totals.copy()
    return totals


def _writable(array: NDArray[Any]) -> NDArray[Any]:
    """Kernels are compiled once for writable arrays, and never write to these."""
    return np.require(array, requirements=["C", "W"])


def count_pairs(starts: _Ints, cells: NDArray[np.uint32], numbers: _Ints, first: int, last: int) -> _Ints:
    """At [a - first, b], for b < a, the baskets that hold the items so numbered. No basket may repeat an item."""
    counts = np.zeros((last - first, last), np.int64)
    _count_pairs(_writable(starts), _writable(cells), _writable(numbers), first, counts)
    return counts


@kernel
def _count_pairs(starts: _Ints, cells: NDArray[np.uint32], numbers: _Ints, first: int, counts: _Ints) -> None:
    held = np.empty(counts.shape[1] + 1, np.int64)
    for basket in range(len(starts) - 1):
        size = 0
        for at in span(starts, basket):
            held[size] = numbers[cells[at]]
            size += 0 <= held[size] < counts.shape[1]
        for one in range(size):
            for other in range(one):
                high = max(held[one], held[other])
                if high >= first:
                    counts[np.uint64(high - first), np.uint64(min(held[one], held[other]))] += 1


@kernel
def _fill(starts: _Ints, cells: NDArray[np.uint32], row_of: _Ints, bits: NDArray[np.uint64]) -> None:
    for basket in range(len(starts) - 1):
        for at in span(starts, basket):
            bits[row_of[cells[at]], basket // 64] |= np.uint64(1) << np.uint64(basket % 64)


@kernel
def _count(bits: NDArray[np.uint64], used: int, rows: NDArray[np.uint32], bounds: _Ints, size: int) -> _Ints:
    """Row `used + k` holds the baskets of the current set's first k + 1 items."""
    counts, of_prefix = np.empty(len(bounds) - 1, np.int64), np.empty(len(bits) - used + 1, np.int64)
    of_prefix[0], known, previous = size, 0, 0
    for number in range(len(counts)):
        start, length, depth = bounds[number], bounds[number + 1] - bounds[number], 0
        while depth < min(known, length) and rows[start + depth] == rows[previous + depth]:
            depth += 1
        while depth < length and of_prefix[depth]:
            row = signed(rows[start + depth])
            of_prefix[depth + 1] = intersect(bits, row, used + depth - 1 if depth else row, used + depth)
            depth += 1
        counts[number], known, previous = of_prefix[depth], depth, start
    return counts
