"""Functional dependencies, keys and inclusions against the data, with their allowed errors and missing values."""

from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from xrm.base.messages import clipped, counted, quoted
from xrm.logic.formulas import Atom, Variable
from xrm.model.declarations import Dependency, ErrorMeasure, Inclusion, Key, TableClaim
from xrm.sql.sources.tables import Tables

if TYPE_CHECKING:  # the engine loads DuckDB
    from xrm.sql.engine import Engine

# A message has room for a few cases, and for the start of each cell.
CASES_SHOWN = 3
CELL_WIDTH = 40
_UNITS = {"g1": "pairs of rows", "g3": "rows", "values": "distinct values"}


class _Share(NamedTuple):
    part: int
    whole: int


class _Violations(NamedTuple):
    """How far a dependency is from holding exactly."""

    errors: dict[ErrorMeasure, _Share]
    extent: str
    """What breaks the dependency, worded to follow "fails"."""
    samples: pl.DataFrame


class TableChecker:
    """Checks the dependencies of one document. Each table is read once."""

    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        self._tables: dict[str, pl.DataFrame] = {}

    def breach(self, claim: TableClaim) -> str | None:
        """Say how the data breaks the claim, in words that follow "fails"; or give None. Raises CannotEvaluate."""
        columns = self._columns(claim.symbol, claim.attributes)
        rows = self._rows(claim.symbol)
        if claim.missing is None:
            rows = rows.drop_nulls(columns)
        breach = self._strays(claim, rows) if isinstance(claim, Inclusion) else self._clashes(claim, rows)
        if breach is None:
            return None
        samples = "; ".join(self._describe(claim, row) for row in breach.samples.iter_rows(named=True))
        if claim.error is None:
            return f"{breach.extent}: {samples}"
        part, whole = breach.errors[claim.error.measure]
        if part / whole <= claim.error.share:
            return None
        error = f"{part / whole:.7g} ({part:,} of {whole:,} {_UNITS[claim.error.measure]})"
        return f"with a {claim.error.measure} error of {error}, above the allowed {claim.error.share}: {samples}"

    def _clashes(self, claim: Dependency | Key, rows: pl.DataFrame) -> _Violations | None:
        """Find the groups of rows that agree on the determinants, and have more than one class.

        A class is the rows of a group that agree on the dependents. Under a key, each row is a class by itself.
        """
        determinants = claim.determinants if isinstance(claim, Dependency) else claim.attributes
        group_columns = self._columns(claim.symbol, determinants)
        all_columns = self._columns(claim.symbol, claim.attributes)
        table = rows.lazy().with_row_index("row").with_columns(everywhere=0)
        if claim.missing == "distinct" and group_columns:
            table = table.drop_nulls(group_columns)  # such a row agrees with no other
        stands_alone = pl.lit(isinstance(claim, Key))
        if claim.missing == "distinct":
            stands_alone |= pl.any_horizontal(pl.col(all_columns).is_null())
        table = table.with_columns(alone=pl.when(stands_alone).then("row"))

        classes = table.group_by("everywhere", "alone", *all_columns).agg(pl.min("row"), size=pl.len().cast(pl.Int64))
        size = pl.col("size")
        groups = classes.group_by("everywhere", *group_columns).agg(
            rows_to_go=size.sum() - size.max(),
            broken_pairs=(size.sum() * size.sum() - (size * size).sum()) // 2,
            first_row=pl.min("row"),
            last_class_row=pl.max("row"),
        )
        clashes = groups.filter(pl.col("rows_to_go") > 0).collect()
        if not clashes.height:
            return None

        errors: dict[ErrorMeasure, _Share] = {
            "g3": _Share(int(clashes["rows_to_go"].sum()), rows.height),
            "g1": _Share(int(clashes["broken_pairs"].sum()), rows.height * (rows.height - 1) // 2),
        }
        extent = "on this data"
        if determinants:
            extent = f"for {counted(clashes.height, 'value')} of {', '.join(determinants)}"
        first_clash = clashes.bottom_k(1, by="first_row").select("first_row", "last_class_row").row(0)
        return _Violations(errors, extent, rows[list(first_clash)].sort(all_columns))

    def _strays(self, claim: Inclusion, rows: pl.DataFrame) -> _Violations | None:
        """Find the rows whose values are in no row of the target."""
        places = [f"place{number}" for number in range(len(claim.attributes))]

        def with_places(table: pl.DataFrame, symbol: str, attributes: tuple[str, ...]) -> pl.DataFrame:
            # An attribute may be named twice, so each place gets a column of its own.
            columns = (self._columns(symbol, (attribute,))[0] for attribute in attributes)
            return table.with_columns(**dict(zip(places, columns, strict=True)))

        rows = with_places(rows, claim.symbol, claim.attributes)
        target = with_places(self._rows(claim.target), claim.target, claim.target_attributes).select(places)
        strays = rows.join(target, on=places, how="anti", nulls_equal=claim.missing == "equal", maintain_order="left")
        if not strays.height:
            return None

        def distinct_values(table: pl.DataFrame) -> int:
            values = table.select(places)
            comparable = values.drop_nulls() if claim.missing == "distinct" else values
            return comparable.unique().height + values.height - comparable.height

        errors: dict[ErrorMeasure, _Share] = {"g3": _Share(strays.height, rows.height)}
        if claim.error is not None and claim.error.measure == "values":
            errors["values"] = _Share(distinct_values(strays), distinct_values(rows))
        extent = f"for {counted(strays.height, 'row')} that {quoted(claim.target)} does not have"
        return _Violations(errors, extent, strays.head(CASES_SHOWN).drop(places))

    def _rows(self, symbol: str) -> pl.DataFrame:
        """Give a predicate's rows, in text columns c0, c1, ... A missing value is null."""
        if symbol not in self._tables:
            self._tables[symbol] = self._read(symbol).cast(pl.String)
        return self._tables[symbol]

    def _read(self, symbol: str) -> pl.DataFrame:
        engine = self._engine
        predicate = engine.document.predicates_by_symbol[symbol]
        if symbol in engine.document.views_by_symbol:
            columns = [f"c{place}" for place in range(predicate.arity)]
            answers = engine.values(Atom(symbol, tuple(map(Variable, columns))), columns).drop("q")
            return answers.rename(dict(zip(answers.columns, columns, strict=True)))
        relation = engine.data.rows(predicate)
        rows = relation.frame if relation.tag is None else relation.frame.filter(tag=relation.tag).drop("tag")
        # Only a table can repeat a row. A fact or a triple that is stated twice is still one.
        return rows if isinstance(engine.data, Tables) else rows.unique(maintain_order=True)

    def _columns(self, symbol: str, attributes: tuple[str, ...]) -> list[str]:
        """Give the columns that hold these attributes, each once."""
        declared = self._engine.document.predicates_by_symbol[symbol].attributes
        return [f"c{declared.index(attribute)}" for attribute in dict.fromkeys(attributes)]

    def _describe(self, claim: TableClaim, row: dict[str, str | None]) -> str:
        """Spell a row: the values that the claim is about, and then all the cells."""
        values = []
        for attribute in dict.fromkeys(claim.attributes):
            value = row[self._columns(claim.symbol, (attribute,))[0]]
            values.append(f"{attribute} is missing" if value is None else f"{attribute} = {quoted(value)}")
        cells = ", ".join(clipped(cell or "", CELL_WIDTH) for cell in row.values())
        return f"{', '.join(values)} in {claim.symbol}({cells})"
