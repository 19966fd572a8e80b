"""The applier and the scorer of any tool's Horn rules. The kernels are imported only when needed."""

import polars as pl

from xrm.analysis.horn_options import FactOptions, LinkOptions
from xrm.kinds.horn import predicts_facts
from xrm.mining.plugins import Applier, Scorer, Split
from xrm.model.document import Document


class Completing(FactOptions, Applier):
    """Lists the facts that Horn rules give and a graph lacks."""

    def apply(self, document: Document, data: object) -> pl.DataFrame:
        from xrm.analysis.new_facts import new_facts

        return new_facts(document, data, self)


class LinkPrediction(LinkOptions, Scorer):
    """Scores how Horn rules rank the two entities of each test triple."""

    reads_known = True

    @classmethod
    def suits(cls, document: Document) -> bool:
        return predicts_facts(document)

    def score(self, document: Document, split: Split) -> pl.DataFrame:
        from xrm.analysis.link_scores import link_scores

        return link_scores(document, split, self)
