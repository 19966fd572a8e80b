import polars as pl
import pytest

import xrm

TRAIN = "age,sex,y\n10,f,0\n11,f,0\n52,m,1\n53,m,1\n"
AGES = pl.DataFrame({"age": [10, 11, 12, 30, 31, 32, 52, 53, 54], "y": [0, 0, 0, 1, 1, 1, 2, 2, 2]})


def offers(rules, data, **options):
    return xrm.apply(rules, data, **options).select("basket", "item").rows()


@pytest.mark.parametrize("ending", [".xrm", ".pmml", ".csv"])
@pytest.mark.parametrize("options", [{}, {"layout": "table"}])
def test_ranges_survive_a_trip_through_another_format(tmp_path, file, ending, options):
    rules = tmp_path / f"rules{ending}"
    xrm.mine("apriori", AGES, layout="table", cuts=["age=20.5,50"], min_count=2).write(rules)
    new = file("age\n-4\n20.4\n20.5\n49\n50\n99\n", "new.csv")
    assert offers(rules, new, **options) == [(1, "y=0"), (2, "y=0"), (3, "y=1"), (4, "y=1"), (5, "y=2"), (6, "y=2")]
    assert xrm.verify(rules, AGES, **options) == []
    assert xrm.verify(rules, AGES.with_columns(pl.col("age") + 9), **options) != []


def test_numbers_that_were_not_cut_are_not_cut_in_new_data(tmp_path):
    xrm.mine("apriori", AGES, layout="table", cuts=["age=20,50"], min_count=2).write(tmp_path / "rules.pmml")
    found = offers(tmp_path / "rules.pmml", pl.DataFrame({"y": range(1, 9)}))
    assert found == [(1, "age=[20,50)"), (2, "age=[50,inf)")]


def test_a_rule_on_one_range_needs_no_other_range(file):
    rules = file('rules,confidence\n"{age=[20,50)} => {y=1}",1\n', "rules.csv")
    assert offers(rules, AGES.select("age")) == [(4, "y=1"), (5, "y=1"), (6, "y=1")]


def test_overlapping_ranges_are_refused(file):
    rules = file('rules,confidence\n"{age=[20,50)} => {y=1}",1\n"{age=[30,inf)} => {y=2}",1\n', "rules.csv")
    with pytest.raises(xrm.InputError, match="overlap"):
        xrm.apply(rules, AGES)


@pytest.mark.parametrize("columns", [{}, {"column": ["age", "sex", "y"]}, {"ignore": ["age"]}])
def test_a_column_that_only_consequents_use_is_not_needed(file, columns):
    train = file(TRAIN, "train.csv")
    rules = xrm.mine("apriori", train, layout="table", min_count=2, consequent_has=["y=1"], **columns)
    assert offers(rules, file("age,sex\n10,f\n52,m\n", "test.csv")) == [(2, "y=1")]
    assert offers(rules, pl.DataFrame({"sex": ["m", "f"]})) == [(1, "y=1")]


def test_a_column_that_antecedents_need_is_missed(file, caplog):
    train = file(TRAIN, "train.csv")
    rules = xrm.mine("apriori", train, layout="table", cuts=["age=30"], min_count=2, consequent_has=["y=1"])
    with pytest.raises(xrm.InputError, match="no column 'age'"):
        xrm.apply(rules, pl.DataFrame({"sex": ["m"]}))
    assert offers(rules, pl.DataFrame({"age": [60]})) == [(1, "y=1")]
    assert "no value in a column 'sex'" in caplog.text


def test_a_row_is_offered_no_second_value_for_a_column(file):
    data = file("sky,outing\nclear,yes\nclear,yes\nclear,no\nrain,no\nrain,no\n", "outing.csv")
    rules = xrm.mine("apriori", data, layout="table", minsup=0.2, minconf=0.5)
    assert offers(rules, data) == []
    new = pl.DataFrame({"sky": ["clear", "clear"], "outing": ["maybe", None]})
    assert offers(rules, new) == [(2, "outing=yes")]


def test_a_column_of_lists_may_gain_a_value():
    posts = pl.DataFrame({"tags": ["a;b", "a;b"], "kind": ["x", "y"]})
    rules = xrm.mine("apriori", posts, layout="table", split=";", min_count=2)
    assert offers(rules, pl.DataFrame({"tags": ["a"], "kind": ["x"]})) == [(1, "tags=b")]
