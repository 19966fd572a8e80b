"""From baskets and options to a document: the threshold, the itemsets, the rules, and advice when there are none."""

import logging
from contextlib import AbstractContextManager
from typing import NamedTuple

import numpy as np
import polars as pl

import xrm
from xrm.plugin import SpreadBaskets, Threshold, counted, quoted, rules_from_counts, suggestion

from ..sets import rules as splitting
from ..sets.job import Ints
from ..sets.levels import LevelSearch
from ..sets.rules import Criteria, Rules, find_rules, trie_of
from ..sets.search import ItemsetSearch, Sets
from ..sets.sides import with_sides
from ..thresholds import Attempt, TooMany, choose_count, top_k_count, within_limit
from .apriori import ItemsetOptions

log = logging.getLogger("xrm")

_ROLES = {
    "antecedent_has": splitting.IN_ANTECEDENT,
    "antecedent_lacks": splitting.NOT_ANTECEDENT,
    "consequent_has": splitting.IN_CONSEQUENT,
    "consequent_lacks": splitting.NOT_CONSEQUENT,
}


class _Found(NamedTuple):
    sets: Sets
    rules: Rules | None
    sides: Sets
    """The sets that the rules' sides count in."""
    own_rows: Ints | None = None
    """Where `sets` stand among `sides`, if those are more."""


