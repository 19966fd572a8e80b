"""Which data a referential was counted on."""

from collections.abc import Hashable
from itertools import takewhile

from xrm.base.options import declared_options
from xrm.mining.serving import service_for
from xrm.model.declarations import Provenance, Referential
from xrm.model.document import Document
from xrm.model.shapes import step_of

_RECOUNTING = ("verify", "count")


def data_of(document: Document, referential: Referential) -> Hashable | None:
    """Give the hashes of a referential's data and the options that read the data; or None if they are not recorded."""
    first = step_of(document, referential)
    if first is None:
        return None
    last = _last_count(document.provenance, first)
    hashes = frozenset(source.sha256 for source in last.sources)
    if not hashes or None in hashes:
        return None
    reading = service_for(document, first).miner.reading
    reading_names = {option.spelling for option in declared_options(reading)}
    parameters = (*first.parameters, *last.parameters)
    return hashes, frozenset((name, value) for name, value in parameters if name in reading_names)


def _last_count(steps: tuple[Provenance, ...], first: Provenance) -> Provenance:
    """Give the latest step that counted the results of the step `first`, which may be `first` itself."""
    later = steps[steps.index(first) + 1 :]
    # Before a merge, a step with an id starts another document's history.
    own = list(takewhile(lambda step: step.id is None and step.algorithm != "merge", later))
    # The steps after the last merge were done to all the merged results.
    shared = list(takewhile(lambda step: step.algorithm != "merge", reversed(later)))
    recounts = [step for step in (*own, *reversed(shared)) if step.algorithm in _RECOUNTING]
    return recounts[-1] if recounts else first
