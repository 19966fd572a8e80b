"""Horn rules as arrays that a kernel can walk on one graph."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.base.lists import Codes, Ints, Lists, Mask, distinct_numbers
from xrm.graphs.graph import ABSENT, Graph
from xrm.graphs.planning import DIFFERENT, EQUAL, GOAL_COUNT, RELATED, SLOTS_PER_ATOM, Pattern, Plan, Shape, plan_for
from xrm.graphs.walking import Program, encoded, pad_for
from xrm.kinds.horn import graph_terms
from xrm.logic.formulas import Atom, Constant, Formula, Variable

_TEST_OF_SYMBOL = {"!=": DIFFERENT, "=": EQUAL}
_NO_PATTERN = Pattern(EQUAL, None, None)  # stands in for an atom that is not about a graph


class AtomTable(NamedTuple):
    """Atoms with the numbers that one graph gives to their relations and constants."""

    patterns: Sequence[Pattern]
    """The distinct patterns."""
    pattern_numbers: Ints
    slots: Codes
    """A row for each atom: its forward step, then the entity of each term. A variable or a comparison has 0."""
    is_walkable: Mask
    """Whether each atom is about a graph: a binary relation, `=` or `!=`, of variables and constants."""
    entities: pl.Series
    """The graph's entities, and then the constants that the graph lacks."""
    relations: pl.Series
    """The graph's relations, and then the relations that the graph lacks, which have no facts."""

    @classmethod
    def of(cls, atoms: Sequence[Formula], graph: Graph) -> "AtomTable":
        """Number these atoms, such as those that a document declares."""
        numbers_of_patterns: dict[Pattern, int] = {}
        pattern_numbers = []
        names = []
        for atom in atoms:
            pattern, own_names = _taken_apart(atom)
            pattern_numbers.append(numbers_of_patterns.setdefault(pattern or _NO_PATTERN, len(numbers_of_patterns)))
            names.append((*own_names, pattern is not None))
        schema = {"relation": pl.String, "left": pl.String, "right": pl.String, "is_walkable": pl.Boolean}
        frame = pl.DataFrame(names, schema, orient="row")
        constants = pl.concat([frame["left"], frame["right"]])
        relations, relation_numbers = _extended(graph.relations, frame["relation"])
        entities, entity_numbers = _extended(graph.entities, constants)
        slots = np.column_stack([2 * relation_numbers, *np.split(entity_numbers, 2)]).astype(np.uint32)
        is_walkable = frame["is_walkable"].to_numpy()
        return cls(
            list(numbers_of_patterns), np.array(pattern_numbers, np.int64), slots, is_walkable, entities, relations
        )


def _taken_apart(atom: Formula) -> tuple[Pattern | None, tuple[str | None, ...]]:
    """Give an atom's pattern, and the names of the atom's relation and constants."""
    terms = graph_terms(atom)
    if terms is None:
        return None, (None, None, None)
    assert isinstance(atom, Atom)
    test = _TEST_OF_SYMBOL.get(atom.symbol, RELATED)
    variables = [term.name if isinstance(term, Variable) else None for term in terms]
    constants = [term.value if isinstance(term, Constant) else None for term in terms]
    return Pattern(test, *variables), (atom.symbol if test == RELATED else None, *constants)


def _extended(known: pl.Series, names: pl.Series) -> tuple[pl.Series, Ints]:
    """Add the names that are not known to the known ones, and give each name's number. A null gets 0."""
    extended = pl.concat([known, names.drop_nulls().alias(known.name)]).unique(maintain_order=True)
    return extended, names.cast(pl.Enum(extended)).to_physical().cast(pl.Int64).fill_null(0).to_numpy()


@dataclass(frozen=True)
class HornRules:
    """Rules over a table of atoms. Each list in `rules` has the row of a head, and then the rows of a body.

    A head only says which terms a walk is given and looks for. So any conjunction can be walked, as the body of a rule
    whose head has the counted variables.
    """

    atoms: AtomTable
    rules: Lists

    @cached_property
    def shape_numbers(self) -> Ints:
        """For each rule, the number of its shape."""
        return distinct_numbers(self._placed_patterns.first_equal()).astype(np.int64)

    @property
    def _placed_patterns(self) -> Lists:
        """Each rule as a sorted set, whose members tell both an atom's place in the rule and the atom's pattern."""
        places = np.arange(len(self.rules.cells)) - self.rules.starts[self.rules.owners]
        members = places * len(self.atoms.patterns) + self.atoms.pattern_numbers[self.rules.cells]
        return Lists(self.rules.starts, members.astype(np.uint32))

    @cached_property
    def shapes(self) -> list[Shape]:
        """The distinct shapes, of which even a million rules have only a few."""
        _, examples = np.unique(self.shape_numbers, return_index=True)
        pattern_lists = self.rules.gather(examples).renumbered(self.atoms.pattern_numbers).to_column()
        return [tuple(self.atoms.patterns[number] for number in numbers) for numbers in pattern_lists.to_list()]

    @cached_property
    def plans(self) -> list[list[Plan]]:
        """For each shape, the plan for each goal."""
        return [[plan_for(shape, goal) for goal in range(GOAL_COUNT)] for shape in self.shapes]

    @cached_property
    def program(self) -> Program:
        """The rules and their plans, as `walk` takes them."""
        slots = Lists(self.rules.starts * SLOTS_PER_ATOM, self.atoms.slots[self.rules.cells].ravel())
        return encoded(slots, self.shape_numbers, [plan for plans in self.plans for plan in plans])

    def new_pad(self) -> Ints:
        """Make the working memory that one thread needs for any number of walks."""
        most_steps = int(np.diff(self.program.plan_starts).max(initial=1))
        most_atoms = max(map(len, self.shapes), default=1)
        return pad_for(len(self.atoms.entities), most_steps, most_atoms)

    @cached_property
    def head_relations(self) -> Ints:
        """For each rule, the relation of its head."""
        return self._head_slots[:, 0] // 2

    @property
    def body_relations(self) -> Ints:
        """The distinct relations that the bodies have."""
        is_in_body = np.zeros(len(self.atoms.slots), np.bool_)
        is_in_body[np.delete(self.rules.cells, self.rules.starts[:-1])] = True
        is_related = np.array([pattern.test == RELATED for pattern in self.atoms.patterns], np.bool_)
        steps = self.atoms.slots[is_in_body & is_related[self.atoms.pattern_numbers], 0]
        return np.unique(steps // 2).astype(np.int64)

    def head_constants(self, *, of_objects: bool) -> Ints:
        """Give the entity that each rule's head has as its object, or as its subject. A variable gives ABSENT."""
        terms = [head.right if of_objects else head.left for head, *_ in self.shapes]
        is_constant = np.array([term is None for term in terms], np.bool_)[self.shape_numbers]
        return np.where(is_constant, self._head_slots[:, 2 if of_objects else 1], ABSENT)

    @cached_property
    def has_reflexive_head(self) -> Mask:
        """For each rule, whether its head has the same variable twice."""
        is_reflexive = [head.left is not None and head.left == head.right for head, *_ in self.shapes]
        return np.array(is_reflexive, np.bool_)[self.shape_numbers]

    def scans(self, goal: int, rules: Ints) -> Mask:
        """Tell for each of these rules whether a walk with this goal goes through a whole relation."""
        return np.array([plans[goal].scans for plans in self.plans], np.bool_)[self.shape_numbers[rules]]

    @cached_property
    def _head_slots(self) -> Ints:
        return self.atoms.slots[self.rules.cells[self.rules.starts[:-1]]].astype(np.int64)
