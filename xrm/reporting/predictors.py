"""Decision lists and weighted models, each as rows for a view of its own."""

from collections.abc import Sequence

import polars as pl

from xrm.kinds import kind_of, readable
from xrm.model.document import Document
from xrm.model.predictors import DecisionList, Predictor, Tally, WeightedModel
from xrm.reporting.packing import Content, packed_json
from xrm.reporting.wording import group_name

_FIGURES = ("count", "confidence")


def predictor_views(document: Document) -> list[Content]:
    """Give one view of all decision lists and one of all weighted models, as far as the document has any."""
    views = []
    if document.decision_lists:
        entries = [entry for each in document.decision_lists for entry in _entries(document, each)]
        views.append(_view("decisions", "Decision list", entries) | {"nouns": ("step", "steps")})
    if document.weighted_models:
        weights = [weight for each in document.weighted_models for weight in _weights(document, each)]
        links = sorted({model.link for model in document.weighted_models})
        views.append(_view("weights", "Weights", weights) | {"nouns": ("weight", "weights"), "links": links})
    return views


def _view(name: str, title: str, rows: list[Content]) -> Content:
    return {"type": name, "id": name, "title": title, "size": len(rows), "rows": packed_json(rows)}


def _entries(document: Document, decisions: DecisionList) -> list[Content]:
    """Describe each rule in order, and then the default."""
    rows = [*_rules(document, decisions.rules), *_outcomes(document, decisions.outcomes)]
    name = _name(document, decisions)
    tallied = zip(rows, decisions.tallies, strict=True)
    return [row | _tally(tally) | {"model": name, "step": step} for step, (row, tally) in enumerate(tallied, 1)]


def _tally(tally: Tally) -> Content:
    return {"decides": tally.decides, "correct": tally.correct, "probability": tally.probability}


def _weights(document: Document, model: WeightedModel) -> list[Content]:
    """Describe the rules and then the intercepts, with the greatest weights first, whatever their sign."""
    rows = [*_outcomes(document, model.outcomes), *_rules(document, model.rules)]
    weights = [weight for _, weight in (*model.intercepts, *model.weights)]
    name = _name(document, model)
    weighted = [row | {"model": name, "weight": weight} for row, weight in zip(rows, weights, strict=True)]
    return sorted(weighted, key=lambda row: (row["antecedent"] is None, -abs(row["weight"])))


def _name(document: Document, predictor: Predictor) -> str:
    referential = document.referentials[document.referential_rows[predictor.referential]]
    if referential.label is not None:
        return f"{group_name(referential)} ({predictor.id})"
    return kind_of(document).predictor_name(predictor) or predictor.id


def _rules(document: Document, ids: Sequence[str]) -> list[Content]:
    rules = readable.rules(document, _with_ids(document.rule_table, ids))
    return rules.select("antecedent", "consequent", *_FIGURES).to_dicts()


def _outcomes(document: Document, ids: Sequence[str]) -> list[Content]:
    """Describe queries that are predicted with no condition. Each reads as a rule without an antecedent."""
    labels = readable.Words(document).items(_with_ids(document.query_table, ids))
    return [{"antecedent": None, "consequent": each} | dict.fromkeys(_FIGURES) for each in labels.to_list()]


def _with_ids(table: pl.DataFrame, ids: Sequence[str]) -> pl.DataFrame:
    wanted = pl.DataFrame({"id": ids}, schema={"id": pl.String})
    return wanted.join(table, on="id", maintain_order="left")
