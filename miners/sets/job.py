"""What the search kernels share: their settings, and the prefix tree that they write.

The tree is in preorder, with a (depth, item, count) row for each node. A node stands for the set of the items on its
path, and a count of 0 marks a node that is only a prefix. A kernel that writes returns False if the tree has no room,
or if the job was stopped.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xrm.compiling import kernel
from xrm.plugin import Codes, Ints

Bits: TypeAlias = NDArray[np.uint64]
"""A bit matrix, with a row for each item and a bit for each basket."""
WORD_BITS = 64

# The targets of a search.
FREQUENT = 0
CLOSED = 1
MAXIMAL = 2
TARGETS = {"frequent": FREQUENT, "closed": CLOSED, "maximal": MAXIMAL}

# The columns of a tree.
DEPTH = 0
ITEM = 1
COUNT = 2
TREE_COLUMNS = 3

# The cells of a job's state.
SIZE = 0
"""How many nodes the tree has."""
SHARED = 1
"""How many items at the start of the job's path lead to the tree's last node too."""
SPARE = 2
"""How many more sets the search may meet without writing them."""


class Job(NamedTuple):
    """One thread's part of a search."""

    target: int
    min_count: int
    max_length: int
    stop: Ints
    """One cell, which another thread sets to end the job."""
    tree: Codes
    state: Ints
    path: Ints
    """The items of the current set, for `write_path`."""
    relatives: Ints
    """For each item, a row of the lower items that no frequent set may have beside the item. Mostly without columns."""


@kernel
def are_related(relatives: Ints, item: int, lower_item: int) -> bool:
    """Tell whether a job's `relatives` keep two items apart."""
    is_related = False
    for column in range(relatives.shape[1]):
        is_related |= relatives[item, column] == lower_item
    return is_related


@kernel
def write_path(job: Job, length: int, count: int) -> bool:
    """Record the current set, adding a node for each item that the set does not share with the set before."""
    size = job.state[SIZE]
    shared = min(job.state[SHARED], length - 1)
    if size + length - shared > len(job.tree):
        return False
    for depth in range(shared, length):
        job.tree[size, DEPTH] = depth
        job.tree[size, ITEM] = job.path[depth]
        job.tree[size, COUNT] = 0
        size += 1
    job.tree[size - 1, COUNT] = count
    job.state[SIZE] = size
    job.state[SHARED] = length
    return True


@kernel
def with_room(bits: Bits, rows: int) -> Bits:
    """Copy a matrix into one with room for twice this many rows."""
    larger = np.empty((2 * rows, bits.shape[1]), np.uint64)
    # Here as in other kernels, loops stand for slices and numpy's functions, which take numba seconds to compile.
    for row in range(len(bits)):
        for word in range(bits.shape[1]):
            larger[row, word] = bits[row, word]
    return larger
