"""A depth-first search that proposes closed or maximal sets. No border proves such a list complete.

The sets that begin with one item are sought in that item's projection, among the later items only. So every closed or
maximal set is proposed once, along with some sets that another item extends. The caller sifts the proposals.

A node of the search has a set, and a list of the items that are frequent with the set. A branch adds one item of the
list. The items before that item are barred, since earlier branches had them, and the items after it are open.
"""

from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import numpy as np

from xrm.base.lists import Bits, Ints, Lists, Mask, Rows
from xrm.base.threads import parallel_map
from xrm.compiling import intersect, kernel, signed
from xrm.evaluation.completeness.budget import Budget
from xrm.evaluation.completeness.counters import LocalCounter
from xrm.evaluation.completeness.projections import Index, Scratch, companions, count_shared, project, scratch_for
from xrm.evaluation.completeness.tables import Counted

_MOST_TASKS = 128  # enough to keep every core busy, although a few items have most of the work

# The columns of `_Path.nodes`.
_LENGTH = 0  # of the node's set
_LISTED = 1  # how many items the node's list has
_NEXT_BRANCH = 2  # a position in the list
_END_OF_BRANCHES = 3
_COLUMNS = 4


class _Goal(NamedTuple):
    is_maximal: bool
    least: int
    max_length: int
    longest_basket: int
    is_usable: Mask
    most_sets: int
    most_candidates: int
    stop: Mask
    """One cell, which another thread sets."""


class _Path(NamedTuple):
    """The nodes from the root down to the present node. An item is known by its row of `bits`."""

    bits: Bits
    """A row for each item, and then the baskets of each node."""
    nodes: Ints
    lists: Ints
    """For each node, its list of items."""
    members: Ints
    """The present node's set, which begins with the set of each node above."""
    counts: Ints
    """The count of each item in the list that is being made."""


def propose(
    counter: LocalCounter, items: Rows, least: int, max_length: int, budget: Budget, is_maximal: bool
) -> Iterator[Counted]:
    """Give sets of these items, among which are all the closed ones, or all the maximal ones, up to the length."""
    index = counter.index
    goal = _Goal(
        is_maximal=is_maximal,
        least=least,
        max_length=max_length,
        longest_basket=int(index.baskets.lengths.max(initial=0)),
        is_usable=np.isin(np.arange(index.holders.height), items),
        most_sets=budget.sets_left,
        most_candidates=budget.candidates_left,
        stop=np.zeros(1, np.bool_),
    )

    def search_some(firsts: Rows) -> tuple[Counted, int]:
        cells, lengths, counts, tried = _search(index, firsts, goal, scratch_for(index))
        return Counted(Lists.from_lengths(lengths, cells).as_sets(), counts), tried

    tasks = np.array_split(items, max(min(len(items), _MOST_TASKS), 1))
    with closing(parallel_map(search_some, tasks, on_exit=lambda: goal.stop.fill(True))) as results:
        for proposals, tried in results:
            budget.hold_sets(len(proposals.counts))
            budget.try_candidates(tried)
            yield proposals


@kernel
def _search(index: Index, firsts: Ints, goal: _Goal, scratch: Scratch) -> tuple[Ints, Ints, Ints, int]:
    """Give the cells, lengths and counts of the proposals that begin with these items, and the candidates tried.

    The search ends early only with more sets or candidates than the goal allows, or when it is told to stop.
    """
    cells = [0][:0]
    lengths = [0][:0]
    counts = [0][:0]
    tried = 0
    for first in firsts:
        items = _usable_companions(index, first, goal, scratch)
        path = _root(index, items, goal, scratch)
        depth = signed(0)
        while depth >= 0 and not goal.stop[0] and len(counts) <= goal.most_sets and tried <= goal.most_candidates:
            if path.nodes[depth, _NEXT_BRANCH] == path.nodes[depth, _END_OF_BRANCHES]:
                depth -= 1
                continue
            tried += path.nodes[depth, _LISTED]
            count = _branch(path, depth, goal)
            if not count:
                continue
            depth += 1
            length = path.nodes[depth, _LENGTH]
            if goal.is_maximal:
                length, count = _grow_greedily(path, depth, count, goal.least)
            if path.nodes[depth, _LENGTH] == goal.max_length:
                path.nodes[depth, _END_OF_BRANCHES] = path.nodes[depth, _NEXT_BRANCH]
            if count and length <= goal.max_length:
                for position in range(length):
                    cells.append(items[path.members[position]])
                lengths.append(length)
                counts.append(count)
    return np.array(cells), np.array(lengths), np.array(counts), tried


