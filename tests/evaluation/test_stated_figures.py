"""`verify` holds every figure that a file states to the data, and blames no other."""

import random
from dataclasses import replace

import polars as pl
import pytest

import xrm
from tests.conftest import EXAMPLES

BIKE = EXAMPLES / "bike-shop.csv"
HEADER = "rules,support,confidence,lift\n"


def codes(document, data=BIKE, **options):
    return [problem.code for problem in xrm.verify(document, data, **options)]


@pytest.fixture(scope="module")
def mined():
    return xrm.mine("apriori", BIKE, minsup=0.05, minconf=0.5)


@pytest.mark.parametrize(("lift", "expected"), [("19.0", ["wrong-lift"]), ("7.5", ["wrong-lift"]), ("7.7", [])])
def test_a_tolerance_covers_lift(lift, expected, file):
    rules = file(HEADER + f'"{{cassette}} => {{chain}}",0.05,1,{lift}\n', "rules.csv")
    assert codes(rules, tolerance=0.001) == expected


@pytest.mark.parametrize(("lift", "matches"), [(0.65, False), (0.68, True), (1.49, True), (1.51, False)])
def test_a_lift_may_move_as_far_as_its_two_shares_take_it(lift, matches):
    baskets = [["a", "b"], ["a"], ["b"], ["c"]]  # the range is 0.4 / 0.6 to 0.6 / 0.4
    rules = xrm.count('r(t) :- transaction(t)\nitem(t, "a") => item(t, "b")', baskets)
    rules = with_only(rules, {"lift"})
    rules = replace(rules, rule_table=rules.rule_table.with_columns(lift=lift))
    assert codes(rules, baskets, tolerance=0.1) == ([] if matches else ["wrong-lift"])


def test_figures_of_one_decimal_are_rounded(file):
    assert codes(file('rules,support,confidence\n"{degreaser} => {chain oil}",0.1,0.8\n', "rules.csv")) == []


@pytest.mark.parametrize("tolerance", [None, 0.01])
def test_a_derived_figure_is_never_blamed(tolerance, file):
    rules = file(
        'rules,support,confidence\n"{degreaser} => {chain oil}",0.123456789012345,0.794871794871795\n', "r.csv"
    )
    assert xrm.read(rules).query_table["support"][0] is not None
    (problem,) = xrm.verify(rules, BIKE, tolerance=tolerance)
    assert problem.message == "the rule 'degreaser => chain oil' states support 0.123456789, but the data gives 0.0775"


def test_drift_blames_the_count_where_no_share_is_stated():
    document = with_only(xrm.mine("apriori", [["a"], ["a"]], min_count=2), {"count"})
    (problem,) = xrm.verify(document, [["a"], ["b"]], tolerance=0.1)
    assert problem.xpath.endswith("@count")
    assert "states count 2, which is a support of 1, but the data gives 0.5" in problem.message


def test_a_repeated_rule_matches_with_a_note(mined, cli, tmp_path):
    replace(mined, rule_table=pl.concat([mined.rule_table, mined.rule_table.head(1)])).write(tmp_path / "twice.xrm")
    status, out, err = cli("verify", tmp_path / "twice.xrm", BIKE)
    assert (status, "matches the data" in out, "repeats 1 rule" in err) == (0, True, True)
    mined.write(tmp_path / "once.xrm")
    assert "repeats" not in cli("verify", tmp_path / "once.xrm", BIKE).err


@pytest.mark.parametrize("figures", [["confidence"], ["lift"], ["support", "confidence", "lift", "count"]])
@pytest.mark.parametrize("kept_as", [pl.Float32, pl.Float64, pl.String])
def test_figures_that_were_float32(figures, kept_as, mined):
    rules = mined.rules.select("antecedent", "consequent", *figures)

    def narrowed(rules):
        return rules.with_columns(pl.col(pl.Float64).cast(pl.Float32).cast(kept_as))

    assert codes(narrowed(rules)) == []
    assert codes(narrowed(rules.with_columns(pl.col(pl.Float64) * 0.999)))


def test_a_rule_that_cannot_be_counted_is_not_a_pass():
    data = {"on": pl.DataFrame({"t": [0, 2]}), "slot": pl.DataFrame({"t": range(3)})}
    side = "on(s), on(e), " + ", ".join(["s <= e"] * 600)  # each side is within the limit on atoms, but not both
    document = xrm.parse(f"table on(_)\nover (s, e)\n({side}) or false => ({side}, s < e) or false")
    spans = replace(document, referentials=[replace(document.referentials[0], counting="non-overlapped")])
    (problem,) = xrm.verify(spans, data)
    assert (problem.code, problem.xpath) == ("not-recounted", "/XRM/Association-Rule[1]")


FIGURES = {"query_table": ["count", "support"], "rule_table": ["count", "support", "confidence", "lift"]}


def with_only(document, names):
    """Give the document without thresholds, and without its other figures."""
    tables = {
        table: getattr(document, table).drop(name for name in figures if name not in names)
        for table, figures in FIGURES.items()
    }
    return replace(document, minsups=(), minconfs=(), **tables)


def altered(document, rng, names):
    """Give the document with one stated figure moved just past what its precision allows."""
    referential = document.referentials[0]
    places = [(table, name) for table, figures in FIGURES.items() for name in figures if name in names]
    table, name = rng.choice([*places, ("referentials", "size")])
    sign = rng.choice([-1, 1])
    if name == "size":
        return replace(document, referentials=[replace(referential, size=referential.size + sign)])
    column = getattr(document, table)[name].clone()
    row = rng.randrange(len(column))
    step = 1 if name == "count" else 1.1 * 10.0 ** -(referential.precision or 8)
    column[row] += step if column[row] < step else sign * step
    return replace(document, **{table: getattr(document, table).with_columns(column)})


@pytest.mark.parametrize("seed", range(12))
def test_altering_any_one_stated_figure_is_noticed(seed):
    rng = random.Random(seed)
    if seed % 4:
        data = [rng.sample("abcde", rng.randint(1, 4)) for _ in range(23)]
        document = xrm.mine("apriori", data, min_count=3, minconf=0.3)
    else:
        data = EXAMPLES / "shop"
        document = xrm.recount(EXAMPLES / "professors.xrm", data)
    names = rng.sample(FIGURES["rule_table"], rng.randint(1, 3))
    document = with_only(document, names)
    precision = rng.choice([None, 2, 5])
    if precision:
        rounded = {
            table: getattr(document, table).with_columns(pl.col(pl.Float64).round(precision)) for table in FIGURES
        }
        referentials = [replace(each, precision=precision) for each in document.referentials]
        document = replace(document, referentials=referentials, **rounded)
    assert codes(document, data) == codes(document, data, tolerance=0) == []
    for _ in range(6 if seed % 4 else 2):
        assert codes(altered(document, rng, names), data)
