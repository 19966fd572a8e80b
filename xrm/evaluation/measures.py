"""Named measures beside their true values. A measure that xrm has no definition for is named as unknown."""

import logging
import re
from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.base.lists import Floats, Lists, Mask, flattened, nested
from xrm.base.messages import quoted
from xrm.checks.findings import Finding, Findings, Place
from xrm.evaluation.evidence import Evidence
from xrm.evaluation.horn_measures import HornCounts
from xrm.evaluation.sequence_counts import counts_of_sequels
from xrm.evaluation.stated_figures import Comparison, figure_text
from xrm.figures.foreign_measures import FOREIGN_FORMULAS
from xrm.figures.intervals import floats
from xrm.figures.lift_bound import lift_lower_bounds
from xrm.figures.measures import BOTH, FORMULAS, LEFT, RIGHT, TOTAL
from xrm.figures.precision import measure_slacks
from xrm.kinds.horn import FUNCTIONAL_POSITION
from xrm.kinds.sequences import SEQUENTIAL_LIFT, are_sequential
from xrm.model.document import Document
from xrm.model.tables import has_values, measure_column, measure_names
from xrm.model.tags import QUERY, RULE

log = logging.getLogger("xrm")


class TrueMeasure(NamedTuple):
    """A measure's value for each row. Where `is_known`, NaN means that the measure is undefined on the data."""

    values: Floats
    is_known: Mask
    by_convention: Floats | float = np.nan
    """What a tool writes in a corner case in place of the formula's value, and what is therefore right too."""

    def allows(self, stated: Floats, slack: Floats) -> Mask:
        """Tell where a stated value is right. Tools write infinity for any division by 0, even for 0 / 0."""
        with np.errstate(invalid="ignore"):
            is_near = (np.abs(stated - self.values) <= slack) | (np.abs(stated - self.by_convention) <= slack)
        return np.where(np.isinf(stated), (stated == self.values) | np.isnan(self.values), is_near)


def check_measures(evidence: Evidence, findings: Findings) -> None:
    """Report the named measures that the data does not give, and record the measures that xrm does not know."""
    coverage = evidence.coverage
    for kind in QUERY, RULE:
        rows = evidence.table(kind)
        recounter = _Recounter(evidence, kind)
        table = Comparison(evidence, kind, findings)
        table.pass_over_wrong_counts()
        for name in measure_names(rows):
            if name == FUNCTIONAL_POSITION:
                continue  # this is part of the definition of PCA, and claims nothing
            stated = floats(measure_column(rows, name))
            true = recounter.recount(name)
            is_stated = ~np.isnan(stated)
            coverage.figures += int(np.count_nonzero(is_stated & true.is_known))
            if (is_stated & ~true.is_known).any() and name not in coverage.unknown_measures:
                coverage.unknown_measures.append(name)
            slack = measure_slacks(evidence.document, table.referentials, np.where(np.isinf(stated), np.nan, stated))
            is_wrong = is_stated & true.is_known & ~true.allows(stated, slack)
            table.report(is_wrong, partial(_describe, table, name, stated, true.values))


def _describe(table: Comparison, name: str, stated: Floats, true: Floats, row: int) -> Finding:
    claim = f"{table.subject(row)} states {quoted(name)} {figure_text(name, stated[row])}"
    message = f"{claim}, but the data gives {figure_text(name, true[row])}"
    return Finding("wrong-measure", Place(table.kind, row), message)


def require_known_measures(evidence: Evidence, findings: Findings) -> None:
    """Report each unknown measure as a problem, at the first row that states the measure."""
    for name in evidence.coverage.unknown_measures:
        kind = RULE if name in measure_names(evidence.table(RULE)) else QUERY
        first_row = measure_column(evidence.table(kind), name).is_not_null().arg_true()[0]
        message = f"xrm has no way to recount the measure {quoted(name)}"
        findings.add(Finding("unknown-measure", Place(kind, first_row), message))


