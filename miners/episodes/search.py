"""Frequent episodes, grown a whole group at a time from lists of latest occurrences.

An episode's list has one occurrence for each slot at which the episode can end: the occurrence that starts latest. The
list rises by start and by end. So the frequency, which counts occurrences that do not overlap, takes one greedy pass.

Growing a symbol at a time would miss episodes when ε > 0: an added symbol can widen a group into reach of a gap.
"""

from typing import NamedTuple

import numpy as np

from xrm.compiling import kernel, prefetch
from xrm.plugin import Ints, parallel_map, progress

from ..thresholds import TooMany
from .groups import Groups
from .traces import NOTHING, Int32s

_MOST_TASKS = 512  # enough to share uneven work among threads, and to show progress
_PAST_ANY_LIMIT = 2**62  # a count of episodes that makes every thread stop

# In a long trace, occurrences lie too far apart for the cache. So a slot's place in the timeline is fetched this many
# occurrences ahead, and the entries at that place when half of the way is gone.
_SLOTS_AHEAD = 16
_ENTRIES_AHEAD = 8

# The columns of the tallies, which have a row for each group that could extend the episode in hand.
_FREQUENCY = 0
_FREE_FROM = 1  # the first slot after the last occurrence that was counted
_OCCURRENCES = 2
_CURSOR = 3  # where the next occurrence is written
_TALLY_COLUMNS = 4


class EpisodeBounds(NamedTuple):
    """Which episodes a search finds."""

    min_gap: int
    max_gap: int
    level: int
    min_count: int
    limit: int
    """The most episodes that may be found."""
    thin: bool = True
    """Whether to drop needless occurrences. Only the time of the search depends on this."""


class _Timeline(NamedTuple):
    """The occurrences of all groups by slot. Entries `starts[t]` up to `starts[t + 1]` begin at slot t."""

    starts: Ints
    group: Int32s
    hi: Int32s
    stops: Int32s
    """For each slot, the first slot that the stream does not reach."""


class _Extensions(NamedTuple):
    """The groups that extend one episode frequently. Group n has the occurrences `firsts[n]` up to `firsts[n + 1]`."""

    groups: Int32s
    frequencies: Int32s
    firsts: Ints
    starts: Int32s
    ends: Int32s


def frequent_episodes(groups: Groups, stops: Int32s, bounds: EpisodeBounds) -> tuple[Int32s, Int32s]:
    """Give each frequent episode's groups, padded with NOTHING, in lexicographic order; and its frequency."""
    timeline = _timeline(groups, stops)
    group_count = len(groups.starts) - 1
    step = group_count // _MOST_TASKS + 1
    firsts = range(0, group_count, step)
    met = np.zeros(1, np.int64)  # threads race on this count, so it only says when to stop

    def search(first: int) -> Int32s:
        return _search(groups, timeline, bounds, first, min(first + step, group_count), met)

    blocks = [np.empty((0, bounds.level + 1), np.int32)]
    found = 0
    with progress("Searching", len(firsts)) as advance:
        for block in parallel_map(search, firsts, on_exit=lambda: met.fill(_PAST_ANY_LIMIT)):
            blocks.append(block)
            found += len(block)
            if max(met[0], found) > bounds.limit:
                raise TooMany
            advance(1)
    table = np.concatenate(blocks)
    return np.ascontiguousarray(table[:, 1:]), table[:, 0].copy()


@kernel
def _timeline(groups: Groups, stops: Int32s) -> _Timeline:
    """Sort the groups' intervals by their first slot, with a counting sort.

    Slot t is counted at `starts[t + 2]`. Summing makes `starts[t + 1]` the cursor of slot t, and filling moves that
    cursor to the start of slot t + 1. The one further cell is for the slot past the end.
    """
    starts = np.zeros(len(stops) + 3, np.int64)
    for lo in groups.lo:
        starts[lo + 2] += 1
    for slot in range(1, len(starts)):
        starts[slot] += starts[slot - 1]
    group = np.empty_like(groups.lo)
    hi = np.empty_like(groups.hi)
    for number in range(len(groups.starts) - 1):
        for n in range(groups.starts[number], groups.starts[number + 1]):
            entry = starts[groups.lo[n] + 1]
            group[entry] = number
            hi[entry] = groups.hi[n]
            starts[groups.lo[n] + 1] += 1
    return _Timeline(starts, group, hi, stops)


@kernel
def _search(groups: Groups, timeline: _Timeline, bounds: EpisodeBounds, first: int, last: int, met: Ints) -> Int32s:
    """Find the episodes that begin with a group from `first` up to `last`. A row is a frequency and then the groups."""
    cells = [np.int32(0) for _ in range(0)]  # an empty list, whose type numba can infer
    row = np.full(bounds.level + 1, NOTHING, np.int32)
    tallies = np.zeros((len(groups.starts), _TALLY_COLUMNS), np.int64)
    for group in range(first, last):
        own = slice(groups.starts[group], groups.starts[group + 1])
        row[0] = own.stop - own.start  # a group's intervals never overlap, so all of them count
        row[1] = group
        _grow(timeline, bounds, groups.lo[own], groups.hi[own], row, 1, tallies, cells, met)
    table = np.empty(len(cells), np.int32)
    for n in range(len(cells)):
        table[n] = cells[n]
    return table.reshape(-1, len(row))


