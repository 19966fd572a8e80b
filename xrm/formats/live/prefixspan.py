"""What the prefixspan package returns: pairs of a count and a list of items, each item a step."""

from numbers import Integral
from typing import Any

from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.live.sides import shown
from xrm.formats.live.steps import listing_of_steps


def recognises(results: object) -> bool:
    return isinstance(results, list) and _is_result(results[0])


def _is_result(thing: object) -> bool:
    return (
        isinstance(thing, tuple) and len(thing) == 2 and isinstance(thing[0], Integral) and isinstance(thing[1], list)
    )


def read(source: Input, results: list[Any]) -> Listing:
    for number, result in enumerate(results, 1):
        if not _is_result(result):
            raise source.error(f"{shown(result)} is not a count and a pattern", number)
    patterns = [[(item,) for item in items] for _, items in results]
    return listing_of_steps(source, patterns, [int(count) for count, _ in results])
