"""From a database and options to a document."""

import logging
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

import xrm
from xrm.plugin import (
    DeclaredAtom,
    Predicate,
    Provenance,
    Referential,
    Threshold,
    counted,
    nested,
    parallel_map,
    progress,
    rules_from_counts,
)

from ..thresholds import Attempt, TooMany, choose_count, least_count, within_limit
from .coding import OPEN
from .kernels import Criteria, Ints, Parts, Queries, combined, rules_from
from .problem import Problem
from .skeletons import MAX_WORDS, PartSearch, TooLarge

if TYPE_CHECKING:
    from . import Relational

log = logging.getLogger("xrm")
DEFAULT_MINSUP = 0.1
FEW_ENOUGH_RULES = 1_000_000
_FEW_ENOUGH_STEPS = 4 * 10**9
_MOST_STEPS = 10**12
_FIXES = "raise --minsup", "lower --max-atoms", "name fewer columns with --join and --constant"


def mine(data: object, options: "Relational") -> xrm.Document:
    problem = Problem(data, options)
    size, search = problem.coding.size, PartSearch(problem.coding, problem.background, options.max_atoms)
    log.info(f"{problem.view.symbol}({', '.join(problem.view.variables)}): {counted(size, 'individual')}")

    def attempt(min_count: int, budget: int) -> Attempt:
        counts = _queries(problem, search, min_count, budget)[1].counts
        return Attempt(counts, len(counts))

    stated, minsup = options.stated_count(size), options.minsup
    if stated is None and options.top_k is None:
        stated, minsup = least_count(DEFAULT_MINSUP, size), DEFAULT_MINSUP
    try:
        with within_limit(options, "queries", *_FIXES):
            min_count = choose_count(options, stated, attempt, size, size, "query", size)
            parts, queries = _queries(problem, search, min_count, options.max_results)
        with within_limit(
            options, "rules", "lower --max-rule-atoms", "raise --minconf or --minlift", "fix --consequent"
        ):
            rules, heads, settled = _rules(problem, options, parts, queries, min_count)
    except TooLarge as error:
        raise xrm.InputError(f"the search was stopped: {error}. To narrow it, {', or '.join(_FIXES)}.") from None
    if not len(queries.counts):
        log.warning(
            "No query is frequent: lower --minsup, or check the joins and constants above."
            if size
            else "There is no individual."
        )
    if (minsup is None or min_count != stated) and min_count <= size:
        minsup = min_count / size
    document = _document(problem, parts, queries, rules, heads)
    return replace(
        document,
        minsups=() if minsup is None else (Threshold(minsup, "r"),),
        minconfs=(Threshold(options.minconf, "r"),) if options.rules else (),
    ).with_parameters(min_count=str(min_count), **settled)


