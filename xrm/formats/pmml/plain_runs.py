"""The short way through PMML: long runs of itemsets and rules that are spelt alike become tables, without libxml2.

Each run is replaced by a stand-in, which is one element with the run's tag and a random id. libxml2 parses the little
that is left, and so still decides where each run stands, such as in a model or in a comment.
"""

import re
import uuid
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.base.lists import flattened, starts_of
from xrm.base.threads import parallel_map
from xrm.xml.plain_rows import long_runs
from xrm.xml.spelling import LONGEST_LINE_BYTES, UNESCAPED_VALUE

_STRETCH_BYTES = 2**22  # at once, since each call to polars has a fixed cost
_SPACE = r"[ \t\r\n]*"
_ENDINGS = {
    "Itemset": rf'>{_SPACE}(?:<ItemRef itemRef="{UNESCAPED_VALUE}"/>{_SPACE})*</Itemset>',
    "AssociationRule": "/>",
}
"""For each tag, the pattern of what follows an element's last attribute."""
_ATTRIBUTE_NAME = re.compile(r'(?:^|" )((?!xml)[a-zA-Z][a-zA-Z-]*)="')


class Condensed(NamedTuple):
    """A file's content with a stand-in for each run."""

    content: bytes
    runs: dict[str, pl.DataFrame]
    """By the stand-in's id, a table with a column for each attribute. Itemsets also have `references`."""


def condensed(content: bytes) -> Condensed:
    """Take the long runs out of a file. What is left stays on its lines."""
    parts = list(parallel_map(_condensed_stretch, _stretches(content)))
    runs = {id: run for part in parts for id, run in part.runs.items()}
    return Condensed(b"".join(part.content for part in parts), runs)


def _stretches(content: bytes) -> Iterator[bytes]:
    """Cut the content just before tags. An element that is cut in two is left to libxml2."""
    cuts = {content.rfind(b"<", 0, end) for end in range(_STRETCH_BYTES, len(content), _STRETCH_BYTES)}
    starts = sorted({0, *cuts} - {-1})
    for start, end in pairwise([*starts, len(content)]):
        yield content[start:end]


def _condensed_stretch(content: bytes) -> Condensed:
    runs: dict[str, pl.DataFrame] = {}
    for tag in _ENDINGS:
        kept = []
        position = 0
        for start, end, run in _runs(content, tag):
            id = uuid.uuid4().hex
            runs[id] = run
            line_breaks = b"\n" * content.count(b"\n", start, end)
            kept += [content[position:start], f'<{tag} id="{id}"/>'.encode(), line_breaks]
            position = end
        content = b"".join([*kept, content[position:]])
    return Condensed(content, runs)


def _runs(content: bytes, tag: str) -> Iterator[tuple[int, int, pl.DataFrame]]:
    """Give the start, the end and the table of each long run of elements that have the first element's attributes."""
    opening = f"<{tag} "
    first_start = content.find(opening.encode())
    if first_start < 0:
        return
    try:
        text = pl.Series([content[first_start + len(opening) :]]).cast(pl.String)
    except pl.exceptions.ComputeError:  # The bytes are not UTF-8, and libxml2 will say where.
        return
    elements, _ = flattened(text.str.split(opening))
    lengths = elements.str.len_bytes().to_numpy()
    starts = first_start + starts_of(lengths + len(opening))

    first_tag, _, _ = elements[0].partition(">")
    names = list(dict.fromkeys(_ATTRIBUTE_NAME.findall(first_tag)))  # XML allows no attribute twice
    if not names:
        return
    attributes = " ".join(f'{name}="{UNESCAPED_VALUE}"' for name in names)
    is_plain = elements.str.contains(f"^{attributes}{_ENDINGS[tag]}{_SPACE}$").to_numpy()
    for run in long_runs(is_plain & np.less_equal(lengths, LONGEST_LINE_BYTES)):
        yield starts[run.start], starts[run.stop], _table(elements[run], tag, names)


def _table(elements: pl.Series, tag: str, names: list[str]) -> pl.DataFrame:
    """Take plain elements apart. No value holds a quote, so every second cell between the quotes is a value."""
    *cells, contents = elements.str.splitn('"', 2 * len(names) + 1).struct.unnest()
    columns = dict(zip(names, cells[1::2], strict=True))
    if tag == "Itemset":
        columns["references"] = contents.str.split('"').list.gather_every(2, offset=1)
    return pl.DataFrame(columns)
