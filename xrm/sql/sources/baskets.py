"""Baskets as a data source, on this machine or on a cluster."""

from functools import partial
from typing import Self

import polars as pl

from xrm.cluster.baskets import SpreadBaskets, read_spread
from xrm.cluster.connecting import Spread
from xrm.data.baskets.baskets import Baskets
from xrm.data.baskets.options import BasketOptions
from xrm.data.baskets.replaying import options_for, reread
from xrm.errors import InputError
from xrm.kinds.groups import group_keys
from xrm.kinds.itemsets import is_about_baskets, item_names
from xrm.model.forms import in_form
from xrm.sql.sources.facts import DeferredFacts
from xrm.sql.sources.source import CannotEvaluate, Request

_ONLY_ITEMSETS = "a cluster can recount only itemsets and the rules between them"


class BasketSource(DeferredFacts):
    """Baskets, read as they were read for mining. They become rows only if a query is more than an itemset."""

    baskets: Baskets | SpreadBaskets

    def __init__(self, name: str, baskets: Baskets | SpreadBaskets) -> None:
        super().__init__(name)
        self.baskets = baskets
        self.sources += baskets.sources

    @classmethod
    def open(cls, request: Request) -> Self | None:
        data = request.data
        if not is_about_baskets(request.document):
            if isinstance(data, Spread):
                raise InputError(_ONLY_ITEMSETS)
            return None
        request.refuse_options_beyond(BasketOptions, f"{request.name}, which is read as baskets")
        given = BasketOptions.from_parameters(request.given.parameters())  # without the options for sequences
        items = item_names(in_form(request.document, "short"))
        if isinstance(data, Spread):
            choose_options = partial(options_for, step=request.step, given=given, items=items)
            return cls(request.name, read_spread(data, choose_options))
        return cls(request.name, reread(data, request.step, given, items, groups=group_keys(request.document)))

    def ids_of(self, individuals: pl.Series) -> pl.Series:
        assert isinstance(self.baskets, Baskets)  # a cluster gives no facts, and so no individuals
        positions = individuals.cast(pl.Int64, strict=False) - 1  # the facts number baskets from 1
        is_basket = positions.is_between(0, len(self.baskets), closed="left").fill_null(False)
        return self.baskets.ids.gather(positions) if is_basket.all() else individuals

    def frames(self) -> dict[str, pl.DataFrame]:
        if isinstance(self.baskets, SpreadBaskets):
            raise CannotEvaluate(_ONLY_ITEMSETS)
        return self.baskets.facts()
