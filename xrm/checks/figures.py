"""Whether counts and ratios can all be true at once.

Every figure is a claim about how many individuals satisfy some conjunction. A query or rule gets at most one finding,
and a figure found faulty is not used against any other.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from xrm.base.lists import Floats, Mask
from xrm.base.messages import counted, quoted
from xrm.base.threads import blocks, parallel_map
from xrm.checks.amounts import BLOCK, Amounts, Statements
from xrm.checks.conjunctions import AtomSets, Conjunctions
from xrm.checks.findings import Finding, Findings, Place
from xrm.checks.scope import Rows, Scope
from xrm.checks.thresholds import Reach, check_thresholds
from xrm.figures.intervals import Bounds, Index, floats, settle
from xrm.figures.precision import with_relative_noise
from xrm.model.tags import QUERY, RULE


def check_figures(scope: Scope, findings: Findings) -> None:
    if not scope.document.query_table.height:
        return
    amounts = Amounts(scope, findings)
    countings = np.array([*(each.counting for each in scope.document.referentials), "estimated"])
    sets = AtomSets(scope, (countings != "estimated")[scope.query_referential])
    found = _Ledger(scope, amounts, countings, Conjunctions(scope, sets, seed=1)).audit()
    if found.total:
        # Two conjunctions can share a hash by chance, but not also under a second set of keys.
        again = _Ledger(scope, amounts, countings, Conjunctions(scope, sets, seed=2)).audit()
        findings.merge(min(found, again, key=lambda each: each.total))


class _Ledger:
    """What is believed of each conjunction's count, and who disagrees."""

    def __init__(self, scope: Scope, amounts: Amounts, countings: NDArray[np.str_], conjunctions: Conjunctions) -> None:
        self.scope, self.amounts, self.conjunctions = scope, amounts, conjunctions
        self.is_distinct, self.is_estimated = countings == "distinct", countings == "estimated"
        rules = scope.document.rule_table
        self.confidence, self.lift = floats(rules["confidence"]), floats(rules["lift"])
        self.stated = amounts.of(amounts.queries, slice(None))
        self.believed = Bounds.joined(self.stated, Bounds.unknown(conjunctions.count - conjunctions.none))
        if self.stated.low is self.stated.high:
            self.believed = Bounds(self.believed.low, self.believed.low)
        self.findings = Findings()

    def audit(self) -> Findings:
        amounts, conjunctions = self.amounts, self.conjunctions
        faulty_rules, rule_reach = self._judge_rules()
        faulty_queries = amounts.is_faulty(amounts.queries, slice(None)).copy()
        is_complete = conjunctions.count == conjunctions.none + 1 and self.stated.is_known.all()
        if faulty_rules.any() or not is_complete or len(self._repeats):
            faulty_queries[self._settle()] = True
            faulty_rules, rule_reach = self._judge_rules()
        conflicting = self._repeats[self.stated[self._repeats].apart_from(self._belief_of(self._repeats))]
        self.findings.add_rows(conflicting, self._describe_conflict)
        faulty_queries[conflicting] = True
        self.findings.add_rows(np.flatnonzero(faulty_rules), lambda row: _Rules(self, np.array([row])).describe(row))
        self._check_truth(faulty_queries)
        self._check_antimonotone(faulty_queries)
        self._check_whole(amounts.queries, faulty_queries)
        faulty_rules |= amounts.is_faulty(amounts.rules, slice(None))
        self._check_whole(amounts.rules, faulty_rules)
        queries = blocks(conjunctions.none, BLOCK)
        query_reach = [_highest_support(amounts, amounts.queries, rows, self.stated[rows]) for rows in queries]
        reach = Reach(np.concatenate(query_reach), *rule_reach)
        for highest, faulty in zip(reach, (faulty_queries, faulty_rules, faulty_rules), strict=True):
            highest[faulty] = np.nan
        check_thresholds(self.scope, reach, self.findings)
        return self.findings

    @cached_property
    def _repeats(self) -> Rows:
        """The queries whose conjunction an earlier query lists."""
        return np.flatnonzero(self.conjunctions.of_query != np.arange(self.conjunctions.none + 1))

    def _belief_of(self, queries: Index) -> Bounds:
        return self.believed[self.conjunctions.of_query[queries]]

    def _judge_rules(self) -> tuple[Mask, list[Floats]]:
        def judge(rows: slice) -> tuple[Mask, Floats, Floats]:
            rules = _Rules(self, rows)
            faulty = np.logical_or.reduce(list(rules.faults.values())) & ~self.amounts.is_faulty(
                self.amounts.rules, rows
            )
            return (
                faulty,
                _highest_support(self.amounts, self.amounts.rules, rows, rules.both),
                rules.best_confidence.high,
            )

        faulty, *reach = map(np.concatenate, zip(*parallel_map(judge, blocks(len(self.lift), BLOCK)), strict=True))
        return faulty, reach

    def _settle(self) -> Rows:
        """Let the rules and repeated queries testify about each conjunction. Returns the queries that they overrule."""
        rules, of_query = _Rules(self, slice(None)), self.conjunctions.of_query
        testimony = [
            ("conflicting-counts", of_query[self._repeats], self.stated[self._repeats]),
            ("confidence-mismatch", rules.antecedent_number, rules.as_a_side(rules.stated / rules.confidence)),
            ("conflicting-counts", self.conjunctions.of_rule, rules.both),
            (
                "lift-mismatch",
                rules.consequent_number,
                rules.as_a_side(rules.best_confidence * rules.total / rules.lift),
            ),
        ]
        subjects = np.concatenate([subject for _, subject, _ in testimony])
        witnesses = Bounds.joined(*(witness for _, _, witness in testimony)).where(subjects != self.conjunctions.none)
        self.believed, overruled = settle(self.believed, subjects, witnesses)
        codes = np.zeros(self.conjunctions.count, dtype=np.int8)
        for number, (_, subject, witness) in reversed(list(enumerate(testimony))):
            codes[subject[witness.is_known]] = number

        def describe(row: int) -> Finding:
            stated, believed = (self._text(bounds[row : row + 1], row) for bounds in (self.stated, self.believed))
            message = f"{self.name(row)} has {stated}, but all the other figures that bear on it agree on {believed}"
            return Finding(testimony[codes[row]][0], Place(QUERY, row), message)

        self.findings.add_rows(overruled, describe)
        return overruled

    def name(self, query: int) -> str:
        return quoted(self.scope.document.query_table["id"][int(query)])

    def _text(self, amount: Bounds, query: int) -> str:
        return self.amounts.text(amount, self.scope.query_referential[query])

    def _describe_conflict(self, row: int) -> Finding:
        at = slice(row, row + 1)
        first, believed = self.name(self.conjunctions.of_query[row]), self._text(self._belief_of(at), row)
        message = (
            f"{self.name(row)} has {self._text(self.stated[at], row)}, but {first} has the same atoms and {believed}"
        )
        return Finding("conflicting-counts", Place(QUERY, row), message)

    def _check_truth(self, faulty: Mask) -> None:
        """A query without atoms holds of every individual of a view."""
        scope, referentials = self.scope, self.scope.document.referentials
        rows = (scope.document.query_table["atoms"].list.len() == 0).arg_true().to_numpy()
        is_listed = np.array([*(each.view is not None for each in referentials), False]) & self.is_distinct
        rows = rows[is_listed[scope.query_referential[rows]] & ~faulty[rows]]
        rows = rows[self.stated[rows].apart_from(self.amounts.total[scope.query_referential[rows]])]
        faulty[rows] = True

        def describe(row: int) -> Finding:
            stated = self._text(self.stated[row : row + 1], row)
            message = f"{self.name(row)} has no atoms, so it holds of every individual, yet it has {stated}"
            return Finding("impossible-count", Place(QUERY, row), message)

        self.findings.add_rows(rows, describe)

    def _check_antimonotone(self, faulty: Mask) -> None:
        """Of each pair in the wrong order, blame the query that is in more such pairs."""
        counts = self.believed
        if faulty.any() or len(self._repeats):
            usable = np.ones(self.conjunctions.count, dtype=bool)
            usable[: len(faulty)] = ~faulty
            usable[self._repeats] = False
            counts = counts.where(usable)
        supersets, subsets = self.conjunctions.above_a_subset(counts)
        if not len(supersets):
            return
        pairs = np.bincount(np.concatenate([supersets, subsets]))
        culprits = np.where(pairs[subsets] > pairs[supersets], subsets, supersets)
        blamed, first, number = np.unique(culprits, return_index=True, return_counts=True)
        faulty[blamed] = True

        def describe(index: int) -> Finding:
            longer, shorter = (
                f"{self.name(row)} ({self._text(counts[row : row + 1], row)})"
                for row in (supersets[first[index]], subsets[first[index]])
            )
            more = f"; {counted(number[index] - 1, 'more such pair')} involve this query" if number[index] > 1 else ""
            message = f"{longer} is more frequent than {shorter}, which has one atom fewer{more}"
            return Finding("not-antimonotone", Place(QUERY, int(blamed[index])), message)

        self.findings.add_rows(np.arange(len(blamed)), describe)

    def _check_whole(self, table: Statements, faulty: Mask) -> None:
        """A support without a count must still stand for a whole number of individuals."""
        rows = np.flatnonzero(np.isnan(table.count) & ~faulty)
        rows = rows[~(self.is_estimated | self.amounts.in_shares)[table.referential[rows]]]
        rows = rows[self.amounts.of(table, rows).whole().is_empty]
        faulty[rows] = True

        def describe(row: int) -> Finding:
            size = self.amounts.total.text(table.referential[row])
            message = (
                f"no whole number of individuals out of {size} gives support {table.support[row]}; "
                "if it was rounded, state the referential's precision"
            )
            return Finding("impossible-count", Place(table.kind, row, "@support"), message)

        self.findings.add_rows(rows, describe)


