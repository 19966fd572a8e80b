"""Counting many patterns. Sorted, each pattern shares its first items with the one before, and reuses their matches."""

import numpy as np
import polars as pl

from xrm.base.lists import Codes, Ints, Lists, Rows, for_kernel
from xrm.base.threads import blocks, until_stopped
from xrm.compiling import kernel, signed
from xrm.data.sequences.events import Sequences
from xrm.data.tables.respelling import respelt
from xrm.kinds.patterns.arrays import Patterns
from xrm.matching.steps import OWNER, Matches, Timeline, first_matches, next_matches, timeline_of

_PATTERNS_AT_ONCE = 1024  # enough to share most first items, and few enough for the threads to end together
_LINKS = 3  # so that an item and its link make one number


def count_patterns(
    sequences: Sequences, patterns: Patterns, *, as_episodes: bool = False, is_typed: bool = False
) -> Ints:
    """Count the sequences that have each pattern; or, for episodes, the moments at which each starts.

    `is_typed` says that the patterns' items were made from typed values, so that 1.5 is also the data's 1.50.
    """
    names = respelt(sequences.items, patterns.names, is_typed=is_typed)
    numbers = patterns.names.cast(pl.Enum(names), strict=False).to_physical()
    is_absent = numbers.is_null().to_numpy()
    items = patterns.items.renumbered(numbers.fill_null(0).to_numpy())
    can_match = ~patterns.items.holds_any(is_absent) & (items.lengths > 0)

    codes = Lists(items.starts, items.cells * _LINKS + patterns.links).to_column()
    table = pl.DataFrame({"max_gap": patterns.max_gaps, "window": patterns.windows, "codes": codes})
    table = table.with_row_index("row").filter(can_match).sort("codes")
    counts = np.zeros(patterns.height, np.int64)
    for (max_gap, window), alike in table.partition_by("max_gap", "window", as_dict=True).items():
        timeline = timeline_of(sequences, max_gap=max_gap, window=window, is_anchored=as_episodes)
        rows = alike["row"].to_numpy().astype(np.intp)
        counts[rows] = _count_sorted(timeline, items.for_kernel(), for_kernel(patterns.links), rows)
    return counts


def _count_sorted(timeline: Timeline, items: Lists, links: Codes, rows: Rows) -> Ints:
    longest = int(items.lengths.max())

    def count(block: slice, stop: Ints) -> Ints:
        return _count_in_turn(timeline, items, links, rows[block], longest, stop)

    with until_stopped(count, blocks(len(rows), _PATTERNS_AT_ONCE)) as counts:
        return np.concatenate(list(counts))


@kernel
def _count_in_turn(timeline: Timeline, items: Lists, links: Codes, rows: Rows, longest: int, stop: Ints) -> Ints:
    """Count these patterns. `matches[n]` has the matches of the first n + 1 items of the pattern at hand."""
    counts = np.empty(len(rows), np.int64)
    own_items = np.empty(longest, np.uint32)
    own_links = np.empty(longest, np.uint32)
    matches = [first_matches(timeline, signed(items.cells[items.starts[rows[0]]]))]
    known = 0
    for number in range(len(rows)):
        if stop[0]:
            break
        start = items.starts[rows[number]]
        length = items.starts[rows[number] + 1] - start
        for place in range(length):
            item = items.cells[start + place]
            link = links[start + place]
            if place < known and own_items[place] == item and own_links[place] == link:
                continue
            own_items[place] = item
            own_links[place] = link
            known = place + 1
            if place == len(matches):
                matches.append(matches[0])
            if place:
                matches[place] = next_matches(timeline, matches[place - 1], own_items, own_links, place)
            else:
                matches[place] = first_matches(timeline, signed(item))
        counts[number] = _count_owners(matches[length - 1])
    return counts


@kernel
def _count_owners(matches: Matches) -> int:
    count = min(len(matches), 1)
    for row in range(1, len(matches)):
        count += matches[row, OWNER] != matches[row - 1, OWNER]
    return count
