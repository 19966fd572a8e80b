"""From what the user has to a sheet: a file of any supported kind, a frame, or Python objects."""

import codecs
import hashlib
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TypeAlias

from xrm.base.files import StrPath, display_name, open_input
from xrm.base.messages import printable, quoted
from xrm.data.tables.containers import arff, json, parquet, spmf, workbook
from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.frames import ListSheet, sheet_of
from xrm.data.tables.options import FileOptions
from xrm.data.tables.sheet import Sheet
from xrm.errors import InputError
from xrm.model.declarations import Source

Reader: TypeAlias = Callable[[str, bytes, FileOptions], Sheet | None]

# Containers are tried in this order, and what none of them takes is delimited text.
_BINARY_CONTAINERS: dict[str, Reader] = {
    "parquet": parquet.read,
    "workbook": workbook.read,
}
_TEXT_CONTAINERS: dict[str, Reader] = {
    "json": json.read,
    "arff": arff.read,
    "spmf": spmf.read,
}
_OTHER_KINDS = {b"ARROW1\0": "a Feather file", b"SQLite format 3\0": "a database", b"BZh91AY": "a bzip2 archive"}


@dataclass
class Opened:
    """A sheet, and the bytes of the file that held the sheet."""

    sheet: Sheet
    content: bytes | None = None
    container: str = "frame"

    @property
    def kind(self) -> str:
        """The container's name, or "lists" for baskets that came as lists."""
        return "lists" if isinstance(self.sheet, ListSheet) else self.container

    @property
    def item_names(self) -> Mapping[str, str]:
        return self.sheet.item_names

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
    return lambda options: Opened(sheet(bool(getattr(options, "split", None))))


def open_content(name: str, content: bytes, options: FileOptions) -> Opened:
    """Open a file's bytes. The content tells the container, and the name is only for messages."""
    for start, kind in _OTHER_KINDS.items():
        if content.startswith(start):
            raise InputError(f"{name} is {kind}, which cannot be read here; save it as CSV or Parquet")
    for container, read in _BINARY_CONTAINERS.items():
        sheet = read(name, content, options)
        if sheet is not None:
            return Opened(sheet, content, container)
    text = as_utf8(name, content, options.encoding or "utf-8")
    for container, read in _TEXT_CONTAINERS.items():
        sheet = read(name, text, options)
        if sheet is not None:
            return Opened(sheet, content, container)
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


def arff_names(path: StrPath) -> list[str]:
    return open_data(path, FileOptions()).sheet.names
