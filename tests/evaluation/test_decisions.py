"""`apply` and `evaluate` for decision lists, and `evaluate` for basket rules."""

from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import xrm
from tests.conftest import EXAMPLES
from xrm.model.predictors import Tally

TEST = EXAMPLES / "members-test.csv"
OVER_BASKETS = """
basket(t) :- transaction(t)
rule A: item(t, "jam") => item(t, "bun")
rule B: item(t, "tea") => item(t, "milk")
decisions first: A, B otherwise item(t, "bun")
decisions second: B
"""
BASKETS = [["jam", "tea", "bun"], ["tea", "milk"], ["tea"], ["bun"], ["jam", "bun"]]


@pytest.fixture(scope="module")
def members():
    return xrm.mine("classifier", EXAMPLES / "members.csv", class_="renewed", max_rules=4)


def test_any_list_is_counted_and_applied():
    document = xrm.count(OVER_BASKETS, BASKETS)
    assert document.decision_lists[0].tallies == ((2, 2), (2, 1), (1, 1))
    new = [["tea", "jam"], ["tea"], ["ham"]]
    first = xrm.apply(document, new, decision_list="first")
    assert first.drop("because").rows() == [(1, "bun", 1, "A"), (2, "milk", 0.5, "B"), (3, "bun", 1, "otherwise")]
    assert xrm.apply(document, new, decision_list="second")["class"].to_list() == ["milk", "milk", None]
    with pytest.raises(xrm.InputError, match="choose one with decision_list='first' or"):
        xrm.apply(document, new)
    scores = xrm.evaluate(document, test=[["tea", "milk"], ["jam"], ["bun"], ["tea", "bun"]], decision_list="first")
    assert scores["accuracy"].to_list()[:2] == [0.5, 0.5]


def test_a_list_over_tables_names_its_individuals():
    text = """
    customer(x) :- Cust(cid: x)
    rule A: Sale(cid: x, month: "May") => Cust(cid: x, job: "professor")
    decisions d: A otherwise not Cust(cid: x, job: "professor")
    """
    decisions = xrm.apply(xrm.count(text, EXAMPLES / "shop"), EXAMPLES / "shop")
    in_may = pl.read_csv(EXAMPLES / "shop/Sale.csv").filter(month="May")["cid"]
    assert set(decisions.filter(rule="A")["x"]) == set(in_may)
    assert decisions.height == pl.read_csv(EXAMPLES / "shop/Cust.csv").height


def test_a_list_over_a_tables_items_needs_no_class_column():
    text = 'basket(t) :- transaction(t)\nrule A: item(t, "sky=sun") => item(t, "play=yes")\n'
    text += 'decisions d: A otherwise item(t, "play=no")'
    table = pl.DataFrame({"sky": ["sun", "rain"], "play": ["yes", "no"]})
    document = xrm.count(text, table, layout="table")
    assert xrm.apply(document, table.drop("play"))["class"].to_list() == ["play=yes", "play=no"]


def test_a_list_survives_the_notation(members):
    again = xrm.count(xrm.format_document(members), EXAMPLES / "members.csv")
    assert xrm.apply(again, TEST).drop("row").equals(xrm.apply(members, TEST).drop("row"))


def test_scores_of_a_list(members):
    pairs = list(zip(pl.read_csv(TEST)["renewed"], xrm.apply(members, TEST)["class"], strict=True))
    counts = Counter(pairs)
    rules, majority, yes, no = xrm.evaluate(members, test=TEST).to_dicts()
    assert rules["accuracy"] == (counts["yes", "yes"] + counts["no", "no"]) / len(pairs)
    assert majority["accuracy"] == (counts["yes", "yes"] + counts["yes", "no"]) / len(pairs)
    assert no["precision"] == counts["no", "no"] / (counts["no", "no"] + counts["yes", "no"])
    assert no["recall"] == counts["no", "no"] / (counts["no", "no"] + counts["no", "yes"])
    assert no["f1"] == pytest.approx(2 / (1 / no["precision"] + 1 / no["recall"]))
    assert rules["f1"] == pytest.approx((yes["f1"] + no["f1"]) / 2)


def test_the_majority_is_that_of_the_training_rows_and_an_unseen_class_counts(members):
    test = pl.read_csv(TEST).head(4).with_columns(renewed=pl.Series(["no", "no", "yes", "maybe"]))
    scores = xrm.evaluate(members, test=test)
    assert scores["accuracy"][1] == 0.25
    assert scores.filter(pl.col("class") == "maybe").select("rows", "precision", "recall").row(0) == (1, None, 0)


def test_the_training_data_is_refused_in_any_form(members, cli, tmp_path):
    members.write(tmp_path / "list.xrm")
    command = ["evaluate", tmp_path / "list.xrm", "--test", EXAMPLES / "members.csv"]
    assert "add --allow-training-data" in cli(*command).err
    assert cli(*command, "--allow-training-data").status == 0
    training = pl.read_csv(EXAMPLES / "members.csv")
    with pytest.raises(xrm.InputError, match="were mined on"):
        xrm.evaluate(members, test=training.reverse())
    assert xrm.evaluate(members, test=training.with_columns(pl.col("km") + 1))["rows"][0] == 600


