"""Terms and formulas. Equal structure means equal objects: conjunctions, disjunctions and prefixes are kept flat."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")


@dataclass(frozen=True, slots=True)
class Variable:
    """A variable. In any term, `attribute` names the column that the term stands for; None means by position."""

    name: str
    attribute: str | None = None


@dataclass(frozen=True, slots=True)
class Constant:
    """A text or a number. A number is kept as it was written, so no digit is lost."""

    value: str
    attribute: str | None = None
    is_number: bool = False


@dataclass(frozen=True, slots=True)
class Function:
    """A function, such as + or min, applied to terms."""

    symbol: str
    terms: tuple["Term", ...]
    attribute: str | None = None


Term: TypeAlias = Variable | Constant | Function


@dataclass(frozen=True, slots=True)
class Atom:
    """A predicate applied to terms."""

    symbol: str
    terms: tuple[Term, ...] = ()
    # One atom can stand in a million formulas, and is hashed for each.
    _hash: int = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "terms", tuple(self.terms))
        object.__setattr__(self, "_hash", hash((self.symbol, self.terms)))

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Atom, (self.symbol, self.terms)  # another process hashes differently


@dataclass(frozen=True, slots=True)
class Truth:
    """The formula `true` or the formula `false`."""

    value: bool


@dataclass(frozen=True, slots=True)
class Not:
    """The negation of a formula."""

    operand: "Formula"


@dataclass(frozen=True, slots=True)
class _Junction:
    operands: tuple["Formula", ...]

    def __post_init__(self) -> None:
        # Reading the full form builds millions of junctions, which are flat already.
        operands = self.operands
        if type(operands) is tuple and len(operands) >= 2 and type(self) not in map(type, operands):
            return
        flat: list[Formula] = []
        for operand in self.operands:
            flat += operand.operands if isinstance(operand, type(self)) else (operand,)
        if len(flat) < 2:
            raise ValueError(f"{type(self).__name__} needs at least two operands")
        object.__setattr__(self, "operands", tuple(flat))


class And(_Junction):
    """A conjunction of two or more formulas."""

    __slots__ = ()


class Or(_Junction):
    """A disjunction of two or more formulas."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Implies:
    """If `left` holds, so does `right`."""

    left: "Formula"
    right: "Formula"


@dataclass(frozen=True, slots=True)
class Iff:
    """Both sides hold, or neither does."""

    left: "Formula"
    right: "Formula"


Quantifier: TypeAlias = Literal["Exist", "Forall"]


@dataclass(frozen=True, slots=True)
class Quantified:
    """A formula under quantifiers. `prefix` holds (quantifier, variable) pairs, outermost first."""

    prefix: tuple[tuple[Quantifier, str], ...]
    body: "Formula"

    def __post_init__(self) -> None:
        if isinstance(self.body, Quantified):
            object.__setattr__(self, "prefix", self.prefix + self.body.prefix)
            object.__setattr__(self, "body", self.body.body)


Formula: TypeAlias = Atom | Truth | Not | And | Or | Implies | Iff | Quantified


def conjunction(operands: Iterable[Formula]) -> Formula:
    """Give the conjunction of any number of formulas. The conjunction of none is true."""
    operands = tuple(operands)
    if not operands:
        return Truth(True)
    return operands[0] if len(operands) == 1 else And(operands)


def conjuncts_of(formula: Formula) -> tuple[Formula, ...]:
    """Give the operands of a conjunction. Any other formula is its own only conjunct."""
    return formula.operands if isinstance(formula, And) else (formula,)


def parts(formula: Formula) -> tuple[Formula, ...]:
    """Give the formulas that stand directly inside a formula."""
    match formula:
        case Atom() | Truth():
            return ()
        case And() | Or():
            return formula.operands
        case Not():
            return (formula.operand,)
        case Quantified():
            return (formula.body,)
        case _:
            return (formula.left, formula.right)


def leaves(formula: Formula) -> Iterator[Atom | Truth]:
    """Give every atom and truth value, in the order written."""
    pending = [formula]
    while pending:
        formula = pending.pop()
        if isinstance(formula, (Atom, Truth)):
            yield formula
        else:
            pending += reversed(parts(formula))


def subterms(terms: Iterable[Term]) -> Iterator[Term]:
    """Give each term, followed by all the terms inside that term."""
    for term in terms:
        yield term
        if isinstance(term, Function):
            yield from subterms(term.terms)


def free_variables(formula: Formula) -> set[str]:
    """Give the names of the variables that no quantifier binds."""
    if isinstance(formula, Atom):
        return {term.name for term in subterms(formula.terms) if isinstance(term, Variable)}
    free = set[str]().union(*map(free_variables, parts(formula)))
    if isinstance(formula, Quantified):
        free -= {name for _, name in formula.prefix}
    return free
