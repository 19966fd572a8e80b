"""A trace: a state for each slot and resource, and where the stream breaks."""

import logging
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

import xrm
from xrm.plugin import Floats, Ints, Mask, Source, counted, cuts_text, number_text, option, quoted, respelt, starts_of

from .options import MAX_STATES, TraceOptions
from .samples import Samples, samples_of, training_slots
from .states import fitted_cuts, given_cuts, range_names

log = logging.getLogger("xrm")

Int32s: TypeAlias = NDArray[np.int32]
"""Slots, symbols, groups or counts. With 32 bits, twice as much of a long trace stays in the cache."""
NOTHING = -1
"""Stands where a slot has no event, where an episode has no more groups, or where a forecast has no rule."""


@dataclass(frozen=True)
class Trace:
    """A machine's states over time. A symbol is the number of one resource's state, counted through all resources."""

    resources: list[str]
    names: list[list[str]]
    """The names of each resource's states."""
    symbols: Int32s
    """The symbol that holds, by slot and resource."""
    follows: Mask
    """For each slot, whether the slot continues the stream from the one before."""
    times: pl.Series
    """Each slot's time as the data spells it, or else the number of its row."""
    settled: tuple[tuple[str, str], ...]
    """The options that read another trace in the same way."""
    sources: tuple[Source, ...]
    ticks: Ints
    """Each slot's place in time, in steps. A lag is a difference of ticks, and so keeps its length across a break."""
    week: int
    """The steps in a week."""
    values: list[Floats]
    """Each resource's samples as numbers. Discrete resources have none."""
    cuts: list[list[float]]
    """Each resource's cut points. Discrete resources have none."""

    def __len__(self) -> int:
        return len(self.symbols)

    @cached_property
    def pairs(self) -> list[tuple[str, str]]:
        """For each symbol, the name of its resource and of its state."""
        return [(resource, name) for resource, names in zip(self.resources, self.names, strict=True) for name in names]

    @cached_property
    def resource_of(self) -> list[int]:
        """For each symbol, the number of its resource."""
        return [resource for resource, names in enumerate(self.names) for _ in names]

    @cached_property
    def first_symbols(self) -> Ints:
        """For each resource, the symbol of its first state."""
        state_counts = np.array([len(names) for names in self.names], np.int64)
        return starts_of(state_counts)[:-1]

    @cached_property
    def stops(self) -> Int32s:
        """For each slot, the first slot that the stream does not reach.

        The last stretch reaches one slot past the end, which is the slot that a forecast is about.
        """
        is_start = ~self.follows
        starts = np.append(np.flatnonzero(is_start), len(self) + 1).astype(np.int32)
        next_stretch = np.cumsum(is_start)
        return starts[next_stretch]

    @property
    def state_checksums(self) -> NDArray[np.uint32]:
        """By slot and resource, a checksum of the state. Unlike a symbol, a checksum is the same in every trace."""
        of_symbols = np.array([zlib.crc32(repr(pair).encode()) for pair in self.pairs], "<u4")
        return of_symbols[self.symbols]

    @property
    def digest(self) -> str:
        """A checksum that tells these slots' states from the states of any other stretch."""
        checksum = zlib.crc32(self.state_checksums.tobytes())
        return f"{len(self)}:{checksum:08x}"

    def head(self, slots: int) -> "Trace":
        """Take the first slots."""
        return replace(
            self,
            symbols=self.symbols[:slots],
            follows=self.follows[:slots],
            times=self.times[:slots],
            ticks=self.ticks[:slots],
            values=[numbers[:slots] for numbers in self.values],
        )

    def states_of(self, resource: int) -> Int32s:
        """Give a resource's state in each slot, as a position among the resource's names."""
        states: Int32s = self.symbols[:, resource] - np.int32(self.first_symbols[resource])
        return states

    def reachable(self, ahead: int, since: int) -> Ints:
        """Give the slots, from `since` on, that come at least `ahead` slots after the start of their stream."""
        slots = np.arange(max(since, ahead), len(self))
        return slots[self.stops[slots - ahead] > slots]


