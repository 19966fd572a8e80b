"""What a document claims besides its figures, described so that `diff` and `merge` can treat all kinds alike.

A new kind of claim is one class or value here, and its entry in `DATA_CLAIMS` or in `BOUNDS`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Generic, NamedTuple, TypeVar

from xrm.analysis.identity import Meanings
from xrm.logic.formulas import Atom, Formula
from xrm.logic.printing import format_formula
from xrm.logic.renaming import renamed
from xrm.model.declarations import Constraint, Dependency, Threshold
from xrm.model.document import Document

Claim = TypeVar("Claim")


class DataClaim(ABC, Generic[Claim]):
    """A kind of claim about the data as a whole, which belongs to no referential."""

    noun: str
    field: str
    """The field of `Document` that holds these claims."""

    def stated_by(self, document: Document) -> tuple[Claim, ...]:
        """Give the document's claims of this kind."""
        claims: tuple[Claim, ...] = getattr(document, self.field)
        return claims

    def said_by(self, meanings: Meanings) -> set[Hashable]:
        """Give all that a document's claims of this kind say."""
        return {part for claim in self.stated_by(meanings.document) for part in self.parts(claim, meanings)}

    def id(self, claim: Claim) -> str | None:
        """Give the claim's id, if claims of this kind have one."""
        return getattr(claim, "id", None)

    def parts(self, claim: Claim, meanings: Meanings) -> set[Hashable]:
        """Give what the claim says, as values that are equal wherever the same is said."""
        return {meanings.of_formula(self.subject(claim))}

    def text(self, claim: Claim) -> str:
        """Spell the claim for a reader."""
        return format_formula(self.subject(claim))

    @abstractmethod
    def subject(self, claim: Claim) -> Formula:
        """Give a formula with every predicate that the claim is about."""

    @abstractmethod
    def renamed(self, claim: Claim, symbols: Mapping[str, str]) -> Claim:
        """Give the claim with new names for some predicates."""


class _Facts(DataClaim[Formula]):
    noun = "fact"
    field = "facts"

    def subject(self, claim: Formula) -> Formula:
        return claim

    def renamed(self, claim: Formula, symbols: Mapping[str, str]) -> Formula:
        return renamed(claim, {}, symbols)


class _Dependencies(DataClaim[Dependency]):
    noun = "FD"
    field = "dependencies"

    def parts(self, claim: Dependency, meanings: Meanings) -> set[Hashable]:
        # a -> b, c says just what a -> b and a -> c say together.
        predicate = meanings.of_symbol(claim.symbol)
        return {(predicate, frozenset(claim.determinants), dependent) for dependent in claim.dependents}

    def text(self, claim: Dependency) -> str:
        return f"{claim.id}: {claim.symbol}({', '.join(claim.determinants)} -> {', '.join(claim.dependents)})"

    def subject(self, claim: Dependency) -> Formula:
        return Atom(claim.symbol)

    def renamed(self, claim: Dependency, symbols: Mapping[str, str]) -> Dependency:
        return replace(claim, symbol=symbols.get(claim.symbol, claim.symbol))


class _Constraints(DataClaim[Constraint]):
    noun = "constraint"
    field = "constraints"

    def text(self, claim: Constraint) -> str:
        return f"{claim.id}: {format_formula(claim.formula)}"

    def subject(self, claim: Constraint) -> Formula:
        return claim.formula

    def renamed(self, claim: Constraint, symbols: Mapping[str, str]) -> Constraint:
        return replace(claim, formula=renamed(claim.formula, {}, symbols))


FACTS = _Facts()
DATA_CLAIMS: tuple[DataClaim[Any], ...] = (FACTS, _Dependencies(), _Constraints())


class Bound(NamedTuple):
    """A kind of claim that gives one number for all the results of a referential."""

    noun: str
    field: str
    """The field of `Document` that holds these claims."""
    figure: str
    """The figure that is bounded."""
    united: Callable[[Sequence[float | None]], float | None]
    """From the number of each referential that is united, None where there is none, to the number that still holds."""

    def values(self, document: Document) -> list[float | None]:
        """Give the number that is in force for each referential."""
        highest: dict[str | None, float] = {}
        thresholds: tuple[Threshold, ...] = getattr(document, self.field)
        for threshold in thresholds:
            highest[threshold.referential] = max(threshold.value, highest.get(threshold.referential, 0))
        return [
            max((highest[id] for id in (referential.id, None) if id in highest), default=None)
            for referential in document.referentials
        ]


def _lowest(values: Sequence[float | None]) -> float | None:
    """Give the lowest threshold, or None if some results were held to none."""
    stated = [value for value in values if value is not None]
    return min(stated) if len(stated) == len(values) else None


MINSUP = Bound("minsup", "minsups", "support", _lowest)
BOUNDS = (MINSUP, Bound("minconf", "minconfs", "confidence", _lowest))
