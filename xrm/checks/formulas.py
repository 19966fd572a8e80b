"""Atoms, views, dependencies and quantifiers against their declarations."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter

import polars as pl

from xrm.base.messages import counted, quoted, suggestion
from xrm.checks.findings import Finding, Findings, Place
from xrm.checks.scope import Scope
from xrm.logic.formulas import COMPARISONS, NUMBER, Atom, Constant, Function, free_variables, leaves, subterms
from xrm.model.declarations import Predicate
from xrm.model.tables import has_values
from xrm.model.tags import FACT, RULE

_FUNCTION_ARITIES = {"-": (1, 2), "/": (2,)}  # + * min and max take any number of terms


def check_formulas(scope: Scope, findings: Findings) -> None:
    for check in _predicates, _atoms, _views, _recursion, _dependencies, _closedness:
        findings.extend(check(scope))
    _rule_quantifiers(scope, findings)
    _mixed_referentials(scope, findings)


def _names(names: Iterable[str]) -> str:
    return ", ".join(map(quoted, sorted(names)))


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, uses in Counter(names).items() if uses > 1]


def _predicate_fault(predicate: Predicate) -> tuple[str, str] | None:
    if predicate.symbol in COMPARISONS and predicate.arity != 2:
        return "arity-mismatch", f"the built-in {quoted(predicate.symbol)} has arity 2, not {predicate.arity}"
    if twice := _repeated(predicate.attributes):
        return "malformed-atom", f"the predicate {quoted(predicate.symbol)} names {_names(twice)} twice"
    return None


def _predicates(scope: Scope) -> Iterator[Finding]:
    for row, predicate in enumerate(scope.document.predicates):
        if fault := _predicate_fault(predicate):
            yield Finding(fault[0], Place("predicate", row), fault[1])


def _sound_predicates(scope: Scope) -> dict[str, Predicate]:
    """The predicates that uses can be held to: the others have been reported."""
    attributes = set(scope.document.attributes)
    return {
        symbol: predicate
        for symbol, predicate in scope.predicates.items()
        if not _predicate_fault(predicate) and attributes.issuperset(predicate.attributes)
    }


def _atoms(scope: Scope) -> Iterator[Finding]:
    predicates = _sound_predicates(scope)
    faults = {
        atom: found for atom in scope.distinct_atoms if (found := list(_atom_faults(atom, predicates.get(atom.symbol))))
    }
    misdeclared = _misdeclared(scope, faults, predicates)
    for row, predicate in enumerate(scope.document.predicates):
        if predicate.symbol in misdeclared:
            used = f"every atom of it has {counted(misdeclared[predicate.symbol], 'term')}"
            message = f"{quoted(predicate.symbol)} is declared with arity {predicate.arity}, but {used}"
            yield Finding("arity-mismatch", Place("predicate", row), message)
    for atom, place in scope.places_of({atom for atom in faults if atom.symbol not in misdeclared}):
        yield from (Finding(code, place, message) for code, message in faults[atom])


def _misdeclared(
    scope: Scope, faults: dict[Atom, list[tuple[str, str]]], predicates: dict[str, Predicate]
) -> dict[str, int]:
    """The predicates whose several atoms all agree on another arity, and that arity."""
    suspects = {atom.symbol for atom in faults} & predicates.keys()
    arities: dict[str, list[int]] = {symbol: [] for symbol in suspects}
    for atom in scope.distinct_atoms if suspects else ():
        if atom.symbol in suspects and not any(term.attribute for term in atom.terms):
            arities[atom.symbol].append(len(atom.terms))
    return {
        symbol: used[0]
        for symbol, used in arities.items()
        if len(used) > 1 and len(set(used)) == 1 and used[0] != predicates[symbol].arity
    }


def _atom_faults(atom: Atom, predicate: Predicate | None) -> Iterator[tuple[str, str]]:
    named = [term.attribute for term in atom.terms if term.attribute is not None]
    if named and len(named) < len(atom.terms):
        yield "malformed-atom", f"this {quoted(atom.symbol)} atom mixes named and positional terms"
    elif named and (twice := _repeated(named)):
        yield "malformed-atom", f"this {quoted(atom.symbol)} atom names {_names(twice)} twice"
    elif predicate and not named and len(atom.terms) != predicate.arity:
        yield "arity-mismatch", f"{quoted(atom.symbol)} takes {counted(predicate.arity, 'term')}, not {len(atom.terms)}"
    elif predicate:
        yield from (
            ("unknown-attribute", _lacks(predicate, name)) for name in named if name not in predicate.attributes
        )
    for term in subterms(atom.terms):
        if isinstance(term, Constant):
            if term.is_number and not (NUMBER.fullmatch(term.value) and math.isfinite(float(term.value))):
                yield "malformed-atom", f"the constant {quoted(term.value)} has type number but is not a finite number"
        elif isinstance(term, Function):
            if len(term.terms) not in (arities := _FUNCTION_ARITIES.get(term.symbol, (len(term.terms),))):
                allowed = " or ".join(map(str, arities))
                yield (
                    "arity-mismatch",
                    f"the built-in {quoted(term.symbol)} takes {allowed} terms, not {len(term.terms)}",
                )
            if any(inner.attribute is not None for inner in term.terms):
                yield "malformed-atom", f"a term of the function {quoted(term.symbol)} is named; only an atom's can be"


def _lacks(predicate: Predicate, attribute: str) -> str:
    hint = suggestion(attribute, predicate.attributes) if predicate.attributes else "; it is declared by its arity"
    return f"{quoted(predicate.symbol)} has no attribute {quoted(attribute)}{hint}"


def _views(scope: Scope) -> Iterator[Finding]:
    predicates = _sound_predicates(scope)
    for row, view in enumerate(scope.document.views):
        predicate, formula = predicates.get(view.symbol), scope.formula_of(view.query)
        if predicate and predicate.arity != len(view.variables):
            variables = counted(len(view.variables), "variable")
            message = f"the view {quoted(view.symbol)} has {variables}, but its predicate has arity {predicate.arity}"
            yield Finding("arity-mismatch", Place("View", row), message)
        elif formula and (lacking := set(view.variables) - free_variables(formula)):
            message = f"the view {quoted(view.symbol)} lists {_names(lacking)}, which is not free in its query"
            yield Finding("free-variable", Place("View", row), message)


def _recursion(scope: Scope) -> Iterator[Finding]:
    uses = {
        symbol: sorted({leaf.symbol for leaf in leaves(formula) if isinstance(leaf, Atom)})
        for symbol, view in scope.views.items()
        if (formula := scope.formula_of(view.query))
    }
    rows = {view.symbol: row for row, view in enumerate(scope.document.views)}
    while True:
        try:
            TopologicalSorter(uses).prepare()
            return
        except CycleError as error:
            cycle = error.args[1][::-1]
        message = "a view is defined through itself: " + " uses ".join(map(quoted, cycle))
        yield Finding("recursive-view", Place("View", rows[cycle[0]]), message)
        for symbol in cycle[1:]:
            del uses[symbol]


def _dependencies(scope: Scope) -> Iterator[Finding]:
    predicates, declared = _sound_predicates(scope), set(scope.document.attributes)
    for row, dependency in enumerate(scope.document.dependencies):
        predicate = predicates.get(dependency.symbol)
        for tag, names in ("determinant", dependency.determinants), ("dependent", dependency.dependents):
            for number, name in enumerate(names, 1):
                if predicate and name in declared and name not in predicate.attributes:
                    yield Finding("unknown-attribute", Place("FD", row, f"{tag}[{number}]"), _lacks(predicate, name))


def _closedness(scope: Scope) -> Iterator[Finding]:
    for row, fact in enumerate(scope.document.facts):
        if free := free_variables(fact):
            message = f"an atom without an id is a fact, which cannot have variables, but this one has {_names(free)}"
            yield Finding("free-variable", Place(FACT, row), message)
    for row, constraint in enumerate(scope.document.constraints):
        if free := free_variables(constraint.formula):
            message = f"the constraint {quoted(constraint.id)} does not quantify {_names(free)}"
            yield Finding("free-variable", Place("Constraint", row), message)


def _rule_quantifiers(scope: Scope, findings: Findings) -> None:
    quantifiers = scope.document.rule_table["quantifiers"]
    if not has_values(quantifiers):
        return
    rules = pl.DataFrame({"prefix": quantifiers, "referential": scope.rule_referential}).with_row_index("row")
    groups = rules.drop_nulls().group_by("prefix", "referential", maintain_order=True).agg("row")
    for (prefix, referential), rows in zip(groups.drop("row").iter_rows(), groups["row"], strict=True):
        individuals = scope.individuals[referential]
        stated = sorted((pair["quantifier"], pair["variable"]) for pair in prefix)
        if individuals is not None and stated != [("Forall", name) for name in sorted(individuals)]:
            found = ", ".join(f"{quantifier} {quoted(name)}" for quantifier, name in stated)
            message = f"a rule is quantified by Forall over its referential's {_names(individuals)}, not by {found}"
            findings.extend(Finding("free-variable", Place(RULE, row), message) for row in rows)


def _mixed_referentials(scope: Scope, findings: Findings) -> None:
    def describe(row: int) -> Finding:
        left, right = (
            quoted(scope.document.referentials[scope.query_referential[side[row]]].id)
            for side in (scope.antecedent, scope.consequent)
        )
        return Finding("mixed-referentials", Place(RULE, row), f"the antecedent counts {left}, the consequent {right}")

    findings.add_rows(scope.mixed_rules, describe)
