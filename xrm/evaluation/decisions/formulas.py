"""A decision list of any first-order rules, answered in SQL."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from xrm.analysis.classifying import first_firing
from xrm.base.lists import Ints, Mask
from xrm.evaluation.engines import Engines
from xrm.evaluation.populations import individuals_of
from xrm.logic.formulas import conjunction
from xrm.logic.rewriting import closed_over
from xrm.model.document import Document
from xrm.model.entries import entry_rows
from xrm.model.predictors import DecisionList
from xrm.sql.sources import CannotEvaluate


class Decided:
    """The individuals of a list's referential on some data, and the entry that decides each.

    Where no view lists the individuals, an individual is whatever a rule fires for.

    Attributes:
        deciders: For each individual, the position of the deciding rule; or the number of rules, if none fires.
    """

    def __init__(self, document: Document, decisions: DecisionList, engines: Engines) -> None:
        referential = document.referentials[document.referential_rows[decisions.referential]]
        self._document = document
        self._engine = engines.engine_for(referential)
        self._variables = list(dict.fromkeys(document.individuals(referential)))
        self._membership = individuals_of(document, referential)
        self._keys = [f"k{number}" for number in range(len(self._variables))]

        antecedents = entry_rows(document, decisions).antecedents
        answers = self._answers(antecedents)
        if self._membership:
            everyone = self._engine.values(conjunction(self._membership), self._variables).drop("q")
        else:
            everyone = answers.drop("q").unique()
        numbers_first = [order for key in self._keys for order in (pl.col(key).cast(float, strict=False), key)]
        self._individuals = everyone.sort(numbers_first).with_row_index("row")
        self.deciders: Ints = first_firing(self._masks(answers, len(antecedents)), everyone.height)

    def satisfying(self, query_rows: Sequence[int]) -> list[Mask]:
        """Tell for each of these queries which individuals satisfy the query."""
        return self._masks(self._answers(query_rows), len(query_rows))

    def names(self) -> pl.DataFrame:
        """Give a column for each of the referential's variables; a basket or a table's row gets its own id."""
        names = self._individuals.drop("row").rename(dict(zip(self._keys, self._variables, strict=True)))
        if names.width != 1:
            return names
        data = self._engine.data
        return data.ids_of(names.to_series()).to_frame(names.columns[0] if data.baskets is None else "basket")

    def _answers(self, query_rows: Sequence[int]) -> pl.DataFrame:
        queries = [closed_over(self._document.formula_at(row), self._variables) for row in query_rows]
        formulas = [conjunction([query, *self._membership]) for query in queries]
        table, refusals = self._engine.answer(formulas, self._variables)
        if refusals:
            raise CannotEvaluate(next(iter(refusals.values())))
        return self._engine.fetch(f"FROM {table}")

    def _masks(self, answers: pl.DataFrame, query_count: int) -> list[Mask]:
        found = answers.join(self._individuals, on=self._keys)
        masks = np.zeros((query_count, self._individuals.height), np.bool_)
        masks[found["q"].to_numpy(), found["row"].to_numpy()] = True
        return list(masks)
