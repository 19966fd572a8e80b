"""Where predicates get their rows. To add a kind of source, subclass `DataSource` and list the class in `SOURCES`."""

from collections.abc import Mapping
from typing import Any

from xrm.data.sequences.options import DataOptions
from xrm.model.declarations import Provenance
from xrm.model.document import Document
from xrm.sql.sources.baskets import BasketSource
from xrm.sql.sources.facts import DocumentFacts, MinerInput
from xrm.sql.sources.sequences import SequenceSource
from xrm.sql.sources.source import CannotEvaluate, DataSource, Relation, Request
from xrm.sql.sources.tables import DatabaseFile, Folder, NamedFrames, SingleTable
from xrm.sql.sources.triples import TripleSource

__all__ = ["SOURCES", "CannotEvaluate", "DataSource", "Relation", "open_source"]

SOURCES: tuple[type[DataSource], ...] = (
    # These sources are told by what the data is.
    DocumentFacts,
    NamedFrames,
    Folder,
    DatabaseFile,
    # How a single file or frame is read depends on what the document is about.
    SequenceSource,
    MinerInput,
    BasketSource,
    SingleTable,
    TripleSource,
)
"""The first source that takes a request opens the data. The last source takes any request."""


def open_source(data: object, document: Document, step: Provenance | None, given: Mapping[str, Any]) -> DataSource:
    """Open the data that a document is to be counted on.

    `step` is the provenance that says how the data was read, and `given` holds reading options that override the step.
    """
    request = Request(data, document, step, DataOptions.of(given))
    attempts = (source.open(request) for source in SOURCES)
    return next(opened for opened in attempts if opened is not None)
