"""The data that a job runs on, opened once for each way of reading that the document's provenance holds."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from xrm.model.declarations import Provenance, Referential, Source
from xrm.model.document import Document
from xrm.sql.sources import DataSource, open_source

if TYPE_CHECKING:  # the engine loads DuckDB
    from xrm.sql.engine import Engine


class Engines:
    """Opens the data and its engines when they are first needed. Leaving the `with` block closes the engines."""

    def __init__(self, document: Document, data: object, options: Mapping[str, Any]) -> None:
        self.document = document
        self.options = options
        self._data = data
        self._opened: dict[Provenance | None, DataSource] = {}
        self._engines: dict[Provenance | None, Engine] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for engine in self._engines.values():
            engine.close()

    @property
    def sources(self) -> tuple[Source, ...]:
        """The files that have been read so far."""
        return tuple(dict.fromkeys(source for data in self._opened.values() for source in data.read_sources()))

    def data_for(self, referential: Referential | None) -> DataSource:
        """Give the data, read as the referential's provenance says; without one, as the first step says."""
        step = self._step_of(referential)
        if step not in self._opened:
            self._opened[step] = open_source(self._data, self.document, step, self.options)
        return self._opened[step]

    def engine_for(self, referential: Referential | None) -> "Engine":
        """Give the engine that answers formulas on the referential's data."""
        from xrm.sql.engine import Engine

        step = self._step_of(referential)
        if step not in self._engines:
            self._engines[step] = Engine(self.document, self.data_for(referential))
        return self._engines[step]

    def _step_of(self, referential: Referential | None) -> Provenance | None:
        step = self.document.step_of(referential)
        return step and replace(step, id=None)  # steps that differ only in their ids read the data alike
