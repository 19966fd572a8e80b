"""The folders that Spark writes: one table, cut into files whose names start with `part-`."""

from pathlib import Path

from xrm.base.files import StrPath, open_input
from xrm.base.messages import quoted
from xrm.errors import InputError


def parts_in(folder: StrPath) -> dict[str, bytes]:
    """Read the parts in the order of their names. A folder that holds anything else is refused."""
    try:
        names = sorted(entry.name for entry in Path(folder).iterdir())
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from error
    if "_temporary" in names:
        raise InputError(f"{folder} holds '_temporary', so Spark did not finish writing the folder")
    # Spark's own marks and checksums start with these characters.
    names = [name for name in names if not name.startswith(("_", "."))]
    others = [name for name in names if not name.startswith("part-")]
    if others or not names:
        found = f"holds {quoted(others[0])}" if others else "is empty"
        raise InputError(f"{folder} is a folder that {found}. Give a file, or a folder of Spark's part- files")
    parts = {}
    for name in names:
        with open_input(Path(folder, name)) as file:
            parts[name] = file.read()
    return parts
