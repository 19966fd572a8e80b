"""The referentials of a document that count the same individuals, so that their results are counted together."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from xrm.base.lists import Rows, rows_by_group
from xrm.checks.findings import Place
from xrm.evaluation.engines import Engines
from xrm.logic.formulas import Atom, Formula, Variable, conjunction
from xrm.model.declarations import Referential
from xrm.model.document import Document
from xrm.model.tags import QUERY, RULE
from xrm.sql.engine import Engine


@dataclass(frozen=True)
class Population:
    """Referentials that count the same individuals on the same data, with their queries and rules."""

    engine: Engine
    referentials: list[int]
    queries: Rows
    rules: Rows

    @property
    def referential(self) -> Referential:
        """The referential that stands for all of the population's."""
        return self.engine.document.referentials[self.referentials[0]]

    @property
    def variables(self) -> tuple[str, ...]:
        """The variables whose values are counted."""
        return self.engine.document.individuals(self.referential)

    def sides(self) -> tuple[Rows, Rows]:
        """Give each rule's antecedent and consequent, as positions among the population's queries."""
        document = self.engine.document
        antecedents = np.searchsorted(self.queries, document.antecedents[self.rules])
        consequents = np.searchsorted(self.queries, document.consequents[self.rules])
        return antecedents, consequents

    def bounded(self, formulas: Iterable[Formula]) -> list[Formula]:
        """Restrict each formula to the population's individuals."""
        within = individuals_of(self.engine.document, self.referential)
        return [conjunction([formula, *within]) for formula in formulas]

    def place_of(self, position: int) -> Place:
        """Give the place of one of the population's queries or, after the queries, of one of its rules."""
        if position < len(self.queries):
            return Place(QUERY, int(self.queries[position]))
        return Place(RULE, int(self.rules[position - len(self.queries)]))


def individuals_of(document: Document, referential: Referential) -> list[Formula]:
    """Give what every query of the referential is joined with: the atom of its view, if it has a view."""
    if referential.view is None:
        return []
    return [Atom(referential.view, tuple(map(Variable, document.individuals(referential))))]


def populations(engines: Engines) -> Iterator[Population]:
    """Gather the referentials, so that the work grows with the number of distinct ones only."""
    document = engines.document
    members: dict[tuple[Engine, Hashable], list[int]] = defaultdict(list)
    for row, referential in enumerate(document.referentials):
        members[engines.engine_for(referential), counting_key(document, referential)].append(row)
    population_of = np.zeros(len(document.referentials), np.intp)
    for number, rows in enumerate(members.values()):
        population_of[rows] = number
    queries = rows_by_group(population_of[document.query_referentials], len(members))
    rules = rows_by_group(population_of[document.rule_referentials], len(members))
    for number, ((engine, _), rows) in enumerate(members.items()):
        yield Population(engine, rows, queries[number], rules[number])


def counting_key(document: Document, referential: Referential) -> Hashable:
    """Give a key that is equal for referentials that count the same individuals in the same way."""
    if referential.view is None:
        return referential.counting, referential.variables
    view = document.views_by_symbol[referential.view]
    return referential.counting, view.variables, document.formula_of(view.query)


def with_unions(sets: pl.Series, population: Population) -> pl.Series:
    """Give the queries' sets, and after them the union of each rule's two sets."""
    if not len(population.rules):
        return sets
    antecedents, consequents = population.sides()
    unions = pl.concat_list(pl.lit(sets.gather(antecedents)), pl.lit(sets.gather(consequents)))
    return pl.concat([sets, pl.select(unions).to_series()])
