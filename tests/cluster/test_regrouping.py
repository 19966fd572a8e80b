"""The exchange of rows, with every task run at once in this process."""

import random
from collections import defaultdict

import numpy as np
import polars as pl
import pytest

from xrm.base.lists import Lists
from xrm.cluster import regrouping
from xrm.data.baskets.partitions import Part


class InstantWorkers:
    def __init__(self):
        self.tasks = 0

    def submit(self, work, *arguments):
        self.tasks += 1
        return work(*arguments)


def random_files(files, rows_a_file):
    rng = random.Random(files)
    orders = files * rows_a_file // 3
    return [[(f"order {rng.randrange(orders)}", rng.randrange(20)) for _ in range(rows_a_file)] for _ in range(files)]


def part_of(rows):
    orders, items = zip(*rows, strict=True)
    return Part(np.arange(len(rows) + 1), np.array(items, np.uint32), ids=pl.Series(orders))


@pytest.fixture(autouse=True)
def few_ways(monkeypatch):
    monkeypatch.setattr(regrouping, "_MOST_WAYS", 4)


@pytest.mark.parametrize(("files", "bucket_count"), [(2, 1), (3, 4), (9, 5), (2, 16), (20, 16), (7, 27), (30, 65)])
def test_every_basket_arrives_whole_in_even_buckets(files, bucket_count):
    rows_by_file = random_files(files, rows_a_file=300 * bucket_count // files)
    expected = defaultdict(set)
    for rows in rows_by_file:
        for order, item in rows:
            expected[order].add(item)

    buckets = regrouping.regrouped(InstantWorkers(), list(map(part_of, rows_by_file)), bucket_count)

    found = Lists.concat([Lists(bucket.starts, bucket.cells) for bucket in buckets]).to_column().to_list()
    assert sorted(found) == sorted(map(sorted, expected.values()))
    assert max(map(len, buckets)) < 1.5 * len(expected) / bucket_count


def test_the_tasks_do_not_grow_as_the_square_of_the_data():
    def tasks_for(files):
        workers = InstantWorkers()
        regrouping.regrouped(workers, list(map(part_of, random_files(files, 10))), files)
        return workers.tasks

    assert tasks_for(64) < 8 * tasks_for(16)  # the square would be 16 times as many
