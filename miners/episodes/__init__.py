"""The episodes plugin: closed episodes in a machine's samples, and rules that predict its next state."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import polars as pl

import xrm
from xrm.plugin import Applier, Atom, Constant, Miner, Option, option

from ..thresholds import SupportOptions
from .traces import ClockOptions, Trace, TraceOptions, read_trace, training_slots

MAX_LEVEL = 64
MAX_SLOTS = 10**6


class Timing(TraceOptions):
    forecast: Annotated[bool, Option("Use the defaults that predict best: --mu 1, gaps of 1 and --level 2.")] = False
    epsilon: Annotated[int, Option("The most slots between the starts of one group's events.", least=0)] = 0
    mu: Annotated[int | None, Option("The slots in each event of a long run.  [default: 3]", least=1)] = None
    min_gap: Annotated[int | None, Option("The fewest slots from a group to the next.  [default: 2]", least=1)] = None
    max_gap: Annotated[int | None, Option("The most slots from a group to the next.  [default: 3]", least=1)] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        (least, most), epsilon = self.gaps, self.epsilon
        if self.piece < 2 * epsilon + 1:
            raise xrm.InputError(f"μ = {self.piece} is too small: μ ≥ 2ε + 1, so give --mu {2 * epsilon + 1} or more")
        if not epsilon < least <= most:
            raise xrm.InputError(
                f"--epsilon {epsilon}, --min-gap {least} and --max-gap {most}, as given or by default, "
                "break ε < min-gap ≤ max-gap"
            )
        if max(most, self.piece) > MAX_SLOTS:
            raise xrm.InputError(f"--mu and --max-gap can be at most {MAX_SLOTS:,}")
        if self.holdout == 1:
            raise xrm.InputError("--holdout must leave some of the trace to learn from")

    @property
    def piece(self) -> int:
        return self.mu or (1 if self.forecast else 3)

    @property
    def gaps(self) -> tuple[int, int]:
        return self.min_gap or (1 if self.forecast else 2), self.max_gap or (1 if self.forecast else 3)

    def training(self, data: object) -> Trace:
        trace = read_trace(data, self)
        return trace.head(training_slots(len(trace), self.holdout))


class Forecast(ClockOptions, Applier):
    backtest: Annotated[bool, Option("Score the predictions on the trace's holdout, or on its last 20%.")] = False
    steps: Annotated[bool, Option("Give the prediction after every slot, not just after the last.")] = False

    def unused_options(self) -> dict[str, str]:
        if self.backtest:
            return {"steps": f"with {option('backtest', True)}, which gives scores and no predictions"}
        return {"holdout": f"without {option('backtest', True)}"}

    def apply(self, document: xrm.Document, data: object) -> pl.DataFrame:
        from .forecasting import Forecaster

        # The step that mined is told by what it recorded, since any tool may have renamed the algorithm.
        recorded = next(step.parameters for step in document.provenance if "mu" in dict(step.parameters))
        clock = ClockOptions.from_parameters(self.parameters())
        timing = replace(Timing.from_parameters(recorded), **vars(clock), ignore=())
        trace = read_trace(data, timing, _states_named(document))
        if not len(trace):
            raise xrm.InputError("the trace has no complete sample")
        forecaster = Forecaster(document, trace, timing)
        if not self.backtest:
            return forecaster.table(1 if self.steps else len(trace))
        holdout, learnt = self.holdout or 0.2, max(each.size or 0 for each in document.referentials)
        if learnt > training_slots(len(trace), holdout) and ("slots", trace.head(learnt).digest) in recorded:
            raise xrm.InputError("the rules were mined from slots that would be scored; mine with --holdout 20%")
        return forecaster.backtest(holdout)


def _states_named(document: xrm.Document) -> list[tuple[str, str]]:
    """A rule may predict a state that the new trace has not reached yet."""
    atoms = (each.atom for each in xrm.in_form(document, "short").atoms)
    return [
        (atom.terms[0].value, atom.terms[1].value)
        for atom in atoms
        if isinstance(atom, Atom) and atom.symbol == "state" and len(atom.terms) == 3
        if isinstance(atom.terms[0], Constant) and isinstance(atom.terms[1], Constant)
    ]


class Episodes(SupportOptions, Timing, Miner):
    """Closed episodes in a table of samples, and rules that predict each resource's next state.

    Without a threshold, an episode's frequency must reach 1% of the slots.

    Example:
        >>> miner = xrm_miners.Episodes(cuts={"cpu": 50, "disk": 50, "net": 100}, forecast=True)
        >>> doc = xrm.mine(miner, "examples/server.csv")
        >>> xrm.apply(doc, "examples/server.csv")["resource"].to_list()
        ['cpu', 'disk', 'net']
    """

    level: Annotated[int | None, Option("The most groups in an episode.  [default: 3]", least=1)] = None
    target: Annotated[Literal["closed", "frequent"], Option("Which episodes to find.")] = "closed"
    rules: Annotated[bool, Option("Find prediction rules as well as episodes.")] = True
    max_rules: Annotated[int, Option("Past this many rules, keep those of the commonest antecedents.", least=1)] = (
        200_000
    )

    applier = Forecast
    reading = Timing

    @property
    def depth(self) -> int:
        return self.level or (2 if self.forecast else 3)

    def unused_options(self) -> dict[str, str]:
        unused: dict[str, str] = {}
        if self.discrete:
            unused |= dict.fromkeys(["states", "binning"], f"with {option('discrete', True)}, where nothing is cut")
        if not self.timed:
            unused["step"] = f"with {option('timed', False)}"
        if not self.rules:
            unused["max_rules"] = f"with {option('rules', False)}"
        return unused

    def mine(self, data: object) -> xrm.Document:
        from .mining import mine

        if self.depth > MAX_LEVEL:
            raise xrm.InputError(f"--level {self.depth}: expected at most {MAX_LEVEL}")
        return mine(self.training(data), self)

    @classmethod
    def facts(cls, data: object, parameters: Sequence[tuple[str, str]]) -> Mapping[str, pl.DataFrame]:
        from .document import facts
        from .groups import events_of

        timing = Timing.from_parameters(parameters)
        trace = timing.training(data)
        return facts(trace, events_of(trace.symbols, trace.stops, timing.epsilon, timing.piece), timing)

    @classmethod
    def sample(cls, folder: Path, names: Sequence[str]) -> tuple[Path, Sequence[str]]:
        rows = [(f"at {names[slot % len(names)]}", f"at {names[slot // 4 % 2]}") for slot in range(60 if names else 0)]
        with (folder / "trace.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("cpu", "disk"), *rows])
        return folder / "trace.csv", ["--discrete", "--min-count", "3", "--header"]
