"""Tables whose cells no CSV reader can tell apart: what pandas and R print, and sets that were saved without quotes.

The header gives a pattern for a whole row. The figures at a row's end then show where the sets end, whatever the items
hold. A table that is too wide for the screen is printed in blocks, each with the rows' labels and some of the columns.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from xrm.base.messages import quoted
from xrm.errors import InputError
from xrm.formats.common.headers import NAMES, SET_NAMES, Header, key_of, names_in, names_results
from xrm.formats.common.inputs import Input
from xrm.formats.common.table import ResultTable

_LABEL = r'(?:\[\d+\]|\d+:?|"\d+")'
_BRACKETED = r"(?:(?:frozen)?set\(.*?\)|<?\{.*?\}>?|\[.*?\]|\(.*?\))"
_WORDS = r"[^\s\[{(]\S*(?: \S+)*?"
_QUOTED = r'"(?:[^"\\]|\\.|"")*"'
_ARROW = r"(?:=+>|-+>)"
# A name may hold single spaces, so one space parts two sides only after a bracket or a quote.
_BETWEEN_SIDES = rf"(?: +{_ARROW} +|  +|\B )"
_SHORTENED = (
    r"^\[\d+ rows x \d+ columns\]$"  # pandas
    r"|(?:^|\s)\.\.\.?\s+\.\.\.(?:\s|$)|\s\.\.\.\s|\S\.\.\.(?:\s\s|\s*\|)|\.\.\.[)}\]]"
    r"|^\[ reached .*max\.print"  # R
    r"|^only showing top \d+ rows?"  # Spark
)
_ROWS_TRIED = 100  # to see whether the rows have labels
_TEXT = pl.col("text")


class NotATable(InputError):
    """The lines below a header are not that header's rows, so the text may have a layout of its own."""


class _PrintedColumns(NamedTuple):
    """Some columns of a table, as they stand below one line of names."""

    names: list[str]
    cells: pl.DataFrame
    """`line`, `label`, and a column for each name."""


def refuse_shortened(source: Input, lines: pl.DataFrame) -> None:
    """Refuse a printout from which rows, columns or the ends of cells were left out."""
    cause = (
        "shows that the table was cut short for printing, so results are missing. "
        "Save the whole table, as with to_csv() in pandas or write() in R"
    )
    source.refuse(lines, _TEXT.str.contains(_SHORTENED), cause)


def tables_in(source: Input, header: Header) -> list[ResultTable]:
    """Read the table below the header, and any further table that is printed below that table."""
    lines = source.lines()
    source.pass_over(lines.filter(pl.col("line") < header.line, _TEXT.str.contains(r"\d")), "above the table")
    lines = lines.filter(pl.col("line") >= header.line)
    is_printed = header.separator == " " and not lines["text"][0].startswith('"')
    if not is_printed:
        block = _read_block(source, header.names, lines[1:], header.separator)
        return [_as_table(source, [block])]
    refuse_shortened(source, lines)
    lines = _with_sets_on_one_line(lines.with_columns(_TEXT.str.replace_all("\t", "  ", literal=True)))
    return [_read_printed(source, part) for part in _cut_at(lines, _table_starts(lines))]


def _with_sets_on_one_line(lines: pl.DataFrame) -> pl.DataFrame:
    """Join the lines of a row that arules broke after each item."""
    goes_on = _TEXT.str.contains(r"^[^}]*,$") & pl.lit(lines["text"].str.contains(r"^\[\d+\]\s+\{").any())
    if not lines.select(goes_on.any()).item():
        return lines
    row = (~goes_on.shift(fill_value=False)).cum_sum().alias("row")
    return lines.group_by(row, maintain_order=True).agg(pl.col("line").first(), _TEXT.str.join(" ")).drop("row")


def _table_starts(lines: pl.DataFrame) -> list[int]:
    """Give the rows that start a table. The first row does."""
    is_wordy = _TEXT.str.contains(r"(?i)anteced|lhs|rule|items") & ~_TEXT.str.contains(r"[\[{]|\d\.\d")
    candidates = lines.with_row_index("row").filter(is_wordy, pl.col("row") > 0)
    return [0, *(row for row, _, text in candidates.iter_rows() if names_results(names_in(text, " "), " "))]


def _cut_at(lines: pl.DataFrame, starts: Sequence[int]) -> list[pl.DataFrame]:
    return [lines[start:end] for start, end in pairwise([*starts, lines.height])]


