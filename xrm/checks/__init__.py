"""Whether a document can be true. No check needs the data, and none may reject a truthful document.

To add a check, write a function in a file of its own, and list the function in `registry.py`.
"""

from xrm.base.passed import has_passed, note_passed
from xrm.checks import registry
from xrm.checks.amounts import Amounts
from xrm.checks.atom_sets import AtomSets
from xrm.checks.conjunctions import Conjunctions
from xrm.checks.findings import Findings
from xrm.checks.keys import NO_LOOSE_ENDS, LooseEnds, check_keys
from xrm.checks.ledger import Ledger
from xrm.checks.scope import Scope
from xrm.model.document import Document


def check(document: Document, loose_ends: LooseEnds = NO_LOOSE_ENDS) -> Findings:
    """Run every check but the XSD's structure and datatypes, which only XML can fail."""
    if has_passed(document):
        return Findings()
    findings = _run_checks(document, loose_ends)
    if not findings.total and not loose_ends.has_rejections:
        note_passed(document)
    return findings


def _run_checks(document: Document, loose_ends: LooseEnds) -> Findings:
    findings = Findings()
    scope = Scope(document)
    check_keys(scope, loose_ends, findings)
    for check_declarations in registry.OF_DECLARATIONS:
        check_declarations(scope, findings)
    if not document.query_table.height:
        return findings

    amounts = Amounts(scope, findings)
    sets = AtomSets(scope)
    is_sound = not findings.total and not loose_ends.has_rejections

    def audit(seed: int) -> Findings:
        return _audit(Ledger(scope, amounts, Conjunctions(scope, sets, seed)), is_sound=is_sound)

    found = audit(seed=1)
    if found.total:
        # Two conjunctions can share a hash by chance, but not also under a second set of keys.
        findings.merge(min(found, audit(seed=2), key=lambda each: each.total))
    return findings


def _audit(ledger: Ledger, *, is_sound: bool) -> Findings:
    """Run the checks that compare conjunctions. `is_sound` says that no earlier check found a fault."""
    findings = Findings()
    for check_figures in registry.OF_FIGURES:
        check_figures(ledger, findings)
    if is_sound and not findings.total:
        for check_claims in registry.OF_SOUND_DOCUMENTS:
            check_claims(ledger, findings)
    return findings
