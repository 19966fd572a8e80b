"""A threshold is a claim about every listed figure."""

from typing import NamedTuple

import numpy as np

from xrm.checks.amounts import TOLERANCE
from xrm.checks.findings import QUERY, RULE, Finding, Findings, Place
from xrm.checks.scope import Rows, Scope
from xrm.figures.intervals import Floats
from xrm.model.declarations import Threshold


class Reach(NamedTuple):
    """The highest value that each figure can have; NaN where it is unknown or already reported."""

    query_support: Floats
    rule_support: Floats
    rule_confidence: Floats


def check_thresholds(scope: Scope, reach: Reach, findings: Findings) -> None:
    document, queries, rules = scope.document, scope.query_referential, scope.rule_referential
    supports = [(QUERY, queries, reach.query_support), (RULE, rules, reach.rule_support)]
    _check(scope, "minsup", document.minsups, supports, findings)
    _check(scope, "minconf", document.minconfs, [(RULE, rules, reach.rule_confidence)], findings)


def _check(
    scope: Scope,
    tag: str,
    thresholds: tuple[Threshold, ...],
    tables: list[tuple[str, Rows, Floats]],
    findings: Findings,
) -> None:
    if not thresholds:
        return
    figure = "support" if tag == "minsup" else "confidence"
    highest = {thresholds[n].referential: n for n in sorted(range(len(thresholds)), key=lambda n: thresholds[n].value)}
    values = np.array([*(each.value for each in thresholds), 0.0])
    none = len(thresholds)
    in_force = np.array(
        [
            max(highest.get(id, none), highest.get(None, none), key=values.__getitem__)
            for id in [*(each.id for each in scope.document.referentials), None]
        ]
    )
    floors = values[in_force] - TOLERANCE
    below = [np.flatnonzero(reach < floors[referential]) for _, referential, reach in tables]
    if not any(map(len, below)):
        return
    pairs = list(zip(tables, below, strict=True))
    failed = np.bincount(in_force[np.concatenate([of[rows] for (_, of, _), rows in pairs])], minlength=none + 1)
    judged = np.bincount(
        in_force[np.concatenate([of[~np.isnan(reach)] for _, of, reach in tables])], minlength=none + 1
    )
    # Where most figures miss a threshold, the threshold is the one cause.
    is_wrong = (2 * failed > judged) & (failed > 2)
    for number in np.flatnonzero(is_wrong).tolist():
        share = f"{failed[number]:,} of the {judged[number]:,}"
        message = f"{tag} is {values[number]}, but {share} figures that it covers are below it"
        findings.add(Finding("below-threshold", Place(tag, number), message))
    for (kind, referential, reach), rows in pairs:
        rows = rows[~is_wrong[in_force[referential[rows]]]]
        findings.extend(
            Finding("below-threshold", Place(kind, row), f"{figure} {round(found, 8):.7g} is below {tag} {floor}")
            for row, found, floor in zip(
                rows.tolist(), reach[rows].tolist(), values[in_force[referential[rows]]].tolist(), strict=True
            )
        )
