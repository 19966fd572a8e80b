import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xrm
import xrm_miners
from tests.conftest import EXAMPLES
from tests.oracles.itemsets import assert_rules, brute_rules, brute_sets, sets_of
from xrm_miners.thresholds import least_count

baskets_strategy = st.lists(st.lists(st.sampled_from("abcdefg"), max_size=8), max_size=14)
shares = st.fractions(0, 1, max_denominator=6)
targets = st.sampled_from(["frequent", "closed", "maximal"])


@settings(max_examples=130)
@given(baskets_strategy, st.integers(1, 4), shares, st.none() | st.integers(1, 4), st.sampled_from([1, 2, 9]), targets)
def test_equals_brute_force(baskets, min_count, minconf, max_length, max_consequent, target):
    options = {"min_count": min_count, "max_length": max_length, "target": target}
    document = xrm.mine("apriori", baskets, minconf=minconf, max_consequent=max_consequent, **options)
    expected = brute_sets(baskets, min_count, target, max_length)
    assert sets_of(document.queries) == sets_of(xrm_miners.itemsets(baskets, **options)) == expected
    assert_rules(document, brute_rules(baskets, expected, minconf, max_consequent))
    if target != "frequent":
        assert document.query_table[target].sum() == len(expected)


@pytest.mark.parametrize("target", ["frequent", "closed", "maximal"])
@pytest.mark.parametrize(("items", "length", "min_count"), [(3000, 5, 2), (300, 6, 3), (25, 7, 30), (10, 9, 300)])
def test_sparse_and_dense_data_equal_brute_force(items, length, min_count, target):
    rng = random.Random(items)
    weights = [1 / (rank + 2) for rank in range(items)]
    baskets = [list(map(str, rng.choices(range(items), weights, k=rng.randint(1, length)))) for _ in range(9000)]
    assert sets_of(xrm_miners.itemsets(baskets, min_count=min_count, target=target)) == brute_sets(
        baskets, min_count, target
    )


@settings(max_examples=100)
@given(baskets_strategy, st.integers(1, 60), shares, st.sampled_from(["frequent", "closed"]))
def test_top_k_is_exact_with_ties(baskets, k, minconf, target):
    def top(results, count):
        least = sorted(map(count, results.values()), reverse=True)[:k][-1:]
        return {key: value for key, value in results.items() if count(value) >= least[0]}

    sets = brute_sets(baskets, 1, target)
    assert sets_of(xrm_miners.itemsets(baskets, top_k=k, target=target)) == top(sets, int)
    assert_rules(
        xrm.mine("apriori", baskets, top_k=k, minconf=minconf, target=target),
        top(brute_rules(baskets, sets, minconf), lambda each: each[0]),
    )


@pytest.mark.parametrize("minsup", [0.28, "0.28", "28%", "7/25"])
def test_a_support_on_the_threshold_passes(minsup):
    baskets = [["a"]] * 7 + [["b"]] * 6 + [[]] * 12
    assert sets_of(xrm_miners.itemsets(baskets, minsup=minsup)) == {frozenset("a"): 7}


def test_every_count_passes_its_own_share():
    assert all(least_count(count / size, size) == count for size in range(1, 300) for count in range(1, size + 1))


def test_a_percentage_without_its_sign_is_refused(cli):
    status, _, err = cli("mine", "apriori", EXAMPLES / "baskets.csv", "--minsup", "5")
    assert status == 2
    assert "5%" in err
    assert "--min-count 5" in err


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        (["--minsup", "0.9"], ["--min-count", "9"]),
        (["--min-count", "6"], ["--min-count", "5"]),
        (["--min-count", "5", "--minconf", "1"], ["--minconf", "0.833"]),
    ],
)
def test_an_empty_result_is_valid_and_says_what_would_help(flags, advice, cli, tmp_path):
    status, _, err = cli("mine", "apriori", EXAMPLES / "baskets.csv", *flags, "-o", tmp_path / "out.xrm")
    assert (status, xrm.read(tmp_path / "out.xrm").rule_table.height) == (0, 0)
    assert " ".join(advice) in err


