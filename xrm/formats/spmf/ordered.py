"""SPMF's sequential patterns, sequential rules and episodes.

The text does not say how they were counted, so each format's name stands for the definition of one algorithm.
"""

from typing import IO

import polars as pl

from xrm.base.front_end import call, option
from xrm.data.sequences.reading import read_sequences
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import Format
from xrm.formats.common.sequential import gap_in_words, sequential_listing, split_twice
from xrm.formats.spmf import figures, ordered_writing, reading
from xrm.kinds.patterns.arrays import AND
from xrm.kinds.patterns.stating import amount_text
from xrm.model.document import Document

_PATTERN = pl.col("pattern")
_END_OF_STEP = " -1 "
_EPISODE_RULE = r"^\{.*\}\s*==>|==>\s*\{.*\}$"
_IS_EPISODE_RULE = "is an episode rule, and episode rules are not read"
_OTHER_PATTERNS = {
    _EPISODE_RULE: _IS_EPISODE_RULE,
    "==>": "is a rule. Episode rules are not read, and sequential rules have the format spmf-sequential-rules",
    r"(?:^| )<\d+>(?: |$)": "has times, and patterns with times between their steps are not read",
    r"^\[.*\]\s*\{|(?:^| )-[23](?: |$)": "is no plain sequential pattern",
    r"(?:^|-1 )\s*-1(?: |$)": "cannot be read as a pattern: a step is empty",
    r"(?:^| )\d+(?:\[\d+\]|\(\d[\d.]*.*\))(?: |$)": "has utilities or values, which are not read",
}


class SpmfSequences(Format):
    """Sequential patterns, as PrefixSpan counts them."""

    options = ("names", "split", "max_gap")

    def read(self, source: Input) -> list[Listing]:
        listing = _listing_of_patterns(source)
        limit = gap_in_words(source)
        source.notes.append(
            f"taken as PrefixSpan's patterns: #SUP counts the sequences that have the steps in order, {limit}"
        )
        return [listing]

    def write(self, document: Document, file: IO[bytes]) -> None:
        ordered_writing.write_patterns(document, file)


class SpmfEpisodes(Format):
    """Serial episodes in one stream of events, as EMMA counts them."""

    options = ("names", "split", "window")

    def read(self, source: Input) -> list[Listing]:
        listing = _listing_of_patterns(source)
        window = source.options.window
        if window is None:
            raise source.error(
                "SPMF does not write the window that episodes were mined with. "
                f"Give that window with {option('window')}; for a command without that option, "
                f"first run {call('convert', window=...)}"
            )
        source.notes.append(
            "taken as EMMA's episodes: #SUP counts the times at which an episode starts, "
            f"if its last step comes less than {amount_text(window)} after its first"
        )
        return [listing]


class SpmfSequentialRules(Format):
    """Sequential rules, as RuleGrowth counts them."""

    options = ("names",)

    def read(self, source: Input) -> list[Listing]:
        rows, names = _rows_and_names(source)
        source.refuse(rows, _PATTERN.str.contains(_EPISODE_RULE), _IS_EPISODE_RULE)
        source.refuse(rows, _PATTERN.str.count_matches("==>") != 1, "is not a sequential rule such as 1,2 ==> 3")
        cause = "has steps on a side, as RuleGen's rules have. Such a rule counts otherwise, and is not read"
        source.refuse(rows, _PATTERN.str.contains(r"(?:^| )-1(?: |$)"), cause)
        cause = (
            "has spaces between its items, so it is an association rule or an episode rule. Episode rules are not read"
        )
        source.refuse(rows, _PATTERN.str.contains(r"^\d+(?: +\d+)+ *==>|==> *\d+(?: +\d+)+$"), cause)
        source.refuse(rows, _PATTERN.str.contains(r"==> *NOT[ (]"), "is a negative rule, not a sequential rule")
        if source.options.names:
            names = reading.names_in_data(source.options.names)

        def items_of(sides: pl.Series) -> pl.Series:
            return sides.str.split(",").list.eval(pl.element().str.strip_chars().replace(names))

        sides = rows["pattern"].str.splitn("==>", 2).struct.rename_fields(["left", "right"]).struct.unnest()
        shared = items_of(sides["left"]).list.set_intersection(items_of(sides["right"]))
        source.refuse(rows, shared.list.len() > 0, f"has an item on both sides, so it {_IS_EPISODE_RULE}")

        def steps_of(texts: pl.Series) -> pl.Series:
            return split_twice(texts, "==>", items_of)

        rules = figures.columns_of(source, rows, are_ordered=True)
        rules = rules.with_columns(antecedent=sides["left"].str.strip_chars(), consequent=rows["pattern"])
        source.notes.append(
            "taken as RuleGrowth's rules: #SUP counts the sequences in which all items on the left "
            "come before all items on the right, in any order on each side"
        )
        return [sequential_listing(source, steps_of, link=AND, rules=rules)]

    def write(self, document: Document, file: IO[bytes]) -> None:
        ordered_writing.write_rules(document, file)


def _rows_and_names(source: Input) -> tuple[pl.DataFrame, dict[str, str]]:
    """Give each result's `pattern` and `pairs`, and the names that the file itself gives to numbers."""
    rows, names = reading.without_preamble(source.lines())
    return reading.with_pairs(source, rows), names


def _mined_items(path: str) -> list[str]:
    return read_sequences(path).items.to_list()


def _listing_of_patterns(source: Input) -> Listing:
    rows, own_names = _rows_and_names(source)
    for pattern, cause in _OTHER_PATTERNS.items():
        source.refuse(rows, _PATTERN.str.contains(pattern), cause)
    # SPMF's data sets of words name -1 as |, which then stands in the results.
    if rows.height and rows["pattern"].str.ends_with(" |").all():
        rows = rows.with_columns((_PATTERN + " ").str.replace_all(" | ", _END_OF_STEP, literal=True).str.strip_chars())
    source.refuse(rows, ~_PATTERN.str.ends_with(" -1"), "does not end each step with -1, as a sequential pattern does")
    texts = rows["pattern"].str.strip_suffix(" -1")

    distinct_steps = texts.str.split(_END_OF_STEP).explode().drop_nulls().str.strip_chars().unique(maintain_order=True)
    names, words_of = reading.naming(source, distinct_steps, {}, own_names, _mined_items)

    def items_of(steps: pl.Series) -> pl.Series:
        return words_of(steps).list.eval(pl.element().replace(names))

    def steps_of(patterns: pl.Series) -> pl.Series:
        return split_twice(patterns, _END_OF_STEP, items_of)

    queries = figures.columns_of(source, rows, are_ordered=True).with_columns(items=texts)
    return sequential_listing(source, steps_of, queries=queries)
