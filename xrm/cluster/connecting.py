"""Connecting to dask.distributed, and saying plainly what went wrong there."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from xrm.base.front_end import option
from xrm.base.messages import quoted
from xrm.base.threads import thread_count
from xrm.errors import InputError

_CONNECT_SECONDS = 5  # A scheduler that is running answers at once.
_WORKER_SECONDS = 30  # Workers that were started with the scheduler may still be importing their libraries.


@dataclass(frozen=True)
class Spread:
    """Files that a cluster's workers are to read."""

    files: object
    client: Any


@contextmanager
def spread(data: object, scheduler: str | None, client: Any) -> Iterator[object]:
    """Give the data as a `Spread` over a cluster, or as it is if there is neither a scheduler nor a client.

    Inside the block, a failure of the cluster becomes an InputError.
    """
    if scheduler is None and client is None:
        yield data
        return
    if scheduler is not None and client is not None:
        raise InputError(f"give {option('scheduler')} or {option('client')}, not both")
    try:
        import dask
        import distributed
    except ImportError:
        raise InputError(f"{option('scheduler')} needs dask: pip install 'dask[distributed]'") from None
    with ExitStack() as stack:
        # Candidates travel with their tasks, so that a lost worker's can be sent again.
        stack.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"}))
        if scheduler is not None:
            client = stack.enter_context(_connected(scheduler, distributed))
        try:
            _wait_for_workers(client)
            _require_same_versions(client)
            yield Spread(data, client)
        except distributed.KilledWorker as error:
            raise InputError(
                "workers died again and again on one task; a file may be too large for their memory"
            ) from error
        except (CancelledError, distributed.comm.CommClosedError, distributed.client.ClosedClientError) as error:
            raise InputError("the connection to the scheduler was lost") from error


@contextmanager
def _connected(address: str, distributed: Any) -> Iterator[Any]:
    """Give a client of the scheduler at this address. The address "local" starts a cluster on this machine."""
    with ExitStack() as stack:
        target = stack.enter_context(_local_cluster(distributed)) if address == "local" else address
        try:
            client = stack.enter_context(distributed.Client(target, timeout=_CONNECT_SECONDS, set_as_default=False))
        except (OSError, ValueError) as error:
            raise InputError(f"no dask scheduler answers at {quoted(address)}: {error.__cause__ or error}") from error
        yield client


def _local_cluster(distributed: Any) -> Any:
    """Start a worker of one thread for each core. Nothing listens beyond the loopback address."""
    try:
        return distributed.LocalCluster(
            n_workers=thread_count(),
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
            silence_logs=logging.CRITICAL,
            env={"XRM_THREADS": "1", "POLARS_MAX_THREADS": "1"},
        )
    except RuntimeError as error:
        guard = 'if __name__ == "__main__":'
        raise InputError(
            f"the workers did not start. Each imports your script, so put its work under {guard}"
        ) from error


def _wait_for_workers(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=_WORKER_SECONDS)
    except TimeoutError:
        raise InputError(
            f"the scheduler has had no worker for {_WORKER_SECONDS} s; start one with dask worker"
        ) from None


def _require_same_versions(client: Any) -> None:
    # Workers hash ids with polars, whose hashes may change between versions.
    for package in ("xrm", "polars"):
        own_version = version(package)
        answers = client.run(version, package, on_error="return")
        for worker, answer in answers.items():
            is_missing = isinstance(answer, ImportError)
            is_different = isinstance(answer, str) and answer != own_version
            if is_missing or is_different:
                raise InputError(f"the worker {worker} needs {package} {own_version}, as this machine has")
