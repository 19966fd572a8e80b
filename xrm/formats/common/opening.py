"""From a file or a frame to its tables of results."""

import re
from statistics import median_low

import polars as pl

from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.separators import plausible_separators
from xrm.data.tables.sheet import Row
from xrm.formats.common import printouts
from xrm.formats.common.headers import Header, find_header
from xrm.formats.common.inputs import Input
from xrm.formats.common.table import ResultTable

NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)? ?%?"

_RULING = re.compile(rb"(?m)^[ \t]*[|+][-=+:| ]*[-=][-=+:| ]*$")  # between the rows of Markdown and of Spark's show()
_ESCAPED_QUOTE = re.compile(rb'\\"(?![,;\t\n])')
_STARTS_SET = r"(?:^|[,;]) ?{quote}(?:frozenset\()?[\[{{(]"
_ROWS_LOOKED_AT = 50  # to find a table's usual width


def tables_in(source: Input) -> list[ResultTable]:
    """Give the source's one table or, of a printout, each of its tables."""
    header = find_header(source)
    if not source.is_text:
        return [_table_of_container(source, header)]
    if header is None:
        return [_table_of(source, _without_known_header(source))]
    if header.separator == " " or _defeats_csv(source, header):
        return printouts.tables_in(source, header)

    text = source.text
    if header.separator == "|":
        printouts.refuse_shortened(source, source.lines())
        text = _RULING.sub(b"", text)
    source.pass_over(_lines_with_figures_above(source, header.line), "above the table")
    sheet = DelimitedSheet(source.name, text, header.separator, header.line - 1)
    sheet.take_header()
    return [_table_of(source, sheet)]


def _lines_with_figures_above(source: Input, line: int) -> pl.DataFrame:
    above = pl.DataFrame({"text": source.head.split("\n")[: line - 1]}, schema={"text": pl.String})
    return above.with_row_index("line", 1).filter(pl.col("text").str.contains(r"\d"))


def _defeats_csv(source: Input, header: Header) -> bool:
    """Tell whether the sets stand without the quotes that CSV needs, or hold quotes that R escaped with a backslash."""
    if not header.below:
        return False
    first_row = header.below[0]
    if re.search(r'"\{(?![\'"])', first_row):  # arules' braces, and not Python's
        return _ESCAPED_QUOTE.search(source.text) is not None
    if header.separator not in ",;" or not re.search(_STARTS_SET.format(quote=""), first_row):
        return False
    rows = source.lines()["text"]
    if rows.str.contains(_STARTS_SET.format(quote='"')).any():
        return False
    return rows.str.contains(rf"[\[{{(][^\]}})]*{header.separator}").any()


def _table_of_container(source: Input, header: Header | None) -> ResultTable:
    sheet = source.fresh_sheet()
    if isinstance(sheet, DelimitedSheet):  # a workbook, which may have a title above the header
        if header is None:
            _settle_header(source, sheet)
        else:
            sheet.skip_to(header.line - 2)  # The head's first line is the header that a workbook does not have.
            sheet.take_header()
        return _table_of(source, sheet)
    columns = sheet.columns(range(sheet.width))
    height = len(columns[0]) if columns else 0
    return ResultTable(source.name, sheet.names, columns, pl.int_range(1, height + 1, eager=True))


def _without_known_header(source: Input) -> DelimitedSheet:
    separator = source.options.separator or plausible_separators(source.text)[0]
    sheet = DelimitedSheet(source.name, _RULING.sub(b"", source.text), separator, 0)
    _settle_header(source, sheet)
    return sheet


def _settle_header(source: Input, sheet: DelimitedSheet) -> None:
    """Pass over a title, and take the first full row as the header unless the row holds a figure."""
    if not sheet.sample:
        return
    usual_width = median_low(map(len, sheet.sample[:_ROWS_LOOKED_AT]))
    # A row of one cell is a title. A longer row may lack only some figures, or R's name for the row names.
    first = next(n for n, row in enumerate(sheet.sample) if len(row) >= min(usual_width, 2))
    titles = {"line": sheet.sample_lines[:first], "text": [row[0] for row in sheet.sample[:first]]}
    if first and source.is_text:
        source.pass_over(pl.DataFrame(titles), "above the table")
    sheet.skip_to(first)
    if _is_header(sheet.sample[0]):
        sheet.take_header()


def _is_header(row: Row) -> bool:
    names = [cell for cell in row if cell]
    are_numbered_by_pandas = len(names) > 2 and names == [str(n) for n in range(len(names))]
    return are_numbered_by_pandas or not any(re.fullmatch(NUMBER, cell) for cell in names)


def _table_of(source: Input, sheet: DelimitedSheet) -> ResultTable:
    has_one_longer_row = sheet.header and [len(row) for row in sheet.sample] == [len(sheet.header) + 1]
    if sheet.header and has_one_longer_row:
        sheet.header = ["", *sheet.header]  # R's row names have no title
    columns = sheet.columns(range(sheet.width))
    breaks = [column.str.count_matches("\n", literal=True) for column in columns]
    if not breaks:
        raise source.error("there is no table here")
    lines_per_row = pl.select(pl.sum_horizontal(*breaks) + 1).to_series().cast(pl.Int64)
    first_lines = lines_per_row.cum_sum() - lines_per_row + sheet.skipped + 1
    return ResultTable(source.name, sheet.names, columns, first_lines)
