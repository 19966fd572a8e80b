"""Home-made text that holds several runs, each under a heading. Runs may be of different data, so each stays apart."""

import re
from typing import NamedTuple

import polars as pl

from xrm.base.messages import quoted
from xrm.errors import Offer
from xrm.formats.common.inputs import Input

_RUN_WORDS = r"(?i)\b(?:data ?(?:set|base)|example|experiment|run|min\w*[ _.-]?(?:sup|conf))|\.(?:csv|txt|dat|arff)\b"
_HAS_WORDS = r"\p{L}"

_TEXT = pl.col("text")
_BLOCK = pl.col("block")


class Run(NamedTuple):
    """The results that each template found under one heading."""

    heading: str | None
    found: list[pl.DataFrame]


def split_at(headings: pl.DataFrame, found: list[pl.DataFrame]) -> list[Run]:
    """Give each heading, which has `line` and `text`, the results between that heading and the next."""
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
    is_prose_part_of_each_result = 2 * results["block"].n_unique() > results.height
    if is_prose_part_of_each_result:
        return
    # A stretch of prose belongs to the block of results below the stretch.
    prose = prose.join_asof(results.select("line", "block"), on="line", strategy="forward")
    later = results.filter(_BLOCK.min().over("is_rule") < _BLOCK)
    named = prose.filter(_TEXT.str.contains(_RUN_WORDS) & _BLOCK.is_in(later["block"].implode()))
    headings = named if named.height else prose.filter(_BLOCK.is_in(_blocks_that_start_anew(results).implode()))
    if headings.is_empty():
        return
    line, heading = headings.select("line", "text").row(0)
    given = list(source.options.line)
    raise source.question(
        f"{quoted(heading)} may start another run, whose figures may be of other data",
        Offer({"line": [*given, _template_of(heading)]}, "each such heading starts a run"),
        Offer({"line": [*given, "{}"]}, "all the results are of the same baskets"),
        line=line,
    )


def _as_text(rows: pl.DataFrame) -> pl.DataFrame:
    is_rule = "items" not in rows
    text = pl.concat_str("antecedent", "consequent", separator="\n") if is_rule else pl.col("items")
    return rows.select("line", text=text, is_rule=pl.lit(is_rule))


def _blocks_that_start_anew(results: pl.DataFrame) -> pl.Series:
    """Give the blocks that repeat an earlier block's result, or that again have single items and larger sets."""
    repeating = results.filter(_BLOCK.min().over("text") < _BLOCK)
    is_larger_set = _TEXT.str.contains(r"[,;]\s*[^\s)]")
    of_all_sizes = results.filter(~pl.col("is_rule") & (is_larger_set.n_unique().over("block", "is_rule") > 1))
    return pl.concat([repeating["block"], of_all_sizes.filter(_BLOCK.min() < _BLOCK)["block"]])


def _template_of(heading: str) -> str:
    """Keep the heading up to the end of its first word, since the rest is likely to differ from run to run."""
    start = re.match(r"[\W\d_]*[^\W\d_]+", heading)
    if start is None or start.end() == len(heading) or re.search(r"[\d{}]", start[0]):
        return "{run}"
    return start[0] + "{run}"
