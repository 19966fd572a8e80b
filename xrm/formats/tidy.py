"""One table, with a row for each rule or, where there are none, for each query."""

import io
import re
import sys
from typing import IO

import polars as pl

from xrm.base.files import StrPath, open_output
from xrm.errors import InputError
from xrm.figures.completing import completed
from xrm.figures.measures import FORMULAS, by_formula, contingency
from xrm.formats.common import cells, exporting, figures
from xrm.formats.common.endings import ending_of
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import SIDES, Listing
from xrm.formats.common.plugins import Format
from xrm.formats.common.workbooks import write_workbook
from xrm.kinds.itemsets import are_itemsets
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.model.pruning import is_of_rules
from xrm.model.tables import measure_names

_HEADER = re.compile(r'(?im)^(?:"?[^,;\t\n]*"?[,;\t])?"?(?:antecedent"?[,;\t]"?consequent|items"?[,;\t]"?support)\b.*$')


def with_joined_lists(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(cells.joined(column).alias(column.name) for column in frame if column.dtype == pl.List)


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
    containers: tuple[str, ...]

    def recognises(self, source: Input) -> bool:
        header = _HEADER.search(source.head) if source.container in self.containers else None
        rest = source.head[header.end() :] if header else ""
        is_arules = cells.BRACED.search(rest) or not rest.strip()  # its itemsets have the same header
        return header is not None and ("antecedent" in header[0].lower() or not is_arules)

    def read(self, source: Input) -> list[Listing]:
        if source.is_text and not source.text.strip():  # JSON Lines without a row
            return [cells.listing_of(source, pl.DataFrame(schema=dict.fromkeys(SIDES, pl.String)))]
        table = source.columns(_HEADER)
        is_of_sides = all(side in table for side in SIDES)
        if not is_of_sides and "items" not in table:
            raise source.error("there is no column 'items', and no 'antecedent' and 'consequent'")
        side = table["consequent" if is_of_sides else "items"].cast(pl.String)
        # A document's own frames have no column that marks them, but their atoms show.
        has_atoms = source.frame is not None and len(side) and side.str.contains(r"^\['\w+\((?:\w+: )?[a-z]\w*,").all()
        if "referential" in table or has_atoms:
            raise source.error("a table gives back only itemsets and their rules, of one data set; these are not")
        if "auxiliary" in table:
            table = table.with_columns(auxiliary=pl.when(pl.col("auxiliary").str.to_lowercase() == "true").then(True))
        stated = figures.numbers(source, table, "precision").min() if "precision" in table else None
        precision = int(stated) if isinstance(stated, float) else None
        return [cells.listing_of(source, table.drop("precision", strict=False), precision)]

    def write(self, document: Document, file: IO[bytes]) -> None:
        document = completed(document)
        table = document.rule_table if is_of_rules(document) else document.query_table
        exporting.say_dropped(self.title, document, [*table.columns, *measure_names(table)])
        frame = document.rules if is_of_rules(document) else document.queries
        if "referential" not in frame and not are_itemsets(in_form(document, "short")).all():
            frame = frame.with_columns(referential=pl.lit(document.referentials[0].id))  # so that no one sees baskets
        if precisions := [each.precision for each in document.referentials if each.precision is not None]:
            frame = frame.with_columns(precision=min(precisions))
        # XRM holds no infinite measure, but these formats do.
        if names := [name for name in FORMULAS if name in frame and frame[name].has_nulls() and "antecedent" in frame]:
            counts = contingency(document)
            frame = frame.with_columns(pl.col(name).fill_null(by_formula(document, counts, name)) for name in names)
        _write(frame, file, self.endings[0])


class Csv(_Tidy):
    title, endings, containers = "CSV", (".csv",), ("text", "workbook", "frame")


class Parquet(_Tidy):
    title, endings, containers = "Parquet", (".parquet",), ("parquet",)


class JsonLines(_Tidy):
    title, endings, containers = "JSON Lines", (".jsonl", ".ndjson"), ("json",)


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
    """Write a table that is no document, such as that of `measures`, in the format that the ending names."""
    ending = ending_of(path)
    if ending not in ("", ".txt", ".xlsx", *Csv.endings, *Parquet.endings, *JsonLines.endings):
        raise InputError(f"cannot write {path}: a table goes to a .csv, .xlsx, .parquet or .jsonl file")
    with open_output(path) as file:
        if ending == ".xlsx":
            write_workbook(file, {"Table": frame})
        else:
            _write(frame, file, ending)
