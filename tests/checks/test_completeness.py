"""What a completeness claim implies without data, against the claim's definition worked out by brute force."""

from dataclasses import replace
from random import Random

import pytest

import xrm
from tests.samples.additions import claimed, listed, mined_with_claims, random_baskets
from xrm.checks import check
from xrm.model.pruning import keeping
from xrm.plugin import Bounds, Completeness, RuleBounds


def codes(document):
    return [finding.code for finding in check(document).listed]


def random_bounds(random):
    return Bounds(
        min_count=random.randint(1, 3),
        minsup=random.choice([0, 3 / 14]),
        min_length=random.choice([0, 1, 1, 2]),
        max_length=random.choice([None, 2, 3]),
        has=random.choice([(), (), (("a", "b"),), (("c",), ("d", "unsold"))]),
        lacks=random.choice([(), ("e",)]),
    )


def keeping_only(document, claim, wanted):
    """Keep the wanted results of the claim's kind and state the claim, true or not."""
    if claim.rules is None:
        queries = [row for row, items in enumerate(document.queries["items"]) if frozenset(items) in wanted]
        return replace(keeping(document, rules=[], queries=queries), completeness=(claim,))
    sides = document.rules["antecedent", "consequent"].rows()
    rules = [row for row, (left, right) in enumerate(sides) if (frozenset(left), frozenset(right)) in wanted]
    return replace(keeping(document, rules=rules, queries=range(document.query_table.height)), completeness=(claim,))


@pytest.mark.parametrize("seed", range(4))
def test_a_document_that_lists_just_what_it_claims_is_valid(seed):
    random = Random(seed)
    baskets = random_baskets(random)
    everything = replace(mined_with_claims(baskets, min_count=1, minconf=0, max_consequent=6), completeness=())
    for _ in range(20):
        antecedent = replace(random_bounds(random), min_length=1)
        rules = RuleBounds(random.choice([0, 0.6]), random.choice([0, 1]), antecedent, random_bounds(random))
        target = random.choice(["frequent", "frequent", "closed", "maximal"])
        among = random.choice(["all", "bounded"])
        claim = Completeness("r", random_bounds(random), target, among, random.choice([None, rules]))
        assert codes(keeping_only(everything, claim, claimed(claim, baskets))) == []


@pytest.mark.parametrize("form", ["short", "full"])
def test_any_one_missing_rule_is_found(form):
    baskets = [*random_baskets(Random(5), "abcd", size=6), list("abcd"), list("abcd")]
    document = xrm.in_form(mined_with_claims(baskets, max_consequent=3, minconf=0.4), form)
    assert codes(document) == []
    assert document.rules["consequent"].list.len().max() == 3
    for row in range(document.rule_table.height):
        others = document.rule_table.with_row_index().remove(index=row).drop("index")
        assert codes(replace(document, rule_table=others)) == ["missing-rule"]


def test_any_one_missing_subset_is_found_and_named():
    document = mined_with_claims(random_baskets(Random(6), "abcde"))
    claim = document.completeness[0]
    itemsets = listed(document, claim)
    for gone in itemsets:
        messages = [finding.message for finding in check(keeping_only(document, claim, itemsets - {gone})).listed]
        assert len(messages) == any(gone < other for other in itemsets)
        assert all(f"'{', '.join(sorted(gone))}' is not listed" in message for message in messages)


@pytest.mark.parametrize("target", ["frequent", "closed", "maximal"])
def test_mined_documents_are_valid_alone_and_merged(target):
    documents = [mined_with_claims(random_baskets(Random(seed)), target=target) for seed in (7, 8)]
    assert [codes(each) for each in (*documents, xrm.merge(*documents))] == [[], [], []]
