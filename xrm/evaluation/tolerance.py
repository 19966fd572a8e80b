"""Stated figures beside those of new data. Sizes and counts may differ, and each share may move by a tolerance."""

import numpy as np

from xrm.base.lists import Floats
from xrm.checks.findings import Finding, Findings, Place
from xrm.evaluation.evidence import Counts, Evidence
from xrm.evaluation.stated_figures import Comparison, figure_text
from xrm.figures.completing import completed
from xrm.figures.intervals import Intervals
from xrm.figures.precision import with_relative_noise
from xrm.model.tags import QUERY, RULE


def check_within_tolerance(evidence: Evidence, findings: Findings) -> None:
    """Report the figures that have moved further than the tolerance allows, or have fallen below a threshold."""
    document = evidence.document
    tolerance = evidence.tolerance or 0.0
    implied = Counts.stated_in(completed(document)).figures(document)
    for kind in QUERY, RULE:
        table = Comparison(evidence, kind, findings)
        _check_shares(table, implied[kind], tolerance)
        if kind == RULE:
            _check_lifts(table, evidence.true_figures[QUERY]["support"][document.consequents], tolerance)
        table.report_below_thresholds()


def _check_shares(table: Comparison, implied: dict[str, Floats], tolerance: float) -> None:
    """Check the supports and confidences. A count stands in for a share that its row does not state."""
    counts = table.stated("count")
    has_share = np.zeros(len(counts), np.bool_)
    for name in "confidence", "support":
        if name not in table.true:
            continue
        stated = table.stated(name)
        allowed = table.slack(name) + tolerance
        table.report_distant(name, stated, allowed)
        from_count = np.where(np.isnan(stated) & ~np.isnan(counts), implied[name], np.nan)
        _check_counts_as_shares(table, name, from_count, allowed)
        has_share |= ~np.isnan(stated) | ~np.isnan(from_count)
    table.report_distant("count", np.where(has_share, np.nan, counts), tolerance * counts)


def _check_counts_as_shares(table: Comparison, name: str, shares: Floats, allowed: Floats) -> None:
    counts = table.stated("count")

    def describe(row: int) -> Finding:
        claim = f"{table.subject(row)} states count {figure_text('count', counts[row])}"
        meaning = f"which is a {name} of {figure_text(name, shares[row])}"
        message = f"{claim}, {meaning}, but the data gives {figure_text(name, table.true[name][row])}"
        return Finding(f"wrong-{name}", Place(table.kind, row, "@count"), message)

    table.report(table.is_distant(name, shares, allowed), describe)


def _check_lifts(table: Comparison, consequent_supports: Floats, tolerance: float) -> None:
    """A lift is the confidence over the consequent's support, so it may move as far as those two shares take it."""
    stated = table.stated("lift")
    claimed = Intervals.around(stated, with_relative_noise(table.slack("lift"), stated))
    allowed = _shares_near(table.true["confidence"], tolerance) / _shares_near(consequent_supports, tolerance)
    has_no_range = ~np.isnan(stated) & ~allowed.is_known & table.is_undefined("lift")

    def describe(row: int) -> Finding:
        finding = table.describe("lift", stated, row)
        if has_no_range[row]:
            return finding
        return finding._replace(message=f"{finding.message}, and the tolerance allows {allowed.text(row)}")

    table.report(claimed.apart_from(allowed) | has_no_range, describe)


def _shares_near(shares: Floats, tolerance: float) -> Intervals:
    near = Intervals.around(shares, tolerance)
    return Intervals(near.low, np.minimum(near.high, 1.0))
