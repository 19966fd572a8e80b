"""Baskets that stay on a cluster's workers. Only item names, candidates and counts travel.

Every piece of data is the result of a task, so the scheduler can make again what a lost worker held.
"""

import logging
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from operator import getitem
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
from xrm.cluster.tasks import Task, Workers
from xrm.data.baskets.baskets import Baskets
from xrm.data.baskets.options import BasketOptions
from xrm.data.baskets.partitions import Part, all_items, files_of, united
from xrm.data.baskets.reading import basket_options, read_baskets, read_part, settled
from xrm.data.baskets.spelling import point_out_slips
from xrm.errors import InputError
from xrm.kinds.itemsets import basket_document
from xrm.model.declarations import Source
from xrm.model.document import Document

log = logging.getLogger("xrm")

_CELLS_A_BUCKET = 2**22  # A bucket's cells then take 16 MB.
_BYTES_A_CELL = 400  # Some ten times what uniting a bucket takes.
_MOST_BUCKETS = 2**16  # A part numbers its buckets in 16 bits.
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

    if options.layout == "long" and len(files) > 1:
        bucket_count = _bucket_count(data.client, sum(summary.cell_count for summary in summaries))
        parts = _regroup_by_id(workers, read_files, shared_items, bucket_count)
    else:
        parts = [workers.submit(_whole_file, read_file, shared_items) for read_file in read_files]
    del read_files  # The workers may now drop everything but the parts.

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


def _regroup_by_id(workers: Workers, read_files: list[Task], items: Task, bucket_count: int) -> list[Task]:
    """Bring together the rows of each basket, which may lie in several files. A basket's id chooses its bucket."""
    split_files = [workers.submit(_split_by_id, read_file, items, bucket_count) for read_file in read_files]
    parts = []
    for bucket in range(bucket_count):
        pieces = [workers.submit(getitem, split_file, bucket) for split_file in split_files]
        parts.append(workers.submit(_unite, *pieces))
    return parts


def _bucket_count(client: Any, cell_count: int) -> int:
    """Choose enough buckets to keep every thread busy, and for each bucket to be small beside a thread's memory."""
    thread_count = 0
    cells_a_bucket = _CELLS_A_BUCKET
    for worker in client.scheduler_info(n_workers=-1)["workers"].values():
        thread_count += worker["nthreads"]
        if worker["memory_limit"]:
            bytes_a_thread = worker["memory_limit"] // worker["nthreads"]
            cells_a_bucket = min(cells_a_bucket, bytes_a_thread // _BYTES_A_CELL)
    enough_for_memory = cell_count // cells_a_bucket + 1
    return min(max(thread_count, enough_for_memory), _MOST_BUCKETS)


def _sum_of(arrays: Iterator[Ints]) -> Ints:
    return sum(arrays, start=next(arrays))


# The functions below run on the workers.


def _list_files(pattern: str) -> list[str]:
    return files_of(pattern) or [pattern]


def _summarise(number: int, read_file: _ReadFile) -> _FileSummary:
    part, _, sources = read_file
    assert part.items is not None
    return _FileSummary(number, part.items, len(part.cells), sources)


def _whole_file(read_file: _ReadFile, items: pl.Series) -> Part:
    part, _, _ = read_file
    return _unite(part.numbered(items))


def _split_by_id(read_file: _ReadFile, items: pl.Series, bucket_count: int) -> list[Part]:
    part, _, _ = read_file
    if part.ids is None:  # The file is empty.
        part = replace(part, ids=pl.Series(dtype=pl.String))
    return part.numbered(items).scattered(bucket_count)


def _unite(*parts: Part) -> Part:
    """Make one part of several, with each item once in a basket."""
    whole = united(parts)
    sets = Lists(whole.starts, whole.cells).as_sets()
    return Part(sets.starts, sets.cells)


def _totals(part: Part, item_count: int) -> Ints:
    """Give each item's count, and last the number of baskets."""
    return np.append(np.bincount(part.cells, minlength=item_count), len(part))


def _count_in_part(count: Callable[..., Ints], part: Part, *arguments: object) -> Ints:
    return count(Lists(part.starts, part.cells), *arguments)


def _count_sets(baskets: Lists, count: Callable[[Lists], Ints]) -> Ints:
    return count(baskets)
