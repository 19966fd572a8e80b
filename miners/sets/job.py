"""What the search kernels share: their settings, and the prefix tree that they write.

The tree is in preorder, a (depth, item, count) row for each node. A count of 0 marks a node that is only a prefix.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xrm.compiling import kernel

Ints: TypeAlias = NDArray[np.int64]
Codes: TypeAlias = NDArray[np.uint32]
Bits: TypeAlias = NDArray[np.uint64]

FREQUENT, CLOSED, MAXIMAL = 0, 1, 2
DEPTH, ITEM, COUNT = 0, 1, 2
SIZE, SHARED, SPARE = 0, 1, 2


class Job(NamedTuple):
    target: int
    min_count: int
    max_length: int
    stop: Ints
    """One cell, which another thread sets."""
    tree: Codes
    state: Ints
    """The tree's SIZE; how much of `path` is SHARED with its last node; how many sets it can SPARE to pass over."""
    path: Ints
    """The current set, for `write_path`."""


@kernel
def write_path(job: Job, length: int, count: int) -> bool:
    """Record the current set. Like every kernel that writes, returns False if the tree has no room for it."""
    size, shared = job.state[SIZE], min(job.state[SHARED], length - 1)
    if size + length - shared > len(job.tree):
        return False
    for depth in range(shared, length):
        job.tree[size, DEPTH], job.tree[size, ITEM], job.tree[size, COUNT] = depth, job.path[depth], 0
        size += 1
    job.tree[size - 1, COUNT] = count
    job.state[SIZE], job.state[SHARED] = size, length
    return True


@kernel
def with_room(bits: Bits, rows: int) -> Bits:
    """A copy of the matrix with room for twice this many rows."""
    larger = np.empty((2 * rows, bits.shape[1]), np.uint64)
    for row in range(len(bits)):
        for word in range(bits.shape[1]):
            larger[row, word] = bits[row, word]
    return larger
