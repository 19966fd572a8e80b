"""The one definition of a cell's text. A typed value has one spelling, whichever container held the value."""

import datetime
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from operator import countOf
from typing import Any

import numpy as np
import polars as pl

from xrm.base.lists import flattened, nested

MISSING_WORDS = ("NA", "N/A", "#N/A", "NULL", "null", "NaN", "nan", "None", "\\N", "<NA>")
"""What R, spreadsheets, databases and pandas write in place of a missing value."""

TRIMMINGS = (
    (r"^(-?[0-9]+)\.0+$", r"\1"),  # a whole number has no point
    (r"^-0$", "0"),
    (r"^([0-9]{4}-[0-9]{2}-[0-9]{2})T([0-9]{2}:[0-9]{2}[0-9:.Z+-]*)$", r"\1 \2"),
    (r"^([0-9 :-]+:[0-9]{2})(?:\.0+|(\.[0-9]*[1-9])0+)(\+00:00)?$", r"\1\2\3"),  # zeros that end the seconds
    (r"^([0-9]{4}-[0-9]{2}-[0-9]{2} [0-9]{2}:[0-9]{2})$", r"\1:00"),
    (r"^([0-9]{4}-[0-9]{2}-[0-9]{2}) 00:00:00$", r"\1"),  # workbooks and pandas keep a date as its midnight
    (r"^(-?[0-9]{2,}:[0-9]{2}):00$", r"\1"),
    (r"^(?:True|TRUE)$", "true"),
    (r"^(?:False|FALSE)$", "false"),
)
"""Patterns and replacements that lead from other programs' spellings to ours. polars and DuckDB both run them."""

WITH_EXPONENT = r"^-?(?:[0-9](?:\.[0-9]+)?[eE][+-][0-9]{1,3}|0\.0000[0-9]*[1-9])$"
"""A number that some program writes with an exponent. Without a sign in the exponent, 12e3 may be a code."""
WITH_ZONE = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?(?:Z|[+-][0-9]{2}(?::?[0-9]{2})?)$"
LONG_WHOLE_NUMBER = r"^(-?)([0-9])\.?([0-9]*)e\+(1[6-9])$"
"""A float that a 64-bit integer may equal. An empty cell makes floats of pandas' integers."""

_MAY_BE_RESPELT = r"^(?:-0|-?[0-9][0-9-]*[.:eET ][0-9:.eEZ+-]*|True|TRUE|False|FALSE)$"
_DAY_AND_TIME = "%Y-%m-%d %H:%M:%S%.f"
_POLARS_TYPES: dict[type, pl.DataType] = {
    str: pl.String(),
    float: pl.Float64(),
    bool: pl.Boolean(),
    datetime.date: pl.Date(),
    datetime.time: pl.Time(),
    datetime.timedelta: pl.Duration("us"),
}


def as_text(column: pl.Series) -> pl.Series:
    """Spell each value of a typed column, or of a column of lists. Text stays as it is, and NaN becomes null."""
    kind = column.dtype
    if isinstance(kind, pl.List | pl.Array):
        return _lists_as_text(column.cast(pl.List(kind.inner)))
    if kind.is_float():
        return _floats_as_text(column)
    if kind.is_decimal():
        return _decimals_as_text(column)
    if isinstance(kind, pl.Datetime):
        return _instants_as_text(column, has_zone=kind.time_zone is not None)
    if kind == pl.Time:
        return _trimmed(column.dt.to_string("%H:%M:%S%.f"))
    if kind == pl.Duration:
        return _durations_as_text(column)
    return column.cast(pl.String)


def means_no_value(words: pl.Series) -> pl.Series:
    """Tell which words stand for a missing value in a column of numbers, where any letter case will do.

    Example:
        >>> import polars as pl
        >>> xrm.plugin.means_no_value(pl.Series(["na", "?", "high"])).to_list()
        [True, True, False]
    """
    among_numbers = [*map(str.lower, MISSING_WORDS), "undefined", "?", "-"]
    return words.str.to_lowercase().is_in(among_numbers)


def as_doubles(column: pl.Series) -> pl.Series:
    """Widen a numeric column. A float32 of 0.1 becomes 0.1, where a cast would give 0.10000000149."""
    is_narrow = column.dtype.is_float() and column.dtype != pl.Float64
    return (column.cast(pl.String) if is_narrow else column).cast(pl.Float64)


def kinds_of(objects: Sequence[Any]) -> set[type]:
    """Give the objects' types. Mostly all have the type of the first, which is counted sooner than a set is filled."""
    if len(objects) and countOf(map(type, objects), type(objects[0])) == len(objects):
        return {type(objects[0])}
    return set(map(type, objects))


def objects_as_text(cells: Sequence[Any], kinds: set[type] | None = None) -> pl.Series:
    """Spell Python objects as `as_text` spells columns. `kinds` are the objects' types, where already known."""
    kinds = (kinds or kinds_of(cells)) - {type(None)}
    if len(kinds) <= 1:
        return _one_type_as_text(cells, next(iter(kinds), str))
    objects = np.fromiter(cells, object, len(cells))
    kind_ids = np.fromiter(map(id, map(type, cells)), np.uint64, len(cells))
    texts = pl.repeat(None, len(cells), dtype=pl.String, eager=True)
    for kind in kinds:
        rows = np.flatnonzero(kind_ids == id(kind))
        texts.scatter(rows, _one_type_as_text(objects[rows].tolist(), kind))
    return texts


