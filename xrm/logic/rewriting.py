"""Changing the shape of formulas without changing their meaning."""

from collections.abc import Collection
from typing import cast

from xrm.logic.formulas import And, Atom, Formula, Quantified, Truth, conjunction, free_variables


def conjuncts(formula: Formula, kept: Collection[str]) -> tuple[Atom | Truth, ...] | None:
    """The atoms of a query that the short form can say, where every variable but the `kept` ones is existential."""
    if isinstance(formula, Quantified) and all(kind == "Exist" and name not in kept for kind, name in formula.prefix):
        formula = formula.body
    operands = formula.operands if isinstance(formula, And) else (formula,)
    return cast(tuple[Atom | Truth, ...], operands) if {Atom, Truth}.issuperset(map(type, operands)) else None


def closed_over(formula: Formula, kept: Collection[str]) -> Formula:
    """The formula with its free variables, other than the `kept` ones, quantified existentially."""
    others = sorted(free_variables(formula).difference(kept))
    return Quantified(tuple(("Exist", name) for name in others), formula) if others else formula


def independent_parts(formula: Formula, kept: Collection[str]) -> list[Formula]:
    """Formulas whose conjunction is the query, and that share no variable but the `kept` ones."""
    if isinstance(formula, Quantified) and all(kind == "Exist" and name not in kept for kind, name in formula.prefix):
        formula = formula.body
    groups: list[tuple[set[str], list[Formula]]] = []
    for operand in formula.operands if isinstance(formula, And) else (formula,):
        names = free_variables(operand).difference(kept)
        linked = [group for group in groups if group[0] & names]
        groups = [group for group in groups if not group[0] & names]
        groups.append(
            (names.union(*(each for each, _ in linked)), [*(one for _, each in linked for one in each), operand])
        )
    return [conjunction(operands) for _, operands in groups]
