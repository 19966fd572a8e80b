"""Counting the rules of a forecast, whose thousands of bounds would each cost SQL a pass over all the clues.

Each atom becomes a row of bits, with a bit for each slot. A query or a rule is then the AND of its atoms' rows.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.lists import Floats, Ints, Lists, Mask
from xrm.base.threads import blocks
from xrm.evaluation.counters import Answer, Task
from xrm.kinds.episodes import EpisodeKind, slots_ahead
from xrm.logic.formulas import Atom, Constant, Formula, Variable
from xrm.sql.sources.facts import MinerInput

_LISTS_AT_ONCE = 2**12  # a few megabytes of bits
_ARITIES = {"ahead": 2, "past": 4, "state": 3}
"""The predicates that a forecast's facts must have."""


def count_forecast_rules(task: Task) -> Answer | None:
    """Count the conjunctions of states and bounds over the slots that a forecast was fitted to."""
    document = task.document
    if not isinstance(task.data, MinerInput) or task.referential.counting not in (None, "distinct"):
        return None
    ahead = slots_ahead(document, task.referential)
    if ahead is None or not set(task.data.names) - document.views_by_symbol.keys() >= _ARITIES.keys():
        return None
    if document.query_table["atoms"].gather(task.queries).has_nulls():
        return None

    (variable,) = document.individuals(task.referential)
    slots = _Slots(task.data, ahead, EpisodeKind(document).bound_signs, Variable(variable))
    queries = document.query_atoms.gather(task.queries)
    atoms, positions = np.unique(queries.cells, return_inverse=True)
    rows = [slots.meeting(document.atoms[atom].atom) for atom in atoms.tolist()]
    if any(row is None for row in rows):
        return None
    bits = np.array([*rows, np.packbits(np.ones(slots.size, np.bool_))])

    sides = _padded(Lists.from_lengths(queries.lengths, positions))
    antecedents = sides[np.searchsorted(task.queries, document.antecedents[task.rules])]
    consequents = sides[np.searchsorted(task.queries, document.consequents[task.rules])]
    return Answer(_counts(bits, sides), _counts(bits, np.hstack([antecedents, consequents])), slots.size)


class _Slots:
    """The slots of one referential, with the facts about the slots."""

    def __init__(self, data: MinerInput, ahead: int, bound_signs: dict[str, str], slot: Variable) -> None:
        self._bound_signs = bound_signs
        self._slot = slot
        aheads, times = data.frame("ahead", _ARITIES["ahead"])
        self._times = times.filter(aheads == ahead).unique().sort().to_numpy()
        self.size = len(self._times)
        self._clues = _by_first_two(data.frame("past", _ARITIES["past"]))
        self._states = _by_first_two(data.frame("state", _ARITIES["state"]))
        self._numbers: dict[tuple[str, str], Floats] = {}

    def meeting(self, atom: Formula) -> NDArray[np.uint8] | None:
        """Give the bits of the slots of which an atom is true, or None for an atom that is left to SQL."""
        match atom:
            case Atom("state", (Constant(resource, None, False), Constant(state, None, False), self._slot)):
                return np.packbits(self._in_state(resource, state))
            case Atom(view, (Constant(resource, None, False), Constant(clue, None, False), bound, self._slot)):
                if view in self._bound_signs and isinstance(bound, Constant) and bound.is_number:
                    numbers = self._numbers_of(resource, clue)
                    compare = np.greater if self._bound_signs[view] == ">" else np.less_equal
                    return np.packbits(compare(numbers, float(bound.value)))
        return None

    def _in_state(self, resource: str, state: str) -> Mask:
        if (resource, state) not in self._states:
            return np.zeros(self.size, np.bool_)
        return np.isin(self._times, self._states[resource, state].to_series().to_numpy())

    def _numbers_of(self, resource: str, clue: str) -> Floats:
        """Give a clue's number in each slot, or NaN where the slot has none."""
        if (resource, clue) not in self._numbers:
            numbers = np.full(self.size, np.nan)
            if (resource, clue) in self._clues:
                values, times = (column.to_numpy() for column in self._clues[resource, clue])
                is_counted = np.isin(times, self._times)
                numbers[np.searchsorted(self._times, times[is_counted])] = values[is_counted]
            self._numbers[resource, clue] = numbers
        return self._numbers[resource, clue]


def _by_first_two(facts: pl.DataFrame) -> dict[tuple[object, ...], pl.DataFrame]:
    return facts.partition_by(facts.columns[:2], include_key=False, as_dict=True)


def _padded(lists: Lists) -> Ints:
    """Lay the lists out as rows, padded with -1, which picks the last row of bits."""
    rows = np.full((lists.height, lists.lengths.max(initial=1)), -1)
    rows[np.arange(rows.shape[1]) < lists.lengths[:, None]] = lists.cells
    return rows


def _counts(bits: NDArray[np.uint8], conjunctions: Ints) -> Floats:
    counts = np.zeros(len(conjunctions))
    for rows in blocks(len(conjunctions), _LISTS_AT_ONCE):
        counts[rows] = np.bitwise_count(np.bitwise_and.reduce(bits[conjunctions[rows].T])).sum(axis=1)
    return counts
