"""Which character separates the cells of a text file."""

import re
from collections import Counter

NAMES = {"\t": "tab", " ": "space"}
BY_NAME = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SAMPLE_BYTES = 2**13
_QUOTED_CELL = re.compile(r'(?:^|(?<=[,;|\t\n ]))"(?:[^"]|"")*"')


def plausible_separators(data: bytes) -> list[str]:
    """One separator where that is plain, and otherwise the rivals."""
    head = data[: data.find(b"\n", _SAMPLE_BYTES) + 1 or None].decode()
    bare = _QUOTED_CELL.sub("\0", head) if '"' in head else head
    lines = [line.strip(" ") for line in re.sub(r"([,;|])[ \t]+", r"\1", bare).split("\n") if line.strip()]
    # For each mark, how many lines have it once, how many twice, and so on.
    uses = {mark: Counter(filter(None, (line.count(mark) for line in lines))) for mark in ",;\t|" if mark in bare}
    reach = Counter({mark: counts.total() for mark, counts in uses.items() if counts})
    spaced = sum(" " in line for line in lines)
    if not reach:
        if "\0" in bare and all(" " not in line for line in lines if "\0" in line):
            return [","]  # whole cells in quotes, and nothing beside them, are how one column is saved
        later = [mark for mark in ",;|" if mark not in head and data.find(mark.encode(), len(head)) >= 0]
        return [" ", *later] if spaced or not later else later
    (best, most), *others = reach.most_common()
    rivals = [best, *(mark for mark, lines_with in others if 3 * lines_with > most)]
    regular = [mark for mark in rivals if reach[mark] == most and max(uses[mark].values()) > 0.9 * len(lines)]
    # A regular comma can be a decimal comma, so it has to reach further than its rival.
    if len(regular) == 1 and (regular != [","] or len(rivals) == 1 or most > reach[rivals[1]]):
        return regular
    return [*rivals, " "] if 10 * most < spaced else rivals
