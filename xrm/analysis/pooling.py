"""The declarations of several documents as those of one: names that do not clash, and claims that stay true."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NoReturn

import polars as pl

from xrm.analysis.claims import DATA_CLAIMS, FACTS, DataClaim
from xrm.analysis.identity import Meanings
from xrm.analysis.origins import Origin, origin_at, origins_of
from xrm.base.front_end import option
from xrm.base.messages import quoted
from xrm.errors import InputError
from xrm.logic.renaming import renamed
from xrm.model.completeness import Completeness
from xrm.model.declarations import Predicate, View
from xrm.model.document import Document
from xrm.model.predictors import DecisionList, Predictor, Tally


class Names:
    """Hands out names that are not taken: the one that is asked for, or else that name with a suffix."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)
        self._last_suffixes: dict[str, int] = {}

    def take(self, wanted: str) -> str:
        """Give a free name, which is then taken."""
        name = wanted
        while name in self._taken:
            suffix = self._last_suffixes.get(wanted, 1) + 1
            self._last_suffixes[wanted] = suffix
            name = f"{wanted}_{suffix}"
        self._taken.add(name)
        return name


class Symbols:
    """The predicates and views of the merged document. A table keeps its name, which the data knows it by."""

    def __init__(self, inputs: Sequence[Meanings]) -> None:
        self.predicates: dict[str, Predicate] = {}
        self.views: dict[str, View] = {}
        self._names = Names(symbol for each in inputs for symbol in each.tables)
        self._view_symbols: dict[Hashable, str] = {}

    def add(self, meanings: Meanings) -> dict[str, str]:
        """Declare a document's predicates, and give the name that each of its views gets."""
        document = meanings.document
        symbols = {view.symbol: self._view_symbol(meanings, view) for view in document.views}
        for predicate in document.predicates:
            self._declare(replace(predicate, symbol=symbols.get(predicate.symbol, predicate.symbol)))
        for view in document.views:
            symbol = symbols[view.symbol]
            definition = renamed(document.formula_of(view.query), {}, symbols)
            self.views.setdefault(symbol, View(symbol, view.variables, definition))
        return symbols

    def _view_symbol(self, meanings: Meanings, view: View) -> str:
        attributes = meanings.document.predicates_by_symbol[view.symbol].attributes
        key = view.symbol, attributes, meanings.of_symbol(view.symbol)
        if key not in self._view_symbols:
            self._view_symbols[key] = self._names.take(view.symbol)
        return self._view_symbols[key]

    def _declare(self, predicate: Predicate) -> None:
        known = self.predicates.setdefault(predicate.symbol, predicate)
        have_other_names = known.attributes and predicate.attributes and known.attributes != predicate.attributes
        if known.arity != predicate.arity or have_other_names:
            raise InputError(
                f"the predicate {quoted(predicate.symbol)} is declared in two different ways, so these cannot be merged"
            )
        # Names find their columns in any order, whereas an arity takes the columns as they stand.
        if predicate.arity > 1 and bool(known.attributes) != bool(predicate.attributes):
            names = ", ".join(known.attributes or predicate.attributes)
            raise InputError(
                f"one input names the attributes of {quoted(predicate.symbol)}, and another gives only an arity, so "
                f"their columns may be in different orders. Declare {quoted(f'{predicate.symbol}({names})')} in both"
            )
        if predicate.attributes:
            self.predicates[predicate.symbol] = predicate


def pooled_claims(inputs: Sequence[Meanings], symbols: Sequence[Mapping[str, str]]) -> dict[str, tuple[Any, ...]]:
    """Give each claim about the data once, under its field of `Document`. `symbols` renames each input's views."""
    fields = {}
    for kind in DATA_CLAIMS:
        ids = Names()
        said: set[Hashable] = set()
        claims = []
        for meanings, own_symbols in zip(inputs, symbols, strict=True):
            for claim in kind.stated_by(meanings.document):
                parts = kind.parts(claim, meanings)
                if parts <= said:
                    continue
                said |= parts
                pooled = kind.renamed(claim, own_symbols)
                id = kind.id(claim)
                claims.append(pooled if id is None else replace(pooled, id=ids.take(id)))
        fields[kind.field] = tuple(claims)
    return fields


def pooled_completeness(
    documents: Sequence[Document], referential_ids: Sequence[Sequence[str]], symbols: Sequence[Mapping[str, str]]
) -> tuple[Completeness, ...]:
    """Give the completeness claims that no other implies. Merging only adds results, so every claim stays true.

    `referential_ids` gives, for each document, the id that each of its referentials has in the merged document.
    """
    by_referential: dict[str, list[Completeness]] = {}
    for document, new_ids, new_symbols in zip(documents, referential_ids, symbols, strict=True):
        for claim in document.completeness:
            referential = new_ids[document.referential_rows[claim.referential]]
            moved = replace(claim, referential=referential, symbol=new_symbols.get(claim.symbol, claim.symbol))
            kept = by_referential.get(referential, [])
            if not any(each.implies(moved) for each in kept):
                by_referential[referential] = [*(each for each in kept if not moved.implies(each)), moved]
    return tuple(claim for claims in by_referential.values() for claim in claims)


