"""The options of the episodes miner and of its forecasts."""

from typing import Annotated, Literal, NamedTuple

import xrm
from xrm.plugin import FileOptions, Option, OptionalShare, Texts, default, option

from ..thresholds import SupportOptions

MAX_LEVEL = 64
"""The most groups in an episode. The search recurses once for each group."""
MAX_SLOTS = 10**6
"""The longest event or gap, so that a slot plus a gap fits in 32 bits."""
MAX_STATES = 100
"""The most states of a resource. Counting transitions takes room for every pair of states."""
MAX_AHEAD = 300
"""The most slots ahead. Each slot ahead has its own model, and this is a little over a day of five-minute samples."""
DEFAULT_AHEAD = 3
DEFAULT_CHANGE_WEIGHT = 1.15
"""Chosen as docs/episodes.md says: a tenth of a point of accuracy buys two or three where the state changes."""


class _Defaults(NamedTuple):
    mu: int
    min_gap: int
    max_gap: int
    level: int


_FOR_DESCRIBING = _Defaults(mu=3, min_gap=2, max_gap=3, level=3)
_FOR_FORECASTING = _Defaults(mu=1, min_gap=1, max_gap=1, level=2)


class ClockOptions(FileOptions):
    """The options that may differ from one trace of a machine to the next."""

    time: Annotated[
        Texts,
        Option(
            "The column of times, if xrm cannot tell; or a column of dates and a column of clock times.",
            placeholder="COLUMN",
        ),
    ] = default(())
    timed: Annotated[
        bool,
        Option("Sort by the time, and break at gaps. Otherwise rows are slots as they stand."),
    ] = True
    step: Annotated[float | None, Option("The time between samples; seconds, for dates.", least=0)] = None
    holdout: Annotated[
        OptionalShare,
        Option("The last share of the trace, kept for a backtest.", share=True),
    ] = default(None)


class TraceOptions(ClockOptions):
    """The options that turn samples into states."""

    column: Annotated[
        Texts, Option("A column to mine, such as a CPU's load. By default, all but the time.", placeholder="COLUMN")
    ] = default(())
    ignore: Annotated[Texts, Option("Leave this column out.", placeholder="COLUMN")] = default(())
    discrete: Annotated[bool, Option("The columns already hold states.")] = False
    states: Annotated[int, Option("The most states of a resource.", least=2)] = 5
    binning: Annotated[Literal["quantile", "width"], Option("Equally frequent states, or equally wide.")] = "quantile"
    cuts: Annotated[Texts, Option("A column's own cut points, as cpu=20,80.", placeholder="COLUMN=CUTS")] = default(())


class TimingOptions(TraceOptions):
    """The options that turn states into events, and say how far apart the groups of an episode are."""

    forecast: Annotated[
        bool,
        Option(
            "Make a model for forecasting: weighted rules on recent states. mu and the gaps are then 1, and level 2."
        ),
    ] = False
    epsilon: Annotated[int, Option("The most slots between the starts of one group's events.", least=0)] = 0
    mu: Annotated[int | None, Option("The slots in each event of a long run.  [default: 3]", least=1)] = None
    min_gap: Annotated[int | None, Option("The fewest slots from a group to the next.  [default: 2]", least=1)] = None
    max_gap: Annotated[int | None, Option("The most slots from a group to the next.  [default: 3]", least=1)] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        least_mu = 2 * self.epsilon + 1
        if self.settled_mu < least_mu:
            fix = f"give {option('mu', least_mu)} or more"
            raise xrm.InputError(f"μ = {self.settled_mu} is too small: μ ≥ 2ε + 1, so {fix}")
        min_gap, max_gap = self.gaps
        if not self.epsilon < min_gap <= max_gap:
            values = f"{option('epsilon', self.epsilon)}, {option('min_gap', min_gap)} and {option('max_gap', max_gap)}"
            raise xrm.InputError(f"{values}, as given or by default, break ε < min-gap ≤ max-gap")
        if max(max_gap, self.settled_mu) > MAX_SLOTS:
            raise xrm.InputError(f"{option('mu')} and {option('max_gap')} can be at most {MAX_SLOTS:,}")
        if self.holdout == 1:
            raise xrm.InputError(f"{option('holdout')} must leave some of the trace to learn from")

    @property
    def _defaults(self) -> _Defaults:
        return _FOR_FORECASTING if self.forecast else _FOR_DESCRIBING

    @property
    def settled_mu(self) -> int:
        """The slots in each event of a long run, as given or by default."""
        return self.mu or self._defaults.mu

    @property
    def gaps(self) -> tuple[int, int]:
        """The fewest and the most slots from a group to the next, as given or by default."""
        return self.min_gap or self._defaults.min_gap, self.max_gap or self._defaults.max_gap


