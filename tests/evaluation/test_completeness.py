"""`verify` finds exactly the results that brute force says are missing."""

import random
import re
from dataclasses import replace

import polars as pl
import pytest

import xrm
from tests.conftest import EXAMPLES
from tests.oracles.audits import assert_gaps_are_found, found_missing
from tests.oracles.completeness import all_counts, claimed_itemsets, claimed_rules
from tests.samples.claims import ITEMS, TARGETS, document_of, random_baskets
from xrm.base import limits
from xrm.evaluation.completeness import border, counters, splitting
from xrm.model.completeness import Completeness
from xrm.model.pruning import keeping

SHOP = EXAMPLES / "bike-shop.csv"


@pytest.mark.parametrize("seed", range(12))
def test_any_claim_has_the_gaps_that_brute_force_finds(seed, monkeypatch):
    if seed % 2:  # small batches, and the other way to count
        monkeypatch.setattr(border, "_CELLS_AT_ONCE", 16)
        monkeypatch.setattr(splitting, "_CELLS_AT_ONCE", 500)
        monkeypatch.setattr(counters, "_COST_OF_SORTING_A_SET", 0)
    rng = random.Random(seed)
    baskets = random_baskets(rng)
    data = xrm.read_baskets(baskets)
    for _ in range(12):
        assert_gaps_are_found(rng, baskets, data)