class BasketRules:
    def __init__(self, baskets: xrm.Baskets | SpreadBaskets, options: ItemsetOptions) -> None:
        self._baskets, self._options, self._size = baskets, options, len(baskets)
        self._search = (
            ItemsetSearch(baskets.starts, baskets.cells, len(baskets.items))
            if isinstance(baskets, xrm.Baskets)
            else LevelSearch(baskets)
        )
        self._names = baskets.items.gather(self._search.order)
        self._criteria = Criteria(
            options.minconf,
            options.minlift or 0.0,
            options.max_consequent,
            self._size,
            self._roles(),
            len(set(options.antecedent_has)),
            len(set(options.consequent_has)),
        )

    def _roles(self) -> Ints:
        options, roles = self._options, np.zeros(len(self._names), np.int64)
        for option, role in _ROLES.items():
            flag = "--" + option.replace("_", "-")
            for item in getattr(options, option):
                if not options.rules:
                    raise xrm.InputError(f"{flag} is about rules, so it cannot go with --no-rules")
                if (
                    number := self._names.index_of(item.strip().lower() if options.fold_case else item.strip())
                ) is None:
                    raise xrm.InputError(
                        f"{flag} {quoted(item)}: the data has no such item{suggestion(item, self._names)}"
                    )
                roles[number] |= role
        if (needed := len(set(options.consequent_has))) > options.max_consequent:
            raise xrm.InputError(f"a consequent that has {needed} items needs --max-consequent {needed}")
        return roles

    def itemsets(self, stated: int | None) -> pl.DataFrame:
        with self._within_limit():
            min_count, options = self._threshold(stated), self._options
            names = pl.Enum(self._names[: self._search.frequent_items(min_count)])
            cell = pl.Series(dtype=names).to_physical().to_numpy().dtype  # as narrow as the frame keeps them
            sets = self._search.run(min_count, options.max_length, options.target, options.max_results, cell)
        return pl.DataFrame({"items": sets.lists(names), "count": sets.counts})

    def document(self, stated: int | None, minsup: float | None) -> xrm.Document:
        """`stated` is the least count, if the user gave one, and `minsup` the share that it came from."""
        with self._within_limit():
            min_count, options = self._threshold(stated), self._options
            found = self._find(min_count, options.max_results)
        if not len(found.sets) or (found.rules and not len(found.rules.itemset)):
            log.warning(self._advice(found, min_count))
        if (minsup is None or min_count != stated) and min_count <= self._size:
            minsup = min_count / self._size
        queries, rules = self._tables(found)
        document = self._baskets.document(
            self._names[: self._search.frequent_items(min_count)],
            minsups=() if minsup is None else (Threshold(minsup, "r"),),
            minconfs=(Threshold(options.minconf, "r"),) if options.rules else (),
            query_table=queries,
            rule_table=rules,
        )
        settled = {"max_length": str(options.max_length)} if options.max_length else {}
        return document.with_parameters(min_count=str(min_count), **settled)

    def _within_limit(self) -> AbstractContextManager[None]:
        options = self._options
        fixes = ["raise --minsup or --min-count", f"{'lower' if options.max_length else 'set'} --max-length"]
        fixes += ["use --target closed"] if options.target == "frequent" else []
        fixes += ["lower --max-consequent"] if options.max_consequent > 1 else []
        return within_limit(options, "itemsets and rules" if options.rules else "itemsets", *fixes)

    def _find(self, min_count: int, limit: int, target: str | None = None) -> _Found:
        options, target = self._options, target or self._options.target
        sets = self._search.run(min_count, options.max_length, target, limit)
        sets = sets if target == "frequent" else sets.in_order()
        if not options.rules:
            return _Found(sets, None, sets)
        sides, own_rows = sets, None
        if target != "frequent":
            sides, own_rows = with_sides(
                sets, self._search.frequent_items(min_count), options.max_consequent, self._count, limit
            )
        return _Found(sets, find_rules(sets, trie_of(sides), self._criteria, limit - len(sets)), sides, own_rows)

    def _count(self, sets: pl.Series) -> Ints:
        return self._baskets.count(
            sets.list.eval(pl.element().replace_strict(range(len(self._names)), self._search.order))
        )

    def _threshold(self, stated: int | None) -> int:
        options = self._options
        if options.top_k and options.target == "maximal":
            raise xrm.InputError(
                "--top-k cannot go with --target maximal: which sets are maximal depends on the threshold"
            )
        noun = "rule" if options.rules else "itemset"
        try:
            return choose_count(options, stated, self._attempt, self._size, self._ceiling(), noun, self._size)
        except TooMany:
            if options.top_k or options.max_length:
                raise
        log.info("Even the highest threshold gives too many results, so the length is limited: --max-length 2")
        self._options = options.of({**vars(options), "max_length": 2})
        return self._threshold(stated)

    def _attempt(self, min_count: int, budget: int) -> Attempt:
        sets, rules, *_ = self._find(min_count, budget, "frequent" if self._options.target == "frequent" else "closed")
        counts = sets.counts[rules.itemset] if rules else sets.counts
        return Attempt(counts, len(sets) + len(counts))

    def _ceiling(self) -> int:
        """No result is more frequent than the items that it needs."""
        counts, rank = self._search.counts, int(self._options.rules)
        is_needed = self._criteria.roles & (splitting.IN_ANTECEDENT | splitting.IN_CONSEQUENT) > 0
        return int(counts[is_needed].min(initial=counts[rank])) if len(counts) > rank else 0

    def _tables(self, found: _Found) -> tuple[pl.DataFrame, pl.DataFrame]:
        sets, rules, sides, own_rows = found
        target = self._options.target
        queries = pl.DataFrame({"atoms": sides.lists(), "count": sides.counts, "support": sides.counts / self._size})
        is_own = pl.lit(True)
        if own_rows is not None:
            is_own = pl.lit(pl.Series(np.bincount(own_rows, minlength=len(sides)) > 0))
            queries = queries.with_columns(auxiliary=pl.when(~is_own).then(True))
        if target != "frequent" and queries.height:
            queries = queries.with_columns(pl.when(is_own).then(True).alias(flag) for flag in {"closed", target})
        if rules is None:
            return queries, pl.DataFrame()
        table = rules_from_counts(
            rules.antecedent, rules.consequent, sets.counts.take(rules.itemset), sides.counts, self._size
        )
        if own_rows is None:
            return queries, table
        is_used = np.bincount(np.concatenate([own_rows, rules.antecedent, rules.consequent]), minlength=len(sides)) > 0
        rows = np.cumsum(is_used) - 1
        return queries.filter(is_used), table.with_columns(
            antecedent=rows[rules.antecedent], consequent=rows[rules.consequent]
        )

    def _advice(self, found: _Found, min_count: int) -> str:
        options, counts = self._options, self._search.counts
        if not len(counts):
            return "Nothing was found: the data has no items."
        if counts[0] < min_count:
            share = f"{counts[0]:,} of {counted(self._size, 'basket')}"
            headline = f"Nothing was found: the most frequent item is in {share}, so --min-count {counts[0]} finds it."
        elif not len(found.sets):
            return (
                f"Nothing was found: every {options.target} itemset is longer than --max-length {options.max_length}."
            )
        else:
            headline = "No rule was found."
        if not options.rules:
            return headline
        fixes = []
        try:
            if len(found.sets):
                loose = find_rules(
                    found.sets, trie_of(found.sides), self._criteria._replace(minconf=0.0), options.max_results
                )
                if len(loose.itemset):
                    best = (found.sets.counts[loose.itemset] / found.sides.counts[loose.antecedent]).max()
                    fixes.append(f"--minconf {int(best * 1000) / 1000 or best}")
            lower = top_k_count(self._attempt, 1, self._size, range(1, self._ceiling() + 1), 2**18)
            if lower < min_count and (rules := self._find(lower, 2**18).rules) and len(rules.itemset):
                fixes.append(f"--min-count {lower}")
        except TooMany:
            fixes = fixes or ["a lower --min-count or --minconf"]
        return f"{headline} " + (
            f"There are rules at {' or at '.join(fixes)}." if fixes else "No threshold alone gives a rule."
        )
