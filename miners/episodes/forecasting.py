"""Putting a stored document to work on a trace: the forecasts as a table, or their scores."""

import logging
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl

import xrm
from xrm.plugin import Ints, call, counted, nested, option, slots_ahead

from .backtests import Backtest
from .clues import recorded_percentiles
from .landmarks import shift_of_mined
from .models import Models
from .options import DEFAULT_CHANGE_WEIGHT, ClockOptions, ForecastOptions, OutlookOptions, TimingOptions
from .outlook import Forecaster, Outlook, predicted_states
from .samples import training_slots
from .traces import NOTHING, read_trace

log = logging.getLogger("xrm")

DEFAULT_HOLDOUT = 0.2


def forecast(document: xrm.Document, data: object, options: ForecastOptions) -> pl.DataFrame:
    """Read a trace as the document's trace was read, and give the predictions or their scores."""
    job = _Job(document, data, options)
    if options.is_scoring:
        first_scored = training_slots(len(job.trace), options.holdout or DEFAULT_HOLDOUT)
        if job.mined_slots() > first_scored:
            fix = f"mine with {option('holdout', f'{DEFAULT_HOLDOUT:.0%}')}"
            raise xrm.InputError(f"the rules were mined from slots that would be scored; {fix}")
        return job.scores(max(first_scored, 1), with_probabilities=options.probabilities)
    if options.reasons:
        return job.reasons()
    return job.forecasts(after_every_slot=options.steps, of_every_state=options.probabilities)


def score(document: xrm.Document, data: object, options: OutlookOptions) -> pl.DataFrame:
    """Score the forecasts for all the slots of a trace but those that were mined."""
    job = _Job(document, data, options)
    mined_slots = job.mined_slots()
    if mined_slots == len(job.trace):
        fix = f"give a later trace, or mine with {option('holdout', f'{DEFAULT_HOLDOUT:.0%}')}"
        raise xrm.InputError(f"the rules were mined from all these slots; {fix}")
    if mined_slots:
        log.info(f"The scores leave out the first {counted(mined_slots, 'slot')}, up to the last that was mined")
    return job.scores(mined_slots, with_probabilities=True)


