"""SPMF's baskets: numbers between spaces, below lines that give each number a name."""

import re

from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.options import FileOptions
from xrm.data.tables.sheet import Sheet

_PREAMBLE = re.compile(rb"(?:\s*+[@#%][^\n]*+\n?)++")


def read(name: str, text: bytes, options: FileOptions) -> Sheet | None:
    """Read a file that has SPMF's preamble. Without the preamble, the file is plain delimited text."""
    preamble = _PREAMBLE.match(text)
    if not preamble or not re.search(rb"(?m)^@(ITEM=|CONVERTED_FROM)", preamble[0]):
        return None
    baskets = re.sub(rb"(?m)^[@#%].*", b"", text)
    sheet = DelimitedSheet(name, baskets, " ", 0)
    sheet.item_names = dict(re.findall(r"(?m)^@ITEM=(\S+?)=(.*)", preamble[0].decode()))
    return sheet
