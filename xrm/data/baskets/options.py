"""How to read data. What is left as None is settled from the data where that is plain."""

from typing import Annotated, Literal, TypeAlias

from xrm.base.options import Option, Texts, default
from xrm.data.tables.options import FileOptions

Layout: TypeAlias = Literal["baskets", "long", "onehot", "table"]


class BasketOptions(FileOptions):
    layout: Annotated[
        Layout | None,
        Option("A basket per line; an item per line; a 0/1 column per item; or attributes, read as column=value."),
    ] = None
    id: Annotated[Texts, Option("A column that tells baskets apart, by name or number.")] = default(())
    item: Annotated[str | None, Option("The column that holds the items of the long layout.")] = None
    split: Annotated[str | None, Option("What separates several items inside one cell.")] = None
    trim: Annotated[str | None, Option("Characters to trim from both ends of each item, besides spaces.")] = None
    skip_missing_ids: Annotated[bool | None, Option("Leave out rows that have an item but no id.")] = None
    fill_ids: Annotated[bool | None, Option("Give a row without an id that of the row above.")] = None
    skip_empty: Annotated[bool | None, Option("Leave out baskets that have no item.")] = None
    missing: Annotated[Texts, Option("A word that stands for no value, such as NULL.")] = default(())
    quantities: Annotated[bool | None, Option("A column per item, whose cells are set if above zero.")] = None
    fold_case: Annotated[bool | None, Option("Put items in lower case, with single spaces.")] = None
    column: Annotated[Texts, Option("Use only this column.")] = default(())
    ignore: Annotated[Texts, Option("Leave this column out.")] = default(())
    bins: Annotated[int | None, Option("Ranges of equal frequency for a numeric column; 4 by default.", least=2)] = None
    cuts: Annotated[
        Texts,
        Option("Cut points, as age=18,65. With none, as zip=, values stay as they are."),
    ] = default(())
