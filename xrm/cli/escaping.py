"""The text that a terminal or a CI runner would obey, and harmless spellings of that text.

A terminal obeys control characters, and so does GitLab's log. GitHub obeys a line that starts with `::`. GitHub, Azure
and TeamCity obey `##[`, `##vso[` and `##teamcity[` anywhere in a line.
"""

import re
from collections.abc import Callable

from xrm.base.messages import printable

_MARKER = re.compile(r"##(?i:vso|teamcity)?\[")
_LEADING_COLONS = re.compile(r"(?:^|(?<=\r))([^\S\r\n]*)::", re.MULTILINE)
_CONTROL = re.compile(r"[\x01-\x08\x0b\x0c\x0e-\x1f\x80-\x9f]")

# The same in UTF-8, in a form that can be looked for at the speed of a copy.
_OTHER_THAN_CONTROL_BYTES = b"\0\t\n\r" + bytes(range(0x20, 0x100))
_UPPER_CONTROL_BYTES = re.compile(rb"\xc2[\x80-\x9f]")

Respelling = Callable[[str], str]
"""Gives the same data in the same syntax, with whatever commands that syntax can spell in another way."""


def inert(text: str) -> str:
    """Spell text for people to read, so that nothing obeys it. Line breaks and tabs stay."""
    if not text.replace("\n", "").isprintable():
        text = re.sub(r"[^\n\t]+", lambda stretch: printable(stretch[0]), text)
    if "::" in text:
        text = _LEADING_COLONS.sub(r"\1:\\:", text)
    return without_markers(text)


def without_markers(text: str) -> str:
    """Put a backslash into each marker that a runner looks for in the middle of a line."""
    return _MARKER.sub(lambda marker: marker[0].replace("[", "\\["), text)


def may_hold_command(data: bytes) -> bool:
    """Tell quickly whether the data needs a closer look."""
    if data.translate(None, _OTHER_THAN_CONTROL_BYTES):
        return True
    # Searching for one byte is several times as fast as searching for two.
    if b"\xc2" in data and _UPPER_CONTROL_BYTES.search(data):
        return True
    return any(pair[:1] in data and pair in data for pair in (b"##", b"::"))


def first_command(text: str, *, with_controls: bool) -> str | None:
    """Find the start of a command in the text."""
    found = _MARKER.search(text) or _LEADING_COLONS.search(text)
    if found is None and with_controls:
        found = _CONTROL.search(text)
    return None if found is None else found[0]


def respelt_xml(text: str) -> str:
    """Use character references, which mean the same in text and in attributes."""
    text = _CONTROL.sub(lambda control: f"&#{ord(control[0])};", text)
    text = _MARKER.sub(lambda marker: marker[0].replace("[", "&#91;"), text)
    return _LEADING_COLONS.sub(r"\1&#58;:", text)


def respelt_json(text: str) -> str:
    """Use Unicode escapes. In JSON a command can only stand inside a string, and never at the start of a line."""
    text = _CONTROL.sub(lambda control: f"\\u{ord(control[0]):04x}", text)
    return _MARKER.sub(lambda marker: marker[0].replace("[", "\\u005b"), text)


def respelt_notation(text: str) -> str:
    """Respell the text notation's constants, which are JSON strings. A name in backticks has no escapes."""
    name_or_constant = r'`[^`\n]*`|("(?:[^"\\\n]|\\.)*+")'
    return re.sub(name_or_constant, lambda found: respelt_json(found[1]) if found[1] else found[0], text)


def unchanged(text: str) -> str:
    """Stand for a syntax without escapes, such as CSV."""
    return text


def respelling_for(format: str) -> Respelling:
    """Choose the respelling for the name of a format that xrm writes."""
    if format in ("xrm", "pmml", "graphml", "xml"):
        return respelt_xml
    if format in ("json", "jsonl"):
        return respelt_json
    return unchanged
