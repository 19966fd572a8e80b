"""The results that pass a document's thresholds on the new data, and that the document does not list.

The document does not say what such a result's counts were. Its claim of completeness does bound them, and the test
takes the counts within those bounds that are hardest to tell from the new counts.
"""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.base.lists import Floats, Lists, Mask
from xrm.evaluation.completeness.gaps import Missing
from xrm.evaluation.completeness.listed import Listed
from xrm.evaluation.completeness.tables import ABSENT
from xrm.evaluation.drift.chances import FIGURES, Selection, Tallies, surest_change
from xrm.evaluation.drift.listed import ListedResults
from xrm.model.completeness import Bounds, Completeness

# On small data a low support admits every subset of every basket, and so few baskets prove nothing.
_LEAST_NEW_COUNT = 5


class Newcomers(NamedTuple):
    """The outcome of one claim's search."""

    changes: pl.DataFrame
    """The new results that are significant: `text`, `figure`, `before`, `after`, `p_value` and `is_bound`."""
    stopped_because: str


def can_find_newcomers(results: ListedResults, claim: Completeness) -> bool:
    """Tell whether a result that the claim left out can only have been too rare, or not confident enough."""
    document = results.document
    if document.referentials[document.referential_rows[claim.referential]].size is None:
        return False
    if claim.rules is None or _lists_the_itemsets(results, claim):
        return True
    sides = (claim.rules.antecedent, claim.rules.consequent)
    return not claim.rules.minlift and all(side.min_count == 1 and not side.minsup for side in sides)


def _lists_the_itemsets(results: ListedResults, claim: Completeness) -> bool:
    return replace(claim, rules=None) in results.claim_rows


