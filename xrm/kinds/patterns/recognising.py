"""Finding the ordered patterns among a document's queries, whatever their variables' names and their atoms' order."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, product
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from xrm.base.lists import Lists, Mask, Rows, distinct_numbers, first_equal
from xrm.kinds.patterns.arrays import AND, THEN, WITH, Patterns
from xrm.kinds.patterns.stating import OF_A_STREAM, OF_SEQUENCES, Vocabulary
from xrm.logic.formulas import Atom, Constant, Formula, Function, Variable
from xrm.model.declarations import Referential
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.model.shapes import base_signatures, counts_all_of

_NO_STEP = 2**32 - 1  # the step of an atom that is no event


class _Role(NamedTuple):
    """What an atom says, apart from its item."""

    kind: Literal["event", "order", "gap", "window", "other"]
    first: str = ""
    """The earlier time; or an event's sequence, which is empty in a stream."""
    second: str = ""
    """The later time, or an event's time."""
    amount: float = 0


class _Outline(NamedTuple):
    """What a query says, apart from its items."""

    steps: list[int]
    """For each atom, the step that the atom is an event of."""
    links: list[int]
    """For each atom, the link between the items of the atom's step."""
    max_gap: float = np.inf
    window: float = np.inf


class Recognised(NamedTuple):
    """A pattern for each query. A query that is no pattern has no items."""

    patterns: Patterns
    is_pattern: Mask
    atom_rows: Lists
    """For each item of each pattern, the row of the item's atom in the document's short form."""


def vocabularies_in(document: Document) -> list[Vocabulary]:
    """Give the vocabularies whose data the document speaks of. A result without any pattern may speak of no event."""
    signatures = base_signatures(document)
    found = []
    for vocabulary in OF_SEQUENCES, OF_A_STREAM:
        individual = (vocabulary.individual.symbol, vocabulary.individual.arity)
        event = (vocabulary.event.symbol, vocabulary.event.arity)
        is_empty_result = signatures == {individual} and not document.query_table.height
        if signatures >= {individual, event} or is_empty_result:
            found.append(vocabulary)
    return found


def vocabulary_of(document: Document, referential: Referential) -> Vocabulary | None:
    """Give the vocabulary of a referential that counts all the sequences, or all the times of a stream."""
    if referential.counting == "non-overlapped":
        return None
    for vocabulary in vocabularies_in(document):
        if counts_all_of(document, referential, vocabulary.individual.symbol):
            return vocabulary
    return None


def recognise(document: Document, rows: Rows | None = None) -> Recognised:
    """Read these rows of the query table, by default all, as patterns.

    Queries that differ only in their items have one outline, and Python looks only at each distinct outline.
    """
    if rows is None:
        rows = np.arange(document.query_table.height)
    if document.query_table["atoms"].gather(rows).has_nulls():
        document = in_form(document, "short")
    table = document.query_table.select("atoms", "referential")[rows]
    atoms = Lists.from_column(table["atoms"])

    roles: dict[_Role, int] = {}
    names: dict[str, int] = {}
    role_of_atom = np.zeros(len(document.atoms), np.uint32)
    item_of_atom = np.zeros(len(document.atoms), np.uint32)
    for row in np.flatnonzero(np.bincount(atoms.cells)).tolist():
        role, item = _role_and_item(document.atoms[row].atom)
        role_of_atom[row] = roles.setdefault(role, len(roles))
        if item is not None:
            item_of_atom[row] = names.setdefault(item, len(names))

    keys = pl.DataFrame({"roles": atoms.renumbered(role_of_atom).to_column(), "referential": table["referential"]})
    firsts = first_equal(keys.to_struct())
    outlines = _outlines(document, keys.filter(firsts == np.arange(len(firsts))), list(roles))
    return _filled(outlines, distinct_numbers(firsts), atoms, atoms.renumbered(item_of_atom), list(names))


def sequels_of(document: Document, rules: Rows) -> tuple[Rows, Recognised]:
    """Find the rules whose consequent is the antecedent and further steps. Give those rules, and the further steps."""
    sides = np.concatenate([document.antecedents[rules], document.consequents[rules]])
    queries, places = np.unique(sides, return_inverse=True)
    antecedents, consequents = np.split(places, 2)
    patterns, _, atom_rows = recognise(document, queries.astype(np.intp))
    is_sequential = patterns.continues(consequents, antecedents)
    antecedents = antecedents[is_sequential]
    consequents = consequents[is_sequential]

    wholes = patterns.gather(consequents)
    owners = wholes.items.owners
    step_of_item = wholes.step_places[wholes.steps.owners]
    is_further = step_of_item >= patterns.step_counts[antecedents][owners]
    further = replace(wholes, items=wholes.items.keeping_cells(is_further), links=wholes.links[is_further])
    further_atoms = atom_rows.gather(consequents).keeping_cells(is_further)
    return rules[is_sequential], Recognised(further, np.ones(further.height, np.bool_), further_atoms)