def refreshed_measures(evidence: Evidence, kind: str, *, has_changed: bool) -> pl.Series:
    """Give a table's column of measures with the true values. An unknown measure is kept unless a figure changed."""
    rows = evidence.table(kind)
    if kind == RULE:
        rows = _with_room_for_sequential_lifts(evidence.document)
    if not has_values(rows["measures"]):
        return rows["measures"]
    pairs, lengths = flattened(rows["measures"])
    names = pairs.struct.field("name")
    values = pairs.struct.field("value").to_numpy(writable=True)
    pair_numbers = Lists.from_lengths(lengths, np.arange(len(pairs)))
    owners = pair_numbers.owners

    recounter = _Recounter(evidence, kind)
    stale = []
    for name in measure_names(rows):
        true = recounter.recount(name)
        is_named = (names == name).to_numpy()
        is_recounted = is_named & true.is_known[owners]
        values[is_recounted] = true.values[owners[is_recounted]]
        is_unknown = is_named & ~is_recounted & ~np.isnan(values)
        if has_changed and is_unknown.any() and name != FUNCTIONAL_POSITION:
            values[is_unknown] = np.nan
            stale.append(quoted(name))
    if stale:
        log.warning(f"The figures have changed, so unknown measures are left out: {', '.join(stale)}")

    is_kept = np.isfinite(values)  # XRM holds no infinite measure
    fresh = pl.DataFrame({"name": names, "value": values}).filter(is_kept).to_struct("measures")
    return nested(fresh, pair_numbers.keeping_cells(is_kept).lengths)


def _with_room_for_sequential_lifts(document: Document) -> pl.DataFrame:
    """Give the rule table, in which each sequential rule names its lift. Only the data can give that figure."""
    rules = document.rule_table
    lacks_lift = are_sequential(document, rules) & measure_column(rules, SEQUENTIAL_LIFT).is_null().to_numpy()
    if not lacks_lift.any():
        return rules
    unknown_lift = pl.struct(name=pl.lit(SEQUENTIAL_LIFT), value=pl.lit(np.nan))
    extended = pl.col("measures").fill_null([]).list.concat(unknown_lift)
    return rules.with_columns(measures=pl.when(lacks_lift).then(extended).otherwise("measures"))


def _key(name: str) -> str:
    """Reduce a name to its letters, since tools and users write oddsRatio, odds_ratio and Odds Ratio."""
    return re.sub(r"[\s._'-]", "", name.lower())


