"""The classifier, against patterns that were planted and against a plain reading of its rules."""

import csv
import operator
import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import xrm
from tests.conftest import EXAMPLES
from xrm.evaluation.case_counts import CountedCases
from xrm.plugin import Tally

MEMBERS = EXAMPLES / "members.csv"
COMPARISONS = {"<=": operator.le, ">": operator.gt, "!=": operator.ne, "=": operator.eq}


@pytest.fixture(scope="module")
def members():
    return xrm.mine("classifier", MEMBERS, class_="renewed")


def holds(condition, row):
    """Judge a condition, as `show` prints it, on a row of `csv.DictReader`."""
    if condition.endswith(" is missing"):
        return row[condition.removesuffix(" is missing")] == ""
    column, sign, value = re.split("(<=|>|!=|=)", condition)
    convert = float if sign in ("<=", ">") else str
    return row[column] != "" and COMPARISONS[sign](convert(row[column]), convert(value))


def first_firing(document, path):
    rules = document.rules.select("id", "antecedent").rows()
    with path.open() as file:
        for row in csv.DictReader(file):
            firing = (id for id, conditions in rules if all(holds(each, row) for each in conditions))
            yield next(firing, "otherwise"), row["renewed"]


def learnt(columns, **options):
    return xrm.mine("classifier", pl.DataFrame(columns), class_="y", **options)


def predicted(document, columns):
    return xrm.apply(document, pl.DataFrame(columns))["class"].to_list()


def test_the_first_rule_that_fires_decides_with_its_share_of_training_rows(members):
    training = list(first_firing(members, MEMBERS))
    decisions = xrm.apply(members, EXAMPLES / "members-test.csv")
    assert decisions["rule"].to_list() == [rule for rule, _ in first_firing(members, EXAMPLES / "members-test.csv")]
    for rule, outcome, probability in decisions.select("rule", "class", "probability").unique().rows():
        classes = [actual for deciding, actual in training if deciding == rule]
        assert probability == classes.count(outcome) / len(classes) >= 0.5
    assert decisions["row"][0] == "M0601"


def test_the_document_verifies_and_a_false_tally_does_not(members, tmp_path):
    members.write(tmp_path / "list.xrm")
    assert xrm.read(tmp_path / "list.xrm") == members
    assert xrm.verify(tmp_path / "list.xrm", MEMBERS) == []

    (decisions,) = members.decision_lists
    first, second, *others = decisions.tallies
    flattered = (first, second._replace(correct=second.correct + 1), *others)
    false = replace(members, decision_lists=[replace(decisions, tallies=flattered)])
    assert [problem.code for problem in xrm.verify(false, MEMBERS)] == ["wrong-count"]
    assert xrm.recount(false, MEMBERS).decision_lists == members.decision_lists


@pytest.mark.parametrize("tally", [Tally(5, 6), Tally(601, 1), Tally(1, 1)])
def test_impossible_tallies_are_found_without_data(members, tally):
    (decisions,) = members.decision_lists
    false = replace(members, decision_lists=[replace(decisions, tallies=(tally, *decisions.tallies[1:]))])
    assert {problem.code for problem in xrm.validate(false)} == {"impossible-count"}


def test_show_prints_the_list_in_order_and_then_its_default(cli, members, tmp_path):
    members.write(tmp_path / "list.xrm")
    count = members.rules.height
    *rules, default = cli("show", tmp_path / "list.xrm").out.splitlines()[-count - 1 :]
    assert [line.split()[0] for line in rules] == members.rules["id"].to_list()
    assert "otherwise => renewed=" in default
    assert f"… {count - 2} more rules" in cli("show", tmp_path / "list.xrm", "--top", 2).out


def test_a_cut_falls_exactly_where_the_class_changes_even_for_a_rare_class():
    x = np.random.default_rng(0).permutation(3000) / 10
    y = np.select([x > 299.65, x > 123.45], ["rare", "high"], "low")
    document = learnt({"x": x, "noise": x % 7, "y": y})
    assert predicted(document, {"x": x}) == y.tolist()
    assert document.rules.height == 2


def test_missing_and_unseen_values():
    columns = {"n": [None, 1, 2, 2] * 6, "s": ["a", "a", None, "a"] * 6, "y": ["no n", "full", "no s", "full"] * 6}
    document = learnt(columns)
    assert predicted(document, {"n": [None, 7, 7], "s": ["a", None, "new"]}) == ["no n", "no s", "full"]
    assert xrm.verify(document, pl.DataFrame(columns)) == []


