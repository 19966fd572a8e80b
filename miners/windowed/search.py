"""The search for sets of symbols, which counts the examples that have a window with a set, and not the windows."""

from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.compiling import kernel, signed, span
from xrm.plugin import Codes, Ints, Mask
from xrm.splitting import Sets

from ..sets.job import COUNT, DEPTH, FREQUENT, SHARED, SIZE, SPARE, TREE_COLUMNS, Job, write_path
from ..sets.trees import Settings, grow, laid_out
from .examples import Examples
from .options import WindowedOptions
from .windows import Windows, windows_in

_HOLDERS = TREE_COLUMNS  # one more column of the tree: COUNT has a set's positives, and this has all its examples

# The columns of the tallies, which have a row for each symbol.
_WINDOWS = 0
_EXAMPLES = 1
_POSITIVES = 2
_NEXT_EXAMPLE = 3  # the number after that of the last example counted
_CURSOR = 4  # one more than where the symbol's next window is listed, so that 0 marks a symbol that is not frequent
_TALLY_COLUMNS = 5

# The columns of the children, which have a row for each symbol that extends the current set frequently.
_CHILD_SYMBOL = 0
_CHILD_EXAMPLES = 1
_CHILD_POSITIVES = 2
_CHILD_START = 3  # where the child's windows start among those of all children
_CHILD_COLUMNS = 4


class _Classes(NamedTuple):
    """Which examples are positive, and the confidence that a set needs, with these weights on the two classes."""

    is_positive: Mask
    minconf: float
    positive_weight: int
    negative_weight: int


class ConfidentSets(NamedTuple):
    """The frequent and confident sets at one threshold."""

    symbols: pl.Series
    """The frequent symbols. A set has their positions."""
    sets: Sets
    """The sets, each with its count of positive examples."""
    holders: Ints
    """For each set, its count of all examples."""
    work: int
    """How many sets were frequent, confident or not."""


class SetSearch:
    """Finds the sets that mark an example as positive, at any threshold."""

    def __init__(self, examples: Examples, positives: pl.Series, options: WindowedOptions) -> None:
        self._examples = examples
        self._width = options.window
        is_positive = np.bincount(positives, minlength=len(examples.names)) > 0
        self._classes = _Classes(is_positive, options.minconf, 1, 1)
        if options.balanced:
            self._classes = _Classes(is_positive, options.minconf, *balancing_weights(len(positives), len(is_positive)))
        in_positives = examples.events.filter(pl.col("example").is_in(positives.implode()))
        held = in_positives.select("example", "symbol").unique()["symbol"].cast(pl.String)
        self.symbol_counts = held.value_counts().sort("count", "symbol", descending=[True, False])
        """Each `symbol` and its `count` of positive examples, the commonest first."""
        self.highest_count = int(self.symbol_counts["count"].to_numpy().max(initial=0))

    def run(self, min_count: int, limit: int, max_length: int | None) -> ConfidentSets:
        """Find the sets of at least `min_count` positive examples. Raise TooMany if over `limit` sets are frequent."""
        symbols = self.symbol_counts.filter(pl.col("count") >= min_count)["symbol"]
        windows = windows_in(self._examples, symbols, self._width, keep_all=False)
        all_windows = np.arange(len(windows.example), dtype=np.uint32)

        def search_symbols(job: Job, first: int, last: int) -> bool:
            tallies = np.zeros((len(symbols), _TALLY_COLUMNS), np.int64)
            chosen = all_windows if last > first else all_windows[:0]
            return _search(job, windows, self._classes, tallies, chosen, first, last, 0)

        columns = _HOLDERS + 1
        settings = Settings(FREQUENT, len(symbols), min_count, max_length or len(symbols), limit, columns)
        branches = grow(search_symbols, settings)
        sets = laid_out(branches, np.uint32)
        # The sets are laid out by length, and otherwise in the order of their nodes.
        set_nodes = [branch.nodes[branch.nodes[:, COUNT] > 0] for branch in branches]
        nodes = np.concatenate([np.empty((0, columns), np.uint32), *set_nodes])
        holders = nodes[np.argsort(nodes[:, DEPTH], kind="stable"), _HOLDERS].astype(np.int64)
        not_confident = sum(branch.passed_over for branch in branches)
        return ConfidentSets(symbols, sets, holders, len(sets) + not_confident)


def balancing_weights(positives: int, examples: int) -> tuple[int, int]:
    """Give weights for a positive example and for a negative one, with which the two classes weigh the same."""
    negatives = examples - positives
    return max(negatives, 1), positives