def pooled_predictors(
    documents: Sequence[Document], referential_ids: Sequence[Sequence[str]], query_ids: pl.Series, rule_ids: pl.Series
) -> dict[str, tuple[Any, ...]]:
    """Give each predictor once, under its field of `Document`.

    `query_ids` and `rule_ids` give the new id of each row of the documents' tables, end to end.
    """
    distinct: dict[Predictor, str] = {}  # from a predictor without its id, to the id that it first had
    for document, new_ids in zip(documents, referential_ids, strict=True):
        if document.predictors:
            queries = dict(zip(document.query_table["id"], query_ids, strict=False))
            rules = dict(zip(document.rule_table["id"], rule_ids, strict=False))
            for predictor in document.predictors:
                referential = new_ids[document.referential_rows[predictor.referential]]
                moved = replace(_with_new_ids(predictor, queries, rules), id="", referential=referential)
                distinct.setdefault(moved, predictor.id)
        query_ids = query_ids[document.query_table.height :]
        rule_ids = rule_ids[document.rule_table.height :]
    ids = Names()
    predictors = [replace(predictor, id=ids.take(id)) for predictor, id in distinct.items()]
    return {
        "decision_lists": tuple(each for each in predictors if isinstance(each, DecisionList)),
        "weighted_models": tuple(each for each in predictors if not isinstance(each, DecisionList)),
    }


def _with_new_ids(predictor: Predictor, queries: Mapping[str, str], rules: Mapping[str, str]) -> Predictor:
    if isinstance(predictor, DecisionList):
        otherwise = predictor.otherwise and queries[predictor.otherwise]
        # Two rules may have been united. The second could never have decided.
        rule_tallies: dict[str, Tally] = {}
        for id, tally in zip(predictor.rules, predictor.tallies, strict=False):
            rule_tallies.setdefault(rules[id], tally)
        tallies = (*rule_tallies.values(), *predictor.tallies[len(predictor.rules) :])
        return replace(predictor, rules=tuple(rule_tallies), otherwise=otherwise, tallies=tallies)
    weights: dict[str, float] = {}
    for id, weight in predictor.weights:
        weights[rules[id]] = weights.get(rules[id], 0) + weight
    intercepts = tuple((queries[id], intercept) for id, intercept in predictor.intercepts)
    return replace(predictor, intercepts=intercepts, weights=tuple(weights.items()))


def refuse_claims_on_other_data(inputs: Sequence[Meanings], *, same_data: bool) -> None:
    """Raise if the merged document would claim of one input's data what only another input says.

    A fact, a dependency or a constraint belongs to no referential, so it is about every result that shares its tables.
    """
    origins = [_only_origin(each.document) for each in inputs]
    for kind in DATA_CLAIMS:
        claiming = [number for number, each in enumerate(inputs) if kind.stated_by(each.document)]
        if not claiming:
            continue
        for other_number, other in enumerate(inputs):
            # Facts that are themselves the data are complete, so one more fact makes them other data.
            if same_data and not (kind is FACTS and _may_count_its_facts(other.document)):
                continue
            said = kind.said_by(other)
            for number in claiming:
                is_same_data = origins[number] is not None and origins[number] == origins[other_number]
                if number == other_number or is_same_data:
                    continue
                ours = inputs[number]
                for claim in kind.stated_by(ours.document):
                    shares_a_table = not other.tables.isdisjoint(ours.tables_of(kind.subject(claim)))
                    if shares_a_table and not kind.parts(claim, ours) <= said:
                        _refuse(kind, claim, number, other_number, other.document)


def _only_origin(document: Document) -> Origin | None:
    """Give the origin of all the document's results; or None if it is not known, or if there are several."""
    origin, *others = set(origins_of(document)) or [origin_at(document, 0)]
    return origin if origin.is_known and not others else None


def _may_count_its_facts(document: Document) -> bool:
    """Tell whether the document has figures or claims, and names no data for them but its own facts."""
    names_data = any(step.sources for step in document.provenance if step.algorithm != "convert")
    needs_data = document.referentials or any(kind.stated_by(document) for kind in DATA_CLAIMS if kind is not FACTS)
    return bool(document.facts and needs_data and not names_data)


def _refuse(kind: DataClaim[Any], claim: object, number: int, other_number: int, other: Document) -> NoReturn:
    problem = (
        f"input {number + 1} states the {kind.noun} {quoted(kind.text(claim))}, and input {other_number + 1} does not"
    )
    if kind is FACTS and _may_count_its_facts(other):
        raise InputError(
            f"{problem}. The facts of input {other_number + 1} are its data, so more facts could make it false; "
            "these cannot be merged"
        )
    raise InputError(
        f"{problem}. Merged, it would be claimed of the data of both, which the provenance does not show to be equal. "
        f"If the data is the same, add {option('same_data', True)}"
    )
