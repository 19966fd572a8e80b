"""Fitting a weighted model for each resource and each number of slots ahead."""

import logging
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np

from xrm.plugin import Floats, Ints, option, parallel_map, quantile_ends

from .clues import LEARNT_SLOTS, PERCENT, Clue, Condition, History, Measure, Percentiles, learnt_slots
from .lags import LagFinder, longest_lag
from .states import short_ends
from .traces import Int32s, Trace
from .trees import NO_SPLIT, NODES, ROOT, Bins, Forest, Pace, grow_forest

log = logging.getLogger("xrm")

# docs/episodes.md says how these settings were chosen.
_NEXT_SLOT_PACE = Pace(rounds=120, rate=13 / 120)
_LATER_SLOT_PACE = Pace(rounds=40, rate=0.2)  # less can be known of later slots, so fewer trees do
_CUTS = 32  # the most bins of a clue, beside the bins that the states' own cut points make
_HALF_LIFE = 0.6  # the share of the slots over which a slot's importance halves

_DECIMALS = 3  # rounding a weight so changes the odds by at most 0.05%
_RARE_SLOTS = 30  # a state with far more slots than this is left to the trees, which weigh staying against other clues
_IMAGINED_STAYS = 2  # each state is taken to have been kept twice more, and left once more, than was seen
_IMAGINED_LEAVES = 1
_IMAGINED_SLOTS = 0.5  # added to each state's count, so that no state is impossible

_Cuts: TypeAlias = dict[str, list[float]]


class Model(NamedTuple):
    """The weighted rules for one resource, a number of slots ahead. A weight of 0 stands for no rule."""

    resource: int
    ahead: int
    intercepts: Floats
    antecedents: list[tuple[Condition, ...]]
    weights: Floats
    """By antecedent and state."""
    counts: Ints
    """By antecedent and state: the slots that meet the antecedent and have the state."""


def learn(trace: Trace, percentiles: Percentiles, most_ahead: int, max_rules: int) -> list[Model]:
    """Fit the models, in the order of the slots ahead and then of the resources."""
    if len(trace) > LEARNT_SLOTS:
        log.info(f"The forecast's rules are fitted to the latest {LEARNT_SLOTS:,} slots, and counted on those slots")
    longest = max(longest_lag(trace), most_ahead)
    history = History(trace, percentiles, range(max(len(trace) - LEARNT_SLOTS - most_ahead, 0), len(trace)), longest)
    finder = LagFinder(trace, history, longest)
    value_cuts = _value_cuts(trace)
    tasks = list(product(range(1, most_ahead + 1), range(len(trace.resources))))
    room = max_rules // len(tasks)

    def fit(task: tuple[int, int]) -> tuple[Model, bool]:
        ahead, resource = task
        return _Learner(trace, history, value_cuts, resource, ahead).fit(finder, room)

    fitted = list(parallel_map(fit, tasks))
    if not all(is_whole for _, is_whole in fitted):
        log.warning(f"For {option('max_rules', max_rules)}, models were stopped early, and so forecast less well")
    return [model for model, _ in fitted]


def _value_cuts(trace: Trace) -> _Cuts:
    """Give the bounds that each resource's values may be compared with: the states' cut points, and more between."""
    cuts_of = {}
    for resource, values, state_cuts in zip(trace.resources, trace.values, trace.cuts, strict=False):
        cuts = sorted({*state_cuts, *quantile_ends(values[-LEARNT_SLOTS:], _CUTS)})
        cuts_of[resource] = list(map(float, short_ends(cuts)))
    return cuts_of


