"""Episodes in a machine's trace, and the rules that predict its next state, as docs/episodes.md says to write them."""

import json
import re
from collections.abc import Callable
from functools import cached_property
from typing import TypeAlias

import numpy as np
import polars as pl

from xrm.base.messages import counted
from xrm.kinds.kind import Drawing, Kind, constants_in, plain_mentions
from xrm.kinds.surprise import surprises
from xrm.logic.formulas import Atom, Constant, Formula, Function, Variable, leaves
from xrm.model.declarations import Referential, View
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.model.predictors import Predictor
from xrm.model.shapes import base_signatures, counts_all_of, view_atoms

Group: TypeAlias = list[tuple[str, str]]
"""The resource and the state of each event in a group of events that start together."""

_TRACE_FACTS = {("slot", 1), ("event", 3), ("state", 3), ("past", 4), ("ahead", 2)}
_FIRST_STARTS = ("start", "l1")  # the variable at which an episode begins, and at which a rule's antecedent begins
_RANGE_SIGNS = ("≤", ">", "(")  # how the name of a range of numbers begins
_BOUND_SIGNS = {">": ">", "<=": "≤"}
_ONE_EARLIER_STATE = re.compile(r"% in (.*) (\d+) ago", re.DOTALL)  # a clue that is 100 or 0
_CLUE_MEANINGS = [
    ("cpu 12 ago >50", "The sample was above 50, 12 slots before the slot that is forecast."),
    ("cpu >50 1 ago", "The resource was in this state, 1 slot before."),
    (
        "cpu mean rank 12..72 by 12 ago >80",
        "The samples 12, 24, … 72 slots before were high on average. A rank is a percentile, from 0 to 99.",
    ),
    ("cpu % in >50 1..8 ago >25", "More than 25% of the last 8 samples were in the state >50."),
    ("cpu % changed 1..24 ago >25", "The state changed at more than 25% of the last 24 samples."),
    ("cpu slots since >50 1 ago >6", "The state >50 last held more than 6 slots before the last sample."),
    ("next cpu >50", "The state in the slot that is forecast."),
]


