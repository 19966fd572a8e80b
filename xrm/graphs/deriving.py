"""The facts that Horn rules give on a graph, and the proof of such a fact."""

from typing import NamedTuple

import numpy as np

from xrm.base.lists import Ints, Lists, Mask, for_kernel
from xrm.compiling import kernel, signed, span
from xrm.graphs.graph import ABSENT, Edges, position_in
from xrm.graphs.planning import ALL_OBJECTS, ALL_SUBJECTS, OBJECTS_OF_SUBJECT, PROOF, SUBJECTS_OF_OBJECT
from xrm.graphs.rules import HornRules
from xrm.graphs.walking import FOUND, SLOTS, Program, walk

_NO_LISTS = Lists(np.zeros(1, np.int64), np.zeros(0, np.uint32))


class Side(NamedTuple):
    """A way to ask: `(s, p, ?)` or `(?, p, o)`. The entity that a question names is the question's *topic*."""

    topics_goal: int
    answers_goal: int

    @property
    def asks_for_objects(self) -> bool:
        return self.answers_goal == OBJECTS_OF_SUBJECT


FOR_OBJECTS = Side(ALL_SUBJECTS, OBJECTS_OF_SUBJECT)
FOR_SUBJECTS = Side(ALL_OBJECTS, SUBJECTS_OF_OBJECT)


class Firings(NamedTuple):
    """A row for each rule and each fact that the rule gives, in the order of the rules."""

    rules: Ints
    topics: Ints
    answers: Ints


class Asked(NamedTuple):
    """The part of what rules give that is wanted."""

    topics: Lists
    """For each relation, the sorted topics."""
    answers: Lists = _NO_LISTS
    """For each cell of `topics`, the sorted answers. With no lists, every answer is wanted."""

    @classmethod
    def exactly(cls, relations: Ints, topics: Ints, answers: Ints, relation_count: int, entity_count: int) -> "Asked":
        """Ask for just these facts."""
        questions, question_of_fact = np.unique(relations * entity_count + topics, return_inverse=True)
        topic_lists = Lists.sets_from_pairs(*np.divmod(questions, entity_count), relation_count)
        return cls(topic_lists, Lists.sets_from_pairs(question_of_fact, answers, len(questions)))


def firings_of(edges: Edges, horn: HornRules, rules: Ints, side: Side, asked: Asked | None, most: int) -> Firings:
    """Find the facts that these rules give. The search stops soon after there are more than `most` firings.

    With None as `asked`, every fact is wanted.
    """
    if asked is None:
        finds_topics = np.ones(len(rules), np.bool_)
    else:
        # A rule with a constant has few topics, so finding those topics beats trying each one that is asked for.
        has_several_topics = asked.topics.lengths[horn.head_relations[rules]] > 1
        finds_topics = has_several_topics & ~horn.scans(side.topics_goal, rules)
    topics, answers = (lists.for_kernel() for lists in asked or Asked(_NO_LISTS))
    job = _Job(for_kernel(rules), horn.head_relations[rules], finds_topics, topics, answers, asked is None, most)
    firings = _fire(edges, horn.program, job, side, horn.new_pad())
    return Firings(*firings.reshape(-1, len(Firings._fields)).T)


class _Job(NamedTuple):
    rules: Ints
    relations: Ints
    finds_topics: Mask
    asked: Lists
    answers: Lists
    asks_for_all: bool
    most: int


@kernel
def _fire(edges: Edges, program: Program, job: _Job, side: Side, pad: Ints) -> Ints:
    """Give the rule, the topic and the answer of each firing, one after another."""
    firings = np.empty(3 * pad.shape[1], np.int64)
    used = 0
    wanted = job.answers
    topics = np.empty(pad.shape[1], np.int64)
    for number in range(len(job.rules)):
        rule = job.rules[number]
        relation = job.relations[number]
        topic_count = 0
        if job.finds_topics[number]:
            nobody = signed(0)
            for at in range(walk(edges, program, rule, side.topics_goal, nobody, nobody, pad)):
                topic = pad[FOUND, at]
                if job.asks_for_all or position_in(job.asked.starts, job.asked.cells, relation, topic) != ABSENT:
                    topics[topic_count] = topic
                    topic_count += 1
        else:
            for at in span(job.asked.starts, relation):
                topics[topic_count] = job.asked.cells[at]
                topic_count += 1

        for topic in topics[:topic_count]:
            found = walk(edges, program, rule, side.answers_goal, topic, topic, pad)
            if used + 3 * found > len(firings):
                firings = _doubled(firings)
            question = ABSENT
            if len(wanted.cells):
                question = position_in(job.asked.starts, job.asked.cells, relation, topic)
            for at in range(found):
                answer = pad[FOUND, at]
                if question != ABSENT and position_in(wanted.starts, wanted.cells, question, answer) == ABSENT:
                    continue
                firings[used] = rule
                firings[used + 1] = topic
                firings[used + 2] = answer
                used += 3
            if used > 3 * job.most:
                return firings[:used]
    return firings[:used]


@kernel
def _doubled(array: Ints) -> Ints:
    longer = np.empty(2 * len(array), np.int64)
    for at in range(len(array)):  # a slice's assignment takes seconds to compile
        longer[at] = array[at]
    return longer


def proofs_of(edges: Edges, horn: HornRules, rules: Ints, subjects: Ints, objects: Ints) -> Ints:
    """Find facts that make each rule give its fact. The rules must be of one shape.

    The result has a row for each rule, and in the row the relation, the subject and the object of each of its facts.
    """
    links = horn.plans[horn.shape_numbers[rules[0]]][PROOF].facts
    slots = np.array([[link.relation, link.left, link.right] for link in links], np.int64).ravel()
    proofs = np.empty((len(rules), len(slots)), np.int64)
    _prove(edges, horn.program, rules, subjects, objects, slots, proofs, horn.new_pad())
    facts = proofs.reshape(len(rules), len(links), 3)
    facts[:, :, 0] //= 2  # a slot holds the relation's forward step
    return facts


@kernel
def _prove(
    edges: Edges, program: Program, rules: Ints, subjects: Ints, objects: Ints, slots: Ints, proofs: Ints, pad: Ints
) -> None:
    for row in range(len(rules)):
        walk(edges, program, rules[row], signed(PROOF), subjects[row], objects[row], pad)
        for column in range(len(slots)):
            proofs[row, column] = pad[SLOTS, slots[column]]
