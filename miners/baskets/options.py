"""The options of the apriori and adaptive plugins."""

from typing import Annotated, Any, Literal, cast

from xrm.plugin import BasketOptions, Option, OptionalShare, Share, Texts, default, option

from ..thresholds import LimitOptions
from .curve import Curve


class ItemsetOptions(LimitOptions, BasketOptions):
    """What both plugins can be asked, apart from the support threshold."""

    minconf: Annotated[Share, Option("The least confidence: 0.5 or 50%.", share=True)] = default(0.5)
    minlift: Annotated[float | None, Option("The least lift.", least=0)] = None
    max_length: Annotated[int | None, Option("The most items in an itemset, and so in a rule.", least=1)] = None
    max_consequent: Annotated[int, Option("The most items in a consequent.", least=1)] = 1
    target: Annotated[Literal["frequent", "closed", "maximal"], Option("Which itemsets to find.")] = "frequent"
    rules: Annotated[bool, Option("Find rules as well as itemsets.")] = True
    antecedent_has: Annotated[Texts, Option("An item that every antecedent must have.")] = default(())
    antecedent_lacks: Annotated[Texts, Option("An item that no antecedent may have.")] = default(())
    consequent_has: Annotated[Texts, Option("An item that every consequent must have.")] = default(())
    consequent_lacks: Annotated[Texts, Option("An item that no consequent may have.")] = default(())

    def unused_options(self) -> dict[str, str]:
        if self.rules:
            return {}
        return dict.fromkeys(["minconf", "minlift", "max_consequent"], f"with {option('rules', False)}")


class AdaptiveOptions(ItemsetOptions):
    """The adaptive plugin's ways to state its curve."""

    curve: Annotated[Texts, Option("The constants as A,B,C; by default 0.4,0.2,0.2.")] = default(())
    point: Annotated[Texts, Option("BASKETS:MINSUP, such as 10:50%. Two of them fix the curve.")] = default(())
    floor: Annotated[
        OptionalShare,
        Option("With two points, the minsup that the curve never falls under.", share=True),
    ] = default(None)
    show_curve: Annotated[bool | None, Option("Print the curve. With two points it is printed anyway.")] = None

    def __post_init__(self) -> None:
        """Turn a Curve, and points that are pairs, into the text that the command line would give."""
        curve = cast(Any, self.curve)
        if isinstance(curve, Curve):
            object.__setattr__(self, "curve", str(curve))
        points = cast(Any, self.point)
        if isinstance(points, list | tuple):
            object.__setattr__(self, "point", [_point_as_text(point) for point in points])
        super().__post_init__()

    def unused_options(self) -> dict[str, str]:
        unused = super().unused_options()
        if self.top_k:
            unused["show_curve"] = f"with {option('top_k')}, which takes the place of the curve"
        return unused


def _point_as_text(point: object) -> object:
    return ":".join(map(str, point)) if isinstance(point, tuple) else point
