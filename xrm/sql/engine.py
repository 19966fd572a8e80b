"""Answering formulas on one data source. Formulas of one shape are answered by one statement."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from xrm.base.limits import MAX_VIEW_DEPTH
from xrm.base.lists import Floats
from xrm.base.messages import quoted
from xrm.base.progress import progress
from xrm.base.threads import blocks
from xrm.data.tables.databases import sql_name
from xrm.data.tables.respelling import were_values_typed
from xrm.logic.formulas import Atom, Formula, leaves
from xrm.model.document import Document
from xrm.sql.database import Connection, Database, load
from xrm.sql.generating import Program, Step, TooComplex, Unbounded
from xrm.sql.plans import Plan, Planner, Stored
from xrm.sql.sources import CannotEvaluate, DataSource, Relation
from xrm.sql.staging import staged, with_clause
from xrm.sql.values import TableValues, as_in_tables, select_cells

_FORMULAS_A_STATEMENT = 2**12  # bounds the rows that one statement holds at once
_VIEWS_WORTH_A_POOL = 4  # with fewer views, copying their rows costs more than the statements that it saves
_ROWS_FOR_ONE_CORE = 122_880  # DuckDB shares a table out among threads in groups of this many rows


@dataclass
class _SameShape:
    """Formulas that have one plan."""

    names: list[str]
    """What the first formula calls each slot."""
    rows: list[tuple[Any, ...]] = field(default_factory=list)
    """Each formula's position, and then its constants."""


class _Compiled(NamedTuple):
    """A plan as SQL."""

    start: str
    """The name of the table of constants."""
    steps: list[tuple[str, str]]
    """Names and their SELECTs; the last has the answers."""
    has_computed_answers: bool


class Answers(NamedTuple):
    """The answers of some formulas."""

    table: str
    """A table of the database: q is a formula's position, and k0, k1, ... are values of the variables."""
    refusals: dict[int, str]
    """Why a formula has no answer."""


