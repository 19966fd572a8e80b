"""Which episodes are closed, by the closed pattern backward tree.

A tree holds the closed episodes of one frequency, last group first. The paper aligns episodes at their last group,
which is enough only when ε = 0. Here each prefix is stored too, so one lookup tries every offset, exactly for every ε.
"""

import numpy as np
from numpy.typing import NDArray

from xrm.compiling import kernel, signed
from xrm.plugin import Mask, Rows

from .groups import Members
from .traces import NOTHING, Int32s

# The columns of the tree, which has a row for each node.
_GROUP = 0
_FIRST_CHILD = 1
_NEXT_SIBLING = 2
_NODE_COLUMNS = 3

_ROOT = 0
_NO_NODE = 0  # the root is no node's child or sibling


def member_bits(members: Members) -> NDArray[np.uint64]:
    """Give each group as a row of words, with a bit for each of its symbols."""
    highest_symbol = max(map(max, members), default=0)
    words = highest_symbol // 64 + 1
    as_numbers = (sum(1 << symbol for symbol in group) for group in members)
    as_bytes = bytearray().join(number.to_bytes(8 * words, "little") for number in as_numbers)
    return np.frombuffer(as_bytes, np.uint64).reshape(-1, words)


def are_closed(episodes: Int32s, counts: Int32s, members: Members) -> Mask:
    """Tell for each episode whether no other episode of the same frequency contains it."""
    group_sizes = np.array([*map(len, members), 0])  # NOTHING picks the last size
    sizes = group_sizes[episodes].sum(axis=1)
    order = np.lexsort((-sizes, counts))
    lengths = (episodes != NOTHING).sum(axis=1)
    nodes_of_prefixes = lengths * (lengths + 1) // 2
    most_nodes = int(np.bincount(counts, nodes_of_prefixes).max(initial=0)) + 1
    tree = np.empty((most_nodes, _NODE_COLUMNS), np.int32)
    return _sift(episodes, lengths, counts, order, member_bits(members), tree)


@kernel
def _sift(
    episodes: Int32s, lengths: Int32s, counts: Int32s, order: Rows, bits: NDArray[np.uint64], tree: Int32s
) -> Mask:
    """Look each episode up in the tree, and add the episode if it is closed.

    `order` goes by frequency, and then by falling size. So whatever contains an episode is in the tree by its turn.
    """
    is_closed = np.zeros(len(counts), np.bool_)
    frequency = 0
    nodes = 0
    for row in order:
        if counts[row] != frequency:
            frequency = counts[row]
            tree[_ROOT, _FIRST_CHILD] = _NO_NODE
            nodes = 1
        if not _is_contained(tree, _ROOT, episodes[row], lengths[row], bits):
            is_closed[row] = True
            for length in range(lengths[row], 0, -1):
                nodes = _insert(tree, nodes, episodes[row], length)
    return is_closed


@kernel
def is_subgroup(bits: NDArray[np.uint64], small: int, large: int) -> bool:
    """Tell whether the group `large` has every symbol of the group `small`."""
    outside = np.uint64(0)
    for word in range(bits.shape[1]):
        outside |= bits[small, word] & ~bits[large, word]
    return not outside


@kernel
def _is_contained(tree: Int32s, node: int, episode: Int32s, length: int, bits: NDArray[np.uint64]) -> bool:
    """Tell whether a path down from the node contains the episode's first `length` groups, last group first."""
    if length == 0:
        return True
    child = signed(tree[node, _FIRST_CHILD])
    while child != _NO_NODE:
        holds_last_group = is_subgroup(bits, episode[length - 1], tree[child, _GROUP])
        if holds_last_group and _is_contained(tree, child, episode, length - 1, bits):
            return True
        child = signed(tree[child, _NEXT_SIBLING])
    return False


@kernel
def _insert(tree: Int32s, nodes: int, episode: Int32s, length: int) -> int:
    """Add the episode's first `length` groups to a tree of so many nodes, and give the new number of nodes."""
    node = _ROOT
    for position in range(length - 1, -1, -1):
        group = episode[position]
        child = tree[node, _FIRST_CHILD]
        while child != _NO_NODE and tree[child, _GROUP] != group:
            child = tree[child, _NEXT_SIBLING]
        if child == _NO_NODE:
            child = nodes
            nodes += 1
            tree[child, _GROUP] = group
            tree[child, _FIRST_CHILD] = _NO_NODE
            tree[child, _NEXT_SIBLING] = tree[node, _FIRST_CHILD]
            tree[node, _FIRST_CHILD] = child
        node = child
    return nodes
