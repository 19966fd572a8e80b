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

from xrm.base.lists import Codes, Ints, Lists, rows_by_group
from xrm.data.baskets.grouping import grouped
from xrm.data.baskets.options import BasketOptions
from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.opening import open_data
from xrm.errors import InputError

ID_JOINER = "\0"
"""Stands between the cells of an id that has several columns. No text file holds this character."""
_FILES_FOR_SEPARATOR = 50  # if so many files show no separator, the rest are unlikely to


def files_of(data: object) -> list[str] | None:
    """List the files that a pattern such as parts/*.parquet matches, in order; or give None if `data` is no pattern."""
    if not isinstance(data, str | os.PathLike):
        return None
    pattern = os.fspath(data)
    if not glob.has_magic(pattern) or os.path.lexists(pattern):
        return None
    matches = glob.glob(pattern, recursive=True)  # noqa: PTH207
    files = sorted(path for path in matches if Path(path).is_file())
    if not files:
        raise InputError(f"no file matches {pattern}")
    return files


@dataclass(frozen=True)
class Part:
    """Some of the baskets. `starts` and `cells` are as in `Lists`."""

    starts: Ints
    cells: Codes
    items: pl.Series | None = None
    """The items that the cells stand for; or None once all parts share one numbering."""
    ids: pl.Series | None = None
    """The baskets' ids, if a basket may have more rows in another part."""

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __sizeof__(self) -> int:
        """Give the part's bytes, by which a worker decides what to move to disk."""
        columns = (each.estimated_size() for each in (self.items, self.ids) if each is not None)
        return sys.getsizeof(0) + self.starts.nbytes + self.cells.nbytes + int(sum(columns))

    def numbered(self, items: pl.Series) -> "Part":
        """Renumber the cells by `items`, the sorted items of all the parts."""
        assert self.items is not None
        shared_numbers = items.search_sorted(self.items).to_numpy()
        return replace(self, cells=shared_numbers[self.cells], items=None)

    def scattered(self, buckets: int, seed: int) -> list["Part"]:
        """Deal the baskets out to buckets. Equal ids go to the same bucket, from whichever part."""
        assert self.ids is not None
        bucket_of_row = (self.ids.hash(seed) % buckets).to_numpy().astype(np.uint16)  # numpy sorts 16 bits by radix
        baskets = Lists(self.starts, self.cells)
        parts = []
        for rows in rows_by_group(bucket_of_row, buckets):
            own = baskets.gather(rows)
            parts.append(Part(own.starts, own.cells, ids=self.ids.gather(rows)))
        return parts


def concatenated(parts: Sequence[Part]) -> Part:
    """Put numbered parts one after another."""
    baskets = Lists.concat([Lists(part.starts, part.cells) for part in parts])
    id_parts = [part.ids for part in parts if part.ids is not None]
    return Part(baskets.starts, baskets.cells, ids=pl.concat(id_parts) if id_parts else None)


def united(parts: Sequence[Part]) -> Part:
    """Join numbered parts into one, in which each id has one basket."""
    whole = concatenated(parts)
    if whole.ids is None:
        return whole
    baskets, is_first = grouped(Lists(whole.starts, whole.cells), whole.ids)
    return Part(baskets.starts, baskets.cells, ids=whole.ids.filter(is_first))


def all_items(names: Sequence[pl.Series]) -> pl.Series:
    """Give the distinct items of all the parts, sorted."""
    return pl.concat(names).unique().sort().alias("item")


def common_separator(files: Sequence[str], options: BasketOptions) -> str | None:
    """Find the files' separator. A file of one-item baskets shows none, and would be taken as separated by spaces."""
    votes = Counter[str]()
    for path in files[:_FILES_FOR_SEPARATOR]:
        opened = open_data(path, options)
        if opened.kind != "text":
            return None
        sheet = opened.sheet
        if not isinstance(sheet, DelimitedSheet):
            return None
        votes[sheet.separator] += sum(len(row) > 1 for row in sheet.sample)
        if sheet.separator != " " and votes[sheet.separator] >= votes[" "]:
            return sheet.separator
    return None
