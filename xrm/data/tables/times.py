"""A table's column of times, as numbers or as dates in the usual spellings."""

import logging
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.base.front_end import option
from xrm.base.lists import Floats, Rows
from xrm.base.messages import counted, quoted
from xrm.data.tables.table import Table

log = logging.getLogger("xrm")

_NAME_OF_TIME = re.compile(
    r"(?i)[\W_]*(?:t|ts|epoch|(?:unix)?[ _]?(?:date|time|date[ _]?time|time[ _]?stamp))(?:\s*[\[(].*|_(?:m?s|utc))?"
    r"|\w+_(?:at|date|timestamp)"
)
_NAME_OF_TOTAL = re.compile(r"(?i)total|bytes|count|sum|packets|requests")  # a total rises too, but is no clock

_PLAIN_DAY_FORMATS = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%Y"]
_SWAPPABLE_DAY_FORMATS = [
    mark.join([*day_and_month, year])
    for day_and_month in (("%d", "%m"), ("%m", "%d"))
    for mark in "/.-"
    for year in ("%y", "%Y")
]
_DAY_FORMATS = [*_PLAIN_DAY_FORMATS, *_SWAPPABLE_DAY_FORMATS]
_CLOCK_FORMATS = ["", " %H:%M:%S%.f", " %H:%M", " %I:%M:%S %p", " %I:%M %p", " %H:%M:%S%.f%#z", " %H:%M%#z"]

_DATE = r"^(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}|\d{1,2}[ -]\p{L}{3,9}[ -]\d{4}|\p{L}{3,9} \d{1,2}, \d{4})(?:$|[ T,])"
_CLOCK = r"^\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: [AP]M)?$"
_YEARLESS = r"^(\p{L}{3}) +(\d\d?) ([\d:]{8})$"
_ZONE_NAME = r" ([A-Z]{3,4})$"

# A time that lacks its day or its year borrows one. Only differences between times are used.
_ANY_DAY = "2000-01-01"
_COMMON_YEAR = "2001"
_LEAP_YEAR = "2000"

# Patterns of other spellings, each with a replacement that `_DATE` matches.
_DIGITS_ONLY = {
    r"^((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)[T_]?([0-2]\d)([0-5]\d)([0-5]\d)?$": "$1-$2-$3 $4:$5:${6}",
    r"^((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)$": "$1-$2-$3",
}
_WITH_MONTH_NAMES = {
    r"^\w{3} (\w{3}) +(\d\d?) ([\d:]{8}) ([A-Z]{3,4} )?(\d{4})$": "$2 $1 $5 $3 $4",  # date and ctime
    r"^\p{L}{3}, (\d.*)": "$1",  # mail and HTTP
    r"^\[?(\d\d)/(\p{L}{3})/(\d{4}):([^\]]*)\]?$": "$1 $2 $3 $4",  # web servers' logs
    _YEARLESS: f"$2 $1 {_COMMON_YEAR} $3",  # syslog
}
_SURELY_A_DATE = "|".join([_DATE, *_WITH_MONTH_NAMES])  # digits alone could be any quantity

_HOURS_FROM_UTC = {"GMT": 0, "UTC": 0, "BST": 1, "CET": 1, "CEST": 2, "EST": -5, "EDT": -4, "PST": -8, "PDT": -7}
_UNIX_UNITS = (1, 10**3, 10**6, 10**9)  # seconds, milliseconds, microseconds and nanoseconds
_EARLIEST_UNIX_TIME = 10**8  # in 1973
_LATEST_UNIX_TIME = 10**10  # in 2286
_SECONDS_A_DAY = 86_400
_YEAR_1000 = -970 * 365 * _SECONDS_A_DAY  # roughly, in seconds since 1970
_MICROSECONDS_A_SECOND = 1e6

_SAMPLE_ROWS = 100  # enough to tell a column of dates, without matching every cell of every column
_LEAST_RISING_ROWS = 20  # a column that rises for so long does not rise by accident


class TimeColumns(NamedTuple):
    """The positions of a table's columns that say when a row was taken."""

    time: list[int]
    """The column of times; or a column of dates and a column of clock times; or nothing."""
    counters: list[int]
    """A first column that only numbers the rows, if there is one beside the time."""


class Times(NamedTuple):
    """When a table's rows were taken."""

    text: pl.Series
    """Each row's time as the file spells it."""
    rows: Rows
    """The rows in order of time. A row that is there twice is listed once."""
    steps: Floats
    """For each of `rows`, how long after the one before it was taken: in seconds for dates, and infinite at first."""
    per_second: int | None
    """How many of the units of `steps` make a second. None for numbers that are no Unix times, such as 1, 2, 3."""


