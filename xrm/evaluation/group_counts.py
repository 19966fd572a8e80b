"""The counts of itemsets and their rules in groups of baskets, for all the groups in one go."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from xrm.base.lists import Ints, Lists, Rows
from xrm.data.baskets.baskets import Baskets
from xrm.evaluation.engines import Engines
from xrm.evaluation.members import members_of_group
from xrm.kinds.groups import GROUP_SYMBOL
from xrm.kinds.itemsets import are_itemsets, item_names
from xrm.model.document import Document
from xrm.model.forms import in_form


class GroupCounts(NamedTuple):
    """Rows of the referentials, of the query table and of the rule table, each with their true counts."""

    referentials: Rows
    sizes: Ints
    queries: Rows
    query_counts: Ints
    rules: Rows
    rule_counts: Ints


def count_groups(engines: Engines) -> Iterator[GroupCounts]:
    """Count each referential that is a group of the data's baskets, and whose queries are all itemsets."""
    if GROUP_SYMBOL not in engines.document.predicates_by_symbol:
        return
    document = in_form(engines.document, "short")
    has_other_queries = np.zeros(len(document.referentials), np.bool_)
    has_other_queries[document.query_referentials[~are_itemsets(document)]] = True
    members: dict[Baskets, dict[int, Rows]] = defaultdict(dict)
    for row, referential in enumerate(document.referentials):
        baskets = engines.data_for(referential).baskets
        own = members_of_group(document, referential.view, baskets)
        if own is not None and isinstance(baskets, Baskets) and not has_other_queries[row]:
            members[baskets][row] = own
    for baskets, by_referential in members.items():
        yield _counted(document, baskets, by_referential)


def _counted(document: Document, baskets: Baskets, members: dict[int, Rows]) -> GroupCounts:
    referentials = np.array(list(members), np.intp)
    sizes = np.array([len(own) for own in members.values()], np.int64)
    queries = np.flatnonzero(np.isin(document.query_referentials, referentials))
    rules = np.flatnonzero(np.isin(document.rule_referentials, referentials))

    itemsets = document.query_atoms.renumbered(baskets.positions_of(item_names(document)))
    left = itemsets.gather(document.antecedents[rules])
    right = itemsets.gather(document.consequents[rules])
    sets = Lists.concat([itemsets.gather(queries), left.united_with(right)])
    groups = np.searchsorted(
        referentials, np.append(document.query_referentials[queries], document.rule_referentials[rules])
    )
    counts = baskets.count_among(
        sets.to_column(), groups, Lists.from_lengths(sizes, np.concatenate([*members.values()]))
    )
    return GroupCounts(referentials, sizes, queries, counts[: len(queries)], rules, counts[len(queries) :])
