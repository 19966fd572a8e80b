"""Where the entries of a decision list stand in a document's tables."""

from typing import NamedTuple

import polars as pl

from xrm.model.document import Document
from xrm.model.predictors import DecisionList


class EntryRows(NamedTuple):
    """Rows of the rule table and of the query table, in the order of a decision list."""

    rules: list[int]
    antecedents: list[int]
    outcomes: list[int]
    """What each rule predicts, and then what the default predicts, if the list has a default."""


def entry_rows(document: Document, decisions: DecisionList) -> EntryRows:
    """Follow a decision list's references."""
    rules = _rows_of(document.rule_table["id"], decisions.rules)
    outcomes = document.consequents[rules].tolist() + _rows_of(document.query_table["id"], decisions.outcomes)
    return EntryRows(rules, document.antecedents[rules].tolist(), outcomes)


def _rows_of(ids: pl.Series, wanted: tuple[str, ...]) -> list[int]:
    rows = ids.is_in(wanted).arg_true()
    row_by_id = dict(zip(ids.gather(rows), rows, strict=True))
    return [row_by_id[id] for id in wanted]
