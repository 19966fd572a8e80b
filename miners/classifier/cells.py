"""The training rows as small whole numbers, which the search can count quickly.

Each column's values fall into bins. Bin 0 is for a missing value. A numeric column's other bins are ranges, in order.
A text column's bin 1 is for values that are too rare to test, and each further bin is one value.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.plugin import Condition, Floats, Ints, Mask, number_text

MISSING = 0
FIRST_RANGE = 1
RARE = 1
FIRST_VALUE = 2

_MOST_CUTS = 255  # finer cuts were no more accurate, and each cut costs time in every scan
_MOST_VALUES = 2000  # bounds a scan's table of values by classes
_MOST_DIGITS = 17  # tell any two doubles apart
_LEEWAY = 0.25  # of the gap, on each side of the middle; so a threshold stays clear of both values


class Test(NamedTuple):
    """A condition on bins: in or below a bin, for numbers; in a bin, for texts; or else the opposite."""

    column: int
    bin: int
    is_opposite: bool


class Cells(NamedTuple):
    """The bin of each cell, with a row of the matrix for each column of the table."""

    bins: NDArray[np.uint16]
    bin_counts: Ints
    is_numeric: Mask

    def meeting(self, test: Test) -> Mask:
        """Tell for each row of the table whether the row meets the test."""
        bins = self.bins[test.column]
        if test.bin == MISSING:
            return np.asarray(bins == MISSING)
        is_within = bins <= test.bin if self.is_numeric[test.column] else bins == test.bin
        return np.asarray((is_within != test.is_opposite) & (bins != MISSING))


class Ranges:
    """A numeric column, cut between neighbouring values."""

    def __init__(self, numbers: Floats, classes: Ints) -> None:
        is_known = ~np.isnan(numbers)
        values, value_of_row = np.unique(numbers[is_known], return_inverse=True)
        cuts = np.arange(len(values) - 1)
        if len(cuts) > _MOST_CUTS:
            cuts = _class_boundaries(value_of_row, classes[is_known])
        if len(cuts) > _MOST_CUTS:
            cuts = cuts[np.linspace(0, len(cuts) - 1, _MOST_CUTS).astype(np.int64)]
        self._below = values[cuts]
        self._above = values[cuts + 1]
        self.bin_count = FIRST_RANGE + len(cuts) + 1
        self.bins = np.full(len(numbers), MISSING, np.uint16)
        self.bins[is_known] = FIRST_RANGE + np.searchsorted(self._below, values)[value_of_row]

    def condition(self, name: str, test: Test) -> Condition:
        """Put a test of this column in the table's own terms."""
        if test.bin == MISSING:
            return Condition(name, "no_number")
        cut = test.bin - FIRST_RANGE
        threshold = _round_number_between(float(self._below[cut]), float(self._above[cut]))
        return Condition(name, "above" if test.is_opposite else "at_most", number_text(threshold))


class Values:
    """A text column, with a bin for each of its most frequent values. A value in one row alone shows no pattern."""

    def __init__(self, texts: pl.Series) -> None:
        is_known = texts.is_not_null().to_numpy()
        known = texts.drop_nulls()
        values = known.unique().sort()
        value_of_row = values.search_sorted(known).to_numpy()
        counts = np.bincount(value_of_row, minlength=len(values))
        tested = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts > 1), _MOST_VALUES)]
        self._values = values
        self._tested = tested
        self.bin_count = FIRST_VALUE + len(tested)
        bin_of_value = np.full(len(values), RARE)
        bin_of_value[tested] = np.arange(FIRST_VALUE, self.bin_count)
        self.bins = np.full(len(texts), MISSING, np.uint16)
        self.bins[is_known] = bin_of_value[value_of_row]

    def condition(self, name: str, test: Test) -> Condition:
        """Put a test of this column in the table's own terms."""
        if test.bin == MISSING:
            return Condition(name, "no_text")
        value = self._values[int(self._tested[test.bin - FIRST_VALUE])]
        return Condition(name, "other_text" if test.is_opposite else "text", value)


class BinnedTable:
    """The columns that may predict the class, as `Cells`; and the way back from a test to a condition."""

    def __init__(self, columns: Mapping[str, pl.Series | Floats], classes: Ints) -> None:
        self._names = list(columns)
        self._columns = [
            Values(values) if isinstance(values, pl.Series) else Ranges(values, classes) for values in columns.values()
        ]
        self.cells = Cells(
            bins=np.stack([column.bins for column in self._columns]),
            bin_counts=np.array([column.bin_count for column in self._columns], np.int64),
            is_numeric=np.array([isinstance(column, Ranges) for column in self._columns]),
        )

    def condition(self, test: Test) -> Condition:
        """Put a test in the table's own terms."""
        return self._columns[test.column].condition(self._names[test.column], test)


def _class_boundaries(value_of_row: Ints, classes: Ints) -> Ints:
    """List the values after which a cut can be worth making: all but the values within a run of one class."""
    value_count = value_of_row.max() + 1
    lowest = np.full(value_count, classes.max())
    highest = np.zeros(value_count, np.int64)
    np.minimum.at(lowest, value_of_row, classes)
    np.maximum.at(highest, value_of_row, classes)
    is_within_run = np.minimum(lowest[:-1], lowest[1:]) == np.maximum(highest[:-1], highest[1:])
    return np.flatnonzero(~is_within_run)


def _round_number_between(below: float, above: float) -> float:
    """Choose a threshold that has few digits, and is near the middle of the gap between two values."""
    middle = below / 2 + above / 2
    if below.is_integer() and above == below + 1:
        return below
    leeway = above * _LEEWAY - below * _LEEWAY  # the gap itself could overflow
    for digits in range(1, _MOST_DIGITS + 1):
        rounded = float(f"{middle:.{digits}g}")
        if abs(rounded - middle) <= leeway and below <= rounded < above:
            return rounded
    return below
