"""Random baskets, random claims of completeness, and documents to hold the claims."""

from dataclasses import replace

import polars as pl

from xrm.kinds.itemsets import basket_document
from xrm.model.completeness import Bounds, Completeness, RuleBounds
from xrm.model.declarations import Threshold

ITEMS = "abcdefg"
TARGETS = ["frequent", "closed", "maximal"]


def random_baskets(rng):
    """Some items are in nearly every basket, some are rare, and some baskets are many words of bits away."""
    shares = {item: rng.choice([0.15, 0.5, 0.7, 0.9, 1]) for item in ITEMS}
    kinds = [[item for item in ITEMS if rng.random() < shares[item]] for _ in range(rng.randint(2, 25))]
    return [*rng.choices(kinds, k=rng.choice([6, 20, 150])), [*ITEMS, "a"]]


def random_bounds(rng, size, *, min_length=1):
    def now_and_then(value, default):
        return value if rng.random() < 0.25 else default

    return Bounds(
        min_count=now_and_then(rng.randint(1, size // 2), 1),
        minsup=now_and_then(rng.randint(1, size // 2) / size, 0.0),
        min_length=now_and_then(2, min_length),
        max_length=now_and_then(rng.randint(2, 4), None),
        has=now_and_then((tuple(rng.sample(ITEMS + "z", rng.randint(1, 2))),), ()),
        lacks=now_and_then(tuple(rng.sample(ITEMS + "z", 2)), ()),
    )


def random_claim(rng, size):
    itemset = replace(random_bounds(rng, size), min_count=rng.randint(1, size // 2))
    rules = RuleBounds(
        minconf=rng.choice([0, 0.5, 0.75, 1]),
        minlift=rng.choice([0, 0, 1, 1.2]),
        antecedent=random_bounds(rng, size, min_length=rng.randint(0, 1)),
        consequent=replace(random_bounds(rng, size), min_length=1, max_length=rng.choice([1, 2, None])),
    )
    return Completeness("r", itemset, rng.choice(TARGETS), rng.choice(["all", "bounded"]), rng.choice([None, rules]))


def document_of(baskets, itemsets=(), rules=(), claims=()):
    """Make a document without figures, in which a side that is not among the itemsets is auxiliary."""
    queries = list(dict.fromkeys([*itemsets, *(side for rule in rules for side in rule)]))
    query_table = pl.DataFrame(
        [([ITEMS.index(item) for item in sorted(items)], items not in itemsets or None) for items in queries],
        schema={"atoms": pl.List(pl.UInt32), "auxiliary": pl.Boolean},
        orient="row",
    )
    rule_table = pl.DataFrame(
        [tuple(map(queries.index, rule)) for rule in rules], schema=["antecedent", "consequent"], orient="row"
    )
    contents = {"query_table": query_table, "rule_table": rule_table, "completeness": claims}
    return basket_document(ITEMS, len(baskets), (), (), **contents)


def flagged(baskets, flags, minsup=None):
    """Make a document from the `closed` and `maximal` of each itemset."""
    document = document_of(baskets, list(map(frozenset, flags)))
    columns = pl.DataFrame(list(flags.values()), dict.fromkeys(["closed", "maximal"], pl.Boolean), orient="row")
    minsups = [] if minsup is None else [Threshold(minsup)]
    return replace(document, query_table=document.query_table.with_columns(columns), minsups=minsups)
