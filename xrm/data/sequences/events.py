"""Sequences of timed events, in flat arrays."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
import polars as pl

from xrm.base.lists import Floats, Ints, Lists, first_equal
from xrm.base.messages import counted
from xrm.model.declarations import Source

Clock: TypeAlias = Literal["positions", "numbers", "dates"]


@dataclass(frozen=True)
class Sequences:
    """Sequences of moments. A moment is a time at which a sequence has some items.

    Attributes:
        ids: The name of each sequence.
        items: The name of each item number, in alphabetical order.
        starts: The first moment of each sequence, and then the number of moments.
        times: The time of each moment. Times rise within a sequence, and dates count in seconds.
        moments: The item numbers of each moment, in ascending order.
        clock: Whether the times are "positions", or were given as "numbers" or as "dates".
        is_stream: Whether the data is one stream of events, with nothing that tells sequences apart.
        sources: The files that were read.
        parameters: The reading options that were settled from the data, for the provenance.

    Example:
        >>> str(xrm.plugin.read_sequences([["a", "b"], [["a", "c"], ["b"]]]))
        '2 sequences, 5 events, 3 items'
    """

    ids: pl.Series
    items: pl.Series
    starts: Ints
    times: Floats
    moments: Lists
    clock: Clock = "positions"
    is_stream: bool = False
    sources: tuple[Source, ...] = ()
    parameters: tuple[tuple[str, str], ...] = ()

    def __len__(self) -> int:
        return len(self.ids)

    def __str__(self) -> str:
        what = "One stream" if self.is_stream else counted(len(self), "sequence")
        return f"{what}, {counted(len(self.moments.cells), 'event')}, {counted(len(self.items), 'item')}"

    @property
    def owners(self) -> Ints:
        """For each moment, the number of its sequence."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    def without_repeats(self, *, with_times: bool) -> tuple["Sequences", Ints]:
        """Give the distinct sequences, and how often each is there. Without `with_times`, only the steps must agree."""
        of_sequences = Lists(self.starts, np.arange(self.moments.height, dtype=np.uint32))
        starts_moment = np.zeros(len(self.moments.cells) + 1, np.uint32)
        starts_moment[self.moments.starts] = 1
        keys = {
            "steps": Lists(self.moments.starts[self.starts], 2 * self.moments.cells + starts_moment[:-1]).to_column()
        }
        if with_times:
            keys["times"] = of_sequences.to_column(pl.Series(self.times))
        repeats = np.bincount(first_equal(pl.DataFrame(keys).to_struct()), minlength=len(self))
        rows = np.flatnonzero(repeats)
        if len(rows) == len(self):
            return self, repeats
        starts, moments = of_sequences.gather(rows)
        kept = replace(self, ids=self.ids.gather(rows), starts=starts, times=self.times[moments])
        return replace(kept, moments=self.moments.gather(moments)), repeats[rows]

    def events(self) -> pl.DataFrame:
        """Give a row for each event: the `id` of its sequence, its `time` and its `item`."""
        moments = self.moments.owners
        ids = self.ids.gather(self.owners[moments])
        return pl.DataFrame({"id": ids, "time": self.times[moments], "item": self.items.gather(self.moments.cells)})


def numbered(count: int) -> pl.Series:
    """Name sequences that have no ids: 1, 2, and so on."""
    return pl.int_range(1, count + 1, eager=True).cast(pl.String)


def of_events(ids: pl.Series, events: pl.DataFrame, clock: Clock, *, is_stream: bool = False) -> Sequences:
    """Make sequences of rows in any order. A row has an `owner`, which is a position in `ids`, a `time` and an `item`.

    A row without an item is no event, and an event that is there twice counts once.
    """
    events = events.drop_nulls("item").with_columns(pl.col("owner").cast(pl.Int64), pl.col("time").cast(pl.Float64))
    items = events["item"].unique().sort()
    events = events.with_columns(pl.col("item").cast(pl.Enum(items)).to_physical().cast(pl.UInt32))
    goes_back = (pl.col("owner").diff() < 0) | ((pl.col("owner").diff() == 0) & (pl.col("time").diff() < 0))
    if events.select(goes_back.any()).item():
        events = events.sort("owner", "time")

    owners = events["owner"].to_numpy()
    times = events["time"].to_numpy()
    starts_moment = (np.diff(owners, prepend=-1) != 0) | (np.diff(times, prepend=np.nan) != 0)
    firsts = np.flatnonzero(starts_moment)
    moments = Lists.sets_from_pairs(np.cumsum(starts_moment) - 1, events["item"].to_numpy(), len(firsts))
    starts = np.searchsorted(owners[firsts], np.arange(len(ids) + 1))
    return Sequences(ids, items, starts, times[firsts], moments, clock, is_stream)