def read_training_trace(data: object, options: TraceOptions) -> Trace:
    """Read the slots that come before the holdout."""
    trace = read_trace(data, options)
    return trace.head(training_slots(len(trace), options.holdout))


def read_trace(data: object, options: TraceOptions, known: Sequence[tuple[str, str]] = ()) -> Trace:
    """Read a table of samples. `known` has resources and discrete states to number even if the data lacks them."""
    table = xrm.read_table(data, options, options.column)
    samples = samples_of(table, options)
    resources = [table.names[at] for at in samples.values]
    settled = _settled_columns(table, samples)
    given = given_cuts(table, samples.values, options)
    training = training_slots(len(samples.follows), options.holdout)

    all_names: list[list[str]] = []
    all_values: list[Floats] = []
    all_cuts: list[list[float]] = []
    symbols = np.empty((len(samples.follows), len(resources)), np.int32)
    first_symbol = 0
    for number, (resource, values) in enumerate(zip(resources, samples.values.values(), strict=True)):
        if options.discrete:
            names, states = _numbered_states(values, [state for owner, state in known if owner == resource])
        else:
            numbers = values.to_numpy()
            cuts = given[resource] if resource in given else fitted_cuts(numbers[:training], options)
            names = range_names(cuts)
            states = np.searchsorted(cuts, numbers)
            settled.append(("cuts", cuts_text(resource, cuts)))
            all_values.append(numbers)
            all_cuts.append(cuts)
        if len(names) > MAX_STATES:
            cause = f"{quoted(resource)} has {len(names):,} states, and the limit is {MAX_STATES}"
            raise table.error(f"{cause}; {_advice_on_states(options)}")
        symbols[:, number] = states.astype(np.int32) + first_symbol
        first_symbol += len(names)
        all_names.append(names)

    log.info(_summary(table, samples))
    return Trace(
        resources=resources,
        names=all_names,
        symbols=symbols,
        follows=samples.follows,
        times=samples.times.alias("time"),
        settled=tuple(settled),
        sources=table.sources,
        ticks=samples.ticks,
        week=samples.week,
        values=all_values,
        cuts=all_cuts,
    )


def _numbered_states(values: pl.Series, known: list[str]) -> tuple[list[str], NDArray[np.integer]]:
    """Give a discrete resource's states in order, and each value's position among the states."""
    known_states = pl.Series(known, dtype=pl.String)
    values = respelt(values, known_states)
    names = sorted({*values.unique(), *known_states})
    return names, values.cast(pl.Enum(names)).to_physical().to_numpy()


def _advice_on_states(options: TraceOptions) -> str:
    if options.discrete:
        return f"leave it out with {option('ignore')}, or drop {option('discrete', True)}"
    return "ask for fewer"


def _settled_columns(table: xrm.Table, samples: Samples) -> list[tuple[str, str]]:
    """Give the parameters that choose the same columns and the same step in another table."""
    settled = [("time", table.names[at]) for at in samples.time_columns]
    settled.append(("timed", "true" if samples.time_columns else "false"))
    if samples.step:
        settled.append(("step", number_text(samples.step)))
    settled += [("column", table.names[at]) for at in samples.values]
    return settled


def _summary(table: xrm.Table, samples: Samples) -> str:
    resources = ", ".join(quoted(table.names[at]) for at in samples.values)
    notes = [f"{counted(len(samples.follows), 'slot')} of {resources or 'nothing'}"]
    if samples.time_columns:
        notes.append("times from " + " and ".join(quoted(table.names[at]) for at in samples.time_columns))
    breaks = int((~samples.follows[1:]).sum())
    if breaks:
        notes.append(counted(breaks, "break"))
    return "; ".join(notes)
