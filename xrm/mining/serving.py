"""Choosing the miner that reads a stored document's data and applies and scores the document."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

from xrm.base.options import Options, declared_options
from xrm.base.unused import refuse_unused
from xrm.errors import InputError, PluginError
from xrm.kinds import KINDS, kind_of
from xrm.kinds.cases import CaseKind
from xrm.mining import plugins
from xrm.mining.plugins import Miner
from xrm.model.declarations import Provenance
from xrm.model.document import Document
from xrm.model.pruning import results_over

Job = TypeVar("Job", bound=Options)
"""An applier or a scorer."""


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

    referentials = document.referentials_of(step)
    kind = kind_of(document, referentials)
    stated = kind.stated_parameters()
    if stated and 0 < len(referentials) < len(document.referentials):
        # In a merged document, another run's rules may need facts that this run's data cannot give.
        stated = type(kind)(results_over(document, referentials)).stated_parameters()
    unrecorded = [(name, value) for name, value in stated.items() if name not in dict(recorded)]
    parameters = (*recorded, *unrecorded)
    if kind.miner is not None and dict(parameters).keys() >= set(kind.needed_parameters):
        return Service(plugins.load(plugins.find(kind.miner)), parameters)
    return Service(named or Miner, recorded)


def own_job(
    document: Document,
    job_of: Callable[[type[Miner]], type[Job] | None],
    participle: str,
    options: Mapping[str, object],
    installed: Callable[[], list[type]],
) -> Job | None:
    """Make the applier or the scorer of the document's miner, if the miner has one. Recorded options are the defaults.

    Results from several runs are refused, with a message that says that the runs cannot be `participle` together.
    """
    found = _job_and_parameters(document, job_of, participle)
    if found is None:
        return None
    job_class, parameters = found
    refuse_options_of_others(options, job_class, installed)
    recorded = job_class.from_parameters(parameters)
    return job_class.of({**vars(recorded), **options})


def _job_and_parameters(
    document: Document, job_of: Callable[[type[Miner]], type[Job] | None], participle: str
) -> tuple[type[Job], tuple[tuple[str, str], ...]] | None:
    named_miners = filter(None, map(_named_miner, document.provenance))
    if document.decision_lists and not any(map(job_of, named_miners)):
        # A decision list has one way to predict, whatever the rules are about and whichever run made the list.
        job = job_of(plugins.load(plugins.find(CaseKind.miner)))
        return None if job is None else (job, ())
    for step in document.provenance or [None]:
        miner, parameters = service_for(document, step)
        job = job_of(miner)
        if job is None:
            continue
        step_id = step.id if step else None
        if any(referential.provenance not in (None, step_id) for referential in document.referentials):
            raise InputError(f"these results are from several runs, which cannot be {participle} together")
        return job, parameters
    return None


def installed_jobs(job_of: Callable[[type[Miner]], type[Job] | None]) -> list[type[Job]]:
    """List the applier, or the scorer, of each installed miner that has one."""
    jobs = []
    for entry in plugins.installed().values():
        try:
            job = job_of(plugins.load(entry))
        except PluginError:
            continue  # reported if the document turns out to be that plugin's
        if job is not None:
            jobs.append(job)
    return jobs


def refuse_options_of_others(options: Mapping[str, object], chosen: type, installed: Callable[[], list[type]]) -> None:
    """Refuse an option that is for another kind of result. A name that no class has is left to the chosen class."""
    foreign = options.keys() - {declared.name for declared in declared_options(chosen)}
    if not foreign:
        return
    known = {declared.name for other in installed() for declared in declared_options(other)}
    refuse_unused({name: options[name] for name in sorted(foreign & known)}, "on this kind of result")


def _named_miner(step: Provenance | None) -> type[Miner] | None:
    """Load the installed miner that a step names, unless a kind decides which documents that miner serves."""
    if step is None or step.algorithm is None or any(kind.miner == step.algorithm for kind in KINDS):
        return None
    entry = plugins.installed().get(step.algorithm)
    return None if entry is None else plugins.load(entry)


def _has_own_service(miner: type[Miner]) -> bool:
    """Tell whether a miner has an applier or a scorer, or derives facts from its input."""
    defines_facts = any("facts" in vars(ancestor) for ancestor in miner.__mro__ if ancestor is not Miner)
    return defines_facts or miner.applier is not None or miner.scorer is not None
