"""Locating each label of each example, by letting an example's labels compete for the example's windows.

A *slot* is one label of one example, and a *cell* is one window of a slot. Each round shares every window out among its
example's slots, and then weighs each rule by the share that the rule's windows won in the other examples.

The constants were chosen on the words and the faults that docs/performance.md names for that purpose.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.compiling import kernel, signed, span
from xrm.plugin import Floats, Ints, Lists, parallel_map

from ..sets.holders import bit_matrix
from ..sets.job import Bits
from .examples import Examples
from .holding import list_holders
from .ordering import places_in_order, weights_in_order
from .rules import WindowRules
from .windows import Windows, extents, windows_in

_ROUNDS = 6
_PRIOR_EXAMPLES = 8  # a rule's gain is shrunk as if so many more examples had shown no gain
_SHARPNESS = 2.6  # scales the square root of a window's summed gains into a log-odds
_TRUST_BESIDE_ORDER = 0.6  # in sharing out windows, the evidence counts for less where the order is known
_MOST_EVIDENCE = 300.0  # twice this is still below the exponent at which a double overflows
_BALANCING_STEPS = 10
# In a known order, each label has a turn of equal length. These are in turns.
_LULL_BEFORE = 0.3
_LULL_AFTER = 0.8  # longer, since an example's last windows are cut short and so crowd its end
_SPREAD = 0.7
_LOG_ODDS_IN_TURN = -1.1  # a label without evidence wins a quarter of the window in the middle of its turn
_REACH = 3  # how many windows' widths around its densest point a label's place is looked for
_TINY = 1e-300  # keeps a share that has vanished from dividing by zero


class _Cells(NamedTuple):
    """The cells, slot after slot. The slots of one label stand together, by example."""

    windows: Lists
    """Each slot's windows."""
    slot: Ints
    window: Ints
    example: Ints


class _LabelRules(NamedTuple):
    """The rules of one label."""

    sets: Lists
    counts: Floats
    confidences: Floats
    label_support: float
    """The share of the mined examples that have the label."""


def label_places(
    rules: WindowRules, examples: Examples, width: int, *, is_ordered: bool, every_window: bool
) -> pl.DataFrame:
    """Give `example` by number, `label`, `start`, `end` and `response` for each slot's place, or for every cell.

    A slot about which nothing is known has no row.
    """
    slots = _slots(examples, is_ordered)
    windows = windows_in(examples, rules.symbols, width, keep_all=True)
    frames = extents(examples, windows, width)
    centres = (frames["start"] + frames["end"]).to_numpy() / 2
    cells = _cells(slots, windows, len(examples.names))
    prior = _order_prior(slots, cells, centres) if is_ordered else np.zeros(len(cells.slot))

    trust = _TRUST_BESIDE_ORDER if is_ordered else 1.0
    weighing = _Weighing(rules, slots, cells, windows)
    evidence = np.zeros(len(cells.slot))
    shares = _shares(evidence + prior, cells, is_balanced=not is_ordered)
    for _ in range(_ROUNDS):
        evidence = np.minimum(_SHARPNESS * np.sqrt(weighing.gains(shares)), _MOST_EVIDENCE)
        shares = _shares(trust * evidence + prior, cells, is_balanced=not is_ordered)

    if every_window:
        chosen = np.arange(len(cells.slot))
    else:
        reach = _REACH * width
        if is_ordered:
            weights = weights_in_order(slots, cells.windows, np.log(shares + _TINY) + evidence)
            chosen = _places(cells.windows.starts, centres[cells.window], weights, reach)
            chosen = places_in_order(slots, cells.windows, chosen)
        else:
            chosen = _places(cells.windows.starts, centres[cells.window], shares * np.exp(evidence), reach)
        has_evidence = np.bincount(cells.example, evidence, len(examples.names)) > 0
        has_order = is_ordered & (slots["listed"].to_numpy() > 1)
        chosen = chosen[has_evidence[cells.example[chosen]] | has_order[cells.slot[chosen]]]
    of_slots = slots[cells.slot[chosen]].select("example", "position", "label")
    places = pl.concat([of_slots, frames[cells.window[chosen]]], how="horizontal")
    return places.with_columns(response=shares[chosen])


