"""The declared options as type checkers and editors see them: the keywords of the public functions.

Generated from the Options classes by `python -m tests.api.keywords`. Change those classes, and not this file.
"""

from typing import Literal

from xrm.plugin import BasketKeywords, GivenShare, GivenTexts


class ItemsetKeywords(BasketKeywords, total=False):
    minconf: GivenShare
    """The least confidence, or how often a rule must be right: 0.5 or 50%."""
    minlift: float | None
    """The least lift. A lift of 1 is no better than chance."""
    max_length: int | None
    """The most items in an itemset, and so in a rule."""
    max_consequent: int
    """The most items in a consequent, which is a rule's right side."""
    antecedent_has: GivenTexts
    """An item that each antecedent must have. a|b is either; col=* is any value."""
    antecedent_lacks: GivenTexts
    """An item that no antecedent may have."""
    consequent_has: GivenTexts
    """An item that each consequent must have."""
    consequent_lacks: GivenTexts
    """An item that no consequent may have."""
    max_results: int
    """Stop with an error beyond this many results."""
    top_k: int | None
    """Take the threshold that gives the N most frequent results."""
    target: Literal["frequent", "closed", "maximal"]
    """Which itemsets to find."""
    minsup: GivenShare | None
    """The least support, or how common a result must be: 0.01 or 1%."""
    min_count: int | None
    """The least support as a count."""
