"""The one way that xrm parses XML: no DOCTYPE, no entities, no network, and libxml2's limits left on."""

import re
import uuid
from typing import Any, TypeAlias

from lxml import etree

from xrm.model.schema import NAMESPACE

Element: TypeAlias = etree._Element
NAMESPACES = {"x": NAMESPACE}
_XML_SPACE = re.compile(r"[ \t\r\n]+")
_NAMESPACE_START = re.compile(r' xmlns(:[^\s=]+)?="(?!")')
SAFE: dict[str, Any] = {
    "encoding": "utf-8",
    "resolve_entities": False,
    "no_network": True,
    "load_dtd": False,
    "collect_ids": False,
    "remove_comments": True,
    "remove_pis": True,
}


def parse(data: bytes) -> Element:
    """Parse UTF-8 bytes whose prolog is known to hold no DOCTYPE."""
    root: Element = etree.fromstring(data, etree.XMLParser(**SAFE))
    return root


def qualified(tag: str) -> str:
    return f"{{{NAMESPACE}}}{tag}"


def local_name(element: Element) -> str:
    """The tag of an XRM element; that of any other keeps its {namespace}."""
    tag = str(element.tag)
    return tag.removeprefix(qualified("")) if tag[0] == "{" else "{}" + tag


def token(text: str | None) -> str:
    """The value of an xs:token. Only XML's four kinds of space count."""
    return text if text and text.isalnum() else _XML_SPACE.sub(" ", text or "").strip(" ")


def canonical(element: Element) -> str:
    """A foreign element in the same spelling wherever it stood, with the prefixes that its values use."""
    values = " ".join(element.xpath(".//text() | .//@*"))
    prefixes = {prefix for inner in element.iter() for prefix in inner.nsmap if prefix and f"{prefix}:" in values}
    try:
        return _c14n(element, prefixes)
    except etree.C14NError:
        return _c14n_with_relative_namespaces(element, prefixes)


def _c14n(element: Element, prefixes: set[str]) -> str:
    return etree.tostring(element, method="c14n", exclusive=True, inclusive_ns_prefixes=sorted(prefixes)).decode()


def _c14n_with_relative_namespaces(element: Element, prefixes: set[str]) -> str:
    """Canonical XML refuses a namespace such as "my-tool". So each namespace gets a scheme, which is removed after."""
    scheme = f"urn:{uuid.uuid4().hex}:"
    text = etree.tostring(element, encoding="unicode", with_tail=False)
    absolute = parse(_NAMESPACE_START.sub(rf"\g<0>{scheme}", text).encode())
    return _c14n(absolute, prefixes).replace(scheme, "")
