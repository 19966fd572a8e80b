"""Forecasting by a stored document's weighted models."""

import logging
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

import xrm
from xrm.plugin import (
    Atom,
    Constant,
    Floats,
    Ints,
    Mask,
    Variable,
    WeightedModel,
    counted,
    quoted,
    slots_ahead,
)

from .clues import Clue, Condition, History, Percentiles, reach_of
from .outlook import Outlook, symbols_of, winners
from .traces import NOTHING, Int32s, Trace

log = logging.getLogger("xrm")

STRONGEST_RULES = 3
"""A forecast names this many rules."""

_SLOTS_AT_ONCE = 2**15  # a byte for each of these slots and each condition takes some 30 MB
_SLOTS_A_PRODUCT = 2**9  # so that the table of the rules that fire stays in the cache
_EXACT_DECIMALS = 9  # a sum of weights is rounded, so that the order of adding cannot decide a tie


class _Model(NamedTuple):
    """One resource's model, with the resource's states in the order of the trace."""

    intercepts: Floats
    """Minus infinity for a state that the model does not know."""
    conditions: list[Condition]
    antecedents: Ints
    """A row of positions in `conditions` for each antecedent, padded with NOTHING."""
    weights: Floats
    """By antecedent and state."""
    rules: Ints
    """By antecedent and state, the row in the rule table or NOTHING."""


class Models:
    """Applies the weighted models of a short-form document to one trace."""

    def __init__(self, document: xrm.Document, trace: Trace, percentiles: Percentiles, change_weight: float) -> None:
        self._document = document
        self._trace = trace
        self._percentiles = percentiles
        self._change_weight = change_weight
        self._stored: dict[tuple[int, int], WeightedModel] = {}
        self._query_rows = _rows_by_id(document.query_table)
        self._rule_rows = _rows_by_id(document.rule_table)
        for model in document.weighted_models:
            ahead = slots_ahead(document, document.referentials[document.referential_rows[model.referential]])
            resources = {trace.resource_of[self._symbol(self._query_rows[outcome])] for outcome in model.outcomes}
            if ahead is None or model.link != "softmax" or len(resources) != 1:
                raise _foreign(model)
            if self._stored.setdefault((ahead, resources.pop()), model) is not model:
                raise xrm.InputError(f"the model {quoted(model.id)} forecasts the same as another model")
        self.most_ahead = max(ahead for ahead, _ in self._stored)

    def outlook(self, origins: Ints, ahead: int) -> Outlook:
        """Forecast the slot that comes `ahead` slots after each of these slots."""
        trace = self._trace
        outlook = Outlook(
            symbols=trace.symbols[origins],
            chances=np.full((len(origins), len(trace.pairs)), np.nan),
            rules=np.full((len(origins), len(trace.resources), STRONGEST_RULES), NOTHING),
        )
        models = self._models(ahead)
        for rows, history, places in self._stretches(models, origins, ahead):
            for resource, model in models.items():
                own = symbols_of(trace, resource)
                holds = _conditions_that_hold(model, history, places)
                present = outlook.symbols[rows, resource] - own.start
                chances, states, rules = self._forecast(model, holds, present)
                outlook.chances[rows, own] = chances
                outlook.symbols[rows, resource] = own.start + states
                outlook.rules[rows, resource] = rules
        return outlook

    def reasons(self, origin: int, ahead: int) -> pl.DataFrame:
        """List the weights of the rules that fire after a slot, and the intercepts, whose rule is NOTHING."""
        models = self._models(ahead)
        _, history, places = next(self._stretches(models, np.array([origin]), ahead))
        parts = [pl.DataFrame(schema={"symbol": pl.Int64, "weight": pl.Float64, "rule": pl.Int64})]
        for resource, model in models.items():
            fires = _firing(model, _conditions_that_hold(model, history, places))
            rows, states = np.nonzero(fires & (model.rules != NOTHING))
            known_states = np.flatnonzero(np.isfinite(model.intercepts))
            columns = {
                "symbol": self._trace.first_symbols[resource] + np.append(known_states, states),
                "weight": np.append(model.intercepts[known_states], model.weights[rows, states]),
                "rule": np.append(np.full(len(known_states), NOTHING), model.rules[rows, states]),
            }
            parts.append(pl.DataFrame(columns))
        return pl.concat(parts).sort("symbol", "weight", "rule", descending=[False, True, False])

    def _forecast(self, model: _Model, holds: Mask, present: Int32s) -> tuple[Floats, Int32s, Ints]:
        """Give for each slot the probabilities of the states, the state that is forecast, and its strongest rules."""
        chances = np.empty((len(present), len(model.intercepts)))
        states = present.copy()
        rules = np.full((len(present), STRONGEST_RULES), NOTHING)
        for start in range(0, len(present), _SLOTS_A_PRODUCT):
            rows = slice(start, start + _SLOTS_A_PRODUCT)
            fires = _firing(model, holds[:, rows])
            scores = (model.weights.T @ fires).T.round(_EXACT_DECIMALS) + model.intercepts
            odds = np.exp(scores - scores.max(axis=1, keepdims=True))
            chances[rows] = odds / odds.sum(axis=1, keepdims=True)
            states[rows] = winners(chances[rows], present[rows], self._change_weight)
            rules[rows] = _strongest_rules(model, fires, states[rows])

        # The model says nothing about what follows a state that the model does not know, so that state is repeated.
        is_strange = np.isinf(model.intercepts[present])
        chances[is_strange] = np.nan
        states[is_strange] = present[is_strange]
        rules[is_strange] = NOTHING
        return chances, states, rules

    def _stretches(self, models: dict[int, _Model], origins: Ints, ahead: int) -> Iterator[tuple[slice, History, Ints]]:
        """Cut the origins into stretches. Give each stretch's rows, its history, and the places that are forecast."""
        reach = reach_of(condition.clue for model in models.values() for condition in model.conditions)
        known = int(self._trace.ticks[origins[-1]] - self._trace.ticks[0]) + ahead
        if ahead == 1 and known < reach and origins[-1] == len(self._trace) - 1:
            cause = f"The rules look back up to {counted(reach, 'slot')}, and the trace only {known:,}"
            log.warning(f"{cause}. Rules that need older samples do not fire, so a longer trace forecasts better")
        for start in range(0, len(origins), _SLOTS_AT_ONCE):
            rows = slice(start, start + _SLOTS_AT_ONCE)
            own = origins[rows]
            history = History(self._trace, self._percentiles, range(own[0], own[-1] + 1), reach)
            yield rows, history, history.places_of(own) + ahead

    def _models(self, ahead: int) -> dict[int, _Model]:
        """Read the models for so many slots ahead, by resource."""
        models = {}
        for resource, name in enumerate(self._trace.resources):
            if (ahead, resource) in self._stored:
                models[resource] = self._read(self._stored[ahead, resource], resource, ahead)
            else:
                log.warning(
                    f"No model forecasts {quoted(name)} {counted(ahead, 'slot')} ahead, so its state is repeated"
                )
        return models

    def _read(self, stored: WeightedModel, resource: int, ahead: int) -> _Model:
        document = self._document
        own = symbols_of(self._trace, resource)
        intercepts = np.full(own.stop - own.start, -np.inf)
        state_of_query = np.zeros(document.query_table.height, np.int64)
        for outcome, intercept in stored.intercepts:
            query = self._query_rows[outcome]
            state_of_query[query] = self._symbol(query) - own.start
            intercepts[state_of_query[query]] = intercept

        rule_rows = np.array([self._rule_rows[id] for id in stored.rules], np.int64)
        queries, rows = np.unique(document.antecedents[rule_rows], return_inverse=True)
        cells = rows, state_of_query[document.consequents[rule_rows]]
        weights = np.zeros((len(queries), len(intercepts)))
        np.add.at(weights, cells, [weight for _, weight in stored.weights])
        rules = np.full(weights.shape, NOTHING)
        rules[cells] = rule_rows

        if document.query_table["atoms"].gather(queries).has_nulls():
            raise _foreign(stored)
        atom_lists = document.query_atoms.gather(queries)
        atoms, positions = np.unique(atom_lists.cells, return_inverse=True)
        conditions = [_condition(document.atoms[atom].atom, stored, ahead) for atom in atoms.tolist()]
        lengths = atom_lists.lengths
        antecedents = np.full((len(queries), lengths.max(initial=1)), NOTHING)
        antecedents[np.arange(antecedents.shape[1]) < lengths[:, None]] = positions
        return _Model(intercepts, conditions, antecedents, weights, rules)

    def _symbol(self, query: int) -> int:
        """Give the symbol that an outcome stands for."""
        match self._document.formula_at(query):
            case Atom("state", (Constant(resource), Constant(state), Variable())):
                if (resource, state) in self._trace.pairs:
                    return self._trace.pairs.index((resource, state))
        id = self._document.query_table["id"][query]
        raise xrm.InputError(f"the outcome {quoted(id)} is not a state of one of the trace's resources")


