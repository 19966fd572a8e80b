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

    def cover(self, other: "Bounds") -> bool:
        """Tell whether each of these bounds is as loose as the other's, so that every set within those is in these."""
        allows_as_long = self.max_length is None or (
            other.max_length is not None and other.max_length <= self.max_length
        )
        return (
            self.min_count <= other.min_count
            and self.minsup <= other.minsup
            and self.min_length <= other.min_length
            and allows_as_long
            and set(self.has) <= set(other.has)
            and set(self.lacks) <= set(other.lacks)
        )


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

    def implies(self, other: "Completeness") -> bool:
        """Tell whether the bounds alone show that this claim covers every result that the other covers."""
        if (self.referential, self.symbol, self.target) != (other.referential, other.symbol, other.target):
            return False
        # Here the bounds decide which sets are closed or maximal, so looser bounds do not just add sets.
        bounds_decide = self.target == "maximal" or (self.target == "closed" and "bounded" in (self.among, other.among))
        if bounds_decide and (self.itemset, self.among) != (other.itemset, other.among):
            return False
        if self.rules is None or other.rules is None:
            return self.rules == other.rules and self.itemset.cover(other.itemset)
        return (
            self.itemset.cover(other.itemset)
            and self.rules.minconf <= other.rules.minconf
            and self.rules.minlift <= other.rules.minlift
            and self.rules.antecedent.cover(other.rules.antecedent)
            and self.rules.consequent.cover(other.rules.consequent)
        )
