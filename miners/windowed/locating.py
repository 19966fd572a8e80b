"""Where in each example a document's rules hold."""

import logging

import numpy as np
import polars as pl

import xrm
from xrm.plugin import Atom, Constant, Lists, Variable, parallel_map

from ..sets.holders import bit_matrix
from .examples import Examples
from .kernels import add_responses
from .rules import windows_in

_WINDOWS_AT_ONCE = 2**13


def responses(document: xrm.Document, examples: Examples, width: int) -> pl.DataFrame:
    """For each window, its `example`, its first and last frame, and the summed confidence of the rules it holds."""
    symbols, sets = _antecedents(document)
    seen = examples.events["symbol"].unique().cast(pl.String).sort()
    symbols = xrm.plugin.respelt(symbols, seen)
    if not xrm.plugin.twins(seen) and (
        twins := xrm.plugin.twins(pl.concat([symbols, seen]).unique(maintain_order=True))
    ):
        logging.getLogger("xrm").warning(f"In the rules and in the data, {twins}; these do not match")
    weights = document.rule_table["confidence"].fill_null(0.0).to_numpy(writable=True)
    windows = windows_in(examples, symbols, width, keep_all=True)
    found, numbers = np.zeros(len(windows.example)), np.arange(len(symbols))

    def respond(start: int) -> None:
        chosen = np.arange(start, min(start + _WINDOWS_AT_ONCE, len(found)), dtype=np.uint32)
        add_responses(
            bit_matrix(windows.symbols, chosen, len(symbols), numbers, len(symbols)), sets, weights, found[start:]
        )

    list(parallel_map(respond, range(0, len(found), _WINDOWS_AT_ONCE)))
    frames = examples.events[windows.first_event].select("example", start="frame", response=found)
    end = pl.min_horizontal(pl.col("start") + width - 1, pl.col("start").max().over("example"))
    placed = frames.select("example", "start", end=end, response="response")
    # An example without a symbol has no window, but it is not left out.
    everyone = pl.DataFrame({"example": np.arange(len(examples.names), dtype=np.uint32)})
    rows = everyone.join(placed, on="example", how="left", maintain_order="left_right")
    return rows.with_columns(pl.col("response").fill_null(0.0), example=examples.names.gather(rows["example"]))


def peaks(windows: pl.DataFrame) -> pl.DataFrame:
    """For each example the window of highest response; of a run of equal ones, the middle. No response, no region."""
    response = pl.col("response")
    runs = windows.with_columns(run=pl.struct("example", "response").rle_id()).filter(
        response == response.max().over("example")
    )
    first_runs = runs.filter(pl.col("run") == pl.col("run").min().over("example")).drop("run")
    middles = first_runs.filter(pl.int_range(pl.len()).over("example") == (pl.len().over("example") - 1) // 2)
    return middles.with_columns(pl.when(response > 0).then(pl.col("start", "end")))


def _antecedents(document: xrm.Document) -> tuple[pl.Series, Lists]:
    document = xrm.in_form(document, "short")
    numbers: dict[str, int] = {}
    of_atom = np.full(len(document.atoms), -1)
    for row, declared in enumerate(document.atoms):
        match declared.atom:
            case Atom("near", (Variable("x"), Variable("f"), Constant(symbol))):
                of_atom[row] = numbers.setdefault(symbol, len(numbers))
    lists = document.query_table["atoms"].gather(document.rule_table["antecedent"])
    lengths = lists.list.len().fill_null(0).to_numpy().astype(np.int64)
    if not lengths.all() or (cells := of_atom[lists.explode().to_numpy()]).min(initial=0) < 0:
        raise xrm.InputError('to be located, every antecedent must be a set of atoms near(x, f, "symbol")')
    return pl.Series(list(numbers), dtype=pl.String), Lists(np.append(0, np.cumsum(lengths)), cells.astype(np.uint32))
