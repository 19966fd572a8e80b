"""`filter`, `remove`, `merge`, `diff` and the exporters, on what XRM 1.1 adds."""

from dataclasses import replace
from random import Random

import pytest

import xrm
from tests.samples.additions import EVERYTHING, claimed, listed, mined_with_claims, random_baskets

BASKETS = random_baskets(Random(1))


@pytest.mark.parametrize("target", ["frequent", "closed", "maximal"])
@pytest.mark.parametrize(
    ("criteria", "nouns"),
    [
        ({"where": "confidence > 0.6 and lift >= 1"}, ["rule"]),
        ({"consequent_has": "a", "lacks": "b", "has": "c"}, ["rule"]),
        ({"antecedent_has": "d", "antecedent_lacks": "a"}, ["rule"]),
        ({"queries": True, "has": "a", "lacks": "f"}, ["itemset"]),
        ({"referential": "r"}, ["itemset", "rule"]),
        ({"where": "confidence < 0.7"}, []),
        ({"where": "count >= 4"}, None),
        ({"top": 5}, None),
        ({"non_redundant": True}, None),
        ({"queries": True, "top": 4}, None),
    ],
)
def test_a_filtered_document_claims_only_what_is_true(target, criteria, nouns):
    filtered = xrm.filter(mined_with_claims(BASKETS, target=target), **criteria)
    for claim in filtered.completeness:
        assert claimed(claim, BASKETS) <= listed(filtered, claim)
    assert nouns is None or [claim.noun for claim in filtered.completeness] == nouns


def test_removing_a_rule_ends_only_the_claim_about_rules(caplog):
    caplog.set_level("INFO", "xrm")
    fewer = xrm.remove(mined_with_claims(BASKETS), rules=[1])
    assert [claim.noun for claim in fewer.completeness] == ["itemset"]
    assert "rules are no longer claimed to be complete" in caplog.text


def test_a_predictor_goes_with_any_of_its_parts(caplog):
    document = xrm.parse(EVERYTHING)
    assert xrm.filter(document, referential="basket").predictors == document.predictors
    assert xrm.remove(document, queries=[document.decision_lists[0].otherwise]).predictors == document.weighted_models
    fewer = xrm.remove(document, rules=["R1"])
    assert (fewer.predictors, fewer.inclusions) == ((), document.inclusions)
    assert "The weighted model 'fit' is left out" in caplog.text


def test_merging_keeps_each_claim_with_its_own_data():
    others = random_baskets(Random(2))
    merged = xrm.merge(mined_with_claims(BASKETS), mined_with_claims(others, min_count=4))
    for id, baskets in ("r", BASKETS), ("r_2", others):
        part = xrm.filter(merged, referential=id)
        assert len(part.completeness) == 2
        assert all(claimed(claim, baskets) == listed(part, claim) for claim in part.completeness)


@pytest.mark.parametrize(("target", "claims"), [("frequent", 2), ("closed", 2), ("maximal", 4)])
def test_merging_drops_a_claim_that_another_implies(target, claims):
    documents = [mined_with_claims(BASKETS, min_count=count, target=target) for count in (4, 2)]
    merged = xrm.merge(*documents, same_data=True)
    assert len(merged.completeness) == claims
    assert set(documents[1].completeness) <= set(merged.completeness)


def test_merging_follows_renamed_rules_and_keeps_labels_apart():
    document = xrm.parse(EVERYTHING)
    assert xrm.diff(document, xrm.merge(document, document, same_data=True)).is_empty()
    other = xrm.parse(EVERYTHING.replace("Country", "Town").replace("tea", "ale"))
    merged = xrm.merge(document, other, same_data=True)
    assert xrm.diff(other, xrm.filter(merged, referential=merged.referentials[1].id)).is_empty()


@pytest.mark.parametrize(
    ("old", "new", "kinds"),
    [
        ("R1", "first", set()),
        ('"jam" or "x"', '"x" or "jam"', set()),
        ("count >= 2", "count >= 3", {"completeness"}),
        ("`2nd`, R1", "R1, `2nd`", {"decision list"}),
        ("1.25", "1.5", {"weighted model"}),
        ("0.25 g3", "0.25 g1", {"FD"}),
        ("missing distinct", "missing equal", {"key"}),
        ("in Cust(cid)", "in Cust(job)", {"inclusion"}),
        ("Country", "Town", {"referential"}),
    ],
)
def test_diff_sees_each_addition(old, new, kinds):
    assert set(xrm.diff(xrm.parse(EVERYTHING), xrm.parse(EVERYTHING.replace(old, new)))["kind"]) == kinds


def test_a_result_without_claims_does_not_differ_from_the_same_with_claims():
    document = mined_with_claims(BASKETS)
    assert xrm.diff(replace(document, completeness=()), document).is_empty()


def test_a_changed_threshold_is_not_also_a_changed_claim():
    stricter = mined_with_claims(BASKETS, min_count=3, minconf=0.7)
    assert set(xrm.diff(mined_with_claims(BASKETS), stricter)["kind"]) == {"threshold", "query", "rule"}


def test_an_export_says_what_it_leaves_out(cli, tmp_path):
    xrm.parse(EVERYTHING).write(tmp_path / "all.xrm")
    said = cli("convert", tmp_path / "all.xrm", tmp_path / "all.csv").err
    assert "keys, inclusions, completeness, decision lists, weighted models, labels" in said
