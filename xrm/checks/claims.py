"""A completeness claim is about a referential and a predicate of which itemsets can be made."""

from xrm.base.messages import quoted
from xrm.checks.atoms import sound_predicates
from xrm.checks.findings import Finding, Findings, Place
from xrm.checks.scope import Scope
from xrm.model.tags import COMPLETE


def check_claim_subjects(scope: Scope, findings: Findings) -> None:
    """Report a claim whose referential has no exact counts, or whose predicate has no place for an item."""
    predicates = sound_predicates(scope)
    for row, claim in enumerate(scope.document.completeness):
        referential = scope.referentials.get(claim.referential)
        if referential is None:
            continue
        if referential.view is None or referential.counting != "distinct":
            message = f"{quoted(referential.id)} can be complete only if it has a view and counts distinct tuples"
            findings.add(Finding("malformed-claim", Place(COMPLETE, row), message))
            continue
        view = scope.views.get(referential.view)
        predicate = predicates.get(claim.symbol)
        if not view or not predicate or predicate.arity == len(view.variables) + 1:
            continue
        # If an atom has the arity that the claim needs, the check of atoms has reported the mismatch.
        used_arities = {len(atom.terms) for atom in scope.distinct_atoms if atom.symbol == claim.symbol}
        if len(view.variables) + 1 not in used_arities:
            message = (
                f"the predicate of items needs arity {len(view.variables) + 1}, for an individual and an item, "
                f"but {quoted(claim.symbol)} has arity {predicate.arity}"
            )
            findings.add(Finding("arity-mismatch", Place(COMPLETE, row, "symbol"), message))
