"""A file, a folder or a frame of results: as text, as numbered lines or as a sheet."""

import copy
import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import polars as pl

from xrm.base.front_end import call
from xrm.base.lists import flattened, nested
from xrm.base.messages import counted, quoted
from xrm.data.tables.frames import as_frame
from xrm.data.tables.opening import as_utf8, open_content
from xrm.data.tables.options import FileOptions
from xrm.data.tables.sheet import FrameSheet, Sheet
from xrm.errors import Ambiguous, InputError, Offer, OptionNeeded
from xrm.formats.common.plugins import ResultOptions

_HEAD_BYTES = 2**16
_HEAD_ROWS = 20  # of a frame or a workbook: room for a title above the header
_LINES_SHOWN = 5  # of the lines that were passed over
_CONTAINER_STARTS = {"parquet": rb"PAR1", "workbook": rb"PK\x03\x04", "json": rb'\s*(?:\[\s*)?\{\s*"[^"]*"\s*:'}


@dataclass
class Input:
    """What a format reads."""

    name: str
    content: bytes
    options: ResultOptions
    is_named: bool = False
    """Whether the user said what the format is."""
    frame: pl.DataFrame | None = None
    line_of: Callable[[int], int] = int
    """For a reader whose `line` columns hold some other number, which takes work to turn into a line."""
    parts: Mapping[str, bytes] = field(default_factory=dict)
    """The files of a folder, by name."""
    notes: list[str] = field(default_factory=list, init=False)
    """What the reader took for granted. The user is told once the reading has succeeded."""
    passed_over: list[tuple[int, str]] = field(default_factory=list, init=False)
    """How many lines the reader left out, each time with the words that tell the user so."""

    @classmethod
    def of_frame(cls, frame: Any, options: ResultOptions) -> "Input":
        """Take a pandas, polars or Arrow frame."""
        table = as_frame(frame)
        if table is None:
            raise InputError(f"results are a path, a frame or a Document, not {type(frame).__name__}")
        return cls("the frame", b"", options, frame=table)

    @classmethod
    def of_parts(cls, name: str, parts: Mapping[str, bytes], options: ResultOptions) -> "Input":
        """Take the files of a folder as one table. Parts of text are read end to end."""
        contents = [content for content in parts.values() if content]
        if contents and re.match(_CONTAINER_STARTS["parquet"], contents[0]):
            return cls(name, contents[0], options, parts=parts)
        return cls(name, b"".join(content.removesuffix(b"\n") + b"\n" for content in contents), options, parts=parts)

    def with_options(self, options: ResultOptions) -> "Input":
        """Give the same source for another try, without the notes of this try."""
        other = replace(self, options=options)
        if not self.is_text:
            other.__dict__["_sheet"] = self._sheet  # A workbook is slow to open.
        return other

    def error(self, message: str, line: int | None = None) -> InputError:
        """Make an error that names the source, and the line or the row."""
        return InputError(self._located(message, line))

    def question(self, doubt: str, *offers: Offer, line: int | None = None) -> Ambiguous:
        """Make the error that offers the options which would settle a doubt, the likeliest first."""
        return Ambiguous(self._located(doubt, line), offers)

    def _located(self, message: str, line: int | None) -> str:
        return f"{self.name}: {message}" if line is None else f"{self.name}, {self.place(line)}: {message}"

    def place(self, number: int) -> str:
        """Say where the number in a `line` column points."""
        line = self.text_line(number)
        if line is not None:
            return f"line {line}"
        return f"record {number}" if self.container == "json" else f"row {number}"

    def text_line(self, number: int) -> int | None:
        """Give the line that the number in a `line` column points to, or None if the source has no such lines."""
        if self.is_text:
            return self.line_of(number)
        if self.container == "json" and len(self._record_lines) >= number:
            return int(self._record_lines[number - 1])
        return None

    @cached_property
    def _record_lines(self) -> pl.Series:
        """The line of each record of JSON Lines. Any other JSON has none."""
        lines = _numbered_lines(self.text)
        is_record = lines["text"].str.starts_with("{") & lines["text"].str.ends_with("}")
        return lines["line"] if is_record.all() else lines["line"].clear()

    def fault(self, rows: pl.DataFrame, cause: str, column: str = "text") -> InputError:
        """Make the error for the first of some rows that have a `line`, quoting the row's `column`."""
        line, text = rows.select("line", column).row(0)
        return self.error(f"{quoted('' if text is None else str(text))} {cause}", line)

    def refuse(self, rows: pl.DataFrame, is_wrong: pl.Expr | pl.Series, cause: str, column: str = "text") -> None:
        """Raise the error for the first wrong row, if any row is wrong."""
        wrong = rows.filter(is_wrong)
        if wrong.height:
            raise self.fault(wrong, cause, column)

    def pass_over(self, lines: pl.DataFrame, which: str) -> None:
        """Declare that these lines, which have `line` and `text`, are left out. `which` says what the lines share."""
        if lines.is_empty():
            return
        # A line with a digit is the likeliest to be a lost result, so headings must not crowd such a line out.
        likeliest = lines.sort(pl.col("text").str.contains(r"\d"), descending=True, maintain_order=True)
        shown = likeliest.head(_LINES_SHOWN).sort("line").select("line", "text")
        examples = [f"line {line}: {quoted(text)}" for line, text in shown.iter_rows()]
        if lines.height > _LINES_SHOWN:
            examples.append(f"and {lines.height - _LINES_SHOWN:,} more")
        words = "\n  ".join([f"passed over {counted(lines.height, 'line')} {which}:", *examples])
        self.passed_over.append((lines.height, words))

    @cached_property
    def container(self) -> str:
        """One of "frame", "parquet", "workbook", "json" and "text"."""
        if self.frame is not None:
            return "frame"
        if self.options.line and not self.content.startswith((b"PAR1", b"PK\x03\x04")):
            return "text"
        return next((name for name, start in _CONTAINER_STARTS.items() if re.match(start, self.content)), "text")

    @property
    def is_text(self) -> bool:
        """Whether the source is lines of text, and not a table in some container."""
        return self.container == "text"

    @cached_property
    def head(self) -> str:
        """The first lines, for recognising a format. A frame or a workbook gives its first rows as CSV."""
        if not self.is_text:
            rows = [self._sheet.header or [], *self._sheet.sample[:_HEAD_ROWS]]
            buffer = io.StringIO()
            csv.writer(buffer, lineterminator="\n").writerows([cell.replace("\n", " ") for cell in row] for row in rows)
            return buffer.getvalue()
        try:
            text = self.content[:_HEAD_BYTES].decode(self.options.encoding or "utf-8", "replace")
        except (LookupError, UnicodeError):
            text = self.text[:_HEAD_BYTES].decode(errors="replace")
        return re.sub("\r\n?", "\n", text.removeprefix("\ufeff"))

    @cached_property
    def text(self) -> bytes:
        """The content in UTF-8, with plain line breaks."""
        with _settled_by_converting():
            return as_utf8(self.name, self.content, self.options.encoding or "utf-8")

    def lines(self) -> pl.DataFrame:
        """Give the `line` and the trimmed `text` of each line that is not blank."""
        if not self.is_text:
            raise self.error("this is a table, but the format that you named is for text files")
        return _numbered_lines(self.text)

    def fresh_sheet(self) -> Sheet:
        """Give the sheet of a source that is not text. A column of sets or lists holds their text, as in CSV."""
        return copy.copy(self._sheet)

    @cached_property
    def _sheet(self) -> Sheet:
        frame = self.frame
        if frame is None and self.parts and self.container == "parquet":
            frame = self._parts_as_frame()
        if frame is None:
            with _settled_by_converting():
                sheet = open_content(self.name, self.content, FileOptions(sheet=self.options.sheet)).sheet
            if not isinstance(sheet, FrameSheet):
                return sheet
            frame = sheet.frame
        texts = [spelt(column) for column in frame if _holds_sets(column.dtype)]
        return FrameSheet(self.name, frame.with_columns(texts))

    def _parts_as_frame(self) -> pl.DataFrame:
        frames: list[pl.DataFrame] = []
        for name, content in self.parts.items():
            sheet = open_content(f"{self.name}, {name}", content, FileOptions()).sheet
            if not isinstance(sheet, FrameSheet) or (frames and sheet.frame.schema != frames[0].schema):
                raise self.error(f"{quoted(name)} does not have the columns of the other parts")
            frames.append(sheet.frame)
        return pl.concat(frames)


