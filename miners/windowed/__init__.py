"""The windowed plugin: sets of symbols that fall within a few frames of each other, and mark an example as positive."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

import polars as pl

import xrm
from xrm.plugin import Applier, Miner, Option, OptionalShare, Share, default

from ..thresholds import SupportOptions
from .examples import ExampleOptions, read_examples


class Locate(ExampleOptions, Applier):
    responses: Annotated[bool, Option("Give every window's response, not just each example's peak.")] = False

    def unused_options(self) -> dict[str, str]:
        unused = dict.fromkeys(["label", "label_separator", "unlabelled"], "on new data, whose labels are not read")
        return super().unused_options() | unused

    def apply(self, document: xrm.Document, data: object) -> pl.DataFrame:
        from . import locating

        windows = locating.responses(document, read_examples(data, self), self.window)
        return windows if self.responses else locating.peaks(windows)


class Windowed(SupportOptions, ExampleOptions, Miner):
    """Rules "these symbols within one window ⇒ positive", from labelled sequences.

    Without a threshold, it takes the one that gives about a thousand rules.

    Example:
        >>> miner = xrm_miners.Windowed(positive="failed", window=4, min_positives="80%", minconf="90%")
        >>> xrm.mine(miner, "examples/jobs.csv").rules["confidence"].min() >= 0.9
        True
    """

    positive: Annotated[str, Option("The label of the positive examples.")]
    min_positives: Annotated[
        OptionalShare,
        Option("The least share of the positive examples that a rule covers.", share=True),
    ] = default(None)
    minconf: Annotated[Share, Option("The least confidence.", share=True)] = default(0.5)
    balanced: Annotated[bool, Option("Hold the confidence with both classes weighted equally to --minconf.")] = False
    max_length: Annotated[int | None, Option("The most symbols in a set.", least=1)] = None

    applier = Locate
    reading = ExampleOptions

    def mine(self, data: object) -> xrm.Document:
        from .rules import WindowedRules

        return WindowedRules(read_examples(data, self, self.positive), self).document()

    @classmethod
    def facts(cls, data: object, parameters: Sequence[tuple[str, str]]) -> Mapping[str, pl.DataFrame]:
        positive = dict(parameters).get("positive", "")
        return read_examples(data, ExampleOptions.from_parameters(parameters), positive).facts()

    @classmethod
    def sample(cls, folder: Path, names: Sequence[str]) -> tuple[Path, Sequence[str]]:
        rows = [
            (x, frame, name, "no" if x % 3 else "yes")
            for x in range(9)
            for frame, name in enumerate(names)
            if (x % 3) * frame < 4
        ]
        with (folder / "examples.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("example", "frame", "symbol", "label"), *rows])
        return folder / "examples.csv", ["--positive", "yes", "--window", "3"]
