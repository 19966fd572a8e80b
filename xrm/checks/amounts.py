"""Stated figures as ranges, in one unit for each referential.

The unit is individuals where the size is stated or follows from a count and its support. Otherwise it is whichever
the referential's figures mostly use: individuals out of an unknown total, or shares of a total of 1.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from xrm.base.lists import Floats, Ints, Mask, Rows, known_or
from xrm.base.messages import quoted
from xrm.base.threads import blocks, parallel_map
from xrm.checks.findings import Finding, Findings, Place
from xrm.checks.scope import Scope
from xrm.figures.intervals import Index, Intervals, floats, settle
from xrm.figures.precision import referential_slacks
from xrm.model.tags import QUERY, RULE

ROWS_AT_ONCE = 2**15  # so that a block's temporary arrays stay in the processor's cache


@dataclass(frozen=True)
class Statements:
    """The count and support columns of the queries or of the rules."""

    kind: str
    referential: Rows
    count: Floats
    support: Floats

    @classmethod
    def of(cls, kind: str, referential: Rows, table: pl.DataFrame) -> "Statements":
        """Take the columns from the query table or the rule table."""
        return cls(kind, referential, floats(table["count"]), floats(table["support"]))


class Amounts:
    """Checks each count and support against the size. `of` then gives what the sound figures say.

    Each attribute below has a cell for each referential, and a spare cell for nowhere.

    Attributes:
        slack: How far a stated ratio may be from the true ratio.
        total: The amount of all the individuals.
        in_shares: Whether the unit is shares, and not individuals.
    """

    def __init__(self, scope: Scope, findings: Findings) -> None:
        document = scope.document
        self._referentials = document.referentials
        self.queries = Statements.of(QUERY, scope.query_referential, document.query_table)
        self.rules = Statements.of(RULE, scope.rule_referential, document.rule_table)
        self._tables = (self.queries, self.rules)
        self.slack = np.append(referential_slacks(document), np.nan)
        self.total = Intervals.exactly(np.append(document.sizes, np.nan))

        self._faulty = self._find_faulty()
        if np.isnan(document.sizes).any() or any(is_faulty.any() for is_faulty in self._faulty.values()):
            self._settle_sizes(findings)
            self._faulty = self._find_faulty()
        for table in self._tables:
            findings.add_rows(np.flatnonzero(self._faulty[table.kind]), partial(self._describe, table))

        self.in_shares = self._choose_units()
        if self.in_shares.any():
            self.total = self.total.where(~self.in_shares, Intervals.exactly(np.ones_like(self.slack)))

    def of(self, table: Statements, rows: Index) -> Intervals:
        """Give the amount that each of these rows states. A faulty row states none."""
        referential = table.referential[rows]
        amounts = Intervals.exactly(table.count[rows])
        goes_by_support = ~amounts.is_known | self.in_shares[referential]
        if goes_by_support.any():
            amounts = (self._support(table, rows) * self.total[referential]).where(goes_by_support, amounts)
        is_unusable = self.is_faulty(table, rows) | (referential == len(self._referentials))
        return amounts.where(~is_unusable) if is_unusable.any() else amounts

    def is_faulty(self, table: Statements, rows: Index) -> Mask:
        """Tell which of these rows have a count or a support that contradicts the size."""
        return self._faulty[table.kind][rows]

    def highest_support(self, table: Statements, rows: slice, amounts: Intervals) -> Floats:
        """Give the highest support that each of these rows can have: by its amount, or else as the row states."""
        referential = table.referential[rows]
        with np.errstate(divide="ignore", invalid="ignore"):
            implied = amounts.high / self.total.low.take(referential)
        return known_or(implied, table.support[rows] + self.slack.take(referential))

    def text(self, amount: Intervals, referential: int) -> str:
        """Spell one amount for a message."""
        unit = "support" if self.in_shares[referential] else "count"
        return f"{unit} {amount.text()}"

    def _support(self, table: Statements, rows: Index) -> Intervals:
        return Intervals.around(table.support[rows], self.slack[table.referential[rows]])

    def _implied_size(self, table: Statements, rows: Index) -> Intervals:
        return (Intervals.exactly(table.count[rows]) / self._support(table, rows)).whole()

    def _find_faulty(self) -> dict[str, Mask]:
        def search(table: Statements, rows: slice) -> Mask:
            size = self.total[table.referential[rows]]
            implied = self._implied_size(table, rows)
            return (table.count[rows] > size.high) | implied.apart_from(size) | implied.is_empty

        faulty = {}
        for table in self._tables:
            found = parallel_map(partial(search, table), blocks(len(table.count), ROWS_AT_ONCE))
            faulty[table.kind] = np.concatenate(list(found))
        return faulty

    def _settle_sizes(self, findings: Findings) -> None:
        """Take each size from the counts and supports where none is stated, or where they all agree on another."""
        referentials = np.concatenate([table.referential for table in self._tables])
        witnesses = Intervals.joined(*(self._implied_size(table, slice(None)) for table in self._tables))
        self.total, overruled = settle(self.total, referentials, witnesses)
        for row in overruled.tolist():
            referential = self._referentials[row]
            message = (
                f"{quoted(referential.id)} has size {referential.size:,}, "
                f"but its counts and supports all agree on {self.total.text(row)}"
            )
            findings.add(Finding("support-mismatch", Place("Referential", row, "@size"), message))

    def _choose_units(self) -> Mask:
        """Choose shares for a referential whose size is unknown, and that has more supports than counts."""
        in_shares = ~self.total.is_known
        in_shares[-1] = False
        if in_shares.any():
            in_shares &= self._uses_of("support") > self._uses_of("count")
        return in_shares

    def _uses_of(self, figure: str) -> Ints:
        """Count for each referential the rows that state this figure."""
        stating = [table.referential[~np.isnan(getattr(table, figure))] for table in self._tables]
        return np.bincount(np.concatenate(stating), minlength=len(self.slack))

    def _describe(self, table: Statements, row: int) -> Finding:
        only_row = slice(row, row + 1)
        count = table.count[row]
        size = self.total[table.referential[only_row]]
        if count > size.high[0]:
            message = f"count {count:,.0f} is above the referential's size, {size.text()}"
            return Finding("impossible-count", Place(table.kind, row, "@count"), message)
        if size.low[0] > 0:
            true_support = Intervals.exactly(table.count[only_row]) / size
            truth = f"a count of {count:,.0f} out of {size.text()} is {true_support.text()}"
        else:
            truth = f"a count of {count:,.0f} is not that share of any size"
        message = f"support is {table.support[row]}, but {truth}"
        return Finding("support-mismatch", Place(table.kind, row, "@support"), message)
