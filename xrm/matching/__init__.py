"""Matching ordered patterns in sequences: the counting that `verify` and the miners share.

This package is public, and apart from the rest of the API because most commands need none of its kernels.
"""

from xrm.kinds.patterns.arrays import THEN, WITH
from xrm.matching.counting import count_patterns
from xrm.matching.steps import (
    END,
    OWNER,
    Matches,
    Timeline,
    first_from,
    first_matches,
    has_items,
    next_matches,
    timeline_of,
)

__all__ = [
    "END",
    "OWNER",
    "THEN",
    "WITH",
    "Matches",
    "Timeline",
    "count_patterns",
    "first_from",
    "first_matches",
    "has_items",
    "next_matches",
    "timeline_of",
]
