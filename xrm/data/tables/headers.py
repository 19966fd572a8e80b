"""The top of a text file: a title, a header, or data from the first line."""

import re
from collections.abc import Sequence

from xrm.base.messages import quoted
from xrm.data.tables import clues
from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.sheet import Row, listing

_AS_DATA = "--no-header", "it is data like the other lines"
_TOTAL = r"(?:grand |sub)?totals?|total général|sum|summe|gesamt(?:summe|ergebnis)?"
_FOOTER = re.compile(rf"(?:{_TOTAL}):?|\(\d+ rows?(?: affected)?\)", re.IGNORECASE)


def skip_title(sheet: DelimitedSheet, wanted: Sequence[str] = ()) -> None:
    """Pass over short lines that stand above what is plainly a header, or above the wanted columns' names."""
    rows = sheet.sample
    for top in range(1, min(len(rows) - 1, 12)):
        above = max(sum(map(bool, row)) for row in rows[:top])
        if above > 2:
            return
        is_named = bool(wanted) and {name.casefold() for name in wanted} <= {cell.casefold() for cell in rows[top]}
        if above < len(rows[top]) and (is_named or is_plain_header(rows[top], rows[top + 1 :])):
            sheet.skip_to(top)
            return


def is_plain_header(first: Row, rest: list[Row]) -> bool:
    """Whether the row's words name columns, or the cells below it are of another kind."""
    names = [cell for cell in first if cell]
    if any(map(clues.names_an_id, names)) and any(map(clues.names_an_item, names)):
        return True
    if not rest or clues.are_dates(names):
        return False
    if not first[0] and clues.are_row_numbers(
        clues.column(rest, 0), least=len(rest)
    ):  # as pandas and R save their index
        return True
    fits = max(map(len, rest)) <= len(first) + 1
    flags = [n for n in range(len(first)) if clues.column(rest, n) and clues.are_flags(rest, [n])] if fits else []
    if flags and 2 * len(flags) >= len(first) and not clues.are_flags([first], flags):
        is_numeric = all(map(clues.is_number, names))
        is_filled = all(len(clues.column(rest, n)) > len(rest) / 2 for n in flags) or any("" in row for row in rest)
        if is_filled and (not is_numeric or clues.repeats_inside_rows(rest)):
            return True
    if len(set(names)) < len(names) or not {cell for row in rest for cell in row}.isdisjoint(names):
        return False
    if slots := next((each for each in (names, names[1:], names[2:]) if clues.are_numbered_slots(each)), None):
        stems = {cell.rstrip("0123456789") for row in rest for cell in row[len(first) - len(slots) :] if cell}
        return slots[0].rstrip("0123456789") not in stems
    if any(map(clues.is_number, names)):
        return False
    return names_columns(first) or (len(first) > 1 and max(map(len, rest)) <= len(first) and _has_typed_columns(rest))


def names_columns(row: Row) -> bool:
    return any(map(clues.names_an_item, row)) or clues.names_an_id(row[0])


def _has_typed_columns(rows: list[Row]) -> bool:
    """Whether a column holds only numbers or dates, or each has values that recur in it, as attributes do."""
    columns = [clues.column(rows, n) for n in range(max(map(len, rows)))]
    full = [cells for cells in columns if len(cells) > 0.9 * len(rows)]
    if any(all(map(clues.is_number, cells)) or clues.are_dates(cells) for cells in full):
        return True
    return clues.is_rectangular(rows) and len(rows) >= 8 and all(len(set(cells)) < len(cells) for cells in columns)


