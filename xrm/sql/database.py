"""A private DuckDB database. Statements run on other threads, so that Ctrl-C is seen and can interrupt them."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from queue import Empty, SimpleQueue
from typing import TypeAlias, TypeVar

import duckdb
import polars as pl

from xrm.base.threads import result_of, thread_count
from xrm.data.tables.databases import ArrowStream, connect_duckdb
from xrm.errors import InputError

Connection: TypeAlias = duckdb.DuckDBPyConnection
Result = TypeVar("Result")

_MOST_JOBS_AT_ONCE = 4  # each job holds its own rows, so more would multiply the memory
_SECONDS_BETWEEN_INTERRUPTS = 0.05  # an interrupt is lost if it comes before the statement has started


class Database:
    """Runs jobs, each of which is a function of a connection."""

    def __init__(self) -> None:
        self._first = connect_duckdb(
            python_enable_replacements=False, preserve_insertion_order=False, threads=thread_count(), temp_directory=""
        )
        self._workers = ThreadPoolExecutor(min(thread_count(), _MOST_JOBS_AT_ONCE))
        self._connections: list[Connection] = []
        self._idle: SimpleQueue[Connection] = SimpleQueue()

    def close(self) -> None:
        """Free the database and its threads."""
        self._workers.shutdown()
        for connection in [*self._connections, self._first]:
            connection.close()

    def run(self, job: Callable[[Connection], Result]) -> Result:
        """Run one job and give its result."""
        (result,) = self.run_together([job])
        return result

    def run_together(self, jobs: Iterable[Callable[[Connection], Result]]) -> Generator[Result, None, None]:
        """Run jobs that do not depend on each other, several at once, and give their results in order."""
        futures = [self._workers.submit(self._with_connection, job) for job in jobs]
        try:
            yield from map(result_of, futures)
        except duckdb.OutOfMemoryException as error:
            raise InputError(
                "evaluating ran out of memory; a formula may join tables that share no variable"
            ) from error
        finally:
            running = {future for future in futures if not future.cancel() and not future.done()}
            while running:
                for connection in self._connections:
                    connection.interrupt()
                running = wait(running, _SECONDS_BETWEEN_INTERRUPTS).not_done

    def _with_connection(self, job: Callable[[Connection], Result]) -> Result:
        try:
            connection = self._idle.get_nowait()
        except Empty:
            connection = self._first.cursor()
            self._connections.append(connection)
            connection.execute("SET max_expression_depth = 100000")
        try:
            return job(connection)
        finally:
            self._idle.put(connection)


def load(connection: Connection, name: str, frame: pl.DataFrame) -> None:
    """Make a table of a frame's rows, in the place of any table of that name."""
    connection.register("incoming", ArrowStream(frame))
    connection.execute(f"CREATE OR REPLACE TABLE {name} AS FROM incoming")
    connection.unregister("incoming")
