"""What bounds a search of baskets, be the baskets in groups or not."""

from contextlib import AbstractContextManager

import xrm
from xrm.plugin import SpreadBaskets, option

from ..thresholds import within_limit
from .options import ItemsetOptions


def refuse_clashing_options(baskets: xrm.Baskets | SpreadBaskets, options: ItemsetOptions) -> None:
    """Raise InputError for a target that has no meaning beside the other options."""
    target = option("target", options.target)
    if options.top_k and options.target == "maximal":
        raise xrm.InputError(
            f"{option('top_k')} cannot go with {target}: which sets are maximal depends on the threshold"
        )
    if options.target != "frequent" and isinstance(baskets, xrm.Baskets) and baskets.hierarchy:
        raise xrm.InputError(
            f"{target} cannot go with categories: every such itemset includes its items' categories, "
            "so the rules would only restate the hierarchy"
        )


def result_lengths(baskets: xrm.Baskets | SpreadBaskets, options: ItemsetOptions) -> range:
    """Give the limits on length that could leave some results out, and not all."""
    shortest = 2 if options.rules else 1
    return range(shortest, options.max_length or len(baskets.items))


def within_limit_of(options: ItemsetOptions) -> AbstractContextManager[None]:
    """Turn TooMany into an error that says which of the options to change."""
    length_verb = "lower" if options.max_length else "set"
    fixes = [f"raise {option('minsup')} or {option('min_count')}", f"{length_verb} {option('max_length')}"]
    if options.target == "frequent" and not (options.hierarchy or options.category):
        fixes.append(f"use {option('target', 'closed')}")
    if options.max_consequent > 1:
        fixes.append(f"lower {option('max_consequent')}")
    return within_limit(options, "itemsets and rules" if options.rules else "itemsets", *fixes)
