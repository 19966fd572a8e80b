"""The columns of the query and rule tables.

References are row numbers, so following one is a gather and not a join: `atoms` counts in `Document.atoms`,
`referential` in `Document.referentials`, and a rule's sides in the query table.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.lists import flattened
from xrm.base.messages import quoted, suggestion
from xrm.base.threads import blocks, parallel_map

_RULES_AT_ONCE = 2**16  # so that a block's temporary arrays stay in the processor's cache

MEASURES = pl.List(pl.Struct({"name": pl.String, "value": pl.Float64}))
QUANTIFIERS = pl.List(pl.Struct({"quantifier": pl.String, "variable": pl.String}))

SIDES = ("antecedent", "consequent")
"""The columns in which a rule refers to its two queries."""

FLAGS = ("closed", "maximal")
"""The columns in which a query says what its supersets are like."""

QUERY_COLUMNS = pl.Schema(
    {
        "id": pl.String(),
        "atoms": pl.List(pl.UInt32),  # null in the full form
        "referential": pl.UInt32(),
        "support": pl.Float64(),
        "count": pl.Int64(),
        "closed": pl.Boolean(),
        "maximal": pl.Boolean(),
        "auxiliary": pl.Boolean(),
        "measures": MEASURES,
        "note": pl.String(),
    }
)
RULE_COLUMNS = pl.Schema(
    {
        "id": pl.String(),
        "antecedent": pl.UInt32(),
        "consequent": pl.UInt32(),
        "support": pl.Float64(),
        "confidence": pl.Float64(),
        "lift": pl.Float64(),
        "count": pl.Int64(),
        "quantifiers": QUANTIFIERS,
        "measures": MEASURES,
        "note": pl.String(),
    }
)


def conformed(table: pl.DataFrame, columns: Mapping[str, pl.DataType]) -> pl.DataFrame:
    """Give the table with exactly these columns and types. A column that is left out is null."""
    for name in table.columns:
        if name not in columns:
            raise ValueError(f"a document has no column {quoted(name)}{suggestion(name, columns)}")
    return pl.DataFrame([_conformed_column(table, name, dtype) for name, dtype in columns.items()])


def _conformed_column(table: pl.DataFrame, name: str, dtype: pl.DataType) -> pl.Series:
    if name not in table:
        return _empty_column(name, dtype).clear(table.height)
    column = table.get_column(name)
    if column.dtype != dtype:  # casting a column of lists to its own type takes time too
        column = _cast(column, dtype)
    if dtype in (MEASURES, QUANTIFIERS) and has_values(column):
        # XML has one spelling for "none", so the model has one too.
        return pl.select(pl.when(column.list.len() > 0).then(column).alias(name)).to_series()
    return column


@cache
def _empty_column(name: str, dtype: pl.DataType) -> pl.Series:
    """Make a column without rows, once, since polars is slow to make a column of a nested type."""
    return pl.Series(name, dtype=dtype)


def _cast(column: pl.Series, dtype: pl.DataType) -> pl.Series:
    if column.dtype.is_float() and dtype.is_integer() and (column != column.floor()).any():
        raise ValueError(f"the column {quoted(column.name)} must hold whole numbers")
    try:
        return column.cast(dtype)
    except pl.exceptions.PolarsError as error:
        raise ValueError(f"the column {quoted(column.name)} cannot be read as {dtype}") from error


def has_values(column: pl.Series) -> bool:
    """Tell whether any cell of the column is not null."""
    return column.null_count() < len(column)


def measure_names(table: pl.DataFrame) -> list[str]:
    """Give the names of the measures that any row has, in the order in which they first occur."""
    if not has_values(table["measures"]):
        return []
    return flattened(table["measures"])[0].struct.field("name").unique(maintain_order=True).to_list()


def measure_column(table: pl.DataFrame, name: str) -> pl.Series:
    """Give each row's value of a named measure, or null where the row does not state the measure."""
    values = np.full(table.height, np.nan)
    if has_values(table["measures"]):
        pairs, lengths = flattened(table["measures"])
        owners = np.repeat(np.arange(table.height), lengths)
        # Assigned in reverse, so that the first value stays if a row states the measure twice.
        positions = (pairs.struct.field("name") == name).arg_true().to_numpy()[::-1]
        values[owners[positions]] = pairs.struct.field("value").to_numpy()[positions]
    return pl.Series(name, values, nan_to_null=True)


def ratios(both: NDArray[Any], left: NDArray[Any], right: NDArray[Any], size: Any) -> dict[str, NDArray[np.float64]]:
    """Work out rules' ratios from their counts, their sides' counts and the size, each by one rounded division."""
    both = both.astype(np.float64)
    left = left.astype(np.float64)
    with np.errstate(invalid="ignore", divide="ignore"):
        return {"support": both / size, "confidence": both / left, "lift": both * size / (left * right)}


def rules_from_counts(
    antecedent: NDArray[np.integer],
    consequent: NDArray[np.integer],
    count: NDArray[np.int64],
    query_counts: NDArray[np.int64],
    size: int | NDArray[np.int64],
) -> pl.DataFrame:
    """Make a rule table with every ratio that the counts define. The size is that of all rules, or of each."""
    columns = {name: np.empty(len(count)) for name in ("support", "confidence", "lift")}

    def fill(rows: slice) -> None:
        left = query_counts.take(antecedent[rows])
        right = query_counts.take(consequent[rows])
        for name, values in ratios(
            count[rows], left, right, size[rows] if isinstance(size, np.ndarray) else size
        ).items():
            columns[name][rows] = values

    list(parallel_map(fill, blocks(len(count), _RULES_AT_ONCE)))
    return pl.DataFrame(
        {"antecedent": antecedent, "consequent": consequent, "count": count, **columns}, nan_to_null=True
    )
