"""What a completeness claim implies without the data: results that must be listed, given the results that are.

Each check takes one step from what is listed, so its work is bounded by the size of the document. A gap that lies
further off shows once the nearer gaps are filled, or on the data.
"""

from typing import NamedTuple

import numpy as np

from xrm.base.lists import Codes, Floats, Lists, Mask, Rows, first_equal, rows_by_group
from xrm.base.messages import quoted
from xrm.checks.findings import Finding, Findings, Place
from xrm.checks.ledger import Ledger
from xrm.checks.missing_rules import ClaimedRoles, missing_rules
from xrm.model.claim_batches import ClaimBatch, batches_of
from xrm.model.completeness import Bounds, RuleBounds
from xrm.model.tags import COMPLETE


class _Due(NamedTuple):
    """Itemsets that a claim may ask for, each with a count that shows so, and with the row of its referential."""

    sets: Lists
    counts: Floats
    referentials: np.ndarray


def check_completeness(ledger: Ledger, findings: Findings) -> None:
    """Report each itemset and each rule that the listed counts put within a claim, and that is not listed."""
    scope = ledger.scope
    document = scope.document
    if not document.completeness:
        return
    queries = rows_by_group(scope.query_referential, scope.nowhere)
    rules = rows_by_group(scope.rule_referential, scope.nowhere)
    for batch in batches_of(document, document.completeness):
        audit = _ClaimAudit(ledger, batch, _rows_of(batch, queries), _rows_of(batch, rules))
        if batch.shape.rules is None:
            audit.report_itemsets(findings)
        else:
            audit.report_rules(batch.shape.rules, findings)


def _rows_of(batch: ClaimBatch, rows_by_referential: list[Rows]) -> Rows:
    parts = [rows_by_referential[referential] for referential in batch.referentials.tolist()]
    return parts[0] if len(parts) == 1 else np.sort(np.concatenate(parts))


