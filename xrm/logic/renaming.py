"""Formulas up to the names of their variables and the order of their parts."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import count, permutations
from typing import Any, TypeAlias

from xrm.logic.formulas import (
    And,
    Atom,
    Constant,
    Formula,
    Function,
    Implies,
    Not,
    Quantified,
    Term,
    Truth,
    Variable,
    free_variables,
    parts,
)

Literal: TypeAlias = tuple[int, tuple[Any, ...]]
"""A number for what is said, and the variables that it is said of."""
Shape: TypeAlias = tuple[Any, ...]

_MOST_PERMUTED = 5
_MIRRORED = {">": "<", ">=": "<="}


def shape(literals: Iterable[Literal], bound: Mapping[Any, int]) -> Shape:
    """A value that two conjunctions share exactly if renaming their existential variables makes them equal.

    `bound` numbers the other variables from 0. Parts that share no existential variable are shaped apart.
    """
    groups: list[tuple[set[Any], list[Literal]]] = []
    for literal in literals:
        names, members = set(literal[1]).difference(bound), [literal]
        for group in [group for group in groups if group[0] & names]:
            groups.remove(group)
            names, members = names | group[0], group[1] + members
        groups.append((names, members))
    return tuple(sorted({_connected(members, bound) for _, members in groups}))


def _connected(literals: Sequence[Literal], bound: Mapping[Any, int]) -> Shape:
    """Start from the least literal, trying each where several tie."""
    options = []
    for literal in literals:
        numbers = dict(bound)
        places = tuple([numbers.setdefault(name, len(numbers)) for name in literal[1]])
        options.append(((min(places, default=0), literal[0], places), literal, numbers))
    least = min(option[0] for option in options)
    tied = {literal: numbers for spelling, literal, numbers in options if spelling == least}
    return least, min(shape([each for each in literals if each != first], numbers) for first, numbers in tied.items())


class Vocabulary:
    """Numbers whatever is said, in any number of documents, so that equal things get equal numbers."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._fresh = count()

    def number(self, thing: Hashable) -> int:
        return self._numbers.setdefault(thing, len(self._numbers))

    def literals(self, formula: Formula, predicate: Callable[[Atom], tuple[Hashable, Atom]]) -> list[Literal]:
        """The formula as a conjunction. `predicate` gives an atom's meaning, and its terms in a fixed order."""
        match formula:
            case Truth(True):
                return []
            case Atom(symbol, terms):
                if symbol in _MIRRORED:
                    formula = Atom(_MIRRORED[symbol], terms[::-1])
                orders = [formula, Atom(symbol, terms[::-1])] if symbol in ("=", "!=") else [formula]
                return [self._atom(*predicate(each)) for each in orders]
            case And(operands):
                return [each for operand in operands for each in self.literals(operand, predicate)]
            case Quantified(((kind, name), *rest), body):
                body = Quantified(tuple(rest), body) if rest else body
                if kind == "Forall":
                    return self.literals(Not(Quantified((("Exist", name),), Not(body))), predicate)
                own = next(self._fresh)
                found = self.literals(body, predicate)
                return [(said, tuple(own if each == name else each for each in names)) for said, names in found]
            case Not(Not(operand)):
                return self.literals(operand, predicate)
        inner, names = [self.literals(part, predicate) for part in parts(formula)], sorted(free_variables(formula))
        spellings = {}
        for order in permutations(names) if len(names) <= _MOST_PERMUTED else [tuple(names)]:
            shapes = [shape(each, {name: n for n, name in enumerate(order)}) for each in inner]
            spellings[order] = tuple(shapes if isinstance(formula, Implies) else sorted(set(shapes)))
        said = self.number((type(formula).__name__, least := min(spellings.values())))
        return [(said, order) for order, spelling in spellings.items() if spelling == least]

    def _atom(self, meaning: Hashable, atom: Atom) -> Literal:
        names: dict[str, int] = {}

        def spelt(term: Term) -> Hashable:
            if isinstance(term, Variable):
                return term.attribute, names.setdefault(term.name, len(names))
            if isinstance(term, Constant):
                return term.attribute, Decimal(term.value) if term.is_number else term.value, term.is_number
            return term.attribute, term.symbol, tuple(map(spelt, term.terms))

        return self.number((meaning, *map(spelt, atom.terms))), tuple(names)


def renamed(formula: Formula, variables: Mapping[str, str], symbols: Mapping[str, str]) -> Formula:
    """`variables` must be a permutation, so that none is captured."""

    def term(old: Term) -> Term:
        if isinstance(old, Function):
            return replace(old, terms=tuple(map(term, old.terms)))
        return replace(old, name=variables.get(old.name, old.name)) if isinstance(old, Variable) else old

    inner = [renamed(part, variables, symbols) for part in parts(formula)]
    match formula:
        case Atom(symbol, terms):
            return Atom(symbols.get(symbol, symbol), tuple(map(term, terms)))
        case Quantified(prefix, _):
            return Quantified(tuple((kind, variables.get(name, name)) for kind, name in prefix), *inner)
        case Truth():
            return formula
    build: Any = type(formula)
    return build(tuple(inner)) if hasattr(formula, "operands") else build(*inner)  # type: ignore[no-any-return]
