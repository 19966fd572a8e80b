"""Filling in the figures that follow from the stated ones. One that contradicts them is left for the checks."""

from dataclasses import replace

import numpy as np
import polars as pl

from xrm.checks.amounts import floats, slack_of
from xrm.errors import InputError
from xrm.figures.intervals import Bounds, Floats, intersections
from xrm.model.document import Document
from xrm.model.tables import has_values, ratios

NO_SIZE = "--size does not apply: these rules count pairs or entities out of no fixed total"


def with_size(document: Document, size: int) -> Document:
    for each in document.referentials:
        if each.view is None and each.counting != "non-overlapped":
            raise InputError(NO_SIZE)
        if each.size not in (None, size):
            raise InputError(f"the document states a size of {each.size:,}, which contradicts --size {size}")
    return completed(replace(document, referentials=tuple(replace(each, size=size) for each in document.referentials)))


def _exact(values: Floats) -> Bounds:
    return Bounds(values, values)


def _filled(values: Floats, others: Floats) -> Floats:
    return np.where(np.isnan(values), others, values)


def _settled(values: Floats, *testimony: tuple[np.ndarray, Bounds]) -> Floats:
    """An unknown whole number is filled in where just one fits all that its witnesses say."""
    subjects, witnesses = zip(*testimony, strict=True)
    fitting = intersections(len(values), np.concatenate(subjects), Bounds.joined(*witnesses)).whole()
    return _filled(values, np.where(fitting.low == fitting.high, fitting.low, np.nan))


