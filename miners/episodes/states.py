"""A resource's cut points, and the names of the states between them."""

from collections.abc import Collection
from decimal import ROUND_CEILING, Context, Decimal
from itertools import pairwise

import numpy as np

import xrm
from xrm.plugin import Floats, number_text, option, parse_cuts, quantile_ends, quoted

from .options import MAX_STATES, TraceOptions

_DIGITS_SHOWN_IN_FULL = 8  # a cut point this short was probably typed, and is easy to read
_FEWEST_DIGITS = 5  # enough to recognise a longer cut point by
_MOST_DIGITS = 17  # enough to tell any two floats apart


def given_cuts(table: xrm.Table, resources: Collection[int], options: TraceOptions) -> dict[str, list[float]]:
    """Give the cut points of the `cuts` option by the name of their column. `resources` are the columns in use."""
    given: dict[str, list[float]] = {}
    if not table.width:
        return given
    for entry in options.cuts:
        name, cuts = parse_cuts(entry, example="cpu=20,80")
        if options.discrete or table.position(name) not in resources:
            raise xrm.InputError(f"{option('cuts', entry)}: that column is not one of those being cut into states")
        column = table.names[table.position(name)]
        if column in given:
            raise xrm.InputError(f"{option('cuts')} names {quoted(column)} twice; give all its cut points at once")
        given[column] = cuts
    return given


def fitted_cuts(values: Floats, options: TraceOptions) -> list[float]:
    """Choose cut points that divide the values into equally frequent states, or into equally wide ones."""
    if options.states > MAX_STATES:
        raise xrm.InputError(f"{option('states', options.states)}: expected at most {MAX_STATES}")
    if not len(values):
        return []
    if options.binning == "quantile":
        return quantile_ends(values, options.states)
    cuts = values.min() + np.ptp(values) * np.arange(1, options.states) / options.states
    return list(map(float, np.unique(cuts)))


def range_names(cuts: list[float]) -> list[str]:
    """Name the states between rising cut points, such as ≤20, (20,80] and >80."""
    if not cuts:
        return ["any"]
    ends = short_ends(cuts)
    inner = [f"({low},{high}]" for low, high in pairwise(ends)]
    return [f"≤{ends[0]}", *inner, f">{ends[-1]}"]


def short_ends(cuts: list[float]) -> list[str]:
    """Spell distinct cut points with as few digits as keep the points apart."""
    for digits in range(_FEWEST_DIGITS, _MOST_DIGITS + 1):
        ends = [_shortened(cut, digits) for cut in cuts]
        are_distinct = len(set(ends)) == len(ends)
        if are_distinct:
            break
    return ends


def _shortened(cut: float, digits: int) -> str:
    """Spell a cut point for reading. A long one is rounded up, so that a value equal to the cut is inside the range."""
    exact = Decimal(number_text(cut))
    if len(exact.as_tuple().digits) <= _DIGITS_SHOWN_IN_FULL:
        return number_text(cut)
    whole_digits = exact.adjusted() + 1
    rounded = Context(max(digits, whole_digits), ROUND_CEILING).plus(exact)
    return number_text(float(rounded))
