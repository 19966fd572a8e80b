"""Items and their categories. A basket that has an item has the item's categories too."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import TypeAlias

import numpy as np
import polars as pl

from xrm.base import limits
from xrm.base.front_end import option
from xrm.base.lists import Lists, flattened, nested
from xrm.base.messages import counted, quoted
from xrm.data.baskets.numbering import cleaned
from xrm.data.baskets.options import BasketOptions, is_spelt_out
from xrm.data.tables.opening import open_data
from xrm.data.tables.options import FileOptions
from xrm.data.tables.sheet import stripped
from xrm.errors import InputError, OptionNeeded

Line: TypeAlias = tuple[str, ...]
"""An item and then its categories, from the narrowest to the widest."""

CATEGORY_LINES = "category-lines"
"""The parameter that records what the columns of categories said, for later data that lacks these columns."""


@dataclass(frozen=True)
class Hierarchy:
    """Lines of items with their categories. A category that starts a line has that line's categories too."""

    lines: tuple[Line, ...]

    @classmethod
    def of(cls, lines: Iterable[Sequence[str | None]]) -> "Hierarchy":
        """Make a hierarchy of the distinct lines that name a category. Empty cells are passed over."""
        filled = (tuple(filter(None, line)) for line in lines)
        return cls(tuple(sorted({line for line in filled if len(line) > 1})))

    @classmethod
    def united(cls, parts: Iterable["Hierarchy | None"]) -> "Hierarchy | None":
        """Give the lines of all the parts, or None if no part is a hierarchy."""
        given = [part for part in parts if part is not None]
        return cls.of(line for part in given for line in part.lines) if given else None

    @classmethod
    def from_text(cls, text: str) -> "Hierarchy":
        """Read what `text` gives."""
        try:
            lines = pl.Series(json.loads(text), dtype=pl.List(pl.String))
        except (ValueError, TypeError, RecursionError, pl.exceptions.PolarsError):
            raise InputError(f"{option('hierarchy')} is neither a file nor lists of names in JSON") from None
        return cls.of(lines.drop_nulls().to_list())

    @property
    def text(self) -> str:
        """The lines as JSON, which a provenance records, so that no later job needs the file."""
        text = json.dumps(self.lines, ensure_ascii=False, separators=(",", ":"))
        if len(text.encode()) > limits.MAX_TEXT_BYTES:
            raise InputError(f"a document can record a hierarchy of at most {limits.MAX_TEXT_BYTES:,} bytes")
        return text

    @cached_property
    def categories(self) -> list[str]:
        """The names that stand above some item, sorted."""
        return sorted({name for line in self.lines for name in line[1:]})

    @cached_property
    def _above(self) -> dict[str, set[str]]:
        """All the categories of each name that starts a line."""
        above: dict[str, set[str]] = defaultdict(set)
        for item, *categories in self.lines:
            above[item].update(categories)
        try:
            widest_first = list(TopologicalSorter(above).static_order())
        except CycleError as error:
            circle = " is under ".join(map(quoted, reversed(error.args[1])))
            raise InputError(f"{option('hierarchy')} goes round in a circle: {circle}") from None
        for name in filter(above.__contains__, widest_first):
            above[name] = above[name].union(*(above.get(category, ()) for category in above[name]))
            if len(above[name]) > limits.MAX_CATEGORIES:
                raise InputError(f"{quoted(name)} is in over {limits.MAX_CATEGORIES:,} categories, which is too many")
        return dict(above)

    def extended(self, items: pl.Series, baskets: Lists) -> tuple[pl.Series, Lists]:
        """Add the categories of their items to the baskets. Give all the names, sorted, and the baskets over these."""
        own_names = [[item, *self._above.get(item, ())] for item in items]
        names = pl.Series("item", [name for each in own_names for name in each], dtype=pl.String)
        all_items = names.unique().sort()
        lengths = np.array([len(each) for each in own_names], np.int64)
        with_categories = Lists.from_lengths(lengths, all_items.search_sorted(names).to_numpy())
        gained = with_categories.gather(baskets.cells)
        return all_items, Lists(gained.starts[baskets.starts], gained.cells).as_sets()

    def relatives(self, items: pl.Series) -> Lists:
        """Give for each of these items the positions of the items that stand above the item."""
        above = defaultdict(set, {name: set(categories) for name, categories in self._above.items()})
        for line in self.lines:
            for level in range(1, len(line) - 1):
                above[line[level]].update(line[level + 1 :])
        for categories in above.values():
            categories.update(*(self._above.get(category, ()) for category in list(categories)))
        positions = {name: position for position, name in enumerate(items)}
        found = [[positions[name] for name in above.get(item, ()) if name in positions] for item in items]
        return Lists.from_column(pl.Series(found, dtype=pl.List(pl.UInt32)))

    def doubt(self, items: pl.Series) -> str | None:
        """Describe the items that have no category, if there are such items."""
        loose = items.filter(~items.is_in([*self._above, *self.categories]))
        if loose.is_empty():
            return None
        return f"The hierarchy has no category for {counted(len(loose), 'item')}, such as {quoted(loose[0])}"


