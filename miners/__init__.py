"""xrm's own miners. They use only `xrm` and `xrm.plugin`, as any other plugin would."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

_MODULE_OF = {
    "Adaptive": ".baskets.adaptive",
    "Apriori": ".baskets.apriori",
    "Classifier": ".classifier",
    "Curve": ".baskets.curve",
    "Episodes": ".episodes",
    "Horn": ".horn",
    "Relational": ".relational",
    "Sequences": ".sequences",
    "Windowed": ".windowed",
    "itemsets": ".baskets.apriori",
}

if TYPE_CHECKING:
    from .baskets.adaptive import Adaptive as Adaptive
    from .baskets.apriori import Apriori as Apriori
    from .baskets.apriori import itemsets as itemsets
    from .baskets.curve import Curve as Curve
    from .classifier import Classifier as Classifier
    from .episodes import Episodes as Episodes
    from .horn import Horn as Horn
    from .relational import Relational as Relational
    from .sequences import Sequences as Sequences
    from .windowed import Windowed as Windowed
else:
    __all__ = list(_MODULE_OF)

    # Names are loaded on demand, so that running one miner does not wait for all the others to be imported.
    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULE_OF[name], __name__), name)

    def __dir__() -> list[str]:
        return __all__
