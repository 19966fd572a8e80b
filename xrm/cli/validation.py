"""`xrm validate`."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from xrm.base.files import display_name
from xrm.base.messages import counted
from xrm.cli.flags import From, MaxGap, Window, given, one_of
from xrm.cli.printing import say
from xrm.cli.problems import Format, Outcome, report
from xrm.errors import InputError

FormatFlag = Annotated[Format, typer.Option("--format", metavar=one_of(Format), help="How to print the problems.")]


def validate(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Results, folders of .xrm files, or - for standard input.")
    ],
    format: FormatFlag = "text",
    source_format: From = None,
    window: Window = None,
    max_gap: MaxGap = None,
) -> None:
    """Check, without the data, that a result's figures can be true.

    The checks cover the file's structure, its references, and figures that contradict each other. The exit status is 1
    if there is a problem.
    """
    reading = given({"format": source_format, "window": window, "max_gap": max_gap})
    outcomes: list[Outcome] = []
    for path in dict.fromkeys(files):
        if path != "-" and os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
            outcomes += _outcomes_in_folder(path, reading)
        else:
            outcomes.append(_outcome(path, reading))
    raise typer.Exit(report(outcomes, format, "valid"))


def _outcome(path: str, reading: dict[str, Any]) -> Outcome:
    from xrm.io import validate

    try:
        return Outcome(display_name(path), validate(path, **reading))
    except InputError as error:
        return Outcome(display_name(path), error=str(error))


def _outcomes_in_folder(folder: str, reading: dict[str, Any]) -> Iterator[Outcome]:
    """Check every XRM file below the folder. A folder without one is an error, and no pass."""
    unreadable: list[OSError] = []
    paths = list(_files_below(folder, unreadable))
    documents = [path for path in paths if path.lower().endswith((".xrm", ".xrm.gz"))]
    other_xml = [path for path in paths if path.lower().endswith((".xml", ".pmml"))]
    if other_xml:
        others = counted(len(other_xml), ".xml or .pmml file")
        say(f"{folder}: of a folder only .xrm files are checked; name its {others} too")
    for error in unreadable:
        yield Outcome(error.filename, error=f"cannot read {error.filename}: {error.strerror}")
    if not documents:
        yield Outcome(folder, error=f"there is no .xrm or .xrm.gz file in {folder}")
    for path in documents:
        yield _outcome(path, reading)


def _files_below(top: str, unreadable: list[OSError]) -> Iterator[str]:
    """Yield the files in order, but for hidden folders. A folder that cannot be listed is added to `unreadable`."""
    for folder, subfolders, names in os.walk(top, onerror=unreadable.append):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in sorted(names):
            yield str(Path(folder, name))
