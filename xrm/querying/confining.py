"""What a script can reach unless the user trusts it: its input and the shipped libraries.

fn:transform can start a Saxon with no limits, and no setting stops that. So a script is refused if it names that
function, or anything that could hide the name.
"""

import base64
import html
import re
from pathlib import Path

from xrm.base.files import StrPath
from xrm.base.front_end import option
from xrm.base.messages import quoted
from xrm.errors import InputError
from xrm.xml.parsing import Element

RECIPES = Path(__file__).parent.parent / "recipes"
XSL_NAMESPACE = "http://www.w3.org/1999/XSL/Transform"

_WAY_OUT = re.compile(r"""(transform|function-lookup|load-xquery-module)(?=\s*[(#])|["']\s*(?i:data):""")
_SHADOW_ATTRIBUTES = "//@*[starts-with(local-name(), '_')][namespace-uri() = $xsl or namespace-uri(..) = $xsl]"


def how_to_allow() -> str:
    """Give the advice that ends each refusal."""
    return f"add {option('allow_io', True)} if you trust this script"


def inlined(name: str) -> str:
    """Give a shipped library as a data: URI, so that importing the library opens no file."""
    return "data:text/plain;base64," + base64.b64encode((RECIPES / name).read_bytes()).decode()


def check_query(text: str, path: StrPath) -> None:
    """Refuse an XQuery that could lift its own limits."""
    _refuse_way_out(html.unescape(text), path)


def check_stylesheet(sheet: Element, path: StrPath) -> None:
    """Refuse a stylesheet for Saxon that could lift its own limits."""
    shadows = sheet.xpath(_SHADOW_ATTRIBUTES, xsl=XSL_NAMESPACE)
    if shadows:
        raise InputError(f"{path}: a shadow attribute, such as {shadows[0].attrname}, computes code; {how_to_allow()}")
    for value in sheet.xpath("//@*"):
        _refuse_way_out(f'"{value}"', path)
    for text in sheet.xpath("//text()"):
        _refuse_way_out(text, path)


def _refuse_way_out(text: str, path: StrPath) -> None:
    found = _WAY_OUT.search(text)
    if found:
        way_out = quoted(found[0].strip())
        raise InputError(f"{path}: {way_out} could run code that no limit applies to; {how_to_allow()}")
