"""The places that Horn rules give to the true answers of questions, among all the entities."""

from typing import NamedTuple

import numpy as np

from xrm.base.lists import Codes, Ints, Lists, Mask
from xrm.compiling import kernel, signed, span
from xrm.graphs.graph import Edges
from xrm.graphs.ranking import BEST_RULE, LAST_PLACE, NO_RULE, TIE_SIZE, reset, settle, vote
from xrm.graphs.walking import FOUND, Program, walk


class Questions(NamedTuple):
    """Questions of one relation and one side."""

    goal: int
    topics: Ints
    answers: Lists
    """For each question, the entities whose places are wanted."""
    hidden: Lists
    """For each question, the entities that take no place, since they are known to be true."""
    common_rules: Codes
    """The rules to try on every question, the best first."""
    own_rules: Lists
    """For each question, the further rules to try, the best first."""


class Judging(NamedTuple):
    """What the ranking needs to know of each rule, and how far down places matter."""

    levels: Ints
    """For each rule, a number that is the same for rules of the same score."""
    may_loop: Mask
    """For each rule, whether the rule may give a question's own topic as an answer."""
    top: int
    popularity: Ints
    """For each entity, a number that breaks the ties that all the rules leave. Empty if such ties are to stay."""


@kernel
def place_answers(
    edges: Edges, program: Program, questions: Questions, judging: Judging, pad: Ints, standings: Ints, stop: Ints
) -> Ints:
    """Give two rows with a column for each answer: the last place of the answer's tie, and the size of that tie.

    The size is 0 for an answer that no rule gives. Past `top`, a place is only known to be past `top`.
    """
    places = np.zeros((2, len(questions.answers.cells)), np.int64)
    hidden_in = np.zeros(standings.shape[1], np.int64)  # the last question, counted from 1, that hid each entity
    candidates = np.empty(standings.shape[1], np.int64)
    common = questions.common_rules
    own = questions.own_rules
    for question in range(len(questions.topics)):
        topic = questions.topics[question]
        for at in span(questions.hidden.starts, question):
            hidden_in[questions.hidden.cells[at]] = question + 1

        candidate_count = 0
        voted_count = signed(0)
        level = 0
        next_common = 0
        next_own = own.starts[question]
        end_of_own = own.starts[question + 1]
        while (next_common < len(common) or next_own < end_of_own) and not stop[0]:
            if next_own == end_of_own or (next_common < len(common) and common[next_common] < own.cells[next_own]):
                rule = signed(common[next_common])
                next_common += 1
            else:
                rule = signed(own.cells[next_own])
                next_own += 1
            if voted_count and judging.levels[rule] != level:
                settle(standings, voted_count)
                voted_count = 0
                if _are_decided(standings, questions.answers, question, judging.top):
                    break
            level = judging.levels[rule]

            for at in range(walk(edges, program, rule, questions.goal, topic, topic, pad)):
                entity = pad[FOUND, at]
                if hidden_in[entity] == question + 1 or (entity == topic and not judging.may_loop[rule]):
                    continue
                if standings[BEST_RULE, entity] == NO_RULE:
                    candidates[candidate_count] = entity
                    candidate_count += 1
                voted_count = vote(standings, voted_count, entity, rule)
        settle(standings, voted_count)

        for at in span(questions.answers.starts, question):
            answer = questions.answers.cells[at]
            last_place = standings[LAST_PLACE, answer]
            places[0, at] = last_place
            if standings[BEST_RULE, answer] == NO_RULE:
                continue
            places[1, at] = standings[TIE_SIZE, last_place]
            if len(judging.popularity):
                for rival in candidates[:candidate_count]:
                    if standings[LAST_PLACE, rival] == last_place:
                        places[0, at] -= judging.popularity[rival] < judging.popularity[answer]
                        places[1, at] -= judging.popularity[rival] != judging.popularity[answer]
        reset(standings, candidates[:candidate_count])
    return places


@kernel
def _are_decided(standings: Ints, answers: Lists, question: int, top: int) -> bool:
    """Tell whether each of a question's answers has a place to itself, or is too far down for the place to matter."""
    other_answers = answers.starts[question + 1] - answers.starts[question] - 1
    for at in span(answers.starts, question):
        answer = answers.cells[at]
        tie_size = standings[TIE_SIZE, standings[LAST_PLACE, answer]]
        is_alone = tie_size == 1 and standings[BEST_RULE, answer] != NO_RULE
        ahead = standings[LAST_PLACE, answer] - tie_size
        if not is_alone and ahead - other_answers < top:
            return False
    return True
