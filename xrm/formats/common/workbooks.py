"""Writing xlsx that is fit to be handed on: text stays text, figures have formats, and each table has a filter."""

import datetime
import io
import math
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import IO, Any

import polars as pl

from xrm.base import limits
from xrm.base.messages import quoted
from xrm.data.tables.cells import as_text
from xrm.errors import InputError
from xrm.formats.common.flat import Fact, with_sets_as_text
from xrm.formats.common.inputs import Input

FACTS_SHEET = "How it was made"

_CATALOGUE_BYTES = 2**20  # far more than the part that names a workbook's sheets needs
_SHEET_NAME = re.compile(r'<(?:\w+:)?sheet\s[^<>]*?\bname="([^"]*)"')
_SHARES = {"support", "confidence", "antecedent_support", "consequent_support", "coverage"}
_EXACT_WHOLE_NUMBERS = 10**15  # Excel keeps 15 digits, so a longer number, such as an id, is written as text
_SMALLEST_FIXED = 0.001  # a column with a smaller number is shown with exponents, and not as 0.000
_MOST_PERCENT_DECIMALS = 6
_WIDEST_COLUMN = 60  # characters; longer text wraps
_NARROWEST_COLUMN = 10
_FILTER_BUTTON_WIDTH = 4
_BOLD_WIDENING = 1.15
_FACT_WIDTHS = (32, 76)
_CREATED = datetime.datetime(1980, 1, 1)  # a fixed time, so that equal results give equal bytes
_TEXT = {"num_format": "@", "text_wrap": True, "valign": "top", "align": "left"}
_HEADER = {"num_format": "@", "bold": True, "font_color": "white", "bg_color": "#1F3864"}


def write_workbook(file: IO[bytes], tables: Mapping[str, pl.DataFrame], facts: Sequence[Sequence[Fact]] = ()) -> None:
    """Write a sheet for each table. The groups of facts, if there are any, go on a last sheet."""
    import xlsxwriter

    for name, table in tables.items():
        _require_room(name, table)
    cells = {name: _as_cells(name, table) for name, table in tables.items()}
    content = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder:
        # In constant memory, each row goes to a temporary file as soon as the next is begun.
        settings = {"constant_memory": True, "tmpdir": folder}
        with xlsxwriter.Workbook(content, settings) as book:
            book.set_properties({"created": _CREATED})
            for name, table in cells.items():
                _write_table(book, name, table)
            if facts:
                _write_facts(book, facts)
    file.write(content.getbuffer())


def _require_room(name: str, table: pl.DataFrame) -> None:
    instead = "Filter the results first, or write a .csv or .parquet file"
    if table.height >= limits.SHEET_ROWS:
        raise InputError(
            f"a sheet of Excel holds {limits.SHEET_ROWS - 1:,} rows below its header, "
            f"and the sheet {quoted(name)} would need {table.height:,}. {instead}"
        )
    if table.width > limits.SHEET_COLUMNS:
        raise InputError(
            f"a sheet of Excel holds {limits.SHEET_COLUMNS:,} columns, "
            f"and the sheet {quoted(name)} would need {table.width:,}. {instead}"
        )


def _as_cells(name: str, table: pl.DataFrame) -> pl.DataFrame:
    """Give a table whose columns all hold text, truth values or numbers that Excel keeps whole."""
    columns = []
    for column in with_sets_as_text(table):
        is_too_long = column.dtype.is_integer() and (column.abs() >= _EXACT_WHOLE_NUMBERS).any()
        is_kept = column.dtype.is_float() or column.dtype.is_integer() or column.dtype == pl.Boolean
        columns.append(column if is_kept and not is_too_long else as_text(column))
    for column in columns:
        if column.dtype == pl.String and _longest(column) > limits.CELL_CHARACTERS // 2:
            for text in column.drop_nulls():
                _require_short(f"the column {quoted(column.name)} of the sheet {quoted(name)}", text)
    return pl.DataFrame(columns)


def _longest(texts: pl.Series) -> int:
    return int(texts.str.len_chars().fill_null(0).to_numpy().max(initial=0))


def _require_short(place: str, text: str) -> None:
    length = len(text.encode("utf-16-le")) // 2  # Excel counts a character such as an emoji twice.
    if length > limits.CELL_CHARACTERS:
        raise InputError(
            f"a cell of Excel holds {limits.CELL_CHARACTERS:,} characters, and {quoted(text)} in {place} "
            f"has {length:,}. Write a .csv or .parquet file instead"
        )


