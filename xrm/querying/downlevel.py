"""From a parsed XPath 3.1 expression to XPath 1.0, where the two mean the same. Anything doubtful is left alone."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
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


class NotXPath1(Exception):
    pass


class _Typed(NamedTuple):
    text: str
    kind: Kind


@dataclass
class Translation:
    variables: Mapping[str, Any]
    text: str = ""
    strings: dict[str, str] = field(default_factory=dict)

    def of(self, token: XPathToken, context: Kind | None, *, is_compared: bool = False) -> _Typed:
        """`context` is the kind of the context node; None for the document, where lxml does not start."""
        symbol, arity = token.symbol, len(token)
        if token.label == "literal":
            return self._constant(token.value)
        if symbol == "$" and token[0].value in self.variables:
            return self._constant(self.variables[str(token[0].value)])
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
            return _Typed(f"{name}({', '.join(self._as(each, context, accepted) for each in token)})", kind)
        return self._path(token, context)

    def _as(self, token: XPathToken, context: Kind | None, kinds: tuple[str, ...], is_compared: bool = False) -> str:
        value = self.variables.get(str(token[0].value)) if token.symbol == "$" else None
        if isinstance(value, Untyped) and "string" not in kinds and NUMBER.fullmatch(value):
            return self._constant(float(value)).text
        found = self.of(token, context, is_compared=is_compared)
        if found.kind not in kinds:
            raise NotXPath1
        return found.text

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
        kinds = [self.of(side, context, is_compared=symbol != "!=").kind for side in token]
        is_numeric = any(kind in _NUMERIC for kind in kinds)
        if not is_numeric and symbol not in ("=", "!="):
            raise NotXPath1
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
        if symbol in ("/", "//") and token:
            start = self._nodes(token[0], context) if len(token) == 2 else _Typed("", "nodes")
            step = self._step(token[-1], start.kind)
            return _Typed(start.text + symbol + step.text, step.kind)
        if symbol == "[":
            return self._filtered(self._nodes(token[0], context), token[1])
        step = self._step(token, context or "nodes")
        return step if context else _Typed("/" + step.text, step.kind)

    def _filtered(self, nodes: _Typed, predicate: XPathToken) -> _Typed:
        return _Typed(f"{nodes.text}[{self.of(predicate, nodes.kind).text}]", nodes.kind)

    def _step(self, token: XPathToken, context: Kind) -> _Typed:
        symbol = token.symbol
        if symbol == "[" and token[0].symbol not in (".", ".."):
            return self._filtered(self._step(token[0], context), token[1])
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
            return _Typed(prefix + name, "figures" if name in FIGURES else "nodes" if name in _FLAGS else "texts")
        if token.symbol == "*" and not token and prefix:
            return _Typed("*", "nodes")
        if token.symbol == "text":
            return _Typed("text()", "texts")
        raise NotXPath1


def downlevel(tree: XPathToken, variables: Mapping[str, Any]) -> Translation:
    """Raises NotXPath1 where the meaning might change."""
    translation = Translation(variables)
    translation.text = translation.of(tree, None).text
    if translation.text.rstrip(")").endswith("."):  # this can be the document node, which lxml leaves out
        raise NotXPath1
    return translation
