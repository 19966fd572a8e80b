"""How long work reports its progress. The library only counts; the command line decides what is drawn."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeAlias

Advance: TypeAlias = Callable[[float], None]
"""Takes the amount of work that has been done since the last call."""

Display: TypeAlias = Callable[[str, float | None], AbstractContextManager[Advance]]
"""Takes a stage's label and total, and shows the stage for as long as the context lasts."""


@contextmanager
def _silent(label: str, total: float | None) -> Iterator[Advance]:
    yield lambda amount: None


display: ContextVar[Display] = ContextVar("display", default=_silent)


def progress(label: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Begin a stage of work. The context gives a function to call with each amount that is done, out of `total`."""
    return display.get()(label, total)
