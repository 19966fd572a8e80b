"""Checking a document only once during a job that reads or makes the document, and then writes it.

A caller can change a document's tables in place, so a pass counts only for as long as no caller has had control.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from weakref import WeakValueDictionary

_passed: ContextVar[WeakValueDictionary[int, object] | None] = ContextVar("passed", default=None)


@contextmanager
def checking_once() -> Iterator[None]:
    """Check no document again inside the block, once that very object has passed there."""
    outer = _passed.get()
    token = _passed.set(WeakValueDictionary() if outer is None else outer)
    try:
        yield
    finally:
        _passed.reset(token)


def note_passed(document: object) -> None:
    """Remember, until `checking_once` ends, that every check has passed the document."""
    passed = _passed.get()
    if passed is not None:
        passed[id(document)] = document


def has_passed(document: object) -> bool:
    """Tell whether the document has passed since `checking_once` began."""
    passed = _passed.get()
    return passed is not None and id(document) in passed
