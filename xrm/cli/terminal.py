"""Standard error: notes and errors always, progress only on a terminal."""

import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from xrm.base.messages import printable
from xrm.base.progress import Advance, display

if TYPE_CHECKING:
    from rich.progress import Progress


def say(text: str) -> None:
    print("\n".join(map(printable, text.split("\n"))), file=sys.stderr, flush=True)


def complain(text: str) -> None:
    say(f"xrm: error: {text}")


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


class _Bars:
    """A bar for each stage that is under way."""

    def __init__(self) -> None:
        self._progress: Progress | None = None

    @contextmanager
    def __call__(self, label: str, total: float | None) -> Iterator[Advance]:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

        with ExitStack() as stack:
            if self._progress is None:
                columns = (
                    TextColumn("{task.description}", markup=False),
                    BarColumn(),
                    TaskProgressColumn(),
                    TimeElapsedColumn(),
                )
                bars = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
                self._progress = stack.enter_context(bars)
                stack.callback(setattr, self, "_progress", None)
            progress = self._progress
            task = progress.add_task(printable(label), total=total)
            stack.callback(progress.remove_task, task)
            yield lambda amount: progress.advance(task, amount)


@contextmanager
def attached() -> Iterator[None]:
    """Connect the library's notes and progress to this terminal."""
    log, notes = logging.getLogger("xrm"), _Notes()
    with ExitStack() as stack:
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.INFO)
        log.addHandler(notes)
        stack.callback(log.removeHandler, notes)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        if sys.stderr.isatty():
            stack.callback(display.reset, display.set(_Bars()))
        for number in signal.SIGINT, signal.SIGTERM:
            if signal.getsignal(number) != signal.SIG_IGN:
                stack.callback(signal.signal, number, signal.signal(number, _on_signal))
        stack.callback(setattr, sys, "unraisablehook", sys.unraisablehook)
        sys.unraisablehook = _on_unraisable
        yield


def _on_signal(number: int, frame: object) -> None:
    """Leave by way of the clean-up code, which removes a half-written file; but do not wait long for a busy library."""
    deadline = threading.Timer(1.5, _leave, [128 + number])
    deadline.daemon = True
    deadline.start()
    sys.exit(128 + number)


def _on_unraisable(unraisable: "sys.UnraisableHookArgs") -> None:
    """A signal inside one of the compiler's callbacks would be printed and lost. Nothing is being written then."""
    if isinstance(unraisable.exc_value, SystemExit) and isinstance(unraisable.exc_value.code, int):
        _leave(unraisable.exc_value.code)
    sys.__unraisablehook__(unraisable)


def _leave(status: int) -> None:
    if os.isatty(2):
        os.write(2, b"\x1b[?25h\n")  # a progress bar hides the cursor
    os._exit(status)
