"""A document as one tree, for the languages that need that, or as the trees of its pieces."""

import io
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeAlias

from lxml import etree

from xrm.base.files import StrPath, display_name
from xrm.base.forks import refuse_if_forked
from xrm.errors import InvalidDocument
from xrm.formats.common.endings import ending_of
from xrm.io import read
from xrm.loading import xrm_or_other
from xrm.model.document import Document
from xrm.xml.parsing import Element
from xrm.xml.pieces import map_pieces
from xrm.xml.refusals import Refusal
from xrm.xml.structure import require_xrm
from xrm.xml.writer import as_bytes
from xrm.xml.xml_file import Span, XmlFile, open_xml, xml_file_of

Subject: TypeAlias = Document | StrPath

_SIGNED_FIGURE = re.compile(rb"""["'>]\s*\+[\d.]""")


class Untyped(str):
    """A value from the command line: a number beside a number, and otherwise text."""


class Tree:
    """A document's XML, as UTF-8 in `data`. The XML is parsed only when that is needed."""

    def __init__(self, name: str, data: bytes) -> None:
        self._name = name
        self.data = data

    @cached_property
    def root(self) -> Element:
        """The root of the whole tree."""
        return self.parse()

    def parse(self) -> Element:
        """Parse a whole tree of the caller's own."""
        with self._file() as file:
            return parse_whole(file)

    def gather(self, work: Callable[[Element], list[Any]]) -> list[Any]:
        """Join what `work` finds among the root's children. Pieces are parsed on every core, and freed as they go."""
        is_parsed = "root" in vars(self)
        if is_parsed:
            return work(self.root)
        with self._file() as file:
            return [item for _, items in map_pieces(file, work) for item in items]

    def as_text(self) -> str:
        """Give the XML for another parser to read: with no prolog, comment or processing instruction, as `root` is."""
        with self._file() as file:
            body = self.data[file.root_offset :]
        # Searching for one byte is several times as fast as searching for two.
        if (b"!" in body and b"<!" in body) or (b"?" in body and b"<?" in body):
            return etree.tostring(self.root, encoding="unicode")
        self.gather(lambda piece: [])  # so that libxml2's limits and messages hold for every engine
        return body.decode()

    @cached_property
    def has_plus_signs(self) -> bool:
        """Whether a figure might be spelt with a plus sign, which XPath 1.0 cannot read."""
        return b"+" in self.data and bool(_SIGNED_FIGURE.search(self.data))

    @contextmanager
    def _file(self) -> Iterator[XmlFile]:
        with _refusals_as_problems(self._name):
            yield XmlFile(io.BytesIO(self.data))


def parse_whole(file: XmlFile) -> Element:
    """Parse all of a file into one tree, and give its root."""
    return file.parse(Span(0, file.size))


def tree_of(subject: Subject) -> Tree:
    """Give the tree of a document or a file.

    A file must be well-formed XRM, but is not validated: that would take longer than most queries.
    """
    if isinstance(subject, Document):
        return Tree("document", _xml_of(subject))
    if not isinstance(subject, str | os.PathLike):
        refuse_if_forked()
        return tree_of(read(subject))
    if ending_of(subject) != ".xrm":  # any other format is read with polars
        refuse_if_forked()
    with xrm_or_other(subject) as found:
        if isinstance(found, Document):
            return tree_of(found)
        name = display_name(subject)
        opening = open_xml(subject) if found is None else xml_file_of(found)
        with _refusals_as_problems(name), opening as file:
            require_xrm(file)
            return Tree(name, file.read(0, file.size))


def _xml_of(document: Document) -> bytes:
    """Render a document once. The bytes are kept and not the tree, since a caller may change the elements."""
    kept = vars(document)  # where cached_property would keep them
    if "as_xml" not in kept:
        refuse_if_forked()
        kept["as_xml"] = as_bytes(document)
    xml: bytes = kept["as_xml"]
    return xml


@contextmanager
def _refusals_as_problems(name: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise InvalidDocument([refusal.problem(name)]) from None
