"""From valid elements to declarations."""

from collections.abc import Callable
from typing import cast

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
from xrm.model.predictors import DecisionList, Link, Tally, WeightedModel
from xrm.model.tags import COMPLETE, DECISION_LIST, DECLARED_ATOM, FACT, WEIGHTED_MODEL
from xrm.xml.formula_elements import read_atom, read_formula
from xrm.xml.parsing import Element, attribute_token, canonical, local_name, qualified, token


def kind_of(child: Element) -> str:
    """Give the kind of a child of the root. That is the child's tag, except that atoms are of two kinds."""
    tag = local_name(child)
    if tag != "atom":
        return tag
    return FACT if child.get("id") is None else DECLARED_ATOM


def read_declaration(element: Element) -> tuple[str, object]:
    """Read a child of the root that is no query or rule, and give its kind and its value in the model."""
    kind = kind_of(element)
    return kind, _READERS[kind](element)


def _count(text: str | None) -> int | None:
    # int() refuses thousands of leading zeros, and a float is exact up to the schema's limit.
    return None if text is None else int(float(text))


def _texts(element: Element, tag: str) -> tuple[str, ...]:
    return tuple(token(child.text) for child in element.iterchildren(qualified(tag)))


def _query(element: Element) -> Query:
    formula = element.find(qualified("Formula"))
    return AtomRefs(_texts(element, "ref-atom")) if formula is None else read_formula(formula)


def _provenance(element: Element) -> Provenance:
    sources = element.iterchildren(qualified("source"))
    parameters = element.iterchildren(qualified("parameter"))
    return Provenance(
        tool=element.get("tool"),
        version=element.get("version"),
        algorithm=element.get("algorithm"),
        sources=tuple(Source(each.attrib["name"], attribute_token(each, "sha256")) for each in sources),
        parameters=tuple((token(each.get("name")), each.text or "") for each in parameters),
        id=attribute_token(element, "id"),
    )


def _predicate(element: Element) -> Predicate:
    arity = _count(element.findtext(qualified("arity")))
    signature = _texts(element, "attribute-name") if arity is None else arity
    return Predicate(token(element[0].text), signature)


def _view(element: Element) -> View:
    return View(symbol=token(element[0].text), variables=_texts(element, "variable"), query=_query(element[-1]))


def _referential(element: Element) -> Referential:
    return Referential(
        id=token(element.get("id")),
        view=token(element.findtext(qualified("ref-view"))) or None,
        variables=_texts(element, "variable"),
        size=_count(element.get("size")),
        precision=_count(element.get("precision")),
        counting=cast(Counting, attribute_token(element, "counting") or "distinct"),
        provenance=attribute_token(element, "provenance"),
        label=element.get("label"),
    )


def _threshold(element: Element) -> Threshold:
    return Threshold(float(token(element.text)), attribute_token(element, "referential"))


def _completeness(element: Element) -> Completeness:
    rules = element.find(qualified("rules"))
    return Completeness(
        referential=token(element.get("referential")),
        itemset=_bounds(element, "itemsets"),
        target=cast(Target, attribute_token(element, "target") or "frequent"),
        among=cast(Among, attribute_token(element, "among") or "all"),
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
    entries = element.iterchildren(qualified("ref-rule"), qualified("otherwise"))
    return DecisionList(
        id=token(element.get("id")),
        referential=token(element.get("referential")),
        rules=_texts(element, "ref-rule"),
        otherwise=next(iter(_texts(element, "otherwise")), None),
        tallies=tuple(Tally(_count(entry.get("decides")), _count(entry.get("correct"))) for entry in entries),
    )


def _weighted_model(element: Element) -> WeightedModel:
    return WeightedModel(
        id=token(element.get("id")),
        referential=token(element.get("referential")),
        intercepts=_numbers_by(element, "intercept", "outcome"),
        weights=_numbers_by(element, "weight", "rule"),
        link=cast(Link, attribute_token(element, "link") or "identity"),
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
    return AllowedError(float(token(error.text)), cast(ErrorMeasure, attribute_token(error, "measure")))


def _missing(dependency: Element) -> Missing | None:
    return cast(Missing | None, attribute_token(dependency, "missing"))


_READERS: dict[str, Callable[[Element], object]] = {
    "provenance": _provenance,
    "attribute": lambda element: token(element.text),
    "predicate": _predicate,
    DECLARED_ATOM: lambda element: DeclaredAtom(token(element.get("id")), read_atom(element)),
    FACT: read_atom,
    "View": _view,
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
