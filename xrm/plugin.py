"""What the author of a miner or of a format needs, beside the names that `xrm` gives every user."""

from xrm.base.front_end import call, option
from xrm.base.lists import Codes, Floats, Ints, Lists, Mask, Rows, for_kernel, starts_of
from xrm.model.builder import DocumentBuilder

__all__ = [
    "Codes",
    "DocumentBuilder",
    "Floats",
    "Ints",
    "Lists",
    "Mask",
    "Rows",
    "call",
    "for_kernel",
    "option",
    "starts_of",
]
