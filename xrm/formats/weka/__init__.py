"""Weka's reports from Apriori, PredictiveApriori and FPGrowth. Each run in a file gets a referential of its own."""

import logging
import re
from collections.abc import Iterator
from functools import partial

import polars as pl

from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import Format
from xrm.formats.weka import header, items
from xrm.model.tables import SIDES, has_values

_NOTHING_FOUND = r"No (?:large itemsets and )?rules found!"
_FPGROWTH = r"FPGrowth found \d+ rules"
_STARTS_RUN = rf"^(?:(?:Predictive)?Apriori$|{_FPGROWTH}|{_NOTHING_FOUND})"
_STARTS_RULES = rf"^(?:Best rules found:|{_FPGROWTH})"
_STARTS_ITEMSETS = r"^Large Itemsets L\("
_STARTS_PROSE = rf"^(?:Size of set of large|===|(?:Predictive)?Apriori$|{_NOTHING_FOUND})"
_MARKS_OF_A_RULE = [" ==> ", "conf:(", "acc:("]
_CLASS_AND_COUNT = r"^\d+ +\d+$"  # with -A and -I, such a line follows each itemset
_NOT_READ = {
    r"^(?:Tertius$|\d+\. +/\*.*\*/)": "is from Tertius, whose clauses are not association rules",
    r"^GeneralizedSequentialPatterns$": "finds sequential patterns, not association rules",
    r"^Number,Premise,Premise Support": "starts a table with -B's own separators. Run Weka without -B",
    r"^Using only transactions that contain": "means that the counts are not of the whole data. Filter the data first",
}
_NAME_OF_METRIC = {
    "conf": "confidence",
    "lift": "lift",
    "lev": "leverage",
    "conv": "weka-conviction",  # Weka adds 1 to the counter-examples
    "acc": "weka-predictive-accuracy",  # the confidence that PredictiveApriori expects on new data
}
_LEVERAGE_COUNT = "weka-leverage-count"  # the 4 of `lev:(0.21) [4]`
_DECIMALS = 2

_TEXT = pl.col("text")
_PART = pl.col("part")
_PROSE = 0
_RULES = 1
_ITEMSETS = 2

log = logging.getLogger("xrm")


class Weka(Format):
    def recognises(self, source: Input) -> bool:
        title = r"(?:(?:Predictive)?Apriori|Tertius|GeneralizedSequentialPatterns)\n======="
        rule = r" *\d+\. .* ==> .*(?:conf|acc):\("
        return bool(re.search(rf"(?m)^(?:{title}|{_FPGROWTH}|Best rules found:|{_NOTHING_FOUND}|{rule})", source.head))

    def read(self, source: Input) -> Iterator[Listing]:
        lines = _with_runs(_with_parts(source.lines()))
        odd_lines = lines.filter((_PART != _RULES) | _TEXT.str.contains("/*", literal=True))
        for pattern, cause in _NOT_READ.items():
            source.refuse(odd_lines, _TEXT.str.contains(pattern), cause)
        if not lines.select(((pl.col("run") > 0) | (_PART != _PROSE)).any()).item():
            raise source.error("there is no report of Weka's Apriori, PredictiveApriori or FPGrowth here")

        earlier_prose = ""
        for (number,), run in lines.group_by("run", maintain_order=True):
            prose = "\n".join(run.filter(part=_PROSE)["text"])
            if number or (run["part"] != _PROSE).any():
                yield _listing(source, run, prose, _size_in(earlier_prose))
            earlier_prose = prose


def _with_parts(lines: pl.DataFrame) -> pl.DataFrame:
    """Say of each line whether its `part` of the report is prose, rules or itemsets."""
    started = (
        pl.when(_TEXT.str.contains(_STARTS_RULES))
        .then(_RULES)
        .when(_TEXT.str.contains(_STARTS_ITEMSETS))
        .then(_ITEMSETS)
        .when(_TEXT.str.contains(_STARTS_PROSE))
        .then(_PROSE)
    )
    lines = lines.with_columns(started=started)
    below_heading = pl.when(pl.col("started").is_null()).then(pl.col("started").forward_fill())
    # Below the rules people add notes. Only a line that starts with a number can be a rule that was damaged.
    is_rule = _TEXT.str.contains_any(_MARKS_OF_A_RULE) | ((below_heading == _RULES) & _TEXT.str.contains(r"^\d+\. .*="))
    part = pl.when(is_rule).then(_RULES).when(below_heading == _ITEMSETS).then(_ITEMSETS).otherwise(_PROSE)
    return lines.select("line", "text", part=part)