class NewcomerSearch:
    """Finds and tests the new results of one claim."""

    def __init__(self, results: ListedResults, claim: Completeness) -> None:
        self._results = results
        self._claim = claim
        row = results.document.referential_rows[claim.referential]
        self._old_size = results.document.referentials[row].size or 0
        self._new_size = int(results.evidence.true_counts.sizes[row])
        self._row = row
        self._stated_counts = results.stated_query_counts

    @cached_property
    def _listed(self) -> Listed:
        return self._results.evidence.auditor.listed(self._row, self._claim.symbol)

    def run(self, level: float) -> Newcomers:
        """Give the new results whose corrected p-value is at most the level."""
        claim = self.on_the_new_data()
        missing, stopped_because = self._results.evidence.auditor.gap_of(claim)
        if not missing.sets.height:
            return Newcomers(pl.DataFrame(), stopped_because)
        new = self._new_tallies(missing)
        rare, unconfident, is_bound = self._accounts_of_the_old_data(missing.sets)
        # An old count that is only bounded may have been 0, which gives the smallest share of the risk.
        rarest = rare._replace(both=np.where(is_bound, 0.0, rare.both))
        choice = self._choice(claim, missing, self._results.candidates.sharing_with(missing.sets.lengths, rarest, new))

        # The result is new only if the new data refutes both accounts.
        figure, p_value = surest_change(new, rare, choice)
        p_value = np.fmax(p_value, surest_change(new, unconfident, choice).p_value)
        before = np.choose(figure, [np.fmax(rare.share(name), unconfident.share(name)) for name in FIGURES])
        after = np.choose(figure, [new.share(name) for name in FIGURES])
        rows = np.flatnonzero((p_value <= level) & (after > before))
        changes = {
            "text": self._texts(missing.sets.gather(rows)),
            "figure": pl.Series(FIGURES).gather(figure[rows]),
            "before": before[rows],
            "after": after[rows],
            "p_value": p_value[rows],
            "is_bound": is_bound[rows],
        }
        return Newcomers(pl.DataFrame(changes), stopped_because)

    def on_the_new_data(self) -> Completeness:
        """Give the claim with each least count turned into a support, since the new data has another size."""

        def as_support(bounds: Bounds, min_count: int = 1) -> Bounds:
            by_count = bounds.min_count / max(self._old_size, 1) if bounds.min_count > 1 else 0.0
            return replace(bounds, min_count=min_count, minsup=max(bounds.minsup, by_count))

        rules = self._claim.rules
        if rules is not None:
            rules = replace(rules, antecedent=as_support(rules.antecedent), consequent=as_support(rules.consequent))
        return replace(self._claim, itemset=as_support(self._claim.itemset, _LEAST_NEW_COUNT), rules=rules)

    def _new_tallies(self, missing: Missing) -> Tallies:
        counts = missing.counts.astype(np.float64)
        antecedents = np.full(len(counts), np.nan) if self._claim.rules is None else counts[:, 1]
        return Tallies(counts[:, 0], antecedents, np.full(len(counts), float(self._new_size)))

    def _choice(self, claim: Completeness, missing: Missing, candidates: Floats) -> Selection:
        found = missing.sets.height
        least_count = np.full(found, float(claim.itemset.least_count(self._new_size)))
        least_confidence = np.zeros(found)
        if claim.rules is not None:
            consequent_supports = missing.counts[:, 2] / max(self._new_size, 1)
            least_confidence = np.maximum(claim.rules.minconf, claim.rules.minlift * consequent_supports)
        return Selection(candidates, found + len(self._results.rows), least_count, least_confidence)

    def _accounts_of_the_old_data(self, sets: Lists) -> tuple[Tallies, Tallies, Mask]:
        """Give the highest old counts if each result was too rare, and if it was not confident enough.

        Where the document lists a result's itemset, both accounts have its count. The mask tells where it does not.
        """
        antecedents, _ = self._sides(sets)
        size = np.full(sets.height, float(self._old_size))
        both = self._stated_count_of(Lists(sets.starts, sets.cells % self._consequent_offset).as_sets())
        antecedent = np.full(sets.height, np.nan)
        if self._claim.rules is not None:
            antecedent = np.where(antecedents.lengths == 0, size, self._stated_count_of(antecedents))
        is_bound = np.isnan(both)
        least_count = self._claim.itemset.least_count(self._old_size)
        rare = Tallies(np.where(is_bound, np.fmin(least_count - 1, antecedent), both), antecedent, size)

        minconf = self._claim.rules.minconf if self._claim.rules else 0.0
        if not minconf or _lists_the_itemsets(self._results, self._claim):
            return rare, rare, is_bound
        # A frequent rule that is not confident has an antecedent at least this common. Fewer trials prove less.
        is_guessed = is_bound & np.isnan(antecedent)
        antecedent = np.where(is_guessed, np.floor(least_count / minconf) + 1, antecedent)
        just_unconfident = np.maximum(np.ceil(minconf * antecedent) - 1, rare.both)
        size = np.where(is_guessed, np.nan, size)  # a guessed antecedent says nothing of the support
        unconfident = Tallies(np.where(is_bound, just_unconfident, both), antecedent, size)
        return rare, unconfident, is_bound

    @property
    def _consequent_offset(self) -> np.uint32:
        return np.uint32(self._listed.baskets.unknown_item + 1)

    def _sides(self, sets: Lists) -> tuple[Lists, Lists]:
        """Give the rules' antecedents and consequents. An itemset is all antecedent."""
        is_in_antecedent = sets.cells < self._consequent_offset
        starts, offset_cells = sets.keeping_cells(~is_in_antecedent)
        return sets.keeping_cells(is_in_antecedent), Lists(starts, offset_cells - self._consequent_offset)

    def _stated_count_of(self, itemsets: Lists) -> Floats:
        """Give the count that the document states for each itemset, or NaN."""
        positions = self._listed.known_counts.find(itemsets)
        is_listed = positions != ABSENT
        counts = np.full(itemsets.height, np.nan)
        counts[is_listed] = self._stated_counts[self._listed.rows[positions[is_listed]]]
        return counts

    def _texts(self, sets: Lists) -> pl.Series:
        names = pl.Series(self._listed.baskets.names, dtype=pl.String)
        antecedents, consequents = (side.to_column(names).list.sort().list.join(", ") for side in self._sides(sets))
        if self._claim.rules is None:
            return antecedents
        return antecedents.replace("", "true") + " => " + consequents
