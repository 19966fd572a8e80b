"""`verify(complete=True)` on a table, whose cuts another tool's file shows only in part."""

from dataclasses import replace

import polars as pl
import pytest

import xrm

# Only the old have one job. The young and the middle-aged are each too few, but would be enough as one range.
PEOPLE = pl.DataFrame({"age": [20] * 3 + [40] * 3 + [70] * 6, "job": ["work"] * 6 + ["retired"] * 6})
CUTS = ["age=30,65"]
BOUNDS = {"complete": True, "min_count": 4, "minconf": 0.9}


@pytest.fixture(scope="module")
def mined():
    return xrm.mine("apriori", PEOPLE, layout="table", cuts=CUTS, min_count=4, minconf=0.9)


def test_a_range_that_the_tool_never_had_is_not_called_missing(mined):
    rules = xrm.to_mlxtend(mined)
    with pytest.raises(xrm.InputError, match=r"'age=\[-inf,65\)' seem to be missing.*Add cuts="):
        xrm.verify(rules, PEOPLE, **BOUNDS)
    assert xrm.verify(rules, PEOPLE, cuts=CUTS, **BOUNDS) == []


def test_a_lost_rule_is_missing_once_the_cuts_are_given(mined):
    problems = xrm.verify(xrm.to_mlxtend(mined).iloc[1:], PEOPLE, cuts=CUTS, **BOUNDS)
    assert [problem.code for problem in problems] == ["missing-rule"]


def test_recorded_cuts_are_no_guess(mined):
    problems = xrm.verify(replace(mined, completeness=()), PEOPLE, **(BOUNDS | {"min_count": 3}))
    assert any("age=[30,65)" in problem.message for problem in problems)


def test_cuts_that_the_miner_chose_are_no_guess(tmp_path):
    people = pl.DataFrame({"age": range(20, 80), "job": ["work"] * 45 + ["retired"] * 15})
    mined = xrm.mine("apriori", people, layout="table", min_count=20, rules=False)
    replace(mined, completeness=()).write(tmp_path / "itemsets.xrm")
    problems = xrm.verify(tmp_path / "itemsets.xrm", people, complete=True, min_count=10)
    assert any("age=[-inf," in problem.message for problem in problems)
