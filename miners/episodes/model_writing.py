"""Weighted models in first-order logic, over the facts past and ahead."""

import json
from collections.abc import Sequence
from functools import cache
from itertools import groupby

import numpy as np
import polars as pl

import xrm
from xrm.plugin import (
    Atom,
    Constant,
    DocumentBuilder,
    Ints,
    Lists,
    Predicate,
    Referential,
    Variable,
    View,
    WeightedModel,
    number_text,
    rules_from_counts,
)

from .clues import LEARNT_SLOTS, Clue, Condition, History, learnt_slots, reach_of, recorded_percentiles
from .learning import Model
from .traces import Trace

_SLOT = Variable("t")
_DECLARATIONS = """
table past(_, _, _, _)
table ahead(_, _)
above(r, c, x, t) :- past(r, c, v, t), v > x
atmost(r, c, x, t) :- past(r, c, v, t), v <= x
"""


@cache
def _declarations() -> xrm.Document:
    return xrm.in_form(xrm.parse(_DECLARATIONS), "full")


def with_models(document: xrm.Document, trace: Trace, models: Sequence[Model]) -> xrm.Document:
    """Add the models to a document of episodes that has no rules. The models come sorted by their slots ahead."""
    writer = _ModelWriter(document, trace)
    for ahead, own_models in groupby(models, key=lambda model: model.ahead):
        writer.add(ahead, list(own_models))
    return writer.document()


class _ModelWriter:
    """Adds a referential for each number of slots ahead, and over each referential a model for each resource."""

    def __init__(self, document: xrm.Document, trace: Trace) -> None:
        self._trace = trace
        self._queries = [document.query_table]
        self._query_count = document.query_table.height
        self._rules: list[pl.DataFrame] = []
        self._rule_count = 0
        self._models: list[WeightedModel] = []
        self._atom_of: dict[Condition, int] = {}

        declared = _declarations()
        self._builder = DocumentBuilder(document)
        self._builder.add_predicates(declared.predicates)
        self._builder.add_views(declared.views)

    def add(self, ahead: int, models: list[Model]) -> None:
        """Add the models that look this many slots ahead."""
        name = f"ahead{ahead}"
        slots = learnt_slots(self._trace, ahead)
        self._builder.add_predicates([Predicate(name, 1)])
        self._builder.add_views([View(name, ("t",), Atom("ahead", (_number(ahead), _SLOT)))])
        referential = self._builder.add_referential(Referential(name, name, size=len(slots)))

        # The first queries are the outcomes, one for each symbol. Two resources' models may share an antecedent.
        outcomes = [Atom("state", (*map(Constant, pair), _SLOT)) for pair in self._trace.pairs]
        atom_lists = [[atom] for atom in self._builder.add_atoms(outcomes)]
        counts = np.bincount(self._trace.symbols[slots].ravel(), minlength=len(outcomes)).tolist()
        query_of: dict[tuple[Condition, ...], int] = {}
        queries_of_models = []
        for model in models:
            queries = np.zeros(len(model.antecedents), np.int64)
            totals = model.counts.sum(axis=1).tolist()
            for row in np.flatnonzero(model.weights.any(axis=1)).tolist():
                antecedent = model.antecedents[row]
                if antecedent not in query_of:
                    query_of[antecedent] = len(atom_lists)
                    atom_lists.append(list(map(self._atom, antecedent)))
                    counts.append(totals[row])
                queries[row] = query_of[antecedent]
            queries_of_models.append(queries)

        query_counts = np.array(counts, np.int64)
        for model, queries in zip(models, queries_of_models, strict=True):
            self._add_model(model, name, queries, query_counts, len(slots))
        self._add_queries(atom_lists, query_counts, referential, len(slots))

    def _add_model(self, model: Model, referential: str, queries: Ints, query_counts: Ints, size: int) -> None:
        """Add a model and its rules. Queries are numbered from the first of the referential, which is not added yet."""
        rows, states = np.nonzero(model.weights)
        first_symbol = int(self._trace.first_symbols[model.resource])
        rules = rules_from_counts(queries[rows], first_symbol + states, model.counts[rows, states], query_counts, size)
        rule_ids = _ids("r", self._rule_count, len(rows))
        rules = rules.with_columns(pl.col("antecedent", "consequent") + self._query_count, id=rule_ids)
        self._rules.append(rules)
        self._rule_count += len(rows)

        outcome_ids = _ids("q", self._query_count + first_symbol, len(model.intercepts))
        intercepts = tuple(zip(outcome_ids.to_list(), model.intercepts.tolist(), strict=True))
        weights = tuple(zip(rule_ids.to_list(), model.weights[rows, states].tolist(), strict=True))
        id = f"{referential}-resource{model.resource + 1}"
        self._models.append(WeightedModel(id, referential, intercepts, weights, "softmax"))

    def _add_queries(self, atom_lists: list[list[int]], counts: Ints, referential: int, size: int) -> None:
        lengths = np.array([len(atoms) for atoms in atom_lists])
        cells = np.array([atom for atoms in atom_lists for atom in atoms])
        columns = {
            "id": _ids("q", self._query_count, len(counts)),
            "atoms": Lists.from_lengths(lengths, cells).to_column(),
            "count": counts,
            "support": counts / size if size else None,
        }
        self._queries.append(pl.DataFrame(columns).with_columns(referential=referential, auxiliary=True))
        self._query_count += len(counts)

    def _atom(self, condition: Condition) -> int:
        if condition not in self._atom_of:
            clue, is_above, bound = condition
            terms = Constant(clue.resource), Constant(clue.text), _number(bound), _SLOT
            self._atom_of[condition] = self._builder.append_atom(Atom("above" if is_above else "atmost", terms))
        return self._atom_of[condition]

    def document(self) -> xrm.Document:
        """Make the document of the episodes and all the models."""
        return self._builder.build(
            query_table=pl.concat(self._queries, how="diagonal_relaxed"),
            rule_table=pl.concat(self._rules, how="diagonal_relaxed"),
            weighted_models=tuple(self._models),
        )


