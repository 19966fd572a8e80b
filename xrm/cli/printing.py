"""The one way to standard output and standard error, on which users' text cannot become a command.

Text is for people. While a command runs, all text is made inert on its way out, whoever prints it. Data is for
programs, and must keep its meaning, so data goes through `print_data`.
"""

import io
import os
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import IO, Any, TextIO, cast

from xrm.base.files import standard_output
from xrm.base.front_end import option
from xrm.base.messages import quoted
from xrm.cli import escaping
from xrm.cli.escaping import Respelling, inert
from xrm.errors import InputError

_RUNNER_VARIABLES = ("GITHUB_ACTIONS", "TF_BUILD", "TEAMCITY_VERSION", "GITLAB_CI")
STANDARD_ERROR = 2
_BLOCK_BYTES = 2**20


class InertStream:
    """A text stream that passes on whole lines, made inert. A command could otherwise be put together from pieces."""

    def __init__(self, stream: TextIO) -> None:
        self.unguarded = stream
        self._unfinished_line = ""

    def write(self, text: str) -> int:
        lines, line_break, self._unfinished_line = (self._unfinished_line + text).rpartition("\n")
        self.unguarded.write(inert(lines) + line_break)
        return len(text)

    def writelines(self, lines: list[str]) -> None:
        self.write("".join(lines))

    def finish(self) -> None:
        """Pass on a last line that has no line break."""
        if self._unfinished_line:
            self.write("\n")
        self.unguarded.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.unguarded, name)


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Make all text inert that is printed inside the block, be it by xrm, by a plugin or by a library."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    output = InertStream(sys.stdout or _nowhere())
    errors = InertStream(sys.stderr or _nowhere())
    with redirect_stdout(cast(TextIO, output)), redirect_stderr(cast(TextIO, errors)), writing_data(escaping.unchanged):
        yield
    errors.finish()
    output.finish()


def _nowhere() -> TextIO:
    """Stand in for a stream that the caller closed, as `2>&-` does, to get only the exit status."""
    return Path(os.devnull).open("w", encoding="utf-8")


@contextmanager
def writing_data(respell: Respelling) -> Iterator[None]:
    """Send what the library writes to the path `-` inside the block through `print_data`, with this respelling."""
    token = standard_output.set(lambda content: _print_file(content, respell))
    try:
        yield
    finally:
        standard_output.reset(token)


@contextmanager
def relaying_native_messages() -> Iterator[None]:
    """Hold back what native code writes on standard error, as Saxon does for xsl:message, and then print it inert."""
    with tempfile.TemporaryFile() as held:
        original = os.dup(STANDARD_ERROR)
        os.dup2(held.fileno(), STANDARD_ERROR)
        try:
            yield
        finally:
            os.dup2(original, STANDARD_ERROR)
            os.close(original)
            held.seek(0)
            messages = _as_text(held.read()).rstrip("\n")
            if messages:
                say(messages)


def say(text: str) -> None:
    """Print a note on standard error."""
    # A progress bar puts its own stream in the place of the guarded one.
    print(inert(text), file=sys.stderr, flush=True)


def complain(text: str) -> None:
    """Print an error on standard error."""
    say(f"xrm: error: {text}")


def print_annotation(command: str) -> None:
    """Print a command that xrm itself gives to GitHub's runner. The command's fields must be escaped already."""
    _send(f"{escaping.without_markers(command)}\n".encode())


def print_data(text: str, respell: Respelling) -> None:
    """Print data for a program to read, with exactly its meaning."""
    _print_file(io.BytesIO(text.encode()), respell)


def print_for_reading(data: bytes, respell: Respelling = escaping.unchanged) -> None:
    """Print data with its commands respelt. A command that remains is escaped, unless standard output is a file."""
    needs_look = escaping.may_hold_command(data)
    if needs_look:
        data = respell(_as_text(data)).encode(errors="surrogateescape")
    if not needs_look or _goes_to_file() or escaping.first_command(_as_text(data), with_controls=True) is None:
        _send(data)
        return
    print(_as_text(data).replace("\r\n", "\n"), end="")
    say("Text that a terminal or a CI runner would obey was escaped. Send the output to a file to get it unchanged.")


def _print_file(content: IO[bytes], respell: Respelling) -> None:
    """Print data with its commands respelt. Refuse data with a command that remains, where that could be obeyed."""
    if _goes_to_file():
        respell = escaping.unchanged
    elif sys.stdout.isatty() or any(map(os.environ.get, _RUNNER_VARIABLES)):
        _refuse_commands(content, respell)
    for block in _blocks_of_lines(content):
        if escaping.may_hold_command(block):
            _send(respell(_as_text(block)).encode(errors="surrogateescape"))
        else:
            _send(block)


def _refuse_commands(content: IO[bytes], respell: Respelling) -> None:
    for block in filter(escaping.may_hold_command, _blocks_of_lines(content)):
        # Any binary file, such as Parquet, has control bytes. Those harm a terminal, but not a pipe in a CI job.
        with_controls = sys.stdout.isatty() or b"\0" not in block
        command = escaping.first_command(respell(_as_text(block)), with_controls=with_controls)
        if command is not None:
            raise InputError(
                f"the output holds {quoted(command.strip(' '))}, which a terminal or a CI runner would obey, and this "
                f"format has no other spelling for that text. Write to a file, as with {option('output')}"
            )


def _blocks_of_lines(content: IO[bytes]) -> Iterator[bytes]:
    content.seek(0)
    while block := content.read(_BLOCK_BYTES):
        yield block + content.readline()


def _as_text(data: bytes) -> str:
    """Decode without loss: bytes that are not UTF-8 come back when the text is encoded in the same way."""
    return data.decode(errors="surrogateescape")


def _goes_to_file() -> bool:
    try:
        return stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    except OSError:
        return False


def _send(data: bytes) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()
