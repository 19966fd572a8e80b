"""Fitting the options for a table to a document's items, and to the columns that a new table has."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import pairwise

from xrm.base.messages import quoted
from xrm.data.baskets.options import BasketOptions
from xrm.data.tables.numbers import number_text
from xrm.data.tables.sheet import Sheet
from xrm.errors import InputError

_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?"
_RANGE_ITEM = re.compile(rf"(?P<column>.+)=\[(?P<low>-inf|{_NUMBER}),(?P<high>inf|{_NUMBER})\)")


def is_range(item: str) -> bool:
    """Tell whether an item is a range of numbers, such as `age=[18,65)`."""
    return _RANGE_ITEM.fullmatch(item) is not None


def column_of(item: str) -> str:
    """Name the column that an item such as `age=[18,65)` or `sex=f` is from. A flag's column is the item itself."""
    as_range = _RANGE_ITEM.fullmatch(item)
    return as_range["column"] if as_range else item.partition("=")[0]


def column_of_cuts(cuts: str) -> str:
    """Name the column of one value of the option `cuts`, such as `age=18,65`."""
    return cuts.rpartition("=")[0]


def recovered_cuts(items: Collection[str]) -> tuple[str, ...]:
    """Give the option `cuts` under which a table has these items. Only items of the form `column=value` count.

    The ends of a column's ranges are its cuts. Cuts that no item shows are not needed to give those ranges back.
    """
    ends: dict[str, set[float]] = defaultdict(set)
    for item in items:
        if "=" not in item:
            continue
        column_ends = ends[column_of(item)]  # a column without a range gets no cuts, so its numbers stay as they are
        as_range = _RANGE_ITEM.fullmatch(item)
        if as_range:
            column_ends.update([float(as_range["low"]), float(as_range["high"])])
    return tuple(_spelt_cuts(column, column_ends) for column, column_ends in ends.items())


def _spelt_cuts(column: str, ends: Iterable[float]) -> str:
    points = sorted(filter(math.isfinite, ends))
    return f"{column}={','.join(map(number_text, points))}"


def refuse_overlapping_ranges(items: Iterable[str]) -> None:
    """Raise if two ranges of a column overlap: a row is given only one range, so the other would never be found."""
    found = filter(None, map(_RANGE_ITEM.fullmatch, items))
    ranges = sorted(found, key=lambda each: (each["column"], float(each["low"])))
    for lower, upper in pairwise(ranges):
        if lower["column"] == upper["column"] and float(upper["low"]) < float(lower["high"]):
            raise InputError(
                f"the ranges {quoted(lower[0])} and {quoted(upper[0])} overlap, so the column cannot be cut "
                "into both. Take the rules of one run at a time"
            )


def without_absent_columns(
    options: BasketOptions, sheet: Sheet, given: BasketOptions, needed: Collection[str]
) -> BasketOptions:
    """Stop naming the columns that the sheet lacks, unless they are needed or the user has just named them."""
    kept = {*needed, *given.column, *given.ignore, *map(column_of_cuts, given.cuts)}

    def stays(column: str) -> bool:
        return column in kept or _has_column(sheet, column)

    kept_columns = tuple(filter(stays, options.column))
    return replace(
        options,
        column=kept_columns or options.column,  # naming no column would mean all of them
        ignore=tuple(column for column in options.ignore if stays(column)),
        cuts=tuple(each for each in options.cuts if stays(column_of_cuts(each))),
    )


def _has_column(sheet: Sheet, name: str) -> bool:
    try:
        sheet.find(name)
    except InputError:
        return False
    return True
