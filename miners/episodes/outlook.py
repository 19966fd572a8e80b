"""What both kinds of forecaster give: each state's chance, the forecast state, and the rules behind that state."""

from typing import NamedTuple, Protocol

import numpy as np

import xrm
from xrm.plugin import Atom, Constant, Floats, Ints

from .traces import Int32s, Trace


class Outlook(NamedTuple):
    """Forecasts for one number of slots ahead, with a row for each slot that a forecast is made after."""

    symbols: Int32s
    """By row and resource, the symbol that is forecast."""
    chances: Floats
    """By row and symbol, the probability or the share of the votes. NaN where no rule speaks of the resource."""
    rules: Ints
    """By row and resource, the strongest rules for the forecast, as rows of the rule table padded with NOTHING."""


class Forecaster(Protocol):
    """Forecasts the states of one trace from the rules of one document."""

    most_ahead: int

    def outlook(self, origins: Ints, ahead: int) -> Outlook:
        """Forecast the slot that comes `ahead` slots after each of these slots, which are in rising order."""


def predicted_states(document: xrm.Document) -> list[tuple[str, str]]:
    """List the resources and states that a short-form document's rules predict."""
    pairs = []
    for declared in document.atoms:
        match declared.atom:
            case Atom("state", (Constant(resource), Constant(state), _)):
                pairs.append((resource, state))
    return pairs


def symbols_of(trace: Trace, resource: int) -> slice:
    """Give the range of a resource's symbols."""
    first = int(trace.first_symbols[resource])
    return slice(first, first + len(trace.names[resource]))


def shares(scores: Floats, trace: Trace) -> Floats:
    """Divide each symbol's score by the sum for the symbol's resource. A sum of 0 gives NaN."""
    sums = np.add.reduceat(scores, trace.first_symbols, axis=1)
    with np.errstate(invalid="ignore"):
        divided: Floats = scores / sums[:, trace.resource_of]
    return divided


def winners(scores: Floats, present: Int32s, change_weight: float = 1) -> Int32s:
    """Choose one of a resource's states for each row of scores. Ties go to the present state, and then to the lowest.

    Another state wins if its score, times `change_weight`, is above the score of the present state.
    """
    rows = np.arange(len(scores))
    worth = scores * change_weight
    worth[rows, present] = scores[rows, present]
    is_change = worth.max(axis=1) > worth[rows, present]
    return np.where(is_change, worth.argmax(axis=1), present).astype(np.int32)


def winning_symbols(scores: Floats, trace: Trace, origins: Ints) -> Int32s:
    """Choose each resource's symbol of the highest score, after each of these slots."""
    symbols = trace.symbols[origins]
    for resource in range(len(trace.resources)):
        own = symbols_of(trace, resource)
        symbols[:, resource] = own.start + winners(scores[:, own], symbols[:, resource] - own.start)
    return symbols
