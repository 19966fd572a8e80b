"""Baskets: the one reader behind every miner of itemsets, and the declarations that say them in XRM."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.forks import needs_polars
from xrm.base.front_end import option
from xrm.base.keywords import BasketKeywords
from xrm.base.lists import Lists, Mask, starts_of
from xrm.base.messages import counted, quoted
from xrm.base.progress import progress
from xrm.base.signatures import takes
from xrm.base.threads import parallel_map
from xrm.data.baskets.advice import Opener, advised
from xrm.data.baskets.detecting import understand
from xrm.data.baskets.grouping import grouped
from xrm.data.baskets.idle import idle_options
from xrm.data.baskets.layouts import LAYOUTS, Cells
from xrm.data.baskets.numbering import numbered
from xrm.data.baskets.options import BasketOptions
from xrm.data.baskets.partitions import ID_JOINER, Part, all_items, common_separator, files_of, united
from xrm.data.baskets.spelling import point_out_slips
from xrm.data.tables.cells import as_text
from xrm.data.tables.cuts import DEFAULT_BINS
from xrm.data.tables.idle import refuse_idle
from xrm.data.tables.opening import Opened, opener
from xrm.data.tables.sheet import Sheet
from xrm.errors import Ambiguous, InputError, Offer
from xrm.kinds.itemsets import basket_document
from xrm.model.declarations import Source
from xrm.model.document import Document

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
        if self.id_columns.width == 1:
            return self.id_columns.to_series()
        return self.id_columns.select(pl.concat_str(pl.all(), separator=", ")).to_series()

    @needs_polars
    def count(self, itemsets: pl.Series) -> NDArray[np.int64]:
        """How many baskets hold each itemset, given as a list of positions in `items`."""
        from xrm.data.baskets.counting import SetCounter

        return SetCounter.of(itemsets, len(self.items)).count(Lists(self.starts, self.cells))

    @property
    def sources(self) -> tuple[Source, ...]:
        return self._sources()

    @needs_polars
    def facts(self) -> dict[str, pl.DataFrame]:
        """The tables that `document`'s predicates mean. A basket is known by its number, from 1."""
        numbers = pl.int_range(1, len(self) + 1, eager=True)
        holders = numbers.gather(Lists(self.starts, self.cells).owners)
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
        data: A path, a pattern of paths, a pandas, polars or Arrow frame, an iterable of baskets, or a sparse
            matrix, alone or paired with its columns' names.
        options: The reading options as one object, such as a miner. Keywords override the object.

    Returns:
        The baskets, which `xrm.mine` and `xrm.verify` take as data.

    Raises:
        Ambiguous: The data can be read in several ways. The error's `offers` hold the keywords to add.
        InputError: The data cannot be read, or an option does not apply to the data.

    Example:
        >>> orders = {"order": [1, 1, 2], "item": ["tea", "jam", "tea"]}
        >>> xrm.read_baskets(orders, layout="long", id="order", item="item").lists.to_list()
        [['jam', 'tea'], ['tea']]
    """
    options = basket_options(options, more)
    if isinstance(data, Baskets):
        if not set(options.parameters()) <= set(data.options.parameters()):
            raise InputError("these baskets have been read already, so reading options do not apply")
        return data
    with progress("Reading the data"):
        files = files_of(data)
        baskets, how = read_one(data, options) if files is None else _read_several(files, options)
    return announced(baskets, how)


def announced(baskets: Baskets, how: str) -> Baskets:
    """Tell the user what was read and how, and give the baskets back."""
    lengths = np.diff(baskets.starts)
    empty = f" ({np.count_nonzero(lengths == 0):,} empty)" if not lengths.all() else ""
    log.info("%s%s, %s, %s", counted(len(baskets), "basket"), empty, counted(len(baskets.items), "item"), how)
    point_out_slips(baskets.items, baskets.options, has_pairs=bool((lengths > 1).any()))
    return baskets


def basket_options(options: BasketOptions | None, more: Mapping[str, Any]) -> BasketOptions:
    """Take the fields of `options` that say how baskets are read, and let `more` override them."""
    given = {each.name: getattr(options, each.name) for each in fields(BasketOptions)} if options else {}
    options = BasketOptions.of({**given, **more})
    if options.split == "":
        raise InputError(f"{option('split')} needs the text that separates items")
    return options


def read_one(data: object, options: BasketOptions) -> tuple[Baskets, str]:
    """Read one file or object. Give its baskets, and in words how they were read."""
    open_as = opener(data)
    try:
        return _read(open_as, options)
    except Ambiguous as question:
        raise advised(question, options, open_as, lambda start, offered: _read(start, offered)[0]) from None


def _read(open_as: Opener, given: BasketOptions) -> tuple[Baskets, str]:
    opened = open_as(given)
    options = understand(opened, given)
    refuse_idle(opened.sheet.name, given, idle_options(opened, given, options))
    return baskets_of(opened, options)


def baskets_of(opened: Opened, options: BasketOptions) -> tuple[Baskets, str]:
    """Read the data by options that leave nothing open."""
    cells = LAYOUTS[options.layout](opened.sheet, options)
    items, lengths, codes = numbered(cells, opened.item_names)
    ids = cells.ids
    if options.layout == "long" and ids is not None:
        keys = ids.to_struct() if ids.width > 1 else ids.to_series()
        joined, is_first = grouped(Lists.from_lengths(lengths, codes), keys)
        codes = joined.cells
        lengths = joined.lengths
        ids = ids.filter(is_first)
        if options.skip_empty is None:
            _doubt_totals(opened.sheet, ids.to_series(), lengths == 0)
    is_kept = lengths > 0
    if not is_kept.all() and (options.skip_empty or not cells.blank_rows_count):
        lengths = lengths[is_kept]
        ids = None if ids is None else ids.filter(is_kept)
    return Baskets(items, starts_of(lengths), codes, cells.options, lambda: opened.sources, ids), _how(cells)


def _doubt_totals(sheet: Sheet, ids: pl.Series, is_empty: Mask) -> None:
    """Ask about a row of totals or a footer, which has no item and would count as a basket."""
    if not is_empty.any() or is_empty.all():
        return
    ids = as_text(ids)
    # Each word becomes "a", or "0" if the word has a digit. Among codes, the shape of a footer stands out.
    shapes = ids.str.replace_all(r"[^\s\d]+", "a").str.replace_all(r"\w*\d\w*", "0")
    usual_shapes = shapes.filter(~is_empty).unique()
    stands_out = ~shapes.is_in(usual_shapes.implode()) & usual_shapes.str.contains("0").all()
    suspects = ids.filter((stands_out | ids.str.contains(r"(?i)\b(sub)?total\b")) & pl.Series(is_empty))
    if len(suspects):
        raise sheet.question(
            f"{quoted(suspects[0])} has no item, and may be a row of totals or a footer",
            Offer({"skip_empty": True}, "such rows are no baskets"),
            Offer({"skip_empty": False}, "such rows are empty baskets"),
        )


def _read_several(files: list[str], options: BasketOptions) -> tuple[Baskets, str]:
    options, how = settled(files, options)
    parts, _, sources = zip(*parallel_map(lambda path: read_part(path, options), files), strict=True)
    items = all_items([part.items for part in parts])
    whole = united([part.numbered(items) for part in parts])
    ids = None if whole.ids is None else whole.ids.str.replace_all(ID_JOINER, ", ").to_frame()
    baskets = Baskets(items, whole.starts, whole.cells, options, lambda: sum(sources, ()), ids)
    return baskets, f"{how}, in {counted(len(files), 'file')}"


def settled(files: Sequence[str], options: BasketOptions) -> tuple[BasketOptions, str]:
    """Give the options for all the files, which are those of the first file that has a basket; and that in words."""
    if options.separator is None and len(files) > 1:
        options = replace(options, separator=common_separator(files, options))
    for path in files:
        baskets, how = read_one(path, options)
        if len(baskets):
            break
    fitted_cuts = [text for text in baskets.options.cuts if not text.endswith("=")]
    given_cuts = [text for text in options.cuts if not text.endswith("=")]
    if len(files) > 1 and len(fitted_cuts) > len(given_cuts):
        raise InputError(
            f"{path}: ranges cannot be fitted to one file of several. Give {option('cuts')} for each numeric column; "
            f"{options.bins or DEFAULT_BINS} ranges of this file would have {' '.join(fitted_cuts)}"
        )
    return baskets.options, how


def read_part(path: str, options: BasketOptions) -> tuple[Part, BasketOptions, tuple[Source, ...]]:
    """Read one of several files by the options that were settled for them all."""
    opened = opener(path)(options)
    baskets, _ = baskets_of(opened, understand(opened, options))
    ids = None
    if baskets.options.layout == "long" and baskets.id_columns is not None:
        texts = (pl.lit(as_text(column)) for column in baskets.id_columns)
        ids = baskets.id_columns.select(pl.concat_str(texts, separator=ID_JOINER)).to_series()
    return Part(baskets.starts, baskets.cells, baskets.items, ids), baskets.options, baskets.sources


def _how(cells: Cells) -> str:
    options = cells.options
    notes = [cells.how]
    if options.layout == "baskets" and options.separator == "space":
        notes.append("separated by spaces")
    if options.layout == "baskets" and options.header:
        notes.append("below a header")
    if options.skip_rows:
        notes.append(f"after {counted(options.skip_rows, 'skipped line')}")
    notes += [f"taking {quoted(mark)} as no value" for mark in dict.fromkeys(options.missing)]
    for name in dict.fromkeys(options.ignore):
        notes.append(f"ignoring {name}" if name.startswith("column ") else f"ignoring column {quoted(name)}")
    return ", ".join(notes)
