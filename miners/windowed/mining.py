"""From examples and options to a document."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

import xrm
from xrm.plugin import counted, option, progress, quoted
from xrm.plugin import options as spelt_options

from ..thresholds import Attempt, announce_choice, choose_count, choose_unasked, least_count, top_k_count, within_limit
from .document import LabelResult, as_document
from .examples import Examples
from .options import WindowedOptions
from .search import SetSearch

log = logging.getLogger("xrm")

_LABELS_SHOWN = 5  # enough to show how the labels are spelt
# A search for a thousand rules would fail on a label of one or two examples, so every label gets fixed bounds.
_DEFAULTS_FOR_EVERY_LABEL: dict[str, Any] = {"min_positives": 0.1, "min_count": 2}
_DEFAULT_LENGTH = 3
_SEPARATORS = r"[\s,;|]+"


def mine(examples: Examples, options: WindowedOptions) -> xrm.Document:
    """Find the rules from a set of symbols within one window to the positive label, or to each label."""
    raise_threshold = f"raise {option('minsup')} or {option('min_positives')}"
    shorten = f"lower {option('max_length')} or {option('window')}"
    with within_limit(options, "sets", raise_threshold, shorten):
        if options.positive is None:
            return _mine_every_label(examples, options)
        return _mine_one_label(examples, options.positive, options)


def _mine_one_label(examples: Examples, positive: str, options: WindowedOptions) -> xrm.Document:
    size = len(examples.names)
    positives = _positive_examples(examples, positive)
    search = SetSearch(examples, positives, options)
    stated = _stated_count(options, size, len(positives))
    attempt = _attempts(search, options)
    if stated is not None or options.top_k:
        min_count = choose_count(options, stated, attempt, len(positives), search.highest_count, "rule", size)
        chosen_length = None
    else:
        lengths = range(1, options.max_length or search.symbol_counts.height)
        choice = choose_unasked(options, attempt, len(positives), search.highest_count, lengths, "rule")
        announce_choice(choice, "rule", size)
        min_count = choice.min_count
        chosen_length = choice.max_length
    found = search.run(min_count, options.max_results, chosen_length or options.max_length)
    if not len(found.sets):
        advice = _advice_on_no_rules(options, min_count, search.highest_count)
        log.warning(f"No rule was found among {counted(len(positives), 'positive example')}{advice}.")

    settled = {"min_count": str(min_count)}
    if chosen_length is not None:
        settled["max_length"] = str(chosen_length)
    results = [LabelResult(positive.strip(), len(positives), min_count, found)]
    return as_document(examples, results, options).with_parameters(**settled)


def _mine_every_label(examples: Examples, options: WindowedOptions) -> xrm.Document:
    """Take each label in turn as the positive one. A share of the positives, and the top K, are each label's own."""
    size = len(examples.names)
    if size and examples.labels.is_empty():
        raise xrm.InputError(f"no example has a label in the column {quoted(options.label)}")
    if not options.label_separator:
        _warn_of_lists_of_labels(set(examples.labels["label"].unique()))
    settled = {}
    if _stated_count(options, size, size) is None and not options.top_k:
        defaults: dict[str, Any] = _DEFAULTS_FOR_EVERY_LABEL | {"max_length": options.max_length or _DEFAULT_LENGTH}
        log.info(f"With no threshold given, each label is mined with {spelt_options(defaults)}")
        options = replace(options, **defaults)
        settled = {name: str(value) for name, value in defaults.items()}

    results = []
    room = options.max_results
    labels = examples.labels.sort("label", "example").partition_by("label")
    with progress("Mining labels", len(labels)) as advance:
        for own in labels:
            search = SetSearch(examples, own["example"], options)
            min_count = _stated_count(options, size, own.height) or 1
            if options.top_k:
                counts = range(min_count, search.highest_count + 1)
                min_count = top_k_count(_attempts(search, options), options.top_k, own.height, counts, room)
            found = search.run(min_count, room, options.max_length)
            room -= found.work
            results.append(LabelResult(own["label"][0], own.height, min_count, found))
            advance(1)
    _report_labels_without_rules(results, options)
    return as_document(examples, results, options).with_parameters(**settled)


def _warn_of_lists_of_labels(labels: set[str]) -> None:
    """Warn if a label is made of other labels, as `disk;net` is beside `disk` and `net`."""
    for label in sorted(labels):
        parts = re.split(_SEPARATORS, label)
        if len(parts) > 1 and labels.issuperset(parts):
            log.warning(f"{quoted(label)} counts as one label. To split such cells, add {option('label_separator')}.")
            return


def _attempts(search: SetSearch, options: WindowedOptions) -> Callable[..., Attempt]:
    """Make the function by which a threshold is tried."""

    def attempt(min_count: int, budget: int, max_length: int | None = None) -> Attempt:
        found = search.run(min_count, budget, max_length or options.max_length)
        return Attempt(found.sets.counts, found.work)

    return attempt


def _report_labels_without_rules(results: Sequence[LabelResult], options: WindowedOptions) -> None:
    lacking = [result.label for result in results if not len(result.found.sets)]
    if not lacking:
        return
    how_many = f"{counted(len(lacking), 'label')} of {len(results):,}"
    message = f"No rule was found for {how_many}, such as {quoted(lacking[0])}."
    if not options.balanced:
        message += f" For rare labels, add {option('balanced', True)}."
    if not options.label_separator and any(re.search(_SEPARATORS, label) for label in lacking):
        message += f" If a cell lists several labels, add {option('label_separator')}."
    log.warning(message)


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
