"""Episodes and prediction rules in first-order logic, over the facts slot, event and state."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

import xrm
from xrm.plugin import (
    Atom,
    Constant,
    DeclaredAtom,
    Function,
    Predicate,
    Provenance,
    Referential,
    Threshold,
    Variable,
    View,
    conjunction,
    nested,
    rules_from_counts,
)

from .activity import Transitions
from .groups import Slots
from .traces import Trace

if TYPE_CHECKING:
    from . import Timing

_LEAST_RULE_COUNT = 3
_DECLARATIONS = """
table slot(_)
table event(_, _, _)
table state(_, _, _)
gap(h, l) :- slot(h), slot(l), h + {min_gap} <= l, l <= h + {max_gap}
was(r, s, t) :- state(r, s, p), slot(t), t = p + 1
slots(t) :- slot(t)
"""


def facts(trace: Trace, events: Slots, timing: "Timing") -> dict[str, pl.DataFrame]:
    """Slot numbers skip ahead at a break, by more than any gap, so the logic needs no word about breaks."""
    numbers = np.arange(len(trace)) + (np.cumsum(~trace.follows) - 1) * timing.gaps[1]
    pairs = pl.DataFrame(trace.pairs, {"resource": pl.String, "state": pl.String}, orient="row")

    def table(symbols: Slots) -> pl.DataFrame:
        slot, resource = np.nonzero(symbols >= 0)
        return pairs[symbols[slot, resource]].with_columns(time=numbers[slot])

    return {"slot": pl.DataFrame({"time": numbers}), "event": table(events), "state": table(trace.symbols)}


def _group_view(symbol: str, pairs: Sequence[tuple[str, str]], epsilon: int) -> View:
    lo, hi = Variable("lo"), Variable("hi")
    is_spread = epsilon > 0 and len(pairs) > 1
    first, *others = times = [Variable(f"t{n}") if is_spread else lo for n in range(1, len(pairs) + 1)]
    atoms = [Atom("event", (*map(Constant, pair), time)) for pair, time in zip(pairs, times, strict=True)]

    def at_most_after(late: Variable, early: Variable) -> Atom:
        return Atom("<=", (late, Function("+", (early, Constant(str(epsilon), is_number=True)))))

    if is_spread:
        atoms += [at_most_after(*pair) for time in others for pair in ((time, first), (first, time))]
        for end, function in (lo, "min"), (hi, "max"):
            atoms += [Atom("slot", (end,)), Atom("=", (end, Function(function, tuple(times))))]
    atoms.append(at_most_after(hi, lo) if is_spread else Atom("=", (hi, lo)))
    return View(symbol, ("lo", "hi"), conjunction(atoms))


def _worth_keeping(found: Transitions, is_basic: NDArray[np.bool_], most: int) -> NDArray[np.intp]:
    """Rules without an episode all stay, so that there is one behind every state that was seen."""
    is_kept = (found.hits >= _LEAST_RULE_COUNT) & ~is_basic
    if is_kept.sum() > most:
        least = np.partition(found.total[is_kept], -most - 1)[-most - 1] + 1
        is_kept &= found.total >= least
        logging.getLogger("xrm").info(f"For --max-rules {most}, a rule's antecedent must hold at {least:,} slots")
    return np.flatnonzero(is_kept | is_basic)


class Writer:
    """Declares each atom and view when it is first used."""

    def __init__(self, trace: Trace, members: Sequence[Sequence[int]], timing: "Timing") -> None:
        self._trace, self._members, self._timing = trace, members, timing
        self._atoms: dict[Atom, int] = {}
        self._groups: dict[int, str] = {}

    def _atom(self, symbol: str, *terms: str | Constant) -> int:
        atom = Atom(symbol, tuple(Variable(term) if isinstance(term, str) else term for term in terms))
        return self._atoms.setdefault(atom, len(self._atoms))

    def _chains(self, episodes: Slots, *, is_open: bool) -> NDArray[np.int64]:
        """Each episode's atoms, padded with -1: from start to end or, if it is open, up to a gap before t."""
        chains = np.full((len(episodes), 2 * episodes.shape[1]), -1)
        lengths = (episodes >= 0).sum(axis=1)
        for position in range(1, episodes.shape[1] + 1):
            for is_last, rows in (True, lengths == position), (False, lengths > position):
                lo = "start" if position == 1 and not is_open else f"l{position}"
                hi = "end" if is_last and not is_open else f"h{position}"
                groups, which = np.unique(episodes[rows, position - 1], return_inverse=True)
                views = [self._groups.setdefault(group, f"g{len(self._groups) + 1}") for group in groups.tolist()]
                chains[rows, 2 * position - 2] = np.array([self._atom(view, lo, hi) for view in views])[which]
                if views and hi != "end":
                    chains[rows, 2 * position - 1] = self._atom("gap", hi, "t" if is_last else f"l{position + 1}")
        return chains

    def _about(self, predicate: str, symbols: NDArray[np.intp]) -> NDArray[np.int64]:
        used, which = np.unique(symbols, return_inverse=True)
        return np.array([self._atom(predicate, *map(Constant, self._trace.pairs[n]), "t") for n in used], int)[which]

    def _queries(self, atoms: NDArray[np.int64], counts: NDArray[np.integer], **marks: object) -> pl.DataFrame:
        lists = nested(pl.Series(atoms[atoms >= 0], dtype=pl.UInt32), (atoms >= 0).sum(axis=1))
        columns = {"atoms": lists, "count": counts.astype(np.int64), "support": counts / max(len(self._trace), 1)}
        return (
            pl.DataFrame(columns)
            .with_columns(pl.lit(value).alias(name) for name, value in marks.items())
            .head(len(counts))
        )

    def episodes(self, episodes: Slots, counts: Slots, *, closed: bool) -> pl.DataFrame:
        return self._queries(self._chains(episodes, is_open=False), counts, referential=0, closed=closed or None)

    def predictions(
        self, episodes: Slots, found: Transitions, most: int, first_row: int
    ) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The rules' sides, which will stand from `first_row` of the query table, and the rules."""
        rows, symbols = _worth_keeping(found, episodes[found.episode, 0] < 0, most), len(self._trace.pairs)
        episode, before, after, hits, total = (column[rows] for column in found)
        _, firsts, antecedent = np.unique(episode * (symbols + 1) + before, return_index=True, return_inverse=True)
        outcomes, consequent = np.unique(after, return_inverse=True)
        was, has_state = np.full(len(firsts), -1), before[firsts] < symbols
        was[has_state] = self._about("was", before[firsts][has_state])
        left = np.column_stack([self._chains(episodes[episode[firsts]], is_open=True), was]), total[firsts]
        right = self._about("state", outcomes)[:, None], np.bincount(self._trace.symbols.ravel())[outcomes]
        sides = pl.concat([self._queries(*side, referential=1, auxiliary=True) for side in (left, right)])
        rules = rules_from_counts(
            antecedent, consequent + len(firsts), hits, sides["count"].to_numpy(), len(self._trace)
        )
        return sides, rules.with_columns(pl.col("antecedent", "consequent") + first_row)

    def document(self, queries: pl.DataFrame, rules: pl.DataFrame | None, minsup: float | None) -> xrm.Document:
        (min_gap, max_gap), trace = self._timing.gaps, self._trace
        declared = xrm.in_form(xrm.parse(_DECLARATIONS.format(min_gap=min_gap, max_gap=max_gap)), "full")
        views = [
            _group_view(symbol, [trace.pairs[n] for n in self._members[group]], self._timing.epsilon)
            for group, symbol in self._groups.items()
        ]
        spans = Referential("episodes", None, ("start", "end"), len(trace), counting="non-overlapped")
        return xrm.Document(
            provenance=(Provenance(sources=trace.sources, parameters=trace.settled),),
            predicates=(*declared.predicates, *(Predicate(view.symbol, 2) for view in views)),
            atoms=tuple(DeclaredAtom(f"a{row + 1}", atom) for atom, row in self._atoms.items()),
            views=(*declared.views, *views),
            referentials=(spans,) if rules is None else (spans, Referential("slots", "slots", size=len(trace))),
            minsups=() if minsup is None else (Threshold(minsup, spans.id),),
            query_table=queries,
            rule_table=pl.DataFrame() if rules is None else rules,
        )
