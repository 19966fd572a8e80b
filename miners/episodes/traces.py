"""From a table of samples to a trace: a state for each slot and resource, and where the stream breaks."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

import xrm
from xrm import Option, counted, quoted

from ..thresholds import least_count
from .times import instants, looks_like_time, steps_of

log = logging.getLogger("xrm")
MAX_STATES = 100


class TraceOptions(xrm.FileOptions):
    column: Annotated[tuple[str, ...], Option("A resource's column. By default, all but the time.")] = ()
    ignore: Annotated[tuple[str, ...], Option("Leave this column out.")] = ()
    time: Annotated[str | None, Option("The column of times, if its name or its cells do not show it.")] = None
    step: Annotated[float | None, Option("The time between samples; seconds, for dates.", least=0)] = None
    discrete: Annotated[bool, Option("The columns already hold states.")] = False
    states: Annotated[int, Option("The most states of a resource.", least=2)] = 5
    binning: Annotated[Literal["quantile", "width"], Option("Equally frequent states, or equally wide.")] = "quantile"
    cuts: Annotated[tuple[str, ...], Option("A column's own cut points, as cpu=20,80.")] = ()
    holdout: Annotated[float | None, Option("The last share of the trace, kept for a backtest.", share=True)] = None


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
    sources: tuple[xrm.Source, ...]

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

    def head(self, slots: int) -> "Trace":
        return replace(self, symbols=self.symbols[:slots], follows=self.follows[:slots], times=self.times[:slots])


def training_slots(slots: int, holdout: float | None) -> int:
    return slots - least_count(holdout, slots) if holdout and slots else slots


def read_trace(data: object, options: TraceOptions, known: Sequence[tuple[str, str]] = ()) -> Trace:
    """`known` are discrete states to number even if the data lacks them."""
    table = xrm.read_table(data, options, options.column)
    time, chosen = _columns(table, options)
    resources = [table.names[position] for position in chosen]
    columns = [table.column(at) if options.discrete else _numbers(table, at) for at in chosen]
    rows, follows, settled = _slots(table, time, columns, options)
    settled += [("column", name) for name in resources]
    given = _given_cuts(table, chosen, options)
    names, symbols = list[list[str]](), np.empty((len(rows), len(columns)), np.int32)
    for number, (resource, column) in enumerate(zip(resources, columns, strict=True)):
        values = column.gather(rows)
        if options.discrete:
            states = pl.Series(
                sorted({*values.unique(), *(state for name, state in known if name == resource)}), dtype=pl.String
            )
            own, codes = states.to_list(), values.cast(pl.Enum(states)).to_physical().to_numpy()
        else:
            training = values.to_numpy()[: training_slots(len(rows), options.holdout)]
            cuts = given[resource] if resource in given else _fitted_cuts(training, options)
            own, codes = _range_names(cuts), np.searchsorted(cuts, values.to_numpy())
            settled.append(("cuts", f"{resource}={','.join(_spelt(cut) for cut in cuts)}"))
        if len(own) > MAX_STATES:
            fix = "leave it out with --ignore, or drop --discrete" if options.discrete else "ask for fewer"
            raise table.error(f"{quoted(resource)} has {len(own):,} states, and the limit is {MAX_STATES}; {fix}")
        symbols[:, number] = codes.astype(np.int32) + sum(map(len, names))
        names.append(own)
    times = pl.Series(rows + 1) if time is None else table.column(time).gather(rows)
    notes = [counted(len(rows), "slot"), counted(len(resources), "resource")]
    if time is not None:
        notes.append(f"times from {quoted(table.names[time])}")
    if breaks := int((~follows[1:]).sum()):
        notes.append(f"{counted(breaks, 'break')} at gaps or missing values")
    log.info(", ".join(notes))
    return Trace(resources, names, symbols, follows, times.alias("time"), tuple(settled), table.sources)


def _columns(table: xrm.Table, options: TraceOptions) -> tuple[int | None, list[int]]:
    """The time's column, and the resources'."""
    if not table.width:
        return None, []
    named, ignored = list(dict.fromkeys(map(table.position, options.column))), set(map(table.position, options.ignore))
    rest = [at for at in range(table.width) if at not in ignored and at not in named]
    times = [table.position(options.time)] if options.time else [at for at in rest if looks_like_time(table, at)]
    if len(times) > 1:
        first, second = (quoted(table.names[at]) for at in times[:2])
        raise table.error(f"{first} and {second} could each be the time. Add --time with one, and --ignore the other")
    chosen = named or [at for at in rest if at not in times and table.column(at).is_not_null().any()]
    for at in chosen:
        table.position(table.names[at])  # refuses two of one name
    if not chosen and len(table.column(0)):
        raise table.error("there is no column of samples")
    return next(iter(times), None), chosen


def _numbers(table: xrm.Table, position: int) -> pl.Series:
    numbers, text = table.numbers(position), table.column(position)
    for row in (
        (numbers.is_null() & text.is_not_null())
        .arg_true()
        .to_frame("row")
        .filter(~pl.lit(text).gather("row").str.contains(r"(?i)^(?:na|nan|n/a|#n/a|null|none|-|\?)$"))["row"]
        .head(1)
    ):
        fix = "Leave the column out with --ignore, or add --discrete if the columns hold states"
        raise table.error(f"{quoted(text[row])} in {quoted(table.names[position])} is not a number. {fix}", row)
    return numbers


def _slots(
    table: xrm.Table, time: int | None, columns: Sequence[pl.Series], options: TraceOptions
) -> tuple[NDArray[np.intp], NDArray[np.bool_], list[tuple[str, str]]]:
    """The complete rows in order of time, whether each follows the one before, and the options that said so."""
    is_complete = np.logical_and.reduce([each.is_not_null().to_numpy() for each in columns] or [np.ones(0, bool)])
    settled = [("ignore", name) for name in options.ignore]
    if time is None:
        order, follows = np.arange(len(is_complete)), ~table.follows_missing_record
    else:
        order, steps = steps_of(table, time, instants(table, time))
        training = steps[1 : training_slots(len(steps), options.holdout)]
        step = options.step or (float(np.quantile(training, 0.5, method="lower")) if len(training) else None)
        follows = steps <= 1.5 * (step or np.inf)
        settled += [("time", table.names[time]), *([("step", _spelt(step))] if step else [])]
    is_complete = is_complete[order]
    follows &= np.append(False, is_complete)[:-1]
    return order[is_complete], follows[is_complete], settled


def _given_cuts(table: xrm.Table, chosen: Sequence[int], options: TraceOptions) -> dict[str, NDArray[np.float64]]:
    given = {}
    for entry in options.cuts if table.width else ():
        name, _, points = entry.rpartition("=")
        try:
            cuts = np.unique(np.array(re.findall(r"[^,\s]+", points), np.float64))
        except ValueError:
            cuts = np.array([np.nan])
        if not name or not np.isfinite(cuts).all():
            raise xrm.InputError(f"--cuts {quoted(entry)}: expected a column and numbers, as cpu=20,80")
        if options.discrete or table.position(name) not in chosen:
            raise xrm.InputError(f"--cuts {quoted(entry)}: that column is not one of those being cut into states")
        given[table.names[table.position(name)]] = cuts
    return given


def _fitted_cuts(values: NDArray[np.float64], options: TraceOptions) -> NDArray[np.float64]:
    if options.states > MAX_STATES:
        raise xrm.InputError(f"--states {options.states}: expected at most {MAX_STATES}")
    if not len(values):
        return values
    steps = np.arange(1, options.states)
    if options.binning == "width":
        return np.unique(values.min() + (values.max() - values.min()) * steps / options.states)
    return np.unique(np.sort(values)[-(-len(values) * steps // options.states) - 1])


def _spelt(number: float, digits: int | None = None) -> str:
    return np.format_float_positional(number + 0.0, digits, fractional=False, trim="-")


def _range_names(cuts: NDArray[np.float64]) -> list[str]:
    """For reading: to four digits, or as many as tell the cut points apart. The provenance has them exactly."""
    roundings = ([_spelt(cut, digits) for cut in cuts] for digits in range(4, 18))
    ends = next(each for each in roundings if len(set(each)) == len(cuts))
    return [f"≤{ends[0]}", *(f"({low},{high}]" for low, high in pairwise(ends)), f">{ends[-1]}"] if ends else ["any"]
