"""Putting together baskets whose cells lie in several runs."""

from collections.abc import Callable
from functools import cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.lists import first_equal

Ints = NDArray[np.int64]
Codes = NDArray[np.uint32]


def grouped(cells: Codes, lengths: Ints, ids: pl.Series) -> tuple[Codes, Ints, NDArray[np.bool_]]:
    """Runs of equal id as one, where the first stood: the cells, the lengths, and which runs were first."""
    firsts = first_equal(ids)
    is_first = firsts == np.arange(len(firsts))
    if is_first.all():
        return cells, lengths, is_first
    totals = np.bincount(firsts, lengths, len(firsts)).astype(np.int64)
    moved = _compiled()(np.require(cells, requirements=["C", "W"]), lengths, firsts, np.cumsum(totals) - totals)
    return moved, totals[is_first], is_first


@cache
def _compiled() -> Callable[[Codes, Ints, Ints, Ints], Codes]:
    from xrm.compiling import kernel  # most tables are in order, and can do without numba

    return kernel(_moved)


def _moved(cells: Codes, lengths: Ints, firsts: Ints, places: Ints) -> Codes:
    moved, at = np.empty(len(cells), np.uint32), 0
    for run in range(len(lengths)):
        place = places[firsts[run]]
        for offset in range(lengths[run]):
            moved[place + offset] = cells[at + offset]
        places[firsts[run]], at = place + lengths[run], at + lengths[run]
    return moved
