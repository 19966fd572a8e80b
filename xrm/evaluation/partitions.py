"""A table's rows in groups that agree on some columns. Each column is numbered once, for all the dependencies."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.base.lists import Ints, Mask, Rows

_MOST_LABELS = 2**62  # Two partitions' labels are combined in 64 bits.
_LABELS_PER_ROW = 4  # With more possible labels than this, a table over the labels costs more than a sort.


class Partition(NamedTuple):
    """A label below `bound` for each row. Rows with one label are a group, and not every label need be used."""

    labels: Ints
    bound: int

    @classmethod
    def of_column(cls, values: pl.Series, *, are_missing_distinct: bool) -> "Partition":
        """Group the rows by a column's values."""
        numbered = values.to_frame("value").lazy().with_row_index("row")
        first_with_value = pl.min("row").over("value")
        if are_missing_distinct:
            first_with_value = pl.when(pl.col("value").is_null()).then("row").otherwise(first_with_value)
        first_rows = numbered.select(first_with_value).collect().to_series().to_numpy()
        is_first = first_rows == np.arange(len(values))
        firsts_so_far = np.cumsum(is_first)
        return cls(firsts_so_far[first_rows] - 1, int(is_first.sum()))

    @classmethod
    def of_all(cls, partitions: Iterable["Partition"], height: int) -> "Partition":
        """Group the rows that are together in all the partitions. With no partition, all rows are one group."""
        common = cls(np.zeros(height, np.int64), 1)
        for partition in partitions:
            if common.bound * partition.bound > _MOST_LABELS:
                common = common._renumbered()
            common = cls(common.labels * partition.bound + partition.labels, common.bound * partition.bound)
        if common.bound > _LABELS_PER_ROW * height:
            return common._renumbered()
        return common

    def _renumbered(self) -> "Partition":
        used, labels = np.unique(self.labels, return_inverse=True)
        return Partition(labels, len(used))

    def of_rows(self, rows: Rows) -> "Partition":
        """Give the partition of just these rows."""
        return Partition(self.labels[rows], self.bound)

    @property
    def sizes(self) -> Ints:
        """The number of rows with each label."""
        return np.bincount(self.labels, minlength=self.bound)

    @property
    def pairs(self) -> int:
        """The number of pairs of rows that are in one group."""
        sizes = self.sizes
        return int((sizes * (sizes - 1)).sum()) // 2

    def is_split_by(self, other: "Partition") -> Mask:
        """Tell for each label whether its rows are in more than one group of the other partition."""
        one_of_theirs = np.zeros(self.bound, np.int64)
        one_of_theirs[self.labels] = other.labels
        is_split = np.zeros(self.bound, np.bool_)
        is_split[self.labels[one_of_theirs[self.labels] != other.labels]] = True
        return is_split

    def largest_parts(self, finer: "Partition") -> Ints:
        """Give for each label the size of the largest group into which a finer partition cuts the label's rows."""
        largest = np.zeros(self.bound, np.int64)
        np.maximum.at(largest, self.labels, finer.sizes[finer.labels])
        return largest
