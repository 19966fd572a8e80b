"""What each part of an expression gives, as far as the expression's text shows. Whatever is doubtful stays unknown."""

import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

from elementpath.xpath_tokens import XPathToken

from xrm.querying.calls import Call, call_of, is_dynamic_call, is_inline_function
from xrm.querying.values import COUNTS, FIGURE_ELEMENTS, FIGURES, FLAGS

COMPARISONS = frozenset({"=", "!=", "<", "<=", ">", ">=", "eq", "ne", "lt", "le", "gt", "ge"})
ARITHMETIC = frozenset({"+", "-", "*", "div", "idiv", "mod", "to"})
_OTHER_OPERATORS_ON_VALUES = {"and", "or", "cast", "castable", "instance"}
_BINDING = {"for", "let", "some", "every"}
_COMBINING = {",", "|", "union", "intersect", "except"}
_KEEPING_ITEMS = {"sort", "reverse", "subsequence", "head", "tail", "filter", "unordered"}
_KEEPING_VALUES = {"data", "distinct-values"}
_OF_NUMBERS = {"max", "min", "sum", "avg"}
_NUMERIC_TYPE = re.compile(r"xs:(integer|double|decimal|float|numeric)\b")
_STRING_TYPE = re.compile(r"xs:string\b")

Form: TypeAlias = Literal["document", "element", "attribute", "atomic", "map", "inline function"]
Value: TypeAlias = Literal["text", "double", "number"]


class Gives(NamedTuple):
    """What is true of every item that a part gives. None stands for unknown."""

    form: Form | None = None
    value: Value | None = None
    """The typed value. Text is a string or is untyped, and a number is of any numeric type."""
    fixed_path: XPathToken | None = None
    """A path from the root that gives these very items, and that uses no variable of the expression's own."""

    @property
    def is_number(self) -> bool:
        """Whether the typed value is a number."""
        return self.value in ("double", "number")

    @property
    def is_node(self) -> bool:
        """Whether the items are nodes."""
        return self.form in ("document", "element", "attribute")


_UNKNOWN = Gives()
_Scope: TypeAlias = Mapping[str, Gives]


class Inference:
    """Works out what each part of a parsed expression gives. Look a part up with `inference[token]`."""

    def __init__(self, parsed: XPathToken, variables: Mapping[str, Any]) -> None:
        self._variables = variables
        self._by_token: dict[int, Gives] = {}
        self._uses_of_own_variables = 0
        self._visit(parsed, Gives("document"), {})

    def __getitem__(self, token: XPathToken) -> Gives:
        return self._by_token.get(id(token), _UNKNOWN)

    def _visit(self, token: XPathToken, focus: Gives, scope: _Scope) -> Gives:
        """Note what a part gives. `focus` is the context item, and `scope` has the variables that are bound around."""
        earlier_uses = self._uses_of_own_variables
        gives = self._infer(token, focus, scope)
        is_fixed = is_absolute(token) and focus.is_node and self._uses_of_own_variables == earlier_uses
        if is_fixed:
            gives = gives._replace(fixed_path=token)
        elif token.symbol != "$":
            gives = gives._replace(fixed_path=None)
        self._by_token[id(token)] = gives
        return gives

    def _infer(self, token: XPathToken, focus: Gives, scope: _Scope) -> Gives:
        symbol = token.symbol
        if token.label == "literal":
            return _of_constant(token.value)
        if symbol == "$":
            return self._of_variable(str(token[0].value), scope)
        if symbol == ".":
            return focus
        if symbol in _BINDING and len(token) > 0:
            return self._of_bindings(token, focus, scope)
        if is_inline_function(token):
            parameters = {str(parameter[0].value): _UNKNOWN for parameter in token}
            function: Any = token
            self._visit(function.body, _UNKNOWN, {**scope, **parameters})
            return Gives("inline function")
        if symbol in ("/", "//", "!", "[") and token.label != "array" and len(token) > 0:
            return self._of_path(token, focus, scope)
        step = _of_step(token)
        if step is not None:
            return step

        # A map's token keeps its values apart from its operands, which are the keys.
        for value in getattr(token, "_values", ()):
            self._visit(value, focus, scope)
        operands = [self._visit(operand, focus, scope) for operand in token]
        call = call_of(token)
        return _of_operator(token, operands) if call is None else self._of_call(call)

    def _of_variable(self, name: str, scope: _Scope) -> Gives:
        if name in scope:
            self._uses_of_own_variables += 1
            return scope[name]
        return _of_constant(self._variables[name]) if name in self._variables else _UNKNOWN

    def _of_bindings(self, token: XPathToken, focus: Gives, scope: _Scope) -> Gives:
        *clauses, body = token
        for variable, items in zip(clauses[::2], clauses[1::2], strict=True):
            bound = self._visit(items, focus, scope)
            if token.symbol != "let":  # the variable has one item at a time
                bound = bound._replace(fixed_path=None)
            scope = {**scope, str(variable[0].value): bound}
        result = self._visit(body, focus, scope)
        return result if token.symbol in ("for", "let") else Gives("atomic")

    def _of_path(self, token: XPathToken, focus: Gives, scope: _Scope) -> Gives:
        """Visit an operator that gives its last operand another context item."""
        start = self._visit(token[0], focus, scope) if len(token) == 2 else Gives("document")
        inner_focus = _UNKNOWN if token.symbol == "//" else start
        last = self._visit(token[-1], inner_focus, scope)
        return start if token.symbol == "[" else last

    def _of_call(self, call: Call) -> Gives:
        name = call.function.symbol
        first = self[call.arguments[0]] if call.arguments else _UNKNOWN
        if any(argument.symbol == "?" and len(argument) == 0 for argument in call.arguments):
            return _UNKNOWN  # a function that waits for more arguments
        if name in _KEEPING_ITEMS and call.parameter_types[0].startswith("item()"):  # and not an array's function
            return first
        if name in _KEEPING_VALUES:
            return Gives("atomic", first.value)
        if _NUMERIC_TYPE.match(call.result_type) or (
            name in _OF_NUMBERS and first.is_number and len(call.arguments) == 1
        ):
            return Gives("atomic", "number")
        if _STRING_TYPE.match(call.result_type):
            return Gives("atomic", "text")
        if call.result_type.startswith("xs:"):
            return Gives("atomic")
        return Gives("map") if call.result_type.startswith("map(") else _UNKNOWN


