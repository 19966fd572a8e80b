"""Writing itemsets and their rules as a PMML 4.4 AssociationModel that arules, pypmml and JPMML all accept."""

import logging
from importlib.metadata import version
from typing import IO

import polars as pl

from xrm.base.front_end import call
from xrm.errors import InputError
from xrm.formats.common import exporting
from xrm.model.declarations import Threshold
from xrm.model.document import Document
from xrm.model.tables import SIDES, measure_column
from xrm.xml import value_markup

_START = """<?xml version="1.0" encoding="UTF-8"?>
<PMML xmlns="http://www.dmg.org/PMML-4_4" version="4.4">
 <Header><Application name="xrm" version="{version}"/></Header>
 <DataDictionary numberOfFields="2">
  <DataField name="transaction" optype="categorical" dataType="string"/>
  <DataField name="item" optype="categorical" dataType="string"/>
 </DataDictionary>
 <AssociationModel functionName="associationRules" numberOfTransactions="{size}" minimumSupport="{minsup}" \
minimumConfidence="{minconf}" numberOfItems="{items}" numberOfItemsets="{itemsets}" numberOfRules="{rules}">
  <MiningSchema><MiningField name="transaction" usageType="group"/><MiningField name="item"/></MiningSchema>
  <Output><OutputField name="recommendation" optype="categorical" dataType="string" feature="consequent" \
algorithm="exclusiveRecommendation"/></Output>
"""
_END = " </AssociationModel>\n</PMML>\n"


def write(document: Document, file: IO[bytes]) -> None:
    """Write the model. Ids are rows, counted from 1. Raises InputError for a result that PMML cannot state."""
    document = exporting.of_baskets(document, "PMML", with_queries=True)
    rules = document.rule_table
    if not document.referentials or document.referentials[0].size is None:
        raise InputError(
            f"PMML needs the number of baskets, which these results do not tell; run {call('convert', size=...)}"
        )
    exporting.require("PMML", rules, "support", "confidence")
    optional = _optional_attributes(rules)
    kept = ["count", "support", "confidence", *(column.name for column in optional)]
    exporting.say_dropped("PMML", document, kept, with_queries=True)
    if rules.height == 1:
        logging.getLogger("xrm").info("arules' read.PMML fails on a model with just one rule; other readers take it.")

    names = exporting.used_names(document)
    file.write(_start(document, items=len(names) - names.count(None)).encode())
    _write_items(names, file)
    _write_itemsets(document, file)
    _write_rules(rules, optional, file)
    file.write(_END.encode())


def _optional_attributes(rules: pl.DataFrame) -> list[pl.Series]:
    """Give the optional columns that are full, since readers want the same attributes on every rule."""
    columns = [rules["lift"], measure_column(rules, "leverage"), measure_column(rules, "affinity"), rules["id"]]
    return [column for column in columns if rules.height and not column.has_nulls()]


def _start(document: Document, *, items: int) -> str:
    rules = document.rule_table
    queries = document.query_table
    return _START.format(
        version=version("xrm"),
        size=document.referentials[0].size,
        minsup=_threshold(document.minsups, pl.concat([rules["support"], queries["support"]])),
        minconf=_threshold(document.minconfs, rules["confidence"]),
        items=items,
        itemsets=queries.height,
        rules=rules.height,
    )


def _threshold(claims: tuple[Threshold, ...], figures: pl.Series) -> str:
    """Give the claimed threshold. PMML requires one, so without a claim the lowest figure stands in."""
    if claims:
        return value_markup.number(max(claim.value for claim in claims))
    lowest = figures.drop_nulls().bottom_k(1)
    return value_markup.number(lowest[0] if len(lowest) else 0)


def _write_items(names: list[str | None], file: IO[bytes]) -> None:
    for id, name in enumerate(names, 1):
        if name is not None:
            text = value_markup.text(name)
            # With `field` and `category`, no reader takes the item a=b for the field a.
            file.write(f'  <Item id="{id}" value="{text}" field="item" category="{text}"/>\n'.encode())


def _write_itemsets(document: Document, file: IO[bytes]) -> None:
    item_references = (f'<ItemRef itemRef="{id}"/>' for id in range(1, len(document.atoms) + 1))
    itemsets = document.query_table.select(
        "support",
        numberOfItems=pl.col("atoms").list.len(),
        references=exporting.side_texts(document, item_references, ""),
    ).with_row_index("id", 1)
    attributes = map(_attribute, ["id", "numberOfItems", "support"])
    exporting.write_lines(file, itemsets, "  <Itemset", *attributes, ">", pl.col("references"), "</Itemset>")


def _write_rules(rules: pl.DataFrame, optional: list[pl.Series], file: IO[bytes]) -> None:
    table = rules.select(pl.col(SIDES) + 1, "support", "confidence").hstack(optional)
    table = table.with_columns(pl.col(pl.String).str.replace_many(value_markup.ESCAPES))
    exporting.write_lines(file, table, "  <AssociationRule", *map(_attribute, table.columns), "/>")


def _attribute(name: str) -> pl.Expr:
    return pl.format(f' {name}="{{}}"', name)
