"""Evaluating an XPath in Saxon, with the result that elementpath would give.

Taking items from Saxon one by one is slow. So the result crosses over as one string of codes. A code is a letter
for the item's kind and then its text, and the code of a list or a map is followed by the codes of its members.
"""

import math
import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import cached_property
from typing import Any

from elementpath.xpath_tokens import XPathToken

from xrm.base.messages import printable
from xrm.errors import InputError
from xrm.querying import saxon
from xrm.querying.casting import NotForSaxon, with_casts
from xrm.querying.inference import Inference
from xrm.querying.syntax import Extent, Parser
from xrm.querying.trees import Tree, Untyped
from xrm.querying.values import DEFAULTED, attribute_value, plain_number
from xrm.xml.parsing import Element, local_name, parse, qualified
from xrm.xml.value_markup import NOT_IN_XML

# No text holds this by more than chance. With its one space, the separator cannot overlap itself either.
_SEPARATOR = " " + secrets.token_urlsafe(9)

# The commonest items are spared the call of a function.
_CODE_OF_ITEM = """
if (. instance of xs:string) then concat('s', .) else if (. instance of xs:double) then concat('n', .)
else $_encode(., $_encode)
"""
_CODES_OF_MEMBER = f"(if (count($items) = 1) then () else 'l' || count($items), $items ! ({_CODE_OF_ITEM}))"
# An element's code is the id of the root's child that holds the element, and then a child's number for each step down.
_ENCODING = f"""
let $_document := .,
$_encode := function($item, $_encode) {{
  if ($item instance of attribute()) then '@' || name($item) || ' ' || $item
  else if ($item instance of element() or $item instance of document-node()) then
    if ($item/../.. is $_document) then 'e' || generate-id($item)
    else if (not(root($item) is $_document)) then 'x' || serialize($item)
    else if (empty($item/parent::*)) then 'r'
    else let $steps := $item/ancestor-or-self::*[parent::*]
      return 'e' || string-join((generate-id(head($steps)), tail($steps) ! count(preceding-sibling::*)), ' ')
  else if ($item instance of xs:boolean) then 'b' || $item
  else if ($item instance of xs:integer) then 'i' || $item
  else if ($item instance of xs:numeric) then 'n' || $item
  else if ($item instance of map(*)) then (
    'm' || map:size($item),
    for $key in map:keys($item) return ($key ! ({_CODE_OF_ITEM}), let $items := $item($key) return {_CODES_OF_MEMBER})
  )
  else if ($item instance of array(*)) then (
    'l' || array:size($item),
    for $place in 1 to array:size($item) return let $items := $item($place) return {_CODES_OF_MEMBER}
  )
  else if ($item instance of function(*)) then 'f'
  else 's' || $item
}}
return string-join($_result ! ({_CODE_OF_ITEM}), '{_SEPARATOR}')
"""
_DEFAULT_ATTRIBUTES = {"constant": ("type", "string"), "Referential": ("counting", "distinct")}
_DEFAULT_QUANTIFIER = "Exist"
_MAY_SEE_DEFAULTS = re.compile("|".join([*DEFAULTED, r"@\s*(\*|node|Q\{)", r"attribute\s*(::|\()"]))


def evaluate(
    expression: str, parsed: XPathToken, extents: Sequence[Extent], tree: Tree, variables: Mapping[str, Any]
) -> list[Any]:
    """Give the items that an expression selects, or raise NotForSaxon."""
    if NOT_IN_XML.search(expression):
        raise NotForSaxon
    inference = Inference(parsed, variables)
    typed_expression = with_casts(expression, extents, inference)
    used = {str(token[0].value) for token, _, _ in extents if token.symbol == "$"}
    bindings = "".join(_binding(name, variables) for name in sorted(used))
    may_see_defaults = bool(_MAY_SEE_DEFAULTS.search(expression))
    # Saxon skips an expression that can only give nothing or an error. With one more item, Saxon has to evaluate.
    program = f"{bindings}let $_result := (({typed_expression}), 0) return {_ENCODING}"
    with saxon.lock:
        *items, _ = _run(program, tree, may_see_defaults, gives_elements=inference[parsed].form == "element")
    return items


