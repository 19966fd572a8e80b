"""Scoring basket rules as a recommender: an item of each test basket is hidden, and the rules must name the item."""

import logging
from dataclasses import replace

import numpy as np
import polars as pl

from xrm.analysis.criteria import Recommending
from xrm.analysis.held_out import FEWEST_TELLING_COUNTS, was_read_by
from xrm.analysis.recommending import recommend
from xrm.base.lists import Lists, Mask, Rows
from xrm.base.messages import counted
from xrm.data.baskets.baskets import Baskets
from xrm.data.baskets.options import BasketOptions
from xrm.data.baskets.replaying import reread
from xrm.errors import InputError
from xrm.figures.completing import completed
from xrm.figures.intervals import floats
from xrm.kinds.groups import group_key, group_keys
from xrm.kinds.itemsets import basket_document, item_names
from xrm.model.declarations import Referential
from xrm.model.document import Document

log = logging.getLogger("xrm")

_COUNTS_COMPARED = 200  # are ample to tell the mined baskets from other baskets of the same number


def read_like(document: Document, data: object, options: Recommending) -> Baskets:
    """Read baskets as the document's own were read."""
    step = next(iter(document.provenance), None)
    reading = BasketOptions.from_parameters(options.parameters())
    return reread(data, step, reading, item_names(document), groups=group_keys(document))


def were_mined(document: Document, data: object, baskets: Baskets) -> bool:
    """Tell whether the data's baskets were mined: by the file's hash, or in any other form by their counts."""
    if was_read_by(document.provenance, data, baskets.sources, baskets.options.rows):
        return True
    document = completed(document)
    steps = dict.fromkeys(map(document.step_of, document.referentials))
    return any(_give_the_figures(document, document.referentials_of(step), baskets) for step in steps)


def _give_the_figures(document: Document, referentials: list[Referential], baskets: Baskets) -> bool:
    """Tell whether the baskets give these referentials' sizes, and the supports of the first queries and rules."""
    rows = np.array(sorted(document.referential_rows[each.id] for each in referentials), np.intp)
    members = _members(document, rows, baskets)
    stated_sizes = document.sizes[rows]
    if not (np.isnan(stated_sizes) | (stated_sizes == members.lengths)).all():
        return False

    stated = _first_supports(document, rows)
    if stated.height < FEWEST_TELLING_COUNTS:
        return False
    itemsets = Lists.from_column(stated["atoms"]).renumbered(baskets.positions_of(item_names(document)))
    places = np.searchsorted(rows, stated["referential"].to_numpy())
    sizes = np.maximum(members.lengths[places], 1)
    found = baskets.count_among(itemsets.as_sets().to_column(), places, members) / sizes
    precision = referentials[0].precision
    rounding = 0 if precision is None else 10.0**-precision / 2
    noise = 0.5 / sizes**2  # well below the share of one basket
    return bool((np.abs(found - floats(stated["support"])) <= rounding + noise).all())


def _members(document: Document, referential_rows: Rows, baskets: Baskets) -> Lists:
    """List the baskets of each of these referentials. A referential that is no group has all the baskets."""
    members = []
    for row in referential_rows.tolist():
        key = group_key(document, document.referentials[row].view)
        of_group = baskets.groups.baskets_in(key) if key and baskets.groups else None
        members.append(np.arange(len(baskets)) if of_group is None else of_group)
    return Lists.from_lengths(np.array([len(each) for each in members]), np.concatenate(members))


def _first_supports(document: Document, referential_rows: Rows) -> pl.DataFrame:
    """Give the `atoms`, `referential` and `support` of the first queries and rules of these referentials."""
    has_support = pl.col("support").is_not_null()
    queries = document.query_table.select("atoms", "referential", "support")
    own_queries = queries.filter(has_support, np.isin(document.query_referentials, referential_rows))
    rules = document.rule_table.filter(has_support, np.isin(document.rule_referentials, referential_rows))
    rules = rules.head(_COUNTS_COMPARED)
    # A rule counts the items of both its sides.
    unions = queries[rules["antecedent"]].with_columns(
        pl.col("atoms").list.concat(queries["atoms"].gather(rules["consequent"])), support=rules["support"]
    )
    return pl.concat([own_queries.head(_COUNTS_COMPARED), unions])


