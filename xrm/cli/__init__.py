"""The command line: argument parsing and display only. Heavy libraries are imported by the command that needs them."""

import gc
import os
import sys
from collections.abc import Callable, Sequence
from typing import Annotated, NoReturn

import typer

from xrm.analysis.criteria import Criteria
from xrm.base.front_end import CommandLine, speaking_as
from xrm.cli import analysis, conformance, documents, evaluation, mining, querying, validation
from xrm.cli.flags import with_flags
from xrm.cli.terminal import attached, complain
from xrm.data.baskets.options import BasketOptions
from xrm.errors import InvalidDocument, PluginError, XrmError
from xrm.formats.common.plugins import ResultOptions


def _version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"xrm {version('xrm')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Mine, exchange and validate association rules and first-order patterns as XML.

    Exit status: 0 fine; 1 a document is invalid, differs or does not match its data; 2 wrong usage or unreadable input.
    """


def _group() -> typer.Typer:
    return typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )


def _app(arguments: Sequence[str]) -> typer.Typer:
    app, miners = _group(), _group()
    app.callback()(_root)
    app.add_typer(miners, name="mine", help="Mine data into a validated document.")
    if arguments[:1] == ["mine"]:
        mining.add_miners(miners, arguments[1] if len(arguments) > 1 else "")
    commands: list[Callable[..., None]] = [
        documents.show,
        validation.validate,
        *(with_flags(each, BasketOptions) for each in (evaluation.verify, evaluation.count, evaluation.explain)),
        with_flags(documents.convert, ResultOptions),
        analysis.diff,
        analysis.merge,
        with_flags(analysis.filter, Criteria),
        analysis.measures,
        analysis.apply_command(with_options=arguments[:1] == ["apply"]),
        analysis.report,
        querying.query,
        querying.transform,
        querying.recipes,
        documents.notation,
        documents.schema,
        conformance.conformance,
    ]
    for command in commands:
        app.command()(command)
    return app


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run one command, and exit with its status."""
    with speaking_as(CommandLine()):
        sys.exit(_status_of(list(sys.argv[1:] if arguments is None else arguments)))


def _status_of(arguments: list[str]) -> int | str | None:
    status: int | str | None = 0
    try:
        with attached():
            try:
                _app(arguments)(arguments, prog_name="xrm")
            except SystemExit as leaving:
                status = 141 if isinstance(leaving.__context__, BrokenPipeError) else leaving.code
            sys.stdout.flush()
    except XrmError as error:
        complain(str(error))
        status = 1 if isinstance(error, InvalidDocument | PluginError) else 2
    except MemoryError:
        complain("out of memory")
        status = 2
    except KeyboardInterrupt:
        status = 130
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python tries the rest again at exit
        if not isinstance(error, BrokenPipeError):
            complain(str(error))
        status = 141 if isinstance(error, BrokenPipeError) else 2
    return status


def run() -> NoReturn:
    """`main` for a process of its own. Searching the libraries for garbage took a quarter of a small job's time."""
    gc.set_threshold(100_000)
    try:
        main()
    finally:
        gc.freeze()
