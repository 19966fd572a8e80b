"""Interval arithmetic on columns. A rounded ratio stands for a range, and a contradiction is two ranges apart."""

from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.lists import Floats, Mask, Rows

Index: TypeAlias = NDArray[np.integer] | Mask | slice

# A message prints seven digits, so a narrower range is printed as one number. Below 0.01 the width is only noise.
_NARROW_SHARE = 1e-6
_LEAST_SCALE = 0.01
_DECIMALS_ABOVE_NOISE = 8


def floats(column: pl.Series) -> Floats:
    """Give a column of figures as an array, with NaN for each figure that is not stated."""
    return column.cast(pl.Float64).to_numpy()


@dataclass(frozen=True, slots=True)
class Intervals:
    """Ranges of non-negative numbers. NaN is an unknown end, which narrows nothing and contradicts nothing."""

    low: Floats
    high: Floats

    @classmethod
    def unknown(cls, rows: int) -> Self:
        """Make this many ranges with both ends unknown."""
        return cls(np.full(rows, np.nan), np.full(rows, np.nan))

    @classmethod
    def exactly(cls, values: Floats) -> Self:
        """Make ranges that each hold one value."""
        return cls(values, values)

    @classmethod
    def around(cls, values: Floats, slack: Floats | float) -> Self:
        """Make the ranges that reach this far to either side of the values, but not below 0."""
        return cls(np.maximum(values - slack, 0.0), values + slack)

    @classmethod
    def joined(cls, *parts: "Intervals") -> Self:
        """Put the ranges of all the parts one after another."""
        return cls(np.concatenate([part.low for part in parts]), np.concatenate([part.high for part in parts]))

    def padded(self, rows: int) -> "Intervals":
        """Add this many unknown ranges at the end."""
        low = np.append(self.low, np.full(rows, np.nan))
        if self.high is self.low:
            return Intervals.exactly(low)
        return Intervals(low, np.append(self.high, np.full(rows, np.nan)))

    def __getitem__(self, rows: Index) -> "Intervals":
        if self.high is self.low:  # exact ranges share one array, which halves the work
            return Intervals.exactly(self.low[rows])
        return Intervals(self.low[rows], self.high[rows])

    def __mul__(self, other: "Intervals") -> "Intervals":
        return Intervals(self.low * other.low, self.high * other.high)

    def __truediv__(self, other: "Intervals") -> "Intervals":
        with np.errstate(divide="ignore", invalid="ignore"):
            low = self.low / other.high
            high = self.high / other.low
        # Nothing follows from a division by zero.
        low[low == np.inf] = np.nan
        high[high == np.inf] = np.nan
        return Intervals(low, high)

    def __and__(self, other: "Intervals") -> "Intervals":
        """Intersect the ranges, row by row."""
        return Intervals(np.fmax(self.low, other.low), np.fmin(self.high, other.high))

    def apart_from(self, other: "Intervals") -> Mask:
        """Tell in which rows the two ranges have no number in common."""
        return (self.low > other.high) | (other.low > self.high)

    def where(self, kept: Mask, other: "Intervals | None" = None) -> "Intervals":
        """Keep the ranges of the kept rows. Elsewhere take the other's ranges, or else unknown ones."""
        if other is None:
            return Intervals(np.where(kept, self.low, np.nan), np.where(kept, self.high, np.nan))
        return Intervals(np.where(kept, self.low, other.low), np.where(kept, self.high, other.high))

    def whole(self) -> "Intervals":
        """Narrow each range to its whole numbers. A range that has none becomes empty."""
        return Intervals(np.ceil(self.low), np.floor(self.high))

    def only_whole(self) -> Floats:
        """Give the one whole number in each range, or NaN where a range has none or several."""
        least = np.ceil(self.low)
        greatest = self.high if self.high is self.low else np.floor(self.high)
        least[least != greatest] = np.nan
        return least

    @property
    def is_known(self) -> Mask:
        """For each range, whether its lower end is known."""
        return ~np.isnan(self.low)

    @property
    def is_empty(self) -> Mask:
        """For each range, whether no number lies in the range."""
        return self.low > self.high

    def text(self, row: int = 0) -> str:
        """Spell one range for a message."""
        low = float(self.low[row])
        high = float(self.high[row])
        if np.isnan(high):
            return f"at least {low:.7g}"
        if low == high and low.is_integer():
            return f"{low:,.0f}"
        if high - low < _NARROW_SHARE * max(high, _LEAST_SCALE):
            middle = round((low + high) / 2, _DECIMALS_ABOVE_NOISE)
            return f"{middle:.7g}"
        return f"{low:.7g} to {high:.7g}"


def intersections(rows: int, subject: NDArray[np.integer], witnesses: Intervals) -> Intervals:
    """Give for each of the rows the range that its witnesses share. Witness `n` speaks of the row `subject[n]`."""
    common = Intervals.unknown(rows)
    np.fmax.at(common.low, subject, witnesses.low)
    np.fmin.at(common.high, subject, witnesses.high)
    return common


def settle(stated: Intervals, subject: NDArray[np.integer], witnesses: Intervals) -> tuple[Intervals, Rows]:
    """Decide what to believe of figures that other figures imply. Witness `n` speaks of `stated[subject[n]]`.

    A stated figure stands, unless several witnesses all contradict the figure and agree with each other: then the
    figure is the one cause. An unstated figure is what its witnesses share or, if they disagree, what most of them say.
    Returns the beliefs, and the rows that were overruled.
    """
    is_heard = witnesses.is_known & ~witnesses.is_empty
    subject = subject[is_heard]
    witnesses = witnesses[is_heard]
    rows = len(stated.low)
    heard = np.bincount(subject, minlength=rows)
    against = np.bincount(subject[witnesses.apart_from(stated[subject])], minlength=rows)
    common = intersections(rows, subject, witnesses)
    is_overruled = (against == heard) & (heard > 1) & ~common.is_empty

    is_disputed = (common.is_empty & ~stated.is_known)[subject]
    if is_disputed.any():
        majority = _around_median(rows, subject[is_disputed], witnesses[is_disputed])
        common = majority.where(common.is_empty, common)
    return stated.where(stated.is_known & ~is_overruled, common), np.flatnonzero(is_overruled)


def _around_median(rows: int, subject: NDArray[np.integer], witnesses: Intervals) -> Intervals:
    """Give for each row the range shared by its median witness and the witnesses that agree with the median."""
    middles = np.fmax(witnesses.low, (witnesses.low + witnesses.high) / 2)
    order = np.lexsort((middles, subject))
    first_of_subject = np.searchsorted(subject[order], subject)
    heard = np.bincount(subject, minlength=rows)[subject]
    medians = middles[order][first_of_subject + (heard - 1) // 2]
    agrees = ~witnesses.apart_from(Intervals.exactly(medians))
    return intersections(rows, subject[agrees], witnesses[agrees])
