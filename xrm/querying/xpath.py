"""XPath 3.1 with XRM as the default namespace and figures as numbers. libxml2 runs whatever means the same in 1.0."""

import re
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from functools import cache
from typing import Any, cast

import elementpath
from elementpath.compare import get_key_function
from elementpath.datatypes import UntypedAtomic
from elementpath.xpath31 import XPath31Parser
from elementpath.xpath_tokens import XPathArray, XPathFunction, XPathMap, XPathToken

from xrm.base.messages import printable
from xrm.errors import InputError
from xrm.model.schema import NAMESPACE, schema_text
from xrm.querying.downlevel import NotXPath1
from xrm.querying.libxml2 import Evaluation, plain_number, typed
from xrm.querying.trees import Tree, Untyped
from xrm.xml.parsing import Element

_BY_CODE_POINT = "http://www.w3.org/2005/xpath-functions/collation/codepoint"  # and not by the user's locale
_PREFIXES = {"": NAMESPACE, "xrm": NAMESPACE}
_SINGLE_VALUED = re.compile(r"=|[!<>]=?|eq|ne|[lg][te]|and|or|[+-]|i?div|mod|\|\||some|every")


_SORT = "{http://www.w3.org/2005/xpath-functions}sort"
_LibrarySort: Any = XPath31Parser.symbol_table[_SORT]


class _Sort(_LibrarySort):  # type: ignore[misc]
    """elementpath compares a key that is a node by its text. The standard compares its value."""

    def evaluate(self, context: Any = None) -> Any:
        key = self.get_argument(context, index=2, required=True, cls=XPathFunction) if len(self) == 3 else None
        collation = self.get_argument(context, 1, cls=str) if len(self) > 1 else None
        comparable = get_key_function(collation or _BY_CODE_POINT, token=self)

        def value(item: Any) -> Any:
            return comparable(list(self.atomize_item(key(item, context=context) if key else item)))

        return sorted(self[0].select(context), key=value)


class _Parser(XPath31Parser):
    symbol_table = {**XPath31Parser.symbol_table, _SORT: _Sort}  # noqa: RUF012


class XPath:
    """A parsed expression. Making one checks the syntax."""

    def __init__(self, expression: str) -> None:
        self.expression = expression
        self._tree = self._parsed(_Parser(_PREFIXES, default_collation=_BY_CODE_POINT))

    def _parsed(self, parser: XPath31Parser) -> XPathToken:
        try:
            return parser.parse(self.expression)
        except elementpath.ElementPathError as error:
            raise self._explained(error) from None
        except (RecursionError, ArithmeticError, ValueError, TypeError) as error:  # it computes constants as it parses
            raise InputError(f"XPath: this cannot be evaluated: {error}") from None

    def _explained(self, error: elementpath.ElementPathError) -> InputError:
        cause = re.sub(r"\[err:\w+\] ", "", error.message)
        if re.search("AttributeNode|ElementNode", cause):
            cause = "a node cannot stand here; put number() or string() around it"
        cause = re.sub(r"<class '(?:\w+\.)*(\w+)'>", r"\1", cause)
        if error.token is None:
            return InputError(f"XPath: {cause}")
        line, column = error.token.position
        before, text = self.expression.split("\n")[line - 1][: column - 1], self.expression.split("\n")[line - 1]
        pointer = f"\n  {printable(text)}\n  {' ' * len(printable(before))}^"
        return InputError(f"XPath, {f'line {line}, ' if line > 1 else ''}column {column}: {cause}{pointer}")

    @property
    def gives_one_value(self) -> bool:
        tree = self._tree
        while tree.symbol in ("(", "=>") and tree:
            tree = tree[-1] if tree.symbol == "(" else tree[1]
        if types := getattr(tree, "sequence_types", None):
            return not types[-1].endswith(("*", "+"))
        is_product = tree.symbol == "*" and len(tree) == 2
        return is_product or tree.label == "literal" or bool(_SINGLE_VALUED.fullmatch(tree.symbol))

    def items(self, tree: Tree, variables: Mapping[str, Any]) -> list[Any]:
        with suppress(NotXPath1):
            return self.items_by_libxml2(tree, variables)
        return self.items_by_elementpath(tree.root, variables)

    def items_by_libxml2(self, tree: Tree, variables: Mapping[str, Any]) -> list[Any]:
        if tree.has_plus_signs:
            raise NotXPath1
        return Evaluation(tree, variables).items(self._tree)

    def items_by_elementpath(self, root: Element, variables: Mapping[str, Any]) -> list[Any]:
        parser = _Parser(_PREFIXES, default_collation=_BY_CODE_POINT, schema=_schema_types())
        bound = {
            name: UntypedAtomic(str(value)) if isinstance(value, Untyped) else value
            for name, value in variables.items()
        }
        tree = self._parsed(parser)
        try:
            context = elementpath.XPathContext(
                cast(Any, root.getroottree()), _PREFIXES, schema=parser.schema, variables=bound
            )
            return list(map(_plain, tree.select(context)))
        except elementpath.ElementPathError as error:
            raise self._explained(error) from None
        except (RecursionError, ArithmeticError, ValueError, TypeError) as error:
            raise InputError(f"XPath: this cannot be evaluated: {error}") from None


@cache
def _schema_types() -> elementpath.AbstractSchemaProxy:
    import xmlschema

    return xmlschema.XMLSchema(schema_text(), allow="none").xpath_proxy


def _plain(item: Any) -> Any:
    """An item of elementpath's as an lxml element or a built-in value."""
    match item:
        case bool():
            return item
        case elementpath.AttributeNode():
            return typed(item.name, item.string_value)
        case elementpath.ElementNode():
            return item.value
        case elementpath.DocumentNode():
            return item.getroot().value
        case elementpath.XPathNode():
            return item.string_value
        case float() | Decimal() | int():
            return plain_number(item)
        case XPathMap():
            return {_plain(key): _plain(value) for key, value in item.items()}
        case XPathArray():
            return list(map(_plain, item.items()))
        case list():
            return list(map(_plain, item))
    return str(item)
