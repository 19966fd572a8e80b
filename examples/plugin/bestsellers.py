from typing import Annotated

import polars as pl

import xrm
from xrm.plugin import BasketOptions, Miner, Option


class Bestsellers(BasketOptions, Miner):
    """The items that are in the most baskets."""

    top: Annotated[int, Option("How many items to list.", least=1)] = 10

    def mine(self, data: object) -> xrm.Document:
        baskets = xrm.read_baskets(data, self)
        counts = baskets.lists.explode().drop_nulls().value_counts()
        best = counts.sort("count", "items", descending=[True, False]).head(self.top)
        queries = best.select("count", atoms=pl.concat_list(pl.int_range(pl.len())))
        return baskets.document(best["items"], query_table=queries)
