"""The adaptive plugin: Apriori with a minsup that follows the size of the data, after Philippe Fournier-Viger."""

import logging
import math
from dataclasses import dataclass
from typing import Annotated, Any, Self, cast

import polars as pl

import xrm
from xrm.plugin import Miner, Option, OptionalShare, Options, Share, Texts, counted, default, open_baskets, option

from ..thresholds import least_count
from .apriori import ItemsetOptions

log = logging.getLogger("xrm")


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
        """The curve through two (baskets, minsup) points that never falls under the floor."""
        (few, high), (many, low) = sorted([first, second])
        if not (few < many and high >= low > floor):
            raise xrm.InputError("the point with more baskets needs the lower minsup, and both must be above the floor")
        a = math.log((high - floor) / (low - floor)) / (many - few)
        return cls(a, -math.log(high - floor) - a * few, floor)

    def minsup(self, baskets: int) -> float:
        """Rounded to six decimals, so that a vanishing term does not cost a whole basket."""
        return round(min(math.exp(min(-self.a * baskets - self.b, 0.0)) + self.c, 1.0), 6)

    def min_count(self, baskets: int) -> int:
        return least_count(self.minsup(baskets), baskets)

    def table(self, *more_sizes: int) -> pl.DataFrame:
        """The curve, relative and absolute, at sizes from 1 to a million and at those given."""
        sizes = sorted({*more_sizes, *(step * 10**power for power in range(4) for step in (1, 3)), 10**4, 10**5, 10**6})
        rows = [(size, self.minsup(size), self.min_count(size)) for size in sizes]
        return pl.DataFrame(rows, schema=["baskets", "minsup", "min_count"], orient="row")


class _Point(Options):
    baskets: Annotated[int, Option("", least=0)]
    minsup: Annotated[Share, Option("", share=True)]

    @classmethod
    def parse(cls, text: str) -> tuple[int, float]:
        point = cls.of(dict(zip(["baskets", "minsup"], text.split(":"), strict=True)))
        return point.baskets, point.minsup


class Adaptive(ItemsetOptions, Miner):
    """Itemsets and rules at a minsup that falls as the data grows: e^(-a·n - b) + c for n baskets.

    Example:
        >>> miner = xrm_miners.Adaptive(point=["10:50%", "1000:5%"], floor="1%", show_curve=False)
        >>> xrm.mine(miner, [["tea", "jam"]] * 10).minsups[0].value
        0.5
    """

    curve: Annotated[Texts, Option("The constants as A,B,C; by default 0.4,0.2,0.2.")] = default(())
    point: Annotated[Texts, Option("BASKETS:MINSUP, such as 10:50%. Two of them fix the curve.")] = default(())
    floor: Annotated[
        OptionalShare,
        Option("With --point, the minsup that the curve never falls under.", share=True),
    ] = default(None)
    show_curve: Annotated[bool | None, Option("Print the curve. With --point it is printed anyway.")] = None

    can_spread = True

    def __post_init__(self) -> None:
        """Python callers may give a Curve, and points as pairs."""
        curve, points = cast(tuple[Any, Any], (self.curve, self.point))
        object.__setattr__(self, "curve", str(curve) if isinstance(curve, Curve) else curve)
        if isinstance(points, list | tuple):
            object.__setattr__(
                self, "point", [":".join(map(str, each)) if isinstance(each, tuple) else each for each in points]
            )
        super().__post_init__()

    def unused_options(self) -> dict[str, str]:
        unused = super().unused_options()
        if self.top_k:
            unused["show_curve"] = f"with {option('top_k')}, which takes the place of the curve"
        return unused

    def mine(self, data: object) -> xrm.Document:
        from .mining import BasketRules

        if sum(map(bool, [self.curve, self.point, self.top_k])) > 1 or (self.floor is not None and not self.point):
            raise xrm.InputError("give one of --curve, --top-k, or --point twice with an optional --floor")
        curve = self._curve()
        baskets = open_baskets(data, self)
        if self.top_k:
            return BasketRules(baskets, self).document(None, None)
        size = len(baskets)
        if self.show_curve or (self.point and self.show_curve is None):
            rows = (f"{n:>11,} {share:>9.6f} {count:>10,}" for n, share, count in curve.table(size).iter_rows())
            log.info("\n".join([f"The curve is --curve {curve}", "    baskets    minsup  min-count", *rows]))
        log.info(f"For {counted(size, 'basket')}, minsup is {curve.minsup(size)} (--min-count {curve.min_count(size)})")
        document = BasketRules(baskets, self).document(curve.min_count(size), curve.minsup(size))
        return document.with_parameters(curve=str(curve), minsup=str(curve.minsup(size)))

    def _curve(self) -> Curve:
        try:
            if self.point:
                first, second = map(_Point.parse, self.point)
            else:
                a, b, c = map(float, ",".join(self.curve or [str(Curve())]).split(","))
        except ValueError:
            usage = (
                "two points, each a whole number and a share, as --point 10:50% --point 1000:5%"
                if self.point
                else "--curve as A,B,C: three numbers"
            )
            raise xrm.InputError(f"give {usage}") from None
        return Curve.through(first, second, self.floor or 0.0) if self.point else Curve(a, b, c)
