"""A depth-first search that grows a pattern by one item at a time.

One pass over what follows a pattern's matches counts every way to grow the pattern. Only a frequent pattern that may
grow further has its own matches worked out, by the kernel that `verify` counts with.
"""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.compiling import kernel, prefetch, signed, span
from xrm.matching import (
    END,
    OWNER,
    THEN,
    WITH,
    Matches,
    Timeline,
    first_from,
    first_matches,
    has_items,
    next_matches,
    timeline_of,
)
from xrm.plugin import Codes, Ints, Lists, Patterns, Sequences, TooMany, until_stopped

_LINKS = 2  # a growth is the number `item * _LINKS + link`, where the link is THEN or WITH
_ROWS_AHEAD = 8  # matches lie far apart in memory, and loading takes about as long as tallying this many
_FIELDS = 3  # a pattern that was found is three numbers: its length less one, its last growth, and its count


class Found(NamedTuple):
    """Patterns in the order of a depth-first search: each grows the latest earlier pattern that is one item shorter."""

    depths: Ints
    growths: Ints
    counts: Ints

    def as_patterns(self, names: pl.Series, max_gap: float | None) -> tuple[Patterns, Ints]:
        """Give the patterns and their counts: the shortest first, and patterns of one length in their items' order."""
        by_depth = np.argsort(self.depths, kind="stable")
        levels = np.split(by_depth, np.cumsum(np.bincount(self.depths))[:-1])
        blocks = [self.growths[levels[0], np.newaxis].astype(np.uint32)]
        orders = [levels[0]]
        places = np.arange(len(levels[0]))  # for each pattern of the level above, its row in the last block
        for above, level in pairwise(levels):
            parents = places[np.searchsorted(above, level) - 1]
            order = np.lexsort((self.growths[level], parents))
            blocks.append(np.column_stack([blocks[-1][parents[order]], self.growths[level[order]].astype(np.uint32)]))
            orders.append(level[order])
            places = np.argsort(order)

        growths = np.concatenate([block.ravel() for block in blocks])
        items = Lists.from_lengths(self.depths[by_depth] + 1, growths // _LINKS)
        patterns = Patterns.of_links(names, items, growths % _LINKS, max_gap=max_gap)
        return patterns, self.counts[np.concatenate(orders)]


class PatternSearch:
    """Searches one set of sequences, at as many thresholds as are asked for."""

    def __init__(self, sequences: Sequences, max_gap: float | None) -> None:
        # Logs repeat a few sequences many times, so each distinct sequence is searched once and has a weight.
        sequences, self._weights = sequences.without_repeats(with_times=max_gap is not None)
        self._sequences = sequences
        self._max_gap = np.inf if max_gap is None else max_gap
        moments = sequences.moments
        owners = sequences.owners[moments.owners]
        events = pl.DataFrame({"key": owners * len(sequences.items) + moments.cells})
        self._is_last_of_its_item = events["key"].is_last_distinct().to_numpy()
        items = moments.cells[self._is_last_of_its_item]
        weights = self._weights[owners[self._is_last_of_its_item]]
        self._item_counts = np.bincount(items, weights, minlength=len(sequences.items)).astype(np.int64)
        self.highest_count = int(self._item_counts.max(initial=0))
        """The most sequences that any one item is in."""
        self.longest = int(np.bincount(owners).max(initial=0))
        """The most items that a pattern can have."""

    def run(self, min_count: int, budget: int, max_length: int | None) -> Found:
        """Find the patterns that have at least this count. Raise TooMany if there are more than the budget."""
        is_frequent = self._item_counts >= min_count
        moments = self._sequences.moments
        is_kept = is_frequent[moments.cells]
        frequent = replace(self._sequences, moments=moments.keeping_cells(is_kept))
        timeline = timeline_of(frequent, max_gap=self._max_gap)
        # Without a largest gap, an item follows a moment just if the item's last occurrence in the sequence does.
        followers = frequent.moments if timeline.has_gap else moments.keeping_cells(is_kept & self._is_last_of_its_item)
        followers = followers.for_kernel()
        has_joint_items = bool((frequent.moments.lengths > 1).any())
        longest = min(max_length or self.longest, self.longest)

        def search_from(item: int, stop: Ints) -> Ints:
            count = int(self._item_counts[item])
            return _search(
                timeline, followers, self._weights, has_joint_items, item, count, min_count, longest, budget, stop
            )

        parts = [np.empty(0, np.int64)]
        total = 0
        with until_stopped(search_from, np.flatnonzero(is_frequent).tolist()) as results:
            for part in results:
                parts.append(part)
                total += len(part) // _FIELDS
                if total > budget:
                    raise TooMany
        return Found(*np.concatenate(parts).reshape(-1, _FIELDS).T)


class _Tally(NamedTuple):
    """For each growth, how many sequences allow the growth."""

    counts: Ints
    last_owners: Ints
    """The sequence that each growth was last counted for, so that no sequence counts twice."""
    met: Ints
    """The growths whose counts are not 0. One more place is to spare, which `_count` may write to."""
    weights: Ints
    """How many sequences each owner stands for."""


@kernel
def _search(
    timeline: Timeline,
    followers: Lists,
    weights: Ints,
    has_joint_items: bool,
    first_item: int,
    first_count: int,
    min_count: int,
    longest: int,
    budget: int,
    stop: Ints,
) -> Ints:
    """Find the patterns that start with one item. The search ends early once the patterns exceed the budget."""
    growth_count = _LINKS * (len(timeline.occurrences.starts) - 1)
    counts = np.zeros(growth_count, np.int64)
    tally = _Tally(counts, np.full(growth_count, -1), np.empty(growth_count + 1, np.int64), weights)
    items = np.empty(longest, np.uint32)
    links = np.empty(longest, np.uint32)
    matches = [first_matches(timeline, first_item)]
    pending = [(0, first_item * _LINKS + THEN, first_count)]
    found = pending[:0]  # an empty list whose type numba can tell
    while len(pending) and len(found) <= budget and not stop[0]:
        depth, growth, count = pending.pop()
        found.append((depth, growth, count))
        if depth + 1 == longest:
            continue
        items[depth] = growth // _LINKS
        links[depth] = growth % _LINKS
        if depth == len(matches):
            matches.append(matches[0])
        if depth:
            matches[depth] = next_matches(timeline, matches[depth - 1], items, links, depth)

        met = _tally_next_steps(timeline, followers, matches[depth], tally)
        if has_joint_items:
            met = _tally_same_step(timeline, matches[depth], items, links, depth, tally, met)
        for place in range(met):
            growth = tally.met[place]
            if tally.counts[growth] >= min_count:
                pending.append((depth + 1, growth, tally.counts[growth]))
            tally.counts[growth] = 0
            tally.last_owners[growth] = -1

    numbers = np.empty(_FIELDS * len(found), np.int64)
    for row, fields in enumerate(found):
        for field in range(_FIELDS):
            numbers[_FIELDS * row + field] = fields[field]
    return numbers


@kernel
def _count(counts: Ints, met_growths: Ints, met: int, growth: np.uint64, weight: int) -> int:
    """Add a sequence's weight to a growth's count, and give the number of growths that are now met.

    With a branch in here, numba counts references to the arrays at each call, and the search takes half as long again.
    """
    is_new = counts[growth] == 0
    met_growths[met] = growth
    counts[growth] += weight
    return met + signed(is_new)


@kernel
def _tally_next_steps(timeline: Timeline, followers: Lists, matches: Matches, tally: _Tally) -> int:
    """Count the items that can start a further step. Give the number of growths that were met."""
    counts, last_owners, met_growths, weights = tally
    starts, cells = followers
    reaches = timeline.reaches
    stops = timeline.stops
    met = 0
    seen_until = 0
    for row in range(len(matches)):
        if row + 2 * _ROWS_AHEAD < len(matches):
            prefetch(starts, matches[row + 2 * _ROWS_AHEAD, END] + 1)
            prefetch(cells, starts[matches[row + _ROWS_AHEAD, END] + 1])
        owner = matches[row, OWNER]
        end = matches[row, END]
        weight = weights[owner]
        first = starts[max(end + 1, seen_until)]
        seen_until = reaches[end] if timeline.has_gap else stops[owner]
        for position in range(np.uint64(first), np.uint64(starts[seen_until])):
            growth = np.uint64(signed(cells[position]) * _LINKS + THEN)
            if last_owners[growth] != owner:
                last_owners[growth] = owner
                met = _count(counts, met_growths, met, growth, weight)
    return met


@kernel
def _tally_same_step(
    timeline: Timeline, matches: Matches, items: Codes, links: Codes, last: int, tally: _Tally, met: int
) -> int:
    """Count the items that can join the last step. Only higher items do, so that each step is spelt in one order."""
    counts, last_owners, met_growths, weights = tally
    moments = timeline.moments
    starts, cells = moments
    stops = timeline.stops
    next_moments = timeline.occurrences.cells
    item = signed(items[last])
    step_start = last
    while links[step_start] != THEN:
        step_start -= 1
    position = timeline.occurrences.starts[item]
    beyond = timeline.occurrences.starts[item + 1]
    for row in range(len(matches)):
        owner = matches[row, OWNER]
        end = matches[row, END]
        weight = weights[owner]
        # With a largest gap, each later moment that the step can take is a match of its own.
        too_late = end + 1 if timeline.has_gap else stops[owner]
        position = first_from(next_moments, position, beyond, end)
        while position < beyond and next_moments[position] < too_late:
            moment = signed(next_moments[position])
            position += 1
            if step_start < last and not has_items(moments, moment, items, step_start, last):
                continue
            for place in span(starts, moment):
                growth = signed(cells[place]) * _LINKS + WITH
                if cells[place] > item and last_owners[growth] != owner:
                    last_owners[growth] = owner
                    met = _count(counts, met_growths, met, np.uint64(growth), weight)
    return met
