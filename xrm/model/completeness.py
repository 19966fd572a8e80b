"""The claim that nothing is missing: every itemset, or every rule, within stated bounds is listed.

docs/format.md, under "Completeness", has the exact definition. Each default is the bound that excludes nothing.
"""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

Target: TypeAlias = Literal["frequent", "closed", "maximal"]
Among: TypeAlias = Literal["all", "bounded"]


@dataclass(frozen=True)
class Bounds:
    """What is asked of a set of items: of an itemset, or of one side of a rule.

    Attributes:
        min_count: The least count.
        minsup: The least support.
        min_length: The fewest items. Only an antecedent can be empty, and only if this bound is 0.
        max_length: The most items, or None for any number.
        has: Groups of items. The set has at least one item of every group.
        lacks: Items of which the set has none.
    """

    min_count: int = 1
    minsup: float = 0.0
    min_length: int = 1
    max_length: int | None = None
    has: tuple[tuple[str, ...], ...] = ()
    lacks: tuple[str, ...] = ()

    def least_count(self, size: int) -> int:
        """Give the least count that meets both thresholds, among this many individuals."""
        if not size:
            return self.min_count
        # A product can round the wrong way: 0.28 * 25 is above 7. The quotient decides, as the format says.
        count = max(math.ceil(self.minsup * size) - 1, 0)
        while count / size < self.minsup:
            count += 1
        return max(count, self.min_count)


@dataclass(frozen=True)
class RuleBounds:
    """What is asked of a rule, besides the bounds on the itemset that its two sides make up."""

    minconf: float = 0.0
    minlift: float = 0.0
    antecedent: Bounds = Bounds()
    consequent: Bounds = Bounds()


@dataclass(frozen=True)
class Completeness:
    """The claim that a referential lists every itemset within some bounds or, with `rules`, every rule.

    Attributes:
        referential: The referential's id.
        itemset: The bounds on an itemset, or on the union of a rule's sides.
        target: Whether that itemset must also be closed, or maximal.
        among: Which supersets keep an itemset from being closed or maximal: all, or only supersets within `itemset`.
        rules: The further bounds on a rule. Without them, the claim is about itemsets.
        symbol: The predicate of items. The item "tea" is the atom `symbol(K, "tea")`.
    """

    referential: str
    itemset: Bounds = Bounds()
    target: Target = "frequent"
    among: Among = "all"
    rules: RuleBounds | None = None
    symbol: str = "item"

    @property
    def noun(self) -> str:
        """What the claim is about: "itemset" or "rule"."""
        return "itemset" if self.rules is None else "rule"
