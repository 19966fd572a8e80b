"""The folder that keeps compiled kernels between runs.

An entry is machine code that will be run. So an entry is used only if nobody else could have written it, and only if
it is whole: its file starts with a checksum of the entry's name and content.
"""

import hashlib
import logging
import os
import stat
import sys
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_ROOT_USER = 0  # who can change any file anyway, and may have filled the cache of a container image
# Whatever the umask is, only the owner may write.
_FOLDER_MODE = 0o755
_FILE_MODE = 0o644

log = logging.getLogger("xrm")


def read_entry(name: str) -> bytes | None:
    """Give the content of an entry; or None where the entry is absent, damaged or open to others."""
    folder = _folder()
    path = folder / name
    if not path.is_file() or not _is_private(folder.stat()):
        return None
    with path.open("rb") as file:
        # The open file is asked, since the path could be made to lead elsewhere at any moment.
        if not _is_private(os.fstat(file.fileno())):
            return None
        checksum = file.read(_CHECKSUM_BYTES)
        content = file.read()
    return content if checksum == _checksum(name, content) else None


def write_entry(name: str, content: bytes) -> None:
    """Store an entry in one step, so that another process finds all of the entry or nothing."""
    folder = _folder()
    folder.mkdir(_FOLDER_MODE, parents=True, exist_ok=True)
    if not _is_private(folder.stat()):
        _warn_once(folder)
        return
    partial = folder / f".{name}.{os.urandom(4).hex()}.part"
    try:
        with open(partial, "xb", opener=lambda path, flags: os.open(path, flags, _FILE_MODE)) as file:
            file.write(_checksum(name, content))
            file.write(content)
        partial.replace(folder / name)
    finally:
        partial.unlink(missing_ok=True)


def _folder() -> Path:
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen, "xrm") if chosen else user_cache_path("xrm", appauthor=False)


def _checksum(name: str, content: bytes) -> bytes:
    return hashlib.sha256(name.encode() + content).digest()


def _is_private(status: os.stat_result) -> bool:
    """Tell whether no other user can write a file or a folder."""
    if sys.platform == "win32":  # where owners and modes are not reported
        return True
    is_ours = status.st_uid in (os.geteuid(), _ROOT_USER)
    others_can_write = status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    return is_ours and not others_can_write


@cache
def _warn_once(folder: Path) -> None:
    log.warning(
        "Others can write to %s, so no compiled code is kept there, and each run compiles again. "
        "Delete that folder, or set NUMBA_CACHE_DIR to a folder of your own.",
        folder,
    )
