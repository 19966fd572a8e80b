"""Baskets as a data source, on this machine or on a cluster."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Self

import polars as pl

from xrm.base.lists import Lists
from xrm.cluster.baskets import SpreadBaskets, read_spread
from xrm.cluster.connecting import Spread
from xrm.data.baskets.baskets import Baskets
from xrm.data.baskets.options import BasketOptions
from xrm.data.baskets.replaying import options_for, reread
from xrm.errors import InputError
from xrm.kinds.groups import group_keys
from xrm.kinds.itemsets import ITEM_SYMBOL, is_about_baskets, item_names
from xrm.logic.formulas import Atom, Constant, Formula, Variable, leaves
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.sql.sources.facts import DeferredFacts
from xrm.sql.sources.source import CannotEvaluate, Request

_ONLY_ITEMSETS = "a cluster can recount only itemsets and the rules between them"


class BasketSource(DeferredFacts):
    """Baskets, read as they were read for mining. They become rows only if a query is more than an itemset."""

    baskets: Baskets | SpreadBaskets
    only_items: list[str] | None = None
    """If this is set before any rows are made, the table of items has only the rows of these items."""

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
        if self.only_items is None:
            return self.baskets.facts()
        is_wanted = self.baskets.items.is_in(self.only_items).to_numpy()
        kept = Lists(self.baskets.starts, self.baskets.cells).keeping_cells(is_wanted[self.baskets.cells])
        return replace(self.baskets, starts=kept.starts, cells=kept.cells).facts()


def items_named_in(document: Document, formulas: Iterable[Formula]) -> list[str] | None:
    """List the items that the formulas and the views ask about; or give None if an atom might match any item."""
    views = [document.formula_of(view.query) for view in document.views]
    atoms = [leaf for formula in [*formulas, *views] for leaf in leaves(formula) if isinstance(leaf, Atom)]
    names = []
    for atom in atoms:
        if atom.symbol == ITEM_SYMBOL:
            match atom.terms:
                # A number also equals its other spellings.
                case (Variable(attribute=None), Constant(name, is_number=False, attribute=None)):
                    names.append(name)
                case _:
                    return None
    return names
