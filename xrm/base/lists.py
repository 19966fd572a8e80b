"""Many lists at once, kept in flat arrays: baskets, itemsets, and the atoms of queries."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.threads import blocks, parallel_map

Ints: TypeAlias = NDArray[np.int64]
Codes: TypeAlias = NDArray[np.uint32]
Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Rows: TypeAlias = NDArray[np.intp]
Bits: TypeAlias = NDArray[np.uint64]

HASH_MULTIPLIER = 0x9E3779B97F4A7C15
"""2^64 over the golden ratio. Multiplying by this number spreads similar keys over the high bits."""

_LISTS_AT_ONCE = 2**15  # so that a block's temporary arrays stay in the processor's cache
_CELL_BITS = 32  # a list's number and one of its cells fit side by side in one 64-bit sort key


class Lists(NamedTuple):
    """Lists of small numbers. List `n` is `cells[starts[n] : starts[n + 1]]`, and `starts[0]` is 0.

    A kernel can take the tuple as an argument. A kernel sees the two arrays, but not the methods.
    """

    starts: Ints
    cells: Codes

    @classmethod
    def from_lengths(cls, lengths: NDArray[np.integer], cells: NDArray[np.integer]) -> "Lists":
        """Cut the cells into consecutive lists of these lengths."""
        return cls(starts_of(lengths), cells.astype(np.uint32, copy=False))

    @classmethod
    def from_column(cls, column: pl.Series) -> "Lists":
        """Take the lists of a polars column. A null counts as an empty list."""
        cells, lengths = flattened(column)
        return cls.from_lengths(lengths, cells.cast(pl.UInt32).to_numpy())

    @classmethod
    def sets_from_pairs(cls, owners: NDArray[np.integer], cells: NDArray[np.integer], height: int) -> "Lists":
        """Make `height` sorted sets, where set `owners[n]` holds `cells[n]`. The pairs may come in any order."""
        # One sort of all pairs is far faster than a sort of each list.
        keys = owners.astype(np.int64)
        keys <<= _CELL_BITS
        keys |= cells
        keys.sort()
        differs_from_next = keys[1:] != keys[:-1]
        if not differs_from_next.all():
            keys = keys[np.append(True, differs_from_next)]
        first_keys = np.arange(height + 1) << _CELL_BITS
        return cls(np.searchsorted(keys, first_keys), keys.astype(np.uint32))

    @classmethod
    def concat(cls, parts: Sequence["Lists"]) -> "Lists":
        """Put the lists of all the parts one after another."""
        lengths = np.concatenate([part.lengths for part in parts])
        cells = np.concatenate([part.cells for part in parts])
        return cls.from_lengths(lengths, cells)

    @property
    def height(self) -> int:
        """The number of lists."""
        return len(self.starts) - 1

    @property
    def lengths(self) -> Ints:
        """The length of each list."""
        return np.diff(self.starts)

    @property
    def owners(self) -> Rows:
        """For each cell, the number of the list that holds the cell."""
        return np.repeat(np.arange(self.height), self.lengths)

    def owners_of(self, positions: NDArray[np.integer]) -> Rows:
        """Give the number of the list that holds the cell at each position. For a few cells, this beats `owners`."""
        return np.searchsorted(self.starts, positions, side="right") - 1

    def block(self, rows: slice) -> "Lists":
        """Take some consecutive lists, without copying their cells."""
        starts = self.starts[rows.start : rows.stop + 1]
        return Lists(starts - starts[0], self.cells[starts[0] : starts[-1]])

    def gather(self, rows: NDArray[np.integer]) -> "Lists":
        """Take the lists with these numbers, in this order."""
        starts, positions = self.gathered_positions(rows)
        return Lists(starts, self.cells[positions])

    def gathered_positions(self, rows: NDArray[np.integer]) -> tuple[Ints, Ints]:
        """Give the starts of the lists that `gather` takes, and the present position of each of their cells."""
        old_starts = self.starts[:-1][rows]
        lengths = self.starts[1:][rows] - old_starts
        starts = starts_of(lengths)
        positions = np.repeat(old_starts - starts[:-1], lengths)
        positions += np.arange(len(positions))
        return starts, positions

    def keeping_cells(self, is_kept: Mask) -> "Lists":
        """Drop the cells that are not kept. Every list stays, even one that becomes empty."""
        dropped = np.flatnonzero(~is_kept)
        if not len(dropped):
            return self
        return Lists(self.starts - np.searchsorted(dropped, self.starts), self.cells[is_kept])

    def renumbered(self, numbers: NDArray[np.integer]) -> "Lists":
        """Replace each cell `c` by `numbers[c]`."""
        return Lists(self.starts, numbers.astype(np.uint32, copy=False)[self.cells])

    def holds_any(self, is_wanted: Mask) -> Mask:
        """Tell for each list whether it has a cell `c` for which `is_wanted[c]` is true."""
        holds = np.zeros(self.height, np.bool_)

        def mark(rows: slice) -> None:
            some = self.block(rows)
            # `reduceat` needs a value at every start, and gives an empty list the value of the next cell.
            is_hit = np.append(is_wanted.take(some.cells), False)
            holds[rows] = np.logical_or.reduceat(is_hit, some.starts[:-1]) & (some.lengths > 0)

        list(parallel_map(mark, blocks(self.height, _LISTS_AT_ONCE)))
        return holds

    def as_sets(self) -> "Lists":
        """Sort each list, and drop its repeats."""
        return Lists.sets_from_pairs(self.owners, self.cells, self.height)

    def united_with(self, others: "Lists") -> "Lists":
        """Give the union of each list with the list that stands beside it among the others, as a sorted set."""
        owners = np.concatenate([self.owners, others.owners])
        return Lists.sets_from_pairs(owners, np.concatenate([self.cells, others.cells]), self.height)

    def first_equal(self) -> Rows:
        """Give for each set the number of the first equal set. The lists must be as `as_sets` leaves them."""
        lengths = self.lengths
        for seed in itertools.count():
            firsts = first_equal(self._random_sums(seed))
            # Equal sums all but always mean equal sets. If the comparison shows an accident, other keys are tried.
            repeats = np.flatnonzero(firsts != np.arange(self.height))
            have_equal_lengths = np.array_equal(lengths[firsts], lengths)
            if have_equal_lengths and np.array_equal(self.gather(repeats).cells, self.gather(firsts[repeats]).cells):
                break
        return firsts

    def _random_sums(self, seed: int) -> NDArray[np.uint64]:
        """Give each possible cell a random key, and add up the keys of each list."""
        keys = np.random.PCG64(seed).random_raw(int(self.cells.max(initial=0)) + 1)
        return self.sums(keys)

    def sums(self, keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
        """Add up `keys[c]` for the cells `c` of each list. A sum wraps around at 64 bits."""
        running_sums = np.zeros(len(self.cells) + 1, np.uint64)
        np.cumsum(keys.take(self.cells), out=running_sums[1:])
        return np.diff(running_sums[self.starts])

    def to_column(self, values: pl.Series | None = None) -> pl.Series:
        """Make a polars column of the lists. With `values`, each cell `c` is replaced by `values[c]`."""
        cells = pl.Series(self.cells) if values is None else values.gather(self.cells)
        return nested(cells, self.lengths)

    def for_kernel(self) -> "Lists":
        """Give the lists in the one array type that kernels are compiled for."""
        return Lists(for_kernel(self.starts), for_kernel(self.cells))


def starts_of(lengths: NDArray[np.integer]) -> Ints:
    """Give the position at which each of consecutive lists starts, and then their total length."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def for_kernel(array: NDArray[Any]) -> NDArray[Any]:
    """Make an array contiguous and writable, since numba would compile a kernel again for any other kind."""
    return np.require(array, requirements=["C", "W"])


