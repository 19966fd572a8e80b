"""Ordered patterns by their definitions. A sequence is a list of pairs of a time and a set of items."""

import math
import random
from itertools import combinations, pairwise

import polars as pl


def random_sequences(seed, count=8, items="abcd", longest=6):
    """Give sequences with uneven times, of which some are empty."""
    chance = random.Random(seed)
    sequences = []
    for _ in range(count):
        times = sorted(chance.sample(range(-2, 2 * longest), chance.randint(0, longest)))
        sequences.append([(time, set(chance.sample(items, chance.choice([1, 1, 2, 3])))) for time in times])
    return sequences


def long_table(sequences):
    """Give a row for each event, in no order. An empty sequence has a row without an item."""
    rows = [(f"s{number}", time, item) for number, own in enumerate(sequences) for time, items in own for item in items]
    rows += [(f"s{number}", None, None) for number, own in enumerate(sequences) if not own]
    rows.sort(key=repr)
    random.Random(0).shuffle(rows)
    return pl.DataFrame(rows, {"id": pl.String, "time": pl.Int64, "item": pl.String}, orient="row")


def embeddings(steps, sequence):
    """Yield the times of each way in which the steps lie in the sequence."""
    for moments in combinations(sequence, len(steps)):
        if all(set(step) <= items for step, (_, items) in zip(steps, moments, strict=True)):
            yield [time for time, _ in moments]


def count_pattern(steps, sequences, max_gap=None):
    def has_short_gaps(times):
        return all(later - earlier <= (max_gap or math.inf) for earlier, later in pairwise(times))

    return sum(any(map(has_short_gaps, embeddings(steps, sequence))) for sequence in sequences)


def count_episode(steps, stream, window):
    return len({times[0] for times in embeddings(steps, stream) if times[-1] - times[0] < window})


def count_rule(before, after, sequences):
    """Count the sequences that can be cut so that the first part has all of `before`, and the rest all of `after`."""

    def has(items, moments):
        return set(items) <= set().union(*(own for _, own in moments))

    return sum(
        any(has(before, own[:cut]) and has(after, own[cut:]) for cut in range(len(own) + 1)) for own in sequences
    )


def in_words(steps):
    return ", then ".join(" + ".join(step) for step in steps)


def frequent_patterns(sequences, min_count, max_gap=None, max_length=None):
    """Give the count of each frequent pattern, by its words. Each frequent pattern is tried with every further step."""
    items = sorted({item for sequence in sequences for _, own in sequence for item in own})
    steps = [step for size in range(1, len(items) + 1) for step in combinations(items, size)]
    found = {}
    pending = [()]
    while pending:
        pattern = pending.pop()
        for longer in ((*pattern, step) for step in steps):
            is_short = sum(map(len, longer)) <= (max_length or math.inf)
            count = count_pattern(longer, sequences, max_gap) if is_short else 0
            if count >= min_count:
                found[in_words(longer)] = count
                pending.append(longer)
    return found


def counts_by_words(document):
    return {", ".join(items): count for items, count in document.queries.select("items", "count").iter_rows()}
