"""The part of a file's name that stands for its format."""

import os
from pathlib import Path

from xrm.base.files import StrPath


def ending_of(path: StrPath) -> str:
    """Give a name's ending in lower case, passing over compression: ".csv" for Rules.CSV.gz."""
    name = os.fspath(path).lower()
    return Path(name.removesuffix(".gz")).suffix
