"""Whether a document can be true. No check needs the data, and none may reject a truthful document."""

from xrm.checks.figures import check_figures
from xrm.checks.findings import Findings
from xrm.checks.formulas import check_formulas
from xrm.checks.keys import NO_LOOSE_ENDS, LooseEnds, check_keys
from xrm.checks.scope import Scope
from xrm.model.document import Document


def check(document: Document, loose_ends: LooseEnds = NO_LOOSE_ENDS) -> Findings:
    """Every check but the XSD's structure and datatypes, which only XML can fail."""
    findings = Findings()
    scope = Scope(document)
    check_keys(scope, loose_ends, findings)
    check_formulas(scope, findings)
    check_figures(scope, findings)
    return findings
