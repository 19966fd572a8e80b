"""Opening inputs and replacing outputs. `-` is the standard stream, and gzip works wherever a path does."""

import gzip
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, TypeAlias, cast

from xrm.base.limits import FREE_EXPANSION_BYTES, MAX_EXPANSION
from xrm.errors import InputError

StrPath: TypeAlias = str | os.PathLike[str]


class DamagedArchive(InputError):
    """A gzip file is cut short or corrupt."""


class OversizedArchive(InputError):
    """A gzip file expands past the limit."""


def shipped(folder: str) -> Path:
    """A data folder of the project: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent.parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def display_name(path: StrPath) -> str:
    return "<stdin>" if path == "-" else os.fspath(path)


@contextmanager
def _explained(action: str, path: StrPath) -> Iterator[None]:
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
    """The input's bytes, decompressed, in a file that can be read more than once."""
    with _explained("read", path), ExitStack() as stack:
        file: IO[bytes] = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
        if path == "-" or not file.seekable():
            stream, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, file)
            file.seek(0)
        if file.read(2) == b"\x1f\x8b":
            packed, file = file, stack.enter_context(tempfile.TemporaryFile())
            _unpack(packed, file, display_name(path))
        file.seek(0)
        yield file


def read_text(path: StrPath) -> str:
    with open_input(path) as file:
        content = file.read()
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{display_name(path)}, line {line}: this is not UTF-8 text") from error


def _unpack(packed: IO[bytes], target: IO[bytes], name: str) -> None:
    packed.seek(0)
    try:
        with gzip.GzipFile(fileobj=packed, mode="rb") as stream:
            while block := stream.read(2**20):
                target.write(block)
                if target.tell() > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed.tell()):
                    raise OversizedArchive(
                        f"{name} expands to over {MAX_EXPANSION} times its size; decompress it first if that is right"
                    )
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise DamagedArchive(f"{name} is a damaged gzip file: {error}") from error


@contextmanager
def open_output(path: StrPath) -> Iterator[IO[bytes]]:
    """A file whose content reaches `path` only if the block ends without an error."""
    with _explained("write", path):
        target = Path(path)
        is_stream = path == "-" or (target.exists() and not target.is_file())
        with _spooled(path) if is_stream else _replacing(target.resolve()) as file:
            if target.suffix.lower() == ".gz":
                # No name and no time in the header: equal documents give equal bytes.
                with gzip.GzipFile(filename="", fileobj=file, mode="wb", compresslevel=3, mtime=0) as packed:
                    yield cast(IO[bytes], packed)
            else:
                yield file


@contextmanager
def _spooled(path: StrPath) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        stream = sys.stdout.buffer if path == "-" else stack.enter_context(Path(path).open("wb"))
        spool = stack.enter_context(tempfile.TemporaryFile())
        yield spool
        spool.seek(0)
        shutil.copyfileobj(spool, stream)
        stream.flush()


@contextmanager
def _replacing(target: Path) -> Iterator[IO[bytes]]:
    partial = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.part")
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
