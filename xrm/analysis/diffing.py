"""What changed between two results, matched by meaning."""

import logging
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.analysis import declared_changes
from xrm.analysis.claim_changes import completeness_changes, predictor_changes, predictors_by_meaning
from xrm.analysis.disagreeing import disagreements
from xrm.analysis.identity import meanings_of, number_formulas, paired, within_referentials
from xrm.analysis.pairing import pair_referentials
from xrm.base.files import subject_name
from xrm.base.lists import Floats, Mask, Rows, first_equal
from xrm.base.options import share
from xrm.figures.completing import completed
from xrm.figures.good_decimals import good_decimals
from xrm.figures.precision import slacks, warn_of_rounding
from xrm.io import as_documents
from xrm.kinds import readable
from xrm.kinds.groups import with_group_labels
from xrm.kinds.patterns.recognising import vocabularies_in
from xrm.kinds.sequences import SequenceKind, with_sequential_lifts
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.model.shapes import are_sampled
from xrm.model.tables import has_values, measure_column

log = logging.getLogger("xrm")
_PLURALS = {"query": "queries", "rule": "rules"}
_COLUMNS = pl.Schema(
    {
        "kind": pl.String(),
        "change": pl.String(),
        "text": pl.String(),
        "figure": pl.String(),
        "before": pl.Float64(),
        "after": pl.Float64(),
    }
)


class _Side(NamedTuple):
    """The queries or the rules of one of the two documents."""

    kind: str
    document: Document
    table: pl.DataFrame
    is_result: Mask
    keys: Rows
    """For each row, a number that the rows of one meaning share on both sides."""

    def described(self, rows: Rows, change: str) -> pl.DataFrame:
        """Give the first three columns of the diff for these rows."""
        results = self.table[rows]
        texts = with_group_labels(self.document, results, readable.texts(self.document, results)).to_frame("text")
        return texts.with_columns(kind=pl.lit(self.kind), change=pl.lit(change)).head(len(rows))

    def lists_its_kind(self) -> bool:
        """Tell whether an absent result is meant: a file of rules says nothing of itemsets, nor the other way round."""
        if self.is_result.any():
            return True
        parameters = [pair for step in self.document.provenance for pair in step.parameters]
        if self.kind == "rule" and ("rules", "false") in parameters:
            return False
        listed_kinds = [value for name, value in parameters if name == "lists"]
        return not listed_kinds or _PLURALS[self.kind] in listed_kinds


def diff(
    before: object, after: object, /, *, tolerance: float | str | None = None, format: str | None = None
) -> pl.DataFrame:
    """Compare two results by their meaning, whatever their formats, ids and order.

    Args:
        before: A document, or a path or a frame of results.
        after: The results to compare with `before`.
        tolerance: How far two ratios may differ and still count as equal, such as 0.01 or "1%".
        format: The format of a source whose contents do not show the format.

    Returns:
        A polars frame with a row for each query or rule that was added or removed, and for each figure that changed.

    Raises:
        InputError: A source cannot be read.
        InvalidDocument: The results fail a check.

    Example:
        >>> doc = xrm.read("examples/baskets.xrm")
        >>> xrm.diff(doc, doc).is_empty()
        True
        >>> xrm.diff(doc, xrm.remove(doc, rules=[1])).height
        1
    """
    tolerance = share("tolerance", tolerance)
    documents = as_documents([before, after], format)
    for subject, document in zip((before, after), documents, strict=True):
        warn_of_rounding(document, subject_name(subject))
    documents = [completed(in_form(each, "short")) for each in documents]
    _note_other_bounds(documents)
    old, new = meanings_of(documents)
    old_height = old.document.query_table.height

    formulas = number_formulas([old, new])
    partners = pair_referentials(old, new, formulas[:old_height], formulas[old_height:])
    old_numbers = range(len(old.document.referentials))
    new_numbers = [partners.get(row, len(old_numbers) + row) for row in range(len(new.document.referentials))]
    keys = within_referentials(formulas, [old, new], [old_numbers, new_numbers])
    queries = _query_side(old.document, keys[:old_height]), _query_side(new.document, keys[old_height:])
    rules = _rule_side(queries[0]), _rule_side(queries[1])

    results = pl.concat([_frame([]), *_result_changes([queries, rules], tolerance)], how="diagonal_relaxed")
    claims = _frame(list(declared_changes.claim_changes(old, new)))
    with_rules = all(side.lists_its_kind() for side in rules)
    declarations = [
        *declared_changes.table_changes(old, new),
        *declared_changes.view_changes(old, new, pl.concat([results["text"], claims["text"]])),
        *declared_changes.referential_changes(old, new, partners, tolerance),
    ]
    thresholds = declared_changes.threshold_changes(
        old.document, new.document, partners, tolerance, with_rules=with_rules
    )
    # With a tolerance the data is new, so a least count is not expected to stay.
    completeness = completeness_changes(old, new, partners) if tolerance is None else ()
    predictors = predictor_changes(
        predictors_by_meaning(old.document, queries[0].keys, rules[0].keys),
        predictors_by_meaning(new.document, queries[1].keys, rules[1].keys),
        tolerance,
    )
    return pl.concat([_frame(declarations), claims, _frame([*thresholds, *completeness, *predictors]), results])


