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
    Or,
    Quantified,
    Term,
    Truth,
    Variable,
    free_variables,
    parts,
)
from xrm.logic.rewriting import linked_groups

Literal: TypeAlias = tuple[int, tuple[Any, ...]]
"""A number for what is said, and the variables that it is said of."""
Shape: TypeAlias = tuple[Any, ...]
Meaning: TypeAlias = Callable[[Atom], tuple[Hashable, Atom]]
"""Gives what an atom's predicate means, and the atom with its terms in a fixed order."""

_MOST_PERMUTED = 5  # five variables have 120 orders; more variables are taken in alphabetical order only
_MIRRORED = {">": "<", ">=": "<="}
_SYMMETRIC = ("=", "!=")


def shape(literals: Iterable[Literal], bound: Mapping[Any, int]) -> Shape:
    """Give a value that two conjunctions share exactly if renaming their existential variables makes them equal.

    `bound` numbers the other variables from 0. Parts that share no existential variable are shaped apart.
    """
    groups = linked_groups(literals, lambda literal: set(literal[1]).difference(bound))
    return tuple(sorted({_connected_shape(group, bound) for group in groups}))


def _connected_shape(literals: Sequence[Literal], bound: Mapping[Any, int]) -> Shape:
    """Shape literals that are linked by existential variables.

    Each literal is spelt as if it came first, with its new variables numbered in order. The least spelling does not
    depend on any name, so that literal goes first and fixes its variables' numbers. If several literals tie, each is
    tried, and the least shape of the remaining literals wins.
    """
    starts = []
    for literal in literals:
        said, variables = literal
        numbers = dict(bound)
        places = tuple([numbers.setdefault(name, len(numbers)) for name in variables])
        spelling = (min(places, default=0), said, places)
        starts.append((spelling, literal, numbers))
    least = min(spelling for spelling, _, _ in starts)
    if len(literals) == 1:
        return least, ()
    tied = {literal: numbers for spelling, literal, numbers in starts if spelling == least}
    rests = []
    for first, numbers in tied.items():
        rests.append(shape([literal for literal in literals if literal != first], numbers))
    return least, min(rests)


class Vocabulary:
    """Numbers whatever is said, in any number of documents, so that equal things get equal numbers."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._fresh_variables = count()

    def number(self, thing: Hashable) -> int:
        """Give a thing's number, which is the next free number if the thing is new."""
        return self._numbers.setdefault(thing, len(self._numbers))

    def literals(self, formula: Formula, predicate: Meaning) -> list[Literal]:
        """Give the formula as a conjunction of literals. A part that is no conjunction counts as one thing said."""
        match formula:
            case Truth(True):
                return []
            case Atom():
                return [self._atom_literal(*predicate(atom)) for atom in _spellings(formula)]
            case And(operands):
                return [literal for operand in operands for literal in self.literals(operand, predicate)]
            case Quantified(((quantifier, name), *rest), body):
                scope = Quantified(tuple(rest), body) if rest else body
                if quantifier == "Forall":
                    return self.literals(Not(Quantified((("Exist", name),), Not(scope))), predicate)
                return self._with_fresh_variable(name, self.literals(scope, predicate))
            case Not(Not(operand)):
                return self.literals(operand, predicate)
        return self._compound_literals(formula, predicate)

    def _with_fresh_variable(self, name: str, literals: list[Literal]) -> list[Literal]:
        """Replace a quantified variable by a number, so that no variable outside its scope is taken for the same."""
        fresh = next(self._fresh_variables)
        return [(said, tuple(fresh if each == name else each for each in variables)) for said, variables in literals]

    def _compound_literals(self, formula: Formula, predicate: Meaning) -> list[Literal]:
        """Treat a negation, a disjunction or an implication as one predicate of its free variables.

        The variables go in the order that gives the least spelling. A symmetric formula has several such orders, and
        gets a literal for each.
        """
        operands = [self.literals(part, predicate) for part in parts(formula)]
        names = sorted(free_variables(formula))
        orders = permutations(names) if len(names) <= _MOST_PERMUTED else [tuple(names)]
        spellings = {}
        for order in orders:
            numbers = {name: number for number, name in enumerate(order)}
            shapes = [shape(operand, numbers) for operand in operands]
            # Only an implication depends on the order of its operands.
            spellings[order] = tuple(shapes if isinstance(formula, Implies) else sorted(set(shapes)))
        least = min(spellings.values())
        said = self.number((type(formula).__name__, least))
        return [(said, order) for order, spelling in spellings.items() if spelling == least]

    def _atom_literal(self, meaning: Hashable, atom: Atom) -> Literal:
        numbers: dict[str, int] = {}

        def spelt(term: Term) -> Hashable:
            if isinstance(term, Variable):
                return term.attribute, numbers.setdefault(term.name, len(numbers))
            if isinstance(term, Constant):
                value = Decimal(term.value) if term.is_number else term.value
                return term.attribute, value, term.is_number
            return term.attribute, term.symbol, tuple(map(spelt, term.terms))

        said = self.number((meaning, *map(spelt, atom.terms)))
        return said, tuple(numbers)


def _spellings(atom: Atom) -> list[Atom]:
    """Write `a > b` as `b < a`, and `a = b` both ways, so that the side on which a term stands does not matter."""
    if atom.symbol in _MIRRORED:
        return [Atom(_MIRRORED[atom.symbol], atom.terms[::-1])]
    if atom.symbol in _SYMMETRIC:
        return [atom, Atom(atom.symbol, atom.terms[::-1])]
    return [atom]


def renamed(formula: Formula, variables: Mapping[str, str], symbols: Mapping[str, str]) -> Formula:
    """Rename a formula's variables and predicates. `variables` must be a permutation, so that none is captured."""
    operands = tuple([renamed(part, variables, symbols) for part in parts(formula)])
    match formula:
        case Truth():
            return formula
        case Atom(symbol, terms):
            return Atom(symbols.get(symbol, symbol), tuple(_renamed_term(term, variables) for term in terms))
        case Quantified(prefix, _):
            return Quantified(tuple((kind, variables.get(name, name)) for kind, name in prefix), *operands)
        case And() | Or():
            return type(formula)(operands)
        case _:
            return type(formula)(*operands)


def _renamed_term(term: Term, variables: Mapping[str, str]) -> Term:
    match term:
        case Variable():
            return replace(term, name=variables.get(term.name, term.name))
        case Function():
            return replace(term, terms=tuple(_renamed_term(inner, variables) for inner in term.terms))
        case _:
            return term
