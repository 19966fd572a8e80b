"""Stated figures beside the true ones. A query or rule is reported once, for the first figure that differs."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from xrm.base.lists import Floats, Mask
from xrm.base.messages import clipped, printable, quoted
from xrm.checks.findings import Finding, Findings, Place
from xrm.evaluation.evidence import Evidence
from xrm.evaluation.sampling import explained_by_sampling, report_samples
from xrm.figures.intervals import floats
from xrm.figures.precision import slacks, with_relative_noise
from xrm.figures.thresholds import FIGURE_OF, in_force, is_below, threshold_values, thresholds_of
from xrm.kinds.readable import Words
from xrm.model.tables import has_values
from xrm.model.tags import QUERY, RULE

_LONGEST_RULE = 120  # characters of a rule in a message, which also gives the line
_NEED_A_SIZE = ("support", "lift")


def check_figures(evidence: Evidence, findings: Findings) -> None:
    """Report the sizes, counts and ratios that the data does not give."""
    document = evidence.document
    true_sizes = evidence.true_counts.sizes
    has_wrong_size = np.abs(document.sizes - true_sizes) > 0

    def describe(row: int) -> Finding:
        referential = document.referentials[row]
        subject = f"the referential {quoted(referential.id)}"
        message = f"{subject} states size {referential.size:,}, but the data has {true_sizes[row]:,.0f}"
        return Finding("wrong-size", Place("Referential", row, "@size"), message)

    findings.add_rows(np.flatnonzero(has_wrong_size), describe)
    is_sampled = explained_by_sampling(evidence)
    report_samples(evidence, is_sampled, findings)
    for kind in QUERY, RULE:
        table = Comparison(evidence, kind, findings)
        table.pass_over(is_sampled[kind])
        table.report_distant("count", table.stated("count"), 0.0)
        # Where the count is right, a support and a lift would only repeat that the size is wrong.
        follows_from_size = has_wrong_size[table.referentials] & ~np.isnan(table.stated("count"))
        for name in table.ratio_names:
            stated = table.stated(name)
            if name in _NEED_A_SIZE:
                stated = np.where(follows_from_size, np.nan, stated)
            table.report_distant(name, stated, with_relative_noise(table.slack(name), stated))


def check_thresholds(evidence: Evidence, findings: Findings) -> None:
    """Hold the true figures to the thresholds, to which validation could hold only the stated figures."""
    if findings.total:
        return  # the wrong figures are the cause
    for kind in QUERY, RULE:
        Comparison(evidence, kind, findings).report_below_thresholds()


def check_all_counted(evidence: Evidence, findings: Findings) -> None:
    """Report what could not be counted, so that an unchecked figure never passes."""
    findings.extend(Finding("not-recounted", place, cause) for cause, place in evidence.refusals.items())
    has_no_size = np.isnan(evidence.document.sizes) & np.isnan(evidence.true_counts.sizes)
    if not has_no_size.any():
        return
    for kind in QUERY, RULE:
        table = Comparison(evidence, kind, findings)
        is_stated = [~np.isnan(table.stated(name)) for name in table.ratio_names if name in _NEED_A_SIZE]
        rows = np.flatnonzero(np.any(is_stated, axis=0) & has_no_size[table.referentials])
        if len(rows):
            cause = "support and lift cannot be recounted where no view lists the individuals"
            findings.add(Finding("not-recounted", Place(kind, int(rows[0])), cause))
            return


def tally_figures(evidence: Evidence, findings: Findings) -> None:
    """Record how many stated sizes, counts and ratios were compared with true ones."""
    coverage = evidence.coverage
    is_new_data = evidence.tolerance is not None
    if not is_new_data:
        coverage.figures += int(np.count_nonzero(~np.isnan(evidence.document.sizes + evidence.true_counts.sizes)))
    for kind in QUERY, RULE:
        table = Comparison(evidence, kind, findings)
        is_counted = ~np.isnan(table.true["count"])
        ratios_stated = np.sum([~np.isnan(table.stated(name)) for name in table.ratio_names], axis=0)
        has_count = ~np.isnan(table.stated("count"))
        if is_new_data:  # a count is then compared only in place of a ratio
            has_count &= ratios_stated == 0
        coverage.figures += int((ratios_stated + has_count)[is_counted].sum())
    if is_new_data and any(has_values(evidence.table(kind)["measures"]) for kind in (QUERY, RULE)):
        coverage.unchecked.append("named measures")


def figure_text(name: str, value: float) -> str:
    """Spell a figure for a message."""
    if np.isnan(value):
        return "none"
    return f"{value:,.0f}" if name == "count" else f"{value:.10g}"


class Comparison:
    """The queries or the rules beside their true figures. A row that has been reported is not reported again."""

    def __init__(self, evidence: Evidence, kind: str, findings: Findings) -> None:
        document = evidence.document
        self.kind = kind
        self.true = evidence.true_figures[kind]
        self.ratio_names = [name for name in self.true if name != "count"]
        self.referentials = document.query_referentials if kind == QUERY else document.rule_referentials
        self._rows = evidence.table(kind)
        self._evidence = evidence
        self._findings = findings
        self._is_open = ~np.isnan(self.true["count"])

    def stated(self, name: str) -> Floats:
        """Give the figure that each row states, or NaN."""
        return floats(self._rows[name])

    def slack(self, name: str) -> Floats:
        """Give how far each row's ratio may be from the truth."""
        return slacks(self._evidence.document, self._rows, name)

    def subject(self, row: int) -> str:
        """Name a row for a message: by its id, or else in words."""
        id = self._rows["id"][row]
        if id:
            return quoted(id)
        text = self._words.texts(self._rows.slice(row, 1)).item()
        return f"the rule '{printable(clipped(text, _LONGEST_RULE))}'"

    @cached_property
    def _words(self) -> Words:
        return Words(self._evidence.document)

    def report(self, is_wrong: Mask, describe: Callable[[int], Finding]) -> None:
        """Add a finding for each wrong row that has none yet."""
        rows = np.flatnonzero(self._is_open & is_wrong)
        self._is_open[rows] = False
        self._findings.add_rows(rows, describe)

    def pass_over(self, is_settled: Mask) -> None:
        """Report nothing of these rows."""
        self._is_open &= ~is_settled

    def pass_over_wrong_counts(self) -> None:
        """Report nothing more of a row whose count is wrong, since its other figures are wrong for that reason."""
        self.pass_over(self.is_distant("count", self.stated("count"), 0.0))

    def is_undefined(self, name: str) -> Mask:
        """Tell where the data gives no such figure, because the figure divides by a count of 0."""
        if name not in _NEED_A_SIZE:
            return np.isnan(self.true[name])
        has_size = ~np.isnan(self._evidence.true_counts.sizes)[self.referentials]
        return np.isnan(self.true[name]) & has_size

    def is_distant(self, name: str, claimed: Floats, allowed: Floats | float) -> Mask:
        """Tell where a claimed figure is further from the true figure than is allowed."""
        is_claimed = ~np.isnan(claimed)
        return (np.abs(claimed - self.true[name]) > allowed) | (is_claimed & self.is_undefined(name))

    def report_distant(self, name: str, stated: Floats, allowed: Floats | float) -> None:
        """Report the stated figures that are further from the true figures than is allowed."""
        self.report(self.is_distant(name, stated, allowed), lambda row: self.describe(name, stated, row))

    def describe(self, name: str, stated: Floats, row: int) -> Finding:
        """Word the finding that one stated figure is wrong."""
        claim = f"{self.subject(row)} states {name} {figure_text(name, stated[row])}"
        message = f"{claim}, but the data gives {figure_text(name, self.true[name][row])}"
        return Finding(f"wrong-{name}", Place(self.kind, row, f"@{name}"), message)

    def report_below_thresholds(self) -> None:
        """Report the rows whose true figure misses a threshold, by more than any tolerance."""
        for tag, name in FIGURE_OF.items():
            if name in self.true:
                self._report_below(tag, name)

    def _report_below(self, tag: str, name: str) -> None:
        document = self._evidence.document
        thresholds = thresholds_of(document, tag)
        covering = in_force(thresholds, [each.id for each in document.referentials])
        floors = threshold_values(thresholds)[covering][self.referentials]
        true = self.true[name]

        def describe(row: int) -> Finding:
            message = f"the data gives {name} {figure_text(name, true[row])}, which is below {tag} {floors[row]}"
            return Finding("below-threshold", Place(self.kind, row), message)

        self.report(is_below(true + (self._evidence.tolerance or 0.0), floors), describe)
