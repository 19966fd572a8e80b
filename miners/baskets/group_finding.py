"""Each group's itemsets and rules at given thresholds, and the document's tables of these results."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

import xrm
from xrm.plugin import Codes, Ints, Lists, Mask, Rows, rules_from_counts
from xrm.splitting import Demands, ItemConstraints, Sides, Splits, as_lists, find_rules, index_of, with_sides

from ..sets.groups import GroupSearch, GroupSets
from .options import ItemsetOptions
from .tables import query_table


class FoundInGroups(NamedTuple):
    """The itemsets of all the groups, and the rules that refer to these itemsets by row."""

    sets: Lists
    """The cells are positions among the baskets' items."""
    counts: Ints
    groups: Rows
    is_result: Mask
    """Whether each itemset is of the target's kind, and more than a possible side of a rule."""
    rules: Splits | None

    @property
    def results(self) -> Rows | Codes:
        """For each rule, the row of the itemset that its sides make up; or, without rules, each result's row."""
        return np.flatnonzero(self.is_result) if self.rules is None else self.rules.itemset


class GroupFinder:
    """Searches grouped baskets, at as many thresholds as choosing a threshold takes."""

    def __init__(self, baskets: xrm.Baskets, options: ItemsetOptions) -> None:
        assert baskets.groups is not None
        self.baskets = baskets
        self.groups = baskets.groups
        self.options = options
        self.constraints = ItemConstraints.of(options, baskets.items)
        is_ignored = np.zeros(len(baskets.items), np.bool_)
        if options.target == "frequent":  # whether a set is closed depends on the useless items too
            is_ignored[self.constraints.useless] = True
            is_ignored[self.constraints.fixed] = False
        relatives = baskets.hierarchy.relatives(baskets.items) if baskets.hierarchy else None
        self._search = GroupSearch(Lists(baskets.starts, baskets.cells), self.groups.of_basket, is_ignored, relatives)

    @cached_property
    def _members(self) -> Lists:
        return Lists.sets_from_pairs(self.groups.of_basket, np.arange(len(self.baskets)), len(self.groups))

    def find(
        self, min_counts: Ints, limit: int, max_length: int | None = None, target: str | None = None
    ) -> FoundInGroups:
        """Search with the options, which the keywords override. Raises TooMany past `limit` itemsets and rules."""
        target = target or self.options.target
        found = self._search.run(min_counts, max_length or self.options.max_length, target, limit)
        matrices = found.sets.matrices
        own_rows = np.arange(len(found.sets))
        needs_sides = self.options.rules and target != "frequent"
        if needs_sides:
            matrices, own_rows = with_sides(matrices, len(found.items), self.options.max_consequent, limit)

        numbered = as_lists(matrices)
        sets = numbered.renumbered(found.items)
        groups = found.groups[numbered.cells[numbered.starts[:-1]]]
        counts = found.sets.counts
        if needs_sides:
            counts = self.baskets.count_among(sets.to_column(), groups, self._members)
        is_result = np.zeros(sets.height, np.bool_)
        is_result[own_rows] = True
        itemsets = FoundInGroups(sets, counts, groups, is_result, None)
        if not self.options.rules:
            return itemsets

        side_counts = np.append(counts, 1)  # no rule has the empty set as a side
        sides = Sides(index_of(matrices), side_counts, side_counts)
        splits = find_rules(found.sets, 0, sides, self._demands(found), limit - len(found.sets))
        splits = splits._replace(itemset=own_rows[splits.itemset].astype(np.uint32))
        return itemsets._replace(rules=splits.where(self._are_wanted(splits, itemsets)))

    def _demands(self, found: GroupSets) -> Demands:
        """Ask what can be asked of all the groups alike. A lift needs the size of one group, and so is judged later."""
        return Demands(
            minconf=self.options.minconf,
            minlift=0.0,
            size=1,
            fewest_staying=1,
            fewest_moved=1,
            most_moved=self.options.max_consequent,
            can_stay=self.constraints.can_stay[found.items],
            can_move=self.constraints.worth_moving[found.items],
        )

    def _are_wanted(self, splits: Splits, itemsets: FoundInGroups) -> Mask:
        is_wanted = self.constraints.are_met(itemsets.sets, splits, with_fixed=True)
        if self.options.minlift:
            both, left, right = (itemsets.counts[rows] for rows in splits)
            sizes = self.groups.sizes[itemsets.groups[splits.itemset]]
            is_wanted &= both * sizes / (left * right) >= self.options.minlift
        return is_wanted

    def tables_of(self, found: FoundInGroups) -> tuple[pl.Series, pl.DataFrame, pl.DataFrame]:
        """Give the names of the items that are used, the queries and the rules, one group after another."""
        is_used = found.is_result.copy()
        if found.rules is not None:
            is_used &= not self.constraints.narrow_the_search
            is_used[np.concatenate(found.rules)] = True
        rows = np.flatnonzero(is_used)
        rows = rows[np.argsort(found.groups[rows], kind="stable")]
        sets = found.sets.gather(rows)
        used_items = np.flatnonzero(np.bincount(sets.cells))
        atoms = sets.renumbered(np.cumsum(np.bincount(sets.cells) > 0) - 1).as_sets()
        groups = found.groups[rows]
        counts = found.counts[rows]
        sizes = self.groups.sizes[groups]
        is_result = None if self.options.target == "frequent" else found.is_result[rows]
        queries = query_table(atoms.to_column(), counts, sizes, is_result, self.options.target)
        queries = queries.with_columns(referential=groups)
        names = self.baskets.items.gather(used_items)
        if found.rules is None:
            return names, queries, pl.DataFrame()

        new_rows = np.empty(found.sets.height, np.int64)
        new_rows[rows] = np.arange(len(rows))
        order = np.argsort(found.groups[found.rules.itemset], kind="stable")
        unions, antecedents, consequents = (new_rows[each[order]] for each in found.rules)
        rules = rules_from_counts(antecedents, consequents, counts[unions], counts, sizes[unions])
        return names, queries, rules
