"""Numbering the items in cells of text. Only the distinct spellings are worked on, and never each cell."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from xrm.base.lists import Codes, Ints, Lists, flattened, starts_of
from xrm.base.threads import blocks, parallel_map
from xrm.data.baskets.layouts import Cells
from xrm.data.baskets.options import BasketOptions
from xrm.data.baskets.spelling import folded
from xrm.data.tables.sheet import CodedCells

_NO_ITEM = np.uint32(2**32 - 1)
_BLOCK_CELLS = 2**16  # a block's indices stay in the cache while numpy widens them
_CELLS_PER_TASK = 8 * _BLOCK_CELLS  # fewer are looked up sooner than a thread starts


def numbered(cells: Cells, renamed: Mapping[str, str]) -> tuple[pl.Series, Lists]:
    """Give the sorted items, and the baskets with their cells as positions among the items."""
    spellings, rows = _coded(cells)
    spellings = cleaned(spellings, cells.options, renamed)
    items = spellings.unique().sort()
    # "" sorts first, so its number wraps round to _NO_ITEM.
    item_of_spelling = spellings.cast(pl.Enum(items)).to_physical().to_numpy().astype(np.uint32) - np.uint32(1)
    codes = _looked_up(item_of_spelling, rows.cells)
    baskets = Lists(rows.starts, codes)
    if codes.max(initial=0) == _NO_ITEM:
        baskets = baskets.keeping_cells(codes != _NO_ITEM)
    return items[1:].alias("item"), baskets


def _looked_up(table: Codes, positions: Codes) -> Codes:
    """Give `table[positions]`, sooner than numpy alone does."""
    found = np.empty(len(positions), np.uint32)

    def fill(part: slice) -> None:
        for start in range(part.start, part.stop, _BLOCK_CELLS):
            block = slice(start, start + _BLOCK_CELLS)
            table.take(positions[block], out=found[block], mode="clip")

    list(parallel_map(fill, blocks(len(positions), _CELLS_PER_TASK)))
    return found


def _coded(cells: Cells) -> CodedCells:
    """Give the baskets as positions among spellings, of which the last is empty."""
    if cells.spellings is None or cells.options.split:
        return CodedCells.of(*_split(cells))
    spellings = pl.concat([cells.spellings, pl.Series([""])])
    return CodedCells(spellings, Lists.from_lengths(cells.lengths, cells.values.to_numpy()))


def _split(cells: Cells) -> tuple[pl.Series, Ints]:
    """Give the values and the baskets' lengths, with each cell cut where the `split` option says."""
    if not cells.options.split or cells.options.layout not in ("baskets", "long"):  # a table has split its own cells
        return cells.values, cells.lengths
    texts = cells.values.cast(pl.String) if cells.spellings is None else cells.spellings.gather(cells.values)
    values, parts_per_cell = flattened(texts.str.split(cells.options.split))
    basket_starts = starts_of(parts_per_cell)[starts_of(cells.lengths)]
    return values, np.diff(basket_starts)


def cleaned(spellings: pl.Series, options: BasketOptions, renamed: Mapping[str, str]) -> pl.Series:
    """Give the item that each spelling stands for, or "" for none."""
    if spellings.has_nulls():
        spellings = spellings.fill_null("")
    spellings = spellings.str.strip_chars()
    if renamed:
        spellings = spellings.replace(renamed).str.strip_chars()
    if options.trim:
        spellings = spellings.str.strip_chars(options.trim + " ")
    if options.missing:
        spellings = spellings.replace(list(set(options.missing)), "")
    return folded(spellings) if options.fold_case else spellings
