"""Forecasts by weighted rules: against plain Python, against planted lags, and blind to the future."""

import math
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import xrm
from tests.oracles import forecasts as plain
from xrm_miners.episodes.clues import Clue, History, Measure, fitted_percentiles
from xrm_miners.episodes.options import TraceOptions
from xrm_miners.episodes.traces import read_trace

QUICK = {"forecast": True, "level": 1, "ahead": 1}
START = 1_700_000_000


def noisy_trace(slots, seed=0):
    """A job every 7 slots on the cpu, which the disk follows; with a short break and a long one."""
    random = np.random.default_rng(seed)
    ticks = np.arange(slots)
    ticks += 3 * (ticks >= slots // 3) + 500 * (ticks >= slots // 2)
    cpu = 40 * (ticks % 7 == 0) + random.integers(0, 30, slots)
    disk = np.roll(cpu, 2) / 3 + random.random(slots)
    return pl.DataFrame({"time": START + 300 * ticks, "cpu": cpu, "disk": disk})


@pytest.fixture(scope="module")
def trace():
    return noisy_trace(300)


@pytest.fixture(scope="module")
def model(trace):
    return xrm.mine("episodes", trace, forecast=True, states=3, holdout=0.2, ahead=2, level=1)


def by_tick(trace, document):
    """For each resource, the arguments of the oracle: samples, states and percentiles."""
    ticks = ((trace["time"] - START) // 300).to_list()
    parameters = document.provenance[0].parameters
    facts = {}
    for resource in "cpu", "disk":
        recorded = {
            name: [float(number) for number in value.partition("=")[2].split(",")]
            for name, value in parameters
            if value.startswith(f"{resource}=")
        }
        names = [atom.atom.terms[1].value for atom in document.atoms if is_state_of(atom.atom, resource)]
        states = [names[sum(cut < value for cut in recorded["cuts"])] for value in trace[resource]]
        samples = dict(zip(ticks, trace[resource], strict=True))
        facts[resource] = samples, dict(zip(ticks, states, strict=True)), recorded["percentiles"]
    return ticks, facts


def is_state_of(atom, resource):
    return atom.symbol == "state" and atom.terms[0].value == resource


def test_each_measure_is_as_the_manual_defines_it(trace):
    read = read_trace(trace, TraceOptions(cuts={"cpu": 35}))
    percentiles = fitted_percentiles(read)
    ticks = ((trace["time"] - START) // 300).to_list()
    samples = dict(zip(ticks, trace["cpu"], strict=True))
    states = {tick: ">35" if value > 35 else "≤35" for tick, value in samples.items()}
    texts = [
        "4 ago",
        "mean rank 7..21 by 7 ago",
        "% changed 1..5 ago",
        "% in >35 2..8 by 3 ago",
        "slots since >35 2 ago",
    ]
    clues = [Clue.parse("cpu", text) for text in texts]
    assert {clue.measure for clue in clues} == set(Measure)
    for slots in range(300), range(140, 170), range(260, 300):
        history = History(read, percentiles, slots, reach=21)
        for clue in clues:
            found = pl.Series(history.read(clue, history.places_of(np.array(slots))), nan_to_null=True)
            expected = [plain.clue(clue.text, ticks[slot], samples, states, percentiles["cpu"]) for slot in slots]
            assert found.to_list() == expected


@pytest.mark.parametrize("slots", [2, 103, 152, 300])
def test_a_forecast_is_the_softmax_of_the_documents_rules(model, trace, slots):
    ticks, facts = by_tick(trace.head(slots), model)

    def fires(query, now):
        for row in model.query_table["atoms"][int(query)]:
            atom = model.atoms[row].atom
            resource, text, bound = (term.value for term in atom.terms[:3])
            number = plain.clue(text, now, *facts[resource])
            if number is None or (number > float(bound)) != (atom.symbol == "above"):
                return False
        return True

    forecasts = xrm.apply(model, trace.head(slots), ahead=2)
    chances = xrm.apply(model, trace.head(slots), ahead=2, probabilities=True)
    reasons = xrm.apply(model, trace.head(slots), ahead=2, reasons=True)
    for forecast, stored in zip(forecasts.iter_rows(named=True), model.weighted_models, strict=True):
        outcomes = [model.query_table["id"].index_of(id) for id, _ in stored.intercepts]
        scores = [intercept for _, intercept in stored.intercepts]
        fired = {}
        for id, weight in stored.weights:
            rule = int(id.removeprefix("r"))
            if fires(model.antecedents[rule - 1], ticks[-1] + forecast["ahead"]):
                state = outcomes.index(model.consequents[rule - 1])
                scores[state] += weight
                fired[rule] = state, weight
        expected = np.exp(scores) / np.exp(scores).sum()

        own = {"resource": forecast["resource"], "ahead": forecast["ahead"]}
        names = chances.filter(**own)["next"].to_list()
        assert chances.filter(**own)["probability"].to_list() == pytest.approx(expected)
        worth = [
            chance * (1 if name == forecast["state"] else 1.15) for name, chance in zip(names, expected, strict=True)
        ]
        winner = int(np.argmax(worth))
        assert (forecast["next"], forecast["votes"]) == (names[winner], pytest.approx(expected[winner]))
        in_favour = sorted((weight for state, weight in fired.values() if state == winner and weight > 0), reverse=True)
        assert [fired[int(id[1:])] for id in forecast["rules"]] == [(winner, weight) for weight in in_favour[:3]]
        assert set(reasons.filter(**own)["rule"].drop_nulls()) == set(fired)
        sums = reasons.filter(**own).group_by("next", maintain_order=True).agg(pl.col("weight").sum())
        assert sums["weight"].to_list() == pytest.approx(scores)


def test_a_stored_model_verifies_and_applies(model, trace, tmp_path):
    model.write(tmp_path / "model.xrm")
    stored = xrm.read(tmp_path / "model.xrm")
    assert xrm.verify(stored, trace) == []
    assert_frame_equal(xrm.apply(stored, trace, steps=True), xrm.apply(model, trace, steps=True))


def test_sql_recounts_the_same(trace, monkeypatch):
    monkeypatch.setattr("xrm.evaluation.recounting._COUNTERS", ())
    document = xrm.mine("episodes", trace, states=2, max_rules=50, **QUICK)
    assert document.rule_table.height > 20
    assert xrm.verify(document, trace) == []


def test_verify_sees_other_values_in_the_same_states():
    trace = noisy_trace(200).select("cpu")
    document = xrm.mine("episodes", trace, cuts={"cpu": 50}, **QUICK)
    flattened = trace.select(pl.when(pl.col("cpu") > 50).then("cpu").otherwise(0))
    assert xrm.verify(document, flattened)[0].code == "wrong-count"


def test_the_holdout_changes_no_cut_point_lag_rule_or_weight(model, trace):
    other_end = noisy_trace(300, seed=1).with_columns(pl.col("cpu", "disk") * 5, pl.col("time") * 2).tail(60)
    other = xrm.mine(
        "episodes", trace.head(240).vstack(other_end), forecast=True, states=3, holdout=0.2, ahead=2, level=1
    )
    assert other.provenance[0].parameters == model.provenance[0].parameters
    assert replace(other, provenance=()) == replace(model, provenance=())


@pytest.mark.parametrize("slot", [1, 100, 151, 270])
def test_a_forecast_does_not_see_the_future(model, trace, slot):
    future = noisy_trace(300, seed=slot).with_columns(pl.col("cpu", "disk") * 2).slice(slot)
    known = trace["time"].head(slot).cast(pl.String).implode()
    for options in {"ahead": 2}, {"ahead": 2, "probabilities": True}:
        before, after = (
            xrm.apply(model, each, steps=True, **options).filter(pl.col("after").is_in(known))
            for each in (trace, trace.head(slot).vstack(future))
        )
        assert before.height or slot == 100
        assert_frame_equal(before, after, check_exact=True)
    latest = xrm.apply(model, trace.head(slot + 1), ahead=2)
    assert_frame_equal(latest, xrm.apply(model, trace, steps=True, ahead=2).filter(after=latest["after"][0]))


def test_a_trace_without_the_mined_times_can_be_forecast(model, trace):
    unbroken = trace.tail(100)
    expected = xrm.apply(model, unbroken).drop("after")
    assert_frame_equal(xrm.apply(model, unbroken.drop("time"), timed=False).drop("after"), expected)


def test_stretches_change_no_forecast(model, trace, monkeypatch):
    whole = xrm.apply(model, trace, steps=True)
    monkeypatch.setattr("xrm_miners.episodes.models._SLOTS_AT_ONCE", 70)
    assert_frame_equal(xrm.apply(model, trace, steps=True), whole)


def test_a_long_trace_is_counted_on_its_latest_slots(trace, monkeypatch):
    for module in "clues", "learning", "model_writing":
        monkeypatch.setattr(f"xrm_miners.episodes.{module}.LEARNT_SLOTS", 90)
    document = xrm.mine("episodes", trace, column="cpu", states=2, **QUICK)
    assert [referential.size for referential in document.referentials] == [300, 90]
    assert xrm.verify(document, trace) == []


def accuracy(trace, resource, **options):
    document = xrm.mine("episodes", trace, holdout=0.2, states=2, **QUICK, **options)
    forecasts = xrm.apply(document, trace, steps=True).filter(resource=resource).tail(len(trace) // 5)
    return (forecasts["next"] == forecasts["state"].shift(-1)).mean(), forecasts["because"]


def test_a_week_of_lags_is_mined_where_there_are_no_times():
    week = np.random.default_rng(0).random(2016)
    share, because = accuracy(pl.DataFrame({"cpu": np.tile(week, 3)}), "cpu")
    assert share > 0.99
    assert because.str.contains("cpu 2016 ago").all()


@pytest.mark.parametrize("spelt", [pl.col("time"), pl.col("time") * 1000, pl.from_epoch("time")])
def test_a_lag_keeps_its_length_across_a_break_and_ends_at_a_week(spelt):
    hours = np.delete(np.arange(900), range(700, 731))
    values = np.random.default_rng(0).random(169)
    trace = pl.DataFrame({"time": START + 3600 * hours, "week": values[hours % 168], "more": values[hours % 169]})
    trace = trace.with_columns(spelt)
    share, because = accuracy(trace, "week", column="week")
    assert share > 0.9
    assert because.str.contains("week 168 ago").mean() > 0.7
    assert accuracy(trace, "more", column="more")[0] < 0.99


def test_another_resources_lag_is_mined():
    net = np.random.default_rng(0).random(600)
    share, because = accuracy(pl.DataFrame({"net": net, "disk": np.roll(net, 37)}), "disk")
    assert share > 0.97
    assert because.str.contains("net 37 ago").all()


def test_scores_are_those_of_the_forecasts(model, trace):
    chances = xrm.apply(model, trace, steps=True, ahead=2, probabilities=True).filter(ahead=2)
    chances = chances.with_columns(actual=pl.col("state").shift(-2).over("resource", "next"))
    chances = chances.filter(pl.col("after").cast(pl.Int64) >= trace["time"][238]).drop_nulls()
    came_true = (chances["next"] == chances["actual"]).cast(pl.Float64)
    scores = xrm.apply(model, trace, backtest=True, probabilities=True, ahead=2)
    ours = scores.filter(ahead=2, predictor="episodes").row(0, named=True)
    assert ours["steps"] == 120
    assert ours["log-loss"] == pytest.approx(-(chances["probability"].log() * came_true).sum() / 120)
    assert ours["brier"] == pytest.approx(((chances["probability"] - came_true) ** 2).sum() / 120)
    assert_frame_equal(xrm.evaluate(model, test=trace), scores)

    tenths = xrm.apply(model, trace, calibration=True).filter(ahead=2)
    for low, high, count, _, share in tenths.drop("ahead").iter_rows():
        own = came_true.filter(chances["probability"].is_between(low, high, closed="left"))
        assert (count, share) == (len(own), pytest.approx(own.mean()))


def test_probabilities_are_near_the_true_ones():
    random = np.random.default_rng(0)
    flips = random.random(3000) < 0.2
    trace = pl.DataFrame({"mode": np.where(flips.cumsum() % 2, "busy", "idle")})
    document = xrm.mine("episodes", trace, discrete=True, holdout=0.3, **QUICK)
    scores = xrm.apply(document, trace, backtest=True, probabilities=True).row(0, named=True)
    entropy = -0.2 * math.log(0.2) - 0.8 * math.log(0.8)
    assert scores["log-loss"] == pytest.approx(entropy, abs=0.025)
    assert scores["calibration-error"] < 0.05
    assert xrm.apply(document, trace)["because"][0].startswith(("mode=", "not mode=", "mode slots"))


@pytest.mark.parametrize("discrete", [False, True])
def test_mined_slots_are_not_scored_in_an_export_that_overlaps(discrete):
    trace = pl.DataFrame({"cpu": np.random.default_rng(0).integers(0, 4, 500)})
    document = xrm.mine("episodes", trace[100:300], discrete=discrete, **QUICK)
    for first, last, scored in (0, 500, 200), (150, 420, 120), (265, 500, 200), (300, 500, 199):
        assert xrm.evaluate(document, test=trace[first:last])["steps"][0] == scored
    with pytest.raises(xrm.InputError, match="mined from all these slots"):
        xrm.evaluate(document, test=trace[120:250])
    with pytest.raises(xrm.InputError, match="mined from slots that would be scored"):
        xrm.apply(document, trace[150:310], backtest=True)


def test_without_a_weight_on_changes_the_likeliest_state_is_forecast(model, trace):
    likeliest = xrm.apply(model, trace, steps=True, probabilities=True)
    likeliest = likeliest.group_by("after", "ahead", "resource", maintain_order=True).agg(pl.col("probability").max())
    assert xrm.apply(model, trace, steps=True, change_weight=1)["votes"].to_list() == likeliest["probability"].to_list()


def test_a_state_that_was_never_mined_stays():
    steady = pl.DataFrame({"cores": [2] * 200})
    upgraded = pl.DataFrame({"cores": [2, 4]})
    for options, state in ({}, ">2"), ({"discrete": True}, "4"):
        assert xrm.apply(xrm.mine("episodes", steady, **QUICK, **options), upgraded)["next"].to_list() == [state]


@pytest.mark.parametrize("values", [[], [5], [5, 9], [5, 9, 5, 9, 1]])
def test_short_traces(values):
    trace = pl.DataFrame({"cpu": pl.Series(values, dtype=pl.Int64)})
    document = xrm.mine("episodes", trace, forecast=True)
    assert len(document.weighted_models) == (3 if values else 0)
    if values:
        assert xrm.apply(document, trace, ahead=3)["ahead"].to_list() == [1, 2, 3]


def test_more_states_than_one_vector_holds():
    trace = pl.DataFrame({"step": [f"s{slot % 19}" for slot in range(800)]})
    assert accuracy_of(xrm.mine("episodes", trace, discrete=True, holdout=0.2, **QUICK), trace) == 1


def accuracy_of(document, trace):
    return xrm.apply(document, trace, backtest=True)["accuracy"][0]


def test_the_episodes_are_those_without_the_forecast(trace):
    timing = {"mu": 1, "min_gap": 1, "max_gap": 1, "level": 2}
    expected = xrm.mine("episodes", trace, rules=False, **timing).queries.select("items", "count", "closed")
    document = xrm.mine("episodes", trace, forecast=True, ahead=1)
    assert_frame_equal(document.queries.head(len(expected)).select(expected.columns), expected)
    assert document.is_listed.sum() == len(expected)


def test_max_rules_stops_the_models_early(trace, caplog):
    assert 0 < xrm.mine("episodes", trace, max_rules=100, **QUICK).rule_table.height <= 100
    assert "stopped early" in caplog.text


def test_refusals_state_the_cause(model, trace):
    voting = xrm.mine("episodes", trace, level=1)
    peeking = [
        replace(each, atom=xrm.parse_formula('above("cpu", "1 ago", 5, t)')) if each.atom.symbol == "above" else each
        for each in model.atoms
    ]
    for document, options, message in [
        (model, {"ahead": 3}, "only 2 slots ahead; mine with forecast=True and ahead=3"),
        (model, {"reasons": True, "steps": True}, "steps"),
        (voting, {"ahead": 2}, "only 1 slot ahead"),
        (voting, {"reasons": True}, "these rules vote"),
        (replace(model, weighted_models=()), {}, "lost their weights"),
        (replace(model, atoms=peeking), {"ahead": 2}, "'1 ago' is not known yet"),
    ]:
        with pytest.raises(xrm.InputError, match=message):
            xrm.apply(document, trace, **options)
    with pytest.raises(xrm.InputError, match="without forecast=True"):
        xrm.mine("episodes", trace, ahead=2)
    with pytest.raises(xrm.InputError, match="mined from all these slots"):
        xrm.evaluate(voting, test=trace)
