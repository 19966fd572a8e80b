"""Small helpers that keep messages readable, whatever users' text holds."""

import difflib
import re
from collections.abc import Iterable

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Spell out the characters that would break a line or command a terminal."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def clipped(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def quoted(text: str) -> str:
    return f"'{printable(clipped(text, 80))}'"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    """The end of a message about a name that is not among the choices."""
    by_folded = {choice[:80].casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(wrong[:80].casefold(), by_folded, n=1, cutoff=0.5)
    return f"; did you mean {quoted(by_folded[nearest[0]])}?" if nearest else ""
