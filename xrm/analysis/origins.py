"""Which data a referential was counted on, as far as the provenance tells."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from xrm.base.options import Options, declared_options
from xrm.data.baskets.options import BasketOptions
from xrm.data.tables.options import FileOptions
from xrm.mining.serving import service_for
from xrm.model.declarations import Provenance
from xrm.model.document import Document

_RECOUNTING = ("verify", "count")


def _spellings(options: type[Options]) -> frozenset[str]:
    return frozenset(each.spelling for each in declared_options(options))


# These options say where a file keeps its values, so they differ between two files that hold the same data.
_FILE_SHAPE = (_spellings(BasketOptions) | _spellings(FileOptions)) - {
    "cuts",
    "fold-case",
    "rows",
    "hierarchy",
    "category",
}


class Origin(NamedTuple):
    """The files that were read, and how."""

    files: frozenset[tuple[str, str | None]] | None
    """Each file's name and hash, or None if a hash is not known. The name of an only file is left empty."""
    reading: frozenset[tuple[str, str]]
    """The recorded options for reading."""

    @property
    def is_known(self) -> bool:
        """Whether an equal origin proves equal data."""
        return self.files is not None

    def is_read_unlike(self, other: "Origin") -> bool:
        """Tell whether the two readings would give other items or events even from the same data."""
        if not self.reading or not other.reading:
            return False
        differing = {name for name, _ in self.reading ^ other.reading}
        if self.is_known and self.files == other.files:
            return bool(differing)
        return not differing <= _FILE_SHAPE


def origins_of(document: Document) -> list[Origin]:
    """Give the origin of each referential."""
    rows = {step.id: row for row, step in enumerate(document.provenance) if step.id}
    starts = [rows.get(referential.provenance or "", 0) for referential in document.referentials]
    origins = {start: origin_at(document, start) for start in set(starts)}
    return [origins[start] for start in starts]


def origin_at(document: Document, start: int) -> Origin:
    """Give the origin of the results that the step in this row made. A later recount's data takes its place."""
    steps = document.provenance
    if not steps:
        return Origin(None, frozenset())
    making = steps[start]
    recounts = [step for step in _later_steps(steps, start) if step.algorithm in _RECOUNTING]
    counting = recounts[-1] if recounts else making

    reading_options = _spellings(service_for(document, making).miner.reading)
    parameters = (*making.parameters, *counting.parameters)
    return Origin(_files_of(counting), frozenset(pair for pair in parameters if pair[0] in reading_options))


def _later_steps(steps: Sequence[Provenance], start: int) -> list[Provenance]:
    """List the steps that worked on the results of this step: those before a merge, and those after the last."""
    later = steps[start + 1 :]
    # In a merged document, a step with an id starts the history of the next input.
    before_merging = takewhile(lambda step: step.id is None and step.algorithm != "merge", later)
    after_merging = list(takewhile(lambda step: step.algorithm != "merge", reversed(later)))
    return [*before_merging, *reversed(after_merging)]


def _files_of(step: Provenance) -> frozenset[tuple[str, str | None]] | None:
    if not step.sources or any(source.sha256 is None for source in step.sources):
        return None
    if len(step.sources) == 1:
        return frozenset([("", step.sources[0].sha256)])
    # Among several files the names matter, since a name says which table a file is.
    return frozenset((source.name, source.sha256) for source in step.sources)
