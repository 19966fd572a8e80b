"""Ordered patterns in the language, in the form that docs/sequences.md gives."""

from collections.abc import Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.base.lists import Ints, Lists, distinct_numbers, first_equal
from xrm.kinds.patterns.arrays import AND, THEN, Patterns
from xrm.logic.formulas import Atom, Constant, Function, Variable
from xrm.model.builder import DocumentBuilder
from xrm.model.declarations import Predicate, Provenance, Referential, Source, Threshold, View
from xrm.model.document import Document


class Vocabulary(NamedTuple):
    """The predicates by which a document speaks of one kind of data."""

    individual: Predicate
    """Lists what is counted."""
    event: Predicate
    """Says which item is at which time."""
    view: View

    @property
    def predicates(self) -> tuple[Predicate, ...]:
        """The predicates of the data, and the view's."""
        return self.individual, self.event, Predicate(self.view.symbol, 1)


_SEQUENCE = Variable("s")
_START = Variable("t")

OF_SEQUENCES = Vocabulary(
    Predicate("sequence", 1), Predicate("ev", 3), View("sequences", ("s",), Atom("sequence", (_SEQUENCE,)))
)
"""Sequences are counted, and `ev(s, p, i)` says that the sequence s has the item i at the time p."""

OF_A_STREAM = Vocabulary(Predicate("moment", 1), Predicate("at", 2), View("starts", ("t",), Atom("moment", (_START,))))
"""The times at which an episode starts are counted, and `at(p, i)` says that the item i is at the time p."""


class Statement(NamedTuple):
    """Atoms, and for each pattern the rows of its atoms."""

    atoms: list[Atom]
    queries: Lists


def statement_of(patterns: Patterns, vocabulary: Vocabulary) -> Statement:
    """State each pattern as a conjunction.

    Patterns with equal links and bounds differ only in their items, so Python writes one template for each shape.
    """
    template_of_pattern, examples = _distinct_outlines(patterns)
    forms: dict[Atom | Variable, int] = {}  # a variable stands for an event at that time, of an item to be filled in
    templates = []
    for row in examples.tolist():
        links = patterns.links[patterns.items.starts[row] : patterns.items.starts[row + 1]].tolist()
        template = _template(links, patterns.max_gaps[row], patterns.windows[row], vocabulary)
        templates.append([forms.setdefault(form, len(forms)) for form in template])
    queries = Lists.from_column(pl.Series(templates, dtype=pl.List(pl.UInt32))).gather(template_of_pattern)

    all_forms = list(forms)
    is_event = np.array([isinstance(form, Variable) for form in all_forms], np.bool_)
    item_count = max(len(patterns.names), 1)
    keys = queries.cells.astype(np.int64) * item_count
    keys[is_event[queries.cells]] += patterns.items.cells
    distinct_keys = pl.Series(keys).unique().sort().to_numpy()

    names = patterns.names.to_list()
    atoms = []
    for key in distinct_keys.tolist():
        form = all_forms[key // item_count]
        atoms.append(form if isinstance(form, Atom) else _event(vocabulary, form, names[key % item_count]))
    return Statement(atoms, Lists(queries.starts, np.searchsorted(distinct_keys, keys).astype(np.uint32)))


def _distinct_outlines(patterns: Patterns) -> tuple[Ints, Ints]:
    """Number the patterns by their links and bounds, and give the first pattern that has each number."""
    links = Lists(patterns.items.starts, patterns.links).to_column()
    outlines = pl.DataFrame({"links": links, "max_gap": patterns.max_gaps, "window": patterns.windows})
    firsts = first_equal(outlines.to_struct())
    return distinct_numbers(firsts), np.flatnonzero(firsts == np.arange(len(firsts)))


def _template(links: Sequence[int], max_gap: float, window: float, vocabulary: Vocabulary) -> list[Atom | Variable]:
    """Give a pattern's atoms in reading order, with the variable of its time in place of each item's atom."""
    steps = _times_of_items(links, vocabulary)
    if not steps:
        return []
    template: list[Atom | Variable] = list(steps[0])
    for earlier, later in pairwise(steps):
        template += later
        for before, after in product(dict.fromkeys(earlier), dict.fromkeys(later)):
            template.append(Atom("<", (before, after)))
            if np.isfinite(max_gap):
                template.append(Atom("<=", (after, _plus(before, max_gap))))
    if np.isfinite(window):
        template.append(Atom("<", (steps[-1][0], _plus(steps[0][0], window))))
    return template


def _times_of_items(links: Sequence[int], vocabulary: Vocabulary) -> list[list[Variable]]:
    """Give for each step the variable of each item's time."""
    steps: list[list[Variable]] = []
    for link in links:
        if link == THEN:
            is_counted = vocabulary is OF_A_STREAM and not steps
            steps.append([_START if is_counted else Variable(f"p{len(steps)}")])
        elif link == AND:
            steps[-1].append(Variable(f"{steps[-1][0].name}_{len(steps[-1])}"))
        else:
            steps[-1].append(steps[-1][0])
    return steps


def _plus(time: Variable, amount: float) -> Function:
    return Function("+", (time, Constant(amount_text(amount), is_number=True)))


def amount_text(amount: float) -> str:
    """Spell a gap or a window as briefly as reads back, with no exponent."""
    return np.format_float_positional(amount, trim="-")


def _event(vocabulary: Vocabulary, time: Variable, item: str) -> Atom:
    holder = (_SEQUENCE,) if vocabulary is OF_SEQUENCES else ()
    return Atom(vocabulary.event.symbol, (*holder, time, Constant(item)))


def comparisons_in(atoms: Sequence[Atom]) -> list[Predicate]:
    """Give the built-in predicates that these atoms use, which a document declares like any other."""
    symbols = {atom.symbol for atom in atoms}
    return [Predicate(symbol, 2) for symbol in ("<", "<=") if symbol in symbols]


def sequence_document(
    patterns: Patterns,
    counts: Ints,
    size: int,
    *,
    minsup: float | None = None,
    sources: tuple[Source, ...] = (),
    parameters: tuple[tuple[str, str], ...] = (),
) -> Document:
    """Make the document of sequential patterns that were counted on `size` sequences.

    Example:
        >>> import numpy as np, polars as pl
        >>> patterns = xrm.plugin.Patterns.of_steps(pl.Series([[["a"], ["b", "c"]]]))
        >>> xrm.plugin.sequence_document(patterns, np.array([3]), 4).queries.select("items", "support").row(0)
        (['a', 'then b + c'], 0.75)
    """
    atoms, queries = statement_of(patterns, OF_SEQUENCES)
    builder = DocumentBuilder()
    builder.add_predicates([*OF_SEQUENCES.predicates, *comparisons_in(atoms)])
    builder.add_views([OF_SEQUENCES.view])
    builder.add_referential(Referential("r", OF_SEQUENCES.view.symbol, size=size))
    builder.add_atoms(atoms)
    return builder.build(
        provenance=(Provenance(sources=sources, parameters=parameters),),
        minsups=() if minsup is None else (Threshold(minsup, "r"),),
        query_table=pl.DataFrame({"atoms": queries.to_column(), "count": counts, "support": counts / size}),
    )
