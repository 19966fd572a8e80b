"""The four layouts. Each turns a sheet into cells, with the basket that each cell belongs to."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.lists import flattened
from xrm.base.messages import counted, quoted
from xrm.data.baskets.detecting import used_columns
from xrm.data.baskets.options import BasketOptions
from xrm.data.tables import clues
from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.numbers import as_numbers, number_text, quantile_cuts, ranges
from xrm.data.tables.sheet import Sheet, as_text, stripped
from xrm.errors import InputError

DEFAULT_BINS = 4
_STRAY_WORDS = 3  # different words, such as NA or unknown, that a numeric column may hold


@dataclass
class Cells:
    """Text cells, basket after basket. Cells that turn out empty hold no item."""

    values: pl.Series
    lengths: NDArray[np.int64]
    options: BasketOptions
    how: str
    blank_rows_count: bool = True
    ids: pl.DataFrame | None = None
    """What the data calls each basket."""


def _baskets(sheet: Sheet, options: BasketOptions) -> Cells:
    used = used_columns(sheet, options)
    is_text = isinstance(sheet, DelimitedSheet)
    if len(used) == sheet.width and not options.column:
        how = "one basket per " + ("line" if is_text else "row")
        return Cells(*sheet.cells(None), options, how, not is_text, sheet.ids)
    values, lengths = sheet.cells(used)
    if not is_text:
        return Cells(
            values, lengths, options, "one basket per row", ids=_ids(sheet, options, np.ones(len(lengths), bool))
        )
    # Lines are ragged, so cells are chosen by their position. A line with only an id is still a basket.
    rows = np.repeat(np.arange(len(lengths)), lengths)
    positions = np.arange(len(rows)) - (np.cumsum(lengths) - lengths)[rows]
    chosen = np.isin(positions, used) | ((positions >= sheet.width) & (not options.column))
    is_filled = np.bincount(rows[stripped(values).is_not_null().to_numpy()], minlength=len(lengths)) > 0
    chosen &= is_filled[rows]
    lengths = np.bincount(rows[chosen], minlength=len(lengths))[is_filled]
    ids = {}
    for position in map(sheet.find, options.id):
        cell = positions == position
        ids[str(position)] = (
            pl.Series(dtype=pl.String).clear(len(is_filled)).scatter(rows[cell], stripped(values.filter(cell)))
        )
    return Cells(
        values.filter(chosen).cast(pl.String),
        lengths,
        options,
        "one basket per line",
        ids=pl.DataFrame(ids).filter(is_filled) if ids else None,
    )


def _long(sheet: Sheet, options: BasketOptions) -> Cells:
    assert options.item
    positions = [sheet.find(name) for name in (*options.id, options.item)]
    if positions[-1] in positions[:-1]:
        raise sheet.error(f"the column {quoted(options.item)} cannot be both --id and --item")
    *ids, item = _flat_columns(sheet, positions)
    # A basket's rows mostly stand together, so ids are looked at once for each run of them.
    changes = pl.any_horizontal(pl.lit(each).ne_missing(pl.lit(each).shift()) for each in ids)
    starts = pl.select(changes | (pl.int_range(len(item)) == 0)).to_series().arg_true()
    keys = pl.DataFrame({str(n): _as_ids(each.gather(starts), options) for n, each in enumerate(ids)})
    lengths: NDArray[Any] = np.diff(starts.to_numpy().astype(np.int64), append=len(item))
    names = [sheet.names[position] for position in positions]
    how = f"one item per row: {quoted(names[-1])} by {' and '.join(map(quoted, names[:-1]))}"
    if (lacks_id := keys.select(pl.any_horizontal(pl.all().is_null())).to_series().to_numpy()).any():
        is_orphan = pl.Series(np.repeat(lacks_id, lengths))
        orphans = (is_orphan & stripped(item).is_not_null()).arg_true()
        if len(orphans) and not options.skip_missing_ids:
            which = names[keys.row(starts.search_sorted(orphans[0], "right") - 1).index(None)]
            doubt = (
                f"{quoted(which)} is empty or marked as missing, in {counted(len(orphans), 'row')} that name an item"
            )
            fixes = "Add --skip-missing-ids to leave them out, or --fill-ids if they belong to the row above"
            raise sheet.error(f"{doubt}. {fixes.partition(',')[0] if options.fill_ids else fixes}", orphans[0])
        how += f", without {counted(len(orphans), 'row')} that lack an id" if len(orphans) else ""
        item, keys, lengths = item.filter(~is_orphan), keys.filter(~lacks_id), lengths[~lacks_id]
    return Cells(as_text(item), lengths, options, how, ids=keys)


def _as_ids(column: pl.Series, options: BasketOptions) -> pl.Series:
    if options.missing or not column.dtype.is_integer():
        column = stripped(column)
        # Among ids with digits, NA is no id; among country codes it is one.
        has_digits = column.head(1000).str.contains(r"\d").any()
        is_missing = column.is_in([*options.missing, *(clues.MISSING if has_digits else ())])
        column = column.clone().set(is_missing, None) if is_missing.any() else column
    return column.forward_fill() if options.fill_ids else column


def _onehot(sheet: Sheet, options: BasketOptions) -> Cells:
    used, names = _named_columns(sheet, options)
    aside = [position for position in range(sheet.width) if position not in used]
    columns = _flat_columns(sheet, used + aside)
    members, spells_unset = [], False
    for name, column in zip(names, columns, strict=False):
        values = column.unique().drop_nulls()
        words = stripped(values).str.to_lowercase().fill_null("")
        words = words.replace([each.lower() for each in options.missing], "") if options.missing else words
        if options.quantities:
            is_above = (as_numbers(sheet, values, name, options.decimal) > 0).cast(pl.String)
            words = is_above.fill_null(words)
        if len(odd := values.filter(~words.is_in(clues.SET | clues.UNSET))):
            row = column.is_in(odd.implode()).arg_true()[0]
            doubt = f"the column {quoted(name)} holds {quoted(str(column[row]))}, which is not 0, 1, true or false"
            fix = "Add --quantities if it says how many" if clues.is_number(str(column[row])) else "Mend the cell"
            raise sheet.error(f"{doubt}. {fix}, or --ignore the column", row)
        spells_unset |= words.is_in(clues.UNSET - {""}).any()
        members.append(column.is_in(values.filter(words.is_in(clues.SET)).implode()).arg_true().to_numpy())
    is_basket = _filled_rows(sheet, columns)
    if isinstance(sheet, DelimitedSheet) and not spells_unset and not aside and not is_basket.all():
        is_basket = ~sheet.is_blank_line().to_numpy()  # where unset is spelt as nothing, ",,," is an empty basket
    rows = np.concatenate(members)
    items = np.repeat(np.arange(len(names)), list(map(len, members)))[np.argsort(rows, kind="stable")]
    lengths = np.bincount(rows, minlength=len(is_basket))[is_basket]
    return Cells(
        pl.Series(names).gather(items), lengths, options, "one column per item", ids=_ids(sheet, options, is_basket)
    )


def _table(sheet: Sheet, options: BasketOptions) -> Cells:
    used, names = _named_columns(sheet, options)
    given = dict(_given_cuts(sheet, each) for each in options.cuts)
    columns = _flat_columns(sheet, used)
    items, recorded, binned = [], [], []
    for position, name, column in zip(used, names, columns, strict=True):
        values, cuts = stripped(column), given.get(position)
        values = values.replace(options.missing, None) if options.missing else values
        if cuts or (cuts is None and values.str.contains(r"\d").any()):
            numbers = as_numbers(sheet, column, name, options.decimal, has_codes=not cuts)
            numbers = numbers.set(values.is_null(), None)
            words = values.filter(numbers.is_null()).drop_nulls().unique()
            if cuts and len(words) > _STRAY_WORDS and 2 * numbers.count() < values.count():
                row = values.is_in(words.implode()).arg_true()[0]
                raise sheet.error(f"{quoted(name)} has cut points, but holds text such as {quoted(values[row])}", row)
            if cuts is None and len(words) <= _STRAY_WORDS and not words.str.contains(r"^0\d").any():
                bins = options.bins or DEFAULT_BINS
                cuts = quantile_cuts(numbers, bins) if numbers.drop_nulls().n_unique() > bins else []
            if cuts:
                values = ranges(numbers, cuts).fill_null(values)
                binned.append(quoted(name))
        if options.split and not cuts:
            part = pl.element().str.strip_chars()
            items.append(values.str.split(options.split).fill_null([]).list.eval(name + "=" + part.filter(part != "")))
        else:
            items.append(name + "=" + values)
        recorded += [] if cuts is None else [f"{name}={','.join(map(number_text, cuts))}"]
    is_filled = _filled_rows(sheet, columns)
    lists = pl.select(pl.concat_list(map(pl.lit, items))).to_series().filter(is_filled)
    how = "one case per row, as column=value" + (f", with ranges for {', '.join(binned)}" if binned else "")
    return Cells(*flattened(lists), replace(options, cuts=tuple(recorded)), how, ids=_ids(sheet, options, is_filled))


def _ids(sheet: Sheet, options: BasketOptions, is_basket: NDArray[np.bool_]) -> pl.DataFrame | None:
    columns = sheet.columns(list(map(sheet.find, options.id))) if options.id else []
    return (
        pl.DataFrame({str(n): stripped(each) for n, each in enumerate(columns)}).filter(is_basket) if columns else None
    )


def _given_cuts(sheet: Sheet, text: str) -> tuple[int, list[float]]:
    name, equals, points = text.rpartition("=")
    try:
        cuts = sorted({float(point) for point in points.split(",")}) if points.strip() else []
        if not equals or not all(map(math.isfinite, cuts)):
            raise ValueError
    except ValueError:
        raise InputError(f"--cuts {quoted(text)}: expected a column and numbers, such as age=18,65") from None
    return sheet.find(name), cuts


def _named_columns(sheet: Sheet, options: BasketOptions) -> tuple[list[int], list[str]]:
    used, all_names = used_columns(sheet, options), sheet.names
    names = [all_names[position] for position in used]
    if len(set(names)) < len(names):
        sheet.find(next(name for name in names if names.count(name) > 1))
    return used, names


def _flat_columns(sheet: Sheet, positions: Sequence[int]) -> list[pl.Series]:
    columns = sheet.columns(positions)
    for column in columns:
        if column.dtype.is_nested():
            raise sheet.error(f"the column {quoted(column.name)} holds lists, which only --layout baskets reads")
    return columns


def _filled_rows(sheet: Sheet, columns: list[pl.Series]) -> NDArray[np.bool_]:
    """Which rows are data. In a text file an empty row is only spacing; a frame has none of those."""
    is_filled = np.full(len(columns[0]), not isinstance(sheet, DelimitedSheet))
    for column in columns:
        if not is_filled.all():
            is_filled |= stripped(column).is_not_null().to_numpy()
    return is_filled


LAYOUTS: dict[str | None, Callable[[Sheet, BasketOptions], Cells]] = {
    "baskets": _baskets,
    "long": _long,
    "onehot": _onehot,
    "table": _table,
}
