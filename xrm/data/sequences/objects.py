"""Python's lists as sequences, in the shapes that the prefixspan package and Spark take."""

from collections.abc import Iterable, Sequence, Set
from typing import Any

import numpy as np
import polars as pl

from xrm.base.messages import clipped
from xrm.data.sequences.events import Sequences, numbered, of_events
from xrm.data.tables.cells import objects_as_text
from xrm.errors import InputError

_SHOWN_LENGTH = 60  # enough to recognise a value by


def of_lists(rows: Sequence[Any]) -> Sequences:
    """Read a sequence from each row. A row is a list of steps, and a step is an item or a collection of items."""
    owners = []
    times = []
    items = []
    for number, row in enumerate(rows):
        if not _is_collection(row) or isinstance(row, Set):
            raise InputError(f"sequence {number + 1} is not a list of steps: {clipped(repr(row), _SHOWN_LENGTH)}")
        for time, step in enumerate(row, 1):
            own = list(step) if _is_collection(step) else [step]
            owners += [number] * len(own)
            times += [time] * len(own)
            items += own
    if any(issubclass(kind, list | set | frozenset | dict | np.ndarray) for kind in set(map(type, items))):
        raise InputError("these lists are nested too deeply: a sequence has steps, and a step has plain items")
    names = objects_as_text(items).replace("", None)
    events = pl.DataFrame({"owner": pl.Series(owners, dtype=pl.Int64), "time": pl.Series(times, dtype=pl.Int64)})
    return of_events(numbered(len(rows)), events.with_columns(item=names), "positions")


def _is_collection(thing: object) -> bool:
    return not isinstance(thing, str | bytes | int) and isinstance(thing, Iterable)
