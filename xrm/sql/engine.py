"""Answering formulas on one data source. Formulas of one shape are answered by one statement."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import duckdb
import numpy as np
import polars as pl

from xrm.base.limits import MAX_VIEW_DEPTH
from xrm.base.lists import Floats
from xrm.base.messages import quoted
from xrm.base.progress import progress
from xrm.base.threads import result_of, thread_count
from xrm.data.tables.databases import ArrowStream, connect_duckdb, sql_name
from xrm.errors import InputError
from xrm.logic.formulas import Atom, Formula, leaves
from xrm.model.document import Document
from xrm.sql.generating import Program, Step, TooComplex, Unbounded
from xrm.sql.plans import Plan, Planner
from xrm.sql.sources import CannotEvaluate, DataSource, Relation
from xrm.sql.staging import Select, staged, with_clause
from xrm.sql.values import TableValues, as_in_tables, select_cells

Result = TypeVar("Result")
_FORMULAS_A_STATEMENT = 2**12
_VIEWS_WORTH_A_POOL = 4


@dataclass
class _Batch:
    names: list[str]
    """What the first formula calls each slot."""
    rows: list[tuple[Any, ...]] = field(default_factory=list)


class _Statement(NamedTuple):
    start: str
    """The name of the table of constants."""
    steps: list[tuple[str, str]]
    """Names and their SELECTs; the last has the answers."""
    has_computed_answers: bool


class Answers(NamedTuple):
    table: str
    """A table of the database: q is a formula's position, and k0, k1, ... are values of the variables."""
    refusals: dict[int, str]
    """Why a formula has no answer."""


