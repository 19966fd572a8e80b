"""Baskets: the one reader behind every miner of itemsets, and the declarations that say them in XRM."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.data.containers import Opened, open_data
from xrm.data.layouts import LAYOUTS, Cells
from xrm.data.options import BasketOptions
from xrm.data.understanding import understand
from xrm.errors import InputError
from xrm.model.declarations import DeclaredAtom, Provenance, Referential, Source
from xrm.model.document import Document
from xrm.model.itemsets import BASKET_PREDICATES, BASKET_VIEW, item_atom
from xrm.model.tables import as_sets, flattened, nested
from xrm.reporting import progress
from xrm.threads import blocks
from xrm.wording import counted, quoted

log = logging.getLogger("xrm")


@dataclass(frozen=True, eq=False, repr=False)
class Baskets:
    """Basket b holds `items[cells[starts[b] : starts[b + 1]]]`, as the data listed them: an item may repeat there."""

    items: pl.Series
    """The items' names, sorted."""
    starts: NDArray[np.int64]
    cells: NDArray[np.uint32]
    options: BasketOptions
    """The options that read this data, with nothing left open."""
    _opened: Opened
    _ids: pl.DataFrame | None = None

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def lists(self) -> pl.Series:
        """Each basket's items, once each and sorted."""
        codes, lengths = as_sets(self.cells, np.diff(self.starts))
        return nested(self.items.gather(codes), lengths).alias("items")

    @property
    def ids(self) -> pl.Series:
        """What the `id` columns call each basket, or else its number from 1."""
        if self._ids is None:
            return pl.int_range(1, len(self) + 1, eager=True)
        return self._ids.select(
            pl.first() if self._ids.width == 1 else pl.concat_str(pl.all(), separator=", ")
        ).to_series()

    def count(self, itemsets: pl.Series) -> NDArray[np.int64]:
        """How many baskets hold each itemset, given as a list of positions in `items`."""
        from xrm.data.counting import count_sets

        return count_sets(self.starts, self.cells, len(self.items), itemsets)

    @property
    def sources(self) -> tuple[Source, ...]:
        return self._opened.sources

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
        return Document(
            provenance=(Provenance(sources=self.sources, parameters=self.options.parameters()),),
            predicates=BASKET_PREDICATES,
            atoms=tuple(DeclaredAtom(f"a{n}", item_atom(item)) for n, item in enumerate(items, 1)),
            views=(BASKET_VIEW,),
            referentials=(Referential("r", "basket", size=len(self)),),
            **contents,
        )


def read_baskets(data: object, options: BasketOptions | None = None, /, **more: Any) -> Baskets:
    """Baskets from a path, a frame or an iterable. Options come as a BasketOptions, such as a miner, or by name."""
    given = {each.name: getattr(options, each.name) for each in fields(BasketOptions)} if options else {}
    options = BasketOptions.of(given | more)
    if isinstance(data, Baskets):
        if not set(options.parameters()) <= set(data.options.parameters()):
            raise InputError("these baskets have been read already, so reading options do not apply")
        return data
    if options.split == "":
        raise InputError("--split needs the text that separates items")
    with progress("Reading the data"):
        opened = open_data(data, options)
        options = understand(opened, options)
        cells = LAYOUTS[options.layout](opened.sheet, options)
        baskets = Baskets(*_encoded(_split(cells), opened.item_names), cells.options, opened, cells.ids)
    log.info("%s, %s, %s", counted(len(baskets), "basket"), counted(len(baskets.items), "item"), _how(cells))
    if options.fold_case is None:
        _point_out_twins(baskets.items)
    return baskets


def _folded(names: pl.Series) -> pl.Series:
    return names.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ").str.replace_all("’", "'")


def _point_out_twins(items: pl.Series) -> None:
    """Items are text, so `Milk` is not `milk`. But that is more often a slip than meant."""
    if items.str.contains(r"[^0-9a-z]").any() and len(twins := (folded := _folded(items)).is_duplicated().arg_true()):
        first, second = map(quoted, items.filter(folded == folded[twins[0]]).head(2))
        log.warning(f"{first} and {second} differ only in letter case or spacing; --fold-case counts them as one")


def _how(cells: Cells) -> str:
    options = cells.options
    notes = [cells.how]
    if options.layout == "baskets":
        notes += ["separated by spaces"] if options.separator == "space" else []
        notes += ["below a header"] if options.header else []
    notes += [f"after {counted(options.skip_rows, 'skipped line')}"] if options.skip_rows else []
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
    """Spaces are trimmed from the distinct spellings, and not from every cell."""
    values, lengths = cells.values, cells.lengths
    if not isinstance(values.dtype, pl.Categorical) or values.dtype.categories.is_global():
        values = values.cast(pl.Categorical(pl.Categories.random()))
    assert isinstance(values.dtype, pl.Categorical)
    spellings = pl.concat([values.dtype.categories.to_series(), pl.Series([""])]).fill_null("").str.strip_chars()
    if renamed:
        spellings = spellings.replace(renamed).str.strip_chars()
    spelt = values.to_physical().fill_null(len(spellings) - 1)
    if cells.options.trim:
        spellings = spellings.str.strip_chars(cells.options.trim + " ")
    if cells.options.fold_case:
        spellings = _folded(spellings)
    items = spellings.unique().sort()  # "" comes first
    numbers = items.search_sorted(spellings).to_numpy() - np.uint32(1)
    codes = np.empty(len(spelt), np.uint32)
    for rows in blocks(len(codes), 2**16):  # a block's indices stay in the cache while numpy widens them
        numbers.take(spelt[rows].to_numpy(), out=codes[rows], mode="clip")
    empty = np.flatnonzero(codes == np.uint32(2**32 - 1))
    if len(empty):
        lengths = lengths - np.diff(np.searchsorted(empty, np.cumsum(lengths)), prepend=0)
        codes = np.delete(codes, empty)
    if not cells.blank_rows_count:
        lengths = lengths[lengths > 0]
    return items[1:].alias("item"), np.concatenate([[0], np.cumsum(lengths)]), codes
