"""From states to events, and from events to the groups that start together."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import xrm
from xrm.compiling import kernel, prefetch

from ..thresholds import TooMany

Slots = NDArray[np.int32]
MAX_INTERVALS = 2**27


class Groups(NamedTuple):
    """Group g occurs at the intervals `starts[g]` to `starts[g + 1]` of `lo` and `hi`."""

    starts: NDArray[np.int64]
    lo: Slots
    hi: Slots


def events_of(symbols: Slots, stops: Slots, epsilon: int, mu: int) -> Slots:
    """For each slot and resource, the symbol whose event starts there, or -1."""
    events = np.full_like(symbols, -1)
    for resource in range(symbols.shape[1]):
        _mark_events(symbols, stops, resource, epsilon, mu, events)
    return events


@kernel
def _mark_events(symbols: Slots, stops: Slots, resource: int, epsilon: int, mu: int, events: Slots) -> None:
    kept, start = -1, 0  # where the kept run begins, and the run in hand
    for end in range(1, len(symbols) + 1):
        is_break = end == stops[start] or end == len(symbols)
        if not is_break and symbols[end, resource] == symbols[start, resource]:
            continue
        if end - start > epsilon and (kept < 0 or symbols[kept, resource] != symbols[start, resource]):
            if kept >= 0:
                events[kept : start - epsilon : mu, resource] = symbols[kept, resource]
            kept = start
        if is_break and kept >= 0:
            events[kept : end - epsilon : mu, resource] = symbols[kept, resource]
            kept = -1
        start = end


@kernel
def _tally(events: Slots, lo: Slots, hi: Slots, epsilon: int, symbols: int) -> NDArray[np.int64]:
    """For each symbol, how many intervals it can join, and how many it lies inside. Its starts are over 2ε apart."""
    counts = np.zeros((2, symbols + 1), np.int64)
    for n in range(len(lo)):
        prefetch(events, lo[min(n + 24, len(lo) - 1)] * events.shape[1])
        for slot in range(max(hi[n] - epsilon, 0), min(lo[n] + epsilon + 1, len(events))):
            for resource in range(events.shape[1]):
                counts[0, events[slot, resource] + 1] += 1
                counts[1, events[slot, resource] + 1] += lo[n] <= slot <= hi[n]
    return counts[:, 1:]


@kernel
def _join(events: Slots, lo: Slots, hi: Slots, epsilon: int, resource: int, symbol: int) -> tuple[Slots, Slots]:
    """The last event before a break lasts over ε, so no interval reaches across one."""
    new_lo, new_hi, found = np.empty_like(lo), np.empty_like(hi), 0
    for n in range(len(lo)):
        prefetch(events, lo[min(n + 24, len(lo) - 1)] * events.shape[1])
        for slot in range(max(hi[n] - epsilon, 0), min(lo[n] + epsilon + 1, len(events))):
            if events[slot, resource] == symbol:
                new_lo[found], new_hi[found] = min(lo[n], slot), max(hi[n], slot)
                found += 1
    return new_lo[:found].copy(), new_hi[:found].copy()


class Joiner:
    def __init__(self, events: Slots, resource_of: Sequence[int], epsilon: int) -> None:
        self._events, self._resource_of, self._epsilon = events, resource_of, epsilon

    def _joined(self, intervals: tuple[Slots, Slots] | None, symbol: int) -> tuple[Slots, Slots]:
        resource = self._resource_of[symbol]
        if intervals is None:
            starts = np.flatnonzero(self._events[:, resource] == symbol).astype(np.int32)
            return starts, starts
        return _join(self._events, *intervals, self._epsilon, resource, symbol)

    def given(self, groups: Sequence[Sequence[int]]) -> Groups:
        found = []
        for first, *others in groups:
            found.append(self._joined(None, first))
            for symbol in others:
                found[-1] = self._joined(found[-1], symbol)
        return _packed(found)

    def frequent(self, min_count: int, limit: int, *, closed: bool) -> tuple[list[tuple[int, ...]], Groups]:
        """With `closed`, leave out a group if a larger one has the same intervals: no closed episode can use it."""
        counts = np.bincount(self._events[self._events >= 0], minlength=len(self._resource_of))
        found, total = {}, 0
        for members, intervals in self._grown(
            frozenset(), None, np.flatnonzero(counts >= min_count), min_count, closed
        ):
            found[tuple(sorted(members))] = intervals
            if len(found) > limit:
                raise TooMany
            if (total := total + len(intervals[0])) > MAX_INTERVALS:
                raise xrm.InputError(
                    f"the frequent groups occur over {MAX_INTERVALS:,} times, which is the limit. "
                    "Choose fewer columns with --column, or raise --minsup"
                )
        return sorted(found), _packed([found[members] for members in sorted(found)])

    def _grown(
        self,
        members: frozenset[int],
        intervals: tuple[Slots, Slots] | None,
        candidates: NDArray[np.intp],
        min_count: int,
        closed: bool,
    ) -> Iterator[tuple[frozenset[int], tuple[Slots, Slots]]]:
        for symbol in candidates.tolist():
            lo, hi = self._joined(intervals, symbol)
            joining, inside = _tally(self._events, lo, hi, self._epsilon, len(self._resource_of))
            added = set(np.flatnonzero(inside == len(lo)).tolist()) - members if closed else {symbol}
            if min(added) == symbol:  # or else the group is met by way of that earlier symbol
                grown = members | added
                yield grown, (lo, hi)
                joining[[*grown]] = joining[:symbol] = 0
                yield from self._grown(grown, (lo, hi), np.flatnonzero(joining >= min_count), min_count, closed)


def _packed(intervals: list[tuple[Slots, Slots]]) -> Groups:
    lo, hi = (np.concatenate([np.empty(0, np.int32), *(each[side] for each in intervals)]) for side in (0, 1))
    return Groups(np.cumsum([0, *(len(each[0]) for each in intervals)]), lo, hi)
