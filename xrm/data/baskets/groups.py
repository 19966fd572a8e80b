"""The groups that the option `group_by` divides baskets into."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from xrm.base.lists import Codes, Ints, Mask, Rows, rows_by_group
from xrm.data.tables.cells import as_typed
from xrm.data.tables.respelling import respelt
from xrm.data.tables.sheet import stripped
from xrm.kinds.groups import GroupKey, group_label


@dataclass(frozen=True, eq=False)
class Groups:
    """Each basket is in one group. Baskets that lack a value are a group too, whose value is the empty text."""

    values: pl.DataFrame
    """A row for each group, in order, and a column of text for each column that groups."""
    of_basket: Codes
    """For each basket, the row of its group."""

    @classmethod
    def of_cells(cls, columns: Mapping[str, pl.Series], missing: Sequence[str]) -> "Groups":
        """Group by these cells, of which each basket has one in each column."""
        # Equal cells mostly stand together, and cells are trimmed and respelt only once they are few.
        cells = pl.DataFrame(dict(columns))
        run_of_basket = (cells.to_struct() if cells.width > 1 else cells.to_series()).rle_id().to_numpy()
        raw = cls._of_values(cells[np.flatnonzero(np.diff(run_of_basket, prepend=-1))], order=[])
        values = {name: _as_values(raw.values[name], missing) for name in columns}
        tidy = cls._of_values(pl.DataFrame(values), _order_of(list(columns)))
        return cls(tidy.values, tidy.of_basket[raw.of_basket][run_of_basket])

    @classmethod
    def concat(cls, parts: Sequence["Groups"]) -> "Groups":
        """Give the groups of all the parts' baskets, one part after another."""
        names = parts[0].values.columns
        values = pl.concat([part.named(names).values for part in parts])
        united = cls._of_values(values, _order_of(names))
        first_rows = np.cumsum([0, *map(len, parts)])
        rows = np.concatenate([part.of_basket + first for part, first in zip(parts, first_rows, strict=False)])
        return cls(united.values, united.of_basket[rows])

    @classmethod
    def _of_values(cls, cells: pl.DataFrame, order: Sequence[pl.Expr]) -> "Groups":
        values = cells.unique()
        if order:
            values = values.sort(order, nulls_last=True)
        number = "".join(cells.columns) + " number"  # longer than any column's name
        numbered = cells.join(values.with_row_index(number), cells.columns, maintain_order="left", nulls_equal=True)
        return cls(values, numbered[number].to_numpy())

    def __len__(self) -> int:
        return self.values.height

    def of_some(self, baskets: Rows | Mask) -> "Groups":
        """Give the groups of some of the baskets. A group that none of these baskets is in goes."""
        of_basket = self.of_basket[baskets]
        is_used = np.bincount(of_basket, minlength=len(self)) > 0
        new_rows = (np.cumsum(is_used) - 1).astype(np.uint32)
        return Groups(self.values.filter(is_used), new_rows[of_basket])

    def named(self, columns: Sequence[str]) -> "Groups":
        """Give the same groups, with other names for the columns."""
        return replace(self, values=self.values.rename(dict(zip(self.values.columns, columns, strict=True))))

    def spelt_as(self, keys: Sequence[GroupKey], *, is_typed: bool) -> "Groups":
        """Give the same groups, with each value as these keys spell the value."""
        columns = []
        for values in self.values:
            known = {value for key in keys for column, value in key if column == values.name}
            columns.append(respelt(values, pl.Series(sorted(known), dtype=pl.String), is_typed=is_typed))
        return replace(self, values=pl.DataFrame(columns))

    @cached_property
    def keys(self) -> list[GroupKey]:
        """What tells each group from the others."""
        return [tuple(zip(self.values.columns, row, strict=True)) for row in self.values.iter_rows()]

    @cached_property
    def labels(self) -> list[str]:
        """Each group's name for people, such as `Country=France`."""
        return list(map(group_label, self.keys))

    @cached_property
    def sizes(self) -> Ints:
        """The number of baskets in each group."""
        return np.bincount(self.of_basket, minlength=len(self))

    @cached_property
    def _members(self) -> dict[frozenset[tuple[str, str]], Rows]:
        return dict(zip(map(frozenset, self.keys), rows_by_group(self.of_basket, len(self)), strict=False))

    def baskets_in(self, key: GroupKey) -> Rows | None:
        """Give the baskets of a group, of which there may be none; or None if the key is of other columns."""
        if sorted(column for column, _ in key) != sorted(self.values.columns):
            return None
        return self._members.get(frozenset(key), np.empty(0, np.intp))

    def facts(self) -> pl.DataFrame:
        """Give the rows of `group(t, column, value)`, where a basket is known by its number from 1."""
        numbers = pl.int_range(1, len(self.of_basket) + 1, eager=True)
        return pl.concat(
            pl.select(t=numbers, column=pl.lit(values.name), value=values.gather(self.of_basket))
            for values in self.values
        )


def _as_values(cells: pl.Series, missing: Sequence[str]) -> pl.Series:
    """Spell cells alike in every container, so that 17850.0 in a text file is a workbook's 17850."""
    values = stripped(cells).replace(list(set(missing)), "").fill_null("")
    return as_typed(values)


def _order_of(columns: Sequence[str]) -> list[pl.Expr]:
    """Sort numbers as numbers, and put the group without a value last."""
    order = []
    for position in range(len(columns)):
        values = pl.nth(position)
        order += [values == "", values.cast(pl.Float64, strict=False), values]
    return order
