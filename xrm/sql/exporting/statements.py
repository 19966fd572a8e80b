"""One exported query: a chain of named SELECTs that starts at the user's own tables."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from xrm.base.messages import quoted
from xrm.data.tables.respelling import may_have_other_spellings, typed_spelling
from xrm.logic.formulas import Atom, Formula, Variable
from xrm.model.document import Document
from xrm.sql.exporting.portable import DIGITS, PortableExpressions, PortableProgram
from xrm.sql.exporting.quoting import Quoting
from xrm.sql.generating import Step, TooComplex, Unbounded
from xrm.sql.plans import Absent, Group, Plan, Planner, Scan, Stored
from xrm.sql.sources import CannotEvaluate
from xrm.sql.staging import Select, with_clause

_PADDED_FRACTION = re.compile(r"(-?[0-9]+\.[0-9]*[1-9])0+")


def free_prefix(document: Document) -> str:
    """Give a start for the SELECTs' names, so that none hides a table of the user's."""
    prefix = "xrm_"
    while any(predicate.symbol.casefold().startswith(prefix) for predicate in document.predicates):
        prefix = f"x{prefix}"
    return prefix


class Statement:
    """Collects the SELECTs of one query. Its methods raise CannotEvaluate for what SQL cannot answer."""

    def __init__(self, document: Document, quoting: Quoting, prefix: str) -> None:
        self.document = document
        self.quoting = quoting
        self._prefix = prefix
        self._selects: list[Select] = []

    def afresh(self) -> "Statement":
        """Give a statement for another query on the same document."""
        return Statement(self.document, self.quoting, self._prefix)

    def add(self, stem: str, sql: str) -> str:
        """Add a SELECT, and give the name by which later SELECTs read the result."""
        name = self._next_name(stem)
        self._selects.append((name, sql))
        return name

    def _next_name(self, stem: str) -> str:
        return f"{self._prefix}{stem}{len(self._selects) + 1}"

    def ending_in(self, last_select: str) -> str:
        """Give the whole query."""
        return f"{with_clause(self._selects)}\n{last_select}"

    def rows(self, symbol: str, places: Iterable[int]) -> str:
        """Add all the rows of a predicate: each cell as raw0, raw1, ..., and the values at the places as c0, c1, ..."""
        all_places = range(self.document.predicates_by_symbol[symbol].arity)
        if symbol in self.document.views_by_symbol:
            variables = [f"c{place}" for place in all_places]
            answers = self.answers(Atom(symbol, tuple(map(Variable, variables))), variables)
            columns = ", ".join(f"k{place} AS raw{place}, k{place} AS c{place}" for place in all_places)
            return self.add("rows", f"SELECT {columns} FROM {answers}")
        places = sorted(set(places))
        texts = self._texts(symbol, all_places, places)
        return self.add("rows", f"SELECT *,{self._values(places)}\n    FROM {texts}")

    def answers(self, formula: Formula, variables: Sequence[str]) -> str:
        """Add the distinct values of the variables that satisfy the formula, as k0, k1, ... beside a column q."""
        planner = Planner(self.document, self._stored_under_own_name)
        outer = planner.fresh(variables)
        try:
            plan = planner.query(formula, outer)
            last = self._run(plan, planner, frozenset(outer.values()))
        except Unbounded as error:
            raise CannotEvaluate(f"nothing bounds the variable {quoted(planner.names[error.args[0]])}") from None
        except TooComplex as error:
            raise CannotEvaluate(str(error)) from None
        except RecursionError:
            raise CannotEvaluate("a formula is nested too deeply, once its views are expanded") from None
        columns = "".join(f", v{outer[name]} AS k{number}" for number, name in enumerate(variables))
        return self.add("answers", f"SELECT q{columns} FROM {last}")

    def _stored_under_own_name(self, symbol: str) -> Stored | None:
        return None if symbol in self.document.views_by_symbol else Stored(symbol)

    def _run(self, plan: Plan, planner: Planner, needed: frozenset[int]) -> str:
        """Add the tables that a plan reads and the plan's steps, and give the last step's name."""
        columns_by_symbol: dict[str, set[str]] = defaultdict(set)
        for scan in _scans(plan):
            columns_by_symbol[scan.table].update(column for column, _ in scan.columns)
        tables = {symbol: self._distinct_values(symbol, columns) for symbol, columns in columns_by_symbol.items()}
        columns_by_table = {tables[symbol]: sorted(columns) for symbol, columns in columns_by_symbol.items()}

        literals = {slot: self.quoting.text(value) for slot, value in planner.constants.items()}
        for slot in planner.texts:
            literals[slot] = self._as_in_tables(planner.constants[slot], columns_by_table)
        expressions = PortableExpressions({literals[slot]: value for slot, value in planner.constants.items()})

        start = self.add("step", "SELECT 0 AS q")
        program = PortableProgram(f"{start}_", literals, expressions)
        last = program.run(_over_tables(plan, tables), Step(start, frozenset(literals)), needed)
        self._selects += program.steps
        return last.name

    def _distinct_values(self, symbol: str, columns: set[str]) -> str:
        """Add some columns of a table. DISTINCT makes SQLite store the values, and so index the values for a join."""
        places = sorted(int(column.removeprefix("c")) for column in columns)
        if not places:
            return self.add("table", f"SELECT DISTINCT 0 AS q FROM {self.quoting.table(symbol)}")
        texts = self._texts(symbol, places, places)
        return self.add("table", f"SELECT DISTINCT{self._values(places)}\n    FROM {texts}")

    def _texts(self, symbol: str, kept_places: Iterable[int], text_places: Iterable[int]) -> str:
        """Add a table's cells as raw0, raw1, ..., and trimmed texts as text0, text1, ..."""
        predicate = self.document.predicates_by_symbol[symbol]
        table = self.quoting.table(symbol)
        names = [self.quoting.name(attribute) for attribute in predicate.attributes]
        if not names:  # The columns are taken in order.
            names = [f"column{place + 1}" for place in range(predicate.arity)]
            numbered = self._next_name("columns")
            self._selects.append((f"{numbered}({', '.join(names)})", f"SELECT * FROM {table}"))
            table = numbered
        # Without the `t.`, SQLite would take the name of a column that is not there for a constant.
        columns = [f"t.{names[place]} AS raw{place}" for place in kept_places]
        columns += [f"TRIM(CAST(t.{names[place]} AS TEXT)) AS text{place}" for place in text_places]
        return self.add("texts", f"SELECT {', '.join(columns)} FROM {table} t")

    def _values(self, places: Iterable[int]) -> str:
        return ",".join(f"\n    {self._value(place)} AS c{place}" for place in places)

    def _value(self, place: int) -> str:
        """Write a cell's value in its one spelling, so that a table's types do not change what is equal."""
        text = f"text{place}"
        is_whole = f"RTRIM(LTRIM(LTRIM({text}, '-'), {DIGITS}), '0') = '.'"
        is_decimal = f"SUBSTR({self.quoting.type_of(f'raw{place}')}, 1, 7) IN ('DECIMAL', 'numeric')"
        is_instant = f"{text} LIKE '____-__-_____:__' OR {text} LIKE '____-__-_____:__:__'"
        with_seconds = f"SUBSTR(REPLACE({text}, 'T', ' ') || ':00', 1, 19)"
        cases = (
            f"WHEN {text} IN ('True', 'TRUE', 'False', 'FALSE') THEN LOWER({text})",
            f"WHEN {text} LIKE '%_.%0' AND ({is_whole} OR {is_decimal}) THEN RTRIM(RTRIM({text}, '0'), '.')",
            f"WHEN {is_instant} THEN REPLACE({with_seconds}, ' 00:00:00', '')",
            f"ELSE NULLIF({text}, '') END",
        )
        return "CASE " + "\n      ".join(cases)

    def _as_in_tables(self, constant: str, columns_by_table: dict[str, list[str]]) -> str:
        """Write a text constant in the tables' spelling. A database that read 1.50 as a number has 1.5."""
        as_written = self.quoting.text(constant)
        if not may_have_other_spellings(constant):
            return as_written
        padded = _PADDED_FRACTION.fullmatch(constant)
        usual = padded[1] if padded else typed_spelling(constant)
        searches = [
            f"EXISTS (SELECT 1 FROM {table} WHERE {as_written} IN ({', '.join(columns)}))"
            for table, columns in columns_by_table.items()
            if columns
        ]
        if usual == constant or not searches:
            return self.quoting.text(usual)
        spelling = f"CASE WHEN {' OR '.join(searches)} THEN {as_written} ELSE {self.quoting.text(usual)} END"
        return f"(SELECT spelling FROM {self.add('constant', f'SELECT {spelling} AS spelling')})"


def _scans(plan: Plan) -> Iterator[Scan]:
    match plan:
        case Scan():
            yield plan
        case Absent():
            yield from _scans(plan.part)
        case Group():
            for part in plan.parts:
                yield from _scans(part)


def _over_tables(plan: Plan, tables: dict[str, str]) -> Plan:
    """Put the name of a SELECT in the place of each predicate's symbol."""
    match plan:
        case Scan():
            return Scan(tables[plan.table], plan.columns, plan.slots)
        case Absent():
            return Absent(_over_tables(plan.part, tables), plan.slots)
        case Group():
            return Group(tuple(_over_tables(part, tables) for part in plan.parts), plan.is_any, plan.slots)
    return plan
