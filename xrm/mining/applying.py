"""Handing a stored document back to the miner that made it, with new data."""

from typing import Any

import polars as pl

from xrm.errors import InputError
from xrm.files import StrPath
from xrm.mining import plugins
from xrm.model.document import Document
from xrm.wording import quoted
from xrm.xml.reader import read


def apply(document: Document | StrPath, data: object, /, **options: Any) -> pl.DataFrame:
    """Put a mined document to work on new data. What comes back depends on the miner that its provenance names."""
    document = document if isinstance(document, Document) else read(document)
    installed = plugins.installed()
    step = next((each for each in document.provenance if each.algorithm in installed), None)
    if step is None or step.algorithm is None:
        raise InputError(f"the document's provenance names no installed miner ({', '.join(installed)})")
    applier = plugins.load(installed[step.algorithm]).applier
    if applier is None:
        raise InputError(f"the miner {quoted(step.algorithm)} has no way to apply its results")
    return applier.of({**vars(applier.from_parameters(step.parameters)), **options}).apply(document, data)
