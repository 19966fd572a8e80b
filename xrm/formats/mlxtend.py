"""mlxtend's frames of rules and of itemsets, and their CSV."""

from collections.abc import Callable
from typing import IO, Any

import polars as pl

from xrm.figures.measures import by_formula, contingency
from xrm.formats.common import columns, exporting, figures
from xrm.formats.common.headers import find_header
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import TABLE_OPTIONS, Format
from xrm.model.document import Document
from xrm.model.pruning import is_of_rules
from xrm.model.tables import SIDES

_MEASURES = ["representativity", "leverage", "conviction", "zhangs_metric", "jaccard", "certainty", "kulczynski"]
_QUERY_ROW = pl.UInt32  # the type of the columns that hold sets


class Mlxtend(Format):
    options = TABLE_OPTIONS

    def recognises(self, source: Input) -> bool:
        header = find_header(source)
        return header is not None and header.has("antecedents", "antecedants", "itemsets")

    def read(self, source: Input) -> list[Listing]:
        if not self.recognises(source):
            raise source.error("this is not mlxtend's table, which has a column 'antecedents' or 'itemsets'")
        results = columns.results_in(source)
        for each in results:
            _refuse_null_values(source, each.rows)
        return [columns.listing_of(source, results)]

    def write(self, document: Document, file: IO[bytes]) -> None:
        table, sets = _table(document, _as_frozenset_texts)
        sides = [sets.gather(column).alias(column.name) for column in table if column.dtype == _QUERY_ROW]
        exporting.buffered(file, table.with_columns(sides).write_csv)


def _refuse_null_values(source: Input, rows: pl.DataFrame) -> None:
    """Refuse rules whose representativity, the share of the baskets that were counted, is below 1."""
    if "representativity" in rows:
        cause = (
            "is a representativity below 1: with null_values=True, mlxtend counts each figure on other baskets, "
            "which XRM cannot state. Mine with null_values=False"
        )
        is_partial = figures.values_of(rows["representativity"], keep_rows=True) < 1
        source.refuse(rows, is_partial, cause, "representativity")


def _as_frozenset_texts(document: Document) -> pl.Series:
    inner = exporting.side_texts(document, map(repr, exporting.used_names(document)), ", ")
    return ("frozenset({" + inner + "})").replace("frozenset({})", "frozenset()")


def pandas_frame(document: Document, pandas: Any) -> Any:
    """Give the frame that mlxtend would, in which each set of items is a frozenset."""

    def as_sets(baskets: Document) -> Any:
        names = pl.Series(exporting.used_names(baskets), dtype=pl.String)
        lists = baskets.query_atoms.to_column(names)
        return pandas.Series(map(frozenset, lists.to_list()), dtype=object).to_numpy()

    table, sets = _table(document, as_sets)
    arrays = {}
    for column in table:
        arrays[column.name] = sets[column.to_numpy()] if column.dtype == _QUERY_ROW else column.to_numpy()
    return pandas.DataFrame(arrays)


def _table(document: Document, spell: Callable[[Document], Any]) -> tuple[pl.DataFrame, Any]:
    """Give mlxtend's columns, with each set as a row of the query table; and every query as `spell` gives the query."""
    document = exporting.of_baskets(document, "mlxtend")
    table = _rules(document) if is_of_rules(document) else _itemsets(document)
    exporting.require("mlxtend", table, "support")
    exporting.say_dropped("mlxtend", document, ["support", "confidence", "lift", *_MEASURES])
    return table, spell(document)


def _itemsets(document: Document) -> pl.DataFrame:
    numbered = document.query_table.with_row_index("itemsets")
    return numbered.filter(exporting.listed(document)).select("support", "itemsets")


def _rules(document: Document) -> pl.DataFrame:
    rules = document.rule_table
    supports = document.query_table["support"]
    counts = contingency(document)
    sides = [rules[side].alias(f"{side}s") for side in SIDES]
    side_supports = [supports.gather(rules[side]).alias(f"{side} support") for side in SIDES]
    measures = [by_formula(document, counts, name) for name in _MEASURES]
    return pl.DataFrame([*sides, *side_supports, *rules.select("support", "confidence", "lift"), *measures])
