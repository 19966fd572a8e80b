"""The job `recount`: a document with the true figures, and without the claims that held only of the old figures."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np
import polars as pl

from xrm.base.files import StrPath
from xrm.base.keywords import DataKeywords
from xrm.base.lists import Floats
from xrm.base.signatures import takes
from xrm.data.sequences.options import DataOptions
from xrm.errors import InvalidDocument, Problem
from xrm.evaluation.claims import check_claims
from xrm.evaluation.completeness_checks import are_settled_by_data
from xrm.evaluation.decisions.tallies import with_true_tallies
from xrm.evaluation.engines import Engines
from xrm.evaluation.evidence import Evidence, run_checks
from xrm.evaluation.kept_claims import claims_that_hold, with_true_flags, without_broken_claims
from xrm.evaluation.measures import refreshed_measures
from xrm.evaluation.stated_figures import check_all_counted, check_figures
from xrm.figures.thresholds import FIGURE_OF, is_below, thresholds_of
from xrm.loading import opened
from xrm.model.completeness import Completeness
from xrm.model.declarations import Referential, Threshold, own_step
from xrm.model.document import Document
from xrm.model.tags import QUERY, RULE
from xrm.sql.sources import CannotEvaluate
from xrm.xml.writer import require_valid

log = logging.getLogger("xrm")

_FAULTS_OF_FIGURES = {
    "support-mismatch",
    "confidence-mismatch",
    "lift-mismatch",
    "impossible-count",
    "conflicting-counts",
    "not-antimonotone",
    "below-threshold",
    "too-many-problems",  # Any other fault past the cap shows when the recounted document is checked.
}


@takes(DataOptions)
def recount(document: Document | StrPath, data: object = None, /, **options: Unpack[DataKeywords]) -> Document:
    """Replace a document's figures with the figures that the data gives.

    Args:
        document: A document, or a path of results.
        data: Baskets, tables or triples, as a path, a frame or a mapping of frames. By default, the document's facts.

    Returns:
        A copy of the document with the true figures.

    Raises:
        InputError: The data cannot be read, or some result cannot be counted.
        InvalidDocument: The results fail a check that is not about their figures.

    Example:
        >>> doc = xrm.mine("apriori", [["tea", "jam"], ["tea", "jam"]], min_count=2, rules=False)
        >>> xrm.recount(doc, [["tea", "jam"], ["tea"], ["tea"]]).queries.select("items", "count").rows()
        [(['jam'], 1), (['tea'], 3), (['jam', 'tea'], 1)]
    """
    with opened(document) as loaded:
        if not are_mended_by_recounting(loaded.problems) and not are_settled_by_data(loaded.problems):
            raise InvalidDocument(loaded.problems)
        with Engines(loaded.as_stated, data, options) as engines:
            evidence = Evidence.gather(engines)
            problems = loaded.located(run_checks(evidence, check_all_counted, check_claims))
            require_all_counted(evidence, problems)
            recounted = refreshed(evidence, "verify")
            if loaded.problems:
                require_valid(recounted)
            return recounted


def are_mended_by_recounting(problems: list[Problem]) -> bool:
    """Tell whether the only faults of a document are figures that contradict each other."""
    return all(problem.code in _FAULTS_OF_FIGURES for problem in problems)


def require_all_counted(evidence: Evidence, problems: list[Problem]) -> None:
    """Raise CannotEvaluate if anything could not be counted, since fresh figures would then have gaps."""
    refusals = [str(problem) for problem in problems if problem.code == "not-recounted"]
    refusals = refusals or list(evidence.refusals)  # a long list of problems is cut off before the refusals
    if refusals:
        raise CannotEvaluate("\n  ".join(["not everything could be counted:", *refusals]))


def refreshed(evidence: Evidence, job: str, stated: Sequence[Completeness] = ()) -> Document:
    """Give the document with the true figures. The provenance gains a step that is named after the job.

    `check_claims` must have run. The data must still be open, since flags and completeness are checked on the data.
    """
    document = evidence.document
    has_changed = run_checks(evidence, check_figures).total > 0
    query_table = _refreshed_table(evidence, QUERY, has_changed=has_changed)
    rule_table = _refreshed_table(evidence, RULE, has_changed=has_changed)
    minsups, missed_minsups = _sift_thresholds(evidence, "minsup")
    minconfs, missed_minconfs = _sift_thresholds(evidence, "minconf")
    query_table = with_true_flags(query_table, evidence, minsups, has_changed=has_changed)
    reading = DataOptions.of(evidence.engines.options).parameters()
    step = replace(
        own_step(job), sources=evidence.engines.sources, parameters=(*reading, *missed_minsups, *missed_minconfs)
    )
    return replace(
        without_broken_claims(evidence),
        provenance=(*document.provenance, step),
        referentials=tuple(map(_counted_exactly, document.referentials, evidence.true_counts.sizes)),
        minsups=minsups,
        minconfs=minconfs,
        completeness=claims_that_hold(evidence, stated),
        decision_lists=with_true_tallies(evidence),
        query_table=query_table,
        rule_table=rule_table,
    )


def _refreshed_table(evidence: Evidence, kind: str, *, has_changed: bool) -> pl.DataFrame:
    table = evidence.table(kind)
    figures = pl.DataFrame(evidence.true_figures[kind], nan_to_null=True)
    measures = refreshed_measures(evidence, kind, has_changed=has_changed)
    return table.with_columns(*figures, measures)


def _counted_exactly(referential: Referential, size: float) -> Referential:
    counting = "distinct" if referential.counting == "estimated" else referential.counting
    return replace(referential, size=None if np.isnan(size) else int(size), precision=None, counting=counting)


def _sift_thresholds(evidence: Evidence, tag: str) -> tuple[tuple[Threshold, ...], list[tuple[str, str]]]:
    """Give the thresholds of one kind that the true figures meet, and the others as provenance parameters."""
    document = evidence.document
    name = FIGURE_OF[tag]
    lowest = np.full(len(document.referentials), np.inf)
    for kind, referentials in (QUERY, document.query_referentials), (RULE, document.rule_referentials):
        if name in evidence.true_figures[kind]:
            np.fmin.at(lowest, referentials, evidence.true_figures[kind][name])
    lowest_of: dict[str | None, Floats] = {each.id: lowest[row] for row, each in enumerate(document.referentials)}
    lowest_of[None] = lowest.min(initial=np.inf)

    met = []
    missed = []
    for threshold in thresholds_of(document, tag):
        if is_below(lowest_of[threshold.referential], threshold.value):
            missed.append((tag, str(threshold.value)))
            log.warning(
                f"Not every figure reaches {tag} {threshold.value}, "
                "so that threshold is recorded in the provenance and no longer claimed"
            )
        else:
            met.append(threshold)
    return tuple(met), missed
