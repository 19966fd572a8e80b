"""Settling what to believe of each conjunction. One wrong count is then one problem, and not one for each rule."""

from typing import NamedTuple

import numpy as np

from xrm.base.lists import Rows
from xrm.checks.findings import Finding, Findings, Place
from xrm.checks.ledger import Ledger
from xrm.checks.rules import RuleFigures, judge_rules
from xrm.figures.intervals import Intervals, settle
from xrm.model.tags import QUERY


class _Testimony(NamedTuple):
    """What one kind of figure implies: witness `n` says that the conjunction `subjects[n]` has `amounts[n]`."""

    code: str
    subjects: Rows
    amounts: Intervals


def check_against_witnesses(ledger: Ledger, findings: Findings) -> None:
    """Let rules and repeated queries testify about each conjunction, and report the queries that they overrule."""
    judge_rules(ledger)
    conjunctions = ledger.conjunctions
    is_all_stated = conjunctions.count == conjunctions.none + 1 and ledger.stated.is_known.all()
    if is_all_stated and not ledger.contradictory_rules.any() and not len(conjunctions.repeats):
        return  # no witness could add anything

    testimonies = _testimonies(ledger)
    subjects = np.concatenate([each.subjects for each in testimonies])
    witnesses = Intervals.joined(*(each.amounts for each in testimonies)).where(subjects != conjunctions.none)
    ledger.believed, overruled = settle(ledger.believed, subjects, witnesses)

    # A query is reported under the code of the first kind of figure that speaks of the query.
    first_testimony = np.zeros(conjunctions.count, np.int8)
    for number, testimony in reversed(list(enumerate(testimonies))):
        first_testimony[testimony.subjects[testimony.amounts.is_known]] = number

    def describe(row: int) -> Finding:
        stated = ledger.text(ledger.stated, row)
        believed = ledger.text(ledger.believed, row)
        message = f"{ledger.name(row)} has {stated}, but all the other figures that bear on it agree on {believed}"
        return Finding(testimonies[first_testimony[row]].code, Place(QUERY, row), message)

    findings.add_rows(overruled, describe)
    ledger.faulty_queries[overruled] = True
    judge_rules(ledger)


def _testimonies(ledger: Ledger) -> list[_Testimony]:
    rules = RuleFigures(ledger, slice(None))
    repeats = ledger.conjunctions.repeats
    antecedents = rules.as_a_side(rules.stated / rules.confidence)
    consequents = rules.as_a_side(rules.best_confidence * rules.total / rules.lift)
    return [
        _Testimony("conflicting-counts", ledger.conjunctions.of_query[repeats], ledger.stated[repeats]),
        _Testimony("confidence-mismatch", rules.antecedent_number, antecedents),
        _Testimony("conflicting-counts", ledger.conjunctions.of_rule, rules.both),
        _Testimony("lift-mismatch", rules.consequent_number, consequents),
    ]
