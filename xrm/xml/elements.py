"""From valid elements to declarations and formulas."""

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
from xrm.model.completeness import Among, Bounds, Completeness, RuleBounds, Target
from xrm.model.declarations import (
    AllowedError,
    AtomRefs,
    Constraint,
    Counting,
    DeclaredAtom,
    Dependency,
    ErrorMeasure,
    Extension,
    Inclusion,
    Key,
    Missing,
    Predicate,
    Provenance,
    Query,
    Referential,
    Source,
    Threshold,
    View,
)
from xrm.model.predictors import DecisionList, Link, WeightedModel
from xrm.model.tags import COMPLETE, DECISION_LIST, DECLARED_ATOM, FACT, WEIGHTED_MODEL
from xrm.xml.parsing import Element, canonical, local_name, qualified, token

_ATOM, _FORMULA, _SYMBOL, _VARIABLE, _CONSTANT = map(qualified, ["atom", "Formula", "symbol", "variable", "constant"])
_SPELLING = re.compile(rb"<(?:[^\s:<>/]+:)?atom[\s>].*?</(?:[^\s:<>/]+:)?atom>", re.DOTALL)
_QUANTIFIER, _NOT = qualified("quantifier"), qualified("unary-connective")


def read_declaration(element: Element) -> tuple[str, object]:
    """A child of the root that is no query or rule: its kind, and its value in the model."""
    kind = local_name(element)
    if kind == "atom":
        kind = FACT if element.get("id") is None else DECLARED_ATOM
    return kind, _READERS[kind](element)


class AtomCache:
    """Atoms by their spelling. The full form repeats a few atoms very often, and each is built once."""

    def __init__(self) -> None:
        self._atoms: dict[bytes, Atom | Truth] = {}

    def of(self, root: Element) -> dict[Element, Atom | Truth]:
        """Every atom of a piece that holds no extension."""
        elements = list(root.iter(_ATOM))
        # libxml2's own output escapes every < that starts no tag, so the pattern finds exactly those elements.
        spellings = _SPELLING.findall(etree.tostring(root, encoding="utf-8"))
        for spelling, element in dict(zip(spellings, elements, strict=True)).items():
            if spelling not in self._atoms:
                self._atoms[spelling] = read_atom(element)
        return dict(zip(elements, map(self._atoms.__getitem__, spellings), strict=True))


def read_formula(element: Element, atom: Callable[[Element], Formula] | None = None) -> Formula:
    if len(element) == 1:
        return (atom or read_atom)(element[0])
    children = element[:]
    if children[0].tag == _NOT:
        return Not(read_formula(children[2], atom))
    if children[1].tag == _QUANTIFIER:
        return Quantified(read_prefix(children[1:-2]), read_formula(children[-1], atom))
    left, right = read_formula(children[1], atom), read_formula(children[3], atom)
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


def read_atom(element: Element) -> Atom | Truth:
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
        label=element.get("label"),
    )


def _threshold(element: Element) -> Threshold:
    return Threshold(float(token(element.text)), _name(element, "referential"))


def _completeness(element: Element) -> Completeness:
    rules = element.find(qualified("rules"))
    return Completeness(
        referential=token(element.get("referential")),
        itemset=_bounds(element, "itemsets"),
        target=cast(Target, _name(element, "target") or "frequent"),
        among=cast(Among, _name(element, "among") or "all"),
        rules=None if rules is None else _rule_bounds(rules),
        symbol=token(element[0].text),
    )


def _rule_bounds(element: Element) -> RuleBounds:
    return RuleBounds(
        minconf=float(element.get("minconf", 0)),
        minlift=float(element.get("minlift", 0)),
        antecedent=_bounds(element, "antecedents"),
        consequent=_bounds(element, "consequents"),
    )


def _bounds(parent: Element, tag: str) -> Bounds:
    element = parent.find(qualified(tag))
    if element is None:
        return Bounds()
    return Bounds(
        min_count=int(float(element.get("min-count", 1))),
        minsup=float(element.get("minsup", 0)),
        min_length=int(float(element.get("min-length", 1))),
        max_length=_count(element.get("max-length")),
        has=tuple(tuple(item.text or "" for item in group) for group in element.iterchildren(qualified("has"))),
        lacks=tuple(item.text or "" for group in element.iterchildren(qualified("lacks")) for item in group),
    )


def _decision_list(element: Element) -> DecisionList:
    return DecisionList(
        id=token(element.get("id")),
        referential=token(element.get("referential")),
        rules=_texts(element, "ref-rule"),
        otherwise=token(element.findtext(qualified("otherwise"))) or None,
    )


def _weighted_model(element: Element) -> WeightedModel:
    return WeightedModel(
        id=token(element.get("id")),
        referential=token(element.get("referential")),
        intercepts=_numbers_by(element, "intercept", "outcome"),
        weights=_numbers_by(element, "weight", "rule"),
        link=cast(Link, _name(element, "link") or "identity"),
    )


def _numbers_by(element: Element, tag: str, attribute: str) -> tuple[tuple[str, float], ...]:
    """Give the number in each child with this tag, after the name in the child's attribute."""
    children = element.iterchildren(qualified(tag))
    return tuple((token(child.get(attribute)), float(token(child.text))) for child in children)


def _dependency(element: Element) -> Dependency:
    return Dependency(
        id=token(element.get("id")),
        symbol=token(element[0].text),
        determinants=_texts(element, "determinant"),
        dependents=_texts(element, "dependent"),
        error=_allowed_error(element),
        missing=_missing(element),
    )


def _key(element: Element) -> Key:
    return Key(
        id=token(element.get("id")),
        symbol=token(element[0].text),
        attributes=_texts(element, "attribute-name"),
        error=_allowed_error(element),
        missing=_missing(element),
    )


def _inclusion(element: Element) -> Inclusion:
    target = next(element.iterchildren(qualified("in")))
    return Inclusion(
        id=token(element.get("id")),
        symbol=token(element[0].text),
        attributes=_texts(element, "attribute-name"),
        target=token(target[0].text),
        target_attributes=_texts(target, "attribute-name"),
        error=_allowed_error(element),
        missing=_missing(element),
    )


def _allowed_error(dependency: Element) -> AllowedError | None:
    error = dependency.find(qualified("error"))
    if error is None:
        return None
    return AllowedError(float(token(error.text)), cast(ErrorMeasure, _name(error, "measure")))


def _missing(dependency: Element) -> Missing | None:
    return cast(Missing | None, _name(dependency, "missing"))


_READERS: dict[str, Callable[[Element], object]] = {
    "provenance": _provenance,
    "attribute": lambda element: token(element.text),
    "predicate": _predicate,
    DECLARED_ATOM: lambda element: DeclaredAtom(token(element.get("id")), read_atom(element)),
    FACT: read_atom,
    "View": lambda element: View(token(element[0].text), _texts(element, "variable"), _query(element[-1])),
    "Referential": _referential,
    "minsup": _threshold,
    "minconf": _threshold,
    COMPLETE: _completeness,
    DECISION_LIST: _decision_list,
    WEIGHTED_MODEL: _weighted_model,
    "FD": _dependency,
    "Key": _key,
    "Inclusion": _inclusion,
    "Constraint": lambda element: Constraint(token(element.get("id")), read_formula(element[0])),
    "Formula": read_formula,
    "Query": _query,
    "extension": lambda element: Extension(tuple(map(canonical, element))),
}
