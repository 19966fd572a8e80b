"""Adding to listed itemsets the rules that split them. A count is stated, follows from closed sets, or is counted."""

from dataclasses import replace

import numpy as np
import polars as pl

from xrm.analysis.induced_claims import with_rule_claims
from xrm.analysis.listed_itemsets import UNKNOWN, ListedItemsets, count_in
from xrm.base.front_end import option
from xrm.base.lists import Codes, Ints, Lists, Mask
from xrm.base.messages import counted
from xrm.data.baskets.baskets import Baskets
from xrm.errors import Ambiguous, InputError, Offer
from xrm.figures.completing import completed
from xrm.mining.options import InductionOptions
from xrm.model.document import Document
from xrm.model.pruning import keeping, without_rules
from xrm.model.tables import rules_from_counts
from xrm.splitting import Demands, ItemConstraints, Sets, Sides, find_rules, first_rows, index_of, with_sides
from xrm.splitting.subsets import as_lists, by_length, distinct_in_order, with_subsets
from xrm.splitting.table import Matrices


def with_rules(
    document: Document,
    baskets: Baskets | None,
    settings: InductionOptions,
    name: str,
    all_items: pl.Series | None = None,
) -> Document:
    """Replace the document's rules by the rules of its itemsets. Raises TooMany past the limit.

    Where the document is one group of several, `all_items` are the items of all groups, which the options may name.
    """
    itemsets = ListedItemsets.of(document)
    all_items = itemsets.names if all_items is None else all_items
    on_all_items = ItemConstraints.of(settings, all_items, name)
    rule_bounds = on_all_items.rule_bounds(settings, all_items)
    positions = itemsets.names.replace_strict(all_items, range(len(all_items)), return_dtype=pl.UInt32)
    constraints = on_all_items.among(positions.to_numpy())
    if constraints is None or not len(itemsets.names):  # An item is lacking, or only the empty set is listed.
        return with_rule_claims(without_rules(_without_rule_claims(document)), rule_bounds, settings)
    family = _Family(itemsets, settings, name)
    family.complete_counts(baskets)

    is_whole = family.is_whole & (family.sets.lengths > 1) & _hold_all(family.sets, constraints.fixed)
    family.require_counts(is_whole)
    if settings.minlift and itemsets.size is None:
        raise InputError(f"{option('minlift')} needs the number of baskets. Give {option('size')}, or the data")
    whole_rows = np.flatnonzero(is_whole & (family.counts > 0))
    wholes = Sets(family.matrices_of(whole_rows), family.counts[whole_rows])
    # A side whose count is unknown gets the count that favours its rules most, so that none of the rules is missed.
    side_counts = np.append(np.maximum(family.counts, 1), 1)
    demands = Demands(
        minconf=settings.minconf,
        minlift=settings.minlift or 0.0,
        size=itemsets.size or 1,
        fewest_staying=1,
        fewest_moved=1,
        most_moved=settings.max_consequent,
        can_stay=constraints.can_stay,
        can_move=constraints.worth_moving,
    )
    sides = Sides(index_of(family.matrices), side_counts, side_counts)
    splits = find_rules(wholes, 0, sides, demands, settings.max_results)
    if constraints.has_choices:
        splits = splits.where(constraints.are_met(family.sets, splits, with_fixed=True))

    is_side = np.zeros(family.sets.height, np.bool_)
    is_side[splits.antecedent] = True
    is_side[splits.consequent] = True
    family.require_counts(is_side)
    rule_counts = wholes.counts[splits.itemset]
    rules = rules_from_counts(splits.antecedent, splits.consequent, rule_counts, side_counts, demands.size)
    return with_rule_claims(_assembled(family, is_side, rules), rule_bounds, settings)


def _without_rule_claims(document: Document) -> Document:
    return replace(document, completeness=tuple(claim for claim in document.completeness if claim.rules is None))


def _hold_all(sets: Lists, items: Codes) -> Mask:
    return np.asarray(sets.keeping_cells(np.isin(sets.cells, items)).lengths == len(items))


