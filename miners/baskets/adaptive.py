"""The adaptive plugin: Apriori with a minsup that follows the size of the data, after Philippe Fournier-Viger."""

import logging
from typing import Annotated

import xrm
from xrm.plugin import Miner, Option, Options, Share, counted, open_baskets, option

from .curve import Curve
from .options import AdaptiveOptions

log = logging.getLogger("xrm")


class Adaptive(AdaptiveOptions, Miner):
    """Itemsets and rules, at a least support that falls as the data grows.

    For n baskets, that support is e^(-a·n - b) + c.

    Example:
        >>> miner = xrm_miners.Adaptive(point=["10:50%", "1000:5%"], floor="1%", show_curve=False)
        >>> xrm.mine(miner, [["tea", "jam"]] * 10).minsups[0].value
        0.5
    """

    can_spread = True
    can_group = True

    def mine(self, data: object) -> xrm.Document:
        from .group_mining import Stated, mine_groups  # these have kernels, which --help can do without
        from .mining import mine_document

        curve = self._stated_curve()
        baskets = open_baskets(data, self)
        grouped = baskets if isinstance(baskets, xrm.Baskets) and baskets.groups else None
        if self.top_k and grouped:
            return mine_groups(grouped, self, lambda size: Stated(None, None))
        if self.top_k:
            return mine_document(baskets, self, None, None)
        size = len(baskets)
        shows_curve = bool(self.point) if self.show_curve is None else self.show_curve
        if shows_curve:
            _log_table(curve, size)
        if grouped:
            document = mine_groups(grouped, self, lambda own_size: Stated(curve.minsup(own_size), None))
            return document.with_parameters(curve=str(curve))
        minsup = curve.minsup(size)
        min_count = curve.min_count(size)
        log.info(f"For {counted(size, 'basket')}, minsup is {minsup} ({option('min_count', min_count)})")
        document = mine_document(baskets, self, min_count, minsup)
        return document.with_parameters(curve=str(curve), minsup=str(minsup))

    def _stated_curve(self) -> Curve:
        ways_used = [way for way in (self.curve, self.point, self.top_k) if way]
        has_stray_floor = self.floor is not None and not self.point
        if len(ways_used) > 1 or has_stray_floor:
            raise xrm.InputError(
                f"give one of {option('curve')}, {option('top_k')}, "
                f"or {option('point')} twice with an optional {option('floor')}"
            )
        if self.point:
            return _curve_through(self.point, self.floor or 0.0)
        return _curve_from_constants(self.curve) if self.curve else Curve()


class _Point(Options):
    """One point of the curve, declared as options so that its numbers are read as those of any option are."""

    baskets: Annotated[int, Option("", least=0)]
    minsup: Annotated[Share, Option("", share=True)]


def _parse_point(text: str) -> tuple[int, float]:
    baskets, minsup = text.split(":")
    point = _Point.of({"baskets": baskets, "minsup": minsup})
    return point.baskets, point.minsup


def _curve_through(points: tuple[str, ...], floor: float) -> Curve:
    try:
        first, second = map(_parse_point, points)
    except ValueError:
        example = option("point", ["10:50%", "1000:5%"])
        raise xrm.InputError(f"give two points, each a whole number and a share, as {example}") from None
    return Curve.through(first, second, floor)


def _curve_from_constants(constants: tuple[str, ...]) -> Curve:
    try:
        a, b, c = map(float, ",".join(constants).split(","))
    except ValueError:
        raise xrm.InputError(f"give {option('curve')} as A,B,C: three numbers") from None
    return Curve(a, b, c)


def _log_table(curve: Curve, size: int) -> None:
    lines = [f"The curve is {option('curve', str(curve))}", "    baskets    minsup  min-count"]
    for baskets, minsup, min_count in curve.table(size).iter_rows():
        lines.append(f"{baskets:>11,} {minsup:>9.6f} {min_count:>10,}")
    log.info("\n".join(lines))
