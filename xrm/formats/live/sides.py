"""From columns of Python objects to a listing. A set of items is any collection of hashable objects."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from operator import attrgetter
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from xrm.base.lists import Lists
from xrm.base.messages import clipped, quoted
from xrm.data.tables.cells import objects_as_text
from xrm.formats.common import cells
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.model.tables import SIDES

Columns: TypeAlias = Mapping[str, Sequence[Any]]
"""A table of a listing, by the listing's names for the columns."""

_SHOWN_LENGTH = 80  # of an object, in a message


def shown(thing: object) -> str:
    """Spell an object for a message."""
    return clipped(repr(thing), _SHOWN_LENGTH)


def library_of(thing: object) -> str:
    """Name the package that defines an object's class."""
    return type(thing).__module__.partition(".")[0]


def attribute_columns(records: Sequence[Any], attributes: Mapping[str, str]) -> dict[str, Sequence[Any]]:
    """Give a column for each entry of `attributes`, which maps the column's name to an attribute of the records."""
    return {name: list(map(attrgetter(attribute), records)) for name, attribute in attributes.items()}


def require_one_class(source: Input, records: Sequence[Any]) -> None:
    """Refuse a list whose first element does not speak for the rest."""
    classes = list(map(type, records))
    if len(set(classes)) > 1:
        row = next(row for row, each in enumerate(classes) if each is not classes[0])
        raise source.error(f"{shown(records[row])} is not a {classes[0].__name__}", row + 1)


def one_size(source: Input, sizes: Iterable[int]) -> int | None:
    """Give the number of baskets that every result states."""
    distinct = sorted(set(sizes))
    if len(distinct) > 1:
        raise source.error(
            f"some are counted on {distinct[0]:,} baskets and some on {distinct[-1]:,}. Read each run by itself"
        )
    return distinct[0] if distinct else None


def exact_listing(
    source: Input, *, rules: Columns | None = None, queries: Columns | None = None, **stated: Any
) -> Listing:
    """Make a listing of figures that were never printed, and so not rounded. `stated` gives its other fields."""
    spelt_sets = []

    def table(columns: Columns | None) -> pl.DataFrame | None:
        if columns is None:
            return None
        converted = []
        for name, values in columns.items():
            if name in (*SIDES, "items"):
                lists = item_lists(source, values)
                texts = cells.joined(lists)
                spelt_sets.append(pl.DataFrame({"text": texts, "items": lists}))
                converted.append(texts.alias(name))
            else:
                converted.append(figure_column(source, name, values))
        return pl.DataFrame(converted).with_row_index("line", 1)

    def split(texts: pl.Series) -> pl.Series:
        known = pl.concat(spelt_sets).unique("text")
        return texts.to_frame("text").join(known, on="text", how="left", maintain_order="left")["items"]

    return Listing(split, table(rules), table(queries), is_exact=True, **stated)


def figure_column(source: Input, name: str, values: Sequence[Any]) -> pl.Series:
    """Make a column of Python's numbers."""
    try:
        return pl.Series(name, values, pl.Float64)
    except (TypeError, OverflowError) as error:
        raise source.error(f"not every {name} is a number") from error


def item_lists(source: Input, sets: Sequence[Collection[Any]]) -> pl.Series:
    """Spell each item as it is spelt when baskets are read, so that the results verify against the same objects."""
    try:
        lengths = np.fromiter(map(len, sets), np.int64, len(sets))
        items = list(chain.from_iterable(sets))
        numbers = {item: number for number, item in enumerate(dict.fromkeys(items))}
        names = objects_as_text(list(numbers))
    except (TypeError, UnicodeError) as error:
        raise source.error(f"a set of items cannot be read: {error}") from error
    for item, name, is_shared in zip(numbers, names, names.is_duplicated(), strict=True):
        if not name:
            raise source.error(f"{item!r} is no item. Drop the missing values from the baskets, and mine again")
        if is_shared:
            raise source.error(f"different items are all spelt {quoted(name)}. Make the items text, and mine again")
    codes = np.fromiter(map(numbers.__getitem__, items), np.uint32, len(items))
    return Lists.from_lengths(lengths, codes).to_column(names)
