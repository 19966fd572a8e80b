"""An XPath's items as text, XML or JSON. Rules and queries are shown with their references resolved."""

import io
import json
import math
from itertools import groupby
from typing import Any
from xml.sax.saxutils import escape

import polars as pl
from lxml import etree

from xrm.base.messages import printable
from xrm.checks.findings import QUERY, RULE
from xrm.cli.display import aligned
from xrm.display.summary import shown as shown_rows
from xrm.errors import InvalidDocument, Problem
from xrm.model import readable
from xrm.model.document import Document
from xrm.model.schema import NAMESPACE
from xrm.querying.trees import Tree
from xrm.xml.parsing import Element, local_name, qualified, token
from xrm.xml.reader import load
from xrm.xml.source import Source
from xrm.xml.structure import TAGS


def formatted(items: list[Any], tree: Tree, format: str, *, is_one_value: bool) -> str:
    if format == "xml":
        return "".join((_xml(item) if etree.iselement(item) else escape(_text(item))) + "\n" for item in items)

    def kind(item: Any) -> str:
        return local_name(item) if etree.iselement(item) and item.getparent() is tree.root else ""

    kinds = list(map(kind, items))
    document, rows = _excerpt(
        tree, {item: None for item, tag in zip(items, kinds, strict=True) if tag in (QUERY, RULE)}
    )
    shown: list[Any] = []
    for tag, pairs in groupby(zip(kinds, items, strict=True), key=lambda pair: pair[0]):
        run = [item for _, item in pairs]
        if tag not in (QUERY, RULE):
            shown += map(_jsonable, run) if format == "json" else (printable(_text(item)) for item in run)
            continue
        table: pl.DataFrame = (document.rule_table if tag == RULE else document.query_table)[
            list(map(rows.__getitem__, run))
        ]
        frame_of = readable.rules if tag == RULE else readable.queries
        shown += (
            frame_of(document, table).to_dicts()
            if format == "json"
            else aligned(shown_rows(document, table).get_columns())
        )
    if format == "text":
        return "".join(line + "\n" for line in shown)
    return json.dumps(shown[0] if is_one_value and len(shown) == 1 else shown) + "\n"


def _excerpt(tree: Tree, matches: dict[Element, None]) -> tuple[Document, dict[Element, int]]:
    """A document of just the matches and what they refer to, and the row of each match in it."""
    if not matches:
        return Document(), {}
    root = tree.root
    rules = [match for match in matches if match.tag == qualified(RULE)]
    sides = {
        token(side.text)
        for rule in rules
        for side in rule.iterchildren(qualified("antecedent"), qualified("consequent"))
    }
    queries = [
        query for query in root.iterchildren(qualified(QUERY)) if token(query.get("id")) in sides or query in matches
    ]
    declarations = root.iterchildren(*map(qualified, TAGS - {QUERY, RULE, "minsup", "minconf"}))
    children = "".join(map(_xml, [*declarations, *queries, *rules]))
    data = f'<x:XRM xmlns:x="{NAMESPACE}" version="1.0">{children}</x:XRM>'.encode()
    document, problems, _ = load(Source(io.BytesIO(data)), "")
    if problems:
        headline = "the matches cannot be shown, since the document is not valid; xrm validate gives the lines"
        raise InvalidDocument(
            [Problem("the document", None, "/XRM", each.code, each.message) for each in problems], headline
        )
    return document, {element: row for elements in (queries, rules) for row, element in enumerate(elements)}


def _xml(element: Element) -> str:
    return etree.tostring(element, encoding="unicode", with_tail=False)


def _text(item: Any) -> str:
    if etree.iselement(item):
        return _xml(item) if len(item) or item.text is None else item.text
    return (
        item
        if isinstance(item, str)
        else str(item)
        if type(item) is float
        else json.dumps(_jsonable(item), ensure_ascii=False)
    )


def _jsonable(item: Any) -> Any:
    if isinstance(item, dict):
        return {str(key): _jsonable(value) for key, value in item.items()}
    if isinstance(item, list):
        return list(map(_jsonable, item))
    if isinstance(item, float) and not math.isfinite(item):
        return None
    return _text(item) if etree.iselement(item) else item
