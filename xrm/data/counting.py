"""Counting given itemsets in baskets, all at once. Sorted sets share their prefixes, so each costs about one AND."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.compiling import intersect, kernel, span
from xrm.model.tables import as_sets, flattened, nested
from xrm.reporting import progress
from xrm.threads import blocks, parallel_map

_Ints = NDArray[np.int64]
_MATRIX_BITS = 2**29


def count_sets(starts: _Ints, cells: NDArray[np.uint32], items: int, sets: pl.Series) -> _Ints:
    """How many baskets hold each list of item numbers. A number past the last item is in no basket."""
    members, lengths = flattened(sets)
    distinct, lengths = as_sets(members.cast(pl.UInt32).to_numpy(), lengths)
    ordered = nested(pl.Series(distinct), lengths).to_frame("set").with_row_index().sort("set")
    members, lengths = flattened(ordered["set"])
    is_used = np.bincount(members.to_numpy(), minlength=items) > 0
    used = int(is_used.sum())
    row_of = np.where(is_used, np.cumsum(is_used) - 1, used)
    rows, bounds = row_of[members.to_numpy()], np.concatenate([[0], np.cumsum(lengths)])
    size, longest = len(starts) - 1, int(lengths.max(initial=0))
    cells = np.require(cells, requirements=["C", "W"])

    def count(task: tuple[slice, slice]) -> _Ints:
        baskets, chosen = task
        bits = np.zeros((used + longest + 1, (baskets.stop - baskets.start + 63) // 64), np.uint64)
        _fill(starts[baskets.start : baskets.stop + 1], cells, row_of, bits)
        return _count(bits, used, rows, bounds[chosen.start : chosen.stop + 1], baskets.stop - baskets.start)

    step = int(np.clip(_MATRIX_BITS // (used + longest + 1), 512, 2**13))
    tasks = [(baskets, chosen) for baskets in blocks(size, step) for chosen in blocks(len(sets), 2**19)]
    totals = np.zeros(len(sets), np.int64)
    with progress("Counting", len(tasks)) as advance:
        for (_, chosen), counts in zip(tasks, parallel_map(count, tasks), strict=True):
            totals[chosen] += counts
            advance(1)
    totals[ordered["index"].to_numpy()] = totals.copy()
    return totals


@kernel
def _fill(starts: _Ints, cells: NDArray[np.uint32], row_of: _Ints, bits: NDArray[np.uint64]) -> None:
    for basket in range(len(starts) - 1):
        for at in span(starts, basket):
            bits[row_of[cells[at]], basket // 64] |= np.uint64(1) << np.uint64(basket % 64)


@kernel
def _count(bits: NDArray[np.uint64], used: int, rows: _Ints, bounds: _Ints, size: int) -> _Ints:
    """Row `used + k` holds the baskets of the current set's first k + 1 items."""
    counts, of_prefix = np.empty(len(bounds) - 1, np.int64), np.empty(len(bits) - used + 1, np.int64)
    of_prefix[0], known, previous = size, 0, 0
    for number in range(len(counts)):
        start, length, depth = bounds[number], bounds[number + 1] - bounds[number], 0
        while depth < min(known, length) and rows[start + depth] == rows[previous + depth]:
            depth += 1
        while depth < length and of_prefix[depth]:
            row = rows[start + depth]
            of_prefix[depth + 1] = intersect(bits, row, used + depth - 1 if depth else row, used + depth)
            depth += 1
        counts[number], known, previous = of_prefix[depth], depth, start
    return counts
