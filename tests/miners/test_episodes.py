import math
import random
from collections import Counter

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xrm
from tests.conftest import EXAMPLES
from tests.oracles import episodes as plain

SERVER = EXAMPLES / "server.csv"
EVERY_SLOT = {"mu": 1, "min_gap": 1, "max_gap": 1, "level": 2}


def frame_of(*columns):
    return pl.DataFrame({name: list(map(str, column)) for name, column in zip("abc", columns, strict=False)})


def found(document):
    """Episodes as `a0+b0 > a1`, with their frequencies."""
    rows = document.queries.filter(document.query_table["referential"] == 0).select("items", "count").rows()
    return {" > ".join(items).replace("then ", "").replace(" + ", "+").replace("=", ""): count for items, count in rows}


def spelt(episodes):
    return {
        " > ".join("+".join(f"{'abc'[resource]}{state}" for resource, state in group) for group in episode): count
        for episode, count in episodes.items()
    }


def mine(*columns, **options):
    return xrm.mine("episodes", frame_of(*columns), discrete=True, **options)


@pytest.mark.parametrize(
    ("columns", "options", "frequent", "closed"),
    [
        (
            ["012012012", "001001011"],
            {"min_gap": 1, "max_gap": 1, "min_count": 2},
            49,
            {"a0+b0 > a1 > a2": 3, "a0+b0 > a1 > a2+b1": 2, "a1 > a2+b1 > a0+b0": 2, "a2+b1 > a0+b0 > a1": 2, "b1": 3},
        ),
        (
            ["012012012", "001001011"],
            {"min_gap": 1, "max_gap": 1, "min_count": 2, "level": 2},
            22,
            {"a0+b0 > a1": 3, "a1 > a2": 3, "a1 > a2+b1": 2, "a2+b1 > a0+b0": 2, "b1": 3},
        ),
        (
            ["0000000111"],
            {"mu": 2, "min_count": 1},
            8,
            {"a0": 4, "a0 > a0": 2, "a0 > a0 > a0": 1, "a0 > a0 > a1": 1, "a0 > a1 > a1": 1, "a1": 2},
        ),
        (
            ["001011100001111", "000111100011111"],
            {"epsilon": 1, "mu": 4, "min_count": 2, "level": 2},
            12,
            {"a0+b0 > a1+b1": 2},
        ),
    ],
)
def test_worked_examples(columns, options, frequent, closed):
    assert found(mine(*columns, **options)) == closed
    assert len(found(mine(*columns, target="frequent", **options))) == frequent


@st.composite
def problems(draw, epsilon):
    dice = random.Random(draw(st.integers(0, 2**32)))
    slots, min_gap = dice.randint(1, 22 + 20 * epsilon), epsilon + dice.randint(1, 2 + epsilon)

    def series():
        return [state for _ in range(slots) for state in [dice.randrange(3)] * dice.randint(1, 3 + epsilon)][:slots]

    columns = [series() for _ in range(dice.randint(1, 3))]
    timing = {"epsilon": epsilon, "mu": 2 * epsilon + dice.randint(1, 3), "min_gap": min_gap}
    timing |= {"max_gap": min_gap + dice.randint(0, 3 + 3 * epsilon), "level": dice.randint(1, 5 - len(columns))}
    return columns, timing, dice.randint(1 if len(columns) < 3 else 2, 3), dice


def enumerated(stretches, timing, min_count):
    counts = Counter()
    for columns in stretches:
        counts.update({each: plain.frequency(spans) for each, spans in plain.all_spans(columns, **timing).items()})
    return {episode: count for episode, count in counts.items() if count >= min_count}


@pytest.mark.parametrize("epsilon", [0, 1, 2])
@settings(max_examples=45)
@given(data=st.data())
def test_equals_exhaustive_enumeration(epsilon, data):
    columns, timing, min_count, _ = data.draw(problems(epsilon))
    frequent = enumerated([columns], timing, min_count)
    assert found(mine(*columns, min_count=min_count, target="frequent", rules=False, **timing)) == spelt(frequent)
    closed = plain.closed_among(frequent)
    assert found(mine(*columns, min_count=min_count, **timing)) == spelt(closed)
    assert plain.by_lists(columns, min_count=min_count, **timing) == closed


@pytest.mark.parametrize("epsilon", [0, 1])
@settings(max_examples=12)
@given(data=st.data())
def test_nothing_spans_a_break_and_the_logic_recounts(epsilon, data):
    columns, timing, min_count, dice = data.draw(problems(epsilon))
    slots = len(columns[0])
    gap, hole = sorted(dice.choices(range(slots), k=2))
    frame = frame_of(*columns).with_columns(time=pl.Series([10 * n + 50 * (n >= gap) for n in range(slots)]))
    frame[hole, "a"] = None
    stretches = [[each[part] for each in columns] for part in (slice(gap), slice(gap, hole), slice(hole + 1, None))]
    shuffled = frame.sample(fraction=1, shuffle=True, seed=1)
    options = {"column": frame.columns[:-1], "discrete": True, "step": 10, "min_count": min_count}
    document = xrm.mine("episodes", shuffled, **options, **timing)
    assert found(document) == spelt(plain.closed_among(enumerated(stretches, timing, min_count)))
    assert xrm.verify(document, frame) == []


