"""What a search found, as a document's table of queries and table of rules."""

import numpy as np
import polars as pl

from xrm.plugin import Codes, Ints, Lists, Mask, rules_from_counts

from ..sets.table import Matrices, as_column, as_lists, extended, first_rows
from .finding import Finder, Found, FoundRules


def tables_of(found: Found, finder: Finder) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Give the queries and the rules."""
    sets, rules = found
    if rules is None:
        return _queries(as_column(sets.matrices), sets.counts, None, finder), pl.DataFrame()
    if finder.constraints.narrow_the_search:
        return _with_used_itemsets(sets.matrices, rules, finder)
    if rules.own_rows is not None:
        return _with_used_sides(rules, rules.own_rows, finder)
    queries = _queries(as_column(sets.matrices), sets.counts, None, finder)
    return queries, _rules(rules.splits.antecedent, rules.splits.consequent, rules.counts, sets.counts, finder)


def _with_used_sides(rules: FoundRules, own_rows: Ints, finder: Finder) -> tuple[pl.DataFrame, pl.DataFrame]:
    """List all the closed or maximal sets, and the other sets that are sides of rules."""
    _, antecedents, consequents = rules.splits
    counts = rules.sides.antecedent_counts[:-1]  # the last count is that of the empty set
    is_result = np.zeros(len(counts), np.bool_)
    is_result[own_rows] = True
    is_used = is_result.copy()
    is_used[antecedents] = True
    is_used[consequents] = True
    new_rows = np.cumsum(is_used) - 1
    queries = _queries(as_column(rules.side_sets), counts, is_result, finder).filter(is_used)
    return queries, _rules(new_rows[antecedents], new_rows[consequents], rules.counts, counts[is_used], finder)


def _with_used_itemsets(sets: Matrices, rules: FoundRules, finder: Finder) -> tuple[pl.DataFrame, pl.DataFrame]:
    """List only each rule's itemset and sides, with their fixed items, the shorter itemsets first."""
    constraints = finder.constraints
    wholes, whole_rows, _ = _distinct_itemsets(sets, rules.splits.itemset, constraints.fixed, finder)
    antecedents, antecedent_rows, antecedent_of_rule = _distinct_itemsets(
        rules.side_sets, rules.splits.antecedent, constraints.in_antecedent, finder
    )
    consequents, consequent_rows, consequent_of_rule = _distinct_itemsets(
        rules.side_sets, rules.splits.consequent, constraints.in_consequent, finder
    )
    set_counts = np.zeros(first_rows(sets)[-1] + 1, np.int64)
    set_counts[rules.splits.itemset] = rules.counts
    itemsets = Lists.concat([wholes, antecedents, consequents]).as_sets()
    counts = np.concatenate(
        [
            set_counts[whole_rows],
            rules.sides.antecedent_counts[antecedent_rows],
            rules.sides.consequent_counts[consequent_rows],
        ]
    )

    # One itemset can have several roles. The first of equal itemsets is kept, and so a whole before a side.
    firsts = itemsets.first_equal()
    kept = np.flatnonzero(firsts == np.arange(itemsets.height))
    kept = kept[np.argsort(itemsets.lengths[kept], kind="stable")]
    place_of_kept = np.empty(itemsets.height, np.int64)
    place_of_kept[kept] = np.arange(len(kept))
    _, antecedent_places, consequent_places = np.split(
        place_of_kept[firsts], [wholes.height, wholes.height + antecedents.height]
    )

    is_result = None if finder.options.target == "frequent" else kept < wholes.height
    queries = _queries(itemsets.gather(kept).to_column(), counts[kept], is_result, finder)
    rule_table = _rules(
        antecedent_places[antecedent_of_rule], consequent_places[consequent_of_rule], rules.counts, counts[kept], finder
    )
    return queries, rule_table


def _distinct_itemsets(sets: Matrices, rows: Codes, fixed: Codes, finder: Finder) -> tuple[Lists, Mask, Ints]:
    """Spell out the sets in these rows, once each, as atoms and with the fixed items.

    The results are the itemsets, which rows were used, and for each given row the number of its itemset.
    """
    matrices = [*sets, np.empty((1, 0), np.uint32)]  # the row after the last is the empty set
    starts = first_rows(matrices)
    is_used = np.zeros(starts[-1], np.bool_)
    is_used[rows] = True
    itemsets = []
    for matrix, is_row_used in zip(matrices, np.split(is_used, starts[1:-1]), strict=True):
        free_items = finder.search.ranking.order[matrix[is_row_used]]
        itemsets.append(extended(free_items, fixed))
    numbers = np.cumsum(is_used) - 1
    return as_lists(itemsets).renumbered(finder.overall.ranks()), is_used, numbers[rows]


def _queries(atoms: pl.Series, counts: Ints, is_result: Mask | None, finder: Finder) -> pl.DataFrame:
    """Make the table of queries. An itemset that is no result is auxiliary; without `is_result`, all are results."""
    queries = pl.DataFrame({"atoms": atoms, "count": counts, "support": counts / len(finder.baskets)})
    result = pl.lit(True)
    if is_result is not None:
        result = pl.lit(pl.Series(is_result))
        queries = queries.with_columns(auxiliary=pl.when(~result).then(True))
    target = finder.options.target
    if target == "frequent" or not queries.height:
        return queries
    flags = ["closed"] if target == "closed" else ["closed", "maximal"]
    return queries.with_columns(pl.when(result).then(True).alias(flag) for flag in flags)


def _rules(
    antecedents: Codes | Ints, consequents: Codes | Ints, counts: Ints, query_counts: Ints, finder: Finder
) -> pl.DataFrame:
    return rules_from_counts(antecedents, consequents, counts, query_counts, len(finder.baskets))
