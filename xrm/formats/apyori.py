"""The records that apyori writes as JSON, or prints as `RelationRecord(items=..., support=..., ...)`."""

import re

import polars as pl

from xrm.formats.common import cells
from xrm.formats.common.inputs import Input, spelt
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import Format
from xrm.model.tables import SIDES

_RECORD = "RelationRecord(items="
_RULE = "OrderedStatistic(items_base="
_NUMBER = r"[0-9.e+-]+"
_SET = r"frozenset\(.*\)"
_RECORD_FIELDS = rf"^(?<items>{_SET}), support=(?<support>{_NUMBER}), ordered_statistics=\[$"
_RULE_FIELDS = (
    rf"^(?<antecedent>{_SET}), items_add=(?<consequent>{_SET}), confidence=(?<confidence>{_NUMBER}), "
    rf"lift=(?<lift>{_NUMBER})\)(?:, |\]\)[\], ]*)$"
)
_JSON_RECORD = re.compile(rb'\s*\{"items": ?\[.*\], ?"support": ?[^,]+, ?"ordered_statistics":')
_ITEMS = pl.List(pl.String)
_JSON_RULE = pl.Struct({"items_base": _ITEMS, "items_add": _ITEMS, "confidence": pl.Float64, "lift": pl.Float64})
_JSON_SCHEMA = pl.Schema({"items": _ITEMS, "support": pl.Float64(), "ordered_statistics": pl.List(_JSON_RULE)})


class Apyori(Format):
    """Each record stands on one line, and a line may hold many records, as a printed list does."""

    def has_marked(self, source: Input) -> bool:
        return _JSON_RECORD.match(source.content) is not None

    def recognises(self, source: Input) -> bool:
        return source.is_text and re.search(rf"(?m)^\[?{re.escape(_RECORD)}frozenset\(", source.head) is not None

    def read(self, source: Input) -> list[Listing]:
        if self.has_marked(source):
            rules = _rules_in_json(source)
        elif self.recognises(source):
            rules = _printed_rules(source)
        else:
            raise source.error("no line starts with one of apyori's RelationRecords")
        listing = cells.listing_of(source, rules.drop("items"), separator=",")
        _refuse_rules_of_other_items(source, rules, listing)
        return [listing]


def _printed_rules(source: Input) -> pl.DataFrame:
    """Give each rule's line, sides and figures, and the `items` of the rule's record."""
    lines = source.lines()
    text = pl.col("text")
    has_record = text.str.contains(_RECORD, literal=True)
    cause = "is not a whole record as apyori prints one"
    source.refuse(lines, ~has_record & text.str.contains(_RULE, literal=True), cause)
    source.refuse(lines, has_record & ~text.str.contains(r"\]\)[\],]?$"), cause)
    source.pass_over(lines.filter(~has_record), "without a record")

    records = lines.filter(has_record).with_columns(text.str.split(_RECORD).list.slice(1)).explode("text")
    records = records.with_columns(parts=text.str.split(_RULE))
    records = records.with_columns(pl.col("parts").list.first().str.extract_groups(_RECORD_FIELDS).struct.unnest())
    source.refuse(records, pl.col("support").is_null(), cause)

    rules = records.select("line", "items", "support", text=pl.col("parts").list.slice(1)).explode("text")
    rules = rules.with_columns(text.str.extract_groups(_RULE_FIELDS).struct.unnest())
    source.refuse(rules, pl.col("lift").is_null(), cause)
    return rules.drop("text")


def _rules_in_json(source: Input) -> pl.DataFrame:
    """Give what `_printed_rules` gives, from the JSON Lines that the command apyori-run writes."""
    try:
        records = pl.read_ndjson(source.text, schema=_JSON_SCHEMA).with_row_index("line", 1)
    except pl.exceptions.PolarsError as error:
        raise source.error(f"this cannot be read as apyori's JSON: {str(error).splitlines()[0]}") from error
    rules = records.explode("ordered_statistics", empty_as_null=True).unnest("ordered_statistics")
    rules = rules.rename({"items_base": "antecedent", "items_add": "consequent"})
    rules = rules.with_columns(spelt(rules[name]) for name in ("items", *SIDES))
    source.refuse(rules, pl.any_horizontal(pl.all().is_null()), "is not a whole record as apyori writes one", "items")
    return rules


def _refuse_rules_of_other_items(source: Input, rules: pl.DataFrame, listing: Listing) -> None:
    """Refuse a rule whose sides do not make up the items of its record, from which the support comes."""

    def items_in(column: str) -> pl.Series:
        distinct = rules[column].unique()
        positions = rules[column].cast(pl.Enum(distinct)).to_physical()
        return listing.split(distinct).gather(positions)

    both_sides = items_in("antecedent").list.concat(items_in("consequent"))
    differs = both_sides.list.set_symmetric_difference(items_in("items")).list.len() > 0
    source.refuse(rules, differs, "has a rule of other items", "items")
