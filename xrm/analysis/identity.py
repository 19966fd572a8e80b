"""Which queries and rules of several documents mean the same."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.lists import Lists, flattened
from xrm.logic.formulas import Atom, Formula
from xrm.logic.renaming import Literal, Vocabulary, shape
from xrm.model.declarations import Referential
from xrm.model.document import Document
from xrm.model.tables import has_values, measure_column, measure_names

Rows = NDArray[np.intp]
RATIOS = ("support", "confidence", "lift")


class Meanings:
    """One document's parts in a shared vocabulary. A view means its definition, whatever it is called."""

    def __init__(self, document: Document, vocabulary: Vocabulary) -> None:
        self.document, self._vocabulary, self._views = document, vocabulary, dict[str, int]()

    def of_symbol(self, symbol: str) -> Hashable:
        if (view := self.document.views_by_symbol.get(symbol)) is None:
            return symbol
        if symbol not in self._views:
            self._views[symbol] = self.of_formula(self.document.formula_of(view.query), view.variables)
        return self._views[symbol]

    def of_formula(self, formula: Formula, variables: Sequence[str] = ()) -> int:
        numbers = {name: n for n, name in enumerate(dict.fromkeys(variables))}
        return self._vocabulary.number((tuple(map(numbers.get, variables)), shape(self._literals(formula), numbers)))

    def of_referential(self, referential: Referential) -> Hashable:
        within = len(referential.variables) if referential.view is None else ("view", self.of_symbol(referential.view))
        return within, referential.counting == "non-overlapped"

    def _literals(self, formula: Formula) -> list[Literal]:
        return self._vocabulary.literals(formula, self._predicate)

    def _predicate(self, atom: Atom) -> tuple[Hashable, Atom]:
        if atom.terms and atom.terms[0].attribute is not None:
            attributes = self.document.predicates_by_symbol[atom.symbol].attributes
            terms = sorted(atom.terms, key=lambda term: term.attribute or "")
            if len(terms) == len(attributes):
                named = {term.attribute: term for term in terms}
                terms = [replace(named[name], attribute=None) for name in attributes]
            atom = Atom(atom.symbol, tuple(terms))
        return self.of_symbol(atom.symbol), atom

    def _parts(self, literals: list[Literal], bound: dict[str, int]) -> list[int]:
        """With one existential variable at most, its name cannot matter, so each literal stands alone."""
        if len({name for _, names in literals for name in names}.difference(bound)) > 1:
            return list(map(self._vocabulary.number, shape(literals, bound)))
        return [self._vocabulary.number((said, tuple(map(bound.get, names)))) for said, names in literals]

    def of_queries(self) -> tuple[Rows, NDArray[np.uint32]]:
        """Pairs of a query's row and one of its parts."""
        document, table = self.document, self.document.query_table
        cells, lengths = flattened(table["atoms"])
        atoms, owners = cells.to_numpy(), np.repeat(np.arange(table.height), lengths)
        literals = [self._literals(each.atom) for each in document.atoms]
        kinds, found = list(map(document.individuals, document.referentials)), [(owners[:0], atoms[:0])]
        for individuals in dict.fromkeys(kinds):
            bound = {name: n for n, name in enumerate(dict.fromkeys(individuals))}
            is_ours = np.array([each == individuals for each in kinds])[table["referential"].to_numpy()]
            is_hard = table["atoms"].is_null().to_numpy() | self._has_several(literals, bound, atoms, owners)
            parts = np.array([self._parts(each[:1], bound)[0] if each else 0 for each in literals], np.uint32)
            is_easy = (is_ours & ~is_hard)[owners]
            found.append((owners[is_easy], parts[atoms[is_easy]]))
            pairs = [
                (row, part)
                for row, id, members in table.with_row_index()
                .filter(is_ours & is_hard)
                .select("index", "id", "atoms")
                .rows()
                for part in self._parts(
                    self._literals(document.query_formulas[id])
                    if members is None
                    else [each for n in members for each in literals[n]],
                    bound,
                )
            ]
            found.append(
                (np.array([row for row, _ in pairs], np.intp), np.array([part for _, part in pairs], np.uint32))
            )
        return np.concatenate([rows for rows, _ in found]), np.concatenate([parts for _, parts in found])

    def _has_several(
        self, literals: list[list[Literal]], bound: dict[str, int], atoms: NDArray[np.uint32], owners: Rows
    ) -> NDArray[np.bool_]:
        """Which queries have two existential variables, or an atom that is not one literal."""
        height, numbers = self.document.query_table.height, dict[str, int]()
        own = [
            [numbers.setdefault(name, len(numbers)) for name in each[0][1] if name not in bound]
            if len(each) == 1
            else [-2, -1]
            for each in literals
        ]
        if not any(own):
            return np.zeros(height, np.bool_)
        lowest, highest = np.full(height, len(numbers)), np.full(height, -2)
        np.minimum.at(lowest, owners, np.array([min(each, default=len(numbers)) for each in own])[atoms])
        np.maximum.at(highest, owners, np.array([max(each, default=-2) for each in own])[atoms])
        return highest > lowest


def number_queries(meanings: Sequence[Meanings], referentials: Sequence[Sequence[int]]) -> Rows:
    """For the documents' queries end to end, the first that means the same. `referentials` numbers each one's."""
    owners, parts, offset = [], [], 0
    most = max((number for numbers in referentials for number in numbers), default=0) + 1
    for each, numbers in zip(meanings, referentials, strict=True):
        table, (rows, own) = each.document.query_table, each.of_queries()
        owners += [np.arange(table.height) + offset, rows + offset]
        parts += [np.array(numbers, np.uint32)[table["referential"].to_numpy()], own + np.uint32(most)]
        offset += table.height
    return Lists.sets_from_pairs(np.concatenate(owners), np.concatenate(parts), offset).first_equal()


def disagreements(
    ours: pl.DataFrame, theirs: pl.DataFrame, slack: Callable[[str], NDArray[np.float64]], tolerance: float | None
) -> pl.DataFrame:
    """`row`, `figure`, `before` and `after`, for each figure that both rows of a pair state differently.

    With a tolerance the data may have changed, so a count matters only where there is no support to compare.
    """
    names = [
        name
        for name in ("count", *RATIOS, "closed", "maximal")
        if name in ours and has_values(ours[name]) and has_values(theirs[name])
    ]
    pairs = [(name, ours[name], theirs[name]) for name in names]
    pairs += [
        (name, measure_column(ours, name), measure_column(theirs, name))
        for name in measure_names(ours)
        if has_values(theirs["measures"])
    ]
    found = [pl.DataFrame(schema={"row": pl.Int64, "figure": pl.String, "before": pl.Float64, "after": pl.Float64})]
    for name, *columns in pairs:
        before, after = (column.cast(pl.Float64).to_numpy() for column in columns)
        allowed = slack(name) + np.maximum(np.abs(before), 1) * (1e-14 + (tolerance or 0))
        if name == "count":
            has_support = (ours["support"].is_not_null() & theirs["support"].is_not_null()).to_numpy()
            allowed = np.where(has_support & (tolerance is not None), np.inf, before * (tolerance or 0))
        rows = np.flatnonzero(np.abs(before - after) > allowed)
        found.append(
            pl.DataFrame({"row": rows, "before": before[rows], "after": after[rows]}).insert_column(
                1, pl.repeat(name, len(rows), eager=True).alias("figure")
            )
        )
    return pl.concat(found).sort("row", maintain_order=True)
