"""Giving an expression the schema's types, for a Saxon that reads no schema.

Without types, Saxon would compare or sort two figures as text. A type matters only where an operator or a function
takes a node's value. So each such operand is wrapped in a cast that goes by the node's name, and the other text stays.
A cast costs several times as much as a comparison, so the cast is left out where `inference` shows it changes nothing.

Saxon would also go through all of `//antecedent` for each query in `//Frequent-Query[@id = //antecedent]`. So such a
path is made into a map beforehand, and the comparison becomes a look-up.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from elementpath.xpath_tokens import XPathToken

from xrm.querying.calls import Call, call_of, is_dynamic_call, is_inline_function, without_prefix
from xrm.querying.inference import ARITHMETIC, COMPARISONS, Inference
from xrm.querying.syntax import Extent
from xrm.querying.values import COUNTS, FIGURE_ELEMENTS, FIGURES, FLAGS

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
# Beside these, `/` may be the root of another tree than the document's. With `#`, any function can be named.
_MAKING_TREES = {"analyze-string", "json-to-xml", "#"}


class NotForSaxon(Exception):
    """Saxon cannot run the expression with the same result and the same safety."""


class _Wrapper(NamedTuple):
    """Text to put around an operand."""

    operand: XPathToken
    before: str
    after: str
    inset: int = 0
    """How many of the operand's characters stay ahead of `before`."""


def with_casts(expression: str, extents: Sequence[Extent], inference: Inference) -> str:
    """Rewrite an expression so that, with no schema, it gives what it would give with the schema."""
    if _REACHING_OUT.search(expression) or _may_recurse(extents, inference):
        raise NotForSaxon
    tokens = [extent.token for extent in extents]
    casts = _Casts(tokens, inference)
    after_arrows = {id(without_prefix(token[1])) for token in tokens if token.symbol == "=>"}
    distinct = {id(token): token for token in tokens if id(token) not in after_arrows}
    wrappers = [wrapper for token in distinct.values() for wrapper in casts.wrappers(token)]

    extent_of = {id(extent.token): extent for extent in extents}
    if any(id(wrapper.operand) not in extent_of for wrapper in wrappers):
        raise NotForSaxon
    placed = [(wrapper, extent_of[id(wrapper.operand)]) for wrapper in wrappers]

    # A path can use the map of a path that ends earlier.
    paths = sorted((extent_of[key] for key in casts.mapped_paths), key=lambda extent: extent.end)
    clauses = []
    for path, start, end in paths:
        inner = [
            (wrapper, at) for wrapper, at in placed if start <= at.start and at.end <= end and at.token is not path
        ]
        nodes = _wrapped(expression, start, end, inner)
        clauses.append(
            f"let {casts.mapped_paths[id(path)]} := map:merge(({nodes}) ! map:entry(string(), true())) return "
        )
    return "".join(clauses) + f"({_wrapped(expression, 0, len(expression), placed)})"


def _wrapped(expression: str, start: int, end: int, wrappers: list[tuple[_Wrapper, Extent]]) -> str:
    """Give a stretch of the expression with these wrappers, each of which comes with its operand's extent."""
    insertions = []
    for wrapper, extent in wrappers:
        # At one place, endings come before openings, inner endings first, and outer openings first.
        insertions.append((extent.end, 0, -extent.start, wrapper.after))
        insertions.append((extent.start + wrapper.inset, 1, -extent.end, wrapper.before))
    pieces = []
    copied = start
    for place, _, _, text in sorted(insertions):
        pieces += [expression[copied:place], text]
        copied = place
    return "".join(pieces) + expression[copied:end]


def _may_recurse(extents: Sequence[Extent], inference: Inference) -> bool:
    """Tell whether a function calls a function that it was given. Endless recursion in Saxon aborts the process."""
    for token, start, end in extents:
        if is_inline_function(token):
            body = (inner.token for inner in extents if start < inner.start and inner.end <= end)
            if any(_calls_unknown_function(inner, inference) for inner in body):
                return True
    return False


def _calls_unknown_function(token: XPathToken, inference: Inference) -> bool:
    call = call_of(token)
    if call is not None:
        typed_arguments = zip(call.parameter_types, call.arguments, strict=False)
        called = [argument for parameter, argument in typed_arguments if parameter.startswith("function(")]
    elif is_dynamic_call(token):
        called = [token[0]]
    elif token.symbol == "=>":
        called = [token[1]]
    else:
        return False
    # Nothing is known of a parameter. So a known function was written out earlier, where it could not name this one.
    return any(inference[function].form not in ("map", "inline function") for function in called)


