"""The claims of many groups of baskets, proved by one search.

An item of one group is taken as another item than the same item of the next group. The baskets of all the groups that
have one least count are then searched together. A group in which this search finds a gap is searched again alone.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from xrm.base.lists import Lists, Mask, Rows, distinct_pairs
from xrm.data.baskets.baskets import Baskets
from xrm.evaluation.completeness.counters import LocalCounter
from xrm.evaluation.completeness.gaps import GapFinder
from xrm.evaluation.completeness.listed import Listed, Lister, RankedBaskets
from xrm.evaluation.completeness.projections import transposed
from xrm.evaluation.engines import Engines
from xrm.evaluation.members import members_of_group
from xrm.kinds.itemsets import ITEM_SYMBOL, item_names
from xrm.model.claim_batches import batches_of
from xrm.model.completeness import Bounds, Completeness
from xrm.model.tables import ratios
from xrm.sql.sources import CannotEvaluate

_NO_ITEM = ""  # no data has an item without a name


@dataclass(frozen=True, eq=False)
class _PooledBaskets(RankedBaskets):
    """Baskets in which a name has an item in each group. `groups` has the group of each item."""

    groups: Rows

    def mask_of(self, names: Collection[str]) -> Mask:
        wanted = set(names)
        return np.array([name in wanted for name in self.names], np.bool_)


def proved_together(engines: Engines, lister: Lister, claims: Sequence[Completeness]) -> Iterator[Completeness]:
    """Give the claims that are about groups of baskets, and that the joint search proves."""
    document = engines.document
    members: dict[int, Rows] = {}
    pools: dict[tuple[Baskets, int, tuple[int, ...]], list[list[Completeness]]] = defaultdict(list)
    for batch in batches_of(document, list(filter(_can_be_pooled, claims))):
        by_least: dict[tuple[Baskets, int], dict[int, Completeness]] = defaultdict(dict)
        for claim, row in zip(batch.claims, batch.referentials.tolist(), strict=True):
            referential = document.referentials[row]
            baskets = engines.data_for(referential).baskets
            own = members_of_group(document, referential.view, baskets)
            if own is not None and isinstance(baskets, Baskets):
                members[row] = own
                by_least[baskets, max(claim.itemset.least_count(len(own)), 1)][row] = claim
        for (baskets, least), by_row in by_least.items():
            rows = sorted(by_row)
            pools[baskets, least, tuple(rows)].append([by_row[row] for row in rows])

    for (baskets, least, pooled_rows), shapes in pools.items():
        if len(pooled_rows) == 1:
            continue
        groups = [members[row] for row in pooled_rows]
        try:
            finder = GapFinder(_pooled(lister, baskets, np.array(pooled_rows), groups, least))
        except CannotEvaluate:  # each group's own search will say why
            continue
        for own_claims in shapes:
            is_proved = _are_proved(finder, own_claims, least, np.array([len(group) for group in groups]))
            yield from (claim for claim, proved in zip(own_claims, is_proved, strict=True) if proved)


def _can_be_pooled(claim: Completeness) -> bool:
    """Tell whether the claim's bounds on sides are counts, which unlike supports are the same in every group."""
    sides = (claim.rules.antecedent, claim.rules.consequent) if claim.rules else ()
    return claim.symbol == ITEM_SYMBOL and all(side.minsup == 0 and side.min_length > 0 for side in sides)


def _pooled(lister: Lister, baskets: Baskets, rows: Rows, members: Sequence[Rows], least: int) -> Listed:
    """Put together the groups of the referentials in these rows, with only the items that are frequent."""
    own = Lists(baskets.starts, baskets.cells).gather(np.concatenate(members))
    group_of_basket = np.repeat(np.arange(len(rows)), [len(each) for each in members])
    groups, items, cells = distinct_pairs(group_of_basket[own.owners], own.cells)
    holders = transposed(Lists(own.starts, cells), len(items))
    order = np.argsort(holders.lengths, kind="stable")
    order = order[holders.lengths[order] >= least]
    counter = LocalCounter(holders.gather(order), own.height)
    pooled = _PooledBaskets(baskets.items.gather(items[order]).to_list(), counter, groups[order])

    positions = baskets.positions_of(item_names(lister.document))
    key_of_item = rows[groups[order]] * (len(baskets.items) + 1) + items[order]
    by_key = np.append(np.argsort(key_of_item), pooled.unknown_item)
    keys = np.append(key_of_item[by_key[:-1]], np.iinfo(np.int64).max)

    def numbers_of(atoms: Lists, referentials: Rows) -> Lists:
        sought = referentials[atoms.owners] * (len(baskets.items) + 1) + positions[atoms.cells]
        places = np.searchsorted(keys, sought)
        numbers = np.where(keys[places] == sought, by_key[places], pooled.unknown_item)
        return Lists(atoms.starts, numbers.astype(np.uint32))

    return lister.listed_together(rows, ITEM_SYMBOL, pooled, numbers_of)


def _are_proved(finder: GapFinder, claims: Sequence[Completeness], least: int, sizes: Rows) -> Mask:
    """Look for gaps under the loosest of the claims, and hold each gap to the claim of the gap's own group."""
    baskets = finder.listed.baskets
    assert isinstance(baskets, _PooledBaskets)
    claim = claims[0]
    claim = replace(claim, itemset=replace(_without_needed_items(claim.itemset), min_count=least, minsup=0.0))
    minconfs = np.array([each.rules.minconf if each.rules else 0.0 for each in claims])
    minlifts = np.array([each.rules.minlift if each.rules else 0.0 for each in claims])
    if claim.rules is not None:
        antecedent = _without_needed_items(claim.rules.antecedent)
        consequent = _without_needed_items(claim.rules.consequent)
        loosest = replace(claim.rules, minconf=float(minconfs.min()), minlift=0.0)
        claim = replace(claim, rules=replace(loosest, antecedent=antecedent, consequent=consequent))

    (sets, counts), stopped_because = finder.gap_of(claim)
    if stopped_because:
        return np.zeros(len(claims), np.bool_)
    groups = baskets.groups[sets.cells[sets.starts[:-1]]]  # a rule starts with an item of its antecedent
    if claim.rules is not None:
        figures = ratios(counts[:, 0], counts[:, 1], counts[:, 2], sizes[groups])
        groups = groups[(figures["confidence"] >= minconfs[groups]) & (figures["lift"] >= minlifts[groups])]
    return np.asarray(np.bincount(groups, minlength=len(claims)) == 0)


def _without_needed_items(bounds: Bounds) -> Bounds:
    """Respell each needed item as a choice. The search would take a needed name for one item that every set has."""
    return replace(bounds, has=tuple((*group, _NO_ITEM) for group in bounds.has))
