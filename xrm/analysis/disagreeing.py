"""The figures and flags that two rows of one meaning state differently."""

from collections.abc import Callable

import numpy as np
import polars as pl

from xrm.base.lists import Floats
from xrm.figures.intervals import floats
from xrm.figures.precision import RELATIVE_NOISE
from xrm.model.tables import FLAGS, has_values, measure_column, measure_names

FIGURES = ("count", "support", "confidence", "lift")
_COLUMNS = pl.Schema({"row": pl.Int64(), "figure": pl.String(), "before": pl.Float64(), "after": pl.Float64()})


def disagreements(
    ours: pl.DataFrame,
    theirs: pl.DataFrame,
    slack: Callable[[str], Floats],
    tolerance: float | None,
    *,
    with_silent_flags: bool = False,
) -> pl.DataFrame:
    """Compare two tables row by row, and give `row`, `figure`, `before` and `after` for each disagreement.

    Args:
        ours: Rows of a query table or a rule table.
        theirs: The rows that mean the same.
        slack: Gives for a figure's name how far apart rounding can put the two values of each row.
        tolerance: How far a ratio may have moved. With one the data may have changed, so a count is compared only
            where there is no support to compare.
        with_silent_flags: Whether a flag that only one side states is a disagreement.
    """
    found = [pl.DataFrame(schema=_COLUMNS)]
    for our_column, their_column in _shared_figures(ours, theirs):
        name = our_column.name
        before = floats(our_column)
        after = floats(their_column)
        if name == "count":
            has_supports = (ours["support"].is_not_null() & theirs["support"].is_not_null()).to_numpy()
            allowed = np.where(has_supports & (tolerance is not None), np.inf, before * (tolerance or 0))
        else:
            allowed = slack(name) + np.maximum(np.abs(before), 1) * (RELATIVE_NOISE + (tolerance or 0))
        found.append(_listed(our_column, their_column, pl.Series(np.abs(before - after) > allowed)))
    for name in FLAGS:
        if name in ours:
            differs = ours[name].ne_missing(theirs[name]) if with_silent_flags else ours[name] != theirs[name]
            found.append(_listed(ours[name], theirs[name], differs))
    return pl.concat(found).sort("row", maintain_order=True)


def _shared_figures(ours: pl.DataFrame, theirs: pl.DataFrame) -> list[tuple[pl.Series, pl.Series]]:
    pairs = [(ours[name], theirs[name]) for name in FIGURES if name in ours]
    if has_values(theirs["measures"]):
        pairs += [(measure_column(ours, name), measure_column(theirs, name)) for name in measure_names(ours)]
    return [pair for pair in pairs if all(map(has_values, pair))]


def _listed(before: pl.Series, after: pl.Series, differs: pl.Series) -> pl.DataFrame:
    rows = differs.arg_true()
    figure = pl.repeat(before.name, len(rows), eager=True)
    columns = {"row": rows, "figure": figure, "before": before.gather(rows), "after": after.gather(rows)}
    return pl.DataFrame(columns).cast(_COLUMNS)
