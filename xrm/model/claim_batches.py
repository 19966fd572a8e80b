"""Claims of completeness that differ only in their referentials and thresholds, as the claims of many groups do.

Such claims are checked together, so that a thousand groups cost no more than one referential with all their results.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xrm.base.lists import Floats, Rows
from xrm.model.completeness import Bounds, Completeness
from xrm.model.document import Document


@dataclass(frozen=True, eq=False)
class ClaimBatch:
    """Claims of one shape, with at most one for a referential.

    A threshold is an array with a value for each of the document's referentials, which is NaN outside the batch.
    """

    document: Document
    claims: list[Completeness]
    positions: list[int]
    """Where each claim stood among the claims that were batched."""

    @property
    def shape(self) -> Completeness:
        """A claim whose bounds on items and lengths every claim shares. Its thresholds are only its own."""
        return self.claims[0]

    @cached_property
    def referentials(self) -> Rows:
        """For each claim, the row of its referential."""
        return np.array([self.document.referential_rows[claim.referential] for claim in self.claims], np.intp)

    @property
    def individuals(self) -> tuple[str, ...]:
        """The variables that all the referentials count."""
        return self.document.individuals(self.document.referentials[self.referentials[0]])

    def by_referential(self, values: Sequence[float]) -> Floats:
        """Put each claim's value in the place of its referential."""
        spread = np.full(len(self.document.referentials), np.nan)
        spread[self.referentials] = values
        return spread

    def least_counts(self, bounds_of: Callable[[Completeness], Bounds], *, without_size: float | None = None) -> Floats:
        """Give the least count of some bounds. `without_size` stands in for a least support of an unknown size."""
        counts = []
        for claim, row in zip(self.claims, self.referentials.tolist(), strict=True):
            bounds = bounds_of(claim)
            size = self.document.referentials[row].size
            is_unknown = size is None and bounds.minsup > 0
            counts.append(without_size if is_unknown and without_size else bounds.least_count(size or 0))
        return self.by_referential(counts)

    @cached_property
    def minconfs(self) -> Floats:
        """The least confidence of a claim about rules."""
        return self.by_referential([claim.rules.minconf if claim.rules else 0.0 for claim in self.claims])

    @cached_property
    def minlifts(self) -> Floats:
        """The least lift of a claim about rules."""
        return self.by_referential([claim.rules.minlift if claim.rules else 0.0 for claim in self.claims])


def batches_of(document: Document, claims: Sequence[Completeness]) -> list[ClaimBatch]:
    """Put together the claims about this document that can be checked together."""
    shape_numbers: dict[Hashable, int] = {}
    earlier = Counter[tuple[int, str]]()
    positions: dict[tuple[int, int], list[int]] = defaultdict(list)
    for position, claim in enumerate(claims):
        referential = document.referentials[document.referential_rows[claim.referential]]
        shape = shape_numbers.setdefault((_shape_of(claim), document.individuals(referential)), len(shape_numbers))
        positions[shape, earlier[shape, claim.referential]].append(position)
        earlier[shape, claim.referential] += 1
    return [ClaimBatch(document, [claims[position] for position in own], own) for own in positions.values()]


def _shape_of(claim: Completeness) -> Hashable:
    itemset = claim.itemset
    sides = claim.rules and (claim.rules.antecedent, claim.rules.consequent)
    return (
        claim.symbol,
        claim.target,
        claim.among,
        itemset.min_length,
        itemset.max_length,
        itemset.has,
        itemset.lacks,
        sides,
    )
