"""The one place that settles whether a text file's first row is a header, and that asks where the row is in doubt."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from xrm.data.tables import clues, first_rows, titles
from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.first_rows import FirstRow
from xrm.data.tables.options import FileOptions
from xrm.data.tables.sheet import Row, listing
from xrm.errors import Ambiguous, Offer

Judge: TypeAlias = Callable[[DelimitedSheet], FirstRow]
"""Weighs the first row of a sheet's sample, by what is usual for one kind of file."""

AS_HEADER = Offer({"header": True}, "that line names the columns")
_LONG_FILE = 30  # rows; from here on, even a short first line is odd if no other line shares a cell with it
_LEAST_BASKETS = 4  # to show how the file spells its items


def settle_header(
    sheet: DelimitedSheet, options: FileOptions, judge: Judge, names: Sequence[str] = (), *, trusts_names: bool = True
) -> bool:
    """Move the sheet past its title and header, and tell whether it has a header.

    The `header` option decides. Without the option, a row that has the `names` which the caller looks for is the
    header. Any other row is left to the judge, and the judge's doubt is raised as a question. Without `trusts_names`,
    the judge sees a row with those names too.
    """
    names = [name for name in names if not name.isdecimal()]  # a number chooses a column without naming it
    if options.skip_rows is None and options.header is not False:
        titles.skip_title(sheet, names)
    if options.header is not None:
        if options.header:
            sheet.take_header()
        return options.header
    if not sheet.sample:
        return False
    is_named = first_rows.has_names(sheet.sample[0], names)
    verdict = FirstRow.HEADER if is_named and trusts_names else judge(sheet)
    if is_named and verdict is FirstRow.DATA:
        verdict = FirstRow.DOUBT
    if verdict is FirstRow.DOUBT:
        raise header_question(sheet, AS_HEADER, titles.AS_DATA)
    if verdict is FirstRow.HEADER:
        sheet.take_header()
        titles.refuse_trimmings(sheet)
    return verdict is FirstRow.HEADER


def header_question(sheet: DelimitedSheet, *offers: Offer) -> Ambiguous:
    doubt = f"line {sheet.sample_lines[0]} may be a header or data: {listing(sheet.sample[0])}"
    return sheet.question(doubt, *offers)


def expect_header(sheet: DelimitedSheet) -> FirstRow:
    """Take any first row for the header, as a user who chooses columns by name does."""
    return FirstRow.HEADER


def judge_table(sheet: DelimitedSheet) -> FirstRow:
    """Judge a relation or a trace, which is as likely to have a header as not."""
    return first_rows.judge_table(sheet.sample[0], sheet.sample[1:])


def judge_triples(sheet: DelimitedSheet) -> FirstRow:
    return first_rows.judge_triples(sheet.sample[0], sheet.sample[1:])


def judge_named_columns(sheet: DelimitedSheet) -> FirstRow:
    """Judge a table whose items are made of its columns' names, and which therefore has a header as a rule."""
    first, *rest = sheet.sample
    positions = range(len(first))
    if first_rows.is_plain_header(first, rest):
        return FirstRow.HEADER
    if clues.are_flags([first], positions) and clues.are_flags(rest, positions):
        return FirstRow.DATA
    verdict = first_rows.judge_table(first, rest)
    if verdict is FirstRow.DATA:
        raise header_question(sheet, titles.AS_DATA, AS_HEADER)
    novelty = clues.Novelty(sheet.sample[: clues.CLOSE_LOOK])
    is_only_novel_row = novelty.is_novel(first) and not any(map(novelty.is_novel, rest[: clues.GLANCE]))
    return FirstRow.HEADER if is_only_novel_row and not any(map(clues.is_number, first)) else verdict


def judge_baskets(sheet: DelimitedSheet, options: FileOptions, *, is_layout_open: bool) -> FirstRow:
    """Judge a file in which any line could be a basket. Only a first line that shares no cell is in doubt."""
    first, *rest = sheet.sample
    if first_rows.is_plain_header(first, rest):
        return FirstRow.HEADER
    if options.skip_rows is None:
        titles.doubt_title(sheet)
    rows = sheet.sample[: clues.CLOSE_LOOK]
    novelty = clues.Novelty(rows)
    if len(rest) <= 1 or any(map(clues.is_number, first)) or not novelty.is_novel(first):
        return FirstRow.DATA
    is_widest = len(first) >= sheet.width > 1
    is_oddly_novel = novelty.is_rare(1) and (is_widest or len(rows) >= _LONG_FILE)
    stands_out = is_oddly_novel or _is_spelt_as_title(first, rows[1:])
    may_be_table = is_widest and clues.is_rectangular(sheet.sample) and not all(map(novelty.is_novel, rows))
    if is_layout_open and stands_out and not may_be_table:
        above_baskets = Offer({"header": True, "layout": "baskets"}, "that line is a header above baskets")
        raise header_question(sheet, above_baskets, titles.AS_DATA)
    return FirstRow.DOUBT if stands_out or (may_be_table and is_layout_open) else FirstRow.DATA


def _is_spelt_as_title(first: Row, rest: list[Row]) -> bool:
    """Tell whether a row is one cell with a capital letter or a closing colon, which no item below has."""
    if len(first) > 1 or len(rest) < _LEAST_BASKETS:
        return False
    title = first[0]
    items = [cell for row in rest for cell in row]
    has_only_capital = title != title.lower() and all(item == item.lower() for item in items)
    has_only_colon = title.endswith(":") and not any(item.endswith(":") for item in items)
    return has_only_capital or has_only_colon
