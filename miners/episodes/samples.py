"""A table of samples: which columns are resources, which rows are slots, and where the stream breaks."""

import logging
import re
from typing import NamedTuple

import numpy as np
import polars as pl

import xrm
from xrm.plugin import (
    Ints,
    Mask,
    Rows,
    Times,
    counted,
    find_time_columns,
    means_no_value,
    number_text,
    option,
    quoted,
    read_times,
)

from ..thresholds import least_count
from .options import TraceOptions

log = logging.getLogger("xrm")

_MAY_BE_STATES = ("none", "-")  # among numbers these words mean no value
_NAME_OF_MACHINE = re.compile(r"(?i)host|instance|machine|node|server|pod")
_STEPS_TO_A_BREAK = 1.5  # a longer wait is nearer to two steps than to one, so a sample is missing
_MOST_BREAKS = 1 / 3  # breaks at a larger share of the samples suggest that the step is wrong
_SECONDS_A_WEEK = 7 * 24 * 60 * 60
_UNTIMED_WEEK = 2016  # a week of samples that are five minutes apart
_SHORTEST_BREAK = 2  # steps: one sample is missing
_LONGEST_BREAK = 2**31  # steps: more than any lag, and few enough to add up in 64 bits


class Samples(NamedTuple):
    """A table's complete rows in order of time. Each such row is a slot."""

    time_columns: list[int]
    values: dict[int, pl.Series]
    """Each resource's value in each slot, by the position of the resource's column."""
    times: pl.Series
    """Each slot's time as the data spells it, or else the number of its row."""
    follows: Mask
    """For each slot, whether the slot continues the stream from the one before."""
    step: float | None
    """The usual time from a slot to the next."""
    ticks: Ints
    """Each slot's place in time, in steps. Ticks rise by 1 along the stream, and skip what a break lacks."""
    week: int
    """The steps in a week."""


def training_slots(slots: int, holdout: float | None) -> int:
    """Count the slots that come before the holdout."""
    if not holdout or not slots:
        return slots
    return slots - least_count(holdout, slots)


def samples_of(table: xrm.Table, options: TraceOptions) -> Samples:
    """Choose a table's columns and rows. A row with a missing value is left out, and breaks the stream."""
    time_columns, resources = _columns(table, options)
    is_complete = _complete_rows(resources)
    if time_columns:
        times = read_times(table, time_columns)
        rows = times.rows
        step = options.step or _usual_step(times, options.holdout)
        follows = _follows_in_time(times, step)
        stamps = times.text
        waits = times.steps / (step or 1)
        week = _steps_in_a_week(times, step)
    else:
        rows = np.arange(len(is_complete))
        step = None
        follows = ~table.follows_missing_record
        stamps = pl.Series(rows + 1)
        waits = np.ones(len(rows))
        week = _UNTIMED_WEEK
    break_lengths = np.clip(np.rint(waits), _SHORTEST_BREAK, _LONGEST_BREAK).astype(np.int64)
    ticks = np.cumsum(np.where(follows, 1, break_lengths))

    is_complete = is_complete[rows]
    if not is_complete.all():
        _warn_of_missing_values(table, resources, is_complete)
    comes_after_complete = np.append(False, is_complete)[:-1]
    follows &= comes_after_complete
    slots: Rows = rows[is_complete]
    values = {at: column.gather(slots) for at, column in resources.items()}
    return Samples(time_columns, values, stamps.gather(slots), follows[is_complete], step, ticks[is_complete], week)


def _steps_in_a_week(times: Times, step: float | None) -> int:
    if not step or times.per_second is None:
        return _UNTIMED_WEEK
    return round(_SECONDS_A_WEEK * times.per_second / step)


