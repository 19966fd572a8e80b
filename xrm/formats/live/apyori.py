"""What apyori returns: a record for each itemset, with the rules that split the itemset."""

from itertools import chain
from typing import Any

import numpy as np

from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.live.sides import attribute_columns, exact_listing, library_of, require_one_class

_RULE_ATTRIBUTES = {"antecedent": "items_base", "consequent": "items_add", "confidence": "confidence", "lift": "lift"}


def recognises(results: object) -> bool:
    if not isinstance(results, list):
        return False
    return library_of(results[0]) == "apyori" and hasattr(results[0], "ordered_statistics")


def read(source: Input, records: Any) -> Listing:
    require_one_class(source, records)
    itemsets = attribute_columns(records, {"items": "items", "support": "support", "rules": "ordered_statistics"})
    rules_of_each = itemsets.pop("rules")
    rules = attribute_columns(list(chain.from_iterable(rules_of_each)), _RULE_ATTRIBUTES)
    rules["support"] = np.repeat(itemsets["support"], list(map(len, rules_of_each))).tolist()
    return exact_listing(source, rules=rules, queries=itemsets)
