"""The sequence miner, against brute force."""

import datetime
from itertools import pairwise

import polars as pl
import pytest

import xrm
from tests.oracles.sequences import counts_by_words, frequent_patterns, long_table, random_sequences
from xrm_miners import Sequences


@pytest.mark.parametrize("max_gap", [None, 1, 3])
@pytest.mark.parametrize(("seed", "max_length"), [(0, None), (2, 3), (3, 1)])
def test_the_patterns_are_those_of_brute_force(seed, max_gap, max_length):
    sequences = random_sequences(seed, count=7, longest=5)
    slower = [(2 * time, items) for time, items in sequences[0]]
    sequences += [sequences[1], slower]  # equal sequences are searched only once
    document = xrm.mine(Sequences(min_count=2, max_gap=max_gap, max_length=max_length), long_table(sequences))
    expected = frequent_patterns(sequences, 2, max_gap, max_length)
    assert counts_by_words(document) == expected
    assert document.query_table.height == len(expected)
    assert document.referentials[0].size == len(sequences)


def test_a_later_match_may_be_the_only_one_near_enough():
    document = xrm.mine(Sequences(min_count=1, max_gap=1, max_length=2), [["a", "x", "a", "b"]])
    assert counts_by_words(document)["a, then b"] == 1


def test_the_order_of_the_rows_does_not_matter():
    table = long_table(random_sequences(4))
    assert xrm.mine("sequences", table, minsup="25%") == xrm.mine("sequences", table.reverse(), minsup="25%")


def test_the_top_patterns_are_those_of_most_support():
    sequences = random_sequences(5)
    found = counts_by_words(xrm.mine("sequences", long_table(sequences), top_k=10))
    least = min(found.values())
    assert found == frequent_patterns(sequences, least)
    assert len(frequent_patterns(sequences, least + 1)) < 10 <= len(found)


def test_a_gap_between_dates_needs_a_unit():
    days = [datetime.date(2024, 3, day) for day in (1, 8, 1, 9)]
    table = pl.DataFrame({"customer": [1, 1, 2, 2], "bought": days, "product": ["tent", "stove"] * 2})
    with pytest.raises(xrm.InputError, match=r"needs a unit.*max_gap='7d'"):
        xrm.mine("sequences", table, min_count=1, max_gap=7)
    document = xrm.mine("sequences", table, min_count=1, max_gap="7d")
    assert counts_by_words(document)["tent, then stove"] == 1
    assert xrm.verify(document, table) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_gap": "2d"}, "the times are plain positions"),
        ({"max_gap": 0}, "expected a number above 0"),
        ({"max_results": 3}, "would go past 3 patterns"),
        ({"item": "page"}, "has no effect on lists"),
    ],
)
def test_options_that_cannot_be_met_are_refused(options, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.mine("sequences", [["a", "b", "c"]], min_count=1, **options)


@pytest.mark.parametrize("data", [[], [[]], [["a"], ["b"]]])
def test_an_empty_result_is_valid_and_verifies(data, tmp_path, caplog):
    xrm.mine("sequences", data, min_count=2).write(tmp_path / "none.xrm")
    assert "No pattern was found" in caplog.text
    assert xrm.verify(tmp_path / "none.xrm", data) == []


def test_one_stream_is_not_mined(file):
    with pytest.raises(xrm.InputError, match="one stream of events"):
        xrm.mine("sequences", file("1 2|1\n2|3\n", "stream.txt"))


@pytest.mark.parametrize(
    ("times", "gap"),
    [
        ([f"{tenths / 10}" for tenths in range(100)], "0.1"),
        ([f"2024-01-01 10:00:00.{10 * step:03}" for step in range(100)], "10ms"),
        (["2024-01-01 10:00:00", "2024-01-01 10:04:21"], "4.35min"),
    ],
)
def test_steps_that_are_just_the_gap_apart_are_within_the_gap(file, times, gap):
    pairs = list(pairwise(times))
    rows = [f"{id},{first},a\n{id},{second},b\n" for id, (first, second) in enumerate(pairs)]
    data = file("id,time,item\n" + "".join(rows), "log.csv")
    found = xrm.mine("sequences", data, min_count=1, max_gap=gap)
    assert counts_by_words(found)["a, then b"] == len(pairs)
    assert xrm.verify(found, data) == []
