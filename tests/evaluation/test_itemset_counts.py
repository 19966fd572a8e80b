"""Both ways of counting itemsets give what Python's sets give."""

import random

import polars as pl
import pytest

import xrm
from xrm.evaluation import itemset_counts


@pytest.mark.parametrize("cost_of_index", [0, float("inf")])
def test_counts_with_empty_repeated_and_unknown_items(monkeypatch, cost_of_index):
    monkeypatch.setattr(itemset_counts, "_cost_of_index", lambda _: cost_of_index)
    chance = random.Random(1)
    names = [f"item{number:02}" for number in range(90)]
    rows = [{*chance.sample(names, 2), *chance.sample(names[:4], 2)} for _ in range(600)]
    baskets = xrm.read_baskets(rows)
    items = [*baskets.items, "in no basket"]
    sets = [chance.choices(range(len(items)), k=chance.randrange(1, 4)) for _ in range(400)]
    sets += [[], [7, 7], [len(items) - 1], [1, 0, 2]]
    expected = [sum({items[number] for number in each} <= row for row in rows) for each in sets]

    if not cost_of_index:
        monkeypatch.delattr(xrm.Baskets, "count")  # so that only the second way can answer
    counts = itemset_counts.count_itemsets(baskets, pl.Series(sets, dtype=pl.List(pl.UInt32)))
    assert counts.tolist() == expected