def _highest_support(amounts: Amounts, table: Statements, rows: slice, amount: Bounds) -> Floats:
    referential = table.referential[rows]
    with np.errstate(divide="ignore", invalid="ignore"):
        implied = amount.high / amounts.total.low.take(referential)
    return np.where(np.isnan(implied), table.support[rows] + amounts.slack.take(referential), implied)


class _Rules:
    """Some rules' figures beside what is believed of their sides."""

    def __init__(self, ledger: _Ledger, rows: Index) -> None:
        scope, amounts, conjunctions = ledger.scope, ledger.amounts, ledger.conjunctions
        self.ledger, self.referential = ledger, scope.rule_referential[rows]
        slack, lift = amounts.slack[self.referential], ledger.lift[rows]
        self.total = amounts.total[self.referential]
        self.confidence = Bounds.around(ledger.confidence[rows], slack)
        self.lift = Bounds.around(lift, with_relative_noise(slack, lift))
        alone = ledger.is_estimated[self.referential]
        self.antecedent_number, self.consequent_number = (
            np.where(alone, conjunctions.none, conjunctions.of_query[side[rows]])
            for side in (scope.antecedent, scope.consequent)
        )
        self.antecedent = ledger.believed[self.antecedent_number]
        self.consequent = ledger.believed[self.consequent_number]
        self.union = ledger.believed[conjunctions.of_rule[rows]]
        self.both = self.stated = amounts.of(amounts.rules, rows)
        if not self.stated.is_known.all():
            self.both = self.stated.where(self.stated.is_known, self.confidence * self.antecedent)
        self.side_range = Bounds(np.fmax(self.both.low, 0.0), self.total.high)
        possible = self.both
        if not possible.is_known.all():
            within_sides = Bounds(np.zeros(len(lift)), np.fmin(self.antecedent.high, self.consequent.high))
            possible = possible.where(possible.is_known, within_sides & self.union)
        self.implied_confidence = possible / (self.antecedent & self.side_range)
        self.best_confidence = self.confidence & self.implied_confidence

    def as_a_side(self, implied: Bounds) -> Bounds:
        return (implied & self.side_range).where(implied.is_known)

    @cached_property
    def implied_lift(self) -> Bounds:
        return self.best_confidence * self.total / (self.consequent & self.side_range)

    @cached_property
    def faults(self) -> dict[str, Mask]:
        """By precedence: a rule is reported for the first that it has."""
        overlap = self.antecedent.low + self.consequent.low - self.total.high
        return {
            "antecedent": self.both.low > self.antecedent.high,
            "consequent": self.both.low > self.consequent.high,
            "overlap": (self.both.high < overlap) & self.ledger.is_distinct[self.referential],
            "confidence": self.confidence.apart_from(self.implied_confidence),
            "lift": self.lift.apart_from(self.implied_lift),
            "union": self.both.apart_from(self.union),
            "whole": ~self.stated.is_known
            & self.both.whole().is_empty
            & ~self.ledger.amounts.in_shares[self.referential],
        }

    def describe(self, row: int) -> Finding:
        """The finding of the only rule held, which is at `row`."""
        ledger, scope = self.ledger, self.ledger.scope

        def text(amount: Bounds) -> str:
            return ledger.amounts.text(amount, self.referential[0]) if amount.is_known[0] else "no count"

        rule = f"the rule has {text(self.both)}"
        antecedent = f"its antecedent {ledger.name(scope.antecedent[row])} has {text(self.antecedent)}"
        consequent = f"its consequent {ledger.name(scope.consequent[row])} has {text(self.consequent)}"
        code, path = "impossible-count", ""
        match next(fault for fault, found in self.faults.items() if found[0]):
            case "antecedent":
                message = f"{rule}, but {antecedent}"
            case "consequent":
                message = f"{rule}, but {consequent}"
            case "overlap":
                message = f"{rule}, but out of {self.total.text()} its sides share more: {antecedent} and {consequent}"
            case "confidence":
                code, path, truth = "confidence-mismatch", "@confidence", self.implied_confidence.text()
                message = f"confidence is {ledger.confidence[row]}, but {rule} and {antecedent}, which gives {truth}"
            case "lift":
                code, path = "lift-mismatch", "@lift"
                given = f"confidence is {self.best_confidence.text()} and {consequent} out of {self.total.text()}"
                message = f"lift is {ledger.lift[row]}, but {given}, which gives {self.implied_lift.text()}"
            case "whole":
                code, path = "confidence-mismatch", "@confidence"
                message = (
                    f"confidence is {ledger.confidence[row]}, but {antecedent}, of which no whole number gives that"
                )
            case _:
                number = ledger.conjunctions.of_rule[row]
                other = ledger.name(number) if number < ledger.conjunctions.none else "another rule"
                code, message = "conflicting-counts", f"{rule}, but {other} has the same atoms and {text(self.union)}"
        return Finding(code, Place(RULE, row, path), message)
