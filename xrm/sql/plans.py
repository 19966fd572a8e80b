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
    """A built-in function of some values."""

    symbol: str
    operands: tuple["Slot | Call", ...]


Value: TypeAlias = Slot | Call


def slots_of(value: Value) -> frozenset[int]:
    """Give the slots that a value is computed from."""
    if isinstance(value, Slot):
        return frozenset([value.number])
    return frozenset().union(*map(slots_of, value.operands))


class Stored(NamedTuple):
    """Where the database keeps a predicate's rows."""

    table: str
    tag: str | None = None
    """In a table that several predicates share, what the column `tag` holds in this predicate's rows."""


@dataclass(frozen=True)
class Scan:
    """A table has a row with these values. `columns` pairs each column with its slot."""

    table: str
    columns: tuple[tuple[str, int], ...]
    slots: frozenset[int] = field(compare=False)


@dataclass(frozen=True)
class Test:
    """A comparison of two values holds."""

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
    """Group the parts, without needless nesting."""
    flat: list[Plan] = []
    for part in parts:
        if isinstance(part, Group) and len(part.parts) == 1:
            part = part.parts[0]
        if isinstance(part, Group) and part.is_any == is_any:
            flat += part.parts
        else:
            flat.append(part)
    return Group(tuple(flat), is_any, frozenset().union(*(part.slots for part in flat)))


def _test(symbol: str, left: Value, right: Value) -> Test:
    return Test(symbol, left, right, slots_of(left) | slots_of(right))


class Planner:
    """Plans one formula. Formulas that differ only in constants and variable names get equal plans.

    `table_of` says where a predicate's rows are, or gives None for a view that is expanded where it is used.
    """

    def __init__(self, document: Document, table_of: Callable[[str], Stored | None]) -> None:
        self._document = document
        self._table_of = table_of
        self.names: list[str] = []
        """What the formula calls each slot."""
        self.constants: dict[int, str] = {}
        """The value of each slot that stands for a constant."""
        self.texts: list[int] = []
        """The slots of the constants that the formula gives as text, and not as numbers."""
        self._atoms = 0

    def fresh(self, names: Iterable[str]) -> dict[str, int]:
        """Give each distinct name a new slot."""
        slots = {name: len(self.names) + number for number, name in enumerate(dict.fromkeys(names))}
        self.names += slots
        return slots

    def _unnamed(self) -> Slot:
        return Slot(self.fresh(["_"])["_"])

    def _constant(self, value: str) -> int:
        slot = self.fresh([value])[value]
        self.constants[slot] = value
        return slot

    def query(self, formula: Formula, outer: Mapping[str, int]) -> Plan:
        """Plan a formula whose variables have the slots in `outer`. Any other free variable is existential."""
        return self._plan(formula, _Opening(self, outer), holds=True)

    def _plan(self, formula: Formula, scope: Mapping[str, int], holds: bool) -> Plan:
        """Plan the formula or, if `holds` is false, its negation. Negations are pushed inwards."""
        match formula:
            case Truth(value):
                # All of no parts is true, and any of no parts is false.
                return group((), is_any=value != holds)
            case Not(operand):
                return self._plan(operand, scope, not holds)
            case And(operands) | Or(operands):
                parts = [self._plan(each, scope, holds) for each in operands]
                return group(parts, is_any=isinstance(formula, Or) == holds)
            case Implies(left, right):
                return self._plan(Or((Not(left), right)), scope, holds)
            case Iff(left, right):
                right = right if holds else Not(right)
                both = And((left, right))
                neither = And((Not(left), Not(right)))
                return self._plan(Or((both, neither)), scope, holds=True)
        # An atom or a quantifier has variables of its own, so its negation is an absence.
        is_existential = not isinstance(formula, Quantified) or formula.prefix[0][0] == "Exist"
        if is_existential == holds:
            return self._inside(formula, scope, holds)
        shared = {scope[name] for name in sorted(free_variables(formula))}
        first_inner_slot = len(self.names)
        part = self._inside(formula, scope, not holds)
        shared |= {slot for slot in range(first_inner_slot, len(self.names)) if slot in self.constants}
        return Absent(part, frozenset(shared) & part.slots)

    def _inside(self, formula: Atom | Quantified, scope: Mapping[str, int], holds: bool) -> Plan:
        """Plan an atom, or what stands inside the first run of like quantifiers."""
        if isinstance(formula, Atom):
            return self._atom(formula, scope)
        prefix = formula.prefix
        first_kind = prefix[0][0]
        run_length = next((n for n, (kind, _) in enumerate(prefix) if kind != first_kind), len(prefix))
        later_quantifiers = prefix[run_length:]
        body = Quantified(later_quantifiers, formula.body) if later_quantifiers else formula.body
        outer = {name: scope[name] for name in sorted(free_variables(formula))}
        inner = self.fresh(name for _, name in prefix[:run_length])
        return self._plan(body, outer | inner, holds)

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
        values: dict[int, Value] = {}
        for number, term in enumerate(atom.terms):
            position = number if term.attribute is None else predicate.attributes.index(term.attribute)
            values[position] = self._value(term, scope)
        if atom.symbol in COMPARISONS:
            left = values.get(0) or self._unnamed()
            right = values.get(1) or self._unnamed()
            return _test(atom.symbol, left, right)
        stored = self._table_of(atom.symbol)
        if stored is None:
            return self._expanded(self._document.views_by_symbol[atom.symbol], values)
        return self._scanned(stored, values)

    def _scanned(self, stored: Stored, values: dict[int, Value]) -> Plan:
        """Plan an atom over a table. `values` has the atom's arguments by position."""
        columns = []
        tests = []
        if stored.tag is not None:
            columns.append(("tag", self._constant(stored.tag)))
        for position, value in values.items():
            if isinstance(value, Call) or value.is_number:  # compared as numbers, not as text
                cell = self._unnamed()
                tests.append(_test("=", cell, value))
            else:
                cell = value
            columns.append((f"c{position}", cell.number))
        scan = Scan(stored.table, tuple(columns), frozenset(slot for _, slot in columns))
        return group([scan, *tests])

    def _expanded(self, view: View, values: dict[int, Value]) -> Plan:
        """Plan the view's query in place of an atom. A view's variable takes its argument's slot, or is equated."""
        inner: dict[str, int] = {}
        tests = []
        for position, value in values.items():
            name = view.variables[position]
            if name not in inner and isinstance(value, Slot) and not value.is_number:
                inner[name] = value.number
                continue
            if name not in inner:
                inner |= self.fresh([name])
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
