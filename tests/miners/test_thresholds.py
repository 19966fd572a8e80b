"""The threshold that a run chooses when the user gives none."""

import random
from math import comb

import polars as pl
import pytest

import xrm
import xrm_miners


def settled(document):
    return dict(document.provenance[0].parameters)


@pytest.fixture(autouse=True)
def notes_are_captured(caplog):
    caplog.set_level("INFO")


@pytest.mark.parametrize(("items", "share"), [(30, 0.9), (40, 0.5), (400, 0.03)])
def test_there_are_about_a_thousand_rules(items, share, caplog):
    rng = random.Random(1)
    baskets = [[f"i{item}" for item in range(items) if rng.random() < share] for _ in range(600)]
    document = xrm.mine("apriori", baskets)
    rules = document.rule_table.height
    assert 100 < rules <= 5000
    claim = "about 1,000" if 500 <= rules <= 2000 else f"{rules:,}"
    assert f"For {claim} rules, the threshold is min_count={settled(document)['min-count']} " in caplog.text


def test_two_equal_baskets_give_about_a_thousand_rules(cli, file, tmp_path):
    basket = ",".join(f"gem{letter}" for letter in "abcdefghijklmno")
    run = cli("mine", "apriori", file(f"{basket}\n{basket}\n", "ties.csv"), "-o", tmp_path / "out.xrm")
    assert xrm.read(tmp_path / "out.xrm").rule_table.height == 2 * comb(15, 2) + 3 * comb(15, 3)
    assert "--max-length 3" in run.err
    assert "For about 1,000 rules" in run.err


@pytest.mark.parametrize(
    ("baskets", "options", "rules", "max_length"),
    [
        ([range(40)] * 2, {}, 40 * 39, 2),
        ([range(15)] * 2, {"max_length": 6}, 1575, 3),
        ([range(15)] * 2 + [["a", "b"]] * 3, {}, 1575 + 2, 3),
        ([range(40)] * 2 + [["a"], ["b"]] * 3, {}, 40 * 39, 2),
        ([range(20)] * 2, {"consequent_has": "0"}, 19 + comb(19, 2) + comb(19, 3), 4),
    ],
)
def test_ties_limit_the_length(baskets, options, rules, max_length):
    document = xrm.mine("apriori", baskets, **options)
    assert document.rule_table.height == rules
    assert settled(document)["max-length"] == str(max_length)
    assert document.rules.equals(
        xrm.mine("apriori", baskets, **options | {"max_length": max_length}, min_count=2).rules
    )


def test_ties_limit_the_length_of_itemsets():
    assert xrm_miners.itemsets([range(40)] * 2).height == 40 + comb(40, 2)


def test_ties_limit_the_length_of_windowed_rules():
    events = pl.DataFrame({"example": "a", "frame": 1, "symbol": list("ABCDEFGHIJKLMNOP"), "label": "yes"})
    document = xrm.mine("windowed", events, positive="yes")
    assert document.rule_table.height == 16 + comb(16, 2) + comb(16, 3)
    assert settled(document)["max-length"] == "3"


@pytest.mark.parametrize(
    ("baskets", "rules"),
    [([["a", "b"]], 2), ([range(25)] * 2, 25 * 24), ([range(60)], 60 * 59), ([range(100)] + [["a", "b"]] * 2, 2)],
)
def test_a_thousand_is_claimed_only_if_true(baskets, rules, caplog):
    assert xrm.mine("apriori", baskets).rule_table.height == rules
    claim = "about 1,000" if 500 <= rules <= 2000 else f"{rules:,}"
    assert f"For {claim} rules," in caplog.text


def test_a_flood_that_no_length_stems_is_refused_with_a_way_out():
    baskets = [range(100)] * 2
    with pytest.raises(xrm.InputError, match=r"no threshold gives about 1,000 rules.*min_count=2.*max_length="):
        xrm.mine("apriori", baskets)
    assert xrm.mine("apriori", baskets, min_count=2, max_length=2).rule_table.height == 100 * 99
