"""Numbering the items in cells of text. Only the distinct spellings are worked on, and never each cell."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from xrm.base.lists import Codes, Ints, flattened, starts_of
from xrm.base.threads import blocks
from xrm.data.baskets.layouts import Cells
from xrm.data.baskets.options import BasketOptions
from xrm.data.baskets.spelling import folded

_NO_ITEM = np.uint32(2**32 - 1)
_BLOCK_CELLS = 2**16  # a block's indices stay in the cache while numpy widens them


def numbered(cells: Cells, renamed: Mapping[str, str]) -> tuple[pl.Series, Ints, Codes]:
    """Give the sorted items, each basket's length, and the cells as positions among the items."""
    spellings, spelling_of_cell, lengths = _coded(cells)
    spellings = cleaned(spellings, cells.options, renamed)
    items = spellings.unique().sort()
    # "" sorts first, so its number wraps round to _NO_ITEM.
    item_of_spelling = items.search_sorted(spellings).to_numpy() - np.uint32(1)
    codes = np.empty(len(spelling_of_cell), np.uint32)
    for block in blocks(len(codes), _BLOCK_CELLS):
        item_of_spelling.take(spelling_of_cell[block].to_numpy(), out=codes[block], mode="clip")
    empty_cells = np.flatnonzero(codes == _NO_ITEM)
    if len(empty_cells):
        lengths = lengths - np.diff(np.searchsorted(empty_cells, starts_of(lengths)))
        codes = np.delete(codes, empty_cells)
    return items[1:].alias("item"), lengths, codes


def _coded(cells: Cells) -> tuple[pl.Series, pl.Series, Ints]:
    """Give the spellings, of which the last is empty; each cell's position among them; and the baskets' lengths."""
    empty = pl.Series([""])
    if cells.spellings is not None and not cells.options.split:
        return pl.concat([cells.spellings, empty]), cells.values, cells.lengths
    values, lengths = _split(cells)
    if not isinstance(values.dtype, pl.Categorical) or values.dtype.categories.is_global():
        values = values.to_frame().lazy().cast(pl.Categorical(pl.Categories.random())).collect().to_series()
    assert isinstance(values.dtype, pl.Categorical)
    spellings = pl.concat([values.dtype.categories.to_series(), empty])
    return spellings, values.to_physical().fill_null(len(spellings) - 1), lengths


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
    spellings = spellings.fill_null("").str.strip_chars()
    if renamed:
        spellings = spellings.replace(renamed).str.strip_chars()
    if options.trim:
        spellings = spellings.str.strip_chars(options.trim + " ")
    if options.missing:
        spellings = spellings.replace(list(set(options.missing)), "")
    return folded(spellings) if options.fold_case else spellings
