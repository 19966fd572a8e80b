"""What checks report. A finding knows its place in the model; the reader turns that into a line."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xrm.base.limits import MAX_PROBLEMS
from xrm.base.messages import counted
from xrm.errors import Problem
from xrm.model.tags import COMPLETE, DECISION_LIST, DECLARED_ATOM, FACT, WEIGHTED_MODEL

FIELDS = {
    "provenance": "provenance",
    "attribute": "attributes",
    "predicate": "predicates",
    DECLARED_ATOM: "atoms",
    FACT: "facts",
    "View": "views",
    "Referential": "referentials",
    "minsup": "minsups",
    "minconf": "minconfs",
    COMPLETE: "completeness",
    DECISION_LIST: "decision_lists",
    WEIGHTED_MODEL: "weighted_models",
    "FD": "dependencies",
    "Key": "keys",
    "Inclusion": "inclusions",
    "Constraint": "constraints",
    "Formula": "loose_formulas",
    "Query": "loose_queries",
    "extension": "extensions",
}
"""The field of `Document` that holds each kind of declaration, in the order that they are written."""


class Place(NamedTuple):
    """The root's child number `row` of a kind, from 0, and an XPath from there."""

    kind: str
    row: int
    path: str = ""

    @property
    def xpath(self) -> str:
        """The whole XPath, from the document's root."""
        child = f"/XRM/{self.kind}[{self.row + 1}]"
        return f"{child}/{self.path}" if self.path else child


class Finding(NamedTuple):
    """One fault, under a code of docs/codes.md."""

    code: str
    place: Place
    message: str


@dataclass
class Findings:
    """Findings, of which only as many are worded as will be shown."""

    listed: list[Finding] = field(default_factory=list)
    total: int = 0

    @property
    def room(self) -> int:
        """How many more findings can be listed."""
        return MAX_PROBLEMS - len(self.listed)

    def add(self, finding: Finding) -> None:
        """Count a finding, and list the finding if there is room."""
        self.extend([finding])

    def add_first(self, finding: Finding) -> None:
        """Add a finding that must be shown however many others there are."""
        self.listed = [finding, *self.listed[: MAX_PROBLEMS - 1]]
        self.total += 1

    def extend(self, findings: Iterable[Finding]) -> None:
        """Add several findings."""
        for finding in findings:
            self.total += 1
            if self.room:
                self.listed.append(finding)

    def add_rows(self, rows: NDArray[np.integer], describe: Callable[[int], Finding]) -> None:
        """Count a finding for each row. `describe` words a row's finding, and is called only while there is room."""
        self.listed += map(describe, rows[: self.room].tolist())
        self.total += len(rows)

    def merge(self, other: "Findings") -> None:
        """Add all the other's findings, listed or only counted."""
        self.extend(other.listed)
        self.total += other.total - len(other.listed)

    def unlocated(self, name: str) -> list[Problem]:
        """Give the findings as problems of a document that is not in a file."""
        return self.capped([Problem(name, None, place.xpath, code, message) for code, place, message in self.listed])

    def capped(self, problems: list[Problem]) -> list[Problem]:
        """Give the problems of the listed findings, and one more that counts the rest."""
        if self.total == len(self.listed):
            return problems
        message = f"{counted(self.total - len(self.listed), 'more problem')} not listed"
        return [*problems, Problem(problems[-1].file, problems[-1].line, "/XRM", "too-many-problems", message)]
