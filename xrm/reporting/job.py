"""The job `report`: which views a document gets."""

import logging
import os
from functools import partial
from pathlib import Path

from xrm.analysis.applying import apply
from xrm.base.files import StrPath
from xrm.base.front_end import option
from xrm.base.overwriting import STANDARD_STREAM, writing_to
from xrm.base.threads import parallel_map
from xrm.errors import InputError
from xrm.figures.completing import completed
from xrm.io import as_document
from xrm.kinds import kind_of, kinds_in
from xrm.kinds.kind import Drawing
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.reporting import REPORTED_RESULTS
from xrm.reporting.changes import drift_view
from xrm.reporting.dependencies import dependencies_view
from xrm.reporting.groups import groups_view, has_groups
from xrm.reporting.listings import listing
from xrm.reporting.overview import overview, referentials
from xrm.reporting.packing import Content
from xrm.reporting.page import write_page
from xrm.reporting.predictors import predictor_views

log = logging.getLogger("xrm")


def report(
    source: object,
    output: StrPath,
    /,
    *,
    data: object = None,
    drift: object = None,
    top: int = REPORTED_RESULTS,
    by: str | None = None,
    format: str | None = None,
) -> None:
    """Write results as one HTML page, which needs no network.

    Args:
        source: A document, or a path or a frame of results.
        output: The path to write.
        data: For windowed rules, examples to draw responses for. For groups, the data that was mined, so that every
            rule is counted in every group.
        drift: New data, to add what has changed there; or what `xrm.drift` gave for such data.
        top: The most rules, and the most queries, that the page holds.
        by: The measure that says which rules are best.
        format: The results' format, where the contents do not show the format.

    Raises:
        InputError: The source cannot be read, or the output cannot be written.
        InvalidDocument: The results fail a check.

    Example:
        >>> xrm.report("examples/baskets.xrm", "report.html")
    """
    if top < 1:
        raise InputError(f"{option('top', top)}: expected at least 1")
    with writing_to(output, source, data, drift):
        given = as_document(source, format)
        document = completed(in_form(given, "short"))
        from_data = _views_of_data(given, data)
        if has_groups(document) and not from_data:
            from_data = [groups_view(document, data, top)]
        elif data is not None and not from_data:
            raise InputError(
                f"{option('data')} is for windowed rules and for groups, and these results are neither. "
                f"To test rules on new data, give {option('drift')}"
            )
        of_drift = [] if drift is None else [drift_view(given, drift, _file_name(drift), top)]
    listings = _listings(document, top, by)
    views = [*of_drift, *predictor_views(document), *listings, *from_data, dependencies_view(document)]

    kinds = kinds_in(document)
    drawings: Drawing = {}
    for kind in kinds:
        drawings |= kind.document_drawing()
    content = {
        "overview": overview(document),
        "source": {"file": _file_name(source), "format": format},
        "individuals": kind_of(document).individual_nouns(),
        "referentials": referentials(document),
        "drawings": drawings,
        "views": [view for view in views if view is not None],
    }
    write_page(output, content, kinds)
    for view in listings:
        if view["size"] < view["total"]:
            held = f"{view['size']:,} of {view['total']:,} {view['nouns'][1]}"
            log.info(f"The page holds the best {held}, by {view['ranking']}. {option('top')} sets that number.")


def _listings(document: Document, top: int, by: str | None) -> list[Content]:
    """List the rules and the queries, with the main result first. `by` ranks the rules, if there are any."""
    has_rules = document.rule_table.height > 0
    jobs = []
    if has_rules:
        jobs.append(partial(listing, document, top, by, of_queries=False))
    if document.is_listed.any():
        jobs.append(partial(listing, document, top, None if has_rules else by, of_queries=True))
    listings = list(parallel_map(lambda job: job(), jobs))
    if any(kind.lists_queries_beside_rules for kind in kinds_in(document)):
        listings.reverse()
    return listings


def _views_of_data(document: Document, data: object) -> list[Content]:
    """Ask the document's kinds what they draw from the data, if there is any."""
    if data is None:
        return []
    views = [kind.data_drawing(partial(apply, document, data)) for kind in kinds_in(document)]
    return [view for view in views if view]


def _file_name(source: object) -> str | None:
    """Name the file for the command that the page shows. A report is passed on, so the folder stays private."""
    if isinstance(source, str | os.PathLike) and source != STANDARD_STREAM:
        return Path(source).name
    return None
