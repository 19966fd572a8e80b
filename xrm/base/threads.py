"""Running work that releases the GIL on every core, with results in order."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from contextvars import copy_context
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from xrm.base.lists import Ints

Task = TypeVar("Task")
Result = TypeVar("Result")

_TASKS_AHEAD_PER_THREAD = 2  # one that runs and one that waits, so that no thread idles
_SECONDS_BETWEEN_WAKINGS = 0.1  # short enough for Ctrl-C to feel immediate


def thread_count() -> int:
    """Give the number in XRM_THREADS, or else the number of cores that this process may use."""
    chosen = os.environ.get("XRM_THREADS", "")
    if chosen.isdecimal() and int(chosen) > 0:
        return int(chosen)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def parallel_map(
    work: Callable[[Task], Result], tasks: Iterable[Task], on_exit: Callable[[], object] | None = None
) -> Generator[Result, None, None]:
    """Do what `map` does, on every core, drawing only a few tasks ahead so that memory stays bounded.

    `on_exit` is called before waiting for the tasks that still run, and can tell those tasks to stop.
    """
    tasks = iter(tasks)
    first = list(islice(tasks, 2))
    needs_no_pool = len(first) < 2
    if needs_no_pool and on_exit is None:
        yield from map(work, first)
        return
    threads = thread_count()
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        try:
            for task in chain(first, tasks):
                pending.append(pool.submit(copy_context().run, work, task))
                if len(pending) > _TASKS_AHEAD_PER_THREAD * threads:
                    yield result_of(pending.popleft())
            while pending:
                yield result_of(pending.popleft())
        finally:
            if on_exit:
                on_exit()
            pool.shutdown(cancel_futures=True)


def until_stopped(
    work: Callable[[Task, "Ints"], Result], tasks: Iterable[Task]
) -> closing[Generator[Result, None, None]]:
    """Run kernels on every core. They watch a flag, so an error or Ctrl-C does not wait for them to finish."""
    import numpy as np

    stop = np.zeros(1, np.int64)
    return closing(parallel_map(lambda task: work(task, stop), tasks, on_exit=lambda: stop.fill(1)))


def result_of(future: Future[Result]) -> Result:
    """Wait for a result, a little at a time. Once polars is loaded, Ctrl-C no longer ends a wait without a timeout."""
    while not future.done():
        wait([future], _SECONDS_BETWEEN_WAKINGS)
    return future.result()


def blocks(rows: int, size: int) -> list[slice]:
    """Cut the rows into slices of this size. No rows give one empty slice, so that results can be concatenated."""
    return [slice(start, min(start + size, rows)) for start in range(0, max(rows, 1), size)]
