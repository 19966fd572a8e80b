"""From a parsed XPath 3.1 expression to XPath 1.0, where the two mean the same. Anything doubtful is left alone.

libxml2 would work out `//minconf` in `//Association-Rule[@confidence > //minconf]` again for each rule. So a part that
is the same wherever it stands is asked for first, and its value takes its place.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import permutations
from typing import Any, Literal, NamedTuple, TypeAlias

from elementpath.xpath_tokens import XPathToken

from xrm.logic.formulas import NUMBER
from xrm.querying.trees import Untyped
from xrm.xml.markup import number

COUNTS = frozenset({"count", "size", "precision", "arity"})
FIGURES = COUNTS | {"support", "confidence", "lift", "measure", "minsup", "minconf"}
_FLAGS = frozenset({"closed", "maximal", "auxiliary"})
# The schema gives these a value even where they are left out, which libxml2 would not see.
_DEFAULTED = frozenset({"type", "counting", "quantifier"})

Kind: TypeAlias = Literal["figures", "texts", "nodes", "number", "string", "boolean"]
_NODES, _NUMERIC, _TEXTUAL = ("figures", "texts", "nodes"), ("figures", "number"), ("texts", "string")
_ANY = (*_NODES, "number", "string", "boolean")
# A function's name in 1.0, what its arguments may be, and what it gives.
_FUNCTIONS: dict[str, tuple[str, tuple[str, ...], Kind]] = {
    "count": ("count", _NODES, "number"),
    "sum": ("sum", ("figures",), "number"),
    "exists": ("boolean", _NODES, "boolean"),
    "empty": ("not", _NODES, "boolean"),
    **{name: (name, _ANY, "boolean") for name in ("not", "boolean", "true", "false")},
    **{name: (name, (), "number") for name in ("position", "last")},
    **{name: (name, _TEXTUAL, "boolean") for name in ("contains", "starts-with")},
    **{name: (name, _TEXTUAL, "string") for name in ("concat", "substring-before", "substring-after")},
    **{name: (name, (*_NODES, "string"), "string") for name in ("string", "normalize-space")},
    "local-name": ("local-name", _NODES, "string"),
    "string-length": ("string-length", _TEXTUAL, "number"),
    "number": ("number", _NUMERIC, "number"),
}
_BOTH_NODES = (["texts", "texts"], ["figures", "figures"])
AGGREGATES = frozenset({"count", "sum", "max", "min", "avg", "exists", "empty"})
_DOWNWARD = frozenset({"@", "attribute", "child", "descendant", "descendant-or-self", "self"})


class NotXPath1(Exception):
    pass


class _Typed(NamedTuple):
    text: str
    kind: Kind


@dataclass
class Translation:
    variables: Mapping[str, Any]
    values_of: Callable[[XPathToken], list[Any]]
    """Evaluates a part that does not depend on its context."""
    text: str = ""
    kind: Kind = "nodes"
    strings: dict[str, str] = field(default_factory=dict)
    sets: list[frozenset[str | float]] = field(default_factory=list)
    """`among(nodes, n, as_numbers)` asks whether a node's value is in set n."""
    has_paths: bool = False
    is_by_child: bool = True
    """Whether each child of the root can be searched without the others."""

    def of(self, token: XPathToken, context: Kind | None, *, is_compared: bool = False) -> _Typed:
        """`context` is the kind of the context node; None for the document, where lxml does not start."""
        symbol, arity = token.symbol, len(token)
        if token.label == "literal":
            return self._constant(token.value)
        if symbol == "$" and token[0].value in self.variables:
            return self._constant(self.variables[str(token[0].value)])
        if symbol in AGGREGATES and arity == 1 and (context is None or _is_absolute(token[0])):
            if not (values := self.values_of(token) or ["NaN"] * is_compared):
                raise NotXPath1
            is_truth = symbol in ("exists", "empty")
            return _Typed(f"{values[0]}()".lower(), "boolean") if is_truth else self._figure(values[0])
        if symbol == "(" and arity == 1:
            inner = self.of(token[0], context, is_compared=is_compared)
            return _Typed(f"({inner.text})", inner.kind)
        if symbol in ("and", "or"):
            return _Typed(f" {symbol} ".join(self.of(side, context).text for side in token), "boolean")
        if symbol in ("=", "!=", "<", "<=", ">", ">="):
            return self._comparison(token, context)
        if symbol in ("+", "-", "*", "div") and arity:
            if arity == 2 and list(token.iter("(decimal)")) and not list(token.iter("(name)")):
                raise NotXPath1  # 3.1 computes with decimals exactly
            # An absent figure gives nothing in 3.1 and NaN in 1.0. Only a comparison treats those alike.
            sides = [self._as(side, context, _NUMERIC if is_compared else ("number",), is_compared) for side in token]
            return _Typed(f" {symbol} ".join(sides if arity == 2 else ["0", *sides]).join("()"), "number")
        if symbol in ("|", "union"):
            left, right = (self._nodes(side, context) for side in token)
            return _Typed(f"{left.text} | {right.text}", left.kind if left.kind == right.kind else "nodes")
        if symbol in _FUNCTIONS and (arity or context or symbol in ("true", "false")):
            name, accepted, kind = _FUNCTIONS[symbol]
            if (arity > 2 and symbol != "concat") or (arity == 2 and symbol == "sum"):
                raise NotXPath1
            self.is_by_child &= symbol not in ("position", "last")
            return _Typed(f"{name}({', '.join(self._as(each, context, accepted) for each in token)})", kind)
        return self._path(token, context)

    def _as(self, token: XPathToken, context: Kind | None, kinds: tuple[str, ...], is_compared: bool = False) -> str:
        value = self.variables.get(str(token[0].value)) if token.symbol == "$" else None
        if isinstance(value, Untyped) and "string" not in kinds and NUMBER.fullmatch(value):
            return self._constant(float(value)).text
        if context and kinds in (_NUMERIC, _TEXTUAL) and _is_absolute(token):
            is_fit = self._aside().of(token, context).kind in kinds
            if is_fit and len(values := self.values_of(token)) == 1:
                return (self._figure if kinds == _NUMERIC else self._constant)(values[0]).text
        found = self.of(token, context, is_compared=is_compared)
        if found.kind not in kinds:
            raise NotXPath1
        return found.text

    def _aside(self) -> "Translation":
        """For learning a part's kind without using it."""
        return Translation(self.variables, self.values_of)

    def _figure(self, value: float | str) -> _Typed:
        return _Typed(f"number({self._constant(value).text})", "number")

    def _constant(self, value: object) -> _Typed:
        if isinstance(value, str):
            self.strings[name := f"s{len(self.strings)}"] = str(value)
            return _Typed(f"${name}", "string")
        if isinstance(value, int | float | Decimal) and not isinstance(value, bool) and math.isfinite(value):
            # As text, so that libxml2 reads it just as it reads an equal figure in the document.
            return _Typed(f"({number(float(value))})", "number")
        raise NotXPath1

    def _comparison(self, token: XPathToken, context: Kind | None) -> _Typed:
        symbol = token.symbol
        kinds = [self._aside().of(side, context, is_compared=symbol != "!=").kind for side in token]
        is_numeric = any(kind in _NUMERIC for kind in kinds)
        if not is_numeric and symbol not in ("=", "!="):
            raise NotXPath1
        for own, other in permutations(token) if context and symbol == "=" and kinds in _BOTH_NODES else ():
            if _is_absolute(other) and (len(values := self.values_of(other)) != 1 or is_numeric):
                self.sets.append(frozenset(map(as_number, values) if is_numeric else values))
                arguments = len(self.sets) - 1, f"{str(is_numeric).lower()}()"
                return _Typed("among({}, {}, {})".format(self.of(own, context).text, *arguments), "boolean")
        sides = [self._as(side, context, _NUMERIC if is_numeric else _TEXTUAL, symbol != "!=") for side in token]
        if kinds == ["figures", "figures"] and symbol in ("=", "!="):  # 1.0 would compare their spellings
            single = [number for number, side in enumerate(token) if side.symbol == "@"]
            if symbol == "!=" or not single:
                raise NotXPath1
            sides[single[0]] = f"number({sides[single[0]]})"
        return _Typed(f" {symbol} ".join(sides), "boolean")

    def _nodes(self, token: XPathToken, context: Kind | None) -> _Typed:
        found = self.of(token, context)
        if found.kind not in _NODES:
            raise NotXPath1
        return found

    def _path(self, token: XPathToken, context: Kind | None) -> _Typed:
        symbol = token.symbol
        self.has_paths = True
        if symbol in ("/", "//") and token:
            self.is_by_child &= len(token) == 2 or context is None
            start = self._nodes(token[0], context) if len(token) == 2 else _Typed("", "nodes")
            step = self._step(token[-1], start.kind)
            return _Typed(start.text + symbol + step.text, step.kind)
        if symbol == "[":
            return self._filtered(self._nodes(token[0], context), token[1])
        step = self._step(token, context or "nodes")
        return step if context else _Typed("/" + step.text, step.kind)

    def _filtered(self, nodes: _Typed, predicate: XPathToken) -> _Typed:
        condition = self.of(predicate, nodes.kind)
        self.is_by_child &= nodes.kind != "nodes" and condition.kind != "number"  # the root, or a position
        return _Typed(f"{nodes.text}[{condition.text}]", nodes.kind)

    def _step(self, token: XPathToken, context: Kind) -> _Typed:
        symbol = token.symbol
        if symbol == "[" and token[0].symbol not in (".", ".."):
            return self._filtered(self._step(token[0], context), token[1])
        self.is_by_child &= symbol != ".." and (token.label != "axis" or symbol in _DOWNWARD)
        if symbol in (".", ".."):
            return _Typed(symbol, context if symbol == "." else "nodes")
        if (symbol == "@" or token.label == "axis") and symbol != "namespace" and len(token) == 1:
            is_attribute = symbol in ("@", "attribute")
            test = self._test(token[0], "" if is_attribute else "x:")
            return _Typed(("@" if is_attribute else f"{symbol}::") + test.text, test.kind)
        return self._test(token, "x:")

    def _test(self, token: XPathToken, prefix: str) -> _Typed:
        if token.symbol == ":" and prefix and token[0].value == "xrm":
            token = token[1]
        if token.symbol == "(name)" and (name := str(token.value)) not in _DEFAULTED:
            self.is_by_child &= name != "version"  # every piece's root has one
            is_opaque = name in _FLAGS or name == "XRM"
            return _Typed(prefix + name, "figures" if name in FIGURES else "nodes" if is_opaque else "texts")
        if token.symbol == "*" and not token and prefix:
            return _Typed("*", "nodes")
        if token.symbol == "text":
            return _Typed("text()", "texts")
        raise NotXPath1


def as_number(text: str) -> float:
    return float(text) if NUMBER.fullmatch(text.strip()) else math.nan


def _is_absolute(token: XPathToken) -> bool:
    if token.symbol in ("/", "//") and len(token) == 1:
        return True
    if token.symbol in ("|", "union"):
        return all(map(_is_absolute, token))
    return token.symbol in ("/", "//", "[", "(") and len(token) > 0 and _is_absolute(token[0])


def downlevel(
    tree: XPathToken, variables: Mapping[str, Any], values_of: Callable[[XPathToken], list[Any]]
) -> Translation:
    """Raises NotXPath1 where the meaning might change."""
    translation = Translation(variables, values_of)
    translation.text, translation.kind = translation.of(tree, None)
    translation.is_by_child &= translation.kind in ("figures", "texts")
    if translation.text.rstrip(")").endswith("."):  # this can be the document node, which lxml leaves out
        raise NotXPath1
    return translation
