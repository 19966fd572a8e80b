"""Declarations as XML text, a declaration to a line."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from lxml import etree

from xrm.errors import InputError
from xrm.model.completeness import Bounds, Completeness, RuleBounds
from xrm.model.declarations import (
    AtomRefs,
    Dependency,
    Extension,
    Inclusion,
    Key,
    Predicate,
    Provenance,
    Query,
    Referential,
    Threshold,
    View,
)
from xrm.model.predictors import DecisionList, WeightedModel
from xrm.model.schema import NAMESPACE
from xrm.model.tags import COMPLETE, DECISION_LIST, DECLARED_ATOM, FACT, WEIGHTED_MODEL
from xrm.xml.formula_markup import atom, formula
from xrm.xml.parsing import canonical, parse
from xrm.xml.value_markup import element, name, names, number, optional, text, unless


def _query(query: Query) -> str:
    content = names("ref-atom", query.ids) if isinstance(query, AtomRefs) else formula(query)
    return element("Query", content)


def _view(view: View) -> str:
    head = names("symbol", [view.symbol]) + names("variable", view.variables)
    return element("View", head + _query(view.query))


def _provenance(step: Provenance) -> str:
    sources = [element("source", name=text(each.name), sha256=optional(name, each.sha256)) for each in step.sources]
    parameters = [element("parameter", text(value), name=name(key)) for key, value in step.parameters]
    return element(
        "provenance",
        "".join(sources + parameters),
        id=optional(name, step.id),
        tool=optional(text, step.tool),
        version=optional(text, step.version),
        algorithm=optional(text, step.algorithm),
    )


def _predicate(predicate: Predicate) -> str:
    signature = names("attribute-name", predicate.attributes) or f"<arity>{predicate.arity}</arity>"
    return element("predicate", names("symbol", [predicate.symbol]) + signature)


def _referential(referential: Referential) -> str:
    view = () if referential.view is None else [referential.view]
    return element(
        "Referential",
        names("ref-view", view) + names("variable", referential.variables),
        id=name(referential.id),
        size=optional(number, referential.size),
        precision=optional(number, referential.precision),
        counting=unless("distinct", name, referential.counting),
        provenance=optional(name, referential.provenance),
        label=optional(text, referential.label),
    )


def _threshold(tag: str, threshold: Threshold) -> str:
    return element(tag, number(threshold.value), referential=optional(name, threshold.referential))


def _completeness(claim: Completeness) -> str:
    content = names("symbol", [claim.symbol]) + _bounds("itemsets", claim.itemset)
    if claim.rules is not None:
        content += _rule_bounds(claim.rules)
    return element(
        COMPLETE,
        content,
        referential=name(claim.referential),
        target=unless("frequent", name, claim.target),
        among=unless("all", name, claim.among),
    )


def _rule_bounds(rules: RuleBounds) -> str:
    sides = {"antecedents": rules.antecedent, "consequents": rules.consequent}
    content = "".join(_bounds(tag, bounds) for tag, bounds in sides.items() if bounds != Bounds())
    minconf = unless(0, number, rules.minconf)
    return element("rules", content, minconf=minconf, minlift=unless(0, number, rules.minlift))


def _bounds(tag: str, bounds: Bounds) -> str:
    content = "".join(_items("has", group) for group in bounds.has)
    if bounds.lacks:
        content += _items("lacks", bounds.lacks)
    attributes = {
        "min-count": unless(1, number, bounds.min_count),
        "minsup": unless(0, number, bounds.minsup),
        "min-length": unless(1, number, bounds.min_length),
        "max-length": optional(number, bounds.max_length),
    }
    return element(tag, content, **attributes)


def _items(tag: str, items: Iterable[str]) -> str:
    return element(tag, "".join(element("item", text(item)) for item in items))


def _decision_list(decisions: DecisionList) -> str:
    tags = ["ref-rule" for _ in decisions.rules] + ["otherwise" for _ in decisions.outcomes]
    content = "".join(
        element(tag, name(id), decides=optional(str, tally.decides), correct=optional(str, tally.correct))
        for tag, id, tally in zip(tags, decisions.entries, decisions.tallies, strict=True)
    )
    return element(DECISION_LIST, content, id=name(decisions.id), referential=name(decisions.referential))


def _weighted_model(model: WeightedModel) -> str:
    intercepts = [element("intercept", number(value), outcome=name(id)) for id, value in model.intercepts]
    weights = [element("weight", number(value), rule=name(id)) for id, value in model.weights]
    return element(
        WEIGHTED_MODEL,
        "".join(intercepts + weights),
        id=name(model.id),
        referential=name(model.referential),
        link=unless("identity", name, model.link),
    )


def _dependency(dependency: Dependency) -> str:
    sides = names("determinant", dependency.determinants) + names("dependent", dependency.dependents)
    return _table_claim("FD", dependency, sides)


def _key(key: Key) -> str:
    return _table_claim("Key", key, names("attribute-name", key.attributes))


def _inclusion(inclusion: Inclusion) -> str:
    target = names("symbol", [inclusion.target]) + names("attribute-name", inclusion.target_attributes)
    return _table_claim("Inclusion", inclusion, names("attribute-name", inclusion.attributes) + element("in", target))


def _table_claim(tag: str, claim: Dependency | Key | Inclusion, columns: str) -> str:
    content = names("symbol", [claim.symbol]) + columns
    if claim.error is not None:
        content += element("error", number(claim.error.share), measure=name(claim.error.measure))
    return element(tag, content, id=name(claim.id), missing=optional(name, claim.missing))


def _extension(extension: Extension) -> str:
    try:
        holder = parse(f"<extension>{''.join(extension.elements)}</extension>".encode())
    except etree.XMLSyntaxError as error:
        raise InputError(f"an extension is not well-formed XML: {error.msg}") from error
    content = "".join(map(canonical, holder))
    if all(etree.QName(inner).namespace for inner in holder.iterdescendants()):
        return element("extension", content)
    # An element without a namespace would otherwise fall into XRM's.
    return f'<xrm:extension xmlns:xrm="{NAMESPACE}" xmlns="">{content}</xrm:extension>'


DECLARATIONS: dict[str, Callable[[Any], str]] = {
    "provenance": _provenance,
    "attribute": lambda attribute: names("attribute", [attribute]),
    "predicate": _predicate,
    DECLARED_ATOM: lambda declared: atom(declared.atom, name(declared.id)),
    FACT: atom,
    "View": _view,
    "Referential": _referential,
    "minsup": partial(_threshold, "minsup"),
    "minconf": partial(_threshold, "minconf"),
    COMPLETE: _completeness,
    DECISION_LIST: _decision_list,
    WEIGHTED_MODEL: _weighted_model,
    "FD": _dependency,
    "Key": _key,
    "Inclusion": _inclusion,
    "Constraint": lambda constraint: element("Constraint", formula(constraint.formula), id=name(constraint.id)),
    "Formula": formula,
    "Query": _query,
    "extension": _extension,
}
"""The function that spells each kind of declaration."""
