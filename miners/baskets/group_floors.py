"""Keeping small groups from flooding a search.

In a group of a few baskets any share is a count of 1 or 2, which every subset of a basket reaches. Unless the user
gave a count, such a group gets a higher one. The document states each group's own threshold, and so stays true.
"""

import logging
from collections.abc import Callable

import numpy as np

import xrm
from xrm.plugin import Ints, Mask, counted, option, quoted

from ..thresholds import TooMany
from .group_finding import FoundInGroups, GroupFinder

log = logging.getLogger("xrm")

TELLING_COUNT = 5
"""The least count that a few baskets do not reach by chance."""
_MORE_THAN_ONE_BASKET = 2
_LONGEST_EXPANDED_BASKET = 12  # has 4,095 subsets and 24,564 rules, and each further item doubles both


def search_with_floors(
    finder: GroupFinder, stated_counts: Ints, search: Callable[[Ints], tuple[FoundInGroups, Ints]]
) -> tuple[FoundInGroups, Ints]:
    """Search at the stated counts, or with the lowest floor under these counts at which no small group floods.

    `search` takes each group's least count, and gives the results with the counts that the search ended at.
    """
    attempts = _counts_to_try(finder, stated_counts)
    for least_counts in attempts:
        try:
            found, final_counts = search(least_counts)
        except TooMany:
            continue
        is_raised = (least_counts > stated_counts) & (final_counts == least_counts)
        _point_out_floors(finder, final_counts, is_raised)
        return found, final_counts
    _blame_a_small_group(finder, attempts[-1])
    raise TooMany


def _counts_to_try(finder: GroupFinder, stated_counts: Ints) -> list[Ints]:
    """List ever higher counts for the groups. A count that the user gave is never raised."""
    options = finder.options
    if _given_count(finder) is not None:
        return [stated_counts]
    attempts = [stated_counts]
    if options.target == "frequent" and options.max_length is None:
        has_long_basket = _longest_baskets(finder) > _LONGEST_EXPANDED_BASKET
        attempts = [np.maximum(stated_counts, np.where(has_long_basket, _MORE_THAN_ONE_BASKET, 1))]
    for floor in _MORE_THAN_ONE_BASKET, TELLING_COUNT:
        if _are_below(finder, attempts[-1], floor).any():
            attempts.append(np.maximum(stated_counts, floor))
    return attempts


def _given_count(finder: GroupFinder) -> int | None:
    return getattr(finder.options, "min_count", None)  # the adaptive miner has no such option


def _are_below(finder: GroupFinder, counts: Ints, floor: int) -> Mask:
    """Tell which groups have a count that is below the floor, and have enough baskets to reach that count."""
    return (counts < floor) & (counts <= finder.groups.sizes)


def _longest_baskets(finder: GroupFinder) -> Ints:
    """Give the number of items in each group's longest basket."""
    longest = np.zeros(len(finder.groups), np.int64)
    np.maximum.at(longest, finder.groups.of_basket, np.diff(finder.baskets.starts))
    return longest


def _blame_a_small_group(finder: GroupFinder, counts: Ints) -> None:
    """Raise InputError if a very small group is the likely cause of a flood of results."""
    groups = finder.groups
    suspects = np.flatnonzero(_are_below(finder, counts, TELLING_COUNT)).tolist()
    if not suspects:
        return
    longest = _longest_baskets(finder)
    group = min(suspects, key=lambda row: (counts[row], groups.sizes[row], -longest[row]))
    raise xrm.InputError(
        f"the search would go past {finder.options.max_results:,} results, so it was stopped. "
        f"{quoted(groups.labels[group])} has {counted(int(groups.sizes[group]), 'basket')}, and there the "
        f"threshold is a count of {counts[group]}. Give {option('min_count', TELLING_COUNT)} as a floor for "
        f"every group, or limit the length with {option('max_length')}."
    )


def _point_out_floors(finder: GroupFinder, counts: Ints, is_raised: Mask) -> None:
    if not is_raised.any():
        return
    groups = some_groups(finder.groups.labels, is_raised)
    message = f"In {groups}, a result needs a count of {counts[is_raised].max()}"
    log.warning(f"{message}, since a lower count gives every subset of a basket{_how_to_set_a_floor(finder)}")


def point_out_single_baskets(finder: GroupFinder, counts: Ints, has_results: Mask) -> None:
    """Name the groups whose rules may each rest on one basket, unless the user asked for that count."""
    is_unsound = has_results & (counts == 1)
    if is_unsound.any() and finder.options.rules and _given_count(finder) is None:
        groups = some_groups(finder.groups.labels, is_unsound)
        log.warning(f"One basket is enough for a rule in {groups}{_how_to_set_a_floor(finder)}")


def _how_to_set_a_floor(finder: GroupFinder) -> str:
    if not hasattr(finder.options, "min_count"):
        return ""
    return f". {option('min_count')} sets the floor for every group"


def some_groups(labels: list[str], is_meant: Mask) -> str:
    """Name the first of these groups, and count the others."""
    first, *others = np.flatnonzero(is_meant).tolist()
    return quoted(labels[first]) + (f" and {counted(len(others), 'other group')}" if others else "")