def _run(program: str, tree: Tree, may_see_defaults: bool, *, gives_elements: bool) -> list[Any]:
    try:
        processor = saxon.new_processor()
    except saxon.SaxonUnavailable:
        raise NotForSaxon from None

    engine = processor.new_xpath_processor()
    for prefix, namespace in Parser().namespaces.items():
        engine.declare_namespace(prefix, namespace)
    text = tree.as_text(_write_out_defaults if may_see_defaults else None)
    try:
        with tree.parsing_meanwhile() if gives_elements else nullcontext():
            document = processor.parse_xml(xml_text=text, encoding="utf-8")
    except saxon.error_type():  # libxml2 has accepted the text, so this is a limit of Java's parser
        raise NotForSaxon from None
    engine.set_context(xdm_item=document)

    try:
        codes = _string(engine, program)
    except saxon.error_type() as error:
        raise InputError(f"XPath: {printable(saxon.cause_of(error))}") from None
    return _Decoder(engine, tree).items(codes.split(_SEPARATOR))


def _string(engine: Any, expression: str) -> str:
    """Evaluate an expression that gives one string."""
    text: str = engine.evaluate_single(expression, encoding="utf-8").get_string_value(encoding="utf-8")
    return text


def _binding(name: str, variables: Mapping[str, Any]) -> str:
    """Write the clause that binds a variable. Saxon drops the clause if the expression binds the name itself."""
    if name in variables:
        return f"let ${name} := {_literal(variables[name])} return "
    message = _literal(f"unknown variable '{name}'")
    # The document is never empty. Saxon cannot know that, and so cannot optimize the error away.
    return f"let ${name} := (if (*) then error((), {message}) else .) return "


def _literal(value: object) -> str:
    """Write a variable's value as XPath. Handing Saxon a sequence that was built in Python crashes the process."""
    match value:
        case list():
            return f"({', '.join(map(_literal, value))})"
        case bool():
            return "true()" if value else "false()"
        case int():
            return f"({int(value)})"
        case float() if math.isfinite(value):
            return f"xs:double('{float(value)!r}')"
        case Untyped():
            return f"xs:untypedAtomic({_literal(str(value))})"
        case str() if not NOT_IN_XML.search(value):
            return "'" + value.replace("'", "''") + "'"
    raise NotForSaxon


def _write_out_defaults(root: Element) -> bool:
    """Write out the values that the schema supplies, and tell whether the tree has any element with such a value."""
    elements = list(root.iter(*map(qualified, [*_DEFAULT_ATTRIBUTES, "quantifier"])))
    for element in elements:
        tag = local_name(element)
        if tag == "quantifier":
            element.text = element.text or _DEFAULT_QUANTIFIER
        else:
            name, default = _DEFAULT_ATTRIBUTES[tag]
            element.set(name, element.get(name, default))
    return bool(elements)


class _Decoder:
    """Turns codes into lxml elements and built-in values."""

    def __init__(self, engine: Any, tree: Tree) -> None:
        self._engine = engine
        self._tree = tree

    def items(self, codes: list[str]) -> list[Any]:
        remaining = iter(codes)
        return [self._item(code, remaining) for code in remaining]

    def _item(self, code: str, remaining: Iterator[str]) -> Any:
        text = code[1:]
        match code[0]:
            case "s":
                return text
            case "@":
                name, _, value = text.partition(" ")
                return attribute_value(name, value)
            case "e":
                return self._element(*text.split())
            case "n":
                return plain_number(float(text))
            case "i":
                return int(text)
            case "b":
                return text == "true"
            case "r":
                return self._tree.root
            case "x":  # an element that the expression made
                return parse(text.encode())
            case "l":
                return self._members(int(text), remaining)
            case "m":
                members = self._members(2 * int(text), remaining)
                return dict(zip(members[::2], members[1::2], strict=True))
        raise NotForSaxon  # a function, which only elementpath can describe

    def _members(self, count: int, remaining: Iterator[str]) -> list[Any]:
        return [self._item(next(remaining), remaining) for _ in range(count)]

    def _element(self, child_id: str, *steps: str) -> Element:
        element = self._children[child_id]
        for step in steps:
            element = element[int(step)]
        return element

    @cached_property
    def _children(self) -> dict[str, Element]:
        """The root's children, by Saxon's ids."""
        ids = _string(self._engine, "string-join(/*/* ! generate-id(), ' ')").split()
        return dict(zip(ids, self._tree.root, strict=True))
