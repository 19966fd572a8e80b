"""Baskets: the one reader behind every miner of itemsets, and the declarations that say them in XRM."""

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.forks import needs_polars
from xrm.base.keywords import BasketKeywords
from xrm.base.lists import Lists, flattened
from xrm.base.messages import counted, quoted
from xrm.base.progress import progress
from xrm.base.signatures import takes
from xrm.base.threads import blocks, parallel_map
from xrm.cluster.connecting import Spread
from xrm.data.baskets.detecting import understand
from xrm.data.baskets.grouping import grouped
from xrm.data.baskets.layouts import LAYOUTS, Cells
from xrm.data.baskets.options import BasketOptions
from xrm.data.baskets.partitions import all_items, files_of, read_part, settled, united
from xrm.data.baskets.spelling import folded, point_out_slips
from xrm.data.tables.opening import Opened, open_data
from xrm.data.tables.sheet import Sheet, as_text
from xrm.errors import InputError
from xrm.kinds.itemsets import basket_document
from xrm.model.declarations import Source
from xrm.model.document import Document

if TYPE_CHECKING:
    from xrm.cluster.baskets import SpreadBaskets

log = logging.getLogger("xrm")


@dataclass(frozen=True, eq=False, repr=False)
class Baskets:
    """Baskets that have been read, as `xrm.read_baskets` gives them.

    Basket b holds `items[cells[starts[b] : starts[b + 1]]]`, as the data listed them, so an item may repeat there.

    Attributes:
        items: The items' names, sorted.
        lists: Each basket's items, once each and sorted.
        options: The options that read this data, with nothing left open.

    Example:
        >>> baskets = xrm.read_baskets([["tea", "jam"], ["tea"]])
        >>> len(baskets), baskets.items.to_list()
        (2, ['jam', 'tea'])
    """

    items: pl.Series
    """The items' names, sorted."""
    starts: NDArray[np.int64]
    cells: NDArray[np.uint32]
    options: BasketOptions
    """The options that read this data, with nothing left open."""
    _sources: Callable[[], tuple[Source, ...]]
    id_columns: pl.DataFrame | None = None

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    @needs_polars
    def lists(self) -> pl.Series:
        """Each basket's items, once each and sorted."""
        return Lists(self.starts, self.cells).as_sets().to_column(self.items).alias("items")

    @property
    @needs_polars
    def ids(self) -> pl.Series:
        """What the `id` columns call each basket, or else its number from 1."""
        if self.id_columns is None:
            return pl.int_range(1, len(self) + 1, eager=True)
        return self.id_columns.select(
            pl.first() if self.id_columns.width == 1 else pl.concat_str(pl.all(), separator=", ")
        ).to_series()

    @needs_polars
    def count(self, itemsets: pl.Series) -> NDArray[np.int64]:
        """How many baskets hold each itemset, given as a list of positions in `items`."""
        from xrm.data.baskets.counting import counter_of

        return counter_of(itemsets, len(self.items))(self.starts, self.cells)

    @property
    def sources(self) -> tuple[Source, ...]:
        return self._sources()

    @needs_polars
    def facts(self) -> dict[str, pl.DataFrame]:
        """The tables that `document`'s predicates mean. A basket is known by its number, from 1."""
        numbers = pl.int_range(1, len(self) + 1, eager=True)
        holders = numbers.gather(np.repeat(np.arange(len(self)), np.diff(self.starts)))
        return {
            "transaction": numbers.to_frame("t"),
            "item": pl.DataFrame({"t": holders, "item": self.items.gather(self.cells)}),
        }

    def document(self, items: Iterable[str], **contents: Any) -> Document:
        """A document about these baskets whose atom i is item(t, items[i]). `contents` gives its other fields."""
        return basket_document(items, len(self), self.sources, self.options.parameters(), **contents)


