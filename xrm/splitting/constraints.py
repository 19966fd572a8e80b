"""The items that a rule's sides must have or must lack, and what follows from them for the search."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from xrm.base.front_end import option
from xrm.base.lists import Codes, Mask
from xrm.base.messages import quoted, suggestion
from xrm.errors import InputError
from xrm.mining.options import RuleOptions
from xrm.model.completeness import Bounds, RuleBounds


@dataclass(frozen=True)
class ItemConstraints:
    """The constraints on items. Items are known by their positions among the baskets' items.

    The items that a side must have are fixed. Every other item is free.
    """

    in_antecedent: Codes
    in_consequent: Codes
    can_stay: Mask
    """Whether an antecedent may have each item."""
    can_move: Mask
    """Whether a consequent may have each item."""
    most_moved: int
    """How many free items a consequent has room for."""

    @classmethod
    def of(cls, options: RuleOptions, items: pl.Series, source: str = "the data") -> "ItemConstraints":
        """Look up the items that the options name. Raises InputError for an item that the source lacks."""
        in_antecedent = _named_items(options, "antecedent_has", items, source)
        can_stay = np.ones(len(items), np.bool_)
        can_stay[_named_items(options, "antecedent_lacks", items, source)] = False
        in_consequent = _named_items(options, "consequent_has", items, source)
        can_move = np.ones(len(items), np.bool_)
        can_move[_named_items(options, "consequent_lacks", items, source)] = False
        needed = len(in_consequent)
        if needed > options.max_consequent:
            raise InputError(f"a consequent that has {needed} items needs {option('max_consequent', needed)}")
        can_stay[in_consequent] = False
        can_move[in_antecedent] = False
        return cls(in_antecedent, in_consequent, can_stay, can_move, options.max_consequent - needed)

    @property
    def fixed(self) -> Codes:
        """The items that every rule has."""
        return np.array(sorted({*self.in_antecedent, *self.in_consequent}), np.uint32)

    @property
    def useless(self) -> Codes:
        """The items that no rule can have as free items."""
        is_useful = self.can_stay | self.can_move if self.most_moved else self.can_stay
        return np.flatnonzero(~is_useful).astype(np.uint32)

    @property
    def are_contradictory(self) -> bool:
        """Whether a side must have an item that the side cannot have."""
        return not (self.can_stay[self.in_antecedent].all() and self.can_move[self.in_consequent].all())

    @property
    def narrow_the_search(self) -> bool:
        """Whether whole itemsets are ruled out, so that the search need not meet all frequent itemsets."""
        return len(self.fixed) > 0 or len(self.useless) > 0

    def rule_bounds(self, options: RuleOptions, items: pl.Series) -> RuleBounds:
        """State these constraints and the options' other demands on a rule, for a claim of completeness."""
        antecedent = _side_bounds(items, self.in_antecedent, self.can_stay, self.in_consequent)
        consequent = _side_bounds(items, self.in_consequent, self.can_move, self.in_antecedent)
        consequent = replace(consequent, max_length=options.max_consequent)
        return RuleBounds(options.minconf, options.minlift or 0.0, antecedent, consequent)


def _side_bounds(items: pl.Series, needed: Codes, is_allowed: Mask, of_other_side: Codes) -> Bounds:
    """Name the items that a side has and lacks. That a side lacks the other side's items goes without saying."""
    lacked = np.setdiff1d(np.flatnonzero(~is_allowed), of_other_side)
    return Bounds(has=tuple((name,) for name in items.gather(needed)), lacks=tuple(items.gather(lacked)))


def _named_items(options: RuleOptions, name: str, items: pl.Series, source: str) -> Codes:
    """Give the distinct items that the option of this name lists."""
    positions = set()
    for item in getattr(options, name):
        spelling = item.strip().lower() if options.fold_case else item.strip()
        position = items.index_of(spelling)
        if position is None:
            raise InputError(f"{option(name)} {quoted(item)}: {source} has no such item{suggestion(item, items)}")
        positions.add(position)
    return np.array(sorted(positions), np.uint32)
