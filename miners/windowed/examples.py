"""Labelled examples, which are made of frames of symbols."""

import logging
from dataclasses import dataclass
from functools import cached_property

import polars as pl

import xrm
from xrm.plugin import Source, counted, option, quoted, twins, typed_spelling

from .options import ExampleOptions

log = logging.getLogger("xrm")

_LARGEST_FRAME = 2**52  # a frame plus a window is then exact even as a float


@dataclass(frozen=True)
class Examples:
    """The examples of one table."""

    names: pl.Series
    """In the order of the data. An example's position here is its number."""
    events: pl.DataFrame
    """`example` by number, `frame`, and `symbol` as an Enum; sorted."""
    listed: pl.DataFrame
    """`example` by number, and `label`, for each label that an example lists; in the order of the data."""
    sources: tuple[Source, ...]

    @cached_property
    def labels(self) -> pl.DataFrame:
        """The distinct pairs of an `example` and a `label`, sorted."""
        return self.listed.unique().sort("example", "label")

    def listed_labels(self, *, keep_repeats: bool) -> pl.DataFrame:
        """Give each `example` and `label` with the label's `position` in the example's list."""
        listed = self.listed if keep_repeats else self.listed.unique(maintain_order=True)
        return listed.with_columns(position=pl.int_range(pl.len()).over("example"))

    def facts(self) -> dict[str, pl.DataFrame]:
        """Give the rows of the base predicates, with each example under its name."""
        named = pl.lit(self.names).gather("example").alias("example")
        return {
            "example": self.names.to_frame(),
            "occurs": self.events.with_columns(named),
            "label": self.labels.with_columns(named),
        }


def read_examples(data: object, options: ExampleOptions, *, with_labels: bool = True, is_new: bool = False) -> Examples:
    """Read a table with a row for each symbol in each frame.

    Labels that differ just in letter case are one label. In data that `is_new`, an example may well have no label.
    """
    column_of_role = {"example": options.example, "frame": options.frame, "symbol": options.symbol}
    if options.by_row:
        del column_of_role["frame"]
    if with_labels:
        column_of_role["label"] = options.label
    table = xrm.read_table(data, options, list(column_of_role.values()))
    rows = pl.DataFrame({role: _column(table, role, name, is_new) for role, name in column_of_role.items()})
    if rows["example"].has_nulls():
        raise table.error(f"{quoted(options.example)} is empty", rows["example"].is_null().arg_true()[0])
    frames = pl.int_range(pl.len()).over("example") if options.by_row else _frame_numbers(table, rows)
    rows = rows.with_columns(frame=frames)

    labels = pl.DataFrame(schema={"example": pl.String, "label": pl.String})
    if with_labels:
        labels = _labels(rows, options)
    if with_labels and not is_new:
        rows = _settle_unlabelled(table, rows, labels, options)

    names = rows["example"].unique(maintain_order=True)
    symbols = rows["symbol"].unique().drop_nulls().sort()
    example_number = pl.col("example").cast(pl.Enum(names)).to_physical().cast(pl.UInt32)
    events = rows.select(example_number, "frame", pl.col("symbol").cast(pl.Enum(symbols)))
    events = events.drop_nulls().sort("example", "frame", "symbol")
    examples = Examples(names, events, labels.with_columns(example_number), table.sources)
    _announce(examples, symbols, options.positive, with_labels)
    return examples


def _announce(examples: Examples, symbols: pl.Series, positive: str | None, with_labels: bool) -> None:
    summary = counted(len(examples.names), "example")
    if with_labels and positive is None:
        summary += f" ({counted(examples.labels['label'].n_unique(), 'label')})"
    elif with_labels:
        summary += f" ({(examples.labels['label'] == positive).sum():,} positive)"
    frames = examples.events.select(_differs_from_above("example", "frame").sum()).item()
    log.info(f"{summary}, {counted(frames, 'frame')}, {counted(len(symbols), 'symbol')}")
    lookalikes = twins(symbols)
    if lookalikes:
        log.warning(f"{lookalikes}, and count as two symbols")