def test_verify_sees_another_trace():
    document = xrm.mine("episodes", SERVER, states=2, level=2)
    assert xrm.verify(document, SERVER) == []
    other = pl.read_csv(SERVER).with_columns(pl.col("cpu").reverse())
    assert xrm.verify(document, other)[0].code == "wrong-count"


@pytest.mark.parametrize(
    ("binning", "events", "frequent", "closed"), [("quantile", 15288, 2499, 2492), ("width", 9752, 1465, 1245)]
)
def test_reference_counts(public_data, binning, events, frequent, closed):
    table = xrm.read_table(public_data / "traces/bitbrains-rnd-2013-7/1.csv")
    cpu, _, memory, read, write, received, sent = map(table.numbers, range(4, 11))
    frame = pl.DataFrame({"cpu": cpu, "disk": read + write, "mem": memory, "net": received + sent})
    options = {"holdout": 0.2, "binning": binning, "rules": False}
    document = xrm.mine("episodes", frame, **options)
    assert (document.referentials[0].size, document.query_table.height) == (6608, closed)
    assert xrm.mine("episodes", frame, target="frequent", **options).query_table.height == frequent
    singles = xrm.mine("episodes", frame, target="frequent", level=1, min_count=1, **options).queries
    assert singles.filter(~pl.col("items").list.first().str.contains(" + ", literal=True))["count"].sum() == events


def test_bitbrains_files_are_read_as_they_are(public_data, cli):
    ran = cli("mine", "episodes", public_data / "traces/bitbrains-rnd-2013-7/1.csv", "--minsup", "10%")
    assert ran.err.startswith("8,260 slots of 'CPU cores', ")
    assert "times from 'Timestamp [ms]'; 4 breaks" in ran.err


@pytest.mark.parametrize("epsilon", [0, 1])
@settings(max_examples=15)
@given(data=st.data())
def test_a_prediction_does_not_see_the_future(epsilon, data):
    columns, timing, _, dice = data.draw(problems(epsilon))
    columns = [column * 4 for column in columns]
    timing |= {"min_gap": 2 * epsilon + 1, "max_gap": 2 * epsilon + 3, "level": 2}
    model, slot = mine(*columns, min_count=2, **timing), dice.randrange(len(columns[0])) + 1
    changed = [[*column[:slot], *dice.choices(range(4), k=9)] for column in columns]
    before, after = (xrm.apply(model, frame_of(*each), steps=True) for each in (columns, changed))
    assert before.head(slot * len(columns)).equals(after.head(slot * len(columns)))
    latest = xrm.apply(model, frame_of(*(column[:slot] for column in columns)))
    assert latest.equals(before.filter(after=slot))


def test_the_forecast_is_the_vote_of_the_rules_that_sql_finds_active(tmp_path):
    dice = random.Random(3)
    trace = frame_of(dice.choices("012", k=40), dice.choices("01", k=40))
    xrm.mine("episodes", trace, discrete=True, min_count=11, **EVERY_SLOT).write(tmp_path / "model.xrm")
    model, votes = xrm.read(tmp_path / "model.xrm"), {}
    slots_of_antecedent = {}
    for number, rule in enumerate(model.rules.iter_rows(named=True), 1):
        antecedent = model.antecedents[number - 1]
        if antecedent not in slots_of_antecedent:
            explained = xrm.explain(model, number, trace)
            slots_of_antecedent[antecedent] = [*explained.supporting["t"], *explained.contradicting["t"]]
        active = slots_of_antecedent[antecedent]
        resource, state = rule["consequent"][0].removeprefix("next ").split("=")
        for slot in active:
            votes.setdefault((int(slot), resource), {})[number] = state, rule["count"] / (len(active) + 10) ** 1.5
    for row in xrm.apply(tmp_path / "model.xrm", trace, steps=True).filter(pl.col("after") < 40).iter_rows(named=True):
        cast = votes[row["after"], row["resource"]]
        sums = {state: sum(score for each, score in cast.values() if each == state) for state in "012"}
        assert math.isclose(sums[row["next"]], max(sums.values()))
        assert math.isclose(row["votes"], sums[row["next"]] / sum(sums.values()))
        assert cast[row["rule"]] == max(vote for vote in cast.values() if vote[0] == row["next"])


