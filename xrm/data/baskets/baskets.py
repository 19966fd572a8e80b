"""Baskets that have been read, and the declarations that state the baskets in XRM."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.forks import needs_polars
from xrm.base.lists import Lists, Rows
from xrm.data.baskets.choosing import RowTally
from xrm.data.baskets.groups import Groups
from xrm.data.baskets.hierarchy import CATEGORY_LINES, Hierarchy
from xrm.data.baskets.options import BasketOptions
from xrm.kinds.groups import GROUP_SYMBOL, with_groups
from xrm.kinds.itemsets import basket_document
from xrm.model.declarations import Source
from xrm.model.document import Document


@dataclass(frozen=True, eq=False, repr=False)
class Baskets:
    """Baskets that have been read, as `xrm.read_baskets` gives them.

    Basket b holds `items[cells[starts[b] : starts[b + 1]]]`, as the data listed them, so an item may repeat there.

    Attributes:
        items: The items' names, sorted.
        lists: Each basket's items, once each and sorted.
        options: The options that read this data, with nothing left open.
        groups: With `group_by`, the groups' `labels` and `sizes`, and each basket's group as `of_basket`.

    Example:
        >>> baskets = xrm.read_baskets([["tea", "jam"], ["tea"]])
        >>> len(baskets), baskets.items.to_list()
        (2, ['jam', 'tea'])
    """

    items: pl.Series
    """The items' names, sorted."""
    starts: NDArray[np.int64]
    cells: NDArray[np.uint32]
    options: BasketOptions
    """The options that read this data, with nothing left open."""
    _sources: Callable[[], tuple[Source, ...]]
    id_columns: pl.DataFrame | None = None
    groups: Groups | None = None
    hierarchy: Hierarchy | None = None
    """What the options `hierarchy` and `category` say together. The categories are among the items."""
    tally: RowTally | None = None
    """What the option `rows` did."""

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    @needs_polars
    def lists(self) -> pl.Series:
        """Each basket's items, once each and sorted."""
        return Lists(self.starts, self.cells).as_sets().to_column(self.items).alias("items")

    @property
    @needs_polars
    def ids(self) -> pl.Series:
        """What the `id` columns call each basket, or else its number from 1."""
        if self.id_columns is None:
            return pl.int_range(1, len(self) + 1, eager=True)
        if self.id_columns.width == 1:
            return self.id_columns.to_series()
        return self.id_columns.select(pl.concat_str(pl.all(), separator=", ")).to_series()

    @needs_polars
    def count(self, itemsets: pl.Series) -> NDArray[np.int64]:
        """How many baskets hold each itemset, given as a list of positions in `items`."""
        from xrm.data.baskets.counting import SetCounter

        return SetCounter.of(itemsets, len(self.items)).count(Lists(self.starts, self.cells))

    def positions_of(self, names: Sequence[str | None]) -> NDArray[np.uint32]:
        """Give each name's position in `items`. Any other name gets the position past the last, which no basket has."""
        positions = pl.Series(names, dtype=pl.String).cast(pl.Enum(self.items), strict=False).to_physical()
        return positions.cast(pl.UInt32).fill_null(len(self.items)).to_numpy()

    @needs_polars
    def count_among(self, itemsets: pl.Series, groups: Rows, members: Lists) -> NDArray[np.int64]:
        """Count as `count` does, but itemset n only in the baskets that are list `groups[n]` of `members`."""
        from xrm.data.baskets.counting import SetCounter

        return SetCounter.of(itemsets, len(self.items)).count_among(Lists(self.starts, self.cells), groups, members)

    @property
    def sources(self) -> tuple[Source, ...]:
        return self._sources()

    @needs_polars
    def facts(self) -> dict[str, pl.DataFrame]:
        """The tables that `document`'s predicates mean. A basket is known by its number, from 1."""
        numbers = pl.int_range(1, len(self) + 1, eager=True)
        holders = numbers.gather(Lists(self.starts, self.cells).owners)
        facts = {
            "transaction": numbers.to_frame("t"),
            "item": pl.DataFrame({"t": holders, "item": self.items.gather(self.cells)}),
        }
        if self.groups is not None:
            facts[GROUP_SYMBOL] = self.groups.facts()
        return facts

    def document(self, items: Iterable[str], **contents: Any) -> Document:
        """A document about these baskets whose atom i is item(t, items[i]). `contents` gives its other fields.

        The referential is r or, with groups, there are r1, r2 and so on.
        """
        parameters = self.options.parameters()
        if self.options.category and self.hierarchy is not None:
            parameters += ((CATEGORY_LINES, self.hierarchy.text),)
        document = basket_document(items, len(self), self.sources, parameters, **contents)
        return with_groups(document, self.groups.keys, self.groups.sizes.tolist()) if self.groups else document
