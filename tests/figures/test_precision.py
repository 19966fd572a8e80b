"""A coarse precision is said wherever it weakens a verdict, and limits the digits that are printed."""

import json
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


def test_the_report_knows_the_digits_that_are_good(file, tmp_path):
    rules = file('rules,support,confidence\n"{a} => {b}",0.1,0.8\n', "rules.csv")
    xrm.report(rules, tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    content, _ = json.JSONDecoder().raw_decode(page, page.index('{"heading"'))
    assert "good only to ±0.05" in content["facts"][-1]
    assert content["rules"]["rows"][0]["decimals"] == [1, 1]


@pytest.mark.parametrize(
    ("precision", "size", "expected"), [(None, 10**9, False), (3, None, True), (4, 9_999, False), (4, 10_000, True)]
)
def test_which_precisions_are_coarse(precision, size, expected):
    assert is_coarse(Referential("r", size=size, precision=precision)) == expected
