"""The times of a long table's events. Unlike a trace's times, these repeat and come in any order."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from xrm.base.front_end import option
from xrm.base.messages import quoted
from xrm.data.tables.table import Table
from xrm.data.tables.times import readings_of_dates

_SAMPLE_ROWS = 100  # enough to tell what a column holds
_CLOCK = r"^\d\d?:\d\d"
_LARGEST_EXACT = 2**53  # past this, a double skips whole numbers


def looks_like_times(table: Table, position: int, *, only_dates: bool = False) -> bool:
    """Tell whether a column starts with dates; or, unless `only_dates`, with numbers."""
    sample = table.text(position).head(_SAMPLE_ROWS).drop_nulls()
    if readings_of_dates(sample):
        return True
    return not only_dates and not sample.str.replace(",", ".").cast(pl.Float64, strict=False).has_nulls()


def is_day_and_clock(table: Table, positions: Sequence[int]) -> bool:
    """Tell whether these columns are a column of days and a column of clock times."""
    samples = [table.text(position).head(_SAMPLE_ROWS).drop_nulls() for position in positions]
    if len(samples) != 2:
        return False
    days, clocks = samples
    return bool(readings_of_dates(days)) and not days.str.contains(":").any() and clocks.str.contains(_CLOCK).all()


def event_times(table: Table, positions: Sequence[int], *, is_needed: pl.Series) -> tuple[pl.Series, bool]:
    """Give each row's time as a number, and tell whether the times are dates, which count in seconds."""
    text = table.joined_text(positions)
    distinct = text.drop_nulls().unique(maintain_order=True)
    readings = readings_of_dates(distinct)
    if readings:
        seconds = _only_reading(table, distinct, readings)
        times = text.replace_strict(distinct, seconds, return_dtype=pl.Float64)
    else:
        times = table.numbers(positions[0])
        _require_exact(table, distinct, times)
    is_unread = times.is_null() & is_needed
    if is_unread.any():
        row = is_unread.arg_true()[0]
        fix = f"Write it as 2024-12-31 23:59:00, or add {option('by_row', True)} to take the rows in their order"
        raise table.error(f"the time {quoted(text[row] or '')} is neither a number nor a known date. {fix}", row)
    return times, bool(readings)


def _only_reading(table: Table, dates: pl.Series, readings: list[pl.Series]) -> pl.Series:
    """Take the fullest reading. Raise InputError if another reads every date too, and spaces the dates otherwise."""
    best = readings[0]
    if best.has_nulls():
        return best
    for other in readings:
        if not other.has_nulls() and not np.array_equal(np.diff(other.to_numpy()), np.diff(best.to_numpy())):
            example = dates.filter(other != best)[0]
            raise table.error(
                f"in {quoted(example)}, nothing tells the day from the month. Write the dates as 2024-12-31"
            )
    return best


def _require_exact(table: Table, distinct: pl.Series, times: pl.Series) -> None:
    """Refuse times that are so long that different times would read as one number."""
    is_huge = (times.abs() >= _LARGEST_EXACT).any()
    if is_huge and times.drop_nulls().n_unique() < len(distinct):
        raise table.error("the times have too many digits to be told apart. Subtract the earliest time from each")
