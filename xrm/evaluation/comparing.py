"""Stated figures beside true ones: their differences, and the document with the true ones."""

import logging
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.lists import Mask
from xrm.base.messages import quoted
from xrm.checks.findings import Finding, Findings, Place
from xrm.evaluation.recounting import Floats, Recount
from xrm.figures.intervals import floats
from xrm.figures.precision import NOISE, slacks
from xrm.model.declarations import Provenance, Threshold
from xrm.model.document import Document
from xrm.model.tables import has_values, ratios
from xrm.model.tags import QUERY, RULE

log = logging.getLogger("xrm")
_SIZED = ("support", "lift")


def _figures(document: Document, counts: Recount) -> dict[str, dict[str, Floats]]:
    """Every figure that follows from the counts, by table and column."""
    size = counts.sizes[document.query_table["referential"].to_numpy()]
    left, right = (document.rule_table[side].to_numpy() for side in ("antecedent", "consequent"))
    with np.errstate(invalid="ignore", divide="ignore"):
        of_queries = {"count": counts.queries, "support": counts.queries / size}
    return {
        QUERY: of_queries,
        RULE: {"count": counts.rules, **ratios(counts.rules, counts.queries[left], counts.queries[right], size[left])},
    }


def compare(
    document: Document, true: Recount, tolerance: float | None, findings: Findings, *, with_thresholds: bool = False
) -> None:
    """With a tolerance the data is new, so its size and counts may differ, and only supports and confidences count."""
    sizes = np.array([each.size for each in document.referentials], dtype=np.float64)
    for row in np.flatnonzero(np.abs(sizes - true.sizes) > 0).tolist() if tolerance is None else ():
        name = quoted(document.referentials[row].id)
        message = f"{name} states size {sizes[row]:,.0f}, but the data has {true.sizes[row]:,.0f}"
        findings.add(Finding("wrong-size", Place("Referential", row, "@size"), message))
    stated = Recount(sizes, floats(document.query_table["count"]), floats(document.rule_table["count"]))
    implied = _figures(document, stated)
    for kind, found in _figures(document, true).items():
        comparison = _Comparison(document, kind, found, ~np.isnan(true.sizes), findings)
        if tolerance is None:
            comparison.exactly(np.abs(sizes - true.sizes) > 0)
        else:
            comparison.within(tolerance, implied[kind])
        if with_thresholds and not (tolerance is None and findings.total):  # else the differences are the cause
            comparison.against_thresholds(tolerance or 0.0)
        if (first := comparison.first_without_a_size(np.isnan(sizes) & np.isnan(true.sizes))) is not None:
            cause = "support and lift cannot be recounted where no view lists the individuals"
            true.refusals.setdefault(cause, Place(kind, first))


def _referentials(document: Document, kind: str) -> NDArray[np.uint32]:
    of_query = document.query_table["referential"]
    return (of_query if kind == QUERY else of_query.gather(document.rule_table["antecedent"])).to_numpy()


