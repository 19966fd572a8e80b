"""Baskets that stay on a cluster's workers. Only item names, candidates and counts travel.

Every piece of data is the result of a task, so the scheduler can make again what a lost worker held.
"""

import logging
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from operator import getitem
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.lists import Lists
from xrm.base.messages import counted
from xrm.base.progress import progress
from xrm.base.threads import blocks
from xrm.cluster.connecting import Spread
from xrm.data.baskets.options import BasketOptions
from xrm.data.baskets.partitions import Ints, Part, all_items, files_of, read_part, settled, united
from xrm.data.baskets.spelling import point_out_slips
from xrm.errors import InputError
from xrm.kinds.itemsets import basket_document
from xrm.model.declarations import Source
from xrm.model.document import Document

Result = TypeVar("Result")
_CELLS_A_BUCKET = 2**22
_BYTES_A_CELL = 400  # some ten times what uniting a bucket takes
_SETS_A_TASK = 2**19
_PAIRS_A_TASK = 2**22


@dataclass(frozen=True, eq=False, repr=False)
class SpreadBaskets:
    """Like `Baskets`, but they can only be counted."""

    items: pl.Series
    size: int
    item_counts: Ints
    options: BasketOptions
    sources: tuple[Source, ...]
    _client: Any
    _parts: list[Any]

    def __len__(self) -> int:
        return self.size

    def document(self, items: pl.Series, **contents: Any) -> Document:
        return basket_document(items, self.size, self.sources, self.options.parameters(), **contents)

    def _summed(self, count: Callable[..., Ints], shared: object, *more: object) -> Ints:
        once = self._client.submit(getitem, [shared], 0, pure=False)
        tasks = [self._client.submit(_counted, count, part, once, *more, pure=False) for part in self._parts]
        return sum(_results(self._client, tasks, "Counting"))  # type: ignore[return-value]

    def count(self, itemsets: pl.Series) -> Ints:
        """How many baskets hold each itemset, given as a list of positions in `items`."""
        from xrm.data.baskets.counting import counter_of

        counters = (counter_of(itemsets[rows], len(self.items)) for rows in blocks(len(itemsets), _SETS_A_TASK))
        return np.concatenate([self._summed(_count_sets, counter) for counter in counters])

    def count_pairs(self, items: NDArray[np.integer]) -> Iterator[tuple[int, Ints]]:
        """Blocks of rows, each with its first: at [a, b], for b < a, the baskets with `items[a]` and `items[b]`."""
        from xrm.data.baskets.counting import count_pairs

        numbers = np.full(len(self.items), -1)
        numbers[items] = np.arange(len(items))
        for rows in blocks(len(items), max(_PAIRS_A_TASK // max(len(items), 1), 1)):
            yield rows.start, self._summed(count_pairs, numbers, rows.start, rows.stop)


def _counted(count: Callable[..., Ints], part: Part, *arguments: object) -> Ints:
    return count(part.starts, part.cells, *arguments)


def _count_sets(starts: Ints, cells: NDArray[np.uint32], counter: Callable[[Ints, NDArray[np.uint32]], Ints]) -> Ints:
    return counter(starts, cells)


def _results(client: Any, tasks: list[Any], label: str) -> Iterator[Any]:
    """In any order, each let go as it comes."""
    from distributed import as_completed

    with progress(label, len(tasks)) as advance:
        finished = as_completed(tasks, loop=client.loop)
        tasks.clear()
        for task in finished:
            yield task.result()
            advance(1)


def _listed(pattern: str) -> list[str]:
    return files_of(pattern) or [pattern]


def _summary(
    number: int, read: tuple[Part, BasketOptions, tuple[Source, ...]]
) -> tuple[int, pl.Series | None, int, tuple[Source, ...]]:
    return number, read[0].items, len(read[0].cells), read[2]


def _whole(read: tuple[Part, Any, Any], items: pl.Series) -> Part:
    return _united(read[0].numbered(items))


def _scattered(read: tuple[Part, Any, Any], items: pl.Series, buckets: int) -> list[Part]:
    part = read[0].numbered(items)
    return replace(part, ids=pl.Series(dtype=pl.String) if part.ids is None else part.ids).scattered(buckets)


def _united(*parts: Part) -> Part:
    """With each item once in a basket."""
    whole = united(parts)
    return Part(*Lists(whole.starts, whole.cells).as_sets())


def _totals(part: Part, items: int) -> Ints:
    """Each item's count, and then the baskets'."""
    return np.append(np.bincount(part.cells, minlength=items), len(part))


def _buckets(client: Any, cells: int) -> int:
    """Enough to keep every thread busy, and for each to be small beside a thread's memory."""
    workers = client.scheduler_info(n_workers=-1)["workers"].values()
    room = [each["memory_limit"] // each["nthreads"] // _BYTES_A_CELL for each in workers if each["memory_limit"]]
    return min(max(sum(each["nthreads"] for each in workers), cells // min([_CELLS_A_BUCKET, *room]) + 1), 2**16)


def read_spread(data: Spread, reading: Callable[[str], BasketOptions]) -> SpreadBaskets:
    """`reading` runs on a worker, and gives the options for the first file."""
    client = data.client
    if not isinstance(data.files, str | os.PathLike) or data.files == "-":
        raise InputError("a cluster reads files: give a path, or a pattern such as 'parts/*.parquet'")

    def submit(work: Callable[..., object], *arguments: object) -> Any:
        return client.submit(work, *arguments, pure=False)

    files = submit(_listed, os.fspath(Path(data.files).absolute())).result()
    options, how = submit(settled, files, submit(reading, files[0])).result()
    reads = [submit(read_part, path, options) for path in files]
    _, names, cells, sources = zip(
        *sorted(
            _results(client, [submit(_summary, *each) for each in enumerate(reads)], "Reading the data"),
            key=lambda each: each[0],
        ),
        strict=True,
    )
    items = all_items(names)
    shared = submit(getitem, [items], 0)
    if options.layout == "long" and len(files) > 1:
        buckets = _buckets(client, sum(cells))
        scattered = [submit(_scattered, read, shared, buckets) for read in reads]
        pieces = [[submit(getitem, each, bucket) for bucket in range(buckets)] for each in scattered]
        parts = [submit(_united, *own) for own in zip(*pieces, strict=True)]
        del scattered, pieces
    else:
        parts = [submit(_whole, read, shared) for read in reads]
    del reads  # the workers may now drop all but the parts
    totals: Any = sum(_results(client, [submit(_totals, part, len(items)) for part in parts], "Gathering the baskets"))
    logging.getLogger("xrm").info(
        f"{counted(totals[-1], 'basket')}, {counted(len(items), 'item')}, {how}, in {counted(len(files), 'file')}"
    )
    point_out_slips(items, options)
    return SpreadBaskets(items, int(totals[-1]), totals[:-1], options, sum(sources, ()), client, parts)
