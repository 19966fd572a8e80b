"""The script that parses a workbook, in a process of its own whose memory and time are capped.

calamine lays a sheet out as one rectangle and believes the sizes that a file states. When memory runs out, calamine
aborts the process, and no caller can catch that. The script imports nothing of xrm, so that it starts quickly.

A pickled `WorkbookRequest` comes on standard input, and a pickled `Reply` goes to standard output.
"""

import gc
import io
import os
import pickle
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypedDict
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, PasswordError

_FORMULA_CELL = re.compile(
    rb"""<(?:\w+:)?c(\s[^<>]*+|)> \s*+                      # the cell and its attributes
    <(?:\w+:)?f\b[^<>]*+> (?:[^<]*+</(?:\w+:)?f>)? \s*+     # the formula
    (?:<(?:\w+:)?(v|is)\b[^<>]*+> ([^<]*+))?                # the tag and the text of the result
    """,
    re.VERBOSE,
)
_ODS_FORMULA_WITHOUT_VALUE = re.compile(rb"<table:table-cell(?![^<>]*value-type=)[^<>]*table:formula=[^<>]*/>")


class WorkbookRequest(TypedDict):
    content: bytes
    sheet: str | None
    memory_bytes: int
    seconds: int
    cells: int
    """The most cells that the rectangle around the values may have."""


class Reply(TypedDict, total=False):
    """A reply has `failure`, or `choices`, or else the rest. Rows and columns count from 0."""

    failure: str
    choices: list[str]
    """The sheets to choose among, if the request did not single one out."""
    corner: tuple[int, int]
    """The row and the column at which the values start."""
    height: int
    width: int
    columns: list[list[Any]]
    """Left out if the rectangle has too many cells."""
    errors: list[tuple[int, int, str]]
    """The row, the column and the text of each cell such as #DIV/0!."""
    uncomputed: list[str]
    """The cells, such as B3, that have a formula but not the formula's result."""


def main() -> None:
    request: WorkbookRequest = pickle.load(sys.stdin.buffer)
    _cap_resources(request)
    gc.disable()  # the collector would walk the rows again and again, and they have no cycles
    try:
        reply = _reply(request)
    except PasswordError:
        reply = {"failure": "a password protects the file; save a copy without one"}
    except (CalamineError, zipfile.BadZipFile, ElementTree.ParseError) as error:
        reply = {"failure": str(error)}
    pickler = pickle.Pickler(sys.stdout.buffer)
    pickler.fast = True  # no cell stands twice, so remembering each would only take time
    pickler.dump(reply)
    sys.stdout.flush()
    os._exit(0)  # freeing millions of cells one by one takes time


def _cap_resources(request: WorkbookRequest) -> None:
    if sys.platform == "win32":
        return
    import resource

    caps = {
        resource.RLIMIT_AS: request["memory_bytes"],
        resource.RLIMIT_CPU: request["seconds"],
        resource.RLIMIT_CORE: 0,
    }
    for kind, cap in caps.items():
        with suppress(ValueError, OSError):  # a lower cap is in force already
            resource.setrlimit(kind, (cap, cap))


def _reply(request: WorkbookRequest) -> Reply:
    book = CalamineWorkbook.from_filelike(io.BytesIO(request["content"]))
    wanted = request["sheet"]
    if wanted is not None and wanted not in book.sheet_names:
        return {"choices": book.sheet_names}
    names = book.sheet_names if wanted is None else [wanted]
    # To list the merged cells, calamine would parse each sheet a second time.
    sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    filled = [sheet for sheet in sheets if sheet.height]
    if len(filled) > 1:
        return {"choices": [sheet.name for sheet in filled]}
    if not sheets:
        return {"failure": "there is no sheet"}
    return _contents((filled or sheets)[0], request)


def _contents(sheet: CalamineSheet, request: WorkbookRequest) -> Reply:
    top, left = sheet.start or (0, 0)
    reply: Reply = {"corner": (top, left), "height": sheet.height, "width": sheet.width, "errors": []}
    if sheet.height * sheet.width > request["cells"]:
        return reply
    reply["uncomputed"] = _uncomputed_cells(request["content"], sheet.name)
    rows = sheet.to_python(preserve_errors=True, empty_as_none=True)
    reply["columns"] = [list(column) for column in zip(*rows, strict=True)]
    for position, column in enumerate(reply["columns"]):
        if CellError not in map(type, column):
            continue
        for row, cell in enumerate(column):
            if isinstance(cell, CellError):
                reply["errors"].append((top + row, left + position, cell.value))
                column[row] = None
    return reply


def _uncomputed_cells(content: bytes, sheet_name: str) -> list[str]:
    """Find the formulas that a library wrote and no spreadsheet has computed. calamine takes them for empty cells."""
    if not content.startswith(b"PK"):
        return []
    archive = zipfile.ZipFile(io.BytesIO(content))
    parts = archive.namelist()
    if "content.xml" in parts and _ODS_FORMULA_WITHOUT_VALUE.search(archive.read("content.xml")):
        raise CalamineError("some formulas have no saved result. Open the file in a spreadsheet, and save it again")
    if "xl/workbook.xml" not in parts:
        return []
    sheet = archive.read(_part_of_sheet(archive, sheet_name))
    has_formulas = b"</f>" in sheet or b":f>" in sheet  # far quicker than the pattern
    formulas = list(_formulas(sheet)) if has_formulas else []
    # XlsxWriter gives every formula the result 0, and asks the spreadsheet to compute them on opening.
    awaits_computing = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
    has_placeholders = awaits_computing and all(result == b"0" for _, result in formulas)
    return [cell for cell, result in formulas if result is None or has_placeholders]


def _part_of_sheet(archive: zipfile.ZipFile, sheet_name: str) -> str:
    """Give the name under which the archive keeps a sheet."""
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    sheet = next(each for each in sheets if each.get("name") == sheet_name)
    link_id = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == link_id)
    path = "xl/" + target.removeprefix("/").removeprefix("xl/")
    return next(part for part in archive.namelist() if part.replace("\\", "/").lower() == path.lower())


def _formulas(sheet: bytes) -> Iterator[tuple[str, bytes | None]]:
    """Give each formula's cell, and the saved result or None. A formula whose type is text may give empty text."""
    for formula in _FORMULA_CELL.finditer(sheet):
        attributes, result_tag, result = formula.groups()
        has_result = result or (result_tag and re.search(rb"""t=["'](?:str|inlineStr)""", attributes))
        cell = re.search(rb"""\br=["']([A-Z]+[0-9]+)""", attributes)
        yield cell[1].decode() if cell else "", result if has_result else None


if __name__ == "__main__":
    main()
