"""How many decimals each figure in a column is good to. A ratio that the counts give is exact."""

import numpy as np
import polars as pl

from xrm.base.lists import Floats, Mask
from xrm.figures.intervals import floats
from xrm.figures.precision import NOISE, row_decimals, with_relative_noise
from xrm.model.document import Document
from xrm.model.tables import measure_names, ratios


def good_decimals(document: Document, rows: pl.DataFrame, column: pl.Series) -> Floats:
    """Give the decimals that each figure in a column for these queries or rules is good to; infinity if exact."""
    if not column.dtype.is_float() or all(each.precision is None for each in document.referentials):
        return np.full(len(column), np.inf)
    return np.where(_follows_from_counts(document, rows, column), np.inf, row_decimals(document, rows, column.name))


def _follows_from_counts(document: Document, rows: pl.DataFrame, column: pl.Series) -> Mask:
    exact = _exact_ratios(document, rows)
    if column.name in exact:
        values = floats(column)
        return np.abs(values - exact[column.name]) <= with_relative_noise(np.full(len(values), NOISE), values)
    if column.name in measure_names(rows):
        return np.zeros(len(column), np.bool_)
    # Any other measure was computed, and from the counts wherever all of them are known.
    return np.asarray(~np.isnan(list(exact.values())).any(axis=0))


def _exact_ratios(document: Document, rows: pl.DataFrame) -> dict[str, Floats]:
    counts = floats(rows["count"])
    if "antecedent" not in rows:
        with np.errstate(invalid="ignore", divide="ignore"):
            return {"support": counts / document.sizes[rows["referential"].to_numpy()]}
    query_counts = floats(document.query_table["count"])
    antecedents = rows["antecedent"].to_numpy()
    consequents = rows["consequent"].to_numpy()
    sizes = document.sizes[document.query_referentials[antecedents]]
    return ratios(counts, query_counts[antecedents], query_counts[consequents], sizes)
