"""What a miner is, and how one is found."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from xrm.base.options import Options, declared_options
from xrm.base.registry import Registry
from xrm.data.baskets.options import BasketOptions

if TYPE_CHECKING:
    import polars as pl

    from xrm.model.document import Document

GROUP = "xrm.miners"


class Applier(Options):
    """Puts a miner's result to work on new data, for `xrm apply`. Options left out take their recorded values."""

    def apply(self, document: "Document", data: object) -> "pl.DataFrame":
        raise NotImplementedError


class Miner(Options):
    """A plugin: its fields are its options, its docstring is its help, and an entry point in `xrm.miners` names it."""

    applier: ClassVar[type[Applier] | None] = None
    can_spread: ClassVar[bool] = False
    """Whether `mine` reads by `xrm.open_baskets`, and so can run under a scheduler."""
    reading: ClassVar[type[Options]] = BasketOptions
    """The options that turn its input into facts. `xrm merge` unites results only if these are equal."""

    def mine(self, data: object) -> "Document":
        """Mine a path, a frame or whatever else this miner takes. Raise InputError for what the user must change."""
        raise NotImplementedError

    @classmethod
    def facts(cls, data: object, parameters: Sequence[tuple[str, str]]) -> "Mapping[str, pl.DataFrame] | None":
        """For `xrm verify`: each base predicate's columns in order, from the miner's input and its recorded parameters.

        Only a miner that derives predicates of its own overrides this.
        """
        return None

    @classmethod
    def sample(cls, folder: Path, names: Sequence[str]) -> tuple[Path, Sequence[str]]:
        """For `xrm conformance --miner`: write a small input that uses these names, and give its path and flags.

        Without names the input is empty. This one is a basket file, so only a miner of other data overrides it.
        """
        with (folder / "baskets.csv").open("w", encoding="utf-8", newline="") as file:
            baskets = ([name for n, name in enumerate(names) if (row + 1) % (n + 2)] for row in range(40))
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows(filter(None, baskets))
        return folder / "baskets.csv", ()


def _checked(miner: object) -> type[Miner]:
    if not (isinstance(miner, type) and issubclass(miner, Miner)):
        raise TypeError(f"{getattr(miner, '__name__', miner)} is not a subclass of xrm.Miner")
    declared_options(miner)  # raises if a field has a type that no option can have
    return miner


_MINERS = Registry(GROUP, "miner", _checked)
installed = _MINERS.installed
find = _MINERS.find
load = _MINERS.load