class Engine:
    def __init__(self, document: Document, data: DataSource) -> None:
        self.document, self.data = document, data
        self._tables: dict[str, tuple[str, str | None] | CannotEvaluate | None] = {}
        self._rows: dict[str, Relation] = {}
        self._values: list[TableValues] = []
        self._definitions: list[tuple[str, str]] = []
        arities = Counter(len(view.variables) for view in document.views)
        many = (view for view in document.views if arities[len(view.variables)] >= _VIEWS_WORTH_A_POOL)
        self._pools, self._pooled = {view.symbol: f"p{len(view.variables)}" for view in many}, set[str]()
        self._made, self._worker = 0, ThreadPoolExecutor(1)
        self._connection = connect_duckdb(
            python_enable_replacements=False, preserve_insertion_order=False, threads=thread_count(), temp_directory=""
        )
        self._connection.execute("SET max_expression_depth = 100000")

    def close(self) -> None:
        self._worker.shutdown()
        self._connection.close()

    def _run(self, work: Callable[[duckdb.DuckDBPyConnection], Result]) -> Result:
        """On another thread, so that Ctrl-C is seen and can interrupt the statement."""
        running = self._worker.submit(work, self._connection)
        try:
            return result_of(running)
        except duckdb.OutOfMemoryException as error:
            raise InputError(
                "evaluating ran out of memory; a formula may join tables that share no variable"
            ) from error
        finally:
            while not running.done():
                self._connection.interrupt()
                wait([running], 0.05)

    def fetch(self, sql: str) -> pl.DataFrame:
        return self._run(lambda connection: pl.DataFrame(connection.sql(sql)))

    def execute(self, sql: str) -> None:
        self._run(lambda connection: connection.execute(sql))

    def _execute_steps(self, steps: list[Select], action: str) -> None:
        for statement in staged(steps, action):
            self.execute(statement)

    def _name(self, stem: str) -> str:
        self._made += 1
        return f"{stem}{self._made}"

    def _load(self, name: str, frame: pl.DataFrame) -> None:
        self._connection.register("incoming", ArrowStream(frame))
        self.execute(f"CREATE OR REPLACE TABLE {name} AS FROM incoming")
        self._connection.unregister("incoming")

    def rows(self, symbol: str) -> Relation:
        """The rows of a predicate that is not a view."""
        self._table_of(symbol)
        return self._rows[symbol]

    def _table_of(self, symbol: str) -> tuple[str, str | None] | None:
        """Give a predicate's table and tag, or None for a view that is expanded where it is used."""
        if symbol not in self._tables:
            for needed in self._in_making_order(symbol):
                self._make_table(needed)
        table = self._tables[symbol]
        if isinstance(table, CannotEvaluate):
            raise table.with_traceback(None)
        return table

    def _make_table(self, symbol: str) -> None:
        try:
            is_view = symbol in self.document.views_by_symbol
            self._tables[symbol] = self._stored_view(symbol) if is_view else self._loaded(symbol)
        except CannotEvaluate as error:
            self._tables[symbol] = error

    def _in_making_order(self, symbol: str) -> list[str]:
        """List the views that a predicate needs and that have no table yet, each before its users, and then itself."""
        order: dict[str, None] = {}
        chain = [(symbol, self._views_used_by(symbol))]
        while chain:
            if len(chain) > MAX_VIEW_DEPTH:
                raise CannotEvaluate(f"{quoted(symbol)} is defined through a chain of over {MAX_VIEW_DEPTH} views")
            user, used = chain[-1]
            needed = next((each for each in used if each not in self._tables and each not in order), None)
            if needed is None:
                order[user] = None
                chain.pop()
            else:
                chain.append((needed, self._views_used_by(needed)))
        return list(order)

    def _views_used_by(self, symbol: str) -> Iterator[str]:
        views = self.document.views_by_symbol
        if symbol in views:
            for leaf in leaves(self.document.formula_of(views[symbol].query)):
                if isinstance(leaf, Atom) and leaf.symbol in views:
                    yield leaf.symbol

    def _loaded(self, symbol: str) -> tuple[str, str | None]:
        rows = self.data.rows(self.document.predicates_by_symbol[symbol])
        if not rows.frame.width:
            raise CannotEvaluate(f"{quoted(symbol)} has arity 0, so no table can hold it")
        is_loaded = rows.tag is not None and any(each.tag is not None for each in self._rows.values())
        name, self._rows[symbol] = self._name("t") if rows.tag is None else "t0", rows
        if not is_loaded:
            self._load(name, rows.frame)
            header = ("subject", "relation", "object") if rows.tag else rows.header or rows.frame.columns
            columns = dict(zip(rows.frame.columns, map(sql_name, header), strict=True))
            table = "main." + sql_name("triples" if rows.tag else symbol)
            self._definitions.append((name, select_cells(table, columns, are_values=self.data.holds_values)))
            self._values.append(TableValues(rows.frame, is_typed=rows.is_typed))
        return name, rows.tag

    def _stored_view(self, symbol: str) -> tuple[str, None] | None:
        """A view that bounds its own variables is computed once. Any other is expanded where it is used."""
        view = self.document.views_by_symbol[symbol]
        planner, plan, slots = self._planned(self.document.formula_of(view.query), view.variables)
        try:
            start, steps, is_computed = self._compiled(plan, list(planner.constants), slots, planner.names)
        except CannotEvaluate:
            return None
        if is_computed:  # a stored column would lose that it compares as a number
            return None
        name = self._name("w")
        columns = ", ".join(f"k{n} AS c{n}" for n in range(len(slots)))
        self._load(start, _constants(list(planner.constants), [(0, *planner.constants.values())]))
        steps.append((name, f"SELECT {columns} FROM {steps[-1][0]}"))
        self._execute_steps(steps, f"CREATE TABLE {name} AS")
        self._definitions += [(start, _literals(planner.constants)), *steps]
        return name, None

    def _pooled_table_of(self, symbol: str) -> tuple[str, str | None] | None:
        """Views of one arity share a table, so formulas that differ only in which they use share a statement."""
        table = self._table_of(symbol)
        if table is None or symbol not in self._pools:
            return table
        if symbol not in self._pooled:
            self._pooled.add(symbol)
            rows = f"SELECT '{table[0]}' AS tag, * FROM {table[0]}"
            pool = self._pools[symbol]
            self.execute(f"CREATE TABLE IF NOT EXISTS {pool} AS {rows} LIMIT 0; INSERT INTO {pool} {rows}")
        return self._pools[symbol], table[0]

    def _planned(
        self, formula: Formula, variables: Sequence[str], *, may_pool: bool = False
    ) -> tuple[Planner, Plan, list[int]]:
        planner = Planner(self.document, self._pooled_table_of if may_pool else self._table_of)
        outer = planner.fresh(variables)
        try:
            plan = planner.query(formula, outer)
        except RecursionError:
            raise CannotEvaluate("a formula is nested too deeply, once its views are expanded") from None
        if self.data.holds_values:
            for slot in planner.texts:
                planner.constants[slot] = as_in_tables(planner.constants[slot], self._values)
        return planner, plan, [outer[name] for name in variables]

    def _compiled(self, plan: Plan, constants: list[int], slots: list[int], names: list[str]) -> _Statement:
        start = self._name("s")
        program = Program(f"{start}_", frozenset(constants))
        try:
            last = program.run(plan, Step(start, frozenset(constants)), frozenset(slots))
        except Unbounded as error:
            name = quoted(names[error.args[0]])
            raise CannotEvaluate(
                f"nothing bounds the variable {name}, so the answer would depend on values outside the data"
            ) from None
        except TooComplex as error:
            raise CannotEvaluate(str(error)) from None
        except RecursionError:
            raise CannotEvaluate("a formula has too many alternatives to evaluate") from None
        columns = "".join(f", v{slot} AS k{n}" for n, slot in enumerate(slots))
        steps = [*program.steps, (f"{start}_0", f"SELECT q{columns} FROM {last.name}")]
        return _Statement(start, steps, not program.computed.isdisjoint(slots))

    def answer(self, formulas: Sequence[Formula], variables: Sequence[str]) -> Answers:
        """The distinct values of the variables that satisfy each formula. Its other free variables are existential."""
        batches: dict[tuple[Plan, tuple[int, ...]], _Batch] = {}
        refusals, slots = {}, list[int]()
        for number, formula in enumerate(formulas):
            try:
                planner, plan, slots = self._planned(formula, variables, may_pool=True)
                batch = batches.setdefault((plan, tuple(planner.constants)), _Batch(planner.names))
                batch.rows.append((number, *planner.constants.values()))
            except CannotEvaluate as error:
                refusals[number] = str(error)
        table = self._name("a")
        self.execute(f"CREATE TABLE {table} (q BIGINT{''.join(f', k{n} VARCHAR' for n in range(len(variables)))})")
        with progress("Evaluating", len(formulas)) as advance:
            for (plan, constants), batch in batches.items():
                try:
                    start, steps, _ = self._compiled(plan, list(constants), slots, batch.names)
                except CannotEvaluate as error:
                    refusals |= dict.fromkeys((row[0] for row in batch.rows), str(error))
                    continue
                for first in range(0, len(batch.rows), _FORMULAS_A_STATEMENT):
                    rows = batch.rows[first : first + _FORMULAS_A_STATEMENT]
                    self._load(start, _constants(list(constants), rows))
                    self._execute_steps(steps, f"INSERT INTO {table}")
                    advance(len(rows))
        return Answers(table, refusals)

    def count(self, formulas: Sequence[Formula], variables: Sequence[str]) -> Floats:
        """Count the answers of each formula. The count is NaN for a formula that cannot be evaluated."""
        numbers: dict[Formula, int] = {}
        positions = [numbers.setdefault(formula, len(numbers)) for formula in formulas]
        table, refusals = self.answer(list(numbers), variables)
        found = self.fetch(f"SELECT q, count(*) AS answers FROM {table} GROUP BY q")
        self.execute(f"DROP TABLE {table}")
        counts = np.zeros(len(numbers))
        counts[found["q"].to_numpy()] = found["answers"].to_numpy()
        counts[list(refusals)] = np.nan
        return counts[positions]

    def values(self, formula: Formula, variables: Sequence[str]) -> pl.DataFrame:
        """One formula's answers, sorted, in columns k0, k1, ... beside q. Raises CannotEvaluate."""
        table, refusals = self.answer([formula], variables)
        if refusals:
            raise CannotEvaluate(refusals[0])
        return self.fetch(f"FROM {table} ORDER BY ALL")

    def sql(self, formulas: dict[str, Formula], variables: Sequence[str]) -> str:
        """For reading, or for running elsewhere: a WITH clause that defines these names over the user's own tables."""
        steps = []
        for name, formula in formulas.items():
            planner, plan, slots = self._planned(formula, variables)
            start, own, _ = self._compiled(plan, list(planner.constants), slots, planner.names)
            columns = ", ".join(f"k{n} AS {sql_name(variable)}" for n, variable in enumerate(variables))
            steps += [(start, _literals(planner.constants)), *own, (name, f"SELECT {columns} FROM {own[-1][0]}")]
        return with_clause([*self._definitions, *steps])


def _constants(slots: list[int], rows: list[tuple[Any, ...]]) -> pl.DataFrame:
    return pl.DataFrame(rows, {"q": pl.Int64} | {f"v{slot}": pl.String for slot in slots}, orient="row")


def _literals(constants: dict[int, str]) -> str:
    doubled = {slot: value.replace("'", "''") for slot, value in constants.items()}
    return "SELECT 0 AS q" + "".join(f", '{value}' AS v{slot}" for slot, value in doubled.items())
