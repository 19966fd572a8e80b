"""A referential's queries and rules as sets of the data's items, beside the baskets that they are counted in."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
import polars as pl

from xrm.base.lists import Floats, Lists, Mask, Rows
from xrm.base.messages import quoted
from xrm.cluster.baskets import SpreadBaskets
from xrm.data.baskets.baskets import Baskets
from xrm.evaluation.completeness.counters import ClusterCounter, Counter, LocalCounter
from xrm.evaluation.completeness.tables import ABSENT, Counted, KnownCounts, SetTable, united
from xrm.evaluation.engines import Engines
from xrm.evaluation.members import members_of_group
from xrm.evaluation.populations import counting_key, individuals_of
from xrm.kinds.itemsets import ITEM_SYMBOL, lists_baskets
from xrm.logic.formulas import Atom, Truth, Variable, conjunction
from xrm.model.bounding import Items
from xrm.model.declarations import Referential
from xrm.model.forms import in_form
from xrm.sql.sources import CannotEvaluate


@dataclass(frozen=True, eq=False)
class RankedBaskets:
    """Baskets whose items are numbered from the rarest up."""

    names: list[str]
    counter: Counter

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Each item's number, by its name."""
        return {name: number for number, name in enumerate(self.names)}

    @property
    def unknown_item(self) -> int:
        """The number that stands for any item that the data does not have."""
        return len(self.names)

    def mask_of(self, names: Collection[str]) -> Mask:
        """Tell for each item whether it has one of these names."""
        is_named = np.zeros(len(self.names), np.bool_)
        is_named[[self.numbers[name] for name in names if name in self.numbers]] = True
        return is_named

    def rules_as_sets(self, antecedents: Lists, consequents: Lists) -> Lists:
        """Make one set of each rule, in which a consequent's items have numbers above those of all the items."""
        return united(antecedents, Lists(consequents.starts, consequents.cells + np.uint32(self.unknown_item + 1)))

    def sides_of(self, rule: list[int]) -> tuple[list[int], list[int]]:
        """Undo `rules_as_sets` for one rule."""
        offset = self.unknown_item + 1
        return [cell for cell in rule if cell < offset], [cell - offset for cell in rule if cell >= offset]


@dataclass(frozen=True, eq=False)
class Listed:
    """The queries of one referential that are itemsets, and the rules between those queries."""

    baskets: RankedBaskets
    rows: Rows
    """The row of each itemset in the query table."""
    itemsets: Counted
    """These sets have their true counts."""
    is_result: Mask
    """For each itemset, whether the itemset is more than the side of a rule."""
    antecedents: Rows
    consequents: Rows
    """For each rule, the positions of its sides among the itemsets."""

    @property
    def results(self) -> int:
        """The number of itemsets and rules."""
        return len(self.rows) + len(self.antecedents)

    @cached_property
    def known_counts(self) -> KnownCounts:
        """The true count of each itemset."""
        return KnownCounts(self.itemsets)

    @cached_property
    def result_table(self) -> SetTable:
        """The itemsets that are results."""
        return self.known_counts if self.is_result.all() else SetTable(self.itemsets.where(self.is_result).sets)

    @cached_property
    def rule_table(self) -> SetTable:
        """The rules, as `RankedBaskets.rules_as_sets` spells them."""
        sets = self.itemsets.sets
        return SetTable(self.baskets.rules_as_sets(sets.gather(self.antecedents), sets.gather(self.consequents)))