def _rows_by_id(table: pl.DataFrame) -> dict[str, int]:
    return {id: row for row, id in enumerate(table["id"].to_list())}


def _foreign(model: WeightedModel) -> xrm.InputError:
    return xrm.InputError(f"the model {quoted(model.id)} is not a forecast as the episodes miner writes it")


def _condition(atom: object, model: WeightedModel, ahead: int) -> Condition:
    match atom:
        case Atom("above" | "atmost" as side, (Constant(resource), Constant(text), Constant() as bound, _)) if (
            bound.is_number
        ):
            clue = Clue.parse(resource, text)
            if clue.first < ahead:
                cause = f"looks {counted(ahead, 'slot')} ahead, where {quoted(text)} is not known yet"
                raise xrm.InputError(f"the model {quoted(model.id)} {cause}")
            return Condition(clue, side == "above", float(bound.value))
    raise _foreign(model)


def _conditions_that_hold(model: _Model, history: History, places: Ints) -> Mask:
    """Tell by condition and slot whether the condition holds. A last row, which NOTHING picks, always holds."""
    numbers = {clue: history.read(clue, places) for clue in {condition.clue for condition in model.conditions}}
    holds = np.ones((len(model.conditions) + 1, len(places)), np.bool_)
    for row, (clue, is_above, bound) in enumerate(model.conditions):
        holds[row] = numbers[clue] > bound if is_above else numbers[clue] <= bound
    return holds


def _firing(model: _Model, holds: Mask) -> Mask:
    """Tell by antecedent and slot whether all the antecedent's conditions hold."""
    fires: Mask = np.logical_and.reduce(holds[model.antecedents.T])
    return fires


def _strongest_rules(model: _Model, fires: Mask, states: Int32s) -> Ints:
    """Give for each slot the firing rules with the highest positive weights for the slot's state."""
    strongest = np.full((len(states), STRONGEST_RULES), NOTHING)
    for state in np.unique(states):
        slots = np.flatnonzero(states == state)
        weights = model.weights[:, state]
        in_favour = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights > 0)]
        if not len(in_favour):
            continue
        unnamed = fires[in_favour].T[slots]
        rows = np.arange(len(slots))
        for place in range(STRONGEST_RULES):
            first = unnamed.argmax(axis=1)
            strongest[slots, place] = np.where(unnamed[rows, first], model.rules[in_favour[first], state], NOTHING)
            unnamed[rows, first] = False
    return strongest
