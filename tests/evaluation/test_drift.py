"""`drift` is quiet on data of the same kind, and finds what has really changed."""

import json
from dataclasses import replace
from fractions import Fraction
from math import comb

import numpy as np
import polars as pl
import pytest

import xrm
from tests.conftest import EXAMPLES
from xrm.evaluation.drift.chances import Selection, Tallies, surest_change

ITEMS = np.array([f"item {n}" for n in range(14)])


def shop(seed, size=1500):
    """Baskets of items of falling popularity, where item 0 mostly brings item 1."""
    random = np.random.default_rng(seed)
    is_bought = random.random((size, len(ITEMS))) < 0.4 / np.sqrt(1 + np.arange(len(ITEMS)))
    is_bought[:, 1] |= is_bought[:, 0] & (random.random(size) < 0.6)
    return [["bag", *ITEMS[row]] if not row.any() else ITEMS[row].tolist() for row in is_bought]


def mined(baskets, **options):
    return xrm.mine("apriori", baskets, **{"minsup": 0.01, "minconf": 0.3, **options})


def without_half_of(baskets, item, where):
    holders = [n for n, basket in enumerate(baskets) if item in basket and where in basket]
    dropped = set(holders[::2])
    return [[each for each in basket if each != item or n not in dropped] for n, basket in enumerate(baskets)]


def with_a_new_habit(baskets, item, brings):
    return [[*basket, brings] if item in basket else basket for basket in baskets]


@pytest.fixture(scope="module")
def old():
    return mined(shop(0))


def tail(count, among, pooled, trials):
    """The hypergeometric upper tail, in whole numbers."""
    ways = sum(comb(pooled, k) * comb(trials - pooled, among - k) for k in range(count, min(among, pooled) + 1))
    return Fraction(ways, comb(trials, among))


@pytest.mark.parametrize(
    ("candidates", "least_count", "expected"),
    [
        (1e3, np.nan, 1e3 * tail(70, 80, 100, 170)),
        (1e9, 55.0, 7 * tail(70, 80, 100, 170) / tail(55, 80, 100, 170)),
    ],
)
def test_the_corrected_test_is_the_exact_one(candidates, least_count, expected):
    def tallies(both, antecedent):
        return Tallies(np.array([both]), np.array([antecedent]), np.array([np.nan]))

    choice = Selection(np.array([candidates]), 7, np.array([least_count]), np.zeros(1))
    change = surest_change(tallies(70.0, 80.0), tallies(30.0, 90.0), choice)
    assert change.p_value[0] == pytest.approx(16 * float(expected), rel=1e-9)


@pytest.mark.parametrize(
    "choose",
    [
        mined,
        lambda baskets: xrm.mine("apriori", baskets, minsup=0.01, rules=False),
        lambda baskets: xrm.filter(mined(baskets, minsup=0.003), top=10, by="lift"),
    ],
    ids=["thresholds", "itemsets", "the luckiest"],
)
def test_data_of_the_same_kind_raises_no_alarm(choose):
    alarms = sum(bool(xrm.drift(choose(shop(seed)), shop(100 + seed))) for seed in range(8))
    assert alarms == 0


def test_a_halved_confidence_is_found(old):
    found = xrm.drift(old, without_half_of(shop(1), "item 1", where="item 0"))
    surest = found.changes.row(0, named=True)
    assert (surest["change"], surest["text"], surest["figure"]) == ("changed", "item 0 => item 1", "confidence")
    assert surest["after"] == pytest.approx(surest["before"] / 2, abs=0.05)
    assert {problem.code for problem in found} == {"changed-rule"}


def test_an_antecedent_that_has_vanished_is_found(old):
    baskets = [[item for item in basket if item != "item 2"] or ["bag"] for basket in shop(1)]
    changes = xrm.drift(old, baskets).changes.filter(text="item 2 => item 0")
    assert changes.select("figure", "after").rows() == [("support", 0.0)]


@pytest.mark.parametrize(("brings", "is_bound"), [("item 3", False), ("novelty", True)])
def test_a_new_rule_is_found(old, brings, is_bound):
    changes = xrm.drift(old, with_a_new_habit(shop(1), "item 5", brings)).changes
    assert changes.filter(text=f"item 5 => {brings}").select("change", "is_bound").rows() == [("new", is_bound)]
    assert changes["text"].str.contains(brings).all()


