import random
from fractions import Fraction
from itertools import combinations

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xrm
from tests.conftest import EXAMPLES

events = st.lists(st.tuples(st.integers(-3, 12), st.sampled_from("ABCDE")), max_size=9)
examples = st.lists(st.tuples(events, st.booleans()), min_size=1, max_size=7).map(
    lambda each: [(each[0][0], True), *each[1:]]
)


def table(examples):
    rows = [
        (f"x{n}", *event, "yes" if is_positive else "no")
        for n, (own, is_positive) in enumerate(examples)
        for event in own or [(None, None)]
    ]
    random.Random(0).shuffle(rows)
    return pl.DataFrame(rows, {"example": str, "frame": int, "symbol": str, "label": str}, orient="row")


def in_window(own, start, width):
    return {symbol for frame, symbol in own if start <= frame < start + width}


def brute_rules(examples, width, min_count, minconf, balanced=False, max_length=5):
    positives = sum(is_positive for _, is_positive in examples)
    windows = [([in_window(own, start, width) for start in range(-12, 13)], label) for own, label in examples]
    rules = {}
    for symbols in (frozenset(each) for size in range(max_length) for each in combinations("ABCDE", size + 1)):
        holders = [label for own, label in windows if any(symbols <= window for window in own)]
        if sum(holders) >= min_count:
            of_positives, of_negatives = (
                Fraction(sum(holders), positives),
                Fraction(holders.count(False), len(examples) - positives or 1),
            )
            confidences = Fraction(sum(holders), len(holders)), of_positives / (of_positives + of_negatives)
            if confidences[balanced] >= minconf:
                rules[symbols] = (sum(holders), *map(float, confidences))
    return rules


def rules_of(document):
    columns = ["antecedent", "count", "confidence", "balanced-confidence"]
    return (
        {frozenset(symbols): tuple(rest) for symbols, *rest in document.rules.select(columns).rows()}
        if document.rules.height
        else {}
    )


@settings(max_examples=80)
@given(
    examples,
    st.integers(1, 6),
    st.integers(1, 2),
    st.fractions(0, 1, max_denominator=4),
    st.booleans(),
    st.integers(1, 5),
)
def test_equals_brute_force(examples, width, min_count, minconf, balanced, max_length):
    options = {"min_count": min_count, "minconf": minconf, "balanced": balanced, "max_length": max_length}
    data = table(examples)
    document, expected = (
        xrm.mine("windowed", data, positive="yes", window=width, **options),
        brute_rules(examples, width, **options),
    )
    assert (rules_of(document), document.rules.height) == (expected, len(expected))
    for name, start, _, response in xrm.apply(document, data, responses=True).drop_nulls().rows():
        held = in_window(examples[int(name[1:])][0], start, width)
        assert response == pytest.approx(sum(figures[1] for symbols, figures in expected.items() if symbols <= held))


@settings(max_examples=15)
@given(examples, st.integers(1, 6), st.integers(1, 9))
def test_top_k_is_exact_and_verifies(examples, width, k):
    document, everything = (
        xrm.mine("windowed", table(examples), positive="yes", window=width, top_k=k),
        brute_rules(examples, width, 1, 0.5),
    )
    least = sorted((count for count, *_ in everything.values()), reverse=True)[:k][-1:]
    assert rules_of(document) == {symbols: figures for symbols, figures in everything.items() if figures[0] >= least[0]}
    assert xrm.verify(document, table(examples)) == []


def planted(offsets):
    rng, examples, places = random.Random(1), [], []
    for number in range(200):
        own = [(frame, f"n{rng.randrange(60)}") for frame in range(100)]
        places.append(rng.randrange(100 - offsets[-1]))
        # Negatives have the same symbols, so only their nearness tells the classes apart.
        frames = [places[-1] + offset for offset in offsets] if number % 2 else [5, 45, 85]
        examples.append((own + list(zip(frames, "ABC", strict=True)), number % 2))
    return table(examples), places


def test_a_planted_pattern_is_located():
    data, places = planted([0, 3, 6])
    document = xrm.mine("windowed", data, positive="yes", min_positives=0.8, minconf=0.9)
    assert set(rules_of(document)) == set(map(frozenset, ["AB", "AC", "BC", "ABC"]))
    peaks = {int(name[1:]): (start, end) for name, start, end, _ in xrm.apply(document, data).rows()}
    assert sum(peaks[n][0] <= places[n] and places[n] + 6 <= peaks[n][1] for n in range(1, 200, 2)) >= 95
    assert all(peaks[n] == (None, None) for n in range(0, 200, 2))


def test_symbols_further_apart_than_the_window_give_no_rule():
    assert rules_of(xrm.mine("windowed", planted([0, 10, 20])[0], positive="yes", min_positives=0.8, minconf=0.9)) == {}


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("a,1,A,yes\n\nb,1.5,A,no", {}, "line 4: the frame '1.5'"),
        ("a,1,A,yep", {}, "no example has the label 'yes'; the commonest are 'yep'"),
        ("a,1,A,yes\nb,1,A,no\nc,1,A,", {}, "line 4: the example 'c' has no label.*unlabelled='skip'"),
        ("a,2024-03-01 10:00,A,yes", {}, "by_row=True"),
        ("a,1,A,yes sir", {}, "label_separator="),
        ("a,1,A,yes", {"frame": "time"}, "no column 'time'"),
        (
            "".join(f"a,1,{n},yes\nb,1,{n},no\n" for n in range(40)),
            {"minconf": 1, "min_count": 1, "max_results": 9999},
            "past 9,999 sets",
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input(rows, options, message, file):
    with pytest.raises(xrm.InputError, match=message):
        xrm.mine("windowed", file(f"example,frame,symbol,label\n{rows}\n"), positive="yes", **options)


@pytest.mark.parametrize(
    ("labels", "options", "confidence"),
    [
        (["yes", "YES", "no", "no"], {}, 1 / 2),
        (["yes", None, None, None], {}, 1 / 4),
        (["yes", None, None, "no"], {"unlabelled": "negative"}, 1 / 4),
        (["yes", None, None, "no"], {"unlabelled": "skip"}, 1 / 2),
        ([True, True, True, False], {"positive": "True"}, 3 / 4),
    ],
)
def test_labels_as_people_type_them(labels, options, confidence):
    log = pl.DataFrame({"example": list("abcd"), "symbol": "A", "label": labels})
    document = xrm.mine("windowed", log, by_row=True, min_count=1, minconf=0, **{"positive": "yes"} | options)
    assert document.rules["confidence"].to_list() == [confidence]
    assert xrm.verify(document, log) == []


def test_apply_writes_csv_that_stays_text(cli, file, tmp_path):
    assert (
        cli(
            "mine", "windowed", EXAMPLES / "jobs.csv", "--positive", "failed", "--window", "4", "-o", tmp_path / "m.xrm"
        ).status
        == 0
    )
    new = file("job,frame,symbol\n=cmd(),7,timeout\n=cmd(),9,retry\n", "new.csv")
    assert (
        cli("apply", tmp_path / "m.xrm", new, "--example", "job", "-o", "-")
        .out.splitlines()[1]
        .startswith("'=cmd(),7,9,")
    )
