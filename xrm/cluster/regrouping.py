"""Bringing together the rows of each basket, which may lie in several files. A basket's id chooses its bucket.

To send a piece of every file straight to every bucket, the tasks would grow as the square of the data. So many buckets
are reached in rounds, and each round deals the rows out only a few ways.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from operator import getitem
from typing import Any

import polars as pl

from xrm.base.lists import Lists
from xrm.base.threads import blocks
from xrm.cluster.tasks import Task, Workers
from xrm.data.baskets.partitions import Part, concatenated, united

_CELLS_A_BUCKET = 2**22  # A bucket's cells then take 16 MB.
_BYTES_A_CELL = 400  # Some ten times what uniting a bucket takes.
_MOST_WAYS = 32  # With more ways, handling the small pieces costs more than another round.


def buckets_needed(client: Any, cell_count: int) -> int:
    """Choose enough buckets to keep every thread busy, and for each bucket to be small beside a thread's memory."""
    thread_count = 0
    cells_a_bucket = _CELLS_A_BUCKET
    for worker in client.scheduler_info(n_workers=-1)["workers"].values():
        thread_count += worker["nthreads"]
        if worker["memory_limit"]:
            bytes_a_thread = worker["memory_limit"] // worker["nthreads"]
            cells_a_bucket = min(cells_a_bucket, bytes_a_thread // _BYTES_A_CELL)
    enough_for_memory = cell_count // cells_a_bucket + 1
    return max(thread_count, enough_for_memory)


def regrouped(workers: Workers, parts: Iterable[Task], bucket_count: int) -> list[Task]:
    """Turn numbered parts into at least this many buckets, each with whole baskets."""
    rounds = max(math.ceil(math.log(bucket_count, _MOST_WAYS)), 1)
    ways = math.ceil(bucket_count ** (1 / rounds))
    buckets_a_way = math.ceil(bucket_count / ways)

    # Tasks run about in the order in which they are given. So each part is taken apart while that part is in memory;
    # way by way, a worker would fetch every part back from its disk once for each way.
    pieces_by_part = []
    for part in parts:
        # Each round has fewer buckets, and so its own seed. With the last round's seed, all ids would go one way.
        dealt = workers.submit(_dealt, part, ways, bucket_count)
        pieces_by_part.append([workers.submit(getitem, dealt, way) for way in range(ways)])
    pieces_by_way = zip(*pieces_by_part, strict=True)
    if buckets_a_way == 1:
        return [workers.submit(whole_baskets, *pieces) for pieces in pieces_by_way]

    # The pieces are bundled to about a bucket's size, or the next round would cut them ever smaller.
    pieces_a_bundle = math.ceil(len(pieces_by_part) / buckets_a_way)
    buckets = []
    for pieces in pieces_by_way:
        bundles = [workers.submit(_bundled, *pieces[some]) for some in blocks(len(pieces), pieces_a_bundle)]
        buckets += regrouped(workers, bundles, buckets_a_way)
    return buckets


# The functions below run on the workers.


def whole_baskets(*parts: Part) -> Part:
    """Make one part of several, with each item once in a basket."""
    whole = united(parts)
    sets = Lists(whole.starts, whole.cells).as_sets()
    return Part(sets.starts, sets.cells)


def _dealt(part: Part, ways: int, seed: int) -> list[Part]:
    if part.ids is None:  # The file is empty.
        part = replace(part, ids=pl.Series(dtype=pl.String))
    return part.scattered(ways, seed)


def _bundled(*pieces: Part) -> Part:
    return concatenated(pieces)
