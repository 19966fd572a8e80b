"""The set cells of a table that has a column for each item."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.base.front_end import option
from xrm.base.lists import Ints, Lists
from xrm.base.messages import quoted
from xrm.base.threads import parallel_map
from xrm.data.baskets.options import BasketOptions
from xrm.data.tables import clues
from xrm.data.tables.cells import as_text
from xrm.data.tables.numbers import as_numbers
from xrm.data.tables.sheet import Sheet, stripped
from xrm.data.tables.stacks import Stack, stacked


class Flags(NamedTuple):
    """What the cells of one-hot columns say."""

    rows: Lists
    """For each row, the numbers of the columns that are set."""
    spells_unset: bool
    """Whether some unset cell holds a word, such as 0, and is not just empty."""


def read_flags(sheet: Sheet, options: BasketOptions, names: list[str], columns: list[pl.Series]) -> Flags:
    """Read the columns, whose cells must all be set or unset."""
    height = len(columns[0])
    stacks: Iterable[Stack]
    if options.quantities and not all(column.dtype.is_numeric() for column in columns):
        stacks = [Stack([number], column) for number, column in enumerate(columns)]  # each has its own decimal mark
    else:
        stacks = stacked(columns)

    def set_cells(stack: Stack) -> tuple[Ints, Ints, bool]:
        places, has_unset_word = _set_places(sheet, options, names, stack)
        places_in_stack, rows = np.divmod(places, max(height, 1))
        return rows, np.array(stack.numbers)[places_in_stack], has_unset_word

    set_rows, set_columns, have_unset_words = zip(*parallel_map(set_cells, stacks), strict=True)
    spells_unset = any(have_unset_words)
    return Flags(Lists.sets_from_pairs(np.concatenate(set_rows), np.concatenate(set_columns), height), spells_unset)


def _set_places(sheet: Sheet, options: BasketOptions, names: list[str], stack: Stack) -> tuple[Ints, bool]:
    """Give the places of a stack's set cells, and whether some unset cell holds a word."""
    # Nearly all cells are plain zeros, which one comparison sets aside. Only the others are looked at as words.
    cells = stack.cells
    if cells.dtype == pl.Boolean:
        places = cells.arg_true()
    elif cells.dtype.is_numeric():
        places = (cells != 0).arg_true()
    else:
        places = (as_text(cells) != "0").arg_true()
    has_plain_zeros = len(places) < cells.count()
    if cells.dtype == pl.Boolean and not (options.missing or options.quantities):
        return places.to_numpy().astype(np.int64), has_plain_zeros
    others = cells.gather(places)

    values = others.unique()
    words = _flag_words(sheet, options, names[stack.numbers[0]], values)
    strays = values.filter(~words.is_in(clues.SET | clues.UNSET))
    if len(strays):
        place = places.filter(others.is_in(strays.implode()))[0]
        place_in_stack, row = divmod(place, len(cells) // len(stack.numbers))
        raise sheet.error(_stray_message(names[stack.numbers[place_in_stack]], str(cells[place])), row)
    set_values = values.filter(words.is_in(clues.SET))
    set_places = places.filter(others.is_in(set_values.implode()))
    return set_places.to_numpy().astype(np.int64), has_plain_zeros or words.is_in(clues.UNSET - {""}).any()


def _flag_words(sheet: Sheet, options: BasketOptions, name: str, values: pl.Series) -> pl.Series:
    """Spell each value as `clues.SET` and `clues.UNSET` do, if the value is a flag."""
    words = stripped(values).str.to_lowercase().fill_null("")
    if options.missing:
        words = words.replace(list({mark.lower() for mark in options.missing}), "")
    if options.quantities:
        is_positive = as_numbers(sheet, values, name, options.decimal) > 0
        is_missing = words == ""
        words = is_positive.cast(pl.String).set(is_missing, None).fill_null(words)
    return words


def _stray_message(name: str, cell: str) -> str:
    fault = f"the column {quoted(name)} holds {quoted(cell)}, which is not 0, 1, true or false"
    fix = f"Add {option('quantities', True)} if cells say how many" if clues.is_number(cell) else "Mend the cell"
    return f"{fault}. {fix}, or add {option('ignore', name)}"
