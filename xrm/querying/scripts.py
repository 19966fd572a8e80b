"""XQuery and XSLT. libxslt runs XSLT 1.0; Saxon, from the `xquery` extra, runs the rest."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from xrm.base.files import StrPath, open_output, read_text
from xrm.base.forks import refuse_if_forked
from xrm.base.overwriting import writing_to
from xrm.errors import InputError, InvalidDocument
from xrm.io import validate
from xrm.querying import by_libxslt, saxon
from xrm.querying.confining import RECIPES as RECIPES
from xrm.querying.confining import XSL_NAMESPACE, check_query, check_stylesheet, how_to_allow, inlined
from xrm.querying.script_inputs import note_files_named_in
from xrm.querying.trees import Subject, parse_whole, tree_of
from xrm.xml.parsing import Element
from xrm.xml.refusals import Refusal
from xrm.xml.xml_file import open_xml

_XSL = f"{{{XSL_NAMESPACE}}}"
_LIBXSLT_VERSIONS = ("1", "1.0", "1.1")
_SHIPPED_MODULE = re.compile(r"""(?<=\bat)\s+(["'])xrm\.xqm\1""")
_QUERY_OUTPUT_DEFAULTS = {"omit-xml-declaration": "yes", "item-separator": "\n"}
_PROLOG_BYTES = 2**20  # how far into a result its root is looked for
_XRM_ROOT = re.compile(
    rb"""
    (?: [^<]{0,3} | \s*+ )                       # a byte order mark
    (?: \s | <\?.*?\?> | <!--.*?--> )*+          # the prolog
    < (?: !DOCTYPE\s+ )? (?: [^\s:<>]+: )? XRM [\s/>]
    """,
    re.DOTALL | re.VERBOSE,
)


def xquery(
    subject: Subject,
    script: StrPath,
    /,
    *,
    parameters: Mapping[str, Any] | None = None,
    output: StrPath | None = None,
    allow_io: bool = False,
) -> bytes:
    """Run an XQuery 3.1 on a document or a file. This needs the `xquery` extra.

    Args:
        subject: A document, or the path of a file of results.
        script: The path of the query.
        parameters: The values of the query's external variables.
        output: A path to write the result to as well.
        allow_io: Let the query use files, URLs and the environment.

    Returns:
        The serialized result, in UTF-8.

    Raises:
        InputError: If the query fails or reaches out unallowed, or Saxon cannot run here.
        InvalidDocument: If the result is XRM but is not valid.

    Example:
        >>> import pathlib, xrm
        >>> _ = pathlib.Path("rules.xq").write_text("count(//*:Association-Rule)")
        >>> xrm.xquery("examples/baskets.xrm", "rules.xq")
        b'1'
    """
    with writing_to(output, subject, script):
        text = read_text(script)
        if allow_io:
            note_files_named_in(text, script, parameters)
    if not allow_io:
        check_query(text, script)
    text = _SHIPPED_MODULE.sub(f' "{inlined("xrm.xqm")}"', text)
    with _saxon_for(script, allow_io) as processor:
        runner = processor.new_xquery_processor()
        runner.set_query_base_uri(Path(script).resolve().as_uri())
        runner.set_context(xdm_item=_saxon_document(processor, subject))
        for name, value in (parameters or {}).items():
            runner.set_parameter(name, saxon.atomic_value(processor, value))
        for name, value in _QUERY_OUTPUT_DEFAULTS.items():
            if name not in text:
                runner.set_property(f"!{name}", value)
        runner.set_property("!encoding", "UTF-8")
        serialized: str | None = runner.run_query_to_string(query_text=text, encoding="utf-8")
    result = (serialized or "").encode()
    _deliver(result, output)
    return result


def transform(
    subject: Subject,
    stylesheet: StrPath,
    /,
    *,
    parameters: Mapping[str, Any] | None = None,
    output: StrPath | None = None,
    allow_io: bool = False,
) -> bytes:
    """Run an XSLT stylesheet on a document or a file. Versions 2.0 and 3.0 need the `xquery` extra.

    Args:
        subject: A document, or the path of a file of results.
        stylesheet: The path of the stylesheet.
        parameters: The values of the stylesheet's parameters.
        output: A path to write the result to as well.
        allow_io: Let the stylesheet use files, URLs and the environment.

    Returns:
        The serialized result.

    Raises:
        InputError: If the stylesheet fails or reaches out unallowed, or needs Saxon and Saxon cannot run here.
        InvalidDocument: If the result is XRM but is not valid.

    Example:
        >>> import pathlib, xrm
        >>> _ = pathlib.Path("size.xsl").write_text(
        ...     '<n xsl:version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">'
        ...     '<xsl:value-of select="//@size"/></n>'
        ... )
        >>> xrm.transform("examples/baskets.xrm", "size.xsl").split()[-1]
        b'<n>20</n>'
    """
    with writing_to(output, subject, stylesheet):
        sheet = _read_stylesheet(stylesheet)
        if allow_io:
            note_files_named_in(by_libxslt.text_on_same_lines(sheet), stylesheet, parameters)
    version = sheet.get("version", sheet.get(f"{_XSL}version", "1.0"))
    if version.strip() in _LIBXSLT_VERSIONS:
        result = by_libxslt.run(subject, sheet, stylesheet, parameters or {}, allow_io)
    else:
        result = _transform_in_saxon(subject, sheet, stylesheet, parameters or {}, output, allow_io)
    _deliver(result, output)
    return result


def _read_stylesheet(path: StrPath) -> Element:
    try:
        with open_xml(path) as source:
            return parse_whole(source)
    except Refusal as refusal:
        raise InputError(f"{path}:{refusal.line}: {refusal}") from None


def _transform_in_saxon(
    subject: Subject,
    sheet: Element,
    path: StrPath,
    parameters: Mapping[str, Any],
    output: StrPath | None,
    allow_io: bool,
) -> bytes:
    if not allow_io:
        check_stylesheet(sheet, path)
    for reference in sheet.iterchildren(f"{_XSL}import", f"{_XSL}include"):
        if reference.get("href") == "xrm.xsl":
            reference.set("href", inlined("xrm.xsl"))
    sheet.base = sheet.base or Path(path).resolve().as_uri()
    with _saxon_for(path, allow_io) as processor:
        compiler = processor.new_xslt30_processor()
        for name, value in parameters.items():
            compiler.set_parameter(name, saxon.atomic_value(processor, value))
        runner = compiler.compile_stylesheet(stylesheet_text=by_libxslt.text_on_same_lines(sheet), encoding="utf-8")
        document = _saxon_document(processor, subject)
        runner.set_base_output_uri(Path(output or "result").resolve().as_uri())
        runner.set_global_context_item(xdm_item=document)
        runner.set_property("!encoding", "UTF-8")
        serialized: str | None = runner.transform_to_string(xdm_node=document)
    return (serialized or "").encode()


@contextmanager
def _saxon_for(script: StrPath, allow_io: bool) -> Iterator[Any]:
    """Give a Saxon processor, and blame the script for the processor's errors."""
    with saxon.lock:
        processor = saxon.new_processor(allow_io=allow_io)
        try:
            yield processor
        except saxon.error_type() as error:
            cause = saxon.cause_of(error)
            if not allow_io and re.search("prohibited|disallowed|disabled", cause):
                cause += f"; {how_to_allow()}"
            raise InputError(f"{script}: {cause}") from None


def _saxon_document(processor: Any, subject: Subject) -> Any:
    return processor.parse_xml(xml_text=tree_of(subject).as_text(), encoding="utf-8")


def _deliver(result: bytes, output: StrPath | None) -> None:
    """Validate a result that is XRM, and write the result if there is an output."""
    head = result[:_PROLOG_BYTES].replace(b"\0", b"")  # without its zeros, UTF-16 matches too
    if _XRM_ROOT.match(head):
        refuse_if_forked()
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "result")
            copy.write_bytes(result)
            problems = [replace(problem, file="the result") for problem in validate(copy)]
        if problems:
            raise InvalidDocument(problems, "the script's result is XRM but is not valid, so it was not written")
    if output is not None:
        with open_output(output) as file:
            file.write(result)
