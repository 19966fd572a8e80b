"""From sequential patterns as Python objects to a listing."""

from collections.abc import Collection, Sequence
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from xrm.base.lists import nested
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.sequential import sequential_listing
from xrm.formats.live.sides import figure_column, item_lists


def listing_of_steps(source: Input, patterns: Sequence[Sequence[Collection[Any]]], counts: Sequence[Any]) -> Listing:
    """Make the listing of patterns, each of which is a list of steps. A step is a collection of items."""
    try:
        step_counts = np.fromiter(map(len, patterns), np.int64, len(patterns))
        all_steps = list(chain.from_iterable(patterns))
    except TypeError as error:
        raise source.error(f"a pattern cannot be read: {error}") from error
    if any(issubclass(kind, str) for kind in set(map(type, all_steps))):
        raise source.error("a pattern cannot be read: each step must be a list of items")
    steps = nested(item_lists(source, all_steps), step_counts)
    # The text is for messages, and tells the patterns apart.
    texts = pl.DataFrame({"sequence": steps}).to_struct().struct.json_encode()
    texts = texts.str.strip_prefix('{"sequence":').str.strip_suffix("}")
    known = pl.DataFrame({"text": texts, "steps": steps}).unique("text")

    def steps_of(wanted: pl.Series) -> pl.Series:
        return wanted.to_frame("text").join(known, on="text", how="left", maintain_order="left")["steps"]

    queries = pl.DataFrame([texts.alias("items"), figure_column(source, "count", counts)]).with_row_index("line", 1)
    return sequential_listing(source, steps_of, queries=queries, is_exact=True)
