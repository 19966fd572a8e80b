"""A document's thresholds and its claim of completeness, in plain words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from xrm.analysis.claims import MINCONF, MINSUP, Bound
from xrm.base.messages import counted
from xrm.display.summary import query_noun
from xrm.kinds import kind_of
from xrm.model.completeness import Bounds, Completeness
from xrm.model.declarations import Provenance
from xrm.model.document import Document
from xrm.model.pruning import is_of_rules
from xrm.reporting.wording import group_name, in_words, percent, some_of


def thresholds_text(document: Document) -> str:
    """Say which thresholds every result meets, and how the results were filtered."""
    demands = []
    support = _threshold_range(_in_force(MINSUP, document))
    if support:
        demands.append(f"a support of at least {support}{_least_count(document)}")
    confidence = _threshold_range(_in_force(MINCONF, document))
    if confidence:
        demands.append(f"a confidence of at least {confidence}")
    if demands:
        sentence = f"Every {_noun(document)} has {in_words(demands)}."
    elif document.minsups or document.minconfs:
        sentence = f"{_threshold_of_queries(document)}No threshold holds for every {_noun(document)}."
    else:
        sentence = "The result states no threshold of support or confidence."
    return " ".join([sentence, *_filters(document.provenance)])


def completeness_text(document: Document) -> str:
    """Say whether the document claims that none of its main results is missing, and within which bounds."""
    claims = [claim for claim in document.completeness if (claim.rules is not None) == is_of_rules(document)]
    if not claims:
        return f"Not claimed. The result does not state that it lists every {_noun(document)} within some bounds."

    claimed = {claim.referential for claim in claims}
    verdict = "Yes."
    if len(claimed) < len(document.referentials):
        verdict = f"Only for {some_of([group_name(each) for each in document.referentials if each.id in claimed])}."
    scopes = list(dict.fromkeys(_scopes(document, claims)))
    if len(claimed) > 1 and len(scopes) > 1:
        scopes = [f"every {claims[0].noun} within bounds that differ from group to group"]
    return f"{verdict} The result claims to list {', and '.join(scopes)}."


def _noun(document: Document) -> str:
    return "rule" if is_of_rules(document) else query_noun(document)[0]


def _threshold_of_queries(document: Document) -> str:
    """State the support of queries that are listed beside rules without a threshold, as episodes are."""
    minsups = MINSUP.values(document)
    of_listed = [minsups[row] for row in np.unique(document.query_referentials[document.is_listed])]
    support = _threshold_range(of_listed) if of_listed else None
    return f"Every {query_noun(document)[0]} has a support of at least {support}. " if support else ""


def _in_force(bound: Bound, document: Document) -> list[float | None]:
    """Give a threshold for each referential that has rules; or for every referential, if none has."""
    values = bound.values(document)
    return [values[row] for row in np.unique(document.rule_referentials)] or values


def _threshold_range(values: Sequence[float | None]) -> str | None:
    """Spell the threshold of all referentials, or give None if some referential has none."""
    stated = [value for value in values if value]
    if len(stated) < len(values):
        return None
    if min(stated) == max(stated):
        return percent(stated[0])
    return f"{percent(min(stated))} (up to {percent(max(stated))} in some groups)"


def _least_count(document: Document) -> str:
    """Give the count that the threshold of support comes to, where there is one such count."""
    size = document.referentials[0].size
    minsup = MINSUP.values(document)[0]
    if len(document.referentials) > 1 or not size or minsup is None:
        return ""
    return f" ({counted(Bounds(minsup=minsup).least_count(size), *kind_of(document).individual_nouns())})"


def _filters(steps: Iterable[Provenance]) -> Iterator[str]:
    for step in steps:
        if (step.tool, step.algorithm) == ("xrm", "filter") and step.parameters:
            criteria = "; ".join(name if value == "true" else f"{name} {value}" for name, value in step.parameters)
            yield f"The result was then filtered: {criteria}."


def _scopes(document: Document, claims: Iterable[Completeness]) -> Iterator[str]:
    """Say what each claim covers, as in "every rule that meets the thresholds and has at most 3 items"."""
    minsups = MINSUP.values(document)
    minconfs = MINCONF.values(document)
    # The page states only a threshold that all groups have.
    has_minsup = all(_in_force(MINSUP, document))
    has_minconf = all(_in_force(MINCONF, document))
    for claim in claims:
        row = document.referential_rows[claim.referential]
        minsup = minsups[row] if has_minsup else None
        minconf = minconfs[row] if has_minconf else None
        rest = _without_thresholds(claim, document.referentials[row].size, minsup, minconf)
        clauses = ["meets the thresholds"] if rest != claim else []
        demands = list(_demands(rest))
        if demands:
            clauses.append(f"has {in_words(demands)}")
        yield f"every {_subject(claim)} that {' and '.join(clauses)}" if clauses else f"every {_subject(claim)}"


def _without_thresholds(
    claim: Completeness, size: int | None, minsup: float | None, minconf: float | None
) -> Completeness:
    """Take out the bounds that only repeat the document's thresholds."""
    if size and minsup and claim.itemset.least_count(size) == Bounds(minsup=minsup).least_count(size):
        claim = replace(claim, itemset=replace(claim.itemset, min_count=Bounds.min_count, minsup=Bounds.minsup))
    if claim.rules is not None and claim.rules.minconf == minconf:
        claim = replace(claim, rules=replace(claim.rules, minconf=0.0))
    return claim


def _subject(claim: Completeness) -> str:
    if claim.target == "frequent":
        return claim.noun
    return f"{claim.target} itemset" if claim.rules is None else f"rule from a {claim.target} itemset"


def _demands(claim: Completeness) -> Iterator[str]:
    yield from _demands_on_set(claim.itemset, "")
    if claim.rules is None:
        return
    if claim.rules.minconf:
        yield f"a confidence of at least {percent(claim.rules.minconf)}"
    if claim.rules.minlift:
        yield f"a lift of at least {claim.rules.minlift:.6g}"
    yield from _demands_on_set(claim.rules.antecedent, " on the “if” side")
    yield from _demands_on_set(claim.rules.consequent, " on the “then” side")


def _demands_on_set(bounds: Bounds, place: str) -> Iterator[str]:
    if bounds.min_count > 1:
        yield f"a count of at least {bounds.min_count:,}{place}"
    if bounds.minsup:
        yield f"a support of at least {percent(bounds.minsup)}{place}"
    if bounds.min_length > 1:
        yield f"at least {bounds.min_length} items{place}"
    if bounds.max_length is not None:
        yield f"at most {counted(bounds.max_length, 'item')}{place}"
    for items in bounds.has:
        yield _any_of(items) + place
    if bounds.lacks:
        yield f"no {_any_of(bounds.lacks)}{place}"


def _any_of(items: Sequence[str]) -> str:
    return some_of([f"“{item}”" for item in items], "or")
