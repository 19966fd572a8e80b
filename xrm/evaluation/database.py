"""A user's database as a miner sees it: its tables, its foreign keys, and the answers of formulas."""

from collections.abc import Sequence
from contextlib import closing

import polars as pl

from xrm.base.forks import needs_polars
from xrm.data.tables.databases import ForeignKey
from xrm.data.tables.options import FileOptions
from xrm.evaluation.counting import checked_text
from xrm.logic.formulas import Formula
from xrm.model.declarations import Predicate, Source
from xrm.model.document import Document
from xrm.notation.reader import TextReader
from xrm.sql.sources import open_source


class Database:
    """Tables or triples, in any form that `verify` takes. `text` declares views and queries, in the notation."""

    @needs_polars
    def __init__(self, data: object, text: str, options: FileOptions, *, file: str = "the text") -> None:
        reader = TextReader(text, file)
        file_options = FileOptions.from_parameters(options.parameters())  # without the fields of a subclass
        self._data = open_source(data, reader.document(), None, vars(file_options))
        self._names_by_spelling = {name.casefold(): name for name in self.names} | {name: name for name in self.names}
        reader.columns = self._columns
        self.document: Document = checked_text(reader, file)

    def _columns(self, symbol: str, used: tuple[str, ...]) -> tuple[str, ...] | None:
        """Give the columns of the table that a symbol names, in any letter case; or None if there is no such table."""
        name = self._names_by_spelling.get(symbol) or self._names_by_spelling.get(symbol.casefold())
        return None if name is None else self._data.attributes(name)

    @property
    def names(self) -> list[str]:
        """The names of the tables."""
        return self._data.names

    @property
    def sources(self) -> tuple[Source, ...]:
        """The files that have been read so far."""
        return tuple(self._data.read_sources())

    @property
    def foreign_keys(self) -> list[ForeignKey]:
        """The foreign keys. Each pairs its columns with the columns referred to, all spelt as Table.column."""
        return self._data.foreign_keys()

    @needs_polars
    def table(self, name: str) -> pl.DataFrame:
        """Give a table as text columns, under names that a predicate can have as its attributes."""
        attributes = self._data.attributes(name)
        frame = self._data.rows(Predicate(name, attributes)).frame
        if "tag" in frame:  # all relations of a graph share one table
            frame = frame.filter(tag=name).drop("tag")
        return frame.rename(dict(zip(frame.columns, attributes, strict=True)))

    @needs_polars
    def answers(self, formula: Formula, variables: Sequence[str]) -> pl.DataFrame:
        """Give the distinct values of the variables that satisfy the formula, sorted."""
        from xrm.sql.engine import Engine

        with closing(Engine(self.document, self._data)) as engine:
            return engine.values(formula, variables).drop("q")