def _note_other_bounds(documents: list[Document]) -> None:
    """Say why patterns that read alike can be both removed and added: a gap or a window is not in their words."""
    if not all(map(vocabularies_in, documents)):
        return
    before, after = (SequenceKind(document).remarks() for document in documents)
    if before == after:
        return
    for side, remarks in ("first", before), ("second", after):
        for remark in remarks:
            log.info(f"Only in the {side} results, {remark}.")


def _frame(changes: list[declared_changes.Change]) -> pl.DataFrame:
    return pl.DataFrame(list(map(tuple, changes)), _COLUMNS, orient="row")


def _query_side(document: Document, keys: Rows) -> _Side:
    return _Side("query", document, document.query_table, document.is_listed, keys)


def _rule_side(queries: _Side) -> _Side:
    document = queries.document
    keys = paired(queries.keys[document.antecedents], queries.keys[document.consequents])
    return _Side(
        "rule", document, with_sequential_lifts(document, document.rule_table), np.ones(len(keys), np.bool_), keys
    )


def _result_changes(kinds: list[tuple[_Side, _Side]], tolerance: float | None) -> Iterator[pl.DataFrame]:
    """List the queries and rules that were removed, added or changed."""
    both_list = [old.lists_its_kind() and new.lists_its_kind() for old, new in kinds]
    for (old, new), is_shared in zip(kinds, both_list, strict=True):
        # From here on, a key is the first row of that meaning, with the old rows counted before the new ones.
        firsts = first_equal(np.concatenate([old.keys, new.keys]))
        old_side = old._replace(keys=firsts[: len(old.keys)])
        new_side = new._replace(keys=firsts[len(old.keys) :])
        if is_shared or not any(both_list):  # with no kind in common, nothing at all would be compared
            yield old_side.described(_lacking(old_side, new_side), "removed")
            yield new_side.described(_lacking(new_side, old_side), "added")
        elif old.is_result.any() or new.is_result.any():
            log.info(f"Only one side lists {_PLURALS[old.kind]}, so none count as added or removed.")
        yield _figure_changes(old_side, new_side, tolerance)


def _lacking(ours: _Side, theirs: _Side) -> Rows:
    """Give the rows of our results that are not among theirs."""
    is_theirs = np.zeros(len(ours.keys) + len(theirs.keys), np.bool_)
    is_theirs[theirs.keys[theirs.is_result]] = True
    return np.flatnonzero(ours.is_result & ~is_theirs[ours.keys])


def _figure_changes(old: _Side, new: _Side, tolerance: float | None) -> pl.DataFrame:
    is_compared = new.keys < len(old.keys)
    if new.kind == "query":  # a sampled body has a count for each of its rules, so only the rules are compared
        is_sampled = are_sampled(new.document)
        is_compared &= ~is_sampled[new.document.query_referentials]
    new_rows = np.flatnonzero(is_compared)
    before = old.table.drop("id", "atoms", strict=False)[new.keys[new_rows]]
    after = new.table.drop("id", "atoms", strict=False)[new_rows]

    if new.kind == "rule" and len(new_rows) and not _share_a_figure(before, after):
        log.warning("The two sides state no figure in common, so only their rules are compared.")

    def slack(figure: str) -> Floats:
        return slacks(old.document, before, figure) + slacks(new.document, after, figure)

    are_native = not declared_changes.is_imported(old.document) and not declared_changes.is_imported(new.document)
    changed = disagreements(before, after, slack, tolerance, with_silent_flags=are_native)
    changed = changed.with_columns(
        _within_precision(old.document, before, changed, "before"),
        _within_precision(new.document, after, changed, "after"),
    )
    return new.described(new_rows[changed["row"].to_numpy()], "changed").hstack(changed.drop("row"))


def _within_precision(document: Document, table: pl.DataFrame, changed: pl.DataFrame, side: str) -> pl.Series:
    """Give one side's changed figures, each with no more decimals than the figure is good to."""
    values = changed[side].to_numpy(writable=True)
    for figure in changed["figure"].unique():
        is_figure = (changed["figure"] == figure).to_numpy()
        rows = table[changed["row"].filter(is_figure)]
        column = rows[figure] if figure in rows else measure_column(rows, figure).alias(figure)
        decimals = good_decimals(document, rows, column)
        for places in np.unique(decimals[np.isfinite(decimals)]):
            positions = np.flatnonzero(is_figure)[decimals == places]
            values[positions] = values[positions].round(int(places))
    return pl.Series(side, values, nan_to_null=True)


def _share_a_figure(before: pl.DataFrame, after: pl.DataFrame) -> bool:
    return any(has_values(before[name]) and has_values(after[name]) for name in ("count", "support", "confidence"))
