"""Clues: the numbers about a trace's past that the conditions of a forecast's rules compare with a bound."""

import re
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple, TypeAlias

import numpy as np

import xrm
from xrm.plugin import Floats, Ints, number_text, option, quoted

from .traces import NOTHING, Int32s, Trace

PERCENT = 100
LONGEST_WAIT = 100
"""`Measure.SINCE` stops counting here, so that every clue but a value is a whole number from 0 to 100."""
MAX_LAG = 10**6
"""A week of samples that are a second apart is within this many slots."""
LEARNT_SLOTS = 30_000
"""The rules are fitted and counted on this many of the latest slots. Older slots serve only as the past."""

_MOST_TICKS = 2**22  # each series of a history then takes 16 MiB
_PERCENTILES = "percentiles"

Percentiles: TypeAlias = Mapping[str, Floats]
"""Each numeric resource's 99 percentiles, which turn a value into a rank."""


class Measure(StrEnum):
    """What a clue takes from each of the samples that the clue looks at."""

    VALUE = ""
    RANK = "mean rank"
    CHANGED = "% changed"
    SHARE = "% in"
    SINCE = "slots since"


_CLUE = re.compile(
    r"(?:(?P<plain>mean rank|% changed) |(?P<of_state>% in|slots since) (?P<state>.*?) )?"
    r"(?P<first>[1-9]\d*)(?:\.\.(?P<last>[1-9]\d*)(?: by (?P<every>[1-9]\d*))?)? ago",
    re.DOTALL,
)


class Clue(NamedTuple):
    """The mean of a measure of one resource, over the samples at `lags` lags: `first`, `first + every`, and so on."""

    resource: str
    measure: Measure
    first: int
    lags: int = 1
    every: int = 1
    state: str = ""
    """The state that `Measure.SHARE` and `Measure.SINCE` are about."""

    @property
    def last(self) -> int:
        """The longest lag."""
        return self.first + (self.lags - 1) * self.every

    @property
    def text(self) -> str:
        """The clue's spelling in a document, without the resource: `mean rank 12..72 by 12 ago`."""
        lags = str(self.first)
        if self.lags > 1:
            lags += f"..{self.last}"
            if self.every > 1:
                lags += f" by {self.every}"
        return " ".join(filter(None, [self.measure, self.state, lags, "ago"]))

    @classmethod
    def parse(cls, resource: str, text: str) -> "Clue":
        """Read a clue in the spelling that `text` gives. Raise InputError for any other spelling."""
        refusal = xrm.InputError(f"{quoted(text)} is not a clue, such as '12 ago' or 'mean rank 12..72 by 12 ago'")
        parts = _CLUE.fullmatch(text)
        if parts is None:
            raise refusal
        first = int(parts["first"])
        every = int(parts["every"] or 1)
        lags = (int(parts["last"] or first) - first) // every + 1
        measure = Measure(parts["plain"] or parts["of_state"] or "")
        clue = cls(resource, measure, first, lags, every, parts["state"] or "")
        if clue.text != text or clue.last > MAX_LAG or (measure is Measure.VALUE and lags > 1):
            raise refusal
        return clue


class Condition(NamedTuple):
    """A clue's number is above a bound, or else at most the bound. Neither holds where the clue is missing."""

    clue: Clue
    is_above: bool
    bound: float


def learnt_slots(trace: Trace, ahead: int) -> Ints:
    """Give the slots on which the rules that look so far ahead are fitted and counted."""
    return trace.reachable(ahead, len(trace) - LEARNT_SLOTS)


def fitted_percentiles(trace: Trace) -> Percentiles:
    """Give the percentiles of the slots that the rules are fitted to."""
    shares = np.arange(1, PERCENT) / PERCENT
    return {
        resource: np.quantile(values[-LEARNT_SLOTS:], shares, method="lower")
        for resource, values in zip(trace.resources, trace.values, strict=False)
    }


def percentile_parameters(percentiles: Percentiles) -> list[tuple[str, str]]:
    """Spell the percentiles for a provenance."""
    return [
        (_PERCENTILES, f"{resource}={','.join(map(number_text, values.tolist()))}")
        for resource, values in percentiles.items()
    ]


def recorded_percentiles(parameters: Sequence[tuple[str, str]]) -> Percentiles:
    """Read the percentiles that a provenance records."""
    percentiles = {}
    for text in [value for name, value in parameters if name == _PERCENTILES]:
        resource, _, numbers = text.rpartition("=")
        try:
            percentiles[resource] = np.sort(np.array(numbers.split(","), np.float64))
        except ValueError:
            raise xrm.InputError(f"the recorded percentiles of {quoted(resource)} are not numbers") from None
    return percentiles


def reach_of(clues: Iterable[Clue]) -> int:
    """Give the longest lag of any of the clues."""
    return max((clue.last for clue in clues), default=1)


