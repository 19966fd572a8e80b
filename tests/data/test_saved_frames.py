"""What was mined from a frame holds of the files that the frame is saved to, and the other way round."""

import csv
import datetime
from decimal import Decimal

import pandas as pd
import polars as pl
import pytest

import xrm
from xrm.data.tables.respelling import respelt

PAIRS = {
    "duration": pd.to_timedelta(["36h", "-90min"]),
    "days": pd.to_timedelta([1, 10], unit="D"),
    "decimal": [Decimal("1.50"), Decimal("0.10")],
    "instant": pd.to_datetime(["2020-01-01 00:00", "2020-07-01 09:30"]).tz_localize("Europe/Paris"),
}


def frame_of(values):
    """Forty rows, in which the value decides the outcome."""
    return pd.DataFrame({"value": pd.Series(values).repeat(20).array, "outcome": ["yes"] * 20 + ["no"] * 20})


def saved(frame, folder):
    path = folder / "cases.csv"
    frame.to_csv(path, index=False)
    return path


@pytest.mark.parametrize("values", PAIRS.values(), ids=PAIRS)
def test_a_classifier_of_a_frame_serves_the_frames_csv(values, tmp_path):
    frame = frame_of(values)
    path = saved(frame, tmp_path)
    document = xrm.mine("classifier", frame, class_="outcome", categorical="value")
    assert xrm.apply(document, path)["class"].to_list() == frame["outcome"].tolist()
    assert not xrm.verify(document, path)
    assert xrm.explain(document, 1, path).supporting.height == 20

    of_values = xrm.mine("classifier", frame, class_="value")
    assert xrm.evaluate(of_values, test=path, allow_training_data=True)["accuracy"][0] == 1


def test_a_classifier_of_a_csv_keeps_the_spelling_and_serves_the_frame(tmp_path):
    frame = frame_of(PAIRS["days"])
    document = xrm.mine("classifier", saved(frame, tmp_path), class_="outcome")
    assert "days" in document.rules["antecedent"][0][0]
    assert xrm.apply(document, frame)["class"].to_list() == frame["outcome"].tolist()


def test_versions_are_not_taken_for_decimals(tmp_path):
    document = xrm.mine("classifier", frame_of(["1.1", "1.2"]), class_="outcome", categorical="value")
    assert xrm.apply(document, saved(frame_of(["1.10", "1.20"]), tmp_path))["class"].n_unique() == 1


@pytest.mark.parametrize("kind", ["duration", "decimal"])
def test_items_steps_and_groups_of_a_frame_are_found_in_the_frames_csv(kind, tmp_path):
    frame = frame_of(PAIRS[kind]).assign(basket=[*range(20), *range(20)])
    document = xrm.mine("apriori", frame, id="basket", item="value", minsup=0.5)
    assert document.rules.height == 2
    path = saved(frame, tmp_path)
    assert not xrm.verify(document, path)
    assert not xrm.verify(xrm.mine("sequences", frame, id="basket", item="value", by_row=True, minsup=0.5), path)
    in_groups = xrm.mine("apriori", frame, id="basket", item="outcome", group_by="value", minsup=0.5)
    assert not xrm.verify(in_groups, path)


def test_every_programs_spelling_of_a_duration_is_found(tmp_path):
    seconds = (0, 0.25, 5400, -5400, 86400, 129600, -86400, 864001)
    durations = [datetime.timedelta(seconds=each) for each in seconds]
    ours = ["00:00", "00:00:00.25", "01:30", "-01:30", "24:00", "36:00", "-24:00", "240:00:01"]
    by_pandas = [row[0] for row in csv.reader(pd.Series(durations).to_csv(index=False, header=False).splitlines())]
    for theirs in by_pandas, map(str, durations), pl.Series(durations).dt.to_string():
        assert respelt(pl.Series(list(theirs)), pl.Series(ours)).to_list() == ours
    lookalikes = ["P", "P1", "5m", "1 daydream", "99999999999999999999 days"]
    assert respelt(pl.Series(lookalikes), pl.Series([*ours, "00:05"])).to_list() == lookalikes


def test_periods_in_parquet_are_named_as_the_cause(tmp_path):
    frame_of(pd.period_range("2020-01", periods=2, freq="M")).to_parquet(tmp_path / "cases.parquet")
    with pytest.raises(xrm.InputError, match=r"'value' holds pandas\.period; save the column as text"):
        xrm.mine("classifier", tmp_path / "cases.parquet", class_="outcome")
