"""The windowed plugin: sets of symbols that fall within a few frames of each other, and mark an example as positive.

Each window of an example is a basket of symbols (windows.py). The search counts the examples that have a window with a
set, and not the windows (search.py). On new data, the rules' responses say where a pattern is (locating.py).
Where every label was mined, an example's labels compete for its windows (competing.py).

A module that has kernels is imported only when needed, so that --help stays quick.
"""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

import xrm
from xrm.plugin import Applier, Miner

from .examples import read_examples
from .options import ExampleOptions, LocateOptions, WindowedOptions

_SAMPLE_COPIES = 3
_SAMPLE_EXAMPLES = [("yes", None), ("no", 4), ("no", 2)]
"""Each kind of example's label, and how many of the names it has. Only the positives have every name."""


class Locate(LocateOptions, Applier):
    """Finds where in each example a document's rules hold."""

    serves = "windowed rules"

    def apply(self, document: xrm.Document, data: object) -> pl.DataFrame:
        from .locating import locate

        return locate(document, data, self)


class Windowed(WindowedOptions, Miner):
    """Rules "these symbols within one window ⇒ label", from labelled sequences.

    Every label is mined, unless one is named as the positive. For one label and no threshold, the miner takes the
    threshold that gives about a thousand rules.

    Example:
        >>> miner = xrm_miners.Windowed(positive="failed", window=4, min_positives="80%", minconf="90%")
        >>> xrm.mine(miner, "examples/jobs.csv").rules["confidence"].min() >= 0.9
        True
    """

    applier = Locate
    reading = ExampleOptions

    def mine(self, data: object) -> xrm.Document:
        from .mining import mine

        return mine(read_examples(data, self), self)

    @classmethod
    def facts(cls, data: object, parameters: Sequence[tuple[str, str]]) -> Mapping[str, pl.DataFrame]:
        return read_examples(data, ExampleOptions.from_parameters(parameters)).facts()

    @classmethod
    def sample(cls, folder: Path, names: Sequence[str]) -> tuple[Path, Sequence[str]]:
        path = folder / "examples.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["example", "frame", "symbol", "label"])
            for example, (label, length) in enumerate(_SAMPLE_EXAMPLES * _SAMPLE_COPIES):
                writer.writerows((example, frame, name, label) for frame, name in enumerate(names[:length]))
        return path, ["--positive", "yes", "--window", "3"]
