"""Cut points, which divide a column of numbers into ranges.

In a basket's item a cut point starts its range, as in [18,65). In a trace's state a cut point ends it, as in (20,80].
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from xrm.base.front_end import option
from xrm.base.lists import Floats, Rows
from xrm.data.tables.numbers import number_text
from xrm.errors import InputError

DEFAULT_BINS = 4
STRAY_WORDS = 3
"""How many different words, such as NA or unknown, a numeric column may hold."""


def parse_cuts(text: str, example: str = "age=18,65") -> tuple[str, list[float]]:
    """Read one value of the `cuts` option as a column's name and its rising cut points."""
    name, equals, points = text.rpartition("=")
    refusal = InputError(f"{option('cuts', text)}: expected a column and numbers, such as {example}")
    try:
        cuts = sorted({float(point) for point in points.split(",")}) if points.strip() else []
    except ValueError:
        raise refusal from None
    if not equals or not all(map(math.isfinite, cuts)):
        raise refusal
    return name, cuts


def cuts_text(name: str, cuts: list[float]) -> str:
    """Spell a column's cut points as `parse_cuts` reads them."""
    return f"{name}={','.join(map(number_text, cuts))}"


def quantile_starts(numbers: Floats, bins: int) -> list[float]:
    """Give values that start ranges of about equal frequency. There are fewer where many values are equal."""
    ordered = np.sort(numbers)
    cuts = np.unique(ordered[_bin_starts(len(ordered), bins)])
    # A cut at the minimum has nothing below it.
    useful = cuts[cuts > ordered[0]]
    if not len(useful):
        useful = ordered[ordered > ordered[0]][:1]
    return list(map(float, useful))


def quantile_ends(numbers: Floats, bins: int) -> list[float]:
    """Give values that end ranges of about equal frequency. There are fewer where many values are equal."""
    ordered = np.sort(numbers)
    cuts = ordered[_bin_starts(len(ordered), bins) - 1]
    # A cut at the maximum has nothing above it, so such a cut moves down to the next value.
    below_maximum = ordered[ordered < ordered[-1]]
    if len(below_maximum):
        cuts = np.minimum(cuts, below_maximum[-1])
    return list(map(float, np.unique(cuts)))


def _bin_starts(count: int, bins: int) -> Rows:
    """Give the position at which each bin but the first starts, where `count` sorted numbers fill the bins evenly."""
    return (count * np.arange(1, bins) + bins - 1) // bins


def ranges(numbers: pl.Series, cuts: list[float]) -> pl.Series:
    """Give each number's range, such as [18,65)."""
    ends = ["-inf", *map(number_text, cuts), "inf"]
    labels = pl.Series([f"[{low},{high})" for low, high in pairwise(ends)])
    return labels.gather(range_numbers(numbers, cuts))


def range_numbers(numbers: pl.Series, cuts: Sequence[float]) -> pl.Series:
    """Number each value's range from 0, or give null for no value. A cut point starts its range."""
    found = np.searchsorted(cuts, numbers.fill_null(0).to_numpy(), side="right")
    return pl.Series(found, dtype=pl.Int32).set(numbers.is_null(), None)
