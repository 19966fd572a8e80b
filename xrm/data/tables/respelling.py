"""Finding a document's values in data that spells them otherwise.

A document may come from a CSV file that says True or 3.0, or from xrm 0.1.0, which spelt typed values by container.
Or the document comes from a frame, and the data is the CSV file in which that frame's 36:00 became 1 days 12:00:00.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property, lru_cache

import polars as pl

from xrm.data.tables.cells import as_typed, objects_as_text
from xrm.model.declarations import Provenance

_PAIR = r"(?s)^(.*=)?(.*)$"  # an item of a table is column=value
_STARTS_WITH_DIGITS = r"-?[0-9][0-9:. +-]*(?:[eETZdhmsµ][0-9a-zµ:., +-]*Z?)?"
_MAY_BE_A_VALUE = rf"(?:^|=)(?:{_STARTS_WITH_DIGITS}|-?PT?[0-9][0-9.DTHMS]*[DHMS]|(?i:true|false))$|['\\].*="
_FRACTION = re.compile(r"-?[0-9]+\.[0-9]+|-?[0-9.]+e-[0-9]+")
_WORKBOOK_DECIMALS = 9  # 0.1.0 rounded a workbook's fractions,
_EXPANDED_FLOAT = re.compile(r"-?[1-9][0-9]{16,308}")  # wrote every digit of a large float,
_WORKBOOK_TIME = re.compile(r"(?:1899-12-31|1900-01-[0-9]{2}) [0-9:.]{8,}")  # and gave its times a day
_WORKBOOK_DAY_ZERO = datetime(1899, 12, 31)
_POLARS_DURATION = re.compile(r"(?:-?[0-9]+(?:d|h|ms|m|s|µs) ?)+")
_POLARS_UNITS = {"d": "days", "h": "hours", "m": "minutes", "s": "seconds", "ms": "milliseconds", "µs": "microseconds"}
_SECONDS = r"(?P<seconds>[0-9]+(?:\.[0-9]{1,6})?)[0-9]{0,3}"  # a duration is spelt to the microsecond
_CLOCK = rf"(?P<hours>[0-9]+):(?P<minutes>[0-9]{{2}}):{_SECONDS}"
_SAVED_DURATIONS = (
    re.compile(rf"(?P<days>-?[0-9]+) days?(?:,? \+?{_CLOCK})?"),  # by pandas, Python and databases
    re.compile(rf"(?=[0-9]:){_CLOCK}"),  # by Python, which gives the hours no leading zero
    re.compile(  # in ISO 8601, by polars and in pandas' JSON
        rf"(?P<minus>-)?P(?:(?P<days>[0-9]+)D)?(?:T(?:(?P<hours>[0-9]+)H)?(?:(?P<minutes>[0-9]+)M)?(?:{_SECONDS}S)?)?"
    ),
)
_LARGEST_AMOUNT = 10**7  # of days or any smaller unit; ten times as many days overflow 64 bits of microseconds
_MAY_BE_A_DURATION = r"day|^[0-9]:|^-?P"
_TYPED_ENDINGS = (".parquet", ".duckdb")  # the files that can hold a decimal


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


def were_values_typed(steps: Sequence[Provenance]) -> bool:
    """Tell whether xrm mined a document from typed values, so that the document's 1.5 is a number and no version."""
    if not steps or steps[0].tool != "xrm" or steps[0].algorithm in ("convert", "count"):
        return False
    if steps[0].algorithm == "classifier":  # reads numbers as numbers, and records the decimals that became text
        return "decimal-column" in dict(steps[0].parameters)
    return all(source.name.lower().endswith(_TYPED_ENDINGS) for source in steps[0].sources)  # a frame is no source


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
    """Give texts that are equal where the values are equal."""
    names = texts.str.extract(_PAIR, 1).fill_null("")
    values = texts.str.extract(_PAIR, 2)
    if is_typed:
        names = names.str.replace_all(r"\\(.)", "$1")  # 0.1.0 kept the escapes in the names of ARFF attributes
        values = objects_as_text([_typed_value(value) for value in values])
    return names + as_typed(_with_durations_respelt(values))


def _with_durations_respelt(values: pl.Series) -> pl.Series:
    """Spell the durations that other programs saved as text in the way that a typed duration is spelt."""
    candidates = values.filter(values.str.contains(_MAY_BE_A_DURATION)).unique()
    if candidates.is_empty():
        return values
    durations = objects_as_text([_saved_duration(text) for text in candidates])
    return values.replace(candidates, durations.fill_null(candidates))


def _saved_duration(text: str) -> timedelta | None:
    """Give the duration that a text spells, if the text spells one."""
    for pattern in _SAVED_DURATIONS:
        found = pattern.fullmatch(text)
        if found is None:
            continue
        parts = found.groupdict("0")
        is_negative = parts.pop("minus", None) == "-"
        amounts = {unit: float(amount) for unit, amount in parts.items()}
        if any(abs(amount) > _LARGEST_AMOUNT for amount in amounts.values()):
            return None
        duration = timedelta(**amounts)
        return -duration if is_negative else duration
    return None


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
    except (ValueError, OverflowError, KeyError):
        return text  # the text only looks like a value
    return text
