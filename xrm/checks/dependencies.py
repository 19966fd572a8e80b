"""Functional dependencies, keys and inclusions against their predicates."""

from collections.abc import Iterator

from xrm.base.messages import counted, quoted
from xrm.checks.atoms import sound_predicates
from xrm.checks.findings import Finding, Findings, Place
from xrm.checks.scope import Scope
from xrm.checks.wording import lacks_attribute
from xrm.model.declarations import Dependency, Inclusion, TableClaim


def check_dependencies(scope: Scope, findings: Findings) -> None:
    """Report an attribute that its predicate lacks, and an inclusion whose two sides differ in length."""
    predicates = sound_predicates(scope)
    declared = set(scope.document.attributes)  # any other name is a dangling reference
    for tag, claims in scope.document.table_claims.items():
        for row, claim in enumerate(claims):
            for symbol, path, attributes in _attribute_lists(claim):
                predicate = predicates.get(symbol)
                for number, name in enumerate(attributes, 1):
                    if predicate and name in declared and name not in predicate.attributes:
                        place = Place(tag, row, f"{path}[{number}]")
                        findings.add(Finding("unknown-attribute", place, lacks_attribute(predicate, name)))
    for row, inclusion in enumerate(scope.document.inclusions):
        if len(inclusion.attributes) != len(inclusion.target_attributes):
            included = counted(len(inclusion.attributes), "attribute")
            message = f"the inclusion {quoted(inclusion.id)} pairs {included} with {len(inclusion.target_attributes)}"
            findings.add(Finding("arity-mismatch", Place("Inclusion", row), message))


def _attribute_lists(claim: TableClaim) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """Give each list of attributes that a claim has, after the list's predicate and its path in XML."""
    if isinstance(claim, Dependency):
        yield claim.symbol, "determinant", claim.determinants
        yield claim.symbol, "dependent", claim.dependents
    else:
        yield claim.symbol, "attribute-name", claim.attributes
    if isinstance(claim, Inclusion):
        yield claim.target, "in/attribute-name", claim.target_attributes
