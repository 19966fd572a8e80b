"""Labelled examples made of frames of symbols, and their windows."""

import logging
from dataclasses import dataclass
from typing import Annotated, Literal

import polars as pl

import xrm
from xrm.plugin import FileOptions, Option, Source, counted, option, quoted, typed_spelling

log = logging.getLogger("xrm")


class ExampleOptions(FileOptions):
    window: Annotated[int, Option("How many consecutive frame numbers a window spans.", least=1)] = 10
    example: Annotated[str, Option("The column that tells examples apart.")] = "example"
    frame: Annotated[str, Option("The column of frame numbers.")] = "frame"
    symbol: Annotated[str, Option("The column of symbols.")] = "symbol"
    label: Annotated[str, Option("The column of labels.")] = "label"
    label_separator: Annotated[str | None, Option("What separates several labels inside one cell.")] = None
    by_row: Annotated[bool, Option("Take each example's rows as its frames, in the order of the data.")] = False
    unlabelled: Annotated[
        Literal["negative", "skip"] | None, Option("What to make of an example that has no label.")
    ] = None

    def unused_options(self) -> dict[str, str]:
        return {"frame": f"with {option('by_row', True)}"} if self.by_row else {}


@dataclass(frozen=True)
class Examples:
    names: pl.Series
    """In the order of the data. An example's position here is its number."""
    events: pl.DataFrame
    """`example` by number, `frame`, and `symbol` as an Enum; sorted."""
    labels: pl.DataFrame
    """`example` by number, and `label`; an example can have several."""
    sources: tuple[Source, ...]

    def facts(self) -> dict[str, pl.DataFrame]:
        named = pl.lit(self.names).gather("example").alias("example")
        return {
            "example": self.names.to_frame(),
            "occurs": self.events.with_columns(named),
            "label": self.labels.with_columns(named),
        }


def read_examples(data: object, options: ExampleOptions, positive: str | None = None) -> Examples:
    """Labels are read only with a `positive`, which then stands for any label that differs from it just in case."""
    roles = ["example", *["frame"] * (not options.by_row), "symbol", *["label"] * (positive is not None)]
    table = xrm.read_table(data, options, [getattr(options, role) for role in roles])
    rows = pl.DataFrame({role: _column(table, role, getattr(options, role)) for role in roles})
    if rows["example"].has_nulls():
        raise table.error(f"{quoted(options.example)} is empty", rows["example"].is_null().arg_true()[0])
    rows = rows.with_columns(frame=pl.int_range(pl.len()).over("example") if options.by_row else _frames(table, rows))
    labels = _labels(rows, positive, options.label_separator)
    if positive is not None:
        rows = _labelled(table, rows, labels, options)
    names, symbols = rows["example"].unique(maintain_order=True), rows["symbol"].unique().drop_nulls().sort()
    number = pl.col("example").cast(pl.Enum(names)).to_physical().cast(pl.UInt32)
    events = rows.select(number, "frame", pl.col("symbol").cast(pl.Enum(symbols)))
    events = events.drop_nulls().sort("example", "frame", "symbol")
    frames = events.select(_changes("example", "frame").sum()).item()
    positives = "" if positive is None else f" ({(labels['label'] == positive).sum():,} positive)"
    log.info(
        f"{counted(len(names), 'example')}{positives}, {counted(frames, 'frame')}, {counted(len(symbols), 'symbol')}"
    )
    if twins := xrm.plugin.twins(symbols):
        log.warning(f"{twins}, and count as two symbols")
    return Examples(names, events, labels.with_columns(number).sort("example", "label"), table.sources)


def _column(table: xrm.Table, role: str, name: str) -> pl.Series:
    try:
        return table.column(table.position(name)) if table.width else pl.Series(dtype=pl.String)
    except xrm.InputError as error:
        fix = f"Name the column with --{role}" + ", or add --by-row to number the rows" * (role == "frame")
        raise xrm.InputError(f"{str(error).partition('; did you mean')[0]}. {fix}") from None


def _frames(table: xrm.Table, rows: pl.DataFrame) -> pl.Series:
    numbers = rows["frame"].str.replace(r"\.0*$", "").cast(pl.Int64, strict=False)
    for row in (rows["symbol"].is_not_null() & ~numbers.is_between(-(2**52), 2**52).fill_null(False)).arg_true()[:1]:
        fix = "For a log with times, --by-row takes the rows in their order"
        doubt = f"the frame {quoted(rows['frame'][row] or '')} is not a whole number of at most 15 digits"
        raise table.error(f"{doubt}. {fix}", row)
    return numbers


def _labelled(table: xrm.Table, rows: pl.DataFrame, labels: pl.DataFrame, options: ExampleOptions) -> pl.DataFrame:
    """No label plainly means negative where only positives are marked, or where an example lists its labels."""
    if options.unlabelled == "negative" or not rows["label"].has_nulls():
        return rows
    has_label = rows["example"].is_in(labels["example"].implode())
    if options.unlabelled is None and not options.label_separator and labels["label"].n_unique() > 1:
        for row in (~has_label).arg_true()[:1]:
            fix = "Add --unlabelled skip to leave such examples out, or --unlabelled negative"
            raise table.error(f"the example {quoted(rows['example'][row])} has no label. {fix}", row)
    return rows.filter(has_label) if options.unlabelled == "skip" else rows


def _changes(*columns: str) -> pl.Expr:
    """Whether a row differs from the one above. This takes far less memory than finding the distinct rows."""
    return pl.any_horizontal(pl.col(name).ne_missing(pl.col(name).shift()) for name in columns)


def _labels(rows: pl.DataFrame, positive: str | None, separator: str | None) -> pl.DataFrame:
    if positive is None:
        return pl.DataFrame(schema={"example": pl.String, "label": pl.String})
    labels, label = rows.select("example", "label").filter(_changes("example", "label")), pl.col("label")
    if separator:
        labels = labels.with_columns(label.str.split(separator)).explode("label")
    labels = labels.with_columns(label.str.strip_chars()).filter(label != "")
    spellings = labels["label"].unique().sort()
    alike = spellings.filter(spellings.str.to_lowercase().is_in([positive.lower(), typed_spelling(positive).lower()]))
    if len(alike) > 1:
        log.warning(f"The labels {', '.join(map(quoted, alike))} all count as positive")
    return labels.with_columns(label.replace(alike, positive)).unique()
