"""Predicates by themselves, and atoms against their predicates."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from xrm.base.messages import counted, quoted
from xrm.checks.findings import Finding, Findings, Place
from xrm.checks.scope import Scope
from xrm.checks.wording import lacks_attribute, names_text, repeated
from xrm.logic.formulas import COMPARISONS, NUMBER, Atom, Constant, Function, subterms
from xrm.model.declarations import Predicate

_FUNCTION_ARITIES = {"-": (1, 2), "/": (2,)}  # + * min and max take any number of terms


class _Fault(NamedTuple):
    """A finding that has no place yet."""

    code: str
    message: str


def check_predicates(scope: Scope, findings: Findings) -> None:
    """Report a comparison whose arity is not 2, and a predicate that names an attribute twice."""
    for row, predicate in enumerate(scope.document.predicates):
        fault = _predicate_fault(predicate)
        if fault:
            findings.add(Finding(fault.code, Place("predicate", row), fault.message))


def sound_predicates(scope: Scope) -> dict[str, Predicate]:
    """Give the predicates that their uses can be held to. The others have been reported."""
    attributes = set(scope.document.attributes)
    return {
        symbol: predicate
        for symbol, predicate in scope.predicates.items()
        if not _predicate_fault(predicate) and attributes.issuperset(predicate.attributes)
    }


def _predicate_fault(predicate: Predicate) -> _Fault | None:
    symbol = quoted(predicate.symbol)
    if predicate.symbol in COMPARISONS and predicate.arity != 2:
        return _Fault("arity-mismatch", f"the built-in {symbol} has arity 2, not {predicate.arity}")
    named_twice = repeated(predicate.attributes)
    if named_twice:
        return _Fault("malformed-atom", f"the predicate {symbol} names {names_text(named_twice)} twice")
    return None


def check_atoms(scope: Scope, findings: Findings) -> None:
    """Report each faulty atom; or its predicate, where all the atoms agree on another arity."""
    predicates = sound_predicates(scope)
    faults = {}
    for atom in scope.distinct_atoms:
        own_faults = [*_place_faults(atom, predicates.get(atom.symbol)), *_term_faults(atom)]
        if own_faults:
            faults[atom] = own_faults
    if not faults:
        return

    suspects = {atom.symbol: predicates[atom.symbol] for atom in faults if atom.symbol in predicates}
    used_arities = _other_arities(scope, suspects)
    for row, predicate in enumerate(scope.document.predicates):
        if predicate.symbol in used_arities:
            used = f"every atom of it has {counted(used_arities[predicate.symbol], 'term')}"
            message = f"{quoted(predicate.symbol)} is declared with arity {predicate.arity}, but {used}"
            findings.add(Finding("arity-mismatch", Place("predicate", row), message))
    for atom, place in scope.places_of({atom for atom in faults if atom.symbol not in used_arities}):
        findings.extend(Finding(fault.code, place, fault.message) for fault in faults[atom])


def _other_arities(scope: Scope, predicates: dict[str, Predicate]) -> dict[str, int]:
    """Find the predicates whose several positional atoms all agree on another arity, and give that arity."""
    arities: dict[str, list[int]] = defaultdict(list)
    for atom in scope.distinct_atoms:
        if atom.symbol in predicates and not any(term.attribute for term in atom.terms):
            arities[atom.symbol].append(len(atom.terms))
    return {
        symbol: used[0]
        for symbol, used in arities.items()
        if len(used) > 1 and len(set(used)) == 1 and used[0] != predicates[symbol].arity
    }


def _place_faults(atom: Atom, predicate: Predicate | None) -> Iterator[_Fault]:
    """Check that an atom's terms fill its predicate's places, all by position or all by name."""
    names = [term.attribute for term in atom.terms if term.attribute is not None]
    if not names:
        if predicate and len(atom.terms) != predicate.arity:
            terms = counted(predicate.arity, "term")
            yield _Fault("arity-mismatch", f"{quoted(atom.symbol)} takes {terms}, not {len(atom.terms)}")
    elif len(names) < len(atom.terms):
        yield _Fault("malformed-atom", f"this {quoted(atom.symbol)} atom mixes named and positional terms")
    elif repeated(names):
        yield _Fault("malformed-atom", f"this {quoted(atom.symbol)} atom names {names_text(repeated(names))} twice")
    elif predicate:
        for name in names:
            if name not in predicate.attributes:
                yield _Fault("unknown-attribute", lacks_attribute(predicate, name))


def _term_faults(atom: Atom) -> Iterator[_Fault]:
    for term in subterms(atom.terms):
        if isinstance(term, Function):
            yield from _function_faults(term)
        elif isinstance(term, Constant) and term.is_number and not _is_finite_number(term.value):
            message = f"the constant {quoted(term.value)} has type number but is not a finite number"
            yield _Fault("malformed-atom", message)


def _is_finite_number(text: str) -> bool:
    return NUMBER.fullmatch(text) is not None and math.isfinite(float(text))


def _function_faults(function: Function) -> Iterator[_Fault]:
    symbol = quoted(function.symbol)
    arities = _FUNCTION_ARITIES.get(function.symbol)
    if arities and len(function.terms) not in arities:
        allowed = " or ".join(map(str, arities))
        yield _Fault("arity-mismatch", f"the built-in {symbol} takes {allowed} terms, not {len(function.terms)}")
    if any(term.attribute is not None for term in function.terms):
        yield _Fault("malformed-atom", f"a term of the function {symbol} is named; only an atom's can be")
