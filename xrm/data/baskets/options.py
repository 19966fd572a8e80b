"""How to read data. What is left as None is settled from the data where that is plain."""

import json
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, TypeAlias

from xrm.base.options import Option, Texts, default
from xrm.data.tables.options import FileOptions

Layout: TypeAlias = Literal["baskets", "long", "onehot", "table"]


class BasketOptions(FileOptions):
    layout: Annotated[
        Layout | None,
        Option(
            "The data's shape, if xrm takes the wrong one. baskets: a basket per line. long: an item per line. "
            "onehot: a 0/1 column per item. table: each cell is an item column=value."
        ),
    ] = None
    id: Annotated[Texts, Option("A column that tells baskets apart, by name or number.", placeholder="COLUMN")] = (
        default(())
    )
    item: Annotated[str | None, Option("The column of items, where each row has one item.", placeholder="COLUMN")] = (
        None
    )
    split: Annotated[str | None, Option("What separates several items inside one cell.")] = None
    trim: Annotated[str | None, Option("Characters to trim from both ends of each item, besides spaces.")] = None
    skip_missing_ids: Annotated[bool | None, Option("Leave out rows that have an item but no id.")] = None
    fill_ids: Annotated[bool | None, Option("Give a row without an id the id of the row above.")] = None
    skip_empty: Annotated[bool | None, Option("Leave out baskets that have no item.")] = None
    missing: Annotated[Texts, Option("A word that stands for no value, such as NULL.")] = default(())
    quantities: Annotated[bool | None, Option("Read a column per item, whose cell counts if above zero.")] = None
    fold_case: Annotated[bool | None, Option("Put items in lower case, with single spaces.")] = None
    column: Annotated[Texts, Option("Use only this column.", placeholder="COLUMN")] = default(())
    ignore: Annotated[Texts, Option("Leave this column out.", placeholder="COLUMN")] = default(())
    bins: Annotated[
        int | None, Option("How many equally full ranges to cut a numeric column into; 4 by default.", least=2)
    ] = None
    cuts: Annotated[
        Texts,
        Option(
            "Where to cut a numeric column, as age=18,65. zip= keeps the column's values.", placeholder="COLUMN=CUTS"
        ),
    ] = default(())
    rows: Annotated[
        Texts, Option("Use only the rows that meet a condition, such as 'Quantity > 0'.", placeholder="CONDITION")
    ] = default(())
    group_by: Annotated[
        Texts, Option("A column whose values divide the baskets into groups.", placeholder="COLUMN")
    ] = default(())
    hierarchy: Annotated[
        str | None, Option("A file of items, each followed by its categories.", placeholder="FILE")
    ] = None
    category: Annotated[Texts, Option("A column with the category of each row's item.", placeholder="COLUMN")] = (
        default(())
    )

    def __post_init__(self) -> None:
        """Spell out a hierarchy that is given as a mapping, a frame or lines, and not as a path."""
        hierarchy: Any = self.hierarchy
        if isinstance(hierarchy, Iterable) and not isinstance(hierarchy, str):
            object.__setattr__(self, "hierarchy", json.dumps(_lines_of(hierarchy)))
        super().__post_init__()


def is_spelt_out(hierarchy: str) -> bool:
    """Tell whether the option `hierarchy` holds the lines themselves as JSON, and not a path."""
    return hierarchy.startswith(("[[", "[]"))


def _lines_of(hierarchy: Any) -> list[list[str | None]]:
    from xrm.data.tables.cells import objects_as_text

    if hasattr(hierarchy, "columns"):
        lines: Iterable[tuple[object, ...]] = zip(
            *(hierarchy[name].to_list() for name in hierarchy.columns), strict=True
        )
    elif isinstance(hierarchy, Mapping) or hasattr(hierarchy, "items"):  # a pandas Series maps its index
        lines = ((item, *_as_line(above)) for item, above in hierarchy.items())
    else:
        lines = map(_as_line, hierarchy)
    listed = list(lines)
    names = iter(objects_as_text([cell for line in listed for cell in line]))
    return [[next(names) for _ in line] for line in listed]


def _as_line(value: object) -> tuple[object, ...]:
    return tuple(value) if isinstance(value, list | tuple) else (value,)
