"""`validate` on itemsets that are marked as not closed or not maximal."""

from dataclasses import replace
from random import Random

import polars as pl
import pytest

import xrm
from tests.samples.additions import random_baskets


def truly_flagged(seed, **options):
    """Mine the frequent itemsets, and flag them by the definitions."""
    baskets = random_baskets(Random(seed))
    document = xrm.mine("apriori", baskets, minsup=0.2, rules=False, **options)

    def count(items):
        return sum(items <= set(basket) for basket in baskets)

    itemsets = [set(items) for items in document.queries["items"]]
    best = [max((count(items | {item}) for item in set("abcdef") - items), default=0) for items in itemsets]
    closed = [kept < count(items) for items, kept in zip(itemsets, best, strict=True)]
    maximal = [kept / len(baskets) < 0.2 for kept in best]
    return with_columns(document, closed=pl.Series(closed), maximal=pl.Series(maximal))


def with_columns(document, **columns):
    return replace(document, query_table=document.query_table.with_columns(**columns))


@pytest.mark.parametrize("options", [{}, {"max_length": 2}])
@pytest.mark.parametrize("seed", range(3))
def test_true_flags_are_valid(seed, options):
    assert xrm.validate(truly_flagged(seed, **options)) == []


@pytest.mark.parametrize("flag", ["closed", "maximal"])
def test_a_complete_list_refutes_each_false_denial(flag):
    document = truly_flagged(1)
    no_flags = {"closed": pl.lit(None, pl.Boolean), "maximal": pl.lit(None, pl.Boolean)}
    denying = with_columns(document, **(no_flags | {flag: False}))
    assert [problem.code for problem in xrm.validate(denying)] == ["wrong-flag"] * document.query_table[flag].sum()
    assert xrm.validate(replace(denying, completeness=())) == []


def test_a_maximal_itemset_is_closed():
    document = replace(truly_flagged(1), completeness=())
    problems = xrm.validate(with_columns(document, closed=False))
    assert len(problems) == document.query_table["maximal"].sum() > 0