def _write_table(book: Any, name: str, table: pl.DataFrame) -> None:
    sheet = book.add_worksheet(name)
    writers: list[Callable[..., object]] = []
    styles = []
    for position, column in enumerate(table):
        is_text = column.dtype == pl.String
        style = book.add_format(_TEXT if is_text else {"num_format": _number_format(column), "valign": "top"})
        styles.append(style)
        writers.append(_writer_for(sheet, column))
        content_width = _longest(column) + 1 if is_text else 0
        width = max(content_width, len(column.name) * _BOLD_WIDENING + _FILTER_BUTTON_WIDTH, _NARROWEST_COLUMN)
        sheet.set_column(position, position, min(width, _WIDEST_COLUMN))
        _require_short(f"the header of the sheet {quoted(name)}", column.name)
        header = book.add_format(_HEADER | {"align": "left" if is_text else "center"})
        _write_text(sheet, 0, position, column.name, header)

    for row, values in enumerate(table.iter_rows(), 1):
        for position, value in enumerate(values):
            if value is not None:
                writers[position](row, position, value, styles[position])

    sheet.autofilter(0, 0, table.height, table.width - 1)
    sheet.freeze_panes(1, 0)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})  # Excel would offer to turn 007 into 7.
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)


def _writer_for(sheet: Any, column: pl.Series) -> Callable[..., object]:
    if column.dtype == pl.String:
        return partial(_write_text, sheet)
    if column.dtype == pl.Boolean:
        return partial(sheet.write_boolean)
    return partial(_write_number, sheet)


def _write_text(sheet: Any, row: int, position: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take such a text for markup of its own. In pieces, the text is escaped like any other.
        sheet.write_rich_string(row, position, "<", "r", text.removeprefix("<r"), style)
    else:
        sheet.write_string(row, position, text, style)


def _write_number(sheet: Any, row: int, position: int, number: float, style: Any) -> None:
    if math.isfinite(number):
        sheet.write_number(row, position, number, style)
    elif not math.isnan(number):  # Excel has no infinity, but sorts text after every number.
        sheet.write_string(row, position, "∞" if number > 0 else "-∞", style)


def _number_format(column: pl.Series) -> str:
    """Choose a format in which the smallest number of the column does not look like zero."""
    if column.dtype.is_integer():
        return "#,##0"
    if not column.dtype.is_float():
        return "General"
    sizes = column.abs()
    smallest = float(sizes.filter(sizes > 0).to_numpy().min(initial=1))
    if column.name in _SHARES:
        decimals = max(1 - math.floor(math.log10(smallest * 100)), 1)
        return f"0.{'0' * min(decimals, _MOST_PERCENT_DECIMALS)}%"
    if column.name == "lift":
        return "#,##0.00"
    if smallest < _SMALLEST_FIXED:
        return f"[>={_SMALLEST_FIXED}]#,##0.000;[<=-{_SMALLEST_FIXED}]-#,##0.000;0.0E+00"
    return "#,##0.000"


def _write_facts(book: Any, groups: Sequence[Sequence[Fact]]) -> None:
    sheet = book.add_worksheet(FACTS_SHEET)
    sheet.hide_gridlines(2)  # on the screen and on paper
    sheet.ignore_errors({"number_stored_as_text": "A1:B1048576"})
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    for position, width in enumerate(_FACT_WIDTHS):
        sheet.set_column(position, position, width)
    label_style = book.add_format(_TEXT | {"bold": True})
    text_style = book.add_format(_TEXT)
    whole_style = book.add_format(_TEXT | {"num_format": "#,##0"})
    share_style = book.add_format(_TEXT | {"num_format": "0.0###%"})
    row = 0
    for facts in groups:
        for label, value in facts:
            _write_text(sheet, row, 0, label, label_style)
            if isinstance(value, str):
                _require_short(f"the sheet {quoted(FACTS_SHEET)}", value)
                _write_text(sheet, row, 1, value, text_style)
            else:
                sheet.write_number(row, 1, value, whole_style if isinstance(value, int) else share_style)
            row += 1
        row += 1


def sheet_names(source: Input) -> list[str]:
    """List the sheets of an xlsx file. Any other source has none, and a damaged file is left to the workbook reader."""
    if source.container != "workbook":
        return []
    try:
        with zipfile.ZipFile(io.BytesIO(source.content)) as archive, archive.open("xl/workbook.xml") as catalogue:
            return _SHEET_NAME.findall(catalogue.read(_CATALOGUE_BYTES).decode(errors="replace"))
    except (KeyError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error):
        return []