class _Job:
    """One document and one trace, with the forecaster that suits the document."""

    def __init__(self, document: xrm.Document, data: object, options: OutlookOptions) -> None:
        self._options = options
        # The step that mined is told by what it recorded, since any tool may have renamed the algorithm.
        self._recorded = next(step.parameters for step in document.provenance if "mu" in dict(step.parameters))
        clock = ClockOptions.from_parameters(options.parameters())
        timing = replace(TimingOptions.from_parameters(self._recorded), **vars(clock), ignore=())
        if not timing.timed:
            timing = replace(timing, time=())  # the resources are named, so the trace need not have the mined times
        self._document = xrm.in_form(document, "short")
        # A rule may predict a state that the new trace has not reached yet.
        self.trace = read_trace(data, timing, predicted_states(self._document))
        if not len(self.trace):
            raise xrm.InputError("the trace has no complete sample")

        self._forecaster = self._suitable_forecaster(timing)
        self._aheads = range(1, (options.ahead or 1) + 1)
        if self._aheads[-1] > self._forecaster.most_ahead:
            fix = f"mine with {option('forecast', True)} and {option('ahead', options.ahead)}"
            raise xrm.InputError(f"the rules look only {counted(self._forecaster.most_ahead, 'slot')} ahead; {fix}")

    def _suitable_forecaster(self, timing: TimingOptions) -> Forecaster:
        document = self._document
        change_weight = self._options.change_weight
        if document.weighted_models:
            change_weight = DEFAULT_CHANGE_WEIGHT if change_weight is None else change_weight
            return Models(document, self.trace, recorded_percentiles(self._recorded), change_weight)
        if any(slots_ahead(document, referential) for referential in document.referentials):
            raise xrm.InputError(f"the rules have lost their weights: {call('filter')} keeps only whole models")
        if not any(referential.view == "slots" for referential in document.referentials):
            raise xrm.InputError("the document has no prediction rules; they were not mined, or were filtered out")
        if change_weight is not None:
            raise _needs_weights("change_weight")
        from .voting import Voters

        return Voters(document, self.trace, timing)

    def mined_slots(self) -> int:
        """Count the trace's slots up to the last one that was mined. A trace without mined slots gives 0."""
        recorded = dict(self._recorded)
        digest = recorded.get("slots", "")
        count = digest.partition(":")[0]
        if not count.isdecimal():
            return 0
        if self.trace.head(int(count)).digest == digest:
            return int(count)
        shift = shift_of_mined(self.trace, recorded.get("landmarks", ""))
        return 0 if shift is None else min(shift + int(count), len(self.trace))

    def scores(self, first: int, *, with_probabilities: bool) -> pl.DataFrame:
        """Score the forecasts for the slots from `first` on."""
        backtest = Backtest(self._forecaster, self.trace, first)
        if self._options.calibration:
            return self._for_each_ahead(backtest.calibration)
        return self._for_each_ahead(lambda ahead: backtest.scores(ahead, with_probabilities=with_probabilities))

    def _for_each_ahead(self, table_of: Callable[[int], pl.DataFrame]) -> pl.DataFrame:
        """Stack the tables for each number of slots ahead. The number has a column only if it was asked for."""
        if self._options.ahead is None:
            return table_of(1)
        tables = [table_of(ahead).select(pl.lit(ahead, pl.Int64).alias("ahead"), pl.all()) for ahead in self._aheads]
        return pl.concat(tables, how="vertical_relaxed")

    def forecasts(self, *, after_every_slot: bool, of_every_state: bool) -> pl.DataFrame:
        """Give the forecasts after the last slot, or after every slot that no break follows."""
        last = len(self.trace) - 1
        origins = np.array([last])
        if after_every_slot:
            origins = np.append(np.flatnonzero(self.trace.follows[1:]), last)
        lay_out = self._every_state if of_every_state else self._forecast_states
        table = self._for_each_ahead(lambda ahead: lay_out(origins, self._forecaster.outlook(origins, ahead)))
        if len(self._aheads) > 1:
            table = table.sort("origin", maintain_order=True)
        return table.select(self.trace.times.gather(table["origin"]).alias("after"), pl.exclude("origin"))

    def _forecast_states(self, origins: Ints, outlook: Outlook) -> pl.DataFrame:
        """Give a row for each origin and resource."""
        rules = outlook.rules.reshape(-1, outlook.rules.shape[2])
        strongest = pl.Series(rules[:, 0]).replace(NOTHING, None)
        chances = pl.Series(np.take_along_axis(outlook.chances, outlook.symbols, axis=1).ravel(), nan_to_null=True)
        if chances.null_count() > len(chances) / 2:
            cause = "the trace's states may not be those that were mined, or their rules were filtered out"
            log.warning(f"No rule is behind most of these, so they repeat the last state: {cause}")

        present = self._named(self.trace.symbols[origins].ravel())
        columns = {
            "origin": np.repeat(origins, len(self.trace.resources)),
            "resource": present["resource"],
            "state": present["state"],
            "next": self._named(outlook.symbols.ravel())["state"],
            "votes": chances,
            "rule": strongest + 1,
            "because": self._antecedents_in_words(strongest),
        }
        if isinstance(self._forecaster, Models):
            is_rule = rules != NOTHING
            ids = self._document.rule_table["id"].gather(rules[is_rule])
            columns["rules"] = nested(ids, is_rule.sum(axis=1))
        return pl.DataFrame(columns)

    def _every_state(self, origins: Ints, outlook: Outlook) -> pl.DataFrame:
        """Give a row for each origin, resource and state that could come."""
        trace = self.trace
        coming = self._named(np.tile(np.arange(len(trace.pairs)), len(origins)))
        columns = {
            "origin": np.repeat(origins, len(trace.pairs)),
            "resource": coming["resource"],
            "state": self._named(trace.symbols[origins][:, trace.resource_of].ravel())["state"],
            "next": coming["state"],
            "probability": pl.Series(outlook.chances.ravel(), nan_to_null=True),
        }
        return pl.DataFrame(columns)

    def reasons(self) -> pl.DataFrame:
        """List every weight that went into the forecasts after the last slot."""
        models = self._forecaster
        if not isinstance(models, Models):
            raise _needs_weights("reasons")
        reasons = self._for_each_ahead(lambda ahead: models.reasons(len(self.trace) - 1, ahead))
        outcomes = self._named(reasons["symbol"].to_numpy()).rename({"state": "next"})
        rules = reasons["rule"].replace(NOTHING, None)
        because = self._antecedents_in_words(rules).fill_null("the intercept")
        ahead = pl.exclude("symbol", "weight", "rule")
        return reasons.select(ahead, *outcomes, "weight", rule=rules + 1, because=because)

    def _named(self, symbols: np.ndarray) -> pl.DataFrame:
        """Give each symbol's resource and state."""
        return pl.DataFrame(self.trace.pairs, {"resource": pl.String, "state": pl.String}, orient="row")[symbols]

    def _antecedents_in_words(self, rules: pl.Series) -> pl.Series:
        used = rules.drop_nulls().unique()
        only_used = replace(self._document, rule_table=self._document.rule_table[used])
        words = only_used.rules["antecedent"].list.join(", ")
        return rules.replace_strict(used, words, default=None, return_dtype=pl.String)


def _needs_weights(name: str) -> xrm.InputError:
    fix = f"mine with {option('forecast', True)}"
    return xrm.InputError(f"{option(name)} is for rules with weights, and these rules vote; {fix}")
