"""An XPath's items as text, XML or JSON. Rules and queries are shown with their references resolved."""

import io
import json
import math
from html import escape
from itertools import groupby
from typing import Any

from lxml import etree

from xrm.base.messages import printable
from xrm.cli.display import aligned
from xrm.display.summary import shown as shown_rows
from xrm.errors import InvalidDocument, Problem
from xrm.kinds import readable
from xrm.model.document import Document
from xrm.model.schema import NAMESPACE, VERSION
from xrm.model.tags import COMPLETE, DECISION_LIST, QUERY, RULE, WEIGHTED_MODEL
from xrm.querying.trees import Tree
from xrm.xml.parsing import Element, local_name, qualified, token
from xrm.xml.reader import load
from xrm.xml.structure import TAGS
from xrm.xml.xml_file import XmlFile


def formatted(items: list[Any], tree: Tree, format: str, *, is_one_value: bool) -> str:
    """Spell the items in this format. Where the XPath can only give one value, JSON has the value and no array."""
    if format == "xml":
        return "".join(_as_xml(item) + "\n" for item in items)
    tags = [_result_tag(item, tree) for item in items]
    matches = dict.fromkeys(item for item, tag in zip(items, tags, strict=True) if tag)
    document, row_of = _excerpt(tree, matches)
    shown: list[Any] = []
    for tag, pairs in groupby(zip(tags, items, strict=True), key=lambda pair: pair[0]):
        run = [item for _, item in pairs]
        if tag:
            shown += _shown_results(document, tag, [row_of[item] for item in run], format)
        elif format == "json":
            shown += [_jsonable(item) for item in run]
        else:
            shown += [printable(_text(item)) for item in run]
    if format == "text":
        return "".join(line + "\n" for line in shown)
    return json.dumps(shown[0] if is_one_value and len(shown) == 1 else shown) + "\n"


def _result_tag(item: Any, tree: Tree) -> str:
    """Give the tag of an item that is one of the document's queries or rules, and an empty text for any other."""
    if not etree.iselement(item) or item.getparent() is not tree.root:
        return ""
    tag = local_name(item)
    return tag if tag in (QUERY, RULE) else ""


def _shown_results(document: Document, tag: str, rows: list[int], format: str) -> list[Any]:
    """Give these rules or queries as records for JSON, or as the lines of a table."""
    table = document.rule_table[rows] if tag == RULE else document.query_table[rows]
    if format == "text":
        return aligned(shown_rows(document, table).get_columns())
    frame_of = readable.rules if tag == RULE else readable.queries
    return frame_of(document, table).to_dicts()


def _excerpt(tree: Tree, matches: dict[Element, None]) -> tuple[Document, dict[Element, int]]:
    """Make a document of just the matches and what they refer to, and give the row of each match in that document."""
    if not matches:
        return Document(), {}
    root = tree.root
    rules = [match for match in matches if match.tag == qualified(RULE)]
    side_tags = [qualified("antecedent"), qualified("consequent")]
    sides = {token(side.text) for rule in rules for side in rule.iterchildren(*side_tags)}
    queries = [
        query for query in root.iterchildren(qualified(QUERY)) if token(query.get("id")) in sides or query in matches
    ]
    about_all_results = {"minsup", "minconf", COMPLETE, DECISION_LIST, WEIGHTED_MODEL}
    declarations = root.iterchildren(*map(qualified, TAGS - {QUERY, RULE} - about_all_results))
    data = _document_of(root, [*declarations, *queries, *rules])
    document, problems, _ = load(XmlFile(io.BytesIO(data)), "")
    if problems:
        unlocated = [Problem("the document", None, "/XRM", each.code, each.message) for each in problems]
        headline = "the matches cannot be shown, since the document is not valid; xrm validate gives the lines"
        raise InvalidDocument(unlocated, headline)
    row_of = {query: row for row, query in enumerate(queries)}
    row_of.update({rule: row for row, rule in enumerate(rules)})
    return document, row_of


def _document_of(root: Element, children: list[Element]) -> bytes:
    """Spell a document of some of the root's children; if possible in the plain spelling, which is read fastest."""
    lines = "\n".join(map(_xml, children))
    if root.nsmap.get(None) != NAMESPACE:
        return f'<x:XRM xmlns:x="{NAMESPACE}" version="{VERSION}">{lines}</x:XRM>'.encode()
    for tag in (QUERY, RULE):
        lines = lines.replace(f'\n<{tag} xmlns="{NAMESPACE}"', f"\n<{tag}")
    return f'<XRM xmlns="{NAMESPACE}" version="{VERSION}">\n{lines}\n</XRM>'.encode()


def _as_xml(item: Any) -> str:
    return _xml(item) if etree.iselement(item) else escape(_text(item), quote=False)


def _xml(element: Element) -> str:
    return etree.tostring(element, encoding="unicode", with_tail=False)


def _text(item: Any) -> str:
    """Spell one item. An element that holds only text is shown as that text."""
    if etree.iselement(item):
        return _xml(item) if len(item) or item.text is None else item.text
    if isinstance(item, str):
        return item
    if type(item) is float:
        return str(item)
    return json.dumps(_jsonable(item), ensure_ascii=False)


def _jsonable(item: Any) -> Any:
    """Turn an item into values that JSON has, which has neither elements nor infinities."""
    if isinstance(item, dict):
        return {str(key): _jsonable(value) for key, value in item.items()}
    if isinstance(item, list):
        return list(map(_jsonable, item))
    if isinstance(item, float) and not math.isfinite(item):
        return None
    return _text(item) if etree.iselement(item) else item
