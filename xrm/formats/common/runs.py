"""Home-made text that holds several runs, each under a heading. Runs may be of different data, so each stays apart."""

import re
from typing import NamedTuple

import polars as pl

from xrm.base.messages import quoted
from xrm.errors import Offer
from xrm.formats.common.inputs import Input

_RUN_WORDS = r"(?i)\b(?:data ?(?:set|base)|example|experiment|run|min\w*[ _.-]?(?:sup|conf))|\.(?:csv|txt|dat|arff)\b"
_LEVEL_WORDS = r"(?i)\d[ -]itemset|\b(?:level|size|length|k *=|L\d)"  # A threshold may be repeated at each level.
_FEW_RUNS = 8  # so few that each run may well have only one result
_RESULTS_LOOKED_AT = 1000  # of each block between two headings
_HAS_WORDS = r"\p{L}"

_TEXT = pl.col("text")
_BLOCK = pl.col("block")


class Run(NamedTuple):
    """The results that each template found under one heading."""

    heading: str | None
    found: list[pl.DataFrame]


def split_at(headings: pl.DataFrame, found: list[pl.DataFrame]) -> list[Run]:
    """Give each heading, which has `line` and `text`, the results between that heading and the next."""
    headings = headings.filter(_TEXT.str.contains(r"\w"))  # A row of dashes only underlines a heading.
    if headings.is_empty():
        return [Run(None, found)]
    texts = [None, *headings["text"]]  # Results may stand above the first heading.
    runs: dict[int, Run] = {}
    for rows in found:
        headings_above = headings["line"].search_sorted(rows["line"]).alias("run")
        for (number,), of_run in rows.with_columns(headings_above).group_by("run"):
            runs.setdefault(number, Run(texts[number], [])).found.append(of_run.drop("run"))
    return [runs[number] for number in sorted(runs)]


def ask_about_runs(source: Input, found: list[pl.DataFrame], unfit: pl.DataFrame) -> None:
    """Raise a question if some of the lines that no template fits may start another run."""
    prose = unfit.filter(_TEXT.str.contains(_HAS_WORDS))
    if prose.is_empty():
        return
    results = pl.concat(map(_as_text, found)).sort("line")
    results = results.with_columns(block=prose["line"].search_sorted(results["line"]))
    blocks = results["block"].n_unique()
    is_prose_part_of_each_result = blocks > _FEW_RUNS and 2 * blocks > results.height
    if blocks == 1 or is_prose_part_of_each_result:
        return
    # A stretch of prose belongs to the block of results below the stretch.
    prose = prose.join_asof(results.select("line", "block"), on="line", strategy="forward")
    prose = prose.with_columns(names_run=_TEXT.str.contains(_RUN_WORDS) & ~_TEXT.str.contains(_LEVEL_WORDS))
    samples = results.group_by("block", "is_rule").head(_RESULTS_LOOKED_AT)
    later = samples.filter(_BLOCK.min().over("is_rule") < _BLOCK)["block"]
    starts = pl.concat([prose.filter("names_run")["block"], *_blocks_that_start_anew(samples)])
    headings = prose.filter(_BLOCK.is_in(starts.implode()) & _BLOCK.is_in(later.implode()))
    if headings.is_empty():
        return
    headings = headings.sort("block", ~pl.col("names_run"), "line")
    line, heading = headings.select("line", "text").row(0)
    given = list(source.options.line)
    raise source.question(
        f"{quoted(heading)} may start another run, whose figures may be of other data",
        Offer({"line": [*given, _template_of(heading, prose["text"])]}, "each such heading starts a run"),
        Offer({"line": [*given, "{}"]}, "all the results are of the same baskets"),
        line=line,
    )


def _as_text(rows: pl.DataFrame) -> pl.DataFrame:
    is_rule = "items" not in rows
    text = pl.concat_str("antecedent", "consequent", separator="\n") if is_rule else pl.col("items")
    return rows.select("line", text=text, is_rule=pl.lit(is_rule))


def _blocks_that_start_anew(results: pl.DataFrame) -> list[pl.Series]:
    """Give the blocks that repeat a result, that return to single items, and that share no word with earlier blocks."""
    repeating = results.filter(_BLOCK.min().over("text") < _BLOCK)

    itemsets = results.filter(~pl.col("is_rule"))
    is_larger = _TEXT.str.contains(r"[,;]\s*[^\s)]")
    first_with_singles = _BLOCK.filter(~is_larger).min()
    first_grown = _BLOCK.filter(is_larger & (first_with_singles <= _BLOCK)).min()
    returning = itemsets.filter(~is_larger & (first_grown < _BLOCK))

    word = _TEXT.str.replace_all(r"(?:frozen)?set\(", "").str.extract_all(r"\w+")
    words = results.select("block", word=word).explode("word", empty_as_null=False)
    is_new = (_BLOCK.min().over("word") == _BLOCK).alias("is_new")
    strange = words.with_columns(is_new).filter(pl.col("is_new").all().over("block"))
    return [repeating["block"], returning["block"], strange["block"]]


def _template_of(heading: str, prose: pl.Series) -> str:
    """Keep the heading's first word if other lines start so too. Otherwise any prose starts a run."""
    start = re.match(r"[^\w{}]*[^\W\d]+", heading)
    if start is None or prose.str.starts_with(start[0]).sum() < 2:
        return "{run}"
    return start[0] + "{run}"
