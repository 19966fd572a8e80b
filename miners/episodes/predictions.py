"""Reading a stored document's prediction rules back into the symbols of a new trace."""

from typing import NamedTuple

import numpy as np

import xrm
from xrm.plugin import Atom, Constant, Mask, Variable, episode_groups

from .groups import Members
from .options import MAX_LEVEL
from .traces import NOTHING, Int32s, Trace

_UNKNOWN = -2
"""Stands for a state that the trace lacks, a group with such a state, or an atom that the miner never writes."""

# Each query is laid out as a row, where each kind of atom has its column. Between these come the episode's groups.
_BEFORE = 0
_AFTER = 1
_GAP = 2
_FIRST_GROUP = 3
_FOREIGN = -1

_POSITIONS = {str(position + 1): position for position in range(MAX_LEVEL)}
"""A group's position in its episode, by the number in the variable that starts the group: l1, l2, and so on."""


class Predictions(NamedTuple):
    """A document's rules, each as an episode, a symbol before and a symbol after."""

    members: Members
    episodes: Int32s
    before: Int32s
    """The number past the last symbol stands for any symbol."""
    after: Int32s
    is_usable: Mask
    """Whether the trace has every state that the rule names."""


def read_predictions(document: xrm.Document, trace: Trace) -> Predictions:
    """Read a short-form document's rules. Raise InputError if a rule is not a prediction."""
    symbol_of = {pair: symbol for symbol, pair in enumerate(trace.pairs)}
    members: list[list[int]] = []
    group_of = {}
    for view, pairs in episode_groups(document).items():
        if all(pair in symbol_of for pair in pairs):
            group_of[view] = len(members)
            members.append([symbol_of[pair] for pair in pairs])
        else:
            group_of[view] = _UNKNOWN

    queries = _queries_as_rows(document, symbol_of, group_of)
    antecedents = queries[document.antecedents]
    after = queries[document.consequents, _AFTER]
    has_stray_atom = (antecedents[:, [_AFTER, _FOREIGN]] != NOTHING).any()
    if has_stray_atom or (after == NOTHING).any():
        raise xrm.InputError("not every rule is a prediction as the episodes miner writes it")
    before = antecedents[:, _BEFORE]
    return Predictions(
        members=members,
        episodes=antecedents[:, _FIRST_GROUP:_FOREIGN],
        before=np.where(before == NOTHING, len(symbol_of), before),
        after=after,
        is_usable=(antecedents != _UNKNOWN).all(axis=1) & (after != _UNKNOWN),
    )


def _queries_as_rows(document: xrm.Document, symbol_of: dict[tuple[str, str], int], group_of: dict[str, int]) -> Int32s:
    """Lay each query out as a row, with the symbol or the group of each atom in that atom's column."""
    columns = np.full(len(document.atoms), _FOREIGN)
    values = np.full(len(document.atoms), _UNKNOWN)
    for row, declared in enumerate(document.atoms):
        match declared.atom:
            case Atom("was" | "state" as predicate, (Constant(resource), Constant(state), _)):
                columns[row] = _BEFORE if predicate == "was" else _AFTER
                values[row] = symbol_of.get((resource, state), _UNKNOWN)
            case Atom("gap", _):
                columns[row] = _GAP
                values[row] = NOTHING  # the gaps are known from the parameters
            case Atom(view, (Variable(lo), _)) if view in group_of and lo[1:] in _POSITIONS:
                columns[row] = _FIRST_GROUP + _POSITIONS[lo[1:]]
                values[row] = group_of[view]

    last_group = columns.max(initial=_FIRST_GROUP)
    width = last_group + 2  # the last column is for foreign atoms
    atoms = document.query_atoms
    rows = np.full((atoms.height, width), NOTHING, np.int32)
    rows[atoms.owners, columns[atoms.cells]] = values[atoms.cells]
    return rows
