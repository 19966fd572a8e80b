"""A threshold is a claim about every listed figure."""

from typing import NamedTuple

import numpy as np

from xrm.base.lists import Floats, Rows
from xrm.base.threads import blocks
from xrm.checks.amounts import ROWS_AT_ONCE
from xrm.checks.findings import Finding, Findings, Place
from xrm.checks.ledger import Ledger
from xrm.checks.scope import Scope
from xrm.figures.thresholds import FIGURE_OF, in_force, is_below, threshold_values, thresholds_of
from xrm.model.tags import QUERY, RULE

_FEWEST_TO_BLAME_A_THRESHOLD = 3  # one or two figures below a threshold are more likely slips of their own


class _Figure(NamedTuple):
    """One figure of every query or every rule."""

    kind: str
    referentials: Rows
    highest: Floats
    """The highest value that each figure can have; NaN where the figure is unknown or already reported."""


def check_thresholds(ledger: Ledger, findings: Findings) -> None:
    """Report the figures that cannot reach their threshold."""
    scope = ledger.scope
    amounts = ledger.amounts
    query_blocks = blocks(len(scope.query_referential), ROWS_AT_ONCE)
    query_supports = [amounts.highest_support(amounts.queries, rows, ledger.stated[rows]) for rows in query_blocks]
    queries = _Figure(QUERY, scope.query_referential, np.concatenate(query_supports))
    rules = _Figure(RULE, scope.rule_referential, ledger.highest_rule_support)
    confidences = _Figure(RULE, scope.rule_referential, ledger.highest_confidence)
    queries.highest[ledger.faulty_queries] = np.nan
    rules.highest[ledger.faulty_rules] = np.nan
    confidences.highest[ledger.faulty_rules] = np.nan
    _check(scope, "minsup", [queries, rules], findings)
    _check(scope, "minconf", [confidences], findings)


def _check(scope: Scope, tag: str, columns: list[_Figure], findings: Findings) -> None:
    thresholds = thresholds_of(scope.document, tag)
    if not thresholds:
        return
    values = threshold_values(thresholds)
    if not any(is_below(column.highest, np.nanmax(values)).any() for column in columns):
        return  # Every figure meets even the highest threshold.

    # The last id is for the rows whose referential is not declared.
    covering = in_force(thresholds, [*(each.id for each in scope.document.referentials), None])
    misses = [is_below(column.highest, values[covering][column.referentials]) for column in columns]
    if not any(is_missed.any() for is_missed in misses):
        return

    failed = np.zeros(len(values), np.intp)
    judged = np.zeros(len(values), np.intp)
    for column, is_missed in zip(columns, misses, strict=True):
        threshold_of_row = covering[column.referentials]
        failed += np.bincount(threshold_of_row[is_missed], minlength=len(values))
        judged += np.bincount(threshold_of_row[~np.isnan(column.highest)], minlength=len(values))
    # Where most figures miss a threshold, the threshold is the one cause.
    is_wrong = (2 * failed > judged) & (failed >= _FEWEST_TO_BLAME_A_THRESHOLD)
    for number in np.flatnonzero(is_wrong).tolist():
        share = f"{failed[number]:,} of the {judged[number]:,}"
        message = f"{tag} is {values[number]}, but {share} figures that it covers are below it"
        findings.add(Finding("below-threshold", Place(tag, number), message))

    for column, is_missed in zip(columns, misses, strict=True):
        threshold_of_row = covering[column.referentials]
        for row in np.flatnonzero(is_missed & ~is_wrong[threshold_of_row]).tolist():
            figure = round(float(column.highest[row]), 8)  # without the noise that the reach includes
            message = f"{FIGURE_OF[tag]} {figure:.7g} is below {tag} {values[threshold_of_row[row]]}"
            findings.add(Finding("below-threshold", Place(column.kind, row), message))
