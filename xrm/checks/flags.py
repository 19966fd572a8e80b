"""An itemset that is marked closed or maximal, against the larger itemsets that the document itself has.

A larger itemset is a query with one item more, or the union of a rule's sides. That an itemset is not closed or not
maximal is refuted where the document claims to list every frequent itemset. Only the data can refute any other mark.
"""

import numpy as np

from xrm.base.lists import Floats, Mask, Rows
from xrm.checks.findings import Finding, Findings, Place
from xrm.checks.ledger import Ledger
from xrm.model.bounding import referential_of
from xrm.model.completeness import Bounds, Completeness
from xrm.model.tags import QUERY


def check_flags(ledger: Ledger, findings: Findings) -> None:
    """Report each `closed` and `maximal`, true or false, that the document itself refutes."""
    _check_true_flags(ledger, findings)
    _check_false_flags(ledger, findings)


def _check_true_flags(ledger: Ledger, findings: Findings) -> None:
    """Report a closed itemset whose superset has its count, and a maximal itemset whose superset is frequent."""
    table = ledger.scope.document.query_table
    if not table["closed"].any() and not table["maximal"].any():
        return
    is_closed = table["closed"].fill_null(False).to_numpy()
    is_maximal = table["maximal"].fill_null(False).to_numpy()
    is_itemset = _are_itemsets(ledger)
    subsets, supersets = _inclusions(ledger, is_itemset, is_closed | is_maximal)

    # Where a minsup is in force, every query and every rule reaches the minsup.
    has_minsup = ledger.scope.minsups > 0
    is_frequent = ledger.is_result[supersets] | has_minsup[ledger.scope.query_referential[subsets]]
    has_same_count = ledger.counts[supersets] == ledger.counts[subsets]

    def report(flag: str, is_marked: Mask, refutes: Mask, reason: str) -> Rows:
        none = ledger.conjunctions.none
        witness_of = np.full(none, none)
        witness_of[subsets[refutes]] = supersets[refutes]
        witnesses = witness_of[ledger.conjunctions.of_query[:-1]]
        wrong = np.flatnonzero(is_marked & (witnesses != none))

        def describe(row: int) -> Finding:
            superset = ledger.name(witnesses[row]) if witnesses[row] < none else "the union of a rule's sides"
            message = f"{ledger.name(row)} is marked {flag}, but {superset} has more items and {reason}"
            return Finding("wrong-flag", Place(QUERY, row, f"@{flag}"), message)

        findings.add_rows(wrong, describe)
        return wrong

    not_closed = report("closed", is_closed, has_same_count, "the same count")
    is_unreported = np.ones(len(is_maximal), np.bool_)
    is_unreported[not_closed] = False
    report("maximal", is_maximal & is_unreported, is_frequent | has_same_count, "is frequent")


def _check_false_flags(ledger: Ledger, findings: Findings) -> None:
    """Report an itemset that is marked as not closed or not maximal, where no larger itemset can be the reason."""
    scope = ledger.scope
    table = scope.document.query_table
    if table["closed"].all() and table["maximal"].all():  # `all` passes over the queries without a mark
        return
    denies_closed = (~table["closed"]).fill_null(False).to_numpy()
    denies_maximal = (~table["maximal"]).fill_null(False).to_numpy()
    is_itemset = _are_itemsets(ledger)
    subsets, supersets = _inclusions(ledger, is_itemset, denies_closed | denies_maximal)
    numbers = ledger.conjunctions.of_query[:-1]
    listed_from = _counts_from_which_all_are_listed(ledger)[scope.query_referential]

    def report(flag: str, is_wrong: Mask, reason: str) -> None:
        def describe(row: int) -> Finding:
            message = f"{ledger.name(row)} is marked as not {flag}, but {reason}"
            return Finding("wrong-flag", Place(QUERY, row, f"@{flag}"), message)

        findings.add_rows(np.flatnonzero(is_wrong & is_itemset & ~ledger.faulty_queries), describe)

    is_maximal = table["maximal"].fill_null(False).to_numpy()
    report("closed", denies_closed & is_maximal, "as maximal, and every maximal itemset is closed")

    all_are_listed = "all frequent itemsets are claimed to be listed"
    may_keep_the_count = ~(ledger.counts[supersets] < ledger.counts[subsets])
    is_closed = (ledger.counts[numbers] >= listed_from) & ~np.isin(numbers, subsets[may_keep_the_count])
    report("closed", denies_closed & ~is_maximal & is_closed, f"{all_are_listed}, and no larger one has its count")

    are_all_frequent_listed = _least_frequent_counts(ledger)[scope.query_referential] >= listed_from
    has_no_superset = are_all_frequent_listed & ~np.isin(numbers, subsets)
    report("maximal", denies_maximal & has_no_superset, f"{all_are_listed}, and none has its items and more")


