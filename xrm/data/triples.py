"""The one reader of knowledge graphs: a table of subject, relation and object, N-Triples, or Turtle."""

import logging
import os
from collections.abc import Iterator, Set
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.base.files import display_name, open_input
from xrm.base.messages import counted, quoted
from xrm.base.unused import refuse_unused
from xrm.data import triple_tables
from xrm.data.rdf import is_rdf, parse_rdf, without_quotes
from xrm.data.tables.idle import idle_file_options, refuse_idle
from xrm.data.tables.opening import Opened, as_utf8, open_content, source_of
from xrm.data.tables.options import FileOptions
from xrm.data.tables.table import Table, open_table, table_of
from xrm.data.triple_tables import COLUMNS as COLUMNS
from xrm.errors import InputError
from xrm.model.declarations import Source

_TABLE_OPTIONS = ("separator", "header", "skip_rows", "decimal", "sheet")

log = logging.getLogger("xrm")


class NotTriples(InputError):
    """A table does not have the columns of triples."""


class Triples(NamedTuple):
    """The facts of a knowledge graph, by name."""

    frame: pl.DataFrame
    """The text columns subject, relation and object, without nulls. A fact may be repeated."""
    name: str
    """What a message calls the data."""
    sources: tuple[Source, ...] = ()
    """The file, for the provenance."""


def read_triples(
    data: object, options: FileOptions | None = None, *, given: FileOptions | None = None, is_for_amie: bool = False
) -> Triples:
    """Read a knowledge graph from a file, a frame, or a list of triples.

    Args:
        data: The graph.
        options: How to read a table.
        given: The options that the user gave now, if the others were recorded earlier. Each must apply to the data.
        is_for_amie: Whether to read as AMIE does, which drops any line's last dot and keeps the quotes of a literal.

    Raises:
        InputError: The data is not triples, or an option does not apply to the data.
    """
    options = options or FileOptions()
    given = given or options
    if not isinstance(data, str | os.PathLike):
        return _from_table("the data", open_table(_as_frame(data), options), options, given, is_for_amie=is_for_amie)

    name = display_name(data)
    if os.path.isdir(data):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        raise InputError(f"{name} is a folder; give one file of triples")
    with open_input(data) as file:
        content = file.read()
    if is_rdf(name, content):
        return _from_rdf(name, content, options, given, is_for_amie=is_for_amie)
    if not triple_tables.has_literals(content):
        return _from_table(name, open_content(name, content, options), options, given, is_for_amie=is_for_amie)

    escaped = open_content(name, triple_tables.with_quotes_escaped(content), options)
    triples = _from_table(name, replace(escaped, content=content), options, given, is_for_amie=is_for_amie)
    if is_for_amie:
        return triples
    facts = triples.frame
    return triples._replace(frame=facts.with_columns(object=without_quotes(facts["object"], facts["subject"])))


def _from_rdf(name: str, content: bytes, options: FileOptions, given: FileOptions, *, is_for_amie: bool) -> Triples:
    for_tables = {option: value for option, value in vars(given).items() if option in _TABLE_OPTIONS}
    refuse_unused(for_tables, f"on {name}, which is N-Triples or Turtle")
    text = as_utf8(name, content, options.encoding or "utf-8")
    columns = parse_rdf(name, text, keeps_quotes=is_for_amie)
    return Triples(pl.DataFrame(dict(zip(COLUMNS, columns, strict=True))), name, (source_of(name, content),))


def _as_frame(data: object) -> object:
    """Make a frame of a collection of triples, and leave any other data as it is."""
    if isinstance(data, np.ndarray):
        data = np.atleast_1d(data).tolist()
    if not isinstance(data, list | tuple | Set | Iterator):
        return data
    triples = list(data)
    for number, triple in enumerate(triples, 1):
        if not isinstance(triple, list | tuple) or len(triple) != len(COLUMNS):
            raise InputError(f"the data, row {number}: expected a triple of subject, relation and object")
    return pl.DataFrame(triples, dict.fromkeys(COLUMNS, pl.String), orient="row", strict=False)


def _from_table(name: str, opened: Opened, options: FileOptions, given: FileOptions, *, is_for_amie: bool) -> Triples:
    refuse_idle(name, given, idle_file_options(opened, given))
    table = table_of(opened, options, triple_tables.judge_first_row)
    has_column_of_dots = table.width == len(COLUMNS) + 1 and (table.text(len(COLUMNS)) == ".").all()
    if table.width == len(COLUMNS) or has_column_of_dots:
        positions = triple_tables.positions_of_columns(table.header or ())
    else:
        positions = _among_other_columns(name, table)
    frame = pl.DataFrame({column: table.text(position) for column, position in zip(COLUMNS, positions, strict=True)})
    if not has_column_of_dots:
        frame = frame.with_columns(_without_full_stops(frame["object"], is_for_amie=is_for_amie))
    # AMIE's rules are read without angle brackets, so AMIE's data must be too.
    if frame["relation"].str.contains("^<.*>$").all():
        frame = frame.with_columns(pl.all().str.replace("^<(.*)>$", "$1"))
    facts = _whole_facts(frame, table)
    _warn_of_other_order(name, facts)
    return Triples(facts, name, table.sources)


def _wrong_width(table: Table) -> NotTriples:
    """Word the refusal of a table that is too narrow or too wide. If only some rows are too long, name the first."""
    first_long_row = None
    if table.width > len(COLUMNS):
        is_long = table.text(table.width - 1).is_not_null()
        if is_long.any() and not is_long.all():
            first_long_row = is_long.arg_true()[0]
    message = f"one file must hold triples: subject, relation, object, not {counted(table.width, 'column')}"
    return NotTriples(str(table.error(message, first_long_row)))


def _among_other_columns(name: str, table: Table) -> list[int]:
    """Find the three columns of a wider table by their titles, and say which columns are not read."""
    header = table.header or ()
    positions = triple_tables.titled_columns(header)
    if positions is None:
        raise _wrong_width(table)
    others = [quoted(title) for position, title in enumerate(header) if position not in positions]
    if others:
        log.warning(f"{name}: every row counts as a fact, and these columns are not read: {', '.join(others)}")
    return positions


def _warn_of_other_order(name: str, facts: pl.DataFrame) -> None:
    suspect = triple_tables.column_like_relations(facts)
    if suspect is not None:
        log.warning(
            f"{name}: the column that is read as the {suspect} seems to hold the relations. "
            "If so, give the columns the titles subject, relation and object, in their true order"
        )


def _without_full_stops(objects: pl.Series, *, is_for_amie: bool) -> pl.Series:
    """Take off the dot that may end a triple, as in `ann spouse bo .`, but not the dot of a name such as `Inc.`."""
    # AMIE takes the last dot off any line, so AMIE's figures are of the objects without one.
    if is_for_amie or objects.str.contains(r'[\s>"]\.$').all():
        return objects.str.replace(r"\s*\.$", "")
    return objects


def _whole_facts(frame: pl.DataFrame, table: Table) -> pl.DataFrame:
    """Leave out the rows that lack a cell, since such a row states no fact, and say so."""
    lacks_cell = frame.select(pl.any_horizontal(pl.all().is_null())).to_series()
    if not lacks_cell.any():
        return frame
    rows = lacks_cell.arg_true()
    message = f"a subject, a relation or an object is missing. Left out for that reason: {counted(len(rows), 'row')}"
    log.warning(str(table.error(message, rows[0])))
    return frame.filter(~lacks_cell)
