"""Whether a listing's figures agree with each other, and under which rounding."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from xrm.base.front_end import option
from xrm.base.lists import Lists, flattened, nested
from xrm.checks import check
from xrm.checks.findings import Findings
from xrm.figures.completing import completed, size_does_not_apply
from xrm.figures.intervals import floats
from xrm.figures.precision import slack_for
from xrm.figures.thresholds import is_below
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Assembled, Listing, assemble, precisions
from xrm.model.declarations import Threshold
from xrm.model.document import Document
from xrm.model.tables import has_values


class Checked(NamedTuple):
    """What checking a listing gave."""

    part: Assembled
    """Its document also has the figures that follow from the stated figures."""
    stated: Document
    """What `verify` checks. Unlike a document that is stored, this one may have infinite measures."""
    findings: Findings


def checked(source: Input, listing: Listing) -> Checked:
    """Check a listing under the first rounding that makes its figures agree, or else under the coarsest rounding."""
    size = source.options.size
    given = source.options.precision
    if size and listing.individuals is not None:
        raise source.error(size_does_not_apply())
    if size and listing.size not in (None, size):
        raise source.error(f"the file states a size of {listing.size:,}, which contradicts {option('size', size)}")
    candidates = precisions(listing) if given is None else [given]
    slacks = [float(slack_for(np.inf if decimals is None else decimals)) for decimals in candidates]
    sized = replace(listing, size=size or listing.size)
    part = assemble(source, sized, least_slack=min(slacks), most_slack=slacks[-1])
    storable = _without_infinite_measures(part.document)
    for precision in candidates:
        referential = replace(part.document.referentials[0], precision=precision)
        stated = replace(storable, referentials=(referential,))
        document = completed(stated)
        findings = check(document)
        if not findings.total:
            break
    if findings.total:
        # A derived figure is not in the file, so the stated figures are blamed wherever they show the contradiction.
        of_stated = check(stated)
        return Checked(part._replace(document=document), stated, of_stated if of_stated.total else findings)
    document = _with_thresholds(document, listing)
    stated = replace(part.document, referentials=(referential,), minsups=document.minsups, minconfs=document.minconfs)
    return Checked(part._replace(document=document), stated, findings)


def _without_infinite_measures(document: Document) -> Document:
    """Drop the values that XRM cannot hold."""
    for field in "query_table", "rule_table":
        table = getattr(document, field)
        if not has_values(table["measures"]):
            continue
        pairs, lengths = flattened(table["measures"])
        is_finite = pairs.struct.field("value").is_finite().to_numpy()
        if not is_finite.all():
            kept = Lists.from_lengths(lengths, np.arange(len(pairs))).keeping_cells(is_finite)
            measures = nested(pairs.filter(is_finite), kept.lengths)
            changes: dict[str, Any] = {field: table.with_columns(measures=measures)}
            document = replace(document, **changes)
    return document


def _with_thresholds(document: Document, listing: Listing) -> Document:
    """Claim each threshold only if every figure meets the threshold, since tools hold different figures to one."""
    rules = document.rule_table
    if listing.minsup is not None and _all_meet(listing.minsup, rules["support"], document.query_table["support"]):
        document = replace(document, minsups=(Threshold(listing.minsup, "r"),))
    if listing.minconf is not None and _all_meet(listing.minconf, rules["confidence"]):
        document = replace(document, minconfs=(Threshold(listing.minconf, "r"),))
    return document


def _all_meet(threshold: float, *columns: pl.Series) -> bool:
    return 0 <= threshold <= 1 and not any(is_below(floats(column), threshold).any() for column in columns)