def _column(table: xrm.Table, role: str, name: str, is_new: bool) -> pl.Series:
    """Give the column of this name. `role` is the option that names the column."""
    if not table.width:
        return pl.Series(dtype=pl.String)
    try:
        position = table.position(name)
    except xrm.InputError as error:
        fix = f"Name the column with {option(role)}"
        if role == "frame":
            fix += f", or add {option('by_row', True)} to number the rows"
        if role == "label" and is_new:
            fix += f". In examples without labels, {option('positive')} finds one label of your choice"
        raise xrm.InputError(f"{error}\n{fix}") from None
    return table.column(position)


def _frame_numbers(table: xrm.Table, rows: pl.DataFrame) -> pl.Series:
    """Read the frames as whole numbers. Only a row without a symbol may lack its frame."""
    numbers = rows["frame"].str.replace(r"\.0*$", "").cast(pl.Int64, strict=False)
    is_number = numbers.is_between(-_LARGEST_FRAME, _LARGEST_FRAME).fill_null(False)
    is_bad = rows["symbol"].is_not_null() & ~is_number
    if is_bad.any():
        row = is_bad.arg_true()[0]
        cause = f"the frame {quoted(rows['frame'][row] or '')} is not a whole number of at most 15 digits"
        fix = f"For a log with times, {option('by_row', True)} takes the rows in their order"
        raise table.error(f"{cause}. {fix}", row)
    return numbers


def label_key(label: str) -> str:
    """Give what all spellings of one label have in common."""
    return typed_spelling(label.strip()).lower()


def _labels(rows: pl.DataFrame, options: ExampleOptions) -> pl.DataFrame:
    """Give each example's name beside each label that the example lists, in order, with each label in one spelling."""
    label = pl.col("label")
    labels = rows.select("example", "label").filter(_differs_from_above("example", "label"))
    labels = labels.unique(maintain_order=True)
    if options.label_separator:
        labels = labels.with_columns(label.str.split(options.label_separator)).explode("label")
    labels = labels.with_columns(label.str.strip_chars()).filter(label != "")
    if options.positive is None:
        return labels.with_columns(label.replace(_usual_spellings(labels["label"])))

    spellings = labels["label"].unique().sort()
    in_lower_case = [options.positive.lower(), typed_spelling(options.positive).lower()]
    positives = spellings.filter(spellings.str.to_lowercase().is_in(in_lower_case))
    if len(positives) > 1:
        log.warning(f"The labels {', '.join(map(quoted, positives))} all count as positive")
    return labels.with_columns(label.replace(positives, options.positive))


def _usual_spellings(labels: pl.Series) -> dict[str, str]:
    """Map each rarer spelling of a label to the commonest one."""
    commonest_first = labels.value_counts().sort("count", "label", descending=[True, False])["label"]
    usual_of_key: dict[str, str] = {}
    respellings = {}
    for label in commonest_first:
        usual = usual_of_key.setdefault(label_key(label), label)
        if usual != label:
            respellings[label] = usual
    if respellings:
        rare, usual = next(iter(respellings.items()))
        log.warning(f"Labels that differ only in spelling count as one, such as {quoted(rare)} and {quoted(usual)}")
    return respellings


def _settle_unlabelled(
    table: xrm.Table, rows: pl.DataFrame, labels: pl.DataFrame, options: ExampleOptions
) -> pl.DataFrame:
    """Keep the examples without a label as negatives, leave them out, or refuse them if their meaning is in doubt."""
    if options.unlabelled == "negative" or not rows["label"].has_nulls():
        return rows
    has_label = rows["example"].is_in(labels["example"].implode())
    if options.unlabelled == "skip":
        return rows.filter(has_label)
    # No label plainly means negative where only positives are marked, or where an example lists its labels.
    is_plainly_negative = labels["label"].n_unique() <= 1 or bool(options.label_separator)
    if is_plainly_negative or has_label.all():
        return rows
    row = (~has_label).arg_true()[0]
    fix = f"Add {option('unlabelled', 'skip')} to leave such examples out, or {option('unlabelled', 'negative')}"
    raise table.error(f"the example {quoted(rows['example'][row])} has no label. {fix}", row)


def _differs_from_above(*columns: str) -> pl.Expr:
    """Tell whether a row differs from the one above. This takes far less memory than finding the distinct rows."""
    return pl.any_horizontal(pl.col(name).ne_missing(pl.col(name).shift()) for name in columns)