def test_another_tools_file_needs_its_size_and_gets_new_rules_once_proved_complete(old, tmp_path):
    frame = xrm.to_mlxtend(old)
    new = with_a_new_habit(shop(1), "item 5", "item 3")
    with pytest.raises(xrm.InputError, match="Add size="):
        xrm.drift(frame, new)
    assert xrm.drift(frame, shop(1), size=1500).scope.endswith("new rules not looked for")

    proved = tmp_path / "proved.xrm"
    assert xrm.verify(frame, shop(0), complete=True, minsup=0.01, minconf=0.3, output=proved) == []
    assert xrm.drift(proved, shop(1)) == []
    assert "item 5 => item 3" in xrm.drift(proved, new).changes.filter(change="new")["text"]


def test_rounding_raises_no_alarm():
    rounded = pl.DataFrame({"antecedent": ["tea"], "consequent": ["jam"], "support": [0.01], "confidence": [0.51]})
    baskets = [["tea", "jam"]] * 1490 + [["tea"]] * 1410 + [["rice"]] * 97100
    assert xrm.drift(rounded, baskets, size=100_000) == []


def test_the_command_has_the_statuses_and_formats_of_validate(cli, old, file, tmp_path):
    old.write(tmp_path / "old.xrm")
    same = file(json.dumps(shop(1)), "same.json")
    changed = file(json.dumps(without_half_of(shop(1), "item 1", where="item 0")), "changed.json")
    quiet = cli("drift", tmp_path / "old.xrm", same)
    assert (quiet.status, "no drift" in quiet.out) == (0, True)
    loud = cli("drift", tmp_path / "old.xrm", changed, "--format", "json")
    lines = (tmp_path / "old.xrm").read_text().splitlines()
    assert loud.status == 1
    assert all("<Association-Rule" in lines[problem["line"] - 1] for problem in json.loads(loud.out))
    assert cli("drift", tmp_path / "old.xrm", same, "--level", "0").status == 2


def test_rules_with_variables_are_tested_too():
    assert xrm.drift(EXAMPLES / "professors.xrm", EXAMPLES / "shop") == []


def tea_shop(with_jam, without_jam, others):
    return [["tea", "jam"]] * with_jam + [["tea"]] * without_jam + [["jam"]] * others


@pytest.mark.parametrize(
    ("new", "figure"),
    [(tea_shop(150, 350, 1500), "confidence"), (tea_shop(45, 105, 1850), "support")],
    ids=["mostly the confidence", "mostly the antecedent"],
)
def test_of_two_significant_figures_the_one_that_tells_more_is_named(new, figure):
    found = xrm.drift(mined(tea_shop(420, 280, 1300), minconf=0.5), new)
    assert found.changes.filter(text="tea => jam")["figure"].to_list() == [figure]


def test_a_claim_excuses_only_the_rules_within_it():
    old = mined(tea_shop(90, 10, 100))
    # With so many possible rules, the correction that a claim allows is the better one.
    new = [[*basket, *(f"{number} {n}" for n in range(8))] for number, basket in enumerate(tea_shop(30, 70, 100))]

    def p_value(document):
        return xrm.drift(document, new).changes.filter(text="tea => jam")["p_value"].item()

    (claim,) = (claim for claim in old.completeness if claim.rules)
    of_other_rules = replace(claim, itemset=replace(claim.itemset, min_length=3))
    unclaimed = p_value(replace(old, completeness=()))
    assert p_value(replace(old, completeness=(of_other_rules,))) == unclaimed
    assert p_value(old) < unclaimed


def test_empty_data_is_not_called_free_of_drift(old):
    with pytest.raises(xrm.InputError, match="the new data is empty"):
        xrm.drift(old, [])


def test_a_rule_that_applies_to_nothing_is_not_called_tested(file):
    header = "Rule\tHead Coverage\tStd Confidence\tPCA Confidence\tPositive Examples\tBody size\tPCA Body size\tFunctional variable\n"
    figures = "\t1\t0.9\t1\t90\t100\t90\t?a\n"
    gone = "?b  parent  ?a  ?a  parent  ?b   => ?a  child  ?b" + figures
    usual = "?b  parent  ?a   => ?a  child  ?b" + figures
    triples = file("ann\tparent\tbob\nbob\tchild\tann\n", "family.tsv")
    assert xrm.drift(file(header + gone + usual, "two.tsv"), triples).scope.startswith("1 of 2 rules tested")
    with pytest.raises(xrm.InputError, match="no rule applies to anything"):
        xrm.drift(file(header + gone, "one.tsv"), triples)


def test_a_run_that_found_no_rule_has_its_itemsets_tested():
    no_rules = mined(tea_shop(20, 80, 100), minconf=0.9)
    assert "changed-query" in {problem.code for problem in xrm.drift(no_rules, tea_shop(100, 0, 100))}


def test_nothing_to_test_is_not_called_free_of_drift(old):
    with pytest.raises(xrm.InputError, match="no results and no claim"):
        xrm.drift(xrm.filter(old, where="lift > 99"), shop(1))
