"""The records that apyori prints: `RelationRecord(items=..., support=..., ordered_statistics=[...])`."""

import re

import polars as pl

from xrm.formats.common import cells
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import Format

_RECORD = "RelationRecord(items="
_RULE = "OrderedStatistic(items_base="
_NUMBER = r"[0-9.e+-]+"
_SET = r"frozenset\(.*\)"
_RECORD_FIELDS = rf"^(?<items>{_SET}), support=(?<support>{_NUMBER}), ordered_statistics=\[$"
_RULE_FIELDS = (
    rf"^(?<antecedent>{_SET}), items_add=(?<consequent>{_SET}), confidence=(?<confidence>{_NUMBER}), "
    rf"lift=(?<lift>{_NUMBER})\)(?:, |\]\)[\], ]*)$"
)


class Apyori(Format):
    """Each record stands on one line, and a line may hold many records, as a printed list does."""

    def recognises(self, source: Input) -> bool:
        return source.is_text and re.search(rf"(?m)^\[?{re.escape(_RECORD)}frozenset\(", source.head) is not None

    def read(self, source: Input) -> list[Listing]:
        if not self.recognises(source):
            raise source.error("no line starts with one of apyori's RelationRecords")
        lines = source.lines()
        text = pl.col("text")
        has_record = text.str.contains(_RECORD, literal=True)
        cause = "is not a whole record as apyori prints one"
        source.refuse(lines, ~has_record & text.str.contains(_RULE, literal=True), cause)
        source.refuse(lines, has_record & ~text.str.contains(r"\]\)[\],]?$"), cause)
        source.pass_over(lines.filter(~has_record), "without a record")

        records = lines.filter(has_record).with_columns(text.str.split(_RECORD).list.slice(1)).explode("text")
        records = records.with_columns(parts=text.str.split(_RULE))
        support = pl.col("parts").list.first().str.extract_groups(_RECORD_FIELDS).struct["support"]
        records = records.with_columns(support=support)
        source.refuse(records, pl.col("support").is_null(), cause)

        rules = records.select("line", "support", text=pl.col("parts").list.slice(1)).explode("text")
        rules = rules.with_columns(text.str.extract_groups(_RULE_FIELDS).struct.unnest())
        source.refuse(rules, pl.col("lift").is_null(), cause)
        return [cells.listing_of(source, rules.drop("text"), separator=",")]