@kernel
def _grow(
    timeline: _Timeline,
    bounds: EpisodeBounds,
    starts: Int32s,
    ends: Int32s,
    row: Int32s,
    length: int,
    tallies: Ints,
    cells: list[np.int32],
    met: Ints,
) -> None:
    """Record the episode in `row`, whose latest occurrences are given, and then every episode that extends it."""
    for cell in row:
        cells.append(cell)
    met[0] += 1
    if length == bounds.level or met[0] > bounds.limit:
        return
    longer = _extensions(timeline, bounds, starts, ends, length, tallies)
    for n in range(len(longer.groups)):
        row[0] = longer.frequencies[n]
        row[length + 1] = longer.groups[n]
        new_starts = longer.starts[longer.firsts[n] : longer.firsts[n + 1]]
        new_ends = longer.ends[longer.firsts[n] : longer.firsts[n + 1]]
        kept = len(new_ends)
        if bounds.thin:
            kept = _thin(new_starts, new_ends, bounds.max_gap - bounds.min_gap + 1)
        _grow(timeline, bounds, new_starts[:kept], new_ends[:kept], row, length + 1, tallies, cells, met)
    row[length + 1] = NOTHING


@kernel
def _followers(timeline: _Timeline, bounds: EpisodeBounds, ends: Int32s, n: int) -> range:
    """Give the timeline's entries that are a gap after occurrence `n`, and not also a gap after a later occurrence."""
    last = len(ends) - 1
    far_slot = ends[min(n + _SLOTS_AHEAD, last)]
    near_entry = timeline.starts[ends[min(n + _ENTRIES_AHEAD, last)] + 1]
    prefetch(timeline.starts, far_slot + 1)
    prefetch(timeline.stops, far_slot)
    prefetch(timeline.group, near_entry + _ENTRIES_AHEAD)
    prefetch(timeline.hi, near_entry + _ENTRIES_AHEAD)

    stop = min(ends[n] + bounds.max_gap + 1, timeline.stops[ends[n]])
    if n < last:
        stop = min(stop, ends[n + 1] + bounds.min_gap)
    start = min(ends[n] + bounds.min_gap, stop)
    return range(np.uint64(timeline.starts[start]), np.uint64(timeline.starts[stop]))


@kernel
def _extensions(
    timeline: _Timeline, bounds: EpisodeBounds, starts: Int32s, ends: Int32s, length: int, tallies: Ints
) -> _Extensions:
    """Extend an episode by every group at once.

    One pass over the followers counts, and a second lists the occurrences of the extensions that are frequent. An
    extension that reaches the level grows no further, so its occurrences are not listed.
    """
    tallies[:] = 0
    for n in range(len(ends)):
        for entry in _followers(timeline, bounds, ends, n):
            group = np.uint32(timeline.group[entry])
            # Whether an occurrence counts cannot be predicted, so multiplying is faster than branching.
            is_free = starts[n] >= tallies[group, _FREE_FROM]
            tallies[group, _FREQUENCY] += is_free
            tallies[group, _FREE_FROM] += is_free * (timeline.hi[entry] + 1 - tallies[group, _FREE_FROM])
            tallies[group, _OCCURRENCES] += 1

    groups = np.empty(len(tallies), np.int32)
    frequencies = np.empty(len(tallies), np.int32)
    firsts = np.zeros(len(tallies) + 1, np.int64)
    can_grow = length + 1 < bounds.level
    found = 0
    listed = 0
    for candidate in range(len(tallies)):
        if tallies[candidate, _FREQUENCY] >= bounds.min_count:
            groups[found] = candidate
            frequencies[found] = tallies[candidate, _FREQUENCY]
            tallies[candidate, _CURSOR] = listed
            if can_grow:
                listed += tallies[candidate, _OCCURRENCES]
            found += 1
            firsts[found] = listed

    new_starts = np.empty(listed, np.int32)
    new_ends = np.empty(listed, np.int32)
    if listed:
        for n in range(len(ends)):
            for entry in _followers(timeline, bounds, ends, n):
                group = np.uint32(timeline.group[entry])
                if tallies[group, _FREQUENCY] >= bounds.min_count:
                    cursor = tallies[group, _CURSOR]
                    new_starts[cursor] = starts[n]
                    new_ends[cursor] = timeline.hi[entry]
                    tallies[group, _CURSOR] += 1
    return _Extensions(groups[:found], frequencies, firsts, new_starts, new_ends)


@kernel
def _thin(starts: Int32s, ends: Int32s, gap_width: int) -> int:
    """Drop needless occurrences in place, and give the number that are left.

    An occurrence is needless if the one kept before it has the same start, and that one and the next between them reach
    all of its followers. Dropping such an occurrence changes no frequency.
    """
    kept = min(len(ends), 1)
    for n in range(1, len(ends)):
        is_last = n + 1 == len(ends)
        is_needless = not is_last and starts[kept - 1] == starts[n] and ends[n + 1] - ends[kept - 1] <= gap_width
        if not is_needless:
            starts[kept] = starts[n]
            ends[kept] = ends[n]
            kept += 1
    return kept
