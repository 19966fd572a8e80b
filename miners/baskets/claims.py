"""What a run claims to have found in full. `xrm verify` checks the claims with a search of its own."""

from dataclasses import replace

import numpy as np

from xrm.plugin import Bounds, Codes, Completeness, Mask, RuleBounds

from .finding import Finder


def claims_of(finder: Finder, referential: str, min_count: int, max_length: int | None) -> tuple[Completeness, ...]:
    """Claim every itemset and every rule within the limits that the search had in the end."""
    options = finder.options
    constraints = finder.constraints
    itemsets = Completeness(referential, Bounds(min_count=min_count, max_length=max_length), options.target)
    if not options.rules:
        return (itemsets,)

    antecedent = _side(finder, constraints.in_antecedent, constraints.can_stay, constraints.in_consequent)
    consequent = _side(finder, constraints.in_consequent, constraints.can_move, constraints.in_antecedent)
    consequent = replace(consequent, max_length=options.max_consequent)
    rules = replace(itemsets, rules=RuleBounds(options.minconf, options.minlift or 0.0, antecedent, consequent))
    if constraints.narrow_the_search:  # only the itemsets of the rules are listed
        return (rules,)
    return itemsets, rules


def _side(finder: Finder, needed: Codes, is_allowed: Mask, of_other_side: Codes) -> Bounds:
    """Name the items that a side has and lacks. That a side lacks the other side's items goes without saying."""
    names = finder.baskets.items
    lacked = np.setdiff1d(np.flatnonzero(~is_allowed), of_other_side)
    return Bounds(has=tuple((name,) for name in names.gather(needed)), lacks=tuple(names.gather(lacked)))
