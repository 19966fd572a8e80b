"""The stated decisions of each entry of a decision list, beside the entry's decisions in the data."""

from dataclasses import replace

import numpy as np

from xrm.base.lists import Ints, Mask
from xrm.base.messages import quoted
from xrm.checks.findings import Finding, Findings, Place
from xrm.evaluation.case_counts import CountedCases
from xrm.evaluation.evidence import Evidence
from xrm.kinds.cases import CaseKind, Condition
from xrm.model.entries import entry_rows
from xrm.model.predictors import DecisionList, Tally
from xrm.model.tags import DECISION_LIST
from xrm.sql.sources import CannotEvaluate


def check_tallies(evidence: Evidence, findings: Findings) -> None:
    """Report the tallies that the data does not give."""
    for row, decisions in enumerate(evidence.document.decision_lists):
        if not _states_a_tally(decisions):
            continue
        place = Place(DECISION_LIST, row)
        try:
            true_tallies = _true_tallies(evidence, decisions)
        except CannotEvaluate as error:
            evidence.refusals.setdefault(str(error), place)
            continue
        for id, stated, true in zip(decisions.entries, decisions.tallies, true_tallies, strict=True):
            figures = [each for each in zip(Tally._fields, stated, true, strict=True) if each[1] is not None]
            evidence.coverage.figures += len(figures)
            wrong = [(name, claimed, found) for name, claimed, found in figures if claimed != found]
            if wrong:
                name, claimed, found = wrong[0]
                subject = f"{quoted(id)}, in the decision list {quoted(decisions.id)},"
                message = f"{subject} states {name} {claimed:,}, but the data gives {found:,}"
                findings.add(Finding("wrong-count", place, message))


def note_unchecked_tallies(evidence: Evidence, findings: Findings) -> None:
    """Say that new data, which has other counts, is not held to the tallies."""
    if any(map(_states_a_tally, evidence.document.decision_lists)):
        evidence.coverage.unchecked.append("what a decision list's entries decide")


def with_true_tallies(evidence: Evidence) -> tuple[DecisionList, ...]:
    """Give the document's decision lists with the data's tallies. A list whose individuals are not known has none."""
    lists = []
    for decisions in evidence.document.decision_lists:
        try:
            tallies = _true_tallies(evidence, decisions)
        except CannotEvaluate:
            tallies = ()
        lists.append(replace(decisions, tallies=tallies))
    return tuple(lists)


def _states_a_tally(decisions: DecisionList) -> bool:
    return any(tally != Tally() for tally in decisions.tallies)


def _true_tallies(evidence: Evidence, decisions: DecisionList) -> tuple[Tally, ...]:
    deciders, correct_by_entry = _decided(evidence, decisions)
    tallies = []
    for position, is_correct in enumerate(correct_by_entry):
        is_decided = deciders == position
        tallies.append(Tally(int(np.count_nonzero(is_decided)), int(np.count_nonzero(is_decided & is_correct))))
    return tuple(tallies)


def _decided(evidence: Evidence, decisions: DecisionList) -> tuple[Ints, list[Mask]]:
    """Give the deciding entry of each individual, and for each entry the individuals that satisfy its outcome."""
    from xrm.evaluation.decisions.formulas import Decided  # loads DuckDB

    document = evidence.document
    referential = document.referentials[document.referential_rows[decisions.referential]]
    if referential.view is None or referential.counting == "non-overlapped":
        raise CannotEvaluate("what a decision list decides is counted only among the distinct answers of a view")
    case_list = CaseKind(document).case_list(decisions)
    cases = CountedCases.of(document, referential, evidence.engines.data_for(referential))
    if case_list is not None and cases is not None:
        outcomes = (Condition(case_list.class_column, "text", name) for name in case_list.classes)
        return cases.decisions(case_list.antecedents, outcomes)
    decided = Decided(document, decisions, evidence.engines)
    return decided.deciders, decided.satisfying(entry_rows(document, decisions).outcomes)
