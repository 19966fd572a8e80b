"""The language of conditions, on measures as on rows. A condition is SQL, or is spelt as in Python or R."""

import re

from xrm.base.front_end import option
from xrm.base.messages import clipped
from xrm.errors import InputError

_LONGEST_CONDITION = 2000  # The SQL parser recurses, so a far longer condition could overflow its stack.
_LONGEST_SHOWN = 80  # A message stays about one line long.

SUBQUERY = re.compile(r"(?i)\b(?:select|from)\b")
"""No condition may have a subquery, which could read a file."""
_PERCENTAGE = re.compile(r"(\d*\.?\d+) ?%(?!\s*[\d(])")  # Before an operand, % is the remainder.


def as_given(name: str, condition: str) -> str:
    """Spell the option of this name with its condition, for a message. Refuse a condition that is too long."""
    spelling = option(name, clipped(condition, _LONGEST_SHOWN))
    if len(condition) > _LONGEST_CONDITION:
        raise InputError(f"{spelling}: a condition can have at most {_LONGEST_CONDITION:,} characters")
    return spelling


def with_sql_operators(condition: str) -> str:
    """Give `&`, `|` and percentages their spelling in SQL. The condition must hold no quoted text."""
    sql = re.sub(r"&+", " and ", condition)
    sql = re.sub(r"\|+", " or ", sql)
    return _PERCENTAGE.sub(r"\1e-2", sql)
