"""Parquet files."""

import io

import polars as pl

from xrm.data.tables.options import FileOptions
from xrm.data.tables.sheet import FrameSheet, Sheet
from xrm.errors import InputError


def read(name: str, content: bytes, options: FileOptions) -> Sheet | None:
    """Read a Parquet file. A text file may start with PAR1 too, but has no zero byte."""
    if not content.startswith(b"PAR1") or b"\0" not in content:
        return None
    try:
        return FrameSheet(name, pl.read_parquet(io.BytesIO(content)))
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(f"{name} is a damaged Parquet file: {error}") from error
