"""JSON and JSON Lines: lists of items, or records."""

import json
import re
from contextlib import suppress
from functools import partial
from typing import Any

import polars as pl

from xrm.data.tables.frames import sheet_of
from xrm.data.tables.options import FileOptions
from xrm.data.tables.sheet import Sheet

_STARTS_A_COLLECTION = re.compile(rb"\s*(?:\[\s*[\[\]{]|\{)")
_BETWEEN_LINES = re.compile(rb"[\]}]\s*\n\s*[\[{]")
_parse = partial(json.loads, parse_int=str)  # an integer's text is its spelling already


def read(name: str, text: bytes, options: FileOptions) -> Sheet | None:
    """Read one JSON value, or one to a line. Text that only starts like JSON is left to the other containers."""
    try:
        parsed = _parsed(text)
    except (ValueError, RecursionError):
        return None
    return None if parsed is None else sheet_of(parsed, name)


def _parsed(text: bytes) -> Any:
    if _STARTS_A_COLLECTION.match(text) and not _BETWEEN_LINES.search(text):
        found = _parse(text)
        is_record = isinstance(found, dict) and not all(isinstance(each, list | dict) for each in found.values())
        return [found] if is_record else found
    if text.startswith(b"{"):
        with suppress(pl.exceptions.PolarsError):  # polars takes no field that is of several types
            return pl.read_ndjson(text, infer_schema_length=None)
    if re.match(rb"\s*[\[{]", text):
        return [_parse(line) for line in text.split(b"\n") if line.strip()]
    return None
