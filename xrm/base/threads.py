"""Running work that releases the GIL on every core, with results in order."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from itertools import chain, islice
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


def thread_count() -> int:
    """The cores that this process may use, or XRM_THREADS."""
    chosen = os.environ.get("XRM_THREADS", "")
    if chosen.isdecimal() and int(chosen) > 0:
        return int(chosen)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parallel_map(
    work: Callable[[Task], Result], tasks: Iterable[Task], on_exit: Callable[[], object] | None = None
) -> Generator[Result, None, None]:
    """Like `map`, drawing only a few tasks ahead so that memory stays bounded.

    `on_exit` is called before waiting for the tasks that still run, and can tell them to stop.
    """
    tasks = iter(tasks)
    first = list(islice(tasks, 2))
    if len(first) < 2 and on_exit is None:
        yield from map(work, first)
        return
    threads = thread_count()
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        try:
            for task in chain(first, tasks):
                pending.append(pool.submit(copy_context().run, work, task))
                if len(pending) > 2 * threads:
                    yield result_of(pending.popleft())
            while pending:
                yield result_of(pending.popleft())
        finally:
            if on_exit:
                on_exit()
            pool.shutdown(cancel_futures=True)


def result_of(future: Future[Result]) -> Result:
    """Waits a little at a time. Once polars is loaded, Ctrl-C no longer wakes a thread that waits without end."""
    while not future.done():
        wait([future], 0.1)
    return future.result()


def blocks(rows: int, size: int) -> list[slice]:
    """Slices that cover the rows; one even where there are none, so that results can be concatenated."""
    return [slice(start, min(start + size, rows)) for start in range(0, max(rows, 1), size)]
