"""From grouped baskets to a result: choose each group's threshold, search, and make a document or a frame."""

import logging
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
import polars as pl

import xrm
from xrm.plugin import Ints, Threshold, counted, option

from ..thresholds import Attempt, choose_unasked, least_count
from .claims import claims_of
from .group_finding import FoundInGroups, GroupFinder
from .group_floors import TELLING_COUNT, point_out_single_baskets, search_with_floors, some_groups
from .limiting import refuse_clashing_options, result_lengths, within_limit_of
from .options import ItemsetOptions

log = logging.getLogger("xrm")

_STEP_DOWN = 0.8  # a threshold falls to this share of itself in each round; a longer step could land in a flood


class Stated(NamedTuple):
    """What the user asked of a group. Both thresholds must be met."""

    minsup: float | None
    min_count: int | None

    def count(self, size: int) -> int:
        """Give the least count in a group of this size."""
        return max(self.min_count or 1, least_count(self.minsup or 0.0, size))


StatedBySize: TypeAlias = Callable[[int], Stated]


def mine_groups(baskets: xrm.Baskets, options: ItemsetOptions, stated: StatedBySize) -> xrm.Document:
    """Find each group's itemsets and rules. `stated` gives the user's thresholds for a group of some size."""
    finder = GroupFinder(baskets, options)
    found, min_counts, max_length = _search(finder, stated)
    _point_out_empty_groups(finder, found, min_counts)

    minsups = []
    claims = []
    claims_at = claims_of(baskets, options, finder.constraints, max_length)
    for number, (size, min_count) in enumerate(zip(finder.groups.sizes.tolist(), min_counts.tolist(), strict=True), 1):
        minsup = stated(size).minsup
        if minsup is None or least_count(minsup, size) != min_count:
            minsup = min_count / size
        if minsup <= 1:
            minsups.append(Threshold(minsup, f"r{number}"))
        claims += claims_at(f"r{number}", min_count)

    names, queries, rules = finder.tables_of(found)
    document = baskets.document(
        names,
        minsups=_shared_if_equal(minsups, len(finder.groups)),
        minconfs=(Threshold(options.minconf),) if options.rules else (),
        completeness=claims,
        query_table=queries,
        rule_table=rules,
    )
    return document if max_length is None else document.with_parameters(max_length=str(max_length))


def mine_group_itemsets(baskets: xrm.Baskets, options: ItemsetOptions, stated: StatedBySize) -> pl.DataFrame:
    """Find each group's itemsets, and give a frame of their `items`, `count` and `group`."""
    finder = GroupFinder(baskets, options)
    found, _, _ = _search(finder, stated)
    items = found.sets.to_column(baskets.items.cast(pl.Enum(baskets.items)))
    labels = pl.Series(finder.groups.labels).gather(found.groups)
    table = pl.DataFrame({"items": items, "count": found.counts, "group": labels})
    return table[np.argsort(found.groups, kind="stable")]


def _shared_if_equal(minsups: list[Threshold], groups: int) -> list[Threshold]:
    values = {threshold.value for threshold in minsups}
    return [Threshold(values.pop())] if len(values) == 1 and len(minsups) == groups else minsups


def _search(finder: GroupFinder, stated: StatedBySize) -> tuple[FoundInGroups, Ints, int | None]:
    """Give the results, each group's least count, and the greatest length."""
    options = finder.options
    refuse_clashing_options(finder.baskets, options)
    sizes = finder.groups.sizes.tolist()
    min_counts = np.array([stated(size).count(size) for size in sizes], np.int64)
    max_length = options.max_length
    if not options.top_k and stated(max(sizes)) == Stated(None, None):
        min_counts, max_length = _unasked_counts(finder)

    def search(least_counts: Ints) -> tuple[FoundInGroups, Ints]:
        counts = _top_k_counts(finder, options.top_k, least_counts) if options.top_k else least_counts
        return finder.find(counts, options.max_results, max_length), counts

    with within_limit_of(options):
        found, min_counts = search_with_floors(finder, min_counts, search)
    return found, min_counts, max_length


def _top_k_counts(finder: GroupFinder, k: int, floors: Ints) -> Ints:
    """Give each group the highest count that has at least k results; or its floor, if no count has as many."""
    sizes = finder.groups.sizes
    counts = np.maximum(sizes, floors)
    is_open = np.ones(len(sizes), np.bool_)
    while is_open.any():
        found = finder.find(np.where(is_open, counts, sizes + 1), finder.options.max_results)
        results = pl.DataFrame({"group": found.groups[found.results], "count": found.counts[found.results]})
        best = results.group_by("group").agg(pl.col("count").top_k(k).min(), pl.len()).filter(pl.col("len") >= k)
        settled = best["group"].to_numpy()
        counts[settled] = best["count"].to_numpy()
        is_open[settled] = False
        is_open &= counts > floors
        counts[is_open] = np.maximum(counts * _STEP_DOWN, floors)[is_open]
    return counts


def _unasked_counts(finder: GroupFinder) -> tuple[Ints, int | None]:
    """Choose one support for all the groups, where the user gave none. It is tried as a count in the largest."""
    options = finder.options
    sizes = finder.groups.sizes
    largest = int(sizes.max())
    floor = min(TELLING_COUNT, largest)

    def counts_at(count: int) -> Ints:
        rounded_up = (count * sizes + largest - 1) // largest
        return np.maximum(rounded_up, floor)

    def attempt(count: int, budget: int, max_length: int | None) -> Attempt:
        # Closed sets stand in for maximal sets, which do not only grow as the threshold falls.
        target = "frequent" if options.target == "frequent" else "closed"
        found = finder.find(counts_at(count), budget, max_length, target)
        rows = found.results
        return Attempt(found.counts[rows] * largest // sizes[found.groups[rows]], found.sets.height + len(rows))

    noun = "rule" if options.rules else "itemset"
    with within_limit_of(options):
        choice = choose_unasked(options, attempt, largest, largest, result_lengths(finder.baskets, options), noun)
    count = min(choice.min_count, largest)
    thresholds = f"a support of {count / largest:.4g}, with a count of at least {floor}"
    log.info(f"For {counted(choice.results, noun)} in all, the threshold in each group is {thresholds}")
    if choice.max_length is not None:
        log.info(f"The length is limited too: {option('max_length', choice.max_length)}")
    return counts_at(choice.min_count), choice.max_length or options.max_length


def _point_out_empty_groups(finder: GroupFinder, found: FoundInGroups, min_counts: Ints) -> None:
    """Name the groups without a result, and the groups whose results may each rest on one basket."""
    groups = finder.groups
    noun = "rule" if finder.options.rules else "itemset"
    has_results = np.bincount(found.groups[found.results], minlength=len(groups)) > 0
    if not has_results.any():
        log.warning(f"No {noun} was found in any group. A lower threshold may find some.")
    elif not has_results.all():
        log.info(f"No {noun} was found in {some_groups(groups.labels, ~has_results)}")
    point_out_single_baskets(finder, min_counts, has_results)
