"""Results as tables of a SQLite or DuckDB file. A database that exists keeps everything that xrm did not put there."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import IO, Any, ClassVar

import polars as pl

from xrm.base.files import StrPath
from xrm.base.messages import printable, quoted
from xrm.base.overwriting import STANDARD_STREAM
from xrm.data.tables.databases import ArrowStream, connect_duckdb, engine_of, sql_name
from xrm.errors import InputError
from xrm.formats.common import flat
from xrm.formats.common.plugins import Format
from xrm.model.document import Document
from xrm.model.tables import SIDES

_FACTS_TABLE = "xrm_about"
_OWN_TABLE = "Table"  # the label of each fact that names a table as xrm's own
_RESULT_TABLES = ("rules", "rule_items", "queries", "query_items")


class _Database(Format):
    """The steps that both engines share. Each engine gives a connection, and a way to insert a frame."""

    title: ClassVar[str]
    names_query: ClassVar[str]
    """Selects the name of every table and view that one of ours could clash with."""

    def connected(self, path: Path, shown_path: str) -> AbstractContextManager[Any]:
        """Open a database to write, and turn the engine's errors into InputErrors."""
        raise NotImplementedError

    def insert(self, connection: Any, name: str, table: pl.DataFrame) -> None:
        raise NotImplementedError

    def write(self, document: Document, file: IO[bytes]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "results")
            self._add(document, path, f"the {self.title} file")
            with path.open("rb") as content:
                shutil.copyfileobj(content, file)

    def save(self, document: Document, path: StrPath) -> None:
        target = Path(path)
        if path == STANDARD_STREAM or not target.is_file() or not target.stat().st_size:
            super().save(document, path)
            return
        if engine_of(target) != self.title:
            raise InputError(
                f"{path} exists and cannot be opened as a {self.title} database, so what it holds would be lost. "
                "Delete the file, or choose another output"
            )
        self._add(document, target.resolve(), os.fspath(path))

    def _add(self, document: Document, path: Path, shown_path: str) -> None:
        """Replace xrm's own tables in one transaction, which closing the connection undoes if a step fails."""
        tables = _tables(document, self.title)
        with self.connected(path, shown_path) as connection:
            connection.execute("BEGIN")
            existing = {name.lower() for (name,) in connection.execute(self.names_query).fetchall()}
            own = _own_tables(connection) if _FACTS_TABLE in existing else set()
            clashing = [name for name in tables if name in existing - own]
            if clashing:
                raise InputError(
                    f"{shown_path} has a table {quoted(clashing[0])} that xrm did not write. "
                    "Rename the table, or choose another output"
                )
            for name in sorted(own & existing):
                connection.execute(f"DROP TABLE {name}")
            for name, table in tables.items():
                columns = ", ".join(f"{sql_name(column.name)} {_sql_type(column)}" for column in table)
                connection.execute(f"CREATE TABLE {name} ({columns})")
                self.insert(connection, name, table)
            connection.execute("COMMIT")


class Sqlite(_Database):
    title = "SQLite"
    endings = (".sqlite", ".sqlite3", ".db")
    names_query = "SELECT name FROM sqlite_master"

    @contextmanager
    def connected(self, path: Path, shown_path: str) -> Iterator[Any]:
        try:
            with closing(sqlite3.connect(path, isolation_level=None)) as connection:
                yield connection
        except sqlite3.Error as error:
            raise InputError(f"cannot write {shown_path}: {printable(str(error))}") from error

    def insert(self, connection: Any, name: str, table: pl.DataFrame) -> None:
        places = ", ".join("?" for _ in table.columns)
        connection.executemany(f"INSERT INTO {name} VALUES ({places})", table.iter_rows())


class Duckdb(_Database):
    title = "DuckDB"
    endings = (".duckdb", ".ddb")
    names_query = "SELECT table_name FROM information_schema.tables WHERE table_schema = 'main'"

    @contextmanager
    def connected(self, path: Path, shown_path: str) -> Iterator[Any]:
        import duckdb

        try:
            with connect_duckdb(path, is_written=True) as connection:
                yield connection
        except duckdb.Error as error:
            raise InputError(f"cannot write {shown_path}: {printable(str(error))}") from error

    def insert(self, connection: Any, name: str, table: pl.DataFrame) -> None:
        connection.from_arrow(ArrowStream(table)).insert_into(name)


def _own_tables(connection: Any) -> set[str]:
    """Give the tables that an earlier run left, as that run listed them."""
    listed: Iterable[tuple[str]] = connection.execute(
        f"SELECT value FROM {_FACTS_TABLE} WHERE name = ?", [_OWN_TABLE]
    ).fetchall()
    return {name for (name,) in listed} & {*_RESULT_TABLES, _FACTS_TABLE}


def _sql_type(column: pl.Series) -> str:
    if column.dtype.is_float():
        return "DOUBLE"
    if column.dtype.is_integer():
        return "BIGINT"
    return "BOOLEAN" if column.dtype == pl.Boolean else "TEXT"


def _tables(document: Document, title: str) -> dict[str, pl.DataFrame]:
    """Lay the results out: a row for each result, and a row for each of its items, to join on."""
    results = flat.flat(document, title)
    tables = {}
    if results.rules is not None:
        tables["rules"] = _numbered(results.rules, "rule")
        sides = [flat.memberships(results.rules[side]).with_columns(side=pl.lit(side)) for side in SIDES]
        members = pl.concat(sides).sort("number", maintain_order=True)
        tables["rule_items"] = members.select(pl.col("number").alias("rule"), "side", "item")
    if results.queries is not None:
        tables["queries"] = _numbered(results.queries, "query")
        tables["query_items"] = flat.memberships(results.queries["items"]).rename({"number": "query"})
    facts = [*results.facts, *((_OWN_TABLE, name) for name in (*tables, _FACTS_TABLE))]
    rows = [(label, str(value)) for label, value in facts]
    tables[_FACTS_TABLE] = pl.DataFrame(rows, {"name": pl.String, "value": pl.String}, orient="row")
    return tables


def _numbered(results: pl.DataFrame, key: str) -> pl.DataFrame:
    return flat.renamed_apart(flat.with_sets_as_text(results), [key]).with_row_index(key, 1)
