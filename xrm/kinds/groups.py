"""How a document states a group of baskets: `group1(t) :- transaction(t), group(t, "Country", "France")`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

import polars as pl

from xrm.logic.formulas import Atom, Constant, Variable, conjunction, conjuncts_of
from xrm.model.declarations import Predicate, Referential, View
from xrm.model.document import Document

GroupKey: TypeAlias = tuple[tuple[str, str], ...]
"""The columns that group the baskets, each with the value that one group has there."""

GROUP_SYMBOL = "group"
"""The predicate that gives a basket's value in a column."""
GROUP_SIGNATURE = (GROUP_SYMBOL, 3)  # the basket, the column and the value
_BASKET = Variable("t")


def group_label(key: GroupKey) -> str:
    """Name a group for people."""
    return ", ".join(f"{column}={value or '(none)'}" for column, value in key)


def group_view(number: int, key: GroupKey) -> View:
    """Make the view that lists the baskets of the group with this number."""
    conditions = [Atom(GROUP_SYMBOL, (_BASKET, Constant(column), Constant(value))) for column, value in key]
    return View(f"group{number}", (_BASKET.name,), conjunction([Atom("transaction", (_BASKET,)), *conditions]))


def with_groups(document: Document, keys: Sequence[GroupKey], sizes: Sequence[int]) -> Document:
    """Give a document about all baskets a referential for each group, r1, r2 and so on, in place of its own."""
    views = []
    referentials = []
    for number, (key, size) in enumerate(zip(keys, sizes, strict=True), 1):
        view = group_view(number, key)
        views.append(view)
        referentials.append(Referential(f"r{number}", view.symbol, size=size, label=group_label(key)))
    tables = [predicate for predicate in document.predicates if predicate.symbol not in document.views_by_symbol]
    predicates = (*tables, Predicate(*GROUP_SIGNATURE), *(Predicate(view.symbol, 1) for view in views))
    return replace(document, predicates=predicates, views=tuple(views), referentials=tuple(referentials))


def group_key(document: Document, symbol: str | None) -> GroupKey | None:
    """Give the group whose baskets the view with this symbol lists, or None if the view is of another shape."""
    if symbol is None or GROUP_SYMBOL in document.views_by_symbol:
        return None
    view = document.views_by_symbol[symbol]
    key = []
    for conjunct in conjuncts_of(document.formula_of(view.query)):
        match conjunct:
            case Atom("transaction", (Variable(name),)) if (name,) == view.variables:
                continue
            case Atom("group", (Variable(name), Constant(column, None, False), Constant(value, None, False))):
                if (name,) == view.variables:
                    key.append((column, value))
                    continue
        return None
    return tuple(key) or None


def group_keys(document: Document) -> list[GroupKey]:
    """Give the groups that the document's referentials count."""
    return list(filter(None, (group_key(document, referential.view) for referential in document.referentials)))


def with_group_labels(document: Document, rows: pl.DataFrame, texts: pl.Series) -> pl.Series:
    """Add " in LABEL" to the texts of these queries or rules, where several referentials could have each result."""
    labels = pl.Series([referential.label for referential in document.referentials], dtype=pl.String)
    if len(labels) < 2 or not labels.count():
        return texts
    referentials = (
        document.query_table["referential"].gather(rows["antecedent"]) if "antecedent" in rows else rows["referential"]
    )
    return texts + (" in " + labels.gather(referentials)).fill_null("")
