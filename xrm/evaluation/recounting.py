"""True counts for a document's queries and rules, without a statement for each.

A conjunction falls into parts that share no existential variable. Each distinct part is answered once. An individual
is then a basket of the parts that it satisfies, and every query and rule is an itemset to count.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.base.lists import Floats, Ints, Lists, Rows, known_or, rows_by_group
from xrm.base.messages import quoted
from xrm.checks.findings import Place
from xrm.compiling import kernel
from xrm.data.baskets.counting import SetCounter
from xrm.evaluation.case_counts import count_cases
from xrm.evaluation.counters import Answer, Counter, Task
from xrm.evaluation.engines import Engines
from xrm.evaluation.forecast_counts import count_forecast_rules
from xrm.evaluation.group_counts import count_groups
from xrm.evaluation.horn_counter import count_on_graph
from xrm.evaluation.sequence_counts import count_sequential
from xrm.kinds.itemsets import are_itemsets, item_names, lists_baskets
from xrm.logic.formulas import And, Atom, Formula, Variable, conjunction, free_variables
from xrm.logic.rewriting import closed_over, independent_parts
from xrm.model.declarations import Predicate, Referential
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.model.joining import renumbered
from xrm.model.tags import QUERY, RULE
from xrm.sql.engine import Engine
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


class _Counted(NamedTuple):
    """The counts of a group's queries and then of its rules, and the cause for each position that is NaN."""

    counts: Floats
    refusals: dict[int, str]


@dataclass(frozen=True)
class _Group:
    """Referentials that count the same individuals on the same data, with their queries and rules."""

    engine: Engine
    referentials: list[int]
    queries: Rows
    rules: Rows

    @property
    def referential(self) -> Referential:
        """The referential that stands for all of the group's."""
        return self.engine.document.referentials[self.referentials[0]]

    @property
    def variables(self) -> tuple[str, ...]:
        """The variables whose values are counted."""
        return self.engine.document.individuals(self.referential)

    def sides(self) -> tuple[Rows, Rows]:
        """Give each rule's antecedent and consequent, as positions among the group's queries."""
        document = self.engine.document
        antecedents = np.searchsorted(self.queries, document.antecedents[self.rules])
        consequents = np.searchsorted(self.queries, document.consequents[self.rules])
        return antecedents, consequents

    def bounded(self, formulas: Iterable[Formula]) -> list[Formula]:
        """Restrict each formula to the group's individuals."""
        within = individuals_of(self.engine.document, self.referential)
        return [conjunction([formula, *within]) for formula in formulas]

    def place_of(self, position: int) -> Place:
        """Give the place of one of the group's queries or, after the queries, of one of its rules."""
        if position < len(self.queries):
            return Place(QUERY, int(self.queries[position]))
        return Place(RULE, int(self.rules[position - len(self.queries)]))


def individuals_of(document: Document, referential: Referential) -> list[Formula]:
    """Give what every query of the referential is joined with: the atom of its view, if it has a view."""
    if referential.view is None:
        return []
    return [Atom(referential.view, tuple(map(Variable, document.individuals(referential))))]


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
    for whole_group in _groups(engines):
        if is_counted[whole_group.referentials].all():
            continue
        group = _left_by_counters(whole_group, recount)
        if group is None:
            continue
        counts, refusals = _count_group(group, recount)
        recount.queries[group.queries] = counts[: len(group.queries)]
        recount.rules[group.rules] = counts[len(group.queries) :]
        for position, cause in sorted(refusals.items()):
            recount.refusals.setdefault(cause, group.place_of(position))
    return recount


def _left_by_counters(group: _Group, recount: Recount) -> _Group | None:
    """Record what the specialised counters can count, and give the rest of the group, or None if nothing is left."""
    document = group.engine.document
    for counter in _COUNTERS:
        answer = counter(Task(document, group.engine.data, group.referential, group.queries, group.rules))
        if answer is None:
            continue
        _record(answer, group, recount)
        rules = group.rules[np.isnan(recount.rules[group.rules])]
        uncounted = group.queries[np.isnan(recount.queries[group.queries])]
        queries = np.unique(np.concatenate([uncounted, document.antecedents[rules], document.consequents[rules]]))
        group = replace(group, queries=queries, rules=rules)
        if not len(queries) and not _lacks_size(group, recount):
            return None
    return group


