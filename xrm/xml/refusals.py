"""Why a file cannot be taken as XML at all, in the user's words."""

import re

from lxml import etree

from xrm.base.limits import MAX_CHILD_BYTES, MAX_DEPTH, MAX_TEXT_BYTES
from xrm.errors import Problem, XrmError

TOO_DEEP = f"elements are nested more than {MAX_DEPTH} deep"
TEXT_TOO_LONG = f"a text, tag or comment is longer than {MAX_TEXT_BYTES:,} bytes"
CHILD_TOO_LONG = f"a child of the root is over {MAX_CHILD_BYTES // 2**20} MiB"


class Refusal(XrmError):
    """The file cannot be taken as XML at all, so this is the file's only problem."""

    def __init__(self, code: str, message: str, line: int = 1, excerpt: str = "") -> None:
        super().__init__(message)
        self.code = code
        self.line = line
        self.excerpt = excerpt

    def problem(self, file: str) -> Problem:
        """Give the refusal as a problem of the named file."""
        return Problem(file, self.line, "/", self.code, str(self), self.excerpt)


def explain(error: etree.XMLSyntaxError, lines_before: int = 0) -> tuple[str, str]:
    """Give the code and the message for libxml2's complaint about a piece that starts after `lines_before` lines."""
    message = re.sub(r",? line \d+, column \d+$", "", error.msg).strip()
    if error.code == etree.ErrorTypes.ERR_RESOURCE_LIMIT or re.search("too (long|big)", message):
        return "limit-exceeded", TOO_DEEP if "depth" in message else TEXT_TOO_LONG
    if message.startswith("Premature end of data"):
        return "not-well-formed", "the file ends before its elements are closed; it may have been cut short"

    # Each piece has its own copy of the root's tag, so the line that libxml2 gives for the root means nothing.
    message = re.sub(r"(XRM) line \d+", r"\1", message)
    message = re.sub(r"line (\d+)", lambda found: f"line {int(found[1]) + lines_before}", message)
    return "not-well-formed", message