@takes(BasketOptions)
def read_baskets(data: object, options: BasketOptions | None = None, /, **more: Unpack[BasketKeywords]) -> Baskets:
    """Read baskets once, so that several runs can use them.

    An option that is left out is settled from the data where the data is plain.

    Args:
        data: A path, a pattern of paths, a pandas, polars or Arrow frame, or an iterable of baskets.
        options: The reading options as one object, such as a miner. Keywords override the object.

    Returns:
        The baskets, which `xrm.mine` and `xrm.verify` take as data.

    Raises:
        InputError: The data cannot be read, or can be read in several ways. The message names the options to add.

    Example:
        >>> orders = {"order": [1, 1, 2], "item": ["tea", "jam", "tea"]}
        >>> xrm.read_baskets(orders, layout="long", id="order", item="item").lists.to_list()
        [['jam', 'tea'], ['tea']]
    """
    options = _reading(options, more)
    if isinstance(data, Baskets):
        if not set(options.parameters()) <= set(data.options.parameters()):
            raise InputError("these baskets have been read already, so reading options do not apply")
        return data
    with progress("Reading the data"):
        found = read_one(data, options) if (files := files_of(data)) is None else _read_several(files, options)
    return announced(*found)


def announced(baskets: Baskets, how: str) -> Baskets:
    lengths = np.diff(baskets.starts)
    empty = f" ({np.count_nonzero(lengths == 0):,} empty)" if not lengths.all() else ""
    log.info("%s%s, %s, %s", counted(len(baskets), "basket"), empty, counted(len(baskets.items), "item"), how)
    point_out_slips(baskets.items, baskets.options, has_pairs=bool((lengths > 1).any()))
    return baskets


@needs_polars
def open_baskets(data: object, options: BasketOptions) -> "Baskets | SpreadBaskets":
    """As `read_baskets`; but under a scheduler, they stay on its workers."""
    if not isinstance(data, Spread):
        return read_baskets(data, options)
    from xrm.cluster.baskets import read_spread

    reading = _reading(options, {})
    return read_spread(data, lambda _: reading)


def _reading(options: BasketOptions | None, more: Mapping[str, Any]) -> BasketOptions:
    given = {each.name: getattr(options, each.name) for each in fields(BasketOptions)} if options else {}
    if (options := BasketOptions.of({**given, **more})).split == "":
        raise InputError("--split needs the text that separates items")
    return options


def read_one(data: object, options: BasketOptions) -> tuple[Baskets, str]:
    """The baskets, and in words how they were read."""
    opened = open_data(data, options)
    return baskets_of(opened, understand(opened, options))


def baskets_of(opened: Opened, settled: BasketOptions) -> tuple[Baskets, str]:
    cells = LAYOUTS[settled.layout](opened.sheet, settled)
    items, lengths, codes = _encoded(_split(cells), opened.item_names)
    ids = cells.ids
    if settled.layout == "long" and ids is not None:
        codes, lengths, is_first = grouped(codes, lengths, ids.to_struct() if ids.width > 1 else ids.to_series())
        ids = ids.filter(is_first)
    is_empty = lengths == 0
    if is_empty.any() and (settled.skip_empty or not cells.blank_rows_count):
        lengths, ids = lengths[~is_empty], None if ids is None else ids.filter(~is_empty)
    elif is_empty.any() and settled.layout == "long" and settled.skip_empty is None and ids is not None:
        _doubt_totals(opened.sheet, as_text(ids.to_series()), is_empty)
    starts = np.concatenate([[0], np.cumsum(lengths)])
    return Baskets(items, starts, codes, cells.options, lambda: opened.sources, ids), _how(cells)


