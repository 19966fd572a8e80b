"""Choosing the miner that reads a stored document's data and applies the document."""

from typing import NamedTuple

from xrm.kinds import KINDS, kind_of
from xrm.mining import plugins
from xrm.mining.plugins import Miner
from xrm.model.declarations import Provenance
from xrm.model.document import Document


class Service(NamedTuple):
    """A miner whose `facts`, `reading` and `applier` fit a document, and the parameters to give to the miner."""

    miner: type[Miner]
    parameters: tuple[tuple[str, str], ...]


def service_for(document: Document, step: Provenance | None) -> Service:
    """Choose the miner for the results that a step made. With no fitting miner, `Miner` itself supplies the defaults.

    The kind of the results decides. The step's algorithm counts only for a miner that no kind speaks for.
    """
    recorded = step.parameters if step else ()
    named = _named_miner(step)
    if named is not None and _has_own_service(named):
        return Service(named, recorded)

    kind = kind_of(document, document.referentials_of(step))
    unrecorded = [(name, value) for name, value in kind.stated_parameters().items() if name not in dict(recorded)]
    parameters = (*recorded, *unrecorded)
    if kind.miner is not None and dict(parameters).keys() >= set(kind.needed_parameters):
        return Service(plugins.load(plugins.find(kind.miner)), parameters)
    return Service(named or Miner, recorded)


def _named_miner(step: Provenance | None) -> type[Miner] | None:
    """Load the installed miner that a step names, unless a kind decides which documents that miner serves."""
    if step is None or step.algorithm is None or any(kind.miner == step.algorithm for kind in KINDS):
        return None
    entry = plugins.installed().get(step.algorithm)
    return None if entry is None else plugins.load(entry)


def _has_own_service(miner: type[Miner]) -> bool:
    """Tell whether a miner has an applier, or derives facts from its input."""
    defines_facts = any("facts" in vars(ancestor) for ancestor in miner.__mro__ if ancestor is not Miner)
    return defines_facts or miner.applier is not None
