"""From a table of samples to a trace: a state for each slot and resource, and where the stream breaks."""

import logging
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

import xrm
from xrm.plugin import (
    FileOptions,
    Option,
    OptionalShare,
    Source,
    Texts,
    counted,
    default,
    means_no_value,
    quoted,
    respelt,
)

from ..thresholds import least_count
from .states import MAX_STATES, fitted_cuts, given_cuts, range_names, spelt
from .times import instants, steps_of, time_columns, time_text

log = logging.getLogger("xrm")
_MAY_BE_STATES = ("none", "-")  # among numbers these mean no value
_MACHINE = r"(?i)host|instance|machine|node|server|pod"


class ClockOptions(FileOptions):
    """What may differ from one trace of a machine to the next."""

    time: Annotated[
        Texts,
        Option("The column of times, if that is not plain; or a date's and a clock's."),
    ] = default(())
    step: Annotated[float | None, Option("The time between samples; seconds, for dates.", least=0)] = None
    holdout: Annotated[
        OptionalShare,
        Option("The last share of the trace, kept for a backtest.", share=True),
    ] = default(None)


class TraceOptions(ClockOptions):
    column: Annotated[Texts, Option("A resource's column. By default, all but the time.")] = default(())
    ignore: Annotated[Texts, Option("Leave this column out.")] = default(())
    timed: Annotated[bool, Option("Sort by the time, and break at gaps. Otherwise rows are slots as they stand.")] = (
        True
    )
    discrete: Annotated[bool, Option("The columns already hold states.")] = False
    states: Annotated[int, Option("The most states of a resource.", least=2)] = 5
    binning: Annotated[Literal["quantile", "width"], Option("Equally frequent states, or equally wide.")] = "quantile"
    cuts: Annotated[Texts, Option("A column's own cut points, as cpu=20,80.")] = default(())


@dataclass(frozen=True)
class Trace:
    resources: list[str]
    names: list[list[str]]
    """Each resource's states. A symbol is a position in all of these, end to end."""
    symbols: NDArray[np.int32]
    """By slot and resource."""
    follows: NDArray[np.bool_]
    """Whether a slot continues the stream from the one before."""
    times: pl.Series
    """As the data spells them, or else the rows' numbers."""
    settled: tuple[tuple[str, str], ...]
    """The options that read another trace in the same way."""
    sources: tuple[Source, ...]

    def __len__(self) -> int:
        return len(self.symbols)

    @cached_property
    def pairs(self) -> list[tuple[str, str]]:
        return [(resource, name) for resource, names in zip(self.resources, self.names, strict=True) for name in names]

    @cached_property
    def resource_of(self) -> list[int]:
        return [resource for resource, names in enumerate(self.names) for _ in names]

    @cached_property
    def stops(self) -> NDArray[np.int32]:
        """For each slot, the first that the stream does not reach. The last stretch reaches one past the end."""
        return np.append(np.flatnonzero(~self.follows), len(self) + 1).astype(np.int32)[np.cumsum(~self.follows)]

    @property
    def digest(self) -> str:
        """Tells these slots' states from those of any other stretch."""
        codes = np.array([zlib.crc32(repr(pair).encode()) for pair in self.pairs], "<u4")
        return f"{len(self)}:{zlib.crc32(codes[self.symbols].tobytes()):08x}"

    def head(self, slots: int) -> "Trace":
        return replace(self, symbols=self.symbols[:slots], follows=self.follows[:slots], times=self.times[:slots])


def training_slots(slots: int, holdout: float | None) -> int:
    return slots - least_count(holdout, slots) if holdout and slots else slots


