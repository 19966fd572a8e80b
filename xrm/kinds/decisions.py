"""A decision list in words, whatever kind of result its rules are."""

import polars as pl

from xrm.kinds import readable
from xrm.kinds.cases import CaseKind
from xrm.model.document import Document
from xrm.model.entries import entry_rows
from xrm.model.predictors import DecisionList

OTHERWISE = "otherwise"
"""What the default is called where a rule would have its id."""

_TALLIES = pl.Schema({"decides": pl.Int64(), "correct": pl.Int64(), "probability": pl.Float64()})


def entries(document: Document, decisions: DecisionList) -> pl.DataFrame:
    """Give a row for each rule in order, and then for the default.

    The columns are `rule`, `decides`, `correct`, `probability`, `because`, `outcome` and `class`. The class is the
    outcome without its column's name, where the list predicts a column. Without a tally, the probability is the rule's
    confidence, or the default's support.
    """
    rows = entry_rows(document, decisions)
    queries = document.query_table
    outcomes = readable.texts(document, queries[rows.outcomes]).to_list() if rows.outcomes else []
    antecedents = readable.texts(document, queries[rows.antecedents]).to_list() if rows.rules else []
    defaults = rows.outcomes[len(rows.rules) :]
    shares = [*document.rule_table["confidence"].gather(rows.rules), *queries["support"].gather(defaults)]
    case_list = CaseKind(document).case_list(decisions)

    texts = {
        "rule": [*decisions.rules, *(OTHERWISE for _ in defaults)],
        "because": [*antecedents, *(None for _ in defaults)],
        "outcome": outcomes,
        "class": case_list.classes if case_list else outcomes,
    }
    tallies = pl.DataFrame([(*tally, tally.probability) for tally in decisions.tallies], _TALLIES, orient="row")
    tallies = tallies.with_columns(pl.col("probability").fill_null(pl.Series(shares, dtype=pl.Float64)))
    return pl.DataFrame(texts, dict.fromkeys(texts, pl.String)).hstack(tallies)
