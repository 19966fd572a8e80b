"""From what the user has to a sheet: a file of any supported kind, a frame, or Python objects."""

import codecs
import hashlib
import io
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.data.delimited import DelimitedSheet
from xrm.data.options import FileOptions
from xrm.data.sheet import FrameSheet, Sheet, listing
from xrm.errors import InputError
from xrm.files import StrPath, display_name, open_input
from xrm.model.declarations import Source
from xrm.wording import clipped, printable, quoted

_ARFF = re.compile(rb"(?:\s|%[^\n]*+)*+@relation\b", re.IGNORECASE)
_ARFF_COMMENT = re.compile(r"""(?m)^((?:[^%'"\n]++|'(?:\\.|[^'\n])*+'|"(?:\\.|[^"\n])*+")++)%.*""")  # ends a line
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
    if isinstance(data, str | os.PathLike):
        return _open_file(data, options)
    if (frame := as_frame(data)) is not None:
        return Opened(FrameSheet("the frame", frame))
    if isinstance(data, np.ndarray) and (not data.ndim or (data.dtype.kind in "biuf" and np.isin(data, (0, 1)).all())):
        raise InputError("an array of zeros and ones has no item names; give a frame with named columns")
    if isinstance(data, Iterable) and not isinstance(data, bytes):
        rows = list(data.values() if isinstance(data, Mapping) else data)
        if rows and isinstance(rows[0], Mapping):
            raise InputError("a basket is a collection of items, not a mapping; make a frame of such records first")
        return Opened(ListSheet(rows), kind="lists")
    raise InputError(f"data is a path, a frame or an iterable of baskets, not {type(data).__name__}")


def as_frame(data: Any) -> pl.DataFrame | None:
    try:
        if isinstance(data, pl.DataFrame | pl.LazyFrame):
            return data.lazy().collect()
        if type(data).__module__.partition(".")[0] == "pandas":
            return _from_pandas(data) if data.ndim == 2 else None
        if hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__"):
            return pl.DataFrame(data) if hasattr(data, "schema") else pl.Series(data).to_frame()
    except (TypeError, ValueError, ImportError, pl.exceptions.PolarsError) as error:
        raise InputError(f"the frame cannot be read: {error}") from error
    return None


def _from_pandas(frame: Any) -> pl.DataFrame:
    try:
        return pl.from_pandas(frame)
    except ImportError:  # without pyarrow, pandas holds its text as Python objects anyway
        columns = {str(name): column.to_numpy(object, na_value=None).tolist() for name, column in frame.items()}
        return pl.DataFrame(columns, strict=False)


class ListSheet(FrameSheet):
    """Baskets as Python objects."""

    def __init__(self, baskets: Iterable[Any]) -> None:
        super().__init__("the baskets", pl.DataFrame())
        baskets = list(baskets)
        for kind in set(map(type, baskets)):
            if issubclass(kind, str | bytes) or not issubclass(kind, Iterable):
                number = list(map(type, baskets)).index(kind)
                raise self.error(f"a basket is a collection of items, not {clipped(repr(baskets[number]), 60)}", number)
            if not hasattr(kind, "__len__"):
                baskets = list(map(list, baskets))
        self._lengths = np.fromiter(map(len, baskets), np.int64, len(baskets))
        self._items = list(chain.from_iterable(baskets))

    def cells(self, positions: Sequence[int] | None) -> tuple[pl.Series, NDArray[np.int64]]:
        items, kinds = self._items, set(map(type, self._items))
        if kinds & {bool, np.bool_}:
            raise self.error("true and false are not items; give one-hot data as a frame with named columns")
        for kind in kinds & {list, set, dict, np.ndarray}:
            raise self.error(f"an item is text or a number, not a {kind.__name__}")
        if not kinds <= {str, type(None)}:
            items = list(map(str, items)) if kinds == {int} else list(map(_item_text, items))
        try:
            return pl.Series(items, dtype=pl.String), self._lengths
        except (UnicodeError, TypeError) as error:
            odd = next(item for item in items if item and re.search("[\ud800-\udfff]", item))
            raise self.error(f"the item {quoted(odd)} is not Unicode text") from error


def _item_text(item: object) -> str | None:
    if isinstance(item, float | np.floating):
        return None if item != item else str(item).removesuffix(".0")
    return None if item is None or type(item).__name__ == "NAType" else str(item)


def _open_file(path: StrPath, options: FileOptions) -> Opened:
    with open_input(path) as file:
        return open_content(display_name(path), file.read(), options)


def open_content(name: str, content: bytes, options: FileOptions) -> Opened:
    if content.startswith(b"PAR1") and b"\0" in content:
        try:
            return Opened(FrameSheet(name, pl.read_parquet(io.BytesIO(content))), content)
        except (pl.exceptions.PolarsError, OSError) as error:
            raise InputError(f"{name} is a damaged Parquet file: {error}") from error
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        text = _workbook_as_csv(name, content, options.sheet)
        return Opened(DelimitedSheet(name, text, ",", options.skip_rows or 0), content, "workbook")
    text = as_utf8(name, content, options.encoding or "utf-8")
    if _ARFF.match(text):
        return Opened(FrameSheet(name, _read_arff(name, text)), content, "arff")
    preamble = _SPMF_PREAMBLE.match(text)
    if preamble and re.search(rb"^@(ITEM=|CONVERTED_FROM)", preamble[0], re.MULTILINE):
        names = dict(re.findall(r"^@ITEM=(\S+?)=(.*)", preamble[0].decode(), re.MULTILINE))
        return Opened(DelimitedSheet(name, re.sub(rb"(?m)^[@#%].*", b"", text), " ", 0), content, "spmf", names)
    return Opened(DelimitedSheet(name, text, options.separator, options.skip_rows or 0), content, "text")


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
        raise InputError(f"{name} cannot be read as a workbook: {str(error).splitlines()[0]}") from error


def arff_names(path: StrPath) -> list[str]:
    return _open_file(path, FileOptions()).sheet.names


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
