"""Windows as baskets, the search that counts examples and not windows, and the windows' responses."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xrm.compiling import intersect, kernel, popcount, signed, span
from xrm.plugin import Codes, Ints, Lists

from ..sets.job import SHARED, SIZE, SPARE, Bits, Job, write_path

HOLDERS = 3
"""The column of the tree, beside the count of positives, for the count of all examples."""
_WINDOWS, _EXAMPLES, _POSITIVES, _LAST, _END = 0, 1, 2, 3, 4


class Windows(NamedTuple):
    symbols: Lists
    example: Codes
    first_event: Ints


@kernel
def windows_of(example: Codes, frame: Ints, symbol: Ints, symbols: int, width: int, keep_all: bool) -> Windows:
    """A window from each frame that holds a symbol, with its distinct symbols; those numbered -1 are left out.

    Unless `keep_all`, a window that has nothing which the one before it lacked is dropped, as it adds no set.
    """
    starts, owner, first = (
        np.zeros(len(frame) + 1, np.int64),
        np.empty(len(frame), np.uint32),
        np.empty(len(frame), np.int64),
    )
    cells, size, kept = np.empty(len(frame) + symbols, np.uint32), 0, 0
    seen_at = np.zeros(symbols, np.int64)
    previous = -1
    for start in range(len(frame)):
        is_first = start == 0 or example[start] != example[start - 1]
        if not is_first and frame[start] == frame[start - 1]:
            continue
        if size + symbols > len(cells):
            larger = np.empty(2 * len(cells), np.uint32)
            for at in range(size):
                larger[at] = cells[at]
            cells = larger
        end, event, is_new = size, start, keep_all
        while event < len(frame) and example[event] == example[start] and frame[event] < frame[start] + width:
            found, event = symbol[event], event + 1
            if found >= 0 and seen_at[found] != start + 1:
                is_new |= is_first or seen_at[found] != previous + 1
                seen_at[found], cells[end] = start + 1, found
                end += 1
        previous = start
        if is_new:
            size, starts[kept + 1], owner[kept], first[kept] = end, end, example[start], start
            kept += 1
    return Windows(Lists(starts[: kept + 1], cells[:size]), owner[:kept], first[:kept])


class Classes(NamedTuple):
    """Which examples are positive, and the confidence that a set needs, with these weights on the two classes."""

    is_positive: NDArray[np.bool_]
    minconf: float
    positive_weight: int
    negative_weight: int


@kernel
def search(
    job: Job, windows: Windows, classes: Classes, tally: Ints, chosen: Codes, first: int, last: int, depth: int
) -> bool:
    """Extend the current set, which the `chosen` windows hold, by each symbol from `first` up to `last`.

    A set grows only by symbols below its last, so none is met twice. `tally` is all zeros between calls.
    """
    starts, cells = windows.symbols
    met, number_met = np.empty(last - first + 1, np.int64), 0
    for window in chosen:
        example = signed(windows.example[window])
        for at in span(starts, window):
            symbol = cells[at]
            if first <= symbol < last:
                met[number_met] = symbol
                number_met += tally[symbol, _WINDOWS] == 0
                is_new = tally[symbol, _LAST] <= example
                tally[symbol, _WINDOWS], tally[symbol, _LAST] = tally[symbol, _WINDOWS] + 1, example + 1
                tally[symbol, _EXAMPLES] += is_new
                tally[symbol, _POSITIVES] += is_new and classes.is_positive[example]
    # For each frequent symbol: itself, its examples, its positives, and where its windows start.
    children, number_kept, total = np.empty((number_met + 1, 4), np.int64), 0, 0
    for symbol in range(first, last):
        if tally[symbol, _POSITIVES] >= job.min_count:
            child = children[number_kept]
            child[0], child[1], child[2], child[3] = symbol, tally[symbol, _EXAMPLES], tally[symbol, _POSITIVES], total
            tally[symbol, _END], total, number_kept = total + 1, total + tally[symbol, _WINDOWS], number_kept + 1
    children[number_kept, 3] = total
    goes_on = depth + 1 < job.max_length and number_kept > 0
    holders = np.empty(total if goes_on else 0, np.uint32)
    for window in chosen[: len(chosen) if goes_on else 0]:
        for at in span(starts, window):
            end = tally[cells[at], _END]
            if end:
                holders[end - 1], tally[cells[at], _END] = window, end + 1
    for symbol in met[:number_met]:
        for field in range(5):
            tally[symbol, field] = 0
    for number in range(number_kept):
        symbol, examples, positives = children[number, 0], children[number, 1], children[number, 2]
        job.path[depth], job.state[SHARED] = symbol, min(job.state[SHARED], depth)
        weight = positives * classes.positive_weight
        if weight / (weight + (examples - positives) * classes.negative_weight) < classes.minconf:
            job.state[SPARE] -= 1
        elif write_path(job, depth + 1, positives):
            job.tree[job.state[SIZE] - 1, HOLDERS] = examples
        else:
            return False
        if job.stop[0] or job.state[SPARE] < 0:
            return False
        # Only this call's own symbols were counted, so at the top every lower one is still a candidate.
        bound = symbol if depth == 0 or number == 0 else children[number - 1, 0] + 1
        if goes_on and (depth == 0 or number > 0):
            below = holders[children[number, 3] : children[number + 1, 3]]
            if not search(job, windows, classes, tally, below, 0, bound, depth + 1):
                return False
    return True


@kernel
def add_responses(bits: Bits, sets: Lists, weights: NDArray[np.float64], responses: NDArray[np.float64]) -> None:
    """Add each set's weight to the windows that hold it. `bits` has a row for each symbol, and a spare last one."""
    spare = len(bits) - 1
    for number in range(len(weights)):
        for at in span(sets.starts, number):
            symbol = signed(sets.cells[at])
            intersect(bits, symbol, symbol if at == sets.starts[number] else spare, spare)
        for word in range(bits.shape[1]):
            held = bits[spare, word]
            while held:
                rest = held & (held - np.uint64(1))
                responses[64 * word + popcount((held ^ rest) - np.uint64(1))] += weights[number]
                held = rest
