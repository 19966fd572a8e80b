"""The old place of xrm.kinds.readable, until its last users have moved."""

from xrm.kinds.readable import queries, rules, texts
from xrm.logic.formulas import Atom, Constant, Formula
from xrm.logic.printing import format_formula

__all__ = ["label", "queries", "rules", "texts"]


def label(formula: Formula, groups: dict[str, list[tuple[str, str]]]) -> str:
    match formula:
        case Atom("item" | "near", (*_, Constant(name))):
            return name
    return "" if groups else format_formula(formula)
