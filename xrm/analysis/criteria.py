"""The options of `xrm filter`, and of `xrm apply` for baskets. They stand apart so that `--help` stays quick."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from xrm.base.front_end import option
from xrm.base.options import Option, OptionalShare, Options, Texts, default
from xrm.data.baskets.options import BasketOptions


class Criteria(Options):
    """What a rule or a query must meet to pass `xrm filter`."""

    where: Annotated[
        Texts, Option("A condition on measures, such as 'lift > 2 and count >= 10'.", placeholder="CONDITION")
    ] = default(())
    has: Annotated[
        Texts,
        Option(
            "An item, predicate or constant that the rule must have. a|b is either; col=* is any value.",
            placeholder="ITEM",
        ),
    ] = default(())
    lacks: Annotated[Texts, Option("An item that the rule may not have.", placeholder="ITEM")] = default(())
    antecedent_has: Annotated[Texts, Option("An item that the antecedent must have.", placeholder="ITEM")] = default(())
    antecedent_lacks: Annotated[Texts, Option("An item that the antecedent may not have.", placeholder="ITEM")] = (
        default(())
    )
    consequent_has: Annotated[Texts, Option("An item that the consequent must have.", placeholder="ITEM")] = default(())
    consequent_lacks: Annotated[Texts, Option("An item that the consequent may not have.", placeholder="ITEM")] = (
        default(())
    )
    xpath: Annotated[str | None, Option("An XPath that selects rules or queries.", placeholder="XPATH")] = None
    only: Annotated[Literal["itemsets", "horn"] | None, Option("Keep only results of this kind.")] = None
    referential: Annotated[
        str | None,
        Option("Keep only the results of the group or referential with this id or label.", placeholder="NAME"),
    ] = None
    non_redundant: Annotated[bool, Option("Drop a rule if a more general rule is as confident.")] = False
    best_direction: Annotated[bool, Option("Of A => B and B => A, keep the more confident.")] = False
    significant: Annotated[
        OptionalShare,
        Option("Drop rules that chance explains, by Fisher's exact test at this level, such as 0.01.", share=True),
    ] = default(None)
    correction: Annotated[
        Literal["holm", "bh", "bonferroni", "none"],
        Option("How to correct the significance level for testing many rules."),
    ] = "holm"
    tests: Annotated[
        int | None,
        Option("How many tests to correct for; by default, the document's rules.", least=1),
    ] = None
    top: Annotated[int | None, Option("Of what is left, keep the best N.", least=0)] = None
    by: Annotated[
        str | None, Option("The measure that says which rules are best; lift by default.", placeholder="MEASURE")
    ] = None
    queries: Annotated[bool, Option("Filter the itemsets or queries, and leave the rules out.")] = False

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Make the criteria from the values that the user gave, each of which must have an effect."""
        criteria = super().of(values)
        criteria.refuse_unused(values)
        return criteria

    def unused_options(self) -> dict[str, str]:
        if self.significant is None:
            return dict.fromkeys(["correction", "tests"], f"without {option('significant')}")
        if self.correction == "none":
            return {"tests": f"with {option('correction', 'none')}"}
        return {}


class Recommending(BasketOptions):
    """How `xrm apply` reads new baskets, and ranks the items that it recommends."""

    top: Annotated[int, Option("For baskets: the most items to recommend for each basket.", least=1)] = 10
    by: Annotated[str, Option("For baskets: the measure that ranks the rules.", placeholder="MEASURE")] = "confidence"
