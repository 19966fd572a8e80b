"""The sequences plugin: frequent sequential patterns, such as "a, then b + c".

A module that has kernels is imported only when needed, so that --help stays quick.
"""

import csv
from collections.abc import Sequence
from pathlib import Path

import xrm
from xrm.plugin import Miner, read_sequences

from .options import MiningOptions, ReadingOptions

_SAMPLE_SEQUENCES = 40  # enough for each of a few names to be missing several times


class Sequences(MiningOptions, Miner):
    """Frequent sequential patterns, such as "a, then b + c".

    Without a threshold, it takes the one that gives about a thousand patterns.

    Example:
        >>> visits = [["home", "search", "cart"], ["home", "cart"], ["search", "home"]]
        >>> xrm.mine(xrm_miners.Sequences(min_count=2), visits).queries.select("items", "count").row(-1)
        (['home', 'then cart'], 2)
    """

    reading = ReadingOptions

    def mine(self, data: object) -> xrm.Document:
        from .mining import mine

        return mine(read_sequences(data, self), self)

    @classmethod
    def sample(cls, folder: Path, names: Sequence[str]) -> tuple[Path, Sequence[str]]:
        path = folder / "events.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["id", "time", "item"])
            for number in range(1, _SAMPLE_SEQUENCES + 1):
                # Every second sequence lacks the first name, every third the next, and so on. Two names share a time.
                writer.writerows((number, at // 2, name) for at, name in enumerate(names, start=2) if number % at)
        return path, ["--minsup", "30%"]
