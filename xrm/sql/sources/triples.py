"""A knowledge graph as a data source: one table of subject, relation and object."""

from functools import cached_property
from typing import Self

import polars as pl

from xrm.base.messages import quoted, suggestion
from xrm.data.tables.headers import judge_triples
from xrm.data.tables.idle import idle_file_options, refuse_idle
from xrm.data.tables.table import Table, open_table, table_of
from xrm.model.declarations import Predicate
from xrm.sql.sources.source import CannotEvaluate, DataSource, Relation, Request


class Triples(DataSource):
    """Each relation is a binary predicate. All relations share one frame, in which the relation is the tag."""

    def __init__(self, name: str, table: Table, *, is_for_amie: bool) -> None:
        super().__init__(name)
        self._triples = _triples_in(table, is_for_amie=is_for_amie)
        self.sources += table.sources

    @classmethod
    def open(cls, request: Request) -> Self:
        options = request.file_options
        opened = open_table(request.data, options)
        refuse_idle(request.name, request.given, idle_file_options(opened, request.given))
        table = table_of(opened, options, judge_triples)
        is_for_amie = request.step is not None and ("from", "amie") in request.step.parameters
        return cls(request.name, table, is_for_amie=is_for_amie)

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


def _without_full_stops(objects: pl.Series, *, is_for_amie: bool) -> pl.Series:
    """Take off the dot that may end a triple, as in `ann spouse bo .`, but not the dot of a name such as `Inc.`."""
    # AMIE takes the last dot off any line, so AMIE's figures are of the objects without one.
    if is_for_amie or objects.str.contains(r'[\s>"]\.$').all():
        return objects.str.replace(r"\s*\.$", "")
    return objects


def _triples_in(table: Table, *, is_for_amie: bool) -> pl.DataFrame:
    has_column_of_dots = table.width == 4 and (table.text(3) == ".").all()
    if table.width != 3 and not has_column_of_dots:
        raise table.error("one file must hold triples: subject, relation, object. For tables, give their folder")
    objects = table.text(2)
    if not has_column_of_dots:
        objects = _without_full_stops(objects, is_for_amie=is_for_amie)
    triples = pl.DataFrame({"c0": table.text(0), "tag": table.text(1), "c1": objects})
    # AMIE's rules are read without angle brackets, so AMIE's data must be too.
    if triples["tag"].str.contains("^<.*>$").all():
        triples = triples.with_columns(pl.all().str.replace("^<(.*)>$", "$1"))
    return triples