def _counts_from_which_all_are_listed(ledger: Ledger) -> Floats:
    """Give for each referential the least count at which every itemset is claimed to be listed, or infinity."""
    document = ledger.scope.document
    least_counts = np.full(ledger.scope.nowhere + 1, np.inf)
    for claim in document.completeness:
        row, referential = referential_of(document, claim)
        thresholds = Bounds(min_count=claim.itemset.min_count, minsup=claim.itemset.minsup)
        if referential.size and claim == Completeness(claim.referential, thresholds):
            least_counts[row] = min(least_counts[row], thresholds.least_count(referential.size))
    return least_counts


def _least_frequent_counts(ledger: Ledger) -> Floats:
    """Give for each referential the least count that reaches its minsup, or NaN without a size or a minsup."""
    least_counts = np.full(ledger.scope.nowhere + 1, np.nan)
    for row, referential in enumerate(ledger.scope.document.referentials):
        minsup = ledger.scope.minsups[row]
        if referential.size and minsup > 0:
            least_counts[row] = Bounds(minsup=minsup).least_count(referential.size)
    return least_counts


def _are_itemsets(ledger: Ledger) -> Mask:
    """Tell for each query whether the query is a set of items. Other results have closures of their own."""
    scope = ledger.scope
    sets = ledger.conjunctions.sets
    all_individuals = [scope.document.individuals(referential) for referential in scope.document.referentials]
    is_itemset = np.zeros(sets.lists.height, np.bool_)
    for individuals in set(all_individuals):
        counts_these = np.array([each == individuals for each in all_individuals]) & scope.is_distinct[:-1]
        items = sets.items(Completeness.symbol, individuals)
        is_itemset |= counts_these[scope.query_referential] & items.make_up(sets.lists)
    return is_itemset & sets.is_comparable


def _inclusions(ledger: Ledger, is_itemset: Mask, is_marked: Mask) -> tuple[Rows, Rows]:
    """Give the pairs of a marked itemset and a larger itemset, as two arrays of conjunctions' numbers."""
    conjunctions = ledger.conjunctions
    scope = ledger.scope
    is_wanted = np.zeros(conjunctions.none + 1, np.bool_)
    is_wanted[conjunctions.of_query[:-1][is_marked & is_itemset]] = True

    cells = np.flatnonzero(is_wanted[conjunctions.subsets.cells])
    longer = conjunctions.subsets.owners_of(cells)
    subsets = [conjunctions.subsets.cells[cells[is_itemset[longer]]].astype(np.intp)]
    supersets = [conjunctions.of_query[longer[is_itemset[longer]]]]

    is_of_items = is_itemset[scope.antecedent] & is_itemset[scope.consequent]
    for side in scope.antecedent, scope.consequent:
        numbers = conjunctions.of_query[side]
        is_pair = is_of_items & is_wanted[numbers] & (conjunctions.of_rule != numbers)
        subsets.append(numbers[is_pair])
        supersets.append(conjunctions.of_rule[is_pair])
    return np.concatenate(subsets), np.concatenate(supersets)
