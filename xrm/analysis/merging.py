"""One document from several. Results on the same data are united; those on other data keep their own referentials."""

import logging
from collections.abc import Container, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import numpy as np
import polars as pl

from xrm.analysis.identity import Meanings, number_queries
from xrm.analysis.origins import data_of
from xrm.analysis.uniting import CONTRADICTION, unite
from xrm.base.lists import first_equal, flattened, nested
from xrm.base.messages import quoted
from xrm.checks import check
from xrm.checks.findings import QUERY, RULE, Finding, Findings, Place
from xrm.errors import InputError, InvalidDocument
from xrm.io import as_documents
from xrm.logic.formulas import Formula
from xrm.logic.renaming import Vocabulary, renamed
from xrm.model.declarations import DeclaredAtom, Predicate, Provenance, Referential, Threshold, View, own_step
from xrm.model.document import Document
from xrm.model.forms import in_form


def merge(*sources: object, same_data: bool = False, format: str | None = None) -> Document:
    """With `same_data`, results are united even where their provenance does not show equal data."""
    if not sources:
        raise InputError("there is nothing to merge")
    merger, vocabulary = _Merger(same_data), Vocabulary()
    for source in as_documents(sources, format):
        merger.add(Meanings(in_form(source, "short"), vocabulary))
    document = merger.document()
    if (findings := check(document)).total:
        raise InvalidDocument(findings.unlocated("the merged document"), CONTRADICTION)
    if merger.kept_apart:
        logging.getLogger("xrm").info(
            "The provenance does not show equal data, so the results keep separate referentials. "
            "If the data is the same, --same-data unites them."
        )
    return document


def _free(name: str, taken: Container[str]) -> str:
    return next(each for each in (name if n == 1 else f"{name}_{n}" for n in count(1)) if each not in taken)


@dataclass
class _United:
    referential: Referential
    individuals: tuple[str, ...]
    thresholds: dict[str, list[float | None]] = field(default_factory=lambda: {"minsups": [], "minconfs": []})


