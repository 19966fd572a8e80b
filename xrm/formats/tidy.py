"""One table, with a row for each rule or, where there are none, for each query."""

import io
import json
from functools import partial
from typing import IO

import polars as pl

from xrm.files import StrPath, open_output
from xrm.formats import exporting
from xrm.formats.opening import ending_of
from xrm.formats.plugins import Format
from xrm.model.document import Document
from xrm.model.tables import flattened, measure_names, nested


def _joined(lists: pl.Series) -> pl.Series:
    """`a, b`, with an item in quotes if it would otherwise read as two, or as none."""
    items, lengths = flattened(lists)
    names = items.unique()
    odd = [
        name
        for name in names.filter(names.str.contains(r'[,"]|^$|^\s|\s$'))
        if not name.endswith(")") or "(" not in name
    ]
    if odd:
        lists = nested(items.replace(odd, [json.dumps(name, ensure_ascii=False) for name in odd]), lengths)
    return lists.list.join(", ")


def with_joined_lists(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(_joined(column).alias(column.name) for column in frame if column.dtype == pl.List)


def _as_csv(frame: pl.DataFrame, buffer: io.BytesIO) -> None:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""

    def guarded(text: pl.Series) -> pl.Series:
        is_formula = text.str.contains(r"^\s*[=+@-]")
        return text.zip_with(~is_formula, "'" + text) if is_formula.any() else text

    table = pl.DataFrame([guarded(each) if each.dtype == pl.String else each for each in with_joined_lists(frame)])
    table.columns = guarded(pl.Series(frame.columns, dtype=pl.String)).to_list()
    table.write_csv(buffer)


class _Tidy(Format):
    title: str

    def write(self, document: Document, file: IO[bytes]) -> None:
        table = document.rule_table if document.rule_table.height else document.query_table
        exporting.say_dropped(self.title, document, [*table.columns, *measure_names(table)])
        _write(document.rules if document.rule_table.height else document.queries, file, self.endings[0])


class Csv(_Tidy):
    title, endings = "CSV", (".csv",)


class Parquet(_Tidy):
    title, endings = "Parquet", (".parquet",)


class JsonLines(_Tidy):
    title, endings = "JSON Lines", (".jsonl", ".ndjson")


def _write(frame: pl.DataFrame, file: IO[bytes], ending: str) -> None:
    write = (
        frame.write_parquet
        if ending in Parquet.endings
        else frame.write_ndjson
        if ending in JsonLines.endings
        else partial(_as_csv, frame)
    )
    exporting.buffered(file, write)


def write_table(frame: pl.DataFrame, path: StrPath) -> None:
    """In the format of the name's ending, or else as CSV."""
    with open_output(path) as file:
        _write(frame, file, ending_of(path))
