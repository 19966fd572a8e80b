"""Putting a stored document to work on new data."""

from typing import Any

import polars as pl

from xrm.errors import InputError
from xrm.io import as_document
from xrm.kinds.itemsets import are_itemsets
from xrm.mining import plugins
from xrm.model.forms import in_form


def apply(source: object, data: object, /, *, format: str | None = None, **options: Any) -> pl.DataFrame:
    """What the miner that made the document does with new data; or, for basket rules, recommendations."""
    document, installed = as_document(source, format), plugins.installed()
    for step in document.provenance:
        if step.algorithm in installed and (applier := plugins.load(installed[step.algorithm]).applier):
            if any(each.provenance not in (None, step.id) for each in document.referentials):
                raise InputError("these results are from several runs, which cannot be applied together")
            return applier.of({**vars(applier.from_parameters(step.parameters)), **options}).apply(document, data)
    document = in_form(document, "short")
    if not document.rule_table.height:
        raise InputError("the document has no rules to apply")
    if not are_itemsets(document).all():
        raise InputError(
            "only rules between itemsets, and those of a miner with an applier, can be applied. "
            "xrm filter --only itemsets keeps those; xrm explain lists who meets any other rule"
        )
    from xrm.analysis.recommending import recommend

    return recommend(document, data, options)
