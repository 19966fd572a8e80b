"""The apriori plugin. It finds what Apriori finds, by a depth-first search."""

from typing import Annotated, Literal, Unpack

import polars as pl

import xrm
from xrm.plugin import BasketOptions, Miner, Option, Share, Texts, default, open_baskets, option, takes

from ..thresholds import LimitOptions, SupportOptions
from .keywords import ItemsetKeywords


class ItemsetOptions(LimitOptions, BasketOptions):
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


class Apriori(SupportOptions, ItemsetOptions, Miner):
    """Frequent itemsets and association rules from baskets.

    Without a threshold, it takes the one that gives about a thousand rules.

    Example:
        >>> miner = xrm_miners.Apriori(minsup="3%", minconf=0.8, consequent_has="chain")
        >>> xrm.mine(miner, "examples/bike-shop.csv").rules["consequent"][0].to_list()
        ['chain']
    """

    can_spread = True

    def mine(self, data: object) -> xrm.Document:
        from .mining import BasketRules  # this loads numba, which --help can do without

        baskets = open_baskets(data, self)
        return BasketRules(baskets, self).document(self.stated_count(len(baskets)), self.minsup)


@takes(Apriori)
def itemsets(data: object, **options: Unpack[ItemsetKeywords]) -> pl.DataFrame:
    """Find frequent itemsets as the apriori miner does, without making a document.

    Args:
        data: A path, a pandas, polars or Arrow frame, or an iterable of baskets.

    Returns:
        A polars frame of `items` and `count`.

    Raises:
        InputError: The data or an option cannot be used.

    Example:
        >>> xrm_miners.itemsets([["tea", "jam"], ["tea"]], min_count=2).rows()
        [(['tea'], 2)]
    """
    from .mining import BasketRules

    settings = Apriori.of({**options, "rules": False})
    baskets = xrm.read_baskets(data, settings)
    return BasketRules(baskets, settings).itemsets(settings.stated_count(len(baskets)))
