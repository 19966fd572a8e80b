"""Many columns as one. Each call to polars has a fixed cost, which a wide table cannot pay for every column."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from xrm.base.threads import blocks

_CELLS_PER_STACK = 2**22  # bounds the memory that work on a stack takes


class Stack(NamedTuple):
    """Columns of one type, end to end."""

    numbers: list[int]
    """Where the columns stood among the given columns."""
    cells: pl.Series

    def cut(self, cells: pl.Series) -> Iterator[tuple[int, pl.Series]]:
        """Cut a result with a value for each of the stack's cells into the columns again, and give their numbers."""
        height = len(cells) // len(self.numbers)
        for place, number in enumerate(self.numbers):
            yield number, cells.slice(place * height, height)


def stacked(columns: Sequence[pl.Series]) -> Iterator[Stack]:
    """Put equally long columns into a few stacks."""
    by_type = defaultdict(list)
    for number, column in enumerate(columns):
        by_type[column.dtype].append(number)
    for numbers in by_type.values():
        columns_per_stack = _CELLS_PER_STACK // (len(columns[0]) + 1) + 1
        for block in blocks(len(numbers), columns_per_stack):
            yield Stack(numbers[block], pl.concat([columns[number] for number in numbers[block]], rechunk=True))
