"""mlxtend's frames of rules and of itemsets, and their CSV."""

import re
from collections.abc import Callable
from typing import IO, Any

import polars as pl

from xrm.figures.measures import by_formula, contingency
from xrm.formats.common import exporting
from xrm.formats.common.cells import listing_of
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import SIDES, Listing
from xrm.formats.common.plugins import Format
from xrm.model.document import Document
from xrm.model.pruning import is_of_rules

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


def pandas_frame(document: Document, pandas: Any) -> Any:
    """Give the frame that mlxtend would, in which each set of items is a frozenset."""

    def as_sets(baskets: Document) -> Any:
        names = pl.Series(exporting.used_names(baskets), dtype=pl.String)
        lists = baskets.query_atoms.to_column(names)
        return pandas.Series(map(frozenset, lists.to_list()), dtype=object).to_numpy()

    table, sets = _table(document, as_sets)
    columns = {}
    for column in table:
        holds_query_rows = column.dtype == pl.UInt32
        columns[column.name] = sets[column.to_numpy()] if holds_query_rows else column.to_numpy()
    return pandas.DataFrame(columns)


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