def _role_and_item(atom: Formula) -> tuple[_Role, str | None]:
    match atom:
        case Atom(">", (later, earlier)):
            return _role_and_item(Atom("<", (earlier, later)))
        case Atom(">=", (later, earlier)):
            return _role_and_item(Atom("<=", (earlier, later)))
        case Atom("ev", (Variable(sequence, None), Variable(time, None), Constant(item, None, False))):
            return _Role("event", sequence, time), item
        case Atom("at", (Variable(time, None), Constant(item, None, False))):
            return _Role("event", "", time), item
        case Atom("<", (Variable(earlier), Variable(later))):
            return _Role("order", earlier, later), None
        case Atom("<" | "<=" as sign, (Variable(later), Function("+", (Variable(earlier), Constant(amount, _, True))))):
            return _Role("window" if sign == "<" else "gap", earlier, later, float(amount)), None
    return _Role("other"), None


def _outlines(document: Document, distinct: pl.DataFrame, roles: Sequence[_Role]) -> list[_Outline]:
    """Give an outline for each row of role numbers and a referential. A query that is no pattern has no step."""
    used_rows = distinct["referential"].unique()
    vocabularies = {row: vocabulary_of(document, document.referentials[row]) for row in used_rows}
    outlines = []
    for numbers, row in distinct.iter_rows():
        vocabulary = vocabularies[row]
        outline = None
        if vocabulary is not None:
            (counted,) = document.individuals(document.referentials[row])
            outline = _outline([roles[number] for number in numbers], counted, vocabulary)
        outlines.append(outline or _Outline([_NO_STEP] * len(numbers), [WITH] * len(numbers)))
    return outlines


def _outline(roles: Sequence[_Role], counted: str, vocabulary: Vocabulary) -> _Outline | None:
    """Give the outline of a query, or None unless the atoms say exactly what a pattern says."""
    events = [role for role in roles if role.kind == "event"]
    sequence = counted if vocabulary is OF_SEQUENCES else ""
    if not events or any(role.kind == "other" for role in roles) or any(role.first != sequence for role in events):
        return None
    items_at = Counter(role.second for role in events)
    orders = {(role.first, role.second) for role in roles if role.kind == "order"}
    steps = _steps_in_order(set(items_at), orders)
    if steps is None or sequence in items_at:
        return None

    loose_times = {time for step in steps if len(step) > 1 for time in step}
    if any(items_at[time] > 1 for time in loose_times):
        return None
    gaps = {role for role in roles if role.kind == "gap"}
    windows = {role for role in roles if role.kind == "window"}
    max_gap = min((role.amount for role in gaps), default=np.inf)
    window = min((role.amount for role in windows), default=np.inf)
    if gaps and (loose_times or gaps != {_Role("gap", *order, max_gap) for order in orders}):
        return None
    if vocabulary is OF_SEQUENCES and windows:
        return None
    if vocabulary is OF_A_STREAM:
        if gaps or loose_times or steps[0] != [counted]:
            return None
        if windows and (len(steps) == 1 or windows != {_Role("window", counted, steps[-1][0], window)}):
            return None

    step_of_time = {time: number for number, step in enumerate(steps) for time in step}
    step_numbers = [step_of_time[role.second] if role.kind == "event" else _NO_STEP for role in roles]
    links = [AND if role.second in loose_times else WITH for role in roles]
    return _Outline(step_numbers, links, max_gap, window)


def _steps_in_order(times: set[str], orders: set[tuple[str, str]]) -> list[list[str]] | None:
    """Put the times in steps, if the orders say just this: each time of a step is before each time of the next."""
    followers: dict[str, list[str]] = {}
    for earlier, later in orders:
        followers.setdefault(earlier, []).append(later)
    step = sorted(times.difference(later for _, later in orders))
    steps: list[list[str]] = []
    while step and len(steps) < len(times):  # orders that go round in a circle would never end
        steps.append(step)
        step = followers.get(step[0], [])
    has_each_time_once = sorted(time for step in steps for time in step) == sorted(times)
    implied = (order for earlier, later in pairwise(steps) for order in product(earlier, later))
    implied_count = sum(len(earlier) * len(later) for earlier, later in pairwise(steps))
    return steps if has_each_time_once and implied_count == len(orders) and orders.issuperset(implied) else None


def _filled(
    outlines: list[_Outline], outline_of_query: Rows, atoms: Lists, items: Lists, names: list[str]
) -> Recognised:
    """Put each query's items into the query's outline."""

    def of_atoms(lists: list[list[int]]) -> Lists:
        return Lists.from_column(pl.Series(lists, dtype=pl.List(pl.UInt32))).gather(outline_of_query)

    steps = of_atoms([outline.steps for outline in outlines])
    is_event = steps.cells != _NO_STEP
    steps = steps.keeping_cells(is_event)
    step_keys = steps.starts[steps.owners] + steps.cells  # distinct for each step of each query, and in their order
    order = np.argsort(step_keys, kind="stable")
    positions = np.flatnonzero(is_event)[order]

    links = of_atoms([outline.links for outline in outlines]).cells[positions]
    links[np.diff(step_keys[order], prepend=-1) > 0] = THEN
    patterns = Patterns(
        names=pl.Series(names, dtype=pl.String),
        items=Lists(steps.starts, items.cells[positions]),
        links=links,
        max_gaps=np.array([outline.max_gap for outline in outlines], np.float64)[outline_of_query],
        windows=np.array([outline.window for outline in outlines], np.float64)[outline_of_query],
    )
    return Recognised(patterns, steps.lengths > 0, Lists(steps.starts, atoms.cells[positions]))
