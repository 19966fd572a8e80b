"""What a sample of rows shows about itself. These are observations; the callers decide what follows."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, pairwise, zip_longest

from xrm.data.tables.cells import MISSING_WORDS
from xrm.data.tables.sheet import Row

SPREADSHEET_ERRORS = ("#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")
SET = frozenset({"1", "1.0", "1.00", "1,0", "1,00", "true", "t", "x", "yes", "y"})
UNSET = frozenset(
    {"", "0", "0.0", "0.00", "0,0", "0,00", "false", "f", "?", "no", "n", *map(str.casefold, MISSING_WORDS)}
)
_PLAIN_FLAGS = (SET | UNSET) - {"yes", "y", "no", "n"}  # answers such as these may be attributes worth mining

NUMBER_MARK = "#"
"""Stands for a number in the shape of a cell."""

GLANCE = 40
"""Rows enough to tell what kind of cell a column holds."""
CLOSE_LOOK = 400
"""Rows enough to tell which cells recur."""
ENOUGH_ROWS = 8
"""In fewer rows, any pattern may be chance."""
NEARLY_ALL = 0.9
"""The share of rows that shows a rule, leaving room for a footer or a few gaps."""
_MOST = 0.8  # the share of rows that shows a habit, which has more exceptions than a rule
_CODES_SHARE = 0.7  # some hexadecimal ids happen to have no digit
_LISTS_SHARE = 0.3  # a list of one item shows no mark, and many baskets have one item
_RARE_SHARE = 0.02  # what fewer than one row in fifty does, the first row hardly does by chance
_LEAST_RUNS = 5  # fewer runs of equal cells also occur in sorted baskets
_SHORTEST_DATE = 4  # as in 9:30
_MOST_DIGITS = 18  # keeps a huge number cheap to convert

_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DAY = rf"""\d{{4}}([-/.])\d\d?\1\d\d? | \d\d?([-/])\d\d?\2(?:\d\d){{1,2}} | \d\d?\.\d\d?\.(?:\d{{4}}|\d\d)
    | \d\d?[-\ .]+{_MONTH}[-\ ,]+\d{{2,4}} | {_MONTH}\ \d\d?,?\ \d{{4}} | 20\d\d[01]\d[0-3]\d"""
_DATE = re.compile(rf"(?:\w+,\ )?(?:{_DAY})(?:[T\ ,]+\d\d?:\d\d.*)? | \d\d?:\d\d(?::\d\d)?", re.VERBOSE | re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)*(?:[eE][+-]\d+)?")


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def are_numbers(cells: Sequence[str]) -> bool:
    """Tell whether there are cells, and all of them are numbers."""
    return bool(cells) and all(map(is_number, cells))


def is_date(cell: str) -> bool:
    return len(cell) >= _SHORTEST_DATE and bool(_DATE.fullmatch(cell))


def are_dates(cells: Sequence[str]) -> bool:
    """Tell whether most of the first cells are dates or times."""
    head = cells[:GLANCE]
    return sum(map(is_date, head)) > len(head) / 2


def column(rows: Sequence[Row], position: int) -> list[str]:
    """Give the cells of a column that are not empty."""
    return [row[position] for row in rows if position < len(row) and row[position]]


def columns_of(rows: Sequence[Row]) -> list[tuple[str, ...]]:
    """Give every column, with an empty cell where a row is too short."""
    return list(zip_longest(*rows, fillvalue=""))


def shape(cell: str) -> str:
    """Replace each number in the cell by one mark, so that c1 and c20 are alike."""
    return _DIGITS.sub(NUMBER_MARK, cell)


def list_mark(cells: Sequence[str], marks: str = ",;|") -> str | None:
    """Find the mark that may separate several items inside these cells."""
    for mark in marks:
        if sum(mark in cell for cell in cells) > _LISTS_SHARE * len(cells):
            return mark
    return None


def padding(rows: Sequence[Row]) -> str | None:
    """Find the word that fills short rows up to the width of the others, as R's NA does."""
    if len(set(map(len, rows))) != 1:
        return None
    for mark in set(MISSING_WORDS).intersection(row[-1] for row in rows):
        tails = [row[row.index(mark) :] for row in rows if mark in row]
        if all(set(tail) == {mark} for tail in tails) and max(map(len, tails)) > 1:
            return mark
    return None


def are_flags(rows: Sequence[Row], positions: Sequence[int]) -> bool:
    """Tell whether these columns hold nothing but 0 and 1, true and false, or the like."""
    if not rows or not positions:
        return False
    return all(cell.casefold() in _PLAIN_FLAGS for position in positions for cell in set(column(rows, position)))


