"""mlxtend's frames of rules and of itemsets, and their CSV."""

import re
from collections.abc import Callable
from typing import IO, Any

import polars as pl

from xrm.base.lists import flattened, nested
from xrm.errors import InputError
from xrm.figures.measures import by_formula, contingency
from xrm.formats.common import exporting
from xrm.formats.common.cells import listing_of
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import SIDES, Listing
from xrm.formats.common.plugins import Format
from xrm.io import as_document
from xrm.model.document import Document
from xrm.model.pruning import is_of_rules, without_rules

_HEADER = re.compile(r'(?im)^(?:.*[,;|\t])?"? ?(?:antecedents|itemsets)"?(?:[,;|\t].*)?$')
_NAMES = {
    "antecedents": "antecedent",
    "consequents": "consequent",
    "itemsets": "items",
    "antecedent support": "antecedent_support",
    "consequent support": "consequent_support",
}
_MEASURES = ["representativity", "leverage", "conviction", "zhangs_metric", "jaccard", "certainty", "kulczynski"]


class Mlxtend(Format):
    def recognises(self, source: Input) -> bool:
        return bool(_HEADER.search(source.head))

    def read(self, source: Input) -> list[Listing]:
        table = source.columns(_HEADER)
        if "antecedents" in table and "consequents" in table:
            table = table.drop("items", "itemsets", *SIDES, strict=False)
        elif "itemsets" in table:
            table = table.drop("items", strict=False)
        else:
            raise source.error("there is no column 'itemsets', and no 'antecedents' and 'consequents'")
        return [listing_of(source, table.rename(_NAMES, strict=False))]

    def write(self, document: Document, file: IO[bytes]) -> None:
        def spell(document: Document) -> pl.Series:
            inner = exporting.side_texts(document, map(repr, exporting.used_names(document)), ", ")
            return ("frozenset({" + inner + "})").replace("frozenset({})", "frozenset()")

        table, sets = _table(document, spell)
        spelt = table.with_columns(sets.gather(each).alias(each.name) for each in table if each.dtype == pl.UInt32)
        exporting.buffered(file, spelt.write_csv)


def to_mlxtend(document: object, /, *, queries: bool = False) -> Any:
    """A pandas frame like that of mlxtend's `association_rules`; with `queries` or no rules, of its `apriori`."""
    try:
        import pandas as pd
    except ImportError:
        raise InputError("mlxtend's frames are pandas frames, and pandas is not installed") from None

    def as_sets(document: Document) -> Any:
        atoms, lengths = flattened(document.query_table["atoms"])
        lists = nested(pl.Series(exporting.used_names(document), dtype=pl.String).gather(atoms), lengths)
        return pd.Series(map(frozenset, lists.to_list()), dtype=object).to_numpy()

    found = as_document(document)
    table, sets = _table(without_rules(found) if queries else found, as_sets)
    return pd.DataFrame(
        {each.name: sets[each.to_numpy()] if each.dtype == pl.UInt32 else each.to_numpy() for each in table}
    )


def _table(document: Document, spell: Callable[[Document], Any]) -> tuple[pl.DataFrame, Any]:
    """mlxtend's columns, with each set as a row of the query table; and every query as `spell` gives it."""
    document = exporting.of_baskets(document, "mlxtend")
    rules, queries = document.rule_table, document.query_table
    itemsets = queries.with_row_index("itemsets").filter(exporting.listed(document)).select("support", "itemsets")
    exporting.require("mlxtend", rules if is_of_rules(document) else itemsets, "support")
    exporting.say_dropped("mlxtend", document, ["support", "confidence", "lift", *_MEASURES])
    if not is_of_rules(document):
        return itemsets, spell(document)
    cells = contingency(document)
    columns = [rules[side].alias(f"{side}s") for side in SIDES]
    columns += [queries["support"].gather(rules[side]).alias(f"{side} support") for side in SIDES]
    columns += [
        *rules.select("support", "confidence", "lift"),
        *(by_formula(document, cells, name) for name in _MEASURES),
    ]
    return pl.DataFrame(columns), spell(document)
