"""Sorted sets in a prefix tree, for finding the sets that lie inside another set.

A set is the path from a root down through its items in order. The sets inside a set S are then the nodes that can be
reached by following only items of S, so a search never looks at a set that starts with anything else.
"""

from typing import NamedTuple

import numpy as np

from xrm.base.lists import HASH_MULTIPLIER, Floats, Ints, Lists
from xrm.compiling import kernel, signed, span

NO_NODE = -1
_ITEM_BITS = 32
_KEY_BITS = 64
_LEAST_SLOT_BITS = 9
_SLOTS_PER_SET = 3  # a first guess: sets share prefixes, so their total length says little about the nodes


class Trie(NamedTuple):
    """A hash table of edges. A node's number is the slot of the edge that leads to the node."""

    keys: Ints
    """For each slot, the edge's parent and item as `_key` packs them; 0 marks a free slot."""
    shift: int
    """How far a hash is shifted to the right to give a slot."""


def trie_of(roots: Ints, sets: Lists) -> tuple[Trie, Ints]:
    """Build the trie, and give each set's node. Set `n` stands below `child(trie, NO_NODE, roots[n])`."""
    nodes = np.empty(sets.height, np.int64)
    slot_bits = max(_LEAST_SLOT_BITS, (_SLOTS_PER_SET * sets.height).bit_length())
    while True:
        trie = Trie(np.zeros(2**slot_bits, np.int64), _KEY_BITS - slot_bits)
        if _fill(trie, roots, sets, nodes):
            return trie, nodes
        slot_bits += 1


@kernel
def _key(parent: int, item: int) -> int:
    """Pack an edge into one number, which is above 0 even where the parent is NO_NODE."""
    return (parent + 2) << _ITEM_BITS | item


@kernel
def _slot(trie: Trie, key: int) -> int:
    """Give the slot that holds the key, or else the free slot where the key belongs."""
    slot = signed((np.uint64(key) * np.uint64(HASH_MULTIPLIER)) >> np.uint64(trie.shift))
    while trie.keys[slot] != key and trie.keys[slot]:
        slot = (slot + 1) & (len(trie.keys) - 1)
    return slot


@kernel
def child(trie: Trie, node: int, item: int) -> int:
    """Give the node that the item leads to, or NO_NODE. The roots are the children of NO_NODE."""
    slot = _slot(trie, _key(node, item))
    return slot if trie.keys[slot] else NO_NODE


@kernel
def _fill(trie: Trie, roots: Ints, sets: Lists, nodes: Ints) -> bool:
    """Insert the sets and note their nodes. Gives False if the table gets over half full, where probing is slow."""
    room = len(trie.keys) // 2
    for number in range(len(roots)):
        node = NO_NODE
        # The path has one step more than the set has items: the first step leads to the root.
        for at in range(sets.starts[number] - 1, sets.starts[number + 1]):
            item = roots[number] if node == NO_NODE else signed(sets.cells[at])
            key = _key(node, item)
            node = _slot(trie, key)
            if not trie.keys[node]:
                room -= 1
            if room < 0:
                return False
            trie.keys[node] = key
        nodes[number] = node
    return True


def best_inside(roots: Ints, sets: Lists, values: Floats) -> Floats:
    """Give for each set the greatest value of its proper subsets with the same root; -inf if the set has none."""
    trie, nodes = trie_of(roots, sets)
    own = np.full(len(trie.keys), np.nan)
    # In `own`, NaN means that no set ends at a node, so a set with an unknown value gets -inf.
    np.fmax.at(own, nodes, np.where(np.isnan(values), -np.inf, values))
    best = np.full(len(trie.keys), -np.inf)
    shortest_first = np.argsort(sets.lengths, kind="stable")
    _best_inside(trie, roots, sets, nodes, shortest_first, own, best)
    return best[nodes]


@kernel
def _best_inside(trie: Trie, roots: Ints, sets: Lists, nodes: Ints, order: Ints, own: Floats, best: Floats) -> None:
    """Fill `best` for each set's node. `own` has the value of the set at each node, or NaN where no set ends.

    Shorter sets come first. So if a set without one of its items is listed too, that shorter set already answers for
    every subset that lacks the item. Only the subsets that hold all such answered items are left to search for.
    """
    cells = sets.cells
    is_answered = np.zeros(len(cells) + 1, np.bool_)
    stack = [(0, 0)]
    for number in order:
        end = sets.starts[number + 1]
        root = child(trie, NO_NODE, roots[number])
        found = -np.inf
        needs_search = False

        # Look up the set without each item in turn. `prefix` is the node of the items before the one left out.
        prefix = root
        for left_out in span(sets.starts, number):
            shorter = prefix
            for at in range(signed(left_out) + 1, end):
                if shorter != NO_NODE:
                    shorter = child(trie, shorter, signed(cells[at]))
            is_answered[left_out] = shorter != NO_NODE and not np.isnan(own[shorter])
            if is_answered[left_out]:
                found = max(found, own[shorter], best[shorter])
            else:
                needs_search = True
            prefix = child(trie, prefix, signed(cells[left_out]))

        # Search depth first for the other subsets. An entry is a node, and the first cell that may extend the node.
        stack[:] = [(root, sets.starts[number])]
        while needs_search and stack:
            node, start = stack.pop()
            if node != nodes[number] and own[node] > found:
                found = own[node]
            for at in range(start, end):
                below = child(trie, node, signed(cells[at]))
                if below != NO_NODE:
                    stack.append((below, at + 1))
                if is_answered[at]:
                    break  # going on would leave this item out
        best[nodes[number]] = found
