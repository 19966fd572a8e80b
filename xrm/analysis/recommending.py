"""Finding the items that the rules recommend for each new basket.

The antecedents go into a trie, whose nodes carry offers. An offer is an item of a consequent together with the rank
of its rule, packed into one number so that the smaller offer is the better one.
"""

import logging
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from xrm.analysis.criteria import Recommending
from xrm.analysis.measuring import Figures
from xrm.analysis.tries import NO_NODE, Trie, child, trie_of
from xrm.base.front_end import call
from xrm.base.lists import Codes, Ints, Lists, Mask, first_equal, starts_of
from xrm.base.messages import counted, quoted
from xrm.base.threads import blocks, parallel_map
from xrm.compiling import kernel, signed, span
from xrm.data.baskets.baskets import Baskets
from xrm.data.baskets.fitting import column_of, column_of_cuts
from xrm.data.baskets.options import BasketOptions
from xrm.data.baskets.replaying import reread
from xrm.errors import InputError
from xrm.kinds import readable
from xrm.kinds.groups import GroupKey, group_key, group_keys
from xrm.kinds.itemsets import conditions_on_baskets, item_name, item_names
from xrm.model.document import Document

log = logging.getLogger("xrm")

_ITEM_BITS = 32
_ITEM_MASK = 2**_ITEM_BITS - 1
_NO_OFFER = 2**62  # worse than any offer
_BASKETS_PER_BLOCK = 2**12


class _Offers(NamedTuple):
    """What each node of the trie offers: `packed[starts[node] : starts[node + 1]]`."""

    starts: Ints
    packed: Ints
    slots: Codes
    """For each item, its slot. A basket is offered nothing for a slot that the basket has filled."""


class _Roots(NamedTuple):
    """The trie has a root for each referential. A basket meets only the rules below its own root."""

    of_rules: Ints
    of_baskets: Ints


def recommend(document: Document, data: object, given: Mapping[str, Any]) -> pl.DataFrame:
    """List the best items for each basket of the data. The document must be in short form, with only itemsets."""
    options = Recommending.of(given)
    groups = _groups_of(document)
    required = set() if groups else _items_that_the_view_requires(document)
    figures = Figures(document)
    measure, ranking = figures.ranked(options.by)

    names = pl.Series(item_names(document), dtype=pl.String).fill_null("")
    items = names.unique().sort()
    itemsets = document.query_atoms.renumbered(items.search_sorted(names).to_numpy())
    antecedents = itemsets.gather(document.antecedents[ranking.to_numpy()]).as_sets()
    consequents = itemsets.gather(document.consequents[ranking.to_numpy()]).as_sets()

    step = next(iter(document.provenance), None)
    reading = BasketOptions.from_parameters(options.parameters())
    needed = (_columns(antecedents, items) - _columns(consequents, items)) | set(map(column_of, required))
    if len(groups) > 1:  # the rules of a single group are also of use on data that does not name its group
        needed |= {column for column, _ in groups[0]}
    known = [*item_names(document), *required]
    baskets = reread(data, step, reading, known, needed_columns=needed, groups=group_keys(document))

    roots = _Roots(document.rule_referentials[ranking.to_numpy()].astype(np.int64), _referentials_of(baskets, groups))
    basket_rows, offers = _best_offers(antecedents, consequents, items, baskets, roots, options.top)
    if required:
        is_in_view = _have_all(baskets, required)[basket_rows]
        basket_rows = basket_rows[is_in_view]
        offers = offers[is_in_view]
    labels = []
    if baskets.groups is not None:
        labels.append(
            pl.Series("group", baskets.groups.labels, pl.String).gather(baskets.groups.of_basket[basket_rows])
        )
    rules = ranking.gather(offers >> _ITEM_BITS)
    shown_figures = dict.fromkeys([measure, "confidence", "lift"])
    return pl.DataFrame(
        [
            baskets.ids.gather(basket_rows).alias("basket"),
            *labels,
            items.gather(offers & _ITEM_MASK).alias("item"),
            *(figures[name].gather(rules) for name in shown_figures),
            (rules.cast(pl.Int64) + 1).alias("rule"),
            _antecedent_texts(document, rules).alias("because"),
        ]
    )


