"""Starting Saxon, from the `xquery` extra, where that is safe; and handing values to it."""

import mmap
import os
import re
import sys
import threading
from functools import cache
from typing import Any

from xrm.errors import InputError
from xrm.querying.trees import Untyped

# Saxon's runtime reserves 32 GiB of addresses, and aborts the process if it cannot. The rest is for the job itself.
_ADDRESS_SPACE_GIB = 34
_CLOSED = {"allowedProtocols": "data", "allow-external-functions": "false", "disableXslEvaluate": "true"}

lock = threading.Lock()
"""Hold this for as long as Saxon is used. Threads that enter Saxon at once can abort the process."""
if hasattr(os, "register_at_fork"):  # a child would wait forever for a lock that another thread held at the fork
    os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)


class SaxonUnavailable(InputError):
    """Saxon is not installed, or cannot start in this process."""


def new_processor(*, allow_io: bool = False) -> Any:
    """Make a Saxon processor. Without `allow_io`, the processor reaches no file, URL or environment variable."""
    try:
        import saxonche
    except ImportError:
        raise SaxonUnavailable(
            "XQuery and XSLT 2.0 or 3.0 need the xquery extra: in xrm's folder, run pip install '.[xquery]'"
        ) from None
    _require_address_space()
    processor = saxonche.PySaxonProcessor(license=False)
    if not allow_io:
        for feature, value in _CLOSED.items():
            processor.set_configuration_property(f"http://saxon.sf.net/feature/{feature}", value)
    return processor


@cache  # once Saxon has started, it holds the room that it needs
def _require_address_space() -> None:
    if sys.platform == "win32":
        return
    import resource

    cap, _ = resource.getrlimit(resource.RLIMIT_AS)
    if cap == resource.RLIM_INFINITY:
        return
    try:
        mmap.mmap(-1, _ADDRESS_SPACE_GIB * 2**30, flags=mmap.MAP_PRIVATE, prot=0).close()
    except OSError:
        raise SaxonUnavailable(
            f"XQuery and XSLT 2.0 or 3.0 run in Saxon, which needs {_ADDRESS_SPACE_GIB} GiB of free address space "
            f"(not of memory), and this process is capped at {cap / 2**30:.1f} GiB. "
            "Raise the cap (ulimit -v), or use XPath or XSLT 1.0"
        ) from None


def error_type() -> type[Exception]:
    """Give the class of Saxon's errors."""
    import saxonche

    kind: type[Exception] = saxonche.PySaxonApiError
    return kind


def cause_of(error: Exception) -> str:
    """Give Saxon's message on one line, without the addresses of scripts and inlined libraries."""
    return " ".join(re.sub(r"data:text/plain;base64,\S+| of file:\S*", "", str(error)).split())


def atomic_value(processor: Any, value: object) -> Any:
    """Give a Python value as one of Saxon's. Whatever is not a number or a truth value becomes text."""
    match value:
        case Untyped():
            return processor.make_atomic_value("untypedAtomic", str(value))
        case bool():
            return processor.make_boolean_value(value)
        case int():
            return processor.make_atomic_value("integer", str(int(value)))
        case float():
            return processor.make_double_value(value)
    return processor.make_string_value(str(value), encoding="utf-8")
