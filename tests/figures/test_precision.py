"""A coarse precision is said wherever it weakens a verdict, and limits the digits that are printed."""

import re
from dataclasses import replace

import polars as pl
import pytest

import xrm
from xrm.figures.precision import is_coarse
from xrm.model.declarations import Referential

BASKETS = "tea,jam\ntea,jam\ntea\nham\nham\nham\nham\n"


@pytest.fixture
def rounded(file, tmp_path):
    def write(precision):
        document = xrm.mine("apriori", file(BASKETS, "data.csv"), min_count=2, minconf=0.5)
        rules = document.rule_table.drop("count").with_columns(pl.col(pl.Float64).round(precision))
        referential = replace(document.referentials[0], precision=precision)
        replace(document, rule_table=rules, referentials=[referential]).write(tmp_path / "rounded.xrm")
        return tmp_path / "rounded.xrm"

    return write


def test_every_verdict_says_how_coarse_it_is(rounded, cli, tmp_path):
    path = rounded(0)
    for command in ("validate", path), ("verify", path, tmp_path / "data.csv"), ("show", path), ("diff", path, path):
        status, out, err = cli(*command)
        assert status == 0
        assert "good only to ±0.5" in out + err, command


def test_a_listing_prints_only_the_digits_that_are_good(rounded, cli):
    path = rounded(1)
    assert re.search(r"0\.3 +0\.7 +2\.3 +tea => jam", cli("show", path).out)
    assert "0.4286" in cli("show", path, "--queries").out  # a support that its count gives is exact


@pytest.mark.parametrize(
    ("precision", "size", "expected"), [(None, 10**9, False), (3, None, True), (4, 9_999, False), (4, 10_000, True)]
)
def test_which_precisions_are_coarse(precision, size, expected):
    assert is_coarse(Referential("r", size=size, precision=precision)) == expected
