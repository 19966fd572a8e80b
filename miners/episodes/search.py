"""Frequent episodes, grown a whole group at a time from lists of latest occurrences.

Growing a symbol at a time would miss episodes when ε > 0: an added symbol can widen a group into reach of a gap.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xrm.compiling import kernel, prefetch
from xrm.plugin import parallel_map, progress

from ..thresholds import TooMany
from .groups import Groups, Slots

_COUNT, _TAKEN_UNTIL, _ENTRIES, _CURSOR = range(4)


class Limits(NamedTuple):
    min_gap: int
    max_gap: int
    level: int
    min_count: int
    most: int
    thin: bool = True


class _Timeline(NamedTuple):
    """The groups whose interval starts at slot t are `starts[t]` to `starts[t + 1]` of `group` and `hi`."""

    starts: NDArray[np.int64]
    group: Slots
    hi: Slots
    stops: Slots


def frequent_episodes(groups: Groups, stops: Slots, limits: Limits) -> tuple[Slots, Slots]:
    """Each episode's groups, padded with -1, in lexicographic order; and its frequency."""
    timeline, total = _timeline(groups, stops), len(groups.starts) - 1
    found = np.zeros(1, np.int64)  # threads race on it, so it only says when to stop

    def search(firsts: range) -> Slots:
        return _search(groups, timeline, limits, firsts.start, firsts.stop, found)

    step, rows = total // 512 + 1, [np.empty((0, limits.level + 1), np.int32)]
    tasks = [range(first, min(first + step, total)) for first in range(0, total, step)]
    with progress("Searching", len(tasks)) as advance:
        for block in parallel_map(search, tasks, on_exit=lambda: found.fill(2**62)):
            rows.append(block)
            if max(found[0], sum(map(len, rows))) > limits.most:
                raise TooMany
            advance(1)
    table = np.concatenate(rows)
    return np.ascontiguousarray(table[:, 1:]), table[:, 0].copy()


@kernel
def _timeline(groups: Groups, stops: Slots) -> _Timeline:
    starts = np.zeros(len(stops) + 3, np.int64)
    for lo in groups.lo:
        starts[lo + 2] += 1
    for slot in range(1, len(starts)):
        starts[slot] += starts[slot - 1]
    group, hi = np.empty_like(groups.lo), np.empty_like(groups.hi)
    for number in range(len(groups.starts) - 1):
        for n in range(groups.starts[number], groups.starts[number + 1]):
            at = starts[groups.lo[n] + 1]
            group[at], hi[at] = number, groups.hi[n]
            starts[groups.lo[n] + 1] += 1
    return _Timeline(starts, group, hi, stops)


@kernel
def _search(
    groups: Groups, timeline: _Timeline, limits: Limits, first: int, last: int, found: NDArray[np.int64]
) -> Slots:
    rows, row = [np.int32(0) for _ in range(0)], np.full(limits.level + 1, -1, np.int32)
    tallies = np.zeros((len(groups.starts), 4), np.int64)
    for group in range(first, last):
        begin, end = groups.starts[group], groups.starts[group + 1]
        row[0], row[1] = end - begin, group  # a group's intervals never overlap
        _grow(timeline, limits, groups.lo[begin:end], groups.hi[begin:end], row, 1, tallies, rows, found)
    table = np.empty(len(rows), np.int32)
    for n in range(len(rows)):
        table[n] = rows[n]
    return table.reshape(-1, len(row))


