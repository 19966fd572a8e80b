"""Running the search on every core, and laying its tree out as a table of sets."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self, TypeVar

import numpy as np
import polars as pl
from numpy.typing import DTypeLike

from xrm.compiling import kernel, signed
from xrm.plugin import Lists, parallel_map, progress, thread_count

from ..thresholds import TooMany
from .job import CLOSED, COUNT, DEPTH, FREQUENT, ITEM, MAXIMAL, SIZE, SPARE, Codes, Ints, Job
from .projecting import Database, baskets_of, bit_matrix, count_holders, holders_of, search

TARGETS = {"frequent": FREQUENT, "closed": CLOSED, "maximal": MAXIMAL}
Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Sets:
    """Sets of item numbers, each rising, ordered by length. Those of length k start at row `rows[k]`."""

    rows: Ints
    cells: Codes
    counts: Ints

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def offsets(self) -> Ints:
        """Where the sets of each length start among the cells."""
        return np.concatenate([[0], np.cumsum(np.diff(self.rows) * np.arange(len(self.rows) - 1))])

    def by_length(self) -> Iterator[Codes]:
        """A matrix for each length from 1."""
        for length, (start, end) in list(enumerate(pairwise(self.offsets)))[1:]:
            yield self.cells[start:end].reshape(-1, length)

    def in_order(self) -> "Sets":
        """Within a length by their highest items, as frequent sets are found. Closed ones are met in no set order."""
        orders = [np.lexsort(matrix.T) for matrix in self.by_length()]
        cells = [matrix[order].ravel() for matrix, order in zip(self.by_length(), orders, strict=True)]
        rows = [first + order for first, order in zip(self.rows[1:], orders, strict=False)]
        return Sets(self.rows, np.concatenate(cells), self.counts[np.concatenate(rows)])

    def lists(self, names: pl.Enum | None = None) -> pl.Series:
        def as_lists(matrix: Codes) -> pl.Series:
            cells = pl.Series(matrix.ravel())
            return (cells if names is None else cells.cat.to(names)).reshape(matrix.shape).arr.to_list()

        matrices = [matrix for matrix in self.by_length() if len(matrix)]
        parts = list(parallel_map(as_lists, matrices) if len(self) > 2**18 else map(as_lists, matrices))
        return pl.concat(parts) if parts else pl.Series(dtype=pl.List(names or pl.UInt32))

    @classmethod
    def empty(cls, per_length: Ints, cell: DTypeLike = np.uint32) -> Self:
        cells = np.empty(int(per_length @ np.arange(len(per_length))), cell)
        return cls(np.concatenate([[0], np.cumsum(per_length)]), cells, np.empty(per_length.sum(), np.int64))


def until_stopped(
    work: Callable[[Task, Ints], Result], tasks: Iterable[Task]
) -> closing[Generator[Result, None, None]]:
    """Run kernels on every core. They watch a flag, so an error or Ctrl-C does not wait for them to finish."""
    stop = np.zeros(1, np.int64)
    return closing(parallel_map(lambda task: work(task, stop), tasks, on_exit=lambda: stop.fill(1)))


class RankedItems:
    """Items numbered from the most frequent; equally frequent ones go by name."""

    def __init__(self, counts: Ints) -> None:
        self.order = np.argsort(-counts, kind="stable")
        self.counts = counts[self.order]

    def frequent_items(self, min_count: int) -> int:
        return int(np.count_nonzero(self.counts >= min_count))


class ItemsetSearch(RankedItems):
    def __init__(self, starts: Ints, cells: Codes, items: int) -> None:
        # Kernels are compiled once for writable arrays, and never write to these.
        self._baskets = Lists(np.require(starts, requirements=["C", "W"]), np.require(cells, requirements=["C", "W"]))
        self.size = len(starts) - 1
        super().__init__(count_holders(self._baskets, items))
        self._prepared = -1

    def _prepare(self, items: int) -> None:
        if items > self._prepared:
            renumbered = np.full(len(self.order), -1)
            renumbered[self.order[:items]] = np.arange(items)
            everyone = np.arange(self.size, dtype=np.uint32)
            holders, numbers = holders_of(self._baskets, everyone, renumbered, self.counts[:items]), np.arange(items)
            baskets, bits = baskets_of(holders, self.size), np.empty((0, 0), np.uint64)
            if 8 * len(holders.cells) > items * self.size:
                bits = bit_matrix(baskets, everyone, items, numbers, items)
            self._database, self._prepared = Database(baskets, holders, numbers, bits), items

    def run(self, min_count: int, max_length: int | None, target: str, limit: int, cell: DTypeLike = np.uint32) -> Sets:
        """Raises TooMany as soon as there are more than `limit` sets."""
        items = self.frequent_items(min_count)
        self._prepare(items)
        trees = grow(
            lambda job, first, last: search(job, self._database, first, last, 0),
            Settings(TARGETS[target], items, min_count, max_length or items, limit),
        )
        return laid_out(trees, cell, is_ordered=target == "frequent")


class Settings(NamedTuple):
    target: int
    items: int
    min_count: int
    max_length: int
    limit: int
    columns: int = 3


class Tree(NamedTuple):
    nodes: Codes
    per_length: Ints
    passed_over: int


def grow(search_items: Callable[[Job, int, int], bool], settings: Settings) -> list[Tree]:
    """Run a search kernel on ranges of first items, a tree for each. Raises TooMany past the limit."""
    target, items, min_count, max_length, limit, columns = settings
    most_nodes = limit if target == FREQUENT and columns == 3 else 4 * limit + items  # a set can take several nodes

    def explore(span: tuple[int, int], stop: Ints) -> Tree:
        room = min(2**22, most_nodes)
        while True:
            nodes, state = np.empty((room, columns), np.uint32), np.array([0, 0, limit], np.int64)
            if search_items(
                Job(target, min_count, max_length, stop, nodes, state, np.empty(items + 1, np.int64)), *span
            ):
                nodes = nodes[: state[SIZE]]
                return Tree(
                    nodes.copy() if 64 * len(nodes) < room else nodes, _per_length(nodes, items), limit - state[SPARE]
                )
            if stop[0] or room == most_nodes or state[SPARE] < 0:
                raise TooMany
            room = min(8 * room, most_nodes)

    explore((0, 0), np.zeros(1, np.int64))  # compile here, where Ctrl-C can interrupt it
    # Later items have more below them, so they go first and the cores finish together.
    cuts = np.unique(np.linspace(0, items, 12 * thread_count() + 1).astype(int)).tolist()
    spans, trees, met = list(pairwise(cuts))[::-1], [], 0
    with progress("Searching", len(spans)) as advance, until_stopped(explore, spans) as results:
        for tree in results:
            trees.append(tree)
            if (met := met + tree.per_length.sum() + tree.passed_over) > limit:
                raise TooMany
            advance(1)
    return trees[::-1]


def laid_out(trees: list[Tree], cell: DTypeLike, *, is_ordered: bool) -> Sets:
    per_tree = np.zeros((len(trees), max([2, *(len(tree.per_length) for tree in trees)])), np.int64)
    for number, (_, per_length, _) in enumerate(trees):
        per_tree[number, : len(per_length)] = per_length
    sets = Sets.empty(per_tree.sum(axis=0), cell)
    before, offsets = np.cumsum(per_tree, axis=0) - per_tree, sets.offsets

    def fill(number: int) -> None:
        places = offsets[:-1] + before[number] * np.arange(per_tree.shape[1])
        _write_sets(trees[number].nodes, sets.rows[:-1] + before[number], places, sets.cells, sets.counts, is_ordered)

    numbers = range(len(trees))[::-1]
    list(parallel_map(fill, numbers) if len(sets) > 2**18 else map(fill, numbers))
    return sets


@kernel
def _per_length(tree: Codes, items: int) -> Ints:
    sets, longest = np.zeros(items + 1, np.int64), 0
    for node in range(len(tree)):
        sets[tree[node, DEPTH] + 1] += tree[node, COUNT] > 0
        longest = max(longest, tree[node, DEPTH] + 1)
    return sets[: longest + 1]


@kernel
def _write_sets(tree: Codes, rows: Ints, places: Ints, cells: Codes, counts: Ints, is_ordered: bool) -> None:
    """`rows` and `places` say, for each length, where this tree's next set and its items go."""
    path = np.empty(len(rows), np.uint32)
    for node in range(len(tree)):
        length = signed(tree[node, DEPTH]) + 1
        path[length - 1] = tree[node, ITEM]
        if tree[node, COUNT]:
            start = places[length]
            counts[rows[length]] = tree[node, COUNT]
            rows[length] += 1
            places[length] += length
            for position in range(length):
                cells[np.uint64(start + position)] = path[np.uint64(length - 1 - position)]
            for place in range(start + 1, start if is_ordered else start + length):
                while place > start and cells[place - 1] > cells[place]:
                    cells[place - 1], cells[place] = cells[place], cells[place - 1]
                    place -= 1
