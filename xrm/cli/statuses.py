"""The exit statuses, and the status and the message for each way that a command can end."""

import os
import signal
import sys
import traceback
from contextlib import suppress

from xrm.cli.printing import complain, say
from xrm.errors import InvalidDocument, PluginError, XrmError

FINE = 0
FAULT_FOUND = 1
"""A verdict on a document: invalid, different, or not true of its data. Nothing else may end with this status."""
UNUSABLE_INPUT = 2
CRASHED = 3

_SIGPIPE = 13  # the signal module has no such name on Windows


def of_signal(number: int) -> int:
    """Give the status by which a shell reports that a signal ended a process."""
    return 128 + number


CLOSED_PIPE = of_signal(_SIGPIPE)


def of_verdict(*, has_fault: bool) -> int:
    """Give the status of a check that ran to its end."""
    return FAULT_FOUND if has_fault else FINE


def report_failure(error: BaseException) -> int:
    """Tell the user why the command stopped, and return the exit status."""
    if isinstance(error, KeyboardInterrupt):
        return of_signal(signal.SIGINT)
    if isinstance(error, OSError):
        _drop_unwritten_output()
    if isinstance(error, BrokenPipeError):
        return CLOSED_PIPE
    status, message = _diagnosis(error)
    with suppress(OSError):  # the status must come through even if standard error cannot be written
        if status == CRASHED and os.environ.get("XRM_TRACEBACK"):
            say("".join(traceback.format_exception(error)).rstrip())
        complain(message)
    return status


def _diagnosis(error: BaseException) -> tuple[int, str]:
    if isinstance(error, PluginError):
        return CRASHED, str(error)
    if isinstance(error, InvalidDocument):
        return FAULT_FOUND, str(error)
    if isinstance(error, XrmError | OSError):
        return UNUSABLE_INPUT, str(error)
    if isinstance(error, MemoryError):
        return UNUSABLE_INPUT, "out of memory"
    if isinstance(error, RecursionError):
        cause = "something in the input is nested more deeply than xrm can follow"
    else:
        cause = f"unexpected {type(error).__name__}: {error}"
    return CRASHED, f"{cause}\nThis is a fault in xrm or a plugin, and no verdict. Set XRM_TRACEBACK=1 to see where."


def _drop_unwritten_output() -> None:
    """Keep Python from trying to write the rest again at exit, which would fail again and change the status."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
