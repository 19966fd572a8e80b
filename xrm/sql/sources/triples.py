"""A knowledge graph as a data source: one table of subject, relation and object."""

from functools import cached_property
from typing import TYPE_CHECKING, Self

from xrm.base.messages import quoted, suggestion
from xrm.data import triples
from xrm.errors import InputError
from xrm.model.declarations import Predicate
from xrm.sql.sources.source import CannotEvaluate, DataSource, Relation, Request

if TYPE_CHECKING:
    from xrm.graphs import Graph


class TripleSource(DataSource):
    """Each relation is a binary predicate. All relations share one frame, in which the relation is the tag."""

    def __init__(self, read: triples.Triples) -> None:
        super().__init__(read.name)
        self._facts = read.frame
        self._triples = read.frame.rename({"subject": "c0", "relation": "tag", "object": "c1"})
        self.sources += read.sources

    @classmethod
    def open(cls, request: Request) -> Self:
        is_for_amie = request.step is not None and ("from", "amie") in request.step.parameters
        try:
            read = triples.read_triples(
                request.data, request.file_options, given=request.given, is_for_amie=is_for_amie
            )
        except triples.NotTriples as error:
            raise InputError(f"{error}. For tables, give their folder") from None
        return cls(read)

    @cached_property
    def graph(self) -> "Graph":
        """The facts as arrays, on which Horn rules are counted without SQL."""
        from xrm.graphs import Graph  # has kernels, which most jobs do without

        return Graph.of(self._facts)

    @cached_property
    def _relations(self) -> set[str]:
        return set(self._triples["tag"].unique())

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