class EpisodeKind(Kind):
    """Results that count spans or slots of a trace. An episode is a chain of groups, with a gap between each two."""

    miner = "episodes"
    needed_parameters = ("mu",)  # the logic does not say how long runs were cut into events
    lists_queries_beside_rules = True
    script = "episodes.js"

    def recognises(self, referential: Referential) -> bool:
        counts_slots = counts_all_of(self.document, referential, "slot") or slots_ahead(self.document, referential)
        if not (_counts_spans(referential) or counts_slots):
            return False
        # A result can have no group: an empty result, or only rules that go from one state to the next.
        return bool(self.groups) or base_signatures(self.document) <= _TRACE_FACTS

    @cached_property
    def groups(self) -> dict[str, Group]:
        """The events of each view that is a group, by the view's symbol."""
        groups: dict[str, Group] = {}
        for view in self._views_of_arity(2):
            for atom in leaves(self.document.formula_of(view.query)):
                match atom:
                    case Atom("event", (Constant(resource), Constant(state), Variable())):
                        groups.setdefault(view.symbol, []).append((resource, state))
        return groups

    @cached_property
    def _gaps(self) -> set[str]:
        """The views that only bound the distance between two slots, as `gap(h, l)` does."""
        symbols = set()
        for view in self._views_of_arity(2):
            match view_atoms(self.document, view):
                case (earlier, later, Atom("<="), Atom("<=")):
                    if [earlier, later] == [Atom("slot", (Variable(name),)) for name in view.variables]:
                        symbols.add(view.symbol)
        return symbols

    @cached_property
    def _previous_states(self) -> set[str]:
        """The views that give a resource's state one slot earlier, as `was(r, s, t)` does."""
        symbols = set()
        for view in self._views_of_arity(3):
            resource, state, now = map(Variable, view.variables)
            match view_atoms(self.document, view):
                case (Atom("state", (_, _, before)) as earlier, Atom("slot"), step):
                    one_later = Atom("=", (now, Function("+", (before, Constant("1", is_number=True)))))
                    if earlier.terms[:2] == (resource, state) and step == one_later:
                        symbols.add(view.symbol)
        return symbols

    @cached_property
    def bound_signs(self) -> dict[str, str]:
        """The sign of each view that compares a clue with a bound, as `above(r, c, x, t)` does."""
        signs = {}
        for view in self._views_of_arity(4):
            resource, clue, bound, now = map(Variable, view.variables)
            match view_atoms(self.document, view):
                case (Atom("past", (_, _, number, _)) as past, Atom(">" | "<=" as sign) as comparison):
                    if past.terms == (resource, clue, number, now) and comparison.terms == (number, bound):
                        signs[view.symbol] = _BOUND_SIGNS[sign]
        return signs

    def _views_of_arity(self, arity: int) -> list[View]:
        return [view for view in self.document.views if len(view.variables) == arity]

    def nouns(self) -> tuple[str, str]:
        has_episodes = any(map(_counts_spans, self.document.referentials))
        return ("episode", "episodes") if has_episodes else super().nouns()

    def individual_nouns(self) -> tuple[str, str]:
        return "time slot", "time slots"

    def label(self, formula: Formula) -> str | None:
        match formula:
            case Atom(symbol, (Variable(start), Variable())) if symbol in self.groups:
                events = " + ".join(_state_text(resource, state) for resource, state in self.groups[symbol])
                return events if start in _FIRST_STARTS else f"then {events}"
            case Atom(symbol, (Constant(resource), Constant(state), Variable("t"))) if symbol in self._previous_states:
                return f"now {_state_text(resource, state)}"
            case Atom("state", (Constant(resource), Constant(state), Variable("t"))):
                return f"next {_state_text(resource, state)}"
            case Atom(symbol, (Constant(resource), Constant(clue), Constant(bound), Variable("t"))):
                if symbol in self.bound_signs:
                    return _condition_text(resource, clue, self.bound_signs[symbol], bound)
        return None

    @cached_property
    def _aheads(self) -> dict[str, int]:
        """How many slots ahead each referential of a forecast looks, by id. Several runs need their ids instead."""
        aheads = {each.id: slots_ahead(self.document, each) or 0 for each in self.document.referentials}
        aheads = {id: slots for id, slots in aheads.items() if slots}
        is_of_one_run = len(set(aheads.values())) == len(aheads)
        return aheads if is_of_one_run else {}

    def referential_name(self, referential: Referential) -> str | None:
        slots = self._aheads.get(referential.id)
        return None if slots is None else f"{counted(slots, 'slot')} ahead"

    def predictor_name(self, predictor: Predictor) -> str | None:
        document = self.document
        how_far = self.referential_name(document.referentials[document.referential_rows[predictor.referential]])
        if how_far is None or not predictor.outcomes:
            return None
        outcome = (document.query_table["id"] == predictor.outcomes[0]).arg_true()[0]
        match list(leaves(document.formula_at(outcome))):
            case [Atom("state", (Constant(resource), _, _))]:
                return f"{resource}, {how_far}"
        return None

    def notes_on_data(self) -> list[str]:
        sizes = [each.size for each in self.document.referentials if each.id in self._aheads and each.size]
        if not sizes:
            return []
        return [f"The rules were fitted and counted on the latest {counted(max(sizes), 'slot')} that can be forecast."]

    def glossary(self) -> list[tuple[str, str]]:
        return _CLUE_MEANINGS if self.bound_signs else []

    def hides(self, formula: Formula) -> bool:
        # The "then" of the next group says that there is a gap.
        match formula:
            case Atom(symbol, (Variable(), Variable())):
                return symbol in self._gaps and bool(self.groups)
        return False

    def mentions(self, atom: Atom) -> set[str] | None:
        """Add each resource, and each state as a label has the state, to the plain mentions."""
        constants = constants_in(atom)
        if atom.symbol in self.groups:
            events = self.groups[atom.symbol]
        elif atom.symbol in ("state", *self._previous_states) and len(constants) == 2:
            events = [(constants[0], constants[1])]
        else:
            return None
        resources = {resource for resource, _ in events}
        states = {_state_text(resource, state) for resource, state in events}
        return plain_mentions(atom) | resources | states

    def implied_views(self) -> set[str]:
        return {*self.groups, *self.bound_signs}

    def document_drawing(self) -> Drawing:
        parameters = self.document.provenance[0].parameters if self.document.provenance else ()
        gaps = [value for name, value in parameters if name in ("min-gap", "max-gap")]
        return {"eventGroups": list(self.groups.items()), "gaps": gaps}

    def query_measures(self) -> dict[str, Callable[[], pl.Series]]:
        return {"surprise": self._surprises} if self.groups else {}

    def _surprises(self) -> pl.Series:
        counts_spans = np.array([_counts_spans(referential) for referential in self.document.referentials])
        document = in_form(self.document, "short")
        return surprises(document, self.groups, counts_spans[document.query_referentials])

    def stated_parameters(self) -> dict[str, str]:
        """Give the clues that the rules use and the numbers of slots ahead, for which the miner must supply facts."""
        document = self.document
        aheads = sorted({slots_ahead(document, referential) or 0 for referential in document.referentials} - {0})
        if not aheads:
            return {}
        formulas = [*(declared.atom for declared in document.atoms), *document.query_formulas.values()]
        clues = set()
        for atom in (leaf for formula in formulas for leaf in leaves(formula)):
            match atom:
                case Atom(symbol, (Constant(resource), Constant(clue), _, _)) if symbol in ("past", *self.bound_signs):
                    clues.add((resource, clue))
        return {"stated-clues": json.dumps(sorted(clues)), "stated-aheads": json.dumps(aheads)}

    def lengths(self, referential: Referential, atom_counts: pl.Series) -> pl.Series | None:
        # An episode's length is the number of its groups, and every second atom is a gap.
        return (atom_counts + 1) // 2 if _counts_spans(referential) else None


