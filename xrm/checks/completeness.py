"""What a completeness claim implies without the data: results that must be listed, given the results that are.

Each check takes one step from what is listed, so its work is bounded by the size of the document. A gap that lies
further off shows once the nearer gaps are filled, or on the data.
"""

import numpy as np

from xrm.base.lists import Codes, Floats, Lists, Mask, Rows, rows_by_group
from xrm.base.messages import quoted
from xrm.checks.findings import Finding, Findings, Place
from xrm.checks.ledger import Ledger
from xrm.checks.missing_rules import ClaimedRoles, missing_rules
from xrm.model.bounding import referential_of
from xrm.model.completeness import Bounds, Completeness, RuleBounds
from xrm.model.tags import COMPLETE


def check_completeness(ledger: Ledger, findings: Findings) -> None:
    """Report each itemset and each rule that the listed counts put within a claim, and that is not listed."""
    scope = ledger.scope
    document = scope.document
    if not document.completeness:
        return
    queries = rows_by_group(scope.query_referential, scope.nowhere)
    rules = rows_by_group(scope.rule_referential, scope.nowhere)
    for number, claim in enumerate(document.completeness):
        row, _ = referential_of(document, claim)
        audit = _ClaimAudit(ledger, claim, Place(COMPLETE, number), queries[row], rules[row])
        if claim.rules is None:
            audit.report_itemsets(findings)
        else:
            audit.report_rules(claim.rules, findings)


class _ClaimAudit:
    """One claim, with the rows of its referential's queries and rules."""

    def __init__(self, ledger: Ledger, claim: Completeness, place: Place, queries: Rows, rules: Rows) -> None:
        self._ledger = ledger
        self._conjunctions = ledger.conjunctions
        self._claim = claim
        self._place = place
        self._queries = queries
        self._rules = rules
        self._row, referential = referential_of(ledger.scope.document, claim)
        self._size = referential.size

        all_sets = ledger.conjunctions.sets
        self._items = all_sets.items(claim.symbol, ledger.scope.document.individuals(referential))
        self._sets = self._own(all_sets.lists)
        self._numbers = self._conjunctions.of_query[queries]
        self._counts = ledger.counts[self._numbers]
        self._is_itemset = all_sets.is_comparable[queries] & self._items.make_up(self._sets)

    def _own(self, lists: Lists) -> Lists:
        """Give the lists of the referential's queries. Mostly those are all the queries, and then nothing is copied."""
        return lists if len(self._queries) == lists.height else lists.gather(self._queries)

    def _reach(self, bounds: Bounds, counts: Floats) -> Mask:
        """Tell which counts surely meet the bounds. Without a size, no count surely meets a least support."""
        if bounds.minsup and self._size is None:
            return np.zeros(len(counts), np.bool_)
        return counts >= bounds.least_count(self._size or 0)

    def _within(self, bounds: Bounds, *, may_be_empty: bool = False) -> Mask:
        """Tell for each of the referential's queries whether the query is surely an itemset within the bounds."""
        fits = self._items.fit(bounds, self._sets, may_be_empty=may_be_empty)
        return self._is_itemset & fits & self._reach(bounds, self._counts)

    def _claimed(self) -> Mask:
        """Tell for each of the referential's queries whether the query is surely within the bounds and the target."""
        claim = self._claim
        is_claimed = self._within(claim.itemset)
        if claim.target == "frequent":
            return is_claimed
        is_marked = self._ledger.scope.document.query_table[claim.target].gather(self._queries).fill_null(False)
        if claim.target == "maximal":
            # A mark is about the minsup in force, and still holds at any higher threshold.
            size = self._size or 0
            minsup = self._ledger.scope.minsups[self._row]
            is_claimed &= bool(size and minsup)
            is_claimed &= claim.itemset.least_count(size) >= Bounds(minsup=minsup).least_count(size)
        is_claimed &= is_marked.to_numpy()
        return is_claimed

    def _spread(self, is_chosen: Mask) -> Mask:
        """Turn a mask of the referential's queries into a mask of all conjunctions."""
        mask = np.zeros(self._conjunctions.count, np.bool_)
        mask[self._numbers[is_chosen]] = True
        return mask

    def _text(self, atoms: Codes) -> str:
        return ", ".join(sorted(str(self._items.names[atom]) for atom in atoms.tolist()))

    def report_itemsets(self, findings: Findings) -> None:
        """Report the claimed itemsets that are only a rule's side, a listed itemset's subset, or a rule's union."""
        only_sides = np.flatnonzero(~self._ledger.is_result[self._numbers])
        if len(only_sides):
            only_sides = only_sides[self._claimed()[only_sides]]
        parts = [(self._sets.gather(only_sides), self._counts[only_sides], "has count")]
        if self._claim.target == "frequent":
            parts.append((*self._unlisted_subsets(), "has a superset with count"))
            parts.append((*self._unlisted_unions(), "makes up a rule with count"))
        sets = Lists.concat([sets for sets, _, _ in parts])
        counts = np.concatenate([counts for _, counts, _ in parts])
        reasons = np.repeat([reason for _, _, reason in parts], [sets.height for sets, _, _ in parts])
        is_missing = self._items.fit(self._claim.itemset, sets) & (sets.first_equal() == np.arange(sets.height))

        def describe(row: int) -> Finding:
            itemset = quoted(self._text(sets.block(slice(row, row + 1)).cells))
            message = f"the itemset {itemset} is not listed as a result, though it {reasons[row]} {counts[row]:,.0f}"
            return Finding("missing-query", self._place, message)

        findings.add_rows(np.flatnonzero(is_missing), describe)

    def _unlisted_subsets(self) -> tuple[Lists, Floats]:
        """Give the unlisted sets that a frequent itemset leaves when one item goes, with that itemset's count."""
        subsets = self._own(self._conjunctions.subsets)
        cells = np.flatnonzero(subsets.cells == self._conjunctions.none)
        owners = subsets.owners_of(cells)
        is_frequent = self._is_itemset[owners] & self._reach(self._claim.itemset, self._counts[owners])
        owners = owners[is_frequent]
        supersets = self._sets.gather(owners)
        gone = self._sets.cells[cells[is_frequent]]
        return supersets.keeping_cells(supersets.cells != gone[supersets.owners]), self._counts[owners]

    def _unlisted_unions(self) -> tuple[Lists, Floats]:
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
        frequent = np.flatnonzero(self._items.make_up(unions) & self._reach(self._claim.itemset, counts))
        return unions.gather(frequent), counts[frequent]

    def report_rules(self, bounds: RuleBounds, findings: Findings) -> None:
        """Report the claimed rules whose two sides and whose union are all among the queries."""
        sets = self._conjunctions.sets.lists
        counts = self._ledger.counts
        demands = ClaimedRoles(
            bounds,
            referential=self._row,
            size=self._size,
            is_itemset=self._spread(self._claimed()),
            is_antecedent=self._spread(self._within(bounds.antecedent, may_be_empty=True)),
            is_consequent=self._spread(self._within(bounds.consequent)),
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
            return Finding("missing-rule", self._place, message)

        findings.add_rows(np.arange(len(missing.unions)), describe)
