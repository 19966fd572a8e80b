"""Scoring forecasts against what came true, beside two baselines."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

import xrm
from xrm.plugin import Floats, Ints, counted

from .outlook import Forecaster, shares, winning_symbols
from .traces import Int32s, Trace

_OURS = "episodes"
_CALIBRATION_BINS = 10
_LEAST_CHANCE = 1e-6  # a forecast that ruled out what came true would otherwise make the mean loss infinite
_MARKOV_PRIOR = 0.5  # added to each of the chain's counts, so that a move that was never seen is still possible


class _Guess(NamedTuple):
    """One predictor's forecasts for the scored slots."""

    symbols: Int32s
    chances: Floats | None


class Backtest:
    """Scores the forecasts for the slots of a trace from `first` on."""

    def __init__(self, forecaster: Forecaster, trace: Trace, first: int) -> None:
        self._forecaster = forecaster
        self._trace = trace
        self._first = first

    def scores(self, ahead: int, *, with_probabilities: bool) -> pl.DataFrame:
        """Give a row of scores for our forecasts, and one for each baseline."""
        slots = self._scored_slots(ahead)
        actual = self._trace.symbols[slots]
        is_change = actual != self._trace.symbols[slots - ahead]
        rows = []
        for predictor, guess in self._guesses(slots - ahead, ahead):
            is_right = guess.symbols == actual
            row = {
                "steps": is_right.size,
                "accuracy": is_right.mean(),
                "changes": is_change.sum(),
                "accuracy-on-changes": is_right[is_change].mean() if is_change.any() else None,
            }
            if with_probabilities:
                row |= self._probability_scores(guess, actual)
            rows.append(row | {"predictor": predictor})
        return pl.DataFrame(rows)

    def calibration(self, ahead: int) -> pl.DataFrame:
        """Group the probabilities of all states into tenths, and give for each tenth the share that came true."""
        slots = self._scored_slots(ahead)
        chances = self._forecaster.outlook(slots - ahead, ahead).chances
        came_true = _as_certainties(self._trace.symbols[slots], chances)
        tenths = _by_tenth(chances.ravel(), came_true.ravel())
        edges = {"from": pl.col("tenth") / _CALIBRATION_BINS, "to": (pl.col("tenth") + 1) / _CALIBRATION_BINS}
        return tenths.with_columns(**edges).select("from", "to", "forecasts", "probability", "came-true")

    def _scored_slots(self, ahead: int) -> Ints:
        slots = self._trace.reachable(ahead, self._first)
        if not len(slots):
            follows = "follows another" if ahead == 1 else f"comes {counted(ahead, 'slot')} after another"
            raise xrm.InputError(f"no slot to be scored {follows}: the trace is too short, or has too many breaks")
        return slots

    def _guesses(self, origins: Ints, ahead: int) -> Iterator[tuple[str, _Guess]]:
        outlook = self._forecaster.outlook(origins, ahead)
        yield _OURS, _Guess(outlook.symbols, outlook.chances)
        yield "persistence", _Guess(self._trace.symbols[origins], None)
        if self._first > 0:
            yield "markov", self._markov(origins, ahead)

    def _markov(self, origins: Ints, ahead: int) -> _Guess:
        """Predict what most often followed the same joint state of all resources, in the slots that are not scored."""
        trace = self._trace
        joint_states = pl.DataFrame(trace.symbols).select(pl.struct(pl.all()).rank("dense")).to_series().to_numpy()
        training = trace.head(self._first).reachable(ahead, 0)
        counts = np.zeros((joint_states.max() + 1, len(trace.pairs)))
        np.add.at(counts, (joint_states[training - ahead, None], trace.symbols[training]), 1)
        seen = counts[joint_states[origins]]
        return _Guess(winning_symbols(seen, trace, origins), shares(seen + _MARKOV_PRIOR, trace))

    def _probability_scores(self, guess: _Guess, actual: Int32s) -> dict[str, float | None]:
        if guess.chances is None:
            return dict.fromkeys(["log-loss", "brier", "calibration-error"])
        # Where no rule spoke, the forecast gave no probabilities, and is scored as a certain forecast.
        chances = np.where(np.isnan(guess.chances), _as_certainties(guess.symbols, guess.chances), guess.chances)
        of_actual = np.take_along_axis(chances, actual, axis=1)
        of_forecast = np.take_along_axis(chances, guess.symbols, axis=1)
        tenths = _by_tenth(of_forecast.ravel(), (guess.symbols == actual).ravel().astype(np.float64))
        errors = (tenths["probability"] - tenths["came-true"]).abs().to_numpy()
        return {
            "log-loss": -np.log(np.maximum(of_actual, _LEAST_CHANCE)).mean(),
            "brier": np.square(chances - _as_certainties(actual, chances)).sum() / actual.size,
            "calibration-error": float(np.average(errors, weights=tenths["forecasts"].to_numpy())),
        }


def _as_certainties(symbols: Int32s, like: Floats) -> Floats:
    """Give by row and symbol 1 for these symbols, and 0 for the others."""
    certainties = np.zeros_like(like)
    np.put_along_axis(certainties, symbols, 1, axis=1)
    return certainties


def _by_tenth(chances: Floats, came_true: Floats) -> pl.DataFrame:
    """Group probabilities into tenths. Give each tenth's size, its mean probability and the share that came true."""
    forecasts = pl.DataFrame({"probability": chances, "came-true": came_true}).drop_nans()
    tenth = (pl.col("probability") * _CALIBRATION_BINS).floor().clip(upper_bound=_CALIBRATION_BINS - 1)
    tenths = forecasts.group_by(tenth=tenth).agg(pl.col("probability", "came-true").mean(), forecasts=pl.len())
    return tenths.sort("tenth")
