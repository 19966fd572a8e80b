"""Finding the row of a set among others, one item at a time."""

from typing import NamedTuple

import numpy as np

from xrm.base.lists import Codes, Ints
from xrm.compiling import kernel, signed
from xrm.splitting.table import Matrices, first_rows


class SetIndex(NamedTuple):
    """Leads from a set's row to the rows of the sets that have one more item, lower than all the others.

    These are the set's children. The children of row n are the rows from `children[n]` up to `children[n + 1]`.
    """

    children: Ints
    lowest_item: Codes
    """For each row. The item rises among the children of one set."""
    empty_set: int
    """The row that stands for the empty set, which is the row after the last."""


def index_of(sets: Matrices) -> SetIndex:
    """Index sets that are in the search's order, and that include every single item and all their own prefixes."""
    starts = first_rows(sets)
    height = int(starts[-1])
    children = np.full(height + 1, height)
    for shorter in range(len(sets) - 1):
        _link(sets[shorter], sets[shorter + 1], children[starts[shorter] :], starts[shorter + 1])
    return SetIndex(children, np.concatenate([matrix[:, 0] for matrix in sets]), height)


@kernel
def _link(parents: Codes, sets: Codes, children: Ints, first_row: int) -> None:
    """Note where each parent's children start. Children are in their parents' order, so one pass merges the two."""
    child = 0
    for parent in range(len(parents)):
        children[parent] = first_row + child
        is_child = True
        while is_child and child < len(sets):
            for position in range(parents.shape[1]):
                is_child &= sets[child, position + 1] == parents[parent, position]
            child += is_child


@kernel
def child_of(index: SetIndex, row: int, item: int) -> int:
    """Give the row of a set with one more item, by bisection. The longer set must be in the index."""
    if row == index.empty_set:
        return item
    low = index.children[row]
    high = index.children[row + 1]
    while high - low > 1:
        middle = (low + high) // 2
        if index.lowest_item[middle] <= item:
            low = middle
        else:
            high = middle
    return signed(low)