def are_flags_with_slips(rows: Sequence[Row], positions: Sequence[int]) -> bool:
    """Tell whether these columns hold flags, but for a rare cell that is no number either, such as #VALUE!."""
    # A table of flags has few distinct cells, however wide the table is.
    slips = {cell for cell in set(chain.from_iterable(rows)) if cell.casefold() not in _PLAIN_FLAGS}
    if not slips:
        return bool(rows and positions)
    for position in positions:
        others = [cell for cell in column(rows, position) if cell in slips]
        if len(others) > (1 - NEARLY_ALL) * len(rows) or any(map(is_number, others)):
            return False
    return bool(rows and positions)


def are_row_numbers(cells: Sequence[str], least: int = 3) -> bool:
    """Tell whether there are at least `least` cells, and they count up by one."""
    if len(cells) < least or not all(map(str.isdecimal, cells)):
        return False
    numbers = (int(cell[:_MOST_DIGITS]) for cell in cells)
    return all(later == earlier + 1 for earlier, later in pairwise(numbers))


def are_numbered_slots(names: Sequence[str]) -> bool:
    """Tell whether the names only count positions, as in item1, item2, item3 or 0, 1, 2."""
    matches = [re.fullmatch(r"(\D*)(\d{1,6})", name) for name in names]
    parts = [match for match in matches if match]
    if len(parts) < len(names) or not are_row_numbers([part[2] for part in parts], least=2):
        return False
    has_one_stem = len({part[1] for part in parts}) == 1
    return has_one_stem and int(parts[0][2]) in (0, 1, 2)  # from 2, where an id took the first place


def are_ids(rows: Sequence[Row]) -> bool:
    """Tell whether the first cells are codes with digits, of a kind that no other cell is."""
    firsts = column(rows, 0)
    others = set(chain.from_iterable(row[1:] for row in rows)) - {""}
    if not others or len(set(firsts)) <= 1:
        return False
    if not set(map(shape, set(firsts))).isdisjoint(map(shape, others)):
        return False
    with_digits = sum(shape(cell) != cell for cell in firsts)
    return with_digits > _CODES_SHARE * len(rows)


def stand_in_runs(cells: Sequence[str]) -> bool:
    """Tell whether some cells are equal, and equal cells always stand together."""
    runs = 1 + sum(earlier != later for earlier, later in pairwise(cells))
    return len(cells) > runs == len(set(cells))


def are_runs(rows: Sequence[Row]) -> bool:
    """Tell whether the first cells are numbers in many short runs, as the ids of a long table are."""
    firsts = column(rows, 0)
    return stand_in_runs(firsts) and len(set(firsts)) >= _LEAST_RUNS and all(map(str.isdecimal, firsts))


def has_numeric_fields(rows: Sequence[Row]) -> bool:
    """Tell whether one column is all numbers, and another has words or fractions. Items are not placed by kind."""
    columns = columns_of(rows)
    has_numbers = any(all(map(str.isdecimal, cells)) for cells in columns)
    counts_of_others = (len(cells) - cells.count("") - sum(map(str.isdecimal, cells)) for cells in columns)
    return has_numbers and max(counts_of_others) > _MOST * len(rows)


def is_rectangular(rows: Sequence[Row]) -> bool:
    """Tell whether the rows have one width, or gaps inside them. Baskets have neither."""
    widths = Counter(map(len, rows))
    full_rows = widths[max(widths, default=0)]
    if full_rows > NEARLY_ALL * len(rows):
        return True
    rows_with_gaps = sum("" in row for row in rows)
    return rows_with_gaps > len(rows) / 2


def repeats_inside_rows(rows: Sequence[Row]) -> bool:
    """Tell whether most rows hold some cell twice, which baskets rarely do."""
    return sum(len(set(row)) < len(row) for row in rows) > _MOST * len(rows)


class Novelty:
    """Tells whether rows share a cell with some other row. A header or a title does not; most baskets do."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows

    def is_novel(self, row: Row) -> bool:
        """Tell whether each of the row's cells stands in only one of the rows."""
        return all(self._uses[cell] == 1 for cell in row)

    @cached_property
    def _uses(self) -> Counter[str]:
        uses = Counter(chain.from_iterable(map(set, self._rows)))
        uses[""] = 1
        return uses

    def is_rare(self, after: int) -> bool:
        """Tell whether so few of the later rows are novel that a novel row at the top is hardly chance."""
        later = self._rows[after:]
        return len(later) >= ENOUGH_ROWS and sum(map(self.is_novel, later)) <= _RARE_SHARE * len(later)
