"""Users' tables as a data source: a folder, a database, frames by name, or a single table."""

import hashlib
import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Self, TypeAlias

import polars as pl

from xrm.base.messages import counted, printable, quoted, suggestion
from xrm.base.options import Options
from xrm.base.overwriting import note_input
from xrm.data.tables.cells import as_typed
from xrm.data.tables.databases import Catalogue, ForeignKey, catalogue_of
from xrm.data.tables.lookalikes import plain_column
from xrm.data.tables.padding import PADDED, unpadded
from xrm.data.tables.relations import Relations
from xrm.data.tables.sheet import listing
from xrm.data.tables.table import Table, read_table
from xrm.errors import InputError
from xrm.model.declarations import Predicate, Source
from xrm.sql.sources.source import CannotEvaluate, DataSource, Relation, Request, numbered_columns

Reader: TypeAlias = Callable[[tuple[str, ...]], Table]
"""Reads one table, given the names that the table's header is expected to have."""

_TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".parquet", ".xlsx", ".arff")


class Tables(DataSource):
    """A table for each predicate, read when the table is first needed. Names match in any case."""

    holds_values = True

    def __init__(self, name: str, readers: Mapping[str, Reader], relations: Relations | None = None) -> None:
        super().__init__(name)
        self._relations = relations
        self._readers = readers
        self._tables: dict[str, Table] = {}

    @classmethod
    def of(cls, tables: Mapping[str, object], request: Request) -> Self:
        """Make the source of files or frames, which are given by their predicates' names."""
        by_name = {str(symbol): table for symbol, table in tables.items()}
        earlier_files = [source.name for source in request.step.sources] if request.step else []
        relations = Relations(by_name, request.file_options, earlier_files, are_profiled=request.is_profiled)
        relations.refuse_idle(request.name, request.given)
        return cls(request.name, {name: partial(relations.read, name) for name in by_name}, relations)

    def read_sources(self) -> list[Source]:
        return [*self.sources, *(source for table in self._tables.values() for source in table.sources)]

    @property
    def names(self) -> list[str]:
        return sorted(self._readers)

    def attributes(self, symbol: str) -> tuple[str, ...]:
        table = self._table(symbol)
        names = self.columns(symbol)
        if table.header and not names:
            repeated = max(table.header, key=table.header.count)
            raise table.error(f"several columns are called {quoted(repeated)}; rename them, or leave the table out")
        return names or numbered_columns(table.width)

    def columns(self, symbol: str, expected: tuple[str, ...] = ()) -> tuple[str, ...] | None:
        if not self._names_like(symbol):
            return None
        names = _tidy_header(self._table(symbol, expected))
        return names if names and len(set(names)) == len(names) else None

    def rows(self, predicate: Predicate) -> Relation:
        table = self._table(predicate.symbol, predicate.attributes)
        positions = self._positions(table, predicate)
        columns = [_values(table, position) for position in positions]
        padded = self._padded_numbers(columns)
        if len(padded):
            columns = [unpadded(column, padded) for column in columns]
        frame = pl.DataFrame({f"c{place}": column for place, column in enumerate(columns)})
        header = table.header and tuple(table.header[position] for position in positions)
        return Relation(frame, header=header, is_typed=table.is_typed or len(padded) > 0, padded=tuple(padded))

    def readers_of(self, predicate: Predicate) -> tuple[Callable[[int], pl.Series], Callable[[int], list[str | None]]]:
        """Give what reads one place's values as `rows` does, and what reads one row's cells. The rest costs nothing."""
        table = self._table(predicate.symbol, predicate.attributes)
        positions = self._positions(table, predicate)

        def read_column(place: int) -> pl.Series:
            values = _values(table, positions[place])
            padded = self._padded_numbers([values])
            return unpadded(values, padded) if len(padded) else values

        return read_column, partial(table.cells, positions=positions)

    def _padded_numbers(self, columns: list[pl.Series]) -> pl.Series:
        """Give the texts such as 1.50 that are numbers. The other tables are read only if these columns have one."""
        relations = self._relations
        if relations and relations.may_hold_typed_numbers and any(each.str.contains(PADDED).any() for each in columns):
            return relations.padded_numbers
        return pl.Series(dtype=pl.String)

    def _positions(self, table: Table, predicate: Predicate) -> list[int]:
        """Give the table's column for each place of the predicate: by name, or in order if no name matches."""
        folded = [name.casefold() for name in _tidy_header(table)]
        lacking = [name for name in predicate.attributes if name.casefold() not in folded]
        if len(lacking) == len(predicate.attributes):
            # A profiler's results may name only some of the columns, such as column2 and column5.
            numbers = self._relations.numbers_in(predicate.attributes) if self._relations else []
            if numbers and max(numbers) < table.width:
                return numbers
            is_empty = table.width == 0
            if is_empty or table.width == predicate.arity:
                return list(range(predicate.arity))
            cause = f"{counted(table.width, 'column')}, but {quoted(predicate.symbol)} has arity {predicate.arity}"
            raise CannotEvaluate(str(table.error(cause)))
        if lacking:
            cause = f"there is no column {quoted(lacking[0])} among {listing(table.header or ())}"
            raise CannotEvaluate(str(table.error(cause)))
        exact = self.columns(predicate.symbol) or ()
        return [exact.index(name) if name in exact else folded.index(name.casefold()) for name in predicate.attributes]

    def _names_like(self, symbol: str) -> list[str]:
        if symbol in self._readers:
            return [symbol]
        return [name for name in self._readers if name.casefold() == symbol.casefold()]

    def _table(self, symbol: str, expected: tuple[str, ...] = ()) -> Table:
        names = self._names_like(symbol)
        if len(names) != 1:
            raise CannotEvaluate(f"{self.name} has no table {quoted(symbol)}{suggestion(symbol, self._readers)}")
        name = names[0]
        if name not in self._tables:
            self._tables[name] = self._readers[name](expected)
        return self._tables[name]


