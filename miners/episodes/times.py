"""A trace's column of times, as numbers or as dates in the usual spellings."""

import logging
import re

import numpy as np
import polars as pl
from numpy.typing import NDArray

import xrm
from xrm.plugin import counted, quoted

_NAME = re.compile(
    r"(?i)[\W_]*(?:t|ts|epoch|(?:unix)?[ _]?(?:date|time|date[ _]?time|time[ _]?stamp))(?:\s*[\[(].*|_(?:m?s|utc))?"
    r"|\w+_(?:at|date|timestamp)"
)
_TOTAL = re.compile(r"(?i)total|bytes|count|sum|packets|requests")  # these rise too, but are no clock
_DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%Y"]
_DAYS += [
    order.replace(" ", mark) + mark + year for order in ("%d %m", "%m %d") for mark in "/.-" for year in ("%y", "%Y")
]
_CLOCKS = ["", " %H:%M:%S%.f", " %H:%M", " %I:%M:%S %p", " %I:%M %p", " %H:%M:%S%.f%#z", " %H:%M%#z"]
_DATE = r"^(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}|\d{1,2}[ -]\p{L}{3,9}[ -]\d{4}|\p{L}{3,9} \d{1,2}, \d{4})(?:$|[ T,])"
_CLOCK = r"^\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: [AP]M)?$"
_YEARLESS = r"^(\p{L}{3}) +(\d\d?) ([\d:]{8})$"
_RESPELT = {
    r"^((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)[T_]?([0-2]\d)([0-5]\d)([0-5]\d)?$": "$1-$2-$3 $4:$5:${6}",
    r"^((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)$": "$1-$2-$3",
    r"^\w{3} (\w{3}) +(\d\d?) ([\d:]{8}) ([A-Z]{3,4} )?(\d{4})$": "$2 $1 $5 $3 $4",  # date and ctime
    r"^\p{L}{3}, (\d.*)": "$1",  # mail and HTTP
    r"^\[?(\d\d)/(\p{L}{3})/(\d{4}):([^\]]*)\]?$": "$1 $2 $3 $4",  # web servers' logs
    _YEARLESS: "$2 $1 2001 $3",  # syslog
}
_OFFSETS = {"GMT": 0, "UTC": 0, "BST": 1, "CET": 1, "CEST": 2, "EST": -5, "EDT": -4, "PST": -8, "PDT": -7}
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
        if at not in clocks
        and (_NAME.fullmatch(table.names[at]) or _all(heads[at], "|".join([_DATE, *list(_RESPELT)[2:]])))
    ]
    if len(found) > 1 or len(clocks) > 1:
        first, second = (quoted(table.names[at]) for at in (found if len(found) > 1 else clocks)[:2])
        raise table.error(f"{first} and {second} could each be the time. Add --time with one, and --ignore the other")
    may_count = among[:1] == [0] and 0 not in (*found, *clocks) and table.width > 1 and len(heads[0]) >= _LONG_ENOUGH
    may_count = may_count and not _TOTAL.search(table.names[0])
    counters = [0] if may_count and (table.numbers(0).diff()[1:] > 0).fill_null(False).all() else []
    return ([*found, *clocks], counters) if found or clocks else (counters, [])


def time_text(table: xrm.Table, positions: list[int]) -> pl.Series:
    """Give the times as the file spells them, which is how a forecast names them."""
    return pl.select(pl.concat_str((pl.lit(table.text(at)) for at in positions), separator=" ")).to_series()


def instants(table: xrm.Table, position: int, text: pl.Series) -> NDArray[np.float64]:
    """Dates count in seconds."""
    is_clock = _all(text.head(1), _CLOCK)
    tidy = "2000-01-01 " + text if is_clock else text
    for pattern, spelling in _RESPELT.items():
        if _all(tidy.head(1), pattern) and _all(tidy, pattern):
            tidy = tidy.str.replace(pattern, spelling).str.strip_chars_end(": ")
    is_yearless = _all(text.head(1), _YEARLESS)
    is_leap = is_yearless and text.str.contains("^Feb 29").any()
    tidy = tidy.str.replace(" 2001 ", " 2000 ") if is_leap else tidy
    if _all(tidy.head(1), _DATE):
        tidy = _with_plain_clock(tidy)
        readings = [_read(tidy, day) for day in _DAYS if _read(tidy.head(1), day)[0] is not None]
    else:
        readings = [table.numbers(position)]
    best = readings[0] if len(readings) == 1 else min(readings, key=_oddness, default=text.clear(len(text)))
    for row in best.is_null().arg_true().head(1):
        fix = "Write it as 2024-12-31 23:59:00, or remove the row; --no-timed takes rows as they stand"
        raise table.error(f"the time {quoted(text[row] or '')} is neither a number nor a known date. {fix}", row)
    period = 86_400 * (1 if is_clock else 365 + is_leap if is_yearless else 0)
    return _unwrapped(best.to_numpy(), period) if period and len(best) > 1 else best.to_numpy()


def _with_plain_clock(text: pl.Series) -> pl.Series:
    text = text.str.replace(r"(\d)(?:T|,? +(?:@ )?)(\d\d?:)", "$1 $2")
    if _all(text.head(1), r":\d\d,\d"):
        text = text.str.replace(r"(:\d\d),(\d)", "$1.$2")
    if _all(text.head(1), r" [A-Z]{3,4}$"):  # one name throughout shifts every time alike, whatever it means
        is_one = text.str.extract(r" ([A-Z]{3,4})$").n_unique() == 1
        offsets = {f" {name}": f"{hours:+03}:00" for name, hours in _OFFSETS.items()}
        text = text.str.replace(r" [A-Z]{3,4}$", "") if is_one else text.str.replace_many(offsets)
    return text.str.replace(r" ?(?:Z|UTC)$| ([+-][\d:]+)$", "$1")


def _oddness(times: pl.Series) -> tuple[int, bool, int, float]:
    """Where day and month could be swapped: the reading that has the rows in order, and then the steadiest, wins."""
    known = times.drop_nulls()
    is_in_order = known.is_sorted() or known.is_sorted(descending=True)
    return times.null_count(), not is_in_order, _gaps(known.sort()), float(np.ptp(known.to_numpy()))


def _unwrapped(times: NDArray[np.float64], period: int) -> NDArray[np.float64]:
    """Clock times start again each day, be the rows oldest first or newest first."""
    steps = np.diff(times, prepend=times[0])
    direction = -1 if np.median(steps[1:]) < 0 else 1
    return times + direction * period * np.cumsum(direction * steps < -period / 2)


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
    """The rows in order of time, and how long after the one before each is. A row that is there twice counts once."""
    order = np.argsort(times, kind="stable")
    steps = np.diff(times[order], prepend=-np.inf)
    if len(again := np.flatnonzero(steps == 0)):
        rows = pl.DataFrame({str(at): table.column(at) for at in range(table.width)}).to_struct()
        for row in order[again][rows.gather(order[again]).ne_missing(rows.gather(order[again - 1])).to_numpy()][:1]:
            fix = "A trace is of one machine, with offsets across a clock change; --no-timed takes rows as they stand"
            raise table.error(f"the time {quoted(text[int(row)])} is there twice. {fix}", int(row))
        logging.getLogger("xrm").info(f"{counted(len(again), 'repeated row')} left out")
    return order[steps > 0], steps[steps > 0]
