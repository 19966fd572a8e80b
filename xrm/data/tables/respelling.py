"""Finding a document's values in data that spells them otherwise.

A document may come from a CSV file that says True or 3.0, or from xrm 0.1.0, which spelt typed values by container.
"""

import re
from collections import defaultdict
from datetime import datetime, timedelta
from functools import cached_property, lru_cache

import polars as pl

from xrm.data.tables.cells import as_typed, objects_as_text

_PAIR = r"(?s)^(.*=)?(.*)$"  # an item of a table is column=value
_MAY_BE_A_VALUE = r"(?:^|=)(?:-?[0-9][0-9:. +-]*(?:[eETZdhmsµ][0-9a-zµ:., +-]*Z?)?|(?i:true|false))$|['\\].*="
_FRACTION = re.compile(r"-?[0-9]+\.[0-9]+|-?[0-9.]+e-[0-9]+")
_WORKBOOK_DECIMALS = 9  # 0.1.0 rounded a workbook's fractions,
_EXPANDED_FLOAT = re.compile(r"-?[1-9][0-9]{16,308}")  # wrote every digit of a large float,
_WORKBOOK_TIME = re.compile(r"(?:1899-12-31|1900-01-[0-9]{2}) [0-9:.]{8,}")  # and gave its times a day
_WORKBOOK_DAY_ZERO = datetime(1899, 12, 31)
_POLARS_DURATION = re.compile(r"(?:-?[0-9]+(?:d|h|ms|m|s|µs) ?)+")
_POLARS_UNITS = {"d": "days", "h": "hours", "m": "minutes", "s": "seconds", "ms": "milliseconds", "µs": "microseconds"}
_DAYS_AND_CLOCK = re.compile(r"(-?[0-9]+) days?(?:,? \+?([0-9]+):([0-9]{2}):([0-9]{2}(?:\.[0-9]+)?))?")


class Spellings:
    """Texts from the data, in which a value can be found under any of its spellings.

    `is_typed` says that the texts were made from typed values. Then 1.50 is 1.5, and cannot be a version.
    """

    def __init__(self, texts: pl.Series, *, is_typed: bool) -> None:
        distinct = texts.drop_nulls().unique()
        self._texts = distinct.filter(distinct.str.contains(_MAY_BE_A_VALUE))
        self._is_typed = is_typed

    @cached_property
    def _as_set(self) -> set[str]:
        return set(self._texts)

    @cached_property
    def _by_meaning(self) -> dict[str, list[str]]:
        by_meaning = defaultdict(list)
        for text, meaning in zip(self._texts, _meanings(self._texts, self._is_typed), strict=True):
            by_meaning[meaning].append(text)
        return by_meaning

    def __contains__(self, text: str) -> bool:
        return text in self._as_set

    def find(self, wanted: str) -> str | None:
        """Give the text that means the wanted value, if there is exactly one."""
        return self.find_all(pl.Series([wanted])).get(wanted)

    def find_all(self, wanted: pl.Series) -> dict[str, str]:
        """Map each wanted text to what `find` gives, and leave out the texts for which `find` gives nothing."""
        wanted = wanted.filter(wanted.str.contains(_MAY_BE_A_VALUE))
        meanings = zip(wanted, _meanings(wanted, self._is_typed), strict=True)
        matches = {text: self._by_meaning.get(meaning, []) for text, meaning in meanings}
        return {text: found[0] for text, found in matches.items() if len(found) == 1}


def may_have_other_spellings(text: str) -> bool:
    """Tell quickly whether a text looks like a float, a truth value, a date or a time."""
    is_plain_integer = text.isdecimal() and not _EXPANDED_FLOAT.fullmatch(text)
    return not is_plain_integer and bool(re.search(_MAY_BE_A_VALUE, text))


@lru_cache(maxsize=2**16)
def typed_spelling(text: str) -> str:
    """Give the text that `Table.column` makes of a cell.

    Example:
        >>> [xrm.plugin.typed_spelling(cell) for cell in ("3.0", "True", "007")]
        ['3', 'true', '007']
    """
    spelling: str = as_typed(pl.Series([text])).item() if may_have_other_spellings(text) else text
    return spelling


def respelt(found: pl.Series, wanted: pl.Series, *, is_typed: bool = False) -> pl.Series:
    """Give the found texts, each in the spelling of the wanted text that has the same value and is otherwise absent.

    Example:
        >>> import polars as pl
        >>> xrm.plugin.respelt(pl.Series(["true", "tea"]), pl.Series(["True"])).to_list()
        ['True', 'tea']
    """
    absent = wanted.filter(~wanted.is_in(found.implode()))
    if absent.is_empty():
        return found
    strangers = found.filter(~found.is_in(wanted.implode()))
    matches = Spellings(strangers, is_typed=is_typed).find_all(absent)
    return found.replace({stranger: item for item, stranger in matches.items()})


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
        if _EXPANDED_FLOAT.fullmatch(text) and float(text) == int(text):
            return float(text)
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
