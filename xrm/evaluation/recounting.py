"""True counts for a document's queries and rules, each by the fastest way that can give the count.

Groups of baskets are counted first, all at once. The specialised counters come next, then the counter of itemsets, and
SQL gives the rest.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.base.lists import Floats, Lists, known_or
from xrm.checks.findings import Place
from xrm.evaluation.case_counts import count_cases
from xrm.evaluation.counters import Answer, Counter, Task
from xrm.evaluation.engines import Engines
from xrm.evaluation.forecast_counts import count_forecast_rules
from xrm.evaluation.group_counts import count_groups
from xrm.evaluation.horn_counts import count_on_graph
from xrm.evaluation.itemset_counts import count_itemsets
from xrm.evaluation.populations import Population, populations, with_unions
from xrm.evaluation.sequence_counts import count_sequential
from xrm.evaluation.sql_counts import Counted, count_distinct, count_individuals, count_slots, count_spans
from xrm.kinds.itemsets import are_itemsets, item_names, lists_baskets
from xrm.model.forms import in_form
from xrm.model.joining import renumbered
from xrm.sql.sources import CannotEvaluate

_COUNTERS: tuple[Counter, ...] = (count_cases, count_on_graph, count_sequential, count_forecast_rules)
"""Each of these is asked in turn for the counts that are still unknown. SQL gives the rest."""


class Recount(NamedTuple):
    """A document's true counts. Where a count is NaN, `refusals` has the cause and its first place."""

    sizes: Floats
    queries: Floats
    rules: Floats
    refusals: dict[str, Place]
    further: dict[str, Floats]
    """Other counts of each rule, by name, as far as a specialised counter gave any."""


def count_document(engines: Engines) -> Recount:
    """Count every referential, query and rule of the engines' document."""
    document = engines.document
    recount = Recount(
        sizes=np.full(len(document.referentials), np.nan),
        queries=np.full(document.query_table.height, np.nan),
        rules=np.full(document.rule_table.height, np.nan),
        refusals={},
        further={},
    )
    is_counted = np.zeros(len(document.referentials), np.bool_)
    for found in count_groups(engines):
        is_counted[found.referentials] = True
        recount.sizes[found.referentials] = found.sizes
        recount.queries[found.queries] = found.query_counts
        recount.rules[found.rules] = found.rule_counts
    for whole_population in populations(engines):
        if is_counted[whole_population.referentials].all():
            continue
        population = _left_by_counters(whole_population, recount)
        if population is None:
            continue
        counts, refusals = _count_population(population, recount)
        recount.queries[population.queries] = counts[: len(population.queries)]
        recount.rules[population.rules] = counts[len(population.queries) :]
        for position, cause in sorted(refusals.items()):
            recount.refusals.setdefault(cause, population.place_of(position))
    return recount


def _left_by_counters(population: Population, recount: Recount) -> Population | None:
    """Record what the specialised counters can count, and give the rest, or None if nothing is left."""
    document = population.engine.document
    for counter in _COUNTERS:
        task = Task(document, population.engine.data, population.referential, population.queries, population.rules)
        answer = counter(task)
        if answer is None:
            continue
        _record(answer, population, recount)
        rules = population.rules[np.isnan(recount.rules[population.rules])]
        uncounted = population.queries[np.isnan(recount.queries[population.queries])]
        queries = np.unique(np.concatenate([uncounted, document.antecedents[rules], document.consequents[rules]]))
        population = replace(population, queries=queries, rules=rules)
        if not len(queries) and not _lacks_size(population, recount):
            return None
    return population


def _record(answer: Answer, population: Population, recount: Recount) -> None:
    recount.queries[population.queries] = known_or(answer.queries, recount.queries[population.queries])
    recount.rules[population.rules] = known_or(answer.rules, recount.rules[population.rules])
    if not np.isnan(answer.size):
        recount.sizes[population.referentials] = answer.size
    for name, counts in answer.further.items():
        recount.further.setdefault(name, np.full(len(recount.rules), np.nan))[population.rules] = counts


def _lacks_size(population: Population, recount: Recount) -> bool:
    """Tell whether the size is still to be counted, or to be refused because a referential states a size."""
    referential = population.referential
    is_stated = not np.isnan(population.engine.document.sizes[population.referentials]).all()
    has_size = is_stated or referential.view is not None or referential.counting == "non-overlapped"
    return has_size and bool(np.isnan(recount.sizes[population.referentials[0]]))


def count_atoms(engines: Engines) -> pl.Series:
    """Give for each itemset the count of each of its items alone, and null for any other query."""
    lists = pl.Series(dtype=pl.List(pl.Int64)).clear(engines.document.query_table.height)
    for population in populations(engines):
        baskets = population.engine.data.baskets
        itemsets = _as_itemsets(population)
        if baskets is None or itemsets is None or not len(itemsets):
            continue
        numbers = np.arange(len(baskets.items) + 1)  # the last number is for an item that no basket has
        singles = Lists.from_lengths(np.ones_like(numbers), numbers)
        counts = Lists.from_column(itemsets).to_column(pl.Series(baskets.count(singles.to_column())))
        is_own = np.isin(np.arange(len(lists)), population.queries)
        lists = counts.gather(np.maximum(np.cumsum(is_own) - 1, 0)).zip_with(pl.Series(is_own), lists)
    return lists


def _count_population(population: Population, recount: Recount) -> Counted:
    """Count a population's queries and rules, and record its size in the recount."""
    baskets = population.engine.data.baskets
    itemsets = _as_itemsets(population)
    if baskets is not None and itemsets is not None:
        recount.sizes[population.referentials] = len(baskets)
        return Counted(count_itemsets(baskets, with_unions(itemsets, population)).astype(np.float64), {})

    counts_spans = population.referential.counting == "non-overlapped"
    size = recount.sizes[population.referentials[0]]
    try:
        if np.isnan(size):
            size = count_slots(population.engine) if counts_spans else count_individuals(population)
    except CannotEvaluate as error:
        if population.referential.view is not None and not counts_spans:  # every query is joined with the view
            recount.refusals.setdefault(str(error), Place("Referential", population.referentials[0]))
            return Counted(np.full(len(population.queries) + len(population.rules), np.nan), {})
        declared = population.engine.document.referentials
        sized = [row for row in population.referentials if declared[row].size is not None]
        if sized:
            recount.refusals.setdefault(str(error), Place("Referential", sized[0]))
    recount.sizes[population.referentials] = size
    return count_spans(population) if counts_spans else count_distinct(population, size)


def _as_itemsets(population: Population) -> pl.Series | None:
    """Give the queries as lists of the data's item numbers, if the data is baskets and the queries are itemsets."""
    baskets = population.engine.data.baskets
    view = population.referential.view
    if baskets is None or view is None or population.referential.counting == "non-overlapped":
        return None
    if not lists_baskets(population.engine.document, view):
        return None
    document = in_form(population.engine.document, "short")
    if not are_itemsets(document)[population.queries].all():
        return None
    names = pl.Series(item_names(document), dtype=pl.String)
    numbers = names.cast(pl.Enum(baskets.items), strict=False).to_physical().cast(pl.UInt32)
    in_no_basket = len(baskets.items)
    atom_lists = document.query_table["atoms"].gather(population.queries)
    return renumbered(atom_lists, numbers.fill_null(in_no_basket).to_numpy())
