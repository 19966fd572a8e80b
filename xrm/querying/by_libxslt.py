"""Running an XSLT 1.0 stylesheet in libxslt."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from lxml import etree

from xrm.base.files import StrPath
from xrm.base.messages import printable, quoted
from xrm.errors import InputError
from xrm.querying.confining import RECIPES, how_to_allow
from xrm.querying.trees import Subject, tree_of
from xrm.xml.parsing import Element

_LXML_KEYWORDS = {"_input", "profile_run"}
_SHOWN_LOG_ENTRIES = 4  # libxslt logs one fault as a few entries, and the log also holds those of earlier runs

log = logging.getLogger("xrm")


def run(subject: Subject, sheet: Element, path: StrPath, parameters: Mapping[str, Any], allow_io: bool) -> bytes:
    """Apply a parsed stylesheet, which was read from `path`, and give the serialized result."""
    reserved = parameters.keys() & _LXML_KEYWORDS
    if reserved:
        raise InputError(f"lxml keeps the name {min(reserved)} for itself, so no parameter can have it")
    bound = {name: _as_xpath(value) for name, value in parameters.items()}

    parser = etree.XMLParser(resolve_entities=False, no_network=not allow_io)
    parser.resolvers.add(_Imports(allow_io))
    access = None if allow_io else etree.XSLTAccessControl.DENY_ALL
    try:
        stylesheet = etree.fromstring(text_on_same_lines(sheet), parser, base_url=Path(path).resolve().as_uri())
        runner = etree.XSLT(stylesheet, access_control=access, regexp=False)
        result = runner(tree_of(subject).root.getroottree(), **bound)
    except (etree.XSLTError, PermissionError) as error:
        raise InputError(_message(error, path)) from None
    for entry in runner.error_log:
        log.warning(entry.message)
    return bytes(cast(Any, result))


def text_on_same_lines(sheet: Element) -> str:
    """Serialize a stylesheet so that its root starts on the line that it has in its file."""
    lines_before = (sheet.sourceline or 1) - 1
    return "\n" * lines_before + etree.tostring(sheet, encoding="unicode")


class _Imports(etree.Resolver):
    """Serves the shipped stylesheet. libxslt's access control does not cover imports, so this refuses the others."""

    def __init__(self, allow_io: bool) -> None:
        self._allow_io = allow_io

    def resolve(self, url: str | None, id: str | None, context: Any, /) -> Any:
        file_name = (url or "").rpartition("/")[2]
        if file_name == "xrm.xsl":
            return self.resolve_string((RECIPES / "xrm.xsl").read_bytes(), context)
        if not self._allow_io:
            raise PermissionError(f"reading {quoted(url or '')} is denied")
        return None


def _as_xpath(value: Any) -> Any:
    """Write a parameter's value as the XPath that lxml expects."""
    if isinstance(value, bool):
        return "true()" if value else "false()"
    if isinstance(value, int | float):
        return repr(float(value))
    return etree.XSLT.strparam(str(value))


def _message(error: Exception, path: StrPath) -> str:
    logged = getattr(error, "error_log", ())
    entries = [entry for entry in logged if entry.domain_name in ("XSLT", "XPATH")][-_SHOWN_LOG_ENTRIES:]
    lines = [entry.line for entry in entries if entry.line > 0]
    place = f"{path}:{lines[0]}" if lines else str(path)
    cause = printable("; ".join(entry.message for entry in entries) or str(error))
    if "denied" in cause:
        return f"{place}: {cause}; {how_to_allow()}"
    return f"{place}: {cause}"
