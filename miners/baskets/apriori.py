"""The apriori plugin. It finds what Apriori finds, by a depth-first search."""

from typing import Unpack

import polars as pl

import xrm
from xrm.plugin import Miner, open_baskets, takes

from ..thresholds import SupportOptions
from .keywords import ItemsetKeywords
from .options import ItemsetOptions


class Apriori(SupportOptions, ItemsetOptions, Miner):
    """Frequent itemsets and association rules from baskets.

    Without a threshold, the miner takes the one that gives about a thousand rules.

    Example:
        >>> miner = xrm_miners.Apriori(minsup="3%", minconf=0.8, consequent_has="chain")
        >>> xrm.mine(miner, "examples/bike-shop.csv").rules["consequent"][0].to_list()
        ['chain']
    """

    can_spread = True
    can_group = True

    def mine(self, data: object) -> xrm.Document:
        from .group_mining import Stated, mine_groups  # these have kernels, which --help can do without
        from .mining import mine_document

        baskets = open_baskets(data, self)
        if isinstance(baskets, xrm.Baskets) and baskets.groups:
            return mine_groups(baskets, self, lambda size: Stated(self.minsup, self.min_count))
        return mine_document(baskets, self, self.stated_count(len(baskets)), self.minsup)


@takes(Apriori)
def itemsets(data: object, **options: Unpack[ItemsetKeywords]) -> pl.DataFrame:
    """Find frequent itemsets as the apriori miner does, without making a document.

    Args:
        data: A path, a pandas, polars or Arrow frame, or an iterable of baskets.

    Returns:
        A polars frame of `items` and `count` and, with `group_by`, of each itemset's `group`.

    Raises:
        InputError: The data or an option cannot be used.

    Example:
        >>> xrm_miners.itemsets([["tea", "jam"], ["tea"]], min_count=2).rows()
        [(['tea'], 2)]
    """
    from .group_mining import Stated, mine_group_itemsets
    from .mining import mine_itemsets

    settings = Apriori.of({**options, "rules": False})
    baskets = xrm.read_baskets(data, settings)
    if baskets.groups:
        return mine_group_itemsets(baskets, settings, lambda size: Stated(settings.minsup, settings.min_count))
    return mine_itemsets(baskets, settings, settings.stated_count(len(baskets)))
