"""The one model that every reader fills and every writer empties."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from xrm.base.files import StrPath
from xrm.base.forks import needs_polars, refuse_if_forked
from xrm.base.lists import Codes, Floats, Lists, Mask
from xrm.base.messages import counted, quoted
from xrm.logic.formulas import COMPARISONS, Atom, Formula, Truth, conjunction
from xrm.model.completeness import Completeness
from xrm.model.declarations import (
    AtomRefs,
    Constraint,
    DeclaredAtom,
    Dependency,
    Extension,
    Inclusion,
    Key,
    Predicate,
    Provenance,
    Query,
    Referential,
    TableClaim,
    Threshold,
    View,
)
from xrm.model.predictors import DecisionList, Predictor, WeightedModel
from xrm.model.tables import QUERY_COLUMNS, RULE_COLUMNS, conformed


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Document:
    """Rules and frequent queries, with their figures, their declarations and their provenance.

    A document is immutable; `dataclasses.replace` makes a changed copy. A column that is left out of a table is null,
    except that queries are named q1, q2, ... and belong to the first referential.

    Attributes:
        rules: The rules, as a polars frame to read. `xrm.to_pandas` gives the frame in pandas.
        queries: The frequent queries, such as itemsets, as a polars frame to read.
        rule_table: The rules as they are stored, with each side as a row of `query_table`.
        query_table: The queries as they are stored, with each atom as a position in `atoms`.
        provenance: The steps that made the document.

    Example:
        >>> doc = xrm.read("examples/baskets.xrm")
        >>> doc.queries.select("items", "count").row(2)
        (['bread', 'butter'], 5)
        >>> doc.write("copy.xrm")
    """

    provenance: tuple[Provenance, ...] = ()
    attributes: tuple[str, ...] = ()
    predicates: tuple[Predicate, ...] = ()
    atoms: tuple[DeclaredAtom, ...] = ()
    facts: tuple[Atom | Truth, ...] = ()
    views: tuple[View, ...] = ()
    referentials: tuple[Referential, ...] = ()
    minsups: tuple[Threshold, ...] = ()
    minconfs: tuple[Threshold, ...] = ()
    completeness: tuple[Completeness, ...] = ()
    decision_lists: tuple[DecisionList, ...] = ()
    weighted_models: tuple[WeightedModel, ...] = ()
    dependencies: tuple[Dependency, ...] = ()
    keys: tuple[Key, ...] = ()
    inclusions: tuple[Inclusion, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    loose_formulas: tuple[Formula, ...] = ()
    loose_queries: tuple[Query, ...] = ()
    extensions: tuple[Extension, ...] = ()
    query_table: pl.DataFrame = field(default_factory=pl.DataFrame)
    rule_table: pl.DataFrame = field(default_factory=pl.DataFrame)
    query_formulas: Mapping[str, Formula] = field(default_factory=dict)
    """The formula of each full-form query, by its id."""

    @needs_polars
    def __post_init__(self) -> None:
        # The class is frozen, so its fields can only be tidied through `object`.
        for declared in fields(self):
            if declared.default == ():
                object.__setattr__(self, declared.name, tuple(getattr(self, declared.name)))
        object.__setattr__(self, "query_table", conformed(_with_defaults(self.query_table), QUERY_COLUMNS))
        object.__setattr__(self, "rule_table", conformed(self.rule_table, RULE_COLUMNS))
        ids_without_atoms = self.query_table["id"].gather(self.query_table["atoms"].is_null().arg_true())
        unmatched = set(ids_without_atoms) ^ self.query_formulas.keys()
        if unmatched:
            raise ValueError(f"the query {quoted(str(unmatched.pop()))} needs a row, and either atoms or a formula")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Document):
            return NotImplemented
        return all(_are_equal(getattr(self, each.name), getattr(other, each.name)) for each in fields(self))

    def __getstate__(self) -> dict[str, Any]:
        """Give pickle the fields. polars needs its threads to pickle a frame only if the frame is in several chunks."""
        state = {declared.name: getattr(self, declared.name) for declared in fields(self)}
        if any(max(table.n_chunks("all")) > 1 for table in (self.query_table, self.rule_table)):
            refuse_if_forked()
        return state

    def __repr__(self) -> str:
        queries = counted(self.query_table.height, "query", "queries")
        return f"<xrm.Document: {queries}, {counted(self.rule_table.height, 'rule')}>"

    # The next five members are conveniences that higher layers implement, so each imports when it is called.

    @needs_polars
    def _repr_html_(self) -> str:
        from xrm.display.summary import as_html

        return as_html(self)

    @cached_property
    @needs_polars
    def queries(self) -> pl.DataFrame:
        """The frequent queries as a frame to read: `items`, then the figures."""
        from xrm.kinds import readable

        return readable.queries(self, self.query_table)

    @cached_property
    @needs_polars
    def rules(self) -> pl.DataFrame:
        """The rules as a frame to read: `antecedent`, `consequent`, then the figures."""
        from xrm.kinds import readable

        return readable.rules(self, self.rule_table)

    @needs_polars
    def write(self, path: StrPath) -> None:
        """Validate and write the document, as XRM unless the ending names another format.

        A failure leaves the file at `path` as it was.
        """
        from xrm.io import save

        save(self, path)

    def xpath(self, expression: str, /, **variables: Any) -> Any:
        """Give the items that an XPath 3.1 selects, as a list; or the value, where the XPath can only give one."""
        from xrm.querying.selecting import xpath

        return xpath(self, expression, **variables)

    def with_parameters(self, **values: str) -> "Document":
        """Make a copy whose last provenance step also records these values. `min_count` becomes `min-count`."""
        *earlier, step = self.provenance or [Provenance()]
        added = [(name.replace("_", "-"), value) for name, value in values.items()]
        return replace(self, provenance=(*earlier, replace(step, parameters=(*step.parameters, *added))))

    def formula_of(self, query: Query) -> Formula:
        """Give a view's query as a formula, with the references to atoms resolved."""
        if isinstance(query, AtomRefs):
            return conjunction(self.atoms_by_id[id] for id in query.ids)
        return query

    def individuals(self, referential: Referential) -> tuple[str, ...]:
        """Give K, the variables whose values the referential counts."""
        return referential.variables if referential.view is None else self.views_by_symbol[referential.view].variables

    def step_of(self, referential: Referential | None) -> Provenance | None:
        """Give the provenance step that made a referential: the step that the referential names, or else the first."""
        if referential is not None and referential.provenance in self._steps_by_id:
            return self._steps_by_id[referential.provenance]
        return self.provenance[0] if self.provenance else None

    def referentials_of(self, step: Provenance | None) -> list[Referential]:
        """Give the referentials that a step made, with those of any step that differs only in its id."""
        return self._referentials_by_step.get(step and replace(step, id=None), [])

    @cached_property
    def _steps_by_id(self) -> Mapping[str | None, Provenance]:
        return {step.id: step for step in self.provenance if step.id is not None}

    @cached_property
    def _referentials_by_step(self) -> Mapping[Provenance | None, list[Referential]]:
        by_step: dict[Provenance | None, list[Referential]] = {}
        for referential in self.referentials:
            step = self.step_of(referential)
            by_step.setdefault(step and replace(step, id=None), []).append(referential)
        return by_step

    def formula_at(self, row: int) -> Formula:
        """Give the formula of the query in this row of the query table, whichever form the query is in."""
        id, atoms = self.query_table.select("id", "atoms").row(row)
        if atoms is None:
            return self.query_formulas[id]
        return conjunction(self.atoms[atom_row].atom for atom_row in atoms)

    # The accessors below follow references, so they are for documents whose keys have been checked.

    @property
    def is_listed(self) -> Mask:
        """For each query, whether the query is a result in its own right, and not only the side of a rule."""
        return ~self.query_table["auxiliary"].fill_null(False).to_numpy()

    @property
    def query_atoms(self) -> Lists:
        """For each query, the rows of its atoms. A query in the full form has none."""
        return Lists.from_column(self.query_table["atoms"])

    @property
    def query_referentials(self) -> Codes:
        """For each query, the row of its referential."""
        return self.query_table["referential"].to_numpy()

    @property
    def antecedents(self) -> Codes:
        """For each rule, the row of its antecedent in the query table."""
        return self.rule_table["antecedent"].to_numpy()

    @property
    def consequents(self) -> Codes:
        """For each rule, the row of its consequent in the query table."""
        return self.rule_table["consequent"].to_numpy()

    @property
    def rule_referentials(self) -> Codes:
        """For each rule, the row of the referential that both of its sides are over."""
        return self.query_referentials[self.antecedents]

    @property
    def sizes(self) -> Floats:
        """For each referential, its size; or NaN where the size is not stated."""
        return np.array([referential.size for referential in self.referentials], np.float64)

    @property
    def predictors(self) -> tuple[Predictor, ...]:
        """The decision lists and the weighted models."""
        return (*self.decision_lists, *self.weighted_models)

    @property
    def table_claims(self) -> dict[str, tuple[TableClaim, ...]]:
        """The functional dependencies, the keys and the inclusions, by their tag."""
        return {"FD": self.dependencies, "Key": self.keys, "Inclusion": self.inclusions}

    @cached_property
    def referential_rows(self) -> Mapping[str, int]:
        return {referential.id: row for row, referential in enumerate(self.referentials)}

    @cached_property
    def atoms_by_id(self) -> Mapping[str, Atom | Truth]:
        return {declared.id: declared.atom for declared in self.atoms}

    @cached_property
    def predicates_by_symbol(self) -> Mapping[str, Predicate]:
        return {predicate.symbol: predicate for predicate in self.predicates}

    @cached_property
    def base_predicates(self) -> tuple[Predicate, ...]:
        """The predicates whose rows the data must supply: all but the views and the comparisons."""
        defined = {*COMPARISONS, *self.views_by_symbol}
        return tuple(predicate for predicate in self.predicates if predicate.symbol not in defined)

    @cached_property
    def views_by_symbol(self) -> Mapping[str, View]:
        return {view.symbol: view for view in self.views}


def _with_defaults(queries: pl.DataFrame) -> pl.DataFrame:
    """Give a query table the columns `id` and `referential`, if the table lacks either."""
    if not queries.height:
        return queries
    if "id" not in queries:
        # A lazy frame spells the ids on all cores.
        numbers = pl.LazyFrame({"n": pl.int_range(1, queries.height + 1, eager=True)})
        queries = queries.hstack(numbers.select(id=pl.format("q{}", "n")).collect())
    if "referential" not in queries:
        queries = queries.with_columns(referential=pl.lit(0, pl.UInt32))
    return queries


def _are_equal(ours: Any, theirs: Any) -> bool:
    return ours.equals(theirs) if isinstance(ours, pl.DataFrame) else bool(ours == theirs)
