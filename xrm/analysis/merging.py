"""One document from several. Results on the same data are united; those on other data keep their own referentials."""

import logging
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from xrm.analysis.claims import BOUNDS, MINSUP, Bound
from xrm.analysis.identity import Meanings, atom_uses, meanings_of, number_queries, paired
from xrm.analysis.origins import Origin, origins_of
from xrm.analysis.pooling import (
    Names,
    Symbols,
    pooled_claims,
    pooled_completeness,
    pooled_predictors,
    refuse_claims_on_other_data,
)
from xrm.analysis.uniting import CONTRADICTION, unite
from xrm.base.front_end import option
from xrm.base.lists import Rows, distinct_numbers, first_equal
from xrm.checks import check
from xrm.checks.findings import Finding, Findings, Place
from xrm.errors import InputError, InvalidDocument
from xrm.io import as_documents
from xrm.logic.formulas import Formula
from xrm.logic.renaming import renamed
from xrm.model.builder import DocumentBuilder
from xrm.model.declarations import Provenance, Referential, Threshold, own_step
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.model.tags import QUERY, RULE

log = logging.getLogger("xrm")
_MERGED = "the merged document"


def merge(*sources: object, same_data: bool = False, format: str | None = None) -> Document:
    """Put several results into one document.

    Args:
        *sources: Documents, or paths or frames of results.
        same_data: Whether to unite the results even where their provenance does not show equal data.
        format: The format of a source whose contents do not show the format.

    Returns:
        A document in which results about the same data are united, and other results stand side by side.

    Raises:
        InputError: A source cannot be read, or results about the same data disagree.
        InvalidDocument: The results fail a check.

    Example:
        >>> baskets = [["tea", "jam"], ["tea", "jam"], ["tea"]]
        >>> sure = xrm.mine("apriori", baskets, min_count=2, minconf=1)
        >>> likely = xrm.mine("apriori", baskets, min_count=2, minconf=0.5)
        >>> xrm.merge(sure, likely, same_data=True).rules.height
        2
    """
    if not sources:
        raise InputError("there is nothing to merge")
    inputs = meanings_of([in_form(each, "short") for each in as_documents(sources, format)])
    merger = _Merger(inputs, same_data=same_data)
    refuse_claims_on_other_data(inputs, same_data=same_data)
    document = merger.document()
    findings = check(document)
    if findings.total:
        raise InvalidDocument(findings.unlocated(_MERGED), CONTRADICTION)
    if merger.has_kept_apart and same_data:
        log.info("The data was read in different ways, so the results keep separate referentials.")
    elif merger.has_kept_apart:
        log.info(
            "The provenance does not show equal data, so the results keep separate referentials. "
            f"If the data is the same, {option('same_data', True)} unites them."
        )
    return document


@dataclass
class _Union:
    """A referential of the merged document, and what is known of the referentials that it unites."""

    row: int
    referential: Referential
    individuals: tuple[str, ...]
    origin: Origin
    bounds: dict[Bound, list[float | None]] = field(default_factory=lambda: defaultdict(list))

    def can_absorb(self, other: Referential, origin: Origin) -> bool:
        """Tell whether the data was read alike. Two labels name two groups of individuals, even in the same data."""
        labels = {self.referential.label, other.label} - {None}
        return len(labels) <= 1 and not self.origin.is_read_unlike(origin)

    def absorb(self, other: Referential, origin: Origin) -> None:
        """Take in one more referential's size and precision, and its record of how to read the data."""
        ours = self.referential
        if ours.size is not None and other.size is not None and ours.size != other.size:
            message = f"one counts {ours.size:,} individuals, and another {other.size:,}"
            findings = Findings([Finding("conflicting-counts", Place("Referential", self.row), message)], 1)
            raise InvalidDocument(findings.unlocated(_MERGED), CONTRADICTION)
        size = other.size if ours.size is None else ours.size
        coarsest = min((each.precision for each in (ours, other) if each.precision is not None), default=None)
        label = other.label if ours.label is None else ours.label
        self.referential = replace(ours, size=size, precision=coarsest, label=label)
        if origin.reading and not self.origin.reading:
            self.origin = origin
            self.referential = replace(self.referential, provenance=other.provenance)

    @property
    def has_one_minsup(self) -> bool:
        """Whether "frequent" means the same in all that is united. Two unstated thresholds may differ."""
        minsups = self.bounds[MINSUP]
        return len(minsups) == 1 or (None not in minsups and len(set(minsups)) == 1)


