"""A small export of order lines, and its itemsets and rules by pandas and brute force."""

import random
from collections import Counter
from itertools import combinations

import pandas as pd

CATEGORIES = {
    "tea": ("hot", "drink"),
    "coffee": ("hot", "drink"),
    "juice": ("cold", "drink"),
    "bun": ("sweet", "food"),
    "cake": ("sweet", "food"),
    "soup": ("warm", "food"),
}
LONG = {"id": "order", "item": "item"}


def export(seed, orders=60):
    """Order lines in no order, with returns, a group of one order, and an order that has lines in two shops."""
    chance = random.Random(seed)
    lines = [("lone", "tea", 1, "kiosk"), ("both", "tea", 1, "north"), ("both", "bun", 1, "south")]
    for order in range(orders):
        shop = chance.choice(["north", "north", "south", "east"])
        for item in chance.sample(sorted(CATEGORIES), chance.randint(1, 5)):
            lines.append((f"o{order}", item, chance.choice([-1, 1, 2, 3, 12]), shop))
    chance.shuffle(lines)
    frame = pd.DataFrame(lines, columns=["order", "item", "quantity", "shop"])
    return frame.assign(
        kind=[CATEGORIES[item][0] for item in frame["item"]], aisle=[CATEGORIES[item][1] for item in frame["item"]]
    )


def baskets_of(frame, id="order", item="item"):
    return [set(items.dropna()) for _, items in frame.groupby(id)[item]]


def itemsets_of(baskets, min_count, max_length=9, above=None):
    """Count every itemset. `above` has the categories of each name, which no itemset has beside the name."""
    above = above or {}
    counts = Counter()
    for basket in baskets:
        extended = sorted(basket.union(*(above.get(item, ()) for item in basket)))
        for length in range(1, min(max_length, len(extended)) + 1):
            counts.update(map(frozenset, combinations(extended, length)))
    return {
        items: count
        for items, count in counts.items()
        if count >= min_count and all(items.isdisjoint(above.get(item, ())) for item in items)
    }


def rules_of(itemsets, minconf, max_consequent=1):
    return {
        (items - set(moved), frozenset(moved)): count
        for items, count in itemsets.items()
        for length in range(1, min(max_consequent, len(items) - 1) + 1)
        for moved in combinations(items, length)
        if count / itemsets[items - set(moved)] >= minconf
    }


def listed_itemsets(document, group=None):
    rows = document.queries.filter(document.is_listed).iter_rows(named=True)
    return {frozenset(row["items"]): row["count"] for row in rows if group is None or row["group"] == group}


def listed_rules(document, group=None):
    rows = (row for row in document.rules.iter_rows(named=True) if group is None or row["group"] == group)
    return {(frozenset(row["antecedent"]), frozenset(row["consequent"])): row["count"] for row in rows}