class _Recounter:
    """Works out the true values of the measures of the queries, or of the rules."""

    def __init__(self, evidence: Evidence, kind: str) -> None:
        self._evidence = evidence
        self._counts = evidence.true_figures[kind]["count"]
        self._horn = HornCounts(evidence)
        definitions = self._of_queries() if kind == QUERY else self._of_rules()
        self._definitions = {_key(name): definition for name, definition in definitions.items()}

    def recount(self, name: str) -> TrueMeasure:
        """Give the true values of the measure with this name. No value is known if xrm does not know the name."""
        if _key(name) not in self._definitions:
            return TrueMeasure(np.full(len(self._counts), np.nan), np.zeros(len(self._counts), np.bool_))
        with np.errstate(divide="ignore", invalid="ignore"):
            return self._definitions[_key(name)]()

    def _of_rules(self) -> dict[str, Callable[[], TrueMeasure]]:
        formulas = FORMULAS | FOREIGN_FORMULAS
        return {
            **{name: partial(self._by_formula, formula) for name, formula in formulas.items()},
            **{name: partial(self._zero_if_undefined, FORMULAS[name]) for name in ("zhangs_metric", "certainty")},
            "weka_leverage_count": self._weka_leverage_count,
            "p_value": self._p_value,
            "fishers_exact_test": self._p_value,
            "lift_lower_bound": self._lift_lower_bound,
            "hyper_confidence": self._hyper_confidence,
            SEQUENTIAL_LIFT: self._sequential_lift,
            "head_coverage": lambda: self._share_of(self._horn.relation_sizes),
            "pca_confidence": lambda: self._share_of(self._horn.pca_body_sizes),
            "pca_body_size": lambda: _where_counted(self._horn.pca_body_sizes),
        }

    def _of_queries(self) -> dict[str, Callable[[], TrueMeasure]]:
        return {
            "length": lambda: _where_counted(floats(self._evidence.document.query_table["atoms"].list.len())),
            "all_confidence": self._all_confidence,
            "cross_support_ratio": self._cross_support_ratio,
            "lift": self._lift_of_queries,
        }

    def _share_of(self, totals: Floats) -> TrueMeasure:
        return TrueMeasure(self._counts / totals, ~np.isnan(self._counts + totals))

    @cached_property
    def _cells(self) -> pl.DataFrame:
        """Each rule's true counts, under the names that the formulas use. Null is a count that is not known."""
        document = self._evidence.document
        true = self._evidence.true_counts
        sizes = true.sizes[document.rule_referentials]
        sides = {"left": true.queries[document.antecedents], "right": true.queries[document.consequents]}
        return pl.DataFrame({"both": true.rules, **sides, "total": sizes, "size": sizes}, nan_to_null=True)

    def _by_formula(self, formula: pl.Expr) -> TrueMeasure:
        has_its_counts = pl.all_horizontal(pl.col(name).is_not_null() for name in formula.meta.root_names())
        found = self._cells.select(values=formula, is_known=has_its_counts)
        return TrueMeasure(floats(found["values"]), found["is_known"].to_numpy())

    def _zero_if_undefined(self, formula: pl.Expr) -> TrueMeasure:
        """Recount a measure for which mlxtend writes 0 where the formula divides zero by zero."""
        true = self._by_formula(formula)
        return true._replace(by_convention=np.where(np.isnan(true.values), 0.0, np.nan))

    def _weka_leverage_count(self) -> TrueMeasure:
        """Recount the leverage in baskets, whose decimals Weka cuts off. In floats, a whole 3 can become a 2."""
        excess = self._by_formula(BOTH - LEFT * RIGHT / TOTAL)
        just_below = np.nextafter(excess.values, 0)
        return excess._replace(values=np.trunc(excess.values), by_convention=np.trunc(just_below))

    def _p_value(self) -> TrueMeasure:
        from xrm.figures.significance import p_values  # has kernels, which most jobs do without

        return _where_counted(p_values(*map(floats, self._cells.select("both", "left", "right", "size"))))

    def _lift_lower_bound(self) -> TrueMeasure:
        return _where_counted(lift_lower_bounds(self._evidence.true_figures[RULE]["lift"], self._counts))

    def _sequential_lift(self) -> TrueMeasure:
        evidence = self._evidence
        supports = counts_of_sequels(evidence.engines) / evidence.true_counts.sizes[evidence.document.rule_referentials]
        return TrueMeasure(evidence.true_figures[RULE]["confidence"] / supports, ~np.isnan(supports))

    def _hyper_confidence(self) -> TrueMeasure:
        return _where_counted(1 - self._p_value().values)

    @cached_property
    def _atom_counts(self) -> pl.Series:
        """For each itemset, the count of each of its items alone. The list is null for any other query."""
        from xrm.evaluation.recounting import count_atoms

        return count_atoms(self._evidence.engines)

    def _all_confidence(self) -> TrueMeasure:
        true = self._share_of(floats(self._atom_counts.list.max()))
        is_one_item = floats(self._atom_counts.list.len()) == 1  # arules gives such an itemset its support
        supports = self._evidence.true_figures[QUERY]["support"]
        return true._replace(by_convention=np.where(is_one_item, supports, np.nan))

    def _cross_support_ratio(self) -> TrueMeasure:
        rarest = floats(self._atom_counts.list.min())
        commonest = floats(self._atom_counts.list.max())
        return TrueMeasure(rarest / commonest, ~np.isnan(commonest))

    def _lift_of_queries(self) -> TrueMeasure:
        sizes = self._evidence.true_counts.sizes[self._evidence.document.query_referentials]
        log_counts = floats(self._atom_counts.list.eval(pl.element().log()).list.sum())
        lengths = floats(self._atom_counts.list.len())
        count_if_independent = np.exp(log_counts - (lengths - 1) * np.log(sizes))
        return self._share_of(count_if_independent)


def _where_counted(values: Floats) -> TrueMeasure:
    return TrueMeasure(values, ~np.isnan(values))
