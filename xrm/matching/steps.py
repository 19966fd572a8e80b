"""The one way that a pattern is matched: item by item, each time narrowing the matches of the items before.

A match is a row of three numbers. Without a largest gap, a pattern needs only its earliest match in each sequence,
since the earliest leaves most room for what follows. With a largest gap, a later match may be the only one near enough
to the next step, so every match is kept.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xrm.base.lists import Codes, Floats, Ints, Lists, for_kernel
from xrm.compiling import kernel, signed, span
from xrm.data.sequences.events import Sequences
from xrm.kinds.patterns.arrays import THEN, WITH

Matches: TypeAlias = NDArray[np.int64]
"""A row for each match, in the order of the data, with the following three columns."""
OWNER = 0
"""What the match counts for: a sequence, or the moment at which an episode starts."""
FLOOR = 1
"""The first moment that the pattern's last step could have taken."""
END = 2
"""The moment at which the pattern's last step is complete."""
_COLUMNS = 3


class Timeline(NamedTuple):
    """The moments of all the sequences end to end, and how far a pattern may reach from each."""

    moments: Lists
    """The items of each moment, in ascending order."""
    occurrences: Lists
    """The moments of each item, in ascending order."""
    owners: Ints
    """For each moment, what a match that starts at the moment counts for."""
    stops: Ints
    """For each owner, the first moment that is too late for the owner's matches."""
    reaches: Ints
    """If there is a largest gap: for each moment, the first moment that is too late to be the next step."""
    has_gap: bool
    is_anchored: bool
    """Whether each start of a pattern counts by itself, as an episode's does."""


def timeline_of(
    sequences: Sequences, *, max_gap: float = np.inf, window: float = np.inf, is_anchored: bool = False
) -> Timeline:
    """Lay out sequences for patterns with this largest gap; or a stream for episodes with this window."""
    moments = sequences.moments
    times = for_kernel(sequences.times)
    owners = sequences.owners
    stops = for_kernel(sequences.starts[1:])
    has_gap = bool(np.isfinite(max_gap))
    reaches = _first_beyond(times, times + max_gap, stops[owners]) if has_gap else np.empty(0, np.int64)
    if is_anchored:
        owners = np.arange(moments.height)
        stops = np.searchsorted(times, times + window)
    occurrences = Lists.sets_from_pairs(moments.cells, moments.owners, len(sequences.items))
    return Timeline(moments.for_kernel(), occurrences.for_kernel(), owners, stops, reaches, has_gap, is_anchored)


@kernel
def _first_beyond(times: Floats, latest: Floats, sequence_ends: Ints) -> Ints:
    """Give for each moment the first later moment of its sequence whose time is above `latest`, or else the end."""
    found = np.empty(len(times), np.int64)
    beyond = 0
    for moment in range(len(times)):
        beyond = max(beyond, moment + 1)
        while beyond < sequence_ends[moment] and times[beyond] <= latest[moment]:
            beyond += 1
        found[moment] = beyond
    return found


@kernel
def first_matches(timeline: Timeline, item: int) -> Matches:
    """Give the matches of the pattern that is just this item."""
    starts, cells = timeline.occurrences
    found = np.empty((starts[item + 1] - starts[item], _COLUMNS), np.int64)
    count = 0
    for position in span(starts, item):
        moment = signed(cells[position])
        owner = timeline.owners[moment]
        if count and found[count - 1, OWNER] == owner and not timeline.has_gap:
            continue
        found[count, OWNER] = owner
        found[count, FLOOR] = timeline.stops[owner - 1] if owner else 0  # where the sequence starts
        found[count, END] = moment
        count += 1
    return found[:count]


@kernel
def next_matches(timeline: Timeline, matches: Matches, items: Codes, links: Codes, last: int) -> Matches:
    """Give the matches of the pattern `items[: last + 1]`, from the matches of the pattern `items[:last]`."""
    starts, cells = timeline.occurrences
    moments = timeline.moments
    stops = timeline.stops
    reaches = timeline.reaches
    item = signed(items[last])
    link = links[last]
    step_start = last
    while links[step_start] != THEN:
        step_start -= 1
    # An episode's first step cannot move, and with a largest gap every later moment has a match of its own.
    is_fixed = link != THEN and (timeline.has_gap or (timeline.is_anchored and step_start == 0))

    position = starts[item]
    beyond = starts[item + 1]
    found = np.empty((beyond - position if timeline.has_gap else len(matches), _COLUMNS), np.int64)
    count = 0
    for row in range(len(matches)):
        owner = matches[row, OWNER]
        end = matches[row, END]
        floor = end + 1 if link == THEN else matches[row, FLOOR]
        earliest = end if link == WITH else floor
        position = first_from(cells, position, beyond, earliest)
        if position == beyond:
            break
        too_late = reaches[end] if timeline.has_gap else stops[owner]
        if is_fixed:
            too_late = end + 1
        ahead = position
        while ahead < beyond and cells[ahead] < too_late:
            moment = signed(cells[ahead])
            ahead += 1
            if link != WITH or has_items(moments, moment, items, step_start, last):
                found[count, OWNER] = owner
                found[count, FLOOR] = floor
                found[count, END] = max(moment, end)
                count += 1
                if not timeline.has_gap:
                    break
        if timeline.has_gap:  # a moment that two matches reach is listed once
            position = ahead
    return found[:count]


@kernel
def first_from(cells: Codes, position: int, beyond: int, wanted: int) -> int:
    """Find the first cell from `position` on that is at least `wanted`. A near cell is found sooner than a far one."""
    stride = 1
    limit = position
    while limit < beyond and cells[limit] < wanted:
        position = limit + 1
        limit += stride
        stride *= 2
    limit = min(limit, beyond)
    while position < limit:
        middle = (position + limit) >> 1
        if cells[middle] < wanted:
            position = middle + 1
        else:
            limit = middle
    return position


@kernel
def has_items(moments: Lists, moment: int, items: Codes, start: int, stop: int) -> bool:
    """Tell whether a moment has all of `items[start:stop]`."""
    first = moments.starts[moment]
    beyond = moments.starts[moment + 1]
    for place in range(start, stop):
        position = first_from(moments.cells, first, beyond, signed(items[place]))
        if position == beyond or moments.cells[position] != items[place]:
            return False
    return True