@kernel
def _grow(
    timeline: _Timeline,
    limits: Limits,
    starts: Slots,
    ends: Slots,
    row: Slots,
    length: int,
    tallies: NDArray[np.int64],
    rows: list[np.int32],
    found: NDArray[np.int64],
) -> None:
    """Record the episode in `row`, whose latest occurrences are given, and then all that extend it."""
    for cell in row:
        rows.append(cell)
    found[0] += 1
    if length == limits.level or found[0] > limits.most:
        return
    children, counts, bounds, new_starts, new_ends = _extensions(timeline, limits, starts, ends, length, tallies)
    for n in range(len(children)):
        row[0], row[length + 1] = counts[n], children[n]
        own_starts, own_ends = new_starts[bounds[n] : bounds[n + 1]], new_ends[bounds[n] : bounds[n + 1]]
        kept = _thinned(own_starts, own_ends, limits.max_gap - limits.min_gap + 1) if limits.thin else len(own_ends)
        _grow(timeline, limits, own_starts[:kept], own_ends[:kept], row, length + 1, tallies, rows, found)
    row[length + 1] = -1


@kernel
def _followers(timeline: _Timeline, limits: Limits, ends: Slots, n: int) -> range:
    """The timeline's entries of which occurrence n is the latest prefix."""
    far, near = ends[min(n + 16, len(ends) - 1)], timeline.starts[ends[min(n + 8, len(ends) - 1)] + 1]
    prefetch(timeline.starts, far + 1)  # in a long trace, occurrences lie too far apart for the cache
    prefetch(timeline.stops, far)
    prefetch(timeline.group, near + 8)
    prefetch(timeline.hi, near + 8)
    stop = min(ends[n] + limits.max_gap + 1, timeline.stops[ends[n]])
    if n + 1 < len(ends):
        stop = min(stop, ends[n + 1] + limits.min_gap)
    return range(np.uint64(timeline.starts[min(ends[n] + limits.min_gap, stop)]), np.uint64(timeline.starts[stop]))


@kernel
def _extensions(
    timeline: _Timeline, limits: Limits, starts: Slots, ends: Slots, length: int, tallies: NDArray[np.int64]
) -> tuple[Slots, Slots, NDArray[np.int64], Slots, Slots]:
    """The groups that extend an episode frequently, their frequencies, and their occurrences unless they are last."""
    tallies[:] = 0
    for n in range(len(ends)):
        for at in _followers(timeline, limits, ends, n):
            group = np.uint32(timeline.group[at])
            is_free = starts[n] >= tallies[group, _TAKEN_UNTIL]
            tallies[group, _COUNT] += is_free
            tallies[group, _TAKEN_UNTIL] += is_free * (timeline.hi[at] + 1 - tallies[group, _TAKEN_UNTIL])
            tallies[group, _ENTRIES] += 1
    children, counts = np.empty(len(tallies), np.int32), np.empty(len(tallies), np.int32)
    bounds, found = np.zeros(len(tallies) + 1, np.int64), 0
    for child in range(len(tallies)):
        if tallies[child, _COUNT] >= limits.min_count:
            children[found], counts[found], tallies[child, _CURSOR] = child, tallies[child, _COUNT], bounds[found]
            bounds[found + 1] = bounds[found] + tallies[child, _ENTRIES] * (length + 1 < limits.level)
            found += 1
    new_starts, new_ends = np.empty(bounds[found], np.int32), np.empty(bounds[found], np.int32)
    for n in range(len(ends) if len(new_ends) else 0):
        for at in _followers(timeline, limits, ends, n):
            group = np.uint32(timeline.group[at])
            if tallies[group, _COUNT] >= limits.min_count:
                new_starts[tallies[group, _CURSOR]], new_ends[tallies[group, _CURSOR]] = starts[n], timeline.hi[at]
                tallies[group, _CURSOR] += 1
    return children[:found], counts, bounds, new_starts, new_ends


@kernel
def _thinned(starts: Slots, ends: Slots, reach: int) -> int:
    """Drop each occurrence whose followers its neighbours reach with the same start. Gives how many are left."""
    kept = min(len(ends), 1)
    for n in range(1, len(ends)):
        if n + 1 == len(ends) or starts[kept - 1] != starts[n] or ends[n + 1] - ends[kept - 1] > reach:
            starts[kept], ends[kept] = starts[n], ends[n]
            kept += 1
    return kept
