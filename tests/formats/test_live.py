"""The objects that the real libraries return, held to a plain count of the baskets."""

import apyori
import efficient_apriori
import fim
import pandas as pd
import polars as pl
import pytest
import rusket

import xrm
from tests.oracles.plain_counts import BASKETS, ITEMS, assert_true
from xrm.errors import Ambiguous

ONE_HOT = pd.DataFrame([{item: item in basket for item in ITEMS} for basket in BASKETS])


@pytest.mark.parametrize("with_ids", [False, True])
def test_efficient_apriori_whole_and_in_parts(with_ids):
    found = efficient_apriori.apriori(BASKETS, min_support=0.2, min_confidence=0.5, output_transaction_ids=with_ids)
    itemsets, rules = found
    listed = sum(map(len, itemsets.values()))
    assert_true(xrm.read(found), rules=len(rules), itemsets=listed, size=40)
    assert_true(xrm.read(rules), rules=len(rules), itemsets=0, size=40)
    assert_true(xrm.read(itemsets), rules=0, itemsets=listed, size=None)
    assert_true(xrm.read(efficient_apriori.itemsets_from_transactions(BASKETS, 0.2)), rules=0, itemsets=listed, size=40)


def test_other_jobs_take_the_objects(tmp_path):
    found = efficient_apriori.apriori(BASKETS, min_support=0.2, min_confidence=0.5)
    assert xrm.diff(found, xrm.mine("apriori", BASKETS, minsup=0.2, minconf=0.5, max_consequent=9)).is_empty()
    assert xrm.verify(found, BASKETS) == []
    assert xrm.verify(found, BASKETS[1:]) != []
    xrm.convert(found, tmp_path / "rules.pmml")
    assert xrm.read(tmp_path / "rules.pmml").rule_table.height == len(found[1])


def test_rules_of_two_runs_are_refused():
    runs = [efficient_apriori.apriori(baskets, min_support=0.2)[1] for baskets in (BASKETS, BASKETS[:30])]
    with pytest.raises(xrm.InputError, match="30 baskets and some on 40"):
        xrm.read(runs[0] + runs[1])
    with pytest.raises(xrm.InputError, match="row 2: 'bread' is not a Rule"):
        xrm.read([runs[0][0], "bread"])


def test_a_rule_made_without_figures_states_none():
    rules = xrm.read([efficient_apriori.Rule(("a",), ("b",))]).rules
    assert rules.row(0) == (["a"], ["b"], None, None, None, None)


def test_apyori():
    records = list(apyori.apriori(BASKETS, min_support=0.2, min_confidence=0.5))
    rules = sum(len(record.ordered_statistics) for record in records)
    assert_true(xrm.read(records), rules=rules, itemsets=len(records), size=None)
    generator = apyori.apriori(BASKETS, min_support=0.2, min_confidence=0.5)
    assert_true(xrm.read(generator, size=40), rules=rules, itemsets=len(records), size=40)
    with pytest.raises(xrm.InputError, match="has been read from"):
        xrm.read(generator)


def test_short_figures_are_not_taken_for_rounded_ones():
    document = xrm.read(apyori.apriori([["a", "b"], ["a", "b"], ["a"], ["b"]], min_support=0.5))
    assert document.referentials[0].precision is None


@pytest.mark.parametrize(("report", "size"), [("aC", 40), ("SC", None), ("[abhQ", 40), ("(sxyclaCL", 40), ("bc", 40)])
def test_pyfim_rules(report, size):
    """A count gives the size too, since pyfim has rules with an empty body."""
    rules = fim.arules(BASKETS, supp=20, conf=50, report=report)
    assert_true(xrm.read(rules, figures=report), rules=len(rules), itemsets=0, size=size)


@pytest.mark.parametrize("report", ["aC", "bC", "s", "[aC", "(aC"])
def test_pyfim_rules_are_asked_about_and_every_offer_is_a_report(report):
    rules = fim.arules(BASKETS, supp=20, conf=50, report=report)
    with pytest.raises(Ambiguous, match="depends on pyfim's report") as asked:
        xrm.read(rules)
    *offered, other = [offer.options["figures"] for offer in asked.value.offers]
    assert other is ...
    assert "aC" not in report or offered[0] == report
    for each in offered:
        assert len(fim.arules(BASKETS, supp=20, conf=50, report=each)[0]) == len(rules[0])


def test_pyfim_itemsets_are_asked_about_unless_they_have_just_a_count():
    for report in "a", "(a", "[a":
        itemsets = fim.fpgrowth(BASKETS, supp=20, report=report)
        assert_true(xrm.read(itemsets), rules=0, itemsets=len(itemsets), size=None)
    in_percent = fim.fpgrowth(BASKETS, supp=20, report="S")
    with pytest.raises(Ambiguous) as asked:
        xrm.read(in_percent)
    assert_true(xrm.read(in_percent, **asked.value.offers[0].options), rules=0, itemsets=len(in_percent), size=None)


@pytest.mark.parametrize(
    ("results", "options", "message"),
    [
        ([("a", ("b",), 3, 75.0)], {"figures": "ac"}, "'c' does not fit values such as 75.0"),
        ([("a", ("b",), 3, 75.0)], {"figures": "a"}, "does not fit tuples of 4 parts"),
        ([("a", ("b",), 3, 75.0)], {"figures": "aCl"}, "where items and bodies are tuples"),
        ([("a", ("b",), 3, 75.0)], {"figures": "a?"}, "does not fit values"),
        ([("a", ("b",), 3), ("a", ("c",))], {"figures": "a"}, "not all of one shape"),
        ([(("a",), ("b",), 0.5)], {}, "nothing says what the parts"),
        ([((1,), (2,))], {}, "nothing says what the parts"),
        ([(("a", None), 3)], {}, "None is no item"),
        ([((1, "1"), 3)], {}, "different items are all spelt '1'"),
        ([(("a",), 3)], {"format": "weka"}, "which are from pyfim"),
        ([["bread", "milk"]], {}, "this list is not from"),
    ],
)
def test_lists_that_cannot_be_read(results, options, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.read(results, **options)


def test_items_that_are_not_text_verify_against_the_same_objects():
    for baskets in [[1, 2], [1, 2], [2, 3]], [[("size", 1), ("sex", "f")], [("size", 1), ("sex", "f")], [("size", 2)]]:
        document = xrm.read(efficient_apriori.apriori(baskets, min_support=0.5))
        assert document.rule_table.height == 2
        assert xrm.verify(document, baskets) == []


def test_finding_nothing_is_a_result():
    for nothing in fim.arules(BASKETS, supp=99), efficient_apriori.apriori(BASKETS, min_support=0.99):
        assert xrm.read(nothing).query_table.is_empty()


def test_rusket():
    itemsets = rusket.fpgrowth(ONE_HOT, min_support=0.2)
    assert_true(xrm.read(itemsets), rules=0, itemsets=len(itemsets), size=40)
    with pytest.raises(xrm.InputError, match="states a size of 40"):
        xrm.read(itemsets, size=80)
    in_polars = rusket.fpgrowth(pl.from_pandas(ONE_HOT), min_support=0.2)
    assert_true(xrm.read(in_polars, size=40), rules=0, itemsets=len(itemsets), size=40)
    rules = rusket.association_rules(itemsets, min_threshold=0.5)
    assert_true(xrm.read(rules), rules=len(rules), itemsets=0, size=None)
