"""Parsing XPath 3.1 into elementpath's tree of tokens, with XRM as the default namespace."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import elementpath
from elementpath.compare import get_key_function
from elementpath.xpath31 import XPath31Parser
from elementpath.xpath_tokens import ProxyToken, XPathFunction, XPathToken

from xrm.base.messages import printable
from xrm.errors import InputError
from xrm.model.schema import NAMESPACE

PREFIXES = {"": NAMESPACE, "xrm": NAMESPACE}
_BY_CODE_POINT = "http://www.w3.org/2005/xpath-functions/collation/codepoint"  # and not by the user's locale

_FUNCTIONS = "{http://www.w3.org/2005/xpath-functions}"
_SORT = _FUNCTIONS + "sort"
_LibrarySort: Any = XPath31Parser.symbol_table[_SORT]


class _Sort(_LibrarySort):  # type: ignore[misc]
    """fn:sort. elementpath compares a key that is a node by its text, where the standard compares its value."""

    def evaluate(self, context: Any = None) -> Any:
        collation = self.get_argument(context, index=1, cls=str) if len(self) > 1 else None
        key = self.get_argument(context, index=2, required=True, cls=XPathFunction) if len(self) > 2 else None
        comparable = get_key_function(collation or _BY_CODE_POINT, token=self)

        def value(item: Any) -> Any:
            keys = item if key is None else key(item, context=context)
            return comparable(list(self.atomize_item(keys)))

        return sorted(self[0].select(context), key=value)


class Extent(NamedTuple):
    """The characters of an expression's text that one of its parts covers."""

    token: XPathToken
    start: int
    end: int


class Parser(XPath31Parser):
    """A parser that also notes the extent of each part, inner parts first."""

    symbol_table = {**XPath31Parser.symbol_table, _SORT: _Sort}  # noqa: RUF012

    def __init__(self, schema: elementpath.AbstractSchemaProxy | None = None) -> None:
        super().__init__(PREFIXES, default_collation=_BY_CODE_POINT, schema=schema)
        self.extents: list[Extent] = []

    def expression(self, rbp: int = 0) -> Any:
        """Parse an operand, and then each operator that binds more tightly than `rbp`."""
        self.advance()
        start = self.token.span[0]
        part = self.token.nud()
        self.extents.append(Extent(part, start, self._position()))
        while rbp < self.next_token.lbp:
            self.advance()
            if self.token.symbol == "=>":
                self._resolve_function_name()
            part = self.token.led(part)
            self.extents.append(Extent(part, start, self._position()))
        return part

    def _resolve_function_name(self) -> None:
        """Let `=> sort()` mean fn:sort. elementpath finds no function there if maps or arrays have one of that name."""
        name = self.next_token
        function_class = self.symbol_table.get(_FUNCTIONS + str(name.value))
        if isinstance(name, ProxyToken) and function_class is not None:
            function: Any = function_class(self)
            function.span = name.span
            self.next_token = function

    def _position(self) -> int:
        """Give the place where the first token that has not been parsed starts."""
        return len(self.source) if self.next_token.symbol == "(end)" else self.next_token.span[0]


@contextmanager
def explaining_errors(expression: str) -> Iterator[None]:
    """Turn what elementpath raises into an InputError. Parsing can raise as much, since it computes constants."""
    try:
        yield
    except elementpath.ElementPathError as error:
        raise InputError(_message(error, expression)) from None
    except (RecursionError, ArithmeticError, ValueError, TypeError) as error:
        raise InputError(f"XPath: this cannot be evaluated: {error}") from None


def _message(error: elementpath.ElementPathError, expression: str) -> str:
    cause = re.sub(r"\[err:\w+\] ", "", error.message)
    if re.search("AttributeNode|ElementNode", cause):
        cause = "a node cannot stand here; put number() or string() around it"
    cause = re.sub(r"<class '(?:\w+\.)*(\w+)'>", r"\1", cause)
    if error.token is None:
        return f"XPath: {cause}"

    line, column = error.token.position
    place = f"line {line}, column {column}" if line > 1 else f"column {column}"
    text = expression.split("\n")[line - 1]
    indent = " " * len(printable(text[: column - 1]))
    return f"XPath, {place}: {cause}\n  {printable(text)}\n  {indent}^"
