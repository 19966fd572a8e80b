"""Putting a stored document to work on new data."""

from collections.abc import Mapping
from typing import Any, Unpack

import polars as pl

from xrm.analysis.criteria import Recommending
from xrm.base.front_end import call
from xrm.base.keywords import ApplyKeywords
from xrm.base.options import declared_options
from xrm.base.signatures import takes
from xrm.base.unused import refuse_unused
from xrm.errors import InputError, PluginError
from xrm.io import as_document
from xrm.kinds.itemsets import are_itemsets
from xrm.mining import plugins
from xrm.mining.serving import service_for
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
    for step in document.provenance or [None]:
        miner, parameters = service_for(document, step)
        if miner.applier is None:
            continue
        step_id = step.id if step else None
        if any(referential.provenance not in (None, step_id) for referential in document.referentials):
            raise InputError("these results are from several runs, which cannot be applied together")
        _refuse_options_of_other_appliers(options, miner.applier)
        recorded = miner.applier.from_parameters(parameters)
        applier = miner.applier.of(vars(recorded) | options)
        applier.refuse_unused(options)
        return applier.apply(document, data)
    _refuse_options_of_other_appliers(options, Recommending)
    return _recommended(document, data, options)


def installed_appliers() -> list[type]:
    """List the classes of options that `apply` takes: each installed miner's applier, and the one for baskets."""
    appliers: list[type] = []
    for entry in plugins.installed().values():
        try:
            applier = plugins.load(entry).applier
        except PluginError:
            continue  # reported if the document turns out to be that plugin's
        if applier is not None:
            appliers.append(applier)
    return [*appliers, Recommending]


def _refuse_options_of_other_appliers(options: Mapping[str, Any], applier: type) -> None:
    """Refuse an option that is for another kind of result. A name that no applier has is left to the applier."""
    foreign = options.keys() - {declared.name for declared in declared_options(applier)}
    if not foreign:
        return
    known = {declared.name for other in installed_appliers() for declared in declared_options(other)}
    refuse_unused({name: options[name] for name in sorted(foreign & known)}, "on this kind of result")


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
