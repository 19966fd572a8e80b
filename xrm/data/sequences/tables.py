"""A long table as sequences: a row for each event, with an id, a time and an item."""

import logging
from dataclasses import replace

import polars as pl

from xrm.base.front_end import option
from xrm.base.messages import quoted
from xrm.data.baskets.spelling import twins
from xrm.data.sequences.columns import Columns, find_columns
from xrm.data.sequences.events import Clock, Sequences, numbered, of_events
from xrm.data.sequences.options import SequenceOptions
from xrm.data.sequences.times import event_times
from xrm.data.tables.cells import as_typed
from xrm.data.tables.separators import BY_NAME
from xrm.data.tables.table import Table

log = logging.getLogger("xrm")


def of_table(table: Table, options: SequenceOptions, name: str, *, is_stream: bool) -> Sequences:
    """Read a long table. For a stream, the table need not have a column of ids."""
    if not table.width:
        no_events = pl.DataFrame(schema={"owner": pl.Int64, "time": pl.Float64, "item": pl.String})
        return of_events(numbered(0), no_events, "positions")
    columns = find_columns(table, options, name, is_stream=is_stream)
    items = table.column(columns.item[0])
    ids, owners = _ids_and_owners(table, columns, len(items))
    events = pl.DataFrame({"owner": owners, "item": items})

    clock: Clock = "positions"
    if columns.time:
        times, are_dates = event_times(table, columns.time, is_needed=items.is_not_null())
        clock = "dates" if are_dates else "numbers"
        events = events.with_columns(time=times)
    else:
        events = events.with_columns(time=pl.int_range(1, pl.len() + 1).over("owner"))
    if options.split:
        separator = BY_NAME.get(options.split.lower(), options.split)
        events = events.with_columns(pl.col("item").str.split(separator)).explode("item")
        events = events.with_columns(as_typed(events["item"].str.strip_chars().replace("", None)))

    _announce(table, columns)
    sequences = of_events(ids, events, clock, is_stream=not columns.id)
    return replace(sequences, parameters=_settled(table, columns))


def _ids_and_owners(table: Table, columns: Columns, height: int) -> tuple[pl.Series, pl.Series]:
    """Give the distinct ids in the order of the data, and each row's position among those ids."""
    if not columns.id:
        return numbered(1), pl.zeros(height, pl.UInt32, eager=True)
    parts = [table.column(position) for position in columns.id]
    for position, part in zip(columns.id, parts, strict=True):
        if part.has_nulls():
            cause = f"{quoted(table.names[position])} is empty, so the row belongs to no sequence"
            raise table.error(cause, part.is_null().arg_true()[0])
    if len(parts) > 1:  # escaped, so that different parts cannot give one id
        parts = [part.str.replace_all(r"[/\\]", r"\$0") for part in parts]
    of_rows = pl.select(pl.concat_str(parts, separator="/")).to_series()
    ids = of_rows.unique(maintain_order=True)
    lookalikes = twins(ids)
    if lookalikes:
        log.warning(f"{lookalikes}, and count as two sequences")
    return ids, of_rows.cast(pl.Enum(ids)).to_physical()


def _announce(table: Table, columns: Columns) -> None:
    def named(positions: list[int]) -> str:
        return " and ".join(quoted(table.names[position]) for position in positions)

    parts = [f"a sequence for each {named(columns.id)}"] if columns.id else []
    parts.append(f"items from {named(columns.item)}")
    if columns.time:
        parts.append(f"times from {named(columns.time)}")
    else:
        parts.append(f"each row a step, in the rows' order ({option('time')} names a column of times)")
    log.info(f"Read as a long table: {', '.join(parts)}")


def _settled(table: Table, columns: Columns) -> tuple[tuple[str, str], ...]:
    """Give the parameters that choose these columns again. A day with a clock time is found again unaided."""
    parameters = [("id", table.names[position]) for position in columns.id]
    if len(columns.time) == 1:
        parameters.append(("time", table.names[columns.time[0]]))
    return (*parameters, ("item", table.names[columns.item[0]]))