def _groups_of(document: Document) -> list[GroupKey]:
    """Give the group of each referential; or nothing, where the one referential is no group."""
    keys = list(filter(None, (group_key(document, referential.view) for referential in document.referentials)))
    columns = {frozenset(dict(key)) for key in keys}
    are_distinct_groups = len(columns) == 1 and len(set(map(frozenset, keys))) == len(document.referentials)
    is_one_run = len(document.referentials_of(document.step_of(document.referentials[0]))) == len(keys)
    if len(document.referentials) > 1 and not (are_distinct_groups and is_one_run):
        raise InputError(f"these rules are from several data sets; choose one with {call('filter', referential=...)}")
    return keys


def _referentials_of(baskets: Baskets, groups: list[GroupKey]) -> Ints:
    """Give for each basket the row of the referential whose rules apply, or a number past the last row."""
    if baskets.groups is None or not groups:
        return np.zeros(len(baskets), np.int64)
    rows = {frozenset(key): row for row, key in enumerate(groups)}
    row_of_group = np.array([rows.get(frozenset(key), len(rows)) for key in baskets.groups.keys], np.int64)
    strangers = np.flatnonzero(row_of_group == len(rows))
    if len(strangers):
        unserved = counted(int(baskets.groups.sizes[strangers].sum()), "basket")
        log.warning(
            f"No rules are for {unserved} of other groups, such as {quoted(baskets.groups.labels[strangers[0]])}"
        )
    return row_of_group[baskets.groups.of_basket]


def _items_that_the_view_requires(document: Document) -> set[str]:
    """Give the items that a basket must have for the rules to speak of the basket."""
    referential = document.referentials[0]
    if referential.view is None:
        return set()
    variables = document.views_by_symbol[referential.view].variables
    names = [item_name(condition, variables) for condition in conditions_on_baskets(document, referential.view)]
    if None in names:
        raise InputError(
            f"these rules hold only for the baskets in the view {quoted(referential.view)}, which asks for more than "
            f"items, so they cannot be applied. {call('explain')} lists who meets a rule"
        )
    return {name for name in names if name is not None}


def _have_all(baskets: Baskets, items: set[str]) -> Mask:
    """Tell for each basket whether the basket has all these items."""
    contents = Lists(baskets.starts, baskets.cells).as_sets()
    is_wanted = baskets.items.is_in(list(items)).to_numpy()
    wanted_per_basket = np.bincount(contents.owners[is_wanted[contents.cells]], minlength=len(baskets))
    return np.asarray(wanted_per_basket == len(items))


def _columns(sides: Lists, items: pl.Series) -> set[str]:
    """Name the columns that the items of these sides would come from, were the data a table."""
    is_used = np.bincount(sides.cells, minlength=len(items)) > 0
    return set(map(column_of, items.filter(is_used)))


def _antecedent_texts(document: Document, rules: pl.Series) -> pl.Series:
    """Spell the antecedent of each of these rules. A rule may be listed millions of times, but is spelt once."""
    is_used = np.bincount(rules.to_numpy(), minlength=document.rule_table.height) > 0
    texts = readable.texts(document, document.query_table[document.antecedents[is_used]])
    places = np.cumsum(is_used) - 1
    return texts.gather(places[rules.to_numpy()])


def _best_offers(
    antecedents: Lists, consequents: Lists, items: pl.Series, baskets: Baskets, roots: _Roots, top: int
) -> tuple[Ints, Ints]:
    """Give the rows of the baskets and their offers, as two columns. The sides come in the order of the ranking."""
    # An item that no rule knows gets a number above all of `items`, since even such an item can fill a slot.
    all_items = pl.concat([items.alias("item"), baskets.items.alias("item")]).unique(maintain_order=True)
    numbers = baskets.items.cast(pl.Enum(all_items)).to_physical().to_numpy()
    contents = Lists(baskets.starts, baskets.cells).renumbered(numbers).as_sets()

    trie, nodes = trie_of(roots.of_rules, antecedents)
    ranks = consequents.owners
    packed = ranks << _ITEM_BITS | consequents.cells
    offers = _Offers(
        starts=starts_of(np.bincount(nodes[ranks], minlength=len(trie.keys))),
        packed=packed[np.argsort(nodes[ranks], kind="stable")],
        slots=_slots(all_items, contents, baskets.options),
    )

    def score(rows: slice) -> Ints:
        best = np.full((rows.stop - rows.start, min(top, len(items))), _NO_OFFER)
        _score(trie, offers, contents, roots.of_baskets, rows.start, best)
        is_offer = best != _NO_OFFER
        return np.stack([np.nonzero(is_offer)[0] + rows.start, best[is_offer]])

    score(slice(0, 0))  # compiled here, and not in two threads at once
    scored_blocks = list(parallel_map(score, blocks(len(baskets), _BASKETS_PER_BLOCK)))
    basket_rows, best_offers = np.concatenate(scored_blocks, axis=1)
    return basket_rows, best_offers


