"""What a document still claims after a filter: the completeness claims, with the filter's criteria as bounds.

The bounds here are only proposed. A narrower claim follows from the wider one, and `keeping` then drops any claim of
which a result is lost.
"""

import logging
import re
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from xrm.analysis.criteria import Criteria
from xrm.base.lists import Floats, Rows
from xrm.base.messages import counted, quoted
from xrm.model.bounding import exact_figures, stated_counts
from xrm.model.completeness import Bounds, Completeness
from xrm.model.document import Document

log = logging.getLogger("xrm")


Meant: TypeAlias = dict[str, tuple[str, ...]]
"""The items that each of a filter's names and patterns stands for."""


def narrowed(
    document: Document, criteria: Criteria, meant: Meant, kept: Rows, *, of_queries: bool, ranked_by: str
) -> Document:
    """Narrow the claims about the kind of result that is filtered. `kept` has the rows that pass the filter."""
    if not document.completeness:
        return document
    if of_queries:
        figures = {"count": stated_counts(document.query_table)[kept]}
        referentials = document.query_referentials[kept]
    else:
        figures = exact_figures(document, kept)
        referentials = document.rule_referentials[kept]
    named = set(re.findall(r"\w+", " ".join([*criteria.where, ranked_by]).lower()))
    if "support" in named:
        named.add("count")
    lowest = {name: _lowest(document, figures[name], referentials) for name in named & figures.keys()}

    claims = []
    for claim in document.completeness:
        row = document.referential_rows[claim.referential]
        least = {name: float(values[row]) for name, values in lowest.items() if np.isfinite(values[row])}
        is_filtered = of_queries == (claim.rules is None)
        claims.append(_narrowed(claim, criteria, meant, least) if is_filtered else claim)
    return replace(document, completeness=tuple(claims))


def _lowest(document: Document, figures: Floats, referentials: np.ndarray) -> Floats:
    """Give the lowest figure of each referential, or infinity where the referential has none."""
    lowest = np.full(len(document.referentials), np.inf)
    np.fmin.at(lowest, referentials, figures)
    return lowest


def _narrowed(claim: Completeness, criteria: Criteria, meant: Meant, least: dict[str, float]) -> Completeness:
    itemset = _with_items(claim.itemset, meant, has=criteria.has)
    # Which sets are maximal depends on the least count, so another count would make another claim.
    if claim.target != "maximal":
        itemset = replace(itemset, min_count=max(itemset.min_count, int(least.get("count", 0))))
    rules = claim.rules
    if rules is None:
        # Likewise, sets that are closed only among the bounded ones depend on the items that are left out.
        if claim.among == "all" or claim.target == "frequent":
            itemset = _with_items(itemset, meant, lacks=criteria.lacks)
        return replace(claim, itemset=itemset)
    rules = replace(
        rules,
        minconf=max(rules.minconf, least.get("confidence", 0)),
        minlift=max(rules.minlift, least.get("lift", 0)),
        antecedent=_with_items(
            rules.antecedent, meant, criteria.antecedent_has, criteria.antecedent_lacks + criteria.lacks
        ),
        consequent=_with_items(
            rules.consequent, meant, criteria.consequent_has, criteria.consequent_lacks + criteria.lacks
        ),
    )
    return replace(claim, itemset=itemset, rules=rules)


def _with_items(bounds: Bounds, meant: Meant, has: tuple[str, ...] = (), lacks: tuple[str, ...] = ()) -> Bounds:
    groups = [*bounds.has, *(meant[pattern] for pattern in has)]
    lacked = [*bounds.lacks, *(item for pattern in lacks for item in meant[pattern])]
    return replace(bounds, has=tuple(dict.fromkeys(groups)), lacks=tuple(dict.fromkeys(lacked)))


def say_lost_claims(before: Document, after: Document) -> None:
    """Tell the user which predictors and which completeness claims went, because results went."""
    left_out: dict[str, list[str]] = {}
    for predictor in before.predictors:
        if predictor not in after.predictors:
            left_out.setdefault(predictor.noun, []).append(predictor.id)
    for noun, ids in left_out.items():
        if len(ids) == 1:
            log.warning(f"The {noun} {quoted(ids[0])} is left out, since it would lack some parts.")
        else:
            log.warning(f"{counted(len(ids), noun)} are left out, since they would lack some parts.")
    still_claimed = {(claim.referential, claim.noun) for claim in after.completeness}
    lost = {
        claim.noun
        for claim in before.completeness
        if claim.referential in after.referential_rows and (claim.referential, claim.noun) not in still_claimed
    }
    # Where a whole kind of result is gone, it goes without saying that the kind is not complete.
    if "itemset" in lost and after.is_listed.any():
        log.info("The itemsets are no longer claimed to be complete.")
    if "rule" in lost and after.rule_table.height:
        log.info("The rules are no longer claimed to be complete.")
