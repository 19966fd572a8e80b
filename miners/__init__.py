"""xrm's own miners. They use only its public API, as any other plugin would."""

from .adaptive import Curve
from .apriori import itemsets

__all__ = ["Curve", "itemsets"]