@pytest.mark.parametrize("options", [EVERY_SLOT, {"forecast": True}])
def test_backtest_on_a_series_that_needs_two_slots_of_memory(options):
    trace = frame_of("0011" * 25)
    scores = xrm.apply(xrm.mine("episodes", trace, discrete=True, holdout=0.2, **options), trace, backtest=True)
    assert scores.rows() == [(20, 1, 10, 1, "episodes"), (20, 0.5, 10, 0, "persistence"), (20, 0.5, 10, 0, "markov")]


def test_backtest_refuses_the_slots_that_were_mined():
    trace = pl.read_csv(SERVER)
    model = xrm.mine("episodes", trace.head(1100), **EVERY_SLOT)
    with pytest.raises(xrm.InputError, match="holdout='20%'"):
        xrm.apply(model, trace, backtest=True)
    assert xrm.apply(model, trace, backtest=True, holdout=0.05).height == 3
    assert xrm.apply(model, trace.with_columns(pl.col("cpu").reverse()), backtest=True).height == 3


def test_states_and_their_names():
    frame = pl.DataFrame({"cpu": [1.00001, 1.00002, 3, 4, 5, 6], "mem": [0, 0, 0, 0, 0, 90]})
    options = {"mu": 1, "level": 1, "target": "frequent", "min_count": 1}
    by_quantile = xrm.mine("episodes", frame, column="cpu", states=3, **options)
    assert found(by_quantile) == {"cpu ≤1.00002": 2, "cpu (1.00002,4]": 2, "cpu >4": 2}
    assert ("cuts", "cpu=1.00002,4") in by_quantile.provenance[0].parameters
    assert "cpu (1.00001,1.00002]" in found(xrm.mine("episodes", frame, column="cpu", states=6, **options))
    by_width = xrm.mine("episodes", frame, column="mem", states=3, binning="width", **options)
    assert found(by_width) == {"mem ≤30": 5, "mem >60": 1}
    assert found(xrm.mine("episodes", frame, column="CPU", cuts="cpu=5", **options)) == {"cpu ≤5": 5, "cpu >5": 1}


@pytest.fixture(scope="module")
def clean_trace():
    return pl.read_csv(SERVER, try_parse_dates=True).with_columns(pl.col("cpu") / 8)


@pytest.fixture(scope="module")
def clean_episodes(clean_trace):
    return found(xrm.mine("episodes", clean_trace, rules=False))


@pytest.mark.parametrize(
    "spelling",
    [
        "%d/%m/%Y %H:%M",
        "%m/%d/%Y %I:%M %p",
        "%d.%m.%y %H:%M:%S",
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y-%m-%dT%H:%M:%S.000+02:00",
        "%a %b %d %H:%M:%S %Y",
        "%Y%m%d%H%M",
        "%Y-%m-%d %H:%M:%S CET",
        "%Y-%m-%d %H:%M:%S,120",
        "%a %b %d %H:%M:%S MSK %Y",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%d/%b/%Y:%H:%M:%S +0000",
        "%b %d, %Y @ %H:%M:%S.000",
        "%b %e %H:%M:%S",
        "%H:%M",
        "%s",
    ],
)
def test_dates_as_people_spell_them(file, spelling, clean_trace, clean_episodes):
    saved = clean_trace.select(pl.col("time").dt.strftime(spelling).alias("Sampled"), "cpu", "disk", "net")
    saved = saved.reverse() if "/" in spelling else saved
    text = "Export of web-1\n\n" + saved.write_csv(separator=";", decimal_comma=True)
    assert found(xrm.mine("episodes", file(text, "trace.csv"), rules=False, decimal=",")) == clean_episodes


@pytest.mark.parametrize(
    ("text", "episodes"),
    [("cpu,mem\n" + "5,1\n" * 30, 3), ("cpu\n5\n", 1), ("time,cpu\n", 0), ("cpu,mem\n1,NA\nNA,2\n", 0), ("", 0)],
)
def test_constant_short_and_empty_traces(file, text, episodes):
    trace = file(text, "trace.csv")
    document = xrm.mine("episodes", trace)
    assert len(found(document)) == episodes
    assert xrm.verify(document, trace) == []
    if episodes:
        assert xrm.apply(document, trace)["next"][0] == "≤5"


def test_columns_as_people_export_them(file, caplog):
    clean = pl.read_csv(SERVER)
    expected = found(xrm.mine("episodes", clean, rules=False))
    date, clock = (clean["time"].str.split(" ").list.get(n) for n in (0, 1))
    saved = clean.drop("time").with_columns(
        pl.format("{}%", "cpu"), Date=date, Time=clock, host=pl.lit("web"), gpu=pl.lit("NA")
    )
    saved = saved.with_row_index("", 0)
    model = xrm.mine("episodes", file(saved.write_csv(), "trace.csv"))
    assert found(model) == expected
    assert "'gpu' has no number" in caplog.text
    assert (
        xrm.apply(
            model, saved.drop("host", "").with_columns(net=pl.when(pl.int_range(pl.len()) < 1199).then("net"))
        ).height
        == 3
    )
    assert "1 row with a missing value left out, the last row among them; most lack 'net'" in caplog.text
    assert found(mine(["lo", "NA", "lo"], min_count=1, mu=1, min_gap=1)) == {"alo": 2}


