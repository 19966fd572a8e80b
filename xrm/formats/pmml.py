"""PMML's AssociationModel: versions 3.0 to 4.4 are read, and 4.4 is written."""

import io
import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from typing import IO
from xml.parsers import expat

import numpy as np
import polars as pl
from lxml import etree

from xrm.base.lists import flattened, nested
from xrm.base.messages import quoted
from xrm.errors import InputError
from xrm.formats.common import exporting
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import SIDES, Listing
from xrm.formats.common.plugins import Format
from xrm.kinds.itemsets import item_atom
from xrm.model.declarations import Threshold
from xrm.model.document import Document
from xrm.model.tables import measure_column
from xrm.xml import value_markup
from xrm.xml.parsing import SAFE, Element
from xrm.xml.refusals import Refusal, explain
from xrm.xml.xml_file import xml_file_of

_ATTRIBUTES = {
    "Item": ("id", "value", "field", "category"),
    "Itemset": ("id", "support"),
    "AssociationRule": ("id", *SIDES, "support", "confidence", "lift", "leverage", "affinity"),
}
_CHUNK = 2**20

_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<PMML xmlns="http://www.dmg.org/PMML-4_4" version="4.4">
 <Header><Application name="xrm" version="{version}"/></Header>
 <DataDictionary numberOfFields="2">
  <DataField name="transaction" optype="categorical" dataType="string"/>
  <DataField name="item" optype="categorical" dataType="string"/>
 </DataDictionary>
 <AssociationModel functionName="associationRules" numberOfTransactions="{size}" minimumSupport="{minsup}" \
minimumConfidence="{minconf}" numberOfItems="{items}" numberOfItemsets="{sets}" numberOfRules="{rules}">
  <MiningSchema><MiningField name="transaction" usageType="group"/><MiningField name="item"/></MiningSchema>
  <Output><OutputField name="recommendation" optype="categorical" dataType="string" feature="consequent" \
