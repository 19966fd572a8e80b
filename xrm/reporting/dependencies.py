"""What a document says of its tables: dependencies, keys, inclusions, constraints and facts, each as a sentence."""

from collections.abc import Iterator, Sequence

from xrm.logic.printing import format_formula
from xrm.model.declarations import Dependency, Inclusion, Key, TableClaim
from xrm.model.document import Document
from xrm.reporting.packing import Content, packed_json
from xrm.reporting.wording import in_words, percent

_ERROR_UNITS = {"g3": "rows", "g1": "pairs of rows", "values": "distinct values"}
_MISSING_VALUES = {
    None: "Rows with a missing value are left out.",
    "equal": "Missing values count as equal.",
    "distinct": "A missing value equals no other value.",
}


def dependencies_view(document: Document) -> Content | None:
    """Gather the statements about tables, or give None if the document has none."""
    claims = [_claim_row(claim) for claims in document.table_claims.values() for claim in claims]
    rows = [*claims, *_formula_rows(document)]
    if not rows:
        return None
    nouns = ("dependency", "dependencies") if len(claims) == len(rows) else ("statement", "statements")
    return {
        "type": "dependencies",
        "id": "dependencies",
        "title": "Dependencies" if claims else "Constraints and facts",
        "size": len(rows),
        "nouns": nouns,
        "rows": packed_json(rows),
    }


def _claim_row(claim: TableClaim) -> Content:
    left: Sequence[str] = claim.attributes
    right: Sequence[str] = ()
    match claim:
        case Dependency():
            kind = "Dependency"
            left = claim.determinants
            right = claim.dependents
        case Key():
            kind = "Key"
        case Inclusion():
            kind = "Inclusion"
            right = [f"{claim.target}.{name}" for name in claim.target_attributes]
    return {
        "id": claim.id,
        "kind": kind,
        "table": claim.symbol,
        "left": left,
        "right": right,
        "sentence": f"{_sentence(claim)} {_MISSING_VALUES[claim.missing]}",
        "allowance": _allowance(claim),
    }


def _sentence(claim: TableClaim) -> str:
    match claim:
        case Dependency(determinants=()):
            return f"All rows have the same {in_words(claim.dependents)}."
        case Dependency():
            return f"Rows with the same {in_words(claim.determinants)} have the same {in_words(claim.dependents)}."
        case Key():
            return f"No two rows have the same {in_words(claim.attributes)}."
        case Inclusion():
            target = f"{in_words(claim.target_attributes)} in {claim.target}"
            return f"Each row's {in_words(claim.attributes)} can be found as {target}."


def _allowance(claim: TableClaim) -> str:
    if claim.error is None:
        return "None"
    return f"Up to {percent(claim.error.share)} of {_ERROR_UNITS[claim.error.measure]} ({claim.error.measure})"


def _formula_rows(document: Document) -> Iterator[Content]:
    statements = [("Constraint", each.id, each.formula) for each in document.constraints]
    statements += [("Fact", "", fact) for fact in document.facts]
    for kind, id, formula in statements:
        logic = format_formula(formula, symbols=True)
        yield {"id": id, "kind": kind, "table": "", "left": [], "right": [], "logic": logic, "allowance": "None"}
