"""Recognising calls among an expression's tokens, of which elementpath has several shapes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from elementpath.xpath_tokens import XPathFunction, XPathToken


class Call(NamedTuple):
    """A call of a built-in function."""

    function: Any
    arguments: list[XPathToken]
    has_arrow: bool = False

    @property
    def parameter_types(self) -> Sequence[str]:
        """The sequence type of each parameter."""
        if self._is_constructor:
            return ["xs:anyAtomicType?"]
        types: Sequence[str] = self.function.sequence_types[:-1]
        return types

    @property
    def result_type(self) -> str:
        """The sequence type of the result; or an empty text, if elementpath does not state the type."""
        if self._is_constructor:
            return f"xs:{self.function.symbol}"
        types: Sequence[str] = self.function.sequence_types
        return types[-1] if types else ""

    @property
    def _is_constructor(self) -> bool:
        return "constructor" in str(self.function.label) and self.function.symbol not in ("string", "boolean")


def call_of(token: XPathToken) -> Call | None:
    """Give the built-in function and the arguments, if the token is a call, with an arrow or without."""
    function = _function_named(token)
    if function is None or token.symbol in (":", "Q{"):  # a prefixed call is met again, without its prefix
        return None
    if token.symbol == "=>":
        others = token[2][0].get_argument_tokens() if len(token[2]) > 0 else []
        return Call(function, [token[0], *others], has_arrow=True)
    return Call(function, list(function))


def without_prefix(token: XPathToken) -> XPathToken:
    """Give the token of a name or a call, without the prefix or the namespace that stands before the name."""
    return token[1] if token.symbol in (":", "Q{") and len(token) == 2 else token


def is_inline_function(token: XPathToken) -> bool:
    """Tell whether a token is `function(...) {...}`."""
    return token.symbol == "function" and getattr(token, "body", None) is not None


def is_dynamic_call(token: XPathToken) -> bool:
    """Tell whether a token is `$f(...)`. Mere parentheses come before their first operand."""
    return token.symbol == "(" and len(token) > 0 and token[0].span[0] < token.span[0]


def _function_named(token: XPathToken) -> Any:
    """Give the built-in function that a token calls, or None."""
    if token.symbol == "=>":
        return _function_named(token[1])
    token = without_prefix(token)
    is_builtin = isinstance(token, XPathFunction) and "function" in str(token.label) and not is_inline_function(token)
    return token if is_builtin else None