def _slots(items: pl.Series, contents: Lists, options: BasketOptions) -> Codes:
    """Give each item a slot. In a table a row has one value in a column, so a column's items share a slot."""
    own_slots = np.arange(len(items), dtype=np.uint32)
    if options.layout != "table":
        return own_slots
    columns = pl.Series(list(map(column_of, items)), dtype=pl.String)
    column_slots = first_equal(columns).astype(np.uint32)
    is_shared = ~np.isin(column_slots, _repeated_in_a_list(contents.renumbered(column_slots)))
    if options.split:  # then any cell may be a list, unless its column is cut into ranges
        cut_columns = [column_of_cuts(each) for each in options.cuts if not each.endswith("=")]
        is_shared &= columns.is_in(cut_columns).to_numpy()
    return np.where(is_shared, column_slots, own_slots)


def _repeated_in_a_list(lists: Lists) -> Codes:
    """Give the cells that some list has twice. Columns called `a=1` and `a=2` look like one column until then."""
    cell_counts = np.bincount(lists.cells)
    list_counts = np.bincount(lists.as_sets().cells)
    return np.flatnonzero(cell_counts > list_counts).astype(np.uint32)


@kernel
def _score(trie: Trie, offers: _Offers, baskets: Lists, roots: Ints, first_basket: int, best: Ints) -> None:
    """Fill each row of `best` with a basket's best offers, in order, and at most one for an item.

    The walk follows only the basket's own items, so it reaches just the antecedents that the basket holds.
    Between two baskets `is_filled` and `best_of_item` are back as they began.
    """
    is_filled = np.zeros(len(offers.slots), np.bool_)
    best_of_item = np.full(len(offers.slots), _NO_OFFER)
    offered_items = np.empty(len(offers.slots), np.int64)
    stack = [(0, 0)]
    for row in range(len(best)):
        basket = first_basket + row
        root = child(trie, NO_NODE, roots[basket])
        if root == NO_NODE:
            continue
        for at in span(baskets.starts, basket):
            is_filled[offers.slots[baskets.cells[at]]] = True

        offered = 0
        stack[:] = [(root, baskets.starts[basket])]
        while stack:
            node, start = stack.pop()
            for at in span(offers.starts, node):
                item = offers.packed[at] & _ITEM_MASK
                if is_filled[offers.slots[item]]:
                    continue
                if best_of_item[item] == _NO_OFFER:
                    offered_items[offered] = item
                    offered += 1
                best_of_item[item] = min(best_of_item[item], offers.packed[at])
            for at in range(start, baskets.starts[basket + 1]):
                below = child(trie, node, signed(baskets.cells[at]))
                if below != NO_NODE:
                    stack.append((below, at + 1))

        for item in offered_items[:offered]:
            _insert(best, row, best_of_item[item])
            best_of_item[item] = _NO_OFFER
        for at in span(baskets.starts, basket):
            is_filled[offers.slots[baskets.cells[at]]] = False


@kernel
def _insert(best: Ints, row: int, offer: int) -> None:
    """Put the offer in its place in a sorted row, and drop the row's worst."""
    place = best.shape[1] - 1
    if offer > best[row, place]:
        return
    while place and best[row, place - 1] > offer:
        best[row, place] = best[row, place - 1]
        place -= 1
    best[row, place] = offer
