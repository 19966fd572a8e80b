"""What the checks of figures share: what is believed of each conjunction's count, and who has been found faulty.

Every figure is a claim about how many individuals satisfy some conjunction. A query or a rule gets at most one finding,
and a figure that is found faulty is not used against any other.
"""

from functools import cached_property

import numpy as np

from xrm.base.lists import Floats, Mask
from xrm.base.messages import quoted
from xrm.checks.amounts import Amounts
from xrm.checks.conjunctions import Conjunctions
from xrm.checks.scope import Scope
from xrm.figures.intervals import Intervals, floats


class Ledger:
    """The state of one audit. Checks read the beliefs, and mark the rows that they report.

    Attributes:
        stated: For each query, the amount that its own figures state.
        believed: For each conjunction, the amount that the document as a whole gives.
        faulty_queries: For each query, whether a check has reported the query.
        faulty_rules: The same for each rule.
        contradictory_rules: For each rule, whether its figures contradict the beliefs.
        highest_rule_support: For each rule, the highest support that its figures allow.
        highest_confidence: For each rule, the highest confidence that its figures allow.
    """

    def __init__(self, scope: Scope, amounts: Amounts, conjunctions: Conjunctions) -> None:
        self.scope = scope
        self.amounts = amounts
        self.conjunctions = conjunctions
        rules = scope.document.rule_table
        self.confidence = floats(rules["confidence"])
        self.lift = floats(rules["lift"])

        self.stated = amounts.of(amounts.queries, slice(None))
        self.believed = self.stated.padded(conjunctions.count - conjunctions.none)

        self.faulty_queries = amounts.is_faulty(amounts.queries, slice(None)).copy()
        self.faulty_rules = amounts.is_faulty(amounts.rules, slice(None)).copy()
        self.contradictory_rules = np.zeros(rules.height, np.bool_)
        self.highest_rule_support = np.empty(rules.height)
        self.highest_confidence = np.empty(rules.height)

    @cached_property
    def counts(self) -> Floats:
        """For each conjunction, the one count that the figures allow, or NaN. For use once beliefs are settled."""
        counts = self.believed.only_whole()
        in_shares = self.amounts.in_shares
        if in_shares.any():
            counts[np.flatnonzero(in_shares[self.scope.query_referential])] = np.nan
            counts[self.conjunctions.of_rule[in_shares[self.scope.rule_referential]]] = np.nan
        return counts

    @cached_property
    def is_result(self) -> Mask:
        """For each conjunction, whether any query lists the conjunction as a result, and not only as a side."""
        is_result = np.zeros(self.conjunctions.count, np.bool_)
        is_listed = self.scope.document.is_listed
        is_result[: len(is_listed)] = is_listed
        repeats = self.conjunctions.repeats
        is_result[self.conjunctions.of_query[repeats[is_listed[repeats]]]] = True
        is_result[repeats] = False  # a repeat's own number stands for no conjunction
        return is_result

    def name(self, query: int) -> str:
        """Give a query's id, for a message."""
        return quoted(self.scope.document.query_table["id"][int(query)])

    def text(self, amounts: Intervals, query: int, *, at: int | None = None) -> str:
        """Spell a query's amount for a message. The amount is in the query's own row, or else in the row `at`."""
        row = query if at is None else at
        return self.amounts.text(amounts[row : row + 1], self.scope.query_referential[query])
