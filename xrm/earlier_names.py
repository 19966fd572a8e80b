"""Names of `xrm.plugin` that the manual of 0.1.0 showed in `xrm` itself, where they go on working."""

from typing import TYPE_CHECKING

from xrm.base.on_demand import OnDemand

if TYPE_CHECKING:
    from xrm.plugin import (
        Applier,
        BasketOptions,
        Database,
        FileOptions,
        Format,
        Input,
        Listing,
        Miner,
        Option,
        SpreadBaskets,
        flattened,
        nested,
        open_baskets,
        parallel_map,
        progress,
        rules_from_counts,
        twins,
    )
else:
    _names = OnDemand(__name__)
    __getattr__ = _names.load
    __dir__ = _names.names

__all__ = [
    "Applier",
    "BasketOptions",
    "Database",
    "FileOptions",
    "Format",
    "Input",
    "Listing",
    "Miner",
    "Option",
    "SpreadBaskets",
    "flattened",
    "nested",
    "open_baskets",
    "parallel_map",
    "progress",
    "rules_from_counts",
    "twins",
]
