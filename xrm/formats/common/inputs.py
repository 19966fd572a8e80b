"""A file or a frame of results, as text, as numbered lines or as columns."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from xrm.base.lists import flattened, nested
from xrm.base.messages import quoted
from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.frames import as_frame
from xrm.data.tables.opening import as_utf8, open_content
from xrm.data.tables.options import FileOptions
from xrm.data.tables.sheet import FrameSheet, Sheet, stripped
from xrm.errors import InputError
from xrm.formats.common.plugins import ResultOptions

_HEAD_BYTES = 2**16


@dataclass
class Input:
    name: str
    content: bytes
    options: ResultOptions
    is_named: bool = False
    """Whether the user said what the format is."""
    frame: pl.DataFrame | None = None
    line_of: Callable[[int], int] = int
    """For a reader whose `line` columns hold some other number, which takes work to turn into a line."""

    @classmethod
    def of_frame(cls, frame: Any, options: ResultOptions) -> "Input":
        if (table := as_frame(frame)) is None:
            raise InputError(f"results are a path, a frame or a Document, not {type(frame).__name__}")
        return cls("the frame", b"", options, frame=table)

    def error(self, message: str, line: int | None = None) -> InputError:
        place = "" if line is None else f", {'line' if self.is_text else 'row'} {self.line_of(line)}"
        return InputError(f"{self.name}{place}: {message}")

    def refuse(self, rows: pl.DataFrame, is_wrong: pl.Expr | pl.Series, cause: str, column: str = "text") -> None:
        """Raise for the first wrong one of rows that have a `line`, quoting its `column`."""
        for line, text in rows.filter(is_wrong).select("line", column).head(1).iter_rows():
            raise self.error(f"{quoted(str(text or ''))} {cause}", line)

    @cached_property
    def container(self) -> str:
        starts = {"parquet": rb"PAR1", "workbook": rb"PK\x03\x04", "json": rb'\s*\[?\s*\{\s*"[^"]*"\s*:'}
        found = (name for name, start in starts.items() if re.match(start, self.content))
        return "frame" if self.frame is not None else next(found, "text")

    @property
    def is_text(self) -> bool:
        return self.container == "text"

    @cached_property
    def head(self) -> str:
        """The first lines, for recognising a format; of a frame or a workbook, as CSV."""
        if not self.is_text:
            sheet = self._sheet
            return "\n".join(map(",".join, [sheet.header or [], *sheet.sample[:9]]))
        try:
            text = self.content[:_HEAD_BYTES].decode(self.options.encoding or "utf-8", "replace")
        except (LookupError, UnicodeError):
            text = self.text[:_HEAD_BYTES].decode(errors="replace")
        return re.sub("\r\n?", "\n", text.removeprefix("\ufeff"))

    @cached_property
    def text(self) -> bytes:
        """In UTF-8, with plain line breaks."""
        with _settled_by_converting():
            return as_utf8(self.name, self.content, self.options.encoding or "utf-8")

    def lines(self) -> pl.DataFrame:
        """`line` and the trimmed `text` of each line that is not blank."""
        if not self.is_text:
            raise self.error("this is a table, and that format is text")
        lines = pl.scan_lines(self.text).select(text=pl.first().str.strip_chars()).collect()
        return lines.with_row_index("line", 1).filter(pl.col("text") != "")

    @cached_property
    def _sheet(self) -> Sheet:
        """Of what is not text. A column of sets or lists becomes their text, as in a CSV file."""
        if (frame := self.frame) is None:
            with _settled_by_converting():
                sheet = open_content(self.name, self.content, FileOptions(sheet=self.options.sheet)).sheet
            if not isinstance(sheet, FrameSheet):
                return sheet
            frame = sheet.frame
        lists = [_spelt(each) for each in frame if each.dtype in (pl.List, pl.Object)]
        return FrameSheet(self.name, frame.with_columns(lists))

    def columns(self, header: re.Pattern[str]) -> pl.DataFrame:
        """The table below the line that `header` matches: `line`, and each column under its name in lower case."""
        text = self.text if self.is_text else b""
        if (found := header.search(self.head)) is None:
            raise self.error("there is no header that names the rules' or the itemsets' column")
        sheet = DelimitedSheet(self.name, text, separator_in(found[0]), 0) if text else self._sheet
        lines = pl.int_range(1, pl.len() + 1)
        if isinstance(sheet, DelimitedSheet):
            sheet.skip_to(next((n for n, row in enumerate(sheet.sample) if header.search(",".join(row))), 0))
            sheet.take_header()
            if sheet.header and len(sheet.sample) == 1 and len(sheet.sample[0]) == len(sheet.header) + 1:
                sheet.header = ["", *sheet.header]  # R's row names have no title
            lines += sheet.skipped
        names, columns = sheet.names, sheet.columns(range(sheet.width))
        named = {
            re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", name.strip()).lower(): column
            if column.dtype.is_numeric()
            else stripped(column)
            for name, column in zip(names, columns, strict=True)
            if not re.fullmatch(r"(?i)\s*(?:column \d+|unnamed: \d+|x|\.\.\.1|index|line|)\s*", name)
        }
        numbers = named.pop("source line").cast(pl.Int64) if "source line" in named else lines
        return (
            pl.DataFrame(named).with_columns(line=numbers).filter(pl.any_horizontal(pl.exclude("line").is_not_null()))
        )


def _spelt(sets: pl.Series) -> pl.Series:
    if sets.dtype == pl.Object:
        sets = pl.Series(sets.name, [list(map(str, each or ())) for each in sets], pl.List(pl.String))
    items, lengths = flattened(sets.cast(pl.List(pl.String)))
    names = items.unique()
    texts = "[" + nested(items.replace(names, list(map(repr, names))), lengths).list.join(", ") + "]"
    return pl.select(pl.when(sets.is_not_null()).then(texts)).to_series().alias(sets.name)


@contextmanager
def _settled_by_converting() -> Iterator[None]:
    """Other commands have no such options, or mean their data by them."""
    try:
        yield
    except InputError as error:
        raise InputError(re.sub(r"Add (?:--)?(\w+)=? with", r"Run xrm convert with --\1 and", str(error))) from None


def separator_in(header: str) -> str:
    return next((mark for mark in "\t;,|" if mark in header), " ")
