"""From sequences and options to a document."""

import logging

import numpy as np

import xrm
from xrm.plugin import Floats, Sequences, counted, option, parse_duration, sequence_document

from ..thresholds import Attempt, announce_choice, choose_count, choose_unasked, least_count, within_limit
from .options import MiningOptions
from .search import PatternSearch

log = logging.getLogger("xrm")


def mine(sequences: Sequences, options: MiningOptions) -> xrm.Document:
    """Find every pattern that enough of the sequences have."""
    if sequences.is_stream:
        raise xrm.InputError(
            "sequential patterns are counted on several sequences, and this is one stream of events. "
            "Give a table with a column of ids, or SPMF's sequences"
        )
    size = len(sequences)
    max_gap = _max_gap(sequences, options)
    search = PatternSearch(sequences, max_gap)
    stated = options.stated_count(size)

    def attempt(min_count: int, budget: int, max_length: int | None = None) -> Attempt:
        counts = search.run(min_count, budget, max_length or options.max_length).counts
        return Attempt(counts, len(counts))

    chosen_length = None
    with within_limit(options, "patterns", f"raise {option('minsup')}", f"lower {option('max_length')}"):
        if stated is not None or options.top_k:
            min_count = choose_count(options, stated, attempt, size, search.highest_count, "pattern", size)
        else:
            lengths = range(1, options.max_length or search.longest)
            choice = choose_unasked(options, attempt, size, search.highest_count, lengths, "pattern")
            announce_choice(choice, "pattern", size)
            min_count = choice.min_count
            chosen_length = choice.max_length
        found = search.run(min_count, options.max_results, chosen_length or options.max_length)
    if not len(found.counts):
        advice = f": {option('min_count', search.highest_count)} admits an item" if search.highest_count else ""
        log.warning(f"No pattern was found in {counted(size, 'sequence')}{advice}.")

    patterns, counts = found.as_patterns(sequences.items, max_gap)
    settled = [*sequences.parameters, ("min-count", str(min_count))]
    if chosen_length is not None:
        settled.append(("max-length", str(chosen_length)))
    minsup = _settled_minsup(options, min_count, size)
    return sequence_document(
        patterns, counts, size, minsup=minsup, sources=sequences.sources, parameters=tuple(settled)
    )


def _max_gap(sequences: Sequences, options: MiningOptions) -> float | None:
    """Give the largest gap in the numbers that the times have. A bare number would mean seconds among dates."""
    if options.max_gap is None:
        return None
    gap = parse_duration("max_gap", options.max_gap)
    given = option("max_gap", options.max_gap)
    if sequences.clock == "dates" and not gap.has_unit:
        in_days = option("max_gap", f"{options.max_gap}d")
        raise xrm.InputError(f"the times are dates, so {given} needs a unit: s, min, h, d or w, as in {in_days}")
    if sequences.clock != "dates" and gap.has_unit:
        raise xrm.InputError(f"{given} has a unit, but the times are plain {sequences.clock}. Give a number like them")
    return _with_room_for_rounding(gap.amount, sequences.times)


def _with_room_for_rounding(gap: float, times: Floats) -> float:
    """Widen a gap among fractional times by a hair. In doubles, 0.7 + 0.1 falls short of 0.8."""
    if np.array_equal(times, np.floor(times)):
        return gap
    # The two times, the gap and the sum are each off by at most half the spacing of doubles.
    hair = 2 * np.spacing(np.abs(times).max() + gap)
    return gap + float(hair)


def _settled_minsup(options: MiningOptions, min_count: int, size: int) -> float | None:
    """Give the least support for the document to state: the share that led to the count, or else the count's own."""
    if options.minsup is not None and min_count == least_count(options.minsup, size):
        return options.minsup
    return min_count / size if min_count <= size else None
