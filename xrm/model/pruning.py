"""A document with only some of its results, and just the declarations that those need."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from xrm.base.lists import flattened
from xrm.logic.formulas import Atom, Formula, leaves
from xrm.model.declarations import AtomRefs
from xrm.model.document import Document
from xrm.model.joining import renumbered

Rows = Sequence[int] | np.ndarray | pl.Series


def is_of_rules(document: Document) -> bool:
    """Whether its results are rules, even if there happen to be none."""
    return bool(
        document.rule_table.height or document.minconfs or document.query_table["auxiliary"].fill_null(False).all()
    )


def without_rules(document: Document) -> Document:
    return replace(
        keeping(document, rules=[], queries=(~document.query_table["auxiliary"].fill_null(False)).arg_true()),
        minconfs=(),
    )


def keeping(document: Document, *, rules: Rows, queries: Rows) -> Document:
    """These rules, in this order, and these queries. Any other query stays, as auxiliary, only if it is a side."""
    table, kept = document.query_table, document.rule_table[np.asarray(rules, np.int64)]
    is_result = np.zeros(table.height, np.bool_)
    is_result[np.asarray(queries, np.int64)] = True
    is_needed = is_result.copy()
    is_needed[kept["antecedent"].to_numpy()] = is_needed[kept["consequent"].to_numpy()] = True
    rows = np.cumsum(is_needed, dtype=np.uint32) - np.uint32(1)
    table = table.with_columns(auxiliary=pl.when(~pl.Series(is_result)).then(True).otherwise("auxiliary")).filter(
        is_needed
    )
    in_full = table["id"].filter(table["atoms"].is_null())
    return _pruned(
        replace(
            document,
            query_table=table,
            rule_table=kept.with_columns(
                pl.Series(side, rows[kept[side].to_numpy()]) for side in ("antecedent", "consequent")
            ),
            query_formulas={id: document.query_formulas[id] for id in in_full},
        )
    )


def _pruned(document: Document) -> Document:
    table = document.query_table
    # An empty result still says what was counted.
    is_counted = (np.bincount(table["referential"].to_numpy(), minlength=len(document.referentials)) > 0) | (
        not table.height
    )
    referentials = tuple(each for each, counted in zip(document.referentials, is_counted, strict=True) if counted)
    is_used = np.bincount(flattened(table["atoms"])[0].to_numpy(), minlength=len(document.atoms)) > 0
    formulas: list[Formula] = [document.atoms[row].atom for row in np.flatnonzero(is_used).tolist()]
    formulas += [*document.query_formulas.values(), *document.facts, *document.loose_formulas]
    formulas += [*(each.formula for each in document.constraints), *map(document.formula_of, document.loose_queries)]
    formulas += [Atom(each.view) for each in referentials if each.view] + [
        Atom(each.symbol) for each in document.dependencies
    ]
    symbols = set[str]()
    while formulas:
        for symbol in {leaf.symbol for leaf in leaves(formulas.pop()) if isinstance(leaf, Atom)} - symbols:
            symbols.add(symbol)
            if view := document.views_by_symbol.get(symbol):
                formulas.append(document.formula_of(view.query))
    symbols |= {"item"} if "transaction" in symbols else set()  # so that it is still known to be about baskets
    views = tuple(view for view in document.views if view.symbol in symbols)
    queries = [*(view.query for view in views), *document.loose_queries]
    referred = {id for query in queries if isinstance(query, AtomRefs) for id in query.ids}
    is_used |= np.array([each.id in referred for each in document.atoms], np.bool_)
    predicates = tuple(each for each in document.predicates if each.symbol in symbols)
    attributes, ids = (
        {name for each in predicates for name in each.attributes},
        {None, *(each.id for each in referentials)},
    )
    return replace(
        document,
        attributes=tuple(name for name in document.attributes if name in attributes),
        predicates=predicates,
        atoms=tuple(each for each, used in zip(document.atoms, is_used, strict=True) if used),
        views=views,
        referentials=referentials,
        minsups=tuple(each for each in document.minsups if each.referential in ids),
        minconfs=tuple(each for each in document.minconfs if each.referential in ids),
        query_table=table.with_columns(
            table["atoms"] if is_used.all() else renumbered(table["atoms"], np.cumsum(is_used) - is_used),
            referential=(np.cumsum(is_counted) - 1)[table["referential"].to_numpy()],
        ),
    )
