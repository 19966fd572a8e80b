"""Sorted sets in a prefix tree, for finding those that lie inside another set."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xrm.compiling import kernel, signed, span

Ints = NDArray[np.int64]
Cells = NDArray[np.uint32]


class Trie(NamedTuple):
    """A hash table of edges, with a node's number as its slot. A key is a parent and an item; 0 marks a free slot."""

    keys: Ints
    shift: int


def trie_of(roots: Ints, starts: Ints, cells: Cells) -> tuple[Trie, Ints]:
    """The trie, and each set's node. Set n stands below `root(trie, roots[n])`."""
    bits = 8
    while True:  # sets share prefixes, so their total length says little about the nodes
        bits = max(bits + 1, (3 * len(roots)).bit_length())
        trie, nodes = Trie(np.zeros(2**bits, np.int64), 64 - bits), np.empty(len(roots), np.int64)
        if _fill(trie, roots, starts, cells, nodes):
            return trie, nodes


@kernel
def _slot(trie: Trie, key: int) -> int:
    slot = signed((np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(trie.shift))
    while trie.keys[slot] != key and trie.keys[slot]:
        slot = (slot + 1) & (len(trie.keys) - 1)
    return slot


@kernel
def child(trie: Trie, node: int, item: int) -> int:
    """The node below by this item, or -1. A root is the child of -1."""
    slot = _slot(trie, (node + 2) << 32 | item)
    return slot if trie.keys[slot] else -1


@kernel
def _fill(trie: Trie, roots: Ints, starts: Ints, cells: Cells, nodes: Ints) -> bool:
    room = len(trie.keys) // 2
    for number in range(len(roots)):
        node = -1
        for at in range(starts[number] - 1, starts[number + 1]):
            key = (node + 2) << 32 | (roots[number] if node < 0 else signed(cells[at]))
            node = _slot(trie, key)
            room -= not trie.keys[node]
            if room < 0:
                return False
            trie.keys[node] = key
        nodes[number] = node
    return True


def best_inside(roots: Ints, starts: Ints, cells: Cells, values: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each set, the greatest value of its proper subsets with the same root; -inf if it has none."""
    trie, nodes = trie_of(roots, starts, cells)
    own, best = np.full(len(trie.keys), np.nan), np.full(len(trie.keys), -np.inf)
    np.fmax.at(own, nodes, np.where(np.isnan(values), -np.inf, values))
    _best_inside(trie, roots, starts, cells, nodes, np.argsort(np.diff(starts), kind="stable"), own, best)
    return best[nodes]


@kernel
def _best_inside(
    trie: Trie,
    roots: Ints,
    starts: Ints,
    cells: Cells,
    nodes: Ints,
    order: Ints,
    own: NDArray[np.float64],
    best: NDArray[np.float64],
) -> None:
    """Shorter sets come first, so a listed set with one item fewer answers for all that lack that item."""
    is_answered, stack = np.zeros(len(cells) + 1, np.bool_), [(0, 0)]
    for number in order:
        first, last, found = starts[number], starts[number + 1], -np.inf
        prefix = root = child(trie, -1, roots[number])
        is_open = False
        for left_out in span(starts, number):
            node = prefix
            for at in range(signed(left_out) + 1, last):
                node = child(trie, node, signed(cells[at])) if node >= 0 else -1
            is_answered[left_out] = node >= 0 and not np.isnan(own[node])
            found = max(found, own[node], best[node]) if is_answered[left_out] else found
            is_open |= not is_answered[left_out]
            prefix = child(trie, prefix, signed(cells[left_out]))
        stack[:] = [(root, first)]
        while is_open and stack:
            node, start = stack.pop()
            if node != nodes[number] and own[node] > found:
                found = own[node]
            for at in range(start, last):
                below = child(trie, node, signed(cells[at]))
                if below >= 0:
                    stack.append((below, at + 1))
                if is_answered[at]:
                    break
        best[nodes[number]] = found