class _ClaimAudit:
    """Claims of one shape, with the rows of their referentials' queries and rules."""

    def __init__(self, ledger: Ledger, batch: ClaimBatch, queries: Rows, rules: Rows) -> None:
        self._ledger = ledger
        self._conjunctions = ledger.conjunctions
        self._batch = batch
        self._claim = batch.shape
        self._queries = queries
        self._rules = rules
        # Mostly the claims are about all the queries, and then nothing is copied.
        self._has_all_queries = len(queries) == ledger.conjunctions.none
        own_rows = slice(len(queries)) if self._has_all_queries else queries
        self._referentials = ledger.scope.query_referential[own_rows]
        self._claim_rows = dict(zip(batch.referentials.tolist(), batch.positions, strict=True))
        # Without a size, no count surely meets a least support.
        self._least_counts = batch.least_counts(lambda claim: claim.itemset, without_size=np.inf)

        all_sets = ledger.conjunctions.sets
        self._items = all_sets.items(self._claim.symbol, batch.individuals)
        self._sets = self._own(all_sets.lists)
        self._numbers = self._conjunctions.of_query[own_rows]
        self._counts = ledger.counts.take(self._numbers)
        self._is_itemset = all_sets.is_comparable[own_rows] & self._items.make_up(self._sets)

    def _place(self, referential: int) -> Place:
        return Place(COMPLETE, self._claim_rows[referential])

    def _own(self, lists: Lists) -> Lists:
        """Give the lists of the referentials' queries."""
        return lists if self._has_all_queries else lists.gather(self._queries)

    def _within(self, bounds: Bounds, least_counts: Floats, *, may_be_empty: bool = False) -> Mask:
        """Tell for each of the referentials' queries whether the query is surely an itemset within the bounds."""
        fits = self._items.fit(bounds, self._sets, may_be_empty=may_be_empty)
        return self._is_itemset & fits & (self._counts >= least_counts[self._referentials])

    def _within_side(self, bounds: Bounds, *, may_be_empty: bool = False) -> Mask:
        least_counts = self._batch.least_counts(lambda _: bounds, without_size=np.inf)
        return self._within(bounds, least_counts, may_be_empty=may_be_empty)

    def _claimed(self) -> Mask:
        """Tell for each of the referentials' queries whether the query is surely within the bounds and the target."""
        claim = self._claim
        is_claimed = self._within(claim.itemset, self._least_counts)
        if claim.target == "frequent":
            return is_claimed
        is_marked = self._ledger.scope.document.query_table[claim.target].gather(self._queries).fill_null(False)
        if claim.target == "maximal":
            # A mark is about the minsup in force, and still holds at any higher threshold.
            of_marks = self._batch.by_referential(list(map(self._least_count_of_marks, self._claim_rows)))
            is_claimed &= (self._least_counts >= of_marks)[self._referentials]
        is_claimed &= is_marked.to_numpy()
        return is_claimed

    def _least_count_of_marks(self, referential: int) -> float:
        size = self._ledger.scope.document.referentials[referential].size
        minsup = self._ledger.scope.minsups[referential]
        return Bounds(minsup=minsup).least_count(size) if size and minsup else np.nan

    def _spread(self, is_chosen: Mask) -> Mask:
        """Turn a mask of the referential's queries into a mask of all conjunctions."""
        mask = np.zeros(self._conjunctions.count, np.bool_)
        mask[self._numbers[is_chosen]] = True
        return mask

    def _text(self, atoms: Codes) -> str:
        return ", ".join(sorted(str(self._items.names[atom]) for atom in atoms.tolist()))

    def report_itemsets(self, findings: Findings) -> None:
        """Report the claimed itemsets that are only a rule's side, a listed itemset's subset, or a rule's union."""
        only_sides = np.flatnonzero(~self._ledger.is_result.take(self._numbers))
        if len(only_sides):
            only_sides = only_sides[self._claimed()[only_sides]]
        sides = _Due(self._sets.gather(only_sides), self._counts[only_sides], self._referentials[only_sides])
        parts = {"has count": sides}
        if self._claim.target == "frequent":
            parts["has a superset with count"] = self._unlisted_subsets()
            parts["makes up a rule with count"] = self._unlisted_unions()
        sets = Lists.concat([part.sets for part in parts.values()])
        counts = np.concatenate([part.counts for part in parts.values()])
        referentials = np.concatenate([part.referentials for part in parts.values()])
        reasons = np.repeat(list(parts), [part.sets.height for part in parts.values()])
        keys = sets.first_equal() * len(self._least_counts) + referentials
        is_missing = self._items.fit(self._claim.itemset, sets) & (first_equal(keys) == np.arange(sets.height))

        def describe(row: int) -> Finding:
            itemset = quoted(self._text(sets.block(slice(row, row + 1)).cells))
            message = f"the itemset {itemset} is not listed as a result, though it {reasons[row]} {counts[row]:,.0f}"
            return Finding("missing-query", self._place(referentials[row]), message)

        findings.add_rows(np.flatnonzero(is_missing), describe)

    def _unlisted_subsets(self) -> _Due:
        """Give the unlisted sets that a frequent itemset leaves when one item goes, with that itemset's count."""
        subsets = self._own(self._conjunctions.subsets)
        cells = np.flatnonzero(subsets.cells == self._conjunctions.none)
        owners = subsets.owners_of(cells)
        is_frequent = self._is_itemset[owners] & (
            self._counts[owners] >= self._least_counts[self._referentials[owners]]
        )
        owners = owners[is_frequent]
        supersets = self._sets.gather(owners)
        gone = self._sets.cells[cells[is_frequent]]
        sets = supersets.keeping_cells(supersets.cells != gone[supersets.owners])
        return _Due(sets, self._counts[owners], self._referentials[owners])

    def _unlisted_unions(self) -> _Due:
        """Give the unlisted frequent itemsets that rules' sides make up, with their counts."""
        scope = self._ledger.scope
        has_unlisted_union = self._conjunctions.of_rule > self._conjunctions.none
        rules = self._rules[has_unlisted_union[self._rules]]
        left = self._conjunctions.sets.lists.gather(scope.antecedent[rules])
        right = self._conjunctions.sets.lists.gather(scope.consequent[rules])
        unions = Lists.sets_from_pairs(
            np.append(left.owners, right.owners), np.append(left.cells, right.cells), len(rules)
        )
        counts = self._ledger.counts[self._conjunctions.of_rule[rules]]
        referentials = scope.rule_referential[rules]
        frequent = np.flatnonzero(self._items.make_up(unions) & (counts >= self._least_counts[referentials]))
        return _Due(unions.gather(frequent), counts[frequent], referentials[frequent])

    def report_rules(self, bounds: RuleBounds, findings: Findings) -> None:
        """Report the claimed rules whose two sides and whose union are all among the queries."""
        sets = self._conjunctions.sets.lists
        counts = self._ledger.counts
        demands = ClaimedRoles(
            self._batch,
            is_itemset=self._spread(self._claimed()),
            is_antecedent=self._spread(self._within_side(bounds.antecedent, may_be_empty=True)),
            is_consequent=self._spread(self._within_side(bounds.consequent)),
        )
        missing = missing_rules(self._ledger, demands, self._rules)

        def side_text(query: int) -> str:
            return self._text(sets.block(slice(query, query + 1)).cells)

        def describe(row: int) -> Finding:
            antecedent = missing.antecedents[row]
            rule = quoted(f"{side_text(antecedent)} => {side_text(missing.consequents[row])}".lstrip())
            count = counts[missing.unions[row]]
            figures = f"count {count:,.0f} and confidence {count / counts[antecedent]:.7g}"
            message = f"the rule {rule} is not listed, though the listed counts give it {figures}"
            return Finding(
                "missing-rule", self._place(self._ledger.scope.query_referential[missing.unions[row]]), message
            )

        findings.add_rows(np.arange(len(missing.unions)), describe)
