"""From examples and options to a document."""

import logging

import polars as pl

import xrm
from xrm.plugin import counted, option, quoted

from ..thresholds import Attempt, announce_choice, choose_count, choose_unasked, least_count, within_limit
from .document import as_document
from .examples import Examples
from .options import WindowedOptions
from .search import SetSearch

log = logging.getLogger("xrm")

_LABELS_SHOWN = 5  # enough to show how the labels are spelt


def mine(examples: Examples, options: WindowedOptions) -> xrm.Document:
    """Find the rules from a set of symbols within one window to the positive label."""
    size = len(examples.names)
    positives = _positive_examples(examples, options.positive)
    search = SetSearch(examples, positives, options)
    highest_count = int(search.symbol_counts["count"].to_numpy().max(initial=0))
    stated = _stated_count(options, size, len(positives))

    def attempt(min_count: int, budget: int, max_length: int | None = None) -> Attempt:
        found = search.run(min_count, budget, max_length or options.max_length)
        return Attempt(found.sets.counts, found.work)

    raise_threshold = f"raise {option('minsup')} or {option('min_positives')}"
    shorten = f"lower {option('max_length')} or {option('window')}"
    with within_limit(options, "sets", raise_threshold, shorten):
        if stated is not None or options.top_k:
            min_count = choose_count(options, stated, attempt, len(positives), highest_count, "rule", size)
            chosen_length = None
        else:
            lengths = range(1, options.max_length or search.symbol_counts.height)
            choice = choose_unasked(options, attempt, len(positives), highest_count, lengths, "rule")
            announce_choice(choice, "rule", size)
            min_count = choice.min_count
            chosen_length = choice.max_length
        found = search.run(min_count, options.max_results, chosen_length or options.max_length)
    if not len(found.sets):
        advice = _advice_on_no_rules(options, min_count, highest_count)
        log.warning(f"No rule was found among {counted(len(positives), 'positive example')}{advice}.")

    settled = {"min_count": str(min_count)}
    if chosen_length is not None:
        settled["max_length"] = str(chosen_length)
    return as_document(examples, found, options, len(positives), min_count).with_parameters(**settled)


def _positive_examples(examples: Examples, positive: str) -> pl.Series:
    """Give the numbers of the examples with this label. Raise InputError if there are examples, and none has it."""
    positives = examples.labels.filter(pl.col("label") == positive.strip())["example"]
    if len(positives) or not len(examples.names):
        return positives
    labels = examples.labels["label"].value_counts().sort("count", "label", descending=[True, False])["label"]
    commonest = ", ".join(map(quoted, labels.head(_LABELS_SHOWN))) or "none"
    message = f"no example has the label {quoted(positive)}; the commonest are {commonest}"
    if labels.str.contains(positive, literal=True).any():
        message += f"; {option('label_separator')} splits cells that hold several"
    raise xrm.InputError(message)


def _stated_count(options: WindowedOptions, size: int, positives: int) -> int | None:
    """Give the least count that meets every threshold of the options, if they have any."""
    by_support = options.stated_count(size)
    if options.min_positives is None:
        return by_support
    return max(least_count(options.min_positives, positives), by_support or 0)


def _advice_on_no_rules(options: WindowedOptions, min_count: int, highest_count: int) -> str:
    if not highest_count:
        return ""
    if highest_count < min_count:
        return f": {option('min_count', highest_count)} admits a symbol"
    if options.balanced:
        return f": lower {option('minconf')}"
    return f": lower {option('minconf')}, or add {option('balanced', True)} if positives are rare"
