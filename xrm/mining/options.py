"""The options that miners share with each other, and with the job that makes rules from itemsets."""

from typing import Annotated

from xrm.base.options import Option, Options, Share, Texts, default
from xrm.data.baskets.options import BasketOptions


class TooMany(Exception):
    """A search went past its limit."""


class ResultLimit(Options):
    """The limit that keeps a search from filling the memory."""

    max_results: Annotated[int, Option("Stop with an error beyond this many results.", least=1)] = 20_000_000


class RuleOptions(BasketOptions):
    """What can be asked of rules between itemsets."""

    minconf: Annotated[
        Share, Option("The least confidence, or how often a rule must be right: 0.5 or 50%.", share=True)
    ] = default(0.5)
    minlift: Annotated[float | None, Option("The least lift. A lift of 1 is no better than chance.", least=0)] = None
    max_length: Annotated[int | None, Option("The most items in an itemset, and so in a rule.", least=1)] = None
    max_consequent: Annotated[int, Option("The most items in a consequent, which is a rule's right side.", least=1)] = 1
    antecedent_has: Annotated[
        Texts, Option("An item that each antecedent must have. a|b is either; col=* is any value.", placeholder="ITEM")
    ] = default(())
    antecedent_lacks: Annotated[Texts, Option("An item that no antecedent may have.", placeholder="ITEM")] = default(())
    consequent_has: Annotated[Texts, Option("An item that each consequent must have.", placeholder="ITEM")] = default(
        ()
    )
    consequent_lacks: Annotated[Texts, Option("An item that no consequent may have.", placeholder="ITEM")] = default(())


class InductionOptions(ResultLimit, RuleOptions):
    """What can be asked when rules are made from itemsets that were found earlier."""

    closed: Annotated[
        bool, Option("The file has every closed itemset above its threshold, so other counts follow.")
    ] = False
    subsets: Annotated[bool, Option("Make rules from the listed itemsets' subsets too.")] = True
    size: Annotated[int | None, Option("How many baskets were counted, if the file does not say.", least=1)] = None