def doubt_title(sheet: DelimitedSheet) -> None:
    """Above baskets nothing is plainly a title, since any line could be a basket. So ask where one may be."""
    rows, lines = sheet.sample, sheet.sample_lines
    novelty = clues.Novelty(rows[:400])
    is_single_spaced = len(rows) > 2 and lines[-1] - lines[0] < 1.5 * len(rows) + 2
    suspects = []
    for n, row in enumerate(rows[: min(len(rows) - 2, 5)]):
        words = [word for cell in row for word in cell.split()]
        if not novelty.is_novel([cell for cell in row if not clues.is_number(cell)]) or all(
            map(clues.is_number, words)
        ):
            continue
        is_remark = row[0].startswith("#") and not rows[-1][0].startswith("#")
        is_alone, is_rare = len(row) == 1 or sheet.separator == " ", novelty.is_rare(n + 1)
        is_set_apart = is_single_spaced and lines[n + 1] > lines[n] + 1 and is_alone and (len(words) > 1 or is_rare)
        is_sentence = n == 0 and is_alone and len(words) > 2 and is_rare and len(row) == 1
        among_numbers = n == 0 and all(clues.is_number(cell) for later in rows[5:50] for cell in later if cell)
        if is_remark or is_set_apart or is_sentence or (among_numbers and len(rows) > 8):
            suspects.append(n)
    if suspects:
        doubt = f"line {lines[suspects[0]]}, {quoted(' '.join(rows[suspects[0]]))}, may be a title"
        raise sheet.question(doubt, (f"--skip-rows {lines[suspects[-1]]}", "the data starts below it"), _AS_DATA)


def looks_like_data(first: Row, rest: list[Row]) -> bool:
    """Whether a cell is a number or a date, recurs in its column, or is a numbered code like those below it."""
    return any(
        clues.is_number(cell)
        or clues.are_dates([cell])
        or clues.shape(cell) in set(map(clues.shape, clues.column(rest[:200], n)))
        for n, cell in enumerate(first)
        if cell
    )


def heads_a_table(sheet: DelimitedSheet) -> bool:
    """A table has a header as a rule, so only a first row that looks like the others is in doubt."""
    first, *rest = sheet.sample
    if clues.are_flags([first], range(len(first))) and clues.are_flags(rest, range(len(first))):
        return False
    if looks_like_data(first, rest):
        doubt = f"line {sheet.sample_lines[0]} may not be a header: {listing(first)}"
        raise sheet.question(doubt, ("--header", "it names the columns"), _AS_DATA)
    return True


def doubt_header(sheet: DelimitedSheet, *, is_layout_open: bool) -> None:
    """Ask about a first row that shares no cell with the others, where that is unusual or the rows make a table."""
    rows = sheet.sample
    first, novelty = rows[0], clues.Novelty(rows[:400])
    if len(rows) < 3 or any(map(clues.is_number, first)) or not novelty.is_novel(first):
        return
    is_wide = len(first) >= max(map(len, rows)) > 1
    may_be_table = is_wide and clues.is_rectangular(rows) and not all(map(novelty.is_novel, rows[:400]))
    if (novelty.is_rare(1) and (is_wide or len(rows) >= 30)) or (may_be_table and is_layout_open):
        choices = [("--header", "it names the columns")]
        if is_layout_open and not may_be_table:
            choices = [("--header --layout baskets", "it is a header above baskets")]
        doubt = f"line {sheet.sample_lines[0]} may be a header: {listing(first)}"
        raise sheet.question(doubt, *choices, _AS_DATA)


def refuse_trimmings(sheet: DelimitedSheet) -> None:
    """Below a header, a ruler or a row of units or of totals would be counted as data."""
    rows, last = sheet.sample, sheet.last_row()
    if len(rows) < 3:
        return
    filled = [n for n, cell in enumerate(rows[0]) if cell]
    numeric = [n for n in filled if len(below := clues.column(rows[1:], n)) > 4 and all(map(clues.is_number, below))]
    is_odd = numeric and not any(character.isdigit() for n in filled for character in rows[0][n])
    is_ruler = all(re.fullmatch(r"[-+=|]{3,}", rows[0][n]) for n in filled)
    fix = "remove it, or add --header if it is data"
    if is_ruler or (is_odd and (len(numeric) > 1 or len(filled) == 1) and clues.Novelty(rows).is_novel(rows[0])):
        raise sheet.error(f"line {sheet.sample_lines[0]} holds units, a ruler or a second header; {fix}")
    if last and _FOOTER.fullmatch(last[0]) and clues.column(rows, 0).count(last[0]) < 2:
        raise sheet.error(f"the last line, {quoted(last[0])}, holds totals; {fix}")
