"""Writing sequential patterns and sequential rules as SPMF does."""

from typing import IO

import numpy as np
import polars as pl

from xrm.base.front_end import call, option
from xrm.base.lists import Mask
from xrm.base.messages import counted, quoted
from xrm.errors import InputError
from xrm.figures.completing import completed
from xrm.formats.common import exporting
from xrm.formats.spmf.writing import write_numbering
from xrm.kinds import readable
from xrm.kinds.patterns.arrays import Patterns
from xrm.kinds.patterns.recognising import recognise, vocabulary_of
from xrm.kinds.patterns.stating import OF_SEQUENCES
from xrm.kinds.sequences import SEQUENTIAL_LIFT
from xrm.model.document import Document
from xrm.model.tables import measure_column


def write_patterns(document: Document, file: IO[bytes]) -> None:
    """Write the patterns. Raises InputError for a result that PrefixSpan's lines would not state."""
    document = _of_sequences(document)
    if document.rule_table.height:
        raise InputError(
            f"these are rules. Write them with {option('to', 'spmf-sequential-rules')}, "
            f"or write just their patterns with {option('queries', True)}"
        )
    listed = np.flatnonzero(document.is_listed)
    table = document.query_table[listed]
    patterns, is_pattern, _ = recognise(document, listed)
    _refuse(document, table, ~is_pattern | patterns.has_loose_step, "each line is a list of steps")
    _refuse(document, table, np.isfinite(patterns.max_gaps), "a line cannot say that the gaps are limited")
    exporting.require("SPMF", table, "count")
    exporting.say_dropped("SPMF", document, ["count"])
    steps = _step_texts(patterns, " ", file) + " -1"
    table = table.with_columns(text=patterns.steps_of_patterns.to_column(steps).list.join(" "))
    exporting.write_lines(file, table, pl.col("text"), " #SUP: ", pl.col("count"))


def write_rules(document: Document, file: IO[bytes]) -> None:
    """Write the rules. Raises InputError for a rule that does not count as RuleGrowth's rules do."""
    document = _of_sequences(document)
    table = document.rule_table
    if not table.height and document.is_listed.any():
        raise InputError(f"these are patterns, not rules. Write them with {option('to', 'spmf-sequences')}")
    patterns = recognise(document).patterns
    consequents = document.consequents.astype(np.intp)
    wholes = patterns.gather(consequents)
    is_sequential = patterns.continues(consequents, document.antecedents.astype(np.intp))
    has_two_sets = (wholes.step_counts == 2) & ~wholes.has_joint_step & np.isinf(wholes.max_gaps)
    _refuse(document, table, ~(is_sequential & has_two_sets), "each line says that some items come before others")
    _refuse(document, table, _share_an_item(wholes), "no item can be on both sides")
    exporting.require("SPMF", table, "count")
    exporting.say_dropped("SPMF", document, ["count", "confidence", "lift", SEQUENTIAL_LIFT])

    sides = _step_texts(wholes, ",", file)
    texts = wholes.steps_of_patterns.to_column(sides).list.join(" ==> ")
    table = table.with_columns(text=texts, lift=measure_column(table, SEQUENTIAL_LIFT))
    pairs = [pl.format(" #SUP: {}", "count"), pl.format(" #CONF: {}", "confidence"), pl.format(" #LIFT: {}", "lift")]
    exporting.write_lines(file, table, pl.col("text"), *pairs)


def _of_sequences(document: Document) -> Document:
    """Give the document with every figure that follows, if all its results count one set of sequences."""
    if any(vocabulary_of(document, referential) is not OF_SEQUENCES for referential in document.referentials):
        raise InputError("this format of SPMF's holds only results that count sequences, and these count other things")
    if len(document.referentials) > 1:
        raise InputError(
            f"SPMF holds results on one data set, and these are on {len(document.referentials)}. "
            f"Choose one by running {call('filter', referential=...)}"
        )
    return completed(document)


def _refuse(document: Document, table: pl.DataFrame, is_wrong: Mask, reason: str) -> None:
    wrong = table.filter(is_wrong)
    if wrong.height:
        example = quoted(readable.texts(document, wrong.head(1))[0])
        raise InputError(f"SPMF cannot state {counted(wrong.height, 'result')}, such as {example}: {reason}")


def _share_an_item(patterns: Patterns) -> Mask:
    return patterns.items.as_sets().lengths < patterns.items.lengths


def _step_texts(patterns: Patterns, separator: str, file: IO[bytes]) -> pl.Series:
    """Spell each step by its items' numbers, in ascending order. Write the lines that name the numbers, if needed."""
    numbers = pl.Series(list(write_numbering(patterns.names.to_list(), file).values()), dtype=pl.String)
    ascending = (
        pl.DataFrame({"digits": numbers.str.len_bytes(), "number": numbers}).with_row_index().sort("digits", "number")
    )
    ranks = np.argsort(ascending["index"].to_numpy())
    return patterns.steps.renumbered(ranks).as_sets().to_column(ascending["number"]).list.join(separator)
