"""Declarations and formulas as XML text, a declaration to a line."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from lxml import etree

from xrm.base.messages import quoted
from xrm.errors import InputError
from xrm.logic.formulas import (
    And,
    Atom,
    Constant,
    Formula,
    Iff,
    Implies,
    Not,
    Or,
    Quantified,
    Term,
    Truth,
    Variable,
    parts,
)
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
)
from xrm.model.predictors import DecisionList, WeightedModel
from xrm.model.schema import NAMESPACE
from xrm.model.tags import COMPLETE, DECISION_LIST, DECLARED_ATOM, FACT, WEIGHTED_MODEL
from xrm.xml.parsing import canonical, parse, token

# Line breaks of every kind are escaped, so that a line of the file is always one whole element.
ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"} | {
    c: f"&#{ord(c)};" for c in "\t\n\r\x85\u2028\u2029"
}
_TRANSLATION = str.maketrans(ESCAPES)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_OPEN, _CLOSE = "<open-parenthesis>(</open-parenthesis>", "<close-parenthesis>)</close-parenthesis>"
_CONNECTIVES = {And: "and", Or: "or", Implies: "implies", Iff: "iff"}


def text(value: str) -> str:
    if value.isalnum():
        return value
    if found := _NOT_IN_XML.search(value):
        raise InputError(f"{quoted(value)} holds the character U+{ord(found[0]):04X}, which XML cannot hold")
    return value.translate(_TRANSLATION)


def name(value: str) -> str:
    """A name, which a reader would change if it had spaces at its ends or in a run."""
    if token(value) != value:
        raise InputError(f"the name {quoted(value)} has spaces that XML would drop; write {quoted(token(value))}")
    return text(value)


def number(value: float) -> str:
    """The shortest decimal that reads back the same. XPath 1.0 cannot read an exponent."""
    return np.format_float_positional(float(value), trim="-")


def _optional(spell: Callable[[Any], str], value: object) -> str | None:
    return None if value is None else spell(value)


def _element(tag: str, content: str = "", /, **attributes: str | None) -> str:
    start = tag + "".join([f' {key}="{value}"' for key, value in attributes.items() if value is not None])
    return f"<{start}>{content}</{tag}>" if content else f"<{start}/>"


def _names(tag: str, values: Iterable[str]) -> str:
    return "".join([f"<{tag}>{name(value)}</{tag}>" for value in values])


def _term(term: Term) -> str:
    attribute = _optional(name, term.attribute)
    if isinstance(term, Variable):
        return _element("variable", name(term.name), attribute=attribute)
    if isinstance(term, Constant):
        return _element("constant", text(term.value), attribute=attribute, type="number" if term.is_number else None)
    terms = "".join(map(_term, term.terms))
    return _element("function", terms, symbol=name(term.symbol), arity=str(len(term.terms)), attribute=attribute)


@lru_cache(2**14)
def _atom(atom: Atom | Truth, id: str | None = None) -> str:
    if isinstance(atom, Truth):
        return _element("atom", "<true/>" if atom.value else "<false/>", id=id)
    return _element("atom", _names("symbol", [atom.symbol]) + "".join(map(_term, atom.terms)), id=id)


def formula(value: Formula) -> str:
    match value:
        case Atom() | Truth():
            content = _atom(value)
        case Not(operand):
            content = f"<unary-connective>not</unary-connective>{_OPEN}{formula(operand)}{_CLOSE}"
        case Quantified(prefix, body):
            pairs = "".join(_names("quantifier", [kind]) + _names("variable", [variable]) for kind, variable in prefix)
            content = f"{_OPEN}{pairs}{_CLOSE}{formula(body)}"
        case _:
            return _balanced(_CONNECTIVES[type(value)], list(map(formula, parts(value))))
    return f"<Formula>{content}</Formula>"


def _balanced(connective: str, operands: Sequence[str]) -> str:
    """Parsers cap depth, and a balanced tree of a thousand operands is ten deep."""
    if len(operands) == 1:
        return operands[0]
    left, right = (
        _balanced(connective, half) for half in (operands[: len(operands) // 2], operands[len(operands) // 2 :])
    )
    return f"<Formula>{_OPEN}{left}<binary-connective>{connective}</binary-connective>{right}{_CLOSE}</Formula>"


def _query(query: Query) -> str:
    return _element("Query", _names("ref-atom", query.ids) if isinstance(query, AtomRefs) else formula(query))


def _provenance(step: Provenance) -> str:
    sources = [_element("source", name=text(each.name), sha256=_optional(name, each.sha256)) for each in step.sources]
    parameters = [_element("parameter", text(value), name=name(key)) for key, value in step.parameters]
    about = {key: _optional(text, getattr(step, key)) for key in ("tool", "version", "algorithm")}
    return _element("provenance", "".join(sources + parameters), id=_optional(name, step.id), **about)


def _predicate(predicate: Predicate) -> str:
    signature = _names("attribute-name", predicate.attributes) or f"<arity>{predicate.arity}</arity>"
    return _element("predicate", _names("symbol", [predicate.symbol]) + signature)


def _referential(referential: Referential) -> str:
    view = () if referential.view is None else [referential.view]
    return _element(
        "Referential",
        _names("ref-view", view) + _names("variable", referential.variables),
        id=name(referential.id),
        size=_optional(number, referential.size),
        precision=_optional(number, referential.precision),
        counting=None if referential.counting == "distinct" else name(referential.counting),
        provenance=_optional(name, referential.provenance),
        label=_optional(text, referential.label),
    )


def _threshold(tag: str, threshold: Threshold) -> str:
    return _element(tag, number(threshold.value), referential=_optional(name, threshold.referential))


def _unless(default: object, spell: Callable[[Any], str], value: object) -> str | None:
    """Spell an attribute's value, unless the value is the schema's default."""
    return None if value == default else spell(value)


def _completeness(claim: Completeness) -> str:
    content = _names("symbol", [claim.symbol]) + _bounds("itemsets", claim.itemset)
    if claim.rules is not None:
        content += _rule_bounds(claim.rules)
    return _element(
        COMPLETE,
        content,
        referential=name(claim.referential),
        target=_unless("frequent", name, claim.target),
        among=_unless("all", name, claim.among),
    )


def _rule_bounds(rules: RuleBounds) -> str:
    sides = {"antecedents": rules.antecedent, "consequents": rules.consequent}
    content = "".join(_bounds(tag, bounds) for tag, bounds in sides.items() if bounds != Bounds())
    minconf = _unless(0, number, rules.minconf)
    return _element("rules", content, minconf=minconf, minlift=_unless(0, number, rules.minlift))


def _bounds(tag: str, bounds: Bounds) -> str:
    content = "".join(_items("has", group) for group in bounds.has)
    if bounds.lacks:
        content += _items("lacks", bounds.lacks)
    attributes = {
        "min-count": _unless(1, number, bounds.min_count),
        "minsup": _unless(0, number, bounds.minsup),
        "min-length": _unless(1, number, bounds.min_length),
        "max-length": _optional(number, bounds.max_length),
    }
    return _element(tag, content, **attributes)


def _items(tag: str, items: Iterable[str]) -> str:
    return _element(tag, "".join(_element("item", text(item)) for item in items))


def _decision_list(decisions: DecisionList) -> str:
    content = _names("ref-rule", decisions.rules) + _names("otherwise", decisions.outcomes)
    return _element(DECISION_LIST, content, id=name(decisions.id), referential=name(decisions.referential))


def _weighted_model(model: WeightedModel) -> str:
    intercepts = [_element("intercept", number(value), outcome=name(id)) for id, value in model.intercepts]
    weights = [_element("weight", number(value), rule=name(id)) for id, value in model.weights]
    return _element(
        WEIGHTED_MODEL,
        "".join(intercepts + weights),
        id=name(model.id),
        referential=name(model.referential),
        link=_unless("identity", name, model.link),
    )


def _dependency(dependency: Dependency) -> str:
    sides = _names("determinant", dependency.determinants) + _names("dependent", dependency.dependents)
    return _table_claim("FD", dependency, sides)


def _key(key: Key) -> str:
    return _table_claim("Key", key, _names("attribute-name", key.attributes))


def _inclusion(inclusion: Inclusion) -> str:
    target = _names("symbol", [inclusion.target]) + _names("attribute-name", inclusion.target_attributes)
    return _table_claim("Inclusion", inclusion, _names("attribute-name", inclusion.attributes) + _element("in", target))


def _table_claim(tag: str, claim: Dependency | Key | Inclusion, columns: str) -> str:
    content = _names("symbol", [claim.symbol]) + columns
    if claim.error is not None:
        content += _element("error", number(claim.error.share), measure=name(claim.error.measure))
    return _element(tag, content, id=name(claim.id), missing=_optional(name, claim.missing))


def _extension(extension: Extension) -> str:
    try:
        holder = parse(f"<extension>{''.join(extension.elements)}</extension>".encode())
    except etree.XMLSyntaxError as error:
        raise InputError(f"an extension is not well-formed XML: {error.msg}") from error
    content = "".join(map(canonical, holder))
    if all(etree.QName(inner).namespace for inner in holder.iterdescendants()):
        return _element("extension", content)
    # An element without a namespace would otherwise fall into XRM's.
    return f'<xrm:extension xmlns:xrm="{NAMESPACE}" xmlns="">{content}</xrm:extension>'


DECLARATIONS: dict[str, Callable[[Any], str]] = {
    "provenance": _provenance,
    "attribute": lambda attribute: _names("attribute", [attribute]),
    "predicate": _predicate,
    DECLARED_ATOM: lambda declared: _atom(declared.atom, name(declared.id)),
    FACT: _atom,
    "View": lambda view: _element(
        "View", _names("symbol", [view.symbol]) + _names("variable", view.variables) + _query(view.query)
    ),
    "Referential": _referential,
    "minsup": lambda threshold: _threshold("minsup", threshold),
    "minconf": lambda threshold: _threshold("minconf", threshold),
    COMPLETE: _completeness,
    DECISION_LIST: _decision_list,
    WEIGHTED_MODEL: _weighted_model,
    "FD": _dependency,
    "Key": _key,
    "Inclusion": _inclusion,
    "Constraint": lambda constraint: _element("Constraint", formula(constraint.formula), id=name(constraint.id)),
    "Formula": formula,
    "Query": _query,
    "extension": _extension,
}