def _with_runs(lines: pl.DataFrame) -> pl.DataFrame:
    """Number each line's `run`. A run starts at its title or, where titles were cut off, at a further rule 1."""
    is_title = _TEXT.str.contains(_STARTS_RUN)
    is_first_rule = (_PART == _RULES) & _TEXT.str.starts_with("1. ")
    follows_first_rule = pl.when(is_title | is_first_rule).then(is_first_rule).forward_fill().shift().fill_null(False)
    return lines.with_columns(run=(is_title | (is_first_rule & follows_first_rule)).cum_sum())


def _size_in(prose: str) -> int | None:
    """Give the number of instances that the Explorer prints above a run, unless a filter ran after that count."""
    information = prose.rpartition("=== Run information ===")[2]
    found = re.search(r"(?m)^Instances:\s+(\d{1,15})$", information)
    return int(found[1]) if found and "FilteredAssociator" not in information else None


def _listing(source: Input, run: pl.DataFrame, prose: str, size: int | None) -> Listing:
    rules = _rules(source, run.filter(part=_RULES))
    itemsets = _itemsets(source, run.filter(part=_ITEMSETS))
    header.point_out_differences(source, prose, rules, itemsets)
    minconf = re.search(r"Minimum metric <confidence>: (\d+(?:[.,]\d+)?)", prose)
    return Listing(
        partial(items.split, source),
        rules=rules,
        queries=itemsets if itemsets.height else None,
        atom_of=items.atom_maker(source, rules),
        size=size,
        minconf=float(minconf[1].replace(",", ".")) if minconf else None,
        least_decimals=_DECIMALS,
        parameters=tuple(("source-min-count", count) for count in header.min_counts(prose)),
    )


def _items_and_count(column: str, count_name: str) -> list[pl.Expr]:
    """Cut `a=x b=y 4` into the items, which keep the column's name, and the count."""
    count = pl.col(column).str.split(" ").list.last()
    return [pl.col(column).str.strip_suffix(count).str.strip_chars_end(), count.alias(count_name)]


def _cut(column: str, mark: str, names: list[str]) -> pl.Expr:
    return pl.col(column).str.splitn(mark, 2).struct.rename_fields(names).struct.unnest()


def _rules(source: Input, rows: pl.DataFrame) -> pl.DataFrame:
    """Read lines such as `1. a=x b=y 4 ==> c=z 3    <conf:(0.75)> lift:(1.5)`."""
    keys = [key for key in _NAME_OF_METRIC if f"{key}:(".encode() in source.text]
    first_metric = "acc:(" if rows["text"].head(1).str.contains("acc:(", literal=True).any() else "conf:("
    metrics = [
        pl.col("metrics").str.splitn(f"{key}:(", 2).struct[1].str.splitn(")", 2).struct[0].alias(_NAME_OF_METRIC[key])
        for key in keys
    ]
    rules = (
        rows.lazy()
        .with_columns(_cut("text", " ==> ", ["left", "right"]))
        .with_columns(_cut("left", ". ", ["number", "antecedent"]), _cut("right", first_metric, ["consequent", "rest"]))
        .with_columns(
            pl.col("number").cast(pl.Int64, strict=False),
            pl.col("antecedent").str.strip_chars(),
            pl.col("consequent").str.strip_chars().str.strip_chars_end("< \t"),
            metrics=first_metric + pl.col("rest"),
        )
        .with_columns(*_items_and_count("antecedent", "antecedent_count"), *_items_and_count("consequent", "count"))
        .with_columns(*metrics, pl.col("rest").str.extract(r"lev:\([^)]*\) \[([^\]]*)\]").alias(_LEVERAGE_COUNT))
        .collect()
        .sort("line")
    )
    source.refuse(rules, pl.col("number").is_null() | pl.col("metrics").is_null(), "is not a rule as Weka prints it")
    measures = [_NAME_OF_METRIC[key] for key in keys]
    if has_values(rules[_LEVERAGE_COUNT]):
        measures.append(_LEVERAGE_COUNT)
    return rules.select("line", *SIDES, "antecedent_count", "count", *measures)


def _itemsets(source: Input, rows: pl.DataFrame) -> pl.DataFrame:
    is_class_count = rows["text"].str.contains(_CLASS_AND_COUNT)
    if is_class_count.any():
        log.warning(f"{source.name}: the itemsets' counts within a class are left out, as Weka does not name the class")
    return rows.filter(~is_class_count).select("line", items="text").with_columns(_items_and_count("items", "count"))
