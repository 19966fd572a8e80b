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
"""The options of every lxml parser in xrm."""


def parse(data: bytes) -> Element:
    """Parse UTF-8 bytes whose prolog is known to hold no DOCTYPE."""
    root: Element = etree.fromstring(data, etree.XMLParser(**SAFE))
    return root


def qualified(tag: str) -> str:
    """Give an XRM tag as lxml spells it, with the namespace."""
    return f"{{{NAMESPACE}}}{tag}"


def local_name(element: Element) -> str:
    """Give the tag of an XRM element without its namespace. Any other tag starts with its {namespace}, or with {}."""
    tag = str(element.tag)
    has_namespace = tag.startswith("{")
    return tag.removeprefix(qualified("")) if has_namespace else "{}" + tag


def token(text: str | None) -> str:
    """Give the value of an xs:token: no spaces at the ends, and one for each run. XML has four kinds of space."""
    if not text:
        return ""
    if text.isalnum():  # as most names are, which saves the search
        return text
    return _XML_SPACE.sub(" ", text).strip(" ")


def attribute_token(element: Element, attribute: str) -> str | None:
    """Give an attribute's value as a token; or None if the element lacks the attribute."""
    value = element.get(attribute)
    return None if value is None else token(value)


def canonical(element: Element) -> str:
    """Spell a foreign element in the same way wherever it stood, and keep the prefixes that its values use."""
    values = " ".join(element.xpath(".//text() | .//@*"))
    in_scope = {prefix for inner in element.iter() for prefix in inner.nsmap if prefix}
    prefixes = {prefix for prefix in in_scope if f"{prefix}:" in values}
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
