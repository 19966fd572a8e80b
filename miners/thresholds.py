"""Support thresholds, for every miner: from a share to a count, and the count that gives a number of results."""

import logging
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

import xrm
from xrm.plugin import Bounds, Ints, Option, OptionalShare, ResultLimit, counted, default, option
from xrm.plugin import TooMany as TooMany

log = logging.getLogger("xrm")

# Without a threshold, a run aims at this many results. Ties can make the aim impossible to hit.
_AIM = 1000
_ABOUT_THE_AIM = range(_AIM // 2, 2 * _AIM + 1)
_USABLE = range(_AIM // 10 + 1, 5 * _AIM + 1)  # fewer results show too little, and more are a flood
_UNASKED_WORK = 2**20  # a threshold that nobody asked for is not worth a long search
_LONGEST_TRIED = 20  # the subsets of a longer set alone are more than _UNASKED_WORK

# An attempt's budget starts small, so that a miss is cheap, and grows once an attempt uses a good part of the budget.
_LEAST_BUDGET = 2**15
_BUDGET_PER_RESULT = 20
_BUDGET_GROWTH = 16
_BUDGET_MARGIN = 8

# The steps between attempts, in the logarithm of the odds against a pattern.
_FIRST_STEP = 1.5
_SHORTEST_STEP = 0.05
_LONGEST_STEP = 2.0
_OVERSHOOT = 1.5  # aiming past the wanted number makes it likely that the next attempt is the last
_SLOPE_FACTOR = 4  # the slope is read from how far the threshold must rise to leave a quarter of the results


class LimitOptions(ResultLimit):
    top_k: Annotated[int | None, Option("Take the threshold that gives the N most frequent results.", least=1)] = None


class SupportOptions(LimitOptions):
    minsup: Annotated[
        OptionalShare,
        Option("The least support, or how common a result must be: 0.01 or 1%.", share=True, count_option="min_count"),
    ] = default(None)
    min_count: Annotated[int | None, Option("The least support as a count.", least=1)] = None

    def stated_count(self, size: int) -> int | None:
        """Give the least count that the options ask for among `size` individuals, if they ask for any."""
        if self.minsup is None:
            return self.min_count
        if self.min_count is not None:
            raise xrm.InputError(f"give {option('minsup')} or {option('min_count')}, not both")
        return least_count(self.minsup, size)


def least_count(share: float, size: int) -> int:
    """Give the least count whose support reaches the share, exactly as a claim of completeness means the share."""
    return Bounds(minsup=share).least_count(size)


@contextmanager
def within_limit(limits: ResultLimit, results: str, *fixes: str) -> Iterator[None]:
    """Turn TooMany into an error that says what to change."""
    try:
        yield
    except TooMany:
        raise xrm.InputError(
            f"the search would go past {limits.max_results:,} {results}, so it was stopped. "
            f"To get fewer, {', or '.join(fixes)}. To allow more, raise {option('max_results')}."
        ) from None


class Attempt(NamedTuple):
    """What a search found at one threshold."""

    counts: Ints
    """The support count of each result."""
    work: int
    """How many patterns the search held, results or not."""


_ShortAttempt: TypeAlias = Callable[[int, int, int | None], Attempt]
"""Searches at a count, within a budget, and with a limit on length or None."""


class Choice(NamedTuple):
    """A threshold, and how many results the threshold gives."""

    min_count: int
    results: int
    max_length: int | None = None
    """A limit on length that ties made necessary."""


class _Crossing(NamedTuple):
    """The two neighbouring thresholds between which the results reach the wanted number."""

    above: Choice
    """Gives too few results."""
    min_count: int
    results: int | None
    """What `min_count` gives, or None if the search there went past its budget."""


def choose_count(
    limits: LimitOptions,
    stated: int | None,
    attempt: Callable[[int, int], Attempt],
    most: int,
    ceiling: int,
    noun: str,
    size: int,
) -> int:
    """Give the stated count; or that of the top K, with the stated count as a floor.

    Args:
        limits: The options that may ask for the top K.
        stated: The least count that the user gave.
        attempt: Searches at a count, and raises TooMany past a budget.
        most: The highest count that the data allows.
        ceiling: No result has a higher count.
        noun: What a result is called.
        size: The number of individuals, which a support is a share of.
    """
    floor = stated or 1
    if limits.top_k is None:
        return floor
    count = top_k_count(attempt, limits.top_k, most, range(floor, ceiling + 1), limits.max_results)
    plural = "queries" if noun == "query" else ""
    _announce(f"the top {counted(limits.top_k, noun, plural)}", count, size)
    return count


def top_k_count(attempt: Callable[[int, int], Attempt], k: int, most: int, counts: range, limit: int) -> int:
    """Give the highest of the counts that has at least k results, or the lowest if none has. May raise TooMany."""
    crossing = _find_crossing(attempt, k, most, counts, limit, enough=k)
    if crossing.results is None:
        raise TooMany
    return crossing.min_count


def choose_unasked(
    limits: LimitOptions,
    attempt: _ShortAttempt,
    most: int,
    ceiling: int,
    lengths: range,
    noun: str,
) -> Choice:
    """Choose a threshold for a user who gave none: one with about a thousand results, and never one with a flood.

    Results of equal count come all or none. Where the choice is between hardly any and a flood, the length is limited
    too, to one of `lengths`. The other arguments are as for `choose_count`.
    """
    limit = min(limits.max_results, _UNASKED_WORK)
    counts = range(1, ceiling + 1)
    above, min_count, results = _find_crossing(
        lambda count, budget: attempt(count, budget, None), _AIM, most, counts, limit, enough=_USABLE.start
    )
    if results is not None and results < _USABLE.stop:
        only_above_is_near = results >= _ABOUT_THE_AIM.stop and above.results in _ABOUT_THE_AIM
        return above if only_above_is_near else Choice(min_count, results)
    if above.results in _USABLE:
        return above
    shortened = _shortened(attempt, min_count, lengths, limit)
    if shortened is not None and shortened.results > above.results:
        return shortened
    is_flood = results is not None or shortened is None  # otherwise the search was only too long
    if above.results or not is_flood:
        return above
    raise xrm.InputError(
        f"no threshold gives about {counted(_AIM, noun)}: none has a count above {min_count}, and too many are tied "
        f"there. Give more data, or {option('min_count', min_count)} to get them all, "
        f"with {option('max_length')} for the shorter ones only."
    )


def announce_choice(choice: Choice, noun: str, size: int, qualifier: str = "") -> None:
    """Tell the user what `choose_unasked` chose. The aim is claimed only where the aim was met."""
    if choice.max_length is not None:
        limit = option("max_length", choice.max_length)
        log.info(f"A threshold alone gives too few {noun}s or too many, so the length is limited: {limit}")
    results = f"about {counted(_AIM, noun)}" if choice.results in _ABOUT_THE_AIM else counted(choice.results, noun)
    _announce(results + qualifier, choice.min_count, size)


def _announce(results: str, count: int, size: int) -> None:
    if count <= size:
        log.info(f"For {results}, the threshold is {option('min_count', count)} (support {count / size:.4g})")


def _shortened(attempt: _ShortAttempt, count: int, lengths: range, limit: int) -> Choice | None:
    """Find the limit on length that comes nearest to the aim at this count; or None if every limit gives a flood."""
    best = None
    for length in lengths[:_LONGEST_TRIED]:
        try:
            results = len(attempt(count, limit, length).counts)
        except TooMany:
            break
        if results >= _USABLE.stop:
            break
        is_nearer = best is None or (results > best.results and results * best.results < _AIM**2)  # by ratio
        if is_nearer:
            best = Choice(count, results, length)
    return best


def _find_crossing(
    attempt: Callable[[int, int], Attempt], wanted: int, most: int, counts: range, limit: int, enough: int
) -> _Crossing:
    """Lower the threshold until there are `wanted` results, or to the lowest of the counts.

    Results grow about as a power of the odds against a pattern, on dense data as on sparse, so each attempt predicts
    the next. The crossing always lies below `above`, and is looked for above `too_costly`. When nothing is left between
    the two, the budget is raised up to the limit, unless `above` has `enough` results already.
    """
    above = Choice(counts.stop, 0)
    too_costly = counts.start - 1
    budget = min(max(_BUDGET_PER_RESULT * wanted, _LEAST_BUDGET), limit)
    guess = counts.stop - 1
    step = _FIRST_STEP
    while above.min_count > counts.start:
        try:
            found, work = attempt(guess, budget)
        except TooMany:
            if guess < above.min_count - 1:
                too_costly = guess
            elif budget == limit or above.results >= enough:
                return _Crossing(above, guess, None)
            else:
                budget = min(_BUDGET_GROWTH * budget, limit)
            guess = (too_costly + above.min_count) // 2  # halfway, and always below `above`
            continue
        if len(found) >= wanted:
            return _crossing_among(found, wanted)
        above = Choice(guess, len(found))
        if _BUDGET_MARGIN * work > budget and budget < limit:
            budget = min(_BUDGET_GROWTH * work, limit)
            too_costly = counts.start - 1
        step = _predicted_step(found, guess, wanted, most) or step
        predicted = int((most + 1) / (1 + math.exp(_log_odds(guess, most) + step)))
        guess = min(predicted, guess - 1)
        if guess <= too_costly:
            guess = counts.start if too_costly < counts.start else (too_costly + above.min_count) // 2
    return _Crossing(above, counts.start, above.results)


def _crossing_among(found: Ints, wanted: int) -> _Crossing:
    """Read the crossing off the counts of at least `wanted` results."""
    count = int(np.partition(found, -wanted)[-wanted])
    higher = found[found > count]
    count_above = int(higher.min()) if len(higher) else count + 1
    return _Crossing(Choice(count_above, len(higher)), count, int(np.count_nonzero(found >= count)))


def _predicted_step(found: Ints, count: int, wanted: int, most: int) -> float | None:
    """Predict how far below `count` the wanted number is reached; or None if the results show no slope."""
    if len(found) < _SLOPE_FACTOR:
        return None
    count_of_the_best = int(np.sort(found)[-(len(found) // _SLOPE_FACTOR)])
    if count_of_the_best <= count:
        return None
    step_per_factor = _log_odds(count, most) - _log_odds(count_of_the_best, most)
    factors = math.log(_OVERSHOOT * wanted / len(found), _SLOPE_FACTOR)
    return min(max(step_per_factor * factors, _SHORTEST_STEP), _LONGEST_STEP)


def _log_odds(count: int, most: int) -> float:
    return math.log((most + 1 - count) / count)
