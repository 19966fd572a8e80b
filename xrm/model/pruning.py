"""A document with only some of its results, and just the declarations that these results need."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import compress
from typing import TypeAlias

import numpy as np
import polars as pl

from xrm.base.lists import Codes, Mask
from xrm.logic.formulas import Atom, Formula, leaves
from xrm.model.bounding import SomeResults
from xrm.model.completeness import Completeness
from xrm.model.declarations import AtomRefs, Referential
from xrm.model.document import Document
from xrm.model.joining import renumbered
from xrm.model.predictors import Predictor
from xrm.model.shapes import are_atoms_used

RowNumbers: TypeAlias = Sequence[int] | np.ndarray | pl.Series


def is_of_rules(document: Document) -> bool:
    """Tell whether the document's results are rules, even if there happen to be none."""
    return bool(document.rule_table.height or document.minconfs or not document.is_listed.any())


def without_rules(document: Document) -> Document:
    """Keep only the queries that are results in their own right."""
    only_queries = keeping(document, rules=[], queries=np.flatnonzero(document.is_listed))
    return replace(only_queries, minconfs=())


def results_over(document: Document, referentials: Sequence[Referential]) -> Document:
    """Keep only the queries and the rules that are over these referentials."""
    rows = [document.referential_rows[referential.id] for referential in referentials]
    rules = np.flatnonzero(np.isin(document.rule_referentials, rows))
    queries = np.flatnonzero(np.isin(document.query_referentials, rows))
    return keeping(document, rules=rules, queries=queries)


def keeping(document: Document, *, rules: RowNumbers, queries: RowNumbers) -> Document:
    """Keep these rules, in this order, and these queries. Of the other queries, the needed ones stay as auxiliary.

    A completeness claim stays if the claim is still true, and a predictor stays if all its rules do.
    """
    rules = np.asarray(rules, np.int64)
    rule_table = document.rule_table[rules]
    document = _without_broken_predictors(document, rule_table["id"])
    antecedents = rule_table["antecedent"].to_numpy()
    consequents = rule_table["consequent"].to_numpy()
    is_result = np.zeros(document.query_table.height, np.bool_)
    is_result[np.asarray(queries, np.int64)] = True
    is_needed = is_result.copy()
    is_needed[antecedents] = True
    is_needed[consequents] = True
    outcomes = [id for predictor in document.predictors for id in predictor.outcomes]
    if outcomes:
        is_needed |= document.query_table["id"].is_in(outcomes).to_numpy()

    auxiliary = pl.when(~pl.Series(is_result)).then(True).otherwise("auxiliary")
    query_table = document.query_table.with_columns(auxiliary=auxiliary).filter(is_needed)
    new_rows = _rows_after_dropping(is_needed)
    in_full = query_table["id"].filter(query_table["atoms"].is_null())
    chosen = replace(
        document,
        completeness=_still_complete(document, rules, is_result),
        query_table=query_table,
        rule_table=rule_table.with_columns(antecedent=new_rows[antecedents], consequent=new_rows[consequents]),
        query_formulas={id: document.query_formulas[id] for id in in_full},
    )
    return _without_unused_symbols(_without_unused_referentials(chosen))


def _without_broken_predictors(document: Document, kept_rule_ids: pl.Series) -> Document:
    """Drop each predictor that would lack a rule, since the rest of its rules would predict something else."""
    if not document.predictors:
        return document
    kept = set(kept_rule_ids)
    return keeping_predictors(document, lambda predictor: kept.issuperset(predictor.rules))


def keeping_predictors(document: Document, is_kept: Callable[[Predictor], bool]) -> Document:
    """Keep only some of the decision lists and the weighted models."""
    return replace(
        document,
        decision_lists=tuple(filter(is_kept, document.decision_lists)),
        weighted_models=tuple(filter(is_kept, document.weighted_models)),
    )


def _still_complete(document: Document, kept_rules: np.ndarray, is_result: Mask) -> tuple[Completeness, ...]:
    if not document.completeness:
        return ()
    is_rule_dropped = np.ones(document.rule_table.height, np.bool_)
    is_rule_dropped[kept_rules] = False
    dropped = SomeResults(document, queries=document.is_listed & ~is_result, rules=is_rule_dropped)
    lost = dropped.perhaps_within(document.completeness)
    return tuple(claim for claim, rows in zip(document.completeness, lost, strict=True) if not len(rows))


