"""Mining the lags and the periods that matter to a resource, and listing the clues that its rules may use.

Every lag up to the longest is weighed at once, by correlations that come from Fourier transforms.
"""

from typing import NamedTuple

import numpy as np

from xrm.plugin import Floats

from .clues import MAX_LAG, Clue, History, Measure
from .traces import Trace

# docs/episodes.md says how these settings were chosen.
_LATEST_LAGS = 3  # a resource's own latest samples, which are always clues
_MINED_LAGS = 12
_PERIODS = 2
_CYCLES = 6  # a period's clues look back at this many cycles
_RANK_WINDOWS = (3, 12, 48)
_SHARE_WINDOWS = (8, 32)
_CHANGE_WINDOW = 24
_NEIGHBOURS = 3  # the other resources whose latest samples are clues
_NEIGHBOUR_LAGS = 2
_MOST_STATES = 8  # only a resource's commonest states get clues of their own

_LEAST_OWN_VARIANCE = 1e-3  # a lag with less variance of its own only repeats the lags that were chosen
_LEAST_LAG_SCORE = 3.5  # standard deviations, which the best of a thousand useless lags just about reaches
_CHANCE_SCORE = 5  # standard deviations, which chance hardly reaches among thousands of lags


def longest_lag(trace: Trace) -> int:
    """Give the longest lag that is tried: a week, if the trace is long enough to show that lag at work."""
    span = int(trace.ticks[-1] - trace.ticks[0])
    return max(min(trace.week, span // 2, MAX_LAG), *_RANK_WINDOWS)


class _Echo(NamedTuple):
    """How another resource's past goes with what a resource's own past does not explain."""

    resource: str
    scores: Floats
    """The size of the correlation at each lag, in standard deviations."""


class LagFinder:
    """Chooses the clues for the resources of one trace."""

    def __init__(self, trace: Trace, history: History, longest: int) -> None:
        self._trace = trace
        self._history = history
        self._longest = longest
        # Padding keeps the transform from wrapping around, and a power of two keeps the transform fast.
        self._size = 1 << (history.size + longest).bit_length()
        self._states = {resource: self._commonest_states(at) for at, resource in enumerate(trace.resources)}
        self._levels = {resource: self._level(resource) for resource in trace.resources}
        self._spectra = {resource: np.fft.rfft(level, self._size) for resource, level in self._levels.items()}

    def clues(self, resource: str, ahead: int) -> list[Clue]:
        """List the clues to a resource's state that are known `ahead` slots before."""
        lags = self._own_lags(resource, ahead)
        periods = self._periods(resource)
        echoes = self._echoes(resource, lags)
        neighbours = sorted(echoes, key=lambda echo: -echo.scores[ahead : ahead + _NEIGHBOUR_LAGS].sum())[:_NEIGHBOURS]

        clues = [clue for lag in lags for clue in self._samples(resource, lag)]
        clues += self._recent_clues(resource, ahead)
        for period in periods:
            clues += self._periodic_clues(resource, period, ahead)
        for other, _ in neighbours:
            for lag in range(ahead, ahead + _NEIGHBOUR_LAGS):
                clues += self._samples(other, lag)
            if self._trace.values:
                clues += [self._in_cycles(other, Measure.RANK, period, ahead) for period in periods[:1]]
        for other, lag in _strongest_lags(echoes, ahead + _NEIGHBOUR_LAGS):
            clues += self._samples(other, lag)
        return [clue for clue in dict.fromkeys(clues) if clue.lags > 0 and clue.last <= self._longest]

    def _samples(self, resource: str, lag: int) -> list[Clue]:
        """Give the clues that tell one earlier sample."""
        if self._trace.values:
            return [Clue(resource, Measure.VALUE, lag)]
        return [Clue(resource, Measure.SHARE, lag, state=state) for state in self._states[resource]]

    def _recent_clues(self, resource: str, ahead: int) -> list[Clue]:
        def latest(measure: Measure, window: int, state: str = "") -> Clue:
            return Clue(resource, measure, ahead, min(window, self._longest - ahead + 1), state=state)

        clues = [latest(Measure.CHANGED, _CHANGE_WINDOW)]
        if self._trace.values:
            clues += [latest(Measure.RANK, window) for window in _RANK_WINDOWS]
        for state in self._states[resource]:
            clues += [latest(Measure.SHARE, window, state) for window in _SHARE_WINDOWS]
            clues.append(latest(Measure.SINCE, 1, state))
        return clues

    def _periodic_clues(self, resource: str, period: int, ahead: int) -> list[Clue]:
        clues = [self._in_cycles(resource, Measure.SHARE, period, ahead, state) for state in self._states[resource]]
        if self._trace.values:
            same_phase = self._in_cycles(resource, Measure.RANK, period, ahead)
            # Beside the latest sample, the same phase as that sample's tells whether this cycle runs high or low.
            latest_phase = self._in_cycles(resource, Measure.RANK, period, ahead, offset=ahead)
            clues += [same_phase, latest_phase]
        return clues

    def _in_cycles(
        self, resource: str, measure: Measure, period: int, ahead: int, state: str = "", offset: int = 0
    ) -> Clue:
        """Give the clue that looks at one phase of the latest cycles: the forecast slot's, or `offset` slots before."""
        cycles_ahead = (ahead - 1) // period + 1
        first = period + offset if offset else period * cycles_ahead
        cycles = min(_CYCLES, (self._longest - first) // period + 1)
        return Clue(resource, measure, first, cycles, period if cycles > 1 else 1, state)

    def _commonest_states(self, resource: int) -> list[str]:
        counts = np.bincount(self._trace.states_of(resource))
        commonest = np.argsort(-counts, kind="stable")[:_MOST_STATES]
        return [self._trace.names[resource][state] for state in sorted(commonest) if counts[state]]

    def _level(self, resource: str) -> Floats:
        """Give one number for each sample: the rank, or else the position of the state among the commonest."""
        if self._trace.values:
            return self._standardised(self._history.series(resource, Measure.RANK))
        shares = [self._history.series(resource, Measure.SHARE, state) for state in self._states[resource]]
        return self._standardised(np.arange(1, len(shares) + 1) @ np.array(shares))

    def _standardised(self, series: np.ndarray) -> Floats:
        """Shift and scale a series so that its mean is 0 and its squares add up to 1. Holes stay 0."""
        is_sampled = self._history.is_sampled
        centred: Floats = np.where(is_sampled, series - series[is_sampled].mean(), 0)
        return centred / (np.sqrt(np.square(centred).sum()) or 1)

    def _correlations(self, later: np.ndarray, earlier: np.ndarray) -> Floats:
        """Give the correlation at each lag, from the spectra of two standardised series."""
        return np.fft.irfft(later * earlier.conj(), self._size)[: self._longest + 1]

    def _autocorrelations(self, series: np.ndarray) -> Floats:
        spectrum = np.fft.rfft(self._standardised(series), self._size)
        return self._correlations(spectrum, spectrum)

    def _own_lags(self, resource: str, ahead: int) -> list[int]:
        """Give the latest lags, and then in turn the lag that adds most to the lags so far.

        A lag counts for as much as it says about the level, and about being in each state. This is forward selection in
        a linear regression, for which the correlations are enough. The selection ends where chance would add as much.
        """
        shares = [self._history.series(resource, Measure.SHARE, state) for state in self._states[resource]]
        of_level = self._correlations(self._spectra[resource], self._spectra[resource])
        of_states = np.mean([self._autocorrelations(share) for share in shares], axis=0)
        correlations = (of_level + of_states) / 2

        all_lags = np.arange(len(correlations))
        unexplained = correlations.copy()  # each lag's covariance with the present, less what the chosen lags explain
        own_variance = np.ones(len(correlations))
        directions: list[Floats] = []
        chosen: list[int] = []
        is_open = all_lags >= ahead
        samples = self._history.is_sampled.sum()
        while is_open.any() and len(chosen) < _LATEST_LAGS + _MINED_LAGS:
            gains = np.square(unexplained) / np.maximum(own_variance, _LEAST_OWN_VARIANCE)
            is_mined = len(chosen) >= _LATEST_LAGS
            lag = int(np.argmax(np.where(is_open, gains, -1))) if is_mined else ahead + len(chosen)
            chance_gain = unexplained[0] / samples  # at lag 0 stands the variance that is left
            if is_mined and gains[lag] <= _LEAST_LAG_SCORE**2 * chance_gain:
                break
            chosen.append(lag)
            is_open[lag] = False

            spread = np.sqrt(max(own_variance[lag], _LEAST_OWN_VARIANCE))
            known = sum(direction * direction[lag] for direction in directions)
            direction = (correlations[abs(all_lags - lag)] - known) / spread
            unexplained -= direction * unexplained[lag] / spread
            own_variance -= np.square(direction)
            directions.append(direction)
        return chosen

    def _periods(self, resource: str) -> list[int]:
        """Give the periods at whose multiples the peaks and dips come back most surely."""
        level = self._levels[resource]
        peaks = level - (np.roll(level, 1) + np.roll(level, -1)) / 2
        correlations = self._autocorrelations(peaks)
        periods = np.arange(2, self._longest // 2 + 1)
        multiples = periods[:, None] * np.arange(1, _CYCLES + 1)
        is_within = multiples <= self._longest
        totals = np.sum(correlations.take(multiples, mode="clip"), axis=1, where=is_within)
        scores = totals / np.sqrt(is_within.sum(axis=1))
        best: list[int] = periods[np.argsort(-scores, kind="stable")[:_PERIODS]].tolist()
        return best

    def _echoes(self, resource: str, lags: list[int]) -> list[_Echo]:
        """Correlate each other resource with the errors of a regression on the resource's own lags."""
        level = self._levels[resource]
        correlations = self._correlations(self._spectra[resource], self._spectra[resource])
        between_lags = correlations[abs(np.subtract.outer(lags, lags)).astype(np.int64)]
        slopes = np.linalg.solve(between_lags + _LEAST_OWN_VARIANCE * np.eye(len(lags)), correlations[lags])
        errors = level.copy()
        for lag, slope in zip(lags, slopes, strict=True):
            errors[lag:] -= slope * level[:-lag]
        spectrum = np.fft.rfft(self._standardised(errors), self._size)

        chance = 1 / np.sqrt(self._history.is_sampled.sum())
        others = [other for other in self._trace.resources if other != resource and len(self._states[other]) > 1]
        return [_Echo(other, abs(self._correlations(spectrum, self._spectra[other])) / chance) for other in others]


def _strongest_lags(echoes: list[_Echo], shortest: int) -> list[tuple[str, int]]:
    """Give the other resources that have a lag, of at least `shortest`, which chance does not explain; and that lag."""
    found = []
    for other, scores in echoes:
        if scores[shortest:].max(initial=0) > _CHANCE_SCORE:
            lag = shortest + int(scores[shortest:].argmax())
            found.append((scores[lag], other, lag))
    return [(other, lag) for _, other, lag in sorted(found, reverse=True)[:_NEIGHBOURS]]
