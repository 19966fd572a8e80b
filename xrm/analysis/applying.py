"""Putting a stored document to work on new data."""

from collections.abc import Mapping
from typing import Any, Unpack

import polars as pl

from xrm.analysis.criteria import Recommending
from xrm.analysis.horn_jobs import Completing
from xrm.base.front_end import call
from xrm.base.keywords import ApplyKeywords
from xrm.base.signatures import takes
from xrm.errors import InputError
from xrm.io import as_document
from xrm.kinds.horn import predicts_facts
from xrm.kinds.itemsets import are_itemsets
from xrm.mining.serving import installed_jobs, own_job, refuse_options_of_others
from xrm.model.document import Document
from xrm.model.forms import in_form


@takes(Recommending, and_others=True)
def apply(
    source: object, data: object, /, *, format: str | None = None, **options: Unpack[ApplyKeywords]
) -> pl.DataFrame:
    """Put results to work on new data: recommend items, forecast states or locate patterns.

    Basket rules take the keywords below. Episodes take `time`, `step`, `holdout`, `backtest` and `steps`, and windowed
    rules take `responses` and the options that read examples. A keyword that is left out has the value that the
    provenance records.

    Horn rules take `subject`, `relation`, `object`, `top`, `by`, `unseen` and `reflexive`, and give new facts.

    Args:
        source: A document, or a path or a frame of results.
        data: The new data, as a path, a frame or an iterable of baskets.
        format: The results' format, where the contents do not show the format.
        **options: The options of another plugin's results.

    Returns:
        A polars frame, whose columns depend on the kind of result.

    Raises:
        InputError: These results cannot be applied, or the data or an option cannot be used.
        InvalidDocument: The results fail a check.

    Example:
        >>> xrm.apply("examples/baskets.xrm", [["bread", "butter"]], top=1)["item"].to_list()
        ['milk']
    """
    document = as_document(source, format)
    applier = own_job(document, lambda miner: miner.applier, "applied", options, installed_appliers)
    if applier is not None:
        applier.refuse_unused(options)
        return applier.apply(document, data)
    if predicts_facts(document):
        refuse_options_of_others(options, Completing, installed_appliers)
        return Completing.of(options).apply(document, data)
    refuse_options_of_others(options, Recommending, installed_appliers)
    return _recommended(document, data, options)


def installed_appliers() -> list[type]:
    """List the classes of options that `apply` takes: each installed miner's applier, and xrm's own."""
    return [*installed_jobs(lambda miner: miner.applier), Completing, Recommending]


def _recommended(document: Document, data: object, options: Mapping[str, Any]) -> pl.DataFrame:
    document = in_form(document, "short")
    if not document.rule_table.height:
        raise InputError("the document has no rules to apply")
    if not are_itemsets(document).all():
        raise InputError(
            "only rules between itemsets, Horn rules, and the rules of a miner with an applier, can be applied. "
            f"{call('filter', only='itemsets')} keeps the rules between itemsets; "
            f"{call('explain')} lists who meets any other rule"
        )
    from xrm.analysis.recommending import recommend

    return recommend(document, data, options)
