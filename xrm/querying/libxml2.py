"""Evaluating an XPath in libxml2, a piece of the document at a time where the expression allows."""

import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from statistics import fmean
from typing import Any

from elementpath.xpath_tokens import XPathToken
from lxml import etree

from xrm.logic.formulas import NUMBER
from xrm.querying.downlevel import AGGREGATES, COUNTS, FIGURES, NotXPath1, Translation, as_number, downlevel
from xrm.querying.trees import Tree
from xrm.xml.parsing import NAMESPACES, Element

_CALLS = AGGREGATES | {"distinct-values"}


class Evaluation:
    """Its methods raise NotXPath1 for what is better left to elementpath."""

    def __init__(self, tree: Tree, variables: Mapping[str, Any]) -> None:
        self._tree, self._variables = tree, variables
        self._known: dict[int, list[Any]] = {}

    def items(self, token: XPathToken) -> list[Any]:
        if token.symbol in _CALLS and len(token) == 1:
            values = self._values(token)
            is_spelt = token.symbol in ("max", "min", "distinct-values") and self._translated(token[0]).kind != "texts"
            return [plain_number(float(each)) for each in values] if is_spelt else values
        translation = self._translated(token)
        # An element is of use to the caller only in the whole tree.
        translation.is_by_child &= token.symbol in ("/", "//") and token[-1].symbol in ("@", "text")
        return self._run(translation, _item)

    def _values(self, token: XPathToken) -> list[Any]:
        """The document's own figures stay text: libxml2 may read another spelling as another number."""
        if id(token) not in self._known:
            is_call = token.symbol in _CALLS and len(token) == 1
            self._known[id(token)] = self._call(token) if is_call else self._run(self._translated(token), _text)
        return self._known[id(token)]

    def _call(self, token: XPathToken) -> list[Any]:
        name, argument = token.symbol, token[0]
        if name in ("count", "exists", "empty"):
            count = len(self._values(argument)) if argument.symbol == "distinct-values" else self._count(argument)
            return [{"count": count, "exists": count > 0, "empty": count == 0}[name]]
        kind = self._translated(argument).kind
        if (name, kind) == ("distinct-values", "texts"):
            return list(dict.fromkeys(self._values(argument)))
        if kind != "figures" or not all(map(NUMBER.fullmatch, spellings := dict.fromkeys(self._values(argument)))):
            raise NotXPath1
        if name in ("sum", "avg"):
            numbers = list(map(float, self._values(argument)))
            return [plain_number((math.fsum if name == "sum" else fmean)(numbers))] if numbers or name == "sum" else []
        spelling_of = {float(each): each for each in spellings}
        if name == "distinct-values" or not spelling_of:
            return list(spelling_of.values())
        return [spelling_of[max(spelling_of) if name == "max" else min(spelling_of)]]

    def _count(self, token: XPathToken) -> int:
        translation = self._translated(token)
        if translation.kind not in ("figures", "texts", "nodes"):
            raise NotXPath1
        translation.text = f"count({translation.text})"
        return sum(self._run(translation, int))

    def _translated(self, token: XPathToken) -> Translation:
        return downlevel(token, self._variables, self._values)

    def _run(self, translation: Translation, convert: Callable[[Any], Any]) -> list[Any]:
        def among(context: object, nodes: list[Any], number: float, as_numbers: bool) -> bool:
            texts = map(_text, nodes)
            return not translation.sets[int(number)].isdisjoint(map(as_number, texts) if as_numbers else texts)

        def select(root: Element) -> list[Any]:
            extensions = {(None, "among"): among}
            try:
                path = etree.XPath(translation.text, namespaces=NAMESPACES, extensions=extensions, regexp=False)
                found = path(root, **translation.strings)
            except etree.XPathError as error:  # one of libxml2's limits
                raise NotXPath1 from error
            return list(map(convert, found if isinstance(found, list) else [found]))

        if not translation.has_paths and self._known:  # then the document has been read for its parts
            return select(etree.Element("nothing"))
        return self._tree.gather(select) if translation.is_by_child else select(self._tree.root)


def _text(node: Any) -> str:
    return str(node) if isinstance(node, str) else "".join(node.itertext()) if len(node) else node.text or ""


def _item(found: Any) -> Any:
    if isinstance(found, str):
        return typed(getattr(found, "attrname", None), str(found))
    return plain_number(found) if isinstance(found, float) else found


def typed(name: str | None, text: str) -> Any:
    """The value of an attribute."""
    try:
        return int(text) if name in COUNTS else float(text) if name in FIGURES else text
    except ValueError:
        return text


def plain_number(value: float | Decimal) -> float:
    is_whole = isinstance(value, int) or (abs(float(value)) < 2**53 and value == int(value))
    return int(value) if is_whole else float(value)
