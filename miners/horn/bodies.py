"""From the labels of rules to their atoms, and to the sizes of their bodies."""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from xrm.graphs import DIFFERENT, RELATED, UNLIMITED, AtomTable, Graph, Heads, HornRules, Pattern, count_rules
from xrm.plugin import Floats, Ints, Lists, Mask

from .shapes import CONSTANT, Shape, X, Y, constants_of, representatives, row_numbers, steps_of, variables_of

VARIABLE_NAMES = "xyzwvuts"
"""The name of each variable, by its number."""


class AtomColumn(NamedTuple):
    """The atom that each rule of one shape has in one place."""

    test: int
    """RELATED or DIFFERENT."""
    link: tuple[int, int]
    labels: Ints


class Rules(NamedTuple):
    """Rules of one shape, with their counts. Each array has a row for each rule."""

    labels: Ints
    supports: Ints
    body_sizes: Ints
    pca_body_sizes: Ints
    is_first_functional: Mask

    @property
    def confidences(self) -> Floats:
        return self.supports / self.body_sizes

    @property
    def pca_confidences(self) -> Floats:
        return self.supports / self.pca_body_sizes

    def keeping(self, is_kept: Mask) -> "Rules":
        """Take some of the rules."""
        columns: list[Any] = [column[is_kept] for column in self]
        return Rules(*columns)


def body_atoms(shape: Shape, labels: Ints, *, is_distinct: bool) -> list[AtomColumn]:
    """List the atoms of the rules' bodies. Object identity adds an inequality for each pair of terms."""
    atoms = [AtomColumn(RELATED, shape[column], labels[:, column]) for column in range(1, len(shape))]
    if not is_distinct:
        return atoms
    variables = variables_of(shape)
    atoms += [AtomColumn(DIFFERENT, pair, np.zeros(len(labels), np.int64)) for pair in combinations(variables, 2)]
    for link, column in zip(shape, labels.T, strict=True):
        if CONSTANT in link:
            only_constants = column - steps_of(column)
            atoms += [AtomColumn(DIFFERENT, (variable, CONSTANT), only_constants) for variable in variables]
    return atoms


def counted_rules(
    graph: Graph, shape: Shape, labels: Ints, supports: Ints, minconf: float, *, is_distinct: bool
) -> Rules:
    """Count the bodies of rules, and give the rules that reach the standard confidence."""
    atoms = body_atoms(shape, labels, is_distinct=is_distinct)
    body_of_rule = row_numbers(np.column_stack([atom.labels for atom in atoms]))
    examples = representatives(body_of_rule)
    bodies = _walkable(graph, shape, [atom._replace(labels=atom.labels[examples]) for atom in atoms])

    # A count stops once the body is too large for the confidence. The 1 allows for rounding.
    limits = np.full(len(labels), UNLIMITED)
    if minconf:
        limits = np.minimum(supports / minconf + 1, UNLIMITED).astype(np.int64)
    head_steps = steps_of(labels[:, 0])
    if shape[0] == (X, Y):
        counts = count_rules(graph, bodies, Heads(body_of_rule, head_steps, np.zeros_like(limits), limits))
        # As in AMIE, the functional side is the side with more distinct entities, and the subject if they tie.
        holders = graph.edges.sources.lengths
        is_first_functional = holders[head_steps] >= holders[head_steps ^ 1]
        pca_body_sizes = np.where(is_first_functional, counts.with_known_subject, counts.with_known_object)
    else:
        counts = count_rules(graph, bodies, Heads(body_of_rule, head_steps ^ 1, constants_of(labels[:, 0]), limits))
        is_first_functional = np.ones(len(labels), np.bool_)
        pca_body_sizes = counts.with_known_object
    rules = Rules(labels, supports, counts.body_sizes[body_of_rule], pca_body_sizes, is_first_functional)
    return rules.keeping((rules.body_sizes <= limits) & (rules.confidences >= minconf))


def _walkable(graph: Graph, shape: Shape, atoms: list[AtomColumn]) -> HornRules:
    """Give the bodies in the form that `count_rules` takes."""
    body_count = len(atoms[0].labels)
    counted = (X, Y) if shape[0] == (X, Y) else (CONSTANT, X)
    columns = [AtomColumn(RELATED, counted, np.zeros(body_count, np.int64)), *atoms]
    patterns = [Pattern(column.test, *map(_name_of, column.link)) for column in columns]
    labels = np.column_stack([column.labels for column in columns]).ravel()
    table = AtomTable(
        patterns=patterns,
        pattern_numbers=np.tile(np.arange(len(columns)), body_count),
        slots=np.column_stack([steps_of(labels), np.zeros_like(labels), constants_of(labels)]).astype(np.uint32),
        is_walkable=np.ones(len(labels), np.bool_),
        entities=graph.entities,
        relations=graph.relations,
    )
    return HornRules(table, Lists.from_lengths(np.full(body_count, len(columns)), np.arange(len(labels))))


def _name_of(term: int) -> str | None:
    return None if term == CONSTANT else VARIABLE_NAMES[term]
