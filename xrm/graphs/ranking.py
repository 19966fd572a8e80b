"""Ranking candidates by the best rule that gives each, then by the next best, and so on.

All candidates start out tied. Rules are taken from the best down, and the candidates that a rule gives move ahead of
the others in their tie. A tie is known by its last place, so a move costs the same however many candidates stay behind.
"""

import numpy as np

from xrm.base.lists import Ints
from xrm.compiling import kernel

# The rows of the standings. The first three are by candidate, the next three by last place, and the last is a list.
LAST_PLACE, BEST_RULE, _VOTES, TIE_SIZE, _MOVING, _NEW_PLACE, _VOTED = range(7)
NO_RULE = -1


def new_standings(candidate_count: int) -> Ints:
    """Make the standings in which all candidates are tied, and no rule has given any."""
    standings = np.zeros((_VOTED + 1, candidate_count + 1), np.int64)
    standings[LAST_PLACE] = candidate_count
    standings[BEST_RULE] = NO_RULE
    standings[TIE_SIZE, candidate_count] = candidate_count
    return standings


@kernel
def vote(standings: Ints, voted_count: int, candidate: int, rule: int) -> int:
    """Note that a rule gives a candidate. Give the new number of candidates with votes that are not yet settled."""
    if standings[BEST_RULE, candidate] == NO_RULE:
        standings[BEST_RULE, candidate] = rule
    standings[_VOTES, candidate] += 1
    if standings[_VOTES, candidate] > 1:
        return voted_count
    standings[_VOTED, voted_count] = candidate
    return voted_count + 1


@kernel
def settle(standings: Ints, voted_count: int) -> None:
    """Move the candidates with votes ahead in their ties. The votes must be from all the rules of one score.

    Each round spends one vote of each candidate, so two rules of one score count for more than one.
    """
    while voted_count:
        for at in range(voted_count):
            standings[_MOVING, standings[LAST_PLACE, standings[_VOTED, at]]] += 1

        for at in range(voted_count):
            candidate = standings[_VOTED, at]
            place = standings[LAST_PLACE, candidate]
            moving = standings[_MOVING, place]
            if moving:  # the first candidate to leave a tie splits the tie for all
                new_place = place - standings[TIE_SIZE, place] + moving
                standings[TIE_SIZE, place] -= moving
                standings[TIE_SIZE, new_place] = moving
                standings[_NEW_PLACE, place] = new_place
                standings[_MOVING, place] = 0
            standings[LAST_PLACE, candidate] = standings[_NEW_PLACE, place]

        still_voted = 0
        for at in range(voted_count):
            candidate = standings[_VOTED, at]
            standings[_VOTES, candidate] -= 1
            if standings[_VOTES, candidate]:
                standings[_VOTED, still_voted] = candidate
                still_voted += 1
        voted_count = still_voted


@kernel
def tally(standings: Ints, candidates: Ints, rules: Ints, levels: Ints) -> None:
    """Count and settle a list of votes, in which `rules[n]` gives `candidates[n]`. The best rules must come first.

    `levels` has a number for each rule, which is the same for rules of the same score.
    """
    voted_count = 0
    for at in range(len(candidates)):
        voted_count = vote(standings, voted_count, candidates[at], rules[at])
        if at + 1 == len(candidates) or levels[rules[at + 1]] != levels[rules[at]]:
            settle(standings, voted_count)
            voted_count = 0


@kernel
def reset(standings: Ints, candidates: Ints) -> None:
    """Make settled standings as new, given all the candidates that have had a vote."""
    candidate_count = standings.shape[1] - 1
    for candidate in candidates:
        standings[LAST_PLACE, candidate] = candidate_count
        standings[BEST_RULE, candidate] = NO_RULE
    standings[TIE_SIZE, candidate_count] = candidate_count