class Lister:
    """Takes a document apart by referential. Referentials that count the same individuals share their baskets."""

    def __init__(self, engines: Engines, true_counts: Floats) -> None:
        self._engines = engines
        self._true_counts = true_counts
        self.document = document = in_form(engines.document, "short")
        self._atoms = document.query_atoms
        self._is_conjunction = document.query_table["atoms"].is_not_null().to_numpy()
        self._query_referentials = document.query_referentials
        self._is_listed = document.is_listed
        self._antecedents = document.antecedents
        self._consequents = document.consequents
        referentials = len(document.referentials)
        self._queries = _grouped(document.query_referentials, referentials)
        self._rules = _grouped(document.rule_referentials, referentials)
        self._is_true = np.array([declared.atom == Truth(True) for declared in document.atoms], np.bool_)
        self._baskets: dict[Hashable, RankedBaskets] = {}
        self._items: dict[Hashable, Items] = {}

    def has_only_itemsets(self, row: int, symbol: str) -> bool:
        """Tell whether the referential in this row counts baskets, and whether all its queries are itemsets."""
        referential = self.document.referentials[row]
        if referential.view is None or referential.counting != "distinct":
            return False
        arity = len(self.document.individuals(referential)) + 1
        predicate = self.document.predicates_by_symbol.get(symbol)
        if predicate is None or predicate.arity != arity:
            return False
        rows = _rows_of(self._queries, np.array([row]))
        return len(self._itemsets_among(rows, self._items_of(referential, symbol))[0]) == len(rows)

    def listed(self, row: int, symbol: str) -> Listed:
        """Give the results of the referential in this row. Raises CannotEvaluate if they could not be counted."""
        referential = self.document.referentials[row]
        baskets = self.baskets_of(referential, symbol)
        names = self._items_of(referential, symbol).names

        def numbers_of(atoms: Lists, referentials: Rows) -> Lists:
            numbers = np.zeros(len(names), np.uint32)
            for atom in np.flatnonzero(np.bincount(atoms.cells)).tolist():
                numbers[atom] = baskets.numbers.get(cast(str, names[atom]), baskets.unknown_item)
            return atoms.renumbered(numbers)

        return self.listed_together(np.array([row]), symbol, baskets, numbers_of)

    def listed_together(
        self, referentials: Rows, symbol: str, baskets: RankedBaskets, numbers_of: Callable[[Lists, Rows], Lists]
    ) -> Listed:
        """Give the results of some referentials that count the same variables. Raises CannotEvaluate.

        `numbers_of` takes the atoms of some queries and each query's referential, and gives the baskets' items.
        """
        items = self._items_of(self.document.referentials[referentials[0]], symbol)
        rows, atoms = self._itemsets_among(_rows_of(self._queries, referentials), items)
        counts = self._true_counts[rows]
        if np.isnan(counts).any():
            raise CannotEvaluate("some itemsets could not be counted")
        sets = numbers_of(atoms, self._query_referentials[rows].astype(np.intp)).as_sets()
        itemsets = Counted(sets, counts.astype(np.int64))

        rules = _rows_of(self._rules, referentials)
        antecedents = _positions(self._antecedents[rules], rows)
        consequents = _positions(self._consequents[rules], rows)
        has_both = (antecedents != ABSENT) & (consequents != ABSENT)
        return Listed(baskets, rows, itemsets, self._is_listed[rows], antecedents[has_both], consequents[has_both])

    def _itemsets_among(self, rows: Rows, items: Items) -> tuple[Rows, Lists]:
        """Give the queries that are itemsets, and their atoms."""
        atoms = self._atoms.gather(rows)
        atoms = atoms.keeping_cells(~self._is_true[atoms.cells])
        is_itemset = self._is_conjunction[rows] & items.make_up(atoms)
        if is_itemset.all():
            return rows, atoms
        return rows[is_itemset], atoms.gather(np.flatnonzero(is_itemset))

    def _items_of(self, referential: Referential, symbol: str) -> Items:
        individuals = self.document.individuals(referential)
        if (symbol, individuals) not in self._items:
            atoms = (declared.atom for declared in self.document.atoms)
            self._items[symbol, individuals] = Items.among(atoms, symbol, individuals)
        return self._items[symbol, individuals]

    def baskets_of(self, referential: Referential, symbol: str) -> RankedBaskets:
        """Give a basket for each of the referential's individuals. Raises CannotEvaluate."""
        key = (self._engines.engine_for(referential), counting_key(self.document, referential), symbol)
        if key not in self._baskets:
            self._baskets[key] = self._read_baskets(referential, symbol)
        return self._baskets[key]

    def _read_baskets(self, referential: Referential, symbol: str) -> RankedBaskets:
        if referential.view is None:
            raise CannotEvaluate(f"no view lists the individuals of {quoted(referential.id)}")
        baskets = self._engines.data_for(referential).baskets
        if isinstance(baskets, Baskets) and symbol == ITEM_SYMBOL:
            members = members_of_group(self.document, referential.view, baskets)
            if members is not None:  # only the group's own items are ranked, so that a small group costs little
                starts, cells = Lists(baskets.starts, baskets.cells).gather(members)
                items, numbers = np.unique(cells, return_inverse=True)
                return _ranked(Lists(starts, numbers.astype(np.uint32)), baskets.items.gather(items))
        if baskets is None or symbol != ITEM_SYMBOL or not lists_baskets(self.document, referential.view):
            return _ranked(*self._ask_for_baskets(referential, symbol))
        if isinstance(baskets, SpreadBaskets):
            order = np.argsort(baskets.item_counts, kind="stable")
            return RankedBaskets(baskets.items.gather(order).to_list(), ClusterCounter(baskets, order))
        return _ranked(Lists(baskets.starts, baskets.cells), baskets.items)

    def _ask_for_baskets(self, referential: Referential, symbol: str) -> tuple[Lists, pl.Series]:
        """Make a basket of each individual with SQL, where the data is tables or the view is not all the baskets."""
        engine = self._engines.engine_for(referential)
        individuals = self.document.individuals(referential)
        item = "_".join([*individuals, "item"])  # longer than the name of any individual's variable
        within = individuals_of(self.document, referential)
        has_item = Atom(symbol, tuple(map(Variable, [*individuals, item])))
        keys = [f"k{position}" for position in range(len(individuals))]
        everyone = engine.values(conjunction(within), individuals).select(keys).with_row_index("basket")
        pairs = engine.values(conjunction([*within, has_item]), [*individuals, item]).join(everyone, keys)
        cells = pairs[f"k{len(individuals)}"]
        names = cells.unique().sort()
        numbers = cells.cast(pl.Enum(names)).to_physical().to_numpy()
        return Lists.sets_from_pairs(pairs["basket"].to_numpy(), numbers, everyone.height), names


def _ranked(baskets: Lists, names: pl.Series) -> RankedBaskets:
    counter, order = LocalCounter.ranked(baskets, len(names))
    return RankedBaskets(names.gather(order).to_list(), counter)


def _grouped(referential_of_row: np.ndarray, referentials: int) -> Lists:
    """Give for each referential its rows of a table."""
    return Lists.sets_from_pairs(referential_of_row, np.arange(len(referential_of_row)), referentials)


def _rows_of(groups: Lists, referentials: Rows) -> Rows:
    return np.sort(groups.gather(referentials).cells.astype(np.intp), kind="stable")


def _positions(sought: np.ndarray, rows: Rows) -> Rows:
    """Give the position of each sought row among some ascending rows, or ABSENT."""
    positions = np.searchsorted(rows, sought)
    return np.where(np.append(rows, ABSENT)[positions] == sought, positions, ABSENT)
