"""Cut points, and the names of the states between them."""

import re
from collections.abc import Sequence
from decimal import ROUND_CEILING, Context, Decimal
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

import xrm
from xrm.plugin import option, quoted

if TYPE_CHECKING:
    from .traces import TraceOptions

MAX_STATES = 100


def given_cuts(table: xrm.Table, chosen: Sequence[int], options: "TraceOptions") -> dict[str, NDArray[np.float64]]:
    given = {}
    for entry in options.cuts if table.width else ():
        name, _, points = entry.rpartition("=")
        try:
            cuts = np.unique(np.array(re.findall(r"[^,\s]+", points), np.float64))
        except ValueError:
            cuts = np.array([np.nan])
        if not name or not np.isfinite(cuts).all():
            raise xrm.InputError(f"--cuts {quoted(entry)}: expected a column and numbers, as cpu=20,80")
        if options.discrete or table.position(name) not in chosen:
            raise xrm.InputError(f"--cuts {quoted(entry)}: that column is not one of those being cut into states")
        column = table.names[table.position(name)]
        if column in given:
            raise xrm.InputError(f"{option('cuts')} names {quoted(column)} twice; give all its cut points at once")
        given[column] = cuts
    return given


def fitted_cuts(values: NDArray[np.float64], options: "TraceOptions") -> NDArray[np.float64]:
    if options.states > MAX_STATES:
        raise xrm.InputError(f"--states {options.states}: expected at most {MAX_STATES}")
    if not len(values):
        return values
    steps = np.arange(1, options.states)
    if options.binning == "width":
        return np.unique(values.min() + (values.max() - values.min()) * steps / options.states)
    ordered = np.sort(values)
    cuts, lower = np.unique(ordered[-(-len(values) * steps // options.states) - 1]), ordered[ordered < ordered[-1]]
    # A cut at the maximum has nothing above it. A column that is mostly at its maximum would have just one state.
    return np.unique(np.minimum(cuts, lower[-1])) if len(lower) else cuts


def spelt(number: float) -> str:
    return np.format_float_positional(number + 0.0, trim="-")


def range_names(cuts: NDArray[np.float64]) -> list[str]:
    """A long cut point is rounded up for reading, so that a value equal to it is inside."""

    def rounded(cut: float, digits: int) -> str:
        exact = Decimal(spelt(cut))
        short = Context(max(digits, exact.adjusted() + 1), ROUND_CEILING).plus(exact)
        return spelt(cut if len(exact.as_tuple().digits) <= 8 else float(short))

    roundings = ([rounded(cut, digits) for cut in cuts] for digits in range(5, 18))
    ends = next(each for each in roundings if len(set(each)) == len(cuts))
    return [f"≤{ends[0]}", *(f"({low},{high}]" for low, high in pairwise(ends)), f">{ends[-1]}"] if ends else ["any"]
