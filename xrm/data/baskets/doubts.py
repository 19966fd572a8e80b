"""The questions about a layout that seems settled. A `doubt_` function raises its question, if there is one."""

from xrm.base.front_end import options as spelt
from xrm.base.messages import quoted
from xrm.data.baskets.candidates import list_marks
from xrm.data.baskets.options import BasketOptions
from xrm.data.tables import clues
from xrm.data.tables.sheet import Sheet
from xrm.errors import Ambiguous, Offer

_EVERY_LINE = Offer({"layout": "baskets", "header": False}, "every line is a basket, and every cell an item")
_COLUMNS_FOR_DATES = 200  # dates stand near the front, and one-hot tables can have thousands of columns
_LEAST_TABLE_ROWS = 3  # two baskets are often equally long


def _as_they_are(sheet: Sheet) -> dict[str, object]:
    """Give the options that take each row's cells for its items, with nothing left to ask."""
    return {"layout": "baskets", "header": sheet.header is not None}


def date_column(sheet: Sheet, used: list[int]) -> int | None:
    """Find the first of these columns that holds dates."""
    rows = sheet.sample[: clues.GLANCE]
    positions = used[:_COLUMNS_FOR_DATES]
    width = max(positions, default=0) + 1
    if not any(map(clues.is_date, set().union(*(row[:width] for row in rows)))):  # cells recur, so this is soon told
        return None
    return next((at for at in positions if clues.are_dates(clues.column(rows, at))), None)


def doubt_dates(sheet: Sheet, options: BasketOptions, used: list[int], position: int | None) -> None:
    """Ask whether dates are meant as items. `position` is what `date_column` gives."""
    rows = sheet.sample
    is_of_baskets = options.layout == "baskets"
    last_cells = [row[-1] for row in rows[: clues.GLANCE]]
    if is_of_baskets and clues.are_dates(last_cells) and not clues.is_rectangular(rows):
        doubt = f"lines end in dates, such as {quoted(last_cells[0])}, but not always in the same column"
        raise sheet.error(f"{doubt}; remove the dates, or add {spelt(_as_they_are(sheet))} if they are items")
    if position is not None:
        names = sheet.names
        keeping = _as_they_are(sheet) if is_of_baskets else {"column": tuple(names[at] for at in used)}
        raise sheet.question(
            f"the column {quoted(names[position])} holds dates, such as {quoted(clues.column(rows, position)[0])}",
            Offer({"ignore": (names[position],)}, "the dates are not items"),
            Offer(keeping, "the dates are items"),
        )


def doubt_lists(sheet: Sheet, options: BasketOptions, position: int) -> None:
    """Ask whether the cells of the one column of items are lists."""
    name = sheet.names[position]
    cells = clues.column(sheet.sample, position)
    mark = clues.list_mark(cells, list_marks(name))
    if options.split or mark is None:
        return
    is_long = options.layout == "long"
    offers = [
        Offer({"split": mark}, "the cells are lists"),
        Offer({"item": name} if is_long else _as_they_are(sheet), "each cell is one item"),
    ]
    if is_long:
        ids = clues.column(sheet.sample, sheet.find(options.id[0]))
        if len(set(ids)) < clues.NEARLY_ALL * len(ids):  # a basket that has several rows needs no lists
            offers.reverse()
    example = next(cell for cell in cells if mark in cell)
    raise sheet.question(f"cells such as {quoted(example)} may be lists of items", *offers)


def doubt_brackets(sheet: Sheet, options: BasketOptions, positions: list[int]) -> None:
    """Ask about baskets that were saved as Python or R prints them."""
    rows = sheet.sample[: clues.GLANCE]
    lines = ("".join(row[at] for at in positions if at < len(row)) for row in rows)
    if options.trim is None and rows and all(line[:1] + line[-1:] in ("[]", "{}") for line in lines):
        raise sheet.question(
            "the baskets stand in brackets",
            Offer({"trim": "[]{}'\""}, "the brackets and quotes are no part of the items"),
            Offer({"trim": ""}, "the brackets belong to the items"),
        )


def doubt_sequences(sheet: Sheet) -> None:
    if any(row[-2:] == ["-1", "-2"] for row in sheet.sample[: clues.CLOSE_LOOK]):
        doubt = "lines that end in -1 -2 are SPMF sequences, not baskets; the miner 'sequences' reads them"
        raise sheet.question(doubt, _EVERY_LINE)


def is_grid(sheet: Sheet) -> bool:
    """Tell whether the rows line up in several columns."""
    rows = sheet.sample[: clues.CLOSE_LOOK]
    return len(rows) >= _LEAST_TABLE_ROWS and sheet.width > 1 and clues.is_rectangular(rows)


def looks_like_table(sheet: Sheet) -> bool:
    """Tell whether the rows of a sheet without a header have what a table's rows have and baskets lack."""
    if not is_grid(sheet):
        return False
    rows = sheet.sample[: clues.CLOSE_LOOK]
    is_long = sheet.width == 2 and (clues.are_runs(rows) or clues.are_ids([row[::-1] for row in rows]))
    are_flags = len(rows) >= clues.ENOUGH_ROWS and all(cell in ("0", "1") for row in rows for cell in row)
    return is_long or are_flags or clues.repeats_inside_rows(rows) or clues.has_numeric_fields(rows[: clues.GLANCE])


def may_start_with_ids(sheet: Sheet) -> bool:
    rows = sheet.sample[: clues.CLOSE_LOOK]
    is_numbered = sheet.width > 1 and clues.are_row_numbers(clues.column(rows, 0), least=clues.ENOUGH_ROWS)
    return is_numbered or clues.are_ids(rows)


def ids_question(sheet: Sheet) -> Ambiguous:
    """Make the question whether the first cell of each line is an id."""
    doubt = f"the first cell of each line may be an id, such as {quoted(sheet.sample[0][0])}"
    return sheet.question(doubt, Offer({"ignore": ("1",)}, "the first cell is an id, and not an item"), _EVERY_LINE)
