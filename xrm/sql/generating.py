"""From a plan to SQL: a chain of small SELECTs, each keeping only the distinct values that are still needed.

The text holds no name and no constant of the user's: tables, columns and variables are numbered, and constants
come in as rows of the first table.
"""

from collections.abc import Iterable
from typing import NamedTuple

from xrm.base.limits import MAX_CARRIED_VALUES
from xrm.logic.formulas import NUMBER
from xrm.sql.plans import Absent, Call, Group, Plan, Scan, Slot, Test, Value, group, slots_of

_MOST_STEPS = 5000
_MOST_CARRIED_CONSTANTS = 16  # more than a mined rule has, so that its steps need no further join
_MOST_UNITED = 7  # with their own steps, so many alternatives fit in one statement


class Unbounded(Exception):
    """Nothing limits the values of this slot."""


class TooComplex(Exception):
    """The formula is past a limit, which the message names."""


class Step(NamedTuple):
    """A table with the column q, for the formula's number, and a column v1, v2, ... for each slot."""

    name: str
    slots: frozenset[int]


def _as_number(text: str) -> str:
    return f"(CASE WHEN regexp_full_match({text}, '{NUMBER.pattern}') THEN TRY_CAST({text} AS DOUBLE) END)"


def _number(value: Value, cells: dict[int, str]) -> str:
    if isinstance(value, Slot):
        return _as_number(cells[value.number])
    first, *rest = operands = [_number(each, cells) for each in value.operands]
    if value.symbol in ("min", "max"):  # least() would pass over a missing value
        return f"list_sort([{', '.join(operands)}], '{'ASC' if value.symbol == 'min' else 'DESC'}', 'NULLS FIRST')[1]"
    if value.symbol == "/":
        return f"({first} / nullif({rest[0]}, 0))"
    return f"({f' {value.symbol} '.join(operands if rest or value.symbol != '-' else ['0', first])})"


def _is_numeric(value: Value) -> bool:
    return isinstance(value, Call) or value.is_number


def _finite(value: Value, cells: dict[int, str]) -> str:
    """DuckDB puts NaN above every number."""
    number = _number(value, cells)
    return f"(CASE WHEN isfinite({number}) THEN {number} END)" if isinstance(value, Call) else number


def _spelt(number: str) -> str:
    return f"regexp_replace(CAST({number} + 0 AS VARCHAR), '\\.0$', '')"


def _text(value: Value, cells: dict[int, str]) -> str:
    return cells[value.number] if isinstance(value, Slot) and not value.is_number else _spelt(_finite(value, cells))


def _respelt(text: str) -> str:
    """One spelling for each number, and any other text as it is."""
    return f"coalesce({_spelt(_as_number(text))}, {text})"


def _condition(test: Test, cells: dict[int, str], computed: set[int]) -> str:
    sides, symbol = (test.left, test.right), test.symbol
    as_numbers = f" {symbol} ".join(_finite(side, cells) for side in sides)
    texts = [_text(side, cells) for side in sides]
    as_texts = f" {symbol} ".join(texts)
    if any(map(_is_numeric, sides)):  # a word is not equal to a number, and is neither above it nor below
        return f"coalesce({as_numbers}, {as_texts})" if symbol == "!=" else as_numbers
    if symbol not in ("=", "!="):
        return f"coalesce({as_numbers}, {as_texts})"
    return as_texts if computed.isdisjoint(test.slots) else f" {symbol} ".join(map(_respelt, texts))


def _binding(plan: Plan, bound: frozenset[int]) -> tuple[int, Value] | None:
    """The slot that an equation gives a value to, and that value."""
    if isinstance(plan, Test) and plan.symbol == "=":
        for target, value in (plan.left, plan.right), (plan.right, plan.left):
            if isinstance(target, Slot) and target.number not in bound and slots_of(value) <= bound:
                return target.number, value
    return None


