"""From a parsed XPath 3.1 expression to XPath 1.0, where the two mean the same. Anything doubtful is left alone.

Where 3.1 has an error, 1.0 often has an answer: it takes the first of several nodes, and divides by zero. Only the data
can show those cases, so the translation calls `give-up()` or `divisor()` there, and another engine gives the verdict.

libxml2 would work out `//minconf` in `//Association-Rule[@confidence > //minconf]` again for each rule. So a part that
is the same wherever it stands is asked for first, and its value takes its place.
"""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import permutations
from typing import Any, Literal, NamedTuple, TypeAlias

from elementpath.xpath_tokens import XPathToken

from xrm.logic.formulas import NUMBER
from xrm.querying.inference import is_absolute
from xrm.querying.trees import Untyped
from xrm.querying.values import DEFAULTED, FIGURES, FLAGS, as_number
from xrm.xml.value_markup import number

Kind: TypeAlias = Literal["figures", "texts", "nodes", "number", "string", "boolean"]
"""What a part gives: nodes that hold numbers, nodes that hold text, any other nodes, or one value."""
Kinds: TypeAlias = tuple[Kind, ...]

NODE_KINDS: Kinds = ("figures", "texts", "nodes")
_NUMERIC: Kinds = ("figures", "number")
_TEXTUAL: Kinds = ("texts", "string")
_ANY: Kinds = (*NODE_KINDS, "number", "string", "boolean")

AGGREGATES = frozenset({"count", "sum", "max", "min", "avg", "exists", "empty"})
_AXES_WITHOUT_DUPLICATES = frozenset({"@", "attribute", "child", "self"})
_DOWNWARD_AXES = _AXES_WITHOUT_DUPLICATES | {"descendant", "descendant-or-self"}
# libxml2 finds such nodes out of order, and compares two nodes' places by walking from one sibling to the other.
_FROM_EVERY_DEPTH = re.compile(r"//(child::)?(\*|text\(\))(\[|\)*/)")
_MOST_NODES_FOR_A_STEP_UP = 10_000  # libxml2 compares all pairs of so many parents in a tenth of a second


class _Function(NamedTuple):
    name: str
    """The function's name in XPath 1.0."""
    takes: Kinds
    gives: Kind
    takes_single_items: bool = False
    max_arguments: float = 1


_FUNCTIONS = {
    "count": _Function("count", NODE_KINDS, "number"),
    "sum": _Function("sum", ("figures",), "number"),
    "exists": _Function("boolean", NODE_KINDS, "boolean"),
    "empty": _Function("not", NODE_KINDS, "boolean"),
    "not": _Function("not", _ANY, "boolean"),
    "boolean": _Function("boolean", _ANY, "boolean"),
    "true": _Function("true", (), "boolean"),
    "false": _Function("false", (), "boolean"),
    "position": _Function("position", (), "number"),
    "last": _Function("last", (), "number"),
    "contains": _Function("contains", _TEXTUAL, "boolean", takes_single_items=True, max_arguments=2),
    "starts-with": _Function("starts-with", _TEXTUAL, "boolean", takes_single_items=True, max_arguments=2),
    "substring-before": _Function("substring-before", _TEXTUAL, "string", takes_single_items=True, max_arguments=2),
    "substring-after": _Function("substring-after", _TEXTUAL, "string", takes_single_items=True, max_arguments=2),
    "concat": _Function("concat", _TEXTUAL, "string", takes_single_items=True, max_arguments=math.inf),
    "string": _Function("string", (*NODE_KINDS, "string"), "string", takes_single_items=True),
    "normalize-space": _Function("normalize-space", (*NODE_KINDS, "string"), "string", takes_single_items=True),
    "local-name": _Function("local-name", NODE_KINDS, "string", takes_single_items=True),
    "string-length": _Function("string-length", _TEXTUAL, "number", takes_single_items=True),
    "number": _Function("number", _NUMERIC, "number", takes_single_items=True),
}


class NotXPath1(Exception):
    """XPath 1.0 might give another result than XPath 3.1."""


class _Part(NamedTuple):
    """A part of the expression, in XPath 1.0."""

    text: str
    kind: Kind


