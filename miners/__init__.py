"""xrm's own miners. They use only its public API, as any other plugin would."""

from .baskets.adaptive import Curve
from .baskets.apriori import itemsets

__all__ = ["Curve", "itemsets"]
