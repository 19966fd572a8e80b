"""Which queries, views and formulas of several documents mean the same.

Whatever is said gets a number from a `Vocabulary` that the documents share. A query is then a set of such numbers,
called its parts, and two queries mean the same if their sets are equal.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from graphlib import TopologicalSorter
from itertools import repeat
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.base.lists import Codes, Lists, Mask, Rows, distinct_numbers, first_equal
from xrm.kinds.patterns.arrays import Patterns
from xrm.kinds.patterns.recognising import recognise, vocabularies_in
from xrm.logic.formulas import COMPARISONS, Atom, Formula, leaves
from xrm.logic.renaming import Literal, Vocabulary, shape
from xrm.model.declarations import Referential
from xrm.model.document import Document

_HALF_BITS = 32  # two row numbers fit side by side in one 64-bit key


class Meanings:
    """One document's parts in a shared vocabulary. A view means its definition, whatever the view is called.

    `columns` gives the order of a table's attributes that all documents are compared in.
    """

    def __init__(
        self, document: Document, vocabulary: Vocabulary, columns: Mapping[str, tuple[str, ...]] | None = None
    ) -> None:
        self.document = document
        self._vocabulary = vocabulary
        self._columns = columns or {}
        self._view_meanings: dict[str, int] = {}
        self._view_tables: dict[str, frozenset[str]] = {}
        # Each view comes after the views that it uses, so a long chain of views needs no recursion.
        for symbol in TopologicalSorter(self._views_in_views).static_order():
            view = document.views_by_symbol[symbol]
            definition = document.formula_of(view.query)
            self._view_meanings[symbol] = self.of_formula(definition, view.variables)
            self._view_tables[symbol] = self.tables_of(definition)

    @cached_property
    def _views_in_views(self) -> dict[str, list[str]]:
        views = self.document.views_by_symbol
        return {
            symbol: [used for used in symbols_of(self.document.formula_of(view.query)) if used in views]
            for symbol, view in views.items()
        }

    @cached_property
    def tables(self) -> frozenset[str]:
        """The symbols of the predicates that get their rows from the data."""
        return frozenset(self.document.predicates_by_symbol).difference(self.document.views_by_symbol, COMPARISONS)

    def tables_of(self, formula: Formula) -> frozenset[str]:
        """Give the tables that a formula reads, directly or through views."""
        symbols = symbols_of(formula)
        through_views = (self._view_tables.get(symbol, ()) for symbol in symbols)
        return self.tables.intersection(symbols).union(*through_views)

    def of_symbol(self, symbol: str) -> Hashable:
        """Give the meaning of a view's definition; any other predicate means its symbol."""
        return self._view_meanings.get(symbol, symbol)

    def of_formula(self, formula: Formula, variables: Sequence[str] = ()) -> int:
        """Give the meaning of a formula whose other free variables are existential."""
        places = _places(variables)
        head = tuple(places[name] for name in variables)
        return self._vocabulary.number((head, shape(self._literals(formula), places)))

    def of_referential(self, referential: Referential) -> Hashable:
        """Give what a referential counts. Whether the counts were sampled is no part of that."""
        definition = None if referential.view is None else self.of_symbol(referential.view)
        return definition, len(self.document.individuals(referential)), referential.counting == "non-overlapped"

    def _literals(self, formula: Formula) -> list[Literal]:
        return self._vocabulary.literals(formula, self._predicate)

    def _predicate(self, atom: Atom) -> tuple[Hashable, Atom]:
        """Give the meaning of an atom's symbol, and the atom with its terms in the shared order."""
        return self.of_symbol(atom.symbol), self._in_shared_order(atom)

    def _in_shared_order(self, atom: Atom) -> Atom:
        predicate = self.document.predicates_by_symbol.get(atom.symbol)
        if predicate is None or not predicate.attributes or not atom.terms:
            return atom
        own_order = predicate.attributes
        if len(atom.terms) < len(own_order):  # the terms are named, and stay so
            return Atom(atom.symbol, tuple(sorted(atom.terms, key=lambda term: term.attribute or "")))
        order = self._columns.get(atom.symbol, own_order)
        if atom.symbol not in self.tables or set(order) != set(own_order):
            order = own_order
        terms = {term.attribute or name: term for name, term in zip(own_order, atom.terms, strict=True)}
        return Atom(atom.symbol, tuple(replace(terms[name], attribute=None) for name in order))

    def _parts(self, literals: list[Literal], individuals: Sequence[str]) -> list[int]:
        """Number the parts of a conjunction."""
        places = _places(individuals)
        if len(_existentials(literals, individuals)) > 1:
            return list(map(self._vocabulary.number, shape(literals, places)))
        # The name of an only existential variable cannot matter, so each literal is a part by itself.
        return [self._vocabulary.number((said, tuple(map(places.get, names)))) for said, names in literals]

    def of_queries(self) -> Lists:
        """Give each query as the set of its parts.

        Ordered patterns have parts of their own. Matching their variables one by one would take time that grows
        exponentially with the repeats of an item.
        """
        document = self.document
        if not vocabularies_in(document):
            return self._of_formulas(document)
        patterns, is_pattern, _ = recognise(document)
        others = document.query_table.filter(~is_pattern)
        formulas = {id: document.query_formulas[id] for id in others.filter(pl.col("atoms").is_null())["id"]}
        of_others = self._of_formulas(replace(document, query_table=others, query_formulas=formulas))
        owners, parts = self._of_patterns(patterns)
        all_owners = np.append(owners, np.flatnonzero(~is_pattern)[of_others.owners])
        return Lists.sets_from_pairs(all_owners, np.append(parts, of_others.cells), len(is_pattern))

    def _of_patterns(self, patterns: Patterns) -> tuple[Rows, Codes]:
        """Give a part for each item: the item, its step's place and kind, and the bounds by which the step follows."""
        owners = patterns.items.owners
        steps = patterns.steps.owners
        places = patterns.step_places[steps]
        bounds = {"max_gap": patterns.max_gaps, "window": patterns.windows}
        said = pl.DataFrame(
            {
                "item": patterns.items.cells,
                "place": places,
                "is_loose": patterns.is_step_loose[steps],
                **{name: np.where(places > 0, values[owners], np.inf) for name, values in bounds.items()},
            }
        )
        firsts = first_equal(said.to_struct())
        distinct = said.filter(firsts == np.arange(len(firsts)))
        named = distinct.with_columns(item=patterns.names.gather(distinct["item"]))
        numbers = np.array([self._vocabulary.number(("step", *row)) for row in named.iter_rows()], np.uint32)
        return owners, numbers[distinct_numbers(firsts)]

    def _of_formulas(self, document: Document) -> Lists:
        """Give the parts of the queries of this document, or of a copy that has only some of the queries.

        Most queries are simple: each atom is one part, whatever stands beside the atom. Those are done in bulk.
        """
        individuals = list(map(document.individuals, document.referentials))
        uses = atom_uses(document, individuals)
        literals = [self._literals(document.atoms[row].atom) for row in uses.atoms]
        use_individuals = [individuals[row] for row in uses.referentials]

        pairs = list(zip(literals, use_individuals, strict=True))
        is_simple = document.query_table["atoms"].is_not_null().to_numpy() & _are_simple(uses.of_queries, pairs)
        only_parts = [self._parts(*pair)[0] if len(pair[0]) == 1 else 0 for pair in pairs]
        owners = uses.of_queries.owners
        is_in_simple = is_simple[owners]
        simple_parts = np.array(only_parts, np.uint32)[uses.of_queries.cells[is_in_simple]]

        other_owners: list[int] = []
        other_parts: list[int] = []
        other_rows = np.flatnonzero(~is_simple)
        others = document.query_table.select("id", "referential")[other_rows]
        others = others.with_columns(row=other_rows, uses=uses.of_queries.gather(other_rows).to_column())
        for id, referential, row, own_uses in others.iter_rows():
            if id in document.query_formulas:
                conjunction = self._literals(document.query_formulas[id])
            else:
                conjunction = [literal for use in own_uses for literal in literals[use]]
            parts = self._parts(conjunction, individuals[referential])
            other_owners.extend(repeat(row, len(parts)))
            other_parts.extend(parts)

        all_owners = np.append(owners[is_in_simple], np.array(other_owners, np.intp))
        all_parts = np.append(simple_parts, np.array(other_parts, np.uint32))
        return Lists.sets_from_pairs(all_owners, all_parts, document.query_table.height)