def read_hierarchy(options: BasketOptions, items: pl.Series) -> Hierarchy:
    """Read the option `hierarchy`. Its names are cleaned as the data's items were."""
    assert options.hierarchy is not None
    if is_spelt_out(options.hierarchy):
        spelt = pl.Series(Hierarchy.from_text(options.hierarchy).lines, dtype=pl.List(pl.String))
        return Hierarchy.of(_with_levels_apart(_cleaned_lines(spelt, options)))

    path = options.hierarchy
    try:
        sheet = open_data(path, FileOptions()).sheet
    except OptionNeeded as error:  # the options describe the data, and so cannot help here
        raise InputError(f"{path} is not UTF-8 text; save the hierarchy as UTF-8") from error
    if sheet.width < 2:
        raise sheet.error("a hierarchy needs a column of items, and then a column for each level of categories")
    columns = pl.DataFrame({str(at): stripped(column) for at, column in enumerate(sheet.columns(range(sheet.width)))})
    lines = _cleaned_lines(columns.select(pl.concat_list(pl.all())).to_series(), options)
    lines = [line for line in lines if line[0]]
    if sheet.header is None and lines and _is_header(lines, items):
        del lines[0]
    if len(items) and not items.is_in([line[0] for line in lines]).any():
        raise sheet.error(
            f"the first column must hold the data's items, such as {quoted(items[0])}, but holds none of those items"
        )
    return Hierarchy.of(_with_levels_apart(lines))


def _cleaned_lines(lines: pl.Series, options: BasketOptions) -> list[list[str]]:
    names, lengths = flattened(lines)
    found: list[list[str]] = nested(cleaned(names, options, {}), lengths).to_list()
    return found


def _is_header(lines: Sequence[Sequence[str]], items: pl.Series) -> bool:
    """Tell whether the first line speaks of nothing that the data has, or that another line has."""
    first, *others = lines
    return first[0] not in items and not any(first[0] in line for line in others)


def _with_levels_apart(lines: Sequence[Sequence[str]]) -> list[list[str]]:
    """Rename each category that has the name of something below, as a category `tea` may hold the item `tea`."""
    lines = [list(filter(None, line)) for line in lines]
    depth = max(map(len, lines), default=0)
    # With several levels in each line, a line that has every level starts with an item, and not with a category.
    taken = {line[0] for line in lines if len(line) == depth > 2}
    renamed = [list(line) for line in lines]
    for level in range(1, depth):
        long_enough = [line for line in renamed if len(line) > level]
        clashes = {line[level] for line in long_enough if line[level] in taken or line[level] in line[:level]}
        for line in long_enough:
            if line[level] in clashes:
                line[level] += " (category)" if level == 1 else f" (category {level})"
        taken |= {line[level] for line in long_enough if len(line) == depth}
    return renamed
