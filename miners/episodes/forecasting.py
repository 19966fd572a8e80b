"""Predicting states from a stored document: the active rules vote."""

import logging
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

import xrm
from xrm.plugin import Atom, Constant, Variable, episode_groups, flattened

from .activity import Patterns, Votes, poll
from .groups import Joiner, Slots, events_of
from .traces import Trace, training_slots

if TYPE_CHECKING:
    from . import Timing


def _score(hits: pl.Series, total: pl.Series) -> pl.Series:
    """About the confidence, but less for a rule seen only a few times, or active nearly always."""
    return hits / (total + 10) ** 1.5


class Forecaster:
    def __init__(self, document: xrm.Document, trace: Trace, timing: "Timing") -> None:
        self._document, self._trace = xrm.in_form(document, "short"), trace
        if not any(each.view == "slots" for each in document.referentials):
            raise xrm.InputError("the document has no prediction rules; they were not mined, or were filtered out")
        members, paths, before, after = self._rules()
        usable = np.flatnonzero((before >= 0) & (after >= 0))
        episodes, episode = np.unique(paths[usable], axis=0, return_inverse=True)
        keys = episode * (len(trace.pairs) + 1) + before[usable]
        self._rows = usable[np.argsort(keys, kind="stable")]
        rules, queries = document.rule_table[self._rows], document.query_table
        scores = _score(rules["count"], queries["count"].gather(rules["antecedent"]))
        if scores.has_nulls():
            raise xrm.InputError("to vote, every rule and its antecedent need their counts")
        starts = np.append(0, np.cumsum(np.bincount(keys, minlength=len(episodes) * (len(trace.pairs) + 1))))
        self._votes = Votes(starts, after[self._rows], scores.to_numpy(writable=True))
        events = events_of(trace.symbols, trace.stops, timing.epsilon, timing.piece)
        groups = Joiner(events, trace.resource_of, timing.epsilon).given(members)
        self._patterns = Patterns(np.ascontiguousarray(episodes), groups, *timing.gaps)

    def _rules(self) -> tuple[list[list[int]], Slots, Slots, Slots]:
        """The groups' symbols; and for each rule its groups, and its symbols before and after.

        The symbol before is -1 if the rule needs a state that this trace lacks.
        """
        document, numbers = self._document, {pair: n for n, pair in enumerate(self._trace.pairs)}
        pairs = episode_groups(document)
        known = {view: n for n, view in enumerate(view for view in pairs if numbers.keys() >= set(pairs[view]))}
        # Where an atom goes in a query's row: the symbol before, the symbol after, nowhere, and then the groups.
        places, values = np.full(len(document.atoms), -1), np.full(len(document.atoms), -2)
        for row, declared in enumerate(document.atoms):
            match declared.atom:
                case Atom("was" | "state" as symbol, (Constant(resource), Constant(state), _)):
                    places[row], values[row] = symbol == "state", numbers.get((resource, state), -2)
                case Atom("gap", _):
                    places[row], values[row] = 2, 0
                case Atom(view, (Variable(lo), _)) if view in pairs and lo[1:].isdecimal():
                    places[row], values[row] = 2 + int(lo[1:3]), known.get(view, -2)
        atoms, lengths = flattened(document.query_table["atoms"])
        table = np.full((len(lengths), max(places.max(initial=0), 3) + 2), -1, np.int32)
        table[np.repeat(np.arange(len(lengths)), lengths), places[atoms.to_numpy()]] = values[atoms.to_numpy()]
        left, right = (table[document.rule_table[side].to_numpy()] for side in ("antecedent", "consequent"))
        if (left[:, 1] != -1).any() or (right[:, 1] == -1).any() or (left[:, -1] != -1).any():
            raise xrm.InputError("not every rule is a prediction as the episodes miner writes it")
        before = np.where((left == -2).any(axis=1), -1, np.where(left[:, 0] < 0, len(numbers), left[:, 0]))
        return [[numbers[pair] for pair in pairs[view]] for view in known], left[:, 3:-1], before, right[:, 1]

    def predict(self, first: int) -> tuple[Slots, Slots, NDArray[np.float64]]:
        """By slot, from `first` to the next one, and by resource: the symbol, its best vote or -1, and its share.

        Ties go to the state before, and then to the lowest.
        """
        sums, best = poll(self._patterns, self._trace, self._votes, first)
        symbols, shares = _winners(sums, self._trace, first)
        return symbols, np.take_along_axis(best, symbols, axis=1), shares

    def table(self, first: int) -> pl.DataFrame:
        trace, (symbols, votes, shares) = self._trace, self.predict(first)
        names, width = pl.Series([name for _, name in trace.pairs]), len(trace.resources)
        rows = pl.Series(np.append(self._rows, -1)[votes.ravel()]).replace(-1, None)
        used = rows.drop_nulls().unique()
        if 2 * rows.null_count() > len(rows):
            cause = "the trace's states may not be those that were mined"
            logging.getLogger("xrm").warning(f"No rule is behind most of these, so they repeat the last state: {cause}")
        reasons = (
            replace(self._document, rule_table=self._document.rule_table[used]).rules["antecedent"].list.join(", ")
        )
        frame = pl.DataFrame(
            {
                "after": trace.times.gather(np.repeat(np.arange(first - 1, len(trace)), width)),
                "resource": pl.Series(trace.resources).gather(np.tile(np.arange(width), len(symbols))),
                "state": names.gather(trace.symbols[first - 1 :].ravel()),
                "next": names.gather(symbols.ravel()),
                "votes": pl.Series(shares.ravel(), nan_to_null=True),
                "rule": rows + 1,
                "because": rows.replace_strict(used, reasons, default=None, return_dtype=pl.String),
            }
        )
        return frame.filter(np.repeat(np.append(trace.follows[first:], True), width))

    def backtest(self, holdout: float) -> pl.DataFrame:
        trace = self._trace
        first = max(training_slots(len(trace), holdout), 1)
        is_scored = trace.follows[first:]
        if not is_scored.any():
            raise xrm.InputError("no slot to be scored follows another: the trace is too short, or has too many breaks")
        before, actual = trace.symbols[first - 1 : -1][is_scored], trace.symbols[first:][is_scored]
        predictions = {"persistence": trace.symbols[first - 1 :], "markov": markov(trace, first)}
        hits = [each[:-1][is_scored] == actual for each in (self.predict(first)[0], *predictions.values())]
        changed = actual != before
        return pl.DataFrame(
            {
                "steps": changed.size,
                "accuracy": [each.mean() for each in hits],
                "changes": changed.sum(),
                "accuracy-on-changes": [each[changed].mean() if changed.any() else None for each in hits],
                "predictor": ["episodes", *predictions],
            }
        )


def _winners(sums: NDArray[np.float64], trace: Trace, first: int) -> tuple[Slots, NDArray[np.float64]]:
    symbols, rows = trace.symbols[first - 1 :].copy(), np.arange(len(sums))
    shares, low = np.empty(symbols.shape), 0
    for resource, names in enumerate(trace.names):
        own = sums[:, low : low + len(names)]
        is_beaten = own.max(axis=1) > sums[rows, symbols[:, resource]]
        symbols[is_beaten, resource] = low + own.argmax(axis=1)[is_beaten]
        with np.errstate(invalid="ignore"):
            shares[:, resource] = own.max(axis=1) / own.sum(axis=1)
        low += len(names)
    return symbols, shares


def markov(trace: Trace, first: int) -> Slots:
    """The baseline: what most often followed the same joint state, in the slots before `first`."""
    joint = pl.DataFrame(trace.symbols).select(pl.struct(pl.all()).rank("dense")).to_series().to_numpy()
    training = np.flatnonzero(trace.follows[:first])
    counts = np.zeros((joint.max() + 1, len(trace.pairs)))
    np.add.at(counts, (joint[training - 1, None], trace.symbols[training]), 1)
    return _winners(counts[joint[first - 1 :]], trace, first)[0]
