"""The questions that are put to baskets, whether the baskets are on this machine or on a cluster.

Items are numbered from the rarest up, and every set is sorted.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np

from xrm.base.lists import Codes, Ints, Lists, Mask, Rows
from xrm.base.threads import blocks, parallel_map
from xrm.cluster.baskets import SpreadBaskets
from xrm.data.baskets.counting import SetCounter
from xrm.evaluation.completeness import projections
from xrm.evaluation.completeness.projections import WORD_BITS, Index, scratch_for, transposed
from xrm.evaluation.completeness.tables import Counted, lists_of, united, with_items

# Costs are in operations on one word. They are rough, and only choose between ways to the same answer.
_COST_OF_A_CELL = 4  # finding an item's row, and setting a bit there
_COST_OF_SORTING_A_SET = 1000

_SETS_A_TASK = 2**15
_ITEMS_A_TASK = 256
_EXTENSIONS_A_ROUND = 2**21  # a round trip to the cluster is worth this many candidates


class Pairs(NamedTuple):
    """Frequent pairs, in no order. The first item of a pair is the lower."""

    matrix: Codes
    counts: Ints


class Extensions(NamedTuple):
    """For each set, the further item that keeps the most baskets, and their number; or the number 0."""

    items: Ints
    counts: Ints


class Counter(ABC):
    """Baskets that can be counted."""

    size: int
    item_counts: Ints

    @abstractmethod
    def count(self, sets: Lists) -> Ints:
        """Count the baskets that hold each set. No set is empty."""

    @abstractmethod
    def holding(self, items: Sequence[int]) -> "Counter":
        """Give the baskets that hold all these items."""

    @abstractmethod
    def blind_to(self, is_hidden: Mask) -> "Counter":
        """Give the same baskets, in which `best_extensions` does not see some of the items."""

    @abstractmethod
    def tallies_pairs(self, items: Rows) -> bool:
        """Tell whether `frequent_pairs` is a better way than counting a list of all pairs of these items."""

    @abstractmethod
    def frequent_pairs(self, items: Rows, least: int, room: int) -> Iterator[Pairs]:
        """Give the frequent pairs of these items. A batch may be cut short only after more than `room` pairs."""

    @abstractmethod
    def _extend(self, sets: Lists, floors: Ints) -> Extensions:
        """Answer `best_extensions` for sets that are not empty, and that reach their floors."""

    def best_extensions(self, counted: Counted, floors: Ints) -> Extensions:
        """Find for each set the best further item, if that item keeps as many baskets as the floor, and at least 1."""
        floors = np.maximum(floors, 1)
        best = Extensions(np.zeros(len(floors), np.int64), np.zeros(len(floors), np.int64))
        is_empty = counted.sets.lengths == 0
        rows = np.flatnonzero(~is_empty & (counted.counts >= floors))
        if len(rows):
            best.items[rows], best.counts[rows] = self._extend(counted.sets.gather(rows), floors[rows])
        if len(self.item_counts):
            rows = np.flatnonzero(is_empty & (self.item_counts.max() >= floors))
            best.items[rows] = self.item_counts.argmax()
            best.counts[rows] = self.item_counts.max()
        return best


class LocalCounter(Counter):
    """Baskets on this machine."""

    def __init__(self, holders: Lists, size: int) -> None:
        """`holders` has for each item the baskets that hold the item, as `transposed` gives them."""
        self.size = size
        self.item_counts = holders.lengths
        self.index = Index(transposed(holders, size), holders.for_kernel())
        lengths = self.index.baskets.lengths.astype(np.float64)
        # Long baskets are in more projections, so the mean is weighted by length.
        mean_length = (lengths**2).sum() / max(lengths.sum(), 1)
        self._cost_of_projecting = self.item_counts * mean_length * _COST_OF_A_CELL

    @classmethod
    def ranked(cls, baskets: Lists, items: int) -> tuple["LocalCounter", Rows]:
        """Give the baskets with their items numbered from the rarest up, and the former number of each item."""
        holders = transposed(baskets, items)
        order = np.argsort(holders.lengths, kind="stable")
        return cls(holders.gather(order), baskets.height), order

    def holding(self, items: Sequence[int]) -> "LocalCounter":
        holders = self.index.holders.gather(np.array(items))
        rows = np.flatnonzero(np.bincount(holders.cells, minlength=self.size) == len(items))
        return LocalCounter(transposed(self.index.baskets.gather(rows), len(self.item_counts)), len(rows))

    def blind_to(self, is_hidden: Mask) -> "LocalCounter":
        holders = self.index.holders
        return LocalCounter(holders.keeping_cells(~is_hidden[holders.owners]), self.size)

    def count(self, sets: Lists) -> Ints:
        firsts = _first_items(sets)
        projecting = self._cost_of_projecting[np.unique(firsts)].sum()
        in_projections = projecting + (sets.lengths * self.item_counts[firsts]).sum() / WORD_BITS
        if in_projections > self._cost_in_all_baskets(sets.height):
            return SetCounter.of(sets.to_column(), len(self.item_counts)).count(self.index.baskets)

        def count_some(rows: Rows) -> Ints:
            return projections.count_sets(self.index, sets.gather(rows), scratch_for(self.index))

        counts = np.empty(sets.height, np.int64)
        tasks = _tasks_by_first_item(sets)
        for rows, some_counts in zip(tasks, parallel_map(count_some, tasks), strict=True):
            counts[rows] = some_counts
        return counts

    def _cost_in_all_baskets(self, sets: int) -> float:
        """Estimate the cost of counting without projections, which is the better way in dense data."""
        filling = len(self.index.baskets.cells) * _COST_OF_A_CELL
        return filling + sets * (self.size / WORD_BITS + _COST_OF_SORTING_A_SET)

    def tallies_pairs(self, items: Rows) -> bool:
        pairs = len(items) * (len(items) - 1) // 2
        return bool(self._cost_of_projecting[items].sum() < self._cost_in_all_baskets(pairs))

    def frequent_pairs(self, items: Rows, least: int, room: int) -> Iterator[Pairs]:
        def tally(some: slice) -> Pairs:
            found = projections.frequent_pairs(self.index, items[some], least, room, scratch_for(self.index))
            triples = found.reshape(-1, 3)
            return Pairs(triples[:, :2].astype(np.uint32), triples[:, 2])

        return parallel_map(tally, blocks(len(items), _ITEMS_A_TASK))

    def _extend(self, sets: Lists, floors: Ints) -> Extensions:
        def extend_some(rows: Rows) -> Extensions:
            found = Extensions(np.zeros(len(rows), np.int64), np.zeros(len(rows), np.int64))
            projections.extend_sets(self.index, sets.gather(rows), floors[rows], *found, scratch_for(self.index))
            return found

        best = Extensions(np.empty(sets.height, np.int64), np.empty(sets.height, np.int64))
        tasks = _tasks_by_first_item(sets)
        for rows, found in zip(tasks, parallel_map(extend_some, tasks), strict=True):
            best.items[rows], best.counts[rows] = found
        return best


class ClusterCounter(Counter):
    """Baskets that stay on a cluster's workers."""

    def __init__(self, baskets: SpreadBaskets, order: Rows, required: Sequence[int] = ()) -> None:
        """`order` has the cluster's number for each item. Only the baskets with all the required items count."""
        self._baskets = baskets
        self._order = order
        self._required = required
        self.size = len(baskets)
        self.item_counts = baskets.item_counts[order]
        if required:
            self.item_counts = self.count(lists_of(np.arange(len(order), dtype=np.uint32).reshape(-1, 1)))
            self.size = int(self.item_counts[required[0]])

    def holding(self, items: Sequence[int]) -> "ClusterCounter":
        return ClusterCounter(self._baskets, self._order, (*self._required, *items))

    def blind_to(self, is_hidden: Mask) -> "ClusterCounter":
        blind = copy(self)
        blind.item_counts = np.where(is_hidden, 0, self.item_counts)
        return blind

    def count(self, sets: Lists) -> Ints:
        return self._baskets.count(with_items(sets, self._required).renumbered(self._order).to_column())

    def tallies_pairs(self, items: Rows) -> bool:
        return not self._required

    def frequent_pairs(self, items: Rows, least: int, room: int) -> Iterator[Pairs]:
        for first_row, counts in self._baskets.count_pairs(self._order[items]):
            rows, columns = np.nonzero(counts >= least)
            matrix = np.column_stack([items[columns], items[rows + first_row]])
            yield Pairs(matrix.astype(np.uint32), counts[rows, columns])

    def _extend(self, sets: Lists, floors: Ints) -> Extensions:
        best = Extensions(np.zeros(sets.height, np.int64), np.zeros(sets.height, np.int64))
        companions = self._companions(int(floors.min()))
        firsts = _first_items(sets)
        sets_a_round = max(_EXTENSIONS_A_ROUND // max(int(companions.lengths[firsts].max()), 1), 1)
        for block in blocks(sets.height, sets_a_round):
            tried = companions.gather(firsts[block])
            rows = tried.owners + block.start
            supersets = united(sets.gather(rows), lists_of(tried.cells.reshape(-1, 1)))
            counts = self.count(supersets)
            counts[(supersets.lengths == sets.lengths[rows]) | (counts < floors[rows])] = 0
            np.maximum.at(best.counts, rows, counts)
            is_best = counts == best.counts[rows]
            best.items[rows[is_best]] = tried.cells[is_best]
        return best

    def _companions(self, least: int) -> Lists:
        """Give for each item the other items that share at least this many baskets with the item."""
        items = np.flatnonzero(self.item_counts >= least)
        pairs = np.concatenate([batch.matrix for batch in self.frequent_pairs(items, least, len(items) ** 2)])
        return Lists.sets_from_pairs(pairs.ravel(), pairs[:, ::-1].ravel(), len(self.item_counts))


def _first_items(sets: Lists) -> Codes:
    return sets.cells[sets.starts[:-1]]


def _tasks_by_first_item(sets: Lists) -> list[Rows]:
    """Cut the sets' rows into tasks, in which the sets that begin with one item stand together."""
    order = np.argsort(_first_items(sets), kind="stable")
    return [order[block] for block in blocks(sets.height, _SETS_A_TASK)]
