"""Results in groups go to xrm's own tables and come back."""

import polars as pl
import pytest

import xrm
from tests.samples.groups import READING, SALES

FIGURES = ["group", "antecedent", "consequent", "support", "confidence", "lift", "count"]


@pytest.fixture(scope="module")
def mined():
    return xrm.mine("apriori", SALES, min_count=2, minconf=0.1, group_by=["-shop", "day"], **READING)


def in_order(rules):
    return (
        rules.select(FIGURES)
        .with_columns(pl.col("antecedent").list.sort(), pl.col("lift").round(12))
        .sort(FIGURES)
        .rows()
    )


@pytest.mark.parametrize("ending", ["csv", "parquet", "jsonl", "xlsx"])
def test_groups_read_back_and_verify(mined, tmp_path, ending):
    path = tmp_path / f"rules.{ending}"
    xrm.convert(mined, path)
    back = xrm.read(path)
    assert in_order(back.rules) == in_order(mined.rules)
    assert not xrm.verify(path, SALES, **READING)
    if ending == "xlsx":  # which also has the group without results
        assert [(each.label, each.size) for each in back.referentials] == [
            (each.label, each.size) for each in mined.referentials
        ]


def test_one_group_does_not_come_back_as_all_baskets(mined, tmp_path):
    label = mined.rules["group"][0]
    xrm.convert(xrm.filter(mined, referential=label), tmp_path / "one.csv", queries=True)
    assert [each.label for each in xrm.read(tmp_path / "one.csv").referentials] == [label]
    assert not xrm.verify(tmp_path / "one.csv", SALES, **READING)


@pytest.mark.parametrize(
    ("column", "text", "cause"),
    [("group", "shop=other", "line 2.* but the column group_key says"), ("group_key", "[", "line 2.* is not a group")],
)
def test_a_changed_group_is_refused(mined, tmp_path, column, text, cause):
    xrm.convert(mined, tmp_path / "rules.csv")
    table = pl.read_csv(tmp_path / "rules.csv")
    table[0, column] = text
    table.write_csv(tmp_path / "rules.csv")
    with pytest.raises(xrm.InputError, match=cause):
        xrm.read(tmp_path / "rules.csv")


def test_a_table_is_complete_only_in_the_groups_that_the_table_has(mined, tmp_path):
    xrm.convert(mined, tmp_path / "rules.csv")
    verdict = xrm.verify(tmp_path / "rules.csv", SALES, complete=True, min_count=2, minconf=0.1, **READING)
    assert "rules complete in 3 of the data's 4 groups" in str(verdict.coverage)
