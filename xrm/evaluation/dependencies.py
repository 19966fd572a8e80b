"""Functional dependencies, keys and inclusions against the data, with their allowed errors and missing values."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.base.lists import Mask, Rows
from xrm.base.messages import clipped, counted, quoted
from xrm.evaluation.engines import Engines
from xrm.evaluation.partitions import Partition
from xrm.logic.formulas import Atom, Variable
from xrm.model.declarations import Dependency, Inclusion, Key, Predicate, TableClaim
from xrm.sql.sources.tables import Tables

# A message has room for a few cases, and for the start of each cell.
CASES_SHOWN = 3
CELL_WIDTH = 40
_UNITS = {"g1": "pairs of rows", "g3": "rows", "values": "distinct values"}


class _Share(NamedTuple):
    part: int
    whole: int


class _Violations(NamedTuple):
    """How far a dependency is from holding exactly."""

    extent: str
    """What breaks the dependency, worded to follow "fails"."""
    rows: Rows
    """All the rows that break the dependency, in order."""
    samples: list[int]
    error: _Share | None
    """The error in the claim's own measure, if the claim allows one."""


class _Table:
    """A predicate's rows. A column is read, and its rows are grouped, when a dependency first needs the column."""

    def __init__(
        self,
        predicate: Predicate,
        read_column: Callable[[int], pl.Series],
        read_row: Callable[[int], Sequence[str | None]],
    ) -> None:
        self._predicate = predicate
        self._read_column = read_column
        self._read_row = read_row
        self._columns: dict[str, pl.Series] = {}
        self._partitions: dict[tuple[str, bool], Partition] = {}

    def column(self, attribute: str) -> pl.Series:
        """Give an attribute's values. A missing value is null."""
        if attribute not in self._columns:
            self._columns[attribute] = self._read_column(self._predicate.attributes.index(attribute))
        return self._columns[attribute]

    def frame(self, attributes: Sequence[str]) -> pl.DataFrame:
        """Give the attributes as numbered columns, since an attribute may be named twice."""
        return pl.DataFrame({f"c{number}": self.column(attribute) for number, attribute in enumerate(attributes)})

    def partition(self, attribute: str, *, are_missing_distinct: bool) -> Partition:
        """Group the rows by one attribute."""
        key = (attribute, are_missing_distinct)
        if key not in self._partitions:
            values = self.column(attribute)
            self._partitions[key] = Partition.of_column(values, are_missing_distinct=are_missing_distinct)
        return self._partitions[key]

    def rows_covered_by(self, claim: TableClaim) -> Rows:
        """Give the rows that a claim is about: all, or else the rows without a missing value."""
        columns = [self.column(attribute) for attribute in claim.attributes]
        is_covered: Mask = np.ones(len(columns[0]), np.bool_)
        for column in columns:
            if claim.missing is None and column.has_nulls():
                is_covered &= column.is_not_null().to_numpy()
        return np.flatnonzero(is_covered)

    def grouped_by(self, attributes: Sequence[str], claim: TableClaim, rows: Rows) -> Partition:
        """Group these rows by several attributes, with the claim's rule for missing values."""
        partitions = [self.partition(name, are_missing_distinct=claim.missing == "distinct") for name in attributes]
        return Partition.of_all((partition.of_rows(rows) for partition in partitions), len(rows))

    def describe(self, claim: TableClaim, row: int) -> str:
        """Spell a row: the values that the claim is about, and then all the cells."""
        values = []
        for attribute in dict.fromkeys(claim.attributes):
            value = self.column(attribute)[row]
            values.append(f"{attribute} is missing" if value is None else f"{attribute} = {quoted(value)}")
        cells = ", ".join(clipped(cell or "", CELL_WIDTH) for cell in self._read_row(row))
        return f"{', '.join(values)} in {claim.symbol}({cells})"


