"""Predicting states from a stored document: the active rules vote."""

import logging
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

import xrm
from xrm.plugin import Floats, option, starts_of

from .activity import Chains, Votes, antecedent_key, poll
from .groups import NOTHING, GroupFinder
from .options import ClockOptions, ForecastOptions, TimingOptions
from .predictions import predicted_states, read_predictions
from .samples import training_slots
from .traces import Int32s, Trace, read_trace

log = logging.getLogger("xrm")

DEFAULT_HOLDOUT = 0.2

# A rule's score is hits / (total + _PRIOR_SLOTS) ** _TOTAL_EXPONENT, which would be its confidence with 0 and 1.
_PRIOR_SLOTS = 10  # lowers the score of a rule that was active only a few times
_TOTAL_EXPONENT = 1.5  # lowers the score of a rule that is active nearly always, and so says little


class _Outcome(NamedTuple):
    """The result of a vote, by slot and resource."""

    symbols: Int32s
    shares: Floats
    """The winner's share of the resource's votes, or NaN where nothing voted."""


def forecast(document: xrm.Document, data: object, options: ForecastOptions) -> pl.DataFrame:
    """Read a trace as the document's trace was read, and give the predictions or their scores."""
    # The step that mined is told by what it recorded, since any tool may have renamed the algorithm.
    recorded = next(step.parameters for step in document.provenance if "mu" in dict(step.parameters))
    clock = ClockOptions.from_parameters(options.parameters())
    timing = replace(TimingOptions.from_parameters(recorded), **vars(clock), ignore=())
    document = xrm.in_form(document, "short")
    # A rule may predict a state that the new trace has not reached yet.
    trace = read_trace(data, timing, predicted_states(document))
    if not len(trace):
        raise xrm.InputError("the trace has no complete sample")
    forecaster = Forecaster(document, trace, timing)
    if not options.backtest:
        return forecaster.table(1 if options.steps else len(trace))

    first_scored = training_slots(len(trace), options.holdout or DEFAULT_HOLDOUT)
    mined_slots = max(referential.size or 0 for referential in document.referentials)
    if mined_slots > first_scored and ("slots", trace.head(mined_slots).digest) in recorded:
        fix = f"mine with {option('holdout', f'{DEFAULT_HOLDOUT:.0%}')}"
        raise xrm.InputError(f"the rules were mined from slots that would be scored; {fix}")
    return forecaster.backtest(max(first_scored, 1))


