"""One table, with a row for each rule or, where there are no rules, for each query."""

import io
import re
import sys
from dataclasses import replace
from typing import IO

import polars as pl

from xrm.base.files import StrPath, open_output
from xrm.errors import InputError
from xrm.figures.completing import completed
from xrm.figures.measures import FORMULAS, by_formula, contingency
from xrm.formats.common import cells, columns, exporting, figures, groups
from xrm.formats.common.endings import ending_of
from xrm.formats.common.headers import find_header
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import TABLE_OPTIONS, Format
from xrm.formats.common.workbooks import write_workbook
from xrm.model.document import Document
from xrm.model.pruning import is_of_rules
from xrm.model.tables import FLAGS, SIDES

_OWN_HEADERS = (["antecedent", "consequent", "support", "confidence", "lift", "count"], ["items", "support", "count"])
NOT_GIVEN_BACK = (
    "a {} gives back only itemsets and their rules, of all baskets or of the groups in a column group_key, but these "
    "results count something else. Use the XRM document that the results came from"
)
_STARTS_FORMULA = r"\s*[=+@-]"
_LIST_OF_ATOMS = r"^\['\w+\((?:\w+: )?[a-z]\w*,"


class _Tidy(Format):
    """xrm's own table, and any other table whose columns have known names or are chosen by the user."""

    title: str
    containers: tuple[str, ...]
    options = TABLE_OPTIONS
    is_general = True

    def recognises(self, source: Input) -> bool:
        if source.container not in self.containers:
            return False
        return bool(source.options.columns) or find_header(source) is not None

    def read(self, source: Input) -> list[Listing]:
        if source.is_text and not source.text.strip():  # JSON Lines without a row
            return [cells.listing_of(source, pl.DataFrame(schema=dict.fromkeys(("line", *SIDES), pl.String)))]
        if source.container not in self.containers:
            raise source.error(f"this is not {self.title}")
        results = columns.results_in(source)
        rows = results[0].rows
        _refuse_other_logic(source, rows)
        precision = _stated_precision(source, rows)
        if "auxiliary" in rows:
            is_auxiliary = pl.col("auxiliary").cast(pl.String).str.to_lowercase() == "true"
            rows = rows.with_columns(auxiliary=pl.when(is_auxiliary).then(True))
        is_own = _is_own_table(source)
        annotations: tuple[str, ...] = ()
        if is_own:
            annotations = (*FLAGS, "note") if "items" in rows else ("note",)
            rows = with_flags_read(source, rows)
            if source.is_text and "note" in rows:
                rows = rows.with_columns(pl.col("note").str.replace(rf"^'({_STARTS_FORMULA})", "$1"))
        results[0] = results[0]._replace(rows=rows.drop("precision", strict=False))
        listing = columns.listing_of(source, results, "," if is_own else None)
        listing = replace(listing, precision=precision, annotations=annotations or listing.annotations)
        if groups.KEY_COLUMN not in rows:
            return [listing]
        # A small group's figures are short, such as 0.5, without being rounded.
        return groups.by_group(source, replace(listing, is_exact=precision is None), stated={})

    def write(self, document: Document, file: IO[bytes]) -> None:
        document = completed(document)
        table = document.rule_table if is_of_rules(document) else document.query_table
        frame = _frame_of(document)
        kept = exporting.names_in_a_table(document, table, has_groups=groups.KEY_COLUMN in frame)
        exporting.say_dropped(self.title, document, kept)
        _write(frame, file, self.endings[0])


class Csv(_Tidy):
    title = "CSV"
    endings = (".csv",)
    containers = ("text", "workbook", "frame")


class Parquet(_Tidy):
    title = "Parquet"
    endings = (".parquet",)
    containers = ("parquet",)


class JsonLines(_Tidy):
    title = "JSON Lines"
    endings = (".jsonl", ".ndjson")
    containers = ("json",)


def _is_own_table(source: Input) -> bool:
    header = find_header(source)
    return header is not None and any(header.names[: len(own)] == own for own in _OWN_HEADERS)


