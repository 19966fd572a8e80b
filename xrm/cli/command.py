"""The guards that every command has, so that no command can forget one."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

import typer

from xrm.base.overwriting import writing_to
from xrm.base.passed import checking_once
from xrm.base.unused import refuse_unused
from xrm.cli import statuses
from xrm.cli.help import HelpfulCommand
from xrm.errors import InputError

_RESULT_PARAMETERS = ("file", "files", "before", "after")
_PATH_PARAMETERS = (*_RESULT_PARAMETERS, "data", "train", "test", "known", "rules", "stylesheet", "xquery")
_XRM_ENDINGS = (".xrm", ".xrm.gz")


class GuardedCommand(HelpfulCommand):
    """A command that drops no option, replaces no input, and never ends a crash with the status of a verdict."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse a second use of an option that takes one value. The parser alone would keep the last."""
        _, _, used = self.make_parser(ctx).parse_args(args=list(args))
        for parameter, uses in Counter(used).items():
            if uses > 1 and not parameter.multiple and not parameter.is_eager:
                flags = " or ".join([*parameter.opts, *parameter.secondary_opts])
                raise InputError(f"{flags} is given {uses} times, but takes one value; give the option once")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        """Run the command. Whatever its parameter `output` names is guarded against being one of its inputs."""
        _refuse_format_of_xrm_files(ctx.params)
        _refuse_sharing_standard_input(ctx.params)
        try:
            with writing_to(_output_file(ctx.params), *_possible_inputs(ctx.params)), checking_once():
                return super().invoke(ctx)
        except (EOFError, BrokenPipeError, typer.Abort) as error:  # typer would end each of these with status 1
            raise typer.Exit(statuses.report_failure(error)) from error
        except SystemExit as leaving:
            if leaving.code == statuses.FAULT_FOUND or isinstance(leaving.code, str):  # from a plugin or a library
                raise typer.Exit(statuses.report_failure(leaving)) from leaving
            raise


def _texts(value: object) -> list[str]:
    """List the texts in a parameter's value, of which a repeatable parameter has several."""
    values = value if isinstance(value, list | tuple) else [value]
    return [each for each in values if isinstance(each, str)]


def _output_file(parameters: Mapping[str, Any]) -> str | None:
    """Give the file that the command replaces. A format that writes a folder guards the folder's files itself."""
    output: str | None = parameters.get("output")
    format = parameters.get("to")
    if format is None:
        return output
    from xrm.io import writes_folder

    return None if writes_folder(format) else output


def _possible_inputs(parameters: Mapping[str, object]) -> Iterator[str]:
    """Yield the paths on the command line, with any value that looks like one: a plugin may open that file itself."""
    for name, value in parameters.items():
        if name in _PATH_PARAMETERS:
            yield from _texts(value)
        elif name != "output":
            for text in _texts(value):
                path = text.partition("=")[2] if name == "param" else text
                if PurePath(path).suffix and "*" not in path:
                    yield path


def _refuse_sharing_standard_input(parameters: Mapping[str, Any]) -> None:
    """Refuse `-` for two inputs, of which the second would seem to be empty."""
    paths = [path for name in _PATH_PARAMETERS for path in _texts(parameters.get(name))]
    if paths.count("-") > 1:
        raise InputError("only one of the files can be standard input")


def _refuse_format_of_xrm_files(parameters: Mapping[str, Any]) -> None:
    """Refuse --from where every file of results is XRM by its name."""
    format = parameters.get("source_format")
    if format is None or format.lower() == "xrm":
        return
    paths = [path for name in _RESULT_PARAMETERS for path in _texts(parameters.get(name))]
    if all(path.lower().endswith(_XRM_ENDINGS) for path in paths):
        refuse_unused({"format": format}, "on a file whose name ends in .xrm, which is always read as XRM")
