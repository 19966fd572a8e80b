"""The evidence on whether a first row is a header. `headers` acts on the evidence."""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import chain

from xrm.data.tables import clues, naming
from xrm.data.tables.cells import MISSING_WORDS
from xrm.data.tables.sheet import Row

_DIGITS = "0123456789"
_TRIPLE_HEADERS = ("s p o", "s o p", "h r t", "h t r")


class FirstRow(Enum):
    HEADER = auto()
    DATA = auto()
    DOUBT = auto()


def has_names(row: Row, names: Sequence[str]) -> bool:
    """Tell whether there are names, and the row has all of them, in any letter case."""
    return bool(names) and {name.casefold() for name in names} <= {cell.casefold() for cell in row}


def names_columns(row: Row) -> bool:
    """Tell whether the row names a column of items, or starts with the name of a column of ids."""
    return any(map(naming.names_an_item, row)) or naming.names_an_id(row[0])


def is_plain_header(first: Row, rest: list[Row]) -> bool:
    """Tell whether the row is a header even in a file where any line could be a basket."""
    names = [cell for cell in first if cell]
    if any(map(naming.names_an_id, names)) and any(map(naming.names_an_item, names)):
        return True
    if not rest or clues.are_dates(names):
        return False
    if _heads_row_numbers(first, rest) or _heads_flags(first, rest):
        return True
    if len(set(names)) < len(names) or not set(names).isdisjoint(chain.from_iterable(rest)):
        return False
    for slots in names, names[1:], names[2:]:  # an id and a date may stand before item1, item2, ...
        if clues.are_numbered_slots(slots):
            stems_below = {cell.rstrip(_DIGITS) for row in rest for cell in row[len(first) - len(slots) :] if cell}
            return slots[0].rstrip(_DIGITS) not in stems_below
    if any(map(clues.is_number, names)):
        return False
    spans_the_rows = len(first) > 1 and max(map(len, rest)) <= len(first)
    return names_columns(first) or (spans_the_rows and _has_typed_columns(rest))


def _heads_row_numbers(first: Row, rest: list[Row]) -> bool:
    """Tell whether a name such as `id`, or no name as pandas and R save their index, stands above 1, 2, 3."""
    return naming.names_an_id(first[0]) and clues.are_row_numbers(clues.column(rest, 0), least=len(rest))


def _heads_flags(first: Row, rest: list[Row]) -> bool:
    """Tell whether at least half of the columns hold flags, and the first row does not."""
    if max(map(len, rest)) > len(first) + 1:  # R's header is one name short
        return False
    may_be_flags = [at for at in range(len(first)) if clues.are_flags(rest[:1], [at])]  # spares reading each column
    if 2 * len(may_be_flags) < len(first):
        return False
    flags = [at for at in may_be_flags if clues.column(rest, at) and clues.are_flags(rest, [at])]
    if 2 * len(flags) < len(first) or clues.are_flags([first], flags):
        return False
    if all(cell in MISSING_WORDS for at in flags for cell in clues.column(rest, at)):
        return False  # NA only pads baskets that are shorter than the first
    has_gaps = any("" in row for row in rest)
    is_filled = all(len(clues.column(rest, at)) > len(rest) / 2 for at in flags)
    may_be_numbered_items = all(map(clues.is_number, filter(None, first))) and not clues.repeats_inside_rows(rest)
    return (is_filled or has_gaps) and not may_be_numbered_items


def _has_typed_columns(rows: list[Row]) -> bool:
    """Tell whether a column holds only numbers or dates, or each column has values that recur, as attributes do."""
    columns = [clues.column(rows, at) for at in range(max(map(len, rows)))]
    full = [cells for cells in columns if len(cells) > clues.NEARLY_ALL * len(rows)]
    if any(clues.are_numbers(cells) or clues.are_dates(cells) for cells in full):
        return True
    all_recur = all(len(set(cells)) < len(cells) for cells in columns)
    return all_recur and clues.is_rectangular(rows) and len(rows) >= clues.ENOUGH_ROWS


def judge_table(first: Row, rest: list[Row]) -> FirstRow:
    """Judge the first row of a table, by comparing each of its cells with the column below."""
    rest = rest[: clues.CLOSE_LOOK]
    columns = [(cell, _values(rest, at)) for at, cell in enumerate(first) if cell and cell not in MISSING_WORDS]
    if _is_nameless_header(first, rest):
        return FirstRow.HEADER
    has_data = any(_is_like_its_column(cell, below) for cell, below in columns)
    has_label = any(_labels_its_column(cell, below) for cell, below in columns)
    usual = [naming.is_usual_name(cell) and not _is_like_its_column(cell, below) for cell, below in columns]
    has_usual_names = any(usual[:1]) or sum(usual) > len(usual) / 2
    if has_label or has_usual_names:
        return FirstRow.DOUBT if has_data else FirstRow.HEADER
    if has_data or any(cell in row for cell, _ in columns for row in rest):  # as in a table of edges
        return FirstRow.DATA
    if all(_is_in_another_case(cell, below) for cell, below in columns):
        return FirstRow.HEADER
    return FirstRow.DOUBT


def judge_triples(first: Row, rest: list[Row]) -> FirstRow:
    """Judge the first row of a file of triples, which as a rule has no header."""
    if first[1:2] in (row[1:2] for row in rest):  # the relation recurs
        return FirstRow.DATA
    usual = sum(map(naming.is_usual_name, first))
    if usual == len(first) or " ".join(first).casefold() in _TRIPLE_HEADERS:
        return FirstRow.HEADER
    return FirstRow.DOUBT if usual > len(first) / 2 else FirstRow.DATA


def _values(rows: list[Row], position: int) -> list[str]:
    return [cell for cell in clues.column(rows, position) if cell not in MISSING_WORDS]


def _is_nameless_header(first: Row, rest: list[Row]) -> bool:
    """Tell whether the row is 0, 1, 2, as pandas calls nameless columns, above some column without whole numbers."""
    names = [cell for cell in first if cell]
    if names[:1] != ["0"] or not clues.are_row_numbers(names, least=2):
        return False
    columns = (_values(rest, at) for at in range(len(first)))
    return any(cells and not any(map(str.isdecimal, cells)) for cells in columns)


def _is_like_its_column(cell: str, below: list[str]) -> bool:
    """Tell whether the cell is a number or a date, recurs below, or is a numbered code like the cells below."""
    if clues.is_number(cell) or clues.is_date(cell):
        return True
    shape = clues.shape(cell)
    if clues.NUMBER_MARK not in shape:  # only the cell itself has this shape, so no other shape is needed
        return cell in below
    return shape in map(clues.shape, below)


def _labels_its_column(cell: str, below: list[str]) -> bool:
    """Tell whether the cell is a word above numbers, dates, flags or numbered codes."""
    if not below or _is_like_its_column(cell, below):
        return False
    if clues.are_numbers(below) or all(map(clues.is_date, below)):
        return True
    if {value.casefold() for value in below} <= {"true", "false", "yes", "no"}:
        return cell.casefold() not in clues.SET | clues.UNSET
    return clues.shape(cell) == cell and all(clues.shape(value) != value for value in below)


def _is_in_another_case(cell: str, below: list[str]) -> bool:
    """Tell whether the cells below agree on their use of capitals, and this cell differs."""
    styles = {(value[0].isupper(), value.isupper()) for value in below}
    return len(below) > 1 and len(styles) == 1 and (cell[0].isupper(), cell.isupper()) not in styles
