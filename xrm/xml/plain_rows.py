"""The short way: lines in the plain spelling are proved valid and become columns, without libxml2.

A line is taken apart only after it has matched the pattern. So no value holds a < or a >, and no attribute's value
holds a quote, and splitting on fixed strings is exact.
"""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from xrm.base.lists import Mask, Rows, flattened, nested, starts_of
from xrm.model.tags import QUERY, RULE
from xrm.xml.columns import ATOM_COUNT, PieceColumns
from xrm.xml.plain_formulas import FormulaProver
from xrm.xml.spelling import ATOMS, FORMULA, QUERIES, REFERENTIAL, RULES, RowPart, RowSpelling, are_plain
from xrm.xml.xml_file import Span

SHORTEST_RUN = 400
"""Rows in the shortest run that is worth it. libxml2 reads fewer in less time than the calls to polars take."""

_QUOTES_PER_VALUE = 2
_INDENTATION = " \t"
_SAMPLE_BYTES = 2**15  # of a stretch's end, since declarations mostly come first
_END_TAG_ON_ITS_OWN = re.compile(rf"\n[{_INDENTATION}]*</(?:{QUERY}|{RULE})>".encode())
_CONTINUATION = rf"^[{_INDENTATION}]*(?:<[a-z]|<Formula>|</(?:{QUERY}|{RULE}|Formula|atom)>)"


def read_plain_runs(content: bytes, ends_at_child: bool, prover: FormulaProver) -> list[tuple[Span, PieceColumns]]:
    """Find the long runs of plain lines in a stretch of a file, and give each run's span and columns."""
    try:
        text = pl.Series([content]).cast(pl.String)
    except pl.exceptions.ComputeError:  # The bytes are not UTF-8, and libxml2 will say where.
        return []
    lines, _ = flattened(text.str.split("\n"))
    if len(lines) < SHORTEST_RUN:
        return []
    line_starts = starts_of(lines.str.len_bytes().to_numpy() + 1)
    if b"\r" in content:
        lines = lines.str.strip_suffix("\r")
    rows = lines
    first_lines = np.arange(len(lines))
    if _seems_folded(content):
        rows, first_lines = _unfolded(lines)
    is_plain = are_plain(rows).to_numpy(writable=True)

    # A run must be followed by a child, so that stray text is reported at the child before the text. So the last of
    # consecutive plain rows is left to libxml2, unless only the next child's indentation follows.
    is_plain[-1] = ends_at_child and not rows[-1].strip(_INDENTATION)
    is_in_run = is_plain[:-1] & is_plain[1:]

    def offset_of(row: int) -> int:
        offset = content.find(b"<", line_starts[first_lines[row]])
        return len(content) if offset < 0 else offset

    found = []
    for run in long_runs(is_in_run):
        columns = _piece_columns(rows[run], prover)
        if columns is not None:
            found.append((Span(offset_of(run.start), offset_of(run.stop)), columns))
    return found


def unproven_lines(lines: pl.Series, prover: FormulaProver) -> Rows:
    """Give the positions of the lines that libxml2 has to judge. The XSD accepts all the other lines."""
    every_line = np.arange(len(lines))
    if len(lines) < SHORTEST_RUN:
        return every_line
    is_plain = are_plain(lines)
    with_formulas = lines.filter(is_plain & lines.str.contains(FORMULA.before, literal=True))
    if not with_formulas.is_empty():
        _, rests = _split_once(with_formulas, FORMULA.before)
        contents, _ = _split_once(rests, FORMULA.after + REFERENTIAL.before)
        if not prover.are_valid(contents):
            return every_line
    return np.flatnonzero(~is_plain.to_numpy())


def _seems_folded(content: bytes) -> bool:
    """Tell whether rows seem to span several lines. A wrong guess costs only time."""
    return bool(_END_TAG_ON_ITS_OWN.search(content, max(len(content) - _SAMPLE_BYTES, 0)))


def _unfolded(lines: pl.Series) -> tuple[pl.Series, Rows]:
    """Put each row that another tool has indented back on one line. Also give the line on which each result starts.

    Only a line break that stands just before an inner start tag, or before the end tag of an element that holds
    elements, is dropped. If the result is plain, that break stood between elements, where white space means nothing.
    """
    is_continuation = lines.str.contains(_CONTINUATION).to_numpy(writable=True)
    is_continuation[0] = False
    first_lines = np.flatnonzero(~is_continuation)
    lengths = np.diff(first_lines, append=len(lines))
    return nested(lines.str.strip_chars_start(_INDENTATION), lengths).list.join(""), first_lines


def long_runs(is_in_run: Mask) -> list[slice]:
    """Give the runs of consecutive rows that are long enough for the short way."""
    edges = np.flatnonzero(np.diff(is_in_run, prepend=False, append=False)).reshape(-1, 2)
    is_long = edges[:, 1] - edges[:, 0] >= SHORTEST_RUN
    return [slice(start, stop) for start, stop in edges[is_long].tolist()]