def random_run(rng, seed):
    target = TARGETS[seed % 3]
    thresholds = [("apriori", {"min_count": rng.randint(1, 4)}), ("apriori", {"minsup": 0.3}), ("adaptive", {})]
    if target != "maximal":
        thresholds.append(("apriori", {"top_k": rng.randint(1, 9)}))
    miner, options = thresholds[seed // 3 % len(thresholds)]
    options |= {"target": target, "max_length": rng.choice([None, None, 2, 3])}
    if seed % 5 == 0:
        return miner, {**options, "rules": False}
    options |= {"minconf": rng.choice([0.5, 0.75, 1]), "minlift": rng.choice([None, 1, 1.05])}
    options["max_consequent"] = rng.randint(1, 3)
    for name in "antecedent_has", "antecedent_lacks", "consequent_has", "consequent_lacks":
        if rng.random() < 0.25:
            options[name] = rng.choice(ITEMS)
    return miner, options


@pytest.mark.parametrize("seed", range(24))
def test_a_mined_document_is_complete_until_any_one_result_is_deleted(seed):
    rng = random.Random(seed)
    baskets = random_baskets(rng)
    data = xrm.read_baskets(baskets)
    miner, options = random_run(rng, seed)
    document = xrm.mine(miner, data, **options)
    verdict = xrm.verify(document, data)
    assert verdict == []
    assert verdict.coverage.completeness.endswith(" complete")

    counts = all_counts(baskets)
    queries = range(document.query_table.height)
    rules = range(document.rule_table.height)
    for claim in document.completeness:
        if claim.rules:
            sides = document.rules.select("antecedent", "consequent").rows()
            results = {row: tuple(map(frozenset, sides[row])) for row in rules}
            assert set(results.values()) == claimed_rules(claim, counts)
        else:
            sets = document.queries["items"].to_list()
            results = {row: frozenset(sets[row]) for row in queries if document.is_listed[row]}
            assert set(results.values()) == claimed_itemsets(claim, counts)
        # The claim asks for just the listed results, so any of them can stand for the others.
        for row in rng.sample(list(results), min(len(results), 2)):
            kept_rules = [each for each in rules if each != row or not claim.rules]
            kept_queries = [each for each in queries if document.is_listed[each] and (each != row or claim.rules)]
            damaged = replace(keeping(document, rules=kept_rules, queries=kept_queries), completeness=[claim])
            assert list(found_missing(damaged, data)) == [results[row]]
            assert xrm.verify(damaged, data).coverage.completeness == f"1 {claim.noun} missing"


@pytest.fixture(scope="module")
def mined():
    return xrm.mine("apriori", SHOP, minsup=0.03, minconf=0.5)


def without_last_rules(document, number):
    return replace(document, rule_table=document.rule_table.head(-number))


def test_a_missing_rule_is_reported_at_the_claim_with_its_figures(tmp_path):
    baskets = [["tea", "jam"], ["tea", "jam"], ["tea"], ["bun"]]
    document = xrm.mine("apriori", baskets, min_count=2, minconf=1)
    xrm.convert(document, tmp_path / "whole.xrm")
    text = (tmp_path / "whole.xrm").read_text()
    assert 'version="1.1"' in text
    (tmp_path / "cut.xrm").write_text(re.sub(".*<Association-Rule.*\n", "", text))
    (problem,) = xrm.verify(tmp_path / "cut.xrm", baskets)
    assert (problem.code, problem.xpath) == ("missing-rule", "/XRM/Complete[2]")
    assert problem.message == (
        "the rule {'jam'} => {'tea'} is not listed: count 2, support 0.5, confidence 1, lift 1.333333333"
    )


def test_the_number_of_missing_results_is_true_past_the_number_that_are_listed():
    baskets = [list("abcdefghijk")]
    verdict = xrm.verify(document_of(baskets, [frozenset("a")]), baskets, complete=True, min_count=1)
    assert verdict.coverage.completeness == "2,046 itemsets missing"
    assert verdict[-1].message == "1,046 more problems not listed"


def test_a_result_that_two_claims_ask_for_is_reported_once(mined):
    verdict = xrm.verify(without_last_rules(mined, 2), SHOP, complete=True, minconf=0.5)
    assert [problem.code for problem in verdict] == ["missing-rule"] * 2


def test_a_check_that_stops_early_gives_a_lower_bound(monkeypatch):
    monkeypatch.setattr(limits, "MAX_MISSING", 1000)
    baskets = [[f"item {number}" for number in range(40)]]
    verdict = xrm.verify(document_of(baskets), baskets, complete=True, min_count=1)
    assert verdict.coverage.completeness == "at least 10,700 itemsets missing"
    assert verdict[0].code == "unchecked-completeness"


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("limit", ["AUDITED_SETS", "AUDITED_CANDIDATES"])
def test_a_claim_past_a_limit_is_no_pass_and_is_not_kept(monkeypatch, tmp_path, target, limit):
    document = xrm.mine("apriori", SHOP, minsup=0.03, target=target, rules=False)
    monkeypatch.setattr(limits, limit, limits.WorkAllowance(free=10, per_result=0))
    verdict = xrm.verify(document, SHOP, output=tmp_path / "out.xrm")
    assert [problem.code for problem in verdict] == ["unchecked-completeness"]
    assert verdict.coverage.completeness == "completeness could not be checked"
    assert not xrm.read(tmp_path / "out.xrm").completeness


@pytest.mark.parametrize("tolerance", [None, 0.1])
def test_fresh_figures_keep_only_the_claims_that_hold(mined, tmp_path, tolerance):
    verdict = xrm.verify(without_last_rules(mined, 1), SHOP, output=tmp_path / "out.xrm", tolerance=tolerance)
    assert verdict.coverage.completeness == ("completeness not checked" if tolerance else "1 rule missing")
    assert len(verdict) == (0 if tolerance else 1)
    assert xrm.read(tmp_path / "out.xrm").completeness == mined.completeness[:1]


def test_a_claim_is_checked_on_tables_and_in_the_full_form(mined):
    tables = xrm.read_baskets(SHOP).facts()
    assert xrm.verify(xrm.in_form(mined, "full"), tables) == []
    assert [problem.code for problem in xrm.verify(without_last_rules(mined, 1), tables)] == ["missing-rule"]


def test_a_claim_is_about_the_individuals_of_its_view_and_the_items_of_its_symbol():
    sales = pl.DataFrame({"who": ["ann", "ann", "bob", "bob", "cy", "cy"], "what": ["tea", "jam"] * 2 + ["gin", "tea"]})
    tables = {"member": pl.DataFrame({"who": ["ann", "bob", "dee"]}), "bought": sales}
    document = xrm.count('people(x) :- member(x)\nquery bought(x, "tea")\nquery bought(x, "jam")', tables)
    claim = Completeness(document.referentials[0].id, target="closed", symbol="bought")
    (problem,) = xrm.verify(replace(document, completeness=[claim]), tables)
    assert problem.message == "the closed itemset {'jam', 'tea'} is not listed: count 2, support 0.6666666667"


@pytest.mark.parametrize(("minsup", "missing"), [(0.28, 1), ("7/25", 1), (0.2800000001, 0)])
def test_a_threshold_is_compared_exactly(minsup, missing):
    baskets = [["a"]] * 18 + [["b"]] * 7
    assert len(xrm.verify(document_of(baskets, [frozenset("a")]), baskets, complete=True, minsup=minsup)) == missing


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("baskets", [[[], []], [["a"]], [["a"], []]])
def test_data_with_hardly_any_items(baskets, target):
    verdict = xrm.verify(document_of(baskets), baskets, complete=True, min_count=1, target=target)
    assert len(verdict) == len(baskets[0])


def test_a_file_is_held_only_to_the_kind_of_result_that_it_lists(mined, tmp_path, cli):
    xrm.convert(mined, tmp_path / "rules.csv", to="mlxtend")
    xrm.convert(mined, tmp_path / "sets.csv", to="mlxtend", queries=True)
    (tmp_path / "none.csv").write_text((tmp_path / "rules.csv").read_text().splitlines()[0] + "\n")
    claim = ["--complete", "--minsup", "3%", "--minconf", "0.5"]
    assert "; rules complete)" in cli("verify", tmp_path / "rules.csv", SHOP, *claim).out
    assert "; itemsets complete)" in cli("verify", tmp_path / "sets.csv", SHOP, *claim).out
    assert f"; {mined.rules.height} rules missing)" in cli("verify", tmp_path / "none.csv", SHOP, *claim).out
    assert "needs --minconf" in cli("verify", tmp_path / "none.csv", SHOP, *claim[:3]).err


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("baskets.xrm", "--minsup 1%", "--minsup has no effect without --complete"),
        ("baskets.xrm", "--complete --tolerance 1%", "--complete has no effect with --tolerance"),
        ("baskets.xrm", "--complete --minsup 1% --min-count 2", "not both"),
        ("baskets.xrm", "--complete --minsup 12", "--min-count"),
        ("baskets.xrm", "--complete --max-length 0", "--max-length"),
        ("baskets.xrm", "--complete --min-length 3 --max-length 2", "nothing is claimed"),
        ("professors.xrm", "--complete --minsup 1%", "--complete is for itemsets"),
    ],
)
def test_a_claim_that_cannot_be_meant_is_refused(cli, name, arguments, message):
    ran = cli("verify", EXAMPLES / name, EXAMPLES / "baskets.csv", *arguments.split())
    assert ran.status == 2
    assert message in ran.err
