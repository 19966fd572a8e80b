"""The rules that a completeness claim demands, given the listed counts, and that the document does not list.

Only the rules that are one step from the listed results are tried. A step moves one item to the consequent: from a
claimed itemset, or from the antecedent of a listed rule.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from xrm.base.lists import Ints, Mask, Rows
from xrm.base.threads import blocks, parallel_map
from xrm.checks.amounts import ROWS_AT_ONCE
from xrm.checks.atom_sets import QUERIES_AT_ONCE
from xrm.checks.ledger import Ledger
from xrm.model.claim_batches import ClaimBatch
from xrm.model.tables import ratios


class ClaimedRoles(NamedTuple):
    """Which rules some claims demand. Each mask tells for every conjunction whether its claim allows that role."""

    claims: ClaimBatch
    is_itemset: Mask
    is_antecedent: Mask
    is_consequent: Mask


class ConjunctionRules(NamedTuple):
    """Rules, each as the numbers of three conjunctions."""

    unions: Rows
    antecedents: Rows
    consequents: Rows

    def gather(self, rows: Rows) -> "ConjunctionRules":
        """Take the rules with these numbers."""
        return ConjunctionRules(self.unions[rows], self.antecedents[rows], self.consequents[rows])


def missing_rules(ledger: Ledger, demands: ClaimedRoles, rules: Rows) -> ConjunctionRules:
    """Give each demanded rule once that is not among these rows of the rule table."""
    conjunctions = ledger.conjunctions
    step = partial(_step, ledger, demands, _movable_atoms(ledger, demands))

    def keys_of(splits: ConjunctionRules) -> Ints:
        return splits.antecedents * conjunctions.count + splits.consequents

    # Mostly no rule is missing, and keys are enough to show that. So the rules are kept only on a second pass.
    steps = parallel_map(step, _origins(ledger, demands, rules))
    demanded = np.concatenate([keys_of(splits) for splits in steps])
    listed = np.empty(len(rules), np.int64)
    for block in blocks(len(rules), ROWS_AT_ONCE):
        listed[block] = keys_of(_listed(ledger, rules[block]))
    absent = _absent(demanded, listed)
    if not len(absent):
        return _listed(ledger, rules[:0])

    steps = parallel_map(step, _origins(ledger, demands, rules))
    splits = ConjunctionRules(*map(np.concatenate, zip(*steps, strict=True)))
    keys = keys_of(splits)
    positions = np.flatnonzero(np.isin(keys, absent))
    _, firsts = np.unique(keys[positions], return_index=True)
    return splits.gather(positions[np.sort(firsts)])


def _listed(ledger: Ledger, rules: Rows) -> ConjunctionRules:
    """Give these rows of the rule table as splits."""
    conjunctions = ledger.conjunctions
    antecedents = conjunctions.of_query[ledger.scope.antecedent[rules]]
    consequents = conjunctions.of_query[ledger.scope.consequent[rules]]
    return ConjunctionRules(conjunctions.of_rule[rules], antecedents, consequents)


def _origins(ledger: Ledger, demands: ClaimedRoles, rules: Rows) -> Iterator[ConjunctionRules]:
    """Give the splits from which a step can be taken, a block at a time."""
    conjunctions = ledger.conjunctions
    itemsets = np.flatnonzero(demands.is_itemset)
    for block in blocks(len(itemsets), QUERIES_AT_ONCE):
        # Before the step, an itemset is a rule with all its items in the antecedent.
        unions = itemsets[block]
        yield ConjunctionRules(unions, unions, np.full(len(unions), conjunctions.none))

    bounds = demands.claims.shape.rules
    if bounds is None or bounds.consequent.max_length == 1:
        return
    lengths = conjunctions.sets.lists.lengths
    for block in blocks(len(rules), QUERIES_AT_ONCE):
        listed = _listed(ledger, rules[block])
        claimed = listed.gather(np.flatnonzero(demands.is_itemset[listed.unions]))
        are_disjoint = lengths[claimed.antecedents] + lengths[claimed.consequents] == lengths[claimed.unions]
        yield claimed.gather(np.flatnonzero(are_disjoint))


def _movable_atoms(ledger: Ledger, demands: ClaimedRoles) -> Mask:
    """Tell for each atom whether any consequent that the claims allow has the atom."""
    sets = ledger.conjunctions.sets
    consequents = np.flatnonzero(demands.is_consequent[: sets.lists.height])
    is_movable = np.zeros(len(sets.atoms), np.bool_)
    for block in blocks(len(consequents), QUERIES_AT_ONCE):
        is_movable[sets.lists.gather(consequents[block]).cells] = True
    return is_movable


def _step(ledger: Ledger, demands: ClaimedRoles, is_movable: Mask, origins: ConjunctionRules) -> ConjunctionRules:
    """Move each item of each antecedent to the consequent in turn, and give the results that the claim demands."""
    conjunctions = ledger.conjunctions
    counts = ledger.counts
    # A query's atoms lie in the same positions as its subsets.
    starts, positions = conjunctions.subsets.gathered_positions(origins.antecedents[::-1])
    positions = positions[::-1]  # The highest item moves first, as in xrm's miners, whose rules then need no sorting.
    owners = np.repeat(np.arange(len(origins.unions)), np.diff(starts)[::-1])
    if not is_movable.all():
        worth_trying = np.flatnonzero(is_movable.take(conjunctions.sets.lists.cells[positions]))
        positions = positions[worth_trying]
        owners = owners[worth_trying]
    antecedents = conjunctions.subsets.cells[positions].astype(np.intp)
    with np.errstate(divide="ignore", invalid="ignore"):
        confidences = counts[origins.unions][owners] / counts[antecedents]
    claims = demands.claims
    referentials = ledger.scope.query_referential[origins.unions]
    confident = np.flatnonzero(confidences >= claims.minconfs[referentials][owners])

    owners = owners[confident]
    moved = conjunctions.sets.lists.cells[positions[confident]]
    consequents = conjunctions.with_atoms(origins.consequents[owners], moved, referentials[owners])
    splits = ConjunctionRules(origins.unions[owners], antecedents[confident], consequents)

    is_demanded = demands.is_antecedent[splits.antecedents] & demands.is_consequent[splits.consequents]
    if (claims.minlifts > 0).any():
        minlifts = claims.minlifts[referentials][owners]
        sizes = claims.document.sizes[referentials][owners]
        side_counts = (counts[splits.antecedents], counts[splits.consequents])
        lifts = ratios(counts[splits.unions], *side_counts, sizes)["lift"]
        is_demanded &= (lifts >= minlifts) | (minlifts == 0)
    return splits if is_demanded.all() else splits.gather(np.flatnonzero(is_demanded))


def _absent(wanted: Ints, present: Ints) -> Ints:
    """Give the wanted keys that are not among the present keys. Both arrays may be reordered."""
    if np.array_equal(wanted, present):  # as in a miner's own result
        return wanted[:0]
    # Searching for sorted keys is several times as fast as searching in any order.
    wanted.sort()
    present.sort()
    present = np.append(present, np.iinfo(np.int64).max)
    absent: Ints = wanted[present[np.searchsorted(present, wanted)] != wanted]
    return absent
