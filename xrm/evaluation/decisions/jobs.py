"""The options of `apply` and `evaluate` for a decision list. The work is imported later, to keep `--help` quick."""

from collections.abc import Iterable
from typing import Annotated, Self

import polars as pl

from xrm.analysis.held_out import HeldOutScorer
from xrm.base.front_end import call, option
from xrm.base.messages import quoted, suggestion
from xrm.base.options import Option
from xrm.data.baskets.options import BasketOptions
from xrm.errors import InputError
from xrm.mining.plugins import Applier, Split
from xrm.model.document import Document
from xrm.model.predictors import DecisionList


class _ListOptions(BasketOptions):
    """Which decision list to use, and how to read the data."""

    decision_list: Annotated[str | None, Option("The id of the decision list, if there are several.")] = None

    @classmethod
    def from_parameters(cls, parameters: Iterable[tuple[str, str]]) -> Self:
        """Take nothing yet. The recorded options may not fit the data, and are tried when the data is opened."""
        return cls()

    def chosen_list(self, document: Document) -> DecisionList:
        """Give the document's one decision list, or the list that the user chose."""
        by_id = {each.id: each for each in document.decision_lists}
        if not by_id:
            raise InputError(
                f"these rules have no decision list, so they predict nothing; {call('filter')} drops a list with any "
                f"of its rules. For a shorter list, mine again with {option('max_rules')}"
            )
        if self.decision_list is None and len(by_id) > 1:
            choices = " or ".join(option("decision_list", id) for id in by_id)
            raise InputError(f"the document has {len(by_id)} decision lists; choose one with {choices}")
        id = next(iter(by_id)) if self.decision_list is None else self.decision_list
        if id not in by_id:
            raise InputError(f"there is no decision list {quoted(id)}{suggestion(id, by_id)}")
        return by_id[id]

    @property
    def reading(self) -> BasketOptions:
        """The reading options that the user gave."""
        return BasketOptions.from_parameters(self.parameters())


class Deciding(_ListOptions, Applier):
    """Gives each individual's class, the class's probability, and the rule of a decision list that decides."""

    def apply(self, document: Document, data: object) -> pl.DataFrame:
        from xrm.evaluation.decisions.deciding import predictions

        return predictions(document, self.chosen_list(document), data, self.reading)


class DecisionScorer(_ListOptions, HeldOutScorer):
    """Gives a decision list's accuracy and each class's figures, beside always predicting the majority class."""

    def score(self, document: Document, split: Split) -> pl.DataFrame:
        from xrm.evaluation.decisions.deciding import trial_of
        from xrm.evaluation.decisions.scores import scores

        decisions = self.chosen_list(document)
        if split.train is not None:
            raise InputError("a decision list is scored on the test data alone; leave the training data out")
        trial = trial_of(document, decisions, split.test, self.reading)
        self.refuse_training_data(split, is_recognised=trial.is_training_data)
        return scores(trial)