class EpisodeOptions(SupportOptions, TimingOptions):
    """All the options of the episodes miner."""

    level: Annotated[int | None, Option("The most groups in an episode.  [default: 3]", least=1)] = None
    target: Annotated[Literal["closed", "frequent"], Option("Which episodes to find.")] = "closed"
    rules: Annotated[bool, Option("Find prediction rules as well as episodes.")] = True
    max_rules: Annotated[
        int,
        Option("Past this many rules, keep the rules with the commonest antecedents.", least=1),
    ] = 200_000
    ahead: Annotated[
        int | None,
        Option("Fit a model for each slot up to this many ahead.  [default: 3]", least=1),
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.ahead or 0) > MAX_AHEAD:
            raise xrm.InputError(f"{option('ahead', self.ahead)}: expected at most {MAX_AHEAD}")

    @property
    def settled_level(self) -> int:
        """The most groups in an episode, as given or by default."""
        return self.level or self._defaults.level

    def unused_options(self) -> dict[str, str]:
        unused: dict[str, str] = {}
        if self.discrete:
            unused |= dict.fromkeys(["states", "binning"], f"with {option('discrete', True)}, where nothing is cut")
        if not self.timed:
            unused["step"] = f"with {option('timed', False)}"
        if not self.rules:
            unused |= dict.fromkeys(["max_rules", "ahead"], f"with {option('rules', False)}")
        if not self.forecast:
            unused["ahead"] = f"without {option('forecast', True)}"
        return unused


class OutlookOptions(ClockOptions):
    """The options that forecasts and their scores share."""

    ahead: Annotated[int | None, Option("Forecast each slot up to this many ahead.  [default: 1]", least=1)] = None
    change_weight: Annotated[
        float | None,
        Option("What a foreseen change is worth, beside 1 for a state that stays.  [default: 1.15]", least=0),
    ] = None
    calibration: Annotated[bool, Option("Compare the forecasts' probabilities with what came true.")] = False

    def unused_options(self) -> dict[str, str]:
        return {"change_weight": f"with {option('calibration', True)}"} if self.calibration else {}


class ForecastOptions(OutlookOptions):
    """The options of a forecast from stored rules."""

    backtest: Annotated[bool, Option("Score the predictions on the trace's holdout, or on its last 20%.")] = False
    steps: Annotated[bool, Option("Give the prediction after every slot, not just after the last.")] = False
    probabilities: Annotated[bool, Option("Give every state's probability; in a backtest, score them too.")] = False
    reasons: Annotated[bool, Option("List every rule behind the latest forecast, with the rule's weight.")] = False

    @property
    def is_scoring(self) -> bool:
        """Whether the result is scores, and not forecasts."""
        return self.backtest or self.calibration

    def unused_options(self) -> dict[str, str]:
        unused = super().unused_options()
        if self.is_scoring:
            scoring = option("calibration" if self.calibration else "backtest", True)
            unused |= dict.fromkeys(["steps", "reasons"], f"with {scoring}, which gives scores and no predictions")
        else:
            unused["holdout"] = f"without {option('backtest', True)}"
        if self.calibration:
            unused["probabilities"] = f"with {option('calibration', True)}"
        elif self.reasons and not self.backtest:
            reason = f"with {option('reasons', True)}, which lists the rules of the latest forecast"
            unused |= dict.fromkeys(["steps", "probabilities", "change_weight"], reason)
        return unused