class NamedFrames(Tables):
    """A mapping from each predicate's name to a frame or a file."""

    @classmethod
    def open(cls, request: Request) -> Self | None:
        data = request.data
        if not (isinstance(data, Mapping) and data and all(map(_is_table, data.values()))):
            return None
        return cls.of(data, request)


class Folder(Tables):
    """A folder with a file for each predicate."""

    @classmethod
    def open(cls, request: Request) -> Self | None:
        if request.path is None or not request.path.is_dir():
            return None
        return cls.of(_files_in(request.path), request)


class DatabaseFile(Tables):
    """A SQLite or DuckDB file, which can also declare foreign keys."""

    def __init__(self, name: str, path: Path, catalogue: Catalogue) -> None:
        super().__init__(name, {symbol: partial(_fetched, fetch) for symbol, fetch in catalogue.tables.items()})
        self._catalogue = catalogue
        with path.open("rb") as file:
            self.sources.append(Source(printable(path.name), hashlib.file_digest(file, "sha256").hexdigest()))

    @classmethod
    def open(cls, request: Request) -> Self | None:
        if request.path is None or not request.path.is_file():
            return None
        catalogue = catalogue_of(request.path)
        if catalogue is None:
            return None
        note_input(request.path)
        request.refuse_options_beyond(Options, f"{request.name}, which is a database")
        return cls(request.name, request.path, catalogue)

    def foreign_keys(self) -> list[ForeignKey]:
        return self._catalogue.foreign_keys()


class SingleTable(Tables):
    """One file or frame, for a document that has one base predicate."""

    @classmethod
    def open(cls, request: Request) -> Self | None:
        predicates = request.document.base_predicates
        if len(predicates) != 1:
            return None
        predicate = predicates[0]
        stem = Path(request.name).name.partition(".")[0]
        is_named_as_file = predicate.symbol.casefold() == stem.casefold()
        may_be_in_triples = predicate.arity == 2 and not predicate.attributes and not is_named_as_file
        was_mined_from_triples = request.step is not None and request.step.algorithm == "horn"
        if may_be_in_triples or was_mined_from_triples:
            return None
        return cls.of({predicate.symbol: request.data}, request)


def _values(table: Table, position: int) -> pl.Series:
    if not table.width:
        return pl.Series(dtype=pl.String)
    return as_typed(plain_column(table.text(position)))


def _tidy_header(table: Table) -> tuple[str, ...]:
    """Give the header with each run of white space as one space, as an attribute's name has it."""
    return tuple(" ".join(name.split()) for name in table.header or ())


def _is_table(value: object) -> bool:
    return isinstance(value, str | os.PathLike) or hasattr(value, "schema") or hasattr(value, "columns")


def _fetched(fetch: Callable[[], pl.DataFrame], expected: tuple[str, ...]) -> Table:
    return read_table(fetch())


def _files_in(folder: Path) -> dict[str, Path]:
    """List a folder's tables by name. A document's names only select from this listing, so cannot leave the folder."""
    files: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        unpacked = Path(path.stem) if path.suffix.lower() == ".gz" else path
        if unpacked.suffix.lower() not in _TABLE_ENDINGS:
            continue
        name = unpacked.stem
        if name in files:
            raise InputError(f"{files[name]} and {path} would both be the table {quoted(name)}; remove one")
        note_input(path)  # even a table that this job has no need of is the user's data
        files[name] = path
    return files
