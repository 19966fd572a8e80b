"""Sequential patterns and serial episodes, many at once, in flat arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from xrm.base.lists import Codes, Floats, Ints, Lists, Mask, Rows, flattened, starts_of

# An item's link says how the item stands to the item before it.
THEN = 0
"""The item starts a step, which comes after the whole of the step before. A pattern's first item has this link."""
WITH = 1
"""The item is in the same step, at the same time."""
AND = 2
"""The item is in the same step, at any time, as the items on one side of a sequential rule are."""


@dataclass(frozen=True)
class Patterns:
    """Ordered patterns. A pattern is a list of items, and each item has a link to the item before it.

    Attributes:
        names: The name of each item number.
        items: Each pattern's item numbers, step after step.
        links: For each cell of `items`: 0 if the item starts a step, 1 if the item is at the same time as the item
            before, and 2 if the item is in the same step at any time.
        max_gaps: For each pattern, the most time from one step to the next; or infinity.
        windows: For each pattern, the time from the first step to the last is below this number; or infinity.

    Example:
        >>> import polars as pl
        >>> patterns = xrm.plugin.Patterns.of_steps(pl.Series([[["a"], ["b", "c"]]]))
        >>> patterns.links.tolist()
        [0, 0, 1]
    """

    names: pl.Series
    items: Lists
    links: Codes
    max_gaps: Floats
    windows: Floats

    @classmethod
    def of_links(
        cls, names: pl.Series, items: Lists, links: Codes, *, max_gap: float | None = None, window: float | None = None
    ) -> "Patterns":
        """Make patterns that share their bounds. A bound says nothing of a pattern that has one step."""
        has_several_steps = _sums(items, links == THEN) > 1
        max_gaps = np.where(has_several_steps, np.inf if max_gap is None else max_gap, np.inf)
        windows = np.where(has_several_steps, np.inf if window is None else window, np.inf)
        return cls(names, items, links, max_gaps, windows)

    @classmethod
    def of_steps(
        cls, steps: pl.Series, *, link: int = WITH, max_gap: float | None = None, window: float | None = None
    ) -> "Patterns":
        """Make patterns of a column of lists of steps. A step is a list of names, and `link` joins those names."""
        all_steps, step_counts = flattened(steps)
        cells, step_sizes = flattened(all_steps)
        names = cells.unique(maintain_order=True)
        numbers = cells.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.uint32)
        step_starts = starts_of(step_sizes)
        links = np.full(len(cells), link, np.uint32)
        links[step_starts[:-1]] = THEN
        items = Lists(step_starts[starts_of(step_counts)], numbers)
        return cls.of_links(names, items, links, max_gap=max_gap, window=window)

    @property
    def height(self) -> int:
        """The number of patterns."""
        return self.items.height

    @property
    def step_counts(self) -> Ints:
        """The number of steps of each pattern."""
        return _sums(self.items, self.links == THEN)

    @property
    def has_loose_step(self) -> Mask:
        """For each pattern, whether the items of some step may come in any order."""
        return _sums(self.items, self.links == AND) > 0

    @property
    def has_joint_step(self) -> Mask:
        """For each pattern, whether some step has several items at one time."""
        return _sums(self.items, self.links == WITH) > 0

    @cached_property
    def steps(self) -> Lists:
        """The item numbers of each step, for all the patterns end to end."""
        firsts = np.flatnonzero(self.links == THEN)
        return Lists(np.append(firsts, len(self.links)), self.items.cells)

    @property
    def steps_of_patterns(self) -> Lists:
        """For each pattern, the numbers that its steps have in `steps`."""
        return Lists.from_lengths(self.step_counts, np.arange(self.steps.height))

    @property
    def step_places(self) -> Ints:
        """For each of `steps`, the step's place in its pattern, from 0."""
        of_patterns = self.steps_of_patterns
        return of_patterns.cells - of_patterns.starts[of_patterns.owners]

    @property
    def is_step_loose(self) -> Mask:
        """For each of `steps`, whether the step's items may come in any order."""
        return _sums(self.steps, self.links == AND) > 0

    def gather(self, rows: Rows) -> "Patterns":
        """Take the patterns with these numbers, in this order."""
        starts, positions = self.items.gathered_positions(rows)
        items = Lists(starts, self.items.cells[positions])
        return Patterns(self.names, items, self.links[positions], self.max_gaps[rows], self.windows[rows])

    def step_keys(self) -> Lists:
        """Give for each pattern a number for each step. Two steps have equal numbers if the steps mean the same."""
        as_sets = self.steps.as_sets().first_equal()
        return self.steps_of_patterns.renumbered(2 * as_sets + self.is_step_loose)

    def continues(self, longer: Rows, shorter: Rows) -> Mask:
        """Tell whether pattern `longer[n]` is pattern `shorter[n]` and further steps, and so implies the shorter."""
        step_counts = self.step_counts
        has_no_bound = step_counts[shorter] == 1
        have_equal_gaps = self.max_gaps[longer] == self.max_gaps[shorter]
        have_equal_windows = self.windows[longer] == self.windows[shorter]
        have_fitting_lengths = (step_counts[shorter] > 0) & (step_counts[shorter] < step_counts[longer])
        may_continue = have_fitting_lengths & (has_no_bound | (have_equal_gaps & have_equal_windows))

        candidates = np.flatnonzero(may_continue)
        keys = self.step_keys()
        beginnings = keys.gather(shorter[candidates])
        places = np.arange(len(beginnings.cells)) - beginnings.starts[beginnings.owners]
        of_longer = keys.cells[keys.starts[longer[candidates]][beginnings.owners] + places]
        may_continue[candidates] = _sums(beginnings, beginnings.cells != of_longer) == 0
        return np.asarray(may_continue)


def _sums(lists: Lists, is_counted: Mask) -> Ints:
    """Count the marked cells of each list."""
    return np.diff(np.searchsorted(np.flatnonzero(is_counted), lists.starts))
