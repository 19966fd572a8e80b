"""Holding the places of an example's labels to the order in which the example lists the labels.

Slots and cells are as in competing.py. All the slots of one example have a cell for each of the example's windows.
"""

import numpy as np
import polars as pl

from xrm.compiling import kernel
from xrm.plugin import Floats, Ints, Lists


def weights_in_order(slots: pl.DataFrame, cells: Lists, log_weights: Floats) -> Floats:
    """Weigh each cell by all the ways to place the example's other labels in order around the cell.

    The heaviest cell of each slot gets the weight 1.
    """
    listed = slots.with_row_index("slot").sort("example", "position")
    neighbours = listed.select(earlier=pl.col("slot").shift().over("example"), later="slot").drop_nulls()
    earlier = neighbours["earlier"].to_numpy().astype(np.int64)
    later = neighbours["later"].to_numpy().astype(np.int64)
    totals = log_weights + _log_ways_around(cells.starts, earlier, later, log_weights)
    highest = np.full(cells.height, -np.inf)
    np.maximum.at(highest, cells.owners, totals)
    return np.asarray(np.exp(totals - highest[cells.owners]))


@kernel
def _log_ways_around(starts: Ints, earlier: Ints, later: Ints, log_weights: Floats) -> Floats:
    """Give for each cell the log of the weight of the ways to place the labels before the cell, and those after.

    `earlier` and `later` pair each slot with the next slot of its example, in the listed order.
    """
    before = np.zeros(len(log_weights))
    for pair in range(len(earlier)):
        distance = starts[later[pair]] - starts[earlier[pair]]
        ways = -np.inf
        for cell in range(starts[earlier[pair]], starts[earlier[pair] + 1]):
            ways = np.logaddexp(ways, log_weights[cell] + before[cell])
            before[cell + distance] = ways

    after = np.zeros(len(log_weights))
    for pair in range(len(earlier) - 1, -1, -1):
        distance = starts[later[pair]] - starts[earlier[pair]]
        ways = -np.inf
        for cell in range(starts[later[pair] + 1] - 1, starts[later[pair]] - 1, -1):
            ways = np.logaddexp(ways, log_weights[cell] + after[cell])
            after[cell - distance] = ways

    for cell in range(len(log_weights)):
        before[cell] += after[cell]
    return before


def places_in_order(slots: pl.DataFrame, cells: Lists, places: Ints) -> Ints:
    """Move up each place that still lies before the place of an earlier label. A place is given by its cell."""
    slot_of_place = cells.owners[places]
    first_cells = cells.starts[slot_of_place]
    offsets = slots[slot_of_place].with_columns(offset=places - first_cells)
    in_order = offsets.select(pl.col("offset").cum_max().over("example", order_by="position"))
    return np.asarray(first_cells + in_order.to_series().to_numpy())
