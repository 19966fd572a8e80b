"""How many decimals of a figure a listing may print: no more than the figure is good to."""

import numpy as np
import polars as pl

from xrm.figures.good_decimals import good_decimals
from xrm.figures.precision import SHOWN_DECIMALS
from xrm.model.document import Document


def figure_text(value: float, decimals: float = np.inf) -> str:
    """Spell a figure that is good to this many decimals."""
    if decimals <= SHOWN_DECIMALS:
        return f"{value:.{decimals:.0f}f}"
    if np.isfinite(decimals):
        value = round(value, int(decimals))
    is_tiny = 0 < abs(value) < 0.001  # four decimals would leave one digit or none
    return f"{value:.2g}" if is_tiny else f"{value:.{SHOWN_DECIMALS}f}"


def within_precision(document: Document, rows: pl.DataFrame, column: pl.Series) -> pl.Series:
    """Give a column of figures for these queries or rules, as text if any of the figures is rounded."""
    decimals = good_decimals(document, rows, column)
    if np.isinf(decimals).all():
        return column
    texts = [None if value is None else figure_text(value, good) for value, good in zip(column, decimals, strict=True)]
    return pl.Series(column.name, texts, pl.String)
