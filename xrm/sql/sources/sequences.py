"""Sequences, or one stream of events, as a data source."""

from typing import Self

import polars as pl

from xrm.base.front_end import option
from xrm.base.messages import counted
from xrm.cluster.connecting import Spread
from xrm.data.sequences.events import Sequences
from xrm.data.sequences.options import SequenceOptions
from xrm.data.sequences.reading import read_sequences
from xrm.errors import InputError
from xrm.kinds.patterns.recognising import vocabularies_in
from xrm.kinds.patterns.stating import OF_A_STREAM, OF_SEQUENCES
from xrm.sql.sources.facts import DeferredFacts
from xrm.sql.sources.source import Request


class SequenceSource(DeferredFacts):
    """Timed events. They become rows only if a query is more than a pattern."""

    holds_values = True

    def __init__(self, name: str, sequences: Sequences) -> None:
        super().__init__(name)
        self.sequences = sequences
        self.sources += sequences.sources

    @classmethod
    def open(cls, request: Request) -> Self | None:
        vocabularies = vocabularies_in(request.document)
        if not vocabularies or isinstance(request.data, Spread):
            return None
        request.refuse_options_beyond(SequenceOptions, f"{request.name}, which is read as sequences")
        sequences = read_sequences(
            request.data,
            SequenceOptions.from_parameters(request.given.parameters()),
            recorded=SequenceOptions.from_parameters(request.step.parameters if request.step else ()),
            is_stream=OF_SEQUENCES not in vocabularies,
        )
        if OF_A_STREAM in vocabularies and len(sequences) > 1:
            raise InputError(
                f"episodes are counted on one stream of events, and {request.name} has "
                f"{counted(len(sequences), 'sequence')}. For sequential patterns, read the results with "
                f"{option('format', 'spmf-sequences')}"
            )
        if vocabularies == [OF_SEQUENCES] and sequences.is_stream:
            raise InputError(
                f"sequential patterns are counted on several sequences, and {request.name} is one stream of events. "
                f"For episodes, read the results with {option('format', 'spmf-episodes')}"
            )
        return cls(request.name, sequences)

    def frames(self) -> dict[str, pl.DataFrame]:
        events = self.sequences.events()
        return {
            OF_SEQUENCES.individual.symbol: self.sequences.ids.to_frame(),
            OF_SEQUENCES.event.symbol: events,
            OF_A_STREAM.individual.symbol: pl.DataFrame({"time": self.sequences.times}),
            OF_A_STREAM.event.symbol: events.drop("id"),
        }
