"""Baskets in many files. Each file is read alone, and a basket whose rows lie in several is put together by its id."""

import glob
import os
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.lists import Lists
from xrm.data.baskets.grouping import grouped
from xrm.data.baskets.options import BasketOptions
from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.opening import open_data
from xrm.errors import InputError

Ints = NDArray[np.int64]
ID_JOINER = "\0"
"""Stands between the cells of an id that has several columns. No text file holds this character."""
_FILES_FOR_SEPARATOR = 50


def files_of(data: object) -> list[str] | None:
    """The files that a pattern such as parts/*.parquet matches, in order; None if `data` is no pattern."""
    if (
        not isinstance(data, str | os.PathLike)
        or not glob.has_magic(pattern := os.fspath(data))
        or os.path.lexists(pattern)
    ):
        return None
    if not (files := sorted(path for path in glob.glob(pattern, recursive=True) if Path(path).is_file())):  # noqa: PTH207
        raise InputError(f"no file matches {pattern}")
    return files


@dataclass(frozen=True)
class Part:
    """Basket b holds `cells[starts[b] : starts[b + 1]]`, which count in `items` unless that is None."""

    starts: Ints
    cells: NDArray[np.uint32]
    items: pl.Series | None = None
    ids: pl.Series | None = None
    """Where a basket may have more rows in another part."""

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __sizeof__(self) -> int:
        """A worker moves parts to disk by this."""
        columns = (each.estimated_size() for each in (self.items, self.ids) if each is not None)
        return sys.getsizeof(0) + self.starts.nbytes + self.cells.nbytes + int(sum(columns))

    def numbered(self, items: pl.Series) -> "Part":
        """With cells that count in the sorted items of all the parts."""
        assert self.items is not None
        return replace(self, cells=items.search_sorted(self.items).to_numpy()[self.cells], items=None)

    def scattered(self, buckets: int) -> list["Part"]:
        """Equal ids go to the same bucket, from whichever part."""
        assert self.ids is not None
        bucket, lengths = (self.ids.hash(0) % buckets).to_numpy().astype(np.uint16), np.diff(self.starts)
        order, edges = np.argsort(bucket, kind="stable"), np.cumsum(np.bincount(bucket, minlength=buckets))[:-1]
        cells = np.split(
            self.cells[np.argsort(np.repeat(bucket, lengths), kind="stable")],
            np.append(0, np.cumsum(lengths[order]))[edges],
        )
        return [
            Part(np.append(0, np.cumsum(lengths[rows])), own.copy(), ids=self.ids.gather(rows))
            for rows, own in zip(np.split(order, edges), cells, strict=True)
        ]


def united(parts: Sequence[Part]) -> Part:
    """Numbered parts as one."""
    baskets = Lists.concat([Lists(part.starts, part.cells) for part in parts])
    id_parts = [part.ids for part in parts if part.ids is not None]
    if not id_parts:
        return Part(baskets.starts, baskets.cells)
    ids = pl.concat(id_parts)
    baskets, is_first = grouped(baskets, ids)
    return Part(baskets.starts, baskets.cells, ids=ids.filter(is_first))


def all_items(names: Sequence[pl.Series]) -> pl.Series:
    return pl.concat(names).unique().sort().alias("item")


def common_separator(files: Sequence[str], options: BasketOptions) -> str | None:
    """Find the files' separator. A file of one-item baskets shows none, and would be taken as separated by spaces."""
    votes = Counter[str]()
    for path in files[:_FILES_FOR_SEPARATOR]:
        opened = open_data(path, options)
        if opened.kind != "text" or not isinstance(sheet := opened.sheet, DelimitedSheet):
            return None
        votes[sheet.separator] += sum(len(row) > 1 for row in sheet.sample)
        if sheet.separator != " " and votes[sheet.separator] >= votes[" "]:
            return sheet.separator
    return None
