"""Counting conjunctions and Horn rules on a knowledge graph by walking the graph, as the miner of Horn rules does."""

from functools import cached_property

import numpy as np

from xrm.base.lists import Codes, Floats, Ints, Lists, Mask, Rows
from xrm.evaluation.counters import PCA_BODY_SIZE, RELATION_SIZE, Answer, Task
from xrm.graphs import EQUAL, RELATED, UNLIMITED, AtomTable, Graph, Heads, HornRules, Pattern, RuleCounts, count_rules
from xrm.graphs.planning import Shape
from xrm.kinds.horn import FUNCTIONAL_POSITION
from xrm.logic.formulas import COMPARISONS, Atom, Constant, Formula, Term, Variable
from xrm.model.forms import in_form
from xrm.model.tables import measure_column
from xrm.sql.sources.triples import TripleSource

_MOST_ATOMS = 40  # a walk tries its atoms one after another, so SQL's joins suit a longer conjunction better


def count_on_graph(task: Task) -> Answer | None:
    """Count the conjunctions over one or two variables, and the rules between such conjunctions."""
    referential = task.referential
    if (
        not isinstance(task.data, TripleSource)
        or referential.view is not None
        or referential.counting == "non-overlapped"
    ):
        return None
    variables = referential.variables
    if len(variables) not in (1, 2) or len(set(variables)) < len(variables) or not len(task.queries):
        return None
    return _Counter(task, task.data.graph).answer()


