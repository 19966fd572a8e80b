"""Recognising episodes and predictions, as docs/format.md says to write them."""

from typing import TYPE_CHECKING

from xrm.logic.formulas import Atom, Constant, Formula, Variable, leaves

if TYPE_CHECKING:
    from xrm.model.document import Document

THEN = "then "


def episode_groups(document: "Document") -> dict[str, list[tuple[str, str]]]:
    """The resource and the state of each event in each view that is a group."""
    groups: dict[str, list[tuple[str, str]]] = {}
    if any(each.counting == "non-overlapped" or each.view == "slots" for each in document.referentials):
        for view in document.views:
            for leaf in leaves(document.formula_of(view.query)) if len(view.variables) == 2 else ():
                match leaf:
                    case Atom("event", (Constant(resource), Constant(state), Variable())):
                        groups.setdefault(view.symbol, []).append((resource, state))
    return groups


def state_text(resource: str, state: str) -> str:
    return f"{resource}{' ' if state.startswith(('≤', '>', '(')) else '='}{state}"


def episode_label(formula: Formula, groups: dict[str, list[tuple[str, str]]]) -> str | None:
    """An atom as an operator would say it, with nothing for a gap; or None if it is not of this kind."""
    match formula:
        case Atom(symbol, (Variable(start), Variable())) if symbol in groups:
            return ("" if start in ("start", "l1") else THEN) + " + ".join(state_text(*pair) for pair in groups[symbol])
        case Atom("gap", (Variable(), Variable())) if groups:
            return ""
        case Atom("was", (Constant(resource), Constant(state), Variable("t"))):
            return f"now {state_text(resource, state)}"
        case Atom("state", (Constant(resource), Constant(state), Variable("t"))):
            return f"next {state_text(resource, state)}"
    return None
