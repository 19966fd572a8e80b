"""Decision lists and weighted models against the rules and the queries that they name."""

from collections.abc import Iterator, Sequence

import polars as pl

from xrm.base.messages import quoted
from xrm.checks.findings import Finding, Findings, Place
from xrm.checks.scope import Scope
from xrm.checks.wording import repeated
from xrm.model.predictors import DecisionList, Predictor, WeightedModel
from xrm.model.tags import DECISION_LIST, WEIGHTED_MODEL


def check_predictors(scope: Scope, findings: Findings) -> None:
    """Report a part that is named twice or has another referential, and a weight whose outcome has no intercept."""
    document = scope.document
    if not document.predictors:
        return
    query_rows = _rows_by_id(document.query_table["id"], [id for each in document.predictors for id in each.outcomes])
    rule_rows = _rows_by_id(document.rule_table["id"], [id for each in document.predictors for id in each.rules])
    by_tag: dict[str, Sequence[Predictor]] = {
        DECISION_LIST: document.decision_lists,
        WEIGHTED_MODEL: document.weighted_models,
    }
    for tag, predictors in by_tag.items():
        for row, predictor in enumerate(predictors):
            for code, fault in _faults(scope, predictor, query_rows, rule_rows):
                findings.add(Finding(code, Place(tag, row), f"the {predictor.noun} {quoted(predictor.id)} {fault}"))


def _rows_by_id(ids: pl.Series, wanted: list[str]) -> dict[str, int]:
    """Give the row of each wanted id that exactly one row has."""
    found = ids.to_frame("id").with_row_index("row").filter(pl.col("id").is_in(wanted)).unique("id", keep="none")
    return dict(zip(found["id"], found["row"], strict=True))


def _faults(
    scope: Scope, predictor: Predictor, query_rows: dict[str, int], rule_rows: dict[str, int]
) -> Iterator[tuple[str, str]]:
    """Give the code of each fault, and words that follow the predictor's name."""
    for id in [*repeated(predictor.rules), *repeated(predictor.outcomes)]:
        yield "malformed-predictor", f"names {quoted(id)} twice"
    if predictor.referential not in scope.referentials:
        return

    outcomes = {id: query_rows[id] for id in predictor.outcomes if id in query_rows}
    rules = {id: rule_rows[id] for id in predictor.rules if id in rule_rows}
    referentials = [(id, scope.query_referential[row]) for id, row in outcomes.items()]
    referentials += [(id, scope.rule_referential[row]) for id, row in rules.items()]
    own = scope.document.referential_rows[predictor.referential]
    strangers = [id for id, referential in referentials if referential not in (own, scope.nowhere)]
    for id in strangers:
        yield "mixed-referentials", f"is over {quoted(predictor.referential)}, but {quoted(id)} is not"

    if isinstance(predictor, DecisionList):
        for fault in _impossible_tallies(predictor, scope.document.referentials[own].size):
            yield "impossible-count", fault

    are_outcomes_known = not strangers and outcomes.keys() == set(predictor.outcomes)
    if isinstance(predictor, WeightedModel) and are_outcomes_known:
        outcome_rows = set(outcomes.values())
        for id, row in rules.items():
            if scope.rule_referential[row] == own and scope.consequent[row] not in outcome_rows:
                yield "malformed-predictor", f"has no intercept for the consequent of {quoted(id)}"


def _impossible_tallies(decisions: DecisionList, size: int | None) -> Iterator[str]:
    """Describe the tallies that no data could give."""
    for id, (decides, correct) in zip(decisions.entries, decisions.tallies, strict=True):
        if decides is not None and correct is not None and correct > decides:
            yield f"states that {quoted(id)} decides {decides:,} and is correct for {correct:,}"
    if size is None:
        return
    stated = [tally.decides for tally in decisions.tallies if tally.decides is not None]
    must_decide_all = decisions.otherwise is not None and len(stated) == len(decisions.entries)
    if sum(stated) > size or (must_decide_all and sum(stated) < size):
        yield f"decides {sum(stated):,} in all, but the size is {size:,}"
