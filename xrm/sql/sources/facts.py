"""Facts that xrm or a plugin made, as a data source: the document's own facts, or a miner's input."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import Self

import polars as pl

from xrm.base.messages import quoted
from xrm.base.options import Options
from xrm.cluster.connecting import Spread
from xrm.data.tables.cases import ID_TABLE
from xrm.data.tables.cells import as_text
from xrm.data.tables.idle import IdleOption
from xrm.errors import InputError
from xrm.logic.formulas import Atom, Constant
from xrm.model.declarations import Predicate
from xrm.sql.sources.source import CannotEvaluate, DataSource, Relation, Request, numbered_columns


class Facts(DataSource):
    """A frame for each predicate. Unlike a user's table, a frame is taken as it is, with its columns in order."""

    def __init__(self, name: str, frames: Mapping[str, pl.DataFrame]) -> None:
        super().__init__(name)
        self._frames = frames

    @property
    def names(self) -> list[str]:
        return sorted(self._frames)

    def attributes(self, symbol: str) -> tuple[str, ...]:
        return numbered_columns(self.frame(symbol).width)

    def rows(self, predicate: Predicate) -> Relation:
        frame = self.frame(predicate.symbol, predicate.arity)
        return Relation(pl.DataFrame({f"c{place}": as_text(column) for place, column in enumerate(frame)}))

    def frame(self, symbol: str, arity: int | None = None) -> pl.DataFrame:
        """Give a predicate's frame, with the types that the frame came with."""
        frame = self._frames.get(symbol)
        if frame is None or arity not in (None, frame.width):
            raise CannotEvaluate(f"{self.name} has no table {quoted(symbol)}")
        return frame


class DeferredFacts(DataSource):
    """Data that has a faster way to be counted, and is made into a frame for each predicate only if SQL needs rows."""

    def frames(self) -> Mapping[str, pl.DataFrame]:
        """Make the frame of each predicate."""
        raise NotImplementedError

    @cached_property
    def _facts(self) -> Facts:
        return Facts(self.name, self.frames())

    @property
    def names(self) -> list[str]:
        return self._facts.names

    def attributes(self, symbol: str) -> tuple[str, ...]:
        return self._facts.attributes(symbol)

    def rows(self, predicate: Predicate) -> Relation:
        return self._facts.rows(predicate)


class MinerInput(Facts):
    """The input of a miner that derives predicates of its own."""

    holds_values = True

    @classmethod
    def open(cls, request: Request) -> Self | None:
        if isinstance(request.data, Spread):
            return None
        frames = _facts_by_miner(request, request.parameters)
        if frames is None:
            return None
        request.refuse_options_beyond(request.service.miner.reading, f"{request.name}, which is not read as baskets")
        return cls(request.name, frames)

    def ids_of(self, individuals: pl.Series) -> pl.Series:
        if ID_TABLE not in self._frames:
            return individuals
        numbers, ids = self._frames[ID_TABLE]
        return individuals.replace(as_text(numbers), ids)


class DocumentFacts(Facts):
    """The facts that the document states, which are the data when no other data is given."""

    @classmethod
    def open(cls, request: Request) -> Self | None:
        if request.data is not None:
            return None
        request.refuse_options_beyond(Options, "the document's own facts, which are the data when none is given")
        document = request.document
        if not document.facts and document.query_table.height:
            raise InputError("the document has no facts of its own, so give the data to count on")
        facts_by_symbol = defaultdict(list)
        for fact in document.facts:
            if isinstance(fact, Atom):
                facts_by_symbol[fact.symbol].append(_values_of(fact))
        frames = {
            predicate.symbol: _frame_of(predicate, facts_by_symbol[predicate.symbol])
            for predicate in document.predicates
            if predicate.symbol in facts_by_symbol
        }
        return cls("the document, whose facts are the data,", frames)


def _facts_by_miner(request: Request, parameters: list[tuple[str, str]]) -> Mapping[str, pl.DataFrame] | None:
    """Let the miner read its facts, without the recorded options that were meant for a file of another kind."""
    try:
        return request.service.miner.facts(request.data, parameters)
    except IdleOption as error:
        others = [(name, value) for name, value in parameters if name != error.name.replace("_", "-")]
        if getattr(request.given, error.name) is not None or others == parameters:
            raise
    return _facts_by_miner(request, others)


def _values_of(fact: Atom) -> dict[str | int, str]:
    """Give a fact's constants, each under its attribute or else under its place."""
    values: dict[str | int, str] = {}
    for place, term in enumerate(fact.terms):
        if not isinstance(term, Constant):
            raise InputError(f"a fact of {quoted(fact.symbol)} has a function, so the facts cannot be the data")
        values[term.attribute or place] = term.value
    return values


def _frame_of(predicate: Predicate, facts: list[dict[str | int, str]]) -> pl.DataFrame:
    names = predicate.attributes or numbered_columns(predicate.arity)
    columns = {name: [fact.get(name, fact.get(place)) for fact in facts] for place, name in enumerate(names)}
    return pl.DataFrame(columns, dict.fromkeys(names, pl.String))