@kernel
def _search(
    job: Job, windows: Windows, classes: _Classes, tallies: Ints, chosen: Codes, first: int, last: int, depth: int
) -> bool:
    """Extend the current set, which the `chosen` windows hold, by each symbol from `first` up to `last`.

    A set grows only by symbols below its last, so no set is met twice. Only the count of positives prunes the search: a
    set that is not confident is passed over, and still extended. `tallies` is all zeros between calls.
    """
    met = _tally(windows, classes.is_positive, chosen, first, last, tallies)
    children = _frequent_children(tallies, first, last, len(met), job.min_count)
    child_count = len(children) - 1
    goes_deeper = depth + 1 < job.max_length and child_count > 0
    listed = np.empty(children[child_count, _CHILD_START] if goes_deeper else 0, np.uint32)
    if goes_deeper:
        _list_windows(windows, chosen, tallies, listed)
    for met_symbol in met:
        for column in range(_TALLY_COLUMNS):
            tallies[met_symbol, column] = 0

    for child in range(child_count):
        symbol = children[child, _CHILD_SYMBOL]
        examples = children[child, _CHILD_EXAMPLES]
        positives = children[child, _CHILD_POSITIVES]
        job.path[depth] = symbol
        job.state[SHARED] = min(job.state[SHARED], depth)
        weight_for = positives * classes.positive_weight
        weight_against = (examples - positives) * classes.negative_weight
        if weight_for / (weight_for + weight_against) < classes.minconf:
            job.state[SPARE] -= 1
        elif write_path(job, depth + 1, positives):
            job.tree[job.state[SIZE] - 1, _HOLDERS] = examples
        else:
            return False
        if job.stop[0] or job.state[SPARE] < 0:
            return False

        # Only an earlier child can extend this one. But at the top, the symbols below `first` were not counted.
        if not goes_deeper or (depth > 0 and child == 0):
            continue
        bound = symbol if depth == 0 else children[child - 1, _CHILD_SYMBOL] + 1
        own_windows = listed[children[child, _CHILD_START] : children[child + 1, _CHILD_START]]
        if not _search(job, windows, classes, tallies, own_windows, 0, bound, depth + 1):
            return False
    return True


@kernel
def _tally(windows: Windows, is_positive: Mask, chosen: Codes, first: int, last: int, tallies: Ints) -> Ints:
    """Count the chosen windows and their examples for each symbol from `first` up to `last`, and give the symbols met.

    Windows come in the order of their examples, so a symbol's last example tells whether an example is new to it.
    Adding a truth value is faster here than a branch.
    """
    starts, cells = windows.symbols
    met = np.empty(last - first + 1, np.int64)
    met_count = 0
    for window in chosen:
        example = signed(windows.example[window])
        for at in span(starts, window):
            symbol = cells[at]
            if first <= symbol < last:
                met[met_count] = symbol
                met_count += tallies[symbol, _WINDOWS] == 0
                is_new_example = tallies[symbol, _NEXT_EXAMPLE] <= example
                tallies[symbol, _NEXT_EXAMPLE] = example + 1
                tallies[symbol, _WINDOWS] += 1
                tallies[symbol, _EXAMPLES] += is_new_example
                tallies[symbol, _POSITIVES] += is_new_example and is_positive[example]
    return met[:met_count]


@kernel
def _frequent_children(tallies: Ints, first: int, last: int, met_count: int, min_count: int) -> Ints:
    """Give a row for each frequent symbol, and set its cursor. A last row says only where the windows end."""
    children = np.empty((met_count + 1, _CHILD_COLUMNS), np.int64)
    child = 0
    start = 0
    for symbol in range(first, last):
        if tallies[symbol, _POSITIVES] >= min_count:
            children[child, _CHILD_SYMBOL] = symbol
            children[child, _CHILD_EXAMPLES] = tallies[symbol, _EXAMPLES]
            children[child, _CHILD_POSITIVES] = tallies[symbol, _POSITIVES]
            children[child, _CHILD_START] = start
            tallies[symbol, _CURSOR] = start + 1
            start += tallies[symbol, _WINDOWS]
            child += 1
    children[child, _CHILD_START] = start
    return children[: child + 1]


@kernel
def _list_windows(windows: Windows, chosen: Codes, tallies: Ints, listed: Codes) -> None:
    """List each chosen window under each of its symbols that has a cursor."""
    starts, cells = windows.symbols
    for window in chosen:
        for at in span(starts, window):
            cursor = tallies[cells[at], _CURSOR]
            if cursor:
                listed[cursor - 1] = window
                tallies[cells[at], _CURSOR] = cursor + 1
