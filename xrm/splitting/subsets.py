"""The subsets of given sets, and the rows that given sets have among other sets."""

from itertools import combinations
from math import comb

import numpy as np
import polars as pl

from xrm.base.lists import Codes, Ints, Lists
from xrm.mining.options import TooMany
from xrm.splitting.table import Matrices, first_rows


def by_length(sets: Lists) -> tuple[Matrices, Ints]:
    """Lay sorted sets out as matrices, and give the number of the set in each row. An empty set is left out."""
    lengths = sets.lengths
    numbers = [np.flatnonzero(lengths == length) for length in range(1, lengths.max(initial=1) + 1)]
    matrices = [sets.gather(rows).cells.reshape(-1, length) for length, rows in enumerate(numbers, 1)]
    return matrices, np.concatenate(numbers)


def as_lists(matrices: Matrices) -> Lists:
    """Give the rows of all the matrices as lists."""
    widths = [matrix.shape[1] for matrix in matrices]
    heights = [len(matrix) for matrix in matrices]
    cells = np.concatenate([matrix.ravel() for matrix in matrices])
    return Lists.from_lengths(np.repeat(widths, heights), cells)


def distinct_in_order(sets: Matrices) -> Matrices:
    """Drop repeated sets, and put the others into the search's order."""
    return [_distinct([_frame(matrix)]) for matrix in sets]


def with_subsets(sets: Matrices, max_length: int | None, limit: int) -> Matrices:
    """List the sets and all their subsets, up to a length, in the search's order. Raises TooMany past the limit."""
    longest = min(len(sets), max_length or len(sets))
    of_one_set = sum(comb(len(sets), length) for length in range(1, longest + 1))
    of_longer_sets = sum(len(matrix) * comb(matrix.shape[1], longest) for matrix in sets[longest + 1 :])
    if max(of_one_set, of_longer_sets) > limit:
        raise TooMany

    family: Matrices = []
    longer = sets[longest:]
    for length in range(longest, 0, -1):
        parts = [part for matrix in longer if len(matrix) for part in _subsets_of_length(matrix, length)]
        family.insert(0, _distinct([_frame(sets[length - 1]), *parts]))
        if sum(map(len, family)) > limit:
            raise TooMany
        longer = family[:1]
    return family


def _subsets_of_length(matrix: Codes, length: int) -> list[pl.LazyFrame]:
    choices = list(combinations(range(matrix.shape[1]), length))
    if matrix.shape[1] > length + 1:  # There are too many choices to give each a frame of its own.
        return [_frame(matrix[:, choices].reshape(-1, length))]
    sets = _frame(matrix)
    return [sets.select(pl.nth(old).alias(str(new)) for new, old in enumerate(choice)) for choice in choices]


def rows_among(sets: Matrices, others: Matrices) -> Ints:
    """Give for each set the row of the first equal set among the others, or -1 if there is none."""
    starts = first_rows(others)
    rows = []
    for position, matrix in enumerate(sets):
        if position >= len(others):
            rows.append(np.full(len(matrix), -1))
            continue
        items = _column_names(matrix)
        numbered = _frame(others[position]).with_row_index("row", starts[position]).group_by(items).min()
        found = _frame(matrix).join(numbered, on=items, how="left", maintain_order="left")
        rows.append(found.select(pl.col("row").cast(pl.Int64).fill_null(-1)).collect().to_series().to_numpy())
    return np.concatenate(rows)


def _column_names(matrix: Codes) -> list[str]:
    return [str(position) for position in range(matrix.shape[1])]


def _frame(matrix: Codes) -> pl.LazyFrame:
    return pl.LazyFrame(dict(zip(_column_names(matrix), matrix.T, strict=True)))


def _distinct(parts: list[pl.LazyFrame]) -> Codes:
    """Give the distinct rows, ordered by their highest items."""
    sets = pl.concat(parts).unique()
    highest_first = sets.collect_schema().names()[::-1]
    return np.require(sets.sort(highest_first).collect().to_numpy(order="c"), np.uint32, ["C", "W"])
