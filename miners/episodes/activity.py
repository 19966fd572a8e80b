"""The slots at which episodes are active: a gap after one of their occurrences. Counting and voting both walk them."""

from typing import NamedTuple

import numpy as np

from xrm.compiling import kernel, signed, span
from xrm.plugin import Codes, Floats, Ints, Mask, parallel_map

from ..thresholds import TooMany
from .groups import Groups
from .traces import NOTHING, Int32s, Trace

STRETCH = 2**17  # slots that are counted together, few enough to stay in the cache
_STRETCH_PER_OVERLAP = 4  # a stretch is this many times the slots walked before it, so little is walked twice
_FEWEST_TASKS = 16  # enough to share uneven work among threads
_MOST_CELLS_A_TASK = 2**22  # 16 MiB of counts


class Chains(NamedTuple):
    """Episodes, with what it takes to find their occurrences."""

    episodes: Int32s
    """In lexicographic order, padded with NOTHING. An episode without groups is active wherever the stream goes on."""
    groups: Groups
    min_gap: int
    max_gap: int


class Transitions(NamedTuple):
    """Of the `total` slots where an episode is active and the symbol `before` just held, `hits` have `after`."""

    episode: Ints
    before: Ints
    """The number past the last symbol stands for any symbol."""
    after: Ints
    hits: Ints
    total: Ints


class Votes(NamedTuple):
    """The rules, sorted by `antecedent_key`. Key k has the rules from `starts[k]` up to `starts[k + 1]`."""

    starts: Ints
    symbol: Int32s
    """The symbol that each rule predicts."""
    score: Floats


def antecedent_key(episode: Ints, before: Ints | Int32s, symbols: int) -> Ints:
    """Give one number for an episode and the symbol before, which may be the number that stands for any symbol."""
    return episode * (symbols + 1) + before


class _Walk(NamedTuple):
    """The active slots of the episode that was walked last. Row k is about that episode's first k groups."""

    path: Int32s
    """The episode's groups."""
    is_active: Mask
    slots: Int32s
    """The active slots in rising order. Row k has `sizes[k]` of them."""
    sizes: Ints
    stops: Int32s


def _new_walk(chains: Chains, trace: Trace) -> _Walk:
    level = chains.episodes.shape[1]
    shape = level + 1, len(trace) + 2  # the slot past the end, and a cell that `_activate` may write to in vain
    walk = _Walk(
        path=np.full(level, NOTHING, np.int32),
        is_active=np.zeros(shape, np.bool_),
        slots=np.empty(shape, np.int32),
        sizes=np.zeros(level + 1, np.int64),
        stops=trace.stops,
    )
    # A first group may start anywhere, but the episode without groups is only counted where a slot came before.
    continued = np.flatnonzero(np.append(trace.follows, len(trace) > 0))
    walk.is_active[0] = True
    walk.slots[0, : len(continued)] = continued
    walk.sizes[0] = len(continued)
    return walk


@kernel
def _active_slots(chains: Chains, episode: int, walk: _Walk, since: int, until: int) -> Int32s:
    """Give the slots at which an episode is active, by the groups that start from `since` up to `until`.

    Neighbouring episodes share a prefix, so only the rows of the walk after that prefix are found anew.
    """
    length = 0
    is_shared = True
    for group in chains.episodes[episode]:
        if group == NOTHING:
            break
        is_shared &= walk.path[length] == group
        if not is_shared:
            walk.path[length] = group
            walk.path[length + 1 :] = NOTHING
            _activate(chains, walk, length + 1, group, since, until)
        length += 1
    return walk.slots[length, : walk.sizes[length]]


@kernel
def _activate(chains: Chains, walk: _Walk, row: int, group: int, since: int, until: int) -> None:
    """Fill a row of the walk with the slots a gap after each interval that starts where the row above is active.

    Both loops write first and then advance only if the entry counts, which is faster than a branch.
    """
    groups = chains.groups
    was_active = walk.is_active[row - 1]
    is_active = walk.is_active[row]
    slots = walk.slots[row]
    for slot in slots[: walk.sizes[row]]:
        is_active[slot] = False

    first = _first_interval_from(groups, group, since)
    last = _first_interval_from(groups, group, until)
    ends = np.empty(last - first + 1, np.int32)
    found = 0
    for n in range(np.uint64(first), np.uint64(last)):
        ends[found] = groups.hi[n]
        found += was_active[np.uint32(groups.lo[n])]

    size = 0
    for end in ends[:found]:
        stop = min(end + chains.max_gap + 1, walk.stops[end])
        for slot in range(end + chains.min_gap, stop):
            slots[size] = slot
            size += not is_active[slot]
            is_active[slot] = True
    walk.sizes[row] = size


@kernel
def _first_interval_from(groups: Groups, group: int, slot: int) -> int:
    """Give the position of the group's first interval that starts at this slot or later."""
    first = groups.starts[group]
    own_starts = groups.lo[first : groups.starts[group + 1]]
    return signed(first + np.searchsorted(own_starts, slot))


