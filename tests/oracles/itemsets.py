"""Itemsets and rules by brute force, and their comparison with a miner's result."""

from collections import Counter
from fractions import Fraction
from itertools import combinations


def subset_counts(baskets):
    return Counter(
        frozenset(each)
        for basket in map(set, baskets)
        for n in range(len(basket))
        for each in combinations(basket, n + 1)
    )


def brute_sets(baskets, min_count, target="frequent", max_length=None):
    frequent = {items: count for items, count in subset_counts(baskets).items() if count >= min_count}
    absorbed = {
        items - {item}
        for items, count in frequent.items()
        for item in items
        if target == "maximal" or (target == "closed" and frequent.get(items - {item}) == count)
    }
    return {
        items: count for items, count in frequent.items() if items not in absorbed and len(items) <= (max_length or 99)
    }


def brute_rules(baskets, sets, minconf, max_consequent=1):
    counts = subset_counts(baskets)
    return {
        (items - right, right): (
            count,
            Fraction(count, counts[items - right]),
            Fraction(count * len(baskets), counts[items - right] * counts[right]),
        )
        for items, count in sets.items()
        for size in range(1, min(max_consequent + 1, len(items)))
        for right in map(frozenset, combinations(items, size))
        if Fraction(count, counts[items - right]) >= minconf
    }


def sets_of(frame):
    frame = frame.filter(frame["auxiliary"].is_null()) if "auxiliary" in frame else frame
    found = {frozenset(items): count for items, count in frame.select("items", "count").rows()}
    assert len(found) == frame.height
    return found


def assert_rules(document, expected):
    rows = document.rules.select("antecedent", "consequent", "count", "confidence", "lift").rows()
    assert len(rows) == len(expected)
    assert {(frozenset(a), frozenset(c)): figures for a, c, *figures in rows} == {
        k: list(map(float, v)) for k, v in expected.items()
    }
