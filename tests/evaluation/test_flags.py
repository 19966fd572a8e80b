"""`closed` and `maximal` against brute force."""

import random
from dataclasses import replace

import polars as pl
import pytest

import xrm
from tests.conftest import EXAMPLES
from tests.oracles.audits import assert_flips_are_found
from tests.samples.claims import flagged, random_baskets

BASKETS = [["a", "b"], ["a", "b"], ["a", "c"], ["a"]]


@pytest.mark.parametrize("seed", range(15))
def test_every_flipped_flag_is_reported_and_no_other(seed):
    rng = random.Random(seed)
    baskets = random_baskets(rng)
    assert_flips_are_found(rng, baskets, baskets)


@pytest.mark.parametrize(
    ("items", "flags", "message"),
    [
        ("b", (True, None), "'q1' states that it is closed, but with 'a' it still has count 2"),
        ("a", (None, True), "'q1' states that it is maximal, but with 'b' it still has count 2"),
        ("a", (False, None), "'q1' states that it is not closed, but no further item keeps its count of 4"),
        ("ab", (None, False), "'q1' states that it is not maximal, but no further item leaves it a count of 2 or more"),
    ],
)
def test_a_false_flag_is_explained_and_refreshed(items, flags, message, tmp_path):
    document = flagged(BASKETS, {items: flags}, minsup=0.5)
    assert [problem.message for problem in xrm.verify(document, BASKETS, output=tmp_path / "out.xrm")] == [message]
    fresh = xrm.read(tmp_path / "out.xrm").query_table.select("closed", "maximal").row(0)
    assert fresh == tuple(None if flag is None else not flag for flag in flags)


def test_a_mined_closed_set_that_is_called_maximal_is_caught():
    shop = EXAMPLES / "bike-shop.csv"
    document = xrm.mine("apriori", shop, minsup=0.03, target="closed", max_length=1, rules=False)
    maximal = xrm.mine("apriori", shop, minsup=0.03, target="maximal", max_length=1, rules=False)
    damaged = replace(document, query_table=document.query_table.with_columns(maximal=True))
    codes = [problem.code for problem in xrm.verify(damaged, shop)]
    assert codes == ["wrong-flag"] * (document.queries.height - maximal.queries.height)
    assert codes


def test_without_a_minsup_maximal_is_refuted_only_where_a_set_is_not_closed():
    verdict = xrm.verify(flagged(BASKETS, {"a": (None, True), "b": (None, True)}), BASKETS)
    assert [problem.xpath for problem in verdict] == ["/XRM/Frequent-Query[2]/@maximal"]
    assert verdict.coverage.unchecked == ["1 flag"]


def test_a_flag_that_the_document_itself_refutes_is_refreshed_too(tmp_path):
    document = flagged(BASKETS, {"a": (True, True), "ab": (True, True)}, minsup=0.5)
    (problem,) = xrm.verify(document, BASKETS, output=tmp_path / "out.xrm")
    assert problem.message == "'q1' states that it is maximal, but with 'b' it still has count 2"
    assert xrm.read(tmp_path / "out.xrm").query_table["maximal"].to_list() == [False, True]


def test_a_flag_that_only_the_document_refutes_still_fails():
    document = flagged(BASKETS, {"a": (None, True), "ab": (None, True)})
    assert [problem.code for problem in xrm.verify(document, BASKETS)] == ["wrong-flag"]


def test_flags_are_not_checked_on_new_data():
    verdict = xrm.verify(flagged(BASKETS, {"b": (True, True)}, minsup=0.5), BASKETS, tolerance=0)
    assert verdict == []
    assert verdict.coverage.unchecked == ["flags"]


def test_maximal_goes_with_a_minsup_that_no_longer_holds():
    fresh = xrm.recount(flagged(BASKETS, {"ab": (True, True)}, minsup=0.5), [*BASKETS, ["c"]])
    assert fresh.query_table.select("closed", "maximal").row(0) == (True, None)


def test_the_flags_of_other_results_are_said_to_be_unchecked():
    document = xrm.read(EXAMPLES / "professors.xrm")
    closed = pl.when(pl.int_range(pl.len()) == 0).then(True)
    document = replace(document, query_table=document.query_table.with_columns(closed=closed))
    verdict = xrm.verify(document, EXAMPLES / "shop")
    assert verdict == []
    assert str(verdict.coverage).endswith("1 flag not checked")