def _read_printed(source: Input, lines: pl.DataFrame) -> ResultTable:
    """Read one printed table. Each further block starts on the line above a repeat of the first row's label."""
    lines = lines.with_columns(_TEXT.str.strip_suffix("\\").str.strip_chars_end())
    labels = lines["text"].str.extract(rf"^({_LABEL})\s")
    starts = [0]
    if lines.height > 1 and labels[1] is not None:
        is_above_first_row = labels.is_null() & (labels.shift(-1) == labels[1])
        starts = is_above_first_row.arg_true().to_list()

    blocks: list[_PrintedColumns] = []
    for part in _cut_at(lines, starts):
        block = _read_block(source, names_in(part["text"][0], " "), part[1:], " ")
        if blocks and not block.cells["label"].equals(blocks[0].cells["label"]):
            raise source.error("the rows below are not the rows of the columns above", part["line"][0])
        blocks.append(block)
    return _as_table(source, blocks)


def _as_table(source: Input, blocks: list[_PrintedColumns]) -> ResultTable:
    names = [name for block in blocks for name in block.names]
    columns = [column for block in blocks for column in block.cells.drop("line", "label")]
    return ResultTable(source.name, names, columns, blocks[0].cells["line"])


def _read_block(source: Input, names: list[str], rows: pl.DataFrame, separator: str) -> _PrintedColumns:
    """Cut the rows into cells. Below the last row there may be other text, which is pointed out."""
    patterns = [_row_pattern(names, separator, has_labels=has_labels) for has_labels in (True, False)]
    sample = rows["text"].head(_ROWS_TRIED)
    pattern = max(patterns, key=lambda pattern: sample.str.contains(pattern).sum())
    cells = rows.select("line", _TEXT.str.extract_groups(pattern).struct.unnest())
    is_unfit = cells["label"].is_null()

    has_row_below = (~is_unfit).cum_sum(reverse=True) > 0
    looks_like_row = rows["text"].str.contains(rf'^(?:{_LABEL}[\s,;]|["\[{{(]|frozenset)')
    is_fault = is_unfit & (has_row_below | looks_like_row | pl.Series([is_unfit.all()]))
    if is_fault.any():
        cause = f"is not a row of the columns {', '.join(map(quoted, names))}"
        raise NotATable(str(source.fault(rows.filter(is_fault), cause)))
    source.pass_over(rows.filter(is_unfit), "below the table")
    cells = cells.filter(~is_unfit)
    return _PrintedColumns(names, cells.with_columns(_unquoted(column) for column in cells.drop("line", "label")))


def _unquoted(cells: pl.Series) -> pl.Series:
    is_quoted = cells.str.starts_with('"')
    if not is_quoted.any():
        return cells
    inner = cells.str.strip_prefix('"').str.strip_suffix('"').str.replace_many(['\\"', '""'], ['"', '"'])
    return inner.zip_with(is_quoted, cells)


def _row_pattern(names: list[str], separator: str, *, has_labels: bool) -> str:
    """Make the regular expression of a row, with a group for the label and one for each column."""
    is_spaced = separator == " "
    gap = " +" if is_spaced else f" *{pl.escape_regex(separator)} *"
    pattern = f"^(?P<label>{_LABEL}){gap}" if has_labels else "^(?P<label>)"
    keys = [key_of(name) for name in names]
    for position, key in enumerate(keys):
        pattern += f"(?P<c{position}>{_cell_pattern(key, separator)})"
        if position == len(keys) - 1:
            pattern += "$"
        elif is_spaced and key in SET_NAMES and keys[position + 1] in SET_NAMES:
            pattern += _BETWEEN_SIDES
        else:
            pattern += gap
    return pattern


def _cell_pattern(key: str, separator: str) -> str:
    is_spaced = separator == " "
    if key not in SET_NAMES:
        # Among spaces, any other cell must be a figure: a word could as well belong to the items beside it.
        figure = r"[-+.\d][^ ]*|NaN|NA|<NA>|-?[Ii]nf|None|True|False|TRUE|FALSE"
        return f"{_QUOTED}|{figure}" if is_spaced else f'{_QUOTED}|[^"{pl.escape_regex(separator)}]*'
    side = f"{_BRACKETED}|{_WORDS}" if is_spaced else f'{_BRACKETED}|[^"{{{pl.escape_regex(separator)}]*'
    if key in NAMES["rule"]:
        side = f"(?:{side}) *{_ARROW} *(?:{side})"
    return f"{_QUOTED}|{side}"
