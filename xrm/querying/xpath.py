"""XPath 3.1 with XRM as the default namespace and figures as numbers, run by the fastest engine that can."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from xrm.querying import by_elementpath, by_saxon
from xrm.querying.by_libxml2 import Evaluation, SlowInLibxml2
from xrm.querying.casting import NotForSaxon
from xrm.querying.downlevel import NotXPath1
from xrm.querying.syntax import Parser, explaining_errors
from xrm.querying.trees import Tree
from xrm.xml.parsing import Element

_SINGLE_VALUED_OPERATOR = re.compile(r"!?=|[<>]=?|eq|ne|[lg][te]|and|or|[+-]|i?div|mod|\|\||some|every")


class XPath:
    """A parsed expression. Making one checks the syntax."""

    def __init__(self, expression: str) -> None:
        self.expression = expression
        parser = Parser()
        with explaining_errors(expression):
            self._parsed = parser.parse(expression)
        self._extents = parser.extents

    @property
    def gives_one_value(self) -> bool:
        """Whether the expression's form shows that the result has at most one item."""
        outermost = self._parsed
        while outermost.symbol in ("(", "=>") and len(outermost) > 0:
            outermost = outermost[-1] if outermost.symbol == "(" else outermost[1]
        signature = getattr(outermost, "sequence_types", None)
        if signature:
            result_type = signature[-1]
            return not result_type.endswith(("*", "+"))
        is_product = outermost.symbol == "*" and len(outermost) == 2  # and not the wildcard
        return is_product or outermost.label == "literal" or bool(_SINGLE_VALUED_OPERATOR.fullmatch(outermost.symbol))

    def items(self, tree: Tree, variables: Mapping[str, Any]) -> list[Any]:
        """Give the result as lxml elements and built-in values."""
        is_xpath_1 = False
        try:
            return self.items_by_libxml2(tree, variables, must_be_linear=True)
        except SlowInLibxml2:
            is_xpath_1 = True
        except NotXPath1:
            pass
        with suppress(NotForSaxon):
            return self.items_by_saxon(tree, variables)
        if is_xpath_1:
            with suppress(NotXPath1):
                return self.items_by_libxml2(tree, variables)
        return self.items_by_elementpath(tree.root, variables)

    def items_by_libxml2(self, tree: Tree, variables: Mapping[str, Any], *, must_be_linear: bool = False) -> list[Any]:
        """Give the result, or raise NotXPath1. With `must_be_linear`, raise SlowInLibxml2 before any slow search."""
        if tree.has_plus_signs:
            raise NotXPath1
        return Evaluation(tree, variables, must_be_linear=must_be_linear).items(self._parsed)

    def items_by_saxon(self, tree: Tree, variables: Mapping[str, Any]) -> list[Any]:
        """Give the result, or raise NotForSaxon."""
        return by_saxon.evaluate(self.expression, self._parsed, self._extents, tree, variables)

    def items_by_elementpath(self, root: Element, variables: Mapping[str, Any]) -> list[Any]:
        """Give the result of any expression."""
        return by_elementpath.evaluate(self.expression, root, variables)
