"""Workbooks: xlsx, xlsb, xls and ods. A sheet has titles and padding as a CSV file does, so it is read as one."""

import logging
import math
import pickle
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from string import ascii_uppercase, digits
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base import limits
from xrm.base.messages import counted, printable, quoted
from xrm.data.tables.cells import objects_as_text
from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.options import FileOptions
from xrm.data.tables.sheet import CodedCells, Sheet, listing
from xrm.errors import InputError, OptionNeeded

if TYPE_CHECKING:
    from xrm.data.tables.containers.workbook_process import Reply, WorkbookRequest

log = logging.getLogger("xrm")

_ZIP_START = b"PK\x03\x04"
_COMPOUND_FILE_START = b"\xd0\xcf\x11\xe0"
_CELLS_NAMED = 5  # in one message
_SAVE_AS_CSV = "Delete any stray cells far from the data, or save the sheet as CSV"


class WorkbookSheet(DelimitedSheet):
    """A sheet that refuses to give a column in which a formula lacks its result."""

    def __init__(self, name: str, text: bytes, skip_rows: int, uncomputed: dict[int, list[str]]) -> None:
        super().__init__(name, text, ",", skip_rows)
        self._uncomputed = uncomputed
        self._refuse_uncomputed([position for position in uncomputed if not 0 <= position < self.width])

    def columns(self, positions: Sequence[int]) -> list[pl.Series]:
        self._refuse_uncomputed(positions)
        return super().columns(positions)

    def coded_cells(self) -> CodedCells | None:
        self._refuse_uncomputed(list(self._uncomputed))
        return super().coded_cells()

    def cells(self, positions: Sequence[int] | None) -> tuple[pl.Series, NDArray[np.int64]]:
        self._refuse_uncomputed(list(self._uncomputed) if positions is None else positions)
        return super().cells(positions)

    def _refuse_uncomputed(self, positions: Sequence[int]) -> None:
        cells = [cell for position in positions for cell in self._uncomputed.get(position, ())]
        if cells:
            raise self.error(
                f"no result is saved for {counted(len(cells), 'formula')}, in {listing(cells, _CELLS_NAMED)}. "
                "Open the file in a spreadsheet, and save it again"
            )


def read(name: str, content: bytes, options: FileOptions) -> Sheet | None:
    """Read the sheet that the options name, or else the only sheet that has values."""
    if not content.startswith((_ZIP_START, _COMPOUND_FILE_START)):
        return None
    reply = _parsed(name, content, options.sheet)
    _refuse_failure(name, content, options.sheet, reply)
    _point_out_errors(name, reply["errors"])
    uncomputed: dict[int, list[str]] = {}
    for cell in reply["uncomputed"]:
        uncomputed.setdefault(_column_of(cell) - reply["corner"][1], []).append(cell)
    columns = {str(position): objects_as_text(cells) for position, cells in enumerate(reply.pop("columns"))}
    text = pl.DataFrame(columns).write_csv(include_header=False, quote_style="necessary") if columns else ""
    return WorkbookSheet(name, text.encode(), options.skip_rows or 0, uncomputed)


def _parsed(name: str, content: bytes, sheet: str | None) -> "Reply":
    """Have another process parse the workbook, within limits that grow with the size of the file."""
    size = len(content)
    request: WorkbookRequest = {
        "content": content,
        "sheet": sheet,
        "memory_bytes": limits.WORKBOOK_MEMORY_BYTES.for_file(size),
        "seconds": limits.WORKBOOK_SECONDS.for_file(size),
        "cells": limits.WORKBOOK_CELLS.for_file(size),
    }
    script = Path(__file__).with_name("workbook_process.py")
    # -P keeps the modules beside the script, such as json.py, from hiding the standard library.
    ran = subprocess.run([sys.executable, "-P", script], input=pickle.dumps(request), capture_output=True, check=False)
    if ran.returncode:
        raise InputError(f"{name} {_cause_of_exit(ran, request)}")
    if len(ran.stdout) > limits.WORKBOOK_TEXT_BYTES.for_file(size):
        raise InputError(f"{name} expands to more text than is allowed for a workbook of its size. {_SAVE_AS_CSV}")
    reply: Reply = pickle.loads(ran.stdout)
    return reply


def _cause_of_exit(ran: subprocess.CompletedProcess[bytes], request: "WorkbookRequest") -> str:
    complaint = ran.stderr.decode(errors="replace").strip()
    is_killed = ran.returncode < 0
    if is_killed or "memory" in complaint.lower():
        allowed = f"{math.ceil(request['memory_bytes'] / 2**20):,} MiB or {request['seconds']} s"
        return f"takes more than {allowed} to read, the limit for a workbook of its size. {_SAVE_AS_CSV}"
    last_line = complaint.rpartition("\n")[2]
    return f"cannot be read as a workbook: {printable(last_line)}"


def _refuse_failure(name: str, content: bytes, sheet: str | None, reply: "Reply") -> None:
    if reply.get("failure", "").startswith("Cell limit exceeded"):
        raise InputError(f"{name} has values that lie further apart than the limit on cells allows. {_SAVE_AS_CSV}")
    if "failure" in reply:
        is_plain_zip = (
            content.startswith(_ZIP_START) and b"[Content_Types]" not in content and b"mimetype" not in content
        )
        cause = "if the file is an archive, unpack it" if is_plain_zip else printable(reply["failure"])
        raise InputError(f"{name} cannot be read as a workbook: {cause}")
    if "choices" in reply and sheet is not None:
        raise InputError(f"{name} has no sheet {quoted(sheet)}, only {listing(reply['choices'])}")
    if "choices" in reply:
        raise OptionNeeded(f"{name} has several sheets: {listing(reply['choices'])}", "sheet", "a sheet's name")
    if "columns" not in reply:
        top, left = reply["corner"]
        last_cell = _cell_name(top + reply["height"] - 1, left + reply["width"] - 1)
        allowed = limits.WORKBOOK_CELLS.for_file(len(content))
        raise InputError(
            f"{name} has values from {_cell_name(top, left)} to {last_cell}, which is more than "
            f"{allowed:,} cells, the limit for a workbook of its size. {_SAVE_AS_CSV}"
        )


def _point_out_errors(name: str, errors: list[tuple[int, int, str]]) -> None:
    if errors:
        named = [f"{printable(text)} in {_cell_name(row, column)}" for row, column, text in errors[:_CELLS_NAMED]]
        more = ", …" if len(errors) > _CELLS_NAMED else ""
        log.warning(f"{name}: {counted(len(errors), 'error value')} taken as no value: {', '.join(named)}{more}")


def _cell_name(row: int, column: int) -> str:
    """Give the name of a cell, such as AA1 for row 0 and column 26."""
    letters = ""
    while column >= 0:
        letters = ascii_uppercase[column % len(ascii_uppercase)] + letters
        column = column // len(ascii_uppercase) - 1
    return f"{letters}{row + 1}"


def _column_of(cell: str) -> int:
    """Give the column of a named cell, such as 26 for AA1."""
    number = 0
    for letter in cell.rstrip(digits):
        number = number * len(ascii_uppercase) + ascii_uppercase.index(letter) + 1
    return number - 1
