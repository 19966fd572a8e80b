"""What every data source offers, and what a source is opened with."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import polars as pl

from xrm.base.options import Options, declared_options
from xrm.base.unused import refuse_unused
from xrm.cluster.baskets import SpreadBaskets
from xrm.data.baskets.baskets import Baskets
from xrm.data.baskets.replaying import overridden
from xrm.data.sequences.options import DataOptions
from xrm.data.tables.databases import ForeignKey
from xrm.data.tables.options import FileOptions
from xrm.errors import InputError
from xrm.mining.serving import Service, service_for
from xrm.model.declarations import Predicate, Provenance, Source
from xrm.model.document import Document

_PROFILERS = ("desbordante", "metanome")
# `convert` records its own options under other names, since most of them describe the file of results.
_LAYOUT_OF_PROFILED_TABLES = {"source-header": "header", "source-separator": "separator"}


class CannotEvaluate(InputError):
    """A formula has no definite answer on this data."""


class Relation(NamedTuple):
    """The rows of one predicate."""

    frame: pl.DataFrame
    """Text columns c0, c1, ..., one for each place of the predicate."""
    tag: str | None = None
    """If several predicates share the frame, the value that this predicate's rows have in the column `tag`."""
    header: tuple[str, ...] | None = None
    """What the user's table calls the columns."""
    is_typed: bool = False
    """Whether the texts were made from typed values, and not read from a text file."""
    padded: tuple[str, ...] = ()
    """The user's texts, such as 1.50, that were read as numbers."""


@dataclass(frozen=True)
class Request:
    """The data that a user gave, with all that is known of how to read the data."""

    data: object
    document: Document
    step: Provenance | None
    given: DataOptions

    @property
    def path(self) -> Path | None:
        """The path, if the data is a file or a folder."""
        return Path(self.data) if isinstance(self.data, str | os.PathLike) else None

    @property
    def name(self) -> str:
        """What a message calls the data."""
        return os.fspath(self.data) if isinstance(self.data, str | os.PathLike) else "the data"

    @cached_property
    def service(self) -> Service:
        """The miner that knows how this document's data is read."""
        return service_for(self.document, self.step)

    @property
    def parameters(self) -> list[tuple[str, str]]:
        """The document's parameters, with the given options in place of the recorded options."""
        return overridden(Provenance(parameters=self.service.parameters), self.given)

    @property
    def is_profiled(self) -> bool:
        """Whether the document holds what a profiler found in tables."""
        return self.step is not None and dict(self.step.parameters).get("from") in _PROFILERS

    @property
    def file_options(self) -> FileOptions:
        """How to read a table. What was recorded of one file of baskets says nothing of a folder of tables."""
        self.refuse_options_beyond(FileOptions, f"{self.name}, which is read as tables and not as baskets")
        was_mined_from_tables = self.service.miner.reading is FileOptions
        if was_mined_from_tables:
            return FileOptions.from_parameters(self.parameters)
        if self.step is not None and self.is_profiled:
            return FileOptions.from_parameters(overridden(_with_table_layout(self.step), self.given))
        was_counted = self.step is not None and self.step.algorithm == "count"
        return FileOptions.from_parameters(overridden(self.step if was_counted else None, self.given))

    def refuse_options_beyond(self, usable: type[Options], data_kind: str) -> None:
        """Refuse a given reading option that this kind of data has no use for. `Options` itself allows none."""
        names = {declared.name for declared in declared_options(usable)}
        others = {name: value for name, value in vars(self.given).items() if name not in names}
        refuse_unused(others, f"on {data_kind}")


class DataSource:
    """Gives the rows of a document's base predicates."""

    baskets: Baskets | SpreadBaskets | None = None
    """The data as baskets, if the data is baskets. Itemsets are then counted without SQL."""
    holds_values = False
    """Whether cells are values as `Table.column` spells them, so that a constant may have another spelling."""

    def __init__(self, name: str) -> None:
        self.name = name
        """What a message calls the data."""
        self.sources: list[Source] = []
        """The files that were read to open the data."""

    def read_sources(self) -> list[Source]:
        """Give all the files that have been read so far, for the provenance. Their checksums take time."""
        return self.sources

    @classmethod
    def open(cls, request: Request) -> Self | None:
        """Open the data, or give None if the request is for another kind of source."""
        raise NotImplementedError

    @property
    def names(self) -> list[str]:
        """The names of the tables or relations, in alphabetical order."""
        raise NotImplementedError

    def rows(self, predicate: Predicate) -> Relation:
        """Give a predicate's rows, or raise CannotEvaluate if the data has no such predicate."""
        raise NotImplementedError

    def attributes(self, symbol: str) -> tuple[str, ...]:
        """Give a name for each column of a table: the header's, or else an invented name."""
        raise NotImplementedError

    def columns(self, symbol: str, expected: tuple[str, ...] = ()) -> tuple[str, ...] | None:
        """Give a table's header as attribute names, if the table has a header whose names are distinct.

        `expected` holds names that the header is thought to have, which help to tell a header from data.
        """
        return None

    def ids_of(self, individuals: pl.Series) -> pl.Series:
        """Give the user's own ids for individuals that the facts only number, such as baskets."""
        return individuals

    def foreign_keys(self) -> list[ForeignKey]:
        """Give the foreign keys that the data declares."""
        return []


def _with_table_layout(step: Provenance) -> Provenance:
    """Give a step that has just what `convert` was told of the profiled tables, as options for reading data."""
    names = _LAYOUT_OF_PROFILED_TABLES
    return Provenance(parameters=tuple((names[name], value) for name, value in step.parameters if name in names))


def numbered_columns(width: int) -> tuple[str, ...]:
    """Invent names for the columns of a table that has no header."""
    return tuple(f"column{number}" for number in range(1, width + 1))
