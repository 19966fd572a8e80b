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
    """Anything that `verify` takes as tables or triples. `text` declares views and queries on it, in the notation."""

    @needs_polars
    def __init__(self, data: object, text: str, options: FileOptions, *, file: str = "the text") -> None:
        reader = TextReader(text, file)
        self._data = open_source(data, reader.document(), None, vars(FileOptions.from_parameters(options.parameters())))
        known = {name.casefold(): name for name in self.names} | {name: name for name in self.names}

        def columns(symbol: str, used: tuple[str, ...]) -> tuple[str, ...] | None:
            name = known.get(symbol) or known.get(symbol.casefold())
            return None if name is None else self._data.attributes(name)

        reader.columns = columns
        self.document: Document = checked_text(reader, file)

    @property
    def names(self) -> list[str]:
        return self._data.names

    @property
    def sources(self) -> tuple[Source, ...]:
        """The files that have been read so far."""
        return tuple(self._data.sources)

    @property
    def foreign_keys(self) -> list[ForeignKey]:
        """Each as pairs of one of its columns and the one that it refers to, spelt as Table.column."""
        return self._data.foreign_keys()

    @needs_polars
    def table(self, name: str) -> pl.DataFrame:
        """Text columns, under names that a predicate can have as its attributes."""
        attributes = self._data.attributes(name)
        frame = self._data.rows(Predicate(name, attributes)).frame
        frame = frame.filter(tag=name).drop("tag") if "tag" in frame else frame
        return frame.rename(dict(zip(frame.columns, attributes, strict=True)))

    @needs_polars
    def answers(self, formula: Formula, variables: Sequence[str]) -> pl.DataFrame:
        """The distinct values of the variables that satisfy the formula, sorted."""
        from xrm.sql.engine import Engine

        with closing(Engine(self.document, self._data)) as engine:
            return engine.values(formula, variables).drop("q")
