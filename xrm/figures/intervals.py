"""Interval arithmetic on columns. A rounded ratio stands for a range, and a contradiction is two ranges apart."""

from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Index: TypeAlias = NDArray[np.integer] | Mask | slice


@dataclass(frozen=True, slots=True)
class Bounds:
    """Ranges of non-negative numbers. NaN is an unknown end: it narrows nothing and contradicts nothing."""

    low: Floats
    high: Floats

    @classmethod
    def unknown(cls, rows: int) -> Self:
        return cls(np.full(rows, np.nan), np.full(rows, np.nan))

    @classmethod
    def around(cls, values: Floats, slack: Floats) -> Self:
        return cls(np.maximum(values - slack, 0.0), values + slack)

    @classmethod
    def joined(cls, *parts: "Bounds") -> Self:
        return cls(np.concatenate([part.low for part in parts]), np.concatenate([part.high for part in parts]))

    def __getitem__(self, rows: Index) -> "Bounds":
        low = self.low[rows]
        return Bounds(low, low if self.high is self.low else self.high[rows])

    def __mul__(self, other: "Bounds") -> "Bounds":
        return Bounds(self.low * other.low, self.high * other.high)

    def __truediv__(self, other: "Bounds") -> "Bounds":
        with np.errstate(divide="ignore", invalid="ignore"):
            low, high = self.low / other.high, self.high / other.low
        # Nothing follows from a division by zero.
        low[low == np.inf] = high[high == np.inf] = np.nan
        return Bounds(low, high)

    def __and__(self, other: "Bounds") -> "Bounds":
        return Bounds(np.fmax(self.low, other.low), np.fmin(self.high, other.high))

    def apart_from(self, other: "Bounds") -> Mask:
        return (self.low > other.high) | (other.low > self.high)

    def where(self, kept: Mask, other: "Bounds | None" = None) -> "Bounds":
        """These ranges where `kept`, elsewhere the other's or unknown."""
        low, high = (other.low, other.high) if other else (np.nan, np.nan)
        return Bounds(np.where(kept, self.low, low), np.where(kept, self.high, high))

    def whole(self) -> "Bounds":
        return Bounds(np.ceil(self.low), np.floor(self.high))

    @property
    def is_known(self) -> Mask:
        return ~np.isnan(self.low)

    @property
    def is_empty(self) -> Mask:
        return self.low > self.high

    def text(self, row: int = 0) -> str:
        low, high = float(self.low[row]), float(self.high[row])
        if np.isnan(high):
            return f"at least {low:.7g}"
        if high - low < 1e-6 * max(high, 0.01):
            return f"{low:,.0f}" if low == high and low.is_integer() else f"{round((low + high) / 2, 8):.7g}"
        return f"{low:.7g} to {high:.7g}"


def settle(stated: Bounds, subject: NDArray[np.integer], witnesses: Bounds) -> tuple[Bounds, NDArray[np.intp]]:
    """Decide what to believe of figures that other figures imply; witness i speaks of `stated[subject[i]]`.

    A stated figure stands, unless it has several witnesses that all contradict it and agree with each other: then it
    is the one cause. An unstated figure is what its middle witness, and those that agree with that, imply.
    Returns the beliefs, and the rows that were overruled.
    """
    heard = witnesses.is_known & ~witnesses.is_empty
    subject, witnesses = subject[heard], witnesses[heard]
    rows = len(stated.low)
    number = np.bincount(subject, minlength=rows)
    against = np.bincount(subject[witnesses.apart_from(stated[subject])], minlength=rows)
    common = intersections(rows, subject, witnesses)
    overruled = (against == number) & (number > 1) & ~common.is_empty
    disputed = (common.is_empty & ~stated.is_known)[subject]
    if disputed.any():
        subject, witnesses = subject[disputed], witnesses[disputed]
        middles = np.fmax(witnesses.low, (witnesses.low + witnesses.high) / 2)
        order = np.lexsort((middles, subject))
        median = middles[order][np.searchsorted(subject[order], subject) + (number[subject] - 1) // 2]
        agrees = ~witnesses.apart_from(Bounds(median, median))
        common = intersections(rows, subject[agrees], witnesses[agrees]).where(common.is_empty, common)
    return stated.where(stated.is_known & ~overruled, common), np.flatnonzero(overruled)


def intersections(rows: int, subject: NDArray[np.integer], witnesses: Bounds) -> Bounds:
    common = Bounds.unknown(rows)
    np.fmax.at(common.low, subject, witnesses.low)
    np.fmin.at(common.high, subject, witnesses.high)
    return common
