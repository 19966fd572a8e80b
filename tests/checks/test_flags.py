from dataclasses import replace
from random import Random

import polars as pl
import pytest

from tests.samples.additions import claimed, mined_with_claims, random_baskets
from xrm.checks import check
from xrm.plugin import Bounds, Completeness


@pytest.mark.parametrize("flag", ["closed", "maximal"])
@pytest.mark.parametrize("seed", range(3))
def test_among_all_frequent_itemsets_just_the_false_marks_are_refuted(flag, seed):
    baskets = random_baskets(Random(seed))
    document = mined_with_claims(baskets)
    all_marked = replace(document, query_table=document.query_table.with_columns(pl.lit(True).alias(flag)))
    true_sets = claimed(Completeness("r", Bounds(min_count=2), flag), baskets)
    false_rows = [row for row, items in enumerate(document.queries["items"]) if frozenset(items) not in true_sets]
    found = check(all_marked).listed
    assert false_rows
    assert [(each.code, each.place.row) for each in found] == [("wrong-flag", row) for row in false_rows]
