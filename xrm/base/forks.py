"""Refusing to work in a forked process whose polars would wait forever.

polars starts its threads on first use, and cannot start them again. A fork copies the record of those threads but not
the threads, so the child hands work to nobody. Any frame can need the threads, the frames of a result included, so
having another process do the job would only move the hang into the caller's next line.
"""

import os
import re
import sys
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import wraps
from pathlib import Path
from types import FunctionType
from typing import ParamSpec, TypeVar

from xrm.errors import XrmError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_THREADS = Path("/proc/self/task")
_POLARS_THREAD = re.compile(rb"(polars-\d|async-executor)")
_PROBE_SECONDS = 5  # the probe takes milliseconds; the rest is for a machine under load
_LOOKS_PER_SECOND = 50
_LOOKS_AT_A_SLEEPER = 10  # in a row; a thread that only waits for Python's lock wakes sooner

_parent_has_threads = False
_threads_are_lost = False


def refuse_if_forked() -> None:
    """Raise an error that names the way out, if polars' threads were left behind in a parent process."""
    if _threads_are_lost:
        raise XrmError(
            "xrm cannot run in this process, which was forked after polars had started its threads. Start workers "
            'afresh: use multiprocessing.get_context("spawn") or "forkserver", as in '
            'ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")). Threads work too.'
        )


def needs_polars(job: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a function fail at once where it would hang."""

    @wraps(job)
    def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        refuse_if_forked()
        return job(*arguments, **keywords)

    return checked


def guarded_job(job: object, *, except_for: Collection[str]) -> object:
    """Put `needs_polars` around a function that `xrm` hands out. A class is handed out as it is."""
    if not isinstance(job, FunctionType) or job.__name__ in except_for:
        return job
    guarded = needs_polars(job)
    guarded.__module__ = "xrm"  # where pickle looks for a function that is sent to a worker
    return guarded


def _polars_has_threads() -> bool:
    if "polars" not in sys.modules:
        return False
    if not _THREADS.is_dir():  # where threads cannot be listed, a refusal is better than a hang
        return True
    for thread in _THREADS.iterdir():
        with suppress(OSError):  # the thread has just ended
            if _POLARS_THREAD.match((thread / "comm").read_bytes()):
                return True
    return False


def _before_fork() -> None:
    global _parent_has_threads
    _parent_has_threads = _polars_has_threads()


def _after_fork_in_child() -> None:
    global _threads_are_lost
    _threads_are_lost |= _parent_has_threads


def _may_have_missed_a_fork() -> bool:
    """Tell whether this is a worker that had polars before it had xrm, so that nothing watched the fork."""
    multiprocessing = sys.modules.get("multiprocessing")
    return "polars" in sys.modules and multiprocessing is not None and multiprocessing.parent_process() is not None


def _polars_answers() -> bool:
    """Give polars a small job, on a thread that can be left waiting."""
    import polars as pl

    query = pl.LazyFrame({"key": [1, 2, 1]}).group_by("key").len().sort("key")
    probe = threading.Thread(target=query.collect, daemon=True)
    probe.start()
    looks_in_vain = 0
    for _ in range(_PROBE_SECONDS * _LOOKS_PER_SECOND):
        probe.join(1 / _LOOKS_PER_SECOND)
        waits_for_nobody = _is_asleep(probe) and not _polars_has_threads()
        looks_in_vain = looks_in_vain + 1 if waits_for_nobody else 0
        if not probe.is_alive() or looks_in_vain == _LOOKS_AT_A_SLEEPER:
            break
    return not probe.is_alive()


def _is_asleep(thread: threading.Thread) -> bool:
    """Tell whether Linux lists the thread as waiting for an event, and not for the processor or the disk."""
    try:
        return b"State:\tS" in (_THREADS / str(thread.native_id) / "status").read_bytes()
    except OSError:  # the thread has ended, or this is not Linux
        return False


def watch_forks() -> None:
    """Start noting forks. This is called once, when xrm is imported."""
    global _threads_are_lost
    if not hasattr(os, "register_at_fork"):
        return
    os.register_at_fork(before=_before_fork, after_in_child=_after_fork_in_child)
    if _may_have_missed_a_fork():
        _threads_are_lost = not _polars_answers()
