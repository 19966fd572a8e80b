"""Episodes and prediction rules in first-order logic, over the facts slot, event and state."""

import logging
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

import xrm
from xrm.plugin import (
    Atom,
    Constant,
    DocumentBuilder,
    Function,
    Ints,
    Lists,
    Mask,
    Predicate,
    Provenance,
    Referential,
    Rows,
    Threshold,
    Variable,
    View,
    conjunction,
    option,
    rules_from_counts,
)

from .activity import Transitions, antecedent_key
from .groups import Members, events_of
from .options import TimingOptions
from .traces import NOTHING, Int32s, Trace

log = logging.getLogger("xrm")

_LEAST_RULE_COUNT = 3  # a transition that was seen once or twice is most likely chance
_DECLARATIONS = """
table slot(_)
table event(_, _, _)
table state(_, _, _)
gap(h, l) :- slot(h), slot(l), h + {min_gap} <= l, l <= h + {max_gap}
was(r, s, t) :- state(r, s, p), slot(t), t = p + 1
slots(t) :- slot(t)
"""


@lru_cache
def _declarations(min_gap: int, max_gap: int) -> xrm.Document:
    """Give the base predicates and the views of every result. Parsing them takes as long as mining a short trace."""
    return xrm.in_form(xrm.parse(_DECLARATIONS.format(min_gap=min_gap, max_gap=max_gap)), "full")


def slot_numbers(trace: Trace, timing: TimingOptions) -> Ints:
    """Number the slots. Numbers skip more than any gap at a break, so the logic needs no word about breaks."""
    _, max_gap = timing.gaps
    breaks_so_far = np.cumsum(~trace.follows) - 1
    return np.arange(len(trace)) + breaks_so_far * max_gap


def facts(trace: Trace, timing: TimingOptions) -> dict[str, pl.DataFrame]:
    """Give the rows of the predicates `slot`, `event` and `state`."""
    numbers = slot_numbers(trace, timing)
    pairs = pl.DataFrame(trace.pairs, {"resource": pl.String, "state": pl.String}, orient="row")

    def rows_of(symbols: Int32s) -> pl.DataFrame:
        slot, resource = np.nonzero(symbols != NOTHING)
        return pairs[symbols[slot, resource]].with_columns(time=numbers[slot])

    return {
        "slot": pl.DataFrame({"time": numbers}),
        "event": rows_of(events_of(trace, timing)),
        "state": rows_of(trace.symbols),
    }


