"""How surely a result's counts differ between two data sets, given that the result was chosen on one of the two.

Each figure gets Fisher's exact test. A chosen result was partly lucky, so a plain test would raise too many alarms.
There are two sound corrections for that, and the better of the two is taken:

- Share the risk among every rule that the items could form. This holds however the results were chosen.
- Where the results were chosen by thresholds alone, ask how surprising a count is among the counts that pass the
  thresholds. The risk is then shared only among the chosen results.
"""

from typing import NamedTuple

import numpy as np

from xrm.base.lists import Floats, Ints, Mask
from xrm.figures.significance import p_values

FIGURES = ("confidence", "support")

# The risk is split evenly between two directions, two figures, two corrections, and listed and new results.
_SHARES_OF_THE_RISK = 16


class Tallies(NamedTuple):
    """Some results' counts in one data set. NaN is a count that is not known, and that is not tested."""

    both: Floats
    antecedent: Floats
    size: Floats

    def trials(self, figure: str) -> Floats:
        """Give the count that this figure is a share of."""
        return self.antecedent if figure == "confidence" else self.size

    def share(self, figure: str) -> Floats:
        """Give each result's confidence or support."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.both / self.trials(figure)


class Selection(NamedTuple):
    """How results were chosen. The thresholds are NaN for a result that thresholds alone did not choose."""

    candidates: Floats
    """For each result, the number of results that it shares the risk with, whatever chose it."""
    chosen: int
    least_count: Floats
    least_confidence: Floats

    def least_passing(self, tallies: Tallies, figure: str) -> Floats:
        """Give the lowest count that would have passed the thresholds, with the figure's other counts as they are."""
        if figure == "confidence":
            confident = self.least_confidence * tallies.antecedent
        else:
            exceptions = tallies.antecedent - tallies.both
            with np.errstate(divide="ignore", invalid="ignore"):
                confident = exceptions * self.least_confidence / (1 - self.least_confidence)
        least = np.maximum(self.least_count, np.ceil(np.nan_to_num(confident)))
        return np.minimum(least, tallies.both)


class ChangedFigure(NamedTuple):
    """For each result, the one figure that stands for its change."""

    figure: Ints
    """The figure's position in FIGURES."""
    p_value: Floats
    """Corrected, so that it can be held to the level directly. NaN where no figure could be tested."""


def surest_change(chosen_on: Tallies, other: Tallies, choice: Selection) -> ChangedFigure:
    """Test each result's confidence and support, where `chosen_on` are the counts that got the result chosen."""
    return _surest([_corrected(chosen_on, other, choice, figure) for figure in FIGURES])


def most_telling_change(chosen_on: Tallies, other: Tallies, choice: Selection, level: float) -> ChangedFigure:
    """Test as `surest_change` does, but name the confidence wherever its change is significant and the main one."""
    of_confidence, of_support = (_corrected(chosen_on, other, choice, figure) for figure in FIGURES)
    surest = _surest([of_confidence, of_support])
    is_confidence = (of_confidence <= level) & _has_confidence_moved_more(chosen_on, other)
    return ChangedFigure(
        np.where(is_confidence, FIGURES.index("confidence"), surest.figure),
        np.where(is_confidence, of_confidence, surest.p_value),
    )


def _surest(p_values_by_figure: list[Floats]) -> ChangedFigure:
    stacked = np.stack(p_values_by_figure)
    figure = np.argmin(np.nan_to_num(stacked, nan=np.inf), axis=0)
    return ChangedFigure(figure, np.fmin.reduce(stacked))


def _has_confidence_moved_more(one: Tallies, other: Tallies) -> Mask:
    """Compare the two factors of a rule's support: its confidence, and its antecedent's support."""
    with np.errstate(divide="ignore", invalid="ignore"):
        of_confidence = np.log(one.share("confidence") / other.share("confidence"))
        of_antecedent = np.log((one.antecedent / one.size) / (other.antecedent / other.size))
    return np.asarray(np.abs(of_confidence) >= np.abs(of_antecedent))


def _corrected(chosen_on: Tallies, other: Tallies, choice: Selection, figure: str) -> Floats:
    pooled = chosen_on.both + other.both
    trials = chosen_on.trials(figure) + other.trials(figure)

    def chance_of_at_least(count: Floats, among: Floats) -> Floats:
        return p_values(count, among, pooled, trials)

    is_higher = chosen_on.share(figure) > other.share(figure)
    plain = chance_of_at_least(
        np.where(is_higher, chosen_on.both, other.both),
        np.where(is_higher, chosen_on.trials(figure), other.trials(figure)),
    )
    chance_of_passing = chance_of_at_least(choice.least_passing(chosen_on, figure), chosen_on.trials(figure))
    # Being chosen can explain a high count, but never a low count.
    chance_of_passing = np.where(is_higher | np.isnan(chance_of_passing), chance_of_passing, 1.0)
    with np.errstate(divide="ignore", invalid="ignore"):
        among_the_chosen = plain / chance_of_passing * choice.chosen
    among_all = plain * np.maximum(choice.candidates, choice.chosen)
    corrected: Floats = _SHARES_OF_THE_RISK * np.fmin(among_the_chosen, among_all)
    return np.minimum(corrected, 1.0)