def test_an_explosion_stops_and_writes_nothing(cli, file):
    data, output = file((",".join(f"i{n}" for n in range(40)) + "\n") * 2, "data.csv"), file("as it was")
    status, _, err = cli("mine", "apriori", data, "--min-count", "1", "-o", output)
    assert (status, output.read_text()) == (2, "as it was")
    assert all(part in err for part in ["20,000,000", "--max-length", "--target closed", "--max-results"])
    assert cli("mine", "apriori", data, "--min-count", "1", "--target", "closed", "-o", output).out.startswith(
        "1 itemset and 40 rules"
    )


def test_the_limit_is_exact():
    assert xrm_miners.itemsets([list("abcd")], min_count=1, max_results=15).height == 15
    with pytest.raises(xrm.InputError, match="past 14 itemsets"):
        xrm_miners.itemsets([list("abcd")], min_count=1, max_results=14)


def test_bytes_do_not_depend_on_threads(monkeypatch, tmp_path):
    for threads in "1", "5":
        monkeypatch.setenv("XRM_THREADS", threads)
        xrm.mine("apriori", EXAMPLES / "bike-shop.csv", min_count=2).write(tmp_path / threads)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "5").read_bytes()


def test_groceries(public_data):
    path = public_data / "baskets" / "groceries.csv"
    document = xrm.mine("apriori", path, minsup=0.01, minconf=0.5)
    assert (document.queries.height, document.rules.height) == (333, 15)
    assert xrm.mine("apriori", path, minsup=0.0005, minconf=0.1, max_consequent=99).rule_table.height == 253_328


def test_the_adaptive_curve():
    assert [xrm_miners.Curve().min_count(n) for n in (1, 3, 9, 25, 50, 958, 1000)] == [1, 2, 3, 6, 10, 192, 200]
    curve = xrm_miners.Curve.through((10, 0.5), (1000, 0.05), floor=0.01)
    assert [curve.minsup(n) for n in (10, 1000, 10**9)] == [0.5, 0.05, 0.01]
    by_points = xrm.mine("adaptive", [["a"]], point=[(10, 0.5), (1000, 0.05)], floor=0.01)
    assert by_points.minsups == xrm.mine("adaptive", [["a"]], curve=curve).minsups
    assert xrm_miners.Curve(0, -1000, 0).minsup(5) == 1


@settings(max_examples=40)
@given(baskets_strategy)
def test_adaptive_equals_brute_force(baskets):
    document = xrm.mine("adaptive", baskets)
    min_count = xrm_miners.Curve().min_count(len(baskets))
    assert sets_of(document.queries) == brute_sets(baskets, min_count)
    assert {("curve", "0.4,0.2,0.2"), ("min-count", str(min_count))} <= set(document.provenance[0].parameters)


@pytest.mark.parametrize(
    ("miner", "options", "message"),
    [
        ("apriory", {}, "did you mean 'apriori'"),
        ("apriori", {"min_support": 0.1}, "no option 'min_support'"),
        ("apriori", {"minsup": 0.1, "min_count": 2}, "not both"),
        ("apriori", {"minsup": float("nan")}, "expected a share"),
        ("apriori", {"max_length": 0}, "at least 1"),
        ("apriori", {"min_count": 1.5}, "whole number"),
        ("apriori", {"target": "open"}, "one of frequent, closed, maximal"),
        ("apriori", {"consequent_has": "mlik"}, "did you mean 'milk'"),
        ("apriori", {"top_k": 5, "target": "maximal"}, "depends on the threshold"),
        ("adaptive", {"curve": (1, 2)}, "three numbers"),
        ("adaptive", {"point": ["10:5%", "100:50%"]}, "needs the lower minsup"),
    ],
)
def test_wrong_options_are_named(miner, options, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.mine(miner, EXAMPLES / "baskets.csv", **options)
