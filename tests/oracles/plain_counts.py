"""Baskets with awkward names, and a plain count to hold any library's results on those baskets to."""

import random

import pytest

ITEMS = ["bread", "007", "a, b", '"q"', "=1+1", "[x]"]
_chance = random.Random(5)
BASKETS = [[item for item in ITEMS if _chance.random() < 0.6] for _ in range(40)]


def count(*sides):
    return sum(set().union(*sides) <= set(basket) for basket in BASKETS)


def assert_true(document, *, rules, itemsets, size):
    """Hold every figure to the baskets. The results must be exact, and as many as the library gave."""
    assert document.rule_table.height == rules
    assert document.is_listed.sum() == itemsets
    assert (document.referentials[0].size, document.referentials[0].precision) == (size, None)
    for rule in document.rules.iter_rows(named=True):
        both = count(rule["antecedent"], rule["consequent"])
        assert rule["confidence"] == pytest.approx(both / count(rule["antecedent"]))
        assert rule["count"] == both or rule["support"] == pytest.approx(both / len(BASKETS))
    for itemset in document.queries.filter(document.is_listed).iter_rows(named=True):
        expected = count(itemset["items"])
        assert itemset["count"] == expected or itemset["support"] == pytest.approx(expected / len(BASKETS))
