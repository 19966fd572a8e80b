"""Baskets that stay on a cluster's workers. Only item names, candidates and counts travel.

Every piece of data is the result of a task, so the scheduler can make again what a lost worker held.
"""

import logging
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.forks import needs_polars
from xrm.base.front_end import option
from xrm.base.lists import Ints, Lists
from xrm.base.messages import counted
from xrm.base.threads import blocks
from xrm.cluster.connecting import Spread
from xrm.cluster.regrouping import buckets_needed, regrouped, whole_baskets
from xrm.cluster.tasks import Task, Workers
from xrm.data.baskets.baskets import Baskets
from xrm.data.baskets.options import BasketOptions
from xrm.data.baskets.partitions import Part, all_items, files_of
from xrm.data.baskets.reading import basket_options, read_baskets, read_part, settled
from xrm.data.baskets.spelling import point_out_slips
from xrm.errors import InputError
from xrm.kinds.itemsets import basket_document
from xrm.model.declarations import Source
from xrm.model.document import Document

log = logging.getLogger("xrm")

_SETS_A_TASK = 2**19  # The candidates travel with a task, and their counts take 4 MB on the way back.
_PAIRS_A_TASK = 2**22  # The counts of these pairs take 32 MB on the way back.

_ReadFile: TypeAlias = tuple[Part, BasketOptions, tuple[Source, ...]]
"""What `read_part` gives for one file."""


@dataclass(frozen=True, eq=False, repr=False)
class SpreadBaskets:
    """Baskets on a cluster's workers. Unlike `Baskets`, these baskets can only be counted."""

    items: pl.Series
    """The items' names, sorted."""
    size: int
    item_counts: Ints
    """For each item, the number of baskets that hold the item."""
    options: BasketOptions
    sources: tuple[Source, ...]
    _workers: Workers
    _parts: list[Task]

    def __len__(self) -> int:
        return self.size

    def document(self, items: pl.Series, **contents: Any) -> Document:
        """Make a document about these baskets whose atom i is item(t, items[i]). `contents` gives its other fields."""
        return basket_document(items, self.size, self.sources, self.options.parameters(), **contents)

    def count(self, itemsets: pl.Series) -> Ints:
        """Count the baskets that hold each itemset, which is given as a list of positions in `items`."""
        from xrm.data.baskets.counting import SetCounter

        counts = []
        for rows in blocks(len(itemsets), _SETS_A_TASK):
            counter = SetCounter.of(itemsets[rows], len(self.items))
            counts.append(self._sum_over_parts(_count_sets, counter.count))
        return np.concatenate(counts)

    def count_pairs(self, items: NDArray[np.integer]) -> Iterator[tuple[int, Ints]]:
        """Count the baskets that hold each pair of these items, a block of the matrix's rows at a time.

        Each block comes with the number of its first row. For b < a, cell [a, b] is about `items[a]` and `items[b]`.
        """
        from xrm.data.baskets.counting import count_pairs

        positions = np.full(len(self.items), -1)  # -1 marks an item that is not counted.
        positions[items] = np.arange(len(items))
        row_length = max(len(items), 1)
        rows_a_task = max(_PAIRS_A_TASK // row_length, 1)
        for rows in blocks(len(items), rows_a_task):
            yield rows.start, self._sum_over_parts(count_pairs, positions, rows.start, rows.stop)

    def _sum_over_parts(self, count: Callable[..., Ints], large_argument: object, *arguments: object) -> Ints:
        """Add up `count(baskets, large_argument, *arguments)` of every part."""
        shared = self._workers.share(large_argument)
        tasks = [self._workers.submit(_count_in_part, count, part, shared, *arguments) for part in self._parts]
        return _sum_of(self._workers.results(tasks, "Counting"))


@needs_polars
def open_baskets(data: object, options: BasketOptions) -> Baskets | SpreadBaskets:
    """Read baskets as `read_baskets` does. Under a scheduler, the baskets stay on its workers."""
    if not isinstance(data, Spread):
        return read_baskets(data, options)
    reading = basket_options(options, {})
    for name in ("group_by", "hierarchy", "category"):
        if getattr(reading, name):
            raise InputError(f"{option(name)} works on one machine only, and not under a scheduler")
    return read_spread(data, lambda _: reading)


def read_spread(data: Spread, reading: Callable[[str], BasketOptions]) -> SpreadBaskets:
    """Have the workers read the files. `reading` runs on a worker, and gives the options for the first file."""
    if not isinstance(data.files, str | os.PathLike) or data.files == "-":
        raise InputError("a cluster reads files: give a path, or a pattern such as 'parts/*.parquet'")
    workers = Workers(data.client)

    # The first file settles how all the files are read.
    pattern = os.fspath(Path(data.files).absolute())
    files = workers.submit(_list_files, pattern).result()
    given_options = workers.submit(reading, files[0])
    options, how = workers.submit(settled, files, given_options).result()

    # Each file is read alone, and the names of its items come back to be numbered together.
    read_files = [workers.submit(read_part, path, options) for path in files]
    summaries = _summaries_of(workers, read_files)
    items = all_items([summary.items for summary in summaries])
    shared_items = workers.share(items)

    # A generator puts the tasks of one file next to each other, so that the file comes back from disk only once.
    numbered = (workers.submit(_numbered, read_file, shared_items) for read_file in read_files)
    if options.layout == "long" and len(files) > 1:
        cell_count = sum(summary.cell_count for summary in summaries)
        parts = regrouped(workers, numbered, buckets_needed(data.client, cell_count))
    else:
        parts = [workers.submit(whole_baskets, part) for part in numbered]
    del read_files, numbered  # The workers may now drop everything but the parts.

    tasks = [workers.submit(_totals, part, len(items)) for part in parts]
    totals = _sum_of(workers.results(tasks, "Gathering the baskets"))
    item_counts = totals[:-1]
    size = int(totals[-1])

    log.info(f"{counted(size, 'basket')}, {counted(len(items), 'item')}, {how}, in {counted(len(files), 'file')}")
    point_out_slips(items, options)
    sources = tuple(source for summary in summaries for source in summary.sources)
    return SpreadBaskets(items, size, item_counts, options, sources, workers, parts)


class _FileSummary(NamedTuple):
    """The little that the client needs to know of a file."""

    number: int
    items: pl.Series
    cell_count: int
    sources: tuple[Source, ...]


def _summaries_of(workers: Workers, read_files: list[Task]) -> list[_FileSummary]:
    tasks = [workers.submit(_summarise, number, read_file) for number, read_file in enumerate(read_files)]
    return sorted(workers.results(tasks, "Reading the data"), key=lambda summary: summary.number)


def _sum_of(arrays: Iterator[Ints]) -> Ints:
    return sum(arrays, start=next(arrays))


# The functions below run on the workers.


def _list_files(pattern: str) -> list[str]:
    return files_of(pattern) or [pattern]


def _summarise(number: int, read_file: _ReadFile) -> _FileSummary:
    part, _, sources = read_file
    assert part.items is not None
    return _FileSummary(number, part.items, len(part.cells), sources)


def _numbered(read_file: _ReadFile, items: pl.Series) -> Part:
    part, _, _ = read_file
    return part.numbered(items)


def _totals(part: Part, item_count: int) -> Ints:
    """Give each item's count, and last the number of baskets."""
    return np.append(np.bincount(part.cells, minlength=item_count), len(part))


def _count_in_part(count: Callable[..., Ints], part: Part, *arguments: object) -> Ints:
    return count(Lists(part.starts, part.cells), *arguments)


def _count_sets(baskets: Lists, count: Callable[[Lists], Ints]) -> Ints:
    return count(baskets)
