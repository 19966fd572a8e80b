"""Making rules in each group of baskets apart, from the group's own itemsets."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from xrm.analysis.induced_rules import with_rules
from xrm.analysis.listed_itemsets import ListedItemsets, counted_on
from xrm.base.front_end import option
from xrm.base.lists import Lists
from xrm.base.messages import quoted
from xrm.data.baskets.baskets import Baskets
from xrm.errors import InputError
from xrm.kinds.groups import group_key, group_label
from xrm.mining.options import InductionOptions, TooMany
from xrm.model.document import Document
from xrm.model.joining import side_by_side


def with_rules_in_groups(
    document: Document, baskets: Baskets | None, settings: InductionOptions, name: str
) -> Document:
    """Replace the rules of a document whose referentials are all groups. Raises TooMany past the limit."""
    all_items = ListedItemsets.of(document).names
    parts = []
    room = settings.max_results
    for part in _each_group(document):
        members = None
        if baskets is not None:
            members = _baskets_of_group(part, baskets)
            part = counted_on(part, members, f"{quoted(part.referentials[0].label or '')} in {name}")
        part = with_rules(part, members, settings, name, all_items)
        room -= part.rule_table.height
        if room < 0:
            raise TooMany
        parts.append(
            replace(part, views=tuple(replace(view, query=part.formula_of(view.query)) for view in part.views))
        )
    joined = side_by_side(parts)
    return replace(joined, provenance=document.provenance, extensions=document.extensions)


def _each_group(document: Document) -> Iterator[Document]:
    """Give a document for each referential, with the referential's queries and claims, and without rules."""
    tables = document.query_table.partition_by("referential", as_dict=True)
    for row, referential in enumerate(document.referentials):
        queries = tables.get((row,), document.query_table.clear())
        yield replace(
            document,
            referentials=(referential,),
            query_table=queries.with_columns(referential=pl.lit(0, pl.UInt32)),
            rule_table=pl.DataFrame(),
            minsups=tuple(each for each in document.minsups if each.referential in (None, referential.id)),
            minconfs=(),
            completeness=tuple(claim for claim in document.completeness if claim.referential == referential.id),
            decision_lists=(),
            weighted_models=(),
        )


def _baskets_of_group(part: Document, baskets: Baskets) -> Baskets:
    """Keep the baskets of the one group that a document is about."""
    key = group_key(part, part.referentials[0].view)
    assert key is not None
    rows = None if baskets.groups is None else baskets.groups.baskets_in(key)
    if rows is None:
        columns = [column for column, _ in key]
        raise InputError(f"the itemsets are of groups, so read the data with {option('group_by', columns)}")
    if not len(rows):
        raise InputError(f"the data has no basket in the group {quoted(group_label(key))}")
    members = Lists(baskets.starts, baskets.cells).gather(rows)
    return replace(baskets, starts=members.starts, cells=members.cells, id_columns=None, groups=None)
