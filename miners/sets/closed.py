"""Every closed or maximal set below a prefix, depth first on a bit matrix, without meeting the other frequent sets."""

import numpy as np

from xrm.compiling import intersect, kernel, signed
from xrm.plugin import Ints

from .job import CLOSED, MAXIMAL, SHARED, Bits, Job, with_room, write_path

# The columns of the stack. An entry names its row of the bit matrix, so that sorting entries moves no bits.
_ITEM = 0
_COUNT = 1
_ROW = 2
_COLUMNS = 3


@kernel
def search_closed(job: Job, bits: Bits, names: Ints, counts: Ints, candidates: int, prefix_length: int) -> bool:
    """Write every closed or maximal set that continues the prefix with some of the first `candidates` named items.

    The idea is LCM's. A set takes in each candidate that all its baskets hold, and so is closed at once. The items that
    the set may not take (later siblings, at any level) are its rivals. If a rival is in all the set's baskets, the same
    baskets are reached on another branch, and this branch is cut. A set is maximal if no item stays frequent with it.

    Invariant: each level of the stack holds its candidates, most frequent first, and then its rivals that are still
    frequent. An entry's row of `bits` has the baskets that hold both the entry's item and the prefix of that level.
    """
    stack = np.empty((len(bits), _COLUMNS), np.uint64)
    for entry in range(len(names)):
        stack[entry, _ITEM] = names[entry]
        stack[entry, _COUNT] = counts[entry]
        stack[entry, _ROW] = entry
    _sort_by_count(stack, 0, candidates)

    # For each level.
    first_entry = np.empty(candidates + 2, np.int64)
    first_rival = np.empty(candidates + 1, np.int64)
    next_entry = np.empty(candidates + 1, np.int64)
    length_of_prefix = np.empty(candidates + 1, np.int64)

    level = 0
    first_entry[0] = 0
    first_entry[1] = len(names)
    first_rival[0] = candidates
    next_entry[0] = 0
    length_of_prefix[0] = prefix_length
    while level >= 0:
        chosen = next_entry[level]
        if chosen == first_rival[level]:
            level -= 1
            continue
        next_entry[level] += 1
        if job.stop[0]:
            return False

        first = first_entry[level]
        top = first_entry[level + 1]
        rows_needed = top + (top - first) + 1
        if rows_needed > len(bits):
            bits = with_room(bits, rows_needed)
            stack = with_room(stack, rows_needed)

        row = signed(stack[chosen, _ROW])
        count = signed(stack[chosen, _COUNT])
        length = length_of_prefix[level]
        job.state[SHARED] = min(job.state[SHARED], length)
        job.path[length] = stack[chosen, _ITEM]
        length += 1

        # The next level gets candidates from `top` up to `middle`, and rivals from there up to `end`.
        middle = top
        end = top
        is_reached_elsewhere = False
        for sibling in range(first, top):
            if sibling == chosen:
                middle = end
                continue
            both = intersect(bits, row, signed(stack[sibling, _ROW]), end)
            if both < count:
                stack[end, _ITEM] = stack[sibling, _ITEM]
                stack[end, _COUNT] = both
                stack[end, _ROW] = end
                end += both >= job.min_count  # an infrequent sibling is overwritten, which spares a branch
            elif sibling < chosen:
                job.path[length] = stack[sibling, _ITEM]
                length += 1
            else:
                is_reached_elsewhere = True
                break
        if is_reached_elsewhere or length > job.max_length:
            continue

        is_result = job.target == CLOSED or end == top
        if is_result and not write_path(job, length, count):
            return False
        if middle == top:
            continue

        count_of_all = _count_together(job, bits, top, middle, end) if job.target == MAXIMAL else 0
        if count_of_all:
            # The candidates are frequent all at once, so no other set below is maximal.
            full_length = length + middle - top
            if full_length <= job.max_length and not _has_frequent_rival(job, bits, middle, end):
                for entry in range(top, middle):
                    job.path[length + entry - top] = stack[entry, _ITEM]
                if not write_path(job, full_length, count_of_all):
                    return False
            continue

        _sort_by_count(stack, top, middle)
        level += 1
        first_entry[level + 1] = end
        first_rival[level] = middle
        next_entry[level] = top
        length_of_prefix[level] = length
    return True


@kernel
def _sort_by_count(stack: Bits, first: int, last: int) -> None:
    """Put these entries in order of falling count. They are nearly in order, which suits an insertion sort."""
    for entry in range(first + 1, last):
        while entry > first and stack[entry - 1, _COUNT] < stack[entry, _COUNT]:
            for column in range(_COLUMNS):
                displaced = stack[entry - 1, column]
                stack[entry - 1, column] = stack[entry, column]
                stack[entry, column] = displaced
            entry -= 1


@kernel
def _count_together(job: Job, bits: Bits, first: int, last: int, target: int) -> int:
    """Intersect these rows into the row `target`, and give the count; or 0 if the count is not frequent."""
    count = 0
    for row in range(last - 1, first - 1, -1):
        so_far = target if count else row
        count = intersect(bits, row, so_far, target)
        if count < job.min_count:
            return 0
    return count


@kernel
def _has_frequent_rival(job: Job, bits: Bits, first: int, last: int) -> bool:
    """Tell whether any row from `first` up to `last` is frequent together with the row `last`."""
    for rival in range(first, last):  # noqa: SIM110 (numba has no any)
        if intersect(bits, rival, last, last + 1) >= job.min_count:
            return True
    return False
