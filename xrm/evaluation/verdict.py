"""What `verify` gives: the problems, and how much of the document the verdict covers."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from xrm.base.messages import counted, quoted
from xrm.errors import Problem

_NAMED_MEASURES = 8  # more names than this would not fit on the last line


@dataclass
class Coverage:
    """What the checks have looked at. Each check fills in its own part."""

    figures: int = 0
    """How many stated sizes, counts, ratios, measures and flags were compared with the data."""
    dependencies: int = 0
    """How many FDs, keys and inclusions were held against the data."""
    constraints: int = 0
    """How many constraints were held against the data."""
    completeness: str = "completeness not claimed"
    """In a few words, whether the document was shown to list every result."""
    unknown_measures: list[str] = field(default_factory=list)
    """The named measures that xrm has no way to recount."""
    unchecked: list[str] = field(default_factory=list)
    """Whatever else the document states and was taken on trust, such as `flags`."""

    def __str__(self) -> str:
        checked = []
        if self.dependencies:
            checked.append(counted(self.dependencies, "dependency", "dependencies"))
        if self.constraints:
            checked.append(counted(self.constraints, "constraint"))
        if self.figures or not checked:
            checked.insert(0, counted(self.figures, "figure"))
        parts = [f"{' and '.join(checked)} checked"]
        has_only_claims = not self.figures and (self.dependencies or self.constraints)
        if not has_only_claims or self.completeness != Coverage.completeness:
            parts.append(self.completeness)
        if self.unknown_measures:
            names = ", ".join(map(quoted, self.unknown_measures[:_NAMED_MEASURES]))
            more = ", …" if len(self.unknown_measures) > _NAMED_MEASURES else ""
            parts.append(f"{counted(len(self.unknown_measures), 'measure')} unknown: {names}{more}")
        if self.unchecked:
            parts.append(f"{' and '.join(self.unchecked)} not checked")
        return "; ".join(parts)


class Verdict(list[Problem]):
    """A list of problems, which is empty if the document matches the data.

    `coverage` says what was checked. The coverage is None if the document is invalid, since nothing is then counted.
    """

    def __init__(self, problems: Iterable[Problem], coverage: Coverage | None = None) -> None:
        super().__init__(problems)
        self.coverage = coverage
