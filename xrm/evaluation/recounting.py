"""True counts for a document's queries and rules, without a statement for each.

A conjunction falls into parts that share no existential variable. Each distinct part is answered once. An individual
is then a basket of the parts that it satisfies, and every query and rule is an itemset to count.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.lists import flattened, nested
from xrm.base.messages import quoted
from xrm.checks.findings import Place
from xrm.compiling import kernel
from xrm.data.baskets.counting import counter_of
from xrm.kinds.itemsets import are_itemsets, item_names, lists_baskets
from xrm.logic.formulas import And, Atom, Formula, Variable, conjunction, free_variables
from xrm.logic.rewriting import closed_over, independent_parts
from xrm.model.declarations import Predicate, Referential
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.model.joining import renumbered
from xrm.model.tags import QUERY
from xrm.sql.engine import Engine
from xrm.sql.sources import CannotEvaluate

Floats = NDArray[np.float64]


@dataclass
class Recount:
    """NaN where something could not be counted, and then `refusals` has the cause and its first place."""

    sizes: Floats
    queries: Floats
    rules: Floats
    refusals: dict[str, Place] = field(default_factory=dict)

    @classmethod
    def of(cls, document: Document) -> "Recount":
        lengths = len(document.referentials), document.query_table.height, document.rule_table.height
        sizes, queries, rules = (np.full(length, np.nan) for length in lengths)
        return cls(sizes, queries, rules)


def individuals_of(document: Document, referential: Referential) -> list[Formula]:
    """What every query of the referential is joined with."""
    variables = tuple(map(Variable, document.individuals(referential)))
    return [] if referential.view is None else [Atom(referential.view, variables)]


def query_formula(document: Document, row: int) -> Formula:
    id, atoms = document.query_table.select("id", "atoms").row(row)
    return document.query_formulas[id] if atoms is None else conjunction(document.atoms[n].atom for n in atoms)


def recount(engine: Engine, number: int, into: Recount) -> None:
    """Count the referential with this number, and its queries and rules."""
    document, referential = engine.document, engine.document.referentials[number]
    variables, within = document.individuals(referential), individuals_of(document, referential)
    is_ours = (document.query_table["referential"] == number).to_numpy()
    queries = np.flatnonzero(is_ours)
    rules = np.flatnonzero(is_ours[document.rule_table["antecedent"].to_numpy()])
    local = np.cumsum(is_ours) - 1
    left, right = (local[document.rule_table[side].to_numpy()[rules]] for side in ("antecedent", "consequent"))
    baskets, itemsets = engine.data.baskets, _as_itemsets(engine, referential, queries)
    if baskets is not None and itemsets is not None:
        counts = baskets.count(_with_unions(itemsets, left, right))
        into.sizes[number], into.queries[queries], into.rules[rules] = len(baskets), *np.split(counts, [len(queries)])
        return
    try:
        into.sizes[number] = _size(engine, referential)
    except CannotEvaluate as error:
        is_fatal = bool(within) and referential.counting != "non-overlapped"
        if is_fatal or referential.size is not None:
            into.refusals.setdefault(str(error), Place("Referential", number))
        if is_fatal:
            return
    if referential.counting == "non-overlapped":
        formulas = [closed_over(query_formula(document, row), variables) for row in queries.tolist()]
        formulas += [And((formulas[a], formulas[c])) for a, c in zip(left, right, strict=True)]
        found, refusals = _count_spans(engine, [conjunction([each, *within]) for each in formulas], variables)
    else:
        parts, sets = _decomposed(document, queries, variables, is_bounded=bool(within))
        bounded = [conjunction([each, *within]) for each in parts]
        found, refusals = _count_distinct(
            engine, bounded, _with_unions(sets, left, right), variables, into.sizes[number]
        )
    into.queries[queries], into.rules[rules] = np.split(found, [len(queries)])
    for row, cause in sorted(refusals.items()):
        if row < len(queries):
            into.refusals.setdefault(cause, Place(QUERY, int(queries[row])))


def _as_itemsets(engine: Engine, referential: Referential, queries: NDArray[np.intp]) -> pl.Series | None:
    """The queries as lists of the data's item numbers, if the data is baskets and they are that simple."""
    baskets, document = engine.data.baskets, engine.document
    if baskets is None or referential.view is None or not lists_baskets(document, referential.view):
        return None
    if not are_itemsets(document := in_form(document, "short"))[queries].all():
        return None
    numbers = pl.Series(item_names(document), dtype=pl.String).cast(pl.Enum(baskets.items), strict=False).to_physical()
    return renumbered(
        document.query_table["atoms"].gather(queries), numbers.cast(pl.UInt32).fill_null(len(baskets.items)).to_numpy()
    )


def _with_unions(sets: pl.Series, left: NDArray[np.intp], right: NDArray[np.intp]) -> pl.Series:
    """The queries' sets, and then each rule's two together."""
    unions = pl.select(pl.concat_list(pl.lit(sets.gather(left)), pl.lit(sets.gather(right)))).to_series()
    return pl.concat([sets, unions]) if len(left) else sets


