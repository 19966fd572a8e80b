"""From queries and rules as numbers to a document."""

import numpy as np
import polars as pl

import xrm
from xrm.plugin import DocumentBuilder, Ints, Lists, Predicate, Provenance, Referential, rules_from_counts

from .arrays import NO_PART, Parts, Queries
from .coding import OPEN, TABLE, Coding
from .comparisons import with_comparisons
from .task import MiningTask

REFERENTIAL = "r"


def as_document(task: MiningTask, parts: Parts, queries: Queries, rules: Ints) -> xrm.Document:
    """Make a document of the queries, and of the rules as `RuleSearch` gives them."""
    size = task.coding.size
    predicates = dict(task.declared.predicates_by_symbol)
    predicates |= {table: Predicate(table, tuple(names)) for table, names in task.coding.tables.items()}
    attributes = dict.fromkeys(name for predicate in predicates.values() for name in predicate.attributes)
    distinct_atoms, query_atoms = _atoms_of(parts, queries, task.coding)

    builder = DocumentBuilder()
    builder.add_predicates(predicates.values())
    builder.add_views([task.view])
    builder.add_referential(Referential(REFERENTIAL, task.view.symbol, size=size))
    for atom in distinct_atoms.tolist():
        decoded = task.coding.decoded(atom)
        if task.coding.is_comparison(atom):
            builder.add_predicates([Predicate(decoded.symbol, len(decoded.terms))])
        builder.append_atom(decoded)

    query_table = pl.DataFrame({"atoms": query_atoms.to_column(), "count": queries.counts})
    antecedents, consequents, rule_counts = rules.T
    formulas = {}
    if task.consequent is not None and len(rules):
        # The fixed consequent can be any formula. It follows the queries, and only as the side of rules.
        head, _ = task.fixed_head
        consequents = consequents + query_table.height
        formulas[f"q{query_table.height + 1}"] = task.consequent
        query_table = pl.concat([query_table, pl.DataFrame({"count": head.counts, "auxiliary": True})], how="diagonal")
    counts = query_table["count"].to_numpy()
    document = builder.build(
        provenance=(Provenance(sources=task.database.sources, parameters=tuple(task.language.parameters)),),
        attributes=tuple(attributes),
        query_table=query_table.with_columns(support=counts / max(size, 1)),
        rule_table=rules_from_counts(antecedents, consequents, rule_counts, counts, size),
        query_formulas=formulas,
    )
    return xrm.in_form(document, "short") if formulas else document


def _atoms_of(parts: Parts, queries: Queries, coding: Coding) -> tuple[Ints, Lists]:
    """Give the distinct atoms, and each query's atoms by their rows among those.

    In a query, each part's existential variables are numbered after those of the parts before. So what a part's atoms
    are depends on the part and on that shift, and each such placement is spelt out once.
    """
    if not len(queries.counts):
        return np.empty((0, 0), np.int64), Lists.from_lengths(queries.sizes, np.empty(0, np.uint32))
    part_atoms = with_comparisons(parts.atoms, coding)
    variables_of_part = np.maximum(OPEN - part_atoms.min(axis=(1, 2)), 0)
    is_part = queries.parts != NO_PART
    variables = np.where(is_part, variables_of_part[queries.parts], 0)
    shifts = np.cumsum(variables, axis=1) - variables

    shift_count = int(shifts.max()) + 1
    keys = queries.parts[is_part] * shift_count + shifts[is_part]
    placements, placement_of_use = np.unique(keys, return_inverse=True)
    placed_parts, placed_shifts = np.divmod(placements, shift_count)
    atoms = part_atoms[placed_parts].astype(np.int64)
    atoms = np.where(atoms < OPEN, atoms - placed_shifts[:, None, None], atoms)

    is_atom = atoms[:, :, TABLE] != OPEN
    distinct, atom_rows = np.unique(atoms[is_atom], axis=0, return_inverse=True)
    atoms_of_placements = Lists.from_lengths(is_atom.sum(axis=1), atom_rows)
    atoms_of_uses = atoms_of_placements.gather(placement_of_use)
    lengths = np.zeros(queries.parts.shape, np.int64)
    lengths[is_part] = atoms_of_uses.lengths
    return distinct, Lists.from_lengths(lengths.sum(axis=1), atoms_of_uses.cells)
