"""Weka's reports from Apriori and FPGrowth. Each run in a file gets a referential of its own."""

import logging
import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import pairwise

import polars as pl

from xrm.base.messages import quoted
from xrm.data.tables.opening import arff_names
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import Format

_RUN = r"^(?:Apriori$|FPGrowth found \d+ rules)"
_RULES = r"^(?:Best rules found:|FPGrowth found \d+ rules)"
_ITEMSETS = r"^Large Itemsets L\("
_OTHER = r"^(?:Size of set of large|===|Apriori$)"
# Weka adds 1 to the counter-examples, so its conviction is not the usual one.
_METRICS = {"conf": "confidence", "lift": "lift", "lev": "leverage", "conv": "weka-conviction"}


class Weka(Format):
    def recognises(self, source: Input) -> bool:
        pattern = r"(?m)^(?:Apriori\n=======|FPGrowth found \d+ rules|Best rules found:| *\d+\. .* ==> .*conf:\()"
        return bool(re.search(pattern, source.head))

    def read(self, source: Input) -> Iterator[Listing]:
        text = pl.col("text")
        kind = pl.when(text.str.contains(_RULES)).then(1).when(text.str.contains(_ITEMSETS)).then(2)
        lines = source.lines().with_columns(
            opens=kind.when(text.str.contains(_OTHER)).then(0), run=text.str.contains(_RUN).cum_sum()
        )
        section = pl.when(pl.col("opens").is_null()).then(pl.col("opens").forward_fill()).otherwise(0).fill_null(0)
        lines = lines.with_columns(section=pl.when(text.str.contains(r" ==> |conf:\(")).then(1).otherwise(section))
        size = None
        for (number,), run in lines.group_by("run", maintain_order=True):
            prose = "\n".join(run.filter(section=0)["text"])
            if number or (run["section"] == 1).any():
                yield _listing(source, run, prose, size)
            size = next(map(int, re.findall(r"(?m)^Instances:\s+(\d{1,15})$", prose)), None)  # of the run that follows
        if not lines.select((pl.col("run") + pl.col("section")).sum()).item():
            raise source.error("there is no Apriori or FPGrowth report here")


def _counted(column: str) -> list[pl.Expr]:
    """The text before a last word, and that word."""
    count = pl.col(column).str.split(" ").list.last()
    return [pl.col(column).str.strip_suffix(count).str.strip_chars_end(), count.alias(f"{column}_count")]


def _listing(source: Input, run: pl.DataFrame, prose: str, size: int | None) -> Listing:
    rows = run.filter(section=1).lazy()
    left, right = (pl.col("text").str.splitn(" ==> ", 2).struct[n] for n in (0, 1))
    rows = rows.with_columns(left=left.str.splitn(". ", 2), right=right.str.splitn("conf:(", 2)).with_columns(
        number=pl.col("left").struct[0].cast(pl.Int64, strict=False),
        antecedent=pl.col("left").struct[1].str.strip_chars(),
        consequent=pl.col("right").struct[0].str.strip_chars_end("< "),
        metrics="conf:(" + pl.col("right").struct[1],
    )
    metrics = [
        pl.col("metrics").str.splitn(f"{key}:(", 2).struct[1].str.splitn(")", 2).struct[0].alias(name)
        for key, name in _METRICS.items()
    ]
    rules = rows.with_columns(*_counted("antecedent"), *_counted("consequent"), *metrics).collect().sort("line")
    source.refuse(rules, pl.col("number").is_null() | pl.col("metrics").is_null(), "is not a rule as Weka prints it")
    rules = rules.select(
        "line", "antecedent", "consequent", "antecedent_count", *_METRICS.values(), count="consequent_count"
    )
    sets = (
        run.filter(section=2)
        .select("line", items="text")
        .with_columns(_counted("items"))
        .rename({"items_count": "count"})
    )
    shown = re.search(r"found (\d{1,15}) rules", prose)
    if shown and int(shown[1]) > rules.height:
        logging.getLogger("xrm").info(f"{source.name}: Weka found {shown[1]} rules, and printed {rules.height}")
    minconf = re.search(r"Minimum metric <confidence>: (\d+(?:[.,]\d+)?)", prose)
    return Listing(
        partial(_items, source),
        rules=rules,
        queries=sets if sets.height else None,
        size=size,
        minconf=float(minconf[1].replace(",", ".")) if minconf else None,
        least_decimals=2,
        parameters=tuple(("source-min-count", count) for count in re.findall(r"\((\d+) instances\)", prose)),
    )


def _items(source: Input, texts: pl.Series) -> pl.Series:
    is_bracketed = bool(texts.str.contains(r"^\[.*\]:$").all())
    mark = ", " if is_bracketed else " "
    words = (texts.str.strip_prefix("[").str.strip_suffix("]:") if is_bracketed else texts).str.split(mark)
    if words.explode().str.contains("=", literal=True).all():
        return words
    return pl.Series(_Splitter(source, words.to_list(), mark).sides(), dtype=pl.List(pl.String))


class _Splitter:
    """In `a=x y z b=t`, the words between two items may end a value or start a name."""

    def __init__(self, source: Input, sides: list[list[str]], mark: str) -> None:
        self._source, self._mark = source, mark
        self._sides = [(words, [n for n, word in enumerate(words) if "=" in word]) for words in sides]
        self._names = set(arff_names(source.options.arff) if source.options.arff else ())
        self._values = set[str]()
        # What stands at either end of a side, or beside another item, is certain.
        for words, anchors in () if self._names else self._sides:
            if anchors:
                self._names.add(mark.join([*words[: anchors[0]], words[anchors[0]].partition("=")[0]]))
                self._values.add(mark.join(words[anchors[-1] :]))
                self._names |= {words[n].partition("=")[0] for n in anchors if n - 1 in anchors}
                self._values |= {words[n] for n in anchors if n + 1 in anchors}
        self._in_names = any(mark in name for name in self._names)
        self._in_values = any(mark in value.partition("=")[2] for value in self._values)
        self._cut = cache(self._find_cut)

    def _find_cut(self, words: tuple[str, ...]) -> int:
        """Where the second item starts, in the words from one = to the next."""
        cuts, name = range(1, len(words)), words[-1].partition("=")[0]
        by_name = [n for n in cuts if self._mark.join([*words[n:-1], name]) in self._names]
        by_value = [
            n
            for n in cuts
            if any(
                each == self._mark.join(words[:n]) or each.endswith(self._mark + self._mark.join(words[:n]))
                for each in self._values
            )
        ]
        by_habit = [] if self._in_names == self._in_values else [cuts[0] if self._in_names else cuts[-1]]
        for found in cuts, by_name, by_value, [n for n in by_name if n in by_value], by_habit:
            if len(found) == 1:
                return found[0]
        raise self._source.error(
            f"in {quoted(self._mark.join(words))} it is not clear where a value ends and a name starts. "
            "Run xrm convert with --arff and the file that was mined"
        )

    def sides(self) -> list[list[str] | None]:
        found: list[list[str] | None] = []
        for words, anchors in self._sides:
            cuts = [0, *(a + self._cut(tuple(words[a : b + 1])) for a, b in pairwise(anchors)), len(words)]
            found.append([self._mark.join(words[a:b]) for a, b in pairwise(cuts)] if anchors else None)
        return found
