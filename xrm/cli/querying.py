"""`xrm query`, `xrm transform` and `xrm recipes`."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from xrm.base.files import open_output
from xrm.base.messages import printable, quoted
from xrm.cli.flags import File, From, check_output
from xrm.errors import InputError

if TYPE_CHECKING:
    from xrm.querying.trees import Subject

Parameters = Annotated[
    list[str] | None, typer.Option("--param", metavar="NAME=VALUE", help="Bind a variable.  [repeatable]")
]
Output = Annotated[str | None, typer.Option("--output", "-o", metavar="FILE", help="Write the result here.")]
AllowIO = Annotated[bool, typer.Option("--allow-io", help="Let the script use files, URLs and the environment.")]


def query(
    file: File,
    expression: Annotated[
        str | None, typer.Argument(metavar="XPATH", help="XPath 3.1; XRM is the default namespace.")
    ] = None,
    xquery: Annotated[str | None, typer.Option(metavar="FILE", help="Run this XQuery instead.")] = None,
    param: Parameters = None,
    format: Annotated[
        Literal["text", "xml", "json"] | None, typer.Option(help="How to print an XPath's items.")
    ] = None,
    output: Output = None,
    allow_io: AllowIO = False,
    source_format: From = None,
) -> None:
    """Query a document with XPath or XQuery."""
    if (expression is None) == (xquery is None):
        raise InputError("give an XPath, or --xquery FILE")
    if (format and xquery) or (allow_io and not xquery):
        raise InputError("--format goes with an XPath, and --allow-io with --xquery")
    check_output(output, file, xquery or file)
    subject = _subject(file, source_format)
    if xquery is not None:
        from xrm.querying import scripts

        _print(scripts.xquery(subject, xquery, parameters=_bound(param), output=output, allow_io=allow_io), output)
        return
    from xrm.cli.items import formatted
    from xrm.querying.trees import tree_of
    from xrm.querying.xpath import XPath

    path, variables = XPath(expression or ""), _bound(param)
    tree = tree_of(subject)
    text = formatted(path.items(tree, variables), tree, format or "text", is_one_value=path.gives_one_value)
    if output is not None:
        with open_output(output) as target:
            target.write(text.encode())
    _print(text.encode(), output)
    # Freeing a large tree takes longer than parsing it did. A cycle leaves that to the process's exit.
    kept: list[object] = [tree]
    kept.append(kept)


def transform(
    file: File,
    stylesheet: Annotated[str, typer.Argument(metavar="SHEET", help="An XSLT stylesheet, version 1.0 to 3.0.")],
    param: Parameters = None,
    output: Output = None,
    allow_io: AllowIO = False,
    source_format: From = None,
) -> None:
    """Transform a document with XSLT."""
    from xrm.querying import scripts

    check_output(output, file, stylesheet)
    subject = _subject(file, source_format)
    _print(scripts.transform(subject, stylesheet, parameters=_bound(param), output=output, allow_io=allow_io), output)


def recipes(folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to put them.")]) -> None:
    """Copy out the XQuery module, the XSLT stylesheet and their recipes."""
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
    from xrm.io import read

    return file if format is None else read(file, format)


def _bound(pairs: list[str] | None) -> dict[str, object]:
    from xrm.querying.trees import Untyped

    bound: dict[str, object] = {}
    for pair in pairs or ():
        if not (found := re.fullmatch(r"\$?([^\W\d][\w.-]*)=([^\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]*)", pair)):
            raise InputError(f"--param {quoted(pair)}: expected NAME=VALUE")
        bound[found[1]] = Untyped(found[2])
    return bound


def _print(data: bytes, output: str | None) -> None:
    if output is not None or not data:
        return
    if sys.stdout.isatty():
        print(
            "\n".join(
                "\t".join(map(printable, line.split("\t")))
                for line in data.decode(errors="replace").removesuffix("\n").split("\n")
            )
        )
    else:
        sys.stdout.buffer.write(data if data.endswith(b"\n") or b"\0" in data else data + b"\n")
