"""Which data a referential was counted on."""

from collections.abc import Hashable
from itertools import takewhile

from xrm.base.options import declared_options
from xrm.mining import plugins
from xrm.model.declarations import Referential
from xrm.model.document import Document

_RECOUNTING = ("verify", "count")


def data_of(document: Document, referential: Referential) -> Hashable | None:
    """Its sources' hashes and the options that read them; None if the provenance does not tell."""
    steps = document.provenance
    start = next((n for n, step in enumerate(steps) if step.id and step.id == referential.provenance), 0)
    if not steps:
        return None
    # After a merge, a step with an id starts another document's history.
    own = takewhile(lambda step: step.id is None and step.algorithm != "merge", steps[start + 1 :])
    shared = reversed(list(takewhile(lambda step: step.algorithm != "merge", steps[:start:-1])))
    first, last = steps[start], [steps[start], *(step for step in (*own, *shared) if step.algorithm in _RECOUNTING)][-1]
    hashes = frozenset(source.sha256 for source in last.sources)
    if not hashes or None in hashes:
        return None
    entry = plugins.installed().get(first.algorithm or "")
    reading = {each.spelling for each in declared_options((plugins.load(entry) if entry else plugins.Miner).reading)}
    return hashes, frozenset(pair for step in (first, last) for pair in step.parameters if pair[0] in reading)