def _piece_columns(lines: pl.Series, prover: FormulaProver) -> PieceColumns | None:
    """Give the columns of plain lines; or None if a formula is at fault, which is for libxml2 to report."""
    is_rule = lines.str.ends_with(RULES.closing_tag)
    queries = _columns(lines.filter(~is_rule), QUERIES)
    rules = _columns(lines.filter(is_rule), RULES)
    piece = PieceColumns(is_converted=True)

    if ATOMS.column in queries:
        piece.atom_references, lengths = flattened(queries.pop(ATOMS.column))
        queries[ATOM_COUNT] = pl.Series(lengths)
    elif queries:
        queries[ATOM_COUNT] = pl.zeros(len(queries["id"]), pl.Int64, eager=True)

    if FORMULA.column in queries:
        contents = queries.pop(FORMULA.column)
        is_full = contents.is_not_null()
        formulas = prover.formulas(contents.filter(is_full))
        if formulas is None:
            return None
        piece.formulas = dict(zip(queries["id"].filter(is_full).to_list(), formulas, strict=True))
        queries[ATOM_COUNT] = queries[ATOM_COUNT].set(is_full, None)

    piece.queries = pl.DataFrame(queries)
    piece.rules = pl.DataFrame(rules)
    return piece


def _columns(lines: pl.Series, spelling: RowSpelling) -> dict[str, pl.Series]:
    """Take apart the plain lines of one table. A column that no row has is left out."""
    if lines.is_empty():
        return {}
    start_tags, rests = _split_once(lines, ">")
    contents = rests.str.strip_suffix(spelling.closing_tag)
    columns = {}
    for attribute, texts in _attributes(start_tags, spelling):
        columns[attribute.column] = _converted(texts, spelling.columns[attribute.column])
    for child, texts in _children(contents, spelling):
        values = texts.str.split(child.after + child.before) if child.occurs == "repeated" else texts
        columns[child.column] = _pairs(values, child, spelling.columns[child.column]) if child.between else values
    return columns


def _attributes(start_tags: pl.Series, spelling: RowSpelling) -> Iterator[tuple[RowPart, pl.Series]]:
    """Give each attribute that some row has, with each row's value or null."""
    by_name = {attribute.column: attribute for attribute in spelling.attributes}
    found: dict[RowPart, list[pl.Series]] = {}
    for labels, values in _labels_and_values(start_tags):
        is_uniform = not values.has_nulls() and (labels == labels[0]).all()
        distinct_labels = labels.head(1) if is_uniform else labels.filter(values.is_not_null()).unique()
        for label in distinct_labels:
            name = label.rpartition(" ")[2].removesuffix("=")
            labelled = values if is_uniform else pl.select(pl.when(labels == label).then(values)).to_series()
            found.setdefault(by_name[name], []).append(labelled)

    # Where an earlier attribute is on only some rows, a later attribute stands at several positions.
    for attribute, candidates in found.items():
        yield attribute, candidates[0] if len(candidates) == 1 else pl.select(pl.coalesce(candidates)).to_series()


def _labels_and_values(start_tags: pl.Series) -> Iterator[tuple[pl.Series, pl.Series]]:
    """Give each tag's first label, such as `<tag id=`, and value; then the second; and so on. Both may be null."""
    rests = start_tags
    while rests.str.ends_with('"').any():
        # Rows mostly have the same attributes, so one split into as many cells as the longest tag has is enough.
        longest = rests[rests.str.len_bytes().arg_max() or 0]
        quotes = max(longest.count('"'), _QUOTES_PER_VALUE)
        *cells, rests = rests.str.splitn('"', quotes + 1).struct.unnest()
        yield from zip(cells[::2], cells[1::2], strict=True)


def _children(contents: pl.Series, spelling: RowSpelling) -> Iterator[tuple[RowPart, pl.Series]]:
    """Give each child that some row has, with each row's text from the child's first `before` to its last `after`."""
    # The children are taken off the end, one kind after another.
    for child in reversed(spelling.children):
        if child.occurs != "required" and not contents.str.ends_with(child.after).any():
            continue
        if contents.str.starts_with(child.before).all():  # Nothing stands before the child, so nothing will be left.
            yield child, contents.str.strip_prefix(child.before).str.strip_suffix(child.after)
            return
        contents, texts = _split_once(contents, child.before)
        yield child, texts.str.strip_suffix(child.after)


def _pairs(lists: pl.Series, child: RowPart, dtype: pl.DataType) -> pl.Series:
    """Turn lists of texts such as `name">0.5` into lists of structs."""
    texts, lengths = flattened(lists)
    fields = pl.Series(dtype=dtype).explode(empty_as_null=False).struct.schema
    halves = dict(zip(fields, _split_once(texts, child.between), strict=True))
    return nested(pl.DataFrame(halves).cast(fields).to_struct(), lengths)


def _split_once(texts: pl.Series, separator: str) -> tuple[pl.Series, pl.Series]:
    """Give what stands before the first separator, and what stands after it or null."""
    before, after = texts.str.splitn(separator, 2).struct.unnest()
    return before, after


def _converted(texts: pl.Series, dtype: pl.DataType) -> pl.Series:
    return texts == "true" if dtype == pl.Boolean else texts.cast(dtype)