def transitions(chains: Chains, trace: Trace, limit: int) -> Transitions:
    """Count how each resource moves while each episode is active. Raise TooMany past `limit` transitions."""
    symbols = len(trace.pairs)
    most_states = max(map(len, trace.names))
    # A move is one number for a resource's symbol in the slot before and its state in this slot.
    moves = np.zeros(trace.symbols.shape, np.uint32)
    states = trace.symbols[1:] - trace.first_symbols.astype(np.int32)
    moves[1:] = trace.symbols[:-1] * most_states + states
    possible_moves = symbols * most_states

    episode_count, level = chains.episodes.shape
    step = max(min(episode_count // _FEWEST_TASKS, _MOST_CELLS_A_TASK // possible_moves), 1)
    widest_interval = int((chains.groups.hi - chains.groups.lo).max(initial=0))
    overlap = level * (chains.max_gap + widest_interval)  # activity depends on no slot further back than this
    stretch = max(STRETCH, _STRETCH_PER_OVERLAP * overlap)

    def count(first: int) -> Ints:
        counts = np.zeros((min(step, episode_count - first), possible_moves), np.int32)
        walk = _new_walk(chains, trace)
        for start in range(0, len(trace), stretch):
            walk.path.fill(NOTHING)
            stop = min(start + stretch, len(trace))
            _count_moves(chains, first, walk, moves, counts, start - overlap, start, stop)
        return _listed(counts.reshape(-1, symbols, most_states), first, chains, trace)

    blocks = []
    found = 0
    for block in parallel_map(count, range(0, episode_count, step)):
        blocks.append(block)
        found += block.shape[1]
        if found > limit:
            raise TooMany
    return Transitions(*np.concatenate(blocks, axis=1))


@kernel
def _count_moves(
    chains: Chains, first: int, walk: _Walk, moves: Codes, counts: Int32s, since: int, start: int, stop: int
) -> None:
    """Add up the moves at the active slots from `start` up to `stop`, in a row for each episode from `first`."""
    for row in range(len(counts)):
        slots = _active_slots(chains, first + row, walk, since, stop)
        for slot in slots[np.searchsorted(slots, start) : np.searchsorted(slots, stop)]:
            for resource in range(moves.shape[1]):
                counts[row, moves[np.uint32(slot), resource]] += 1


def _listed(counts: Int32s, first: int, chains: Chains, trace: Trace) -> Ints:
    """Turn counts by episode, symbol before and state after into the columns of `Transitions`."""
    # After the rows for the symbols comes a row for each resource, whatever the symbol before.
    from_any_symbol = np.add.reduceat(counts, trace.first_symbols, axis=1)
    has_no_group = chains.episodes[first : first + len(counts), 0] == NOTHING
    from_any_symbol[has_no_group] = 0  # such a rule would have no antecedent
    counts = np.concatenate([counts, from_any_symbol], axis=1)
    first_symbol_of_row = np.append(trace.first_symbols[trace.resource_of], trace.first_symbols)

    episode, row, state = np.nonzero(counts)
    before = np.minimum(row, len(trace.pairs))
    after = first_symbol_of_row[row] + state
    hits = counts[episode, row, state]
    total = counts.sum(axis=2)[episode, row]
    return np.stack([episode + first, before, after, hits, total])


def poll(chains: Chains, trace: Trace, votes: Votes, first: int) -> tuple[Floats, Int32s]:
    """Let the rules vote on each slot from `first` to the one past the end.

    Give by slot and symbol the summed score, and the rule of the highest score or NOTHING.
    """
    shape = len(trace) + 1 - first, len(trace.pairs)
    sums = np.zeros(shape)
    best = np.full(shape, NOTHING, np.int32)
    _poll(chains, _new_walk(chains, trace), trace.symbols, votes, first, sums, best)
    return sums, best


@kernel
def _poll(chains: Chains, walk: _Walk, symbols: Int32s, votes: Votes, first: int, sums: Floats, best: Int32s) -> None:
    """Cast the votes. A rule votes where its episode is active and its symbol held in the slot before."""
    resources = symbols.shape[1]
    any_symbol = sums.shape[1]
    for episode in range(len(chains.episodes)):
        first_key = episode * (any_symbol + 1)  # as `antecedent_key` has it
        for slot in _active_slots(chains, episode, walk, 0, len(symbols)):
            if slot < first:
                continue
            row = slot - first
            for resource in range(resources + 1):  # the last turn is for the rules that take any symbol
                before = symbols[slot - 1, resource] if resource < resources else any_symbol
                for rule in span(votes.starts, first_key + before):
                    symbol = votes.symbol[rule]
                    sums[row, symbol] += votes.score[rule]
                    leader = best[row, symbol]
                    if leader == NOTHING or votes.score[rule] > votes.score[leader]:
                        best[row, symbol] = rule
