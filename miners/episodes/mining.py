"""From a trace and options to a document."""

import logging
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

import xrm
from xrm.plugin import option

from ..thresholds import Attempt, choose_count, least_count, within_limit
from .activity import Patterns, transitions
from .closing import are_closed
from .document import Writer
from .groups import Groups, Joiner, Slots, events_of
from .search import Limits, frequent_episodes
from .traces import Trace

if TYPE_CHECKING:
    from . import Episodes

log = logging.getLogger("xrm")
DEFAULT_MINSUP = 0.01


def _refuse_unused_options(trace: Trace, options: "Episodes") -> None:
    """Refuse the options that turn out to have no effect on this trace."""
    if options.step is not None and ("timed", "false") in trace.settled:
        raise xrm.InputError(f"{option('step')} has no effect, since the trace has no column of times")
    has_all_cuts = len(options.cuts) == len(trace.resources) > 0
    for name in "states", "binning":
        is_default = getattr(options, name) == getattr(type(options), name)
        if has_all_cuts and not is_default:
            raise xrm.InputError(f"{option(name)} has no effect, since {option('cuts')} is given for every column")


def mine(trace: Trace, options: "Episodes") -> xrm.Document:
    _refuse_unused_options(trace, options)
    events = events_of(trace.symbols, trace.stops, options.epsilon, options.piece)
    joiner, size, closed = Joiner(events, trace.resource_of, options.epsilon), len(trace), options.target == "closed"

    def find(min_count: int, limit: int) -> tuple[list[tuple[int, ...]], Groups, Slots, Slots, int]:
        members, groups = joiner.frequent(min_count, limit, closed=closed)
        episodes, counts = frequent_episodes(
            groups, trace.stops, Limits(*options.gaps, options.depth, min_count, limit)
        )
        kept = are_closed(episodes, counts, members) if closed else slice(None)
        return members, groups, episodes[kept], counts[kept], len(counts)

    def attempt(min_count: int, budget: int) -> Attempt:
        *_, counts, met = find(min_count, budget)
        return Attempt(counts.astype(np.int64), met)

    stated, minsup = options.stated_count(size), options.minsup
    if stated is None and options.top_k is None:
        stated, minsup = least_count(DEFAULT_MINSUP, size), DEFAULT_MINSUP
    best = int(np.bincount(events[events >= 0]).max(initial=0))
    with within_limit(options, "episodes", "raise --minsup or --min-count", "lower --level", "choose fewer columns"):
        min_count = choose_count(options, stated, attempt, size, best, "episode", size)
        members, groups, episodes, counts, _ = find(min_count, options.max_results)
    if not len(counts):
        log.warning("No episode is frequent" + (f": --min-count {best} admits one." if best else "."))
    if (minsup is None or min_count != stated) and min_count <= size:
        minsup = min_count / size
    writer, rules = Writer(trace, members, options), None
    queries = writer.episodes(episodes, counts, closed=closed)
    if options.rules and options.gaps[0] <= 2 * options.epsilon:
        log.warning(
            "There are no prediction rules: unless --min-gap is above twice --epsilon, they would see the future."
        )
    elif options.rules and size:
        contexts = np.vstack([np.full(options.depth, -1, np.int32), episodes])
        with within_limit(options, "transitions", "raise --minsup or --min-count", "add --no-rules"):
            counted = transitions(Patterns(contexts, groups, *options.gaps), trace, options.max_results)
        sides, rules = writer.predictions(contexts, counted, options.max_rules, len(counts))
        queries = pl.concat([queries, sides], how="diagonal_relaxed")
    settled = {"mu": options.piece, "min_gap": options.gaps[0], "max_gap": options.gaps[1], "level": options.depth}
    return writer.document(queries, rules, minsup).with_parameters(
        **{name: str(value) for name, value in (settled | {"min_count": min_count, "slots": trace.digest}).items()}
    )
