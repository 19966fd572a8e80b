"""The gate: no miner's result reaches a user without its provenance and every check."""

from dataclasses import replace
from typing import Any

from xrm.base.messages import quoted
from xrm.base.progress import progress
from xrm.cluster.connecting import spread
from xrm.errors import InputError, InvalidDocument, PluginError
from xrm.mining import plugins
from xrm.model.declarations import Provenance
from xrm.model.document import Document
from xrm.xml.writer import require_valid


class InvalidResult(InvalidDocument, PluginError):
    """A miner returned a document that fails a check."""


def mine(miner: str, data: object, /, *, scheduler: str | None = None, client: Any = None, **options: Any) -> Document:
    """Run an installed miner on a path, a frame or an iterable of baskets, and return its checked result.

    With the address of a dask `scheduler`, or its `client`, the workers read the files and count.
    """
    entry = plugins.find(miner)
    plugin = plugins.load(entry).of(options)
    if (scheduler or client) and not plugin.can_spread:
        raise InputError(f"the miner {quoted(miner)} runs on one machine only")
    try:
        with spread(data, scheduler, client) as source:
            document = plugin.mine(source)
        if not isinstance(document, Document):
            raise TypeError(f"it returned {type(document).__name__}, not an xrm.Document")
        # The miner's own step, if it wrote one, knows the sources and what was settled from the data.
        *earlier, step = document.provenance or [Provenance()]
        settled = {name for name, _ in step.parameters}
        parameters = (*(pair for pair in plugin.parameters() if pair[0] not in settled), *step.parameters)
        tool, version = (entry.dist.name, entry.dist.version) if entry.dist else (None, None)
        step = replace(step, tool=tool, version=version, algorithm=miner, parameters=parameters)
        document = replace(document, provenance=(*earlier, step))
        with progress("Checking"):
            require_valid(document)
    except InvalidDocument as error:
        raise InvalidResult(error.problems, f"the miner {quoted(miner)} returned an invalid result") from None
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise PluginError(f"the miner {quoted(miner)} failed: {type(error).__name__}: {error}") from error
    return document
