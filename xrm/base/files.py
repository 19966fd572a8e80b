"""Opening inputs and replacing outputs. `-` is the standard stream, and gzip works wherever a path does."""

import gzip
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import IO, TypeAlias, cast

from xrm.base.limits import FREE_EXPANSION_BYTES, MAX_EXPANSION
from xrm.base.overwriting import STANDARD_STREAM, note_input
from xrm.errors import InputError

StrPath: TypeAlias = str | os.PathLike[str]

_GZIP_SIGNATURE = b"\x1f\x8b"
_GZIP_LEVEL = 3  # higher levels take much longer and save little on XML
_BLOCK_BYTES = 2**20
_PARTIAL_NAME_LENGTH = 50  # at four bytes a character, the partial file's name stays within the usual 255 bytes


def _copy_to_standard_output(content: IO[bytes]) -> None:
    shutil.copyfileobj(content, sys.stdout.buffer)
    sys.stdout.buffer.flush()


standard_output: ContextVar[Callable[[IO[bytes]], None]] = ContextVar(
    "standard_output", default=_copy_to_standard_output
)
"""What prints a finished file whose path is `-`. The command line puts in a function that guards the terminal."""


class DamagedArchive(InputError):
    """A gzip file is cut short or corrupt."""


class OversizedArchive(InputError):
    """A gzip file expands past the limit."""


def shipped(folder: str) -> Path:
    """Find a data folder of the project, which is inside the package in a wheel and beside the package in a clone."""
    package = Path(__file__).parent.parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def display_name(path: StrPath) -> str:
    """Give the name by which messages call an input."""
    return "<stdin>" if path == STANDARD_STREAM else os.fspath(path)


def subject_name(subject: object) -> str:
    """Give the name by which messages call results that came as a file, or else as a document or a frame."""
    return display_name(subject) if isinstance(subject, str | os.PathLike) else "the document"


@contextmanager
def explained(action: str, path: StrPath) -> Iterator[None]:
    """Turn the system's errors inside the block into an InputError that names the file."""
    if "\0" in os.fspath(path):
        raise InputError(f"cannot {action} {os.fspath(path)!r}: no path has a null character")
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot {action} {display_name(path)}: {error.strerror or error}") from error


@contextmanager
def open_input(path: StrPath) -> Iterator[IO[bytes]]:
    """Open an input as a file of its bytes, decompressed, that can be read more than once."""
    if path == STANDARD_STREAM and sys.stdin is None:
        raise InputError("cannot read standard input, which is closed")
    note_input(path)
    with explained("read", path), ExitStack() as stack:
        is_standard_input = path == STANDARD_STREAM
        file: IO[bytes] = sys.stdin.buffer if is_standard_input else stack.enter_context(Path(path).open("rb"))
        if is_standard_input or not file.seekable():
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(file, copy)
            copy.seek(0)
            file = copy
        if file.read(len(_GZIP_SIGNATURE)) == _GZIP_SIGNATURE:
            unpacked = stack.enter_context(tempfile.TemporaryFile())
            _unpack(file, unpacked, display_name(path))
            file = unpacked
        file.seek(0)
        yield file


def read_text(path: StrPath) -> str:
    """Read a UTF-8 file, without its byte order mark and with plain line breaks."""
    with open_input(path) as file:
        content = file.read()
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{display_name(path)}, line {line}: this is not UTF-8 text") from error


def _unpack(packed: IO[bytes], target: IO[bytes], name: str) -> None:
    """Decompress a gzip file into the target, and stop as soon as the content outgrows the limit."""
    packed.seek(0)
    try:
        with gzip.GzipFile(fileobj=packed, mode="rb") as stream:
            while block := stream.read(_BLOCK_BYTES):
                target.write(block)
                allowed_bytes = max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed.tell())
                if target.tell() > allowed_bytes:
                    raise OversizedArchive(
                        f"{name} expands to over {MAX_EXPANSION} times its size; decompress it first if that is right"
                    )
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise DamagedArchive(f"{name} is a damaged gzip file: {error}") from error


@contextmanager
def open_output(path: StrPath) -> Iterator[IO[bytes]]:
    """Open a file whose content reaches `path` only if the block ends without an error."""
    with explained("write", path):
        target = Path(path)
        is_stream = path == STANDARD_STREAM or (target.exists() and not target.is_file())
        destination = _spooled(path) if is_stream else _replacing(Path(os.path.realpath(target)))
        with destination as file:
            if target.suffix.lower() == ".gz":
                # No name and no time in the header: equal documents give equal bytes.
                with gzip.GzipFile(filename="", fileobj=file, mode="wb", compresslevel=_GZIP_LEVEL, mtime=0) as packed:
                    yield cast(IO[bytes], packed)
            else:
                yield file


@contextmanager
def _spooled(path: StrPath) -> Iterator[IO[bytes]]:
    """Gather the content in a temporary file, since what is sent down a stream cannot be taken back."""
    if path in (STANDARD_STREAM, "/dev/stdout"):
        with tempfile.TemporaryFile() as spool:
            yield spool
            spool.seek(0)
            standard_output.get()(spool)
        return
    # The stream is opened before the work, so that the reader of a named pipe sees an end even if the work fails.
    with Path(path).open("wb") as stream, tempfile.TemporaryFile() as spool:
        yield spool
        spool.seek(0)
        shutil.copyfileobj(spool, stream)


@contextmanager
def _replacing(target: Path) -> Iterator[IO[bytes]]:
    """Write a hidden file beside the target, and rename the file over the target once it is whole."""
    partial = _partial_file(target)
    try:
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def replace_files(contents: Mapping[Path, bytes]) -> None:
    """Write several files. None is replaced until all of the new contents have been written."""
    partials = {target: _partial_file(target) for target in contents}
    try:
        for target, partial in partials.items():
            partial.write_bytes(contents[target])
        for target, partial in partials.items():
            partial.replace(target)
    finally:
        for partial in partials.values():
            partial.unlink(missing_ok=True)


def _partial_file(target: Path) -> Path:
    """Name a hidden file beside the target."""
    return target.with_name(f".{target.name[:_PARTIAL_NAME_LENGTH]}.{os.urandom(4).hex()}.part")
