"""The sides of rules from closed or maximal sets. The search never met them, so they are listed and counted here."""

from collections.abc import Callable
from itertools import combinations
from math import comb

import numpy as np
import polars as pl

from ..thresholds import TooMany
from .job import Codes, Ints
from .search import Sets

_CELLS_A_RESULT = 25  # with the limit on results, this bounds memory where sets are long


def with_sides(
    sets: Sets, items: int, max_consequent: int, count: Callable[[pl.Series], Ints], limit: int
) -> tuple[Sets, Ints]:
    """The sets, every side that a rule could have and all their prefixes, in the search's order; and the sets' rows."""
    wanted = [matrix for matrix in sets.by_length() if len(matrix)]
    own, sides = len(wanted), 0
    for matrix in wanted[:own]:
        length = matrix.shape[1]
        moved = range(1, min(max_consequent, length - 1) + 1)
        for size in {*moved, *(length - each for each in moved)} - {1}:
            if (sides := sides + len(matrix) * comb(length, size)) > limit:
                raise TooMany
            wanted.append(matrix[:, list(combinations(range(length), size))].reshape(-1, size))
    levels: list[Codes] = [np.arange(items, dtype=np.uint32).reshape(-1, 1)]
    nodes = [matrix[:, -1].astype(np.int64) for matrix in wanted]
    while longer := [number for number, matrix in enumerate(wanted) if matrix.shape[1] > len(levels)]:
        keys = [nodes[number] * items + wanted[number][:, -1 - len(levels)] for number in longer]
        distinct, found = np.unique(np.concatenate(keys), return_inverse=True)
        for number, part in zip(longer, np.split(found, np.cumsum(list(map(len, keys)))), strict=False):
            nodes[number] = part
        levels.append(np.column_stack([(distinct % items).astype(np.uint32), levels[-1][distinct // items]]))
        if sum(level.size for level in levels) > _CELLS_A_RESULT * limit:
            raise TooMany
    family = Sets.empty(np.array([0, *map(len, levels)]))
    np.concatenate([level.ravel() for level in levels], out=family.cells)
    family.counts[:] = count(family.lists())
    rows = [family.rows[matrix.shape[1]] + part for matrix, part in zip(wanted[:own], nodes, strict=False)]
    return family, np.concatenate([np.empty(0, np.int64), *rows])