def _rows_after_dropping(is_kept: Mask) -> Codes:
    """Give each kept row's new number, which is how many kept rows come before the row."""
    return np.cumsum(is_kept, dtype=np.uint32) - is_kept


def _without_unused_referentials(document: Document) -> Document:
    if not document.query_table.height:
        return document  # an empty result still says what was counted
    is_used = np.bincount(document.query_referentials, minlength=len(document.referentials)) > 0
    # A group without results stays, since that the group has none is a finding too.
    kept = [
        each.id for each, used in zip(document.referentials, is_used, strict=True) if used or each.label is not None
    ]
    return _with_only(document, set(kept))


def keeping_referentials(document: Document, ids: Collection[str]) -> Document:
    """Keep only these referentials, with the declarations that they need. No result may be over another."""
    return _without_unused_symbols(_with_only(document, ids))


def _with_only(document: Document, ids: Collection[str]) -> Document:
    is_used = np.array([referential.id in ids for referential in document.referentials], np.bool_)
    referentials = tuple(compress(document.referentials, is_used))
    scopes = {None, *(referential.id for referential in referentials)}
    new_rows = _rows_after_dropping(is_used)
    return replace(
        keeping_predictors(document, lambda predictor: predictor.referential in scopes),
        referentials=referentials,
        completeness=tuple(claim for claim in document.completeness if claim.referential in scopes),
        minsups=tuple(threshold for threshold in document.minsups if threshold.referential in scopes),
        minconfs=tuple(threshold for threshold in document.minconfs if threshold.referential in scopes),
        query_table=document.query_table.with_columns(referential=new_rows[document.query_referentials]),
    )


def _without_unused_symbols(document: Document) -> Document:
    """Drop the atoms, views, predicates and attributes that nothing refers to."""
    is_in_query = are_atoms_used(document)
    symbols = _used_symbols(document, [declared.atom for declared in compress(document.atoms, is_in_query)])
    views = tuple(view for view in document.views if view.symbol in symbols)
    predicates = tuple(predicate for predicate in document.predicates if predicate.symbol in symbols)
    attributes = {name for predicate in predicates for name in predicate.attributes}

    other_queries = [*(view.query for view in views), *document.loose_queries]
    referred_ids = {id for query in other_queries if isinstance(query, AtomRefs) for id in query.ids}
    is_used = is_in_query | np.array([declared.id in referred_ids for declared in document.atoms], np.bool_)
    query_table = document.query_table
    if not is_used.all():
        query_table = query_table.with_columns(renumbered(query_table["atoms"], _rows_after_dropping(is_used)))
    return replace(
        document,
        attributes=tuple(name for name in document.attributes if name in attributes),
        predicates=predicates,
        atoms=tuple(compress(document.atoms, is_used)),
        views=views,
        query_table=query_table,
    )


def _used_symbols(document: Document, query_atoms: Sequence[Formula]) -> set[str]:
    """Give the predicates that the results and the claims use, directly or through views."""
    pending: list[Formula] = [*query_atoms, *document.query_formulas.values()]
    pending += [*document.facts, *document.loose_formulas]
    pending += [constraint.formula for constraint in document.constraints]
    pending += [document.formula_of(query) for query in document.loose_queries]
    pending += [Atom(referential.view) for referential in document.referentials if referential.view]
    pending += [Atom(claim.symbol) for claims in document.table_claims.values() for claim in claims]
    pending += [Atom(inclusion.target) for inclusion in document.inclusions]
    pending += [Atom(claim.symbol) for claim in document.completeness]
    symbols: set[str] = set()
    while pending:
        met = {leaf.symbol for leaf in leaves(pending.pop()) if isinstance(leaf, Atom)}
        new_views = [document.views_by_symbol[symbol] for symbol in met - symbols if symbol in document.views_by_symbol]
        pending += [document.formula_of(view.query) for view in new_views]
        symbols |= met
    if "transaction" in symbols:
        symbols.add("item")  # so that an empty result is still known to be about baskets
    return symbols
