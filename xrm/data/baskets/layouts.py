"""The four layouts. Each turns a sheet into cells, with the basket that each cell belongs to."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.front_end import option
from xrm.base.lists import Ints, Mask, Rows, flattened
from xrm.base.messages import counted, quoted
from xrm.data.baskets.columns import used_columns
from xrm.data.baskets.onehot import read_flags
from xrm.data.baskets.options import BasketOptions
from xrm.data.tables import clues
from xrm.data.tables.cells import MISSING_WORDS, as_text
from xrm.data.tables.cuts import DEFAULT_BINS, STRAY_WORDS, cuts_text, parse_cuts, quantile_starts, ranges
from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.lookalikes import plain_column
from xrm.data.tables.numbers import as_numbers
from xrm.data.tables.sheet import CodedCells, Sheet, stripped
from xrm.data.tables.stacks import stacked
from xrm.errors import InputError, Offer

_NO_IDS = (*MISSING_WORDS, "n/a", *clues.SPREADSHEET_ERRORS)
_SHORTENED_CODE = re.compile(r"[1-9][.,][0-9]{5}E\+1[1-9]")  # as a spreadsheet saves a number of 12 digits or more


@dataclass
class Cells:
    """Text cells, basket after basket. Cells that turn out empty hold no item."""

    values: pl.Series
    lengths: Ints
    options: BasketOptions
    how: str
    """The reading, in words for the user."""
    blank_rows_count: bool = True
    ids: pl.DataFrame | None = None
    """What the data calls each basket."""
    spellings: pl.Series | None = None
    """If there are spellings, the values are positions among them."""
    sheet_rows: Rows | None = None
    """In the long layout, the row of each value, unless every row has one."""


def _baskets(sheet: Sheet, options: BasketOptions) -> Cells:
    used = used_columns(sheet, options)
    is_text = isinstance(sheet, DelimitedSheet)
    _refuse_shortened_codes(sheet, used)
    how = "one basket per line" if is_text else "one basket per row"
    if len(used) == sheet.width and not options.column:
        coded = sheet.coded_cells()
        if coded is None:
            return Cells(*sheet.cells(None), options, how, blank_rows_count=not is_text, ids=sheet.ids)
        spellings, rows = coded
        return Cells(pl.Series(rows.cells), rows.lengths, options, how, not is_text, sheet.ids, spellings)
    if is_text:
        return _parts_of_lines(sheet, options, used, how)
    values, lengths = sheet.cells(used)
    return Cells(values, lengths, options, how, ids=_ids(sheet, options, np.ones(len(lengths), bool)))


def _parts_of_lines(sheet: Sheet, options: BasketOptions, used: list[int], how: str) -> Cells:
    """Choose the cells of ragged lines by their position. A line with only an id is still a basket."""
    spellings, lines = CodedCells.of(*sheet.cells(used))
    texts = stripped(spellings)
    owners = lines.owners
    positions = np.arange(len(owners)) - lines.starts[owners]
    is_basket = lines.holds_any(texts.is_not_null().to_numpy())
    is_item = np.isin(positions, used)
    if not options.column:
        is_item |= positions >= sheet.width  # later lines may be longer than any in the sample
    is_item &= is_basket[owners]
    id_columns = {}
    for position in map(sheet.find, options.id):
        is_id = positions == position
        nulls = pl.Series(dtype=pl.String).clear(lines.height)
        id_columns[str(position)] = nulls.scatter(owners[is_id], texts.gather(lines.cells[is_id]))
    ids = pl.DataFrame(id_columns).filter(is_basket) if id_columns else None
    spellings, items = CodedCells.of_used(spellings, lines.keeping_cells(is_item))
    return Cells(pl.Series(items.cells), items.lengths[is_basket], options, how, ids=ids, spellings=spellings)


def _long(sheet: Sheet, options: BasketOptions) -> Cells:
    """Give each run of rows with one id as a basket. The caller unites the runs that share an id."""
    assert options.item
    id_positions = [sheet.find(name) for name in options.id]
    item_position = sheet.find(options.item)
    if item_position in id_positions:
        raise sheet.error(f"the column {quoted(options.item)} cannot be both {option('id')} and {option('item')}")
    _refuse_shortened_codes(sheet, [*id_positions, item_position])
    *ids, items = _flat_columns(sheet, [*id_positions, item_position])
    # A basket's rows mostly stand together, so ids are looked at once for each run of them.
    changes = pl.any_horizontal(pl.lit(each).ne_missing(pl.lit(each).shift()) for each in ids)
    run_starts = pl.select(changes | (pl.int_range(len(items)) == 0)).to_series().arg_true()
    keys = pl.DataFrame({str(at): as_ids(each.gather(run_starts), options) for at, each in enumerate(ids)})
    lengths: NDArray[Any] = np.diff(run_starts.to_numpy().astype(np.int64), append=len(items))
    id_names = [sheet.names[position] for position in id_positions]
    how = f"one item per row: {quoted(sheet.names[item_position])} by {' and '.join(map(quoted, id_names))}"
    lacks_id = keys.select(pl.any_horizontal(pl.all().is_null())).to_series().to_numpy()
    if not lacks_id.any():
        return Cells(as_text(items), lengths, options, how, ids=keys)
    row_lacks_id = pl.Series(np.repeat(lacks_id, lengths))
    orphans = (row_lacks_id & stripped(items).is_not_null()).arg_true()
    if len(orphans) and not options.skip_missing_ids:
        first_key = keys.row(run_starts.search_sorted(orphans[0], "right") - 1)
        raise _orphans_question(sheet, id_names[first_key.index(None)], orphans, keys)
    if len(orphans):
        how += f", without {counted(len(orphans), 'row')} that lack an id"
    sheet_rows = np.flatnonzero(~row_lacks_id.to_numpy())
    values = as_text(items.gather(sheet_rows))
    return Cells(values, lengths[~lacks_id], options, how, ids=keys.filter(~lacks_id), sheet_rows=sheet_rows)


def _refuse_shortened_codes(sheet: Sheet, positions: list[int]) -> None:
    """Refuse ids or barcodes whose last digits are lost, since different baskets or items would count as one."""
    wanted = set(positions)
    suspects = (row for row in sheet.sample if "E+" in "".join(row))
    cells = (cell for row in suspects for position, cell in enumerate(row) if position in wanted)
    shortened = next(filter(_SHORTENED_CODE.fullmatch, cells), None)
    if shortened:
        raise sheet.error(
            f"{quoted(shortened)} is a long code that a spreadsheet has rounded, so different codes may have become "
            "one. Give the workbook or the original file, or format the column as text and save it again"
        )


def _orphans_question(sheet: Sheet, id_name: str, orphans: pl.Series, keys: pl.DataFrame) -> InputError:
    offers = [
        Offer({"skip_missing_ids": True}, "such rows are to be left out"),
        Offer({"fill_ids": True}, "such rows belong to the basket above"),
    ]
    # Merged cells leave a gap after nearly every id, whereas unknown ids are the exception.
    with_id = keys.drop_nulls().height
    if keys.height - with_id > with_id / 2 and orphans[0] > 0:
        offers.reverse()
    doubt = f"{quoted(id_name)} is empty or marked as missing, in {counted(len(orphans), 'row')} with an item"
    return sheet.question(doubt, *offers, row=orphans[0])


def as_ids(column: pl.Series, options: BasketOptions) -> pl.Series:
    """Give a column of ids, with null for each cell that names no basket."""
    if options.missing or not column.dtype.is_integer():
        column = plain_column(stripped(column))
        # Among ids with digits, NA is no id; among country codes it is one.
        has_digits = column.head(clues.CLOSE_LOOK).str.contains(r"\d").any()
        is_missing = column.is_in([*options.missing, *(_NO_IDS if has_digits else ())])
        if is_missing.any():
            column = column.clone().set(is_missing, None)
    return column.forward_fill() if options.fill_ids else column


def _onehot(sheet: Sheet, options: BasketOptions) -> Cells:
    used, names = _distinctly_named(sheet, options)
    aside = sorted(set(range(sheet.width)).difference(used))
    columns = _flat_columns(sheet, used + aside)
    rows, spells_unset = read_flags(sheet, options, names, columns[: len(used)])
    is_basket = _filled_rows(sheet, columns)
    if isinstance(sheet, DelimitedSheet) and not spells_unset and not aside and not is_basket.all():
        is_basket = ~sheet.is_blank_line().to_numpy()  # where unset is spelt as nothing, ",,," is an empty basket
    spellings = CodedCells.of_used(pl.Series(names), rows).spellings
    ids = _ids(sheet, options, is_basket)
    return Cells(
        pl.Series(rows.cells), rows.lengths[is_basket], options, "one column per item", ids=ids, spellings=spellings
    )


def _table(sheet: Sheet, options: BasketOptions) -> Cells:
    used, names = _distinctly_named(sheet, options)
    given_cuts = _given_cuts(sheet, options)
    columns = _flat_columns(sheet, used)
    values, have_digits = _texts(columns, options)
    recorded_cuts = []
    binned = []
    is_ranged = np.zeros(len(used), np.bool_)
    for number, (position, name) in enumerate(zip(used, names, strict=True)):
        cuts = given_cuts.get(position)
        if cuts or (cuts is None and have_digits[number]):
            values[number], cuts = _in_ranges(sheet, options, name, columns[number], values[number], cuts)
        if cuts is not None:
            recorded_cuts.append(cuts_text(name, cuts))
        if cuts:
            binned.append(quoted(name))
            is_ranged[number] = True
    is_filled = _filled_rows(sheet, columns)
    items, lengths = _named_values(names, values, np.flatnonzero(is_filled), options.split, is_ranged)
    how = "one case per row, as column=value"
    if binned:
        how += f", with ranges for {', '.join(binned)}"
    settled = replace(options, cuts=tuple(recorded_cuts))
    return Cells(items, lengths, settled, how, ids=_ids(sheet, options, is_filled))


def _texts(columns: list[pl.Series], options: BasketOptions) -> tuple[list[pl.Series], Mask]:
    """Give each column as trimmed text, with null for no value, and tell which columns have a digit."""
    texts = list(columns)
    have_digits = np.zeros(len(columns), np.bool_)
    for stack in stacked(columns):
        values = stripped(stack.cells)
        if options.missing:
            values = values.replace(list(set(options.missing)), None)
        for number, has_digit in stack.cut(values.str.contains(r"\d")):
            have_digits[number] = has_digit.any()
        for number, text in stack.cut(values):
            texts[number] = text
    return texts, have_digits


def _named_values(
    names: list[str], columns: list[pl.Series], rows: Rows, split: str | None, is_ranged: Mask
) -> tuple[pl.Series, Ints]:
    """Give the cells of these rows as column=value, row after row, and how many cells each row has."""
    column_starts = np.arange(len(columns)) * len(columns[0])
    values = pl.concat(columns, rechunk=True).gather(np.add.outer(rows, column_starts).ravel())
    column_of_value = np.tile(np.arange(len(columns), dtype=np.uint32), len(rows))
    lengths = np.full(len(rows), len(columns))
    if split:
        cell = pl.lit(values)
        parts = (
            pl.when(pl.Series(is_ranged[column_of_value])).then(pl.concat_list(cell)).otherwise(cell.str.split(split))
        )
        values, parts_per_cell = flattened(pl.select(parts).to_series())
        values = stripped(values)
        column_of_value = np.repeat(column_of_value, parts_per_cell)
        lengths = parts_per_cell.reshape(-1, len(columns)).sum(axis=1)
    prefixes = pl.Series([f"{name}=" for name in names])
    return prefixes.gather(column_of_value) + values, lengths


def _in_ranges(
    sheet: Sheet, options: BasketOptions, name: str, column: pl.Series, values: pl.Series, cuts: list[float] | None
) -> tuple[pl.Series, list[float] | None]:
    """Give a column's values, with ranges in place of its numbers, and the cut points that were given or fitted.

    The cut points are None for a column of text, and empty for a numeric column whose values stay as they are.
    """
    numbers = as_numbers(sheet, column, name, options.decimal, has_codes=not cuts).set(values.is_null(), None)
    words = values.filter(numbers.is_null()).drop_nulls().unique()
    is_text = len(words) > STRAY_WORDS
    if cuts is None:
        has_codes = words.str.contains(r"^0\d").any()
        if is_text or has_codes:
            return values, None
        bins = options.bins or DEFAULT_BINS
        known = numbers.drop_nulls()
        cuts = quantile_starts(known.to_numpy(), bins) if known.n_unique() > bins else []
    elif is_text and numbers.count() < values.count() / 2:
        row = values.is_in(words.implode()).arg_true()[0]
        raise sheet.error(f"{quoted(name)} has cut points, but holds text such as {quoted(values[row])}", row)
    return (ranges(numbers, cuts).fill_null(values) if cuts else values), cuts


def _given_cuts(sheet: Sheet, options: BasketOptions) -> dict[int, list[float]]:
    """Give the cut points of the `cuts` option by the position of their column."""
    return {sheet.find(name): cuts for name, cuts in map(parse_cuts, options.cuts)}


def _ids(sheet: Sheet, options: BasketOptions, is_basket: Mask) -> pl.DataFrame | None:
    if not options.id:
        return None
    columns = sheet.columns(list(map(sheet.find, options.id)))
    return pl.DataFrame({str(at): stripped(column) for at, column in enumerate(columns)}).filter(is_basket)


def _distinctly_named(sheet: Sheet, options: BasketOptions) -> tuple[list[int], list[str]]:
    """Give the used columns' positions and names. The names become items, so no two may be equal."""
    used = used_columns(sheet, options)
    all_names = sheet.names
    names = [all_names[position] for position in used]
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        sheet.find(repeated)  # raises the error for a name that several columns have
    return used, names


def _flat_columns(sheet: Sheet, positions: Sequence[int]) -> list[pl.Series]:
    columns = sheet.columns(positions)
    for column in columns:
        if column.dtype.is_nested():
            only = option("layout", "baskets")
            raise sheet.error(f"the column {quoted(column.name)} holds lists, which only {only} reads")
    return columns


def _filled_rows(sheet: Sheet, columns: list[pl.Series]) -> Mask:
    """Tell which rows are data. In a text file an empty row is only spacing; in a frame every row is data."""
    is_filled = np.full(len(columns[0]), not isinstance(sheet, DelimitedSheet))
    for column in columns:
        if is_filled.all():
            break
        is_filled |= stripped(column).is_not_null().to_numpy()
    return is_filled


LAYOUTS: dict[str | None, Callable[[Sheet, BasketOptions], Cells]] = {
    "baskets": _baskets,
    "long": _long,
    "onehot": _onehot,
    "table": _table,
}
