"""XQuery and XSLT. libxslt runs XSLT 1.0; Saxon, from the `xquery` extra, runs the rest."""

import base64
import html
import logging
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from lxml import etree

from xrm.base.files import StrPath, open_output, read_text
from xrm.base.messages import printable, quoted
from xrm.errors import InputError, InvalidDocument
from xrm.io import validate
from xrm.querying.trees import Subject, Untyped, tree_of, whole
from xrm.xml.parsing import Element
from xrm.xml.source import Refusal, open_xml

RECIPES = Path(__file__).parent.parent / "recipes"
_XSL = "{http://www.w3.org/1999/XSL/Transform}"
_ALLOW = "add --allow-io if you trust this script"
_WAY_OUT = re.compile(r"""(transform|function-lookup|load-xquery-module)(?=\s*[(#])|["']\s*(?i:data):""")
_XRM_ROOT = re.compile(
    rb"(?:[^<]{0,3}|\s*+)(?:\s|<\?.*?\?>|<!--.*?-->)*+<(?:!DOCTYPE\s+)?(?:[^\s:<>]+:)?XRM[\s/>]", re.DOTALL
)

log = logging.getLogger("xrm")


def xquery(
    subject: Subject,
    script: StrPath,
    /,
    *,
    parameters: Mapping[str, Any] | None = None,
    output: StrPath | None = None,
    allow_io: bool = False,
) -> bytes:
    """Run the XQuery in a file on a document or a file. The result is returned and, with `output`, written."""
    text = read_text(script)
    if not allow_io:
        _refuse_ways_out(script, html.unescape(text))
    text = re.sub(r"""(?<=\bat)\s+(["'])xrm\.xqm\1""", lambda _: f' "{_inlined("xrm.xqm")}"', text)
    with _saxon(script, allow_io) as saxon:
        runner = saxon.new_xquery_processor()
        runner.set_query_base_uri(Path(script).resolve().as_uri())
        runner.set_context(xdm_item=_saxon_document(saxon, subject))
        for name, value in (parameters or {}).items():
            runner.set_parameter(name, _saxon_value(saxon, value))
        for name, value in ("omit-xml-declaration", "yes"), ("item-separator", "\n"):
            if name not in text:
                runner.set_property(f"!{name}", value)
        runner.set_property("!encoding", "UTF-8")
        result = runner.run_query_to_string(query_text=text, encoding="utf-8")
    return _delivered((result or "").encode(), output)


def transform(
    subject: Subject,
    stylesheet: StrPath,
    /,
    *,
    parameters: Mapping[str, Any] | None = None,
    output: StrPath | None = None,
    allow_io: bool = False,
) -> bytes:
    """Run an XSLT stylesheet on a document or a file. The result is returned and, with `output`, written."""
    try:
        with open_xml(stylesheet) as source:
            sheet = whole(source)
    except Refusal as refusal:
        raise InputError(f"{stylesheet}:{refusal.line}: {refusal}") from None
    location = Path(stylesheet).resolve().as_uri()
    if sheet.get("version", sheet.get(f"{_XSL}version", "1.0")).strip() in ("1", "1.0", "1.1"):
        return _delivered(_by_libxslt(subject, sheet, stylesheet, parameters or {}, allow_io), output)
    if not allow_io:
        shadows = sheet.xpath(
            "//@*[starts-with(local-name(), '_')][namespace-uri() = $x or namespace-uri(..) = $x]", x=_XSL[1:-1]
        )
        if shadows:
            raise InputError(
                f"{stylesheet}: a shadow attribute, such as {shadows[0].attrname}, computes code; {_ALLOW}"
            )
        _refuse_ways_out(stylesheet, *(f'"{each}"' for each in sheet.xpath("//@*")), *sheet.xpath("//text()"))
    for reference in sheet.iterchildren(f"{_XSL}import", f"{_XSL}include"):
        if reference.get("href") == "xrm.xsl":
            reference.set("href", _inlined("xrm.xsl"))
    sheet.base = sheet.base or location
    with _saxon(stylesheet, allow_io) as saxon:
        text = "\n" * ((sheet.sourceline or 1) - 1) + etree.tostring(sheet, encoding="unicode")
        compiler = saxon.new_xslt30_processor()
        for name, value in (parameters or {}).items():
            compiler.set_parameter(name, _saxon_value(saxon, value))
        runner, document = (
            compiler.compile_stylesheet(stylesheet_text=text, encoding="utf-8"),
            _saxon_document(saxon, subject),
        )
        runner.set_base_output_uri(Path(output or "result").resolve().as_uri())
        runner.set_global_context_item(xdm_item=document)
        runner.set_property("!encoding", "UTF-8")
        result = runner.transform_to_string(xdm_node=document)
    return _delivered((result or "").encode(), output)


