"""The `#KEY: value` pairs that end each of SPMF's lines."""

import logging

import numpy as np
import polars as pl

from xrm.base.front_end import call, option
from xrm.base.messages import quoted
from xrm.figures.intervals import Intervals, floats
from xrm.formats.common.figures import numbers
from xrm.formats.common.inputs import Input
from xrm.model.tables import SIDES

NAME_OF_KEY = {"SUP": "count", "CONF": "confidence", "LIFT": "lift", "UTIL": "utility"}
_NAME_OF_ANY_KEY = NAME_OF_KEY | {"SUPP": "count", "UITL": "utility"}  # as a few algorithms spell the keys
# A list of one number would pass for a figure.
_LISTS = ("sid", "tid", "tidset", "closure", "windows", "time-intervals")
_RESERVED = (*SIDES, "", "line", "items", "id", "auxiliary", "closed")
_MOST_KEYS = 50  # far more than any algorithm prints; each key costs a pass over all the pairs
_NAR_ROUNDING = 0.00005  # NAR-Miner prints four decimals


def columns_of(source: Input, rows: pl.DataFrame, *, are_ordered: bool = False) -> pl.DataFrame:
    """Give `line` and a column of text for each key. In `rows`, `pairs` is the text after a line's first #."""
    if rows["pairs"].head(1).str.contains("IS_GENERATOR ", literal=True).any():  # Pascal once wrote no colon
        rows = rows.with_columns(pl.col("pairs").str.replace("IS_GENERATOR ", "IS_GENERATOR:", literal=True))
    pairs = rows.select("line", "text", pl.col("pairs").str.split("#")).with_row_index("row").explode("pairs")
    key_and_value = pl.col("pairs").str.splitn(":", 2).struct.rename_fields(["key", "value"])
    pairs = pairs.with_columns(key_and_value.struct.unnest())
    source.refuse(pairs, pl.col("value").is_null(), "has a # that is not followed by KEY: value")

    keys = pairs["key"].unique(maintain_order=True)
    columns: dict[str, pl.Series] = {}
    for key in keys:
        own = pairs.filter(key=key)
        name = _NAME_OF_ANY_KEY.get(key.strip().upper(), key.strip().lower())
        if name == "sid" and not are_ordered:
            raise source.fault(own, f"lists sequences, so it is a sequential pattern or rule. {as_sequences()}", "text")
        is_odd_key = len(keys) > _MOST_KEYS or name in columns or name in _RESERVED
        is_twice_on_line = pl.col("row").diff() == 0
        source.refuse(own, is_twice_on_line | is_odd_key, f"cannot have the key {quoted(key)} there")
        if name in _LISTS:
            logging.getLogger("xrm").warning(f"{source.name}: #{key} is a list and no figure, so it is left out")
            continue
        values = own["value"].str.strip_chars().alias(name)
        if name in NAME_OF_KEY.values():
            source.refuse(own, values == "", f"has no figure after #{key.strip()}, so the line was cut short", "text")
        columns[name] = values if own.height == rows.height else values.clear(rows.height).scatter(own["row"], values)
    return pl.DataFrame([rows["line"], *columns.values()])


def as_sequences() -> str:
    """Say how SPMF's ordered patterns are read, for the refusal to read such patterns as itemsets."""
    return (
        f"Add {option('format', 'spmf-sequences')} for patterns that count sequences, or run "
        f"{call('convert', format='spmf-episodes', window=...)} for episodes in one stream"
    )


def is_nar_miners(rules: pl.DataFrame) -> bool:
    """Tell whether NAR-Miner wrote the rules. Each of its rules is `X ==> NOT Y`, and has an interestingness."""
    has_its_figures = {"count", "confidence", "inter"} <= set(rules.columns)
    return has_its_figures and bool(rules["consequent"].str.starts_with("NOT ").all())


def with_nar_counts(source: Input, rules: pl.DataFrame) -> pl.DataFrame:
    """Mend NAR-Miner's counts. Its #SUP counts the baskets with both X and Y, which are the rule's exceptions.

    The confidence is 1 - exceptions / body, which gives the body's count wherever just one whole number fits.
    """
    exceptions = floats(numbers(source, rules, "count"))
    confidences = floats(numbers(source, rules, "confidence"))
    shares = Intervals.around(1 - confidences, np.full(rules.height, _NAR_ROUNDING))
    bodies = np.where(exceptions > 0, (Intervals.exactly(exceptions) / shares).only_whole(), np.nan)
    counts = pl.DataFrame({"count": bodies - exceptions, "antecedent_count": bodies}, nan_to_null=True)
    return rules.rename({"count": "exceptions"}).hstack(counts)