class _Counter:
    """Walks each query of a task once. A rule with one atom as its head is counted during the walk of its body."""

    def __init__(self, task: Task, graph: Graph) -> None:
        self._task = task
        self._graph = graph
        self._variables = task.referential.variables
        self._document = in_form(task.document, "short")
        self._atoms = [declared.atom for declared in self._document.atoms]
        self._table = AtomTable.of([*self._atoms, _counted_atom(self._variables)], graph)
        self._queries = self._document.query_atoms.gather(task.queries)
        self._antecedents = np.searchsorted(task.queries, self._document.antecedents[task.rules])
        self._consequents = np.searchsorted(task.queries, self._document.consequents[task.rules])

    def answer(self) -> Answer:
        """Count what can be walked, and leave the rest as NaN."""
        is_walkable = self._are_walkable(self._queries)
        has_walkable_sides = is_walkable[self._antecedents] & is_walkable[self._consequents]
        horn_rules = np.flatnonzero(has_walkable_sides & self._is_head[self._consequents])
        other_rules = np.flatnonzero(has_walkable_sides & ~self._is_head[self._consequents] & self._can_unite_sides)

        walked = np.flatnonzero(is_walkable)
        head_atoms = self._queries.gather(self._consequents[horn_rules]).cells
        heads = self._heads(head_atoms, bodies=np.searchsorted(walked, self._antecedents[horn_rules]))
        bodies = Lists.concat([self._queries.gather(walked), self._united_sides(other_rules)])
        counts = count_rules(self._graph, self._as_bodies(bodies), heads)

        queries = np.full(self._queries.height, np.nan)
        queries[walked] = counts.body_sizes[: len(walked)]
        rules = self._spread(counts.supports, horn_rules)
        rules[other_rules] = counts.body_sizes[len(walked) :]
        further = {
            RELATION_SIZE: self._spread(self._graph.relation_sizes[heads.steps // 2], horn_rules),
            PCA_BODY_SIZE: self._spread(self._pca_body_sizes(horn_rules, heads, counts), horn_rules),
        }
        return Answer(queries, rules, further=further)

    def _spread(self, counts: Ints | Floats, rules: Rows) -> Floats:
        """Give the counts of some rules among NaN for the task's other rules."""
        spread = np.full(len(self._task.rules), np.nan)
        spread[rules] = counts
        return spread

    def _as_bodies(self, conjunctions: Lists) -> HornRules:
        """Put the atom of the counted variables before each conjunction."""
        cells = np.insert(conjunctions.cells, conjunctions.starts[:-1], len(self._atoms))
        return HornRules(self._table, Lists.from_lengths(conjunctions.lengths + 1, cells))

    def _atoms_like(self, patterns: list[Pattern]) -> Mask:
        """Tell for each atom whether the atom has one of these patterns."""
        return np.array([pattern in patterns for pattern in self._table.patterns])[self._table.pattern_numbers]

    def _are_walkable(self, conjunctions: Lists) -> Mask:
        """Tell for each conjunction whether a walk gives what SQL would. SQL also words every refusal."""
        relations = set(self._graph.relations) - self._document.views_by_symbol.keys()
        is_plain = np.array([_is_plain(atom, relations) for atom in self._atoms], np.bool_)
        bodies = self._as_bodies(conjunctions)
        is_bounded = np.array([_is_bounded(shape) for shape in bodies.shapes], np.bool_)[bodies.shape_numbers]
        return is_bounded & ~conjunctions.holds_any(~is_plain) & (conjunctions.lengths <= _MOST_ATOMS)

    @cached_property
    def _forward_head(self) -> Pattern:
        """The pattern of a head whose relation leads from the subject of an answer, or a constant, to the object."""
        return self._table.patterns[int(self._table.pattern_numbers[-1])]

    @cached_property
    def _is_head(self) -> Mask:
        """For each query, whether the query is one atom that has each counted variable once, and no other variable."""
        _, left, right = self._forward_head
        is_head_atom = self._atoms_like([self._forward_head, Pattern(RELATED, right, left)])
        return np.asarray((self._queries.lengths == 1) & self._queries.holds_any(is_head_atom))

    def _heads(self, atoms: Codes, bodies: Rows) -> Heads:
        steps, lefts, rights = self._table.slots[atoms].astype(np.int64).T
        is_backwards = ~self._atoms_like([self._forward_head])[atoms]
        return Heads(
            bodies, steps + is_backwards, np.where(is_backwards, rights, lefts), np.full(len(steps), UNLIMITED)
        )

    def _pca_body_sizes(self, rules: Rows, heads: Heads, counts: RuleCounts) -> Ints | Floats:
        """Give the answers whose functional variable has a fact; or NaN, where a rule does not say which that is."""
        if len(self._variables) == 1:
            return counts.with_known_object
        stated = measure_column(self._document.rule_table, FUNCTIONAL_POSITION).to_numpy()
        positions = stated[self._task.rules[rules]]
        is_forwards = heads.steps % 2 == 0
        sizes = np.where((positions == 1) == is_forwards, counts.with_known_subject, counts.with_known_object)
        return np.where(np.isin(positions, (1, 2)), sizes, np.nan)

    @cached_property
    def _can_unite_sides(self) -> Mask:
        """For each rule, whether one side has no existential variable, which the other side might seem to share."""
        counted = {*self._variables, None}
        with_existentials = [each for each in self._table.patterns if not {each.left, each.right} <= counted]
        has_existential = self._queries.holds_any(self._atoms_like(with_existentials))
        return np.asarray(~(has_existential[self._antecedents] & has_existential[self._consequents]))

    def _united_sides(self, rules: Rows) -> Lists:
        sides = self._queries.gather(np.column_stack([self._antecedents[rules], self._consequents[rules]]).ravel())
        return Lists(sides.starts[::2], sides.cells)


def _counted_atom(variables: tuple[str, ...]) -> Atom:
    """Make the head that tells a walk which variables to count. Its relation and its constant play no part."""
    terms: list[Term] = [Constant(""), *map(Variable, variables)]
    return Atom("", tuple(terms[-2:]))


def _is_plain(atom: Formula, relations: set[str]) -> bool:
    """Tell whether an atom is a relation of the graph, `=` or `!=`, between two variables or texts."""
    if not isinstance(atom, Atom) or len(atom.terms) != 2:
        return False
    are_names = (
        isinstance(term, Variable) or (isinstance(term, Constant) and not term.is_number) for term in atom.terms
    )
    is_known = atom.symbol in ("=", "!=") or (atom.symbol in relations and atom.symbol not in COMPARISONS)
    return is_known and all(are_names) and all(term.attribute is None for term in atom.terms)


def _is_bounded(shape: Shape) -> bool:
    """Tell whether each variable, counted or not, stands in a relation of the body or equals a constant."""
    _, *body = shape
    giving = [each for each in body if each.test == RELATED or (each.test == EQUAL and None in (each.left, each.right))]
    bounded = {term for each in giving for term in (each.left, each.right)}
    return {term for each in shape for term in (each.left, each.right)} <= bounded | {None}
