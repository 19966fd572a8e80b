"""Opening what the user has as a sheet: a file of any supported kind, a frame, or Python objects."""

import codecs
import hashlib
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TypeAlias

from xrm.base.files import StrPath, display_name, open_input
from xrm.base.front_end import call, option
from xrm.base.messages import printable
from xrm.data.tables.containers import arff, json, parquet, spmf, workbook
from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.frames import ListSheet, sheet_of
from xrm.data.tables.options import FileOptions
from xrm.data.tables.sheet import Sheet
from xrm.errors import InputError, OptionNeeded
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

_MARKUP = re.compile(rb"\s*<(?:\?xml\s|!doctype\s|!--\s|html[\s>]|[\w:.-]+\s+xmlns[=:])", re.IGNORECASE)
_FIRST_TAG = re.compile(rb"\s*<([A-Za-z_][\w:.-]*)[^<>]*>\s*<")
_RESULT_ROOT = re.compile(rb"<(?:[\w.-]+:)?(?:XRM|PMML)[\s>]")
_EDGE_BYTES = 2**12  # the root element starts and ends within this much of the file's ends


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

    @property
    def file_name(self) -> str | None:
        """The name that `sources` gives, without the time that a hash takes. A frame has no name."""
        return None if self.content is None else _recorded_name(self.sheet.name)

    @cached_property
    def sources(self) -> tuple[Source, ...]:
        if self.content is None:
            return ()
        return (source_of(self.sheet.name, self.content),)


def source_of(name: str, content: bytes) -> Source:
    """Describe a file for the provenance, by its name without the folder and by the hash of its content."""
    return Source(_recorded_name(name), hashlib.sha256(content).hexdigest())


def _recorded_name(name: str) -> str:
    return printable(Path(name).name)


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
    _refuse_markup(name, text)
    for container, read in _TEXT_CONTAINERS.items():
        sheet = read(name, text, options)
        if sheet is not None:
            return Opened(sheet, content, container)
    return Opened(DelimitedSheet(name, text, options.separator, options.skip_rows or 0), content, "text")


def _refuse_markup(name: str, text: bytes) -> None:
    """Refuse XML and HTML, whose tags would be read as items. Triples such as <a> <knows> <b> close no tag."""
    first_tag = _FIRST_TAG.match(text)
    closes_first_tag = first_tag and text[-_EDGE_BYTES:].rstrip().endswith(b"</%s>" % first_tag[1])
    if not (closes_first_tag or _MARKUP.match(text)):
        return
    if _RESULT_ROOT.search(text, 0, _EDGE_BYTES):
        raise InputError(
            f"{name} is a result, not data. Give the data itself, or read the result with {call('convert')}"
        )
    raise InputError(f"{name} is XML or HTML, not data that can be read here; save the table as CSV or as a workbook")


def as_utf8(name: str, content: bytes, encoding: str) -> bytes:
    """Give text as UTF-8 with plain line ends, and without byte order marks or an end-of-file mark."""
    wanted = "the encoding that the file was saved in, or save the file again as UTF-8"
    try:
        text = content if encoding == "utf-8" and content.isascii() else content.decode(encoding).encode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise OptionNeeded(f"{name}, line {line}: this is not {encoding} text", "encoding", wanted) from error
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{option('encoding', encoding)} is not a known text encoding") from error
    zero = text.find(b"\0")
    if zero >= 0:
        line = text.count(b"\n", 0, zero) + 1
        raise OptionNeeded(f"{name}, line {line}: this is binary, or not {encoding} text", "encoding", wanted)
    if text.isascii():
        text = text.removesuffix(b"\x1a")  # DOS ended a text file with this byte
    else:  # files that were joined have a mark at the start of each
        text = text.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def arff_names(path: StrPath) -> list[str]:
    return open_data(path, FileOptions()).sheet.names
