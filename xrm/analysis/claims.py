"""What a document claims besides its figures, described so that `diff` and `merge` can treat all kinds alike.

A new kind of claim is one class or value here, and its entry in `DATA_CLAIMS` or in `BOUNDS`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Generic, NamedTuple, TypeVar

from xrm.analysis.identity import Meanings
from xrm.logic.formulas import And, Atom, Formula
from xrm.logic.printing import format_formula
from xrm.logic.renaming import renamed
from xrm.model.declarations import Constraint, Dependency, Inclusion, Key, Threshold
from xrm.model.document import Document
from xrm.notation.spelling import table_claim_text

Claim = TypeVar("Claim")
OfOneTable = TypeVar("OfOneTable", Dependency, Key)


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


class _TableClaims(DataClaim[OfOneTable]):
    def text(self, claim: OfOneTable) -> str:
        return f"{claim.id}: {table_claim_text(claim)}"

    def subject(self, claim: OfOneTable) -> Formula:
        return Atom(claim.symbol)

    def renamed(self, claim: OfOneTable, symbols: Mapping[str, str]) -> OfOneTable:
        return replace(claim, symbol=symbols.get(claim.symbol, claim.symbol))


class _Dependencies(_TableClaims[Dependency]):
    noun = "FD"
    field = "dependencies"

    def parts(self, claim: Dependency, meanings: Meanings) -> set[Hashable]:
        shared = meanings.of_symbol(claim.symbol), frozenset(claim.determinants), claim.error, claim.missing
        if claim.error is not None:  # the errors of several dependents add up
            return {(shared, frozenset(claim.dependents))}
        # a -> b, c says just what a -> b and a -> c say together.
        return {(shared, dependent) for dependent in claim.dependents}


class _Keys(_TableClaims[Key]):
    noun = "key"
    field = "keys"

    def parts(self, claim: Key, meanings: Meanings) -> set[Hashable]:
        return {(meanings.of_symbol(claim.symbol), frozenset(claim.attributes), claim.error, claim.missing)}


class _Inclusions(DataClaim[Inclusion]):
    noun = "inclusion"
    field = "inclusions"

    def parts(self, claim: Inclusion, meanings: Meanings) -> set[Hashable]:
        pairs = frozenset(zip(claim.attributes, claim.target_attributes, strict=True))
        predicates = meanings.of_symbol(claim.symbol), meanings.of_symbol(claim.target)
        return {(predicates, pairs, claim.error, claim.missing)}

    def text(self, claim: Inclusion) -> str:
        return f"{claim.id}: {table_claim_text(claim)}"

    def subject(self, claim: Inclusion) -> Formula:
        return And((Atom(claim.symbol), Atom(claim.target)))

    def renamed(self, claim: Inclusion, symbols: Mapping[str, str]) -> Inclusion:
        symbol = symbols.get(claim.symbol, claim.symbol)
        return replace(claim, symbol=symbol, target=symbols.get(claim.target, claim.target))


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
DATA_CLAIMS: tuple[DataClaim[Any], ...] = (FACTS, _Dependencies(), _Keys(), _Inclusions(), _Constraints())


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
MINCONF = Bound("minconf", "minconfs", "confidence", _lowest)
BOUNDS = (MINSUP, MINCONF)
