"""Itemsets and the rules between them, as docs/format.md says to write them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from xrm.base.lists import Mask
from xrm.kinds.groups import GROUP_SIGNATURE
from xrm.kinds.kind import Kind, constants_in
from xrm.logic.formulas import Atom, Constant, Formula, Variable, conjuncts_of
from xrm.model.builder import DocumentBuilder
from xrm.model.declarations import Predicate, Provenance, Referential, Source, View
from xrm.model.document import Document
from xrm.model.shapes import all_atoms, base_signatures

_BASKET = Variable("t")
ITEM_SYMBOL = "item"
_ITEM = (ITEM_SYMBOL, 2)
_TRANSACTION = ("transaction", 1)
_OF_BASKETS = {_TRANSACTION, _ITEM, GROUP_SIGNATURE}
BASKET_PREDICATES = (Predicate(*_TRANSACTION), Predicate(*_ITEM), Predicate("basket", 1))
BASKET_VIEW = View("basket", ("t",), Atom("transaction", (_BASKET,)))


class ItemsetKind(Kind):
    """Results that count single individuals, where the data says which items each individual has."""

    def recognises(self, referential: Referential) -> bool:
        return self._has_items and len(self.document.individuals(referential)) == 1

    @cached_property
    def _has_items(self) -> bool:
        return _ITEM in base_signatures(self.document)

    def nouns(self) -> tuple[str, str]:
        return ("itemset", "itemsets") if _have_only_items(self.document).all() else super().nouns()

    def individual_nouns(self) -> tuple[str, str]:
        is_from_table = any(("layout", "table") in step.parameters for step in self.document.provenance)
        return ("row", "rows") if is_from_table else ("basket", "baskets")

    def label(self, formula: Formula) -> str | None:
        # With another variable, an attribute or a number, the item's name would not say all that the atom says.
        match formula:
            case Atom("item", (Variable("t", None), Constant(name, None, False))):
                return name
        return None

    def mentions(self, atom: Atom) -> set[str] | None:
        # Every query has the predicate `item`, so the word can only mean an item of that name.
        return set(constants_in(atom)) if atom.symbol == "item" else None

    def implied_views(self) -> set[str]:
        return {view.symbol for view in self.document.views if lists_baskets(self.document, view.symbol)}


def is_about_baskets(document: Document) -> bool:
    """Tell whether a file of baskets holds all the facts that the document needs."""
    signatures = base_signatures(document)
    return bool(signatures) and signatures <= _OF_BASKETS and signatures != {GROUP_SIGNATURE}


def basket_document(
    items: Iterable[str],
    size: int,
    sources: tuple[Source, ...],
    parameters: tuple[tuple[str, str], ...],
    **contents: Any,
) -> Document:
    """Make a document over `size` baskets, with an atom for each item, in order. `contents` gives other fields."""
    builder = DocumentBuilder()
    builder.add_predicates(BASKET_PREDICATES)
    builder.add_views([BASKET_VIEW])
    builder.add_referential(Referential("r", BASKET_VIEW.symbol, size=size))
    for item in items:
        builder.append_atom(item_atom(item))
    return builder.build(provenance=(Provenance(sources=sources, parameters=parameters),), **contents)


def lists_baskets(document: Document, symbol: str) -> bool:
    """Tell whether the view with this symbol is the view of all baskets, which goes without saying."""
    view = document.views_by_symbol[symbol]
    return replace(view, query=document.formula_of(view.query)) == BASKET_VIEW


def conditions_on_baskets(document: Document, symbol: str | None) -> list[Formula]:
    """Give what the view with this symbol asks of a basket. A view of all baskets asks nothing."""
    if symbol is None:
        return []
    view = document.views_by_symbol[symbol]
    conjuncts = conjuncts_of(document.formula_of(view.query))
    names_baskets_otherwise = len(conjuncts) == 1 and _TRANSACTION not in base_signatures(document)
    conditions: list[Formula] = []
    for conjunct in conjuncts:
        match conjunct:
            case Atom(name, (Variable(variable), *others)) if (variable,) == view.variables[:1]:
                is_view = name in document.views_by_symbol
                if is_view and document.views_by_symbol[name].variables == view.variables:
                    conditions += conditions_on_baskets(document, name)
                    continue
                lists_all = name in (_TRANSACTION[0], ITEM_SYMBOL) or (names_baskets_otherwise and not is_view)
                if lists_all and all(isinstance(term, Variable) for term in others):
                    continue
        conditions.append(conjunct)
    return conditions


def is_of_some_baskets(document: Document) -> bool:
    """Tell whether a referential counts only the baskets that meet a condition."""
    return any(conditions_on_baskets(document, referential.view) for referential in document.referentials)


def item_atom(name: str) -> Atom:
    """Give the atom that says that a basket has this item."""
    return Atom("item", (_BASKET, Constant(name)))


def item_name(formula: Formula, individuals: Sequence[str] | None = None) -> str | None:
    """Give the item, if the formula says that a variable has an item. `individuals` must be just that variable."""
    match formula:
        case Atom("item", (Variable(variable), Constant(name))):
            if individuals is None or list(individuals) == [variable]:
                return name
    return None


def item_names(document: Document) -> list[str | None]:
    """Give the item of each declared atom, or None for an atom of another shape."""
    return [item_name(declared.atom) for declared in document.atoms]


def are_itemsets(document: Document) -> Mask:
    """Tell for each query whether the query is a set of items in the short form, counted exactly."""
    counts_baskets = np.array(
        [len(document.individuals(each)) == 1 and each.counting == "distinct" for each in document.referentials],
        np.bool_,
    )
    return np.asarray(_have_only_items(document) & counts_baskets[document.query_referentials])


def _have_only_items(document: Document) -> Mask:
    return all_atoms(document, lambda atom, individuals: item_name(atom, individuals) is not None)