def _record(answer: Answer, group: _Group, recount: Recount) -> None:
    recount.queries[group.queries] = known_or(answer.queries, recount.queries[group.queries])
    recount.rules[group.rules] = known_or(answer.rules, recount.rules[group.rules])
    if not np.isnan(answer.size):
        recount.sizes[group.referentials] = answer.size
    for name, counts in answer.further.items():
        recount.further.setdefault(name, np.full(len(recount.rules), np.nan))[group.rules] = counts


def _lacks_size(group: _Group, recount: Recount) -> bool:
    """Tell whether the group's size is still to be counted, or to be refused because a referential states a size."""
    referential = group.referential
    is_stated = not np.isnan(group.engine.document.sizes[group.referentials]).all()
    has_size = is_stated or referential.view is not None or referential.counting == "non-overlapped"
    return has_size and bool(np.isnan(recount.sizes[group.referentials[0]]))


def count_atoms(engines: Engines) -> pl.Series:
    """Give for each itemset the count of each of its items alone, and null for any other query."""
    lists = pl.Series(dtype=pl.List(pl.Int64)).clear(engines.document.query_table.height)
    for group in _groups(engines):
        baskets = group.engine.data.baskets
        itemsets = _as_itemsets(group)
        if baskets is None or itemsets is None or not len(itemsets):
            continue
        numbers = np.arange(len(baskets.items) + 1)  # the last number is for an item that no basket has
        singles = Lists.from_lengths(np.ones_like(numbers), numbers)
        counts = Lists.from_column(itemsets).to_column(pl.Series(baskets.count(singles.to_column())))
        is_own = np.isin(np.arange(len(lists)), group.queries)
        lists = counts.gather(np.maximum(np.cumsum(is_own) - 1, 0)).zip_with(pl.Series(is_own), lists)
    return lists


def _groups(engines: Engines) -> Iterator[_Group]:
    """Group the referentials, so that the work grows with the number of distinct ones only."""
    document = engines.document
    members: dict[tuple[Engine, Hashable], list[int]] = defaultdict(list)
    for row, referential in enumerate(document.referentials):
        members[engines.engine_for(referential), meaning_of(document, referential)].append(row)
    group_of = np.zeros(len(document.referentials), np.intp)
    for number, rows in enumerate(members.values()):
        group_of[rows] = number
    queries = rows_by_group(group_of[document.query_referentials], len(members))
    rules = rows_by_group(group_of[document.rule_referentials], len(members))
    for number, ((engine, _), rows) in enumerate(members.items()):
        yield _Group(engine, rows, queries[number], rules[number])


def meaning_of(document: Document, referential: Referential) -> Hashable:
    """Give a key that is equal for referentials that count the same individuals in the same way."""
    if referential.view is None:
        return referential.counting, referential.variables
    view = document.views_by_symbol[referential.view]
    return referential.counting, view.variables, document.formula_of(view.query)


def _count_group(group: _Group, recount: Recount) -> _Counted:
    """Count a group's queries and rules, and record its size in the recount."""
    baskets = group.engine.data.baskets
    itemsets = _as_itemsets(group)
    if baskets is not None and itemsets is not None:
        recount.sizes[group.referentials] = len(baskets)
        return _Counted(baskets.count(_with_unions(itemsets, group)).astype(np.float64), {})

    counts_spans = group.referential.counting == "non-overlapped"
    size = recount.sizes[group.referentials[0]]
    try:
        if np.isnan(size):
            size = _count_slots(group.engine) if counts_spans else _count_individuals(group)
    except CannotEvaluate as error:
        if group.referential.view is not None and not counts_spans:  # every query is joined with the view
            recount.refusals.setdefault(str(error), Place("Referential", group.referentials[0]))
            return _Counted(np.full(len(group.queries) + len(group.rules), np.nan), {})
        sized = [row for row in group.referentials if group.engine.document.referentials[row].size is not None]
        if sized:
            recount.refusals.setdefault(str(error), Place("Referential", sized[0]))
    recount.sizes[group.referentials] = size
    return _count_spans(group) if counts_spans else _count_distinct(group, size)