def _queries(problem: Problem, search: PartSearch, min_count: int, limit: int) -> tuple[Parts, Queries]:
    parts = search.run(min_count, limit)
    room, most = parts.atoms.shape[1], min(limit, MAX_WORDS // (parts.bits.shape[1] + 8))
    with progress("Combining"):
        rows = combined(parts, problem.background, min_count, most)
    if len(rows) > most:
        raise TooMany if most == limit else TooLarge(f"over {most:,} queries would not fit in memory")
    numbers = rows[:, :room].astype(np.int64) - 1
    sizes = np.append(parts.sizes, 0)[numbers].sum(axis=1)
    order = np.argsort(sizes, kind="stable")
    bits = np.ascontiguousarray(rows[order, room:])
    return parts, Queries(numbers[order], sizes[order], bits, np.bitwise_count(bits).sum(axis=1, dtype=np.int64))


def _rules(
    problem: Problem, options: "Relational", parts: Parts, queries: Queries, min_count: int
) -> tuple[Ints, Queries | None, dict[str, str]]:
    """Rows of an antecedent, a consequent and their count; the fixed consequent, if any; and what was settled."""
    if not options.rules or not len(queries.counts):
        return np.empty((0, 3), np.int64), None, {}
    heads, head_parts = (queries, parts) if problem.consequent is None else problem.head()
    words, sizes = queries.bits.shape[1], np.bincount(queries.sizes)

    def find(atoms: int, most: int, most_steps: int) -> Ints:
        pairs = np.convolve(sizes, np.bincount(heads.sizes))[: atoms + 1].sum()
        if int(pairs) * (words + 2) > most_steps:
            raise TooLarge(f"there are {pairs:,} pairs of queries to count, unless you lower --max-rule-atoms")
        criteria = Criteria(
            min_count, options.minconf, options.minlift or 0.0, problem.coding.size, atoms, most, heads is not queries
        )

        def search(first: int, step: int = 64) -> Ints:
            last = min(first + step, len(queries.counts))
            return rules_from(queries, parts, heads, head_parts, problem.background, criteria, first, last).astype(
                np.int64
            )

        found, firsts = [search(0, 0)], range(0, len(queries.counts), 64)
        with progress("Finding rules", len(firsts)) as advance:
            for block in parallel_map(search, firsts):
                found.append(block)
                if (most := most - len(block)) < 0:
                    raise TooMany
                advance(1)
        return np.concatenate(found)

    whole = 2 * options.max_atoms
    if problem.consequent is not None or options.max_rule_atoms:
        if heads is not queries and heads.counts[0] < min_count:
            log.warning(f"The consequent holds of {heads.counts[0]:,} individuals, which is too few for any rule.")
        atoms = whole if heads is not queries else options.max_rule_atoms or whole
        return find(atoms, options.max_results, _MOST_STEPS), None if heads is queries else heads, {}
    for atoms in range(whole, 1, -1):
        try:
            rules = find(
                atoms,
                *(
                    (min(FEW_ENOUGH_RULES, options.max_results), _FEW_ENOUGH_STEPS)
                    if atoms > 2
                    else (options.max_results, _MOST_STEPS)
                ),
            )
            break
        except (TooMany, TooLarge):
            if atoms == 2:
                raise
    if atoms < whole:
        log.info(f"Longer rules would be too many, so a rule has at most {atoms} atoms: --max-rule-atoms {atoms}")
    return rules, None, {"max_rule_atoms": str(atoms)}


def _atoms(parts: Parts, queries: Queries) -> tuple[Ints, Ints]:
    """The distinct atoms, and those of each query end to end. Each part's variables come after the ones before."""
    if not len(queries.counts):
        return np.empty((0, 0), np.int64), np.empty(0, np.int64)
    variables = np.append(np.maximum(-1 - parts.atoms.min(axis=(1, 2)), 0), 0)[queries.parts]
    shifts, is_used = np.cumsum(variables, axis=1) - variables, queries.parts >= 0
    span = int(shifts.max()) + 1
    placed, which = np.unique(queries.parts[is_used] * span + shifts[is_used], return_inverse=True)
    atoms = parts.atoms[placed // span].astype(np.int64)
    atoms -= (placed % span)[:, None, None] * (atoms < OPEN)
    is_atom, numbers = atoms[:, :, 0] >= 0, np.full(atoms.shape[:2], -1)
    distinct, numbers[is_atom] = np.unique(atoms[is_atom], axis=0, return_inverse=True)
    cells = numbers[which].ravel()
    return distinct, cells[cells >= 0]


def _document(problem: Problem, parts: Parts, queries: Queries, rules: Ints, head: Queries | None) -> xrm.Document:
    (distinct, cells), size = _atoms(parts, queries), problem.coding.size
    table = pl.DataFrame({"atoms": nested(pl.Series(cells, dtype=pl.UInt32), queries.sizes), "count": queries.counts})
    (left, right, both), formulas = rules.T, {}
    if head is not None and problem.consequent is not None and len(rules):
        right, formulas = right + table.height, {f"q{table.height + 1}": problem.consequent}
        table = pl.concat([table, pl.DataFrame({"count": head.counts, "auxiliary": True})], how="diagonal")
    predicates = {each.symbol: each for each in problem.declared.predicates}
    for name, columns in problem.coding.tables.items():
        predicates[name] = Predicate(name, tuple(columns))
    document = xrm.Document(
        provenance=(Provenance(sources=problem.database.sources, parameters=tuple(problem.language.parameters)),),
        attributes=tuple(dict.fromkeys(name for each in predicates.values() for name in each.attributes)),
        predicates=tuple(predicates.values()),
        atoms=tuple(DeclaredAtom(f"a{n}", problem.coding.decoded(atom)) for n, atom in enumerate(distinct.tolist(), 1)),
        views=(problem.view,),
        referentials=(Referential("r", problem.view.symbol, size=size),),
        query_table=table.with_columns(support=table["count"].to_numpy() / max(size, 1)),
        rule_table=rules_from_counts(left, right, both, table["count"].to_numpy(), size),
        query_formulas=formulas,
    )
    return xrm.in_form(document, "short") if formulas else document
