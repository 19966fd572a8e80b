"""The itemsets or the rules that a claim asks for, and that the document does not list."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xrm.base import limits
from xrm.base.lists import Lists, Mask
from xrm.evaluation.completeness.budget import Budget, PastLimit
from xrm.evaluation.completeness.families import Family, SearchSpace
from xrm.evaluation.completeness.listed import Listed
from xrm.evaluation.completeness.splitting import Splitter
from xrm.evaluation.completeness.tables import ABSENT, Counted, KnownCounts, no_sets
from xrm.model.bounding import Items
from xrm.model.completeness import Completeness, RuleBounds

_COUNTS_OF_A_RULE = 3  # its own, its antecedent's and its consequent's


class Missing(NamedTuple):
    """Itemsets, or rules as `RankedBaskets.rules_as_sets` spells them."""

    sets: Lists
    counts: NDArray[np.int64]
    """A row for each result: its count and then, for a rule, the counts of its sides."""

    def where(self, is_kept: Mask) -> "Missing":
        """Keep some of the results."""
        return Missing(self.sets.gather(np.flatnonzero(is_kept)), self.counts[is_kept])


class Gap(NamedTuple):
    """The outcome of checking one claim."""

    missing: Missing
    stopped_because: str = ""
    """Why the check did not reach its end. More results may then be missing."""

    @classmethod
    def of(cls, claim: Completeness, parts: Sequence[Missing], stopped_because: str = "") -> "Gap":
        """Put together the batches of missing results, of which there may be none."""
        no_counts = np.empty((0, 1 if claim.rules is None else _COUNTS_OF_A_RULE), np.int64)
        sets = Lists.concat([no_sets(), *(part.sets for part in parts)])
        return cls(Missing(sets, np.concatenate([no_counts, *(part.counts for part in parts)])), stopped_because)

    @property
    def proves_the_claim(self) -> bool:
        """Whether the check reached its end, and found nothing missing."""
        return not self.stopped_because and not self.missing.sets.height


class GapFinder:
    """Checks the claims of one referential. A claim about itemsets and one about their rules share one search."""

    def __init__(self, listed: Listed) -> None:
        self.listed = listed
        self._last_scope: SearchSpace | None = None
        self._last_family: list[Counted] = []

    def gap_of(self, claim: Completeness) -> Gap:
        """Find what the referential lacks for the claim to hold."""
        budget = Budget(self.listed.results)
        if claim.rules is None:
            batches = self._missing_itemsets(claim, budget)
        else:
            batches = self._missing_rules(claim, claim.rules, budget)
        parts = []
        found = 0
        try:
            for missing in batches:
                parts.append(missing)
                found += missing.sets.height
                if found > limits.MAX_MISSING:
                    return Gap.of(claim, parts, f"more than {limits.MAX_MISSING:,} are missing")
        except PastLimit as limit:
            return Gap.of(claim, parts, str(limit))
        return Gap.of(claim, parts)

    def _family(self, claim: Completeness, budget: Budget) -> Iterator[Counted]:
        baskets = self.listed.baskets
        scope = SearchSpace.of(claim, baskets.counter.size, len(baskets.names))
        if scope == self._last_scope:
            yield from self._last_family
            return
        family = []
        for batch in Family(scope, self.listed, budget).batches():
            family.append(batch)
            yield batch
        self._last_scope = scope
        self._last_family = family

    def _claimed(self, claim: Completeness, batch: Counted) -> Counted:
        return batch.where(Items(self.listed.baskets.names).fit(claim.itemset, batch.sets))

    def _missing_itemsets(self, claim: Completeness, budget: Budget) -> Iterator[Missing]:
        for batch in self._family(claim, budget):
            sets, counts = self._claimed(claim, batch)
            yield Missing(sets, counts[:, np.newaxis]).where(self.listed.result_table.find(sets) == ABSENT)

    def _missing_rules(self, claim: Completeness, bounds: RuleBounds, budget: Budget) -> Iterator[Missing]:
        listed = self.listed
        family = Counted.concat(list(self._family(claim, budget)))
        unlisted = family.where(listed.known_counts.find(family.sets) == ABSENT)
        known = listed.known_counts
        if len(unlisted.counts):
            known = KnownCounts(Counted.concat([listed.itemsets, unlisted]))
        for rules in Splitter(bounds, listed.baskets, known, budget).rules_of(self._claimed(claim, family)):
            yield Missing(*rules).where(listed.rule_table.find(rules.sets) == ABSENT)