class _Family:
    """The sets that rules may split or have as sides, in the search's order, with what is known of their counts."""

    def __init__(self, itemsets: ListedItemsets, settings: InductionOptions, name: str) -> None:
        self.itemsets = itemsets
        self._settings = settings
        self._name = name
        listed, _ = by_length(itemsets.listed)
        whole_rows: Ints | slice = slice(None)
        if settings.subsets:
            self.matrices = with_subsets(listed, settings.max_length, settings.max_results)
        else:
            wholes = distinct_in_order(listed[: settings.max_length])
            items = len(itemsets.names)
            self.matrices, whole_rows = with_sides(wholes, items, settings.max_consequent, settings.max_results)
        self.sets = as_lists(self.matrices)
        self.is_whole = np.zeros(self.sets.height, np.bool_)
        self.is_whole[whole_rows] = True
        self.query_rows = itemsets.query_rows(self.matrices)
        self.counts = np.append(itemsets.counts, UNKNOWN)[self.query_rows]

    def matrices_of(self, rows: Ints) -> Matrices:
        """Give the sets in these rows, which rise."""
        is_chosen = np.zeros(self.sets.height, np.bool_)
        is_chosen[rows] = True
        by_matrix = np.split(is_chosen, first_rows(self.matrices)[1:-1])
        return [matrix[is_kept] for matrix, is_kept in zip(self.matrices, by_matrix, strict=True)]

    def complete_counts(self, baskets: Baskets | None) -> None:
        """Fill in the unknown counts from the baskets or, if the listed itemsets are all closed sets, from these."""
        unknown = np.flatnonzero(self.counts == UNKNOWN)
        if not len(unknown):
            return
        if baskets is not None:
            self.counts[unknown] = count_in(baskets, self.sets.gather(unknown), self.itemsets.names)
        elif self._settings.closed or self.itemsets.are_all_closed_sets():
            counts, is_refuted = self.itemsets.counts_from_closures(self.matrices)
            is_refuted |= (self.counts != UNKNOWN) & (counts != UNKNOWN) & (counts != self.counts)
            if is_refuted.any():
                raise InputError(
                    f"{self._name} does not have every closed itemset: the closed set that gives "
                    f"{self._first_text(is_refuted)} its count is missing. Give the baskets too, as the second argument"
                )
            self.counts[unknown] = counts[unknown]

    def require_counts(self, is_needed: Mask) -> None:
        """Raise an error that says how to supply the counts, if the count of a needed set is unknown."""
        is_missing = is_needed & (self.counts == UNKNOWN)
        if not is_missing.any():
            return
        example = self._first_text(is_missing)
        others = int(is_missing.sum()) - 1
        missing = f"{example} and of {counted(others, 'other itemset')}" if others else example
        message = f"{self._name} does not give the count of {missing}, which the rules need"
        give_data = "Give the baskets too, as the second argument"

        document = self.itemsets.document
        has_only_shares = document.referentials[0].size is None and not document.query_table["support"].has_nulls()
        if has_only_shares and self.itemsets.scale is None:
            offer = Offer({"size": ...}, "you know the number of baskets")
            raise Ambiguous(f"{message}: its supports may be rounded. {give_data}, or say more", [offer])
        if self._may_be_all_closed_sets(is_missing):
            offer = Offer({"closed": True}, "these are all the closed itemsets above some support, with none left out")
            raise Ambiguous(f"{message}. {give_data}, or say more", [offer])
        raise InputError(f"{message}. {give_data}")

    def _may_be_all_closed_sets(self, is_missing: Mask) -> bool:
        document = self.itemsets.document
        if self._settings.closed or document.query_table["maximal"].filter(document.is_listed).fill_null(False).all():
            return False
        counts, is_refuted = self.itemsets.counts_from_closures(self.matrices)
        return not is_refuted.any() and not (counts[is_missing] == UNKNOWN).any()

    def _first_text(self, is_meant: Mask) -> str:
        return self.itemsets.text(self.sets.gather(np.flatnonzero(is_meant)[:1]))


def _assembled(family: _Family, is_side: Mask, rules: pl.DataFrame) -> Document:
    """Put the rules into the document, with an auxiliary query for each side that the document does not list."""
    itemsets = family.itemsets
    document = itemsets.document
    is_listed = np.append(document.is_listed, False)[family.query_rows]
    new = np.flatnonzero(is_side & ~is_listed)
    sides = pl.DataFrame(
        {
            "id": _free_ids(document, len(new)),
            "atoms": family.sets.gather(new).renumbered(itemsets.atoms).to_column(),
            "count": family.counts[new],
        }
    ).with_columns(referential=pl.lit(0, pl.UInt32), auxiliary=True)
    if itemsets.size is None:
        rules = rules.drop("support", "lift")
    else:
        sides = sides.with_columns(support=family.counts[new] / itemsets.size)
    if itemsets.scale is not None:  # Only the quotients of such counts are true.
        rules = rules.drop("count")
        sides = sides.drop("count")

    rows = family.query_rows.copy()
    rows[new] = document.query_table.height + np.arange(len(new))
    rules = rules.with_columns(pl.Series(side, rows[rules[side].to_numpy()]) for side in ("antecedent", "consequent"))
    extended = replace(
        _without_rule_claims(document),
        query_table=pl.concat([document.query_table, sides], how="diagonal"),
        rule_table=rules,
        decision_lists=(),
        weighted_models=(),
    )
    # The sides of the old rules go, unless they are listed.
    return completed(keeping(extended, rules=np.arange(rules.height), queries=np.flatnonzero(extended.is_listed)))


def _free_ids(document: Document, number: int) -> pl.Series:
    """Name new queries q7, q8, ..., from the highest number that such a name has in the document."""
    numbers = document.query_table["id"].str.extract(r"^q([0-9]{1,15})$").cast(pl.Int64).fill_null(0)
    first = int(numbers.to_numpy().max(initial=0)) + 1
    return "q" + pl.int_range(first, first + number, eager=True).cast(pl.String)
