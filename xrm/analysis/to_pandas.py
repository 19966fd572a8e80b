"""Results as pandas frames. These conversions need pandas, but not pyarrow."""

from typing import Any

import polars as pl

from xrm.errors import InputError
from xrm.formats import mlxtend
from xrm.io import as_document
from xrm.model.pruning import without_rules


def to_pandas(frame: pl.DataFrame, /) -> Any:
    """Convert any frame that xrm gives to pandas: rules, queries, measures, differences or recommendations.

    Unlike the frame's own `to_pandas`, this function needs no pyarrow, gives the sides of rules as Python lists, and
    keeps counts whole where some are missing.

    Args:
        frame: A polars frame, such as `doc.rules` or the result of `xrm.measures`, `xrm.diff` or `xrm.apply`.

    Returns:
        A pandas frame with the same columns and rows.

    Raises:
        InputError: The argument is not a polars frame, or pandas is not installed.

    Example:
        >>> rules = xrm.to_pandas(xrm.read("examples/baskets.xrm").rules)
        >>> rules.loc[0, "antecedent"]
        ['bread', 'butter']
    """
    if not isinstance(frame, pl.DataFrame):
        raise InputError(f"to_pandas takes a frame, such as a document's rules or queries, not {type(frame).__name__}")
    pandas = _import_pandas()
    return pandas.DataFrame({column.name: _pandas_column(column, pandas) for column in frame})


def _pandas_column(column: pl.Series, pandas: Any) -> Any:
    if column.dtype.is_nested():
        return pandas.Series(column.to_list(), dtype=object)
    if column.dtype.is_integer():
        # An unsigned count would wrap around when a larger count is subtracted from it.
        column = column.cast(pl.Int64)
    is_whole_or_truth = column.dtype in (pl.Int64, pl.Boolean)
    if not (is_whole_or_truth and column.has_nulls()):
        return column.to_numpy()

    # numpy has no missing integer or truth value, so pandas keeps a mask beside the values.
    masked = pandas.arrays.BooleanArray if column.dtype == pl.Boolean else pandas.arrays.IntegerArray
    values = column.fill_null(strategy="zero").to_numpy(writable=True)
    return masked(values, column.is_null().to_numpy(writable=True))


def to_mlxtend(source: object, /, *, queries: bool = False) -> Any:
    """Give basket results as the pandas frame that mlxtend would.

    Args:
        source: A document, or a path or a frame of results.
        queries: Whether to give the frequent itemsets even though there are rules.

    Returns:
        A frame like that of mlxtend's `association_rules`; or, for itemsets, like that of its `apriori`.

    Raises:
        InputError: The results are not about baskets or lack their supports, or pandas is not installed.

    Example:
        >>> xrm.to_mlxtend("examples/baskets.xrm").loc[0, "consequents"]
        frozenset({'milk'})
    """
    pandas = _import_pandas()
    document = as_document(source)
    if queries:
        document = without_rules(document)
    return mlxtend.pandas_frame(document, pandas)


def _import_pandas() -> Any:
    try:
        import pandas
    except ImportError:
        raise InputError("pandas is not installed, so there can be no pandas frame") from None
    return pandas
