"""The gate: no miner's result reaches a user without its provenance and every check."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from importlib.metadata import Distribution, EntryPoint
from typing import Any, overload

from xrm.base.front_end import option
from xrm.base.messages import quoted
from xrm.base.progress import progress
from xrm.cluster.connecting import spread
from xrm.data.baskets.baskets import Baskets
from xrm.data.baskets.options import BasketOptions
from xrm.errors import InputError, InvalidDocument, PluginError
from xrm.mining import plugins
from xrm.mining.plugins import Miner
from xrm.model.declarations import Provenance
from xrm.model.document import Document
from xrm.xml.writer import require_valid


class InvalidResult(InvalidDocument, PluginError):
    """A miner returned a document that fails a check."""


@overload
def mine(miner: Miner, data: object, /, *, scheduler: str | None = None, client: Any = None) -> Document: ...


@overload
def mine(
    miner: str, data: object, /, *, scheduler: str | None = None, client: Any = None, **options: Any
) -> Document: ...


def mine(
    miner: Miner | str, data: object, /, *, scheduler: str | None = None, client: Any = None, **options: Any
) -> Document:
    """Run a miner on data, and give its checked result.

    Args:
        miner: A miner with its options, such as `xrm_miners.Apriori(minsup="5%")` or an object of your own subclass
            of `xrm.plugin.Miner`; or the name of an installed miner.
        data: A path, a pandas, polars or Arrow frame, or an iterable of baskets.
        scheduler: The address of a dask scheduler whose workers read the files and count, or "local".
        client: A dask client to use in place of `scheduler`.
        **options: The options of a miner that is given by its name.

    Returns:
        The document, whose provenance records the miner, its options and the data.

    Raises:
        InputError: The miner's name, an option or the data cannot be used.
        PluginError: The miner failed, or its result is not valid.

    Example:
        >>> from xrm_miners import Apriori
        >>> baskets = [["tea", "jam"], ["tea", "jam", "bun"], ["tea"]]
        >>> doc = xrm.mine(Apriori(min_count=2, minconf="90%"), baskets)
        >>> doc.rules.select("antecedent", "consequent", "count").rows()
        [(['jam'], ['tea'], 2)]
        >>> doc == xrm.mine("apriori", baskets, min_count=2, minconf="90%")
        True
    """
    plugin, entry = _plugin_and_entry(miner, options)
    plugin.refuse_unused(options or None)
    name = entry.name if entry else type(plugin).__name__
    if (scheduler or client) and not plugin.can_spread:
        raise InputError(f"the miner {quoted(name)} runs on one machine only")
    reading = data.options if isinstance(data, Baskets) else plugin
    if isinstance(reading, BasketOptions) and reading.group_by and not plugin.can_group:
        raise InputError(f"the miner {quoted(name)} cannot mine groups. To mine one group, use {option('rows')}")
    try:
        with spread(data, scheduler, client) as source:
            document = plugin.mine(source)
        if not isinstance(document, Document):
            raise TypeError(f"it returned {type(document).__name__}, not an xrm.Document")
        document = _with_provenance(document, plugin, name, entry)
        with progress("Checking"):
            require_valid(document)
    except InvalidDocument as error:
        raise InvalidResult(error.problems, f"the miner {quoted(name)} returned an invalid result") from None
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise PluginError(f"the miner {quoted(name)} failed: {type(error).__name__}: {error}") from error
    return document


def checked_result(miner: Miner, document: Document) -> Document:
    """Pass a result through the gate, for a caller that ran an installed miner earlier and put off the checks."""
    entry = _entry_of(type(miner))
    assert entry is not None
    document = _with_provenance(document, miner, entry.name, entry)
    require_valid(document)
    return document


def _plugin_and_entry(miner: object, options: Mapping[str, Any]) -> tuple[Miner, EntryPoint | None]:
    """Give the miner as an object, and the entry point that installs the miner, if there is one."""
    if isinstance(miner, str):
        entry = plugins.find(miner)
        return plugins.load(entry).of(options), entry
    if isinstance(miner, type) and issubclass(miner, Miner):
        raise InputError(f"{miner.__name__} is a class; give a miner with its options, as {miner.__name__}(...)")
    if not isinstance(miner, Miner):
        raise InputError(f"the first argument is a miner or a miner's name, not {type(miner).__name__}")
    if options:
        name = next(iter(options))
        raise InputError(f"a miner holds its own options: write {type(miner).__name__}({option(name)}...)")
    return miner, _entry_of(type(miner))


def _entry_of(miner: type[Miner]) -> EntryPoint | None:
    """Find the entry point of this very class. A subclass may mine otherwise, and so does not get its base's name."""
    package = miner.__module__.partition(".")[0]
    for entry in plugins.installed().values():
        # The class's name is compared first, so that no other plugin is imported.
        is_namesake = entry.attr == miner.__qualname__ and entry.module.partition(".")[0] == package
        if is_namesake and plugins.load(entry) is miner:
            return entry
    return None


def _with_provenance(document: Document, miner: Miner, name: str, entry: EntryPoint | None) -> Document:
    """Complete the last step of the provenance with the miner's package, name and options."""
    *earlier_steps, step = document.provenance or [Provenance()]

    # The miner's own step, if the miner wrote one, knows the sources and what was settled from the data.
    settled = {parameter for parameter, _ in step.parameters}
    given = [(parameter, value) for parameter, value in miner.parameters() if parameter not in settled]

    tool, version = _name_and_version(entry.dist) if entry and entry.dist else (None, None)
    step = replace(
        step,
        tool=tool,
        version=version,
        algorithm=name,
        parameters=(*given, *step.parameters),
    )
    return replace(document, provenance=(*earlier_steps, step))


@cache
def _name_and_version(package: Distribution) -> tuple[str, str]:
    """Read a package's metadata once, since parsing takes as long as mining a small input."""
    return package.name, package.version
