"""The items that a rule's sides must have or must lack, and what follows from them for the search."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from xrm.base.front_end import option
from xrm.base.item_patterns import matching_items
from xrm.base.lists import Codes, Lists, Mask
from xrm.base.messages import quoted, suggestion
from xrm.errors import InputError
from xrm.mining.options import RuleOptions
from xrm.model.completeness import Bounds, RuleBounds
from xrm.splitting.rules import Splits


@dataclass(frozen=True)
class ItemConstraints:
    """The constraints on items. Items are known by their positions among the baskets' items.

    The items that a side must have are fixed. Every other item is free. A choice is several items, of which a side
    must have at least one.
    """

    in_antecedent: Codes
    in_consequent: Codes
    can_stay: Mask
    """Whether an antecedent may have each item."""
    can_move: Mask
    """Whether a consequent may have each item."""
    most_moved: int
    """How many free items a consequent has room for."""
    antecedent_choices: tuple[Codes, ...]
    consequent_choices: tuple[Codes, ...]

    @classmethod
    def of(cls, options: RuleOptions, items: pl.Series, source: str = "the data") -> "ItemConstraints":
        """Look up the items that the options name. Raises InputError for an item that the source lacks."""
        in_antecedent, antecedent_choices = _fixed_and_choices(_named_items(options, "antecedent_has", items, source))
        can_stay = np.ones(len(items), np.bool_)
        for lacked in _named_items(options, "antecedent_lacks", items, source):
            can_stay[lacked] = False
        in_consequent, consequent_choices = _fixed_and_choices(_named_items(options, "consequent_has", items, source))
        can_move = np.ones(len(items), np.bool_)
        for lacked in _named_items(options, "consequent_lacks", items, source):
            can_move[lacked] = False
        needed = len(in_consequent)
        if needed > options.max_consequent:
            raise InputError(f"a consequent that has {needed} items needs {option('max_consequent', needed)}")
        can_stay[in_consequent] = False
        can_move[in_antecedent] = False
        most_moved = options.max_consequent - needed
        return cls(in_antecedent, in_consequent, can_stay, can_move, most_moved, antecedent_choices, consequent_choices)

    def among(self, items: Codes) -> "ItemConstraints | None":
        """Give the constraints on just these items, numbered from 0; or None if a needed item is not among them."""
        choices = (*self.antecedent_choices, *self.consequent_choices)
        if not np.isin(self.fixed, items).all() or not all(np.isin(choice, items).any() for choice in choices):
            return None

        def renumbered(codes: Codes) -> Codes:
            return np.flatnonzero(np.isin(items, codes)).astype(np.uint32)

        return ItemConstraints(
            in_antecedent=renumbered(self.in_antecedent),
            in_consequent=renumbered(self.in_consequent),
            can_stay=self.can_stay[items],
            can_move=self.can_move[items],
            most_moved=self.most_moved,
            antecedent_choices=tuple(map(renumbered, self.antecedent_choices)),
            consequent_choices=tuple(map(renumbered, self.consequent_choices)),
        )

    @property
    def has_choices(self) -> bool:
        """Whether a side must have one of several items."""
        return bool(self.antecedent_choices or self.consequent_choices)

    @property
    def worth_moving(self) -> Mask:
        """Whether each item can be in a consequent that also has room for an item of each choice."""
        is_worth = self.can_move.copy()
        if self.most_moved == 1 and not len(self.in_consequent):
            for choice in self.consequent_choices:
                is_worth &= np.isin(np.arange(len(is_worth)), choice)
        return is_worth

    def are_met(self, sets: Lists, splits: Splits, *, with_fixed: bool) -> Mask:
        """Tell which rules have the items that their sides must have. The sides are rows of `sets`.

        Without `with_fixed`, the sets have only the free items, and every rule has the fixed items anyway.
        """
        is_met = np.ones(len(splits.itemset), np.bool_)
        for rows, fixed, choices in (
            (splits.antecedent, self.in_antecedent, self.antecedent_choices),
            (splits.consequent, self.in_consequent, self.consequent_choices),
        ):
            needs = [choice for choice in choices if not np.isin(fixed, choice).any()]
            if with_fixed:
                needs += list(fixed.reshape(-1, 1))
            for need in needs:
                is_met &= sets.holds_any(np.isin(np.arange(len(self.can_stay)), need))[rows]
        return is_met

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
        antecedent = _side_bounds(items, self.in_antecedent, self.antecedent_choices, self.can_stay, self.in_consequent)
        consequent = _side_bounds(items, self.in_consequent, self.consequent_choices, self.can_move, self.in_antecedent)
        consequent = replace(consequent, max_length=options.max_consequent)
        return RuleBounds(options.minconf, options.minlift or 0.0, antecedent, consequent)


def _side_bounds(
    items: pl.Series, fixed: Codes, choices: tuple[Codes, ...], is_allowed: Mask, of_other_side: Codes
) -> Bounds:
    """Name the items that a side has and lacks. That a side lacks the other side's items goes without saying."""
    lacked = np.setdiff1d(np.flatnonzero(~is_allowed), of_other_side)
    needs = (*fixed.reshape(-1, 1), *choices)
    return Bounds(has=tuple(tuple(items.gather(need)) for need in needs), lacks=tuple(items.gather(lacked)))


def _fixed_and_choices(needs: list[Codes]) -> tuple[Codes, tuple[Codes, ...]]:
    fixed = sorted({need[0] for need in needs if len(need) == 1})
    return np.array(fixed, np.uint32), tuple(need for need in needs if len(need) > 1)


def _named_items(options: RuleOptions, name: str, items: pl.Series, source: str) -> list[Codes]:
    """Give the items that each value of the option of this name stands for."""
    patterns = dict.fromkeys(getattr(options, name))
    positions = {item: position for position, item in enumerate(items)} if patterns else {}
    named = []
    for pattern in patterns:
        found, unmatched = matching_items(pattern.lower() if options.fold_case else pattern, positions)
        if unmatched:
            which = "such item" if unmatched[0].lower() == pattern.strip().lower() else f"item {quoted(unmatched[0])}"
            hint = suggestion(unmatched[0], items)
            raise InputError(f"{option(name)} {quoted(pattern)}: {source} has no {which}{hint}")
        named.append(np.array(sorted(positions[item] for item in found), np.uint32))
    return named