def find_time_columns(table: Table, among: Sequence[int]) -> TimeColumns:
    """Find the time among these columns, by a column's name or its cells. Raise InputError if two could be the time."""
    samples = {at: table.column(at).head(_SAMPLE_ROWS) for at in among}
    clocks = [at for at in among if _all_match(samples[at], _CLOCK)]
    others = [at for at in among if at not in clocks]
    dates = [at for at in others if _NAME_OF_TIME.fullmatch(table.names[at]) or _all_match(samples[at], _SURELY_A_DATE)]
    for rivals in dates, clocks:
        if len(rivals) > 1:
            doubt = f"{quoted(table.names[rivals[0]])} and {quoted(table.names[rivals[1]])} could each be the time"
            raise table.error(f"{doubt}. Add {option('time')} with one, and {option('ignore')} the other")
    time = [*dates, *clocks]
    has_counter = 0 in among and 0 not in time and _first_column_counts_rows(table, samples[0])
    counters = [0] if has_counter else []
    if time:
        return TimeColumns(time, counters)
    return TimeColumns(time=counters, counters=[])


def _first_column_counts_rows(table: Table, sample: pl.Series) -> bool:
    if table.width == 1 or len(sample) < _LEAST_RISING_ROWS or _NAME_OF_TOTAL.search(table.names[0]):
        return False
    rises = table.numbers(0).diff()[1:] > 0
    return rises.fill_null(False).all()


def _all_match(cells: pl.Series, pattern: str) -> bool:
    """Tell whether there is a value, and every value matches the pattern."""
    return cells.count() > 0 and cells.str.contains(pattern).all()


def read_times(table: Table, positions: Sequence[int]) -> Times:
    """Read the times in these columns. Raise InputError for a cell that is no time, or for two rows of one time."""
    text = table.joined_text(positions)
    instants, is_dated = _instants(table, positions[0], text)
    rows = np.argsort(instants, kind="stable")
    steps = np.diff(instants[rows], prepend=-np.inf)
    repeats = np.flatnonzero(steps == 0)
    if len(repeats):
        _require_equal_rows(table, text, rows[repeats - 1], rows[repeats])
        log.info(f"{counted(len(repeats), 'repeated row')} left out")
    is_new = steps > 0
    return Times(text, rows[is_new], steps[is_new], 1 if is_dated else _unix_units(instants))


def _unix_units(instants: Floats) -> int | None:
    """Tell by their size whether numbers are Unix times, and give the number of their units in a second."""
    for per_second in _UNIX_UNITS:
        if len(instants) and _EARLIEST_UNIX_TIME <= instants[0] / per_second < _LATEST_UNIX_TIME:
            return per_second
    return None


def _require_equal_rows(table: Table, text: pl.Series, earlier: Rows, later: Rows) -> None:
    """Refuse rows that share a time, unless the later row is a mere copy of the earlier."""
    records = pl.DataFrame({str(at): table.column(at) for at in range(table.width)}).to_struct()
    differs = records.gather(later).ne_missing(records.gather(earlier))
    if differs.any():
        row = int(later[differs.arg_true()[0]])
        fix = (
            "Give one machine's rows at a time, and if the clocks changed, write each time with its UTC offset; "
            f"{_rows_as_they_stand()}"
        )
        raise table.error(f"the time {quoted(text[row])} is there twice. {fix}", row)


def _rows_as_they_stand() -> str:
    return f"{option('timed', False)} takes rows as they stand"


def _instants(table: Table, position: int, text: pl.Series) -> tuple[Floats, bool]:
    """Give each time as a number, and tell whether the times are dates, which count in seconds."""
    dates, period = _as_full_dates(text)
    is_dated = _all_match(dates.head(1), _DATE)
    instants = _seconds_of_dates(_with_plain_clock(dates)) if is_dated else table.numbers(position)
    if instants.has_nulls():
        row = instants.is_null().arg_true()[0]
        fix = f"Write it as 2024-12-31 23:59:00, or remove the row; {_rows_as_they_stand()}"
        raise table.error(f"the time {quoted(text[row] or '')} is neither a number nor a known date. {fix}", row)
    if period is not None and len(instants) > 1:
        return _unwrapped(instants.to_numpy(), period), is_dated
    return instants.to_numpy(), is_dated


