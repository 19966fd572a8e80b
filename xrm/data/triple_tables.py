"""What is particular to a table of triples: the titles and the order of its columns, and the quotes of its literals."""

import re
from collections.abc import Sequence

import polars as pl

from xrm.data.tables import headers
from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.first_rows import FirstRow

COLUMNS = ("subject", "relation", "object")

_TITLES = {
    "subject": ("subject", "subj", "s", "head", "h", "source", "src", "from", "start", "e1", "entity1", "node1"),
    "relation": ("relation", "relationship", "predicate", "pred", "property", "p", "r", "rel"),
    "object": ("object", "obj", "o", "tail", "t", "target", "dst", "to", "end", "e2", "entity2", "node2"),
}
_PADDING_OF_TITLE = re.compile(r"[\W_]+|(?<=\w)[\W_]*(?:id|name|label|type|entity|node)$")  # as in "Head_ID"

_GLANCE = 1000  # rows; enough to see that the middle column has the fewest names, as relations do

_LINE_OF_TRIPLE = rb"[^\t\n]*+\t(?!\")[^\t\n]*+\t[^\t\n]*+(?:\t\.\r?)?"
_TAB_SEPARATED_TRIPLES = re.compile(rb"(?:(?:%s|[ \t\r]*+)(?:\n|\Z))*+" % _LINE_OF_TRIPLE)
_CELL_FROM_A_QUOTE = re.compile(rb'(?<![^\t\n])"[^\t\r\n]*')
_QUOTED_CELL = re.compile(rb'"(?:[^"]|"")*+" *')
_QUOTED_SUBJECT = re.compile(rb'^"', re.MULTILINE)


def judge_first_row(sheet: DelimitedSheet) -> FirstRow:
    """Judge the first row, which is a header if it has the titles of both ends and none of its cells recurs."""
    first, *rest = sheet.sample
    titled = _titled_positions([cell for cell in first if len(cell) > 1])  # a lone letter is often a name
    cells_below = {cell for row in rest for cell in row}
    if "subject" in titled and "object" in titled and cells_below.isdisjoint(first):
        return FirstRow.HEADER
    return headers.judge_triples(sheet)


def positions_of_columns(header: Sequence[str]) -> list[int]:
    """Find the subject, the relation and the object by titles such as `source, target, type`, or else by order."""
    positions = list(range(len(COLUMNS)))
    titled = _titled_positions(header[: len(COLUMNS)])
    if "subject" in titled and "object" in titled:
        (relation,) = set(positions) - {titled["subject"], titled["object"]}
        return [titled["subject"], relation, titled["object"]]
    if "relation" in titled:
        first_end, second_end = (position for position in positions if position != titled["relation"])
        return [first_end, titled["relation"], second_end]
    return positions


def titled_columns(header: Sequence[str]) -> list[int] | None:
    """Find the three columns in a table of any width. Give None unless each of the three has its title."""
    titled = _titled_positions(header)
    return [titled[column] for column in COLUMNS] if len(titled) == len(COLUMNS) else None


def _titled_positions(header: Sequence[str]) -> dict[str, int]:
    """Give the position of each of the three columns that exactly one title names."""
    titles = [_PADDING_OF_TITLE.sub("", title.casefold()) for title in header]
    titled = {}
    for column in COLUMNS:
        positions = [position for position, title in enumerate(titles) if title in _TITLES[column]]
        if len(positions) == 1:
            titled[column] = positions[0]
    return titled


def column_like_relations(facts: pl.DataFrame) -> str | None:
    """Tell whether the subjects or the objects look like the relations, while the relations look like entities."""
    glance = facts.head(_GLANCE)
    for suspect, other_end in ("object", "subject"), ("subject", "object"):
        if glance[suspect].n_unique() >= glance["relation"].n_unique():
            continue
        middles = facts["relation"].unique()
        ends = facts[other_end].unique()
        are_middles_entities = middles.is_in(ends.implode()).sum() > len(middles) / 2
        is_suspect_apart = not facts[suspect].is_in(pl.concat([middles, ends]).implode()).any()
        if are_middles_entities and is_suspect_apart:
            return suspect
    return None


def has_literals(content: bytes) -> bool:
    """Tell whether a file is tab-separated triples whose quotes belong to the names, as in `"Rome"@it`.

    A program that quotes cells writes each such cell whole, doubles the quotes within, and does not single out objects.
    """
    if b'"' not in content or not _TAB_SEPARATED_TRIPLES.fullmatch(content):
        return False
    cells = _CELL_FROM_A_QUOTE.findall(content)
    if not all(map(_QUOTED_CELL.fullmatch, cells)):
        return True
    has_doubled_quotes = any(b'"' in cell.rstrip()[1:-1] for cell in cells)
    return not has_doubled_quotes and not _QUOTED_SUBJECT.search(content)


def with_quotes_escaped(content: bytes) -> bytes:
    """Quote each cell that starts with a quote, so that a reader of tables gives the cell back as it stands."""
    return _CELL_FROM_A_QUOTE.sub(lambda cell: b'"%s"' % cell[0].replace(b'"', b'""'), content)
