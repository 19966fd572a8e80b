"""Filtering results that are FDs, keys and inclusions alone, by the names that each of them mentions."""

import logging
from collections.abc import Collection
from dataclasses import replace

from xrm.analysis.criteria import Criteria
from xrm.base.front_end import option
from xrm.base.item_patterns import matching_items
from xrm.base.messages import quoted, suggestion
from xrm.base.unused import refuse_unused
from xrm.model.declarations import Dependency, Inclusion, TableClaim
from xrm.model.document import Document
from xrm.model.pruning import keeping

log = logging.getLogger("xrm")

NAME_CRITERIA = ("has", "lacks", "antecedent_has", "antecedent_lacks", "consequent_has", "consequent_lacks")
"""The criteria that go by what a result mentions."""


def is_of_dependencies(document: Document) -> bool:
    """Tell whether the document's only results are FDs, keys and inclusions."""
    return not document.query_table.height and bool(_claims_of(document))


def chosen_dependencies(document: Document, criteria: Criteria, given: Collection[str]) -> Document:
    """Keep the dependencies that meet each criterion on names. `given` lists the criteria that the user gave."""
    on_figures = {name: getattr(criteria, name) for name in given if name not in NAME_CRITERIA}
    refuse_unused(on_figures, f"on dependencies, which are chosen with {option('has')} and {option('lacks')}")
    claims = _claims_of(document)
    known = {name for claim in claims for name in _names_on("", claim)}
    for criterion in NAME_CRITERIA:
        side, _, verb = criterion.rpartition("_")
        for pattern in getattr(criteria, criterion):
            meant, unmatched = matching_items(pattern, known)
            for name in unmatched:
                log.warning(f"Nothing here mentions {quoted(name)}{suggestion(name, sorted(known))}")
            claims = [claim for claim in claims if _names_on(side, claim).isdisjoint(meant) == (verb == "lacks")]

    kept = set(claims)
    chosen = replace(
        document,
        dependencies=tuple(each for each in document.dependencies if each in kept),
        keys=tuple(each for each in document.keys if each in kept),
        inclusions=tuple(each for each in document.inclusions if each in kept),
    )
    return keeping(chosen, rules=[], queries=[])  # drops the tables that nothing is claimed of any more


def _claims_of(document: Document) -> list[TableClaim]:
    return [*document.dependencies, *document.keys, *document.inclusions]


def _names_on(side: str, claim: TableClaim) -> set[str]:
    """Give the tables and columns on one side of a dependency. The side "" stands for both sides and the id."""
    left = {claim.symbol, *claim.attributes}
    right = set()
    if isinstance(claim, Dependency):
        left = {claim.symbol, *claim.determinants}
        right = {claim.symbol, *claim.dependents}
    elif isinstance(claim, Inclusion):
        right = {claim.target, *claim.target_attributes}
    return {"antecedent": left, "consequent": right, "": {claim.id, *left, *right}}[side]
