"""Each result's counts in each group: from the data, or as far as the documents state or bound the counts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from xrm.base.lists import Floats, Lists, Mask, Rows, known_or, starts_of
from xrm.data.baskets.baskets import Baskets
from xrm.evaluation.comparison.lineup import Group, Lineup, sizes_of
from xrm.kinds.itemsets import ITEM_SYMBOL
from xrm.model.bounding import Items
from xrm.model.claim_batches import batches_of
from xrm.model.completeness import Bounds, Completeness
from xrm.model.document import Document

if TYPE_CHECKING:
    from xrm.data.baskets.counting import SetCounter


class Tallies(NamedTuple):
    """Matrices with a row for each of some results, and a column for each group. NaN is a count that is not known."""

    least: Floats
    most: Floats
    """A result's count is from `least` to `most`."""
    antecedent: Floats
    consequent: Floats


class StatedTallies:
    """The counts that the documents state. A count that is not stated is bounded by the others and by the claims."""

    def __init__(self, lineup: Lineup, documents: Sequence[Document], groups: Sequence[Group]) -> None:
        self._lineup = lineup
        self._items = Items(lineup.names)
        self._sizes = sizes_of(groups)
        self._by_set = np.argsort(lineup.stated.sets, kind="stable")
        starts = starts_of(np.bincount(lineup.stated.sets, minlength=lineup.sets.height))
        self._groups_by_set = Lists(starts, lineup.stated.groups[self._by_set].astype(np.uint32))
        self._claims = list(_claims_in(documents, groups))

    def of(self, results: Rows) -> Tallies:
        """Give the tallies of these results."""
        lineup = self._lineup
        whole = self._stated(lineup.wholes[results])
        parts = [(lineup.wholes[results], whole)]
        antecedent = consequent = np.full_like(whole, np.nan)
        if lineup.sides is not None:
            antecedents, consequents = (side[results] for side in lineup.sides)
            antecedent = self._stated(antecedents)
            consequent = self._stated(consequents)
            parts += [(antecedents, antecedent), (consequents, consequent)]

        most = np.fmin(np.fmin(antecedent, consequent), self._sizes)
        for claim, least_counts, minconfs in self._claims:
            if claim.rules is None:  # a rule is no more frequent than a side that the claim shows to be rare
                for sets, counts in parts:
                    is_rare = self._fit(claim.itemset, sets)[:, np.newaxis] & np.isnan(counts)
                    np.fmin(most, least_counts - 1, out=most, where=is_rare)
            elif lineup.sides is not None:
                # A rule that is not listed is too rare, or else not confident enough.
                unconfident = np.floor(minconfs * known_or(antecedent, self._sizes))
                is_claimed = self._fit(claim.itemset, lineup.wholes[results])
                is_claimed &= self._fit(claim.rules.antecedent, antecedents)
                is_claimed &= self._fit(claim.rules.consequent, consequents)
                np.fmin(most, np.maximum(least_counts - 1, unconfident), out=most, where=is_claimed[:, np.newaxis])
        least = np.minimum(np.fmax(antecedent + consequent - self._sizes, 0), most)
        return Tallies(known_or(whole, least), known_or(whole, most), antecedent, consequent)

    def is_stated(self, results: Rows) -> Mask:
        """Tell for each of these results and each group whether the group's document has the count."""
        return ~np.isnan(self._stated(self._lineup.wholes[results]))

    def _stated(self, sets: Rows) -> Floats:
        starts, positions = self._groups_by_set.gathered_positions(sets)
        own = Lists(starts, self._groups_by_set.cells[positions])
        counts = np.full((len(sets), len(self._sizes)), np.nan)
        counts[own.owners, own.cells] = self._lineup.stated.counts[self._by_set[positions]]
        return counts

    def _fit(self, bounds: Bounds, sets: Rows) -> Mask:
        lists = self._lineup.sets.gather(sets)
        return self._items.make_up(lists) & self._items.fit(bounds, lists)


class _Claims(NamedTuple):
    """Claims of one shape, with their thresholds in each group, or NaN where a group has no such claim."""

    shape: Completeness
    least_counts: Floats
    minconfs: Floats


def _claims_in(documents: Sequence[Document], groups: Sequence[Group]) -> Iterator[_Claims]:
    """Give the claims that bound a count."""
    for source, document in enumerate(documents):
        is_own = np.array([group.source == source for group in groups])
        rows = [document.referential_rows[group.referential.id] if group.source == source else 0 for group in groups]
        for batch in batches_of(document, list(filter(_bounds_a_count, document.completeness))):
            least_counts = np.maximum(batch.least_counts(lambda claim: claim.itemset)[rows], 1)
            yield _Claims(batch.shape, np.where(is_own, least_counts, np.nan), batch.minconfs[rows])


def _bounds_a_count(claim: Completeness) -> bool:
    """Tell whether a result that the claim's items allow can be absent only for its count or its confidence."""
    if claim.target != "frequent" or claim.symbol != ITEM_SYMBOL:
        return False
    if claim.rules is None:
        return True
    sides = (claim.rules.antecedent, claim.rules.consequent)
    return not claim.rules.minlift and all(side == replace(side, min_count=1, minsup=0.0) for side in sides)


class Sample(NamedTuple):
    """One group's baskets, and the data that these are from."""

    baskets: Lists
    data: Baskets


class CountedTallies:
    """The true counts, from each group's baskets."""

    def __init__(self, lineup: Lineup, samples: Sequence[Sample]) -> None:
        self._lineup = lineup
        self._samples = samples

    def of(self, results: Rows) -> Tallies:
        """Give the tallies of these results."""
        lineup = self._lineup
        asked = [sets[results] for sets in (lineup.wholes, *(lineup.sides or ()))]
        distinct, positions = np.unique(np.concatenate(asked), return_inverse=True)
        counts = self.of_sets(distinct)
        whole, *sides = (counts[rows] for rows in np.split(positions, len(asked)))
        unknown = np.full_like(whole, np.nan)
        antecedent, consequent = sides or (unknown, unknown)
        return Tallies(whole, whole, antecedent, consequent)

    def of_sets(self, sets: Rows) -> Floats:
        """Count these rows of the lineup's sets. The matrix has a row for each set, and a column for each group."""
        counters: dict[Baskets, SetCounter] = {}
        counts = np.empty((len(self._samples), len(sets)))
        for group, (baskets, data) in enumerate(self._samples):
            if data not in counters:
                counters[data] = self._counter(sets, data)
            counts[group] = counters[data].count(baskets)
        return counts.T

    def is_stated(self, results: Rows) -> Mask:
        """Tell that every count is known."""
        return np.ones((len(results), len(self._samples)), np.bool_)

    def _counter(self, sets: Rows, data: Baskets) -> "SetCounter":
        from xrm.data.baskets.counting import SetCounter  # has kernels, which most jobs do without

        in_data = self._lineup.sets.gather(sets).renumbered(data.positions_of(self._lineup.names))
        return SetCounter.of(in_data.to_column(), len(data.items))
