"""What a sample of rows shows about itself. These are observations; `understanding` decides what follows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

from xrm.data.tables.sheet import Row

SET = frozenset({"1", "1.0", "1.00", "1,0", "1,00", "true", "t", "x", "yes", "y"})
UNSET = frozenset({"", "0", "0.0", "0.00", "0,0", "0,00", "false", "f", "?", "no", "n"})
_PLAIN_FLAGS = (SET | UNSET) - {"yes", "y", "no", "n"}  # answers such as these may be attributes worth mining
MISSING = ("NA", "N/A", "#N/A", "NULL", "null", "NaN", "nan", "None", "\\N", "<NA>")

_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DAY = rf"""\d{{4}}([-/.])\d\d?\1\d\d? | \d\d?([-/])\d\d?\2(?:\d\d){{1,2}} | \d\d?\.\d\d?\.(?:\d{{4}}|\d\d)
    | \d\d?[-\ .]+{_MONTH}[-\ ,]+\d{{2,4}} | {_MONTH}\ \d\d?,?\ \d{{4}} | 20\d\d[01]\d[0-3]\d"""
_DATE = re.compile(rf"(?:\w+,\ )?(?:{_DAY})(?:[T\ ,]+\d\d?:\d\d.*)? | \d\d?:\d\d(?::\d\d)?", re.VERBOSE | re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)*")
_ID_WORDS = r"transaction|trans|txn|tx|order|basket|invoice|receipt|cart|session|visit|customer|member|user|bill"
_ID_WORDS += "|respondent|participant"
_ID_NAME = re.compile(rf"(?:{_ID_WORDS})s?(?:id|no|nr|num|number|key)?|t?id|index|row|no|unnamed0|")
_ITEM_NAME = re.compile(
    r"(?:transaction|basket)?(?:item|product|article|sku|good|purchase)s?(?:id|no|name|code|description)?|description|stockcode"
)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def names_an_id(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(_letters(name))) and (bool(_letters(name)) or name in ("", "#"))


def names_an_item(name: str) -> bool:
    return bool(_ITEM_NAME.fullmatch(_letters(name)))


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def list_mark(cells: Sequence[str], marks: str = ",;|") -> str | None:
    """What may separate several items inside these cells."""
    return next((mark for mark in marks if sum(mark in cell for cell in cells) > 0.3 * len(cells)), None)


def padding(rows: Sequence[Row]) -> str | None:
    """The word that fills short rows up to the width of the others, as R's NA does."""
    for mark in set(MISSING).intersection(row[-1] for row in rows) if len(set(map(len, rows))) == 1 else ():
        tails = [row[row.index(mark) :] for row in rows if mark in row]
        if all(set(tail) == {mark} for tail in tails) and max(map(len, tails)) > 1:
            return mark
    return None


def column(rows: Sequence[Row], position: int) -> list[str]:
    """The cells of a column that are not empty."""
    return [row[position] for row in rows if position < len(row) and row[position]]


def are_dates(cells: Sequence[str]) -> bool:
    head = cells[:40]
    return sum(len(cell) > 3 and bool(_DATE.fullmatch(cell)) for cell in head) > len(head) / 2


def are_flags(rows: Sequence[Row], positions: Sequence[int]) -> bool:
    values = ({cell.casefold() for cell in set(column(rows, position))} for position in positions)
    return bool(rows and positions) and all(each <= _PLAIN_FLAGS for each in values)


def are_row_numbers(cells: Sequence[str], least: int = 3) -> bool:
    return (
        len(cells) >= least
        and all(map(str.isdecimal, cells))
        and all(int(b[:18]) == int(a[:18]) + 1 for a, b in pairwise(cells))
    )


def are_numbered_slots(names: Sequence[str]) -> bool:
    """Whether the names only count positions, as in item1, item2, item3 or 0, 1, 2."""
    parts = [re.fullmatch(r"(\D*)(\d{1,6})", name) for name in names]
    if len(parts) < 2 or not all(parts):
        return False
    stems, numbers = zip(*((part[1], int(part[2])) for part in parts if part), strict=True)
    return len(set(stems)) == 1 and numbers[0] <= 2 and all(b == a + 1 for a, b in pairwise(numbers))


def are_ids(rows: Sequence[Row]) -> bool:
    """Whether the first cells are codes with digits, of a kind that no other cell is."""
    firsts, others = column(rows, 0), set(chain.from_iterable(row[1:] for row in rows)) - {""}
    are_codes = len(set(firsts)) > 1 and sum(shape(cell) != cell for cell in firsts) > 0.7 * len(rows)
    return are_codes and bool(others) and set(map(shape, set(firsts))).isdisjoint(map(shape, others))


def shape(cell: str) -> str:
    """The cell with each number as one mark, so that c1 and c20 are alike."""
    return re.sub(r"\d+", "#", cell)


def are_runs(rows: Sequence[Row]) -> bool:
    """Whether equal first cells stand together in many short runs, as the ids of a long table do."""
    firsts = column(rows, 0)
    runs = 1 + sum(a != b for a, b in pairwise(firsts))
    return len(firsts) > runs == len(set(firsts)) >= 5 and all(map(str.isdecimal, firsts))


def has_numeric_fields(rows: Sequence[Row]) -> bool:
    """Whether one column is all numbers, and another has words or fractions. Items are not placed by their kind."""
    columns = [column(rows, n) for n in range(max(map(len, rows)))]
    is_unlike = (sum(not cell.isdecimal() for cell in cells) > 0.8 * len(rows) for cells in columns)
    return any(is_unlike) and any(len(cells) == len(rows) and all(map(str.isdecimal, cells)) for cells in columns)


def is_rectangular(rows: Sequence[Row]) -> bool:
    """Whether rows have one width, or gaps inside them; baskets have neither."""
    widths = Counter(map(len, rows))
    return widths[max(widths, default=0)] > 0.9 * len(rows) or sum("" in row for row in rows) > 0.5 * len(rows)


def repeats_inside_rows(rows: Sequence[Row]) -> bool:
    return sum(len(set(row)) < len(row) for row in rows) > 0.8 * len(rows)


class Novelty:
    """Whether rows share a cell with some other row. A header or a title does not; most baskets do."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows
        self._uses = Counter(chain.from_iterable(map(set, rows)))
        self._uses[""] = 1

    def is_novel(self, row: Row) -> bool:
        return all(self._uses[cell] == 1 for cell in row)

    def is_rare(self, after: int) -> bool:
        """Whether so few of the later rows are novel that one at the top is hardly chance."""
        later = self._rows[after:]
        return len(later) >= 8 and sum(map(self.is_novel, later)) <= 0.02 * len(later)
