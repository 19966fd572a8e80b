"""The counts of Horn rules. Each body is walked once, for all the heads that it has."""

from typing import NamedTuple

import numpy as np

from xrm.base.lists import Ints, Mask, starts_of
from xrm.base.threads import blocks, thread_count, until_stopped
from xrm.compiling import kernel, span
from xrm.graphs.graph import ABSENT, Edges, Graph, position_in
from xrm.graphs.planning import ALL_OBJECTS, ALL_SUBJECTS, OBJECTS_OF_SUBJECT
from xrm.graphs.rules import HornRules
from xrm.graphs.walking import FOUND, Program, walk

UNLIMITED = 2**62

_BLOCKS_PER_THREAD = 16  # bodies differ widely in cost, so small blocks keep every thread busy

# The rows of the working memory. The first two are lists of entities, and the others have a cell for each entity.
_SUBJECTS, _OBJECTS, _ANSWERS_WITH, _LAST_WALK = range(4)
_SUPPORT, _WITH_SUBJECT, _WITH_OBJECT = range(3)


class Heads(NamedTuple):
    """The head of each rule, as a step from a subject to an object of the body's answers."""

    bodies: Ints
    """The number of the rule's body."""
    steps: Ints
    constants: Ints
    """Where a body has only objects, the entity that the step starts from."""
    limits: Ints
    """The rule is not wanted if its body has more answers than this."""


class RuleCounts(NamedTuple):
    """What `count_rules` finds. A rule's counts hold only if its body is within the rule's limit."""

    body_sizes: Ints
    """For each body, its answers; or, if the body is past the limits of all its rules, some number past the limits."""
    supports: Ints
    """For each rule, the answers of its body that are facts of its head."""
    with_known_subject: Ints
    """For each rule, the answers whose subject has some fact of the head's step."""
    with_known_object: Ints
    """For each rule, the answers whose object has some fact of the head's step."""


def count_rules(graph: Graph, bodies: HornRules, heads: Heads) -> RuleCounts:
    """Count the distinct answers of each body, and compare the answers with the facts of each head.

    A body's own head names the counted variables: a subject and an object, or a constant and an object.
    """
    body_count = bodies.rules.height
    order = np.argsort(heads.bodies, kind="stable")
    sorted_heads = Heads(*(np.asarray(column[order], np.int64) for column in heads))
    head_starts = starts_of(np.bincount(heads.bodies, minlength=body_count))
    has_subjects = bodies.head_constants(of_objects=False) == ABSENT
    program = bodies.program
    sizes = np.zeros(body_count, np.int64)
    sorted_counts = np.zeros((len(order), _WITH_OBJECT + 1), np.int64)

    def count_block(block: slice, stop: Ints) -> None:
        pad = bodies.new_pad()
        memory = np.zeros((_LAST_WALK + 1, pad.shape[1]), np.int64)
        task = _Task(block.start, block.stop, has_subjects, head_starts, sorted_heads)
        _count(graph.edges, program, task, sizes, sorted_counts, pad, memory, stop)

    block_size = body_count // (_BLOCKS_PER_THREAD * thread_count()) + 1
    with until_stopped(count_block, blocks(body_count, block_size)) as results:
        list(results)
    counts = np.empty_like(sorted_counts)
    counts[order] = sorted_counts
    return RuleCounts(sizes, *counts.T)


class _Task(NamedTuple):
    """Some consecutive bodies, and the heads of all bodies, sorted by body."""

    first: int
    end: int
    has_subjects: Mask
    head_starts: Ints
    heads: Heads


@kernel
def _count(
    edges: Edges, program: Program, task: _Task, sizes: Ints, counts: Ints, pad: Ints, memory: Ints, stop: Ints
) -> None:
    """Fill in the sizes of the task's bodies, and the counts of their rules."""
    heads = task.heads
    step_starts = edges.steps.starts
    steps = edges.steps.cells
    target_starts = edges.targets.starts
    targets = edges.targets.cells
    entity_count = len(step_starts) - 1
    walk_number = 0
    for body in range(task.first, task.end):
        own_heads = span(task.head_starts, body)
        limit = 0 if len(own_heads) else UNLIMITED
        for head in own_heads:
            limit = max(limit, heads.limits[head])

        has_subjects = task.has_subjects[body]
        goal = OBJECTS_OF_SUBJECT if has_subjects else ALL_OBJECTS
        subject_count = walk(edges, program, body, ALL_SUBJECTS, 0, 0, pad) if has_subjects else 1
        for number in range(subject_count):
            memory[_SUBJECTS, number] = pad[FOUND, number]

        size = 0
        object_count = 0
        for number in range(subject_count):
            if stop[0]:
                return
            subject = memory[_SUBJECTS, number]
            found = walk(edges, program, body, goal, subject, 0, pad)
            size += found
            if size > limit:
                break
            walk_number += 1
            for at in range(found):
                object = np.uint64(pad[FOUND, at])
                if not memory[_ANSWERS_WITH, object]:
                    memory[_OBJECTS, object_count] = object
                    object_count += 1
                memory[_ANSWERS_WITH, object] += 1
                memory[_LAST_WALK, object] = walk_number
            for head in own_heads:
                origin = subject if has_subjects else heads.constants[head]
                if size > heads.limits[head] or origin >= entity_count:
                    continue
                run = position_in(step_starts, steps, origin, heads.steps[head])
                if run != ABSENT:
                    counts[head, _WITH_SUBJECT] += found
                    for edge in span(target_starts, run):
                        counts[head, _SUPPORT] += memory[_LAST_WALK, targets[edge]] == walk_number
        sizes[body] = size

        for head in own_heads:
            if size <= heads.limits[head]:
                way_back = heads.steps[head] ^ 1
                for number in range(object_count):
                    known = memory[_OBJECTS, number]
                    if known < entity_count and position_in(step_starts, steps, known, way_back) != ABSENT:
                        counts[head, _WITH_OBJECT] += memory[_ANSWERS_WITH, known]
        for number in range(object_count):
            memory[_ANSWERS_WITH, memory[_OBJECTS, number]] = 0
