"""The frame of Spark's PrefixSpan, once it has left Spark: in pandas or polars, as Parquet, or as JSON Lines."""

import io
import re

import polars as pl

from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import Format
from xrm.formats.live.steps import listing_of_steps

_COLUMNS = {"sequence", "freq"}
_JSON_RECORD = re.compile(rb'\s*\{\s*(?:"freq"\s*:\s*\d+\s*,\s*)?"sequence"\s*:\s*\[\s*\[')


class SparkSequences(Format):
    """The columns `sequence`, which holds lists of steps, and `freq`."""

    def has_marked(self, source: Input) -> bool:
        if source.container == "json":
            return _JSON_RECORD.match(source.content) is not None
        if source.frame is not None:
            return set(source.frame.columns) == _COLUMNS
        try:
            return source.container == "parquet" and set(pl.read_parquet_schema(io.BytesIO(source.content))) == _COLUMNS
        except pl.exceptions.PolarsError:
            return False

    def read(self, source: Input) -> list[Listing]:
        try:
            frame = _frame_of(source)
        except pl.exceptions.PolarsError as error:
            raise source.error(f"this cannot be read: {str(error).splitlines()[0]}") from error
        if set(frame.columns) != _COLUMNS:
            raise source.error("this is not the frame of Spark's PrefixSpan, which has the columns sequence and freq")
        return [listing_of_steps(source, frame["sequence"].to_list(), frame["freq"].to_list())]


def _frame_of(source: Input) -> pl.DataFrame:
    if source.frame is not None:
        return source.frame
    if source.container == "json":
        return pl.read_ndjson(source.text, infer_schema_length=None)
    if source.container != "parquet":
        return pl.DataFrame()
    parts = [content for content in source.parts.values() if content] or [source.content]
    return pl.concat([pl.read_parquet(io.BytesIO(content)) for content in parts])