def _doubt_totals(sheet: Sheet, ids: pl.Series, is_empty: NDArray[np.bool_]) -> None:
    """A row of totals or a footer has no item, and would count as a basket. Among codes, its id stands out."""
    shapes = ids.str.replace_all(r"[^\s\d]+", "a").str.replace_all(r"\w*\d\w*", "0")
    usual = shapes.filter(~is_empty).unique()
    is_odd = (~shapes.is_in(usual.implode()) & usual.str.contains("0").all()) | ids.str.contains(r"(?i)\b(sub)?total\b")
    for id in ids.filter(is_odd & pl.Series(is_empty)).head(min(len(usual), 1)):
        choices = ("--skip-empty", "such rows are no baskets"), ("--no-skip-empty", "they are empty baskets")
        raise sheet.question(f"{quoted(id)} has no item, and may be a row of totals or a footer", *choices)


def _read_several(files: list[str], options: BasketOptions) -> tuple[Baskets, str]:
    options, how = settled(files, options)
    parts, _, sources = zip(*parallel_map(lambda path: read_part(path, options), files), strict=True)
    items = all_items([part.items for part in parts])
    whole = united([part.numbered(items) for part in parts])
    ids = None if whole.ids is None else whole.ids.str.replace_all("\0", ", ").to_frame()
    baskets = Baskets(items, whole.starts, whole.cells, options, lambda: sum(sources, ()), ids)
    return baskets, f"{how}, in {counted(len(files), 'file')}"


def _how(cells: Cells) -> str:
    options = cells.options
    notes = [cells.how]
    if options.layout == "baskets":
        notes += ["separated by spaces"] if options.separator == "space" else []
        notes += ["below a header"] if options.header else []
    notes += [f"after {counted(options.skip_rows, 'skipped line')}"] if options.skip_rows else []
    notes += [f"taking {quoted(mark)} as no value" for mark in options.missing]
    notes += [f"ignoring {name if name.startswith('column ') else 'column ' + quoted(name)}" for name in options.ignore]
    return ", ".join(notes)


def _sums(values: NDArray[Any], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.diff(np.concatenate([[0], np.cumsum(values)])[np.cumsum(lengths)], prepend=0)


def _split(cells: Cells) -> Cells:
    if cells.options.split and cells.options.layout in ("baskets", "long"):
        cells.values, parts = flattened(cells.values.cast(pl.String).str.split(cells.options.split))
        cells.lengths = _sums(parts, cells.lengths)
    return cells


def _encoded(cells: Cells, renamed: Mapping[str, str]) -> tuple[pl.Series, NDArray[np.int64], NDArray[np.uint32]]:
    """The items, each basket's length, and the cells as item numbers. Only distinct spellings are worked on."""
    values, lengths = cells.values, cells.lengths
    if not isinstance(values.dtype, pl.Categorical) or values.dtype.categories.is_global():
        values = values.to_frame().lazy().cast(pl.Categorical(pl.Categories.random())).collect().to_series()
    assert isinstance(values.dtype, pl.Categorical)
    spellings = pl.concat([values.dtype.categories.to_series(), pl.Series([""])]).fill_null("").str.strip_chars()
    if renamed:
        spellings = spellings.replace(renamed).str.strip_chars()
    spelt = values.to_physical().fill_null(len(spellings) - 1)
    if cells.options.trim:
        spellings = spellings.str.strip_chars(cells.options.trim + " ")
    if cells.options.missing:
        spellings = spellings.replace(cells.options.missing, "")
    if cells.options.fold_case:
        spellings = folded(spellings)
    items = spellings.unique().sort()  # "" comes first
    numbers = items.search_sorted(spellings).to_numpy() - np.uint32(1)
    codes = np.empty(len(spelt), np.uint32)
    for rows in blocks(len(codes), 2**16):  # a block's indices stay in the cache while numpy widens them
        numbers.take(spelt[rows].to_numpy(), out=codes[rows], mode="clip")
    empty = np.flatnonzero(codes == np.uint32(2**32 - 1))
    if len(empty):
        lengths = lengths - np.diff(np.searchsorted(empty, np.cumsum(lengths)), prepend=0)
        codes = np.delete(codes, empty)
    return items[1:].alias("item"), lengths, codes
