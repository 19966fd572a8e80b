"""What a run claims to have found in full. `xrm verify` checks the claims with a search of its own."""

from dataclasses import replace

from xrm.plugin import Bounds, Completeness

from .finding import Finder


def claims_of(finder: Finder, referential: str, min_count: int, max_length: int | None) -> tuple[Completeness, ...]:
    """Claim every itemset and every rule within the limits that the search had in the end."""
    options = finder.options
    constraints = finder.constraints
    itemsets = Completeness(referential, Bounds(min_count=min_count, max_length=max_length), options.target)
    if not options.rules:
        return (itemsets,)

    rules = replace(itemsets, rules=constraints.rule_bounds(options, finder.baskets.items))
    if constraints.narrow_the_search:  # only the itemsets of the rules are listed
        return (rules,)
    return itemsets, rules
