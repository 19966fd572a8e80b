"""Every closed or maximal set below a prefix, depth first on a bit matrix, without meeting the other frequent sets.

A set takes in each candidate that all its baskets hold. Items that it may not take (later siblings, at any level) are
its rivals: if one is in all its baskets, the same baskets are reached on another branch, and this one is cut.
"""

import numpy as np

from xrm.compiling import intersect, kernel, signed

from .job import CLOSED, MAXIMAL, SHARED, Bits, Ints, Job, with_room, write_path

_ITEM, _COUNT, _ROW = 0, 1, 2


@kernel
def search_closed(job: Job, bits: Bits, names: Ints, counts: Ints, candidates: int, prefix_length: int) -> bool:
    """Each level of the stack holds its candidates, most frequent first, then its rivals that are still frequent."""
    width = len(names)
    stack = np.empty((len(bits), 3), np.uint64)
    begin, split = np.empty(candidates + 2, np.int64), np.empty(candidates + 1, np.int64)
    cursor, length = np.empty(candidates + 1, np.int64), np.empty(candidates + 1, np.int64)
    for entry in range(width):
        stack[entry, _ITEM], stack[entry, _COUNT], stack[entry, _ROW] = names[entry], counts[entry], entry
    _order(stack, 0, candidates)
    level, begin[0], begin[1], split[0], cursor[0], length[0] = 0, 0, width, candidates, 0, prefix_length
    while level >= 0:
        chosen, first, top = cursor[level], begin[level], begin[level + 1]
        if chosen == split[level]:
            level -= 1
            continue
        cursor[level] += 1
        if job.stop[0]:
            return False
        if 2 * top - first + 1 > len(bits):
            bits, stack = with_room(bits, 2 * top - first + 1), with_room(stack, 2 * top - first + 1)
        row, count, size = signed(stack[chosen, _ROW]), signed(stack[chosen, _COUNT]), length[level]
        job.state[SHARED] = min(job.state[SHARED], size)
        job.path[size] = stack[chosen, _ITEM]
        size, end, middle, is_reached_elsewhere = size + 1, top, top, False
        for sibling in range(first, top):
            if sibling == chosen:
                middle = end
                continue
            both = intersect(bits, row, signed(stack[sibling, _ROW]), end)
            if both < count:
                stack[end, _ITEM], stack[end, _COUNT], stack[end, _ROW] = stack[sibling, _ITEM], both, end
                end += both >= job.min_count
            elif sibling < chosen:
                job.path[size] = stack[sibling, _ITEM]
                size += 1
            else:
                is_reached_elsewhere = True
                break
        if is_reached_elsewhere or size > job.max_length:
            continue
        if (job.target == CLOSED or end == top) and not write_path(job, size, count):
            return False
        if middle == top:
            continue
        together = _all_together(job, bits, top, middle, end) if job.target == MAXIMAL else 0
        if together:
            # The candidates are frequent all at once, so nothing else below is maximal.
            if size + middle - top <= job.max_length and not _has_frequent_rival(job, bits, middle, end):
                for entry in range(top, middle):
                    job.path[size + entry - top] = stack[entry, _ITEM]
                if not write_path(job, size + middle - top, together):
                    return False
            continue
        _order(stack, top, middle)
        level += 1
        begin[level + 1], split[level], cursor[level], length[level] = end, middle, top, size
    return True


@kernel
def _order(stack: Bits, first: int, last: int) -> None:
    for entry in range(first + 1, last):
        while entry > first and stack[entry - 1, _COUNT] < stack[entry, _COUNT]:
            for field in range(3):
                stack[entry - 1, field], stack[entry, field] = stack[entry, field], stack[entry - 1, field]
            entry -= 1


@kernel
def _all_together(job: Job, bits: Bits, first: int, last: int, target: int) -> int:
    """The count of these rows' intersection, which is left in `target`; 0 if it is not frequent."""
    count = 0
    for row in range(last - 1, first - 1, -1):
        count = intersect(bits, row, target if count else row, target)
        if count < job.min_count:
            return 0
    return count


@kernel
def _has_frequent_rival(job: Job, bits: Bits, first: int, last: int) -> bool:
    for rival in range(first, last):  # noqa: SIM110 (numba has no any)
        if intersect(bits, rival, last, last + 1) >= job.min_count:
            return True
    return False
