"""The episodes plugin: closed episodes in a machine's samples, and rules that predict its next state.

Samples become a trace of states (traces.py), states become events, and events that start together are groups
(groups.py). An episode is a chain of groups (search.py, closing.py).

There are two kinds of forecast (forecasting.py, backtests.py). Rules may count what follows an episode (activity.py)
and vote (voting.py). Or the lags that matter are mined (lags.py) and give clues (clues.py), from which rules with
weights are grown (trees.py, learning.py), stored (model_writing.py) and applied (models.py).

A module that has kernels is imported only when needed, so that --help stays quick.
"""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

import xrm
from xrm.plugin import Applier, Miner, Scorer, Split, option

from .options import MAX_LEVEL, EpisodeOptions, ForecastOptions, OutlookOptions, TimingOptions
from .traces import read_training_trace

_SAMPLE_SLOTS = 60  # enough for an episode of each name to repeat
_SAMPLE_RUN = 4  # longer than the default event, so that runs are cut


class Forecast(ForecastOptions, Applier):
    """Predicts each resource's next state from a document's rules, or scores such predictions."""

    serves = "episodes"

    def apply(self, document: xrm.Document, data: object) -> pl.DataFrame:
        from .forecasting import forecast

        return forecast(document, data, self)


class ScoreForecasts(OutlookOptions, Scorer):
    """Scores a document's forecasts on the slots of a trace that were not mined."""

    serves = "episodes"

    def score(self, document: xrm.Document, split: Split) -> pl.DataFrame:
        from .forecasting import score

        if split.train is not None:
            raise xrm.InputError(f"forecasts are scored on one trace: give the whole trace as {option('test')}")
        return score(document, split.test, self)

    def unused_options(self) -> dict[str, str]:
        return super().unused_options() | {"holdout": "here, where all the slots that were not mined are scored"}


class Episodes(EpisodeOptions, Miner):
    """Recurring patterns in a machine's samples, and rules that forecast.

    DATA is a table with a row for each time slot, and a column for each resource, such as the CPU. A resource's values
    are cut into states. An event is a stretch of one state, a group is events that start together, and an episode is
    groups that follow each other.

    Without a threshold, an episode's frequency must reach 1% of the slots.

    Example:
        >>> miner = xrm_miners.Episodes(cuts={"cpu": 50, "disk": 50, "net": 100}, forecast=True)
        >>> doc = xrm.mine(miner, "examples/server.csv")
        >>> xrm.apply(doc, "examples/server.csv")["resource"].to_list()
        ['cpu', 'disk', 'net']
    """

    applier = Forecast
    scorer = ScoreForecasts
    reading = TimingOptions

    def mine(self, data: object) -> xrm.Document:
        from .mining import mine

        if self.settled_level > MAX_LEVEL:
            raise xrm.InputError(f"{option('level', self.settled_level)}: expected at most {MAX_LEVEL}")
        return mine(read_training_trace(data, self), self)

    @classmethod
    def facts(cls, data: object, parameters: Sequence[tuple[str, str]]) -> Mapping[str, pl.DataFrame]:
        from .document import facts, slot_numbers
        from .model_writing import model_facts

        timing = TimingOptions.from_parameters(parameters)
        trace = read_training_trace(data, timing)
        return facts(trace, timing) | model_facts(trace, slot_numbers(trace, timing), parameters)

    @classmethod
    def sample(cls, folder: Path, names: Sequence[str]) -> tuple[Path, Sequence[str]]:
        path = folder / "trace.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["cpu", "disk"])
            for slot in range(_SAMPLE_SLOTS if names else 0):
                cpu = names[slot % len(names)]
                disk = names[slot // _SAMPLE_RUN % 2]
                writer.writerow([f"at {cpu}", f"at {disk}"])
        return path, ["--discrete", "--min-count", "3", "--header"]
