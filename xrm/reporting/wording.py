"""Pieces of the report's sentences."""

from collections.abc import Sequence

from xrm.model.declarations import Referential

_MOST_NAMED = 4  # things that one sentence names; more would bury the sentence's point


def group_name(referential: Referential) -> str:
    """Give the name by which people know a referential."""
    return referential.id if referential.label is None else referential.label


def percent(share: float) -> str:
    """Spell a share as a percentage, with no digit lost that a person would have typed."""
    return f"{100 * share:.6g}%"


def in_words(parts: Sequence[str], conjunction: str = "and") -> str:
    """Join parts as in "a, b and c"."""
    if len(parts) < 2:
        return "".join(parts)
    return f"{', '.join(parts[:-1])} {conjunction} {parts[-1]}"


def some_of(parts: Sequence[str], conjunction: str = "and") -> str:
    """Join the first few parts, and say how many more there are."""
    if len(parts) <= _MOST_NAMED + 1:  # "1 more" is no shorter than the part itself
        return in_words(parts, conjunction)
    return in_words([*parts[:_MOST_NAMED], f"{len(parts) - _MOST_NAMED:,} more"], conjunction)
