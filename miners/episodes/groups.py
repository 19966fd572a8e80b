"""From states to events, and from events to the groups that start together.

A group is a set of symbols. The group occurs at an interval [lo, hi] where each of its symbols has an event that starts
in the interval, and hi - lo ≤ ε. Two events of one symbol start over 2ε apart, so a group's intervals never overlap.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

import xrm
from xrm.compiling import kernel, prefetch
from xrm.plugin import Ints, Rows, option, starts_of

from ..thresholds import TooMany
from .options import TimingOptions
from .traces import NOTHING, Int32s, Trace

MAX_INTERVALS = 2**27
"""The most occurrences of all groups together, which take 1 GiB."""
_LOOK_AHEAD = 24  # intervals; about as many as are handled while memory answers a prefetch

Members: TypeAlias = Sequence[Sequence[int]]
"""The symbols of each group."""
_Intervals: TypeAlias = tuple[Int32s, Int32s]
"""The `lo` and the `hi` of each occurrence of one group."""


class Groups(NamedTuple):
    """Where each group occurs. Group g has the intervals from `starts[g]` up to `starts[g + 1]` of `lo` and `hi`."""

    starts: Ints
    lo: Int32s
    hi: Int32s


def events_of(trace: Trace, timing: TimingOptions) -> Int32s:
    """Give for each slot and resource the symbol whose event starts there, or NOTHING."""
    events = np.full_like(trace.symbols, NOTHING)
    for resource in range(len(trace.resources)):
        _mark_events(trace.symbols, trace.stops, resource, timing.epsilon, timing.settled_mu, events)
    return events


@kernel
def _mark_events(symbols: Int32s, stops: Int32s, resource: int, epsilon: int, mu: int, events: Int32s) -> None:
    """Cut one resource's runs of a state into events.

    A run of at most ε slots is noise, and only lengthens the kept run before it. A kept run lasts until a long run of
    another state or a break, and has an event every μ slots, but for its last ε. So every event lasts over ε slots.
    """
    kept_start = NOTHING
    run_start = 0
    for run_end in range(1, len(symbols) + 1):
        state = symbols[run_start, resource]
        is_break = run_end == stops[run_start] or run_end == len(symbols)
        if not is_break and symbols[run_end, resource] == state:
            continue
        is_long = run_end - run_start > epsilon
        if is_long and kept_start == NOTHING:
            kept_start = run_start
        elif is_long and symbols[kept_start, resource] != state:
            events[kept_start : run_start - epsilon : mu, resource] = symbols[kept_start, resource]
            kept_start = run_start
        if is_break and kept_start != NOTHING:
            events[kept_start : run_end - epsilon : mu, resource] = symbols[kept_start, resource]
            kept_start = NOTHING
        run_start = run_end


@kernel
def _slots_in_reach(events: Int32s, lo: Int32s, hi: Int32s, n: int, epsilon: int) -> range:
    """Give the slots at which an event could join interval `n`, and leave the interval at most ε wide.

    The last event before a break lasts over ε slots, so no event across a break is in reach.
    """
    upcoming = lo[min(n + _LOOK_AHEAD, len(lo) - 1)]
    prefetch(events, upcoming * events.shape[1])
    return range(max(hi[n] - epsilon, 0), min(lo[n] + epsilon + 1, len(events)))


@kernel
def _tally(events: Int32s, lo: Int32s, hi: Int32s, epsilon: int, symbols: int) -> tuple[Ints, Ints]:
    """Count for each symbol the intervals that the symbol can join, and the intervals that it already lies inside."""
    # Shifting each symbol up by one gives NOTHING a cell too, which saves a test.
    can_join = np.zeros(symbols + 1, np.int64)
    lies_inside = np.zeros(symbols + 1, np.int64)
    for n in range(len(lo)):
        for slot in _slots_in_reach(events, lo, hi, n, epsilon):
            is_inside = lo[n] <= slot <= hi[n]
            for resource in range(events.shape[1]):
                cell = events[slot, resource] + 1
                can_join[cell] += 1
                lies_inside[cell] += is_inside
    return can_join[1:], lies_inside[1:]


@kernel
def _join(events: Int32s, lo: Int32s, hi: Int32s, epsilon: int, resource: int, symbol: int) -> _Intervals:
    """Give the intervals of a group with one more symbol. Each old interval is in reach of at most one such event."""
    new_lo = np.empty_like(lo)
    new_hi = np.empty_like(hi)
    found = 0
    for n in range(len(lo)):
        for slot in _slots_in_reach(events, lo, hi, n, epsilon):
            if events[slot, resource] == symbol:
                new_lo[found] = min(lo[n], slot)
                new_hi[found] = max(hi[n], slot)
                found += 1
    return new_lo[:found].copy(), new_hi[:found].copy()


class GroupFinder:
    """Finds where groups occur among the events of one trace."""

    def __init__(self, trace: Trace, timing: TimingOptions) -> None:
        self._events = events_of(trace, timing)
        self._resource_of = trace.resource_of
        self._epsilon = timing.epsilon

    def event_counts(self) -> Ints:
        """Count each symbol's events."""
        return np.bincount(self._events[self._events != NOTHING], minlength=len(self._resource_of))

    def locate(self, members: Members) -> Groups:
        """Find the occurrences of these groups."""
        found = []
        for first, *others in members:
            intervals = self._joined(None, first)
            for symbol in others:
                intervals = self._joined(intervals, symbol)
            found.append(intervals)
        return _packed(found)

    def frequent(self, min_count: int, limit: int, *, closed: bool) -> tuple[Members, Groups]:
        """Find the frequent groups, in lexicographic order. Raise TooMany if there are more than `limit`.

        With `closed`, a group is left out if a larger group has the same intervals: no closed episode can use it.
        """
        symbols = np.flatnonzero(self.event_counts() >= min_count)
        found: dict[tuple[int, ...], _Intervals] = {}
        occurrences = 0
        for group, (lo, hi) in self._extensions(frozenset(), None, symbols, min_count, closed):
            found[tuple(sorted(group))] = lo, hi
            if len(found) > limit:
                raise TooMany
            occurrences += len(lo)
            if occurrences > MAX_INTERVALS:
                raise xrm.InputError(
                    f"the frequent groups occur over {MAX_INTERVALS:,} times, which is the limit. "
                    f"Choose fewer columns with {option('column')}, or raise {option('minsup')}"
                )
        members = sorted(found)
        return members, _packed([found[group] for group in members])

    def _joined(self, intervals: _Intervals | None, symbol: int) -> _Intervals:
        """Give the intervals of a group with one more symbol. None stands for the group without symbols."""
        resource = self._resource_of[symbol]
        if intervals is None:
            starts = np.flatnonzero(self._events[:, resource] == symbol).astype(np.int32)
            return starts, starts
        return _join(self._events, *intervals, self._epsilon, resource, symbol)

    def _extensions(
        self, group: frozenset[int], intervals: _Intervals | None, candidates: Rows, min_count: int, closed: bool
    ) -> Iterator[tuple[frozenset[int], _Intervals]]:
        """Give every frequent group that adds candidates to a group. Symbols are added in rising order."""
        for symbol in candidates.tolist():
            lo, hi = self._joined(intervals, symbol)
            can_join, lies_inside = _tally(self._events, lo, hi, self._epsilon, len(self._resource_of))
            added = {symbol}
            if closed:
                always_inside = np.flatnonzero(lies_inside == len(lo))
                added = set(always_inside.tolist()) - group
            if min(added) < symbol:  # the same group is met by way of that lower symbol
                continue
            larger = group | added
            yield larger, (lo, hi)
            can_join[:symbol] = 0
            can_join[list(larger)] = 0
            yield from self._extensions(larger, (lo, hi), np.flatnonzero(can_join >= min_count), min_count, closed)


def _packed(intervals: list[_Intervals]) -> Groups:
    if not intervals:
        return Groups(np.zeros(1, np.int64), np.empty(0, np.int32), np.empty(0, np.int32))
    lows, highs = zip(*intervals, strict=True)
    lengths = np.array([len(lo) for lo in lows])
    return Groups(starts_of(lengths), np.concatenate(lows), np.concatenate(highs))
