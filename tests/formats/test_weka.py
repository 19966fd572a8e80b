"""Weka's reports."""

import pytest

import xrm
from tests.formats.samples import RESULTS, WEKA


@pytest.mark.parametrize(
    ("lines", "items"),
    [
        ("1. a=t ice cream=t 3 ==> red wine=t 2 conf:(0.67)", ["a=t", "ice cream=t"]),
        ("1. a=very high b=t 3 ==> c=quite low 2 conf:(0.67)", ["a=very high", "b=t"]),
        ("1. pay=<=50K b=t 3 ==> c=t 2    <conf:(0.67)> lift:(1.17) lev:(0.04) [0] conv:(0.64)", ["pay=<=50K", "b=t"]),
        ("1. [a=x y, b c=t]: 3 ==> [d=t]: 2   conf:(0.67) <lift:(1.17)> lev:(0.04) conv:(0.64)", ["a=x y", "b c=t"]),
    ],
)
def test_weka_items_with_spaces(file, lines, items):
    rule = xrm.read(file(WEKA.format(lines), "weka.txt")).rules.row(0, named=True)
    assert (rule["antecedent"], rule["count"], rule["confidence"]) == (items, 2, 2 / 3)


def test_weka_asks_for_the_arff_where_it_must(file):
    path = file(WEKA.format("1. a=x y b=t 3 ==> c=t 2 conf:(0.67)"), "weka.txt")
    with pytest.raises(xrm.InputError, match="arff="):
        xrm.read(path)
    arff = file("@relation r\n@attribute a {x}\n@attribute 'y b' {t}\n@attribute c {t}\n@data\nx,t,t\n", "d.arff")
    assert xrm.read(path, arff=str(arff)).rules["antecedent"][0].to_list() == ["a=x", "y b=t"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WEKA.format("1. a=t 3 ==> c=t 2 conf:(0.67)\n2. a=t 3 ==> d="), "line 7: .* is not a rule"),
        ("Tertius\n=======\n\n 1. /* 0.63 0.07 */ a = x ==> b = y or c = z\n", "Tertius"),
        (WEKA.format("Number,Premise,Premise Support,Consequence\n1;a=x;3;b=y;2;0.67"), "without -B"),
        ("FPGrowth found 1 rules\n\nUsing only transactions that contain: a\n", "not of the whole data"),
    ],
)
def test_refusals_name_the_line_and_the_cause(file, text, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.read(file(text, "results.txt"))


def test_flags_match_their_arff():
    assert xrm.verify(RESULTS / "weka-flags.txt", RESULTS / "weka-flags.arff") == []


def test_flags_match_baskets_and_what_xrm_mines(file):
    path = RESULTS / "weka-flags.txt"
    arff = RESULTS / "weka-flags.arff"
    assert xrm.verify(path, [["bread", "milk"], ["bread"], ["bread", "milk"], ["milk"]]) == []
    assert xrm.verify(path, file("bread,milk\n1,1\n1,0\n1,1\n0,1\n", "flags.csv")) == []
    assert xrm.diff(xrm.read(path, arff=str(arff)), xrm.mine("apriori", arff, min_count=1, minconf=0.5)).is_empty()


def test_class_rules_with_their_itemsets(caplog):
    document = xrm.read(RESULTS / "weka-car-itemsets.txt")
    assert document.rules.height == 10
    assert document.queries.select("items", "count").row(0) == (["outlook=sunny"], 5)
    assert "within a class are left out" in caplog.text


def test_predictive_accuracy_is_no_confidence():
    rules = xrm.read(RESULTS / "weka-predictive.txt").rules
    assert rules.height == 5
    assert rules.select("count", "confidence", "weka-predictive-accuracy").row(2) == (6, 6 / 7, 0.69497)


def test_a_run_that_found_nothing(file):
    for path in RESULTS / "weka-none.txt", file("No rules found!\n", "fpgrowth.txt"):
        assert xrm.read(path).rules.is_empty()


def test_runs_without_titles_and_with_notes_stay_apart(file):
    text = "Best rules found:\n1. a=t 3 ==> c=t 2 conf:(0.67)\nOn other data:\n1. a=t 4 ==> c=t 2 conf:(0.5)\n"
    assert xrm.read(file(text, "notes.txt")).rule_referentials.tolist() == [0, 1]


@pytest.mark.parametrize(("scheme", "size"), [("Apriori", 7), ("FilteredAssociator", None)])
def test_the_explorers_size_holds_unless_a_filter_ran(file, scheme, size):
    information = f"=== Run information ===\nScheme: weka.associations.{scheme}\nInstances:    7\n"
    text = information + WEKA.format("1. a=t 3 ==> c=t 2 conf:(0.67)")
    assert xrm.read(file(text, "weka.txt")).referentials[0].size == size