def hit_rates(
    document: Document, test: Baskets, train: Baskets | None, options: Recommending, seed: int
) -> pl.DataFrame:
    """Give a row for the rules, for the best sellers, and for the rules with best sellers in the places left over."""
    visible, hidden = _with_an_item_hidden(test, seed)
    best_sellers = _best_sellers(document, visible, train, options.top)
    by_rules = _recommendations(document, visible, hidden, options.top, options.by)
    by_sales = _recommendations(best_sellers, visible, hidden, options.top, "confidence")
    by_both = _first(pl.concat([by_rules, by_sales]).unique(maintain_order=True), options.top)

    rows = []
    for name, offers in {"rules": by_rules, "best sellers": by_sales, "rules, then best sellers": by_both}.items():
        hits = offers.join(hidden, on=["basket", "item"]).height
        rows.append(
            {
                "recommender": name,
                "baskets": hidden.height,
                "top": options.top,
                "hits": hits,
                "hit_rate": hits / hidden.height,
                "coverage": offers["basket"].n_unique() / hidden.height,
                "items": offers["item"].n_unique(),
            }
        )
    return pl.DataFrame(rows)


def _categories(baskets: Baskets) -> list[str]:
    return [] if baskets.hierarchy is None else baskets.hierarchy.categories


def _goods(baskets: Baskets) -> Lists:
    """Give each basket's items once, and without the categories that a hierarchy added."""
    contents = Lists(baskets.starts, baskets.cells).as_sets()
    is_category = baskets.items.is_in(_categories(baskets)).to_numpy()
    return contents.keeping_cells(~is_category[contents.cells])


def _with_an_item_hidden(baskets: Baskets, seed: int) -> tuple[Baskets, pl.DataFrame]:
    """Take one item at random from each basket that has several. Give what is left, and each `basket`'s `item`."""
    contents = _goods(baskets)
    scored = np.flatnonzero(contents.lengths > 1)
    if not len(scored):
        raise InputError("no test basket has two items, so there is none to hide and none to recommend from")
    if len(scored) < len(baskets):
        log.info(f"Not scored: {counted(len(baskets) - len(scored), 'basket')} with fewer than two items")
    positions = contents.starts[scored] + np.random.default_rng(seed).integers(contents.lengths[scored])
    hidden = pl.DataFrame({"basket": scored + 1, "item": baskets.items.gather(contents.cells[positions])})

    is_visible: Mask = np.ones(len(contents.cells), np.bool_)
    is_visible[positions] = False
    items = baskets.items
    left = contents.keeping_cells(is_visible)
    if baskets.hierarchy is not None:  # the hidden item's categories would give the item away
        items, left = baskets.hierarchy.extended(items, left)
    return replace(baskets, items=items, starts=left.starts, cells=left.cells, id_columns=None), hidden


def _recommendations(document: Document, visible: Baskets, hidden: pl.DataFrame, top: int, by: str) -> pl.DataFrame:
    """Give the best items for each scored basket, as `apply` does. A category is no item to recommend."""
    categories = _categories(visible)
    offers = recommend(document, visible, {"top": top + len(categories), "by": by}).select("basket", "item")
    is_scored = pl.col("basket").is_in(hidden["basket"].implode())
    return _first(offers.filter(is_scored, ~pl.col("item").is_in(categories)), top)


def _first(offers: pl.DataFrame, top: int) -> pl.DataFrame:
    return offers.filter(pl.int_range(pl.len()).over("basket") < top)


def _best_sellers(document: Document, visible: Baskets, train: Baskets | None, top: int) -> Document:
    """Make rules that recommend the most frequent items to every basket.

    The training baskets say how frequent an item is; or else the document; or else what the test baskets still show.
    """
    baskets = visible if train is None else train
    counts = np.bincount(_goods(baskets).cells, minlength=len(baskets.items))
    shares = pl.DataFrame({"item": baskets.items, "share": counts / max(len(baskets), 1)})
    if train is None:
        shares = pl.concat([_stated_shares(document), shares]).unique("item", keep="first")
    shares = shares.filter(pl.col("share") > 0, ~pl.col("item").is_in(_categories(visible)))
    shares = shares.sort("share", "item", descending=[True, False])
    if visible.options.layout != "table":  # there, a row is offered no value of a column that the row has filled
        shares = shares.head(top + int(np.diff(visible.starts).max()))

    numbers = np.arange(shares.height)
    queries = pl.DataFrame({"atoms": [*([number] for number in numbers.tolist()), []]})
    rules = pl.DataFrame({"antecedent": shares.height, "consequent": numbers, "confidence": shares["share"]})
    return basket_document(shares["item"], len(baskets), (), (), query_table=queries, rule_table=rules)


def _stated_shares(document: Document) -> pl.DataFrame:
    """Give the support of each single item that the document has a figure for, if the document is of one data set."""
    singles = completed(document).query_table.filter(pl.col("atoms").list.len() == 1, len(document.referentials) == 1)
    names = pl.Series(item_names(document), dtype=pl.String)
    return pl.DataFrame({"item": names.gather(singles["atoms"].list.first()), "share": singles["support"]}).drop_nulls()
