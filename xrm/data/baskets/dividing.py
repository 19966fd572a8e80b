"""The long layout row by row, for what a row says beside its id and its item: its group and its categories."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.base.lists import Lists, Rows, first_equal
from xrm.data.baskets.choosing import ChosenRows
from xrm.data.baskets.grouping import grouped
from xrm.data.baskets.groups import Groups
from xrm.data.baskets.hierarchy import Hierarchy
from xrm.data.baskets.layouts import Cells
from xrm.data.baskets.numbering import cleaned, numbered
from xrm.data.baskets.spelling import folded
from xrm.data.tables.cells import as_text


class Divided(NamedTuple):
    """Baskets, each with its id and its group."""

    items: pl.Series
    baskets: Lists
    ids: pl.DataFrame
    groups: Groups | None
    hierarchy: Hierarchy | None
    """Which categories the rows give to which items."""


def divided(sheet: ChosenRows, cells: Cells) -> Divided:
    """Put the rows together into baskets. An id whose rows are in several groups is a basket in each of these."""
    assert cells.ids is not None
    sheet_rows = np.arange(len(cells.values)) if cells.sheet_rows is None else cells.sheet_rows
    items, rows = numbered(replace(cells, lengths=np.ones(len(sheet_rows), np.int64)), {})
    hierarchy = None
    if cells.options.category:
        items, rows, hierarchy = _with_categories(sheet, cells, sheet_rows, items, rows)

    run_of_row = np.repeat(np.arange(cells.ids.height), cells.lengths)
    keys = first_equal(cells.ids.to_struct())[run_of_row]
    if sheet.groups is not None:
        keys = keys * len(sheet.groups) + sheet.groups.of_basket[sheet_rows]
    # Rows mostly stand together, and then whole runs of rows are moved, or none at all.
    first_rows = np.flatnonzero(np.diff(keys, prepend=-1))
    runs = Lists(np.append(rows.starts[first_rows], len(rows.cells)), rows.cells)
    baskets, is_first = grouped(runs, pl.Series(keys[first_rows]))
    first_rows = first_rows[is_first]
    groups = None if sheet.groups is None else sheet.groups.of_some(sheet_rows[first_rows])
    return Divided(items, baskets, cells.ids[run_of_row[first_rows]], groups, hierarchy)


def _with_categories(
    sheet: ChosenRows, cells: Cells, sheet_rows: Rows, items: pl.Series, rows: Lists
) -> tuple[pl.Series, Lists, Hierarchy]:
    """Give each row its categories as further items, each spelt as column=value."""
    options = cells.options
    levels = []
    for position in dict.fromkeys(map(sheet.find, options.category)):
        values = as_text(sheet.columns([position])[0]).gather(sheet_rows)
        values = values.set(pl.Series(rows.lengths == 0), None)  # a category is that of an item
        spellings = values.drop_nulls().unique()
        names = cleaned(spellings, options, {})
        column = pl.Series([sheet.names[position]])
        prefix = folded(column)[0] if options.fold_case else column[0]
        names = (f"{prefix}=" + names).set(names == "", None)
        levels.append(values.replace_strict(spellings, names, default=None, return_dtype=pl.String))

    all_items = pl.concat([items, *(level.drop_nulls().unique() for level in levels)]).unique().sort().alias("item")
    owners = [rows.owners]
    codes = [all_items.search_sorted(items).to_numpy()[rows.cells]]
    for level in levels:
        owners.append(level.is_not_null().arg_true().to_numpy())
        codes.append(level.drop_nulls().cast(pl.Enum(all_items)).to_physical().to_numpy())
    extended = Lists.sets_from_pairs(np.concatenate(owners), np.concatenate(codes), rows.height)

    by_level = {str(number): level.gather(rows.owners) for number, level in enumerate(levels)}
    lines = pl.DataFrame({"item": items.gather(rows.cells), **by_level}).unique()
    return all_items, extended, Hierarchy.of(lines.iter_rows())
