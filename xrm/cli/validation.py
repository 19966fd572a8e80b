"""`xrm validate`."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from xrm.base.files import display_name
from xrm.base.messages import counted
from xrm.cli.flags import From
from xrm.cli.problems import Format, Outcome, report
from xrm.cli.terminal import say
from xrm.errors import InputError

FormatFlag = Annotated[Format, typer.Option("--format", help="How to print the problems.")]


def validate(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Documents, folders of them, or - for standard input.")
    ],
    format: FormatFlag = "text",
    source_format: From = None,
) -> None:
    """Check documents: structure, keys, and whether their figures can be true."""
    raise typer.Exit(
        report(
            [outcome for path in dict.fromkeys(files) for outcome in _outcomes(path, source_format)], format, "valid"
        )
    )


def _outcomes(path: str, source_format: str | None) -> Iterator[Outcome]:
    from xrm.io import validate

    found = [path]
    if path != "-" and os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        found, others, unreadable = [], 0, list[OSError]()
        for folder, folders, names in os.walk(path, onerror=unreadable.append):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            found += [str(Path(folder, name)) for name in sorted(names) if name.lower().endswith((".xrm", ".xrm.gz"))]
            others += sum(name.lower().endswith((".xml", ".pmml")) for name in names)
        if others:
            say(
                f"{path}: of a folder only .xrm files are checked; name its {counted(others, '.xml or .pmml file')} too"
            )
        yield from (
            Outcome(error.filename, error=f"cannot read {error.filename}: {error.strerror}") for error in unreadable
        )
        if not found:
            yield Outcome(path, error=f"there is no .xrm or .xrm.gz file in {path}")
    for file in found:
        try:
            yield Outcome(display_name(file), validate(file, source_format))
        except InputError as error:
            yield Outcome(display_name(file), error=str(error))