def _refuse_ways_out(script: StrPath, *texts: str) -> None:
    """fn:transform can start a Saxon with no limits, and no setting stops it. Refuse it, and what could hide it."""
    for text in texts:
        if found := _WAY_OUT.search(text):
            raise InputError(f"{script}: {quoted(found[0].strip())} could run code that no limit applies to; {_ALLOW}")


def _delivered(data: bytes, output: StrPath | None) -> bytes:
    if _XRM_ROOT.match(data[: 2**20].replace(b"\0", b"")):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "result").write_bytes(data)
            problems = [replace(each, file="the result") for each in validate(Path(folder, "result"))]
        if problems:
            raise InvalidDocument(problems, "the script's result is XRM but is not valid, so it was not written")
    if output is not None:
        with open_output(output) as file:
            file.write(data)
    return data


class _Imports(etree.Resolver):
    """Serves the shipped stylesheet. libxslt's access control does not cover imports, so this refuses the others."""

    def __init__(self, allow_io: bool) -> None:
        self._allow_io = allow_io

    def resolve(self, url: str | None, id: str | None, context: Any, /) -> Any:
        if (url or "").rpartition("/")[2] == "xrm.xsl":
            return self.resolve_string((RECIPES / "xrm.xsl").read_bytes(), context)
        if not self._allow_io:
            raise PermissionError(f"reading {quoted(url or '')} is denied")
        return None


def _by_libxslt(
    subject: Subject, sheet: Element, path: StrPath, parameters: Mapping[str, Any], allow_io: bool
) -> bytes:
    parser = etree.XMLParser(resolve_entities=False, no_network=not allow_io)
    parser.resolvers.add(_Imports(allow_io))
    text = b"\n" * ((sheet.sourceline or 1) - 1) + etree.tostring(sheet)
    access = None if allow_io else etree.XSLTAccessControl.DENY_ALL
    for name in parameters.keys() & {"_input", "profile_run"}:
        raise InputError(f"lxml keeps the name {name} for itself, so no parameter can have it")
    bound = {name: _xpath_1_value(value) for name, value in parameters.items()}
    try:
        runner = etree.XSLT(
            etree.fromstring(text, parser, base_url=Path(path).resolve().as_uri()), access_control=access, regexp=False
        )
        result = runner(tree_of(subject).root.getroottree(), **bound)
    except (etree.XSLTError, PermissionError) as error:
        entries = [each for each in getattr(error, "error_log", ()) if each.domain_name in ("XSLT", "XPATH")][-4:]
        line = next((f":{each.line}" for each in entries if each.line > 0), "")
        cause = printable(
            str(error)
            if isinstance(error, PermissionError)
            else "; ".join(each.message for each in entries) or str(error)
        )
        raise InputError(f"{path}{line}: {cause}" + (f"; {_ALLOW}" if "denied" in cause else "")) from None
    for entry in runner.error_log:
        log.warning(entry.message)
    return bytes(cast(Any, result))


def _xpath_1_value(value: Any) -> Any:
    if isinstance(value, bool):
        return "true()" if value else "false()"
    return repr(float(value)) if isinstance(value, int | float) else etree.XSLT.strparam(str(value))


def _inlined(name: str) -> str:
    """A shipped library as a data: URI, so that importing it opens no file."""
    return "data:text/plain;base64," + base64.b64encode((RECIPES / name).read_bytes()).decode()


@contextmanager
def _saxon(script: StrPath, allow_io: bool) -> Iterator[Any]:
    try:
        import saxonche
    except ImportError:
        raise InputError(
            "XQuery and XSLT 2.0 or 3.0 need the xquery extra: in xrm's folder, run pip install '.[xquery]'"
        ) from None
    saxon = saxonche.PySaxonProcessor(license=False)
    if not allow_io:
        saxon.set_configuration_property("http://saxon.sf.net/feature/allowedProtocols", "data")
        saxon.set_configuration_property("http://saxon.sf.net/feature/allow-external-functions", "false")
        saxon.set_configuration_property("http://saxon.sf.net/feature/disableXslEvaluate", "true")
    try:
        yield saxon
    except saxonche.PySaxonApiError as error:
        cause = " ".join(re.sub(r"data:text/plain;base64,\S+| of file:\S*", "", str(error)).split())
        is_denied = not allow_io and re.search("prohibited|disallowed|disabled", cause)
        raise InputError(f"{script}: {cause}" + (f"; {_ALLOW}" if is_denied else "")) from None


def _saxon_document(saxon: Any, subject: Subject) -> Any:
    return saxon.parse_xml(xml_text=etree.tostring(tree_of(subject).root, encoding="unicode"), encoding="utf-8")


def _saxon_value(saxon: Any, value: Any) -> Any:
    if isinstance(value, Untyped):
        return saxon.make_atomic_value("untypedAtomic", str(value))
    makers = {bool: saxon.make_boolean_value, int: saxon.make_long_value, float: saxon.make_double_value}
    return (
        makers[type(value)](value) if type(value) in makers else saxon.make_string_value(str(value), encoding="utf-8")
    )
