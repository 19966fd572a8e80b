"""What a search found, as a document's table of queries and table of rules."""

import numpy as np
import polars as pl

from xrm.plugin import Codes, Ints, Mask, parallel_map, rules_from_counts
from xrm.splitting import Matrices, as_column, extended, first_rows

from .finding import Finder, Found, FoundRules


def tables_of(found: Found, finder: Finder) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Give the queries and the rules."""
    sets, rules = found
    if rules is None:
        return _queries(as_column(sets.matrices), sets.counts, None, finder), pl.DataFrame()
    if finder.constraints.narrow_the_search:
        return _with_used_itemsets(rules, finder)
    if rules.own_rows is not None:
        return _with_used_sides(rules, rules.own_rows, finder)
    queries = _queries(as_column(sets.matrices), sets.counts, None, finder)
    return queries, _rules(rules.splits.antecedent, rules.splits.consequent, rules.counts, sets.counts, finder)


def _with_used_sides(rules: FoundRules, own_rows: Ints, finder: Finder) -> tuple[pl.DataFrame, pl.DataFrame]:
    """List all the closed or maximal sets, and the other sets that are sides of rules."""
    _, antecedents, consequents = rules.splits
    counts = rules.sides.antecedent_counts[:-1]  # the last count is that of the empty set
    is_result = np.zeros(len(counts), np.bool_)
    is_result[own_rows] = True
    is_used = is_result.copy()
    is_used[antecedents] = True
    is_used[consequents] = True
    new_rows = np.cumsum(is_used) - 1
    queries = _queries(as_column(rules.side_sets), counts, is_result, finder).filter(is_used)
    return queries, _rules(new_rows[antecedents], new_rows[consequents], rules.counts, counts[is_used], finder)


class _UsedItemsets:
    """The itemsets that rules use, among those that have the same fixed items. They are known by their sides' rows."""

    def __init__(self, fixed: Codes, height: int) -> None:
        self.fixed = fixed
        self.counts = np.zeros(height, np.int64)
        """An itemset that no rule uses has the count 0."""
        self.is_result = np.zeros(height, np.bool_)
        self.first_query = 0

    def queries_of(self, rows: Codes | Ints) -> Ints:
        """Give the number of each row's itemset among all the queries."""
        numbers: Ints = self.first_query + np.cumsum(self.counts > 0) - 1
        return numbers[rows]

    def atoms(self, side_sets: Matrices, finder: Finder) -> Matrices:
        """Spell out the used itemsets, as rising numbers of atoms."""
        atom_of_item = finder.overall.ranks().astype(np.uint32)
        atom_of_free_item = atom_of_item[finder.search.ranking.order]
        matrices = [*side_sets, np.empty((1, 0), np.uint32)]  # the row after the last is the empty set
        are_used = np.split(self.counts > 0, first_rows(side_sets)[1:])

        def spelt(number: int) -> Codes:
            used_sets = matrices[number].compress(are_used[number], axis=0)
            atoms = extended(atom_of_free_item.take(used_sets), atom_of_item[self.fixed])
            atoms.sort(axis=1)
            return atoms

        return list(parallel_map(spelt, range(len(matrices))))


def _with_used_itemsets(rules: FoundRules, finder: Finder) -> tuple[pl.DataFrame, pl.DataFrame]:
    """List only each rule's two sides and their union, with their fixed items."""
    constraints = finder.constraints
    index, antecedent_counts, consequent_counts = rules.sides
    itemsets, antecedents, consequents = rules.splits
    if rules.own_rows is not None:
        itemsets = np.append(rules.own_rows, index.empty_set)[itemsets]

    # Roles with the same fixed items share a family, so an itemset that has several roles is listed once.
    families: dict[bytes, _UsedItemsets] = {}

    def family_with(fixed: Codes) -> _UsedItemsets:
        return families.setdefault(fixed.tobytes(), _UsedItemsets(fixed, index.empty_set + 1))

    of_consequents = family_with(constraints.in_consequent)
    of_consequents.counts[consequents] = consequent_counts[consequents]
    of_antecedents = family_with(constraints.in_antecedent)
    of_antecedents.counts[antecedents] = antecedent_counts[antecedents]
    of_unions = family_with(constraints.fixed)
    of_unions.counts[itemsets] = rules.counts
    of_unions.is_result[itemsets] = True

    atoms: Matrices = []
    for family in families.values():
        family.first_query = sum(map(len, atoms))
        atoms += family.atoms(rules.side_sets, finder)
    counts = np.concatenate([family.counts[family.counts > 0] for family in families.values()])
    is_result = None
    if finder.options.target != "frequent":
        is_result = np.concatenate([family.is_result[family.counts > 0] for family in families.values()])
    queries = _queries(as_column(atoms), counts, is_result, finder)
    antecedent_queries = of_antecedents.queries_of(antecedents)
    consequent_queries = of_consequents.queries_of(consequents)
    return queries, _rules(antecedent_queries, consequent_queries, rules.counts, counts, finder)


def _queries(atoms: pl.Series, counts: Ints, is_result: Mask | None, finder: Finder) -> pl.DataFrame:
    return query_table(atoms, counts, len(finder.baskets), is_result, finder.options.target)


def query_table(atoms: pl.Series, counts: Ints, size: Ints | int, is_result: Mask | None, target: str) -> pl.DataFrame:
    """Make the table of queries. An itemset that is no result is auxiliary; without `is_result`, all are results."""
    queries = pl.DataFrame({"atoms": atoms, "count": counts, "support": counts / size})
    result = pl.lit(True)
    if is_result is not None:
        result = pl.lit(pl.Series(is_result))
        queries = queries.with_columns(auxiliary=pl.when(~result).then(True))
    if target == "frequent" or not queries.height:
        return queries
    flags = ["closed"] if target == "closed" else ["closed", "maximal"]
    return queries.with_columns(pl.when(result).then(True).alias(flag) for flag in flags)


def _rules(
    antecedents: Codes | Ints, consequents: Codes | Ints, counts: Ints, query_counts: Ints, finder: Finder
) -> pl.DataFrame:
    return rules_from_counts(antecedents, consequents, counts, query_counts, len(finder.baskets))
