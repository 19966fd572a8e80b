"""Reading whatever the user has as sequences."""

import hashlib
import io
import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from xrm.base.files import StrPath, display_name, open_input
from xrm.base.forks import needs_polars
from xrm.base.front_end import option
from xrm.base.messages import printable
from xrm.base.options import stated_values
from xrm.base.unused import refuse_unused
from xrm.data.baskets.spelling import twins
from xrm.data.sequences.events import Sequences
from xrm.data.sequences.objects import of_lists
from xrm.data.sequences.options import SequenceOptions
from xrm.data.sequences.tables import of_table
from xrm.data.sequences.texts import Text
from xrm.data.tables import headers
from xrm.data.tables.frames import as_frame
from xrm.data.tables.idle import idle_file_options, refuse_idle
from xrm.data.tables.opening import Opened, as_utf8, open_content, open_data
from xrm.data.tables.separators import BY_NAME
from xrm.data.tables.table import table_of
from xrm.errors import InputError
from xrm.model.declarations import Source

log = logging.getLogger("xrm")

_PARQUET = b"PAR1"
_BINARY_STARTS = (_PARQUET, b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"ARROW1", b"SQLite format", b"BZh91AY")
_NO_OPTIONS = SequenceOptions()
_ID_AND_SEQUENCE = 2  # a frame with more columns has room for an id, a time and a list of items


@needs_polars
def read_sequences(
    data: object,
    options: SequenceOptions = _NO_OPTIONS,
    *,
    recorded: SequenceOptions = _NO_OPTIONS,
    is_stream: bool = False,
) -> Sequences:
    """Read a file of SPMF's or cSPADE's, a long table of id, time and item, or lists, as sequences.

    Args:
        data: A path, a frame, or a list of sequences. A sequence is a list of steps: items, or lists of items.
        options: The reading options, such as a miner's. An option that cannot apply to the data is refused.
        recorded: The options of an earlier reading. They fill in what `options` leaves open, where they apply.
        is_stream: Whether one stream of events is wanted, so that a table needs no column of ids.

    Raises:
        Ambiguous: The table's columns could be taken in several ways.
        InputError: The data cannot be read as sequences.

    Example:
        >>> str(xrm.plugin.read_sequences("examples/visits.csv"))
        '60 sequences, ... events, 9 items'
    """
    given = SequenceOptions.from_parameters(options.parameters())  # without the fields of a subclass
    if given.by_row:
        refuse_unused({"time": given.time}, f"with {option('by_row', True)}")
    reader = _Reader(given, recorded, is_stream=is_stream)
    sequences = reader.read_file(data) if isinstance(data, str | os.PathLike) else reader.read_object(data)
    log.info(str(sequences))
    lookalikes = twins(sequences.items)
    if lookalikes:
        log.warning(f"{lookalikes}, and count as two items")
    return sequences


