"""What the data says of a document: the one argument of every check that `verify` runs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import polars as pl

from xrm.base.lists import Floats
from xrm.checks.findings import Findings, Place
from xrm.evaluation.engines import Engines
from xrm.evaluation.verdict import Coverage
from xrm.figures.intervals import floats
from xrm.model.document import Document
from xrm.model.tables import ratios
from xrm.model.tags import QUERY, RULE

if TYPE_CHECKING:
    from xrm.evaluation.completeness.auditing import Auditor

FiguresByKind: TypeAlias = dict[str, dict[str, Floats]]
"""For the queries and for the rules, each figure by its name."""


@dataclass(frozen=True)
class Counts:
    """The size of each referential, and the count of each query and rule. NaN is a count that is not known."""

    sizes: Floats
    queries: Floats
    rules: Floats
    further: dict[str, Floats] = field(default_factory=dict)
    """Other counts of each rule, by name, as far as counting the rules gave any."""

    @classmethod
    def stated_in(cls, document: Document) -> "Counts":
        """Take the counts that a document holds."""
        return cls(document.sizes, floats(document.query_table["count"]), floats(document.rule_table["count"]))

    def figures(self, document: Document) -> FiguresByKind:
        """Give every figure of the document that follows from these counts."""
        with np.errstate(invalid="ignore", divide="ignore"):
            supports = self.queries / self.sizes[document.query_referentials]
        rule_ratios = ratios(
            self.rules,
            self.queries[document.antecedents],
            self.queries[document.consequents],
            self.sizes[document.rule_referentials],
        )
        return {QUERY: {"count": self.queries, "support": supports}, RULE: {"count": self.rules, **rule_ratios}}


@dataclass(frozen=True)
class Evidence:
    """A document beside its true counts, while the data is open for further questions."""

    document: Document
    engines: Engines
    true_counts: Counts
    refusals: dict[str, Place]
    """Each cause for which something could not be counted, and the first place that the cause affects."""
    tolerance: float | None = None
    """How far a share may have moved. With a tolerance, the data is taken to be new."""
    coverage: Coverage = field(default_factory=Coverage)
    """What the checks so far have looked at."""
    broken_claims: set[Place] = field(default_factory=set)
    """The facts, dependencies and constraints that the checks so far have found to be false."""

    @cached_property
    def true_figures(self) -> FiguresByKind:
        """Every figure that the data gives."""
        return self.true_counts.figures(self.document)

    @cached_property
    def auditor(self) -> "Auditor":
        """What finds the missing results and the true flags."""
        from xrm.evaluation.completeness.auditing import Auditor  # has kernels, which most jobs do without

        return Auditor(self.engines, self.true_counts.queries)

    def table(self, kind: str) -> pl.DataFrame:
        """Give the document's query table or its rule table."""
        return self.document.query_table if kind == QUERY else self.document.rule_table

    @classmethod
    def gather(cls, engines: Engines, tolerance: float | None = None) -> "Evidence":
        """Count the engines' document on their data."""
        if not engines.document.referentials:  # as in a document of dependencies
            return cls(engines.document, engines, Counts.stated_in(engines.document), {}, tolerance)
        from xrm.evaluation.recounting import count_document  # loads DuckDB

        sizes, queries, rules, refusals, further = count_document(engines)
        return cls(engines.document, engines, Counts(sizes, queries, rules, further), refusals, tolerance)


Check: TypeAlias = Callable[[Evidence, Findings], None]
"""A check adds what it finds to the findings of the checks before it."""


def run_checks(evidence: Evidence, *checks: Check) -> Findings:
    """Run the checks in turn, and give all their findings."""
    findings = Findings()
    for check in checks:
        check(evidence, findings)
    return findings