def episode_groups(document: Document) -> dict[str, Group]:
    """Give the resource and the state of each event in each view that is a group. Other results have no groups."""
    episodes = EpisodeKind(document)
    return episodes.groups if any(map(episodes.recognises, document.referentials)) else {}


def slots_ahead(document: Document, referential: Referential) -> int | None:
    """Tell how many slots ahead a referential's rules look, if its view is like `ahead2(t) :- ahead(2, t)`."""
    view = document.views_by_symbol.get(referential.view or "")
    if view is None:
        return None
    match view_atoms(document, view):
        case (Atom("ahead", (Constant(slots), Variable(name))),) if view.variables == (name,) and slots.isdecimal():
            return int(slots) or None
    return None


def _condition_text(resource: str, clue: str, sign: str, bound: str) -> str:
    """Write `cpu 12 ago >50` or `cpu mean rank 1..3 ago ≤20`; and for one earlier state, `mode=idle 2 ago`."""
    one_state = _ONE_EARLIER_STATE.fullmatch(clue)
    if one_state is None or bound != "0":
        return f"{resource} {clue} {sign}{bound}"
    state, lag = one_state.groups()
    negation = "" if sign == ">" else "not "
    return f"{negation}{_state_text(resource, state)} {lag} ago"


def _counts_spans(referential: Referential) -> bool:
    return referential.counting == "non-overlapped"


def _state_text(resource: str, state: str) -> str:
    """Write `cpu ≤50` for a range, and `mode=idle` for any other state."""
    separator = " " if state.startswith(_RANGE_SIGNS) else "="
    return f"{resource}{separator}{state}"
