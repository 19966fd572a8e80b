"""Evaluating an XPath in libxml2, a piece of the document at a time where the expression allows."""

import math
from collections.abc import Callable, Mapping
from statistics import fmean
from typing import Any

from elementpath.xpath_tokens import XPathToken
from lxml import etree

from xrm.logic.formulas import NUMBER
from xrm.querying.calls import is_dynamic_call
from xrm.querying.downlevel import AGGREGATES, NODE_KINDS, NotXPath1, Translation, downlevel
from xrm.querying.inference import Inference
from xrm.querying.trees import Tree
from xrm.querying.values import as_number, attribute_value, plain_number
from xrm.xml.parsing import NAMESPACES, Element

_COMPUTED_IN_PYTHON = AGGREGATES | {"distinct-values"}


class SlowInLibxml2(Exception):
    """libxml2 can run the expression, but might take a time that grows as the square of the document's size."""


class Evaluation:
    """One run of an expression. Its methods raise NotXPath1 for what must be left to an engine for XPath 3.1."""

    def __init__(self, tree: Tree, variables: Mapping[str, Any], *, must_be_linear: bool) -> None:
        self._must_be_linear = must_be_linear
        self._tree = tree
        self._variables = variables
        self._values_by_token: dict[int, list[Any]] = {}

    def items(self, token: XPathToken) -> list[Any]:
        """Give the result of the whole expression, or of one side of a union that is the whole expression."""
        if _is_computed_in_python(token):
            values = self._values(token)
            picks_values = token.symbol in ("max", "min", "distinct-values")
            if picks_values and self._translate(token[0]).kind != "texts":
                return [plain_number(float(spelling)) for spelling in values]
            return values
        if token.symbol == "(" and len(token) == 1 and not is_dynamic_call(token):
            return self.items(token[0])
        if token.symbol in ("|", "union") and Inference(token, self._variables)[token].form == "element":
            return self._united(token)
        translation = self._translate(token)
        # An element is of use to the caller only in the whole tree.
        selects_no_elements = token.symbol in ("/", "//") and token[-1].symbol in ("@", "text")
        translation.is_by_child &= selects_no_elements
        return self._run(translation, _plain)

    def _united(self, union: XPathToken) -> list[Element]:
        """Give the elements of both sides in the document's order. libxml2 would compare every pair of elements."""
        self._translate(union)  # refuses what is not XPath 1.0, before any tree is parsed
        chosen = {element for side in union for element in self.items(side)}
        tags = {element.tag for element in chosen}
        candidates = self._tree.root.iter(*tags) if tags else ()
        return [element for element in candidates if element in chosen]

    def _values(self, token: XPathToken) -> list[Any]:
        """Evaluate a part once. Figures stay text, since libxml2 may read another spelling as another number."""
        if id(token) not in self._values_by_token:
            if _is_computed_in_python(token):
                values = self._call(token.symbol, token[0])
            else:
                values = self._run(self._translate(token), _text)
            self._values_by_token[id(token)] = values
        return self._values_by_token[id(token)]

    def _call(self, name: str, argument: XPathToken) -> list[Any]:
        if name == "count":
            return [self._count(argument)]
        if name == "exists":
            return [self._count(argument) > 0]
        if name == "empty":
            return [self._count(argument) == 0]
        kind = self._translate(argument).kind
        if name == "distinct-values" and kind == "texts":
            return list(dict.fromkeys(self._values(argument)))
        if kind != "figures":
            raise NotXPath1
        return _aggregate(name, self._values(argument))

    def _count(self, token: XPathToken) -> int:
        if token.symbol == "distinct-values":
            return len(self._values(token))
        translation = self._translate(token)
        if translation.kind not in NODE_KINDS:
            raise NotXPath1
        translation.text = f"count({translation.text})"
        return sum(self._run(translation, int))

    def _translate(self, token: XPathToken) -> Translation:
        return downlevel(token, self._variables, self._values)

    def _run(self, translation: Translation, convert: Callable[[Any], Any]) -> list[Any]:
        def among(context: object, nodes: list[Any], set_number: float, as_numbers: bool) -> bool:
            texts = map(_text, nodes)
            values = map(as_number, texts) if as_numbers else texts
            return not translation.sets[int(set_number)].isdisjoint(values)

        def may_be_slow(context: object) -> bool:
            if self._must_be_linear:
                raise SlowInLibxml2
            return True

        functions = {"among": among, "may-be-slow": may_be_slow, "give-up": _give_up, "divisor": _divisor}
        extensions: Any = {(None, name): function for name, function in functions.items()}

        def select(root: Element) -> list[Any]:
            try:
                path = etree.XPath(translation.text, namespaces=NAMESPACES, extensions=extensions, regexp=False)
                found = path(root, **translation.strings)
            except etree.XPathError as error:  # one of libxml2's limits
                raise NotXPath1 from error
            items = found if isinstance(found, list) else [found]
            return list(map(convert, items))

        was_read_for_parts = bool(self._values_by_token)
        if was_read_for_parts and not translation.has_paths:
            return select(etree.Element("nothing"))
        if translation.is_by_child:
            return self._tree.gather(select)
        if self._must_be_linear and not translation.is_linear:
            raise SlowInLibxml2
        return select(self._tree.root)


def _is_computed_in_python(token: XPathToken) -> bool:
    return token.symbol in _COMPUTED_IN_PYTHON and len(token) == 1


def _aggregate(name: str, figures: list[str]) -> list[Any]:
    """Compute sum, avg, max, min or distinct-values. The last three give figures as the document spells them."""
    spellings = dict.fromkeys(figures)
    if not all(map(NUMBER.fullmatch, spellings)):
        raise NotXPath1
    if name == "sum":
        return [plain_number(math.fsum(map(float, figures)))]
    if not figures:
        return []
    if name == "avg":
        return [plain_number(fmean(map(float, figures)))]
    spelling_of = {float(spelling): spelling for spelling in spellings}
    if name == "distinct-values":
        return list(spelling_of.values())
    extreme = max(spelling_of) if name == "max" else min(spelling_of)
    return [spelling_of[extreme]]


def _give_up(context: object) -> bool:
    raise NotXPath1


def _divisor(context: object, number: float) -> float:
    """Let a divisor pass unless it is zero, by which XPath 3.1 divides a double but not a count."""
    if number == 0:
        raise NotXPath1
    return number


def _text(node: Any) -> str:
    """Give the string value of an element, an attribute or a text node."""
    if isinstance(node, str):
        return str(node)
    if len(node) == 0:
        return node.text or ""
    return "".join(node.itertext())


def _plain(found: Any) -> Any:
    """Give what lxml found as an element or a built-in value."""
    if isinstance(found, str):
        return attribute_value(getattr(found, "attrname", None), str(found))
    if isinstance(found, float):
        return plain_number(found)
    return found
