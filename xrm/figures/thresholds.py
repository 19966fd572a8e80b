"""Which threshold covers a figure, and whether the figure meets the threshold."""

from collections.abc import Sequence

import numpy as np

from xrm.base.lists import Floats, Mask, Rows
from xrm.figures.precision import NOISE
from xrm.model.declarations import Threshold
from xrm.model.document import Document

FIGURE_OF = {"minsup": "support", "minconf": "confidence"}
"""The figure that each kind of threshold bounds."""


def thresholds_of(document: Document, tag: str) -> tuple[Threshold, ...]:
    """Give the document's thresholds of one kind, `minsup` or `minconf`."""
    return document.minsups if tag == "minsup" else document.minconfs


def is_below(figures: Floats, threshold: Floats | float) -> Mask:
    """Tell which figures miss their threshold. An unknown figure misses none, and rounding does not widen one."""
    return figures < threshold - NOISE


def threshold_values(thresholds: Sequence[Threshold]) -> Floats:
    """Give the thresholds' values, and after them a 0 that stands for no threshold."""
    return np.array([*(each.value for each in thresholds), 0.0])


def in_force(thresholds: Sequence[Threshold], referential_ids: Sequence[str | None]) -> Rows:
    """Give for each referential the position, in `threshold_values`, of the highest threshold that covers it."""
    values = threshold_values(thresholds)
    no_threshold = len(thresholds)
    # Of the thresholds for one referential, the last written stays, and that is the highest.
    ascending = sorted(range(len(thresholds)), key=values.__getitem__)
    highest = {thresholds[position].referential: position for position in ascending}
    general = highest.get(None, no_threshold)  # a threshold that names no referential covers all
    chosen = [max(highest.get(id, no_threshold), general, key=values.__getitem__) for id in referential_ids]
    return np.array(chosen, np.intp)


def values_in_force(thresholds: Sequence[Threshold], referential_ids: Sequence[str | None]) -> list[float | None]:
    """Give for each referential the value of the highest threshold that covers it, or None if no threshold does."""
    values = [*(each.value for each in thresholds), None]
    return [values[position] for position in in_force(thresholds, referential_ids).tolist()]