def _columns(table: xrm.Table, options: TraceOptions) -> tuple[list[int], dict[int, pl.Series]]:
    """Give the columns of the time, and each resource's values by the position of its column."""
    if not table.width:
        return [], {}
    named = list(dict.fromkeys(map(table.position, options.column)))
    ignored = set(map(table.position, options.ignore))
    others = [at for at in range(table.width) if at not in ignored and at not in named]
    time = list(map(table.position, options.time))
    counters: list[int] = []
    if not time:
        time, counters = find_time_columns(table, others)
    not_resources = {*time, *counters, *table.index}
    chosen = named or [at for at in others if at not in not_resources]

    if options.discrete:
        resources = {at: _states(table, at) for at in chosen}
    else:
        resources = {at: _numbers(table, at, options) for at in chosen}
    for at in chosen:
        table.position(table.names[at])  # refuses two columns of one name
        is_blank = len(resources[at]) > 0 and resources[at].count() == 0
        if is_blank and not named:
            log.warning(f"{quoted(table.names[at])} has no number, so it is left out")
            del resources[at]
    if not resources and len(table.column(0)):
        raise table.error("there is no column of samples")
    return time if options.timed else [], resources


def _states(table: xrm.Table, position: int) -> pl.Series:
    """Read a column of states, with null for a missing value."""
    text = table.column(position)
    words = text.unique()
    is_missing = means_no_value(words) & ~words.str.to_lowercase().is_in(_MAY_BE_STATES)
    return text.replace(words.filter(is_missing), None)


def _numbers(table: xrm.Table, position: int, options: TraceOptions) -> pl.Series:
    """Read a column of numbers, with null for a missing value. Raise InputError for any other word."""
    text = table.column(position)
    numbers = table.numbers(position)
    if numbers.null_count() == text.null_count():
        return numbers
    is_one_word_throughout = len(text) > 1 and text.n_unique() == 1  # such as the name of the host
    if is_one_word_throughout and table.header and not options.column:
        return numbers
    word_rows = (numbers.is_null() & text.is_not_null()).arg_true()
    bad_rows = word_rows.filter(~means_no_value(text.gather(word_rows)))
    if len(bad_rows):
        row = bad_rows[0]
        cause = f"{quoted(text[row])} in {quoted(table.names[position])} is not a number"
        raise table.error(f"{cause}. {_advice_on_word(table, position, row)}", row)
    return numbers


def _advice_on_word(table: xrm.Table, position: int, row: int) -> str:
    if table.header is None and row == 0:
        return f"Add {option('header', True)} if that row has the columns' names"
    advice = f"Leave the column out with {option('ignore')}, or add {option('discrete', True)}"
    advice += " if the columns hold states"
    if _NAME_OF_MACHINE.search(table.names[position]):
        advice += ". Rows of several machines need a file each"
    return advice


def _complete_rows(resources: dict[int, pl.Series]) -> Mask:
    if not resources:
        return np.zeros(0, np.bool_)
    has_values = pl.all_horizontal(column.is_not_null() for column in resources.values())
    return pl.select(has_values).to_series().to_numpy()


def _usual_step(times: Times, holdout: float | None) -> float | None:
    """Give the median step before the holdout."""
    steps = times.steps[1 : training_slots(len(times.steps), holdout)]
    if not len(steps):
        return None
    return float(np.quantile(steps, 0.5, method="lower"))


def _follows_in_time(times: Times, step: float | None) -> Mask:
    """Tell for each row, in order of time, whether the row comes about one step after the row before."""
    if not step:
        return np.ones(len(times.steps), np.bool_)
    follows = times.steps <= _STEPS_TO_A_BREAK * step
    breaks = np.count_nonzero(~follows[1:])
    if breaks > _MOST_BREAKS * len(follows):
        cause = f"Many samples are further apart than the step of {number_text(step)}"
        log.warning(f"{cause}, so the stream keeps breaking")
    return follows


def _warn_of_missing_values(table: xrm.Table, resources: dict[int, pl.Series], is_complete: Mask) -> None:
    emptiest = max(resources, key=lambda at: resources[at].null_count())
    warning = f"{counted((~is_complete).sum(), 'row')} with a missing value left out"
    if not is_complete[-1]:
        warning += ", the last row among them"
    log.warning(f"{warning}; most lack {quoted(table.names[emptiest])}")
