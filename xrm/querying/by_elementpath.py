"""Evaluating an XPath in elementpath, which knows all of XPath 3.1 and the schema's types, but is slow."""

from collections.abc import Mapping
from decimal import Decimal
from functools import cache
from typing import Any, cast

import elementpath
from elementpath.datatypes import UntypedAtomic
from elementpath.xpath_tokens import XPathArray, XPathMap

from xrm.model.schema import schema_text
from xrm.querying.syntax import PREFIXES, Parser, explaining_errors
from xrm.querying.trees import Untyped
from xrm.querying.values import attribute_value, plain_number
from xrm.xml.parsing import Element


def evaluate(expression: str, root: Element, variables: Mapping[str, Any]) -> list[Any]:
    """Give the items that an expression selects in the document of this root."""
    schema = _schema_types()
    bound = {name: _bound(value) for name, value in variables.items()}
    document = cast(Any, root.getroottree())
    with explaining_errors(expression):
        parsed = Parser(schema).parse(expression)
        context = elementpath.XPathContext(document, PREFIXES, schema=schema, variables=bound)
        return [_plain(item) for item in parsed.select(context)]


@cache
def _schema_types() -> elementpath.AbstractSchemaProxy:
    import xmlschema

    return xmlschema.XMLSchema(schema_text(), allow="none").xpath_proxy


def _bound(value: Any) -> Any:
    return UntypedAtomic(str(value)) if isinstance(value, Untyped) else value


def _plain(item: Any) -> Any:
    """Give an item of elementpath's as an lxml element or a built-in value."""
    match item:
        case bool():
            return item
        case elementpath.AttributeNode():
            return attribute_value(item.name, item.string_value)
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
            return [_plain(member) for member in item.items()]
        case [only]:  # a sequence of one item is that item
            return _plain(only)
        case list():
            return [_plain(member) for member in item]
    return str(item)
