"""Counting conditions on a table's cells without SQL, which would parse a number's text for each comparison."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from xrm.analysis.classifying import firings, first_firing
from xrm.base.lists import Floats, Ints, Mask
from xrm.data.tables.lookalikes import plain_text
from xrm.data.tables.respelling import were_values_typed
from xrm.evaluation.counters import Answer, Task
from xrm.kinds.cases import CaseKind, Condition
from xrm.mining import plugins
from xrm.mining.serving import service_for
from xrm.model.declarations import Referential
from xrm.model.document import Document
from xrm.sql.sources import DataSource
from xrm.sql.sources.facts import MinerInput


class CountedCases:
    """The cases that a referential counts, taken from the classifier's facts."""

    def __init__(self, facts: MinerInput, class_column: str, *, is_typed: bool) -> None:
        self._facts = facts
        self._is_typed = is_typed
        self._cases = self._cells("text", class_column).select("t")

    @classmethod
    def of(cls, document: Document, referential: Referential, data: DataSource) -> "CountedCases | None":
        """Give the cases, if the referential counts the rows that have a class, and the classifier read the data."""
        kind = CaseKind(document)
        class_column = kind.class_column(referential)
        if class_column is None or not isinstance(data, MinerInput):
            return None
        reader = service_for(document, document.step_of(referential)).miner
        if reader is not plugins.load(plugins.find(kind.miner)):
            return None
        return cls(data, class_column, is_typed=were_values_typed(document.provenance))

    def __len__(self) -> int:
        return self._cases.height

    def _cells(self, symbol: str, column: str) -> pl.DataFrame:
        return self._facts.frame(symbol).filter(column=plain_text(column))

    def _values(self, symbol: str, column: str) -> pl.Series:
        return self._cases.join(self._cells(symbol, column), on="t", how="left", maintain_order="left")["value"]

    def texts(self, column: str) -> pl.Series:
        """Give a column's texts, with null for no value."""
        return self._values("text", column)

    def numbers(self, column: str) -> Floats:
        """Give a column's numbers, with NaN for no value."""
        return self._values("number", column).to_numpy()

    def meeting(self, conjunctions: Iterable[list[Condition]]) -> Iterator[Mask]:
        """Tell for each list of conditions which cases meet all the conditions."""
        return firings(self, conjunctions, is_typed=self._is_typed)

    def decisions(self, antecedents: list[list[Condition]], outcomes: Iterable[Condition]) -> tuple[Ints, list[Mask]]:
        """Give the deciding entry of each case, and for each outcome the cases that have the outcome."""
        deciders = first_firing(self.meeting(antecedents), len(self))
        return deciders, list(self.meeting([outcome] for outcome in outcomes))


def count_cases(task: Task) -> Answer | None:
    """Count queries and rules that only test a table's columns."""
    document = task.document
    cases = CountedCases.of(document, task.referential, task.data)
    if cases is None:
        return None
    kind = CaseKind(document)
    sides = {}
    for row in task.queries.tolist():
        conditions = kind.conditions(row)
        if conditions is None:
            return None
        sides[row] = conditions
    pairs = zip(document.antecedents[task.rules].tolist(), document.consequents[task.rules].tolist(), strict=True)
    unions = [sides[antecedent] + sides[consequent] for antecedent, consequent in pairs]
    counts = np.array([np.count_nonzero(fires) for fires in cases.meeting([*sides.values(), *unions])], np.float64)
    return Answer(queries=counts[: len(sides)], rules=counts[len(sides) :], size=len(cases))
