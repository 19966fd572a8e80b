"""The guard that keeps a job from replacing a file that the job reads.

A job that both reads and writes runs inside `writing_to(output)`. Every input passes through `note_input` as it is
opened, which refuses the file that the output would replace. Files are compared by identity and not by name, so a
link, another spelling of the path and a redirected standard stream are all caught.
"""

import glob
import os
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from types import MappingProxyType
from typing import IO, NamedTuple

from xrm.errors import InputError

STANDARD_STREAM = "-"


class _Identity(NamedTuple):
    """What all the names of one file have in common."""

    device: int
    inode: int


_outputs: ContextVar[Mapping[_Identity, str]] = ContextVar("outputs", default=MappingProxyType({}))
"""The existing files that the running job will replace, each with the name that the user gave."""


@contextmanager
def writing_to(output: str | os.PathLike[str] | None, *inputs: object) -> Iterator[None]:
    """Run a job that ends by writing `output`, and refuse any input of the job that is the same file.

    The `inputs` that are paths or patterns are checked at once, and so is the output's folder, so that no work is
    wasted. Any other input is checked when the job opens it.
    """
    if output is None:
        yield
        return
    _require_writable(output)
    outputs = dict(_outputs.get())
    identity = _identity(output, sys.stdout)
    if identity is not None:
        outputs[identity] = "standard output" if output == STANDARD_STREAM else os.fspath(output)
    token = _outputs.set(outputs)
    try:
        for path in _files_named_by(inputs):
            note_input(path)
        yield
    finally:
        _outputs.reset(token)


def note_input(path: str | os.PathLike[str]) -> None:
    """Declare that the running job reads this file. Raises InputError if the job's output would replace the file."""
    outputs = _outputs.get()
    if not outputs:
        return
    identity = _identity(path, sys.stdin)
    if identity is not None and identity in outputs:
        raise InputError(f"{outputs[identity]} is also an input, and writing it would lose that; choose another output")


def _files_named_by(inputs: tuple[object, ...]) -> Iterator[str]:
    """Yield each input that is a path, or the matches of the input if it is a pattern."""
    for each in inputs:
        if not isinstance(each, str | os.PathLike):
            continue
        path = os.fspath(each)
        if "\0" in path:
            continue  # opening the input gives the error
        if glob.has_magic(path) and not os.path.lexists(path):
            yield from glob.iglob(path, recursive=True)  # noqa: PTH207 (a pattern may be absolute)
        else:
            yield path


def _identity(path: str | os.PathLike[str], standard_stream: IO[str]) -> _Identity | None:
    """Identify a regular file. A pipe, a terminal or a missing file has no content to lose, and gives None."""
    try:
        status = os.fstat(standard_stream.fileno()) if path == STANDARD_STREAM else Path(path).stat()
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    return _Identity(status.st_dev, status.st_ino)


def _require_writable(output: str | os.PathLike[str]) -> None:
    if output == STANDARD_STREAM:
        return
    if "\0" in os.fspath(output):
        raise InputError(f"cannot write {os.fspath(output)!r}: no path has a null character")
    target = Path(os.path.realpath(output))
    try:
        if target.is_dir():
            raise InputError(f"cannot write {output}: it is a folder")
        if not target.parent.is_dir():
            raise InputError(f"cannot write {output}: its folder does not exist")
    except OSError as error:
        raise InputError(f"cannot write {output}: {error.strerror}") from error