def _holds_sets(kind: pl.DataType) -> bool:
    """Tell whether each cell of a column of this type is a collection of plain values."""
    if isinstance(kind, pl.List | pl.Array):
        return not kind.inner.is_nested()
    return kind == pl.Object


def _numbered_lines(text: bytes) -> pl.DataFrame:
    lines = pl.scan_lines(text).select(text=pl.first().str.strip_chars()).collect()
    return lines.with_row_index("line", 1).filter(pl.col("text") != "")


@contextmanager
def _settled_by_converting() -> Iterator[None]:
    """Send the user to `convert` for an option. Other commands have no such options, or mean their data by them."""
    try:
        yield
    except OptionNeeded as need:
        raise InputError(f"{need.cause}. Run {call('convert', **{need.name: ...})} with {need.wanted}") from None


def spelt(lists: pl.Series) -> pl.Series:
    """Spell each list as Python does, which keeps every name whole."""
    if lists.dtype == pl.Object:
        lists = pl.Series(lists.name, [list(map(str, each or ())) for each in lists], pl.List(pl.String))
    items, lengths = flattened(lists.cast(pl.List(pl.String)))
    names = items.unique()
    literals = items.replace(names, list(map(repr, names)))
    texts = "[" + nested(literals, lengths).list.join(", ") + "]"
    return pl.select(pl.when(lists.is_not_null()).then(texts)).to_series().alias(lists.name)
