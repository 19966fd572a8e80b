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
from xrm.errors import InvalidDocument
from xrm.io import read, xrm_or_other
from xrm.model.document import Document
from xrm.xml.parsing import Element, parse
from xrm.xml.source import Refusal, Source, Span, open_xml, source_of
from xrm.xml.structure import require_xrm
from xrm.xml.writer import as_bytes

Subject: TypeAlias = Document | StrPath


class Untyped(str):
    """A value from the command line: a number beside a number, and otherwise text."""


class Tree:
    """Parsed when it is first looked at."""

    def __init__(self, name: str, data: bytes) -> None:
        """`data` is in UTF-8."""
        self._name, self.data = name, data

    @contextmanager
    def _source(self) -> Iterator[Source]:
        with _refusals_as_problems(self._name):
            yield Source(io.BytesIO(self.data))

    @cached_property
    def root(self) -> Element:
        with self._source() as source:
            return whole(source)

    def gather(self, work: Callable[[Element], list[Any]]) -> list[Any]:
        """What `work` finds among the root's children. Pieces are parsed on every core, and freed as they go."""
        if "root" in vars(self):
            return work(self.root)
        with self._source() as source:
            return [item for _, items in source.map(work) for item in items]

    @cached_property
    def has_plus_signs(self) -> bool:
        """Whether a figure might be spelt with one, which XPath 1.0 cannot read."""
        return b"+" in self.data and bool(re.search(rb"""["'>]\s*\+[\d.]""", self.data))


@contextmanager
def _refusals_as_problems(name: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise InvalidDocument([refusal.problem(name)]) from None


def whole(source: Source) -> Element:
    span = Span(0, source.size)
    try:
        return parse(source.piece(span))
    except etree.XMLSyntaxError as error:
        raise source.refusal(span, error) from error


def tree_of(subject: Subject) -> Tree:
    """A file must be well-formed XRM, but is not validated: that would take longer than most queries."""
    if isinstance(subject, Document):
        if "as_xml" not in vars(subject):  # kept as cached_property would; callers get a tree of their own
            vars(subject)["as_xml"] = as_bytes(subject)
        return Tree("document", vars(subject)["as_xml"])
    if not isinstance(subject, str | os.PathLike):
        return tree_of(read(subject))
    with xrm_or_other(subject) as found:
        if isinstance(found, Document):
            return tree_of(found)
        name = display_name(subject)
        with _refusals_as_problems(name), open_xml(subject) if found is None else source_of(found) as source:
            require_xrm(source)
            return Tree(name, source.read(0, source.size))


def xpath(subject: Subject, expression: str, /, **variables: Any) -> Any:
    """The items that an XPath selects in a document or a file, as a list; or the value, where it can only give one."""
    from xrm.querying.xpath import XPath

    path = XPath(expression)
    items = path.items(tree_of(subject), variables)
    return items[0] if len(items) == 1 and path.gives_one_value else items
