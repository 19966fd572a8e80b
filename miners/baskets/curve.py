"""Philippe Fournier-Viger's curve, which gives a minsup for each size of the data."""

import math
from dataclasses import dataclass
from typing import Self

import polars as pl

import xrm

from ..thresholds import least_count

_DECIMALS = 6  # rounding keeps a vanishing term from costing a whole basket
_SIZES_SHOWN = (1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, 100_000, 1_000_000)


@dataclass(frozen=True)
class Curve:
    """minsup(n) = e^(-a·n - b) + c, for n baskets.

    Example:
        >>> curve = xrm_miners.Curve.through((10, 0.5), (1000, 0.05))
        >>> curve.min_count(1000)
        50
    """

    a: float = 0.4
    b: float = 0.2
    c: float = 0.2

    def __post_init__(self) -> None:
        if not (math.isfinite(self.a + self.b) and self.a >= 0 and 0 <= self.c <= 1):
            raise xrm.InputError(f"the curve {self} needs a finite b, a of 0 or more, and c from 0 to 1")

    def __str__(self) -> str:
        return f"{self.a},{self.b},{self.c}"

    @classmethod
    def through(cls, first: tuple[int, float], second: tuple[int, float], floor: float = 0.0) -> Self:
        """Make the curve through two (baskets, minsup) points that never falls under the floor."""
        few_baskets, high_minsup = min(first, second)
        many_baskets, low_minsup = max(first, second)
        if not (few_baskets < many_baskets and high_minsup >= low_minsup > floor):
            raise xrm.InputError("the point with more baskets needs the lower minsup, and both must be above the floor")
        a = math.log((high_minsup - floor) / (low_minsup - floor)) / (many_baskets - few_baskets)
        b = -math.log(high_minsup - floor) - a * few_baskets
        return cls(a, b, floor)

    def minsup(self, baskets: int) -> float:
        """Give the least support for this many baskets: at most 1, and rounded to six decimals."""
        exponent = min(-self.a * baskets - self.b, 0.0)  # a higher exponent would pass 1 anyway, and could overflow
        return round(min(math.exp(exponent) + self.c, 1.0), _DECIMALS)

    def min_count(self, baskets: int) -> int:
        """Give the least support for this many baskets, as a count."""
        return least_count(self.minsup(baskets), baskets)

    def table(self, *more_sizes: int) -> pl.DataFrame:
        """Tabulate the curve, relative and absolute, at sizes from 1 to a million and at the given sizes."""
        sizes = sorted({*_SIZES_SHOWN, *more_sizes})
        rows = [(size, self.minsup(size), self.min_count(size)) for size in sizes]
        return pl.DataFrame(rows, schema=["baskets", "minsup", "min_count"], orient="row")
