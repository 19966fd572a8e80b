"""Texts, names, numbers and single elements as XML text."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from xrm.base.messages import quoted
from xrm.errors import InputError
from xrm.xml.parsing import token

# Line breaks of every kind are escaped, so that a line of the file is always one whole element.
_TAB_AND_LINE_BREAKS = "\t\n\r\x85\u2028\u2029"
ESCAPES = {
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    '"': "&quot;",
    **{character: f"&#{ord(character)};" for character in _TAB_AND_LINE_BREAKS},
}
_TRANSLATION = str.maketrans(ESCAPES)
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def text(value: str) -> str:
    """Escape a text. Raise InputError for a character that XML cannot hold."""
    if value.isalnum():
        return value
    forbidden = NOT_IN_XML.search(value)
    if forbidden:
        raise InputError(f"{quoted(value)} holds the character U+{ord(forbidden[0]):04X}, which XML cannot hold")
    return value.translate(_TRANSLATION)


def name(value: str) -> str:
    """Escape a name. Raise InputError for spaces at the name's ends or in a run, which a reader would drop."""
    if token(value) != value:
        raise InputError(f"the name {quoted(value)} has spaces that XML would drop; write {quoted(token(value))}")
    return text(value)


def number(value: float) -> str:
    """Give the shortest decimal that reads back the same. It has no exponent, which XPath 1.0 cannot read."""
    return np.format_float_positional(float(value), trim="-")


def optional(spell: Callable[[Any], str], value: object) -> str | None:
    """Spell an attribute's value, if there is a value."""
    return None if value is None else spell(value)


def unless(default: object, spell: Callable[[Any], str], value: object) -> str | None:
    """Spell an attribute's value, unless the value is the schema's default."""
    return None if value == default else spell(value)


def element(tag: str, content: str = "", /, **attributes: str | None) -> str:
    """Spell an element whose content and values are escaped already. An attribute that is None is left out."""
    start = tag + "".join([f' {key}="{value}"' for key, value in attributes.items() if value is not None])
    return f"<{start}>{content}</{tag}>" if content else f"<{start}/>"


def names(tag: str, values: Iterable[str]) -> str:
    """Spell an element with this tag for each name."""
    return "".join([f"<{tag}>{name(value)}</{tag}>" for value in values])
