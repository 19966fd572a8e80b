"""The tables that R's arulesSequences makes of sequential patterns and of their rules."""

import re

import polars as pl

from xrm.formats.common import opening
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import Format
from xrm.formats.common.sequential import gap_in_words, sequential_listing, split_twice
from xrm.formats.common.workbooks import FACTS_SHEET, sheet_names

_HEADER = re.compile(r'(?m)\A\s*(?:"?"?[,;\t]\s*)?"?(?:sequence|rule)"?(?:[,;\s]|$).*\n\s*(?:"?\w*"?[,;\s]\s*)?"?<\{')
_INSPECTED = re.compile(r"\s*(?:items|lhs +rhs) +support.*\n\s*1 +<\{")
_SEQUENCE = r"<\{.*\}>"
_ROW = rf'^(?:"?[^"<,;\s]*"?[,;\s]\s*)?"?(?<text>{_SEQUENCE})"?(?<figures>[^>]*)$'
_ARROW = "}> => <{"
_BETWEEN_STEPS = "},{"
_ITEM = r"(?:[\[(][^,\[\]()]*,[^,\[\]()]*[\])]|[^,])+"  # a comma in an interval, as in x=[1,5), is part of a name


class ArulesSequences(Format):
    """What `write()` or `as(x, "data.frame")` makes of cspade's patterns, or of the rules induced from them."""

    options = ("max_gap",)

    def has_marked(self, source: Input) -> bool:
        if FACTS_SHEET in sheet_names(source):  # xrm's own workbook has several sheets, and so no one head.
            return False
        has_lists = source.frame is not None and any(kind.is_nested() for kind in source.frame.dtypes)
        may_be_from_r = source.container in ("text", "workbook", "frame") and not has_lists
        return may_be_from_r and bool(_HEADER.match(source.head) or _INSPECTED.match(source.head))

    def read(self, source: Input) -> list[Listing]:
        if source.is_text and not source.text.strip(b'" \n'):  # what write() makes of no results
            return [sequential_listing(source, _steps_of, queries=pl.DataFrame())]
        if _INSPECTED.match(source.head):
            raise source.error("inspect() breaks a sequence over lines. Save the results with write() instead")
        rows = _rows_of_text(source) if source.is_text else _rows_of_table(source)
        limit = gap_in_words(source)
        source.notes.append(f"a support is taken as the share of sequences that have the steps in order, {limit}")
        source.refuse(rows, ~pl.col("text").str.contains(f"^{_SEQUENCE}$").fill_null(False), "is not a sequence")
        is_rule = pl.col("text").str.contains(_ARROW, literal=True)
        if not rows.select(is_rule.any()).item():
            return [sequential_listing(source, _steps_of, queries=rows.rename({"text": "items"}))]
        source.refuse(rows, ~is_rule, "is not a rule, as other rows are")
        antecedents = pl.col("text").str.split(_ARROW).list.first() + "}>"
        rules = rows.with_columns(antecedent=antecedents).rename({"text": "consequent"})
        return [sequential_listing(source, _steps_of, rules=rules)]


def _steps_of(texts: pl.Series) -> pl.Series:
    """Split a sequence into its steps. A rule has the steps of both its sides."""
    inner = texts.str.strip_prefix("<{").str.strip_suffix("}>").str.replace(_ARROW, _BETWEEN_STEPS, literal=True)
    return split_twice(inner, _BETWEEN_STEPS, _items_of)


def _items_of(steps: pl.Series) -> pl.Series:
    # arules joins items by a bare comma, so a comma before a space is part of a name.
    return steps.str.extract_all(rf"(?:, |{_ITEM})+").list.eval(pl.element().str.strip_chars())


def _rows_of_text(source: Input) -> pl.DataFrame:
    """Give each row's `line`, its sequence or rule as `text`, and its figures. R may leave the commas unquoted."""
    lines = source.lines()
    header = lines["text"][0]
    separator = next((mark for mark in "\t;," if mark in header), None)
    names = [name.strip().strip('"') for name in header.split(separator)]
    if names[0] == "":  # the title of the row names
        names = names[1:]
    if names[0] not in ("sequence", "rule"):
        raise source.error("this is not arulesSequences' table, whose first column is 'sequence' or 'rule'")

    rows = lines[1:].with_columns(whole=pl.col("text")).with_columns(pl.col("text").str.extract_groups(_ROW))
    rows = rows.select("line", "whole", pl.col("text").struct.unnest())
    source.refuse(rows, pl.col("text").is_null(), "has no sequence such as <{a},{b,c}>", "whole")
    cells = pl.col("figures").str.extract_all(r"\S+")
    if separator is not None:
        cells = pl.col("figures").str.split(separator).list.slice(1)
    rows = rows.with_columns(figures=cells)
    is_uneven = pl.col("figures").list.len() != len(names) - 1
    source.refuse(rows, is_uneven, "does not have a cell for each column", "whole")
    columns = {name: pl.col("figures").list.get(at).str.strip_chars('" ') for at, name in enumerate(names[1:])}
    unescaped = pl.col("text").str.replace_all(r'\\"|""', '"')
    return rows.select("line", unescaped, *(cells.alias(_column_name(name)) for name, cells in columns.items()))


def _rows_of_table(source: Input) -> pl.DataFrame:
    (table,) = opening.tables_in(source)
    sets = [position for position, name in enumerate(table.names) if name in ("sequence", "rule")]
    if len(sets) != 1:
        raise source.error("this is not arulesSequences' table, which has a column 'sequence' or 'rule'")
    figures = {_column_name(table.names[at]): table.column(at) for at in range(sets[0] + 1, table.width)}
    return pl.DataFrame({"line": table.lines, "text": table.column(sets[0]).cast(pl.String), **figures})


def _column_name(name: str) -> str:
    """Keep a column of the user's from passing for one that a listing gives a meaning."""
    return f"other_{name}" if name in ("line", "text", "items", "id", "auxiliary", "antecedent", "consequent") else name
