"""Which of a sheet's columns hold items."""

from xrm.data.baskets.options import BasketOptions
from xrm.data.tables import clues, naming
from xrm.data.tables.sheet import FrameSheet, Sheet

_LEAST_NAMES = 3  # two different words are no sign that a column names its rows


def named_columns(options: BasketOptions) -> list[str]:
    """List the columns that the options mention."""
    names = (*options.id, options.item, *options.column, *options.ignore, *options.group_by, *options.category)
    return [name for name in names if name]


def used_columns(sheet: Sheet, options: BasketOptions) -> list[int]:
    """List the positions of the columns that no option sets aside."""
    names_aside = (*options.ignore, *options.id, options.item, *options.group_by, *options.category)
    aside = {sheet.find(name) for name in names_aside if name}
    chosen = dict.fromkeys(map(sheet.find, options.column)) if options.column else range(sheet.width)
    return [position for position in chosen if position not in aside]


def list_columns(sheet: Sheet, positions: list[int]) -> list[str]:
    """Name the columns, among these, whose cells are a frame's lists."""
    if not isinstance(sheet, FrameSheet):
        return []
    names = sheet.names
    return [names[position] for position in positions if position in sheet.list_positions]


def index_columns(sheet: Sheet, used: list[int], *, is_table: bool) -> list[int]:
    """Find the columns that plainly just number or name the rows: the first column, or one without a name."""
    header = sheet.header or []
    if len(header) == 1:  # then the one name is that of the baskets
        return []
    indexes: list[int] = []
    for position in used:
        name = header[position] if position < len(header) else ""
        if position == 0 or (header and not name):
            others = [other for other in used if other != position and other not in indexes]
            if others and _is_index(sheet, position, name, others, is_table=is_table):
                indexes.append(position)
    return indexes


def _is_index(sheet: Sheet, position: int, name: str, others: list[int], *, is_table: bool) -> bool:
    rows = sheet.sample
    cells = clues.column(rows, position)
    if len(set(cells)) < max(len(cells), clues.NEARLY_ALL * len(rows)):
        return False
    if not sheet.header:  # among numbered items, 1, 2, 3 may be items too
        return clues.are_row_numbers(cells) and not all(map(clues.is_number, clues.column(rows, 1)))
    if naming.names_an_id(name):
        return True
    are_names = clues.are_row_numbers(cells) or (len(cells) >= _LEAST_NAMES and not clues.are_numbers(cells))
    return are_names and not is_table and clues.are_flags(rows, others)
