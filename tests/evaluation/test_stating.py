"""`verify(complete=True)` without bounds, on a document that claims only one of its two kinds of result."""

from random import Random

import pytest

import xrm
from tests.samples.additions import random_baskets

BASKETS = random_baskets(Random(1))


def mined(**options):
    return xrm.mine("apriori", BASKETS, min_count=3, **options)


def audit(document):
    return [problem.code for problem in xrm.verify(document, BASKETS, complete=True)]


@pytest.mark.parametrize("options", [{}, {"target": "closed"}, {"max_length": 2}])
def test_a_claim_about_itemsets_does_not_excuse_a_lost_rule(options):
    assert audit(xrm.remove(mined(**options), rules=[1])) == ["missing-rule"]


def test_a_claim_about_rules_does_not_excuse_a_lost_itemset():
    document = mined()
    longest = document.query_table["id"][-1]
    assert audit(xrm.remove(document, queries=[longest])) == ["missing-query"]


def test_itemsets_that_constraints_pruned_are_not_missing():
    assert audit(mined(consequent_has="a")) == []
