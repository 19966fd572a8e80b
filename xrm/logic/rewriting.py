"""Changing the shape of formulas without changing their meaning."""

from collections.abc import Collection
from typing import cast

from xrm.logic.formulas import And, Atom, Formula, Quantified, Truth


def conjuncts(formula: Formula, kept: Collection[str]) -> tuple[Atom | Truth, ...] | None:
    """The atoms of a query that the short form can say, where every variable but the `kept` ones is existential."""
    if isinstance(formula, Quantified) and all(kind == "Exist" and name not in kept for kind, name in formula.prefix):
        formula = formula.body
    operands = formula.operands if isinstance(formula, And) else (formula,)
    return cast(tuple[Atom | Truth, ...], operands) if {Atom, Truth}.issuperset(map(type, operands)) else None
