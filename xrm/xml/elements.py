"""From valid elements to declarations and formulas."""

from collections.abc import Callable, Sequence
from typing import cast

from xrm.checks.findings import DECLARED_ATOM, FACT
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
from xrm.model.declarations import (
    AtomRefs,
    Constraint,
    Counting,
    DeclaredAtom,
    Dependency,
    Extension,
    Predicate,
    Provenance,
    Query,
    Referential,
    Source,
    Threshold,
    View,
)
from xrm.xml.parsing import Element, canonical, local_name, qualified, token

_ATOM, _FORMULA, _SYMBOL, _VARIABLE, _CONSTANT = map(qualified, ["atom", "Formula", "symbol", "variable", "constant"])
_QUANTIFIER, _NOT = qualified("quantifier"), qualified("unary-connective")


def read_declaration(element: Element) -> tuple[str, object]:
    """A child of the root that is no query or rule: its kind, and its value in the model."""
    kind = local_name(element)
    if kind == "atom":
        kind = FACT if element.get("id") is None else DECLARED_ATOM
    return kind, _READERS[kind](element)


def read_formula(element: Element) -> Formula:
    children = element[:]
    if len(children) == 1:
        return _atom(children[0])
    if children[0].tag == _NOT:
        return Not(read_formula(children[2]))
    if children[1].tag == _QUANTIFIER:
        return Quantified(read_prefix(children[1:-2]), read_formula(children[-1]))
    left, right = read_formula(children[1]), read_formula(children[3])
    match token(children[2].text):
        case "and":
            return And((left, right))
        case "or":
            return Or((left, right))
        case "implies":
            return Implies(left, right)
        case _:
            return Iff(left, right)


def read_prefix(pairs: Sequence[Element]) -> tuple[tuple[Quantifier, str], ...]:
    return tuple(
        (cast(Quantifier, token(quantifier.text) or "Exist"), token(variable.text))
        for quantifier, variable in zip(pairs[::2], pairs[1::2], strict=True)
    )


def _atom(element: Element) -> Atom | Truth:
    first, *terms = element
    if first.tag != _SYMBOL:
        return Truth(local_name(first) == "true")
    return Atom(token(first.text), tuple(map(_term, terms)))


def _term(element: Element) -> Term:
    tag, attribute = element.tag, _name(element, "attribute")
    if tag == _VARIABLE:
        return Variable(token(element.text), attribute)
    if tag == _CONSTANT:
        return Constant(element.text or "", attribute, _name(element, "type") == "number")
    return Function(token(element.get("symbol")), tuple(map(_term, element)), attribute)


def _name(element: Element, attribute: str) -> str | None:
    value = element.get(attribute)
    return value and token(value)


def _count(text: str | None) -> int | None:
    return None if text is None else int(float(text))  # exact up to the schema's limit, with any number of zeros


def _texts(element: Element, tag: str) -> tuple[str, ...]:
    return tuple(token(child.text) for child in element.iterchildren(qualified(tag)))


def _query(element: Element) -> Query:
    formula = element.find(_FORMULA)
    return AtomRefs(_texts(element, "ref-atom")) if formula is None else read_formula(formula)


def _provenance(element: Element) -> Provenance:
    sources, parameters = (element.iterchildren(qualified(tag)) for tag in ("source", "parameter"))
    return Provenance(
        tool=element.get("tool"),
        version=element.get("version"),
        algorithm=element.get("algorithm"),
        sources=tuple(Source(each.attrib["name"], _name(each, "sha256")) for each in sources),
        parameters=tuple((token(each.get("name")), each.text or "") for each in parameters),
        id=_name(element, "id"),
    )


def _predicate(element: Element) -> Predicate:
    arity = _count(element.findtext(qualified("arity")))
    return Predicate(token(element[0].text), _texts(element, "attribute-name") if arity is None else arity)


def _referential(element: Element) -> Referential:
    return Referential(
        id=token(element.get("id")),
        view=token(element.findtext(qualified("ref-view"))) or None,
        variables=_texts(element, "variable"),
        size=_count(element.get("size")),
        precision=_count(element.get("precision")),
        counting=cast(Counting, _name(element, "counting") or "distinct"),
        provenance=_name(element, "provenance"),
    )


def _threshold(element: Element) -> Threshold:
    return Threshold(float(token(element.text)), _name(element, "referential"))


def _dependency(element: Element) -> Dependency:
    id, symbol = token(element.get("id")), token(element[0].text)
    return Dependency(id, symbol, _texts(element, "determinant"), _texts(element, "dependent"))


_READERS: dict[str, Callable[[Element], object]] = {
    "provenance": _provenance,
    "attribute": lambda element: token(element.text),
    "predicate": _predicate,
    DECLARED_ATOM: lambda element: DeclaredAtom(token(element.get("id")), _atom(element)),
    FACT: _atom,
    "View": lambda element: View(token(element[0].text), _texts(element, "variable"), _query(element[-1])),
    "Referential": _referential,
    "minsup": _threshold,
    "minconf": _threshold,
    "FD": _dependency,
    "Constraint": lambda element: Constraint(token(element.get("id")), read_formula(element[0])),
    "Formula": read_formula,
    "Query": _query,
    "extension": lambda element: Extension(tuple(map(canonical, element))),
}
