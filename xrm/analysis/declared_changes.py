"""The differences between two documents that lie outside their queries and rules."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from xrm.analysis.claims import BOUNDS, DATA_CLAIMS, Bound, DataClaim
from xrm.analysis.identity import Meanings, symbols_of
from xrm.base.lists import Mask
from xrm.figures.intervals import floats
from xrm.figures.precision import NOISE, referential_slacks
from xrm.logic.printing import format_formula
from xrm.model.declarations import Referential, View
from xrm.model.document import Document
from xrm.model.shapes import are_atoms_used


class Change(NamedTuple):
    """One row of what `diff` gives."""

    kind: str
    change: str
    text: str
    figure: str | None = None
    before: float | None = None
    after: float | None = None


def is_imported(document: Document) -> bool:
    """Tell whether the results came through another format, which may have had no place for a threshold or a flag."""
    return any(step.algorithm == "convert" for step in document.provenance)


def referential_changes(
    old: Meanings, new: Meanings, partners: dict[int, int], tolerance: float | None
) -> Iterator[Change]:
    """List the referentials that have no partner, and the differences between partners."""
    # Another format has no referentials of its own: they come and go with the results, which are listed anyway.
    are_native = not is_imported(old.document) and not is_imported(new.document)
    if are_native:
        yield from _unpaired(old.document, set(partners.values()), "removed")
        yield from _unpaired(new.document, partners, "added")
    for new_row, old_row in sorted(partners.items()):
        before = old.document.referentials[old_row]
        after = new.document.referentials[new_row]
        text = _referential_text(old.document, before)
        if old.of_referential(before) != new.of_referential(after):
            yield Change("referential", "changed", text, "definition")
        elif are_native and before.counting != after.counting:
            yield Change("referential", "changed", text, "counting")
        elif are_native and before.label != after.label:
            yield Change("referential", "changed", text, "label")
        has_sizes = before.size is not None and after.size is not None
        if has_sizes and tolerance is None and before.size != after.size:
            yield Change("referential", "changed", text, "size", before.size, after.size)


def _unpaired(document: Document, paired_rows: Collection[int], change: str) -> Iterator[Change]:
    for row, referential in enumerate(document.referentials):
        if row not in paired_rows:
            yield Change("referential", change, _referential_text(document, referential))


def _referential_text(document: Document, referential: Referential) -> str:
    return f"{referential.view or referential.id}({', '.join(document.individuals(referential))})"


def threshold_changes(
    old: Document, new: Document, partners: dict[int, int], tolerance: float | None, *, with_rules: bool
) -> Iterator[Change]:
    """List the thresholds that differ between partners. Without rules on both sides, `minconf` is passed over."""
    for bound in BOUNDS:
        if not with_rules and bound.figure not in old.query_table:
            continue
        old_values = bound.values(old)
        new_values = bound.values(new)
        old_is_silent = _is_silent(old, bound, other=new)
        new_is_silent = _is_silent(new, bound, other=old)
        for new_row, old_row in sorted(partners.items()):
            if old_is_silent[old_row] or new_is_silent[new_row]:
                continue
            before = old_values[old_row]
            after = new_values[new_row]
            allowed = NOISE + (tolerance or 0)
            if abs((before or 0) - (after or 0)) > allowed:  # a threshold of 0 claims nothing
                text = f"{bound.noun} of {_referential_text(old, old.referentials[old_row])}"
                yield _threshold_change(text, bound, before, after)


def _threshold_change(text: str, bound: Bound, before: float | None, after: float | None) -> Change:
    if before is None:
        return Change("threshold", "added", f"{text}: {after:.10g}")
    if after is None:
        return Change("threshold", "removed", f"{text}: {before:.10g}")
    return Change("threshold", "changed", text, bound.figure, before, after)


def _is_silent(document: Document, bound: Bound, other: Document) -> Mask:
    """Tell for each referential whether its format may have lost the threshold, or made one up."""
    if not is_imported(document):
        return np.zeros(len(document.referentials), np.bool_)
    values = np.array(bound.values(document), np.float64)
    is_silent = np.isnan(values)
    if is_imported(other):
        return is_silent
    # PMML must state thresholds, so its writers fall back on the lowest figure.
    slacks = referential_slacks(document)
    tables = (document.query_table, document.query_referentials), (document.rule_table, document.rule_referentials)
    for table, referentials in tables:
        if bound.figure in table:
            is_at_threshold = np.abs(floats(table[bound.figure]) - values[referentials]) <= slacks[referentials]
            is_silent[referentials[is_at_threshold]] = True
    return is_silent


def claim_changes(old: Meanings, new: Meanings) -> Iterator[Change]:
    """List the facts, dependencies and constraints that only one side states. One that kept its id has changed."""
    for kind in DATA_CLAIMS:
        removed = _unmatched_claims(kind, old, new)
        added = _unmatched_claims(kind, new, old)
        changed_ids = set(map(kind.id, removed)).intersection(map(kind.id, added)) - {None}
        for claim in removed:
            if kind.id(claim) not in changed_ids:
                yield Change(kind.noun, "removed", kind.text(claim))
        for claim in added:
            yield Change(kind.noun, "changed" if kind.id(claim) in changed_ids else "added", kind.text(claim))


def _unmatched_claims(kind: DataClaim[Any], ours: Meanings, theirs: Meanings) -> list[Any]:
    said = kind.said_by(theirs)
    return [claim for claim in kind.stated_by(ours.document) if not kind.parts(claim, ours) <= said]


def table_changes(old: Meanings, new: Meanings) -> Iterator[Change]:
    """List the tables that both sides declare, with other columns. A declaration by itself claims nothing."""
    for symbol in sorted(old.tables & new.tables):
        before = old.document.predicates_by_symbol[symbol]
        after = new.document.predicates_by_symbol[symbol]
        if before.arity != after.arity:
            yield Change("table", "changed", symbol, "arity", before.arity, after.arity)
        elif before.attributes and after.attributes and set(before.attributes) != set(after.attributes):
            yield Change("table", "changed", f"{symbol}({', '.join(after.attributes)})", "attributes")


def view_changes(old: Meanings, new: Meanings, changed_texts: pl.Series) -> Iterator[Change]:
    """List the views whose definition only one side has.

    A view that is in use shows through what uses it. Such a view is listed only if it kept its name and
    `changed_texts` mention it, since a rule would otherwise seem to be removed and added for no reason.
    """
    removed = _unmatched_views(old, new)
    added = _unmatched_views(new, old)
    if not removed and not added:
        return
    old_used = _used_symbols(old.document)
    new_used = _used_symbols(new.document)
    mentioned = set(changed_texts.str.extract_all(r"[^\s(),]+\(").explode(empty_as_null=False).unique())
    for symbol, view in removed.items():
        if symbol not in added and symbol not in old_used:
            yield Change("view", "removed", _view_text(old.document, view))
    counted = {referential.view for referential in new.document.referentials}
    for symbol, view in added.items():
        text = _view_text(new.document, view)
        if symbol not in removed:
            if symbol not in new_used:
                yield Change("view", "added", text)
            continue
        uses_a_changed_view = any(used in added for used in symbols_of(new.document.formula_of(view.query)))
        is_only_affected = uses_a_changed_view and text == _view_text(old.document, removed[symbol])
        shows_elsewhere = symbol in counted or (symbol in new_used and f"{symbol}(" not in mentioned)
        if not is_only_affected and not shows_elsewhere:
            yield Change("view", "changed", text)


def _unmatched_views(ours: Meanings, theirs: Meanings) -> dict[str, View]:
    defined = {theirs.of_symbol(view.symbol) for view in theirs.document.views}
    return {view.symbol: view for view in ours.document.views if ours.of_symbol(view.symbol) not in defined}


def _used_symbols(document: Document) -> set[str]:
    """Give the predicates that a referential, a query or a claim names."""
    is_used = are_atoms_used(document)
    formulas = [*document.query_formulas.values(), *(document.atoms[row].atom for row in np.flatnonzero(is_used))]
    formulas += [kind.subject(claim) for kind in DATA_CLAIMS for claim in kind.stated_by(document)]
    counted = {referential.view for referential in document.referentials if referential.view}
    return counted.union(*map(symbols_of, formulas))


def _view_text(document: Document, view: View) -> str:
    return f"{view.symbol}({', '.join(view.variables)}) :- {format_formula(document.formula_of(view.query))}"
