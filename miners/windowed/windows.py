"""An example's windows, each as a basket of symbols."""

from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.compiling import kernel
from xrm.plugin import Codes, Ints, Lists

from .examples import Examples

_LEFT_OUT = -1
_NO_WINDOW = -1


class Windows(NamedTuple):
    """Windows in the order of their examples and frames."""

    symbols: Lists
    example: Codes
    first_event: Ints
    """The row of the events at which each window starts."""


def windows_in(examples: Examples, symbols: pl.Series, width: int, *, keep_all: bool) -> Windows:
    """Give a window for each frame that has an event. Each of `symbols` goes by its position, and others are left out.

    Unless `keep_all`, a window that has nothing which the window before it lacked is dropped, as it adds no set.
    """
    events = examples.events
    positions = events["symbol"].cast(pl.Enum(symbols), strict=False).to_physical()
    symbol = positions.cast(pl.Int64).fill_null(_LEFT_OUT).to_numpy(writable=True)
    example = events["example"].to_numpy(writable=True)
    frame = events["frame"].to_numpy(writable=True)
    return _windows(example, frame, symbol, len(symbols), width, keep_all)


def extents(examples: Examples, windows: Windows, width: int) -> pl.DataFrame:
    """Give each window's `start` and `end`, of windows that are all kept. No window ends after its example does."""
    starts = examples.events[windows.first_event]
    last_frame = pl.col("frame").max().over("example")
    return starts.select(start="frame", end=pl.min_horizontal(pl.col("frame") + width - 1, last_frame))


@kernel
def _windows(example: Codes, frame: Ints, symbol: Ints, symbols: int, width: int, keep_all: bool) -> Windows:
    """Slide over the sorted events. A window goes by the row of its first event.

    `last_window` has for each symbol the latest window that held the symbol. So one look tells both whether the symbol
    repeats within this window, and whether the window before had it. A dropped window's cells are simply overwritten.
    """
    events = len(frame)
    starts = np.zeros(events + 1, np.int64)
    cells = np.empty(events + symbols, np.uint32)
    owners = np.empty(events, np.uint32)
    first_events = np.empty(events, np.int64)
    last_window = np.full(symbols, _NO_WINDOW, np.int64)
    kept = 0
    previous = _NO_WINDOW
    for window in range(events):
        starts_example = window == 0 or example[window] != example[window - 1]
        if not starts_example and frame[window] == frame[window - 1]:
            continue
        end = starts[kept]
        if end + symbols > len(cells):
            cells = _doubled(cells, end)
        is_kept = keep_all
        event = window
        while event < events and example[event] == example[window] and frame[event] < frame[window] + width:
            found = symbol[event]
            event += 1
            if found != _LEFT_OUT and last_window[found] != window:
                is_kept |= starts_example or last_window[found] != previous
                last_window[found] = window
                cells[end] = found
                end += 1
        previous = window
        if is_kept:
            owners[kept] = example[window]
            first_events[kept] = window
            kept += 1
            starts[kept] = end
    return Windows(Lists(starts[: kept + 1], cells[: starts[kept]]), owners[:kept], first_events[:kept])


@kernel
def _doubled(cells: Codes, used: int) -> Codes:
    """Copy the used cells into an array of twice the size."""
    larger = np.empty(2 * len(cells), np.uint32)
    for at in range(used):
        larger[at] = cells[at]
    return larger
