"""The options of `xrm filter` and of `xrm apply` for baskets, apart from the work so that `--help` stays quick."""

from typing import Annotated, Literal

from xrm.base.options import Option, Options
from xrm.data.baskets.options import BasketOptions


class Criteria(Options):
    where: Annotated[tuple[str, ...], Option("A condition on measures, such as 'lift > 2 and count >= 10'.")] = ()
    has: Annotated[tuple[str, ...], Option("An item, a predicate or a constant that either side must have.")] = ()
    lacks: Annotated[tuple[str, ...], Option("One that neither side may have.")] = ()
    antecedent_has: Annotated[tuple[str, ...], Option("One that the antecedent must have.")] = ()
    antecedent_lacks: Annotated[tuple[str, ...], Option("One that the antecedent may not have.")] = ()
    consequent_has: Annotated[tuple[str, ...], Option("One that the consequent must have.")] = ()
    consequent_lacks: Annotated[tuple[str, ...], Option("One that the consequent may not have.")] = ()
    xpath: Annotated[str | None, Option("An XPath that selects rules or queries.")] = None
    only: Annotated[Literal["itemsets", "horn"] | None, Option("Keep only results of this kind.")] = None
    referential: Annotated[str | None, Option("Keep only the results over the referential with this id.")] = None
    non_redundant: Annotated[bool, Option("Drop a rule if a more general one is as confident.")] = False
    significant: Annotated[float | None, Option("The level for Fisher's exact test, such as 0.01.", share=True)] = None
    correction: Annotated[Literal["holm", "bh", "bonferroni", "none"], Option("For testing many rules.")] = "holm"
    tests: Annotated[
        int | None, Option("How many tests to correct for; by default, the document's rules.", least=1)
    ] = None
    top: Annotated[int | None, Option("Of what is left, keep the best N.", least=0)] = None
    by: Annotated[str | None, Option("The measure that says which are best; lift by default.")] = None
    queries: Annotated[bool, Option("Filter the frequent queries, and leave the rules out.")] = False


class Recommending(BasketOptions):
    top: Annotated[int, Option("For baskets: the most items to recommend for each.", least=1)] = 10
    by: Annotated[str, Option("For baskets: the measure that ranks the rules.")] = "confidence"
