"""Phrases that several checks use in their messages."""

from collections import Counter
from collections.abc import Iterable

from xrm.base.messages import quoted, suggestion
from xrm.model.declarations import Predicate


def names_text(names: Iterable[str]) -> str:
    """Spell some names in quotes, in alphabetical order."""
    return ", ".join(map(quoted, sorted(names)))


def repeated(names: Iterable[str]) -> list[str]:
    """Give the names that occur more than once."""
    return [name for name, uses in Counter(names).items() if uses > 1]


def lacks_attribute(predicate: Predicate, attribute: str) -> str:
    """Say that a predicate has no such attribute, and suggest the nearest."""
    hint = suggestion(attribute, predicate.attributes) if predicate.attributes else "; it is declared by its arity"
    return f"{quoted(predicate.symbol)} has no attribute {quoted(attribute)}{hint}"