class TableChecker:
    """Checks the dependencies of one document. Each table is read once, and the engine is opened only for a view."""

    def __init__(self, engines: Engines) -> None:
        self._document = engines.document
        referential = self._document.referentials[0] if self._document.referentials else None
        self._data = engines.data_for(referential)
        self.open_engine = partial(engines.engine_for, referential)
        """Gives the engine on the data that the document's claims are about."""
        self._tables: dict[str, _Table] = {}

    def breach(self, claim: TableClaim) -> str | None:
        """Say how the data breaks the claim, in words that follow "fails"; or give None. Raises CannotEvaluate."""
        table = self._table(claim.symbol)
        violations = self._violations(claim)
        if violations is None:
            return None
        extent = violations.extent
        if claim.error is not None and violations.error is not None:
            part, whole = violations.error
            if part / whole <= claim.error.share:
                return None
            error = f"{part / whole:.7g} ({part:,} of {whole:,} {_UNITS[claim.error.measure]})"
            extent = f"with a {claim.error.measure} error of {error}, above the allowed {claim.error.share}"
        samples = "; ".join(table.describe(claim, row) for row in violations.samples)
        return f"{extent}: {samples}"

    def kept_and_broken(self, claim: TableClaim) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Give the rows that keep the claim exactly, and the rows that break the claim. Raises CannotEvaluate."""
        table = self._table(claim.symbol)
        attributes = self._document.predicates_by_symbol[claim.symbol].attributes
        rows = pl.DataFrame({attribute: table.column(attribute) for attribute in attributes})
        violations = self._violations(claim)
        broken = np.empty(0, np.intp) if violations is None else violations.rows
        kept = np.setdiff1d(table.rows_covered_by(claim), broken, assume_unique=True)
        return rows[kept], rows[broken]

    def sides_of(self, claim: Dependency) -> tuple[Partition, Partition]:
        """Group the rows by an FD's determinants, and by its dependents. Raises CannotEvaluate."""
        table = self._table(claim.symbol)
        rows = table.rows_covered_by(claim)
        return table.grouped_by(claim.determinants, claim, rows), table.grouped_by(claim.dependents, claim, rows)

    def _violations(self, claim: TableClaim) -> _Violations | None:
        table = self._table(claim.symbol)
        if isinstance(claim, Inclusion):
            return _strays(claim, table, self._table(claim.target))
        return _clashes(claim, table)

    def _table(self, symbol: str) -> _Table:
        if symbol not in self._tables:
            self._tables[symbol] = self._read(self._document.predicates_by_symbol[symbol])
        return self._tables[symbol]

    def _read(self, predicate: Predicate) -> _Table:
        if predicate.symbol in self._document.views_by_symbol:
            variables = [f"c{place}" for place in range(predicate.arity)]
            atom = Atom(predicate.symbol, tuple(map(Variable, variables)))
            rows = self.open_engine().values(atom, variables).drop("q")
        elif isinstance(self._data, Tables):
            return _Table(predicate, *self._data.readers_of(predicate))
        else:
            relation = self._data.rows(predicate)
            rows = relation.frame if relation.tag is None else relation.frame.filter(tag=relation.tag).drop("tag")
            # Only a table can repeat a row. A fact or a triple that is stated twice is still one.
            rows = rows.unique(maintain_order=True)
        rows = rows.cast(pl.String)
        return _Table(predicate, rows.to_series, rows.row)


def _clashes(claim: Dependency | Key, table: _Table) -> _Violations | None:
    """Find the groups of rows that agree on the determinants, and have more than one class.

    A class is the rows of a group that agree on the dependents. Under a key, each row is a class by itself.
    """
    rows = table.rows_covered_by(claim)
    if isinstance(claim, Dependency):
        determinants = claim.determinants
        dependents = table.grouped_by(claim.dependents, claim, rows)
    else:
        determinants = claim.attributes
        dependents = Partition(np.arange(len(rows)), len(rows))
    groups = table.grouped_by(determinants, claim, rows)
    is_broken = groups.is_split_by(dependents)
    if not is_broken.any():
        return None

    error = None
    if claim.error is not None:
        classes = dependents if isinstance(claim, Key) else Partition.of_all([groups, dependents], len(rows))
        if claim.error.measure == "g1":
            error = _Share(groups.pairs - classes.pairs, len(rows) * (len(rows) - 1) // 2)
        else:
            error = _Share(len(rows) - int(groups.largest_parts(classes).sum()), len(rows))

    extent = "on this data"
    if determinants:
        extent = f"for {counted(int(is_broken.sum()), 'value')} of {', '.join(determinants)}"
    is_clashing = is_broken[groups.labels]
    first = np.argmax(is_clashing)
    is_rival = (groups.labels == groups.labels[first]) & (dependents.labels != dependents.labels[first])
    samples = [int(rows[first]), int(rows[np.argmax(is_rival)])]
    samples.sort(key=lambda row: [table.column(name)[row] or "" for name in claim.attributes])
    return _Violations(extent, rows[is_clashing], samples, error)


def _strays(claim: Inclusion, table: _Table, target: _Table) -> _Violations | None:
    """Find the rows whose values are in no row of the target."""
    values = table.frame(claim.attributes)
    columns = values.columns
    values = values.with_row_index("row")
    if claim.missing is None:
        values = values.drop_nulls()
    known = target.frame(claim.target_attributes)
    strays = values.join(known, on=columns, how="anti", nulls_equal=claim.missing == "equal")
    if not strays.height:
        return None

    def count_distinct(rows: pl.DataFrame) -> int:
        comparable = rows.drop_nulls() if claim.missing == "distinct" else rows
        return comparable.select(columns).unique().height + rows.height - comparable.height

    error = _Share(strays.height, values.height)
    if claim.error is not None and claim.error.measure == "values":
        error = _Share(count_distinct(strays), count_distinct(values))
    extent = f"for {counted(strays.height, 'row')} that {quoted(claim.target)} does not have"
    rows = np.sort(strays["row"].to_numpy().astype(np.intp))
    return _Violations(extent, rows, rows[:CASES_SHOWN].tolist(), error)
