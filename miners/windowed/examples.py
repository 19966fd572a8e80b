"""Labelled examples made of frames of symbols, and their windows."""

import logging
from dataclasses import dataclass
from typing import Annotated

import polars as pl

import xrm
from xrm import Option, counted, quoted


class ExampleOptions(xrm.FileOptions):
    window: Annotated[int, Option("How many consecutive frame numbers a window spans.", least=1)] = 10
    example: Annotated[str, Option("The column that tells examples apart.")] = "example"
    frame: Annotated[str, Option("The column of frame numbers.")] = "frame"
    symbol: Annotated[str, Option("The column of symbols.")] = "symbol"
    label: Annotated[str, Option("The column of labels.")] = "label"
    label_separator: Annotated[str | None, Option("What separates several labels inside one cell.")] = None


@dataclass(frozen=True)
class Examples:
    names: pl.Series
    """In the order of the data. An example's position here is its number."""
    events: pl.DataFrame
    """`example` by number, `frame`, and `symbol` as an Enum; sorted."""
    labels: pl.DataFrame
    """`example` by number, and `label`; an example can have several."""
    sources: tuple[xrm.Source, ...]

    def facts(self) -> dict[str, pl.DataFrame]:
        named = pl.lit(self.names).gather("example").alias("example")
        return {
            "example": self.names.to_frame(),
            "occurs": self.events.with_columns(named),
            "label": self.labels.with_columns(named),
        }


def read_examples(data: object, options: ExampleOptions, *, with_labels: bool) -> Examples:
    wanted = [options.example, options.frame, options.symbol, *[options.label] * with_labels]
    table = xrm.read_table(data, options, wanted)
    example, frame, symbol, *label = (
        table.column(table.position(name)) if table.width else pl.Series(dtype=pl.String) for name in wanted
    )
    if example.has_nulls():
        raise table.error(f"{quoted(options.example)} is empty", example.is_null().arg_true()[0])
    numbers = frame.str.replace(r"\.0*$", "").cast(pl.Int64, strict=False)
    if len(odd := (symbol.is_not_null() & ~numbers.is_between(-(2**52), 2**52).fill_null(False)).arg_true()):
        raise table.error(f"the frame {quoted(frame[odd[0]] or '')} is not a whole number of at most 15 digits", odd[0])
    names = example.unique(maintain_order=True).alias("example")
    example = example.cast(pl.Enum(names)).to_physical().cast(pl.UInt32)
    symbols = symbol.unique().drop_nulls().sort()
    events = pl.DataFrame({"example": example, "frame": numbers, "symbol": symbol.cast(pl.Enum(symbols))})
    events = events.drop_nulls().sort("example", "frame", "symbol")
    frames = events.select(_changes("example", "frame").sum()).item()
    summary = [counted(len(names), "example"), counted(frames, "frame"), counted(len(symbols), "symbol")]
    labels = _labels(example, label[0] if label else None, options.label_separator)
    logging.getLogger("xrm").info(", ".join(summary))
    return Examples(names, events, labels, table.sources)


def _changes(*columns: str) -> pl.Expr:
    """Whether a row differs from the one above. This takes far less memory than finding the distinct rows."""
    return pl.any_horizontal(pl.col(name).ne_missing(pl.col(name).shift()) for name in columns)


def _labels(example: pl.Series, label: pl.Series | None, separator: str | None) -> pl.DataFrame:
    labels = (
        example.to_frame("example")
        .with_columns(label=pl.lit(label).cast(pl.String))
        .filter(_changes("example", "label"))
    )
    if separator:
        labels = labels.with_columns(pl.col("label").str.split(separator)).explode("label")
    labels = labels.with_columns(pl.col("label").str.strip_chars()).filter(pl.col("label") != "")
    return labels.unique().sort("example", "label")
