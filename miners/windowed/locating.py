"""Where in each example a document's rules hold."""

import logging

import numpy as np
import polars as pl

import xrm
from xrm.compiling import intersect, kernel, popcount, signed, span
from xrm.plugin import Atom, Constant, Floats, Lists, Variable, parallel_map, respelt, twins

from ..sets.holders import bit_matrix
from ..sets.job import WORD_BITS, Bits
from .examples import Examples
from .windows import Windows, windows_in

log = logging.getLogger("xrm")

_WINDOWS_AT_ONCE = 2**13  # a kilobyte of bits for each symbol, so that a thousand symbols stay in the cache


def responses(document: xrm.Document, examples: Examples, width: int) -> pl.DataFrame:
    """Give each window's `example`, its first and last frame, and the summed confidence of the rules that it holds."""
    rule_symbols, antecedents = _antecedents(document)
    symbols = _as_the_data_spells(rule_symbols, examples)
    confidences = document.rule_table["confidence"].fill_null(0.0).to_numpy(writable=True)
    windows = windows_in(examples, symbols, width, keep_all=True)
    sums = _summed_weights(windows, len(symbols), antecedents, confidences)

    starts = examples.events[windows.first_event].select("example", start="frame", response=sums)
    last_frame = pl.col("start").max().over("example")
    end = pl.min_horizontal(pl.col("start") + width - 1, last_frame)
    placed = starts.select("example", "start", end=end, response="response")
    # An example without a symbol has no window, but it is not left out.
    everyone = pl.DataFrame({"example": np.arange(len(examples.names), dtype=np.uint32)})
    rows = everyone.join(placed, on="example", how="left", maintain_order="left_right")
    return rows.with_columns(pl.col("response").fill_null(0.0), example=examples.names.gather(rows["example"]))


def peaks(windows: pl.DataFrame) -> pl.DataFrame:
    """Give each example's window of the highest response: the middle one of the first run of such windows.

    An example without any response has no start and no end.
    """
    response = pl.col("response")
    runs = windows.with_columns(run=pl.struct("example", "response").rle_id())
    highest_runs = runs.filter(response == response.max().over("example"))
    first_runs = highest_runs.filter(pl.col("run") == pl.col("run").min().over("example")).drop("run")
    position = pl.int_range(pl.len()).over("example")
    middle = (pl.len().over("example") - 1) // 2
    middles = first_runs.filter(position == middle)
    return middles.with_columns(pl.when(response > 0).then(pl.col("start", "end")))


def _antecedents(document: xrm.Document) -> tuple[pl.Series, Lists]:
    """Give the symbols that a document names, and each rule's antecedent as positions among those symbols."""
    document = xrm.in_form(document, "short")
    positions: dict[str, int] = {}
    symbol_of_atom = np.zeros(len(document.atoms), np.uint32)
    is_about_symbol = np.zeros(len(document.atoms), np.bool_)
    for row, declared in enumerate(document.atoms):
        match declared.atom:
            case Atom("near", (Variable("x"), Variable("f"), Constant(symbol))):
                symbol_of_atom[row] = positions.setdefault(symbol, len(positions))
                is_about_symbol[row] = True
    antecedents = document.query_atoms.gather(document.antecedents)
    if not antecedents.lengths.all() or not is_about_symbol[antecedents.cells].all():
        raise xrm.InputError('to be located, every antecedent must be a set of atoms near(x, f, "symbol")')
    return pl.Series(list(positions), dtype=pl.String), antecedents.renumbered(symbol_of_atom)


def _as_the_data_spells(symbols: pl.Series, examples: Examples) -> pl.Series:
    """Respell the rules' symbols to match the data's, and warn of any that only look alike."""
    in_data = examples.events["symbol"].unique().cast(pl.String).sort()
    symbols = respelt(symbols, in_data)
    if not twins(in_data):  # reading the data has warned of those
        lookalikes = twins(pl.concat([symbols, in_data]).unique(maintain_order=True))
        if lookalikes:
            log.warning(f"In the rules and in the data, {lookalikes}; these do not match")
    return symbols


def _summed_weights(windows: Windows, symbols: int, sets: Lists, weights: Floats) -> Floats:
    """Add up for each window the weights of the sets that the window holds."""
    sums = np.zeros(len(windows.example))
    unchanged_numbers = np.arange(symbols)

    def add_from(first: int) -> None:
        chosen = np.arange(first, min(first + _WINDOWS_AT_ONCE, len(sums)), dtype=np.uint32)
        bits = bit_matrix(windows.symbols, chosen, symbols, unchanged_numbers, symbols)
        _add_weights(bits, sets, weights, sums[first:])

    list(parallel_map(add_from, range(0, len(sums), _WINDOWS_AT_ONCE)))
    return sums


@kernel
def _add_weights(bits: Bits, sets: Lists, weights: Floats, sums: Floats) -> None:
    """Add each set's weight to the windows that hold the set.

    `bits` has a row for each symbol, with a bit for each window. Its spare last row takes the AND of one set's rows.
    """
    spare = len(bits) - 1
    for number in range(len(weights)):
        for at in span(sets.starts, number):
            symbol = signed(sets.cells[at])
            so_far = symbol if at == sets.starts[number] else spare
            intersect(bits, symbol, so_far, spare)
        for word in range(bits.shape[1]):
            holders = bits[spare, word]
            while holders:
                without_lowest = holders & (holders - np.uint64(1))
                lowest = holders ^ without_lowest
                position = popcount(lowest - np.uint64(1))
                sums[WORD_BITS * word + position] += weights[number]
                holders = without_lowest