def flattened(lists: pl.Series) -> tuple[pl.Series, Ints]:
    """Give the values of a list column end to end, and the length of each list. The values may be of any type."""
    lengths = lists.list.len().fill_null(0).to_numpy().astype(np.int64)
    return lists.explode(empty_as_null=False, keep_nulls=False), lengths


def nested(values: pl.Series, lengths: Ints) -> pl.Series:
    """Cut the values into a column of lists with these lengths. This undoes `flattened`."""
    if not len(lengths):
        return pl.Series(values.name, dtype=pl.List(values.dtype))
    # Reshaping copies nothing, but would take apart values that are lists themselves.
    if lengths[0] and (lengths == lengths[0]).all() and values.dtype != pl.List:
        return values.reshape((-1, int(lengths[0]))).arr.to_list()

    # Grouping by a key that is known to be sorted is several times as fast as slicing out each list.
    owners = pl.Series(np.repeat(np.arange(len(lengths), dtype=np.uint32), lengths)).set_sorted()
    groups = pl.DataFrame({"owner": owners, "value": values}).group_by("owner", maintain_order=True).agg("value")
    lists = groups["value"].alias(values.name)
    if len(lists) == len(lengths):
        return lists
    has_members = lengths > 0
    positions = np.where(has_members, has_members.cumsum() - 1, len(lists))
    return pl.concat([lists, values.clear().implode()]).gather(positions)


def first_equal(keys: NDArray[np.integer] | pl.Series) -> Rows:
    """Give for each key the first row that has an equal key."""
    rows = pl.DataFrame({"key": keys}).lazy().with_row_index("row")  # a lazy frame runs on all cores
    firsts = rows.select(pl.col("row").min().over("key")).collect()
    return firsts.to_series().to_numpy().astype(np.intp)


def distinct_numbers(firsts: Rows) -> Rows:
    """Number the distinct keys in the order met, and give each row's number. `firsts` is what `first_equal` gives."""
    is_first = firsts == np.arange(len(firsts))
    return np.cumsum(is_first, dtype=np.intp)[firsts] - 1


def distinct_pairs(groups: NDArray[np.integer], items: Codes) -> tuple[Rows, Rows, Codes]:
    """Number the distinct pairs of a group and an item. Give each number's group and item, and each pair's number."""
    firsts = first_equal(groups.astype(np.int64) * (int(items.max(initial=0)) + 1) + items)
    is_first = firsts == np.arange(len(firsts))
    return groups[is_first].astype(np.intp), items[is_first].astype(np.intp), distinct_numbers(firsts).astype(np.uint32)


def rows_by_group(group_of_row: NDArray[np.integer], groups: int) -> list[Rows]:
    """Give each group's rows, in ascending order."""
    starts = starts_of(np.bincount(group_of_row, minlength=groups))
    return np.split(np.argsort(group_of_row, kind="stable"), starts[1:-1])


def known_or(values: Floats, others: Floats) -> Floats:
    """Take the other value wherever a value is unknown, which is NaN."""
    return np.where(np.isnan(values), others, values)
