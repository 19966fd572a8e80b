"""The claims and the flags that a document has after it is recounted."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from xrm.base.messages import counted, quoted
from xrm.checks.findings import FIELDS, Place
from xrm.evaluation.completeness_checks import has_flags
from xrm.evaluation.evidence import Evidence
from xrm.figures.thresholds import values_in_force
from xrm.logic.printing import format_formula
from xrm.model.completeness import Completeness
from xrm.model.declarations import Threshold
from xrm.model.document import Document
from xrm.model.tables import FLAGS
from xrm.model.tags import FACT

log = logging.getLogger("xrm")


def without_broken_claims(evidence: Evidence) -> Document:
    """Give the document without the facts, dependencies and constraints that `check_claims` found to be false."""
    document = evidence.document
    broken = evidence.broken_claims
    if not broken:
        return document
    kept: dict[str, Any] = {}
    for kind in {place.kind for place in broken}:
        claims = getattr(document, FIELDS[kind])
        kept[FIELDS[kind]] = tuple(claim for row, claim in enumerate(claims) if Place(kind, row) not in broken)

    first = min(broken)
    first_claim = getattr(document, FIELDS[first.kind])[first.row]
    name = format_formula(first_claim) if first.kind == FACT else first_claim.id
    others = f" and {counted(len(broken) - 1, 'other claim')}" if len(broken) > 1 else ""
    log.warning(f"What the data breaks is left out of the recounted document: {quoted(name)}{others}")
    return replace(document, **kept)


def claims_that_hold(evidence: Evidence, stated: Sequence[Completeness] = ()) -> tuple[Completeness, ...]:
    """Give the claims that the data proves, the document's and the user's. Say which of the document's are dropped."""
    kept = []
    for claim in evidence.document.completeness:
        gap = evidence.auditor.gap_of(claim)
        if gap.proves_the_claim:
            kept.append(claim)
            continue
        cause = "some are missing" if gap.missing.sets.height else gap.stopped_because
        log.warning(f"The {claim.noun}s of {quoted(claim.referential)} are no longer claimed to be complete: {cause}")
    kept += [claim for claim in stated if evidence.auditor.gap_of(claim).proves_the_claim]
    return tuple(dict.fromkeys(kept))


def with_true_flags(
    queries: pl.DataFrame, evidence: Evidence, minsups: Sequence[Threshold], *, has_changed: bool
) -> pl.DataFrame:
    """Correct each stated flag. A flag that cannot be recounted stays only if no figure has changed.

    `minsups` are the thresholds that the recounted document still has.
    """
    if not has_flags(evidence):
        return queries
    document = evidence.document
    ids = [referential.id for referential in document.referentials]
    old_minsups = values_in_force(document.minsups, ids)
    new_minsups = values_in_force(minsups, ids)
    for flag in FLAGS:
        is_stated = queries[flag].is_not_null().to_numpy()
        values = queries[flag].fill_null(False).to_numpy(writable=True)
        is_kept = np.full(queries.height, not has_changed)
        for referential, true in evidence.auditor.flags.items():
            if flag == "maximal" and new_minsups[referential] != old_minsups[referential]:
                is_kept[true.rows] = False  # "maximal" has lost its meaning with the threshold
                continue
            is_decided = true.is_decided(flag)
            values[true.rows[is_decided]] = true.values(flag)[is_decided]
            is_kept[true.rows[is_decided]] = True
        dropped = int(np.count_nonzero(is_stated & ~is_kept))
        if dropped:
            left_out = f"{quoted(flag)} of {counted(dropped, 'query', 'queries')}"
            log.warning(f"The figures have changed, so what cannot be recounted is left out: {left_out}")
        queries = queries.with_columns(pl.when(pl.Series(is_stated & is_kept)).then(pl.Series(values)).alias(flag))
    return queries