def _size(engine: Engine, referential: Referential) -> int:
    document = engine.document
    if referential.counting == "non-overlapped":
        return engine.data.rows(Predicate("slot", 1)).frame.drop_nulls().n_unique()
    if referential.view is None:
        raise CannotEvaluate(
            f"no view lists the individuals of {quoted(referential.id)}, so its size cannot be counted"
        )
    table, refusals = engine.answer(individuals_of(document, referential), document.individuals(referential))
    if refusals:
        raise CannotEvaluate(refusals[0])
    return int(engine.fetch(f"SELECT count(*) FROM {table}").item())


def _decomposed(
    document: Document, rows: NDArray[np.intp], variables: tuple[str, ...], *, is_bounded: bool
) -> tuple[list[Formula], pl.Series]:
    """The distinct parts, and the numbers of each query's. Without a view, a part might bound nothing."""
    table, atoms = document.query_table[rows], [each.atom for each in document.atoms]
    cells, lengths = flattened(table["atoms"])
    stands_alone = np.array([is_bounded and free_variables(atom) <= set(variables) for atom in atoms], dtype=bool)
    is_simple = table["atoms"].is_not_null().to_numpy() & is_bounded
    is_simple[np.repeat(np.arange(len(rows)), lengths)[~stands_alone[cells.to_numpy()]]] = False
    simple_cells = cells.to_numpy()[np.repeat(is_simple, lengths)]
    numbers: dict[Formula, int] = {}
    part_of = np.zeros(len(atoms), np.uint32)
    for atom in np.flatnonzero(np.bincount(simple_cells, minlength=len(atoms))).tolist():
        part_of[atom] = numbers.setdefault(atoms[atom], len(numbers))
    sets = nested(pl.Series(part_of[simple_cells]), lengths * is_simple)
    if is_simple.all():
        return list(numbers), sets

    def numbered(id: str, members: list[int] | None) -> list[int]:
        formula = document.query_formulas[id] if members is None else conjunction(atoms[n] for n in members)
        parts: Iterable[Formula] = independent_parts(formula, variables) if is_bounded else [formula]
        return [numbers.setdefault(part, len(numbers)) for part in parts]

    others = pl.Series(
        [numbered(*row) for row in table.filter(~is_simple).select("id", "atoms").iter_rows()], dtype=sets.dtype
    )
    return list(numbers), sets.zip_with(pl.Series(is_simple), others.gather(np.maximum(np.cumsum(~is_simple) - 1, 0)))


def _count_distinct(
    engine: Engine, parts: list[Formula], sets: pl.Series, variables: tuple[str, ...], size: float
) -> tuple[Floats, dict[int, str]]:
    table, refused = engine.answer(parts, variables)
    keys = ", ".join(f"k{n}" for n in range(len(variables)))
    cells, lengths = flattened(engine.fetch(f"SELECT list(q::UINTEGER) FROM {table} GROUP BY {keys}").to_series())
    counts = counter_of(sets, len(parts))(np.concatenate([[0], np.cumsum(lengths)]), cells.to_numpy()).astype(
        np.float64
    )
    counts[(sets.list.len() == 0).to_numpy()] = size  # also the individuals that satisfy no part
    first = sets.list.filter(pl.element().is_in(list(refused))).list.first() if refused else pl.Series(dtype=pl.UInt32)
    rows = first.is_not_null().arg_true()
    counts[rows.to_numpy()] = np.nan
    return counts, {row: refused[part] for row, part in zip(rows, first.drop_nulls(), strict=True)}


def _count_spans(engine: Engine, formulas: list[Formula], variables: tuple[str, ...]) -> tuple[Floats, dict[int, str]]:
    counts = np.zeros(len(formulas))
    if len(variables) != 2:
        return counts + np.nan, {0: "non-overlapped counting needs two variables, a span's start and its end"}
    table, refusals = engine.answer(formulas, variables)
    spans = engine.fetch(
        f"SELECT q, TRY_CAST(k0 AS DOUBLE) AS first, TRY_CAST(k1 AS DOUBLE) AS last FROM {table} ORDER BY q, last"
    )
    query, first, last = (column.to_numpy(writable=True) for column in spans)
    _count_disjoint(query, first, last, counts)
    unreadable = spans.filter(pl.any_horizontal(pl.all().is_null()))["q"].unique()
    refusals |= dict.fromkeys(unreadable, "a span's start or end is not a number")
    counts[list(refusals)] = np.nan
    return counts, refusals


@kernel
def _count_disjoint(query: NDArray[np.int64], first: Floats, last: Floats, counts: Floats) -> None:
    """Taking spans by their end, each that starts after the last one taken, gives the most."""
    taken_until = 0.0
    for span in range(len(query)):
        if counts[query[span]] == 0 or first[span] > taken_until:
            counts[query[span]] += 1
            taken_until = last[span]