def _slots(examples: Examples, is_ordered: bool) -> pl.DataFrame:
    """Give each slot's `example`, `label` and `position`, with how many labels the example has `listed`."""
    slots = examples.listed_labels(keep_repeats=is_ordered)
    slots = slots.with_columns(listed=pl.len().over("example"), repeats=pl.len().over("example", "label"))
    return slots.sort("label", "example", "position")


def _cells(slots: pl.DataFrame, windows: Windows, example_count: int) -> _Cells:
    window_counts = np.bincount(windows.example, minlength=example_count)
    of_examples = Lists.from_lengths(window_counts, np.arange(len(windows.example)))
    of_slots = of_examples.gather(slots["example"].to_numpy()).for_kernel()
    example = windows.example[of_slots.cells].astype(np.int64)
    return _Cells(of_slots, of_slots.owners.astype(np.int64), of_slots.cells.astype(np.int64), example)


def _order_prior(slots: pl.DataFrame, cells: _Cells, centres: Floats) -> Floats:
    """Give each cell's log-odds from the order alone: a bell around the slot's turn, if the labels took equal turns."""
    centre = pl.col("centre")
    first = centre.min().over("slot")
    duration = (centre.max().over("slot") - first).clip(lower_bound=1)
    times = pl.DataFrame({"slot": cells.slot, "centre": centres[cells.window]})
    elapsed = times.select((centre - first) / duration).to_series().to_numpy()
    listed = slots["listed"].to_numpy()[cells.slot]
    turn = (slots["position"].to_numpy()[cells.slot] + 0.5 + _LULL_BEFORE) / (_LULL_BEFORE + listed + _LULL_AFTER)
    spreads_away = (elapsed - turn) * listed / _SPREAD
    return np.asarray(_LOG_ODDS_IN_TURN - spreads_away**2 / 2)


def _shares(log_odds: Floats, cells: _Cells, *, is_balanced: bool) -> Floats:
    """Share each window out among its cells and the background, whose log-odds are 0.

    Balancing gives an example's labels and its background about equal totals, so that a label with many rules does not
    take every window. The order of the labels, where known, does that job instead.
    """
    window_count = int(cells.window.max(initial=-1)) + 1
    example_of_window = np.zeros(window_count, np.int64)
    example_of_window[cells.window] = cells.example
    shares = np.exp(log_odds)
    background = np.ones(window_count)
    balancing_steps = _BALANCING_STEPS if is_balanced else 0
    for step in range(1 + balancing_steps):
        if step:
            shares /= np.bincount(cells.slot, shares)[cells.slot] + _TINY
            background /= np.bincount(example_of_window, background)[example_of_window] + _TINY
        totals = np.bincount(cells.window, shares, window_count) + background
        shares /= totals[cells.window]
        background /= totals
    return shares


