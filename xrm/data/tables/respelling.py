"""Finding a document's values in data that spells them otherwise.

A document may come from a CSV file that says True or 3.0, or from xrm 0.1.0, which spelt typed values by container.
"""

import re
from collections import defaultdict
from datetime import datetime, timedelta

import polars as pl

from xrm.data.tables.cells import as_typed, objects_as_text

_PAIR = r"(?s)^(.*=)?(.*)$"  # an item of a table is column=value
_MAY_BE_A_VALUE = r"(?:^|=)(?:-?[0-9][0-9:. +-]*(?:[eETZdhmsµn][0-9a-zµ:., +-]*Z?)?|(?i:true|false))$|['\\]"
_FRACTION = re.compile(r"-?[0-9]+\.[0-9]+|-?[0-9.]+e-[0-9]+")
_WORKBOOK_DECIMALS = 9  # 0.1.0 rounded a workbook's numbers
_WORKBOOK_TIME = re.compile(r"(?:1899-12-31|1900-01-[0-9]{2}) [0-9:.]{8,}")  # and gave its times a day
_WORKBOOK_DAY_ZERO = datetime(1899, 12, 31)
_POLARS_DURATION = re.compile(r"(?:-?[0-9]+(?:d|h|ms|m|s|µs) ?)+")
_POLARS_UNITS = {"d": "days", "h": "hours", "m": "minutes", "s": "seconds", "ms": "milliseconds", "µs": "microseconds"}
_DAYS_AND_CLOCK = re.compile(r"(-?[0-9]+) days?(?:,? \+?([0-9]+):([0-9]{2}):([0-9]{2}(?:\.[0-9]+)?))?")


def other_spellings(wanted: pl.Series, found: pl.Series, *, is_typed: bool) -> dict[str, str]:
    """Map each wanted text that is not among the found ones to the one found text that means the same value.

    `is_typed` says that the found texts were made from typed values. Then 1.50 is 1.5, and cannot be a version.
    """
    absent = _candidates(wanted, found)
    if absent.is_empty():
        return {}
    strangers = _candidates(found, wanted)
    by_meaning = defaultdict(list)
    for stranger, meaning in zip(strangers, _meanings(strangers, is_typed), strict=True):
        by_meaning[meaning].append(stranger)
    meanings = zip(absent, _meanings(absent, is_typed), strict=True)
    return {text: by_meaning[meaning][0] for text, meaning in meanings if len(by_meaning[meaning]) == 1}


def _candidates(texts: pl.Series, others: pl.Series) -> pl.Series:
    own = texts.filter(texts.str.contains(_MAY_BE_A_VALUE)).unique()
    return own.filter(~own.is_in(others.implode())) if len(own) else own


def _meanings(texts: pl.Series, is_typed: bool) -> pl.Series:
    """Give texts that are equal where the values are."""
    names = texts.str.extract(_PAIR, 1).fill_null("")
    values = texts.str.extract(_PAIR, 2)
    if is_typed:
        names = names.str.replace_all(r"\\(.)", "$1")  # 0.1.0 kept the escapes in the names of ARFF attributes
        values = objects_as_text([_typed_value(value) for value in values])
    return names + as_typed(values)


def _typed_value(text: str) -> str | float | timedelta:
    """Give the fraction or the duration that a text spells, or else the text."""
    try:
        if _FRACTION.fullmatch(text):
            return round(float(text), _WORKBOOK_DECIMALS) or float(text)
        if _WORKBOOK_TIME.fullmatch(text):
            return datetime.fromisoformat(text) - _WORKBOOK_DAY_ZERO
        if _POLARS_DURATION.fullmatch(text):
            parts = re.findall(r"(-?[0-9]+)(\w+)", text)
            return timedelta(**{_POLARS_UNITS[unit]: int(amount) for amount, unit in parts})
        duration = _DAYS_AND_CLOCK.fullmatch(text)
        if duration:
            days, hours, minutes, seconds = map(float, duration.groups("0"))
            return timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
    except (ValueError, OverflowError, KeyError):
        return text  # the text only looks like a value
    return text
