"""Putting a stored document to work on new data."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from xrm.base.front_end import call
from xrm.errors import InputError
from xrm.io import as_document
from xrm.kinds.itemsets import are_itemsets
from xrm.mining.serving import service_for
from xrm.model.document import Document
from xrm.model.forms import in_form


def apply(source: object, data: object, /, *, format: str | None = None, **options: Any) -> pl.DataFrame:
    """Put a document to work on new data: by the applier that serves its kind or, for basket rules, by recommending."""
    document = as_document(source, format)
    for step in document.provenance or [None]:
        miner, parameters = service_for(document, step)
        if miner.applier is None:
            continue
        step_id = step.id if step else None
        if any(referential.provenance not in (None, step_id) for referential in document.referentials):
            raise InputError("these results are from several runs, which cannot be applied together")
        recorded = miner.applier.from_parameters(parameters)
        return miner.applier.of(vars(recorded) | options).apply(document, data)
    return _recommended(document, data, options)


def _recommended(document: Document, data: object, options: Mapping[str, Any]) -> pl.DataFrame:
    document = in_form(document, "short")
    if not document.rule_table.height:
        raise InputError("the document has no rules to apply")
    if not are_itemsets(document).all():
        raise InputError(
            "only rules between itemsets, and those of a miner with an applier, can be applied. "
            f"{call('filter', only='itemsets')} keeps those; {call('explain')} lists who meets any other rule"
        )
    from xrm.analysis.recommending import recommend

    return recommend(document, data, options)
