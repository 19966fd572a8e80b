"""The options of `evaluate` for basket rules. The work is imported later, to keep `--help` quick."""

from typing import Annotated

import polars as pl

from xrm.analysis.criteria import Recommending
from xrm.analysis.held_out import HeldOutScorer
from xrm.base.options import Option
from xrm.kinds.itemsets import are_itemsets
from xrm.mining.plugins import Split
from xrm.model.document import Document
from xrm.model.forms import in_form


class BasketScorer(Recommending, HeldOutScorer):
    """Hides an item of each test basket, and tells how often the rules or the best sellers name the item."""

    seed: Annotated[int, Option("For baskets: another seed hides other items.", least=0)] = 0

    @classmethod
    def suits(cls, document: Document) -> bool:
        return document.rule_table.height > 0 and bool(are_itemsets(in_form(document, "short")).all())

    def score(self, document: Document, split: Split) -> pl.DataFrame:
        from xrm.analysis import hit_rates  # has kernels, which most jobs do without

        document = in_form(document, "short")
        options = Recommending.from_parameters(self.parameters())
        test = hit_rates.read_like(document, split.test, options)
        self.refuse_training_data(split, is_recognised=hit_rates.were_mined(document, split.test, test))
        train = None if split.train is None else hit_rates.read_like(document, split.train, options)
        return hit_rates.hit_rates(document, test, train, options, self.seed)