class _Casts:
    """Finds the operands whose values are taken."""

    def __init__(self, tokens: Sequence[XPathToken], inference: Inference) -> None:
        self._inference = inference
        self._has_maps = any(token.symbol in ("map", "merge", "entry") for token in tokens)
        self._has_functions = any(is_inline_function(token) or token.symbol == "#" for token in tokens)
        self._has_one_tree = not any(without_prefix(token).symbol in _MAKING_TREES for token in tokens)
        has_arrays = any(token.label == "array" or token.symbol == "array" for token in tokens)
        # An array among the values stands for its members. Looking for arrays would hide an operand's kind from Saxon.
        self._before = " (array:flatten((" if has_arrays else " ((("
        self._after = f")) ! ({_cast_by_name()})) "
        self.mapped_paths: dict[int, str] = {}
        """The variable that the wrappers take for the map of a path's values, by the id of the path's token."""

    def wrappers(self, token: XPathToken) -> Iterator[_Wrapper]:
        """Give the wrappers for a token's own operands."""
        call = call_of(token)
        if call is not None:
            yield from self._of_call(call, token)
        elif token.symbol in COMPARISONS:
            yield from self._of_comparison(token)
        elif token.symbol in ARITHMETIC:
            # In arithmetic, but not in a range, an untyped value is a double.
            is_range = token.symbol == "to"
            yield from self._cast(*(each for each in token if is_range or self._inference[each].value != "double"))
        elif token.symbol in ("cast", "castable"):
            yield from self._cast(token[0])
        elif token.label == "map":
            yield from self._cast(*token)  # the keys
        elif is_dynamic_call(token) and len(token) == 2 and self._has_maps:
            yield from self._of_dynamic_call(*token)
        elif token.symbol == "?" and len(token) > 0 and token[-1].symbol == "(":
            yield from self._cast(*token[-1])
        elif token.symbol == "#" and without_prefix(token[0]).value in _TAKING_ANY_VALUES:
            raise NotForSaxon

    def _cast(self, *operands: XPathToken) -> Iterator[_Wrapper]:
        for operand in operands:
            if operand.symbol == "?" and len(operand) == 0:  # an argument that will be given later
                raise NotForSaxon
            if operand.label != "literal" and self._inference[operand].form != "atomic":
                yield _Wrapper(operand, self._before, self._after)

    def _of_comparison(self, token: XPathToken) -> Iterator[_Wrapper]:
        left, right = token
        left_gives = self._inference[left]
        right_gives = self._inference[right]
        if left_gives.value == right_gives.value == "text":  # untyped values are compared as texts
            if token.symbol == "=":
                yield from self._as_look_up(left, right) or self._as_look_up(right, left)
            return
        is_general = not token.symbol.isalpha()
        if not (is_general and left_gives.is_number and right_gives.is_number):
            yield from self._cast(left, right)
            return
        # Beside a number, an untyped value is a double. So one cast will do, best on a side that a loop leaves alone.
        if "atomic" not in (left_gives.form, right_gives.form):
            starts_from_context = left.symbol in ("@", ".")
            yield from self._cast(right if starts_from_context else left)

    def _as_look_up(self, own: XPathToken, fixed: XPathToken) -> list[_Wrapper]:
        """Give the wrappers that make `own = fixed` a look-up in a map; or none, where that would not serve."""
        path = self._inference[fixed].fixed_path
        if path is None or own.label == "literal" or not self._has_one_tree:
            return []
        variable = self.mapped_paths.setdefault(id(path), f"$_texts{len(self.mapped_paths)}")
        return [
            _Wrapper(own, f" {variable}?((", ") ! string()) "),
            _Wrapper(fixed, " (if (true()) then true() else (", ")) "),  # a wrapper cannot take text away
        ]

    def _of_dynamic_call(self, function: XPathToken, argument: XPathToken) -> Iterator[_Wrapper]:
        """A map takes a node's value, but a function takes the node."""
        form = self._inference[function].form
        if form == "map" or not self._has_functions:
            yield from self._cast(argument)
        elif form != "inline function" and self._inference[argument].form != "atomic":
            raise NotForSaxon

    def _of_call(self, call: Call, token: XPathToken) -> Iterator[_Wrapper]:
        name = call.function.symbol
        if name == "sort":
            yield self._of_sort(call, token)
        elif name == "data":
            if not call.arguments:
                yield _Wrapper(call.function, f"({self._before}.{self._after} ! ", ")")
            yield from self._cast(*call.arguments)
        elif name not in _JOINING:
            for parameter, argument in zip(call.parameter_types, call.arguments, strict=False):
                is_text_for_string = parameter.startswith("xs:string") and self._inference[argument].value == "text"
                if parameter.startswith("xs:") and not is_text_for_string:
                    yield from self._cast(argument)

    def _of_sort(self, call: Call, token: XPathToken) -> _Wrapper:
        """Cast the keys of a sort. The items themselves must stay nodes."""
        opening = f"function($_item) {{ {self._before}"
        arguments = call.arguments
        if len(arguments) == 3:
            return _Wrapper(arguments[2], f"{opening}(", f")($_item){self._after} }}")
        key = f"{opening}$_item{self._after} }}"
        if len(arguments) == 2:
            return _Wrapper(arguments[1], "", f", {key}")
        if call.has_arrow:
            empty_parentheses = token[2]
            return _Wrapper(empty_parentheses, f"(), {key}", "", inset=len("("))
        return _Wrapper(arguments[0], "", f", (), {key}")


def _cast_by_name() -> str:
    """Write the XPath that gives the typed value of the context item."""
    branches = []
    for name in sorted(FIGURES):
        kind = "xs:integer" if name in COUNTS else "xs:double"
        branches.append((f"attribute({name})", f"{kind}(.)"))
        if name in FIGURE_ELEMENTS:
            branches.append((f"element({name})", f"{kind}(.)"))
    branches += [(f"attribute({name})", "xs:boolean(.)") for name in sorted(FLAGS)]
    branches.append(("attribute()", "if (parent::xrm:*) then string(.) else ."))
    branches.append(("element()", "if (self::xrm:*) then string(.) else ."))
    return "".join(f"if (. instance of {test}) then ({value}) else " for test, value in branches) + "."