class _Merger:
    """Takes in the inputs one by one, and then unites the rows that mean the same."""

    def __init__(self, inputs: Sequence[Meanings], *, same_data: bool) -> None:
        self._inputs = inputs
        self._same_data = same_data
        self._builder = DocumentBuilder()
        self._symbols = Symbols(inputs)
        self._steps: list[Provenance] = []
        self._step_ids = Names()
        self._referential_ids = Names()
        self._unions: list[_Union] = []
        self._candidates: dict[Hashable, list[_Union]] = defaultdict(list)
        self._unions_by_meaning: Counter[Hashable] = Counter()
        # These have an entry for each input.
        self._renamed_views: list[dict[str, str]] = []
        self._referential_rows: list[list[int]] = []
        self._query_tables: list[pl.DataFrame] = []
        self._rule_tables: list[pl.DataFrame] = []
        # These count the rows of all the query tables, end to end.
        self._query_count = 0
        self._formulas: dict[int, Formula] = {}
        for number, meanings in enumerate(inputs, 1):
            self._add(meanings, f"p{number}")

    @property
    def has_kept_apart(self) -> bool:
        """Whether two referentials count the same individuals, and yet were not united."""
        return any(unions > 1 for unions in self._unions_by_meaning.values())

    def _add(self, meanings: Meanings, first_step_id: str) -> None:
        step_ids = self._add_steps(meanings.document, first_step_id)
        symbols = self._symbols.add(meanings)
        unions = self._add_referentials(meanings, step_ids, symbols)
        self._add_results(meanings.document, unions, symbols)
        self._renamed_views.append(symbols)
        self._referential_rows.append([union.row for union in unions])

    def _add_steps(self, document: Document, first_step_id: str) -> dict[str | None, str]:
        """Keep a document's provenance, and give each step's new id. None stands for the first step."""
        first, *later = document.provenance or [Provenance()]
        new_id = self._step_ids.take(first.id or first_step_id)
        new_ids = {None: new_id, first.id: new_id}
        self._steps.append(replace(first, id=new_id))
        for step in later:
            if step.id is None:
                self._steps.append(step)
            else:
                new_ids[step.id] = self._step_ids.take(step.id)
                self._steps.append(replace(step, id=new_ids[step.id]))
        return new_ids

    def _add_referentials(
        self, meanings: Meanings, step_ids: Mapping[str | None, str], symbols: Mapping[str, str]
    ) -> list[_Union]:
        """Give the union that each of a document's referentials joins."""
        document = meanings.document
        twins_seen: Counter[Hashable] = Counter()
        unions = []
        for own, origin in zip(document.referentials, origins_of(document), strict=True):
            meaning = meanings.of_referential(own), own.counting
            key: Hashable = object()  # equal to no other key
            if self._same_data:
                key = meaning
            elif origin.is_known:
                # One document's referentials were kept apart for a reason, so its n-th joins only another's n-th.
                twins_seen[meaning, origin] += 1
                key = meaning, origin, twins_seen[meaning, origin]
            moved = replace(own, view=own.view and symbols[own.view], provenance=step_ids[own.provenance])
            union = next((each for each in self._candidates[key] if each.can_absorb(own, origin)), None)
            if union is None:
                union = self._new_union(moved, origin)
                self._candidates[key].append(union)
                self._unions_by_meaning[meaning] += 1
            union.absorb(moved, origin)
            unions.append(union)
        for bound in BOUNDS:
            for union, value in zip(unions, bound.values(document), strict=True):
                union.bounds[bound].append(value)
        return unions

    def _new_union(self, referential: Referential, origin: Origin) -> _Union:
        individuals = self._symbols.views[referential.view].variables if referential.view else referential.variables
        named = replace(referential, id=self._referential_ids.take(referential.id))
        self._unions.append(_Union(len(self._unions), named, individuals, origin))
        return self._unions[-1]

    def _add_results(self, document: Document, unions: list[_Union], symbols: Mapping[str, str]) -> None:
        """Keep a document's tables, respelt with the variables and the views of the merged document."""
        renamings = [
            (document.individuals(own), union.individuals)
            for own, union in zip(document.referentials, unions, strict=True)
        ]
        variables = [_permutation(*renaming) for renaming in renamings]
        uses = atom_uses(document, renamings)
        atom_rows = self._builder.add_atoms(
            renamed(document.atoms[atom].atom, variables[referential], symbols)  # type: ignore[misc]
            for atom, referential in zip(uses.atoms, uses.referentials, strict=True)
        )
        atoms = uses.of_queries.renumbered(np.array(atom_rows, np.uint32)).to_column()

        table = document.query_table
        is_short = table["atoms"].is_not_null()
        for row, id, referential in table.select("id", "referential").with_row_index().filter(~is_short).iter_rows():
            formula = renamed(document.query_formulas[id], variables[referential], symbols)
            self._formulas[self._query_count + row] = formula
        referentials = np.array([union.row for union in unions], np.uint32)[document.query_referentials]
        self._query_tables.append(table.with_columns(atoms=pl.when(is_short).then(atoms), referential=referentials))
        sides = pl.col("antecedent", "consequent")
        self._rule_tables.append(document.rule_table.with_columns(sides + self._query_count, quantifiers=None))
        self._query_count += table.height

    def document(self) -> Document:
        """Make the merged document."""
        documents = [each.document for each in self._inputs]
        queries = self._without_doubtful_flags(pl.concat(self._query_tables))
        same_meaning = number_queries(self._inputs, self._referential_rows)
        same_query = self._with_samples_apart(same_meaning, queries)
        queries = unite(QUERY, queries, same_query, documents)
        query_rows = distinct_numbers(same_query)
        formulas = {
            queries["id"][int(query_rows[row])]: formula
            for row, formula in self._formulas.items()
            if same_query[row] == row
        }

        rules = pl.concat(self._rule_tables)
        antecedents = rules["antecedent"].to_numpy()
        consequents = rules["consequent"].to_numpy()
        same_rule = first_equal(paired(same_meaning[antecedents], same_meaning[consequents]))
        rules = rules.with_columns(antecedent=query_rows[antecedents], consequent=query_rows[consequents])
        rules = unite(RULE, rules, same_rule, documents)

        referential_ids = [[self._unions[row].referential.id for row in rows] for rows in self._referential_rows]

        return self._builder.build(
            provenance=(*self._steps, own_step("merge", same_data=self._same_data or None)),
            predicates=tuple(self._symbols.predicates.values()),
            views=tuple(self._symbols.views.values()),
            referentials=tuple(union.referential for union in self._unions),
            query_table=queries,
            rule_table=rules,
            completeness=pooled_completeness(documents, referential_ids, self._renamed_views),
            query_formulas=formulas,
            **{bound.field: self._thresholds(bound) for bound in BOUNDS},
            **pooled_claims(self._inputs, self._renamed_views),
            **pooled_predictors(
                documents,
                referential_ids,
                queries["id"].gather(query_rows),
                rules["id"].gather(distinct_numbers(same_rule)),
            ),
            **self._what_claims_nothing(),
        )

    def _without_doubtful_flags(self, queries: pl.DataFrame) -> pl.DataFrame:
        """Drop `maximal` where thresholds differ, since which sets are maximal depends on the threshold."""
        has_one_minsup = np.array([union.has_one_minsup for union in self._unions], np.bool_)
        is_sure = pl.Series(has_one_minsup[queries["referential"].to_numpy()])
        if queries["maximal"].filter(~is_sure).is_not_null().any():
            log.info("The inputs do not state one minsup, so the marks of maximal sets are left out.")
        return queries.with_columns(maximal=pl.when(is_sure).then("maximal"))

    def _with_samples_apart(self, same: Rows, queries: pl.DataFrame) -> Rows:
        """Part the queries of one meaning whose counts were sampled, since each sample keeps its own count."""
        is_sampled = np.array([union.referential.counting == "estimated" for union in self._unions], np.bool_)
        if not is_sampled.any():
            return same
        sample = pl.when(pl.Series(is_sampled[queries["referential"].to_numpy()])).then("count")
        return first_equal(queries.select(same=same, sample=sample).to_struct())

    def _thresholds(self, bound: Bound) -> tuple[Threshold, ...]:
        values = {union.referential.id: bound.united(union.bounds[bound]) for union in self._unions}
        return tuple(Threshold(value, id) for id, value in values.items() if value is not None)

    def _what_claims_nothing(self) -> dict[str, tuple[Any, ...]]:
        """Give the other fields of the merged document, each with every input's entries once."""
        fields: dict[str, list[Any]] = defaultdict(list)
        for meanings, symbols in zip(self._inputs, self._renamed_views, strict=True):
            document = meanings.document
            fields["attributes"] += document.attributes
            fields["extensions"] += document.extensions
            fields["loose_formulas"] += _renamed_all(document.loose_formulas, symbols)
            fields["loose_queries"] += _renamed_all(map(document.formula_of, document.loose_queries), symbols)
        return {name: tuple(dict.fromkeys(entries)) for name, entries in fields.items()}


def _renamed_all(formulas: Iterable[Formula], symbols: Mapping[str, str]) -> list[Formula]:
    return [renamed(formula, {}, symbols) for formula in formulas]


def _permutation(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """Map the old names to the new ones. A variable that had a new name gets a freed old name, so none is captured."""
    taken = [name for name in new if name not in old]
    freed = [name for name in old if name not in new]
    return dict(zip(old, new, strict=True)) | dict(zip(taken, freed, strict=False))