def test_sql_counts_every_kind_of_condition_alike(monkeypatch):
    random = np.random.default_rng(2)
    n = random.choice([np.nan, -1.5, 2, 30], 300)
    s = random.choice(["a", "b", "c", "d", ""], 300)
    y = np.select([np.isnan(n), s == "", (n > 2) & (s != "a"), (n < 0) & (s == "b")], ["p", "q", "r", "s"], "t")
    columns = {"n": n, "s": s, "y": np.where(np.arange(300) % 50, y, "")}
    document = learnt(columns)
    assert len({declared.atom.symbol for declared in document.atoms}) == 6
    assert xrm.drift(document, pl.DataFrame(columns)) == []
    monkeypatch.setattr(CountedCases, "of", lambda *_: None)
    assert xrm.verify(document, pl.DataFrame(columns)) == []


def test_noise_gives_few_rules_and_limits_hold():
    random = np.random.default_rng(1)
    columns = {name: random.integers(4, size=400) for name in "abc"}
    assert learnt(columns | {"y": random.integers(2, size=400)}).rules.height <= 2
    rules = learnt(columns | {"y": sum(columns.values()) // 3}, max_rules=4, max_length=2).rules
    assert (rules.height, rules["antecedent"].list.len().max()) == (4, 2)


def test_a_table_as_people_save_it_gives_the_same_list(members, file):
    lines = MEMBERS.read_text().replace(",", ";").replace(".", ",").replace(";;", ";NULL;").splitlines()
    path = file("\ufeff" + "\r\n".join([*lines[:9], ";;;;;;;", *lines[9:], "M9;yearly;30;Northby;1;1;Bo;"]), "eu.csv")
    document = xrm.mine("classifier", path, class_="RENEWED", missing="NULL")
    assert document.rules.equals(members.rules)
    assert xrm.verify(document, path) == []
    assert xrm.apply(document, MEMBERS).equals(xrm.apply(members, MEMBERS))


def test_rows_are_chosen_again_by_verify_and_can_split_one_file():
    document = xrm.mine("classifier", MEMBERS, class_="renewed", rows="town != 'Westlea'", max_rules=2)
    in_westlea = pl.read_csv(MEMBERS).filter(town="Westlea").height
    assert document.referentials[0].size == 600 - in_westlea
    assert xrm.verify(document, MEMBERS) == []
    assert xrm.evaluate(document, test=MEMBERS, rows="town = 'Westlea'")["rows"][0] == in_westlea
    with pytest.raises(xrm.InputError, match="were mined on"):
        xrm.evaluate(document, test=MEMBERS, rows="true")


def test_codes_have_no_order():
    columns = {"zip": [10, 20, 30] * 8, "y": ["a", "b", "a"] * 8}
    assert learnt(columns, categorical="zip").rules["antecedent"].to_list() == [["zip=20"]]


def test_one_class_gives_only_a_default():
    document = learnt({"x": [1, 2], "y": ["a", "a"]})
    assert predicted(document, {"x": [3]}) == ["a"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "--class is needed"),
        (["--class", "renewd"], "there is no column 'renewd'"),
        (["--class", "member"], "600 different values in 600 rows"),
        (["--class", "km"], "not an amount"),
        (["--class", "plan", "--ignore", "plan"], "cannot be both --class and --ignore"),
        (["--class", "plan", "--column", "age", "--ignore", "age"], "no column is left"),
        (["--class", "plan", "--rows", "age > 200"], "no row meets"),
    ],
)
def test_refusals(cli, flags, message):
    ran = cli("mine", "classifier", MEMBERS, *flags)
    assert ran.status == 2
    assert message in ran.err


def test_new_data_needs_the_tested_columns_as_they_were(members):
    new = pl.read_csv(EXAMPLES / "members-new.csv")
    with pytest.raises(xrm.InputError, match="no column 'visits'"):
        xrm.apply(members, new.drop("visits"))
    with pytest.raises(xrm.InputError, match="row 1: the rules compare 'visits' with numbers, but it holds 'many'"):
        xrm.apply(members, new.with_columns(visits=pl.lit("many")))


def test_a_value_in_other_letters_is_pointed_out(members, caplog):
    xrm.apply(members, pl.read_csv(EXAMPLES / "members-new.csv").with_columns(plan=pl.lit("Monthly")))
    assert "'Monthly' and 'monthly' differ only in letter case" in caplog.text
