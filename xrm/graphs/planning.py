"""The order in which to walk a Horn rule's body. Rules that differ only in relations and constants share one plan.

A walk keeps its entities in numbered slots. The first two slots hold what a question gives. Each atom of the rule then
has three slots, which start out with the atom's relation and constants. A variable uses its first slot throughout.
"""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

GIVEN_SUBJECT = 0
GIVEN_OBJECT = 1
FIRST_ATOM_SLOT = 2
SLOTS_PER_ATOM = 3

# What an atom says of its two terms.
RELATED, DIFFERENT, EQUAL = range(3)

# Where a step takes its entities from.
START, NEIGHBOURS, HOLDERS, EVERY_ENTITY = range(4)

# What a walk is given, and what the walk looks for.
OBJECTS_OF_SUBJECT, SUBJECTS_OF_OBJECT, ALL_SUBJECTS, ALL_OBJECTS, PROOF = range(5)
GOAL_COUNT = 5


class Pattern(NamedTuple):
    """An atom without its relation and constants. A term is a variable's name, or None for a constant."""

    test: int
    left: str | None
    right: str | None


Shape: TypeAlias = tuple[Pattern, ...]
"""The patterns of a rule's head, and then of the rule's body."""


class Link(NamedTuple):
    """An atom, as the slots of its relation and its terms."""

    test: int
    relation: int
    left: int
    right: int


@dataclass
class Step:
    """Tries entities in one slot. Each entity must pass the checks before the walk goes on to the next step."""

    source: int
    slot: int
    relation: int = 0
    """The slot of the relation whose neighbours or holders are tried."""
    origin: int = 0
    """The slot of the entity whose neighbours are tried."""
    is_backwards: bool = False
    """Whether the relation is read from object to subject."""
    checks: list[Link] = field(default_factory=list)


class Plan(NamedTuple):
    """The steps of one walk."""

    steps: list[Step]
    target: int
    """The slot whose distinct entities the walk collects."""
    depths: dict[int, int]
    """For each slot with an entity, the number of the step that fills the slot. Given entities and constants have 0."""
    facts: list[Link]
    """The atoms of the body that are facts of the graph."""

    @property
    def scans(self) -> bool:
        """Whether a step has no entity to start from, and so goes through a whole relation."""
        return any(step.source in (HOLDERS, EVERY_ENTITY) for step in self.steps)


def plan_for(shape: Shape, goal: int) -> Plan:
    """Order the body's atoms so that each step starts from an entity that is known by then, wherever one can."""
    links, constants = _links(shape)
    head, *body = links
    fixed = set(constants)
    if goal in (OBJECTS_OF_SUBJECT, PROOF):
        fixed.add(GIVEN_SUBJECT)
        body.insert(0, Link(EQUAL, 0, GIVEN_SUBJECT, head.left))
    if goal in (SUBJECTS_OF_OBJECT, PROOF):
        fixed.add(GIVEN_OBJECT)
        body.insert(0, Link(EQUAL, 0, GIVEN_OBJECT, head.right))
    head, *body = _with_equals_merged([head, *body], fixed)
    target = head.left if goal in (SUBJECTS_OF_OBJECT, ALL_SUBJECTS) else head.right

    depths = dict.fromkeys(fixed, 0)
    steps = [Step(START, target)]
    waiting = list(body)
    while True:
        steps[-1].checks = _take_checks(waiting, depths)
        if not waiting and target in depths:
            return Plan(steps, target, depths, [link for link in body if link.test == RELATED])
        step = _take_step(waiting, depths, constants, target)
        depths[step.slot] = len(steps)
        steps.append(step)


def _links(shape: Shape) -> tuple[list[Link], set[int]]:
    """Give each atom its slots, and say which slots hold constants."""
    variable_slots: dict[str, int] = {}
    constants = set()

    def slot_of(term: str | None, own_slot: int) -> int:
        if term is not None:
            return variable_slots.setdefault(term, own_slot)
        constants.add(own_slot)
        return own_slot

    links = []
    for number, pattern in enumerate(shape):
        first = FIRST_ATOM_SLOT + SLOTS_PER_ATOM * number
        links.append(Link(pattern.test, first, slot_of(pattern.left, first + 1), slot_of(pattern.right, first + 2)))
    return links, constants


def _with_equals_merged(links: list[Link], fixed: set[int]) -> list[Link]:
    """Let a variable share the slot of the term that the variable equals. Equations of fixed slots stay, as checks."""
    while True:
        equation = next((link for link in links if link.test == EQUAL and not {link.left, link.right} <= fixed), None)
        if equation is None:
            return links
        merged = {equation.left: equation.right} if equation.right in fixed else {equation.right: equation.left}
        links = [
            link._replace(left=merged.get(link.left, link.left), right=merged.get(link.right, link.right))
            for link in links
            if link is not equation
        ]


def _take_checks(waiting: list[Link], depths: dict[int, int]) -> list[Link]:
    """Take out the atoms whose terms are both known. Comparisons come first, since they cost less than a look-up."""
    checks = [link for link in waiting if link.left in depths and link.right in depths]
    waiting[:] = [link for link in waiting if link not in checks]
    return sorted(checks, key=lambda link: link.test == RELATED)


def _take_step(waiting: list[Link], depths: dict[int, int], constants: set[int], target: int) -> Step:
    """Choose the next slot to fill. An atom that the step follows is taken out."""
    related = [link for link in waiting if link.test == RELATED]
    reachable = [link for link in related if link.left in depths or link.right in depths]
    if reachable:
        # A rule's constant tends to have many neighbours, so a constant is the last choice to start from.
        link = min(reachable, key=lambda link: link.left in constants or link.right in constants)
        waiting.remove(link)
        if link.left in depths:
            return Step(NEIGHBOURS, link.right, link.relation, origin=link.left)
        return Step(NEIGHBOURS, link.left, link.relation, origin=link.right, is_backwards=True)
    if related:
        link = min(related, key=lambda link: target not in (link.left, link.right))
        if link.right == target:
            return Step(HOLDERS, link.right, link.relation, is_backwards=True)
        return Step(HOLDERS, link.left, link.relation)
    open_slots = [target, *(slot for link in waiting for slot in (link.left, link.right))]
    return Step(EVERY_ENTITY, next(slot for slot in open_slots if slot not in depths))