class Forecaster:
    """Lets the rules of a short-form document vote on the states of one trace."""

    def __init__(self, document: xrm.Document, trace: Trace, timing: TimingOptions) -> None:
        if not any(referential.view == "slots" for referential in document.referentials):
            raise xrm.InputError("the document has no prediction rules; they were not mined, or were filtered out")
        self._document = document
        self._trace = trace

        predictions = read_predictions(document, trace)
        usable = np.flatnonzero(predictions.is_usable)
        episodes, episode_of_rule = np.unique(predictions.episodes[usable], axis=0, return_inverse=True)
        keys = antecedent_key(episode_of_rule, predictions.before[usable], len(trace.pairs))
        rules_per_key = np.bincount(keys, minlength=len(episodes) * (len(trace.pairs) + 1))
        self._rule_of_vote = usable[np.argsort(keys, kind="stable")]
        self._votes = Votes(starts_of(rules_per_key), predictions.after[self._rule_of_vote], self._scores())

        groups = GroupFinder(trace, timing).locate(predictions.members)
        self._chains = Chains(np.ascontiguousarray(episodes), groups, *timing.gaps)

    def _scores(self) -> Floats:
        document = self._document
        hits = document.rule_table["count"].gather(self._rule_of_vote)
        totals = document.query_table["count"].gather(document.antecedents[self._rule_of_vote])
        scores = hits / (totals + _PRIOR_SLOTS) ** _TOTAL_EXPONENT
        if scores.has_nulls():
            raise xrm.InputError("to vote, every rule and its antecedent need their counts")
        return scores.to_numpy(writable=True)

    def _predict(self, first: int) -> tuple[_Outcome, Int32s]:
        """Predict each slot from `first` to the one past the end. Give each winner's best vote too, or NOTHING."""
        sums, best_votes = poll(self._chains, self._trace, self._votes, first)
        outcome = _winners(sums, self._trace, first)
        return outcome, np.take_along_axis(best_votes, outcome.symbols, axis=1)

    def table(self, first: int) -> pl.DataFrame:
        """Give a row for each resource in each slot from `first` to the one past the end, but not after a break."""
        trace = self._trace
        outcome, votes = self._predict(first)
        rule_of_vote = np.append(self._rule_of_vote, NOTHING)  # the vote NOTHING picks the last entry
        rules = pl.Series(rule_of_vote[votes.ravel()]).replace(NOTHING, None)
        if rules.null_count() > len(rules) / 2:
            cause = "the trace's states may not be those that were mined"
            log.warning(f"No rule is behind most of these, so they repeat the last state: {cause}")

        slots, resources = outcome.symbols.shape
        state_names = pl.Series([state for _, state in trace.pairs])
        columns = {
            "after": trace.times.gather(np.repeat(np.arange(first - 1, len(trace)), resources)),
            "resource": pl.Series(trace.resources).gather(np.tile(np.arange(resources), slots)),
            "state": state_names.gather(trace.symbols[first - 1 :].ravel()),
            "next": state_names.gather(outcome.symbols.ravel()),
            "votes": pl.Series(outcome.shares.ravel(), nan_to_null=True),
            "rule": rules + 1,
            "because": self._antecedents_in_words(rules),
        }
        is_continued = np.append(trace.follows[first:], True)
        return pl.DataFrame(columns).filter(np.repeat(is_continued, resources))

    def _antecedents_in_words(self, rules: pl.Series) -> pl.Series:
        used = rules.drop_nulls().unique()
        only_used = replace(self._document, rule_table=self._document.rule_table[used])
        words = only_used.rules["antecedent"].list.join(", ")
        return rules.replace_strict(used, words, default=None, return_dtype=pl.String)

    def backtest(self, first: int) -> pl.DataFrame:
        """Score the predictions of the slots from `first` on, beside the predictions of two baselines."""
        trace = self._trace
        is_scored = trace.follows[first:]
        if not is_scored.any():
            raise xrm.InputError("no slot to be scored follows another: the trace is too short, or has too many breaks")
        outcome, _ = self._predict(first)
        predictions = {
            "episodes": outcome.symbols,
            "persistence": trace.symbols[first - 1 :],
            "markov": _markov(trace, first),
        }
        actual = trace.symbols[first:][is_scored]
        # The last prediction is about the slot past the end.
        is_right = {name: symbols[:-1][is_scored] == actual for name, symbols in predictions.items()}
        is_change = ~is_right["persistence"]
        columns = {
            "steps": is_change.size,
            "accuracy": [hits.mean() for hits in is_right.values()],
            "changes": is_change.sum(),
            "accuracy-on-changes": [hits[is_change].mean() if is_change.any() else None for hits in is_right.values()],
            "predictor": list(predictions),
        }
        return pl.DataFrame(columns)


def _winners(sums: Floats, trace: Trace, first: int) -> _Outcome:
    """Choose each resource's symbol of the highest sum. Ties go to the state before, and then to the lowest state."""
    symbols = trace.symbols[first - 1 :].copy()
    shares = np.empty(symbols.shape)
    slots = np.arange(len(sums))
    for resource, first_symbol in enumerate(trace.first_symbols):
        own_sums = sums[:, first_symbol : first_symbol + len(trace.names[resource])]
        highest = own_sums.max(axis=1)
        is_change = highest > sums[slots, symbols[:, resource]]
        symbols[is_change, resource] = first_symbol + own_sums.argmax(axis=1)[is_change]
        with np.errstate(invalid="ignore"):
            shares[:, resource] = highest / own_sums.sum(axis=1)
    return _Outcome(symbols, shares)


def _markov(trace: Trace, first: int) -> Int32s:
    """Predict what most often followed the same joint state of all resources, in the slots before `first`."""
    joint_states = pl.DataFrame(trace.symbols).select(pl.struct(pl.all()).rank("dense")).to_series().to_numpy()
    training = np.flatnonzero(trace.follows[:first])
    counts = np.zeros((joint_states.max() + 1, len(trace.pairs)))
    np.add.at(counts, (joint_states[training - 1, None], trace.symbols[training]), 1)
    return _winners(counts[joint_states[first - 1 :]], trace, first).symbols
