"""From what the user has to a sheet: a file of any supported kind, a frame, or Python objects."""

import codecs
import hashlib
import io
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import polars as pl

from xrm.base.files import StrPath, display_name, open_input
from xrm.base.messages import printable, quoted
from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.frames import ListSheet, sheet_of
from xrm.data.tables.options import FileOptions
from xrm.data.tables.sheet import FrameSheet, Sheet, listing
from xrm.errors import InputError
from xrm.model.declarations import Source

_ARFF = re.compile(rb"(?:\s|%[^\n]*+)*+@relation\b", re.IGNORECASE)
_ARFF_COMMENT = re.compile(r"""(?m)^((?:[^%'"\n]++|'(?:\\.|[^'\n])*+'|"(?:\\.|[^"\n])*+")++)%.*""")  # ends a line
_OTHER_KINDS = {b"ARROW1\0": "a Feather file", b"SQLite format 3\0": "a database", b"BZh91AY": "a bzip2 archive"}
_SPMF_PREAMBLE = re.compile(rb"(?:\s*+[@#%][^\n]*+\n?)++")


@dataclass
class Opened:
    sheet: Sheet
    content: bytes | None = None
    kind: str = "frame"
    item_names: Mapping[str, str] = field(default_factory=dict)
    """SPMF's names for item numbers."""

    @cached_property
    def sources(self) -> tuple[Source, ...]:
        if self.content is None:
            return ()
        return (Source(printable(Path(self.sheet.name).name), hashlib.sha256(self.content).hexdigest()),)


def open_data(data: object, options: FileOptions) -> Opened:
    return opener(data)(options)


def opener(data: object) -> Callable[[FileOptions], Opened]:
    """Opens the data in as many ways as are asked for, though a stream or an iterator can be read only once."""
    if isinstance(data, str | os.PathLike):
        if os.path.isdir(data):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
            raise InputError(f"{data} is a folder. For baskets in many files give a pattern, such as '{data}/*.csv'")
        with open_input(data) as file:
            return partial(open_content, display_name(data), file.read())
    data = list(data) if isinstance(data, Iterator) else data
    sheet = cache(lambda is_split: sheet_of(data, are_texts_baskets=is_split))
    return lambda options: _of_sheet(sheet(bool(getattr(options, "split", None))))


def _of_sheet(sheet: FrameSheet, content: bytes | None = None) -> Opened:
    return Opened(sheet, content, "lists" if isinstance(sheet, ListSheet) else "frame")


def open_content(name: str, content: bytes, options: FileOptions) -> Opened:
    if content.startswith(b"PAR1") and b"\0" in content:
        try:
            return Opened(FrameSheet(name, pl.read_parquet(io.BytesIO(content))), content)
        except (pl.exceptions.PolarsError, OSError) as error:
            raise InputError(f"{name} is a damaged Parquet file: {error}") from error
    for start, kind in _OTHER_KINDS.items():
        if content.startswith(start):
            raise InputError(f"{name} is {kind}, which cannot be read here; save it as CSV or Parquet")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        text = _workbook_as_csv(name, content, options.sheet)
        return Opened(DelimitedSheet(name, text, ",", options.skip_rows or 0), content, "workbook")
    text = as_utf8(name, content, options.encoding or "utf-8")
    if (parsed := _as_json(text)) is not None:
        return _of_sheet(sheet_of(parsed, name), content)
    if _ARFF.match(text):
        return Opened(FrameSheet(name, _read_arff(name, text)), content, "arff")
    preamble = _SPMF_PREAMBLE.match(text)
    if preamble and re.search(rb"^@(ITEM=|CONVERTED_FROM)", preamble[0], re.MULTILINE):
        names = dict(re.findall(r"^@ITEM=(\S+?)=(.*)", preamble[0].decode(), re.MULTILINE))
        return Opened(DelimitedSheet(name, re.sub(rb"(?m)^[@#%].*", b"", text), " ", 0), content, "spmf", names)
    return Opened(DelimitedSheet(name, text, options.separator, options.skip_rows or 0), content, "text")


def _as_json(text: bytes) -> Any:
    """Lists or records, as one value or as one to a line; None for anything else."""
    parse = partial(json.loads, parse_int=str, parse_float=str)
    with suppress(ValueError, RecursionError):
        if re.match(rb"\s*(?:\[\s*[\[\]{]|\{)", text) and not re.search(rb"[\]}]\s*\n\s*[\[{]", text):
            found = parse(text)
            is_record = isinstance(found, dict) and not all(isinstance(each, list | dict) for each in found.values())
            return [found] if is_record else found
        if text.startswith(b"{"):
            with suppress(pl.exceptions.PolarsError):  # it takes no field that is of several types
                return pl.read_ndjson(text, infer_schema_length=None)
        if re.match(rb"\s*[\[{]", text):
            return [parse(line) for line in text.split(b"\n") if line.strip()]
    return None


def as_utf8(name: str, content: bytes, encoding: str) -> bytes:
    fix = "Add --encoding with the file's own, such as cp1252 or utf-16"
    try:
        text = content if encoding == "utf-8" and content.isascii() else content.decode(encoding).encode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}: this is not {encoding} text. {fix}") from error
    except (LookupError, UnicodeError) as error:
        raise InputError(f"--encoding {quoted(encoding)} is not a known text encoding") from error
    if (zero := text.find(b"\0")) >= 0:
        line = text.count(b"\n", 0, zero) + 1
        raise InputError(f"{name}, line {line}: this is binary, or not {encoding} text. {fix}")
    text = (
        text.removesuffix(b"\x1a")
        if text.isascii()
        else text.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")
    )
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def _workbook_as_csv(name: str, content: bytes, sheet: str | None) -> bytes:
    """A sheet has titles, headers and padding just as a CSV file does, so it is read as one."""
    import fastexcel

    try:
        book = fastexcel.read_excel(content)
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f"{name} has no sheet {quoted(sheet)}, only {listing(book.sheet_names)}")
        sheets = [
            book.load_sheet(each, header_row=None, dtypes="string") for each in ([sheet] if sheet else book.sheet_names)
        ]
        filled = [each for each in sheets if each.height]
        if len(filled) > 1:
            raise InputError(
                f"{name} has several sheets: {listing([each.name for each in filled])}. Add --sheet with one"
            )
        return filled[0].to_polars().write_csv(include_header=False).encode() if filled else b""
    except fastexcel.FastExcelError as error:
        cause = str(error).splitlines()[0] if b"[Content_Types]" in content else "if it is an archive, unpack it"
        raise InputError(f"{name} cannot be read as a workbook: {cause}") from error


def arff_names(path: StrPath) -> list[str]:
    return open_data(path, FileOptions()).sheet.names


def _read_arff(name: str, text: bytes) -> pl.DataFrame:
    import arff

    try:
        table = arff.loads(_ARFF_COMMENT.sub(r"\1", text.decode()))
        schema = [
            (column, pl.String if kind == "STRING" or isinstance(kind, list) else pl.Float64)
            for column, kind in table["attributes"]
        ]
        return pl.DataFrame(table["data"], schema=schema, orient="row")
    except (arff.ArffException, ValueError, IndexError) as error:
        cause = error.message.replace("%d", str(error.line)) if isinstance(error, arff.ArffException) else error
        raise InputError(f"{name} cannot be read as ARFF: {cause}") from error