@pytest.mark.parametrize(
    ("times", "latest"),
    [
        (["03/04/2026 09:00", "03/04/2026 09:05", "04/01/2026 09:00", "04/01/2026 09:05"], 3),
        (["04/03/2026 09:00", "04/03/2026 09:05", "01/04/2026 09:00", "01/04/2026 09:05"], 3),
        (["00:05", "00:00", "23:55", "23:50"], 0),
        (["Dec 31 23:50:00", "Dec 31 23:55:00", "Jan  1 00:00:00", "Jan  1 00:05:00"], 3),
        (["2026-10-25 02:50 CEST", "2026-10-25 02:55 CEST", "2026-10-25 02:00 CET", "2026-10-25 02:05 CET"], 3),
        (["1", "2", "3", "2"], 2),
    ],
)
def test_the_forecast_follows_the_latest_sample(times, latest):
    trace = pl.DataFrame({"time": times, "cpu": [1, 2, 1, 2]})
    for data in trace, trace.to_pandas().set_index("time"), trace.to_pandas().set_index("time")["cpu"]:
        assert xrm.apply(xrm.mine("episodes", data), data)["after"].to_list() == [times[latest]]


def test_an_index_is_no_resource():
    frame = pl.DataFrame({"cpu": ["05%", "90%"] * 5}).to_pandas()
    for data in frame.rename_axis("sample"), frame.set_axis(list("abcdefghij")):
        assert found(xrm.mine("episodes", data)) == found(xrm.mine("episodes", pl.DataFrame({"cpu": [5, 90] * 5})))


def test_a_column_that_is_mostly_at_its_maximum_has_two_states():
    frame = pl.DataFrame({"bytes_total": [2**n for n in range(30)], "up": [int(n % 10 > 0) for n in range(30)]})
    states = found(xrm.mine("episodes", frame, states=2, target="frequent", level=1, mu=1, min_gap=1))
    assert (states["up ≤0"], states["up >0"]) == (3, 27)
    assert states["bytes_total ≤16384"] == 15  # it rises, but it is no clock


def test_a_state_has_the_values_that_its_name_says():
    frame = pl.DataFrame({"mem": [16382, 16390], "load": [1 / 3, 2 / 3]})
    names = set(found(xrm.mine("episodes", frame, cuts="mem=16384", states=2, target="frequent", level=1)))
    assert {"mem ≤16384", "load ≤0.33334"} <= names


def test_without_a_frequent_episode_there_is_still_a_forecast():
    document = mine("010101", min_count=9)
    assert found(document) == {}
    assert xrm.apply(document, frame_of("110")).select("next", "because").rows() == [("1", "now a=0")]


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("a\n1\n", ["--epsilon", 2], "μ ≥ 2ε + 1"),
        ("a\n1\n", ["--min-gap", 4], "ε < min-gap ≤ max-gap"),
        ("a\n1\n", ["--level", 65], "at most 64"),
        ("a\n1\n", ["--cuts", "a=x"], "as cpu=20,80"),
        ("a,b\n1,2\n3,busy\n", [], "line 3: 'busy' in 'b' is not a number"),
        ("time,a\n1,2\n2,2\n1,3\n", [], "line 4: the time '1' is there twice"),
        ("time,a\n2024-01-01,2\n2024-13-41,2\n", [], "line 3: the time '2024-13-41'"),
        ("a\n" + "\n".join(map(str, range(200))), ["--discrete"], "200 states"),
        ("a,b\n" + "".join(f"{n % 5},{n % 7}\n" for n in range(99)), ["--max-results", 20], "lower --level"),
    ],
)
def test_refusals_state_the_cause(cli, file, text, flags, message):
    ran = cli("mine", "episodes", file(text, "trace.csv"), *flags)
    assert ran.status == 2
    assert message in ran.err


@pytest.mark.parametrize("options", [{}, {"epsilon": 1, "min_gap": 3, "max_gap": 5}, EVERY_SLOT])
def test_counting_a_stretch_at_a_time_changes_no_rule(options, monkeypatch):
    whole = xrm.mine("episodes", SERVER, states=3, **options)
    monkeypatch.setattr("xrm_miners.episodes.activity.STRETCH", 1)
    assert xrm.mine("episodes", SERVER, states=3, **options) == whole
    assert whole.rule_table.height > 100
