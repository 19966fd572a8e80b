"""A trace's column of times, as numbers or as dates in the usual spellings."""

import re

import numpy as np
import polars as pl
from numpy.typing import NDArray

import xrm
from xrm import quoted

_NAME = re.compile(
    r"(?i)[\W_]*(?:t|ts|epoch|(?:unix)?[ _]?(?:date|time|date[ _]?time|time[ _]?stamp))(?:\s*[\[(].*|_(?:m?s|utc))?"
)
_DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%Y"]
_DAYS += [
    order.replace(" ", mark) + mark + year for order in ("%d %m", "%m %d") for mark in "/.-" for year in ("%y", "%Y")
]
_CLOCKS = ["", " %H:%M:%S%.f", " %H:%M", " %I:%M:%S %p", " %I:%M %p", " %H:%M:%S%.f%#z", " %H:%M%#z"]
_DATE = r"^(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}|\d{1,2}[ -]\p{L}{3,9}[ -]\d{4}|\p{L}{3,9} \d{1,2}, \d{4})(?:$|[ T,])"


def looks_like_time(table: xrm.Table, position: int) -> bool:
    cells = table.column(position).head(100).drop_nulls()
    return bool(_NAME.fullmatch(table.names[position]) or (len(cells) and cells.str.contains(_DATE).all()))


def instants(table: xrm.Table, position: int) -> NDArray[np.float64]:
    """Dates count in seconds. Where day and month could be swapped, the reading with the fewest gaps is taken."""
    text = table.column(position)
    if text.head(1).str.contains(_DATE).any():
        tidy = text.str.replace(r"(\d)(?:T|,? +)(\d\d?:)", "$1 $2").str.replace(r" ?(?:Z|UTC)$| ([+-][\d:]+)$", "$1")
        readings = [_read(tidy, day) for day in _DAYS if _read(tidy.head(1), day)[0] is not None]
    else:
        readings = [table.numbers(position)]
    best = min(readings, key=lambda each: (each.null_count(), _gaps(each)), default=text.clear(len(text)))
    for row in best.is_null().arg_true().head(1):
        fix = "Write it as 2024-12-31 23:59:00, or leave the column out with --ignore"
        raise table.error(f"the time {quoted(text[row] or '')} is neither a number nor a known date. {fix}", row)
    return best.to_numpy()


def _read(text: pl.Series, day: str) -> pl.Series:
    """The clock's spelling may vary down a column: spreadsheets leave midnight out."""
    seconds = pl.Series(dtype=pl.Float64).clear(len(text))
    for clock in _CLOCKS:
        if len(rows := seconds.is_null().arg_true()):
            seconds.scatter(rows, text.gather(rows).str.to_datetime(day + clock, strict=False).dt.epoch("us") / 1e6)
    return seconds


def _gaps(times: pl.Series) -> int:
    steps = times.diff().drop_nulls().to_numpy()
    return int((np.abs(steps - np.median(steps)) > np.abs(np.median(steps)) / 2).sum()) if len(steps) else 0


def steps_of(
    table: xrm.Table, position: int, times: NDArray[np.float64]
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The rows in order of time, and how long after the one before each is."""
    order = np.argsort(times, kind="stable")
    steps = np.diff(times[order], prepend=-np.inf)
    for row in order[steps == 0][:1].tolist():
        fix = "A trace is of one machine, with a row for each time; --ignore the column to take rows as they stand"
        raise table.error(f"the time {quoted(table.column(position)[row])} is there twice. {fix}", row)
    return order, steps