class Engine:
    """A private DuckDB database, into which a predicate's rows are loaded when a formula first needs them."""

    def __init__(self, document: Document, data: DataSource) -> None:
        self.document = document
        self.data = data
        self._tables: dict[str, Stored | CannotEvaluate | None] = {}
        self._rows: dict[str, Relation] = {}
        self._values: list[TableValues] = []
        self._definitions: list[tuple[str, str]] = []
        """For `sql`, each table that was made, with a SELECT that gives its rows from the user's own tables."""
        self._pools = _pools_of(document)
        self._pooled: set[str] = set()
        self._names_made = 0
        self._database = Database()

    def close(self) -> None:
        """Free the database and its threads."""
        self._database.close()

    def fetch(self, sql: str) -> pl.DataFrame:
        """Run a query and give its rows."""
        return self._database.run(lambda connection: pl.DataFrame(connection.sql(sql)))

    def execute(self, sql: str) -> None:
        """Run a statement that gives no rows."""
        self._database.run(lambda connection: connection.execute(sql))

    def _name(self, stem: str) -> str:
        self._names_made += 1
        return f"{stem}{self._names_made}"

    def _load(self, name: str, frame: pl.DataFrame) -> None:
        self._database.run(lambda connection: load(connection, name, frame))

    def rows(self, symbol: str) -> Relation:
        """Give the rows of a predicate that is not a view."""
        self._table_of(symbol)
        return self._rows[symbol]

    def _table_of(self, symbol: str) -> Stored | None:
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

    def _loaded(self, symbol: str) -> Stored:
        """Load a predicate's rows from the data. Triples share one table, in which the relation is the tag."""
        rows = self.data.rows(self.document.predicates_by_symbol[symbol])
        if not rows.frame.width:
            raise CannotEvaluate(f"{quoted(symbol)} has arity 0, so no table can hold it")
        is_loaded = rows.tag is not None and any(each.tag is not None for each in self._rows.values())
        name = self._name("t") if rows.tag is None else "t0"
        self._rows[symbol] = rows
        if not is_loaded:
            self._load(name, rows.frame)
            self._definitions.append((name, self._select_from_users_table(symbol, rows)))
            is_typed = rows.is_typed or were_values_typed(self.document.provenance)
            self._values.append(TableValues(rows.frame, is_typed=is_typed))
        return Stored(name, rows.tag)

    def _select_from_users_table(self, symbol: str, rows: Relation) -> str:
        header = ("subject", "relation", "object") if rows.tag else rows.header or rows.frame.columns
        columns = dict(zip(rows.frame.columns, map(sql_name, header), strict=True))
        table = "main." + sql_name("triples" if rows.tag else symbol)
        return select_cells(table, columns, are_values=self.data.holds_values, padded=rows.padded)

    def _stored_view(self, symbol: str) -> Stored | None:
        """Compute a view that bounds its own variables, once. Any other view is expanded where it is used."""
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
        last_name, _ = steps[-1]
        steps.append((name, f"SELECT {columns} FROM {last_name}"))
        for statement in staged(steps, f"CREATE TABLE {name} AS"):
            self.execute(statement)
        self._definitions += [(start, _literals(planner.constants)), *steps]
        return Stored(name)

    def _pooled_table_of(self, symbol: str) -> Stored | None:
        """Views of one arity share a table, so formulas that differ only in which they use share a statement."""
        own = self._table_of(symbol)
        if own is None or symbol not in self._pools:
            return own
        pool = self._pools[symbol]
        if symbol not in self._pooled:
            self._pooled.add(symbol)
            rows = f"SELECT '{own.table}' AS tag, * FROM {own.table}"
            self.execute(f"CREATE TABLE IF NOT EXISTS {pool} AS {rows} LIMIT 0; INSERT INTO {pool} {rows}")
        return Stored(pool, tag=own.table)

    def _planned(
        self, formula: Formula, variables: Sequence[str], *, may_pool: bool = False
    ) -> tuple[Planner, Plan, list[int]]:
        """Plan a formula. Give the planner, which knows the constants, the plan, and the variables' slots."""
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

    def _compiled(self, plan: Plan, constants: list[int], slots: list[int], names: list[str]) -> _Compiled:
        """Write the SQL that gives the values of these slots. `names` is for messages."""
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
        return _Compiled(start, steps, has_computed_answers=not program.computed.isdisjoint(slots))

    def answer(self, formulas: Sequence[Formula], variables: Sequence[str]) -> Answers:
        """Find the distinct values of the variables that satisfy each formula. Other free variables are existential."""
        batches: dict[tuple[Plan, tuple[int, ...]], _SameShape] = {}
        refusals: dict[int, str] = {}
        slots: list[int] = []  # the same for every formula, since the variables get their slots first
        for number, formula in enumerate(formulas):
            try:
                planner, plan, slots = self._planned(formula, variables, may_pool=True)
                shape = (plan, tuple(planner.constants))
                batch = batches.setdefault(shape, _SameShape(planner.names))
                batch.rows.append((number, *planner.constants.values()))
            except CannotEvaluate as error:
                refusals[number] = str(error)
        table = self._name("a")
        columns = "".join(f", k{n} VARCHAR" for n in range(len(variables)))
        self.execute(f"CREATE TABLE {table} (q BIGINT{columns})")
        jobs = []
        for (plan, constants), batch in batches.items():
            try:
                compiled = self._compiled(plan, list(constants), slots, batch.names)
                jobs.append(partial(_insert_answers, table, compiled, list(constants), batch.rows))
            except CannotEvaluate as error:
                refusals |= dict.fromkeys((row[0] for row in batch.rows), str(error))
        with progress("Evaluating", len(formulas)) as advance, closing(self._results_of(jobs)) as results:
            for answered in results:
                advance(answered)
        return Answers(table, refusals)

    def _results_of(self, jobs: Sequence[Callable[[Connection], int]]) -> Generator[int, None, None]:
        """Run the jobs. Where the tables are too small for DuckDB to use every core, run several jobs at once."""
        if all(rows.frame.height <= _ROWS_FOR_ONE_CORE for rows in self._rows.values()):
            yield from self._database.run_together(jobs)
        else:
            yield from map(self._database.run, jobs)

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
        """Give one formula's answers, sorted, in columns k0, k1, ... beside q. Raises CannotEvaluate."""
        table, refusals = self.answer([formula], variables)
        if refusals:
            raise CannotEvaluate(refusals[0])
        return self.fetch(f"FROM {table} ORDER BY ALL")

    def sql(self, formulas: dict[str, Formula], variables: Sequence[str]) -> str:
        """Write a WITH clause that defines these names over the user's own tables, to read or to run elsewhere."""
        steps = []
        for name, formula in formulas.items():
            planner, plan, slots = self._planned(formula, variables)
            start, own, _ = self._compiled(plan, list(planner.constants), slots, planner.names)
            columns = ", ".join(f"k{n} AS {sql_name(variable)}" for n, variable in enumerate(variables))
            last_name, _ = own[-1]
            steps.append((start, _literals(planner.constants)))
            steps += own
            steps.append((name, f"SELECT {columns} FROM {last_name}"))
        return with_clause([*self._definitions, *steps])


def _insert_answers(
    table: str, compiled: _Compiled, constants: list[int], rows: list[tuple[Any, ...]], connection: Connection
) -> int:
    """Add the answers of formulas of one shape to the table, and give the number of formulas."""
    for block in blocks(len(rows), _FORMULAS_A_STATEMENT):
        load(connection, compiled.start, _constants(constants, rows[block]))
        for statement in staged(compiled.steps, f"INSERT INTO {table}"):
            connection.execute(statement)
    return len(rows)


def _pools_of(document: Document) -> dict[str, str]:
    """Name the shared table of each view whose arity is common enough for a pool."""
    arities = {view.symbol: len(view.variables) for view in document.views}
    views_of_arity = Counter(arities.values())
    return {symbol: f"p{arity}" for symbol, arity in arities.items() if views_of_arity[arity] >= _VIEWS_WORTH_A_POOL}


def _constants(slots: list[int], rows: list[tuple[Any, ...]]) -> pl.DataFrame:
    """Make the table of constants, with a row for each formula."""
    return pl.DataFrame(rows, {"q": pl.Int64} | {f"v{slot}": pl.String for slot in slots}, orient="row")


def _literals(constants: dict[int, str]) -> str:
    """Write one formula's table of constants as a SELECT."""
    doubled = {slot: value.replace("'", "''") for slot, value in constants.items()}
    return "SELECT 0 AS q" + "".join(f", '{value}' AS v{slot}" for slot, value in doubled.items())
