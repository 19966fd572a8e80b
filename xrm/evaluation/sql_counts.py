"""Counting any queries and rules by SQL, without a statement for each.

A conjunction falls into parts that share no existential variable. Each distinct part is answered once. An individual
is then a basket of the parts that the individual satisfies, and every query and rule is an itemset to count.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.base.lists import Floats, Ints, Lists
from xrm.base.messages import quoted
from xrm.compiling import kernel
from xrm.data.baskets.counting import SetCounter
from xrm.evaluation.populations import Population, individuals_of, with_unions
from xrm.logic.formulas import And, Formula, conjunction, free_variables
from xrm.logic.rewriting import closed_over, independent_parts
from xrm.model.declarations import Predicate
from xrm.sql.engine import Engine
from xrm.sql.sources import CannotEvaluate


class Counted(NamedTuple):
    """The counts of a population's queries and then of its rules, and the cause for each position that is NaN."""

    counts: Floats
    refusals: dict[int, str]


def count_slots(engine: Engine) -> int:
    """Count the distinct slots of a trace."""
    return engine.data.rows(Predicate("slot", 1)).frame.drop_nulls().n_unique()


def count_individuals(population: Population) -> int:
    """Count the answers of the population's view. Raise CannotEvaluate if no view can be answered."""
    engine = population.engine
    if population.referential.view is None:
        variables = ", ".join(map(quoted, population.variables))
        raise CannotEvaluate(f"no view lists the values of {variables}, so the referential's size cannot be counted")
    table, refusals = engine.answer(individuals_of(engine.document, population.referential), population.variables)
    if refusals:
        raise CannotEvaluate(refusals[0])
    return int(engine.fetch(f"SELECT count(*) FROM {table}").item())


def _decompose(population: Population) -> tuple[list[Formula], pl.Series]:
    """Give the distinct parts of the population's queries, and for each query the numbers of its parts."""
    document = population.engine.document
    table = document.query_table[population.queries]
    atom_lists = Lists.from_column(table["atoms"])
    numbers: dict[Formula, int] = {}

    # Most queries are simple: each atom has only counted variables, and so is a part. Without a view, a part might
    # bound no variable, so then a query stays whole.
    has_view = population.referential.view is not None
    variables = set(population.variables)
    has_existential = np.zeros(len(document.atoms), np.bool_)
    for row in np.unique(atom_lists.cells).tolist():
        has_existential[row] = not free_variables(document.atoms[row].atom) <= variables
    is_simple = table["atoms"].is_not_null().to_numpy() & ~atom_lists.holds_any(has_existential) & has_view
    simple_lists = atom_lists.keeping_cells(is_simple[atom_lists.owners])
    part_of_atom = np.zeros(len(document.atoms), np.uint32)
    for row in np.unique(simple_lists.cells).tolist():
        part_of_atom[row] = numbers.setdefault(document.atoms[row].atom, len(numbers))
    sets = simple_lists.renumbered(part_of_atom).to_column()
    if is_simple.all():
        return list(numbers), sets

    other_sets = []
    for id, rows in table.filter(~is_simple).select("id", "atoms").iter_rows():
        formula = document.query_formulas[id] if rows is None else conjunction(document.atoms[n].atom for n in rows)
        parts: Iterable[Formula] = independent_parts(formula, population.variables) if has_view else [formula]
        other_sets.append([numbers.setdefault(part, len(numbers)) for part in parts])
    positions = np.arange(len(sets))
    positions[~is_simple] = len(sets) + np.arange(len(other_sets))
    return list(numbers), pl.concat([sets, pl.Series(other_sets, dtype=sets.dtype)]).gather(positions)


def count_distinct(population: Population, size: float) -> Counted:
    """Count the individuals that satisfy each query and rule."""
    parts, sets = _decompose(population)
    sets = with_unions(sets, population)
    table, refused_parts = population.engine.answer(population.bounded(parts), population.variables)
    keys = ", ".join(f"k{position}" for position in range(len(population.variables)))
    satisfied = population.engine.fetch(f"SELECT list(q::UINTEGER) FROM {table} GROUP BY {keys}").to_series()
    baskets = Lists.from_column(satisfied)
    counts = SetCounter.of(sets, len(parts)).count(baskets).astype(np.float64)
    counts[(sets.list.len() == 0).to_numpy()] = size  # the empty set also holds where no part is satisfied
    if not refused_parts:
        return Counted(counts, {})
    first_refused = sets.list.filter(pl.element().is_in(list(refused_parts))).list.first()
    positions = first_refused.is_not_null().arg_true()
    counts[positions.to_numpy()] = np.nan
    causes = [refused_parts[part] for part in first_refused.drop_nulls()]
    return Counted(counts, dict(zip(positions, causes, strict=True)))


def count_spans(population: Population) -> Counted:
    """Count the most spans that satisfy each query and rule without overlapping."""
    engine = population.engine
    queries = [
        closed_over(engine.document.formula_at(row), population.variables) for row in population.queries.tolist()
    ]
    rules = [And((queries[left], queries[right])) for left, right in zip(*population.sides(), strict=True)]
    formulas = population.bounded([*queries, *rules])
    counts = np.zeros(len(formulas))
    if len(population.variables) == 2:
        table, refusals = engine.answer(formulas, population.variables)
        ends = "TRY_CAST(k0 AS DOUBLE) AS first, TRY_CAST(k1 AS DOUBLE) AS last"
        spans = engine.fetch(f"SELECT q, {ends} FROM {table} ORDER BY q, last")
        formula, first, last = (column.to_numpy(writable=True) for column in spans)
        _count_disjoint(formula, first, last, counts)
        unreadable = spans.filter(pl.any_horizontal(pl.all().is_null()))["q"].unique()
        refusals |= dict.fromkeys(unreadable, "a span's start or end is not a number")
    else:
        cause = "non-overlapped counting needs two variables, a span's start and its end"
        refusals = dict.fromkeys(range(len(formulas)), cause)
    counts[list(refusals)] = np.nan
    return Counted(counts, refusals)


@kernel
def _count_disjoint(formula: Ints, first: Floats, last: Floats, counts: Floats) -> None:
    """Count each formula's disjoint spans, which come sorted by formula and then by their ends.

    Taking each span that starts after the last span taken gives the most, since the earliest end leaves most room.
    """
    taken_until = 0.0
    for span in range(len(formula)):
        if counts[formula[span]] == 0 or first[span] > taken_until:
            counts[formula[span]] += 1
            taken_until = last[span]
