"""From rules as labels to a document, with the measures under the names that AMIE's rules have when they are read."""

from collections.abc import Mapping

import numpy as np
import polars as pl

import xrm
from xrm.graphs import DIFFERENT, RELATED, Graph
from xrm.plugin import (
    Atom,
    Constant,
    DocumentBuilder,
    Ints,
    Lists,
    Predicate,
    Provenance,
    Referential,
    Threshold,
    Variable,
    nested,
    quoted,
)

from .bodies import VARIABLE_NAMES, AtomColumn, Rules, body_atoms
from .options import HornOptions
from .shapes import CONSTANT, Shape, X, Y, constants_of, representatives, row_numbers, steps_of

_REFERENTIALS = {
    (X, Y): Referential("pairs", variables=("x", "y")),
    (X, CONSTANT): Referential("entities", variables=("x",)),
}
_MEASURES = ("head-coverage", "pca-confidence", "pca-body-size", "functional-position")
_COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
_VARIABLES = [Variable(name) for name in VARIABLE_NAMES]


def as_document(graph: Graph, found: Mapping[Shape, Rules], step: Provenance, options: HornOptions) -> xrm.Document:
    """Make a document of the rules, with the highest confidence first."""
    found = {shape: rules for shape, rules in found.items() if len(rules.labels)}
    builder = DocumentBuilder()
    heads = sorted({shape[0] for shape in found}) or [(X, Y)]
    referentials = {head: builder.add_referential(_REFERENTIALS[head]) for head in heads}
    if not found:
        return builder.build(provenance=(step,))

    sides = _Sides(graph)
    tables = []
    for shape, rules in found.items():
        referential = referentials[shape[0]]
        body = body_atoms(shape, rules.labels, is_distinct=options.distinct)
        head = AtomColumn(RELATED, shape[0], rules.labels[:, 0])
        antecedents = sides.add(body, referential, rules.body_sizes)
        consequents = sides.add([head], referential, _head_sizes(graph, head))
        tables.append(_figures(graph, rules).with_columns(antecedent=antecedents, consequent=consequents))
    query_table, query_rows = sides.query_table(builder)
    table = pl.concat(tables).sort("confidence", "count", descending=True, maintain_order=True)
    rule_table = table.select(
        "count",
        "confidence",
        antecedent=query_rows[table["antecedent"].to_numpy()],
        consequent=query_rows[table["consequent"].to_numpy()],
        measures=_measures(table),
    )
    minconfs = (Threshold(options.minconf),) if options.minconf else ()
    return builder.build(provenance=(step,), minconfs=minconfs, query_table=query_table, rule_table=rule_table)


def _head_sizes(graph: Graph, head: AtomColumn) -> Ints:
    """Give the number of facts that each head stands for."""
    steps = steps_of(head.labels)
    if head.link == (X, Y):
        return graph.relation_sizes[steps // 2]
    return graph.neighbour_counts(constants_of(head.labels), steps ^ 1)


def _figures(graph: Graph, rules: Rules) -> pl.DataFrame:
    relation_sizes = graph.relation_sizes[steps_of(rules.labels[:, 0]) // 2]
    # The position is among the head's variables, so a head with a constant has only position 1.
    positions = np.where(rules.is_first_functional, 1, 2)
    measures = [rules.supports / relation_sizes, rules.pca_confidences, rules.pca_body_sizes, positions]
    return pl.DataFrame(
        {"count": rules.supports, "confidence": rules.confidences, **dict(zip(_MEASURES, measures, strict=True))}
    )


def _measures(table: pl.DataFrame) -> pl.Series:
    names = pl.Series(_MEASURES).gather(np.tile(np.arange(len(_MEASURES)), table.height))
    values = table.select(_MEASURES).cast(pl.Float64).to_numpy().ravel()
    pairs = pl.DataFrame({"name": names, "value": values}).to_struct()
    return nested(pairs, np.full(table.height, len(_MEASURES)))


class _Sides:
    """Collects the bodies and the heads of rules, and makes one query of each distinct side."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._atoms: list[Ints] = []
        """A row for each atom of each side: the test, the two terms and the label."""
        self._tables: list[pl.DataFrame] = []
        self._count = 0

    def add(self, atoms: list[AtomColumn], referential: int, counts: Ints) -> Ints:
        """Add one side for each rule of a shape, and give the sides' numbers."""
        labels = np.column_stack([atom.labels for atom in atoms])
        numbers = row_numbers(labels)
        distinct = representatives(numbers)
        patterns = np.array([(atom.test, *atom.link) for atom in atoms])
        self._atoms.append(np.column_stack([np.tile(patterns, (len(distinct), 1)), labels[distinct].ravel()]))
        table = pl.DataFrame({"count": counts[distinct]})
        self._tables.append(table.with_columns(referential=referential, length=len(atoms)))
        numbers += self._count
        self._count += len(distinct)
        return numbers

    def query_table(self, builder: DocumentBuilder) -> tuple[pl.DataFrame, Ints]:
        """Declare the atoms, and give the table of queries and the row that each side has there."""
        uses = np.vstack(self._atoms)
        atom_rows = row_numbers(uses)
        self._declare(builder, uses[representatives(atom_rows)])

        table = pl.concat(self._tables)
        atoms = Lists.from_lengths(table["length"].to_numpy(), atom_rows).as_sets()
        table = table.with_columns(atoms=atoms.to_column()).with_row_index("side")
        firsts = table.select(pl.col("side").min().over("referential", "atoms")).to_series().to_numpy()
        distinct, query_rows = np.unique(firsts, return_inverse=True)
        return table[distinct].select("atoms", "referential", "count", auxiliary=True), query_rows

    def _declare(self, builder: DocumentBuilder, atoms: Ints) -> None:
        tests, firsts, seconds, labels = atoms.T
        steps = steps_of(labels)
        symbols = self._graph.relations.gather(steps // 2).scatter(np.flatnonzero(tests == DIFFERENT), "!=")
        for symbol in self._graph.relations.gather(np.unique(steps[tests == RELATED] // 2)):
            if symbol in _COMPARISONS or symbol != " ".join(symbol.split()):
                raise xrm.InputError(
                    f"a relation cannot be called {quoted(symbol)}: a rule would take that for a comparison, or for "
                    "the same name with single spaces. Rename the relation in the data"
                )
        builder.add_predicates(Predicate(symbol, 2) for symbol in symbols.unique(maintain_order=True))

        names = self._graph.entities.gather(constants_of(labels))
        rows = zip(symbols, firsts.tolist(), seconds.tolist(), names, (steps % 2).tolist(), strict=True)
        for symbol, first, second, name, is_backwards in rows:
            terms = (_VARIABLES[first], Constant(name) if second == CONSTANT else _VARIABLES[second])
            builder.append_atom(Atom(symbol, terms[::-1] if is_backwards else terms))
