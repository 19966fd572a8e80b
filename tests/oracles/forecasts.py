"""The clues of docs/episodes.md, worked out one slot at a time from a dictionary of samples."""

import re


def clue(text, now, samples, states, percentiles):
    """A clue's number for the tick `now`, or None. `samples` and `states` are one resource's, by tick."""
    words, first, last, every = re.fullmatch(r"(.*?) ?(\d+)(?:\.\.(\d+))?(?: by (\d+))? ago", text).groups()
    lags = range(int(first), int(last or first) + 1, int(every or 1))
    ticks = [now - lag for lag in lags if now - lag in samples]
    if not ticks:
        return None
    if not words:
        return samples[ticks[0]]
    return sum(_measure(words, tick, samples, states, percentiles) for tick in ticks) // len(ticks)


def _measure(words, tick, samples, states, percentiles):
    if words == "mean rank":
        below = sum(each < samples[tick] for each in percentiles)
        not_above = sum(each <= samples[tick] for each in percentiles)
        return (below + not_above) // 2
    if words == "% changed":
        return 100 * (states.get(tick - 1, states[tick]) != states[tick])
    if words.startswith("% in "):
        return 100 * (states[tick] == words.removeprefix("% in "))
    state = words.removeprefix("slots since ")
    return next((wait for wait in range(100) if states.get(tick - wait) == state), 100)
