"""Filling in the figures that follow from the stated ones. A figure that contradicts them is left for the checks."""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.front_end import option
from xrm.base.lists import Codes, Floats, Mask, known_or
from xrm.errors import InputError
from xrm.figures.intervals import Intervals, floats, intersections
from xrm.figures.precision import referential_slacks, with_relative_noise
from xrm.model.declarations import Referential
from xrm.model.document import Document
from xrm.model.shapes import are_sampled
from xrm.model.tables import has_values, ratios


def size_does_not_apply() -> str:
    """Say why a size cannot be given to rules whose individuals no view lists."""
    return f"{option('size')} does not apply: these rules count pairs or entities out of no fixed total"


def with_size(document: Document, size: int) -> Document:
    """Give every referential this size, and complete the figures. Raises InputError if the size cannot be right."""
    for referential in document.referentials:
        if referential.view is None and referential.counting != "non-overlapped":
            raise InputError(size_does_not_apply())
        if referential.size not in (None, size):
            raise InputError(
                f"the document states a size of {referential.size:,}, which contradicts {option('size', size)}"
            )
    referentials = tuple(replace(referential, size=size) for referential in document.referentials)
    return completed(replace(document, referentials=referentials))


def completed(document: Document) -> Document:
    """Give the document with every figure that its stated ones imply, and exact ratios wherever counts are known."""
    if _is_complete(document):
        return document
    figures = _Figures(document)
    figures.settle_counts()
    is_rounded = figures.sharpen_ratios()
    if has_values(document.rule_table["measures"]) or has_values(document.query_table["measures"]):
        is_rounded[:] = True  # named measures stay as they were rounded
    is_rounded &= np.array([each.precision is not None for each in document.referentials], np.bool_)
    has_product = figures.relate_ratios(is_rounded)

    outcomes = zip(document.referentials, figures.sizes, is_rounded, has_product, strict=True)
    of_queries = {"count": figures.query_counts, "support": figures.query_supports}
    of_rules = {"count": figures.rule_counts, **figures.rule_ratios}
    return replace(
        document,
        referentials=tuple(_completed_referential(*outcome) for outcome in outcomes),
        query_table=document.query_table.with_columns(pl.DataFrame(of_queries, nan_to_null=True)),
        rule_table=document.rule_table.with_columns(pl.DataFrame(of_rules, nan_to_null=True)),
    )


def _is_complete(document: Document) -> bool:
    """Tell whether every figure is there already, and is exact."""
    columns = [
        *document.query_table.select("count", "support"),
        *document.rule_table.select("count", "support", "confidence", "lift"),
    ]
    if any(column.has_nulls() for column in columns):
        return False
    return all(each.size is not None and each.precision is None for each in document.referentials)


def _completed_referential(referential: Referential, size: float, is_rounded: bool, has_product: bool) -> Referential:
    """Give the referential with its size, and with the precision that its completed figures have."""
    precision = referential.precision if is_rounded else None
    if precision and has_product:
        precision -= 1  # a product of two rounded ratios has twice their error
    return replace(referential, size=None if np.isnan(size) else int(size), precision=precision)


def _settled(values: Floats, *testimony: tuple[NDArray[np.integer], Intervals]) -> Floats:
    """Fill in each unknown whole number where just one fits. Testimony is rows of `values`, and a range for each."""
    subjects, witnesses = zip(*testimony, strict=True)
    fitting = intersections(len(values), np.concatenate(subjects), Intervals.joined(*witnesses))
    return known_or(values, fitting.only_whole())


