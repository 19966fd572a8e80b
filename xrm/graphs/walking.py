"""Walking a Horn rule's body through a graph, depth first, to find the distinct entities that the rule gives.

The walk never explores the same entity twice at one step, unless the outcome depended on the way there. So a long body
costs about as much as the edges that the body reaches, and not as much as its paths, even with object identity.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xrm.base.lists import Ints, Lists, starts_of
from xrm.compiling import kernel, signed, span
from xrm.graphs.graph import ABSENT, Edges, position_in
from xrm.graphs.planning import (
    DIFFERENT,
    EQUAL,
    FIRST_ATOM_SLOT,
    GIVEN_OBJECT,
    GIVEN_SUBJECT,
    GOAL_COUNT,
    HOLDERS,
    NEIGHBOURS,
    SLOTS_PER_ATOM,
    START,
    Plan,
)

# The columns of `Program.steps`, and of `Program.checks`.
_SOURCE, _SLOT, _STEP_RELATION, _ORIGIN, _IS_BACKWARDS, _REMEMBERS, _IS_TARGET, _FIRST_CHECK, _END_OF_CHECKS = range(9)
_TEST, _RELATION, _LEFT, _RIGHT, _EARLIER_DEPTH = range(5)

# The rows of a pad. Row `_SEEN + depth` has the number of the last walk that finished each entity at that depth.
FOUND, SLOTS, _WALK_COUNT, _NEXT, _END, _DEPENDS_ON_WAY, _SEEN = range(7)


class Program(NamedTuple):
    """Rules and their plans. The plan of shape `s` for goal `g` has the number `s * GOAL_COUNT + g`."""

    slots: Lists
    """For each rule, what the slots of its atoms start out with."""
    shapes: Ints
    plan_starts: Ints
    """For each plan, its first row of `steps`."""
    steps: Ints
    checks: Ints


def encoded(slots: Lists, shapes: Ints, plans: Sequence[Plan]) -> Program:
    """Put the plans into arrays."""
    steps = []
    checks: list[tuple[int, ...]] = []
    for plan in plans:
        for depth, step in enumerate(plan.steps):
            first_check = len(checks)
            for link in step.checks:
                checks.append((*link, min(plan.depths[link.left], plan.depths[link.right])))
            origins = [plan.depths[later.origin] for later in plan.steps[depth + 1 :] if later.source == NEIGHBOURS]
            remembers = not any(0 < origin < depth for origin in origins)
            is_target = plan.depths[plan.target] == depth
            route = (step.source, step.slot, step.relation, step.origin, step.is_backwards)
            steps.append((*route, remembers, is_target, first_check, len(checks)))
    return Program(
        slots=slots.for_kernel(),
        shapes=shapes,
        plan_starts=starts_of(np.array([len(plan.steps) for plan in plans], np.int64)),
        steps=np.array(steps, np.int64).reshape(-1, _END_OF_CHECKS + 1),
        checks=np.array(checks, np.int64).reshape(-1, _EARLIER_DEPTH + 1),
    )


def pad_for(entity_count: int, most_steps: int, most_atoms: int) -> Ints:
    """Make the working memory for walks. It is one array, since a kernel pays for each array that it is passed."""
    slot_count = FIRST_ATOM_SLOT + SLOTS_PER_ATOM * most_atoms
    return np.zeros((_SEEN + most_steps, max(entity_count, slot_count)), np.int64)


@kernel
def walk(edges: Edges, program: Program, rule: int, goal: int, subject: int, object: int, pad: Ints) -> int:
    """Find the distinct entities that a rule gives for a goal. Put them at the start of `pad[FOUND]`, and count them.

    The goal says which of `subject` and `object` are read. If both are, and the rule gives that fact, then the count is
    1 and `pad[SLOTS]` holds the proof.
    """
    slot = FIRST_ATOM_SLOT
    for at in span(program.slots.starts, rule):
        pad[SLOTS, slot] = program.slots.cells[at]
        slot += 1
    pad[SLOTS, GIVEN_SUBJECT] = subject
    pad[SLOTS, GIVEN_OBJECT] = object
    pad[_WALK_COUNT, 0] += 1
    this_walk = pad[_WALK_COUNT, 0]

    steps = program.steps
    checks = program.checks
    plan = program.shapes[rule] * GOAL_COUNT + goal
    first = program.plan_starts[plan]
    last_depth = program.plan_starts[plan + 1] - first - 1
    entity_count = len(edges.steps.starts) - 1
    found = 0
    depth = 0
    is_entering = True
    while depth >= 0:
        row = first + depth
        source = steps[row, _SOURCE]
        slot = steps[row, _SLOT]

        # Find the positions of the entities that this step tries, or take up the step where the walk left it.
        at = pad[_NEXT, depth]
        end = pad[_END, depth]
        if is_entering:
            at = 0
            end = 0
            graph_step = pad[SLOTS, steps[row, _STEP_RELATION]] ^ steps[row, _IS_BACKWARDS]
            if source == START:
                at = pad[SLOTS, slot]
                end = at + 1
            elif source == NEIGHBOURS:
                origin = pad[SLOTS, steps[row, _ORIGIN]]
                if origin < entity_count:
                    run = position_in(edges.steps.starts, edges.steps.cells, origin, graph_step)
                    if run != ABSENT:
                        at = edges.targets.starts[run]
                        end = edges.targets.starts[run + 1]
            elif source == HOLDERS:
                if graph_step < len(edges.sources.starts) - 1:
                    at = edges.sources.starts[graph_step]
                    end = edges.sources.starts[graph_step + 1]
            else:
                end = entity_count
            pad[_END, depth] = end

        # Look for the next entity that passes the step's checks.
        passes = False
        while at < end and not passes:
            entity = at
            if source == NEIGHBOURS:
                entity = signed(edges.targets.cells[np.uint64(at)])
            elif source == HOLDERS:
                entity = signed(edges.sources.cells[np.uint64(at)])
            at += 1
            if pad[_SEEN + depth, np.uint64(entity)] == this_walk:
                continue
            pad[SLOTS, slot] = entity
            passes = True
            for check in range(steps[row, _FIRST_CHECK], steps[row, _END_OF_CHECKS]):
                left = pad[SLOTS, checks[check, _LEFT]]
                right = pad[SLOTS, checks[check, _RIGHT]]
                if checks[check, _TEST] == DIFFERENT:
                    passes = left != right
                elif checks[check, _TEST] == EQUAL:
                    passes = left == right
                else:
                    passes = is_fact(edges, left, pad[SLOTS, checks[check, _RELATION]], right)
                if not passes:
                    if checks[check, _EARLIER_DEPTH] > 0:
                        for between in range(checks[check, _EARLIER_DEPTH] + 1, depth):
                            pad[_DEPENDS_ON_WAY, between] = True
                    break
        pad[_NEXT, depth] = at

        is_entering = passes and depth < last_depth
        if is_entering:
            pad[_DEPENDS_ON_WAY, depth] = False
            depth += 1
        elif passes:
            # One proof is enough, so the walk goes straight back to try another target.
            while not steps[first + depth, _IS_TARGET]:
                depth -= 1
            target = pad[SLOTS, steps[first + depth, _SLOT]]
            pad[_SEEN + depth, target] = this_walk
            pad[FOUND, found] = target
            found += 1
        else:
            depth -= 1
            if depth > 0 and steps[row - 1, _REMEMBERS] and not pad[_DEPENDS_ON_WAY, depth]:
                pad[_SEEN + depth, pad[SLOTS, steps[row - 1, _SLOT]]] = this_walk
    return found


@kernel
def is_fact(edges: Edges, subject: int, step: int, object: int) -> bool:
    """Tell whether the step leads from the subject to the object. Each may have a number that the graph lacks."""
    if subject >= len(edges.steps.starts) - 1:
        return False
    run = position_in(edges.steps.starts, edges.steps.cells, subject, step)
    return run != ABSENT and position_in(edges.targets.starts, edges.targets.cells, run, object) != ABSENT
