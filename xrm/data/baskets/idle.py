"""Options that could have no effect on baskets as they are laid out."""

from xrm.base.front_end import option
from xrm.base.messages import quoted
from xrm.data.baskets.columns import used_columns
from xrm.data.baskets.options import BasketOptions, Layout
from xrm.data.tables.idle import idle_file_options
from xrm.data.tables.opening import Opened
from xrm.data.tables.sheet import Sheet

_LAYOUTS_THAT_USE: dict[str, tuple[Layout, ...]] = {
    "item": ("long",),
    "skip_missing_ids": ("long",),
    "fill_ids": ("long",),
    "category": ("long",),
    "quantities": ("onehot",),
    "split": ("baskets", "long", "table"),
    "bins": ("table",),
    "cuts": ("table",),
    "decimal": ("table", "onehot"),
}


def idle_options(opened: Opened, given: BasketOptions, settled: BasketOptions) -> dict[str, str]:
    """Give each of the given options that the settled reading has no use for, with the reason."""
    idle = idle_file_options(opened, given)
    if opened.kind != "lists" and not opened.sheet.width:  # an empty file has no layout to hold the options against
        return idle
    for name, layouts in _LAYOUTS_THAT_USE.items():
        if getattr(given, name) and settled.layout not in layouts:
            users = " or ".join(option("layout", layout) for layout in layouts)
            idle[name] = f"the layout is {settled.layout}, and the option belongs to {users}"
    if given.quantities and settled.layout == "long":
        idle["quantities"] += f". To leave out returns, add a condition such as {option('rows', 'Quantity > 0')}"
    if given.decimal and settled.layout == "onehot" and not settled.quantities:
        idle["decimal"] = f"numbers are read only with {option('quantities', True)}"
    if given.cuts and settled.layout == "table":
        idle |= _idle_cuts(opened.sheet, settled)
    return idle | _idle_columns(opened.sheet, given, settled)


def _idle_cuts(sheet: Sheet, options: BasketOptions) -> dict[str, str]:
    cut = [sheet.find(text.rpartition("=")[0]) for text in dict.fromkeys(options.cuts) if "=" in text]
    used = used_columns(sheet, options)
    for position in cut:
        if position not in used:
            return {"cuts": f"the column {quoted(sheet.names[position])} is left out"}
        if cut.count(position) > 1:
            return {"cuts": f"the column {quoted(sheet.names[position])} can have only one set of cut points"}
    return {}


def _idle_columns(sheet: Sheet, given: BasketOptions, settled: BasketOptions) -> dict[str, str]:
    """Find the options that name a column which other options leave out, or the reverse."""
    chosen = set(map(sheet.find, given.column))
    ignored = set(map(sheet.find, given.ignore))
    needed = chosen
    idle = {}
    if settled.layout == "long":
        needed = {sheet.find(name) for name in (*settled.id, settled.item) if name}
        if not chosen <= needed:
            idle["column"] = "the long layout reads only the columns of the id and the item"
        if settled.item and sheet.find(settled.item) in map(sheet.find, given.category):
            idle["category"] = "that column holds the items themselves"
    if ignored & needed:
        idle["ignore"] = f"another option asks for the column {quoted(sheet.names[min(ignored & needed)])}"
    return idle
