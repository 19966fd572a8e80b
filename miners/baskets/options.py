"""The options of the apriori and adaptive plugins."""

from typing import Annotated, Any, Literal, cast

from xrm.plugin import Option, OptionalShare, RuleOptions, Texts, default, option

from ..thresholds import LimitOptions
from .curve import Curve


class ItemsetOptions(LimitOptions, RuleOptions):
    """What both plugins can be asked, apart from the support threshold."""

    target: Annotated[Literal["frequent", "closed", "maximal"], Option("Which itemsets to find.")] = "frequent"
    rules: Annotated[bool, Option("Find rules as well as itemsets.")] = True

    def unused_options(self) -> dict[str, str]:
        if self.rules:
            return {}
        of_sides = ["antecedent_has", "antecedent_lacks", "consequent_has", "consequent_lacks"]
        return dict.fromkeys(["minconf", "minlift", "max_consequent", *of_sides], f"with {option('rules', False)}")


class AdaptiveOptions(ItemsetOptions):
    """The adaptive plugin's ways to state its curve."""

    curve: Annotated[Texts, Option("The curve's constants; by default 0.4,0.2,0.2.", placeholder="A,B,C")] = default(())
    point: Annotated[
        Texts, Option("A point of the curve, such as 10:50%. Two points fix the curve.", placeholder="BASKETS:MINSUP")
    ] = default(())
    floor: Annotated[
        OptionalShare,
        Option("With two points, the minsup that the curve never falls under.", share=True),
    ] = default(None)
    show_curve: Annotated[bool | None, Option("Print the curve. Two points print the curve anyway.")] = None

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