class EpisodeWriter:
    """Makes a document of episodes, and then of any predictions. Each atom and view is declared when first used."""

    def __init__(self, trace: Trace, members: Members, timing: TimingOptions) -> None:
        self._trace = trace
        self._members = members
        self._epsilon = timing.epsilon
        self._view_of_group: dict[int, str] = {}
        self._queries: list[pl.DataFrame] = []
        self._rules = pl.DataFrame()

        declared = _declarations(*timing.gaps)
        self._builder = DocumentBuilder()
        self._builder.add_predicates(declared.predicates)
        self._builder.add_views(declared.views)

    def add_episodes(self, episodes: Int32s, counts: Int32s, *, closed: bool) -> None:
        """Add each episode as a query that counts its spans."""
        spans = Referential("episodes", None, ("start", "end"), len(self._trace), counting="non-overlapped")
        referential = self._builder.add_referential(spans)
        atoms = self._chain_atoms(episodes, is_antecedent=False)
        self._add_queries(atoms, counts, referential=referential, closed=closed or None)

    def add_predictions(self, episodes: Int32s, found: Transitions, max_rules: int) -> None:
        """Add the transitions that are worth keeping as rules, with their sides as auxiliary queries over the slots."""
        referential = self._builder.add_referential(Referential("slots", "slots", size=len(self._trace)))
        has_no_episode = episodes[found.episode, 0] == NOTHING
        rows = _worth_keeping(found, has_no_episode, max_rules)
        kept = Transitions(*(column[rows] for column in found))

        keys = antecedent_key(kept.episode, kept.before, len(self._trace.pairs))
        _, first_uses, antecedents = np.unique(keys, return_index=True, return_inverse=True)
        atoms = self._antecedent_atoms(episodes[kept.episode[first_uses]], kept.before[first_uses])
        antecedents += self._add_queries(atoms, kept.total[first_uses], referential=referential, auxiliary=True)

        outcomes, consequents = np.unique(kept.after, return_inverse=True)
        atoms = self._state_atoms("state", outcomes)[:, None]
        outcome_counts = np.bincount(self._trace.symbols.ravel())[outcomes]
        consequents += self._add_queries(atoms, outcome_counts, referential=referential, auxiliary=True)

        query_counts = np.concatenate([queries["count"].to_numpy() for queries in self._queries])
        self._rules = rules_from_counts(antecedents, consequents, kept.hits, query_counts, len(self._trace))

    def document(self, minsup: float | None, parameters: Sequence[tuple[str, str]]) -> xrm.Document:
        """Make the document of all that was added. The parameters are recorded after the ones that read the trace."""
        return self._builder.build(
            provenance=(Provenance(sources=self._trace.sources, parameters=(*self._trace.settled, *parameters)),),
            minsups=() if minsup is None else (Threshold(minsup, "episodes"),),
            query_table=pl.concat(self._queries, how="diagonal_relaxed"),
            rule_table=self._rules,
        )

    def _add_queries(self, atoms: Ints, counts: NDArray[np.integer], **marks: int | None) -> int:
        """Add a query for each padded row of atoms, and give the row of the first. `marks` are columns of one value."""
        first_row = sum(queries.height for queries in self._queries)
        is_atom = atoms != NOTHING
        columns = {
            "atoms": Lists.from_lengths(is_atom.sum(axis=1), atoms[is_atom]).to_column(),
            "count": counts.astype(np.int64),
            "support": counts / max(len(self._trace), 1),
        }
        marked = {name: pl.repeat(value, len(counts), eager=True) for name, value in marks.items()}
        self._queries.append(pl.DataFrame(columns | marked))
        return first_row

    def _antecedent_atoms(self, episodes: Int32s, before: Ints) -> Ints:
        """Give each antecedent's atoms, padded with NOTHING: its episode's, and one for the symbol before."""
        needs_symbol = before < len(self._trace.pairs)
        was = np.full(len(before), NOTHING)
        was[needs_symbol] = self._state_atoms("was", before[needs_symbol])
        return np.column_stack([self._chain_atoms(episodes, is_antecedent=True), was])

    def _chain_atoms(self, episodes: Int32s, *, is_antecedent: bool) -> Ints:
        """Give each episode's atoms, padded with NOTHING: a group, a gap, a group, and so on.

        Group n lies from `ln` to `hn`. But an episode on its own runs from `start` to `end`, and an antecedent has a
        last gap that leads to the slot `t`.
        """
        level = episodes.shape[1]
        group_atoms = np.full(episodes.shape, NOTHING)
        gap_atoms = np.full(episodes.shape, NOTHING)
        lengths = (episodes != NOTHING).sum(axis=1)
        for column in range(level):
            n = column + 1
            lo = "start" if n == 1 and not is_antecedent else f"l{n}"
            ends_here = lengths == n
            if ends_here.any():
                hi = f"h{n}" if is_antecedent else "end"
                group_atoms[ends_here, column] = self._group_atoms(episodes[ends_here, column], lo, hi)
                if is_antecedent:
                    gap_atoms[ends_here, column] = self._atom("gap", Variable(hi), Variable("t"))
            goes_on = lengths > n
            if goes_on.any():
                group_atoms[goes_on, column] = self._group_atoms(episodes[goes_on, column], lo, f"h{n}")
                gap_atoms[goes_on, column] = self._atom("gap", Variable(f"h{n}"), Variable(f"l{n + 1}"))
        return np.dstack([group_atoms, gap_atoms]).reshape(len(episodes), 2 * level)

    def _group_atoms(self, groups: Int32s, lo: str, hi: str) -> Ints:
        """Give for each group the atom which says that the group occurs from the variable `lo` to the variable `hi`."""
        distinct, which = np.unique(groups, return_inverse=True)
        atoms = [self._atom(self._view(group), Variable(lo), Variable(hi)) for group in distinct.tolist()]
        return np.array(atoms, np.int64)[which]

    def _state_atoms(self, predicate: str, symbols: Ints) -> Ints:
        """Give for each symbol the atom of this predicate about the symbol and the slot `t`."""
        distinct, which = np.unique(symbols, return_inverse=True)
        pairs = [self._trace.pairs[symbol] for symbol in distinct]
        atoms = [self._atom(predicate, Constant(resource), Constant(state), Variable("t")) for resource, state in pairs]
        return np.array(atoms, np.int64)[which]

    def _atom(self, predicate: str, *terms: Variable | Constant) -> int:
        return self._builder.add_atom(Atom(predicate, terms))

    def _view(self, group: int) -> str:
        """Give the symbol of a group's view, and declare the view if it is new."""
        if group not in self._view_of_group:
            symbol = f"g{len(self._view_of_group) + 1}"
            pairs = [self._trace.pairs[member] for member in self._members[group]]
            self._builder.add_predicates([Predicate(symbol, 2)])
            self._builder.add_views([View(symbol, ("lo", "hi"), conjunction(_occurrence(pairs, self._epsilon)))])
            self._view_of_group[group] = symbol
        return self._view_of_group[group]


def _occurrence(pairs: Sequence[tuple[str, str]], epsilon: int) -> list[Atom]:
    """Say in atoms that an event of each resource and state starts from `lo` to `hi`, which are at most ε apart."""
    lo = Variable("lo")
    hi = Variable("hi")

    def event(pair: tuple[str, str], time: Variable) -> Atom:
        return Atom("event", (*map(Constant, pair), time))

    def at_most_epsilon_after(late: Variable, early: Variable) -> Atom:
        return Atom("<=", (late, Function("+", (early, Constant(str(epsilon), is_number=True)))))

    if epsilon == 0 or len(pairs) == 1:
        return [*(event(pair, lo) for pair in pairs), Atom("=", (hi, lo))]

    times = tuple(Variable(f"t{n}") for n in range(1, len(pairs) + 1))
    atoms = list(map(event, pairs, times))
    # These bounds follow from the last atom, but they keep the join small when the view is counted.
    for time in times[1:]:
        atoms += [at_most_epsilon_after(time, times[0]), at_most_epsilon_after(times[0], time)]
    atoms += [Atom("slot", (lo,)), Atom("=", (lo, Function("min", times)))]
    atoms += [Atom("slot", (hi,)), Atom("=", (hi, Function("max", times)))]
    atoms.append(at_most_epsilon_after(hi, lo))
    return atoms


def _worth_keeping(found: Transitions, has_no_episode: Mask, max_rules: int) -> Rows:
    """Choose the transitions that become rules.

    Transitions without an episode all stay, so that there is a rule behind every state that was seen.
    """
    is_kept = (found.hits >= _LEAST_RULE_COUNT) & ~has_no_episode
    if is_kept.sum() > max_rules:
        first_too_many = -max_rules - 1  # counted from the commonest antecedent
        least_total = np.partition(found.total[is_kept], first_too_many)[first_too_many] + 1
        is_kept &= found.total >= least_total
        log.info(f"For {option('max_rules', max_rules)}, a rule's antecedent must hold at {least_total:,} slots")
    return np.flatnonzero(is_kept | has_no_episode)
