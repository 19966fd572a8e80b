"""What a miner is, and how one is found."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from xrm.base.options import Options, declared_options
from xrm.base.registry import Registry
from xrm.data.baskets.options import BasketOptions

if TYPE_CHECKING:
    import polars as pl

    from xrm.model.document import Document

GROUP = "xrm.miners"
_SAMPLE_BASKETS = 40  # Enough for each of a few names to be missing several times.


class Applier(Options):
    """Puts a miner's result to work on new data, for `xrm apply`. An option left out takes its recorded value."""

    serves: ClassVar[str] = ""
    """The kind of result, such as "windowed rules", under which the help of `xrm apply` lists the options."""

    def apply(self, document: "Document", data: object) -> "pl.DataFrame":
        """Give a table of what the document's rules say about the data."""
        raise NotImplementedError


class Split(NamedTuple):
    """The data of `xrm evaluate`, each part as the user gave the part: a path, a frame, or None if left out."""

    test: object
    train: object = None
    known: object = None


class Scorer(Options):
    """Scores a miner's result on test data, for `xrm evaluate`. An option left out takes its recorded value."""

    serves: ClassVar[str] = ""
    """The kind of result under which the help of `xrm evaluate` lists the options."""
    reads_known: ClassVar[bool] = False
    """Whether `score` uses `Split.known`. Otherwise that part is refused."""

    @classmethod
    def suits(cls, document: "Document") -> bool:
        """Tell whether this scorer is for the document. Only a scorer that belongs to no miner is asked."""
        return False

    def score(self, document: "Document", split: Split) -> "pl.DataFrame":
        """Give a table of how well the document's rules predict the test data."""
        raise NotImplementedError


class Miner(Options):
    """The base of every miner.

    A subclass's fields are its options, and its docstring is its help. `xrm.mine` takes an object of the subclass, or
    the name that an entry point in the group `xrm.miners` gives the subclass.
    """

    applier: ClassVar[type[Applier] | None] = None
    """What `xrm apply` does with this miner's results."""
    scorer: ClassVar[type[Scorer] | None] = None
    """What `xrm evaluate` does with this miner's results."""
    can_spread: ClassVar[bool] = False
    """Whether `mine` reads by `xrm.plugin.open_baskets`, and so can run under a scheduler."""
    can_group: ClassVar[bool] = False
    """Whether `mine` gives each of its baskets' `groups` a referential, and so can take the option `group_by`."""
    reading: ClassVar[type[Options]] = BasketOptions
    """The options that turn the input into facts. `xrm merge` unites results only if these options are equal."""

    def mine(self, data: object) -> "Document":
        """Mine a path, a frame or whatever else this miner takes. Raise InputError for what the user must change."""
        raise NotImplementedError

    @classmethod
    def facts(cls, data: object, parameters: Sequence[tuple[str, str]]) -> "Mapping[str, pl.DataFrame] | None":
        """Give `xrm verify` a frame for each base predicate, from the miner's input and its recorded parameters.

        A frame's columns are in the predicate's order. Only a miner that derives predicates overrides this method.
        """
        return None

    @classmethod
    def sample(cls, folder: Path, names: Sequence[str]) -> tuple[Path, Sequence[str]]:
        """Write a small input that uses these names for `xrm conformance --miner`, and give its path and flags.

        Without names the input is empty. The sample is baskets, so only a miner of other data overrides this method.
        """
        path = folder / "baskets.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, quoting=csv.QUOTE_ALL)
            for number in range(1, _SAMPLE_BASKETS + 1):
                # Every second basket lacks the first name, every third the next, and so on: no two counts are equal.
                basket = [name for period, name in enumerate(names, start=2) if number % period]
                if basket:
                    writer.writerow(basket)
        return path, ()


def _checked(miner: object) -> type[Miner]:
    if not (isinstance(miner, type) and issubclass(miner, Miner)):
        raise TypeError(f"{getattr(miner, '__name__', miner)} is not a subclass of xrm.plugin.Miner")
    declared_options(miner)  # raises if a field has a type that no option can have
    return miner


_MINERS = Registry(GROUP, "miner", _checked)
installed = _MINERS.installed
find = _MINERS.find
load = _MINERS.load
