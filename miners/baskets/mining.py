"""From baskets and options to a result: choose the threshold, search, and make a document or a frame."""

import logging

import polars as pl

import xrm
from xrm.plugin import SpreadBaskets, Threshold
from xrm.splitting import as_column

from ..thresholds import announce_choice, choose_count, choose_unasked
from .advice import advice_on
from .claims import claims_of
from .finding import Finder
from .limiting import refuse_clashing_options, result_lengths, within_limit_of
from .options import ItemsetOptions
from .tables import tables_of

log = logging.getLogger("xrm")


def mine_document(
    baskets: xrm.Baskets | SpreadBaskets, options: ItemsetOptions, stated: int | None, minsup: float | None
) -> xrm.Document:
    """Find itemsets and rules. `stated` is the least count, if the user gave one, and `minsup` the share behind it."""
    finder = Finder(baskets, options)
    with within_limit_of(options):
        min_count, max_length = _choose_limits(finder, stated)
        found = finder.find(min_count, options.max_results, max_length)
    if not len(found.counts):
        log.warning(advice_on(found, finder, min_count))

    is_minsup_as_stated = minsup is not None and min_count == stated
    if not is_minsup_as_stated and min_count <= len(baskets):
        minsup = min_count / len(baskets)
    queries, rules = tables_of(found, finder)
    document = baskets.document(
        _frequent_names(finder, min_count),
        minsups=() if minsup is None else (Threshold(minsup, "r"),),
        minconfs=(Threshold(options.minconf, "r"),) if options.rules else (),
        completeness=claims_of(baskets, options, finder.constraints, max_length)("r", min_count),
        query_table=queries,
        rule_table=rules,
    )
    settled = {"min_count": str(min_count)}
    if max_length is not None:
        settled["max_length"] = str(max_length)
    return document.with_parameters(**settled)


def mine_itemsets(baskets: xrm.Baskets, options: ItemsetOptions, stated: int | None) -> pl.DataFrame:
    """Find itemsets, and give a frame of their `items` and `count`."""
    finder = Finder(baskets, options)
    with within_limit_of(options):
        min_count, max_length = _choose_limits(finder, stated)
        names = pl.Enum(_frequent_names(finder, min_count))
        cell = pl.Series(dtype=names).to_physical().to_numpy().dtype  # as narrow as the frame keeps its items
        sets = finder.search.run(min_count, max_length, options.target, options.max_results, cell)
    return pl.DataFrame({"items": as_column(sets.matrices, names), "count": sets.counts})


def _frequent_names(finder: Finder, min_count: int) -> pl.Series:
    """Give the names of the frequent items, by rank."""
    ranking = finder.overall
    return finder.baskets.items.gather(ranking.order[: ranking.frequent_items(min_count)])


def _choose_limits(finder: Finder, stated: int | None) -> tuple[int, int | None]:
    """Give the least count and the greatest length to search with."""
    options = finder.options
    size = len(finder.baskets)
    noun = "rule" if options.rules else "itemset"
    refuse_clashing_options(finder.baskets, options)
    if stated is not None or options.top_k:
        return choose_count(options, stated, finder.attempt, size, finder.ceiling, noun, size), options.max_length

    lengths = result_lengths(finder.baskets, options)
    choice = choose_unasked(options, finder.attempt, size, finder.ceiling, lengths, noun)
    announce_choice(choice, noun, size, " if the target were closed" if options.target == "maximal" else "")
    return choice.min_count, choice.max_length or options.max_length