def symbols_of(formula: Formula) -> list[str]:
    """List the predicates that a formula names, each once."""
    return list(dict.fromkeys(leaf.symbol for leaf in leaves(formula) if isinstance(leaf, Atom)))


def _places(variables: Sequence[str]) -> dict[str, int]:
    return {name: place for place, name in enumerate(dict.fromkeys(variables))}


def _existentials(literals: list[Literal], individuals: Sequence[str]) -> set[Hashable]:
    return {name for _, names in literals for name in names}.difference(individuals)


def _are_simple(queries: Lists, atoms: list[tuple[list[Literal], tuple[str, ...]]]) -> Mask:
    """Tell which queries have one literal for each atom, and at most one existential variable in all.

    `atoms` has, for each cell of the queries, the atom's literals and the variables that are counted.
    """
    existentials = [_existentials(*atom) for atom in atoms]
    is_complex = [len(literals) != 1 or len(own) > 1 for (literals, _), own in zip(atoms, existentials, strict=True)]
    is_simple = ~queries.holds_any(np.array(is_complex, np.bool_))
    if not any(existentials):
        return is_simple
    numbers: dict[frozenset[Hashable], int] = {}
    variable_numbers = np.array([numbers.setdefault(frozenset(own), len(numbers)) for own in existentials])
    has_variable = np.array(list(map(bool, existentials)))
    variables = queries.keeping_cells(has_variable[queries.cells]).renumbered(variable_numbers).as_sets()
    return is_simple & (variables.lengths <= 1)


