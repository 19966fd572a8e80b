"""Constraints on the items of a rule's sides."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xrm
from tests.oracles.itemsets import assert_rules, brute_rules, brute_sets, sets_of, subset_counts

few_items = st.just(set()) | st.sets(st.sampled_from("abcd"), max_size=2)


@settings(max_examples=150)
@given(
    baskets=st.lists(st.lists(st.sampled_from("abcdef"), max_size=8), max_size=12),
    has=st.tuples(st.sets(st.sampled_from("ab")), st.sets(st.sampled_from("cd"))) | st.tuples(few_items, few_items),
    lacks=st.tuples(few_items, few_items),
    room=st.integers(0, 2),
    limits=st.fixed_dictionaries(
        {
            "min_count": st.integers(1, 2),
            "target": st.sampled_from(["frequent", "closed", "maximal"]),
            "max_length": st.none() | st.integers(2, 5),
        }
    ),
    minlift=st.sampled_from([0, 0, 1.25]),
)
def test_rules_equal_brute_force(baskets, has, lacks, room, limits, minlift):
    baskets = [*baskets, ["a", "b", "c", "d"]]
    max_consequent = max(len(has[1]) + room, 1)
    document = xrm.mine(
        "apriori",
        baskets,
        antecedent_has=has[0],
        consequent_has=has[1],
        antecedent_lacks=lacks[0],
        consequent_lacks=lacks[1],
        max_consequent=max_consequent,
        minlift=minlift,
        **limits,
    )
    all_sets = brute_sets(baskets, **limits)
    expected = {
        (left, right): (count, confidence, lift)
        for (left, right), (count, confidence, lift) in brute_rules(baskets, all_sets, 0.5, max_consequent).items()
        if has[0] <= left and has[1] <= right and not lacks[0] & left and not lacks[1] & right and lift >= minlift
    }
    assert_rules(document, expected)

    if not (has[0] or has[1] or lacks[0] & lacks[1]):
        assert sets_of(document.queries) == all_sets
        return
    wholes = {left | right for left, right in expected}
    used = wholes | {side for rule in expected for side in rule}
    counts = subset_counts(baskets)
    assert sets_of(document.queries.select("items", "count")) == {items: counts[items] for items in used}
    assert set(sets_of(document.queries)) == (used if limits["target"] == "frequent" else wholes)


UNRELATED = [f"i{number}" for number in range(30)]


@pytest.mark.parametrize(
    ("constraints", "rules"),
    [
        ({"consequent_has": "eggs"}, [(["ham"], ["eggs"])]),
        ({"antecedent_has": "eggs"}, [(["eggs"], ["ham"])]),
        ({"antecedent_lacks": UNRELATED, "consequent_lacks": [*UNRELATED, "ham"]}, [(["ham"], ["eggs"])]),
    ],
)
def test_unrelated_items_are_not_searched(constraints, rules):
    baskets = [UNRELATED, ["eggs", "ham"]] * 2
    document = xrm.mine("apriori", baskets, min_count=2, max_results=10, **constraints)
    assert document.rules.select("antecedent", "consequent").rows() == rules
    assert xrm.verify(document, baskets) == []


@pytest.mark.parametrize("target", ["frequent", "closed"])
def test_many_long_antecedents_equal_brute_force(target):
    rng = random.Random(1)
    baskets = [[item for item in "abcdefghij" if rng.random() < 0.7] for _ in range(60)]
    document = xrm.mine("apriori", baskets, min_count=3, consequent_has="c", target=target)
    all_rules = brute_rules(baskets, brute_sets(baskets, 3, target), 0.5)
    assert_rules(document, {rule: figures for rule, figures in all_rules.items() if rule[1] == {"c"}})
