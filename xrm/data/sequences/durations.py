"""Gaps and windows in users' spelling: a number, or for dates a number and a unit."""

import re
from decimal import Decimal
from typing import NamedTuple

from xrm.base.front_end import option
from xrm.errors import InputError

_SECONDS: dict[str, Decimal | int] = {"ms": Decimal("0.001"), "s": 1, "min": 60, "h": 3600, "d": 86_400, "w": 604_800}
_DURATION = re.compile(rf"(\d{{1,15}}(?:\.\d*)?|\.\d+) ?({'|'.join(_SECONDS)})?")


class Duration(NamedTuple):
    """A length of time in the data's own numbers, or in seconds if the user named a unit."""

    amount: float
    has_unit: bool


def parse_duration(name: str, text: str) -> Duration:
    """Read the value of the option `name`, such as 3 or 7d.

    Example:
        >>> xrm.plugin.parse_duration("max_gap", "2h").amount
        7200.0
    """
    found = _DURATION.fullmatch(text.strip().lower())
    if found is None or not float(found[1]):
        units = ", ".join(_SECONDS)
        raise InputError(f"{option(name, text)}: expected a number above 0, for dates with one of the units {units}")
    amount = Decimal(found[1]) * _SECONDS[found[2] or "s"]  # In doubles, 4.35min would fall short of 261 seconds.
    return Duration(float(amount), has_unit=found[2] is not None)