class _Weighing:
    """Turns the cells' shares into the summed gains of the rules that hold in each cell."""

    def __init__(self, rules: WindowRules, slots: pl.DataFrame, cells: _Cells, windows: Windows) -> None:
        self._cells = cells
        self._windows = windows
        self._symbol_count = len(rules.symbols)
        # A label that an example lists twice has two slots, whose shares count together.
        self._repeats = slots["repeats"].to_numpy()[cells.slot]
        self._jobs: list[tuple[slice, _LabelRules]] = []
        spans = slots.with_row_index().group_by("label").agg(first=pl.min("index"), last=pl.max("index"))
        # A rule of one example has no other example to vouch for the rule.
        recurring = rules.table.with_row_index().filter(pl.col("count") > 1).join(spans, "label")
        for own in recurring.sort("index").partition_by("label"):
            starts = cells.windows.starts
            own_cells = slice(int(starts[own["first"][0]]), int(starts[own["last"][0] + 1]))
            sets = rules.sets.gather(own["index"].to_numpy()).for_kernel()
            counts = own["count"].to_numpy().astype(float)
            confidences = own["confidence"].to_numpy(writable=True)
            if own_cells.stop > own_cells.start:
                self._jobs.append((own_cells, _LabelRules(sets, counts, confidences, own["label_support"][0])))

    def gains(self, shares: Floats) -> Floats:
        gains = np.zeros(len(shares))
        label_shares = shares * self._repeats
        all_symbols = np.arange(self._symbol_count)

        def weigh(job: tuple[slice, _LabelRules]) -> None:
            own, rules = job
            chosen = self._cells.window[own].astype(np.uint32)
            bits = bit_matrix(self._windows.symbols, chosen, self._symbol_count, all_symbols)
            _add_gains(bits, rules, self._cells.example[own], label_shares[own], gains[own])

        for job in self._jobs[:1]:  # compiles the kernels here, and not in two threads
            weigh(job)
        list(parallel_map(weigh, self._jobs[1:]))
        return gains


@kernel
def _add_gains(bits: Bits, rules: _LabelRules, example: Ints, shares: Floats, gains: Floats) -> None:
    """Add to each cell of one label the gain of each rule that holds there.

    A rule's gain in one example is how far the label's share of the rule's windows, over the other examples that hold
    the set, exceeds the label's share of any window. Mined examples that are not at hand count with the usual share.
    """
    usual_share = 0.0
    for share in shares:
        usual_share += share / len(shares)
    base_rate = usual_share * rules.label_support
    holders = np.empty(len(shares), np.int64)
    share_of_run = np.empty(len(shares))
    run_starts = np.empty(len(shares) + 1, np.int64)
    for rule in range(len(rules.counts)):
        holder_count = list_holders(bits, rules.sets, rule, holders)
        runs = 0  # a run is the holders in one example
        for at in range(holder_count):
            if at == 0 or example[holders[at]] != example[holders[at - 1]]:
                run_starts[runs] = at
                share_of_run[runs] = 0.0
                runs += 1
            share_of_run[runs - 1] += shares[holders[at]]
        run_starts[runs] = holder_count

        positives = max(rules.counts[rule], runs)
        total_share = (positives - runs) * usual_share
        for run in range(runs):
            share_of_run[run] /= run_starts[run + 1] - run_starts[run]
            total_share += share_of_run[run]
        other_examples = positives / rules.confidences[rule] - 1
        for run in range(runs):
            other_share = total_share - share_of_run[run]
            gain = (other_share - other_examples * base_rate) / (other_examples + _PRIOR_EXAMPLES)
            for at in range(run_starts[run], run_starts[run + 1]):
                gains[holders[at]] += max(gain, 0.0)


@kernel
def _places(starts: Ints, centres: Floats, weights: Floats, reach: int) -> Ints:
    """Give the cell of each slot that has cells: the weighted median of the cells within reach of the densest point."""
    places = np.empty(len(starts) - 1, np.int64)
    found = 0
    for slot in range(len(starts) - 1):
        if starts[slot] == starts[slot + 1]:
            continue
        first = last = starts[slot]  # the cells within reach, from `first` up to `last`
        highest = -1.0
        for cell in span(starts, slot):
            while centres[first] < centres[cell] - reach:
                first += 1
            while last < starts[slot + 1] and centres[last] <= centres[cell] + reach:
                last += 1
            density = 0.0
            for near in range(first, last):
                density += weights[near] * (reach + 1 - abs(centres[near] - centres[cell]))
            if density > highest:
                highest = density
                places[found] = _weighted_median(weights, signed(first), signed(last))
        found += 1
    return places[:found]


@kernel
def _weighted_median(weights: Floats, first: int, last: int) -> int:
    half = 0.0
    for cell in range(first, last):
        half += weights[cell] / 2
    for cell in range(first, last - 1):
        half -= weights[cell]
        if half <= 0:
            return cell
    return last - 1
