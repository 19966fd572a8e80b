"""A trace's column of times, as numbers or as dates in the usual spellings."""

import re

import numpy as np
import polars as pl
from numpy.typing import NDArray

import xrm
from xrm import quoted

_NAME = re.compile(
    r"(?i)[\W_]*(?:t|ts|epoch|(?:unix)?[ _]?(?:date|time|date[ _]?time|time[ _]?stamp))(?:\s*[\[(].*|_(?:m?s|utc))?"
    r"|\w+_(?:at|date|timestamp)"
)
_DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%Y"]
_DAYS += [
    order.replace(" ", mark) + mark + year for order in ("%d %m", "%m %d") for mark in "/.-" for year in ("%y", "%Y")
]
_CLOCKS = ["", " %H:%M:%S%.f", " %H:%M", " %I:%M:%S %p", " %I:%M %p", " %H:%M:%S%.f%#z", " %H:%M%#z"]
_DATE = r"^(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}|\d{1,2}[ -]\p{L}{3,9}[ -]\d{4}|\p{L}{3,9} \d{1,2}, \d{4})(?:$|[ T,])"
_CLOCK = r"^\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: [AP]M)?$"
_CTIME = r"^\w{3} (\w{3}) +(\d\d?) ([\d:]{8}) (?:UTC |GMT )?(\d{4})$"
_RESPELT = {
    r"^((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)[T_]?([0-2]\d)([0-5]\d)([0-5]\d)?$": "$1-$2-$3 $4:$5:${6}",
    r"^((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)$": "$1-$2-$3",
    _CTIME: "$2 $1 $4 $3",
}
_LONG_ENOUGH = 20  # rows, for a rising column to be no accident


def _all(cells: pl.Series, pattern: str) -> bool:
    return bool(len(cells.drop_nulls()) and cells.str.contains(pattern).all())


def time_columns(table: xrm.Table, among: list[int]) -> tuple[list[int], list[int]]:
    """The time's column, or a date's and a clock's; and a first column that just numbers the rows beside it."""
    heads = {at: table.column(at).head(100) for at in among}
    clocks = [at for at in among if _all(heads[at], _CLOCK)]
    found = [
        at
        for at in among
        if at not in clocks and (_NAME.fullmatch(table.names[at]) or _all(heads[at], f"{_DATE}|{_CTIME}"))
    ]
    if len(found) > 1 or len(clocks) > 1:
        first, second = (quoted(table.names[at]) for at in (found if len(found) > 1 else clocks)[:2])
        raise table.error(f"{first} and {second} could each be the time. Add --time with one, and --ignore the other")
    may_count = among[:1] == [0] and 0 not in (*found, *clocks) and table.width > 1 and len(heads[0]) >= _LONG_ENOUGH
    counters = [0] if may_count and (table.numbers(0).diff()[1:] > 0).fill_null(False).all() else []
    return ([*found, *clocks], counters) if found or clocks else (counters, [])


def time_text(table: xrm.Table, positions: list[int]) -> pl.Series:
    return pl.select(pl.concat_str((pl.lit(table.column(at)) for at in positions), separator=" ")).to_series()


def instants(table: xrm.Table, position: int, text: pl.Series) -> NDArray[np.float64]:
    """Dates count in seconds. Where day and month could be swapped, the reading with the fewest gaps is taken."""
    is_clock = _all(text.head(1), _CLOCK)
    tidy = "2000-01-01 " + text if is_clock else text
    for pattern, spelling in _RESPELT.items():
        if _all(tidy.head(1), pattern) and _all(tidy, pattern):
            tidy = tidy.str.replace(pattern, spelling).str.strip_suffix(":")
    if _all(tidy.head(1), _DATE):
        tidy = tidy.str.replace(r"(\d)(?:T|,? +)(\d\d?:)", "$1 $2").str.replace(r" ?(?:Z|UTC)$| ([+-][\d:]+)$", "$1")
        readings = [_read(tidy, day) for day in _DAYS if _read(tidy.head(1), day)[0] is not None]
    else:
        readings = [table.numbers(position)]
    best = min(readings, key=lambda each: (each.null_count(), _gaps(each)), default=text.clear(len(text)))
    for row in best.is_null().arg_true().head(1):
        fix = "Write it as 2024-12-31 23:59:00, or leave the column out with --ignore"
        raise table.error(f"the time {quoted(text[row] or '')} is neither a number nor a known date. {fix}", row)
    midnights = (best.diff() < -43_200).fill_null(False).cum_sum() if is_clock else 0
    return (best + 86_400 * midnights).to_numpy()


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
    table: xrm.Table, text: pl.Series, times: NDArray[np.float64]
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The rows in order of time, and how long after the one before each is."""
    order = np.argsort(times, kind="stable")
    steps = np.diff(times[order], prepend=-np.inf)
    for row in order[steps == 0][:1].tolist():
        fix = "A trace is of one machine, with offsets across a clock change; --no-timed takes rows as they stand"
        raise table.error(f"the time {quoted(text[row])} is there twice. {fix}", row)
    return order, steps
