"""Rules from itemsets: each way to split a set whose antecedent makes it confident enough."""

from typing import NamedTuple

import numpy as np

from xrm.compiling import kernel, signed
from xrm.plugin import progress

from ..thresholds import TooMany
from .job import Codes, Ints
from .search import Sets, until_stopped

NOT_ANTECEDENT, NOT_CONSEQUENT, IN_ANTECEDENT, IN_CONSEQUENT = 1, 2, 4, 8


class Criteria(NamedTuple):
    minconf: float
    minlift: float
    max_consequent: int
    size: int
    roles: Ints
    """For each item, the flags above."""
    needed_in_antecedent: int
    needed_in_consequent: int


class Trie(NamedTuple):
    """Sets as nodes, each read from its highest item. Node n's children, by rising item, start at `children[n]`."""

    children: Ints
    item: Codes
    counts: Ints


class Rules(NamedTuple):
    """For each rule the row of its itemset, and the nodes of its sides."""

    itemset: Codes
    antecedent: Codes
    consequent: Codes


def trie_of(sets: Sets) -> Trie:
    """The trie of sets that include all their prefixes and every single item, as the search orders them."""
    matrices = list(sets.by_length())
    children = np.full(len(sets) + 1, len(sets))
    for length in range(1, len(matrices)):
        _link(matrices[length - 1], matrices[length], children[sets.rows[length] :], sets.rows[length + 1])
    return Trie(children, np.concatenate([matrix[:, 0] for matrix in matrices]), sets.counts)


@kernel
def _link(parents: Codes, sets: Codes, children: Ints, first: int) -> None:
    child = 0
    for parent in range(len(parents)):
        children[parent] = first + child
        is_child = True
        while is_child and child < len(sets):
            for position in range(parents.shape[1]):
                is_child &= sets[child, position + 1] == parents[parent, position]
            child += is_child


def find_rules(sets: Sets, trie: Trie, criteria: Criteria, limit: int) -> Rules:
    """The rules whose two sides make up one of the sets. Raises TooMany as soon as there are more than `limit`."""

    def explore(task: tuple[int, Codes, Ints], stop: Ints) -> Codes:
        row, matrix, counts = task
        room = min(matrix.size, limit)
        while True:
            out = np.empty((room, 3), np.uint32)
            if (found := _split(matrix, counts, row, trie, criteria, out, stop)) >= 0:
                return out[:found]
            if stop[0] or room == limit:
                raise TooMany
            room = min(8 * room, limit)

    tasks = [
        (int(first + start), matrix[start : start + 2**14], sets.counts[first + start : first + start + 2**14])
        for first, matrix in list(zip(sets.rows[1:], sets.by_length(), strict=False))[1:]
        for start in range(0, len(matrix), 2**14)
    ]
    parts, found = [np.empty((0, 3), np.uint32)], 0
    with progress("Finding rules", len(tasks)) as advance, until_stopped(explore, tasks) as results:
        for part in results:
            parts.append(part)
            if (found := found + len(part)) > limit:
                raise TooMany
            advance(1)
    return Rules(*(np.concatenate([part[:, column] for part in parts]) for column in range(3)))


@kernel
def _child(trie: Trie, node: int, item: int) -> int:
    if node < 0:
        return item
    low, high = trie.children[node], trie.children[node + 1]
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if trie.item[middle] <= item else (low, middle)
    return signed(low)


@kernel
def _split(sets: Codes, counts: Ints, first: int, trie: Trie, criteria: Criteria, out: Codes, stop: Ints) -> int:
    """Go depth first over consequents, growing only those that are confident. Returns -1 if `out` has no room.

    A quotient of integers is rounded correctly, so one that equals its threshold compares equal to it.
    """
    length, found, roles = sets.shape[1], 0, criteria.roles
    deepest = min(criteria.max_consequent, length - 1)
    # For each size of consequent: the position that it tries next, and the nodes of both sides before that position.
    position, kept, moved = (
        np.empty(deepest + 1, np.int64),
        np.empty(deepest + 1, np.int64),
        np.empty(deepest + 1, np.int64),
    )
    required = np.empty(deepest + 1, np.int64)
    for row in range(len(sets)):
        to_move = in_antecedent = in_consequent = 0
        for at in range(length):
            item = signed(sets[row, at])
            to_move += roles[item] & (NOT_ANTECEDENT | IN_CONSEQUENT) != 0
            in_antecedent += roles[item] & IN_ANTECEDENT != 0
            in_consequent += roles[item] & IN_CONSEQUENT != 0
        if in_antecedent < criteria.needed_in_antecedent or in_consequent < criteria.needed_in_consequent:
            continue
        level, position[0], kept[0], moved[0], required[0] = 0, length - 1, -1, -1, to_move
        while level >= 0:
            at = position[level]
            if at < 0:
                level -= 1
                continue
            item, before = signed(sets[row, at]), kept[level]
            must_move = roles[item] & (NOT_ANTECEDENT | IN_CONSEQUENT) != 0
            position[level] = -1 if must_move else at - 1
            if position[level] >= 0:
                kept[level] = _child(trie, before, item)
            if roles[item] & (NOT_CONSEQUENT | IN_ANTECEDENT):
                continue
            antecedent = before
            for later in range(at - 1, -1, -1):
                antecedent = _child(trie, antecedent, signed(sets[row, later]))
            if counts[row] / trie.counts[antecedent] < criteria.minconf:
                continue
            consequent, still_required = _child(trie, moved[level], item), required[level] - must_move
            lift = counts[row] * criteria.size / (trie.counts[antecedent] * trie.counts[consequent])
            if still_required == 0 and lift >= criteria.minlift:
                if found == len(out):
                    return -1
                out[found, 0], out[found, 1], out[found, 2] = first + row, antecedent, consequent
                found += 1
            if level + 1 < deepest:
                if stop[0]:
                    return -1
                level += 1
                position[level], kept[level], moved[level], required[level] = at - 1, before, consequent, still_required
    return found