class _Merger:
    def __init__(self, same_data: bool) -> None:
        self._same_data, self.kept_apart = same_data, False
        self._meanings: list[Meanings] = []
        self._steps: list[Provenance] = []
        self._predicates: dict[str, Predicate] = {}
        self._views: dict[str, tuple[Hashable, View]] = {}
        self._united: dict[Hashable, _United] = {}
        self._numbers: list[list[int]] = []
        self._atoms: dict[Any, int] = {}
        self._queries: list[pl.DataFrame] = []
        self._formulas: dict[int, Formula] = {}
        self._others: dict[str, dict[Hashable, Any]] = {}

    def add(self, meanings: Meanings) -> None:
        document = meanings.document
        steps, symbols = self._add_steps(document), self._add_declarations(meanings)
        numbers = [self._add_referential(meanings, each, steps, symbols) for each in document.referentials]
        self._add_queries(document, numbers, symbols)
        self._add_claims(meanings, symbols)
        self._meanings.append(meanings)
        self._numbers.append(numbers)

    def _add_steps(self, document: Document) -> dict[str | None, str]:
        ids: dict[str | None, str] = {}
        for number, step in enumerate(document.provenance or [Provenance()]):
            if step.id or not number:
                taken = {each.id or "" for each in self._steps}
                ids[step.id] = id = _free(step.id or f"p{len(self._meanings) + 1}", taken)
                ids.setdefault(None, id)
                step = replace(step, id=id)
            self._steps.append(step)
        return ids

    def _add_declarations(self, meanings: Meanings) -> dict[str, str]:
        """Gives the new names of the views whose own are taken by something else."""
        document, symbols = meanings.document, dict[str, str]()
        by_meaning = {meaning: symbol for symbol, (meaning, _) in reversed(self._views.items())}
        for view in document.views:
            meaning, known = meanings.of_symbol(view.symbol), self._views.get(view.symbol)
            if view.symbol in self._predicates and (known is None or known[0] != meaning):
                taken = {*self._predicates, *document.predicates_by_symbol, *symbols.values()}
                symbols[view.symbol] = by_meaning.get(meaning) or _free(view.symbol, taken)
        for predicate in document.predicates:
            symbol = symbols.get(predicate.symbol, predicate.symbol)
            known_as = self._predicates.setdefault(symbol, replace(predicate, symbol=symbol))
            is_view_clash = symbol in self._views and predicate.symbol not in document.views_by_symbol
            if (
                is_view_clash
                or known_as.arity != predicate.arity
                or len({known_as.attributes, predicate.attributes} - {()}) > 1
            ):
                raise InputError(
                    f"the predicate {quoted(symbol)} is declared in two different ways, so these cannot be merged"
                )
            self._predicates[symbol] = replace(known_as, signature=known_as.attributes or predicate.signature)
        for view in document.views:
            symbol = symbols.get(view.symbol, view.symbol)
            own = View(symbol, view.variables, renamed(document.formula_of(view.query), {}, symbols))
            self._views.setdefault(symbol, (meanings.of_symbol(view.symbol), own))
        return symbols

    def _add_referential(
        self, meanings: Meanings, own: Referential, steps: dict[str | None, str], symbols: dict[str, str]
    ) -> int:
        document, meaning = meanings.document, (meanings.of_referential(own), own.counting)
        data = True if self._same_data else data_of(document, own) or object()
        # One document's referentials were kept apart for a reason.
        twins = [
            each
            for each in document.referentials
            if meanings.of_referential(each) == meaning[0] and data_of(document, each) == data
        ]
        key = meaning, data, twins.index(own) if own in twins else 0
        view = own.view and symbols.get(own.view, own.view)
        if key not in self._united:
            self.kept_apart |= any(other[0] == meaning for other in self._united)  # type: ignore[index]
            id = _free(own.id, {each.referential.id for each in self._united.values()})
            individuals = self._views[view][1].variables if view else own.variables
            self._united[key] = _United(replace(own, id=id, view=view, provenance=steps[own.provenance]), individuals)
        united = self._united[key]
        sizes = {united.referential.size, own.size} - {None}
        if len(sizes) > 1:
            message = f"one counts {united.referential.size:,} individuals, and another {own.size:,}"
            findings = Findings(
                [Finding("conflicting-counts", Place("Referential", list(self._united).index(key)), message)], 1
            )
            raise InvalidDocument(findings.unlocated("the merged document"), CONTRADICTION)
        precision = min(
            (each for each in (united.referential.precision, own.precision) if each is not None), default=None
        )
        united.referential = replace(united.referential, size=next(iter(sizes), None), precision=precision)
        for tag, values in united.thresholds.items():
            values.append(
                max((each.value for each in getattr(document, tag) if each.referential in (None, own.id)), default=None)
            )
        return list(self._united).index(key)

    def _add_queries(self, document: Document, numbers: list[int], symbols: dict[str, str]) -> None:
        table, offset = document.query_table, sum(each.height for each in self._queries)
        cells, lengths = flattened(table["atoms"])
        atoms, referential = cells.to_numpy(writable=True), table["referential"].to_numpy()
        for number, own in enumerate(document.referentials):
            variables = _permutation(
                document.individuals(own), list(self._united.values())[numbers[number]].individuals
            )
            is_ours, rows = np.repeat(referential == number, lengths), np.zeros(len(document.atoms), np.uint32)
            for row in np.flatnonzero(np.bincount(atoms[is_ours], minlength=len(rows))).tolist():
                rows[row] = self._atoms.setdefault(
                    renamed(document.atoms[row].atom, variables, symbols), len(self._atoms)
                )
            atoms[is_ours] = rows[atoms[is_ours]]
            for row in (table["atoms"].is_null() & (table["referential"] == number)).arg_true():
                self._formulas[offset + row] = renamed(document.query_formulas[table["id"][row]], variables, symbols)
        lists = pl.when(table["atoms"].is_not_null()).then(nested(pl.Series(atoms), lengths))
        self._queries.append(table.with_columns(atoms=lists, referential=np.array(numbers, np.uint32)[referential]))

    def _add_claims(self, meanings: Meanings, symbols: dict[str, str]) -> None:
        document = meanings.document

        def moved(formula: Formula) -> Formula:
            return renamed(formula, {}, symbols)

        def add(kind: str, pairs: Iterable[tuple[Hashable, Any]]) -> None:
            known = self._others.setdefault(kind, {})
            for key, value in pairs:
                if key not in known and hasattr(value, "id"):
                    value = replace(value, id=_free(value.id, {each.id for each in known.values()}))
                known.setdefault(key, value)

        for claim in document.constraints:
            add("constraints", [(meanings.of_formula(claim.formula), replace(claim, formula=moved(claim.formula)))])
        dependencies = (replace(each, symbol=symbols.get(each.symbol, each.symbol)) for each in document.dependencies)
        add("dependencies", ((replace(each, id=""), each) for each in dependencies))
        for kind in "facts", "loose_formulas", "loose_queries":
            add(kind, ((each, each) for each in map(moved, map(document.formula_of, getattr(document, kind)))))
        for kind in "attributes", "extensions":
            add(kind, ((each, each) for each in getattr(document, kind)))

    def document(self) -> Document:
        documents, united = [each.document for each in self._meanings], list(self._united.values())
        queries, same = pl.concat(self._queries), number_queries(self._meanings, self._numbers)
        is_sampled = np.array([each.referential.counting == "estimated" for each in united], np.bool_)
        offsets = np.cumsum([0, *(each.height for each in self._queries)]).tolist()
        rules = pl.concat(
            each.rule_table.with_columns(pl.col("antecedent", "consequent") + offset)
            for each, offset in zip(documents, offsets, strict=False)
        )
        left, right = (same[rules[side].to_numpy()] for side in ("antecedent", "consequent"))
        if is_sampled.any():  # each sample of a body keeps its own count
            sample = queries["count"].fill_null(-1) * is_sampled[queries["referential"].to_numpy()]
            same = first_equal(pl.DataFrame({"same": same, "sample": sample}).to_struct())
        # Which sets are maximal depends on the threshold.
        is_mixed = np.array([len(set(each.thresholds["minsups"])) > 1 for each in united], np.bool_)
        queries = queries.with_columns(
            maximal=pl.when(~pl.Series(is_mixed[queries["referential"].to_numpy()])).then("maximal")
        )
        rows = np.cumsum(same == np.arange(len(same))) - 1
        queries = unite(QUERY, queries, same, documents)
        rules = rules.with_columns(
            pl.Series(side, rows[same[rules[side].to_numpy()]]) for side in ("antecedent", "consequent")
        )
        rules = unite(RULE, rules, first_equal(left << 32 | right), documents)
        thresholds = {
            tag: tuple(
                Threshold(min(value or 0 for value in each.thresholds[tag]), each.referential.id)
                for each in united
                if None not in each.thresholds[tag]
            )
            for tag in ("minsups", "minconfs")
        }
        return Document(
            provenance=(*self._steps, own_step("merge", same_data=self._same_data or None)),
            predicates=tuple(self._predicates.values()),
            atoms=tuple(DeclaredAtom(f"a{row + 1}", atom) for atom, row in self._atoms.items()),
            views=tuple(view for _, view in self._views.values()),
            referentials=tuple(each.referential for each in united),
            query_table=queries,
            rule_table=rules.with_columns(quantifiers=None),
            query_formulas={
                queries["id"][int(rows[row])]: formula for row, formula in self._formulas.items() if same[row] == row
            },
            **thresholds,  # type: ignore[arg-type]
            **{kind: tuple(values.values()) for kind, values in self._others.items()},
        )


def _permutation(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """Maps `old` to `new`, and gives the names that this takes to the variables that had them."""
    taken, freed = ([name for name in ours if name not in theirs] for ours, theirs in [(new, old), (old, new)])
    return dict(zip(old, new, strict=True)) | dict(zip(taken, freed, strict=False))