class _Reader:
    """Tells the kinds of data apart, and gives each kind the options that apply to that kind."""

    def __init__(self, given: SequenceOptions, recorded: SequenceOptions, *, is_stream: bool) -> None:
        self._given = given
        self._is_stream = is_stream
        names_columns = given.id or given.time or given.item or given.by_row
        if names_columns:
            recorded = replace(recorded, lines=None)
        if given.time or given.by_row:
            recorded = replace(recorded, time=None, by_row=None)
        stated = stated_values(given)
        self._options = replace(recorded, **stated)

    def _refuse_options(self, data_kind: str, usable: tuple[str, ...] = ()) -> None:
        others = {name: value for name, value in vars(self._given).items() if name not in usable}
        refuse_unused(others, f"on {data_kind}")

    def read_file(self, path: StrPath) -> Sequences:
        """Read a text that shows its format, or else a table."""
        name = display_name(path)
        with open_input(path) as file:
            content = file.read()
        sequences = None
        if not content.startswith(_BINARY_STARTS):
            sequences = self._read_text(Text(name, as_utf8(name, content, self._options.encoding or "utf-8")))
        elif content.startswith(_PARQUET):
            sequences = self._read_lists_in(_parquet_with_lists(content), name)
        if sequences is None:
            sequences = self._read_table(open_content(name, content, self._options))
        return replace(sequences, sources=(Source(printable(Path(name).name), hashlib.sha256(content).hexdigest()),))

    def _read_text(self, text: Text) -> Sequences | None:
        names_columns = self._given.item or self._given.time
        sequences = None if self._given.lines or names_columns else text.in_known_format()
        if sequences is not None:
            self._refuse_options(f"{text.name}, whose format leaves nothing open", usable=("encoding",))
            return sequences
        if not self._options.lines:
            return None
        self._refuse_options(f"{text.name}, which is read as lines", usable=("encoding", "lines", "separator"))
        separator = self._options.separator
        return text.as_lines(separator and BY_NAME.get(separator.lower(), separator), is_stream=self._is_stream)

    def read_object(self, data: Any) -> Sequences:
        """Read a frame, or Python's lists."""
        if type(data).__module__.startswith("pyspark") and "sequence" in getattr(data, "columns", ()):
            data = [row["sequence"] for row in data.select("sequence").collect()]
        frame = as_frame(data)
        if frame is not None:
            of_lists_in_frame = self._read_lists_in(frame, "the frame")
            return self._read_table(open_data(frame, self._options)) if of_lists_in_frame is None else of_lists_in_frame
        if not isinstance(data, Iterable) or isinstance(data, bytes | Mapping):
            raise InputError(f"sequences are a path, a frame or a list of lists, not {type(data).__name__}")
        rows = list(data)
        if rows and isinstance(rows[0], Mapping):
            return self._read_table(open_data(rows, self._options))
        self._refuse_options("lists")
        return of_lists(rows)

    def _read_lists_in(self, frame: pl.DataFrame, name: str) -> Sequences | None:
        """Read a frame that has a column of lists: of a whole sequence in each row, or of the items of one moment."""
        lists = [(column, column.dtype.inner) for column in frame if isinstance(column.dtype, pl.List)]
        if len(lists) != 1:
            return None
        column, element_type = lists[0]
        has_steps = element_type.is_nested()
        if not has_steps and (frame.width > _ID_AND_SEQUENCE or self._given.time or self._given.by_row):
            if self._given.by_row:
                raise InputError(f"{name} has lists of items, so it needs a column of times")
            return self._read_table(open_data(frame.explode(column.name), self._options))
        self._refuse_options(f"{name}, which has a sequence in each row")
        return of_lists(column.fill_null([]).to_list())

    def _read_table(self, opened: Opened) -> Sequences:
        name = opened.sheet.name
        refuse_unused({"lines": self._given.lines}, f"on {name}, which is not text")
        refuse_idle(name, self._given, idle_file_options(opened, self._given))
        options = self._options
        expected = [*options.id, *filter(None, [options.time, options.item])]
        table = table_of(opened, options, headers.judge_table, expected)

        # The recorded columns may belong to another table.
        for role in "id", "time", "item":
            recorded = getattr(options, role)
            names = recorded if isinstance(recorded, tuple) else (recorded,)
            if not getattr(self._given, role) and not set(names) <= set(table.names):
                options = replace(options, **{role: getattr(_NO_OPTIONS, role)})
        return of_table(table, options, name, is_stream=self._is_stream)


def _parquet_with_lists(content: bytes) -> pl.DataFrame:
    """Read a Parquet file that has a column of lists. Any other file gives no columns, and is read as a table."""
    try:
        has_lists = any(isinstance(kind, pl.List) for kind in pl.read_parquet_schema(io.BytesIO(content)).values())
        return pl.read_parquet(io.BytesIO(content)) if has_lists else pl.DataFrame()
    except pl.exceptions.PolarsError:
        return pl.DataFrame()