class History:
    """Some slots of a trace and their past, laid out with a place for each tick. A missing sample leaves a hole.

    Args:
        trace: The trace.
        percentiles: The percentiles that give the ranks.
        slots: The slots whose clues will be asked for.
        reach: The longest lag of those clues.
    """

    def __init__(self, trace: Trace, percentiles: Percentiles, slots: range, reach: int) -> None:
        self._trace = trace
        self._percentiles = percentiles
        self._series: dict[tuple[str, Measure, str], Int32s] = {}
        self._totals: dict[tuple[object, ...], Int32s] = {}

        memory = reach + LONGEST_WAIT
        oldest = int(np.searchsorted(trace.ticks, trace.ticks[slots.start] - memory))
        self._slots = slice(oldest, slots.stop)
        # No clue sees across a break that is longer than the memory, so such a break can be shortened.
        waits = np.minimum(np.diff(trace.ticks[self._slots]), memory + 1)
        # Place 0 is a hole, which stands for all the time before the first slot.
        self._places = np.cumsum(np.append(1, waits))
        self.size = int(self._places[-1]) + 1
        if self.size > _MOST_TICKS:
            fix = f"give a longer {option('step')}, or add {option('timed', False)}"
            raise xrm.InputError(f"the trace's breaks lack over {_MOST_TICKS:,} samples, too many to lay out; {fix}")
        self.is_sampled = np.zeros(self.size, np.bool_)
        self.is_sampled[self._places] = True

    def places_of(self, slots: Ints) -> Ints:
        """Give the slots' places. A lag leads from a place to an earlier one."""
        return self._places[slots - self._slots.start]

    def read(self, clue: Clue, places: Ints) -> Floats:
        """Give a clue's number for the slot at each place, or NaN where no sample is at any of the clue's lags."""
        nearest = places - clue.first
        if clue.measure is Measure.VALUE:
            values = np.full(self.size, np.nan)
            values[self._places] = self._values(clue.resource)
            return values.take(nearest, mode="clip")

        series = self.series(clue.resource, clue.measure, clue.state)
        if clue.lags == 1:
            return np.where(self.is_sampled, series, np.nan).take(nearest, mode="clip")
        sums = self._running_totals((clue.resource, clue.measure, clue.state), series, clue.every)
        samples = self._running_totals((), self.is_sampled, clue.every)
        beyond = nearest - clue.lags * clue.every
        total = sums.take(nearest, mode="clip") - sums.take(beyond, mode="clip")
        count = samples.take(nearest, mode="clip") - samples.take(beyond, mode="clip")
        with np.errstate(invalid="ignore"):
            means: Floats = np.floor(total / count)
        return means

    def series(self, resource: str, measure: Measure, state: str = "") -> Int32s:
        """Give a measure at each place, with 0 at the holes."""
        key = resource, measure, state
        if key not in self._series:
            series = np.zeros(self.size, np.int32)
            series[self._places] = self._measured(resource, measure, state)
            self._series[key] = series
        return self._series[key]

    def _measured(self, resource: str, measure: Measure, state: str) -> Ints:
        """Give a measure of each slot."""
        if measure is Measure.RANK:
            if resource not in self._percentiles:
                raise xrm.InputError(f"the provenance lacks the percentiles of {quoted(resource)}")
            values = self._values(resource)
            # A value that equals several percentiles gets the middle of their ranks.
            lowest = np.searchsorted(self._percentiles[resource], values, "left")
            highest = np.searchsorted(self._percentiles[resource], values, "right")
            return (lowest + highest) // 2

        symbols = self._trace.symbols[self._slots, self._position(resource)]
        if measure is Measure.CHANGED:
            differs = np.append(False, symbols[1:] != symbols[:-1])
            return np.where(differs & self._trace.follows[self._slots], PERCENT, 0)

        pairs = self._trace.pairs
        holds = symbols == (pairs.index((resource, state)) if (resource, state) in pairs else NOTHING)
        if measure is Measure.SHARE:
            return np.where(holds, PERCENT, 0)
        last_held = np.maximum.accumulate(np.where(holds, self._places, -LONGEST_WAIT))
        waits: Ints = np.minimum(self._places - last_held, LONGEST_WAIT)
        return waits

    def _running_totals(self, name: tuple[object, ...], series: np.ndarray, every: int) -> Int32s:
        """Give at each place the sum of the series there, `every` places before, twice as far before, and so on."""
        key = *name, every
        if key not in self._totals:
            rows = np.zeros((self.size // every + 1, every), np.int32)
            rows.ravel()[: self.size] = series
            self._totals[key] = rows.cumsum(axis=0, dtype=np.int32).ravel()
        return self._totals[key]

    def _values(self, resource: str) -> Floats:
        position = self._position(resource)
        if not self._trace.values:
            raise xrm.InputError(f"a rule asks for a value of {quoted(resource)}, which holds states and no numbers")
        return self._trace.values[position][self._slots]

    def _position(self, resource: str) -> int:
        if resource not in self._trace.resources:
            raise xrm.InputError(f"a rule is about {quoted(resource)}, which is not one of the trace's resources")
        return self._trace.resources.index(resource)