algorithm="exclusiveRecommendation"/></Output>
"""


class Pmml(Format):
    endings = (".pmml",)

    def recognises(self, source: Input) -> bool:
        return bool(re.search(r"<(?:[\w.-]+:)?PMML[\s>]", source.head.replace("\0", "")))

    def read(self, source: Input) -> list[Listing]:
        try:
            with xml_file_of(io.BytesIO(source.content)) as vetted:
                data = vetted.read(0, vetted.size)
            return list(_Reader(source, data).listings())
        except Refusal as refusal:
            raise source.error(str(refusal), refusal.line) from None
        except etree.XMLSyntaxError as error:
            raise source.error(explain(error)[1], error.lineno) from None

    def write(self, document: Document, file: IO[bytes]) -> None:
        document = exporting.of_baskets(document, "PMML", with_queries=True)
        queries, rules, names = document.query_table, document.rule_table, exporting.used_names(document)
        if (size := next((each.size for each in document.referentials), None)) is None:
            raise InputError(
                "PMML needs the number of baskets, which these results do not tell; run xrm convert with --size"
            )
        exporting.require("PMML", rules, "support", "confidence")
        # Readers want the same attributes on every rule.
        optional = [rules["lift"], *(measure_column(rules, name) for name in ("leverage", "affinity")), rules["id"]]
        optional = [column for column in optional if rules.height and not column.has_nulls()]
        kept = ["count", "support", "confidence", *(column.name for column in optional)]
        exporting.say_dropped("PMML", document, kept, with_queries=True)
        if rules.height == 1:
            logging.getLogger("xrm").info(
                "arules' read.PMML fails on a model with just one rule; other readers take it."
            )
        minsup = _threshold(document.minsups, pl.concat([rules["support"], queries["support"]]))
        minconf = _threshold(document.minconfs, rules["confidence"])
        items = [(n, value_markup.text(name)) for n, name in enumerate(names, 1) if name is not None]
        totals = {"items": len(items), "sets": queries.height, "rules": rules.height}
        file.write(_HEAD.format(version=version("xrm"), size=size, minsup=minsup, minconf=minconf, **totals).encode())
        # With `field` and `category`, no reader takes the item a=b for the field a.
        file.writelines(
            f'  <Item id="{n}" value="{name}" field="item" category="{name}"/>\n'.encode() for n, name in items
        )
        references = exporting.side_texts(document, (f'<ItemRef itemRef="{n + 1}"/>' for n in range(len(names))), "")
        sets = queries.select("support", numberOfItems=pl.col("atoms").list.len(), references=references)
        attributes = map(_attribute, ["id", "numberOfItems", "support"])
        exporting.write_lines(
            file, sets.with_row_index("id", 1), "  <Itemset", *attributes, ">", pl.col("references"), "</Itemset>"
        )
        table = rules.select(pl.col(SIDES) + 1, "support", "confidence").hstack(optional)
        table = table.with_columns(pl.col(pl.String).str.replace_many(value_markup.ESCAPES))
        exporting.write_lines(file, table, "  <AssociationRule", *map(_attribute, table.columns), "/>")
        file.write(b" </AssociationModel>\n</PMML>\n")


def _threshold(stated: tuple[Threshold, ...], figures: pl.Series) -> str:
    """PMML requires one, so without a claim it is the lowest figure."""
    return value_markup.number(
        max((each.value for each in stated), default=next(iter(figures.drop_nulls().bottom_k(1)), 0))
    )


def _attribute(name: str) -> pl.Expr:
    return pl.format(f' {name}="{{}}"', name)


class _Reader:
    """Takes a model's children into columns as they arrive, so that the tree stays small."""

    def __init__(self, source: Input, data: bytes) -> None:
        self._source, self._data, self._seen = source, data, dict.fromkeys(_ATTRIBUTES, 0)
        self._line_of = cache(self._all_lines)

    def listings(self) -> Iterator[Listing]:
        parser = etree.XMLPullParser(("start",), tag="{*}AssociationModel", remove_blank_text=True, **SAFE)
        models: list[tuple[Element, dict[str, list[pl.DataFrame]]]] = []
        for start in range(0, len(self._data), _CHUNK):
            parser.feed(self._data[start : start + _CHUNK])
            models += [(model, defaultdict(list)) for _, model in parser.read_events()]
            for model, pieces in models:
                self._take(model, pieces, len(model) - 1)
        root = parser.close()
        if not models or etree.QName(root).localname != "PMML":
            raise self._source.error("there is no PMML AssociationModel here")
        for model, pieces in models:
            if etree.QName(model).namespace != etree.QName(root).namespace:
                raise self._source.error(
                    "this is a GUHA model: its formulas and four-fold tables are not association rules",
                    model.sourceline,
                )
            self._take(model, pieces, len(model))
            yield self._listing(model, *(pl.concat(pieces[tag], how="diagonal") for tag in _ATTRIBUTES))

    def _take(self, model: Element, pieces: dict[str, list[pl.DataFrame]], complete: int) -> None:
        namespace = etree.QName(model).namespace
        prefix, namespaces = ("p:", {"p": namespace}) if namespace else ("", {})
        unfinished = model[-1] if 0 <= complete < len(model) else None

        def select(path: str) -> list[str | None]:
            return list(model.xpath(path.replace("~", prefix), namespaces=namespaces, smart_strings=False))

        for number, (tag, names) in enumerate(_ATTRIBUTES.items()):
            rows = list(model.iterchildren(f"{{{namespace or ''}}}{tag}"))
            columns = {}
            for name in names:
                values = select(f"~{tag}/@{name}") if rows else []
                if len(values) < len(rows):
                    values = [row.get(name) for row in rows] if values else [None] * len(rows)
                columns[name] = pl.Series(values, dtype=pl.String)
            if tag == "Itemset":
                references, lengths = select("~Itemset/~ItemRef/@itemRef"), list(map(len, rows))
                if len(references) != sum(lengths):
                    lists = [[each.get("itemRef", "") for each in row.iterchildren("{*}ItemRef")] for row in rows]
                    references, lengths = [each for own in lists for each in own], list(map(len, lists))
                columns["references"] = nested(pl.Series(references, dtype=pl.String), np.array(lengths, np.int64))
            height = len(rows) - bool(rows and rows[-1] is unfinished)
            places = 3 * np.arange(self._seen[tag], self._seen[tag] + height) + number
            pieces[tag].append(pl.DataFrame(columns).head(height).with_columns(line=pl.Series(places)))
            self._seen[tag] += height
        del model[: max(complete, 0)]

    def _all_lines(self) -> dict[str, list[int]]:
        """libxml2's line numbers stop at 65,535."""
        lines, parser = defaultdict(list), expat.ParserCreate("utf-8")
        parser.StartElementHandler = lambda tag, _: lines[tag.rpartition(":")[2]].append(parser.CurrentLineNumber)
        parser.Parse(self._data, True)
        return lines

    def _line(self, place: int) -> int:
        return self._line_of()[list(_ATTRIBUTES)[place % 3]][place // 3]

    def _listing(self, model: Element, items: pl.DataFrame, sets: pl.DataFrame, rules: pl.DataFrame) -> Listing:
        source = self._source
        source.line_of = self._line
        for table, tag in (items, "Item"), (sets, "Itemset"):
            is_taken = ~pl.col("id").is_first_distinct() | pl.col("id").is_null()
            source.refuse(table, is_taken, f"is not an {tag} id of its own", "id")
        source.refuse(items, pl.col("value").is_null(), "is an Item without a value", "id")
        references, lengths = flattened(sets["references"])
        cells = pl.DataFrame(
            {"line": sets["line"].gather(np.repeat(np.arange(sets.height), lengths)), "id": references}
        )
        source.refuse(cells, ~pl.col("id").is_in(items["id"].implode()), "is not the id of an Item", "id")
        for side in SIDES:
            source.refuse(
                rules, ~pl.col(side).is_in(sets["id"].implode()).fill_null(False), "is not the id of an Itemset", side
            )
        is_categorical = (pl.col("field").n_unique() > 1) & (pl.col("value") == pl.col("category"))
        name = pl.when(is_categorical).then(pl.concat_str("field", "value", separator="=")).otherwise("value")
        names = dict(items.select("id", name).iter_rows())
        is_used = sets["id"].is_in(pl.concat(rules.select(SIDES).get_columns()).implode())
        is_side = pl.lit(is_used) & (pl.col("support").is_null() | is_used.all())
        queries = sets.select("line", "support", items="id", auxiliary=pl.when(is_side).then(True))

        def figure(name: str) -> float | None:
            try:
                return float(model.attrib[name]) if name in model.attrib else None
            except ValueError:
                raise InputError(f"{source.name}: {name} is {quoted(model.attrib[name])}, which is no number") from None

        size = figure("numberOfTransactions")
        return Listing(
            lambda ids: ids.to_frame("id").join(sets, "id", "left", maintain_order="left")["references"],
            rules=rules if rules.height or figure("minimumConfidence") else None,
            queries=queries,
            atom_of=lambda id: item_atom(names[id]),
            size=int(size) if size and 0 < size < 2**53 else None,
            minsup=figure("minimumSupport"),
            minconf=figure("minimumConfidence") or None,
            parameters=(("source-algorithm", algorithm),) if (algorithm := model.get("algorithmName")) else (),
        )
