"""For each new basket, the items that the rules recommend."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.analysis.criteria import Recommending
from xrm.analysis.measuring import Figures
from xrm.analysis.tries import Cells, Ints, Trie, child, trie_of
from xrm.base.lists import Lists
from xrm.base.threads import blocks, parallel_map
from xrm.compiling import kernel, signed, span
from xrm.data.baskets.options import BasketOptions
from xrm.data.baskets.replaying import reread
from xrm.errors import InputError
from xrm.kinds.itemsets import item_names
from xrm.model import readable
from xrm.model.document import Document


class _Offers(NamedTuple):
    """What the antecedent at a node offers, from `starts[node]`: each as a rule's rank, and an item in the low half."""

    starts: Ints
    offers: Ints
    items: int
    top: int


def recommend(document: Document, data: object, given: Mapping[str, Any]) -> pl.DataFrame:
    """The document must be in short form, with only itemsets."""
    options = Recommending.of(given)
    if len(document.referentials) > 1:
        raise InputError("these rules are from several data sets; choose one with xrm filter --referential")
    step, reading = next(iter(document.provenance), None), BasketOptions.from_parameters(options.parameters())
    figures, baskets = Figures(document), reread(data, step, reading, item_names(document))
    by, order = figures.ranked(options.by)
    names = pl.Series(item_names(document), dtype=pl.String).fill_null("")
    items = names.unique().sort()

    def sets(side: str) -> Lists:
        atoms = Lists.from_column(document.query_table["atoms"].gather(document.rule_table[side].gather(order)))
        return atoms.renumbered(items.search_sorted(names).to_numpy()).as_sets()

    bodies = sets("antecedent")
    heads = sets("consequent")
    trie, nodes = trie_of(np.zeros(len(order), np.int64), *bodies)
    ranks = heads.owners
    starts = np.append(0, np.cumsum(np.bincount(nodes[ranks], minlength=len(trie.keys))))
    by_node = (ranks << 32 | heads.cells)[np.argsort(nodes[ranks], kind="stable")]
    offers = _Offers(starts, by_node, len(items), min(options.top, len(items)))
    known = (
        baskets.items.cast(pl.Enum(items), strict=False).to_physical().cast(pl.UInt32).fill_null(len(items)).to_numpy()
    )
    bounds, cells = Lists(baskets.starts, baskets.cells).renumbered(known).as_sets()

    def score(rows: slice) -> Ints:
        best = np.full((rows.stop - rows.start, offers.top), -1)
        _score(trie, offers, bounds[rows.start : rows.stop + 1], cells, best)
        return np.stack([np.nonzero(best >= 0)[0] + rows.start, best[best >= 0]])

    score(slice(0, 0))  # compiled here, and not in two threads at once
    basket, offer = np.concatenate(list(parallel_map(score, blocks(len(baskets), 2**12))), axis=1)
    rule = order.gather(offer >> 32)
    used = np.flatnonzero(np.bincount(rule.to_numpy(), minlength=len(order)))
    reasons = readable.texts(document, document.query_table[document.rule_table["antecedent"].gather(used)])
    shown = [figures[name].gather(rule) for name in dict.fromkeys([by, "confidence", "lift"])]
    place = np.zeros(len(order), np.uint32)
    place[used] = np.arange(len(used))
    return pl.DataFrame(
        [
            baskets.ids.gather(basket).alias("basket"),
            items.gather(offer & 2**32 - 1).alias("item"),
            *shown,
            (rule.cast(pl.Int64) + 1).alias("rule"),
            reasons.gather(place[rule.to_numpy()]).alias("because"),
        ]
    )


@kernel
def _score(trie: Trie, offers: _Offers, starts: Ints, cells: Cells, best: NDArray[np.int64]) -> None:
    """Fill each basket's row with its best offers, in order."""
    none, root = 2**62, child(trie, -1, 0)
    chosen, offered, stack = np.full(offers.items + 1, none), np.empty(offers.items, np.int64), [(0, 0)]
    for basket in range(len(best) if root >= 0 else 0):
        for at in span(starts, basket):
            chosen[cells[at]] = -1  # it has that already
        stack[:] = [(root, starts[basket])]
        found = 0
        while stack:
            node, start = stack.pop()
            for at in span(offers.starts, node):
                item = offers.offers[at] & 2**32 - 1
                if chosen[item] == none:
                    offered[found] = item
                    found += 1
                chosen[item] = min(chosen[item], offers.offers[at])
            for at in range(start, starts[basket + 1]):
                below = child(trie, node, signed(cells[at]))
                if below >= 0:
                    stack.append((below, at + 1))
        for number in range(found):
            offer, place = chosen[offered[number]], min(number, offers.top)
            while place and best[basket, place - 1] > offer:
                if place < offers.top:
                    best[basket, place] = best[basket, place - 1]
                place -= 1
            if place < offers.top:
                best[basket, place] = offer
            chosen[offered[number]] = none
        for at in span(starts, basket):
            chosen[cells[at]] = none
