"""Which version of XRM a document needs. A document is written with the lowest version that can state it."""

from collections.abc import Iterator
from typing import NamedTuple

from xrm.model.document import Document
from xrm.model.schema import FIRST_VERSION, VERSION
from xrm.model.tags import COMPLETE, DECISION_LIST, WEIGHTED_MODEL


class Addition(NamedTuple):
    """A use of something that XRM 1.0 cannot state, in the root's child number `row` of a kind."""

    kind: str
    row: int
    what: str


def lowest_version(document: Document) -> str:
    """Give the lowest version of XRM that can state the document."""
    return VERSION if any(additions(document)) else FIRST_VERSION


def additions(document: Document) -> Iterator[Addition]:
    """Give each of the root's children that needs XRM 1.1."""
    for row, referential in enumerate(document.referentials):
        if referential.label is not None:
            yield Addition("Referential", row, "a referential's label")
    for row, dependency in enumerate(document.dependencies):
        if not dependency.determinants:
            yield Addition("FD", row, "an FD without a determinant")
        elif dependency.error is not None:
            yield Addition("FD", row, "an FD's allowed error")
        elif dependency.missing is not None:
            yield Addition("FD", row, "an FD's rule for missing values")
    new_elements = {
        COMPLETE: document.completeness,
        "Key": document.keys,
        "Inclusion": document.inclusions,
        DECISION_LIST: document.decision_lists,
        WEIGHTED_MODEL: document.weighted_models,
    }
    for kind, declarations in new_elements.items():
        for row in range(len(declarations)):
            yield Addition(kind, row, f"the element {kind}")
