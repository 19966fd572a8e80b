"""A document as one tree, for the languages that need that, or as the trees of its pieces."""

import io
import os
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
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
from xrm.xml.parsing import Element, parse
from xrm.xml.pieces import map_pieces
from xrm.xml.refusals import Refusal
from xrm.xml.structure import require_xrm
from xrm.xml.writer import as_bytes
from xrm.xml.xml_file import Span, XmlFile, open_xml, xml_file_of

Subject: TypeAlias = Document | StrPath

_SIGNED_FIGURE = re.compile(rb"""["'>]\s*\+[\d.]""")
_SECONDS_TO_START_PARSING = 0.01  # lxml needs Python's lock to start, and then not until it is done

_kept_roots: ContextVar[list[object] | None] = ContextVar("kept_roots", default=None)


class Untyped(str):
    """A value from the command line: a number beside a number, and otherwise text."""


class Tree:
    """A document's XML, as UTF-8 in `data`. The XML is parsed only when that is needed."""

    def __init__(self, name: str, data: bytes) -> None:
        self._name = name
        self.data = data
        self._was_gathered = False

    @cached_property
    def root(self) -> Element:
        """The root of the whole tree."""
        with self._file() as file:
            return _kept(parse_whole(file))

    def gather(self, work: Callable[[Element], list[Any]]) -> list[Any]:
        """Join what `work` finds among the root's children. Pieces are parsed on every core, and freed as they go."""
        is_parsed = "root" in vars(self)
        if is_parsed:
            return work(self.root)
        with self._file() as file:
            found = [item for _, items in map_pieces(file, work) for item in items]
        self._was_gathered = True
        return found

    def as_text(self, edit: Callable[[Element], bool] | None = None) -> str:
        """Give the XML for another parser to read: with no prolog, comment or processing instruction, as `root` is.

        libxml2 reads every piece first, so that its limits and messages hold for every engine.
        `edit` may change a piece's tree, and tells whether it did.
        """
        with self._file() as file:
            has_asides = any(self._has_markup(opening, file.root_offset) for opening in (b"<!", b"<?"))
            was_read = self._was_gathered or "root" in vars(self)
            if was_read and edit is None and not has_asides:
                return self.data[file.root_offset :].decode()

            def respelt(piece: Element) -> bytes | None:
                is_edited = edit is not None and edit(piece)
                return etree.tostring(piece, encoding="utf-8") if is_edited or has_asides else None

            parts: list[bytes | memoryview] = []
            for span, xml in map_pieces(file, respelt):
                if xml is None:
                    parts.append(memoryview(self.data)[max(span.start, file.root_offset) : span.end])
                else:
                    parts.append(_without_added_tags(xml, span, file.size))
        return b"".join(parts).decode()

    def _has_markup(self, opening: bytes, start: int) -> bool:
        # Searching for one byte is several times as fast as searching for two.
        return self.data.find(opening[1:], start) >= 0 and self.data.find(opening, start) >= 0

    @contextmanager
    def parsing_meanwhile(self) -> Iterator[None]:
        """Parse `root` on another core while the block runs, even if the block never lets go of Python's lock."""
        if "root" in vars(self):
            yield
            return
        with ThreadPoolExecutor(1) as pool:
            parsing = pool.submit(parse, self.data)
            wait([parsing], _SECONDS_TO_START_PARSING)
            yield
            if parsing.exception() is None:  # otherwise `root` parses again, and explains the error
                self.root = _kept(parsing.result())

    @cached_property
    def has_plus_signs(self) -> bool:
        """Whether a figure might be spelt with a plus sign, which XPath 1.0 cannot read."""
        return b"+" in self.data and bool(_SIGNED_FIGURE.search(self.data))

    @contextmanager
    def _file(self) -> Iterator[XmlFile]:
        with _refusals_as_problems(self._name):
            yield XmlFile(io.BytesIO(self.data))


@contextmanager
def leaving_trees_to_exit() -> Iterator[None]:
    """Leave the whole trees that the block parses to the process's exit. Freeing one takes as long as parsing it."""
    cycle: list[object] = []
    cycle.append(cycle)  # only the garbage collector frees a cycle
    token = _kept_roots.set(cycle)
    try:
        yield
    finally:
        _kept_roots.reset(token)


def _kept(root: Element) -> Element:
    roots = _kept_roots.get()
    if roots is not None:
        roots.append(root)
    return root


def parse_whole(file: XmlFile) -> Element:
    """Parse all of a file into one tree, and give its root."""
    return file.parse(Span(0, file.size))


def _without_added_tags(xml: bytes, span: Span, file_size: int) -> bytes:
    """Take those of the root's tags off a serialized piece that are not in the piece's span."""
    start = xml.index(b"<", 1) if span.start else 0
    end = xml.rindex(b"<") if span.end < file_size else len(xml)
    return xml[start:end]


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
