"""Large columns as compressed text, which web/unpacking.js turns back into typed arrays."""

import base64
import json
import zlib
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from xrm.base.lists import Lists

Content: TypeAlias = dict[str, Any]
"""A part of the page's data, as JSON can hold the part."""

_COMPRESSION_LEVEL = 3  # higher levels take several times as long, and save a few percent


def packed_floats(values: ArrayLike) -> Content:
    """Pack figures with every bit kept. NaN stands for a missing figure."""
    return _packed("floats", np.asarray(values, "<f8").tobytes())


def packed_codes(values: ArrayLike) -> Content:
    """Pack whole numbers from 0 up, such as row numbers."""
    return _packed("codes", np.asarray(values, "<u4").tobytes())


def packed_lists(lists: Lists) -> Content:
    """Pack lists of codes. Lengths compress far better than starts do."""
    return {"lengths": packed_codes(lists.lengths), "cells": packed_codes(lists.cells)}


def packed_json(value: object) -> Content:
    """Pack texts, or anything else that JSON can hold."""
    return _packed("json", as_json(value).encode())


def as_json(value: object) -> str:
    """Spell data for a script element. With no `<` in the text, nothing can end the element."""
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")


def _packed(encoding: str, data: bytes) -> Content:
    return {"packed": encoding, "base64": base64.b64encode(zlib.compress(data, _COMPRESSION_LEVEL)).decode()}
