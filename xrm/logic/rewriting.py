"""Changing the shape of formulas without changing their meaning."""

from collections.abc import Callable, Collection, Iterable
from typing import Any, TypeVar, cast

from xrm.logic.formulas import Atom, Formula, Not, Quantified, Truth, conjunction, conjuncts_of, free_variables

Member = TypeVar("Member")


def conjuncts(formula: Formula, kept: Collection[str]) -> tuple[Atom | Truth, ...] | None:
    """Give the atoms of a query, or None if the short form cannot say the query.

    In the short form, every variable but the `kept` variables is existential.
    """
    operands = conjuncts_of(_without_implied_quantifiers(formula, kept))
    if not {Atom, Truth}.issuperset(map(type, operands)):
        return None
    return cast(tuple[Atom | Truth, ...], operands)


def closed_over(formula: Formula, kept: Collection[str]) -> Formula:
    """Quantify existentially each free variable of the formula, other than the `kept` variables."""
    others = sorted(free_variables(formula).difference(kept))
    return Quantified(tuple(("Exist", name) for name in others), formula) if others else formula


def as_counterexample(formula: Formula) -> tuple[list[str], Formula]:
    """Give a closed formula's outermost universal variables, and what their values satisfy if they refute it."""
    is_negated = False
    while isinstance(formula, Not):
        formula = formula.operand
        is_negated = not is_negated
    names: list[str] = []
    if isinstance(formula, Quantified):
        universal = "Exist" if is_negated else "Forall"  # "not exists" speaks of all values too
        for quantifier, name in formula.prefix:
            if quantifier != universal:
                break
            names.append(name)
        inner_prefix = formula.prefix[len(names) :]
        formula = Quantified(inner_prefix, formula.body) if inner_prefix else formula.body
    return list(dict.fromkeys(names)), formula if is_negated else Not(formula)


def independent_parts(formula: Formula, kept: Collection[str]) -> list[Formula]:
    """Split a query into formulas whose conjunction is the query, and that share only the `kept` variables."""
    operands = conjuncts_of(_without_implied_quantifiers(formula, kept))
    groups = linked_groups(operands, lambda operand: free_variables(operand).difference(kept))
    return [conjunction(group) for group in groups]


def linked_groups(members: Iterable[Member], variables_of: Callable[[Member], set[Any]]) -> list[list[Member]]:
    """Put the members in groups, so that members that share a variable are in one group."""
    # No two groups share a variable. Each new member fuses all the groups that the member shares a variable with.
    groups: list[tuple[set[Any], list[Member]]] = []
    for member in members:
        own_variables = variables_of(member)
        fused_variables = set(own_variables)
        fused_members: list[Member] = []
        apart = []
        for variables, group in groups:
            if variables.isdisjoint(own_variables):
                apart.append((variables, group))
            else:
                fused_variables |= variables
                fused_members += group
        groups = [*apart, (fused_variables, [*fused_members, member])]
    return [group for _, group in groups]


def _without_implied_quantifiers(formula: Formula, kept: Collection[str]) -> Formula:
    """Drop a prefix that says only what a query implies anyway: that variables other than the `kept` exist."""
    if isinstance(formula, Quantified) and all(kind == "Exist" and name not in kept for kind, name in formula.prefix):
        return formula.body
    return formula