class _Figures:
    """A document's figures as arrays that each step fills further. NaN is an unknown figure."""

    def __init__(self, document: Document) -> None:
        queries = document.query_table
        rules = document.rule_table
        self.sizes = document.sizes
        self.query_counts = floats(queries["count"])
        self.query_supports = floats(queries["support"])
        self.rule_counts = floats(rules["count"])
        self.rule_ratios = {name: floats(rules[name]) for name in ("support", "confidence", "lift")}

        self._antecedents = document.antecedents
        self._consequents = document.consequents
        self._query_referentials = document.query_referentials
        self._rule_referentials = document.rule_referentials
        self._slack = referential_slacks(document)
        self._is_sampled = are_sampled(document)

        # A query without atoms holds of every individual of a view, so its count is the size.
        counts_a_view = [each.view is not None and each.counting == "distinct" for each in document.referentials]
        has_no_atoms = (queries["atoms"].list.len() == 0).fill_null(False).to_numpy()
        self._truths = np.flatnonzero(has_no_atoms & np.array(counts_a_view, np.bool_)[self._query_referentials])

    def settle_counts(self) -> None:
        """Fill in sizes and counts, round after round: a size gives counts, and a count may give further ones."""
        unknowns = self._count_unknowns()
        if unknowns == len(self.sizes) + len(self.query_counts) + len(self.rule_counts):
            return  # ratios alone give no whole number
        slack = np.where(self._is_sampled, np.nan, self._slack)  # the ratios of a sample give no counts
        supports = Intervals.around(self.query_supports, slack[self._query_referentials])
        rule_slack = slack[self._rule_referentials]
        stated = {name: Intervals.around(values, rule_slack) for name, values in self.rule_ratios.items()}
        while unknowns:
            if np.isnan(self.sizes).any():
                self._settle_sizes(supports, stated)
            if np.isnan(self.query_counts).any():
                self._settle_query_counts(supports, stated)
            if np.isnan(self.rule_counts).any():
                self._settle_rule_counts(stated)
            remaining = self._count_unknowns()
            if remaining == unknowns:
                break
            unknowns = remaining

    def _count_unknowns(self) -> int:
        return sum(int(np.isnan(values).sum()) for values in (self.sizes, self.query_counts, self.rule_counts))

    def _best_confidence(self, stated: dict[str, Intervals]) -> Intervals:
        """Narrow each stated confidence by what the counts give."""
        from_counts = Intervals.exactly(self.rule_counts) / Intervals.exactly(self.query_counts[self._antecedents])
        return stated["confidence"] & from_counts

    def _settle_sizes(self, supports: Intervals, stated: dict[str, Intervals]) -> None:
        query_counts = Intervals.exactly(self.query_counts)
        from_support = Intervals.exactly(self.rule_counts) / stated["support"]
        from_lift = stated["lift"] * query_counts[self._consequents] / self._best_confidence(stated)
        self.sizes = _settled(
            self.sizes,
            (self._query_referentials, query_counts / supports),
            (self._query_referentials[self._truths], query_counts[self._truths]),
            (self._rule_referentials, from_support & from_lift),
        )

    def _settle_query_counts(self, supports: Intervals, stated: dict[str, Intervals]) -> None:
        query_sizes = Intervals.exactly(self.sizes[self._query_referentials])
        rule_sizes = Intervals.exactly(self.sizes[self._rule_referentials])
        self.query_counts = _settled(
            self.query_counts,
            (np.arange(len(self.query_counts)), supports * query_sizes),
            (self._truths, query_sizes[self._truths]),
            (self._antecedents, Intervals.exactly(self.rule_counts) / stated["confidence"]),
            (self._consequents, self._best_confidence(stated) * rule_sizes / stated["lift"]),
        )

    def _settle_rule_counts(self, stated: dict[str, Intervals]) -> None:
        from_support = stated["support"] * Intervals.exactly(self.sizes[self._rule_referentials])
        from_confidence = stated["confidence"] * Intervals.exactly(self.query_counts[self._antecedents])
        self.rule_counts = known_or(self.rule_counts, (from_support & from_confidence).only_whole())

    def sharpen_ratios(self) -> Mask:
        """Put in the exact ratios that the counts give. Returns which referentials still have a rounded ratio."""
        is_rounded = np.zeros(len(self.sizes), np.bool_)

        def sharpened(stated: Floats, exact: Floats, referentials: Codes) -> Floats:
            agrees = np.abs(stated - exact) <= with_relative_noise(self._slack[referentials], stated)
            is_kept = ~np.isnan(stated) & ~agrees
            is_rounded[referentials[is_kept]] = True
            return np.where(is_kept | np.isinf(exact), stated, exact)

        with np.errstate(invalid="ignore", divide="ignore"):
            exact_supports = self.query_counts / self.sizes[self._query_referentials]
        self.query_supports = sharpened(self.query_supports, exact_supports, self._query_referentials)
        exact_ratios = ratios(
            self.rule_counts,
            self.query_counts[self._antecedents],
            self.query_counts[self._consequents],
            self.sizes[self._rule_referentials],
        )
        for name, exact in exact_ratios.items():
            self.rule_ratios[name] = sharpened(self.rule_ratios[name], exact, self._rule_referentials)
        return is_rounded

    def relate_ratios(self, is_rounded: Mask) -> Mask:
        """Fill in ratios from other ratios. Returns which referentials got a support that is a product of two."""
        support = self.rule_ratios["support"]
        confidence = self.rule_ratios["confidence"]
        lift = self.rule_ratios["lift"]
        is_exact = ~(is_rounded | self._is_sampled)[self._rule_referentials]

        def quotient(dividends: Floats, divisors: Floats) -> Floats:
            """Divide exact ratios only: a quotient of rounded ratios can be wrong by any amount."""
            with np.errstate(invalid="ignore", divide="ignore"):
                values = dividends / divisors
            return np.where(is_exact & np.isfinite(values), values, np.nan)

        if np.isnan(self.query_supports).any():
            self._fill_supports(self._antecedents, quotient(support, confidence))
            self._fill_supports(self._consequents, quotient(confidence, lift))
        antecedent_supports = self.query_supports[self._antecedents]
        product = confidence * antecedent_supports
        confidence = known_or(confidence, np.minimum(quotient(support, antecedent_supports), 1))
        self.rule_ratios = {
            "support": known_or(support, product),
            "confidence": confidence,
            "lift": known_or(lift, quotient(confidence, self.query_supports[self._consequents])),
        }
        has_product = np.zeros_like(is_rounded)
        has_product[self._rule_referentials[np.isnan(support) & ~np.isnan(product)]] = True
        return has_product

    def _fill_supports(self, sides: Codes, implied: Floats) -> None:
        """Give each side without a support the least support that its rules imply."""
        least = np.full(len(self.query_supports), np.nan)
        np.fmin.at(least, sides, np.minimum(implied, 1))
        self.query_supports = known_or(self.query_supports, least)