def _as_itemsets(group: _Group) -> pl.Series | None:
    """Give the queries as lists of the data's item numbers, if the data is baskets and the queries are itemsets."""
    baskets = group.engine.data.baskets
    view = group.referential.view
    if baskets is None or view is None or group.referential.counting == "non-overlapped":
        return None
    if not lists_baskets(group.engine.document, view):
        return None
    document = in_form(group.engine.document, "short")
    if not are_itemsets(document)[group.queries].all():
        return None
    names = pl.Series(item_names(document), dtype=pl.String)
    numbers = names.cast(pl.Enum(baskets.items), strict=False).to_physical().cast(pl.UInt32)
    in_no_basket = len(baskets.items)
    return renumbered(document.query_table["atoms"].gather(group.queries), numbers.fill_null(in_no_basket).to_numpy())


def _with_unions(sets: pl.Series, group: _Group) -> pl.Series:
    """Give the queries' sets, and after them the union of each rule's two sets."""
    if not len(group.rules):
        return sets
    antecedents, consequents = group.sides()
    unions = pl.concat_list(pl.lit(sets.gather(antecedents)), pl.lit(sets.gather(consequents)))
    return pl.concat([sets, pl.select(unions).to_series()])


def _count_slots(engine: Engine) -> int:
    return engine.data.rows(Predicate("slot", 1)).frame.drop_nulls().n_unique()


def _count_individuals(group: _Group) -> int:
    engine = group.engine
    if group.referential.view is None:
        variables = ", ".join(map(quoted, group.variables))
        raise CannotEvaluate(f"no view lists the values of {variables}, so the referential's size cannot be counted")
    table, refusals = engine.answer(individuals_of(engine.document, group.referential), group.variables)
    if refusals:
        raise CannotEvaluate(refusals[0])
    return int(engine.fetch(f"SELECT count(*) FROM {table}").item())


def _decompose(group: _Group) -> tuple[list[Formula], pl.Series]:
    """Give the distinct parts of the group's queries, and for each query the numbers of its parts."""
    document = group.engine.document
    table = document.query_table[group.queries]
    atom_lists = Lists.from_column(table["atoms"])
    numbers: dict[Formula, int] = {}

    # Most queries are simple: each atom has only counted variables, and so is a part. Without a view, a part might
    # bound no variable, so then a query stays whole.
    has_view = group.referential.view is not None
    variables = set(group.variables)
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
        parts: Iterable[Formula] = independent_parts(formula, group.variables) if has_view else [formula]
        other_sets.append([numbers.setdefault(part, len(numbers)) for part in parts])
    positions = np.arange(len(sets))
    positions[~is_simple] = len(sets) + np.arange(len(other_sets))
    return list(numbers), pl.concat([sets, pl.Series(other_sets, dtype=sets.dtype)]).gather(positions)


def _count_distinct(group: _Group, size: float) -> _Counted:
    """Count the individuals that satisfy each query and rule."""
    parts, sets = _decompose(group)
    sets = _with_unions(sets, group)
    table, refused_parts = group.engine.answer(group.bounded(parts), group.variables)
    keys = ", ".join(f"k{position}" for position in range(len(group.variables)))
    satisfied = group.engine.fetch(f"SELECT list(q::UINTEGER) FROM {table} GROUP BY {keys}").to_series()
    baskets = Lists.from_column(satisfied)
    counts = SetCounter.of(sets, len(parts)).count(baskets).astype(np.float64)
    counts[(sets.list.len() == 0).to_numpy()] = size  # the empty set also holds where no part is satisfied
    if not refused_parts:
        return _Counted(counts, {})
    first_refused = sets.list.filter(pl.element().is_in(list(refused_parts))).list.first()
    positions = first_refused.is_not_null().arg_true()
    counts[positions.to_numpy()] = np.nan
    causes = [refused_parts[part] for part in first_refused.drop_nulls()]
    return _Counted(counts, dict(zip(positions, causes, strict=True)))


def _count_spans(group: _Group) -> _Counted:
    """Count the most spans that satisfy each query and rule without overlapping."""
    engine = group.engine
    queries = [closed_over(engine.document.formula_at(row), group.variables) for row in group.queries.tolist()]
    rules = [And((queries[left], queries[right])) for left, right in zip(*group.sides(), strict=True)]
    formulas = group.bounded([*queries, *rules])
    counts = np.zeros(len(formulas))
    if len(group.variables) == 2:
        table, refusals = engine.answer(formulas, group.variables)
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
    return _Counted(counts, refusals)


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
