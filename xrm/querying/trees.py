"""A whole document as one tree, for the languages that need that."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from lxml import etree

from xrm.errors import InvalidDocument
from xrm.files import StrPath, display_name
from xrm.formats.opening import xrm_or_other
from xrm.model.document import Document
from xrm.xml.parsing import Element, parse
from xrm.xml.source import Refusal, Source, Span, open_xml, source_of
from xrm.xml.structure import require_xrm
from xrm.xml.writer import as_bytes

if TYPE_CHECKING:
    from xrm.querying.xpath import XPath

Subject: TypeAlias = Document | StrPath


class Untyped(str):
    """A value from the command line: a number beside a number, and otherwise text."""


class Tree(NamedTuple):
    root: Element
    data: bytes
    """The document in UTF-8."""

    def select(self, path: "XPath", variables: Mapping[str, Any]) -> list[Any]:
        signed = b"+" in self.data and re.search(rb"""["'>]\s*\+[\d.]""", self.data)
        return path.items(self.root, variables, is_plain=not signed)


def whole(source: Source) -> Tree:
    span = Span(0, source.size)
    data = source.piece(span)
    try:
        return Tree(parse(data), data)
    except etree.XMLSyntaxError as error:
        raise source.refusal(span, error) from error


def tree_of(subject: Subject) -> Tree:
    """A file must be well-formed XRM, but is not validated: that would take longer than most queries."""
    if isinstance(subject, Document):
        if "as_xml" not in vars(subject):  # kept as cached_property would; callers get a tree of their own
            vars(subject)["as_xml"] = as_bytes(subject)
        data = vars(subject)["as_xml"]
        return Tree(parse(data), data)
    with xrm_or_other(subject) as found:
        if isinstance(found, Document):
            return tree_of(found)
        try:
            with open_xml(subject) if found is None else source_of(found) as source:
                require_xrm(source)
                return whole(source)
        except Refusal as refusal:
            raise InvalidDocument([refusal.problem(display_name(subject))]) from None


def xpath(subject: Subject, expression: str, /, **variables: Any) -> Any:
    """The items that an XPath selects in a document or a file, as a list; or the value, where it can only give one."""
    from xrm.querying.xpath import XPath

    path = XPath(expression)
    items = tree_of(subject).select(path, variables)
    return items[0] if len(items) == 1 and path.gives_one_value else items
