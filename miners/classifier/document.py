"""A decision list that the search found, as a document."""

import logging
from collections.abc import Sequence

import numpy as np
import polars as pl

import xrm
from xrm.plugin import (
    Condition,
    DecisionList,
    DocumentBuilder,
    Provenance,
    Referential,
    Tally,
    case_declarations,
    option,
    quoted,
    rules_from_counts,
    twins,
)

from .cells import BinnedTable
from .search import Entry, deciders
from .training import Training

log = logging.getLogger("xrm")

_CLASSES_NAMED = 3  # in one message


def document_of(training: Training, table: BinnedTable, entries: Sequence[Entry]) -> xrm.Document:
    """State the list. The queries are the classes, and then each rule's antecedent."""
    classes = training.classes
    class_count = len(training.class_names)
    decider_of_row = deciders(entries)
    decided = [np.bincount(classes[decider_of_row == at], minlength=class_count) for at in range(len(entries))]
    predicted = [int(counts.argmax()) for counts in decided]  # a tie goes to the more frequent class
    _point_out_unpredicted(training, predicted)

    rules = entries[:-1]
    antecedents = [[table.condition(test) for test in sorted(rule.tests)] for rule in rules]
    _point_out_twins(training, {each.column for side in antecedents for each in side})
    outcomes = [[Condition(training.class_column, "text", name)] for name in training.class_names]
    predicates, views = case_declarations(training.class_column, {each.test for side in antecedents for each in side})
    builder = DocumentBuilder()
    builder.add_predicates(predicates)
    builder.add_views(views)
    builder.add_referential(Referential("r", views[0].symbol, size=len(classes)))

    query_counts = np.array([*np.bincount(classes), *(np.count_nonzero(rule.fires) for rule in rules)], np.int64)
    query_ids = [f"q{number}" for number in range(1, len(query_counts) + 1)]
    query_table = {
        "id": query_ids,
        "atoms": [builder.add_atoms(each.atom for each in side) for side in outcomes + antecedents],
        "count": query_counts,
        "support": query_counts / len(classes),
        "auxiliary": [None for _ in outcomes] + [True for _ in antecedents],
    }
    hits = [np.count_nonzero(classes[rule.fires] == outcome) for rule, outcome in zip(rules, predicted, strict=False)]
    rule_ids = [f"R{number}" for number in range(1, len(rules) + 1)]
    rule_table = rules_from_counts(
        antecedent=class_count + np.arange(len(rules)),
        consequent=np.array(predicted[:-1], np.int64),
        count=np.array(hits, np.int64),
        query_counts=query_counts,
        size=len(classes),
    )
    tallies = tuple(Tally(int(counts.sum()), int(counts.max())) for counts in decided)
    return builder.build(
        provenance=(Provenance(sources=training.sources, parameters=training.parameters),),
        query_table=pl.DataFrame(query_table),
        rule_table=rule_table.with_columns(id=pl.Series(rule_ids, dtype=pl.String)),
        decision_lists=(DecisionList("classifier", "r", tuple(rule_ids), query_ids[predicted[-1]], tallies),),
    )


def _point_out_unpredicted(training: Training, predicted: list[int]) -> None:
    """Name the classes that are the likeliest under no entry."""
    names = [quoted(name) for number, name in enumerate(training.class_names) if number not in predicted]
    if not names:
        return
    shown = ", ".join(names[:_CLASSES_NAMED])
    if len(names) > _CLASSES_NAMED:
        shown += f" and {len(names) - _CLASSES_NAMED:,} more"
    log.info(f"The list never predicts {shown}: no rule within {option('max_rules')} makes such a class the likeliest")


def _point_out_twins(training: Training, tested_columns: set[str]) -> None:
    """Warn of a tested column that spells a value in two ways."""
    for name in sorted(tested_columns):
        values = training.columns[name]
        alike = twins(values.drop_nulls().unique().sort()) if isinstance(values, pl.Series) else None
        if alike:
            log.warning(f"In the column {quoted(name)}, {alike}, and count as two values")