@kernel
def _usable_companions(index: Index, first: int, goal: _Goal, scratch: Scratch) -> Ints:
    """Give an item, and then the later items that are frequent with that item."""
    later, _ = companions(index, first, first + 1, goal.least, scratch)
    items = np.empty(len(later) + 1, np.int64)
    items[0] = first
    kept = 1
    for item in later:
        if goal.is_usable[item]:
            items[kept] = item
            kept += 1
    return items[:kept]


@kernel
def _root(index: Index, items: Ints, goal: _Goal, scratch: Scratch) -> _Path:
    """Make the node of the empty set, whose only branch adds the first item."""
    # Each node adds an item. A branch that is too long, and `_grow_greedily`, need a level below the last node.
    levels = min(len(items), goal.max_length, goal.longest_basket) + 3
    bits = project(index, items[0], items, levels, scratch)
    nodes = np.zeros((levels, _COLUMNS), np.int64)
    lists = np.empty((levels, len(items)), np.int64)
    path = _Path(bits, nodes, lists, np.empty(len(items), np.int64), np.empty(len(items), np.int64))
    for row in range(len(items)):
        lists[0, row] = row
    nodes[0, _LISTED] = len(items)
    nodes[0, _END_OF_BRANCHES] = 1
    intersect(bits, signed(0), signed(0), len(items))
    return path


@kernel
def _branch(path: _Path, depth: int, goal: _Goal) -> int:
    """Make the next child of the node at this depth, and give its count; or 0 if the branch can have no result."""
    bits = path.bits
    parent_list = path.lists[depth]
    child_list = path.lists[depth + 1]
    chosen = path.nodes[depth, _NEXT_BRANCH]
    path.nodes[depth, _NEXT_BRANCH] += 1
    baskets = len(path.members) + depth + 1
    count = intersect(bits, baskets - 1, parent_list[chosen], baskets)
    length = path.nodes[depth, _LENGTH]
    path.members[length] = parent_list[chosen]
    length += 1

    listed = 0
    for position in range(chosen):
        shared = count_shared(bits, baskets, count, bits, parent_list[position], goal.least)
        if shared == count:
            return 0  # a barred item extends every set of this branch
        if shared:
            child_list[listed] = parent_list[position]
            listed += 1

    barred = listed
    for position in range(chosen + 1, path.nodes[depth, _LISTED]):
        item = parent_list[position]
        shared = count_shared(bits, baskets, count, bits, item, goal.least)
        if shared == count:  # every result of this branch has the item
            path.members[length] = item
            length += 1
        elif shared:
            # The open items are kept from the rarest up, which makes the tree narrow.
            place = listed
            while place > barred and path.counts[place - 1] > shared:
                child_list[place] = child_list[place - 1]
                path.counts[place] = path.counts[place - 1]
                place -= 1
            child_list[place] = item
            path.counts[place] = shared
            listed += 1

    path.nodes[depth + 1, _LENGTH] = length
    path.nodes[depth + 1, _LISTED] = listed
    path.nodes[depth + 1, _NEXT_BRANCH] = barred
    path.nodes[depth + 1, _END_OF_BRANCHES] = listed
    return count if length <= goal.max_length else 0


@kernel
def _grow_greedily(path: _Path, depth: int, count: int, least: int) -> tuple[int, int]:
    """Add open items to a node's set while the set stays frequent. Give its length, and its count if it is maximal.

    Any other maximal set below the node has an open item that was not added. So the added items move to the end of
    the list, and need no branches.
    """
    bits = path.bits
    items = path.lists[depth]
    barred = path.nodes[depth, _NEXT_BRANCH]
    end = path.nodes[depth, _LISTED]
    length = path.nodes[depth, _LENGTH]
    baskets = len(path.members) + depth
    grown = baskets + 1
    for position in range(end - 1, barred - 1, -1):
        item = items[position]
        if count_shared(bits, baskets, count, bits, item, least):
            count = intersect(bits, baskets, item, grown)
            baskets = grown
            path.members[length] = item
            length += 1
            end -= 1
            for later in range(position, end):
                items[later] = items[later + 1]
            items[end] = item
    path.nodes[depth, _END_OF_BRANCHES] = end
    for position in range(barred):
        if count_shared(bits, baskets, count, bits, items[position], least):
            return length, 0
    return length, count