def as_typed(text: pl.Series) -> pl.Series:
    """Respell the cells that a program wrote for a typed value: 3.0, True, 1e-05, 2020-01-01T00:00:00.

    Any other text stays, such as the code 007 and the version 1.10.
    """
    spellings = text.filter(text.str.contains(_MAY_BE_RESPELT)).unique()
    if spellings.is_empty():
        return text
    numbers = _matching(spellings, WITH_EXPONENT).cast(pl.Float64)
    numbers = numbers.set(numbers.is_infinite(), None)
    instants = _matching(spellings, WITH_ZONE).str.replace("T", " ")
    instants = instants.str.to_datetime(_DAY_AND_TIME + "%#z", time_unit="us", strict=False)
    respelt = as_text(numbers).fill_null(as_text(instants)).fill_null(_trimmed(spellings))
    is_changed = respelt != spellings
    return text.replace(spellings.filter(is_changed), respelt.filter(is_changed))


def _matching(text: pl.Series, pattern: str) -> pl.Series:
    return text.str.extract(pattern, 0)


def _trimmed(text: pl.Series) -> pl.Series:
    cell = pl.first()
    for pattern, replacement in TRIMMINGS:
        cell = cell.str.replace(pattern, replacement.replace("\\", "$"))
    spellings = text.drop_nulls().unique()
    return text.replace(spellings, spellings.to_frame().select(cell).to_series())


def _lists_as_text(lists: pl.Series) -> pl.Series:
    values, lengths = flattened(lists)
    if not (values.dtype.is_float() or values.dtype.is_decimal() or values.dtype.is_temporal()):
        return lists.cast(pl.List(pl.String))
    return nested(as_text(values), lengths).alias(lists.name)


def _floats_as_text(column: pl.Series) -> pl.Series:
    numbers = as_doubles(column).fill_nan(None)
    text = numbers.set(numbers == 0, 0).cast(pl.String).str.strip_suffix(".0")  # -0.0 equals 0
    if not text.str.contains("e+", literal=True).any():
        return text
    sign, first, rest, exponent = (pl.first().str.extract(LONG_WHOLE_NUMBER, group) for group in (1, 2, 3, 4))
    in_full = sign + first + rest.str.pad_end(exponent.cast(pl.UInt32).fill_null(0), "0")
    return text.to_frame().select(in_full.fill_null(pl.first())).to_series()


def _decimals_as_text(column: pl.Series) -> pl.Series:
    text = column.cast(pl.String).str.replace(r"\.0+$|(\.[0-9]*[1-9])0+$", "$1")
    tiny = _matching(text, WITH_EXPONENT).cast(pl.Float64)
    return _floats_as_text(tiny).fill_null(text)


def _instants_as_text(column: pl.Series, *, has_zone: bool) -> pl.Series:
    if has_zone:  # DuckDB keeps the instant alone, so no other zone can be common to all containers
        text = column.dt.convert_time_zone("UTC").dt.to_string(_DAY_AND_TIME + "+00:00")
    else:
        text = column.dt.to_string(_DAY_AND_TIME).str.strip_suffix(" 00:00:00")
    return _trimmed(text) if text.str.contains(".", literal=True).any() else text


def _durations_as_text(column: pl.Series) -> pl.Series:
    """Spell a duration as hours and minutes, since a workbook does not tell 09:30 long from 09:30 o'clock."""
    length = pl.first().abs()
    hours = length.dt.total_hours()
    within_hour = pl.datetime(1970, 1, 1) + (length - pl.duration(hours=hours))
    sign = pl.when(pl.first() < pl.duration()).then(pl.lit("-")).otherwise(pl.lit(""))
    text = sign + hours.cast(pl.String).str.zfill(2) + within_hour.dt.to_string(":%M:%S%.f")
    return _trimmed(column.to_frame().select(text).to_series()).alias(column.name)


def _one_type_as_text(cells: Sequence[Any], kind: type) -> pl.Series:
    """Spell objects that are all of one type, or None."""
    if kind in _POLARS_TYPES:
        return as_text(pl.Series(cells, dtype=_POLARS_TYPES[kind]))
    if kind is int:
        with suppress(OverflowError, TypeError):  # an integer of more than 64 bits is spelt by Python, below
            return as_text(pl.Series(cells, dtype=pl.Int64))
    if kind.__name__ in ("NAType", "NaTType"):  # pandas' missing values
        return pl.repeat(None, len(cells), dtype=pl.String, eager=True)
    if issubclass(kind, datetime.timedelta):
        return as_text(pl.Series(cells, dtype=pl.Duration("us")))
    if issubclass(kind, np.datetime64 | np.timedelta64):
        return as_text(pl.Series(np.array(cells, f"{np.dtype(kind).name}[us]")))
    text = pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)
    if issubclass(kind, float | np.floating):
        return as_text(text.cast(pl.Float64))
    if issubclass(kind, Decimal):
        in_full = [None if cell is None or cell.is_nan() else format(cell, "f") for cell in cells]
        return as_typed(_decimals_as_text(pl.Series(in_full, dtype=pl.String)))
    return as_typed(text) if issubclass(kind, np.bool_ | datetime.datetime) else text
