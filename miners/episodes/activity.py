"""The slots at which episodes are active: a gap after one of their occurrences. Counting and voting both walk them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xrm.compiling import kernel, signed, span
from xrm.plugin import parallel_map

from ..thresholds import TooMany
from .groups import Groups, Slots
from .traces import Trace

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
STRETCH = 2**17  # slots that are counted together, few enough to stay in the cache


class Patterns(NamedTuple):
    episodes: Slots
    """In lexicographic order, padded with -1. One without groups is active wherever the stream goes on."""
    groups: Groups
    min_gap: int
    max_gap: int


class Votes(NamedTuple):
    """The rules of episode e with the symbol u before are `starts[e * (symbols + 1) + u]` onwards."""

    starts: NDArray[np.int64]
    symbol: Slots
    score: Floats


class _Walk(NamedTuple):
    """Row k is about the episode's first k groups. Neighbours share a prefix, so most rows are found once."""

    is_active: NDArray[np.bool_]
    slots: Slots
    sizes: NDArray[np.int64]
    path: Slots
    stops: Slots


def _walk(patterns: Patterns, trace: Trace) -> _Walk:
    level, continued = patterns.episodes.shape[1], np.flatnonzero(np.append(trace.follows, len(trace) > 0))
    is_active, slots = np.zeros((level + 1, len(trace) + 2), np.bool_), np.empty((level + 1, len(trace) + 2), np.int32)
    is_active[0], slots[0, : len(continued)] = True, continued
    return _Walk(is_active, slots, np.append(len(continued), [0] * level), np.full(level, -1, np.int32), trace.stops)


@kernel
def _first_from(groups: Groups, group: int, slot: int) -> int:
    first = groups.starts[group]
    return signed(first + np.searchsorted(groups.lo[first : groups.starts[group + 1]], slot))


@kernel
def _active(patterns: Patterns, episode: int, walk: _Walk, since: int, until: int) -> Slots:
    """By the groups that start from `since` up to `until`."""
    groups, length, is_shared = patterns.groups, 0, True
    for group in patterns.episodes[episode]:
        if group < 0:
            break
        is_shared &= walk.path[length] == group
        length += 1
        if is_shared:
            continue
        walk.path[length - 1], walk.path[length:] = group, -1
        before, is_active, slots = walk.is_active[length - 1], walk.is_active[length], walk.slots[length]
        for slot in slots[: walk.sizes[length]]:
            is_active[slot] = False
        first, last = _first_from(groups, group, since), _first_from(groups, group, until)
        ends, found = np.empty(last - first + 1, np.int32), 0
        for n in range(np.uint64(first), np.uint64(last)):
            ends[found] = groups.hi[n]
            found += before[np.uint32(groups.lo[n])]
        size = 0
        for end in ends[:found]:
            for slot in range(end + patterns.min_gap, min(end + patterns.max_gap + 1, walk.stops[end])):
                slots[size] = slot
                size += not is_active[slot]
                is_active[slot] = True
        walk.sizes[length] = size
    return walk.slots[length, : walk.sizes[length]]


class Transitions(NamedTuple):
    """Of the `total` slots where an episode is active and the symbol `before` just held, `hits` have `after`."""

    episode: Ints
    before: Ints
    """The number past the last symbol stands for any."""
    after: Ints
    hits: Ints
    total: Ints


def transitions(patterns: Patterns, trace: Trace, limit: int) -> Transitions:
    resource_of, symbols = np.array(trace.resource_of, np.int64), len(trace.pairs)
    firsts, widest = np.cumsum([0, *map(len, trace.names)])[:-1], max(map(len, trace.names))
    moves = np.zeros(trace.symbols.shape, np.uint32)
    moves[1:] = trace.symbols[:-1] * widest + trace.symbols[1:] - firsts.astype(np.int32)
    total, step = len(patterns.episodes), max(min(len(patterns.episodes) // 16, 2**22 // (symbols * widest)), 1)
    # Whether an episode is active depends on no slot further back than this.
    reach = patterns.episodes.shape[1] * (
        patterns.max_gap + int((patterns.groups.hi - patterns.groups.lo).max(initial=0))
    )
    stretch = max(STRETCH, 4 * reach)

    def count(first: int) -> Ints:
        counts = np.zeros((min(step, total - first), symbols * widest), np.int32)
        walk = _walk(patterns, trace)
        for start in range(0, len(trace), stretch):
            walk.path.fill(-1)
            _count(patterns, first, walk, moves, counts, (start - reach, start, min(start + stretch, len(trace))))
        by_symbol = counts.reshape(-1, symbols, widest)
        by_resource = np.add.reduceat(by_symbol, firsts, axis=1)
        by_resource[patterns.episodes[first : first + step, 0] < 0] = 0  # that rule would have no antecedent
        cells = np.concatenate([by_symbol, by_resource], axis=1)
        episode, row, state = np.nonzero(cells)
        after = np.append(firsts[resource_of], firsts)[row] + state
        figures = cells[episode, row, state], cells.sum(axis=2)[episode, row]
        return np.stack([episode + first, np.minimum(row, symbols), after, *figures])

    found = []
    for block in parallel_map(count, range(0, total, step)):
        found.append(block)
        if (limit := limit - block.shape[1]) < 0:
            raise TooMany
    return Transitions(*np.concatenate(found, axis=1))


@kernel
def _count(
    patterns: Patterns, first: int, walk: _Walk, moves: NDArray[np.uint32], counts: Slots, bounds: tuple[int, int, int]
) -> None:
    since, start, stop = bounds
    for row in range(len(counts)):
        slots = _active(patterns, first + row, walk, since, stop)
        for slot in slots[np.searchsorted(slots, start) : np.searchsorted(slots, stop)]:
            for resource in range(moves.shape[1]):
                counts[row, moves[np.uint32(slot), resource]] += 1


def poll(patterns: Patterns, trace: Trace, votes: Votes, first: int) -> tuple[Floats, Slots]:
    """For the slots from `first` to the next one: each symbol's summed score, and its best rule or -1."""
    shape = len(trace) + 1 - first, len(trace.pairs)
    sums, best = np.zeros(shape), np.full(shape, -1, np.int32)
    _poll(patterns, _walk(patterns, trace), trace.symbols, votes, first, sums, best)
    return sums, best


@kernel
def _poll(patterns: Patterns, walk: _Walk, symbols: Slots, votes: Votes, first: int, sums: Floats, best: Slots) -> None:
    for episode in range(len(patterns.episodes)):
        slots = _active(patterns, episode, walk, 0, len(symbols))
        for slot in slots:
            if slot >= first:
                for resource in range(symbols.shape[1] + 1):
                    before = symbols[slot - 1, resource] if resource < symbols.shape[1] else sums.shape[1]
                    for rule in span(votes.starts, episode * (sums.shape[1] + 1) + before):
                        row, symbol = slot - first, votes.symbol[rule]
                        sums[row, symbol] += votes.score[rule]
                        if best[row, symbol] < 0 or votes.score[rule] > votes.score[best[row, symbol]]:
                            best[row, symbol] = rule
