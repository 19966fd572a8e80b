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

    minconf: Annotated[Share, Option("The least confidence: 0.5 or 50%.", share=True)] = default(0.5)
    minlift: Annotated[float | None, Option("The least lift.", least=0)] = None
    max_length: Annotated[int | None, Option("The most items in an itemset, and so in a rule.", least=1)] = None
    max_consequent: Annotated[int, Option("The most items in a consequent.", least=1)] = 1
    antecedent_has: Annotated[Texts, Option("An item, or any of a|b or col=*, that antecedents have.")] = default(())
    antecedent_lacks: Annotated[Texts, Option("An item, a|b or col=* that no antecedent may have.")] = default(())
    consequent_has: Annotated[Texts, Option("An item, or any of a|b or col=*, that consequents have.")] = default(())
    consequent_lacks: Annotated[Texts, Option("An item, a|b or col=* that no consequent may have.")] = default(())


class InductionOptions(ResultLimit, RuleOptions):
    """What can be asked when rules are made from itemsets that were found earlier."""

    closed: Annotated[
        bool, Option("The file has every closed itemset above its threshold, so other counts follow.")
    ] = False
    subsets: Annotated[bool, Option("Make rules from the listed itemsets' subsets too.")] = True
    size: Annotated[int | None, Option("How many baskets were counted, if the file does not say.", least=1)] = None