def with_flags_read(source: Input, rows: pl.DataFrame) -> pl.DataFrame:
    """Turn the columns `closed` and `maximal` of xrm's own table of itemsets into truth values."""
    flags = [flag for flag in FLAGS if flag in rows and "items" in rows]
    for flag in flags:
        word = pl.col(flag).cast(pl.String).str.to_lowercase()
        source.refuse(rows, ~word.is_in(["true", "false", ""]), f"is neither true nor false, as {flag} must be", flag)
        rows = rows.with_columns(word.replace_strict(columns.TRUTH_OF_WORD, default=None))
    return rows


def _refuse_other_logic(source: Input, rows: pl.DataFrame) -> None:
    """Refuse xrm's table of results that are not about baskets. A document's own frame has no column to say so."""
    side = rows["items" if "items" in rows else "consequent"]
    has_atoms = source.frame is not None and len(side) > 0 and side.str.contains(_LIST_OF_ATOMS).all()
    if has_atoms or ("referential" in rows and groups.KEY_COLUMN not in rows):
        raise source.error(NOT_GIVEN_BACK.format("table"))


def _stated_precision(source: Input, rows: pl.DataFrame) -> int | None:
    if "precision" not in rows:
        return None
    fewest_decimals = figures.numbers(source, rows, "precision").min()
    return int(fewest_decimals) if isinstance(fewest_decimals, float) else None


def _frame_of(document: Document) -> pl.DataFrame:
    """Give the document's frame, with the columns that a reader needs to take the figures rightly."""
    frame = document.rules if is_of_rules(document) else document.queries
    if "referential" not in frame and not exporting.are_plain_itemsets(document):
        frame = frame.with_columns(referential=pl.lit(document.referentials[0].id))  # so that no one sees baskets
    frame = groups.with_keys(frame, groups.key_texts(document))
    precisions = [each.precision for each in document.referentials if each.precision is not None]
    if precisions:
        frame = frame.with_columns(precision=min(precisions))
    # XRM holds no infinite measure, but these formats do.
    with_gaps = [name for name in FORMULAS if name in frame and frame[name].has_nulls()]
    if with_gaps and "antecedent" in frame:
        counts = contingency(document)
        frame = frame.with_columns(pl.col(name).fill_null(by_formula(document, counts, name)) for name in with_gaps)
    return frame


def with_joined_lists(frame: pl.DataFrame) -> pl.DataFrame:
    """Spell each column of lists as text."""
    return frame.with_columns(cells.joined(column).alias(column.name) for column in frame if column.dtype == pl.List)


def _kept_as_text(text: pl.Series) -> pl.Series:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    is_formula = text.str.contains(f"^{_STARTS_FORMULA}")
    return text.zip_with(~is_formula, "'" + text) if is_formula.any() else text


def _as_csv(frame: pl.DataFrame, buffer: io.BytesIO) -> None:
    frame = with_joined_lists(frame)
    table = pl.DataFrame([_kept_as_text(column) if column.dtype == pl.String else column for column in frame])
    table.columns = _kept_as_text(pl.Series(frame.columns, dtype=pl.String)).to_list()
    table.write_csv(buffer)


def _as_json_lines(frame: pl.DataFrame, buffer: io.BytesIO) -> None:
    """Write JSON Lines. JSON has no word for infinity, but readers take 1e999 for infinity."""
    largest = sys.float_info.max
    text = frame.with_columns(pl.col(pl.Float64).clip(-largest, largest)).write_ndjson().encode()
    if b"308" in text:
        text = re.sub(rb"(?<=[:-])1\.7976931348623157e\+?308(?=[,}])", b"1e999", text)
    buffer.write(text)


def _write(frame: pl.DataFrame, file: IO[bytes], ending: str) -> None:
    if ending in Parquet.endings:
        exporting.buffered(file, frame.write_parquet)
    elif ending in JsonLines.endings:
        exporting.buffered(file, lambda buffer: _as_json_lines(frame, buffer))
    else:
        exporting.buffered(file, lambda buffer: _as_csv(frame, buffer))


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
