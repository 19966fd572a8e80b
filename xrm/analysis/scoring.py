"""Scoring a stored document's predictions on data that the document was not mined on."""

from collections.abc import Mapping
from typing import Unpack

import polars as pl

from xrm.analysis.basket_scorer import BasketScorer
from xrm.analysis.horn_jobs import LinkPrediction
from xrm.base.keywords import EvaluateKeywords
from xrm.base.signatures import takes
from xrm.base.unused import refuse_unused
from xrm.errors import InputError
from xrm.io import as_document
from xrm.mining.plugins import Scorer, Split
from xrm.mining.serving import installed_jobs, own_job, refuse_options_of_others
from xrm.model.document import Document

SCORERS: tuple[type[Scorer], ...] = (LinkPrediction, BasketScorer)
"""The scorers for results whose miner has none. A document gets the first that suits the document."""


@takes(and_others=True)
def evaluate(
    source: object,
    train: object = None,
    /,
    *,
    test: object,
    known: object = None,
    format: str | None = None,
    **options: Unpack[EvaluateKeywords],
) -> pl.DataFrame:
    """Score the predictions that rules make for test data.

    The kind of result decides what is predicted, which figures are given, and which keywords apply.

    Args:
        source: A document, or a path or a frame of results.
        train: The data that the rules were mined on. Horn rules need these triples, to predict from.
        test: The data to score on, as a path or a frame.
        known: For Horn rules: other true triples, such as the validation split; or a list of such paths or frames.
        format: The results' format, where the contents do not show the format.
        **options: The options of another plugin's results.

    Returns:
        A polars frame, whose columns depend on the kind of result.

    Raises:
        InputError: These results cannot be scored, or the data or an option cannot be used.
        InvalidDocument: The results fail a check.

    Example:
        >>> train = "examples/family/train.tsv"
        >>> rules = xrm.mine("horn", train, min_count=4, distinct=True)
        >>> xrm.evaluate(rules, train, test="examples/family/test.tsv", known="examples/family/valid.tsv")["mrr"].item()
        1.0
    """
    document = as_document(source, format)
    scorer = _scorer_for(document, options)
    scorer.refuse_unused(options)
    if not scorer.reads_known:
        refuse_unused({"known": known}, "on this kind of result")
    return scorer.score(document, Split(test=test, train=train, known=known))


def installed_scorers() -> list[type]:
    """List the classes of options that `evaluate` takes: each installed miner's scorer, and xrm's own."""
    return [*installed_jobs(lambda miner: miner.scorer), *SCORERS]


def _scorer_for(document: Document, options: Mapping[str, object]) -> Scorer:
    """Make the scorer of the document's miner, with the recorded options as defaults; or else one of xrm's own."""
    own = own_job(document, lambda miner: miner.scorer, "scored", options, installed_scorers)
    if own is not None:
        return own
    for scorer in SCORERS:
        if scorer.suits(document):
            refuse_options_of_others(options, scorer, installed_scorers)
            return scorer.of(options)
    if not document.rule_table.height:
        raise InputError("the document has no rules to score")
    raise InputError("these results predict nothing that xrm can score, or are of several kinds")
