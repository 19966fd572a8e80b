"""From a trace and options to a document."""

import logging
from typing import NamedTuple

import numpy as np

import xrm
from xrm.plugin import option, progress

from ..default_support import settled_minsup, stated_or_default
from ..thresholds import Attempt, choose_count, within_limit
from .activity import Chains, transitions
from .closing import are_closed
from .clues import fitted_percentiles, percentile_parameters
from .document import EpisodeWriter
from .groups import GroupFinder, Groups, Members
from .landmarks import landmarks_text
from .learning import learn
from .model_writing import with_models
from .options import DEFAULT_AHEAD, EpisodeOptions
from .search import EpisodeBounds, frequent_episodes
from .traces import NOTHING, Int32s, Trace

log = logging.getLogger("xrm")

DEFAULT_MINSUP = 0.01


class _Found(NamedTuple):
    """The result of a search at one threshold."""

    members: Members
    groups: Groups
    episodes: Int32s
    counts: Int32s
    frequent: int
    """How many episodes were frequent, closed or not."""


def mine(trace: Trace, options: EpisodeOptions) -> xrm.Document:
    """Find a trace's episodes, and the rules that predict its next state."""
    _refuse_unused_options(trace, options)
    size = len(trace)
    finder = GroupFinder(trace, options)
    highest_count = int(finder.event_counts().max(initial=0))

    def attempt(min_count: int, budget: int) -> Attempt:
        found = _search(trace, finder, options, min_count, budget)
        return Attempt(found.counts.astype(np.int64), found.frequent)

    stated = stated_or_default(options, DEFAULT_MINSUP, size)
    with within_limit(options, "episodes", _raise_threshold(), f"lower {option('level')}", "choose fewer columns"):
        min_count = choose_count(options, stated, attempt, size, highest_count, "episode", size)
        found = _search(trace, finder, options, min_count, options.max_results)
    if not len(found.counts):
        advice = f": {option('min_count', highest_count)} admits one" if highest_count else ""
        log.warning(f"No episode is frequent{advice}.")
    minsup = settled_minsup(options, DEFAULT_MINSUP, min_count, size)

    writer = EpisodeWriter(trace, found.members, options)
    writer.add_episodes(found.episodes, found.counts, closed=options.target == "closed")
    if options.rules and options.forecast and size:
        percentiles = fitted_percentiles(trace)
        with progress("Fitting the forecast"):
            models = learn(trace, percentiles, options.ahead or DEFAULT_AHEAD, options.max_rules)
        document = with_models(writer.document(minsup, percentile_parameters(percentiles)), trace, models)
    else:
        if options.rules:
            _add_predictions(writer, trace, found, options)
        document = writer.document(minsup, ())
    min_gap, max_gap = options.gaps
    document = document.with_parameters(
        mu=str(options.settled_mu),
        min_gap=str(min_gap),
        max_gap=str(max_gap),
        level=str(options.settled_level),
        min_count=str(min_count),
        slots=trace.digest,
    )
    landmarks = landmarks_text(trace)
    return document.with_parameters(landmarks=landmarks) if landmarks else document


def _refuse_unused_options(trace: Trace, options: EpisodeOptions) -> None:
    """Refuse the options that turn out to have no effect on this trace."""
    if options.step is not None and ("timed", "false") in trace.settled:
        raise xrm.InputError(f"{option('step')} has no effect, since the trace has no column of times")
    has_all_cuts = len(options.cuts) == len(trace.resources) > 0
    for name in "states", "binning":
        is_default = getattr(options, name) == getattr(type(options), name)
        if has_all_cuts and not is_default:
            raise xrm.InputError(f"{option(name)} has no effect, since {option('cuts')} is given for every column")


def _raise_threshold() -> str:
    return f"raise {option('minsup')} or {option('min_count')}"


def _search(trace: Trace, finder: GroupFinder, options: EpisodeOptions, min_count: int, limit: int) -> _Found:
    closed = options.target == "closed"
    members, groups = finder.frequent(min_count, limit, closed=closed)
    bounds = EpisodeBounds(*options.gaps, options.settled_level, min_count, limit)
    episodes, counts = frequent_episodes(groups, trace.stops, bounds)
    if not closed:
        return _Found(members, groups, episodes, counts, len(counts))
    is_closed = are_closed(episodes, counts, members)
    return _Found(members, groups, episodes[is_closed], counts[is_closed], len(counts))


def _add_predictions(writer: EpisodeWriter, trace: Trace, found: _Found, options: EpisodeOptions) -> None:
    min_gap, max_gap = options.gaps
    # Whether an event starts at a slot is known only ε slots later, and its group may take ε slots more.
    if min_gap <= 2 * options.epsilon:
        condition = f"unless {option('min_gap')} is above twice {option('epsilon')}"
        log.warning(f"There are no prediction rules: {condition}, they would see the future.")
        return
    if not len(trace):
        return
    no_episode = np.full(options.settled_level, NOTHING, np.int32)  # for rules from one state to the next
    episodes = np.vstack([no_episode, found.episodes])
    with within_limit(options, "transitions", _raise_threshold(), f"add {option('rules', False)}"):
        counted = transitions(Chains(episodes, found.groups, min_gap, max_gap), trace, options.max_results)
    writer.add_predictions(episodes, counted, options.max_rules)
