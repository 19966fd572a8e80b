"""Numeric columns, which supply ranges in place of single values."""

import logging
import re
from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from xrm.plugin import DEFAULT_BINS, STRAY_WORDS, option, parse_cuts, quantile_starts, quoted, read_numbers

from .columns import Column, Columns
from .options import RelationalOptions

log = logging.getLogger("xrm")

_FIRST_CELLS = 100  # enough to show that a column is text, without reading the whole column
_NAME_OF_CODES = re.compile(
    r"(?i)(?:id|key|type|code|class|kind|category|group|status|zip|phone|fax|(?<![a-z])(?:no|nr))[\W_]*\d*$"
)
_WITH_DECIMAL_COMMA = r"^[+-]?\d[\d. ]*,\d+$"


def choose_cuts(
    columns: Columns, assumed: Sequence[Column], named: Collection[Column], options: RelationalOptions
) -> dict[Column, list[float]]:
    """Give the cut points of each column that supplies ranges. A column that is to keep its values has no cut point.

    Args:
        columns: The database's columns.
        assumed: The columns that supply ranges if they hold quantities.
        named: The columns that the user named as constants. These supply ranges only if they have many values.
        options: The options, with the cut points that the user gave.
    """
    cuts: dict[Column, list[float]] = {}
    for text in options.cuts:
        name, points = parse_cuts(text)
        cuts |= dict.fromkeys(columns.named_by_option("cuts", name), points)
    for column, points in cuts.items():
        if points:
            _warn_of_text(columns, column)

    bins = options.bins or DEFAULT_BINS
    many_valued = [column for column in named if len(columns.distinct(column)) > options.max_values]
    for column in [*(column for column in assumed if column not in named), *many_valued]:
        if column not in cuts and _holds_quantities(columns, column, bins):
            cuts[column] = quantile_starts(read_numbers(columns.text(column)).drop_nulls().to_numpy(), bins)
    return cuts


def _holds_quantities(columns: Columns, column: Column, bins: int) -> bool:
    """Tell whether a column has more numbers than ranges, and the numbers are no codes."""
    if _NAME_OF_CODES.search(column.name):
        return False
    first_cells = columns.text(column).drop_nulls().head(_FIRST_CELLS).unique()
    if first_cells.str.contains(_WITH_DECIMAL_COMMA).sum() > STRAY_WORDS:
        log.warning(f"{column} gives no ranges, since a rule reads only numbers that have a decimal point.")
    if read_numbers(first_cells).null_count() > STRAY_WORDS:
        return False

    values = columns.distinct(column).cast(pl.String)
    numbers = read_numbers(values).drop_nulls().to_numpy()
    has_padded_codes = values.str.contains(r"^0\d").any()
    if len(values) - len(numbers) > STRAY_WORDS or len(numbers) <= bins or has_padded_codes:
        return False
    numbers_the_rows = columns.is_key(column) and (np.diff(np.sort(numbers)) == 1).all()
    return not numbers_the_rows


def _warn_of_text(columns: Columns, column: Column) -> None:
    values = columns.distinct(column).cast(pl.String)
    words = values.filter(read_numbers(values).is_null())
    if len(words):
        cause = f"{column} holds text such as {quoted(str(words.min()))}, which is in no range"
        log.warning(f"{option('cuts')}: {cause}")
