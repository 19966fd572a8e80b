"""Where in each example a document's rules hold."""

import logging

import numpy as np
import polars as pl

import xrm
from xrm.compiling import kernel
from xrm.plugin import Floats, Lists, counted, parallel_map, quoted

from ..sets.holders import bit_matrix
from ..sets.job import Bits
from .competing import label_places
from .examples import Examples, read_examples
from .holding import list_holders
from .options import LocateOptions
from .rules import WindowRules
from .windows import Windows, extents, windows_in

log = logging.getLogger("xrm")

_WINDOWS_AT_ONCE = 2**13  # a kilobyte of bits for each symbol, so that a thousand symbols stay in the cache


def locate(document: xrm.Document, data: object, options: LocateOptions) -> pl.DataFrame:
    """Locate the one positive label in each example, or else each label that each example lists."""
    if options.positive is not None:
        examples = read_examples(data, options, with_labels=False)
        windows = _responses(WindowRules.of(document, examples).for_label(options.positive), examples, options.window)
        return windows if options.responses else _peaks(windows)

    examples = read_examples(data, options, is_new=True)
    rules = WindowRules.of(document, examples)
    rules.require_counts()
    _report_labels_without_rules(rules, examples)
    is_ordered = options.ordered_labels
    places = label_places(rules, examples, options.window, is_ordered=is_ordered, every_window=options.responses)
    # An example without a label, and a label without a place, are not left out.
    rows = _everyone(examples).join(examples.listed_labels(keep_repeats=is_ordered), "example", "left")
    rows = rows.join(places, ["example", "position", "label"], "left").sort("example", "position", "start")
    return _with_names(rows.drop("position"), examples)


def _report_labels_without_rules(rules: WindowRules, examples: Examples) -> None:
    without_rules = sorted(set(examples.labels["label"].unique()).difference(rules.labels))
    if without_rules:
        lacking = f"{counted(len(without_rules), 'label')}, such as {quoted(without_rules[0])}"
        log.info(f"There is no rule for {lacking}. Such a label gets what the other labels of its example leave.")


def _responses(rules: WindowRules, examples: Examples, width: int) -> pl.DataFrame:
    """Give each window's `example`, its first and last frame, and the summed confidence of the rules that it holds."""
    windows = windows_in(examples, rules.symbols, width, keep_all=True)
    confidences = rules.table["confidence"].to_numpy(writable=True)
    sums = _summed_weights(windows, len(rules.symbols), rules.sets.for_kernel(), confidences)
    placed = extents(examples, windows, width).select("start", "end", example=windows.example, response=sums)
    # An example without a symbol has no window, but it is not left out.
    return _with_names(_everyone(examples).join(placed, "example", "left", maintain_order="left_right"), examples)


def _everyone(examples: Examples) -> pl.DataFrame:
    return pl.DataFrame({"example": np.arange(len(examples.names), dtype=np.uint32)})


def _with_names(rows: pl.DataFrame, examples: Examples) -> pl.DataFrame:
    return rows.with_columns(pl.col("response").fill_null(0.0), example=examples.names.gather(rows["example"]))


def _peaks(windows: pl.DataFrame) -> pl.DataFrame:
    """Give each example's window of the highest response: the middle one of the first run of such windows.

    An example without any response has no start and no end.
    """
    response = pl.col("response")
    runs = windows.with_columns(run=pl.struct("example", "response").rle_id())
    highest_runs = runs.filter(response == response.max().over("example"))
    first_runs = highest_runs.filter(pl.col("run") == pl.col("run").min().over("example")).drop("run")
    position = pl.int_range(pl.len()).over("example")
    middle = (pl.len().over("example") - 1) // 2
    middles = first_runs.filter(position == middle)
    return middles.with_columns(pl.when(response > 0).then(pl.col("start", "end")))


def _summed_weights(windows: Windows, symbols: int, sets: Lists, weights: Floats) -> Floats:
    """Add up for each window the weights of the sets that the window holds."""
    sums = np.zeros(len(windows.example))
    all_symbols = np.arange(symbols)

    def add_from(first: int) -> None:
        chosen = np.arange(first, min(first + _WINDOWS_AT_ONCE, len(sums)), dtype=np.uint32)
        bits = bit_matrix(windows.symbols, chosen, symbols, all_symbols)
        _add_weights(bits, sets, weights, sums[first:])

    list(parallel_map(add_from, range(0, len(sums), _WINDOWS_AT_ONCE)))
    return sums


@kernel
def _add_weights(bits: Bits, sets: Lists, weights: Floats, sums: Floats) -> None:
    """Add each set's weight to the windows that hold the set."""
    holders = np.empty(_WINDOWS_AT_ONCE, np.int64)
    for number in range(len(weights)):
        for at in range(list_holders(bits, sets, number, holders)):
            sums[holders[at]] += weights[number]