@dataclass
class Translation:
    """An expression in XPath 1.0, with what running it takes.

    In the methods, `context` is the kind of the context node; or None for the document, where lxml does not start.
    `is_compared` says that a part's value goes straight into a comparison, which treats nothing and NaN alike.
    """

    variables: Mapping[str, Any]
    values_of: Callable[[XPathToken], list[Any]]
    """Evaluates a part that does not depend on its context."""
    text: str = ""
    kind: Kind = "nodes"
    strings: dict[str, str] = field(default_factory=dict)
    """The variables that stand for string constants, which so need no quoting."""
    sets: list[frozenset[str | float]] = field(default_factory=list)
    """`among(nodes, n, as_numbers)` asks whether a node's value is in set n."""
    has_paths: bool = False
    is_by_child: bool = True
    """Whether each child of the root can be searched without the others."""
    is_linear: bool = True
    """Whether libxml2 takes linear time on the whole tree. To drop duplicates, libxml2 compares every pair of nodes.

    Where only the data can tell, the text calls `may-be-slow()`.
    """

    def translate(self, token: XPathToken, context: Kind | None, *, is_compared: bool = False) -> _Part:
        """Translate any part of the expression."""
        symbol = token.symbol
        if token.label == "literal":
            return self._constant(token.value)
        if symbol == "$" and token[0].value in self.variables:
            return self._constant(self.variables[str(token[0].value)])
        if symbol in AGGREGATES and len(token) == 1 and (context is None or is_absolute(token[0])):
            return self._aggregate(token, is_compared)
        if symbol == "(" and len(token) == 1:
            inner = self.translate(token[0], context, is_compared=is_compared)
            return _Part(f"({inner.text})", inner.kind)
        if symbol in ("and", "or"):
            left, right = (self.translate(side, context) for side in token)
            return _Part(f"{left.text} {symbol} {right.text}", "boolean")
        if symbol in ("=", "!=", "<", "<=", ">", ">="):
            return self._comparison(token, context)
        if symbol in ("+", "-", "*", "div") and len(token) > 0:
            return self._arithmetic(token, context, is_compared)
        if symbol in ("|", "union"):
            self.is_linear = False
            left, right = (self._nodes(side, context) for side in token)
            return _Part(f"{left.text} | {right.text}", left.kind if left.kind == right.kind else "nodes")
        if symbol in _FUNCTIONS and (len(token) > 0 or context or symbol in ("true", "false")):
            return self._call(token, context)
        return self._path(token, context)

    def _constant(self, value: object) -> _Part:
        if isinstance(value, str):
            name = f"s{len(self.strings)}"
            self.strings[name] = str(value)
            return _Part(f"${name}", "string")
        if isinstance(value, int | float | Decimal) and not isinstance(value, bool) and math.isfinite(value):
            # As text, so that libxml2 reads the number just as it reads an equal figure in the document.
            return _Part(f"({number(float(value))})", "number")
        raise NotXPath1

    def _figure(self, value: float | str) -> _Part:
        return _Part(f"number({self._constant(value).text})", "number")

    def _aggregate(self, token: XPathToken, is_compared: bool) -> _Part:
        values = self.values_of(token)
        if token.symbol in ("exists", "empty"):
            return _Part(_truth(values[0]), "boolean")
        if values:
            return self._figure(values[0])
        if is_compared:
            return self._figure("NaN")
        raise NotXPath1

    def _arithmetic(self, token: XPathToken, context: Kind | None, is_compared: bool) -> _Part:
        has_decimals = list(token.iter("(decimal)"))
        has_names = list(token.iter("(name)"))
        if len(token) == 2 and has_decimals and not has_names:
            raise NotXPath1  # 3.1 computes with decimals exactly
        # An absent figure gives nothing in 3.1 and NaN in 1.0.
        kinds: Kinds = _NUMERIC if is_compared else ("number",)
        sides = [self._single(side, context, kinds, is_compared) for side in token]
        left, right = sides if len(sides) == 2 else ["0", *sides]
        is_nonzero = token[-1].label == "literal" and token[-1].value != 0
        if token.symbol == "div" and not is_nonzero:
            right = f"divisor(number({right}))"
        return _Part(f"({left} {token.symbol} {right})", "number")

    def _call(self, token: XPathToken, context: Kind | None) -> _Part:
        function = _FUNCTIONS[token.symbol]
        if len(token) > function.max_arguments:
            raise NotXPath1
        if token.symbol in ("position", "last"):
            self.is_by_child = False
        if function.takes_single_items:
            arguments = [self._single(argument, context, function.takes) for argument in token]
        else:
            arguments = [self._operand(argument, context, function.takes).text for argument in token]
        return _Part(f"{function.name}({', '.join(arguments)})", function.gives)

    def _single(self, token: XPathToken, context: Kind | None, kinds: Kinds, is_compared: bool = False) -> str:
        """Translate an operand for which several items are an error."""
        operand = self._operand(token, context, kinds, is_compared)
        if operand.kind not in NODE_KINDS or token.symbol in (".", "@"):
            return operand.text
        return f"({operand.text})[last() = 1 or give-up()]"

    def _operand(self, token: XPathToken, context: Kind | None, kinds: Kinds, is_compared: bool = False) -> _Part:
        """Translate an operand that must be of one of these kinds."""
        variable = self.variables.get(str(token[0].value)) if token.symbol == "$" else None
        if isinstance(variable, Untyped) and "string" not in kinds and NUMBER.fullmatch(variable):
            operand = self._constant(float(variable))
        elif context and kinds in (_NUMERIC, _TEXTUAL) and self._is_one_fixed_value(token, context, kinds):
            (value,) = self.values_of(token)
            operand = self._figure(value) if kinds == _NUMERIC else self._constant(value)
        else:
            operand = self.translate(token, context, is_compared=is_compared)
        if operand.kind not in kinds:
            raise NotXPath1
        return operand

    def _is_one_fixed_value(self, token: XPathToken, context: Kind, kinds: Kinds) -> bool:
        return is_absolute(token) and self._kind_of(token, context) in kinds and len(self.values_of(token)) == 1

    def _kind_of(self, token: XPathToken, context: Kind | None, is_compared: bool = False) -> Kind:
        """Learn a part's kind without using the part."""
        aside = Translation(self.variables, self.values_of)
        return aside.translate(token, context, is_compared=is_compared).kind

    def _comparison(self, token: XPathToken, context: Kind | None) -> _Part:
        symbol = token.symbol
        is_compared = symbol != "!="  # NaN differs from everything, where nothing differs from nothing
        left_kind, right_kind = (self._kind_of(side, context, is_compared) for side in token)
        is_numeric = left_kind in _NUMERIC or right_kind in _NUMERIC
        if not is_numeric and symbol not in ("=", "!="):
            raise NotXPath1  # 1.0 cannot order texts
        if symbol == "=" and left_kind == right_kind and left_kind in ("texts", "figures"):
            for own, other in permutations(token):
                if is_absolute(other) and (is_numeric or len(self.values_of(other)) != 1):
                    return self._membership(own, other, context, is_numeric)

        if context is None and left_kind == right_kind == "figures":  # libxml2 compares every pair
            self.is_linear = False
        kinds = _NUMERIC if is_numeric else _TEXTUAL
        left, right = (self._operand(side, context, kinds, is_compared).text for side in token)
        if left_kind == right_kind == "figures" and symbol in ("=", "!="):
            # 1.0 would compare the spellings, unless one side is made a number. Only an attribute is surely single.
            if symbol == "=" and token[0].symbol == "@":
                left = f"number({left})"
            elif symbol == "=" and token[1].symbol == "@":
                right = f"number({right})"
            else:
                raise NotXPath1
        return _Part(f"{left} {symbol} {right}", "boolean")

    def _membership(self, own: XPathToken, fixed: XPathToken, context: Kind | None, is_numeric: bool) -> _Part:
        """Translate `own = fixed` into a look-up in a set, so that following references takes linear time."""
        values = self.values_of(fixed)
        set_number = len(self.sets)
        self.sets.append(frozenset(map(as_number, values) if is_numeric else values))
        nodes = self.translate(own, context)
        return _Part(f"among({nodes.text}, {set_number}, {_truth(is_numeric)})", "boolean")

    def _nodes(self, token: XPathToken, context: Kind | None) -> _Part:
        part = self.translate(token, context)
        if part.kind not in NODE_KINDS:
            raise NotXPath1
        return part

    def _path(self, token: XPathToken, context: Kind | None) -> _Part:
        symbol = token.symbol
        self.has_paths = True
        if symbol in ("/", "//") and len(token) > 0:
            is_from_root = len(token) == 1
            if is_from_root and context is not None:
                self.is_by_child = False
                self.is_linear = False
            if symbol == "//" and not is_from_root and context is None:
                self.is_linear = False
            start = _Part("", "nodes") if is_from_root else self._nodes(token[0], context)
            if symbol == "/" and token[-1].symbol == ".." and not is_from_root and context is None:
                return self._parents(start)
            step = self._step(token[-1], start.kind)
            return _Part(start.text + symbol + step.text, step.kind)
        if _is_filter(token):
            return self._filtered(self._nodes(token[0], context), token[1])
        step = self._step(token, context or "nodes")
        return step if context else _Part("/" + step.text, step.kind)

    def _parents(self, nodes: _Part) -> _Part:
        """Translate a step up, which is quick from a few nodes. Only the run can show whether the nodes are few."""
        self.is_by_child = False
        return _Part(f"({nodes.text})[last() <= {_MOST_NODES_FOR_A_STEP_UP} or may-be-slow()]/..", "nodes")

    def _filtered(self, nodes: _Part, predicate: XPathToken) -> _Part:
        condition = self.translate(predicate, nodes.kind)
        may_filter_root = nodes.kind == "nodes"
        is_position = condition.kind == "number"
        if may_filter_root or is_position:
            self.is_by_child = False
        return _Part(f"{nodes.text}[{condition.text}]", nodes.kind)

    def _step(self, token: XPathToken, context: Kind) -> _Part:
        symbol = token.symbol
        if _is_filter(token) and token[0].symbol not in (".", ".."):
            return self._filtered(self._step(token[0], context), token[1])
        if symbol == ".":
            return _Part(".", context)
        if symbol == "..":
            self.is_by_child = False
            self.is_linear = False
            return _Part("..", "nodes")
        if token.label == "axis" and symbol not in _DOWNWARD_AXES:
            self.is_by_child = False
        if token.label == "axis" and symbol not in _AXES_WITHOUT_DUPLICATES:
            self.is_linear = False
        if symbol in ("@", "attribute") and len(token) == 1:
            test = self._node_test(token[0], prefix="")
            return _Part(f"@{test.text}", test.kind)
        if token.label == "axis" and symbol != "namespace" and len(token) == 1:
            test = self._node_test(token[0], prefix="x:")
            return _Part(f"{symbol}::{test.text}", test.kind)
        return self._node_test(token, prefix="x:")

    def _node_test(self, token: XPathToken, prefix: str) -> _Part:
        """Translate a name, `*` or `text()`. An attribute's name has no prefix."""
        if token.symbol == ":" and prefix and token[0].value == "xrm":
            token = token[1]
        if token.symbol == "(name)" and token.value not in DEFAULTED:  # libxml2 would not see a default
            name = str(token.value)
            if name == "version":  # every piece's root has one
                self.is_by_child = False
            return _Part(prefix + name, _kind_named(name))
        if token.symbol == "*" and len(token) == 0 and prefix:
            return _Part("*", "nodes")
        if token.symbol == "text":
            return _Part("text()", "texts")
        raise NotXPath1


def _is_filter(token: XPathToken) -> bool:
    """Tell whether a token is `nodes[condition]`. An array, such as `[first, second]`, has the same symbol."""
    return token.symbol == "[" and token.label != "array"


def _kind_named(name: str) -> Kind:
    if name in FIGURES:
        return "figures"
    if name in FLAGS or name == "XRM":
        return "nodes"
    return "texts"


def _truth(value: bool) -> str:
    return "true()" if value else "false()"


def downlevel(
    parsed: XPathToken, variables: Mapping[str, Any], values_of: Callable[[XPathToken], list[Any]]
) -> Translation:
    """Translate an expression, or raise NotXPath1 where the meaning might change."""
    translation = Translation(variables, values_of)
    translation.text, translation.kind = translation.translate(parsed, None)
    translation.is_by_child &= translation.kind in ("figures", "texts")
    translation.is_linear &= not _FROM_EVERY_DEPTH.search(translation.text)
    if translation.text.rstrip(")").endswith("."):  # this can be the document node, which lxml leaves out
        raise NotXPath1
    return translation
