"""Sets as a search gives them. Sets of one length form a matrix, which needs no array of starts."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import polars as pl

from xrm.base.lists import Codes, Ints, starts_of
from xrm.base.threads import parallel_map

Matrices: TypeAlias = list[Codes]
"""A matrix of sets for each length from 1. A set is a row of item numbers, rising. Rows are numbered throughout."""

SETS_WORTH_THREADS = 2**18  # copying fewer sets takes less time than handing them to threads
_CELLS_WORTH_THREADS = 2**21  # fewer cells are named sooner in one call to polars than in a call for each length


@dataclass(frozen=True)
class Sets:
    """Sets of items, the shorter first, with the number of baskets that hold each set."""

    matrices: Matrices
    counts: Ints

    @classmethod
    def none(cls) -> "Sets":
        """Give a table without any set."""
        return cls([np.empty((0, 1), np.uint32)], np.empty(0, np.int64))

    def __len__(self) -> int:
        return len(self.counts)

    def in_order(self) -> "Sets":
        """Sort the sets of each length by their highest items, which is the order that frequent sets are found in."""
        matrices = []
        rows = []
        for first_row, matrix in zip(first_rows(self.matrices), self.matrices, strict=False):
            order = np.lexsort(matrix.T)
            matrices.append(matrix[order])
            rows.append(first_row + order)
        return Sets(matrices, self.counts[np.concatenate(rows)])


def first_rows(matrices: Matrices) -> Ints:
    """Give the number of each matrix's first row, and then the number of all rows."""
    return starts_of(np.array([len(matrix) for matrix in matrices], np.int64))


def as_column(matrices: Matrices, names: pl.Enum | None = None) -> pl.Series:
    """Make a column of lists, of the items' numbers or else of their names."""

    def as_lists(matrix: Codes) -> pl.Series:
        cells = pl.Series(matrix.ravel())
        return cells.reshape(matrix.shape).cast(pl.List(cells.dtype))

    def with_names(lists: pl.Series) -> pl.Series:
        return lists if names is None else lists.list.eval(pl.element().cat.to(names))

    parts = [as_lists(matrix) for matrix in matrices if len(matrix)]
    if not parts:
        return pl.Series(dtype=pl.List(names or pl.UInt32))
    if names is not None and sum(matrix.size for matrix in matrices) > _CELLS_WORTH_THREADS:
        return pl.concat(parallel_map(with_names, parts))
    return with_names(pl.concat(parts))


def extended(matrix: Codes, items: Codes) -> Codes:
    """Add the same items at the end of every row."""
    return np.hstack([matrix, np.broadcast_to(items, (len(matrix), len(items)))])
