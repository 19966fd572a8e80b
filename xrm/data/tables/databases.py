"""SQLite and DuckDB files, opened for reading unless results are written to one."""

import sqlite3
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import polars as pl

from xrm.base.messages import quoted
from xrm.data.tables.cells import objects_as_text
from xrm.errors import InputError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_SQLITE_MAGIC = b"SQLite format 3"
_DUCKDB_MAGIC = b"DUCK"
_DUCKDB_MAGIC_AT = 8  # after a checksum
_CLOSED_DUCKDB = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}


class ArrowStream:
    """Hands a frame to DuckDB through Arrow's C interface alone, so that pyarrow is not needed."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame = frame

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._frame.__arrow_c_stream__(requested_schema)


def sql_name(name: str) -> str:
    """Quote a name, so that SQL takes any text as one identifier."""
    return '"' + name.replace('"', '""') + '"'


ForeignKey: TypeAlias = list[tuple[str, str]]
"""Each column of the key with the column that it refers to, both as Table.column."""


class Catalogue(NamedTuple):
    """What a database holds. Nothing is read until one of these functions is called."""

    tables: dict[str, Callable[[], pl.DataFrame]]
    """A function that reads each table."""
    foreign_keys: Callable[[], list[ForeignKey]]


_SQLITE_TABLES = "SELECT 'main' AS schema, name FROM sqlite_master WHERE type IN ('table', 'view')"
_DUCKDB_TABLES = "SELECT table_schema, table_name FROM information_schema.tables"
_SQLITE_KEYS = """
SELECT m.name, k.id, k."from", k."table",
       coalesce(k."to", (SELECT name FROM pragma_table_info(k."table") WHERE pk = k.seq + 1)) AS target
FROM sqlite_master m, pragma_foreign_key_list(m.name) k WHERE m.type = 'table'"""
_DUCKDB_KEYS = """
SELECT table_name, constraint_index, unnest(constraint_column_names) AS own, referenced_table,
       unnest(referenced_column_names) AS other
FROM duckdb_constraints() WHERE constraint_type = 'FOREIGN KEY'"""


def engine_of(path: Path) -> str | None:
    """Name the engine whose database the file is, "SQLite" or "DuckDB", or give None for any other file."""
    try:
        with path.open("rb") as file:
            head = file.read(len(_SQLITE_MAGIC))
    except OSError:
        return None
    if head.startswith(_SQLITE_MAGIC):
        return "SQLite"
    return "DuckDB" if head.startswith(_DUCKDB_MAGIC, _DUCKDB_MAGIC_AT) else None


def catalogue_of(path: Path) -> Catalogue | None:
    """List a database's tables, or give None for any other file. Only names from the catalogue go into SQL."""
    engine = engine_of(path)
    if engine is None:
        return None
    run = _sqlite if engine == "SQLite" else _duckdb

    def rows_of(schema: str, name: str) -> pl.DataFrame:
        try:
            return run(path, f"SELECT * FROM {sql_name(schema)}.{sql_name(name)}")
        except InputError as error:
            raise InputError(f"{error}, in reading {quoted(name)}") from error

    listed = run(path, _SQLITE_TABLES if run is _sqlite else _DUCKDB_TABLES).rows()
    uses = Counter(name for _, name in listed)
    tables: dict[str, Callable[[], pl.DataFrame]] = {}
    for schema, name in listed:
        if not name.startswith("sqlite_"):  # SQLite's own bookkeeping
            needs_schema = schema != "main" and uses[name] > 1
            tables[f"{schema}_{name}" if needs_schema else name] = partial(rows_of, schema, name)

    def foreign_keys() -> list[ForeignKey]:
        keys: dict[tuple[str, object], ForeignKey] = {}
        for table, number, column, other, target in run(path, _SQLITE_KEYS if run is _sqlite else _DUCKDB_KEYS).rows():
            keys.setdefault((table, number), []).append((f"{table}.{column}", f"{other}.{target}"))
        return list(keys.values())

    return Catalogue(tables, foreign_keys)


def _sqlite(path: Path, statement: str) -> pl.DataFrame:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            cursor = connection.execute(statement)
            names = [each[0] for each in cursor.description]
            rows = cursor.fetchall()
    except sqlite3.Error as error:
        raise InputError(f"{path}: {error}") from error
    columns = zip(*rows, strict=True) if rows else [()] * len(names)
    # SQLite lets each cell have a type of its own.
    texts = [objects_as_text(cells).alias(name) for name, cells in zip(names, columns, strict=True)]
    return pl.DataFrame(texts)


def _exported(name: str, type_id: str) -> str:
    """Select a DuckDB column: a fraction with its type, and any other as text, which `as_typed` respells."""
    column = sql_name(name)
    if type_id == "interval":  # polars has no type for months and days
        return f"CAST(to_microseconds(epoch_us({column})) AS VARCHAR) AS {column}"
    if type_id in ("float", "double", "decimal"):
        return column
    return f"CAST({column} AS VARCHAR) AS {column}"


def connect_duckdb(
    path: Path | None = None, *, is_written: bool = False, **settings: bool | int | str
) -> "DuckDBPyConnection":
    """Open a database file, or else an empty database in memory. Neither can reach other files."""
    import duckdb

    is_read_only = path is not None and not is_written
    connection = duckdb.connect(path or ":memory:", read_only=is_read_only, config={**_CLOSED_DUCKDB, **settings})
    # In a notebook without ipywidgets the bar is off already, and DuckDB refuses even to turn the bar off.
    if connection.sql("SELECT current_setting('enable_progress_bar')").fetchall() == [(True,)]:
        connection.execute("SET enable_progress_bar = false")
    return connection


def _duckdb(path: Path, statement: str) -> pl.DataFrame:
    import duckdb

    try:
        with connect_duckdb(path) as connection:
            rows = connection.sql(statement)
            columns = [_exported(name, kind.id) for name, kind in zip(rows.columns, rows.types, strict=True)]
            return pl.DataFrame(rows.project(", ".join(columns)))
    except duckdb.Error as error:
        raise InputError(f"{path}: {error}") from error
