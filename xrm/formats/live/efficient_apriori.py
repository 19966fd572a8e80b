"""What efficient-apriori returns: `(itemsets, rules)`, `(itemsets, size)`, or the itemsets or the rules alone."""

from typing import Any

from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.live.sides import Columns, attribute_columns, exact_listing, library_of, one_size, require_one_class
from xrm.model.tables import SIDES

_ATTRIBUTES = {
    "antecedent": "lhs",
    "consequent": "rhs",
    "count": "count_full",
    "antecedent_count": "count_lhs",
    "consequent_count": "count_rhs",
    "size": "num_transactions",
}


def recognises(results: object) -> bool:
    match results:
        case tuple((dict() as itemsets, rest)):
            return _are_itemsets(itemsets) and (isinstance(rest, int) or rest == [] or _are_rules(rest))
    return _are_itemsets(results) or _are_rules(results)


def _are_rules(results: object) -> bool:
    return isinstance(results, list) and any(library_of(first) == "efficient_apriori" for first in results[:1])


def _are_itemsets(results: object) -> bool:
    """Tell whether the results map each length to a dictionary whose keys are tuples of that length."""
    if not isinstance(results, dict) or not all(isinstance(level, dict) for level in results.values()):
        return False
    return all(
        set(map(type, level)) <= {tuple} and set(map(len, level)) <= {length} for length, level in results.items()
    )


def read(source: Input, results: Any) -> Listing:
    match results:
        case (dict() as itemsets, int() as size):
            return exact_listing(source, queries=_itemset_columns(itemsets), size=size or None)
        case (dict() as itemsets, rules):
            return _with_rules(source, rules, _itemset_columns(itemsets))
        case dict():
            return exact_listing(source, queries=_itemset_columns(results))
    return _with_rules(source, results, None)


def _itemset_columns(itemsets: dict[int, dict[tuple[Any, ...], Any]]) -> Columns:
    counts = {items: count for level in itemsets.values() for items, count in level.items()}
    # With `output_transaction_ids`, each count is wrapped in an ItemsetCount.
    return {"items": list(counts), "count": [getattr(count, "itemset_count", count) for count in counts.values()]}


def _with_rules(source: Input, rules: list[Any], queries: Columns | None) -> Listing:
    require_one_class(source, rules)
    columns = attribute_columns(rules, _ATTRIBUTES)
    size = one_size(source, columns.pop("size"))
    if size == 0 and not any(columns["count"]):  # A Rule that was made without figures has zeros in their place.
        columns = {side: columns[side] for side in SIDES}
    return exact_listing(source, rules=columns, queries=queries, size=size or None)
