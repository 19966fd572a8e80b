"""xrm's own miners. They use only `xrm` and `xrm.plugin`, as any other plugin would."""

from .baskets.adaptive import Adaptive
from .baskets.apriori import Apriori, itemsets
from .baskets.curve import Curve
from .classifier import Classifier
from .episodes import Episodes
from .horn import Horn
from .relational import Relational
from .sequences import Sequences
from .windowed import Windowed

__all__ = [
    "Adaptive",
    "Apriori",
    "Classifier",
    "Curve",
    "Episodes",
    "Horn",
    "Relational",
    "Sequences",
    "Windowed",
    "itemsets",
]