class AtomUses(NamedTuple):
    """The distinct uses of atoms in queries. A use is an atom, and a referential under which the atom is read."""

    atoms: list[int]
    referentials: list[int]
    of_queries: Lists
    """For each query, the numbers of its uses."""


def atom_uses(document: Document, contexts: Sequence[Hashable]) -> AtomUses:
    """Find the uses of atoms. `contexts` has a value for each referential, and the first with a value stands for all.

    The work on atoms then grows with the uses, and not with the atoms times the referentials.
    """
    firsts: dict[Hashable, int] = {}
    standing_for = np.array([firsts.setdefault(context, row) for row, context in enumerate(contexts)], np.int64)
    atoms = document.query_atoms
    keys = paired(np.repeat(standing_for[document.query_referentials], atoms.lengths), atoms.cells)
    distinct = pl.Series(keys).unique().sort().to_numpy()
    referentials, atom_rows = np.divmod(distinct, 2**_HALF_BITS)
    numbers = np.searchsorted(distinct, keys).astype(np.uint32)
    return AtomUses(atom_rows.tolist(), referentials.tolist(), Lists(atoms.starts, numbers))


def paired(left: Rows | Codes, right: Rows | Codes) -> Rows:
    """Give one key for each pair of row numbers."""
    return np.asarray(left.astype(np.int64) << _HALF_BITS | right)


def meanings_of(documents: Sequence[Document]) -> list[Meanings]:
    """Put the documents in one vocabulary. A table's attributes are taken in the order that is declared first."""
    columns: dict[str, tuple[str, ...]] = {}
    for document in documents:
        for predicate in document.predicates:
            if predicate.attributes and predicate.symbol not in document.views_by_symbol:
                columns.setdefault(predicate.symbol, predicate.attributes)
    vocabulary = Vocabulary()
    return [Meanings(document, vocabulary, columns) for document in documents]


def number_formulas(meanings: Sequence[Meanings]) -> Rows:
    """Give for the documents' queries, end to end, the first that says the same, over whichever referential."""
    return Lists.concat([each.of_queries() for each in meanings]).first_equal()


def within_referentials(formulas: Rows, meanings: Sequence[Meanings], referentials: Sequence[Sequence[int]]) -> Rows:
    """Give for each query the first with the same formula and referential. `referentials` numbers each document's."""
    numbers = [
        np.array(own, np.int64)[each.document.query_referentials]
        for each, own in zip(meanings, referentials, strict=True)
    ]
    return first_equal(paired(np.concatenate(numbers), formulas))


def number_queries(meanings: Sequence[Meanings], referentials: Sequence[Sequence[int]]) -> Rows:
    """Give for the documents' queries, end to end, the first that means the same."""
    return within_referentials(number_formulas(meanings), meanings, referentials)