def _as_full_dates(text: pl.Series) -> tuple[pl.Series, int | None]:
    """Respell times so that each starts with a date.

    Times that lack their day or their year start again after a period. Give that period too, in seconds.
    """
    if _all_match(text.head(1), _CLOCK):
        return f"{_ANY_DAY} " + text, _SECONDS_A_DAY
    dates = text
    for pattern, replacement in (_DIGITS_ONLY | _WITH_MONTH_NAMES).items():
        if _all_match(dates.head(1), pattern) and _all_match(dates, pattern):
            dates = dates.str.replace(pattern, replacement).str.strip_chars_end(": ")
    if not _all_match(text.head(1), _YEARLESS):
        return dates, None
    if text.str.contains("^Feb 29").any():
        return dates.str.replace(f" {_COMMON_YEAR} ", f" {_LEAP_YEAR} "), 366 * _SECONDS_A_DAY
    return dates, 365 * _SECONDS_A_DAY


def _with_plain_clock(dates: pl.Series) -> pl.Series:
    """Respell what follows the day, so that one of `_CLOCK_FORMATS` reads the clock."""
    dates = dates.str.replace(r"(\d)(?:T|,? +(?:@ )?)(\d\d?:)", "$1 $2")  # one space before the clock
    if _all_match(dates.head(1), r":\d\d,\d"):
        dates = dates.str.replace(r"(:\d\d),(\d)", "$1.$2")  # a point before parts of a second
    if _all_match(dates.head(1), _ZONE_NAME):
        dates = _without_zone_names(dates)
    return dates.str.replace(r" ?(?:Z|UTC)$| ([+-][\d:]+)$", "$1")  # an offset follows the clock directly


def _without_zone_names(dates: pl.Series) -> pl.Series:
    # One name throughout shifts every time alike, whatever the name means.
    if dates.str.extract(_ZONE_NAME).n_unique() == 1:
        return dates.str.replace(_ZONE_NAME, "")
    offsets = {f" {name}": f"{hours:+03}:00" for name, hours in _HOURS_FROM_UTC.items()}
    return dates.str.replace_many(offsets)


def _seconds_of_dates(dates: pl.Series) -> pl.Series:
    """Read dates by the format that suits them best. A date that the format cannot read gives null."""
    formats = [day for day in _DAY_FORMATS if not _seconds_by_format(dates.head(1), day).has_nulls()]
    readings = [_seconds_by_format(dates, day) for day in formats]
    if not readings:
        return dates.clear(len(dates))
    if len(readings) == 1:
        return readings[0]
    return min(readings, key=_oddness)


def readings_of_dates(text: pl.Series) -> list[pl.Series]:
    """Give the seconds by each format that reads the first date, the fullest reading first, and none twice."""
    dates, period = _as_full_dates(text)
    if period is not None or not _all_match(dates.head(1), _DATE):
        return []
    dates = _with_plain_clock(dates)
    readings: list[pl.Series] = []
    for day_format in _DAY_FORMATS:
        if not _seconds_by_format(dates.head(1), day_format).has_nulls():
            reading = _seconds_by_format(dates, day_format)
            is_plausible = not (reading < _YEAR_1000).any()  # a format for four digits also reads the year 10
            if is_plausible and not any(map(reading.equals, readings)):
                readings.append(reading)
    return sorted(readings, key=pl.Series.null_count)


def _seconds_by_format(dates: pl.Series, day_format: str) -> pl.Series:
    """Read dates by one format of the day. The clock's format may vary, since spreadsheets leave midnight out."""
    seconds = pl.Series(dtype=pl.Float64).clear(len(dates))
    for clock_format in _CLOCK_FORMATS:
        unread = seconds.is_null().arg_true()
        if unread.is_empty():
            break
        moments = dates.gather(unread).str.to_datetime(day_format + clock_format, strict=False)
        seconds.scatter(unread, moments.dt.epoch("us") / _MICROSECONDS_A_SECOND)
    return seconds


def _oddness(seconds: pl.Series) -> tuple[int, bool, int, float]:
    """Rank a reading of dates whose day and month could be swapped. The lowest rank is the likeliest reading.

    The likeliest reading reads every row, then has the rows in order, then is the steadiest, and then the shortest.
    """
    known = seconds.drop_nulls()
    is_in_order = known.is_sorted() or known.is_sorted(descending=True)
    duration = float(np.ptp(known.to_numpy()))
    return seconds.null_count(), not is_in_order, _unusual_steps(known.sort()), duration


def _unusual_steps(seconds: pl.Series) -> int:
    """Count the steps between sorted times that are off the usual step by more than half."""
    steps = seconds.diff().drop_nulls().to_numpy()
    if not len(steps):
        return 0
    usual = np.median(steps)
    return int((np.abs(steps - usual) > usual / 2).sum())


def _unwrapped(instants: Floats, period: int) -> Floats:
    """Add a period wherever the times start again, be the rows oldest first or newest first."""
    steps = np.diff(instants, prepend=instants[0])
    direction = -1 if np.median(steps[1:]) < 0 else 1
    starts_again = direction * steps < -period / 2
    return instants + direction * period * np.cumsum(starts_again)
