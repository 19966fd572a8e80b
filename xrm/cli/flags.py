"""Flags from declared options, and the checks on paths that several commands share."""

import dataclasses
import glob
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from xrm.base.options import Declared, declared_options
from xrm.errors import InputError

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


def with_flags(command: Command, *options: type, without: tuple[str, ...] = ()) -> Command:
    """Give a command that takes `**options` a flag for each declared option. Values arrive as text, or None."""
    if hasattr(command, "__signature__"):
        return command
    own = [
        each
        for each in inspect.signature(command).parameters.values()
        if each.kind != each.VAR_KEYWORD and each.name not in without
    ]
    declared = {each.name: each for kind in options for each in declared_options(kind)}
    # The most specific class comes first: a miner's own options before those for reading files.
    rank = {
        name: n for kind in options for n, base in enumerate(kind.__mro__) for name in inspect.get_annotations(base)
    }
    parameters = own + [_parameter(declared[name]) for name in sorted(declared, key=rank.__getitem__)]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


def _parameter(declared: Declared) -> inspect.Parameter:
    flag, help = f"--{declared.spelling}", declared.option.help
    if declared.default is dataclasses.MISSING:
        help += "  [required]"
    elif declared.default not in (None, ()) and declared.kind is not bool:
        help += f"  [default: {declared.default}]"
    help += "  [repeatable]" if declared.repeatable else ""
    kind: Any = list[str] if declared.repeatable else str
    metavar = "|".join(declared.choices) or (
        "SHARE" if declared.option.share else {int: "N", float: "X"}.get(declared.kind, "TEXT")
    )
    option = typer.Option(flag, help=help, metavar=metavar, show_default=False)
    if declared.kind is bool:
        kind, option = bool, typer.Option(f"{flag}/--no-{declared.spelling}", help=help, show_default=False)
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(declared.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def check_output(output: str | None, *inputs: str) -> None:
    """Refuse, before the work is done, an output that cannot be written or that would replace an input."""
    if output is None or output == "-":
        return
    target = Path(output)
    try:
        if target.is_dir() or not target.resolve().parent.is_dir():
            raise InputError(
                f"cannot write {output}: {'it is a folder' if target.is_dir() else 'its folder does not exist'}"
            )
        inputs = tuple(each for path in inputs for each in [path, *glob.glob(path, recursive=True)])  # noqa: PTH207
        if target.is_file() and any(Path(each).exists() and target.samefile(each) for each in inputs):
            raise InputError(f"{output} is also an input, and writing it would lose that; choose another output")
    except OSError as error:
        raise InputError(f"cannot write {output}: {error.strerror}") from error
