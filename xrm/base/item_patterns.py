"""One value of an option that stands for several items: `tea|coffee` is either item, and `size=*` is any size."""

from collections.abc import Collection

_OR = "|"
_ANY_VALUE = "=*"


def matching_items(pattern: str, items: Collection[str]) -> tuple[list[str], list[str]]:
    """Give the items that a pattern stands for, and the pattern's alternatives that match no item.

    An item that is spelt just like the pattern, or like an alternative, is all that this pattern or alternative means.
    """
    if pattern in items:  # with any outer spaces, which another tool's names may have
        return [pattern], []
    found = set()
    unmatched = []
    for alternative in _alternatives(pattern, items):
        matches = [alternative] if alternative in items else _values_of_column(alternative, items)
        found.update(matches)
        if not matches:
            unmatched.append(alternative)
    return sorted(found), unmatched


def _alternatives(pattern: str, items: Collection[str]) -> list[str]:
    """Cut the pattern at each bar, except at a bar inside the name of an item."""
    pieces = pattern.split(_OR)
    alternatives = []
    while pieces:
        longest_first = range(len(pieces), 0, -1)
        taken = next((length for length in longest_first if _OR.join(pieces[:length]).strip() in items), 1)
        alternatives.append(_OR.join(pieces[:taken]).strip())
        del pieces[:taken]
    return alternatives


def _values_of_column(alternative: str, items: Collection[str]) -> list[str]:
    if not alternative.endswith(_ANY_VALUE):
        return []
    prefix = alternative.removesuffix("*")
    return [item for item in items if item.startswith(prefix)]
