"""The classifier plugin: a short decision list that predicts one column of a table from the others.

The columns are chosen and read (training.py), and binned with the class in view (cells.py). The search (search.py) has
one kernel (scanning.py), and its list becomes a document (document.py).
"""

import csv
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

import xrm
from xrm.plugin import CaseOptions, Deciding, DecisionScorer, Miner, reread_cases

from .options import ClassifierOptions

_SAMPLE_ROWS_PER_NAME = 8  # enough for a rule to pay for its test


class Classifier(ClassifierOptions, Miner):
    """A short decision list that predicts one column of a table.

    DATA is a table with a row for each case.

    Example:
        >>> doc = xrm.mine(xrm_miners.Classifier(class_="renewed", max_rules=3), "examples/members.csv")
        >>> xrm.apply(doc, "examples/members-new.csv").columns
        ['row', 'class', 'probability', 'rule', 'because']
    """

    reading = CaseOptions
    applier = Deciding
    scorer = DecisionScorer

    def mine(self, data: object) -> xrm.Document:
        from .cells import BinnedTable
        from .document import document_of
        from .search import Search  # has kernels, which --help can do without
        from .training import read_training

        training = read_training(data, self)
        table = BinnedTable(training.columns, training.classes)
        entries = Search(table.cells, training.classes, self.max_rules, self.max_length).run()
        return document_of(training, table, entries)

    @classmethod
    def facts(cls, data: object, parameters: Sequence[tuple[str, str]]) -> Mapping[str, pl.DataFrame] | None:
        """Give the rows, and the cells of the columns that the document names."""
        columns = json.loads(dict(parameters)["cells"])
        options = CaseOptions.from_parameters(parameters)
        cases = reread_cases(data, options, CaseOptions(), [*columns["text"], *columns["number"]])
        cases.refuse_idle(options)
        return cases.facts(columns["text"], columns["number"])

    @classmethod
    def sample(cls, folder: Path, names: Sequence[str]) -> tuple[Path, Sequence[str]]:
        path = folder / "cases.csv"
        rows = [("kind", "size", "class")]
        for number, name in enumerate(names):
            # Each name is more frequent than the one before, so that no tie is broken by the names' spelling.
            repeats = _SAMPLE_ROWS_PER_NAME + number
            rows += [(name, str(size), names[number // 2]) for size in range(repeats)]
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)
        return path, ["--class", "class"]
