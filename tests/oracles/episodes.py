"""Closed episodes in plain Python, twice: from the definitions alone, and by lists of latest occurrences."""

from bisect import bisect_right
from collections import defaultdict
from itertools import combinations, groupby, product


def event_starts(series, epsilon, mu):
    kept, slot = [], 0
    for state, run in groupby(series):
        length = len(list(run))
        if kept and (length <= epsilon or kept[-1][0] == state):
            kept[-1][2] += length
        elif length > epsilon:
            kept.append([state, slot, slot + length])
        slot += length
    starts = defaultdict(list)
    for state, start, end in kept:
        starts[state] += [piece for piece in range(start, end, mu) if end - piece > epsilon]
    return starts


def symbol_starts(columns, epsilon, mu):
    return {
        (resource, state): starts
        for resource, series in enumerate(columns)
        for state, starts in event_starts(series, epsilon, mu).items()
    }


def frequency(spans):
    count, taken = 0, -1
    for start, end in sorted(spans, key=lambda span: span[1]):
        if start > taken:
            count, taken = count + 1, end
    return count


def contains(large, small):
    offsets = range(len(large) - len(small) + 1)
    return any(all(set(group) <= set(large[offset + n]) for n, group in enumerate(small)) for offset in offsets)


def closed_among(frequent):
    equals = defaultdict(list)
    for episode, count in frequent.items():
        equals[count].append(episode)
    return {
        episode: count
        for episode, count in frequent.items()
        if not any(other != episode and contains(other, episode) for other in equals[count])
    }


def all_spans(columns, epsilon, mu, min_gap, max_gap, level):
    """Every episode that occurs, with the span of every occurrence."""
    starts, groups = symbol_starts(columns, epsilon, mu), {}
    for size in range(1, len(columns) + 1):
        for group in combinations(sorted(starts), size):
            picks = product(*(starts[symbol] for symbol in group)) if len(dict(group)) == size else ()
            if intervals := {(min(pick), max(pick)) for pick in picks if max(pick) - min(pick) <= epsilon}:
                groups[group] = intervals
    found = layer = {(group,): intervals for group, intervals in groups.items()}
    for _ in range(level - 1):
        longer = defaultdict(set)
        for (episode, spans), (group, intervals) in product(layer.items(), groups.items()):
            for (start, end), (lo, hi) in product(spans, intervals):
                if min_gap <= lo - end <= max_gap:
                    longer[(*episode, group)].add((start, hi))
        found, layer = found | longer, longer
    return found


def by_lists(columns, epsilon, mu, min_gap, max_gap, min_count, level):
    starts, groups, frequent = symbol_starts(columns, epsilon, mu), {}, {}
    lookup = {symbol: set(slots) for symbol, slots in starts.items()}

    def add_group(group, intervals):
        if len(intervals) >= min_count:
            groups[group] = intervals
            for symbol, slots in lookup.items():
                if symbol[0] > group[-1][0]:
                    near = ((lo, hi, t) for lo, hi in intervals for t in range(hi - epsilon, lo + epsilon + 1))
                    add_group((*group, symbol), [(min(lo, t), max(hi, t)) for lo, hi, t in near if t in slots])

    def grow(episode, latest):
        if (count := frequency(latest)) >= min_count:
            frequent[episode] = count
            ends = [end for _, end in latest]
            for group, intervals in groups.items() if len(episode) < level else ():
                longer = []
                for lo, hi in intervals:
                    at = bisect_right(ends, lo - min_gap) - 1
                    if at >= 0 and lo <= ends[at] + max_gap:
                        longer.append((latest[at][0], hi))
                grow((*episode, group), longer)

    for symbol, slots in starts.items():
        add_group((symbol,), [(slot, slot) for slot in slots])
    for group, intervals in groups.items():
        grow((group,), intervals)
    return closed_among(frequent)
