"""Flags from declared options, and the parameters that several commands share."""

import dataclasses
import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import typer

from xrm.base.options import Declared, declared_options

Command = TypeVar("Command", bound=Callable[..., None])

File = Annotated[str, typer.Argument(metavar="FILE", help="Results, in XRM or another format; - for standard input.")]
From = Annotated[
    str | None, typer.Option("--from", metavar="FORMAT", help="The format of results that xrm does not recognise.")
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="For baskets: the dask scheduler whose workers read and count, or 'local'."),
]
Output = Annotated[
    str | None, typer.Option("--output", "-o", metavar="FILE", help="The document to write; - for standard output.")
]

MOST_ROWS = 10**9
"""The highest --top. No document is as long, and the libraries' integers hold this number."""


def with_flags(command: Command, *options: type, without: tuple[str, ...] = ()) -> Command:
    """Give a command that takes `**options` a flag for each declared option. Values arrive as text, or None."""
    if hasattr(command, "__signature__"):
        return command
    own = [
        parameter
        for parameter in inspect.signature(command).parameters.values()
        if parameter.kind != parameter.VAR_KEYWORD and parameter.name not in without
    ]
    parameters = own + [_parameter(declared) for declared in _in_order_of_help(options)]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


def _in_order_of_help(classes: tuple[type, ...]) -> list[Declared]:
    """List the classes' options, the most specific first: a miner's own before the options for reading files."""
    by_name: dict[str, Declared] = {}
    depth_of: dict[str, int] = {}
    for options in classes:
        for declared in declared_options(options):
            by_name[declared.name] = _with_both_helps(by_name.get(declared.name, declared), declared)
        for depth, base in enumerate(options.__mro__):
            for name in inspect.get_annotations(base):
                depth_of[name] = depth
    return sorted(by_name.values(), key=lambda declared: depth_of[declared.name])


def _with_both_helps(earlier: Declared, later: Declared) -> Declared:
    """Describe a flag that means one thing for one kind of result, and another thing for another kind."""
    if later.option.help in earlier.option.help:
        return earlier
    help = f"{_with_default(earlier)}  {_with_default(later)}"
    choices = tuple(dict.fromkeys(earlier.choices + later.choices)) if earlier.choices and later.choices else ()
    return dataclasses.replace(
        later, option=dataclasses.replace(later.option, help=help), default=None, choices=choices
    )


def _parameter(declared: Declared) -> inspect.Parameter:
    """Make the parameter from which typer builds the option's flag. The Options class converts the text later."""
    flag = f"--{declared.spelling}"
    kind: Any
    if declared.kind is bool:
        kind = bool
        option = typer.Option(f"{flag}/--no-{declared.spelling}", help=_help(declared), show_default=False)
    else:
        kind = list[str] if declared.repeatable else str
        option = typer.Option(flag, help=_help(declared), metavar=_placeholder(declared), show_default=False)
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(declared.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _help(declared: Declared) -> str:
    return _with_default(declared) + ("  [repeatable]" if declared.repeatable else "")


def _with_default(declared: Declared) -> str:
    if declared.default is dataclasses.MISSING:
        return f"{declared.option.help}  [required]"
    if declared.default in (None, ()) or declared.kind is bool:
        return declared.option.help
    return f"{declared.option.help}  [default: {declared.default}]"


def _placeholder(declared: Declared) -> str:
    """Give the word that stands for the option's value in the help."""
    if declared.choices:
        return "|".join(declared.choices)
    if declared.option.share:
        return "SHARE"
    return {int: "N", float: "X"}.get(declared.kind, "TEXT")


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Keep the options that the user gave."""
    return {name: value for name, value in options.items() if value is not None}
