"""Stated figures as ranges, in one unit for each referential.

The unit is individuals where the size is stated or follows from a count and its support. Otherwise it is whichever
the referential's figures mostly use: individuals out of an unknown total, or shares of a total of 1.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from xrm.base.lists import Floats, Mask
from xrm.base.messages import quoted
from xrm.base.threads import blocks, parallel_map
from xrm.checks.findings import Finding, Findings, Place
from xrm.checks.scope import Rows, Scope
from xrm.figures.intervals import Bounds, Index, floats, settle
from xrm.figures.precision import referential_slacks
from xrm.model.tags import QUERY, RULE

BLOCK = 2**15


@dataclass(frozen=True)
class Statements:
    """The count and support columns of the queries or of the rules."""

    kind: str
    referential: Rows
    count: Floats
    support: Floats


class Amounts:
    """Checks each count and support against the size; `of` then gives what the sound ones say."""

    def __init__(self, scope: Scope, findings: Findings) -> None:
        document = scope.document
        self._referentials = document.referentials
        self.queries, self.rules = (
            Statements(kind, referential, floats(table["count"]), floats(table["support"]))
            for kind, referential, table in [
                (QUERY, scope.query_referential, document.query_table),
                (RULE, scope.rule_referential, document.rule_table),
            ]
        )
        self.slack = np.append(referential_slacks(document), np.nan)
        sizes = np.array([*(each.size for each in self._referentials), None], dtype=np.float64)
        self.total = Bounds(sizes, sizes)
        self._faulty = self._find_faulty()
        if np.isnan(sizes[:-1]).any() or any(mask.any() for mask in self._faulty.values()):
            self._settle_sizes(findings)
            self._faulty = self._find_faulty()
        for table in self.queries, self.rules:
            findings.add_rows(np.flatnonzero(self._faulty[table.kind]), partial(self._describe, table))
        self.in_shares = ~self.total.is_known
        if self.in_shares[:-1].any():
            self.in_shares &= self._uses("support") > self._uses("count")
        self.in_shares[-1] = False
        if self.in_shares.any():
            self.total = self.total.where(~self.in_shares, Bounds(np.ones_like(sizes), np.ones_like(sizes)))

    def _uses(self, figure: str) -> Floats:
        stated = [table.referential[~np.isnan(getattr(table, figure))] for table in (self.queries, self.rules)]
        return np.bincount(np.concatenate(stated), minlength=len(self.slack)).astype(np.float64)

    def _implied_size(self, table: Statements, rows: Index) -> Bounds:
        count = table.count[rows]
        return (Bounds(count, count) / self.support(table, rows)).whole()

    def _find_faulty(self) -> dict[str, Mask]:
        def search(table: Statements) -> Mask:
            def in_block(rows: slice) -> Mask:
                size, implied = self.total[table.referential[rows]], self._implied_size(table, rows)
                return (table.count[rows] > size.high) | implied.apart_from(size) | implied.is_empty

            return np.concatenate(list(parallel_map(in_block, blocks(len(table.count), BLOCK))))

        return {table.kind: search(table) for table in (self.queries, self.rules)}

    def _settle_sizes(self, findings: Findings) -> None:
        tables = self.queries, self.rules
        witnesses = Bounds.joined(*(self._implied_size(table, slice(None)) for table in tables))
        self.total, overruled = settle(self.total, np.concatenate([table.referential for table in tables]), witnesses)
        for row in overruled.tolist():
            referential = self._referentials[row]
            message = (
                f"{quoted(referential.id)} has size {referential.size:,}, "
                f"but its counts and supports all agree on {self.total.text(row)}"
            )
            findings.add(Finding("support-mismatch", Place("Referential", row, "@size"), message))

    def _describe(self, table: Statements, row: int) -> Finding:
        at = np.array([row])
        count, support, size = table.count[at], table.support[row], self.total[table.referential[at]]
        if count[0] > size.high[0]:
            message = f"count {count[0]:,.0f} is above the referential's size, {size.text()}"
            return Finding("impossible-count", Place(table.kind, row, "@count"), message)
        if size.low[0] > 0:
            truth = f"a count of {count[0]:,.0f} out of {size.text()} is {(Bounds(count, count) / size).text()}"
        else:
            truth = f"a count of {count[0]:,.0f} is not that share of any size"
        return Finding("support-mismatch", Place(table.kind, row, "@support"), f"support is {support}, but {truth}")

    def support(self, table: Statements, rows: Index) -> Bounds:
        return Bounds.around(table.support[rows], self.slack[table.referential[rows]])

    def is_faulty(self, table: Statements, rows: Index) -> Mask:
        return self._faulty[table.kind][rows]

    def of(self, table: Statements, rows: Index) -> Bounds:
        referential, count = table.referential[rows], table.count[rows]
        unusable = self.is_faulty(table, rows) | (referential == len(self._referentials))
        by_support = np.isnan(count) | self.in_shares[referential]
        amounts = Bounds(count, count)
        if by_support.any():
            amounts = (self.support(table, rows) * self.total[referential]).where(by_support, amounts)
        return amounts.where(~unusable) if unusable.any() else amounts

    def text(self, amount: Bounds, referential: int) -> str:
        """One amount, for a message."""
        return f"{'support' if self.in_shares[referential] else 'count'} {amount.text()}"
