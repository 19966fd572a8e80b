"""Episodes in a machine's trace, and the rules that predict its next state, as docs/episodes.md says to write them."""

from functools import cached_property
from typing import TypeAlias

import polars as pl

from xrm.kinds.kind import Drawing, Kind, constants_in, plain_mentions
from xrm.logic.formulas import Atom, Constant, Formula, Function, Variable, leaves
from xrm.model.declarations import Referential, View
from xrm.model.document import Document
from xrm.model.shapes import base_signatures, counts_all_of, view_atoms

Group: TypeAlias = list[tuple[str, str]]
"""The resource and the state of each event in a group of events that start together."""

_TRACE_FACTS = {("slot", 1), ("event", 3), ("state", 3)}
_FIRST_STARTS = ("start", "l1")  # the variable at which an episode begins, and at which a rule's antecedent begins
_RANGE_SIGNS = ("≤", ">", "(")  # how the name of a range of numbers begins


class EpisodeKind(Kind):
    """Results that count spans or slots of a trace. An episode is a chain of groups, with a gap between each two."""

    miner = "episodes"
    needed_parameters = ("mu",)  # the logic does not say how long runs were cut into events
    lists_queries_beside_rules = True
    script = "episodes.js"

    def recognises(self, referential: Referential) -> bool:
        if not (_counts_spans(referential) or counts_all_of(self.document, referential, "slot")):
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
        return None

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
        return set(self.groups)

    def document_drawing(self) -> Drawing:
        parameters = self.document.provenance[0].parameters if self.document.provenance else ()
        gaps = [value for name, value in parameters if name in ("min-gap", "max-gap")]
        return {"eventGroups": list(self.groups.items()), "gaps": gaps}

    def lengths(self, referential: Referential, atom_counts: pl.Series) -> pl.Series | None:
        # An episode's length is the number of its groups, and every second atom is a gap.
        return (atom_counts + 1) // 2 if _counts_spans(referential) else None


def episode_groups(document: Document) -> dict[str, Group]:
    """Give the resource and the state of each event in each view that is a group. Other results have no groups."""
    episodes = EpisodeKind(document)
    return episodes.groups if any(map(episodes.recognises, document.referentials)) else {}


def _counts_spans(referential: Referential) -> bool:
    return referential.counting == "non-overlapped"


def _state_text(resource: str, state: str) -> str:
    """Write `cpu ≤50` for a range, and `mode=idle` for any other state."""
    separator = " " if state.startswith(_RANGE_SIGNS) else "="
    return f"{resource}{separator}{state}"
