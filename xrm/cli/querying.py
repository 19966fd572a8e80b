"""`xrm query`, `xrm transform` and `xrm recipes`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from xrm.base.files import open_input, open_output
from xrm.base.messages import printable, quoted, suggestion
from xrm.cli.escaping import may_hold_command, respelling_for, respelt_xml, unchanged
from xrm.cli.flags import File, From, one_of
from xrm.cli.printing import print_data, print_for_reading, relaying_native_messages, writing_data
from xrm.errors import InputError

if TYPE_CHECKING:
    from xrm.querying.trees import Subject

ItemFormat = Literal["text", "xml", "json"]
Parameters = Annotated[
    list[str] | None, typer.Option("--param", metavar="NAME=VALUE", help="Give $NAME a value.  [repeatable]")
]
Output = Annotated[str | None, typer.Option("--output", "-o", metavar="FILE", help="Write the result here.")]
AllowIO = Annotated[bool, typer.Option("--allow-io", help="Let the script use files, URLs and the environment.")]

_VARIABLE_NAME = r"[^\W\d][\w.-]*"
_XML_TEXT = r"[^\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]*"


def query(
    file: File,
    expression: Annotated[
        str | None, typer.Argument(metavar="XPATH", help="XPath 3.1; XRM is the default namespace.")
    ] = None,
    xquery: Annotated[str | None, typer.Option(metavar="FILE", help="Run this XQuery instead.")] = None,
    param: Parameters = None,
    format: Annotated[
        ItemFormat | None, typer.Option(metavar=one_of(ItemFormat), help="How to print an XPath's items.")
    ] = None,
    output: Output = None,
    allow_io: AllowIO = False,
    source_format: From = None,
) -> None:
    """Query a result with XPath or XQuery."""
    if (expression is None) == (xquery is None):
        raise InputError("give an XPath, or --xquery FILE")
    if (format and xquery) or (allow_io and not xquery):
        raise InputError("--format goes with an XPath, and --allow-io with --xquery")
    variables = _variables(param)
    subject = _subject(file, source_format)
    if xquery is None:
        _run_xpath(subject, expression or "", variables, format or "text", output)
        return
    from xrm.querying import scripts

    _refuse_variables_not_in(Path(xquery), variables, allow_io=allow_io)
    target = _file_or_none(output)
    with relaying_native_messages():
        result = scripts.xquery(subject, xquery, parameters=variables, output=target, allow_io=allow_io)
    _print_script_result(result, output)


def _run_xpath(
    subject: "Subject", expression: str, variables: dict[str, object], format: str, output: str | None
) -> None:
    from xrm.cli.items import formatted
    from xrm.querying.trees import leaving_trees_to_exit, tree_of
    from xrm.querying.xpath import XPath

    path = XPath(expression)
    _refuse_unused_variables(variables, expression, "the XPath")
    tree = tree_of(subject)
    with relaying_native_messages(), leaving_trees_to_exit():
        items = path.items(tree, variables)
    text = formatted(items, tree, format, is_one_value=path.gives_one_value)
    if output is not None and output != "-":
        with open_output(output) as target:
            target.write(text.encode())
    elif format == "text":
        print(text, end="")
    else:
        print_data(text, respelling_for(format))


def transform(
    file: File,
    stylesheet: Annotated[str, typer.Argument(metavar="SHEET", help="An XSLT stylesheet, version 1.0 to 3.0.")],
    param: Parameters = None,
    output: Output = None,
    allow_io: AllowIO = False,
    source_format: From = None,
) -> None:
    """Transform a result with XSLT."""
    from xrm.querying import scripts
    from xrm.querying.trees import leaving_trees_to_exit

    variables = _variables(param)
    subject = _subject(file, source_format)
    target = _file_or_none(output)
    _refuse_variables_not_in(Path(stylesheet), variables, allow_io=allow_io)
    with relaying_native_messages(), leaving_trees_to_exit():
        result = scripts.transform(subject, stylesheet, parameters=variables, output=target, allow_io=allow_io)
    _print_script_result(result, output)


def recipes(folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="The folder to copy the files to.")]) -> None:
    """Copy ready-made XQuery and XSLT scripts to a folder."""
    from xrm.querying.scripts import RECIPES

    shipped = {folder / source.name: source.read_bytes() for source in sorted(RECIPES.glob("*.x*"))}
    for target, content in shipped.items():
        if target.exists() and target.read_bytes() != content:
            raise InputError(f"{target} exists and differs, so nothing was copied; choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    for target, content in shipped.items():
        with open_output(target) as file:
            file.write(content)
    print(f"{len(shipped)} files, copied to {printable(str(folder))}")


def _subject(file: str, format: str | None) -> "Subject":
    """Give the file as it is, which is quickest to query, unless the user names its format."""
    from xrm.io import read

    return file if format is None else read(file, format)


def _variables(pairs: list[str] | None) -> dict[str, object]:
    """Take each --param apart into a variable's name and value."""
    from xrm.querying.trees import Untyped

    variables: dict[str, object] = {}
    for pair in pairs or ():
        found = re.fullmatch(rf"\$?({_VARIABLE_NAME})=({_XML_TEXT})", pair)
        if found is None:
            raise InputError(f"--param {quoted(pair)}: expected NAME=VALUE")
        name, value = found.groups()
        if name in variables:
            raise InputError(f"--param {name} is given twice, but a variable has one value")
        variables[name] = Untyped(value)
    return variables


def _refuse_variables_not_in(script: Path, variables: dict[str, object], *, allow_io: bool) -> None:
    """Refuse a --param that the script never reads, which XQuery and XSLT would pass over."""
    if not variables or not script.is_file():  # a stream can be read only once
        return
    with open_input(script) as file:
        code = file.read().replace(b"\0", b"").decode(errors="replace")  # without its zeros, UTF-16 reads too
    may_use_other_scripts = allow_io and re.search(r"\b(import|include)\b", code)
    if not may_use_other_scripts:
        _refuse_unused_variables(variables, code, str(script))


def _refuse_unused_variables(variables: dict[str, object], code: str, code_name: str) -> None:
    used = re.findall(rf"\$\s*({_VARIABLE_NAME})", code)
    for name in variables:
        if name not in used:
            raise InputError(f"--param {name} has no effect, since {code_name} has no ${name}{suggestion(name, used)}")


def _file_or_none(output: str | None) -> str | None:
    return None if output == "-" else output


def _print_script_result(result: bytes, output: str | None) -> None:
    """Print the result unless it went to a file. With `-o -` the result is data, and otherwise it is to be read."""
    if not result or _file_or_none(output) is not None:
        return
    is_wide = b"\0" in result  # as in UTF-16, where a line break is not one byte
    if output is None and not is_wide and not result.endswith(b"\n"):
        result += b"\n"
    is_xml = not is_wide and _can_be_respelt_as_xml(result)
    if output is None and not is_xml:
        print_for_reading(result)
        return
    with writing_data(respelt_xml if is_xml else unchanged), open_output("-") as target:
        target.write(result)


def _can_be_respelt_as_xml(result: bytes) -> bool:
    """Tell whether the result is XML without CDATA, inside which a character reference would be plain text."""
    from lxml import etree

    if not may_hold_command(result) or b"<![CDATA[" in result:
        return False
    try:
        etree.fromstring(result, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError:
        return False
    return True
