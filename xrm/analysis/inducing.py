"""The job `rules`: association rules from itemsets that some tool has found."""

import logging
from dataclasses import replace
from typing import Unpack

from xrm.base.files import subject_name
from xrm.base.front_end import call, option
from xrm.base.keywords import InductionKeywords
from xrm.base.messages import counted, quoted
from xrm.base.options import declared_options, inherited_values
from xrm.base.signatures import takes
from xrm.base.unused import refuse_unused
from xrm.data.baskets.baskets import Baskets
from xrm.data.baskets.options import BasketOptions
from xrm.data.baskets.replaying import reread
from xrm.errors import InputError
from xrm.figures.completing import completed
from xrm.io import as_document, read
from xrm.kinds.groups import group_keys
from xrm.kinds.itemsets import are_itemsets, item_names
from xrm.mining.options import InductionOptions, TooMany
from xrm.model.declarations import Threshold, own_step
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.xml.writer import require_valid

log = logging.getLogger("xrm")


@takes(InductionOptions)
def rules(
    source: object, data: object = None, /, *, format: str | None = None, **options: Unpack[InductionKeywords]
) -> Document:
    """Make the rules between the items of each itemset, from the itemsets' own figures where the figures suffice.

    A rule needs the counts of its sides. A list of all frequent itemsets has them, and they follow from a list of all
    closed itemsets. For any other list, such as maximal itemsets, give the data. No count is ever guessed.

    Args:
        source: A document, a path or a frame of itemsets, or what another library returned.
        data: The baskets that the itemsets were counted on, as a path, a frame or an iterable.
        format: The source's format, where the contents do not show the format.

    Returns:
        The itemsets with their rules, which take the place of any rules that the source has.

    Raises:
        InputError: A count that a rule needs is not known, the data is not that of the itemsets, or the source or an
            option cannot be used.
        InvalidDocument: The itemsets fail a check.

    Example:
        >>> itemsets = xrm.mine("apriori", [["tea", "jam"], ["tea", "jam"], ["tea"]], min_count=2, rules=False)
        >>> xrm.rules(itemsets, minconf=0.9).rules.select("antecedent", "consequent", "count").rows()
        [(['jam'], ['tea'], 2)]
    """
    from xrm.analysis.induced_groups import with_rules_in_groups
    from xrm.analysis.induced_rules import with_rules
    from xrm.analysis.listed_itemsets import counted_on

    settings = InductionOptions.of(options)
    reading = inherited_values(settings, BasketOptions)
    if data is None:
        refuse_unused({name: value for name, value in options.items() if name in reading}, "without data")
    else:
        refuse_unused({"closed": settings.closed or None}, "with data, which gives every count")
    name = subject_name(source)
    document = read(source, format, size=settings.size) if settings.size else as_document(source, format)
    document = _of_itemsets(document, name)

    baskets = None
    if data is not None:
        step = document.step_of(document.referentials[0])
        baskets = reread(data, step, BasketOptions.of(reading), item_names(document), groups=group_keys(document))
    try:
        if _are_groups(document):
            result = with_rules_in_groups(document, baskets, settings, name)
        else:
            counted_itemsets = document if baskets is None else counted_on(document, baskets, name)
            result = with_rules(counted_itemsets, baskets, settings, name)
    except TooMany:
        raise _too_many(settings) from None

    if document.rule_table.height:
        log.info(f"The new rules take the place of the {counted(document.rule_table.height, 'rule')} of {name}")
    if not result.rule_table.height:
        log.warning("No rule within these itemsets meets the options.")
    result = _recorded(result, baskets, settings)
    require_valid(result)
    return result


def _of_itemsets(document: Document, name: str) -> Document:
    """Give the document with every figure that follows. Only itemsets of one data set, or of groups, are taken."""
    document = in_form(document, "short")
    if not document.is_listed.any():
        raise InputError(f"{name} lists no itemsets to make rules from")
    if not are_itemsets(document).all():
        raise InputError(
            f"{name} has results that are not sets of items. {call('filter', only='itemsets')} keeps the others"
        )
    if len(document.referentials) > 1 and not _are_groups(document):
        names = ", ".join(quoted(referential.label or referential.id) for referential in document.referentials)
        raise InputError(
            f"{name} has results on several data sets. Keep one of {names}: {call('filter', referential=...)}"
        )
    return completed(document)


def _are_groups(document: Document) -> bool:
    return len(group_keys(document)) == len(document.referentials)


def _too_many(settings: InductionOptions) -> InputError:
    fixes = [f"{'lower' if settings.max_length else 'set'} {option('max_length')}"]
    if settings.subsets:
        fixes.append(f"split only the listed itemsets with {option('subsets', False)}")
    if settings.max_consequent > 1:
        fixes.append(f"lower {option('max_consequent')}")
    return InputError(
        f"there would be more than {settings.max_results:,} itemsets or rules. "
        f"To get fewer, {', or '.join(fixes)}. To allow more, raise {option('max_results')}."
    )


def _recorded(document: Document, baskets: Baskets | None, settings: InductionOptions) -> Document:
    """State the threshold, and add the step to the provenance."""
    parameters = settings.parameters()
    if baskets is not None:
        reading = {each.spelling for each in declared_options(BasketOptions)}
        parameters = (*(pair for pair in parameters if pair[0] not in reading), *baskets.options.parameters())
    step = replace(
        own_step("rules"),
        sources=() if baskets is None else baskets.sources,
        parameters=(*parameters, ("lists", "rules")),
    )
    minconfs = tuple(Threshold(settings.minconf, referential.id) for referential in document.referentials)
    return replace(document, provenance=(*document.provenance, step), minconfs=minconfs)
