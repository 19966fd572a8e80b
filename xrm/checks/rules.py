"""A rule's count, confidence and lift against what is believed of its sides and of their union."""

from functools import cached_property

import numpy as np

from xrm.base.lists import Mask
from xrm.base.threads import blocks, parallel_map
from xrm.checks.amounts import ROWS_AT_ONCE
from xrm.checks.findings import Finding, Findings, Place
from xrm.checks.ledger import Ledger
from xrm.figures.intervals import Index, Intervals
from xrm.figures.precision import with_relative_noise
from xrm.model.tags import RULE


def judge_rules(ledger: Ledger) -> None:
    """Note in the ledger which rules contradict its present beliefs, and how high each rule's figures can be."""
    amounts = ledger.amounts

    def judge(rows: slice) -> None:
        rules = RuleFigures(ledger, rows)
        has_fault = np.logical_or.reduce(list(rules.faults.values()))
        ledger.contradictory_rules[rows] = has_fault & ~ledger.faulty_rules[rows]
        ledger.highest_rule_support[rows] = amounts.highest_support(amounts.rules, rows, rules.both)
        ledger.highest_confidence[rows] = rules.best_confidence.high

    list(parallel_map(judge, blocks(len(ledger.lift), ROWS_AT_ONCE)))


def check_rules(ledger: Ledger, findings: Findings) -> None:
    """Report the rules that contradict the settled beliefs."""
    findings.add_rows(np.flatnonzero(ledger.contradictory_rules), lambda row: _describe(ledger, row))
    ledger.faulty_rules |= ledger.contradictory_rules


class RuleFigures:
    """Some rules' figures, as ranges, beside what is believed of their sides.

    Attributes:
        total: The amount of all the individuals.
        stated: The amount that the rule's count or support states.
        both: The stated amount, or else the amount that the confidence implies.
        best_confidence: The narrowest range that the stated and the implied confidence leave.
    """

    def __init__(self, ledger: Ledger, rows: Index) -> None:
        scope = ledger.scope
        amounts = ledger.amounts
        conjunctions = ledger.conjunctions
        self._ledger = ledger
        self.referential = scope.rule_referential[rows]
        self.total = amounts.total[self.referential]
        slack = amounts.slack[self.referential]
        lift = ledger.lift[rows]
        self.confidence = Intervals.around(ledger.confidence[rows], slack)
        self.lift = Intervals.around(lift, with_relative_noise(slack, lift))

        # A sampled rule is compared with no other element.
        is_sampled = scope.is_estimated[self.referential]
        self.antecedent_number = np.where(is_sampled, conjunctions.none, conjunctions.of_query[scope.antecedent[rows]])
        self.consequent_number = np.where(is_sampled, conjunctions.none, conjunctions.of_query[scope.consequent[rows]])
        self.antecedent = ledger.believed[self.antecedent_number]
        self.consequent = ledger.believed[self.consequent_number]
        self.union = ledger.believed[conjunctions.of_rule[rows]]

        self.stated = amounts.of(amounts.rules, rows)
        self.both = self.stated
        if not self.stated.is_known.all():
            self.both = self.stated.where(self.stated.is_known, self.confidence * self.antecedent)
        self._side_range = Intervals(np.fmax(self.both.low, 0.0), self.total.high)
        self.implied_confidence = self._possible_amount() / (self.antecedent & self._side_range)
        self.best_confidence = self.confidence & self.implied_confidence

    def _possible_amount(self) -> Intervals:
        """Give each rule's amount or, where that is unknown, the range that its sides and their union leave."""
        is_known = self.both.is_known
        if is_known.all():
            return self.both
        within_sides = Intervals(np.zeros(len(is_known)), np.fmin(self.antecedent.high, self.consequent.high))
        return self.both.where(is_known, within_sides & self.union)

    def as_a_side(self, implied: Intervals) -> Intervals:
        """Narrow an amount that is implied for a side: a side counts no less than its rule, and no more than all."""
        return (implied & self._side_range).where(implied.is_known)

    @cached_property
    def implied_lift(self) -> Intervals:
        return self.best_confidence * self.total / (self.consequent & self._side_range)

    @cached_property
    def faults(self) -> dict[str, Mask]:
        """For each kind of fault, the rules that have the fault. A rule is reported for its first."""
        least_overlap = self.antecedent.low + self.consequent.low - self.total.high
        is_in_individuals = ~self._ledger.amounts.in_shares[self.referential]
        return {
            "antecedent": self.both.low > self.antecedent.high,
            "consequent": self.both.low > self.consequent.high,
            "overlap": (self.both.high < least_overlap) & self._ledger.scope.is_distinct[self.referential],
            "confidence": self.confidence.apart_from(self.implied_confidence),
            "lift": self.lift.apart_from(self.implied_lift),
            "union": self.both.apart_from(self.union),
            "whole": ~self.stated.is_known & self.both.whole().is_empty & is_in_individuals,
        }


def _describe(ledger: Ledger, row: int) -> Finding:
    figures = RuleFigures(ledger, np.array([row]))

    def text(amount: Intervals) -> str:
        return ledger.amounts.text(amount, figures.referential[0]) if amount.is_known[0] else "no count"

    rule = f"the rule has {text(figures.both)}"
    antecedent = f"its antecedent {ledger.name(ledger.scope.antecedent[row])} has {text(figures.antecedent)}"
    consequent = f"its consequent {ledger.name(ledger.scope.consequent[row])} has {text(figures.consequent)}"
    confidence = f"confidence is {ledger.confidence[row]}"
    total = figures.total.text()
    match next(fault for fault, has_fault in figures.faults.items() if has_fault[0]):
        case "antecedent":
            return Finding("impossible-count", Place(RULE, row), f"{rule}, but {antecedent}")
        case "consequent":
            return Finding("impossible-count", Place(RULE, row), f"{rule}, but {consequent}")
        case "overlap":
            message = f"{rule}, but out of {total} its sides share more: {antecedent} and {consequent}"
            return Finding("impossible-count", Place(RULE, row), message)
        case "confidence":
            message = f"{confidence}, but {rule} and {antecedent}, which gives {figures.implied_confidence.text()}"
            return Finding("confidence-mismatch", Place(RULE, row, "@confidence"), message)
        case "whole":
            message = f"{confidence}, but {antecedent}, of which no whole number gives that"
            return Finding("confidence-mismatch", Place(RULE, row, "@confidence"), message)
        case "lift":
            given = f"confidence is {figures.best_confidence.text()} and {consequent} out of {total}"
            message = f"lift is {ledger.lift[row]}, but {given}, which gives {figures.implied_lift.text()}"
            return Finding("lift-mismatch", Place(RULE, row, "@lift"), message)
        case _:
            union = ledger.conjunctions.of_rule[row]
            other = ledger.name(union) if union < ledger.conjunctions.none else "another rule"
            message = f"{rule}, but {other} has the same atoms and {text(figures.union)}"
            return Finding("conflicting-counts", Place(RULE, row), message)
