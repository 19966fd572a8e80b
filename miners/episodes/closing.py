"""Which episodes are closed, by the closed pattern backward tree.

A tree holds the closed episodes of one frequency, last group first. The paper aligns episodes at their last group,
which is enough only when ε = 0. Here each prefix is stored too, so one lookup tries every offset, exactly for every ε.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from xrm.compiling import kernel, signed

from .groups import Slots

_GROUP, _CHILD, _SIBLING = range(3)
Bits = NDArray[np.uint64]


def member_bits(members: Sequence[Sequence[int]]) -> Bits:
    words = max(map(max, members), default=0) // 64 + 1
    rows = (sum(1 << symbol for symbol in group).to_bytes(8 * words, "little") for group in members)
    return np.frombuffer(bytearray().join(rows), np.uint64).reshape(-1, words)


def are_closed(episodes: Slots, counts: Slots, members: Sequence[Sequence[int]]) -> NDArray[np.bool_]:
    sizes = np.array([*map(len, members), 0])[episodes].sum(axis=1)
    order = np.lexsort((-sizes, counts))  # whatever contains an episode comes before it
    lengths = (episodes >= 0).sum(axis=1)
    nodes = np.bincount(counts, lengths * (lengths + 1) // 2).max(initial=0)
    return _sift(episodes, lengths, counts, order, member_bits(members), np.empty((int(nodes) + 1, 3), np.int32))


@kernel
def _sift(
    episodes: Slots, lengths: Slots, counts: Slots, order: NDArray[np.intp], bits: Bits, tree: Slots
) -> NDArray[np.bool_]:
    is_closed, count, nodes = np.zeros(len(counts), np.bool_), 0, 0
    for row in order:
        if counts[row] != count:
            count, nodes, tree[0, _CHILD] = counts[row], 1, 0
        if not _is_contained(tree, 0, episodes[row], lengths[row], bits):
            is_closed[row] = True
            for length in range(lengths[row], 0, -1):
                nodes = _insert(tree, nodes, episodes[row], length)
    return is_closed


@kernel
def is_subgroup(bits: Bits, small: int, large: int) -> bool:
    outside = np.uint64(0)
    for word in range(bits.shape[1]):
        outside |= bits[small, word] & ~bits[large, word]
    return not outside


@kernel
def _is_contained(tree: Slots, node: int, episode: Slots, length: int, bits: Bits) -> bool:
    if length == 0:
        return True
    child = signed(tree[node, _CHILD])
    while child:
        if is_subgroup(bits, episode[length - 1], tree[child, _GROUP]) and _is_contained(
            tree, child, episode, length - 1, bits
        ):
            return True
        child = signed(tree[child, _SIBLING])
    return False


@kernel
def _insert(tree: Slots, nodes: int, episode: Slots, length: int) -> int:
    node = 0
    for position in range(length - 1, -1, -1):
        child = tree[node, _CHILD]
        while child and tree[child, _GROUP] != episode[position]:
            child = tree[child, _SIBLING]
        if not child:
            child, nodes = nodes, nodes + 1
            tree[child, _GROUP], tree[child, _CHILD], tree[child, _SIBLING] = episode[position], 0, tree[node, _CHILD]
            tree[node, _CHILD] = child
        node = child
    return nodes
