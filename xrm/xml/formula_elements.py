"""From valid elements to terms, atoms and formulas."""

import re
from collections.abc import Callable, Sequence
from typing import cast

from lxml import etree

from xrm.logic.formulas import (
    And,
    Atom,
    Constant,
    Formula,
    Function,
    Iff,
    Implies,
    Not,
    Or,
    Quantified,
    Quantifier,
    Term,
    Truth,
    Variable,
)
from xrm.xml.parsing import Element, attribute_token, local_name, qualified, token

_ATOM = qualified("atom")
_SYMBOL = qualified("symbol")
_VARIABLE = qualified("variable")
_CONSTANT = qualified("constant")
_QUANTIFIER = qualified("quantifier")
_NOT = qualified("unary-connective")
_ATOM_SPELLING = re.compile(rb"<(?:[^\s:<>/]+:)?atom[\s>].*?</(?:[^\s:<>/]+:)?atom>", re.DOTALL)


class AtomCache:
    """Atoms by their spelling. The full form repeats a few atoms very often, and each is built once."""

    def __init__(self) -> None:
        self._atoms: dict[bytes, Atom | Truth] = {}

    def atoms_under(self, root: Element) -> dict[Element, Atom | Truth]:
        """Give the atom of every `atom` element in a piece that holds no extension."""
        elements = list(root.iter(_ATOM))
        # libxml2's own output escapes every < that starts no tag, so the pattern finds exactly those elements.
        spellings = _ATOM_SPELLING.findall(etree.tostring(root, encoding="utf-8"))
        examples = dict(zip(spellings, elements, strict=True))
        for spelling, element in examples.items():
            if spelling not in self._atoms:
                self._atoms[spelling] = read_atom(element)
        return dict(zip(elements, map(self._atoms.__getitem__, spellings), strict=True))


def read_atom(element: Element) -> Atom | Truth:
    """Read an `atom` element."""
    first, *terms = element
    if first.tag != _SYMBOL:
        return Truth(local_name(first) == "true")
    return Atom(token(first.text), tuple(map(_term, terms)))


def read_formula(element: Element, atom_of: Callable[[Element], Formula] = read_atom) -> Formula:
    """Read a `Formula` element. `atom_of` is called for each atom, in the order written."""
    if len(element) == 1:
        return atom_of(element[0])
    children = element[:]
    if children[0].tag == _NOT:  # not ( F )
        return Not(read_formula(children[2], atom_of))
    if children[1].tag == _QUANTIFIER:  # ( quantifier variable ... ) F
        return Quantified(read_prefix(children[1:-2]), read_formula(children[-1], atom_of))

    _, left_element, connective, right_element, _ = children  # ( F connective F )
    left = read_formula(left_element, atom_of)
    right = read_formula(right_element, atom_of)
    match token(connective.text):
        case "and":
            return And((left, right))
        case "or":
            return Or((left, right))
        case "implies":
            return Implies(left, right)
        case _:
            return Iff(left, right)


def read_prefix(elements: Sequence[Element]) -> tuple[tuple[Quantifier, str], ...]:
    """Read alternating `quantifier` and `variable` elements as pairs. An empty quantifier has the XSD's default."""
    quantifiers = [cast(Quantifier, token(element.text) or "Exist") for element in elements[::2]]
    variables = [token(element.text) for element in elements[1::2]]
    return tuple(zip(quantifiers, variables, strict=True))


def _term(element: Element) -> Term:
    attribute = attribute_token(element, "attribute")
    if element.tag == _VARIABLE:
        return Variable(token(element.text), attribute)
    if element.tag == _CONSTANT:
        return Constant(element.text or "", attribute, is_number=attribute_token(element, "type") == "number")
    return Function(token(element.get("symbol")), tuple(map(_term, element)), attribute)
