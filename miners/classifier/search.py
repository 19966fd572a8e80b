"""The search for a short decision list.

A list's score is the log-likelihood of the training classes, less a cost for each test. The list grows where the score
gains most: the rows that one entry decides are split by a few more tests, which gives a new rule just before that
entry. Rules are then polished, moved and pruned one at a time, each with the rest of the list held still.

The constants were chosen on the tables that benchmarks/classifying.py lists as used for tuning.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from xrm.plugin import Floats, Ints, Mask

from .cells import Cells, Test
from .scanning import Goal, best_tests

Tests: TypeAlias = tuple[Test, ...]

_ROUNDS = 2  # of growing and pruning; the second round fills the places that the first freed
_BEAM_WIDTH = 4
_TESTS_PER_SPLIT = 3
_COST_OF_CHOICE = 0.55  # a test costs this times the logarithm of the number of tests that it was chosen from
_WORTH_OF_A_HIT = 1.3  # in polishing, a row with the right class counts this much beside the row's log-likelihood
_REMEMBERED_TESTS = 128  # about as many as a list has; each takes a byte for each row
_NOISE = 1e-9  # a smaller gain may be an error of rounding
_NO_CLASS_COUNTS = np.zeros(0, np.int64)


class Entry(NamedTuple):
    """A rule's tests, and the rows that meet them all. The default has no tests."""

    tests: Tests
    fires: Mask


class _Split(NamedTuple):
    """Tests that set apart some of the rows that an entry decides, and how much the list would gain by the tests."""

    gain: float
    tests: Tests


def deciders(entries: Sequence[Entry]) -> Ints:
    """Give the position of the first entry that fires for each row. The last entry fires for all."""
    passed = np.zeros(len(entries[-1].fires), np.min_scalar_type(len(entries)))
    is_open = np.ones(len(passed), np.bool_)
    for entry in entries[:-1]:
        is_open &= ~entry.fires
        passed += is_open
    return passed.astype(np.int64)


