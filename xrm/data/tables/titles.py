"""Lines of a text file that are neither header nor data: titles above, and rulers, units and totals below."""

import re
from collections.abc import Sequence

from xrm.base.front_end import option
from xrm.base.messages import quoted
from xrm.data.tables import clues
from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.first_rows import has_names, is_plain_header
from xrm.data.tables.sheet import Row
from xrm.errors import Offer

AS_DATA = Offer({"header": False}, "that line is data like the others")

_TOTAL = r"(?:grand |sub)?totals?|total général|sum|summe|gesamt(?:summe|ergebnis)?"
_FOOTER = re.compile(rf"(?:{_TOTAL}):?|\(\d+ rows?(?: affected)?\)", re.IGNORECASE)
_RULER = re.compile(r"[-+=|]{3,}")
_LONGEST_PREAMBLE = 12  # rows of a report's title, date, filters and the like
_LONGEST_TITLE = 5  # rows; above baskets there is no header to confirm a longer preamble
_TITLE_CELLS = 2  # a label and its value, as in "Printed:, 1 May"
_SENTENCE_WORDS = 3  # an item's name often has two words
_SINGLE_SPACING = 1.5  # lines per row; a double-spaced file has 2
_LEAST_NUMBERS = 5  # below a word, to show that the word is out of place


def skip_title(sheet: DelimitedSheet, names: Sequence[str]) -> None:
    """Pass over short lines that stand above what is plainly a header, or above a row with these names."""
    rows = sheet.sample
    for top in range(1, min(len(rows) - 1, _LONGEST_PREAMBLE)):
        widest_above = max(sum(map(bool, row)) for row in rows[:top])
        if widest_above > _TITLE_CELLS:
            return
        is_wider = len(rows[top]) > widest_above
        if is_wider and (has_names(rows[top], names) or is_plain_header(rows[top], rows[top + 1 :])):
            sheet.skip_to(top)
            return


def doubt_title(sheet: DelimitedSheet) -> None:
    """Ask about a line that may be a title. Above baskets no line is plainly one, since any could be a basket."""
    rows = sheet.sample
    novelty = clues.Novelty(rows[: clues.CLOSE_LOOK])
    candidates = range(min(len(rows) - 2, _LONGEST_TITLE))  # two rows must remain to compare with
    suspects = [at for at in candidates if _may_be_title(sheet, at, novelty)]
    if suspects:
        doubt = f"line {sheet.sample_lines[suspects[0]]}, {quoted(' '.join(rows[suspects[0]]))}, may be a title"
        below = Offer({"skip_rows": sheet.sample_lines[suspects[-1]]}, "the data starts below the title")
        raise sheet.question(doubt, below, AS_DATA)


def _may_be_title(sheet: DelimitedSheet, at: int, novelty: clues.Novelty) -> bool:
    rows = sheet.sample
    row = rows[at]
    words = " ".join(row).split()
    if all(map(clues.is_number, words)):
        return False
    if not novelty.is_novel([cell for cell in row if not clues.is_number(cell)]):
        return False
    if row[0].startswith("#") and not rows[-1][0].startswith("#"):
        return True
    is_rare = novelty.is_rare(at + 1)
    is_one_text = len(row) == 1 or sheet.separator == " "
    if is_one_text and _stands_above_gap(sheet, at) and (len(words) > 1 or is_rare):
        return True
    is_sentence = len(row) == 1 and len(words) >= _SENTENCE_WORDS and is_rare
    return at == 0 and (is_sentence or _go_on_in_numbers(rows))


def _stands_above_gap(sheet: DelimitedSheet, at: int) -> bool:
    """Tell whether a blank line follows the row, in a file that has few blank lines."""
    lines = sheet.sample_lines
    is_single_spaced = lines[-1] - lines[0] < _SINGLE_SPACING * len(lines) + 2
    return is_single_spaced and lines[at + 1] > lines[at] + 1


def _go_on_in_numbers(rows: list[Row]) -> bool:
    later_cells = (cell for row in rows[_LONGEST_TITLE : clues.GLANCE] for cell in row if cell)
    return len(rows) > clues.ENOUGH_ROWS and all(map(clues.is_number, later_cells))


def refuse_trimmings(sheet: DelimitedSheet) -> None:
    """Refuse a ruler, or a row of units or of totals, that would be counted as data below a header."""
    rows = sheet.sample
    if len(rows[1:]) < 2:  # too few to compare the first row with
        return
    fix = f"remove the line, or add {option('header', True)} if the line is data"
    if all(_RULER.fullmatch(cell) for cell in rows[0] if cell) or _starts_with_units(rows):
        raise sheet.error(f"line {sheet.sample_lines[0]} holds units, a ruler or a second header; {fix}")
    last = sheet.last_row()
    if last and _FOOTER.fullmatch(last[0]) and clues.column(rows, 0).count(last[0]) <= 1:
        raise sheet.error(f"the last line, {quoted(last[0])}, holds totals; {fix}")


def _starts_with_units(rows: list[Row]) -> bool:
    """Tell whether the first row has only words, of its own, above columns of numbers."""
    first, *rest = rows
    if any(character.isdigit() for cell in first for character in cell):
        return False
    columns = [clues.column(rest, at) for at, cell in enumerate(first) if cell]
    numeric = [cells for cells in columns if len(cells) >= _LEAST_NUMBERS and clues.are_numbers(cells)]
    # In a row of several cells, one word above numbers may just be a missing value.
    is_odd = len(numeric) > 1 or len(numeric) == len(columns)
    return is_odd and clues.Novelty(rows).is_novel(first)