def _number(value: float) -> Constant:
    return Constant(number_text(float(value)), is_number=True)


def _ids(prefix: str, before: int, count: int) -> pl.Series:
    """Give the ids of the `count` rows that follow `before` rows. An id is the prefix and the row's number from 1."""
    return prefix + pl.int_range(before + 1, before + count + 1, eager=True).cast(pl.String)


def model_facts(trace: Trace, numbers: Ints, parameters: Sequence[tuple[str, str]]) -> dict[str, pl.DataFrame]:
    """Give the rows of the predicates `past` and `ahead`, as far as the document's logic asks for those rows.

    `numbers` has each slot's number. The parameters include the ones that the kind of result reads off the logic.
    """
    stated = dict(parameters)
    clues = [Clue.parse(resource, text) for resource, text in json.loads(stated.get("stated-clues", "[]"))]
    aheads = json.loads(stated.get("stated-aheads", "[]"))
    # There is a row for each clue and slot, so the names are kept as small numbers.
    resources = pl.Enum(sorted({clue.resource for clue in clues}))
    texts = pl.Enum(sorted({clue.text for clue in clues}))
    schema = pl.Schema({"resource": resources, "clue": texts, "value": pl.Float64(), "time": pl.Int64()})
    past = [pl.DataFrame(schema=schema)]
    if len(trace):
        slots = range(max(len(trace) - LEARNT_SLOTS, 0), len(trace))
        history = History(trace, recorded_percentiles(parameters), slots, reach_of(clues))
        places = history.places_of(np.array(slots))
        for clue in clues:
            values = pl.DataFrame({"value": history.read(clue, places), "time": numbers[slots.start :]}).drop_nans()
            named = values.with_columns(resource=pl.lit(clue.resource, resources), clue=pl.lit(clue.text, texts))
            past.append(named.select(schema.names()))

    due = [pl.DataFrame(schema={"ahead": pl.Int64, "time": pl.Int64})]
    for ahead in aheads:
        times = numbers[learnt_slots(trace, ahead)]
        due.append(pl.DataFrame({"ahead": np.full(len(times), ahead), "time": times}))
    return {"past": pl.concat(past), "ahead": pl.concat(due)}
