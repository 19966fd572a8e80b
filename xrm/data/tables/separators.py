"""Which character separates the cells of a text file."""

import re
from collections import Counter

from xrm.data.tables.clues import NEARLY_ALL

NAMES = {"\t": "tab", " ": "space"}
BY_NAME = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SAMPLE_BYTES = 2**13  # some hundred lines
_QUOTED_CELL = re.compile(r'(?:^|(?<=[,;|\t\n ]))"(?:[^"]|"")*"')
_MASK = "\0"  # stands for a quoted cell, whose marks separate nothing
_RIVAL_SHARE = 1 / 3  # of the lines that the commonest mark is on; a rarer mark is only part of some names
_STRAY_SHARE = 1 / 10  # of the lines with spaces; a mark this rare may be a stray in a file separated by spaces


def plausible_separators(data: bytes) -> list[str]:
    """Give one separator where the separator is plain, and otherwise the rivals, the likeliest first."""
    head_end = data.find(b"\n", _SAMPLE_BYTES) + 1 or len(data)
    head = data[:head_end].decode()
    masked = _QUOTED_CELL.sub(_MASK, head) if '"' in head else head
    unpadded = re.sub(r"([,;|])[ \t]+", r"\1", masked)
    lines = [line.strip(" ") for line in unpadded.split("\n") if line.strip()]
    reach = Counter(mark for mark in ",;\t|" for line in lines if mark in line)
    if not reach:
        later_marks = [mark for mark in ",;|" if mark not in head and data.find(mark.encode(), head_end) >= 0]
        return _without_marks(lines, later_marks)
    widest_reach = max(reach.values())
    rivals = [mark for mark, lines_with in reach.most_common() if lines_with > _RIVAL_SHARE * widest_reach]
    regular = [mark for mark in rivals if reach[mark] == widest_reach and _is_regular(mark, lines)]
    # A regular comma can be a decimal comma, so the comma has to reach further than its rival.
    may_be_decimal = regular == [","] and len(rivals) > 1 and reach[rivals[1]] == widest_reach
    if len(regular) == 1 and not may_be_decimal:
        return regular
    if widest_reach < _STRAY_SHARE * sum(" " in line for line in lines):
        return [" ", *rivals]
    # Names and numbers often hold commas, and rarely any other mark.
    return sorted(rivals, key=lambda mark: (-reach[mark], mark == ","))


def _is_regular(mark: str, lines: list[str]) -> bool:
    """Tell whether nearly all lines have the mark equally often."""
    lines_by_count = Counter(line.count(mark) for line in lines if mark in line)
    return max(lines_by_count.values()) > NEARLY_ALL * len(lines)


def _without_marks(lines: list[str], later_marks: list[str]) -> list[str]:
    """Give the plausible separators of a file whose first lines show none but spaces."""
    quoted_lines = [line for line in lines if _MASK in line]
    if quoted_lines and not any(" " in line for line in quoted_lines):
        return [","]  # whole cells in quotes, and nothing beside them, are how one column is saved
    if later_marks and not any(" " in line for line in lines):
        return later_marks
    return [" ", *later_marks]
