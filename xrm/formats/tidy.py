"""One table, with a row for each rule or, where there are none, for each query."""

import io
import json
import re
import sys
from typing import IO

import polars as pl

from xrm.errors import InputError
from xrm.files import StrPath, open_output
from xrm.formats import exporting
from xrm.formats.opening import ending_of
from xrm.formats.plugins import Format
from xrm.model.document import Document
from xrm.model.measures import FORMULAS, by_formula, contingency
from xrm.model.pruning import is_of_rules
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
        table = document.rule_table if is_of_rules(document) else document.query_table
        exporting.say_dropped(self.title, document, [*table.columns, *measure_names(table)])
        frame = document.rules if is_of_rules(document) else document.queries
        # XRM holds no infinite measure, but these formats do.
        if names := [name for name in FORMULAS if name in frame and frame[name].has_nulls() and "antecedent" in frame]:
            cells = contingency(document)
            frame = frame.with_columns(pl.col(name).fill_null(by_formula(document, cells, name)) for name in names)
        _write(frame, file, self.endings[0])


class Csv(_Tidy):
    title, endings = "CSV", (".csv",)


class Parquet(_Tidy):
    title, endings = "Parquet", (".parquet",)


class JsonLines(_Tidy):
    title, endings = "JSON Lines", (".jsonl", ".ndjson")


def _as_json_lines(frame: pl.DataFrame, buffer: io.BytesIO) -> None:
    """JSON has no word for infinity, but readers take 1e999 for it."""
    most = sys.float_info.max
    text = frame.with_columns(pl.col(pl.Float64).clip(-most, most)).write_ndjson().encode()
    buffer.write(re.sub(rb"(?<=[:-])1\.7976931348623157e\+?308(?=[,}])", b"1e999", text) if b"308" in text else text)


def _write(frame: pl.DataFrame, file: IO[bytes], ending: str) -> None:
    writer = (
        pl.DataFrame.write_parquet
        if ending in Parquet.endings
        else _as_json_lines
        if ending in JsonLines.endings
        else _as_csv
    )
    exporting.buffered(file, lambda buffer: writer(frame, buffer))


def write_table(frame: pl.DataFrame, path: StrPath) -> None:
    if (ending := ending_of(path)) not in ("", ".txt", *Csv.endings, *Parquet.endings, *JsonLines.endings):
        raise InputError(f"cannot write {path}: a table goes to a .csv, .parquet or .jsonl file")
    with open_output(path) as file:
        _write(frame, file, ending)
