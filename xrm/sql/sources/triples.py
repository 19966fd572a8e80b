"""A knowledge graph as a data source: one table of subject, relation and object."""

from dataclasses import replace
from functools import cached_property
from typing import Self

import polars as pl

from xrm.base.messages import quoted, suggestion
from xrm.data.tables.table import Table, read_table
from xrm.model.declarations import Predicate
from xrm.sql.sources.source import CannotEvaluate, DataSource, Relation, Request


class Triples(DataSource):
    """Each relation is a binary predicate. All relations share one frame, in which the relation is the tag."""

    def __init__(self, name: str, table: Table) -> None:
        super().__init__(name)
        self._triples = _triples_in(table)
        self.sources += table.sources

    @classmethod
    def open(cls, request: Request) -> Self:
        options = request.file_options
        # A first triple looks like a header, so there is a header only if the user says so.
        return cls(request.name, read_table(request.data, replace(options, header=bool(options.header))))

    @cached_property
    def _relations(self) -> set[str]:
        return set(self._triples["tag"].unique().drop_nulls())

    @property
    def names(self) -> list[str]:
        return sorted(self._relations)

    def attributes(self, symbol: str) -> tuple[str, ...]:
        return "subject", "object"

    def rows(self, predicate: Predicate) -> Relation:
        symbol = predicate.symbol
        if predicate.arity != 2 or symbol not in self._relations:
            hint = suggestion(symbol, self._relations)
            raise CannotEvaluate(f"{self.name} has no binary relation {quoted(symbol)}{hint}")
        return Relation(self._triples, tag=symbol)


def _triples_in(table: Table) -> pl.DataFrame:
    if table.width != 3:
        raise table.error("one file must hold triples: subject, relation, object. For tables, give their folder")
    triples = pl.DataFrame({"c0": table.column(0), "tag": table.column(1), "c1": table.column(2)})
    # AMIE's rules are read without angle brackets, so AMIE's data must be too.
    if triples["tag"].str.contains("^<.*>$").all():
        triples = triples.with_columns(pl.all().str.replace("^<(.*)>$", "$1"))
    return triples