class Program:
    def __init__(self, prefix: str, constants: frozenset[int]) -> None:
        self._prefix = prefix
        self._start = prefix.removesuffix("_")  # the steps are named after the table of constants
        self._constants = constants
        # Carrying many constants through as many steps would take quadratic time, so then each step looks up its own.
        self._looked_up = constants if len(constants) > _MOST_CARRIED_CONSTANTS else frozenset[int]()
        self._made = 0
        self._carried = 0
        self.steps: list[tuple[str, str]] = []
        self.computed: set[int] = set()
        """The slots whose value is a number from an equation, and so equals every spelling of it."""

    def _add(self, sql: str, slots: frozenset[int]) -> Step:
        self._made += 1
        if self._made > _MOST_STEPS:
            raise TooComplex("a formula has too many alternatives to evaluate")
        self._carried += len(slots - self._looked_up)
        if self._carried > MAX_CARRIED_VALUES:
            raise TooComplex("a formula joins too many variables at once to evaluate; define parts of it as views")
        self.steps.append((f"{self._prefix}{len(self.steps) + 1}", sql))
        return Step(self.steps[-1][0], slots)

    def _select(
        self, cells: dict[int, str], needed: frozenset[int], source: str, conditions: Iterable[str] = ()
    ) -> Step:
        kept = needed.intersection(cells)
        columns = "".join(f", {cells[slot]} AS v{slot}" for slot in self._columns(kept))
        where = " AND ".join(conditions)
        if "c.v" in columns + where:
            source += f", {self._start} c"
            where = f"c.q = a.q AND {where}" if where else "c.q = a.q"
        return self._add(f"SELECT DISTINCT a.q{columns} FROM {source}" + (where and f" WHERE {where}"), kept)

    def _columns(self, slots: frozenset[int]) -> list[int]:
        """Give the slots that a step's table has columns for."""
        return sorted(slots - self._looked_up)

    def _cells(self, step: Step) -> dict[int, str]:
        """Give the SQL for each slot's value, where the step is called `a` and the table of constants `c`."""
        return {slot: f"c.v{slot}" if slot in self._looked_up else f"a.v{slot}" for slot in step.slots}

    def _kept(self, step: Step, needed: frozenset[int], conditions: Iterable[Test] = ()) -> Step:
        cells = self._cells(step)
        tests = [_condition(test, cells, self.computed) for test in conditions]
        return self._select(cells, needed, f"{step.name} a", tests) if tests or step.slots - needed else step

    def run(self, plan: Plan, step: Step, needed: frozenset[int]) -> Step:
        """The rows of `step` that satisfy the plan, extended to have exactly the needed slots."""
        if isinstance(plan, Group) and plan.is_any:
            return self._any(plan, step, needed)
        pending = list(group([plan]).parts)
        while pending:
            step = self._advance(pending, step, needed)
        if unbounded := needed - step.slots:
            raise Unbounded(min(unbounded))
        return self._kept(step, needed)

    def _any(self, plan: Group, step: Step, needed: frozenset[int]) -> Step:
        """Unite the rows that satisfy each alternative."""
        columns = "".join(f", v{slot}" for slot in self._columns(needed))
        alternatives = [self.run(part, step, needed) for part in plan.parts]
        if not alternatives:
            no_values = "".join(f", '' AS v{slot}" for slot in self._columns(needed))
            return self._add(f"SELECT 0 AS q{no_values} WHERE false", needed)
        # A few at a time, so that a long program can be cut between the unions.
        while len(alternatives) > 1:
            unions = []
            for first in range(0, len(alternatives), _MOST_UNITED):
                names = [each.name for each in alternatives[first : first + _MOST_UNITED]]
                rows = " UNION ALL ".join(f"SELECT q{columns} FROM {name}" for name in names)
                unions.append(self._add(f"SELECT DISTINCT * FROM ({rows})", needed))
            alternatives = unions
        return alternatives[0]

    def _advance(self, pending: list[Plan], step: Step, needed: frozenset[int]) -> Step:
        """Take the cheapest part that can run now out of `pending`, and run it."""
        bound = step.slots

        def take(chosen: list[Plan]) -> frozenset[int]:
            taken = set(map(id, chosen))
            pending[:] = [part for part in pending if id(part) not in taken]
            return needed.union(*(part.slots for part in pending))

        waiting_tests = [part for part in pending if isinstance(part, Test)]

        def ready(slots: frozenset[int]) -> list[Test]:
            return [test for test in waiting_tests if test.slots <= slots]

        # An equation is a hash join only if the table that its arithmetic reads comes first.
        equations = (part for part in pending if isinstance(part, Test) and part.symbol == "=")
        sides = (side for test in equations for side in (test.left, test.right) if isinstance(side, Call))
        operands = frozenset[int]().union(*map(slots_of, sides)) - bound

        variables = bound - self._constants  # a table that shares only a constant would multiply the rows

        def promise(scan: Scan) -> tuple[bool, bool, bool, bool, int]:
            # An inequality lets nearly every pair of rows through, so it joins nothing.
            narrowing = [test for test in ready(bound | scan.slots) if test.symbol != "!="]
            links = len(scan.slots & bound) + sum(2 * (test.symbol == "=") + 1 for test in narrowing)
            is_joined = bool(scan.slots & variables) or any(test.slots & variables for test in narrowing)
            return (
                scan.slots <= bound,
                is_joined,
                links > 0,
                bool(scan.slots & operands),
                links - len(scan.slots - bound),
            )

        if tests := ready(bound):
            return self._kept(step, take([*tests]), tests)
        if scans := [part for part in pending if isinstance(part, Scan)]:
            tests = ready(bound | (scan := max(scans, key=promise)).slots)
            return self._join(step, scan, tests, take([scan, *tests]))
        for part in pending:
            if isinstance(part, Absent) and part.slots <= bound:
                return self._without(step, part, take([part]))
        failure = self._try_groups(pending, step, needed)
        if isinstance(failure, Step):
            return failure
        for part in pending:
            if binding := _binding(part, bound):
                cells = self._cells(step)
                if _is_numeric(binding[1]) or slots_of(binding[1]) & self.computed:
                    self.computed.add(binding[0])
                cells[binding[0]] = _text(binding[1], cells)
                return self._select(cells, take([part]), f"{step.name} a", [f"{cells[binding[0]]} IS NOT NULL"])
        for part in pending:
            if isinstance(part, Group) and len(pending) > 1:  # its branches may each need a different rest first
                rest = [other for other in pending if other is not part]
                return self._any(
                    Group(tuple(group([each, *rest]) for each in part.parts), True, part.slots), step, take(pending[:])
                )
        raise failure or Unbounded(min(min(part.slots - bound) for part in pending))

    def _try_groups(self, pending: list[Plan], step: Step, needed: frozenset[int]) -> Step | Unbounded | None:
        failure = None
        for number, part in enumerate(pending):
            if isinstance(part, Group):
                later = needed.union(*(other.slots for other in pending[:number] + pending[number + 1 :]))
                made = len(self.steps)
                try:
                    step = self._any(part, step, later & (step.slots | part.slots))
                except Unbounded as error:
                    failure = error
                    del self.steps[made:]
                else:
                    del pending[number]
                    return step
        return failure

    def _join(self, step: Step, scan: Scan, tests: list[Test], needed: frozenset[int]) -> Step:
        cells = self._cells(step)
        conditions = []
        for column, slot in scan.columns:
            if slot in cells:
                sides = f"b.{column}", cells[slot]
                conditions.append(" = ".join(map(_respelt, sides) if slot in self.computed else sides))
            else:
                conditions.append(f"b.{column} IS NOT NULL")
            cells.setdefault(slot, f"b.{column}")
        conditions += [_condition(test, cells, self.computed) for test in tests]
        return self._select(cells, needed, f"{step.name} a, {scan.table} b", conditions)

    def _without(self, step: Step, absent: Absent, needed: frozenset[int]) -> Step:
        found = self.run(absent.part, self._kept(step, absent.slots), absent.slots)
        on = "".join(f" AND a.v{slot} = b.v{slot}" for slot in self._columns(absent.slots))
        cells = self._cells(step)
        return self._select(cells, needed, f"{step.name} a ANTI JOIN {found.name} b ON a.q = b.q{on}")