class Search:
    """Finds a list of at most `max_rules` rules, each of at most `max_length` tests. Classes are numbered from 0."""

    def __init__(self, cells: Cells, classes: Ints, max_rules: int, max_length: int) -> None:
        self._cells = cells
        self._meeting = lru_cache(_REMEMBERED_TESTS)(cells.meeting)
        self._classes = classes
        self._max_rules = max_rules
        self._max_length = max_length
        class_counts = np.bincount(classes)
        self._class_count = len(class_counts)
        # Each entry is taken to have seen as many more rows as there are classes, in the classes' overall shares.
        self._prior_counts = self._class_count * (class_counts + 1) / (len(classes) + self._class_count)
        counts = np.arange(len(classes) + 1)
        self._n_log_n: Floats = np.log(np.maximum(counts, 1.0)) * counts
        tests_per_column = 2 * (cells.bin_counts - 1)
        self._costs = _COST_OF_CHOICE * np.log(len(cells.bins) * tests_per_column)
        self._entries = [self._entry(())]

    def run(self) -> list[Entry]:
        """Give the rules in order, and then the default."""
        for _ in range(_ROUNDS):
            self._grow()
            for position in range(len(self._entries) - 1):
                self._polish(position)
            for rule in self._entries[:-1]:
                self._polish(self._move(rule))
            self._prune()
        return self._entries

    def class_counts(self, entries: Sequence[Entry]) -> Ints:
        """Count the rows that each entry decides, by class."""
        return self._counts_by(deciders(entries), self._classes, len(entries))

    def _counts_by(self, groups: Ints, classes: Ints, group_count: int) -> Ints:
        counts = np.bincount(groups * self._class_count + classes, minlength=group_count * self._class_count)
        return counts.reshape(group_count, self._class_count)

    def _likelihood(self, counts: Ints) -> float:
        """Give the log-likelihood of groups of rows, from each group's counts by class."""
        return float(self._n_log_n[counts].sum() - self._n_log_n[counts.sum(axis=-1)].sum())

    def _cost(self, tests: Tests) -> float:
        return sum(self._costs.item(test.column) for test in tests)

    def _entry(self, tests: Tests) -> Entry:
        fires = np.ones(len(self._classes), np.bool_)
        for test in tests:
            fires &= self._meeting(test)
        return Entry(tests, fires)

    # Growing

    def _grow(self) -> None:
        """Add the rule that gains most, until the list is full or no rule gains."""
        known_splits: dict[Tests, tuple[Ints, _Split]] = {}  # most entries decide the same rows as a step earlier
        while len(self._entries) <= self._max_rules:
            decider_of_row = deciders(self._entries)
            splits = []
            for position, (tests, _) in enumerate(self._entries):
                rows = np.flatnonzero(decider_of_row == position)
                if tests not in known_splits or not np.array_equal(known_splits[tests][0], rows):
                    known_splits[tests] = rows, self._best_new_rule(position, rows, decider_of_row)
                splits.append(known_splits[tests][1])
            position = int(np.argmax([split.gain for split in splits]))
            if splits[position].gain <= _NOISE:
                return
            self._entries.insert(position, self._entry(splits[position].tests))
            self._polish(position)

    def _best_new_rule(self, position: int, rows: Ints, decider_of_row: Ints) -> _Split:
        """Find the rule to put just before an entry: the entry's own tests, and some more."""
        own = self._entries[position].tests
        room = self._max_length - len(own)
        gain, added = self._best_split(rows, max(room, 1))
        if room or not added:
            return _Split(gain, own + added)

        # One of the entry's tests must make room. The rule may then take rows from later entries too.
        counts = self._counts_by(decider_of_row, self._classes, len(self._entries))
        to_beat = self._likelihood(counts) + self._cost(added)
        shortened = []
        for dropped in own:
            rule = self._entry((*(test for test in own if test != dropped), *added))
            overlaps = self._counts_by(decider_of_row[rule.fires], self._classes[rule.fires], len(self._entries))
            shortened.append(_Split(self._likelihood_with(position, overlaps, counts) - to_beat, rule.tests))
        return max(shortened)

    def _likelihood_with(self, position: int, overlaps: Ints, counts: Ints) -> float:
        """Give the likelihood with a rule inserted. Of each entry's `counts`, the rule fires for `overlaps`."""
        taken = overlaps[position:]
        return self._likelihood(np.vstack([counts[:position], taken.sum(axis=0), counts[position:] - taken]))

    def _best_split(self, rows: Ints, room: int) -> _Split:
        """Find at most `room` tests that best set some of these rows apart, by a beam search."""
        class_counts = np.bincount(self._classes[rows], minlength=self._class_count)
        unsplit = self._likelihood(class_counts)
        best = _Split(0.0, ())
        if -unsplit <= self._costs.min():  # even a perfect split would not pay for one test
            return best
        beam: list[tuple[Tests, Ints]] = [((), rows)]
        for _ in range(min(room, _TESTS_PER_SPLIT)):
            candidates: dict[frozenset[Test], tuple[_Split, Ints]] = {}
            for tests, meeting in beam:
                goal = Goal(self._classes[meeting], np.ones(len(meeting)), class_counts, self._n_log_n)
                for score, test in self._ranked_tests(meeting, goal, _BEAM_WIDTH):
                    split = _Split(score - self._cost(tests) - unsplit, (*tests, test))
                    candidates.setdefault(frozenset(split.tests), (split, meeting))
            beam = []
            for split, meeting in sorted(candidates.values(), key=lambda each: -each[0].gain)[:_BEAM_WIDTH]:
                beam.append((split.tests, meeting[self._meeting(split.tests[-1])[meeting]]))
                if split.gain > best.gain + _NOISE:
                    best = split
        return best

    def _ranked_tests(self, rows: Ints, goal: Goal, most: int) -> list[tuple[float, Test]]:
        """List the best tests on these rows, each with its score less its cost."""
        scores, bins = best_tests(self._cells, rows, goal)
        scores -= self._costs[:, np.newaxis]
        scores[:, 1] -= _NOISE  # of two equal tests, the plain one is easier to read than the opposite one
        ranked = []
        for place in np.argsort(-scores, axis=None, kind="stable")[:most].tolist():
            column, side = divmod(place, 2)
            if scores[column, side] > -np.inf:
                ranked.append((float(scores[column, side]), Test(column, int(bins[column, side]), bool(side))))
        return ranked

    # Improving one rule

    def _polish(self, position: int) -> None:
        """Replace or drop each test of a rule where that gains, and then try one more test."""
        decider_of_row = deciders(self._entries)
        is_reached = decider_of_row >= position
        worth = self._worth_by_entry_and_class(decider_of_row)
        fallback_of_row = deciders(self._entries[position + 1 :]) + position + 1
        gains = worth[position, self._classes] - worth[fallback_of_row, self._classes]

        tests = self._entries[position].tests
        for old in (*tests, None):
            others = tuple(test for test in tests if test != old)
            if len(others) >= self._max_length:
                continue
            rows = np.flatnonzero(is_reached & self._entry(others).fires)
            weights = gains[rows]
            goal = Goal(np.zeros(len(rows), np.int64), weights, _NO_CLASS_COUNTS, self._n_log_n)
            # The choices are in order of preference: fewer tests, and then no change.
            choices = [(float(weights.sum()), others)] if others else []
            if old is not None:
                choices.append((weights[self._meeting(old)[rows]].sum() - self._cost((old,)), tests))
            choices += [(score, (*others, test)) for score, test in self._ranked_tests(rows, goal, 1)]
            highest = max(score for score, _ in choices)
            tests = next(choice for score, choice in choices if score >= highest - _NOISE)
        self._entries[position] = self._entry(tests)

    def _worth_by_entry_and_class(self, decider_of_row: Ints) -> Floats:
        """Give what a row of each class is worth, if each entry decides the row."""
        counts = self._counts_by(decider_of_row, self._classes, len(self._entries)) + self._prior_counts
        is_hit = counts == counts.max(axis=1, keepdims=True)
        return np.asarray(np.log(counts / counts.sum(axis=1, keepdims=True)) + _WORTH_OF_A_HIT * is_hit)

    def _move(self, rule: Entry) -> int:
        """Move a rule to the position where the list scores best, and give that position."""
        old_position = next(position for position, entry in enumerate(self._entries) if entry is rule)
        del self._entries[old_position]
        decider_of_row = deciders(self._entries)
        counts = self._counts_by(decider_of_row, self._classes, len(self._entries))
        overlaps = self._counts_by(decider_of_row[rule.fires], self._classes[rule.fires], len(self._entries))

        scores = [self._likelihood_with(position, overlaps, counts) for position in range(len(self._entries))]
        is_no_better = max(scores) <= scores[old_position] + _NOISE
        position = old_position if is_no_better else int(np.argmax(scores))
        self._entries.insert(position, rule)
        return position

    def _prune(self) -> None:
        """Drop the rules that do not pay for their tests, the worst first."""
        while len(self._entries) > 1:
            entries = self._entries
            likelihood = self._likelihood(self.class_counts(entries))
            profits = []
            for position, rule in enumerate(entries[:-1]):
                without = self.class_counts(entries[:position] + entries[position + 1 :])
                profits.append(likelihood - self._likelihood(without) - self._cost(rule.tests))
            if min(profits) > 0:
                return
            del entries[int(np.argmin(profits))]