def test_the_training_data_is_refused_without_a_column_that_no_rule_tests(members):
    with pytest.raises(xrm.InputError, match="were mined on"):
        xrm.evaluate(members, test=pl.read_csv(EXAMPLES / "members.csv").drop("age"))


def test_one_file_serves_for_both_only_if_the_conditions_share_no_row():
    path = EXAMPLES / "members.csv"
    near = xrm.mine("classifier", path, class_="renewed", max_rules=1, rows=["km < 7", "visits > 0"])
    with pytest.raises(xrm.InputError, match="were mined on"):
        xrm.evaluate(near, test=path, rows="km > 5")
    far = pl.read_csv(path).filter(pl.col("km") >= 7, pl.col("visits") > 0)
    assert xrm.evaluate(near, test=path, rows=["km >= 7", "visits > 0"])["rows"][0] == far.height


def test_the_mined_baskets_of_groups_are_refused_in_another_order():
    lines = pl.read_csv(EXAMPLES / "retail.csv", infer_schema=False)
    document = xrm.mine("apriori", lines, id="InvoiceNo", item="Description", group_by="Country", min_count=20)
    with pytest.raises(xrm.InputError, match="were mined on"):
        xrm.evaluate(document, test=lines.reverse())
    other_items = lines.with_columns(pl.col("Description").reverse())
    assert xrm.evaluate(document, test=other_items).height == 3


def test_any_value_of_a_column_is_any_test_of_that_column(members):
    assert xrm.filter(members, antecedent_has="visits=*").rules["id"].to_list() == ["R1", "R4"]


def test_diff_compares_what_the_entries_decide(members):
    (decisions,) = members.decision_lists
    tallies = (Tally(176, 160), *decisions.tallies[1:])
    edited = replace(members, decision_lists=(replace(decisions, tallies=tallies),))
    assert xrm.diff(members, edited).rows() == [("decision list", "changed", "classifier, R1", "correct", 166, 160)]
    assert xrm.diff(members, edited, tolerance=0.01)["figure"].to_list() == ["probability"]
    assert xrm.diff(members, edited, tolerance=0.05).is_empty()
    assert xrm.diff(members, replace(members, decision_lists=(replace(decisions, tallies=()),))).is_empty()


def test_hit_rates_equal_a_plain_recommender():
    lists = xrm.read_baskets(EXAMPLES / "bike-shop.csv").lists.to_list()
    train = lists[:300]
    document = xrm.mine("apriori", train, min_count=3, minconf=0.2)
    ranked = document.rules.sort("confidence", descending=True).select("antecedent", "consequent", "confidence").rows()
    sales = Counter(item for basket in train for item in basket)
    test = [basket for basket in lists[300:] if len(basket) > 1]
    hidden_places = np.random.default_rng(7).integers([len(basket) for basket in test])

    hits = Counter()
    for basket, place in zip(test, hidden_places, strict=True):
        left = set(basket) - {basket[place]}
        offered = {item for antecedent, (item,), _ in ranked if left >= set(antecedent)} - left
        best_sellers = sorted(sales.keys() - left, key=lambda item: (-sales[item], item))
        hits.update(rules=basket[place] in offered, covered=bool(offered), sales=basket[place] in best_sellers[:3])
    by_rules = xrm.evaluate(document, test=test, top=100, seed=7).row(0, named=True)
    assert (by_rules["hits"], by_rules["coverage"]) == (hits["rules"], hits["covered"] / len(test))
    assert xrm.evaluate(document, test=test, top=3, seed=7)["hits"][1] == hits["sales"]
    with pytest.raises(xrm.InputError, match="were mined on"):
        xrm.evaluate(document, test=train[::-1])


def test_a_hidden_item_is_not_given_away_by_its_category(file):
    hierarchy = file("item,category\ntea,drink\njam,spread\nmilk,drink\nhoney,spread\n", "kinds.csv")
    train = [["tea"], ["tea"], ["milk"], ["jam"], ["jam"], ["honey"], ["milk", "honey"]]
    document = xrm.mine("apriori", train, min_count=1, minconf=0.3, hierarchy=hierarchy)
    scores = xrm.evaluate(document, test=[["tea", "jam"]] * 5)
    assert scores["hits"].to_list() == [0, 5, 5]


@pytest.mark.parametrize("options", [{}, {"rows": "town != 'Westlea'"}, {"id": "member", "ignore": "age"}])
def test_explain_names_a_tables_rows_as_apply_does(options):
    members = EXAMPLES / "members.csv"
    document = xrm.mine("classifier", members, class_="renewed", max_rules=2, **options)
    decided_by_first = xrm.apply(document, members).filter(rule="R1")["row"]
    why = xrm.explain(document, "R1", members)
    assert sorted([*why.supporting["t"], *why.contradicting["t"]]) == sorted(decided_by_first)
    assert decided_by_first[0].startswith("M0")
