"""Counts that were taken from a sample, as AnyBURL's are. One problem stands for all that a sample explains."""

import numpy as np

from xrm.base.front_end import call
from xrm.base.lists import Mask
from xrm.base.messages import counted
from xrm.checks.findings import Finding, Findings, Place
from xrm.evaluation.evidence import Counts, Evidence
from xrm.model.shapes import are_sampled
from xrm.model.tags import QUERY, RULE

_MOST_DRAWS = 2  # AnyBURL samples a body from each end, and adds the two samples up


def explained_by_sampling(evidence: Evidence) -> dict[str, Mask]:
    """Tell for each query and rule whether its counts are declared as estimated, and differ as a sample's can.

    A sample has only answers that the data has. That bounds the answers for a rule, and the answers against the rule.
    """
    document = evidence.document
    is_estimated = are_sampled(document)
    if not is_estimated.any():
        return {kind: np.zeros(evidence.table(kind).height, np.bool_) for kind in (QUERY, RULE)}
    stated = Counts.stated_in(document)
    true = evidence.true_counts
    queries_fit = is_estimated[document.query_referentials] & (stated.queries <= _MOST_DRAWS * true.queries)
    queries_differ = stated.queries != true.queries

    bodies = document.antecedents
    stated_against = stated.queries[bodies] - stated.rules
    true_against = true.queries[bodies] - true.rules
    rules_fit = (stated.rules <= _MOST_DRAWS * true.rules) & (stated_against <= _MOST_DRAWS * true_against)
    rules_differ = queries_differ[bodies] | (stated.rules != true.rules)
    return {QUERY: queries_fit & queries_differ, RULE: queries_fit[bodies] & rules_fit & rules_differ}


def report_samples(evidence: Evidence, explained: dict[str, Mask], findings: Findings) -> None:
    """Say once how many counts are of a sample, and how far that puts the confidences from the truth."""
    if not (explained[QUERY].any() or explained[RULE].any()):
        return
    document = evidence.document
    rules = np.flatnonzero(explained[RULE])
    if len(rules):
        stated = Counts.stated_in(document).figures(document)[RULE]["confidence"]
        errors = np.nan_to_num(np.abs(stated - evidence.true_figures[RULE]["confidence"])[rules])
        place = Place(RULE, int(rules[0]))
        finding = (
            f"{len(rules):,} of {counted(document.rule_table.height, 'rule')} state counts that a sample of the data "
            f"could give, but not the data's own. Their confidences are off by {errors.mean():.2g} on average, "
            f"and by {errors.max():.2g} at most"
        )
    else:
        queries = np.flatnonzero(explained[QUERY])
        place = Place(QUERY, int(queries[0]))
        finding = f"a sample of the data could give the count of {counted(len(queries), 'query', 'queries')}"
    findings.add(Finding("sampled-count", place, f"{finding}. {call('verify', output=...)} writes the true counts"))