def read_trace(data: object, options: TraceOptions, known: Sequence[tuple[str, str]] = ()) -> Trace:
    """`known` are discrete states to number even if the data lacks them."""
    table = xrm.read_table(data, options, options.column)
    time, columns = _columns(table, options)
    resources, times = [table.names[at] for at in columns], time_text(table, time) if time else None
    rows, follows, step = _slots(table, time, times, columns, options)
    settled = [*(("time", table.names[at]) for at in time), ("timed", str(bool(time)).lower())]
    settled += [*([("step", spelt(step))] if step else []), *(("column", name) for name in resources)]
    given = given_cuts(table, list(columns), options)
    names, symbols = list[list[str]](), np.empty((len(rows), len(columns)), np.int32)
    for number, (resource, column) in enumerate(zip(resources, columns.values(), strict=True)):
        values = column.gather(rows)
        if options.discrete:
            known_states = pl.Series([state for name, state in known if name == resource], dtype=pl.String)
            values = respelt(values, known_states)
            own = sorted({*values.unique(), *known_states})
            codes = values.cast(pl.Enum(own)).to_physical().to_numpy()
        else:
            training = values.to_numpy()[: training_slots(len(rows), options.holdout)]
            cuts = given[resource] if resource in given else fitted_cuts(training, options)
            own, codes = range_names(cuts), np.searchsorted(cuts, values.to_numpy())
            settled.append(("cuts", f"{resource}={','.join(map(spelt, cuts))}"))
        if len(own) > MAX_STATES:
            fix = "leave it out with --ignore, or drop --discrete" if options.discrete else "ask for fewer"
            raise table.error(f"{quoted(resource)} has {len(own):,} states, and the limit is {MAX_STATES}; {fix}")
        symbols[:, number] = codes.astype(np.int32) + sum(map(len, names))
        names.append(own)
    notes = [f"{counted(len(rows), 'slot')} of {', '.join(map(quoted, resources)) or 'nothing'}"]
    notes += [f"times from {' and '.join(quoted(table.names[at]) for at in time)}"] if time else []
    notes += [counted(breaks, "break")] if (breaks := int((~follows[1:]).sum())) else []
    log.info("; ".join(notes))
    stamps = pl.Series(rows + 1) if times is None else times.gather(rows)
    return Trace(resources, names, symbols, follows, stamps.alias("time"), tuple(settled), table.sources)


def _columns(table: xrm.Table, options: TraceOptions) -> tuple[list[int], dict[int, pl.Series]]:
    """The time's columns, and each resource's values."""
    if not table.width:
        return [], {}
    named, ignored = list(dict.fromkeys(map(table.position, options.column))), set(map(table.position, options.ignore))
    rest = [at for at in range(table.width) if at not in ignored and at not in named]
    time, aside = list(map(table.position, options.time)), list[int]()
    if not time:
        time, aside = time_columns(table, rest)
    columns = {
        at: _values(table, at, options) for at in named or rest if named or at not in (*time, *aside, *table.index)
    }
    for at, values in list(columns.items()):
        table.position(table.names[at])  # refuses two of one name
        if len(values) == values.null_count() > 0 and not named:
            log.warning(f"{quoted(table.names[at])} has no number, so it is left out")
            del columns[at]
    if not columns and len(table.column(0)):
        raise table.error("there is no column of samples")
    return time if options.timed else [], columns


def _values(table: xrm.Table, position: int, options: TraceOptions) -> pl.Series:
    text = table.column(position)
    if options.discrete:
        states = text.unique()
        is_missing = means_no_value(states) & ~states.str.to_lowercase().is_in(_MAY_BE_STATES)
        return text.replace(states.filter(is_missing), None)
    numbers = table.numbers(position)
    if numbers.null_count() > text.null_count():
        rows = (numbers.is_null() & text.is_not_null()).arg_true()
        if table.header and len(text) > 1 and text.n_unique() == 1 and not options.column:  # a host's name, say
            return numbers
        for row in rows.filter(~means_no_value(text.gather(rows))).head(1):
            fix = "Leave the column out with --ignore, or add --discrete if the columns hold states"
            fix += ". Rows of several machines need a file each" if re.search(_MACHINE, table.names[position]) else ""
            fix = "Add --header if that row has the columns' names" if table.header is None and not row else fix
            raise table.error(f"{quoted(text[row])} in {quoted(table.names[position])} is not a number. {fix}", row)
    return numbers


def _slots(
    table: xrm.Table, time: list[int], times: pl.Series | None, columns: dict[int, pl.Series], options: TraceOptions
) -> tuple[NDArray[np.intp], NDArray[np.bool_], float | None]:
    """The complete rows in order of time, whether each follows the one before, and the usual step."""
    is_complete = np.logical_and.reduce(
        [each.is_not_null().to_numpy() for each in columns.values()] or [np.ones(0, bool)]
    )
    order, follows, step = np.arange(len(is_complete)), ~table.follows_missing_record, None
    if times is not None:
        order, steps = steps_of(table, times, instants(table, time[0], times))
        training = steps[1 : training_slots(len(steps), options.holdout)]
        step = options.step or (float(np.quantile(training, 0.5, method="lower")) if len(training) else None)
        follows = steps <= 1.5 * (step or np.inf)
        if step and 3 * (~follows[1:]).sum() > len(follows):
            log.warning(f"Many samples are further apart than the step of {spelt(step)}, so the stream keeps breaking")
    is_complete = is_complete[order]
    if not is_complete.all():
        worst = table.names[max(columns, key=lambda at: columns[at].null_count())]
        last = "" if is_complete[-1] else ", the last row among them"
        log.warning(
            f"{counted((~is_complete).sum(), 'row')} with a missing value left out{last}; most lack {quoted(worst)}"
        )
    follows &= np.append(False, is_complete)[:-1]
    return order[is_complete], follows[is_complete], step
