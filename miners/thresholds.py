"""Support thresholds, for every miner: from a share to a count, and the count that gives the top K results."""

import logging
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

import xrm
from xrm.plugin import Option, OptionalShare, Options, counted, default

DEFAULT_TOP_K = 1000


class TooMany(Exception):
    """A search went past its limit."""


class LimitOptions(Options):
    top_k: Annotated[int | None, Option("Take the threshold that gives the K results of most support.", least=1)] = None
    max_results: Annotated[int, Option("Stop with an error beyond this many results.", least=1)] = 20_000_000


class SupportOptions(LimitOptions):
    minsup: Annotated[
        OptionalShare,
        Option("The least support: 0.01 or 1%.", share=True, count_option="min_count"),
    ] = default(None)
    min_count: Annotated[int | None, Option("The least support as a count.", least=1)] = None

    def stated_count(self, size: int) -> int | None:
        if self.minsup is not None and self.min_count is not None:
            raise xrm.InputError("give --minsup or --min-count, not both")
        return self.min_count if self.minsup is None else least_count(self.minsup, size)


def least_count(share: float, size: int) -> int:
    """The least count whose support reaches the share.

    A product can round the wrong way: 0.28 * 25 is above 7. A quotient cannot: 7 / 25 is the float that 0.28 is.
    """
    near = math.ceil(share * size)
    return next((count for count in range(max(near - 1, 1), near + 2) if size and count / size >= share), 1)


class Attempt(NamedTuple):
    counts: NDArray[np.int64]
    """The support count of each result."""
    work: int
    """How many patterns the search held, results or not."""


def top_k_count(
    attempt: Callable[[int, int], Attempt], k: int, size: int, counts: range, limit: int, *, is_exact: bool = True
) -> int:
    """The highest count, of those allowed, that gives at least k results; the lowest if none does.

    `attempt(count, budget)` searches, and raises TooMany past the budget. Results grow about as a power of the odds
    against a pattern, on dense data as on sparse, so each attempt predicts the next; the budget keeps a miss cheap.
    Unless `is_exact`, a count that gives far more than k, or passes the limit, is passed over for the one above it.
    """

    def odds(count: int) -> float:
        return math.log((size + 1 - count) / count)

    too_few, too_low, found, budget = counts.stop, counts.start - 1, 0, min(max(20 * k, 2**15), limit)
    guess, step = counts.stop - 1, 1.5
    while too_few > counts.start:
        try:
            results, work = attempt(guess, budget)
        except TooMany:
            if guess < too_few - 1:
                too_low = guess
            elif not is_exact and too_few < counts.stop and (found or budget == limit):
                return too_few
            elif budget < limit:
                budget = min(16 * budget, limit)
            else:
                raise
            guess = (too_low + too_few) // 2 if too_low < too_few - 1 else too_few - 1
            continue
        if len(results) >= k:
            count = int(np.partition(results, -k)[-k])
            is_flooded = not is_exact and (results >= count).sum() > 5 * k and (results > count).sum() > k / 10
            return int(results[results > count].min()) if is_flooded else count
        if len(results) >= 4 and (upper := int(np.sort(results)[-(len(results) // 4)])) > guess:
            step = min((odds(guess) - odds(upper)) * math.log(1.5 * k / len(results), 4), 2.0)
        if 8 * work > budget and budget < limit:
            budget, too_low = min(16 * work, limit), counts.start - 1
        too_few, found = guess, len(results)
        guess = min(int((size + 1) / (1 + math.exp(odds(guess) + max(step, 0.05)))), too_few - 1)
        if guess <= too_low:
            guess = too_low + 1 if too_low < counts.start else (too_low + too_few) // 2
    return counts.start


def choose_count(
    options: LimitOptions,
    stated: int | None,
    attempt: Callable[[int, int], Attempt],
    most: int,
    ceiling: int,
    noun: str,
    size: int,
) -> int:
    """The stated count; or that of the top K, with the stated one as a floor; or one for about a thousand results.

    `most` is the highest count that the data allows, and no result has a count above `ceiling`.
    """
    if stated is not None and options.top_k is None:
        return stated
    k, floor = options.top_k or DEFAULT_TOP_K, stated or 1
    # A threshold that nobody asked for is not worth a long search.
    limit = options.max_results if options.top_k else min(options.max_results, 2**20)
    count = top_k_count(attempt, k, most, range(floor, ceiling + 1), limit, is_exact=options.top_k is not None)
    if count <= size:
        aim = f"{'the top' if options.top_k else 'about'} {counted(k, noun, noun.replace('query', 'querie') + 's')}"
        logging.getLogger("xrm").info(f"For {aim}, the threshold is --min-count {count} (support {count / size:.4g})")
    return count


@contextmanager
def within_limit(options: LimitOptions, results: str, *fixes: str) -> Iterator[None]:
    """Turn TooMany into an error that says what to change."""
    try:
        yield
    except TooMany:
        raise xrm.InputError(
            f"the search would go past {options.max_results:,} {results}, so it was stopped. "
            f"To get fewer, {', or '.join(fixes)}. To allow more, raise --max-results."
        ) from None