class _Comparison:
    """One table against its true figures. A row is reported for the first figure that differs."""

    def __init__(
        self, document: Document, kind: str, found: dict[str, Floats], has_size: Mask, findings: Findings
    ) -> None:
        self._document = document
        self._kind, self._found, self._findings = kind, found, findings
        self._table = document.query_table if kind == QUERY else document.rule_table
        self._referential = _referentials(document, kind)
        self._slack = partial(slacks, document, self._table)
        self._has_size = has_size[self._referential]
        self._is_open = ~np.isnan(found["count"])

    def exactly(self, has_other_size: Mask) -> None:
        # Where the count is right, a support and a lift only repeat that the size is wrong.
        follows = has_other_size[self._referential] & self._table["count"].is_not_null().to_numpy()
        for name in self._found:
            stated = floats(self._table[name])
            allowed = 0 if name == "count" else self._slack(name) + 1e-14 * stated
            self._report(name, np.where(follows, np.nan, stated) if name in _SIZED else stated, allowed)

    def within(self, tolerance: float, implied: dict[str, Floats]) -> None:
        has_share = np.zeros(self._table.height, dtype=bool)
        for name in sorted(self._found.keys() & {"confidence", "support"}):
            stated = floats(self._table[name])
            stated = np.where(np.isnan(stated), implied[name], stated)
            self._report(name, stated, self._slack(name) + tolerance)
            has_share |= ~np.isnan(stated)
        self._report("count", np.where(has_share, np.nan, implied["count"]), tolerance * implied["count"])

    def against_thresholds(self, tolerance: float) -> None:
        """Validation could hold only the stated figures to them."""
        ids = np.array([each.id for each in self._document.referentials], dtype=object)
        for tag, name in ("minsup", "support"), ("minconf", "confidence"):
            for threshold in getattr(self._document, f"{tag}s") if name in self._found else ():
                is_covered = ((ids == threshold.referential) | (threshold.referential is None))[self._referential]
                found = self._found[name]
                rows = np.flatnonzero(self._is_open & is_covered & (found < threshold.value - tolerance - NOISE))
                self._is_open[rows] = False
                for row in rows.tolist():
                    message = f"the data gives {name} {found[row]:.10g}, which is below {tag} {threshold.value}"
                    self._findings.add(Finding("below-threshold", Place(self._kind, row), message))

    def first_without_a_size(self, has_no_size: Mask) -> int | None:
        is_sized = pl.any_horizontal(pl.col(name).is_not_null() for name in _SIZED if name in self._found)
        rows = np.flatnonzero(self._table.select(is_sized).to_series().to_numpy() & has_no_size[self._referential])
        return int(rows[0]) if len(rows) else None

    def _report(self, name: str, stated: Floats, allowed: Floats | float) -> None:
        found = self._found[name]
        divides_by_zero = np.isnan(found) & ~np.isnan(stated) & (self._has_size | (name == "confidence"))
        rows = np.flatnonzero(self._is_open & ((np.abs(stated - found) > allowed) | divides_by_zero))
        self._is_open[rows] = False

        def text(value: float) -> str:
            return "none" if np.isnan(value) else f"{value:,.0f}" if name == "count" else f"{value:.10g}"

        def describe(row: int) -> Finding:
            subject = quoted(self._table["id"][row]) if self._table["id"][row] else "the rule"
            message = f"{subject} states {name} {text(stated[row])}, but the data gives {text(found[row])}"
            return Finding(f"wrong-{name}", Place(self._kind, row, f"@{name}"), message)

        self._findings.add_rows(rows, describe)


def refreshed(document: Document, true: Recount, step: Provenance, *, has_changed: bool) -> Document:
    """The document with the true figures, and without the claims that may have held only of the old ones."""
    figures = _figures(document, true)
    tables = {}
    for kind, table in (QUERY, document.query_table), (RULE, document.rule_table):
        fresh = pl.DataFrame(figures[kind], nan_to_null=True)
        stale = [
            name
            for name in ("measures", "closed", "maximal")
            if has_changed and name in table and has_values(table[name])
        ]
        if stale:
            log.warning(f"The figures have changed, so what cannot be recounted is left out: {', '.join(stale)}")
        tables[kind] = table.with_columns(fresh.get_columns()).drop(stale)
    ids = np.array([each.id for each in document.referentials], dtype=object)
    missed: list[tuple[str, str]] = []

    def still_met(tag: str, thresholds: tuple[Threshold, ...], name: str) -> tuple[Threshold, ...]:
        def is_met(threshold: Threshold) -> bool:
            below = (
                ids[_referentials(document, kind)[figures[kind][name] < threshold.value]]
                for kind in tables
                if name in figures[kind]
            )
            return not any(
                len(each) if threshold.referential is None else threshold.referential in each for each in below
            )

        missed.extend((tag, str(each.value)) for each in thresholds if not is_met(each))
        return tuple(filter(is_met, thresholds))

    minsups, minconfs = (
        still_met("minsup", document.minsups, "support"),
        still_met("minconf", document.minconfs, "confidence"),
    )
    for tag, value in missed:
        log.warning(
            f"Not every figure reaches {tag} {value}, so it is recorded in the provenance and no longer claimed"
        )
    referentials = tuple(
        replace(
            each,
            size=None if np.isnan(size) else int(size),
            precision=None,
            counting="distinct" if each.counting == "estimated" else each.counting,
        )
        for each, size in zip(document.referentials, true.sizes, strict=True)
    )
    return replace(
        document,
        provenance=(
            *document.provenance,
            replace(step, parameters=(*step.parameters, *missed)),
        ),
        referentials=referentials,
        minsups=minsups,
        minconfs=minconfs,
        query_table=tables[QUERY],
        rule_table=tables[RULE],
    )
