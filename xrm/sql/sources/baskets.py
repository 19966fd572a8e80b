"""Baskets as a data source, on this machine or on a cluster."""

from functools import cached_property, partial
from typing import Self

from xrm.cluster.baskets import SpreadBaskets, read_spread
from xrm.cluster.connecting import Spread
from xrm.data.baskets.options import BasketOptions
from xrm.data.baskets.reading import Baskets
from xrm.data.baskets.replaying import options_for, reread
from xrm.errors import InputError
from xrm.kinds.itemsets import is_about_baskets, item_names
from xrm.model.declarations import Predicate
from xrm.model.forms import in_form
from xrm.sql.sources.facts import Facts
from xrm.sql.sources.source import CannotEvaluate, DataSource, Relation, Request

_ONLY_ITEMSETS = "a cluster can recount only itemsets and the rules between them"


class BasketSource(DataSource):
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
        return cls(request.name, reread(data, request.step, given, items))

    @cached_property
    def _facts(self) -> Facts:
        if isinstance(self.baskets, SpreadBaskets):
            raise CannotEvaluate(_ONLY_ITEMSETS)
        return Facts(self.name, self.baskets.facts())

    @property
    def names(self) -> list[str]:
        return self._facts.names

    def attributes(self, symbol: str) -> tuple[str, ...]:
        return self._facts.attributes(symbol)

    def rows(self, predicate: Predicate) -> Relation:
        return self._facts.rows(predicate)
