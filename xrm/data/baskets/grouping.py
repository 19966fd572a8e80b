"""Putting together baskets whose cells lie in several runs."""

import numpy as np
import polars as pl

from xrm.base.lists import Codes, Lists, Mask, Rows, first_equal, starts_of
from xrm.compiling import kernel


def grouped(runs: Lists, ids: pl.Series) -> tuple[Lists, Mask]:
    """Join the runs that have equal ids, where the first of them stood. Also tell which runs were first."""
    firsts = first_equal(ids)
    is_first = firsts == np.arange(runs.height)
    if is_first.all():
        return runs, is_first
    joined_lengths = np.bincount(firsts, runs.lengths, runs.height).astype(np.int64)
    cells = _move(runs.for_kernel(), firsts, starts_of(joined_lengths))
    return Lists.from_lengths(joined_lengths[is_first], cells), is_first


@kernel
def _move(runs: Lists, firsts: Rows, free_places: Rows) -> Codes:
    """Copy each run behind the earlier runs of its basket. `free_places` has the next place for each first run."""
    moved = np.empty(len(runs.cells), np.uint32)
    for run in range(len(firsts)):
        place = free_places[firsts[run]]
        for at in range(runs.starts[run], runs.starts[run + 1]):
            moved[place] = runs.cells[at]
            place += 1
        free_places[firsts[run]] = place
    return moved
