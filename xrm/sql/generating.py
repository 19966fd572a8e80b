"""Writing a plan as SQL: a chain of small SELECTs, each keeping only the distinct values that are still needed.

The text holds no name and no constant of the user's: tables, columns and variables are numbered, and constants
come in as rows of the first table.
"""

from collections.abc import Iterable
from typing import NamedTuple

from xrm.base.limits import MAX_CARRIED_VALUES
from xrm.sql.expressions import Cells, Expressions, is_numeric
from xrm.sql.plans import Absent, Call, Group, Plan, Scan, Slot, Test, Value, group, slots_of

_MOST_STEPS = 5000  # alternatives can multiply, so a short formula could otherwise take steps without end
_MOST_CARRIED_CONSTANTS = 16  # more than a mined rule has, so that its steps need no further join
_MOST_UNITED = 7  # with their own steps, so many alternatives fit in one statement
_LINKS_OF_EQUATION = 3  # an equation narrows a join far more than < or >, which counts as one link


class Unbounded(Exception):
    """Nothing limits the values of this slot."""


class TooComplex(Exception):
    """The formula is past a limit, which the message names."""


class Step(NamedTuple):
    """A table with the column q, for the formula's number, and a column v1, v2, ... for each slot."""

    name: str
    slots: frozenset[int]


def _binding(plan: Plan, bound: frozenset[int]) -> tuple[int, Value] | None:
    """If the plan is an equation that gives a new slot a value, give the slot and the value."""
    if isinstance(plan, Test) and plan.symbol == "=":
        for target, value in (plan.left, plan.right), (plan.right, plan.left):
            if isinstance(target, Slot) and target.number not in bound and slots_of(value) <= bound:
                return target.number, value
    return None


class _Promise(NamedTuple):
    """How good a table is to join next. The greater is the better, and an earlier field outweighs all later ones."""

    only_filters: bool
    is_joined: bool
    has_links: bool
    feeds_arithmetic: bool
    links_less_new_slots: int


def _ready(tests: list[Test], bound: frozenset[int]) -> list[Test]:
    """Give the tests whose slots are all bound."""
    return [test for test in tests if test.slots <= bound]


def _best_scan(scans: list[Scan], tests: list[Test], bound: frozenset[int], constants: frozenset[int]) -> Scan:
    """Choose the table whose join is likely to give the fewest rows."""
    # An equation is a hash join only if the table that its arithmetic reads comes first.
    sides = [side for test in tests if test.symbol == "=" for side in (test.left, test.right)]
    calls = [side for side in sides if isinstance(side, Call)]
    awaited_operands = frozenset[int]().union(*map(slots_of, calls)) - bound
    variables = bound - constants  # a table that shares only a constant would multiply the rows

    def promise(scan: Scan) -> _Promise:
        # An inequality lets nearly every pair of rows through, so it joins nothing.
        narrowing = [test for test in _ready(tests, bound | scan.slots) if test.symbol != "!="]
        links = len(scan.slots & bound)
        links += sum(_LINKS_OF_EQUATION if test.symbol == "=" else 1 for test in narrowing)
        return _Promise(
            only_filters=scan.slots <= bound,
            is_joined=bool(scan.slots & variables) or any(test.slots & variables for test in narrowing),
            has_links=links > 0,
            feeds_arithmetic=bool(scan.slots & awaited_operands),
            links_less_new_slots=links - len(scan.slots - bound),
        )

    return max(scans, key=promise)


def _take(pending: list[Plan], chosen: Iterable[Plan], needed: frozenset[int]) -> frozenset[int]:
    """Remove the chosen parts from `pending`, and give the slots that must outlast the chosen parts."""
    taken = set(map(id, chosen))
    pending[:] = [part for part in pending if id(part) not in taken]
    return needed.union(*(part.slots for part in pending))


