"""Turning a doubt into advice that can be followed: each offer is tried on the data before the user sees the offer."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from itertools import islice
from typing import Protocol, TypeAlias

import numpy as np
import polars as pl

from xrm.base.front_end import Settings
from xrm.base.lists import Codes, Ints, Lists
from xrm.base.options import stated_values
from xrm.data.baskets.options import BasketOptions
from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.frames import ListSheet
from xrm.data.tables.opening import Opened
from xrm.data.tables.sheet import FrameSheet
from xrm.errors import Ambiguous, InputError, Offer, Preview

Opener: TypeAlias = Callable[[BasketOptions], Opened]

# A trial of this much takes about a tenth of a second, so a question stays quick however large the data is.
TRIAL_BYTES = 2**21
TRIAL_CELLS = 2**18
_MOST_TRIALS = 30
_MOST_OFFERS = 5  # what a person will compare
_ANSWERS_PER_FOLLOW_UP = 2  # leaves room for the other answers to the first question


class Reading(Protocol):
    """The baskets that a trial gave."""

    @property
    def items(self) -> pl.Series: ...
    @property
    def starts(self) -> Ints: ...
    @property
    def cells(self) -> Codes: ...
    @property
    def options(self) -> BasketOptions: ...


Reader: TypeAlias = Callable[[Opener, BasketOptions], Reading]


@dataclass(frozen=True)
class _TriedOffer:
    offer: Offer
    is_contradicted: bool


def advised(question: Ambiguous, given: BasketOptions, open_as: Opener, read: Reader) -> InputError:
    """Give the question again, with only the offers that work, each complete and with a preview of its baskets.

    `read` must read as the user's next call would. If no offer works, the result is the likeliest offer's error.
    """
    trials = _Trials(given, open_as, read)
    working = [trial for offer in question.offers for trial in islice(trials.of(offer), _ANSWERS_PER_FOLLOW_UP)]
    if not working:
        return trials.failures[0] if trials.failures else InputError(question.doubt)
    plausible = [trial for trial in working if not trial.is_contradicted] or working
    by_outcome: dict[Preview | None, Offer] = {}
    for trial in plausible:
        by_outcome.setdefault(trial.offer.preview, trial.offer)
    return Ambiguous(question.doubt, list(by_outcome.values())[:_MOST_OFFERS])


class _Trials:
    """Reads the start of the data as offers say."""

    def __init__(self, given: BasketOptions, open_as: Opener, read: Reader) -> None:
        self.failures: list[InputError] = []
        self._given = given
        self._open_whole = open_as
        self._read = read
        self._starts: dict[object, tuple[Opened, int | None]] = {}
        self._rows: int | None = None
        self._tried: list[Settings] = []

    def of(self, offer: Offer) -> Iterator[_TriedOffer]:
        """Try an offer. If the offer leads to another question, try the offer with each answer to that question."""
        settings = _added(self._given, offer.options)
        if not settings or settings in self._tried or len(self._tried) >= _MOST_TRIALS:
            return
        self._tried.append(settings)
        try:
            reading = self._read(self._open_start, BasketOptions.of({**vars(self._given), **settings}))
        except Ambiguous as follow_up:
            for answer in follow_up.offers:
                both = _joined(settings, answer.options)
                if both is not None:
                    yield from self.of(Offer(both, f"{offer.meaning}, and {answer.meaning}"))
        except InputError as failure:
            self.failures.append(failure)
        else:
            yield self._judged(Offer(settings, offer.meaning), reading)

    def _open_start(self, options: BasketOptions) -> Opened:
        key = (
            options.separator,
            options.skip_rows,
            options.encoding,
            options.sheet,
            options.split,
        )  # all that opening uses
        if key not in self._starts:
            self._starts[key] = _start_of(self._open_whole(options))
        opened, self._rows = self._starts[key]
        return replace(opened, sheet=copy(opened.sheet))  # reading moves a sheet past its header

    def _judged(self, offer: Offer, reading: Reading) -> _TriedOffer:
        baskets = len(reading.starts) - 1
        sets = Lists(reading.starts, reading.cells).as_sets()
        first = reading.cells[: reading.starts[min(baskets, 1)]]
        preview = Preview(baskets, len(reading.items), tuple(reading.items.gather(np.unique(first))), self._rows)
        # Grouping rows must give several baskets, and some basket of several items. Only all the rows can refute that.
        groups_nothing = baskets <= 1 or int(sets.lengths.max()) <= 1
        is_refuted = reading.options.layout == "long" and "item" in offer.options and groups_nothing
        is_contradicted = not len(reading.items) or (is_refuted and self._rows is None)
        return _TriedOffer(replace(offer, preview=preview), is_contradicted)


def _start_of(opened: Opened) -> tuple[Opened, int | None]:
    """Give as much of the data as a trial reads, and its number of rows if that is not all the data."""
    sheet = copy(opened.sheet)
    rows = None
    if isinstance(sheet, DelimitedSheet):
        rows = sheet.keep_start(TRIAL_BYTES)
    elif isinstance(sheet, FrameSheet) and not isinstance(sheet, ListSheet):
        most_rows = max(TRIAL_CELLS // max(sheet.width, 1), len(sheet.sample))
        if sheet.frame.height > most_rows:
            rows = most_rows
            sheet.frame = sheet.frame.head(rows)
    return replace(opened, sheet=sheet), rows


def _added(given: BasketOptions, offered: Settings) -> Settings | None:
    """Give what the user has to add for an offer, or None if the offer goes against an option that the user gave.

    A repeatable option keeps the user's values too, since a keyword in Python replaces the earlier one.
    """
    stated = stated_values(given)
    both = _joined(stated, offered)
    if both is None:
        return None
    return {name: both[name] for name in offered if both[name] != stated.get(name)}


def _joined(first: Settings, second: Settings) -> Settings | None:
    """Give both sets of options as one, or None if they disagree."""
    both = dict(first)
    for name, value in second.items():
        earlier = both.setdefault(name, value)
        if isinstance(earlier, tuple) and isinstance(value, tuple):
            both[name] = tuple(dict.fromkeys(earlier + value))
        elif earlier != value:
            return None
    return both
