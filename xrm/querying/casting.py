"""Giving an expression the schema's types, for a Saxon that reads no schema.

Without types, Saxon would compare or sort two figures as text. A type matters only where an operator or a function
takes a node's value. So each such operand is wrapped in a cast that goes by the node's name, and the other text stays.
Where an operand can only be one kind of node, Saxon's compiler drops the other branches of the cast.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from elementpath.xpath_tokens import XPathFunction, XPathToken

from xrm.querying.syntax import Extent
from xrm.querying.values import COUNTS, FIGURES, FLAGS

_COMPARISONS = {"=", "!=", "<", "<=", ">", ">=", "eq", "ne", "lt", "le", "gt", "ge"}
_ARITHMETIC = {"+", "-", "*", "div", "idiv", "mod", "to"}
# These use a node's text as it is spelt.
_JOINING = {"concat", "string-join"}
# What an XPath can reach is settled in one place, by elementpath's refusals. Saxon cannot confine fn:transform.
_REACHING_OUT = re.compile(
    r"""
    ( doc | doc-available | collection | unparsed-text[a-z-]* | parse-xml[a-z-]* | trace | environment-variables?
    | static-base-uri | resolve-uri | transform | function-lookup | load-xquery-module
    ) \s* [(\#]
    """,
    re.VERBOSE,
)
# A reference to one of these, such as `max#1`, has no operand to cast.
_TAKING_ANY_VALUES = {"data", "sort", "max", "min", "sum", "avg", "distinct-values", "index-of"}
_FIGURE_ELEMENTS = {"arity", "measure", "minsup", "minconf"}


class NotForSaxon(Exception):
    """Saxon cannot run the expression with the same result and the same safety."""


class _Wrapper(NamedTuple):
    """Text to put around an operand."""

    operand: XPathToken
    before: str
    after: str


class _Call(NamedTuple):
    function: Any
    arguments: list[XPathToken]
    has_arrow: bool = False


def with_casts(expression: str, extents: Sequence[Extent]) -> str:
    """Rewrite an expression so that, with no schema, it gives what it would give with the schema."""
    tokens = [extent.token for extent in extents]
    if _REACHING_OUT.search(expression) or _may_recurse(extents):
        raise NotForSaxon
    casts = _Casts(tokens)
    extent_of = {id(extent.token): extent for extent in extents}

    insertions = []
    after_arrows = {id(_without_prefix(token[1])) for token in tokens if token.symbol == "=>"}
    distinct = {id(token): token for token in tokens if id(token) not in after_arrows}
    for token in distinct.values():
        for wrapper in casts.wrappers(token):
            if id(wrapper.operand) not in extent_of:
                raise NotForSaxon
            _, start, end = extent_of[id(wrapper.operand)]
            # At one place, endings come before openings, inner endings first, and outer openings first.
            insertions.append((end, 0, -start, wrapper.after))
            insertions.append((start, 1, -end, wrapper.before))

    pieces = []
    copied = 0
    for place, _, _, text in sorted(insertions):
        pieces += [expression[copied:place], text]
        copied = place
    return "".join(pieces) + expression[copied:]


def _may_recurse(extents: Sequence[Extent]) -> bool:
    """Tell whether a function calls a function that it was given. Endless recursion in Saxon aborts the process."""
    for token, start, end in extents:
        if _is_inline_function(token):
            body = (inner.token for inner in extents if start < inner.start and inner.end <= end)
            if any(map(_calls_unknown_function, body)):
                return True
    return False


def _calls_unknown_function(token: XPathToken) -> bool:
    if _is_dynamic_call(token) or (token.symbol == "=>" and _call_of(token) is None):
        return True
    call = _call_of(token)
    if call is None:
        return False
    return any(
        parameter.startswith("function(") and not _is_inline_function(argument)
        for parameter, argument in zip(_parameter_types(call), call.arguments, strict=False)
    )


class _Casts:
    """Finds the operands whose values are taken."""

    def __init__(self, tokens: Sequence[XPathToken]) -> None:
        self._has_maps = any(token.symbol in ("map", "merge", "entry") for token in tokens)
        self._has_functions = any(_is_inline_function(token) or token.symbol == "#" for token in tokens)
        has_arrays = any(token.label == "array" or token.symbol == "array" for token in tokens)
        # An array among the values stands for its members. Looking for arrays would hide an operand's kind from Saxon.
        self._before = " (array:flatten((" if has_arrays else " ((("
        self._after = f")) ! ({_cast_by_name()})) "

    def wrappers(self, token: XPathToken) -> Iterator[_Wrapper]:
        """Give the wrappers for a token's own operands."""
        call = _call_of(token)
        if call is not None:
            yield from self._of_call(call)
        elif token.symbol in _COMPARISONS | _ARITHMETIC:
            yield from self._cast(*token)
        elif token.symbol in ("cast", "castable"):
            yield from self._cast(token[0])
        elif token.label == "map":
            yield from self._cast(*token)  # the keys
        elif _is_dynamic_call(token) and len(token) == 2 and self._has_maps:
            if self._has_functions:  # a map takes a node's value, but a function takes the node
                raise NotForSaxon
            yield from self._cast(token[1])
        elif token.symbol == "?" and len(token) > 0 and token[-1].symbol == "(":
            yield from self._cast(*token[-1])
        elif token.symbol == "#" and _without_prefix(token[0]).value in _TAKING_ANY_VALUES:
            raise NotForSaxon

    def _cast(self, *operands: XPathToken) -> Iterator[_Wrapper]:
        for operand in operands:
            if operand.symbol == "?" and len(operand) == 0:  # an argument that will be given later
                raise NotForSaxon
            if operand.label != "literal":
                yield _Wrapper(operand, self._before, self._after)

    def _of_call(self, call: _Call) -> Iterator[_Wrapper]:
        name = call.function.symbol
        if name == "sort":
            if call.has_arrow and len(call.arguments) == 1:  # no argument in the parentheses to add a key to
                raise NotForSaxon
            yield self._of_sort(call.arguments)
        elif name == "data":
            if not call.arguments:
                yield _Wrapper(call.function, f"({self._before}.{self._after} ! ", ")")
            yield from self._cast(*call.arguments)
        elif name not in _JOINING:
            for parameter, argument in zip(_parameter_types(call), call.arguments, strict=False):
                if parameter.startswith("xs:"):
                    yield from self._cast(argument)

    def _of_sort(self, arguments: list[XPathToken]) -> _Wrapper:
        """Cast the keys of a sort. The items themselves must stay nodes."""
        opening = f"function($_item) {{ {self._before}"
        if len(arguments) == 3:
            return _Wrapper(arguments[2], f"{opening}(", f")($_item){self._after} }}")
        default_collation = ", ()" if len(arguments) == 1 else ""
        return _Wrapper(arguments[-1], "", f"{default_collation}, {opening}$_item{self._after} }}")


def _cast_by_name() -> str:
    """Write the XPath that gives the typed value of the context item."""
    branches = []
    for name in sorted(FIGURES):
        kind = "xs:integer" if name in COUNTS else "xs:double"
        branches.append((f"attribute({name})", f"{kind}(.)"))
        if name in _FIGURE_ELEMENTS:
            branches.append((f"element({name})", f"{kind}(.)"))
    branches += [(f"attribute({name})", "xs:boolean(.)") for name in sorted(FLAGS)]
    branches.append(("attribute()", "if (parent::xrm:*) then string(.) else ."))
    branches.append(("element()", "if (self::xrm:*) then string(.) else ."))
    return "".join(f"if (. instance of {test}) then ({value}) else " for test, value in branches) + "."


def _function_named(token: XPathToken) -> Any:
    """Give the built-in function that a token calls, or None."""
    if token.symbol == "=>":
        return _function_named(token[1])
    token = _without_prefix(token)
    is_builtin = isinstance(token, XPathFunction) and "function" in str(token.label) and not _is_inline_function(token)
    return token if is_builtin else None


def _without_prefix(token: XPathToken) -> XPathToken:
    return token[1] if token.symbol in (":", "Q{") and len(token) == 2 else token


def _call_of(token: XPathToken) -> _Call | None:
    """Give the built-in function and the arguments, if the token is a call, with an arrow or without."""
    function = _function_named(token)
    if function is None or token.symbol in (":", "Q{"):  # a prefixed call is met again, without its prefix
        return None
    if token.symbol == "=>":
        others = token[2][0].get_argument_tokens() if len(token[2]) > 0 else []
        return _Call(function, [token[0], *others], has_arrow=True)
    return _Call(function, list(function))


def _parameter_types(call: _Call) -> Sequence[str]:
    if "constructor" in str(call.function.label) and call.function.symbol not in ("string", "boolean"):
        return ["xs:anyAtomicType?"]
    types: Sequence[str] = call.function.sequence_types[:-1]
    return types


def _is_inline_function(token: XPathToken) -> bool:
    return token.symbol == "function" and getattr(token, "body", None) is not None


def _is_dynamic_call(token: XPathToken) -> bool:
    """Tell whether a token is `$f(...)`. Mere parentheses come before their first operand."""
    return token.symbol == "(" and len(token) > 0 and token[0].span[0] < token.span[0]