class _Learner:
    """Fits one model."""

    def __init__(self, trace: Trace, history: History, value_cuts: _Cuts, resource: int, ahead: int) -> None:
        self._value_cuts = value_cuts
        self._trace = trace
        self._history = history
        self._resource = resource
        self._ahead = ahead
        slots = learnt_slots(trace, ahead)
        states = trace.states_of(resource)
        self._states = states[slots]
        self._earlier_states = states[slots - ahead]
        self._places = history.places_of(slots)

    def fit(self, finder: LagFinder, room: int) -> tuple[Model, bool]:
        """Give the model, and tell whether all its trees had room among the `room` rules."""
        model = self._staying_model()
        if len(np.unique(self._states)) < 2:
            return model, True

        clues = finder.clues(self._trace.resources[self._resource], self._ahead)
        cuts, bins = self._binned(clues)
        scores = model.intercepts + model.weights[self._earlier_states]
        ages = np.linspace(1, 0, len(self._states))
        importance = 0.5 ** (ages / _HALF_LIFE)
        pace = _NEXT_SLOT_PACE if self._ahead == 1 else _LATER_SLOT_PACE
        forest = grow_forest(bins, self._states, importance / importance.mean(), scores, pace)

        rules_so_far = np.count_nonzero(model.weights) + np.count_nonzero(forest.weights, axis=(1, 2)).cumsum()
        has_room = rules_so_far <= room
        forest = Forest(*(column[has_room] for column in forest))
        return _with_forest(model, forest, clues, cuts), bool(has_room.all())

    def _staying_model(self) -> Model:
        """Give the model that knows only how common each state is, and how often each rare state stays.

        Trees learn nothing of a state that the trace hardly had. By these rules, such a state is expected to stay.
        """
        resource = self._trace.resources[self._resource]
        names = self._trace.names[self._resource]
        moves = np.zeros((len(names), len(names)), np.int64)
        np.add.at(moves, (self._earlier_states, self._states), 1)

        occurrences = moves.sum(axis=0) + _IMAGINED_SLOTS
        stays = moves.diagonal()
        odds_of_staying = (stays + _IMAGINED_STAYS) / (moves.sum(axis=1) - stays + _IMAGINED_LEAVES)
        usual_odds = occurrences / np.maximum(occurrences.sum() - occurrences, _IMAGINED_SLOTS)
        rarity = _RARE_SLOTS / (_RARE_SLOTS + moves.sum(axis=1))
        weights = np.diag(rarity * np.log(odds_of_staying / usual_odds))
        intercepts = np.log(occurrences / occurrences.sum())

        held = [Clue(resource, Measure.SHARE, self._ahead, state=name) for name in names]
        antecedents: list[tuple[Condition, ...]] = [(Condition(clue, True, 0),) for clue in held]
        return Model(self._resource, self._ahead, _rounded(intercepts), antecedents, _rounded(weights), moves)

    def _binned(self, clues: list[Clue]) -> tuple[list[list[float]], Bins]:
        """Give each clue's cuts, and the bins of all the clues."""
        all_cuts = []
        bins = np.zeros((len(clues), len(self._places)), np.uint8)
        for clue, own_bins in zip(clues, bins, strict=True):
            numbers = self._history.read(clue, self._places)
            is_known = ~np.isnan(numbers)
            known = numbers[is_known]
            if clue.measure is Measure.VALUE:
                cuts = self._value_cuts[clue.resource]
                own_bins[is_known] = np.searchsorted(cuts, known) + 1
            else:
                whole_numbers = known.astype(np.int32)
                cuts = _cuts_of_whole_numbers(whole_numbers)
                bin_of_number = np.searchsorted(cuts, np.arange(PERCENT + 1)) + 1
                own_bins[is_known] = bin_of_number.take(whole_numbers)
            all_cuts.append(cuts)
        return all_cuts, bins


def _cuts_of_whole_numbers(numbers: Int32s) -> list[float]:
    """Cut after each number that occurs, so that a rare number can be told apart, unless too many numbers occur."""
    occurring: list[float] = np.flatnonzero(np.bincount(numbers)).astype(np.float64).tolist()
    return occurring[:-1] if len(occurring) <= _CUTS else quantile_ends(numbers.astype(np.float64), _CUTS)


def _with_forest(model: Model, forest: Forest, clues: list[Clue], cuts: list[list[float]]) -> Model:
    """Add an antecedent for each node. Nodes with the same conditions become one antecedent, with summed weights."""
    row_of = {antecedent: row for row, antecedent in enumerate(model.antecedents)}
    rows = []
    is_grown = np.zeros(forest.clues.shape, np.bool_)
    for tree, (clue_of, cut_of) in enumerate(zip(forest.clues.tolist(), forest.cuts.tolist(), strict=True)):
        conditions_of: dict[int, tuple[Condition, ...]] = {ROOT: ()}
        for node in range(ROOT + 1, NODES):
            parent, side = divmod(node, 2)
            clue = clue_of[parent]
            if clue == NO_SPLIT:
                continue
            newest = Condition(clues[clue], bool(side), cuts[clue][cut_of[parent] - 1])
            conditions_of[node] = _narrowed(conditions_of[parent], newest)
            rows.append(row_of.setdefault(conditions_of[node], len(row_of)))
            is_grown[tree, node] = True

    padding = (0, len(row_of) - len(model.antecedents)), (0, 0)
    weights = np.pad(model.weights, padding)
    np.add.at(weights, rows, forest.weights[is_grown])
    counts = np.pad(model.counts, padding)
    counts[rows] = forest.counts[is_grown]
    return model._replace(antecedents=list(row_of), weights=_rounded(weights), counts=counts)


def _narrowed(conditions: tuple[Condition, ...], newest: Condition) -> tuple[Condition, ...]:
    """Add a condition, and drop any looser bound on the same side of the same clue. Sorting makes equal sets equal."""
    kept = [each for each in conditions if each.clue != newest.clue or each.is_above != newest.is_above]
    return tuple(sorted([*kept, newest]))


def _rounded(weights: Floats) -> Floats:
    return weights.round(_DECIMALS) + 0.0  # adding turns -0.0 into 0.0
