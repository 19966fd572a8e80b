"""Formulas in the shape that SQL needs: scans and tests under all, any and none.

Every bound variable gets a number of its own, so existential quantifiers vanish: a variable is simply dropped once
nothing needs it.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from xrm.base.limits import MAX_EVALUATED_ATOMS
from xrm.base.messages import quoted
from xrm.logic.formulas import (
    COMPARISONS,
    And,
    Atom,
    Constant,
    Formula,
    Iff,
    Implies,
    Not,
    Or,
    Quantified,
    Term,
    Truth,
    Variable,
    free_variables,
)
from xrm.model.declarations import Predicate, View
from xrm.model.document import Document
from xrm.sql.sources import CannotEvaluate

FUNCTIONS = ("+", "-", "*", "/", "min", "max")


class Slot(NamedTuple):
    """A variable. A constant is one too, bound from outside, so that one statement serves many formulas."""

    number: int
    is_number: bool = False


class Call(NamedTuple):
    symbol: str
    operands: tuple["Slot | Call", ...]


Value: TypeAlias = Slot | Call


def slots_of(value: Value) -> frozenset[int]:
    return frozenset([value.number]) if isinstance(value, Slot) else frozenset().union(*map(slots_of, value.operands))


@dataclass(frozen=True)
class Scan:
    table: str
    columns: tuple[tuple[str, int], ...]
    slots: frozenset[int] = field(compare=False)


@dataclass(frozen=True)
class Test:
    symbol: str
    left: Value
    right: Value
    slots: frozenset[int] = field(compare=False)


@dataclass(frozen=True)
class Group:
    """All of the parts hold or, with `is_any`, one does."""

    parts: tuple["Plan", ...]
    is_any: bool
    slots: frozenset[int] = field(compare=False)


@dataclass(frozen=True)
class Absent:
    """The part has no answer. `slots` are those that it shares with the outside."""

    part: "Plan"
    slots: frozenset[int]


Plan: TypeAlias = Scan | Test | Group | Absent


def group(parts: Iterable[Plan], *, is_any: bool = False) -> Group:
    """A group without needless nesting."""
    flat: list[Plan] = []
    for part in parts:
        part = part.parts[0] if isinstance(part, Group) and len(part.parts) == 1 else part
        flat += part.parts if isinstance(part, Group) and part.is_any == is_any else [part]
    return Group(tuple(flat), is_any, frozenset().union(*(part.slots for part in flat)))


def _test(symbol: str, left: Value, right: Value) -> Test:
    return Test(symbol, left, right, slots_of(left) | slots_of(right))


class Planner:
    """Plans one formula. Formulas that differ only in constants and variable names get equal plans.

    `table_of` gives a predicate's table and tag, or None for a view that has to be expanded where it is used.
    """

    def __init__(self, document: Document, table_of: Callable[[str], tuple[str, str | None] | None]) -> None:
        self._document, self._table_of = document, table_of
        self.names: list[str] = []
        self.constants: dict[int, str] = {}
        self.texts: list[int] = []
        """The slots of the constants that the formula gives as text, and not as numbers."""
        self._atoms = 0

    def fresh(self, names: Iterable[str]) -> dict[str, int]:
        slots = {name: len(self.names) + number for number, name in enumerate(dict.fromkeys(names))}
        self.names += slots
        return slots

    def _constant(self, value: str) -> int:
        slot = self.fresh([value])[value]
        self.constants[slot] = value
        return slot

    def query(self, formula: Formula, outer: Mapping[str, int]) -> Plan:
        """Free variables that `outer` lacks are existential."""
        return self._plan(formula, _Opening(self, outer), True)

    def _plan(self, formula: Formula, scope: Mapping[str, int], holds: bool) -> Plan:
        match formula:
            case Truth(value):
                return group((), is_any=value != holds)
            case Not(operand):
                return self._plan(operand, scope, not holds)
            case And(operands) | Or(operands):
                return group(
                    [self._plan(each, scope, holds) for each in operands], is_any=isinstance(formula, Or) == holds
                )
            case Implies(left, right):
                return self._plan(Or((Not(left), right)), scope, holds)
            case Iff(left, right):
                right = right if holds else Not(right)
                return self._plan(Or((And((left, right)), And((Not(left), Not(right))))), scope, True)
        # An atom or a quantifier has variables of its own, so its negation is an absence.
        is_existential = not isinstance(formula, Quantified) or formula.prefix[0][0] == "Exist"
        if is_existential == holds:
            return self._inside(formula, scope, holds)
        shared = {scope[name] for name in sorted(free_variables(formula))}
        first = len(self.names)
        part = self._inside(formula, scope, not holds)
        shared |= {slot for slot in range(first, len(self.names)) if slot in self.constants}
        return Absent(part, frozenset(shared) & part.slots)

    def _inside(self, formula: Atom | Quantified, scope: Mapping[str, int], holds: bool) -> Plan:
        if isinstance(formula, Atom):
            return self._atom(formula, scope)
        prefix = formula.prefix
        run = next((n for n, (kind, _) in enumerate(prefix) if kind != prefix[0][0]), len(prefix))
        outer = {name: scope[name] for name in sorted(free_variables(formula))}
        body = Quantified(prefix[run:], formula.body) if prefix[run:] else formula.body
        return self._plan(body, outer | self.fresh(name for _, name in prefix[:run]), holds)

    def _value(self, term: Term, scope: Mapping[str, int]) -> Value:
        if isinstance(term, Variable):
            return Slot(scope[term.name])
        if isinstance(term, Constant):
            slot = self._constant(term.value)
            if not term.is_number:
                self.texts.append(slot)
            return Slot(slot, term.is_number)
        if term.symbol not in FUNCTIONS:
            raise CannotEvaluate(f"the function {quoted(term.symbol)} is not built in; only {' '.join(FUNCTIONS)} are")
        return Call(term.symbol, tuple(self._value(each, scope) for each in term.terms))

    def _atom(self, atom: Atom, scope: Mapping[str, int]) -> Plan:
        self._atoms += 1
        if self._atoms > MAX_EVALUATED_ATOMS:
            raise CannotEvaluate(
                f"a formula has over {MAX_EVALUATED_ATOMS:,} atoms, once its views and each iff are expanded"
            )
        predicate: Predicate = self._document.predicates_by_symbol[atom.symbol]
        values = {
            n if term.attribute is None else predicate.attributes.index(term.attribute): self._value(term, scope)
            for n, term in enumerate(atom.terms)
        }
        if atom.symbol in COMPARISONS:
            return _test(atom.symbol, *(values.get(n) or Slot(self.fresh(["_"])["_"]) for n in (0, 1)))
        source = self._table_of(atom.symbol)
        if source is None:
            return self._expanded(self._document.views_by_symbol[atom.symbol], values)
        columns, tests = [] if source[1] is None else [("tag", self._constant(source[1]))], []
        for position, value in values.items():
            if isinstance(value, Call) or value.is_number:  # compared as numbers, not as text
                tests.append(_test("=", cell := Slot(self.fresh(["_"])["_"]), value))
                value = cell
            columns.append((f"c{position}", value.number))
        return group([Scan(source[0], tuple(columns), frozenset(slot for _, slot in columns)), *tests])

    def _expanded(self, view: View, values: dict[int, Value]) -> Plan:
        inner: dict[str, int] = {}
        tests = []
        for position, value in values.items():
            name = view.variables[position]
            if name not in inner and isinstance(value, Slot) and not value.is_number:
                inner[name] = value.number
            else:
                inner |= {} if name in inner else self.fresh([name])
                tests.append(_test("=", Slot(inner[name]), value))
        return group([*tests, self.query(self._document.formula_of(view.query), inner)])


class _Opening(dict[str, int]):
    """A scope that gives a slot to each new name, in the order met."""

    def __init__(self, planner: Planner, known: Mapping[str, int]) -> None:
        super().__init__(known)
        self._planner = planner

    def __missing__(self, name: str) -> int:
        self.update(self._planner.fresh([name]))
        return self[name]
