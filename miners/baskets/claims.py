"""What a run claims to have found in full. `xrm verify` checks the claims with a search of its own."""

from collections.abc import Callable

import xrm
from xrm.plugin import Bounds, Completeness, SpreadBaskets
from xrm.splitting import ItemConstraints

from .options import ItemsetOptions


def claims_of(
    baskets: xrm.Baskets | SpreadBaskets, options: ItemsetOptions, constraints: ItemConstraints, max_length: int | None
) -> Callable[[str, int], list[Completeness]]:
    """Claim every itemset and every rule within the limits of the search, for a referential and its least count.

    Bounds cannot say that no set has an item together with its own category. So under a hierarchy, the claims are only
    about the results that have no category.
    """
    categories: tuple[str, ...] = ()
    if isinstance(baskets, xrm.Baskets) and baskets.hierarchy is not None:
        categories = tuple(baskets.hierarchy.categories)
    rules = constraints.rule_bounds(options, baskets.items)
    kinds = [None, rules]
    if not options.rules:
        kinds = [None]
    elif constraints.narrow_the_search:  # only the itemsets of the rules are listed
        kinds = [rules]

    def claims_at(referential: str, min_count: int) -> list[Completeness]:
        itemset = Bounds(min_count=min_count, max_length=max_length, lacks=categories)
        return [Completeness(referential, itemset, options.target, rules=kind) for kind in kinds]

    return claims_at
