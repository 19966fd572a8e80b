"""Mining every label at once, and locating each label of each example."""

import random
from itertools import combinations_with_replacement

import numpy as np
import polars as pl
import pytest

import xrm
from xrm.plugin import Lists
from xrm_miners.windowed.ordering import weights_in_order

FAULTS = {"disk": "abc", "net": "def", "ram": "ghi"}
OPTIONS = {"label_separator": " ", "window": 3, "min_positives": 0.2, "balanced": True, "minconf": 0.7}
COLUMNS = ["example", "frame", "symbol", "label"]


def planted(seed, examples=40):
    """Give a log with bursts in its noise, and the first frame of each burst."""
    dice = random.Random(seed)
    rows = []
    starts = {}
    for example in map(str, range(examples)):
        symbols = dice.choices("uvwxyz" * 6 + "abcdefghi", k=40)
        labels = dice.sample(list(FAULTS), dice.randint(1, 2))
        for turn, label in enumerate(labels):
            start = starts[example, label] = 20 * turn + dice.randrange(16)
            symbols[start : start + 3] = dice.sample(FAULTS[label], 3)
        rows += [(example, frame, symbol, " ".join(labels)) for frame, symbol in enumerate(symbols)]
    return pl.DataFrame(rows, COLUMNS, orient="row"), starts


@pytest.fixture(scope="module")
def rules():
    return xrm.mine("windowed", planted(0)[0], **OPTIONS)


def figures(document):
    rows = document.rules.select("antecedent", "consequent", "count", "confidence", "balanced-confidence").rows()
    return {(frozenset(body), *head): rest for body, head, *rest in rows}


def share_found(places, starts):
    rows = places.select("example", "label", "start").rows()
    assert sorted((example, label) for example, label, _ in rows) == sorted(starts)
    return sum(abs(start - starts[example, label]) <= 1 for example, label, start in rows) / len(rows)


@pytest.mark.parametrize("options", [OPTIONS | {"minconf": 0.5}, {"label_separator": " ", "window": 2, "top_k": 5}])
def test_every_label_gives_the_rules_of_each_label_alone(options):
    log, _ = planted(0)
    together = xrm.mine("windowed", log, **options)
    alone = {}
    for label in FAULTS:
        alone |= figures(xrm.mine("windowed", log, positive=label, **options))
    assert figures(together) == alone
    assert xrm.verify(together, log) == []


@pytest.mark.parametrize("ordered_labels", [False, True])
@pytest.mark.parametrize("seed", [0, 1])
def test_planted_bursts_are_found_in_the_mined_log_and_in_a_new_one(rules, seed, ordered_labels):
    log, starts = planted(seed)
    places = xrm.apply(rules, log, ordered_labels=ordered_labels)
    assert places.columns == ["example", "label", "start", "end", "response"]
    assert share_found(places, starts) > 0.9


def test_one_new_example_is_enough(rules):
    log, starts = planted(2, examples=6)
    places = pl.concat(xrm.apply(rules, example) for example in log.partition_by("example"))
    assert share_found(places, starts) == 1


def test_a_set_that_marks_two_labels_goes_to_the_label_that_has_nothing_else():
    """Every `b` comes with an `a`, so x marks both labels. Only y marks `a` alone."""
    rows = []
    for example in range(30):
        symbols, label = [("...y....x...", "a b"), ("......y.....", "a"), ("............", "c")][example % 3]
        rows += [(example, frame, symbol, label) for frame, symbol in enumerate(symbols)]
    log = pl.DataFrame(rows, COLUMNS, orient="row")
    places = xrm.apply(xrm.mine("windowed", log, **OPTIONS | {"window": 1}), log).filter(example="0")
    assert places.select("label", "start").rows() == [("a", 3), ("b", 8)]


def test_the_order_places_labels_without_evidence_and_repeats(rules):
    log = pl.DataFrame([("x", frame, "u", "new other new") for frame in range(60)], COLUMNS, orient="row")
    assert xrm.apply(rules, log).select("label", "start").rows() == [("new", None), ("other", None)]
    places = xrm.apply(rules, log, ordered_labels=True)
    assert places["label"].to_list() == ["new", "other", "new"]

    assert places["start"].diff().min() > 10


def test_places_keep_the_listed_order_even_against_the_evidence(rules):
    log, _ = planted(3)
    backwards = log.with_columns(pl.col("label").str.split(" ").list.reverse().list.join(" "))
    places = xrm.apply(rules, backwards, ordered_labels=True)
    assert places.select(pl.col("start").diff().over("example").min()).item() >= 0


def test_the_weights_in_order_are_sums_over_every_placing_in_order():
    weights = np.random.default_rng(0).random((3, 4))
    expected = np.zeros_like(weights)
    for placing in combinations_with_replacement(range(4), 3):
        expected[range(3), placing] += weights[range(3), placing].prod()
    positions = [2, 0, 1]
    slots = pl.DataFrame({"example": 0, "position": positions})
    cells = Lists.from_lengths(np.full(3, 4), np.tile(np.arange(4), 3))
    found = weights_in_order(slots, cells, np.log(weights[positions]).ravel())
    assert found.reshape(3, 4) == pytest.approx((expected / expected.max(axis=1, keepdims=True))[positions])


def test_cells_that_list_several_labels_get_a_warning_without_a_separator(caplog):
    xrm.mine("windowed", planted(0)[0], window=1)
    assert "'disk net' counts as one label" in caplog.text


def test_no_example_is_left_out_and_labels_match_in_any_case(rules):
    rows = [("bare", 1, "a", None), ("empty", None, None, "net")]
    rows += [("full", frame, symbol, "DISK") for frame, symbol in enumerate("uuuuabcuuuu")]
    places = xrm.apply(rules, pl.DataFrame(rows, COLUMNS, orient="row"))
    assert places.select("example", "label", "start").rows() == [
        ("bare", None, None),
        ("empty", "net", None),
        ("full", "DISK", 4),
    ]


def test_the_shares_of_a_window_come_to_less_than_one(rules):
    log, starts = planted(0)
    cells = xrm.apply(rules, log, responses=True)
    assert cells.height == 40 * len(starts)
    assert cells.group_by("example", "start").agg(pl.sum("response"))["response"].max() < 1


def test_one_label_is_located_in_unlabelled_data_as_if_mined_alone(rules):
    log, _ = planted(0)
    unlabelled = log.drop("label")
    alone = xrm.mine("windowed", log, positive="net", **OPTIONS)
    assert xrm.apply(rules, unlabelled, positive="NET").equals(xrm.apply(alone, unlabelled))
    with pytest.raises(xrm.InputError, match="without labels, positive= finds one label"):
        xrm.apply(rules, unlabelled)
    with pytest.raises(xrm.InputError, match="no rule has the label 'nett'"):
        xrm.apply(rules, unlabelled, positive="nett")


def test_a_filter_to_one_label_still_locates_listed_labels(rules):
    places = xrm.apply(xrm.filter(rules, consequent_has="net"), planted(0)[0])
    assert "label" in places.columns


def test_spellings_of_a_label_are_one_label():
    log, _ = planted(0)
    shouted = log.with_columns(label=pl.when(example="3").then(pl.col("label").str.to_uppercase()).otherwise("label"))
    document = xrm.mine("windowed", shouted, label_separator=" ", window=3)
    assert figures(document) == figures(xrm.mine("windowed", log, label_separator=" ", window=3))
    assert xrm.verify(document, shouted) == []
