"""`rules` claims the rules of complete itemsets, and nothing more."""

from dataclasses import replace
from random import Random

import pytest

import xrm
from tests.samples.additions import claimed, listed, random_baskets

BASKETS = [*random_baskets(Random(1)), ["x", "y"], ["x", "y"]]  # so that some maximal set is short


def itemsets(**options):
    return xrm.mine("apriori", BASKETS, min_count=2, rules=False, **options)


@pytest.mark.parametrize("target", ["frequent", "closed", "maximal"])
@pytest.mark.parametrize(
    ("mining", "splitting"),
    [
        ({}, {"max_consequent": 2, "minlift": 1.1}),
        ({}, {"subsets": False, "max_length": 3}),
        ({}, {"antecedent_has": "a", "consequent_lacks": "b", "max_length": 3}),
        ({"max_length": 3}, {}),
    ],
)
def test_the_claim_about_the_rules_is_true(target, mining, splitting):
    made = xrm.rules(itemsets(target=target, **mining), BASKETS, **splitting)
    (claim,) = (claim for claim in made.completeness if claim.rules)
    assert claimed(claim, BASKETS) <= listed(made, claim)
    if not mining:
        assert claimed(claim, BASKETS) == listed(made, claim)


def test_itemsets_without_a_claim_give_rules_without_a_claim():
    assert xrm.rules(replace(itemsets(), completeness=())).completeness == ()


def test_sets_that_are_maximal_only_up_to_a_length_prove_nothing_of_a_lower_length():
    mined = itemsets(target="maximal")
    (claim,) = mined.completeness
    bounded = replace(claim, among="bounded", itemset=replace(claim.itemset, max_length=6))
    made = xrm.rules(replace(mined, completeness=(bounded,)), BASKETS, max_length=2)
    assert made.completeness == (bounded,)