def is_absolute(token: XPathToken) -> bool:
    """Tell whether a token is a path from the root, which selects the same nodes in any context."""
    if token.symbol in ("/", "//") and len(token) == 1:
        return True
    if token.symbol in ("|", "union"):
        return all(map(is_absolute, token))
    if token.label == "array" or is_dynamic_call(token):
        return False
    return token.symbol in ("/", "//", "[", "(") and len(token) > 0 and is_absolute(token[0])


def _of_constant(value: object) -> Gives:
    if isinstance(value, str):
        return Gives("atomic", "text")
    if isinstance(value, bool | list):
        return Gives("atomic")
    return Gives("atomic", "number")


def _of_step(token: XPathToken) -> Gives | None:
    """Give what a step selects, or None if the token is no step. The values are those of `casting`."""
    is_axis = token.symbol == "@" or token.label == "axis"
    if token.symbol in ("@", "attribute") and is_axis:
        is_named = token[0].symbol == "(name)"
        return _of_attribute(str(token[0].value)) if is_named else Gives("attribute")
    if token.symbol == "namespace":
        return _UNKNOWN
    test = token[0] if is_axis else token
    if test.symbol == ":" and test[0].value == "xrm":
        test = test[1]
    if test.symbol == "(name)":
        name = str(test.value)
        return Gives("element", _figure_type(name) if name in FIGURE_ELEMENTS else "text")
    if test.symbol == ".." or (test.symbol == "*" and len(test) == 0):
        return Gives("element")  # or the document, whose value is as unknown
    return _UNKNOWN if is_axis else None


def _of_attribute(name: str) -> Gives:
    if name in FLAGS:
        return Gives("attribute")
    return Gives("attribute", _figure_type(name) if name in FIGURES else "text")


def _figure_type(name: str) -> Value:
    return "number" if name in COUNTS else "double"


def _of_operator(token: XPathToken, operands: list[Gives]) -> Gives:
    symbol = token.symbol
    if token.label == "map":
        return Gives("map")
    if not operands or token.label == "array" or is_dynamic_call(token):
        return _UNKNOWN
    if symbol in ARITHMETIC:
        has_only_numbers = all(operand.is_number for operand in operands)  # and no dates
        return Gives("atomic", "number" if has_only_numbers else None)
    if symbol == "||":
        return Gives("atomic", "text")
    if symbol in COMPARISONS or symbol in _OTHER_OPERATORS_ON_VALUES:
        return Gives("atomic")
    if symbol == "(" or (symbol == ":" and call_of(token[1]) is not None):
        return operands[-1]
    if symbol in _COMBINING:
        return _common(operands)
    if symbol == "if":
        branches = zip(token[1:], operands[1:], strict=True)
        return _common([gives for branch, gives in branches if branch.symbol != "(" or len(branch) > 0])
    return _UNKNOWN


def _common(alternatives: list[Gives]) -> Gives:
    """Give what is true of all the alternatives."""
    forms = {each.form for each in alternatives}
    values = {each.value for each in alternatives}
    return Gives(forms.pop() if len(forms) == 1 else None, values.pop() if len(values) == 1 else None)
