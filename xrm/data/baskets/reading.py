"""The one reader of baskets, behind every miner of itemsets."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, Unpack

import numpy as np
import polars as pl

from xrm.base.front_end import option
from xrm.base.keywords import BasketKeywords
from xrm.base.lists import Lists, Mask
from xrm.base.messages import counted, quoted
from xrm.base.progress import progress
from xrm.base.signatures import takes
from xrm.base.threads import parallel_map
from xrm.data.baskets.advice import Opener, advised
from xrm.data.baskets.baskets import Baskets
from xrm.data.baskets.choosing import ChosenRows, RowTally
from xrm.data.baskets.detecting import understand
from xrm.data.baskets.dividing import divided
from xrm.data.baskets.grouping import grouped
from xrm.data.baskets.groups import Groups
from xrm.data.baskets.hierarchy import Hierarchy, read_hierarchy
from xrm.data.baskets.idle import idle_options
from xrm.data.baskets.layouts import LAYOUTS, Cells
from xrm.data.baskets.numbering import numbered
from xrm.data.baskets.options import BasketOptions
from xrm.data.baskets.partitions import ID_JOINER, Part, all_items, common_separator, concatenated, files_of
from xrm.data.baskets.spelling import point_out_slips, twins
from xrm.data.tables.cells import as_text
from xrm.data.tables.cuts import DEFAULT_BINS
from xrm.data.tables.idle import refuse_idle
from xrm.data.tables.opening import Opened, opener
from xrm.data.tables.sheet import Sheet
from xrm.errors import Ambiguous, InputError, Offer
from xrm.model.declarations import Source

log = logging.getLogger("xrm")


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
    baskets_text = counted(len(baskets), "basket")
    if not lengths.all():
        baskets_text += f" ({np.count_nonzero(lengths == 0):,} empty)"
    if baskets.tally is not None:
        _announce_rows(baskets.tally)
    if baskets.groups is not None:
        baskets_text += f" in {counted(len(baskets.groups), 'group')}"
    items = counted(len(baskets.items), "item")
    if baskets.hierarchy is not None:
        categories = int(baskets.items.is_in(baskets.hierarchy.categories).sum())
        items = f"{counted(len(baskets.items) - categories, 'item')} in {counted(categories, 'category', 'categories')}"
    log.info("%s, %s, %s", baskets_text, items, how)
    doubts = [
        baskets.hierarchy and baskets.hierarchy.doubt(baskets.items),
        baskets.groups and twins(pl.Series(baskets.groups.labels)),
    ]
    for doubt in filter(None, doubts):
        log.warning(doubt)
    point_out_slips(baskets.items, baskets.options, has_pairs=bool((lengths > 1).any()))
    return baskets


def _announce_rows(tally: RowTally) -> None:
    is_unexpected = tally.undecided or not tally.kept
    log.log(logging.WARNING if is_unexpected else logging.INFO, tally.sentence())
    for doubt in tally.doubts:
        log.warning(doubt)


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
    sheet = opened.sheet
    if sheet.width and (options.rows or options.group_by or options.category):
        sheet = ChosenRows(sheet, options)
    cells = LAYOUTS[options.layout](sheet, options)
    baskets = _of_cells(opened, sheet, cells)
    is_empty = np.diff(baskets.starts) == 0
    if options.layout == "long" and baskets.id_columns is not None and options.skip_empty is None:
        _doubt_totals(sheet, baskets.id_columns.to_series(), is_empty)
    if is_empty.any() and (options.skip_empty or not cells.blank_rows_count):
        baskets = _without_empty(baskets, is_empty)
    if options.hierarchy is not None:
        baskets = _with_hierarchy(baskets)
    return baskets, _how(cells)


def _of_cells(opened: Opened, sheet: Sheet, cells: Cells) -> Baskets:
    """Number the items, and unite the rows that share an id."""
    options = cells.options
    ids = cells.ids
    groups = None
    hierarchy = None
    is_long = options.layout == "long"
    if isinstance(sheet, ChosenRows) and is_long and (options.group_by or options.category):
        items, lists, ids, groups, hierarchy = divided(sheet, cells)
    else:
        items, lists = numbered(cells, opened.item_names)
        if is_long and ids is not None:
            lists, is_first = grouped(lists, ids.to_struct() if ids.width > 1 else ids.to_series())
            ids = ids.filter(is_first)
    baskets = Baskets(items, lists.starts, lists.cells, options, lambda: opened.sources, ids, groups, hierarchy)
    if not isinstance(sheet, ChosenRows):
        return baskets
    if not is_long:  # a basket is a row, and keeps the number that the row has in the whole table
        ids = pl.DataFrame({"row": sheet.numbers}) if ids is None else ids
        baskets = replace(baskets, id_columns=ids, groups=sheet.groups)
    if sheet.groups is not None:
        options = replace(options, group_by=tuple(sheet.groups.values.columns))
    return replace(baskets, options=options, tally=sheet.tally)


def _without_empty(baskets: Baskets, is_empty: Mask) -> Baskets:
    ids = None if baskets.id_columns is None else baskets.id_columns.filter(~is_empty)
    groups = None if baskets.groups is None else baskets.groups.of_some(~is_empty)
    return replace(baskets, starts=baskets.starts[np.append(~is_empty, True)], id_columns=ids, groups=groups)


def _with_hierarchy(baskets: Baskets) -> Baskets:
    """Add the categories that the option `hierarchy` gives, and put the hierarchy itself in the place of its path."""
    hierarchy = read_hierarchy(baskets.options, baskets.items)
    items, lists = hierarchy.extended(baskets.items, Lists(baskets.starts, baskets.cells))
    options = replace(baskets.options, hierarchy=hierarchy.text)
    both = Hierarchy.united([hierarchy, baskets.hierarchy])
    return replace(baskets, items=items, starts=lists.starts, cells=lists.cells, options=options, hierarchy=both)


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
            Offer({"skip_empty": True}, "such rows are not baskets"),
            Offer({"skip_empty": False}, "such rows are empty baskets"),
        )


def _read_several(files: list[str], options: BasketOptions) -> tuple[Baskets, str]:
    options, how = settled(files, options)
    each = list(parallel_map(lambda path: _read_as_settled(path, options), files))
    items = all_items([baskets.items for baskets in each])
    whole = concatenated([_as_part(baskets).numbered(items) for baskets in each])
    grouped_files = [baskets.groups for baskets in each if baskets.groups is not None]
    groups = Groups.concat(grouped_files) if grouped_files else None
    lists = Lists(whole.starts, whole.cells)
    ids = None
    if whole.ids is not None:
        keys = whole.ids if groups is None else pl.DataFrame({"id": whole.ids, "group": groups.of_basket}).to_struct()
        lists, is_first = grouped(lists, keys)
        ids = whole.ids.filter(is_first).str.replace_all(ID_JOINER, ", ").to_frame()
        groups = None if groups is None else groups.of_some(is_first)
    sources = sum((baskets.sources for baskets in each), ())
    hierarchy = Hierarchy.united([baskets.hierarchy for baskets in each])
    tallies = [baskets.tally for baskets in each if baskets.tally is not None]
    tally = RowTally.total(tallies) if tallies else None
    baskets = Baskets(items, lists.starts, lists.cells, options, lambda: sources, ids, groups, hierarchy, tally)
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
    baskets = _read_as_settled(path, options)
    return _as_part(baskets), baskets.options, baskets.sources


def _read_as_settled(path: str, options: BasketOptions) -> Baskets:
    opened = opener(path)(options)
    baskets, _ = baskets_of(opened, understand(opened, options))
    sources = baskets.sources
    return replace(baskets, _sources=lambda: sources)  # so that the file's bytes are not kept


def _as_part(baskets: Baskets) -> Part:
    ids = None
    if baskets.options.layout == "long" and baskets.id_columns is not None:
        texts = (pl.lit(as_text(column)) for column in baskets.id_columns)
        ids = baskets.id_columns.select(pl.concat_str(texts, separator=ID_JOINER)).to_series()
    return Part(baskets.starts, baskets.cells, baskets.items, ids)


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
