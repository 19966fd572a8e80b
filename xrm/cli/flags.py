"""Flags from declared options, and the parameters that several commands share."""

import dataclasses
import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeVar, get_args

import typer

from xrm.base.options import Declared, declared_options
from xrm.cli.help import READING_OPTIONS

Command = TypeVar("Command", bound=Callable[..., None])

File = Annotated[str, typer.Argument(metavar="FILE", help="Results from xrm or another tool; - for standard input.")]
From = Annotated[
    str | None, typer.Option("--from", metavar="FORMAT", help="The format of the results, such as spmf, if xrm asks.")
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Read and count baskets on this dask cluster, or on 'local' workers."),
]
Output = Annotated[
    str | None, typer.Option("--output", "-o", metavar="FILE", help="Write the result here; - for standard output.")
]


def about_results(placeholder: str, help: str) -> Any:
    """Declare a flag that says what another tool's file leaves unsaid."""
    return typer.Option(metavar=placeholder, help=help, rich_help_panel="Options for another tool's results")


Window = Annotated[str | None, about_results("X", "For SPMF's episodes: the window they were mined with.")]
MaxGap = Annotated[
    str | None, about_results("X", "For sequential patterns: the most time from step to step that was allowed.")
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
    parameters = own + [_parameter(declared, _heading(declared, options)) for declared in _in_order_of_help(options)]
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
    option = dataclasses.replace(later.option, help=help)
    default = later.default if later.kind is bool else None
    return dataclasses.replace(later, option=option, default=default, choices=choices)


def _heading(declared: Declared, classes: tuple[type, ...]) -> str | None:
    """Give the option's heading in the help, or None for one of the command's main options."""
    owners = [options for options in classes if hasattr(options, declared.name)]
    declarers = [base for owner in owners for base in owner.__mro__ if declared.name in inspect.get_annotations(base)]
    if declarers and all(base.__module__.startswith("xrm.data.") for base in declarers):
        return READING_OPTIONS
    purposes = {getattr(owner, "serves", "") for owner in owners}
    if len(purposes) == 1 and "" not in purposes:
        return f"Options for {purposes.pop()}"
    return None


def _parameter(declared: Declared, heading: str | None) -> inspect.Parameter:
    """Make the parameter from which typer builds the option's flag. The Options class converts the text later."""
    flag = f"--{declared.spelling}"
    kind: Any
    if declared.kind is bool:
        kind = bool
        both_ways = f"{flag}/--no-{declared.spelling}"
        shown = _default_of_switch(declared)
        option = typer.Option(both_ways, help=_help(declared), show_default=shown, rich_help_panel=heading)
    else:
        kind = list[str] if declared.repeatable else str
        option = typer.Option(flag, help=_help(declared), metavar=_placeholder(declared), rich_help_panel=heading)
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(declared.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _default_of_switch(declared: Declared) -> str | bool:
    """Say what holds if the switch is left out. A plain switch is simply off, which needs no saying."""
    if declared.option.has_opposite:
        return "automatic"
    return f"--{declared.spelling}" if declared.default is True else False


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
    if declared.option.placeholder:
        return declared.option.placeholder
    if declared.option.share:
        return "SHARE"
    return {int: "N", float: "X"}.get(declared.kind, "TEXT")


def one_of(choices: object) -> str:
    """Spell the values of a Literal as the help shows them: text|json."""
    return "|".join(get_args(choices))


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Keep the options that the user gave."""
    return {name: value for name, value in options.items() if value is not None}
