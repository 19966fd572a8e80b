"""Three plain facts about counts: a conjunction has one, `true` counts everyone, and individuals are whole."""

import numpy as np

from xrm.base.lists import Mask
from xrm.checks.amounts import Statements
from xrm.checks.findings import Finding, Findings, Place
from xrm.checks.ledger import Ledger
from xrm.model.tags import QUERY


def check_repeats(ledger: Ledger, findings: Findings) -> None:
    """Report a query that lists an earlier query's conjunction with another count."""
    firsts = ledger.conjunctions.of_query
    repeats = ledger.conjunctions.repeats
    conflicting = repeats[ledger.stated[repeats].apart_from(ledger.believed[firsts[repeats]])]

    def describe(row: int) -> Finding:
        stated = ledger.text(ledger.stated, row)
        believed = ledger.text(ledger.believed, row, at=firsts[row])
        message = f"{ledger.name(row)} has {stated}, but {ledger.name(firsts[row])} has the same atoms and {believed}"
        return Finding("conflicting-counts", Place(QUERY, row), message)

    findings.add_rows(conflicting, describe)
    ledger.faulty_queries[conflicting] = True


def check_empty_queries(ledger: Ledger, findings: Findings) -> None:
    """Report a query without atoms that does not count every individual of its referential's view."""
    scope = ledger.scope
    has_view = np.array([*(each.view is not None for each in scope.document.referentials), False])
    empty = (scope.document.query_table["atoms"].list.len() == 0).arg_true().to_numpy()
    referentials = scope.query_referential[empty]
    must_count_all = has_view[referentials] & scope.is_distinct[referentials] & ~ledger.faulty_queries[empty]
    wrong = empty[must_count_all & ledger.stated[empty].apart_from(ledger.amounts.total[referentials])]

    def describe(row: int) -> Finding:
        stated = ledger.text(ledger.stated, row)
        message = f"{ledger.name(row)} has no atoms, so it holds of every individual, yet it has {stated}"
        return Finding("impossible-count", Place(QUERY, row), message)

    findings.add_rows(wrong, describe)
    ledger.faulty_queries[wrong] = True


def check_whole_numbers(ledger: Ledger, findings: Findings) -> None:
    """Report a support without a count that stands for no whole number of individuals."""
    _check_whole(ledger, ledger.amounts.queries, ledger.faulty_queries, findings)
    _check_whole(ledger, ledger.amounts.rules, ledger.faulty_rules, findings)


def _check_whole(ledger: Ledger, table: Statements, is_faulty: Mask, findings: Findings) -> None:
    amounts = ledger.amounts
    must_be_whole = ~ledger.scope.is_estimated & ~amounts.in_shares
    uncounted = np.flatnonzero(np.isnan(table.count) & ~is_faulty)
    judged = uncounted[must_be_whole[table.referential[uncounted]]]
    wrong = judged[amounts.of(table, judged).whole().is_empty]

    def describe(row: int) -> Finding:
        size = amounts.total.text(table.referential[row])
        message = (
            f"no whole number of individuals out of {size} gives support {table.support[row]}; "
            "if it was rounded, state the referential's precision"
        )
        return Finding("impossible-count", Place(table.kind, row, "@support"), message)

    findings.add_rows(wrong, describe)
    is_faulty[wrong] = True
