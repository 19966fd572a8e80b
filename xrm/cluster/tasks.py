"""Giving tasks to a cluster's workers, and collecting the results."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import getitem
from typing import Any, TypeAlias

from xrm.base.front_end import FrontEnd, current_front_end, speaking_as
from xrm.base.progress import progress

Task: TypeAlias = Any
"""A dask future. As an argument of another task, the future stands for its result."""


@dataclass(frozen=True)
class Workers:
    """The workers that a dask client reaches."""

    client: Any

    def submit(self, work: Callable[..., object], *arguments: object) -> Task:
        """Start a task. The task's messages name options as the caller's front end does."""
        return self.client.submit(_run_for, current_front_end(), work, *arguments, pure=False)

    def share(self, value: object) -> Task:
        """Send a value once, for many tasks to use.

        The value is a task's result, and is not scattered, so that the scheduler can restore it when a worker is lost.
        """
        return self.submit(getitem, [value], 0)

    def results(self, tasks: list[Task], label: str) -> Iterator[Any]:
        """Give the tasks' results as they come. The list is emptied, so that the workers can drop each result."""
        from distributed import as_completed

        with progress(label, len(tasks)) as advance:
            finished = as_completed(tasks, loop=self.client.loop)
            tasks.clear()
            for task in finished:
                yield task.result()
                advance(1)


def _run_for(front_end: FrontEnd, work: Callable[..., object], *arguments: object) -> object:
    with speaking_as(front_end):
        return work(*arguments)
