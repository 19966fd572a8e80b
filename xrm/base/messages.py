"""Small functions that keep messages readable, whatever users' text holds."""

import difflib
import re
from collections.abc import Iterable

SMALLEST_SHOWN_P = 1e-300
"""A p-value below this is shown as a bound, since a float cannot hold much less."""

_UNPRINTABLE = re.compile(
    "["
    "\x00-\x1f\x7f-\x9f"  # control characters, which break a line or command a terminal
    "\u2028\u2029"  # Unicode's own line breaks
    "\u202a-\u202e\u2066-\u2069"  # marks that reverse the direction of the text after them
    "\ud800-\udfff\ufffe\uffff"  # code points that UTF-8 or XML cannot hold
    "]"
)
_LONGEST_NAME = 80  # about a line; also bounds the time that comparing two names takes
_LEAST_LIKENESS = 0.5  # a suggestion shares at least half of its letters with the wrong name


def printable(text: str) -> str:
    """Spell out the characters that would break a line or command a terminal."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def clipped(text: str, width: int) -> str:
    """Cut the text to this many characters, the last of which is then an ellipsis."""
    return text if len(text) <= width else text[: width - 1] + "…"


def quoted(text: str) -> str:
    """Make a user's text fit for a message: short, printable and in quotes."""
    return f"'{printable(clipped(text, _LONGEST_NAME))}'"


def counted(number: int, noun: str, plural: str = "") -> str:
    """Spell a number with its noun, as in `1 rule` and `1,200 rules`. Give `plural` where an s does not make it."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {plural or noun + 's'}"


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    """Give the end of a message about a name that is not among the choices: the nearest choice, if any is near."""
    by_folded = {_folded(choice): choice for choice in choices}
    nearest = difflib.get_close_matches(_folded(wrong), by_folded, n=1, cutoff=_LEAST_LIKENESS)
    if not nearest:
        return ""
    return f"; did you mean {quoted(by_folded[nearest[0]])}?"


def _folded(name: str) -> str:
    return name[:_LONGEST_NAME].casefold()
