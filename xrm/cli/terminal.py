"""What ties a running job to its terminal: notes, progress bars and signals."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from xrm.base.progress import Advance, display
from xrm.cli import statuses
from xrm.cli.escaping import inert
from xrm.cli.printing import STANDARD_ERROR, say

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_TO_CLEAN_UP = 1.5  # ample for removing a file, and short enough that nobody presses Ctrl-C again
_SHOW_CURSOR = b"\x1b[?25h\n"


@contextmanager
def attached() -> Iterator[None]:
    """Connect the library's notes and progress, and the user's signals, to this terminal."""
    with _printing_notes(), _drawing_progress(), _leaving_on_signals():
        yield


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@contextmanager
def _printing_notes() -> Iterator[None]:
    log = logging.getLogger("xrm")
    earlier_level = log.level
    notes = _Notes()
    log.setLevel(logging.INFO)
    log.addHandler(notes)
    try:
        yield
    finally:
        log.removeHandler(notes)
        log.setLevel(earlier_level)


class _Bars:
    """Draws a bar for each stage that is under way. The outermost stage starts and stops the drawing."""

    def __init__(self) -> None:
        self._progress: Progress | None = None

    @contextmanager
    def __call__(self, label: str, total: float | None) -> Iterator[Advance]:
        with ExitStack() as stack:
            if self._progress is None:
                self._progress = stack.enter_context(_new_progress())
                stack.callback(setattr, self, "_progress", None)
            progress = self._progress
            task = progress.add_task(inert(label), total=total)
            stack.callback(progress.remove_task, task)
            yield lambda amount: progress.advance(task, amount)


def _new_progress() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    label = TextColumn("{task.description}", markup=False)
    # Bars are drawn with control characters, which the guarded stream would spell out.
    console = Console(file=getattr(sys.stderr, "unguarded", sys.stderr))
    columns = [label, BarColumn(), TaskProgressColumn(), TimeElapsedColumn()]
    return Progress(*columns, console=console, transient=True, redirect_stdout=False)


@contextmanager
def _drawing_progress() -> Iterator[None]:
    with ExitStack() as stack:
        if sys.stderr.isatty():
            token = display.set(_Bars())
            stack.callback(display.reset, token)
        yield


@contextmanager
def _leaving_on_signals() -> Iterator[None]:
    with ExitStack() as stack:
        for number in signal.SIGINT, signal.SIGTERM:
            if signal.getsignal(number) != signal.SIG_IGN:
                earlier_handler = signal.signal(number, _on_signal)
                stack.callback(signal.signal, number, earlier_handler)
        stack.callback(setattr, sys, "unraisablehook", sys.unraisablehook)
        sys.unraisablehook = _on_unraisable
        yield


def _on_signal(number: int, frame: object) -> None:
    """Leave by way of the clean-up code, which removes a half-written file; but do not wait long for a busy library."""
    status = statuses.of_signal(number)
    deadline = threading.Timer(_SECONDS_TO_CLEAN_UP, _leave_at_once, [status])
    deadline.daemon = True
    deadline.start()
    sys.exit(status)


def _on_unraisable(unraisable: "sys.UnraisableHookArgs") -> None:
    """Obey a signal that came inside a callback of the compiler, where Python would print the exit and go on.

    Nothing is being written while a kernel is compiled, so there is nothing to clean up.
    """
    error = unraisable.exc_value
    if isinstance(error, SystemExit) and isinstance(error.code, int):
        _leave_at_once(error.code)
    sys.__unraisablehook__(unraisable)


def _leave_at_once(status: int) -> None:
    if os.isatty(STANDARD_ERROR):
        os.write(STANDARD_ERROR, _SHOW_CURSOR)  # a progress bar hides the cursor
    os._exit(status)