class Program:
    """The steps that answer one plan. Each step extends or narrows the rows of an earlier step."""

    def __init__(self, prefix: str, constants: frozenset[int]) -> None:
        self._prefix = prefix
        self._start = prefix.removesuffix("_")  # the steps are named after the table of constants
        self._constants = constants
        self._expressions = Expressions()
        # Carrying many constants through as many steps would take quadratic time, so then each step looks up its own.
        self._looked_up = constants if len(constants) > _MOST_CARRIED_CONSTANTS else frozenset[int]()
        self._made = 0
        self._carried = 0
        self.steps: list[tuple[str, str]] = []
        """Each step's name and its SELECT."""
        self.computed: set[int] = set()
        """The slots whose value is a number from an equation, and so equals every spelling of it."""

    def _add(self, sql: str, slots: frozenset[int]) -> Step:
        self._made += 1
        if self._made > _MOST_STEPS:
            raise TooComplex("a formula has too many alternatives to evaluate")
        self._carried += len(slots - self._looked_up)
        if self._carried > MAX_CARRIED_VALUES:
            raise TooComplex("a formula joins too many variables at once to evaluate; define parts of it as views")
        name = f"{self._prefix}{len(self.steps) + 1}"
        self.steps.append((name, sql))
        return Step(name, slots)

    def _select(self, cells: Cells, needed: frozenset[int], source: str, conditions: Iterable[str] = ()) -> Step:
        """Add a step that keeps the needed cells of those rows of `source` that meet the conditions."""
        kept = needed.intersection(cells)
        columns = "".join(f", {cells[slot]} AS v{slot}" for slot in self._columns(kept))
        where = " AND ".join(conditions)
        if self._reads_table_of_constants(columns + where):
            source += f", {self._start} c"
            where = f"c.q = a.q AND {where}" if where else "c.q = a.q"
        sql = f"SELECT DISTINCT a.q{columns} FROM {source}"
        if where:
            sql += f" WHERE {where}"
        return self._add(sql, kept)

    def _reads_table_of_constants(self, sql: str) -> bool:
        return "c.v" in sql

    def _columns(self, slots: frozenset[int]) -> list[int]:
        """Give the slots that a step's table has columns for."""
        return sorted(slots - self._looked_up)

    def _cells(self, step: Step) -> Cells:
        """Give the SQL for each slot's value, where the step is called `a` and the table of constants `c`."""
        return {slot: f"c.v{slot}" if slot in self._looked_up else f"a.v{slot}" for slot in step.slots}

    def _kept(self, step: Step, needed: frozenset[int], conditions: Iterable[Test] = ()) -> Step:
        """Keep the rows that pass the tests, and of their slots only the needed ones."""
        cells = self._cells(step)
        tests = [self._expressions.condition(test, cells, self.computed) for test in conditions]
        if not tests and step.slots <= needed:
            return step
        return self._select(cells, needed, f"{step.name} a", tests)

    def run(self, plan: Plan, step: Step, needed: frozenset[int]) -> Step:
        """Give the rows of `step` that satisfy the plan, extended to have exactly the needed slots."""
        if isinstance(plan, Group) and plan.is_any:
            return self._any(plan, step, needed)
        pending = list(group([plan]).parts)
        while pending:
            step = self._advance(pending, step, needed)
        unbounded = needed - step.slots
        if unbounded:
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
                unions.append(self._add(f"SELECT DISTINCT * FROM ({rows}) u", needed))
            alternatives = unions
        return alternatives[0]

    def _advance(self, pending: list[Plan], step: Step, needed: frozenset[int]) -> Step:
        """Take the cheapest part that can run now out of `pending`, and run it."""
        bound = step.slots
        waiting_tests = [part for part in pending if isinstance(part, Test)]
        tests = _ready(waiting_tests, bound)
        if tests:
            return self._kept(step, _take(pending, tests, needed), tests)

        scans = [part for part in pending if isinstance(part, Scan)]
        if scans:
            scan = _best_scan(scans, waiting_tests, bound, self._constants)
            tests = _ready(waiting_tests, bound | scan.slots)
            return self._join(step, scan, tests, _take(pending, [scan, *tests], needed))

        for part in pending:
            if isinstance(part, Absent) and part.slots <= bound:
                return self._without(step, part, _take(pending, [part], needed))

        outcome = self._try_groups(pending, step, needed)
        if isinstance(outcome, Step):
            return outcome

        for part in pending:
            binding = _binding(part, bound)
            if binding is not None:
                slot, value = binding
                return self._bind(step, slot, value, _take(pending, [part], needed))

        for part in pending:
            if isinstance(part, Group) and len(pending) > 1:  # its branches may each need a different rest first
                rest = [other for other in pending if other is not part]
                branches = tuple(group([branch, *rest]) for branch in part.parts)
                pending.clear()
                return self._any(Group(branches, is_any=True, slots=part.slots), step, needed)

        raise outcome or Unbounded(min(min(part.slots - bound) for part in pending))

    def _try_groups(self, pending: list[Plan], step: Step, needed: frozenset[int]) -> Step | Unbounded | None:
        """Take out and run the first group that bounds its own slots. If no group does, give the last one's failure."""
        failure = None
        for number, part in enumerate(pending):
            if not isinstance(part, Group):
                continue
            others = pending[:number] + pending[number + 1 :]
            needed_later = needed.union(*(other.slots for other in others))
            steps_before = len(self.steps)
            try:
                step = self._any(part, step, needed_later & (step.slots | part.slots))
            except Unbounded as error:
                failure = error
                del self.steps[steps_before:]
            else:
                del pending[number]
                return step
        return failure

    def _bind(self, step: Step, slot: int, value: Value, needed: frozenset[int]) -> Step:
        """Give a new slot a value in each row. A row in which the value is undefined is dropped."""
        if is_numeric(value) or slots_of(value) & self.computed:
            self.computed.add(slot)
        cells = self._cells(step)
        cells[slot] = self._expressions.as_text(value, cells)
        return self._select(cells, needed, f"{step.name} a", [f"{cells[slot]} IS NOT NULL"])

    def _join(self, step: Step, scan: Scan, tests: list[Test], needed: frozenset[int]) -> Step:
        """Join a table on the slots that are bound, and bind its other slots."""
        cells = self._cells(step)
        conditions = []
        for column, slot in scan.columns:
            if slot in cells:
                sides = (f"b.{column}", cells[slot])
                conditions.append(" = ".join(map(self._expressions.respelt, sides) if slot in self.computed else sides))
            else:
                conditions.append(f"b.{column} IS NOT NULL")
            cells.setdefault(slot, f"b.{column}")
        conditions += [self._expressions.condition(test, cells, self.computed) for test in tests]
        return self._select(cells, needed, f"{step.name} a, {scan.table} b", conditions)

    def _without(self, step: Step, absent: Absent, needed: frozenset[int]) -> Step:
        """Drop the rows for which the absent part has an answer."""
        found = self.run(absent.part, self._kept(step, absent.slots), absent.slots)
        equal_slots = "".join(f" AND a.v{slot} = b.v{slot}" for slot in self._columns(absent.slots))
        return self._unmatched(step, found, f"a.q = b.q{equal_slots}", needed)

    def _unmatched(self, step: Step, found: Step, match: str, needed: frozenset[int]) -> Step:
        """Keep the rows `a` of the step that no row `b` of `found` matches."""
        return self._select(self._cells(step), needed, f"{step.name} a ANTI JOIN {found.name} b ON {match}")