class _Figures:
    def __init__(self, document: Document) -> None:
        queries, rules = document.query_table, document.rule_table
        self.left, self.right = (rules[side].to_numpy() for side in ("antecedent", "consequent"))
        self.of_query = queries["referential"].to_numpy()
        self.of_rule = self.of_query[self.left]
        self.slack = np.array(list(map(slack_of, document.referentials)))
        self.sizes = np.array([each.size for each in document.referentials], np.float64)
        self.counts, self.supports, self.both = (
            floats(queries["count"]),
            floats(queries["support"]),
            floats(rules["count"]),
        )
        self.ratios = {name: floats(rules[name]) for name in ("support", "confidence", "lift")}
        self.is_sampled = np.array([each.counting == "estimated" for each in document.referentials], np.bool_)
        has_view = np.array(
            [each.view is not None and each.counting == "distinct" for each in document.referentials], np.bool_
        )
        self.truths = np.flatnonzero(
            (queries["atoms"].list.len() == 0).fill_null(False).to_numpy() & has_view[self.of_query]
        )

    def _unknowns(self) -> int:
        return sum(int(np.isnan(each).sum()) for each in (self.sizes, self.counts, self.both))

    def settle_counts(self) -> None:
        slack = np.where(self.is_sampled, np.nan, self.slack)
        supports, rows = Bounds.around(self.supports, slack[self.of_query]), np.arange(len(self.counts))
        support, confidence, lift = (Bounds.around(each, slack[self.of_rule]) for each in self.ratios.values())
        before = None
        while (unknowns := self._unknowns()) not in (0, before) and unknowns < len(self.sizes) + len(self.counts) + len(
            self.both
        ):
            before, both = unknowns, _exact(self.both)
            if np.isnan(self.sizes).any():
                known = confidence & both / _exact(self.counts[self.left])
                self.sizes = _settled(
                    self.sizes,
                    (self.of_query, _exact(self.counts) / supports),
                    (self.of_query[self.truths], _exact(self.counts[self.truths])),
                    (self.of_rule, both / support & lift * _exact(self.counts[self.right]) / known),
                )
            size = _exact(self.sizes[self.of_rule])
            if np.isnan(self.counts).any():
                known = confidence & both / _exact(self.counts[self.left])
                self.counts = _settled(
                    self.counts,
                    (rows, supports * _exact(self.sizes[self.of_query])),
                    (self.truths, _exact(self.sizes[self.of_query[self.truths]])),
                    (self.left, both / confidence),
                    (self.right, known * size / lift),
                )
            if np.isnan(self.both).any():
                fitting = (support * size & confidence * _exact(self.counts[self.left])).whole()
                self.both = _filled(self.both, np.where(fitting.low == fitting.high, fitting.low, np.nan))

    def sharpen(self) -> np.ndarray:
        """Put exact ratios for those that the counts give. Returns which referentials still have a rounded one."""
        is_rounded = np.zeros(len(self.sizes), np.bool_)

        def sharpened(stated: Floats, exact: Floats, referential: np.ndarray) -> Floats:
            is_kept = ~np.isnan(stated) & ~(np.abs(stated - exact) <= self.slack[referential] + 1e-14 * stated)
            is_rounded[referential[is_kept]] = True
            return np.where(is_kept | np.isinf(exact), stated, exact)

        with np.errstate(invalid="ignore", divide="ignore"):
            self.supports = sharpened(self.supports, self.counts / self.sizes[self.of_query], self.of_query)
        exact = ratios(self.both, self.counts[self.left], self.counts[self.right], self.sizes[self.of_rule])
        self.ratios = {name: sharpened(stated, exact[name], self.of_rule) for name, stated in self.ratios.items()}
        return is_rounded

    def relate_ratios(self, is_rounded: np.ndarray) -> np.ndarray:
        """Ratios from other ratios. Returns which referentials lose a decimal by it: a product doubles the error."""
        support, confidence, lift = self.ratios.values()
        is_exact = np.where(is_rounded | self.is_sampled, np.nan, 1.0)[self.of_rule]
        with np.errstate(invalid="ignore", divide="ignore"):
            if np.isnan(self.supports).any():
                for side, implied in (self.left, support / confidence), (self.right, confidence / lift):
                    found = np.full(len(self.supports), np.nan)
                    np.fmin.at(found, side, np.where(np.isfinite(implied), np.minimum(implied, 1) * is_exact, np.nan))
                    self.supports = _filled(self.supports, found)
            product = confidence * self.supports[self.left]
            confidence = _filled(confidence, np.minimum(support / self.supports[self.left], 1) * is_exact)
            implied = confidence / self.supports[self.right] * is_exact
        self.ratios = {
            "support": _filled(support, product),
            "confidence": confidence,
            "lift": _filled(lift, np.where(np.isfinite(implied), implied, np.nan)),
        }
        has_product = np.zeros_like(is_rounded)
        has_product[self.of_rule[np.isnan(support) & ~np.isnan(product)]] = True
        return np.asarray(is_rounded & has_product)


def completed(document: Document) -> Document:
    """The document with every figure that its stated ones imply, and exact ratios wherever the counts are known."""
    queries, rules = document.query_table, document.rule_table
    stated = [*queries.select("count", "support"), *rules.select("count", "support", "confidence", "lift")]
    if not any(each.has_nulls() for each in stated) and all(
        each.size is not None and each.precision is None for each in document.referentials
    ):
        return document
    figures = _Figures(document)
    figures.settle_counts()
    # Named measures stay as they were rounded.
    is_rounded = figures.sharpen() | has_values(rules["measures"]) | has_values(queries["measures"])
    is_rounded &= np.array([each.precision is not None for each in document.referentials], np.bool_)
    is_widened = figures.relate_ratios(is_rounded)
    referentials = tuple(
        replace(
            each,
            size=None if np.isnan(size) else int(size),
            precision=max((each.precision or 0) - int(widened), 0) if rounded else None,
        )
        for each, size, rounded, widened in zip(
            document.referentials, figures.sizes, is_rounded, is_widened, strict=True
        )
    )
    return replace(
        document,
        referentials=referentials,
        query_table=queries.with_columns(
            pl.DataFrame({"count": figures.counts, "support": figures.supports}, nan_to_null=True)
        ),
        rule_table=rules.with_columns(pl.DataFrame({"count": figures.both, **figures.ratios}, nan_to_null=True)),
    )
