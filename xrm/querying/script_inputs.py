"""The files that a trusted script may open by itself, out of xrm's sight."""

import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

from xrm.base.files import StrPath
from xrm.base.overwriting import note_input

# A lookahead, so that `'a.csv'` is also found inside the attribute `select="unparsed-text('a.csv')"`.
_LITERAL = re.compile(r"""(?=["']([^"'\n]+)["'])""")


def note_files_named_in(text: str, script: StrPath, parameters: Mapping[str, object] | None) -> None:
    """Count as an input each file that a string in the script, or a parameter, names. Paths start from the script."""
    values = [value for value in (parameters or {}).values() if isinstance(value, str)]
    for reference in {*_LITERAL.findall(text), *values}:
        path = unquote(reference.removeprefix("file://").removeprefix("file:"))
        note_input(Path(script).parent / path)
