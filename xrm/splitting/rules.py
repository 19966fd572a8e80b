"""Rules from itemsets: each way to split a set whose antecedent makes the rule confident enough.

A side may have fixed items, which no set lists and which every count includes. A side that has nothing else is the
empty set.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from xrm.base.lists import Codes, Ints, Mask
from xrm.base.progress import progress
from xrm.base.threads import until_stopped
from xrm.compiling import kernel, signed
from xrm.mining.options import TooMany
from xrm.splitting.lookup import SetIndex, child_of
from xrm.splitting.table import Sets, first_rows

_SETS_PER_TASK = 2**14
_NO_ROOM = -1
_ROOM_GROWTH = 8  # a block that runs out of room is split again, which a large factor makes rare

# The rows of the array that the kernel writes rules into.
_ITEMSET = 0
_ANTECEDENT = 1
_CONSEQUENT = 2
_PARTS = 3


class Demands(NamedTuple):
    """What a rule must satisfy. Of a set's items, some move to the consequent and the others stay in the antecedent."""

    minconf: float
    minlift: float
    size: int
    """The number of all baskets."""
    fewest_staying: int
    fewest_moved: int
    most_moved: int
    can_stay: Mask
    can_move: Mask


class Sides(NamedTuple):
    """The sets that rules can have as sides, and their counts in each role by row, up to that of the empty set."""

    lookup: SetIndex
    antecedent_counts: Ints
    consequent_counts: Ints


class Splits(NamedTuple):
    """Rules, each as the row of its itemset and the rows of its two sides."""

    itemset: Codes
    antecedent: Codes
    consequent: Codes

    def where(self, is_kept: Mask) -> "Splits":
        """Keep some of the rules."""
        return Splits(self.itemset[is_kept], self.antecedent[is_kept], self.consequent[is_kept])


class _Block(NamedTuple):
    """Consecutive sets of one length."""

    sets: Codes
    counts: Ints
    first_row: int


def find_rules(sets: Sets, empty_set_count: int, sides: Sides, demands: Demands, limit: int) -> Splits:
    """Find the rules whose two sides make up one of the sets. Raises TooMany as soon as there are more than `limit`.

    Unless `empty_set_count` is 0, the empty set is split too, as the row after the last of the sets.
    """

    def split_block(block: _Block, stop: Ints) -> Codes:
        room = min(block.sets.size + 1, limit)
        while True:
            rules = np.empty((_PARTS, room), np.uint32)
            found = _split(block, sides, demands, rules, stop)
            if found != _NO_ROOM:
                return rules[:, :found]
            if stop[0] or room == limit:
                raise TooMany
            room = min(_ROOM_GROWTH * room, limit)

    shortest = demands.fewest_staying + demands.fewest_moved
    blocks = [block for block in _blocks(sets, empty_set_count) if block.sets.shape[1] >= shortest]
    parts = [np.empty((_PARTS, 0), np.uint32)]
    total = 0
    with progress("Finding rules", len(blocks)) as advance, until_stopped(split_block, blocks) as results:
        for part in results:
            parts.append(part)
            total += part.shape[1]
            if total > limit:
                raise TooMany
            advance(1)
    return Splits(*np.concatenate(parts, axis=1))


def _blocks(sets: Sets, empty_set_count: int) -> Iterator[_Block]:
    if empty_set_count:
        yield _Block(np.empty((1, 0), np.uint32), np.array([empty_set_count], np.int64), len(sets))
    for first_row, matrix in zip(first_rows(sets.matrices).tolist(), sets.matrices, strict=False):
        for start in range(0, len(matrix), _SETS_PER_TASK):
            part = matrix[start : start + _SETS_PER_TASK]
            row = first_row + start
            yield _Block(part, sets.counts[row : row + len(part)], row)


@kernel
def _split(block: _Block, sides: Sides, demands: Demands, rules: Codes, stop: Ints) -> int:
    """Write the rules of a block of sets, and give their number; or _NO_ROOM if they do not fit or the job stops.

    The idea: moving one more item to the consequent can only lower the confidence. So consequents are tried depth
    first, from a set's highest item, and only a confident one is grown. A quotient of integers is rounded correctly, so
    a confidence or a lift that equals its threshold compares equal to the threshold.

    Invariant: at a level, `level` items have moved. The items above `position[level]` are settled, and make up the
    sets in the rows `stayed[level]` and `moved[level]`. Of the other items, `still_to_move[level]` cannot stay.
    """
    sets, counts, first_row = block
    index, antecedent_counts, consequent_counts = sides
    length = sets.shape[1]
    most_moved = min(demands.most_moved, length - demands.fewest_staying)
    position = np.empty(length + 1, np.int64)
    stayed = np.empty(length + 1, np.int64)
    moved = np.empty(length + 1, np.int64)
    still_to_move = np.empty(length + 1, np.int64)

    found = 0
    for row in range(len(sets)):
        count = counts[row]
        must_move = 0
        for at in range(length):
            must_move += not demands.can_stay[sets[row, at]]
        if must_move > most_moved:
            continue

        if demands.fewest_moved == 0:  # the fixed items are a consequent by themselves
            antecedent = index.empty_set
            for at in range(length - 1, -1, -1):
                antecedent = child_of(index, antecedent, signed(sets[row, at]))
            if count / antecedent_counts[antecedent] < demands.minconf:
                continue
            lift = count * demands.size / (antecedent_counts[antecedent] * consequent_counts[index.empty_set])
            if must_move == 0 and lift >= demands.minlift:
                if found == rules.shape[1]:
                    return _NO_ROOM
                _write_rule(rules, found, first_row + row, antecedent, index.empty_set)
                found += 1
            if most_moved == 0:
                continue

        level = 0
        position[0] = length - 1
        stayed[0] = index.empty_set
        moved[0] = index.empty_set
        still_to_move[0] = must_move
        while level >= 0:
            at = position[level]
            if at < 0:
                level -= 1
                continue
            item = signed(sets[row, at])
            stayed_above = stayed[level]
            can_stay = demands.can_stay[item]

            # The next turn at this level lets the item stay, if the item can. This turn moves the item.
            position[level] = at - 1 if can_stay else -1
            if position[level] >= 0:
                stayed[level] = child_of(index, stayed_above, item)
            if not demands.can_move[item]:
                continue

            antecedent = stayed_above
            for lower in range(at - 1, -1, -1):
                antecedent = child_of(index, antecedent, signed(sets[row, lower]))
            if count / antecedent_counts[antecedent] < demands.minconf:
                continue
            consequent = child_of(index, moved[level], item)
            left_to_move = still_to_move[level] - (not can_stay)
            lift = count * demands.size / (antecedent_counts[antecedent] * consequent_counts[consequent])
            if left_to_move == 0 and lift >= demands.minlift:
                if found == rules.shape[1]:
                    return _NO_ROOM
                _write_rule(rules, found, first_row + row, antecedent, consequent)
                found += 1

            if level + 1 < most_moved:
                if stop[0]:
                    return _NO_ROOM
                level += 1
                position[level] = at - 1
                stayed[level] = stayed_above
                moved[level] = consequent
                still_to_move[level] = left_to_move
    return found


@kernel
def _write_rule(rules: Codes, number: int, itemset: int, antecedent: int, consequent: int) -> None:
    """Store a rule as column `number` of `rules`."""
    rules[_ITEMSET, number] = itemset
    rules[_ANTECEDENT, number] = antecedent
    rules[_CONSEQUENT, number] = consequent
